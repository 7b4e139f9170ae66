"""The thesis's network, with a preparation that a phone can repeat, tuned and calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ennui.evaluation.folds import Fold
from ennui.evaluation.nested import Rows
from ennui.models import ann
from ennui.models.shared.family import Prediction, Split
from ennui.models.shared.network import fit_together, logits
from ennui.models.shared.network_plan import Weights
from ennui.models.shared.space import Choice, Settings, Space
from ennui.search.genetic import Evolution

FEWEST_VALUES = 20  # from fewer, a median or a mean would all but give a row away
LIMIT = 3.0  # standard deviations. A minimum and a maximum would be values of single rows.
LEAST_SPREAD, LEAST_SLOPE = 0.05, 0.02  # so that 32-bit rounding neither grows nor makes ties


@dataclass(frozen=True)
class Preparation:
    """Select, fill gaps, standardise and clip, all in 32 bits as the exported file does."""

    kept: np.ndarray  # the features' places
    median: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            x = x[:, self.kept].astype(np.float32)
            filled = np.where(np.isfinite(x), x, self.median)
            return np.clip((filled - self.mean) * self.scale, -LIMIT, LIMIT)

    def only(self, places: np.ndarray) -> "Preparation":
        return Preparation(*(array[places] for array in vars(self).values()))


@dataclass(frozen=True)
class Pipeline:
    preparation: Preparation
    weights: Weights

    def logits(self, x: np.ndarray) -> np.ndarray:
        return logits(self.weights, self.preparation(x))

    def probability(self, x: np.ndarray) -> np.ndarray:
        return expit(self.logits(x))

    def rescaled(self, slope: float, intercept: float) -> "Pipeline":
        *hidden, kernel, bias = self.weights
        last = [np.float32(slope) * kernel, np.float32(slope) * bias + np.float32(intercept)]
        return replace(self, weights=[*hidden, *last])


@dataclass(frozen=True)
class Trained:
    pipeline: Pipeline
    settings: Settings
    threshold: float
    candidates: int


def train(rows: Rows, fold: Fold, inner: list[Fold], fixed: Settings, plan: Evolution) -> Trained:
    """Everything is learnt from the fold's training rows, which the inner folds divide."""
    tuned = rows.tuner(FAMILY, fixed, inner, "auc").tune(plan, fold.seed(rows.seed))
    splits = [rows.split(each) for each in [*inner, fold]]
    *tried, final = map(_standardised, _fit([tuned.best.settings], splits), splits)
    z = np.concatenate([p.logits(split.x_test) for p, split in zip(tried, splits, strict=False)])
    y = np.concatenate([rows.y[each.test] for each in inner])
    # Two rows more, so that both classes occur.
    line = LogisticRegression().fit(np.r_[z, 0, 0][:, None], np.r_[y, 0, 1])
    final = final.rescaled(max(line.coef_.item(), LEAST_SLOPE), line.intercept_.item())
    # For true probabilities their mean is the cut with the best balanced accuracy, and it is far
    # steadier than a cut that is searched for.
    threshold = float(final.probability(splits[-1].x_train).mean())
    return Trained(final, tuned.best.settings, threshold, len(tuned.trials))


def _standardised(pipeline: Pipeline, split: Split) -> Pipeline:
    """The size of a network's output changes from fit to fit, so each is put on one scale."""
    own = pipeline.logits(split.x_train)
    spread = max(own.std(), LEAST_SPREAD)
    return pipeline.rescaled(1 / spread, -own.mean() / spread)


def _ranked(split: Split) -> Preparation:
    """Of every feature, from the one with the strongest straight-line link to the class."""
    x = pd.DataFrame(split.x_train)
    x = x.where(x.abs() < np.finfo(np.float32).max)
    x.loc[:, x.count() < FEWEST_VALUES] = 0
    filled = x.fillna(x.median())
    scale = 1 / filled.std().where(filled.max() > filled.min(), np.inf).clip(lower=1e-30)
    statistics = (s.to_numpy(np.float32) for s in (x.median(), filled.mean(), scale))
    every = Preparation(np.arange(x.shape[1]), *statistics)
    z, y = every(split.x_train).astype(float), split.y_train
    link = np.abs((y - y.mean()) @ z) / np.maximum(z.std(axis=0), 1e-9)
    return every.only(np.argsort(-link, kind="stable"))


def _fit(candidates: Sequence[Settings], splits: Sequence[Split]) -> list[Pipeline]:
    """Every candidate on every split, trained side by side."""
    preparations, plans = [], []
    for settings in candidates:
        for split in splits:
            count = settings["inputs"]
            preparation, x = split.shared("ranked", partial(_prepared, split))
            preparations.append(preparation.only(np.arange(count)))
            plans.append(ann.build(settings, split.seed).plan(x[:, :count], split.y_train))
    fits = fit_together(plans)
    return [Pipeline(p, weights) for p, (weights, _) in zip(preparations, fits, strict=True)]


def _prepared(split: Split) -> tuple[Preparation, np.ndarray]:
    preparation = _ranked(split)
    return preparation, preparation(split.x_train)


def _batch(candidates: Sequence[Settings], splits: Sequence[Split]) -> list[list[Prediction]]:
    fits = iter(_fit(candidates, splits))
    return [[Prediction(next(fits).probability(s.x_test)) for s in splits] for _ in candidates]


def _space(rows: int, features: int) -> Space:
    counts = sorted({min(count, features) for count in (4, 8, 16, 48)})
    return {**ann.space(rows, features), "inputs": Choice(*counts)}


FAMILY = replace(ann.FAMILY, space=_space, batch=_batch)
