"""The thesis's network or a logistic regression, prepared as a phone can, and calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ennui.data.table import FEWEST_PEOPLE
from ennui.evaluation.folds import Fold
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.metrics import auc
from ennui.evaluation.nested import Rows
from ennui.models.family import Prediction, Split
from ennui.models.neural import ann
from ennui.models.neural.network import fit_together, logits
from ennui.models.neural.network_plan import Weights
from ennui.models.space import Choice, Settings, Space
from ennui.search.genetic import Evolution

LIMIT = 3.0  # standard deviations. A minimum and a maximum would be values of single rows.
LARGEST = np.finfo(np.float32).max  # anything beyond it is a gap, as NaN is
LEAST_SPREAD, LEAST_SLOPE = 0.05, 0.02  # so that 32-bit rounding neither grows nor makes ties
INPUT_COUNTS = (4, 8, 16, 48)


@dataclass(frozen=True)
class Preparation:
    """Select, fill gaps, standardise and clip, all in 32 bits as the exported file does."""

    kept: np.ndarray  # the features' places
    typical: np.ndarray  # what fills a gap
    mean: np.ndarray
    scale: np.ndarray

    def known(self, x: np.ndarray) -> np.ndarray:
        return np.abs(x[:, self.kept]) <= LARGEST

    def __call__(self, x: np.ndarray) -> np.ndarray:
        filled = np.where(self.known(x), x[:, self.kept], self.typical).astype(np.float32)
        with np.errstate(over="ignore"):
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
        """It is 0 with nothing to go on, which no threshold or shift can turn into a nudge."""
        return expit(self.logits(x)) * self.preparation.known(x).any(axis=1)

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


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    pipeline: Pipeline  # fitted on all the training rows
    held_out: pd.DataFrame  # the predictions of its fits on the inner folds

    @property
    def auc(self) -> float:
        folds = [
            auc(f["positive"].values, f["score"].values) for _, f in self.held_out.groupby("fold")
        ]
        return pd.Series(folds).fillna(0.5).mean()

    def beats(self, other: "Candidate") -> bool:
        """By the whole 95% interval of the difference. The best of many is often only lucky."""
        return auc_of(self.held_out, baseline=other.held_out)["low"] > 0


def publishable(split: Split) -> np.ndarray:
    """Which features have a mean and a spread that rest on enough people.

    A value that most people share, such as a dose of 0, hides nobody: the mean would tell what the
    others took. So enough people must have another.
    """
    found = []
    for column in split.x_train.T:
        pairs = pd.DataFrame({"person": split.people_train, "value": column})
        pairs = pairs[np.abs(column) <= LARGEST].astype({"value": np.float32}).drop_duplicates()
        holders = pairs["value"].value_counts()
        commonest = holders[holders > 1].index[:1]
        found.append(pairs.loc[~pairs["value"].isin(commonest), "person"].nunique())
    return np.array(found, int) >= FEWEST_PEOPLE


def train(rows: Rows, fold: Fold, inner: list[Fold], fixed: Settings, plan: Evolution) -> Trained:
    """Everything is learnt from the fold's training rows, which the inner folds divide.

    Much of the thesis's space is networks that barely learn, and a small search may find no other.
    So the best network must show that it beats a logistic regression, or that is taken.
    """
    tuned = rows.tune(FAMILY, fixed, inner, "auc", plan, fold.seed(rows.seed))
    splits = [rows.split(each) for each in [*inner, fold]]
    x, y = splits[-1].x_train, splits[-1].y_train

    def candidate(settings: Settings, pipelines: list[Pipeline]) -> Candidate:
        *tried, final = map(_standardised, pipelines, splits)
        parts = map(_held_out, tried, splits, inner, [rows.y] * len(inner))
        return Candidate(settings, final, pd.concat(parts, ignore_index=True))

    network = candidate(tuned.best.settings, _fit([tuned.best.settings], splits))
    plain, *others = (
        candidate(s, [_regress(s, split) for split in splits]) for s in _grid(x.shape[1])
    )
    other = max(others, key=lambda each: each.auc)
    regression = other if other.beats(plain) else plain
    # The last fit starts from other weights than those that were scored, and can fail to learn.
    learnt = auc(y, network.pipeline.probability(x)) > regression.auc
    chosen = network if learnt and network.beats(regression) else regression

    scored = chosen.held_out.query("score > 0")
    line = _logistic(scored[["logit"]].to_numpy(), scored["positive"].to_numpy())
    final = chosen.pipeline.rescaled(max(line.coef_.item(), LEAST_SLOPE), line.intercept_.item())
    # For true probabilities their mean is the cut with the best balanced accuracy, and it is far
    # steadier than a cut that is searched for.
    own = final.probability(x)
    threshold = float(own[own > 0].mean()) if own.any() else 0.5
    return Trained(final, chosen.settings, threshold, len(tuned.trials))


def _held_out(pipeline: Pipeline, split: Split, fold: Fold, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {"fold": fold.name, "person": split.people_test, "positive": y[fold.test] == 1}
        | {"logit": pipeline.logits(split.x_test), "score": pipeline.probability(split.x_test)}
    )


def _grid(features: int) -> list[Settings]:
    """The logistic regressions, from the plain one: networks with no hidden layer."""
    whole = [(features, 1.0), (features, 0.01)]
    selected = [(count, 1.0) for count in INPUT_COUNTS if count < features]
    return [{"nodes": [], "inputs": count, "C": c} for count, c in whole + selected]


def _regress(settings: Settings, split: Split) -> Pipeline:
    preparation, x = _strongest(split, settings["inputs"])
    fitted = _logistic(x, split.y_train, settings["C"])
    return Pipeline(
        preparation, [w.astype(np.float32) for w in (fitted.coef_.T, fitted.intercept_)]
    )


def _logistic(x: np.ndarray, y: np.ndarray, c: float = 1.0) -> LogisticRegression:
    """With two rows more, so that both classes occur."""
    padded = np.vstack([x, np.zeros((2, x.shape[1]))])
    return LogisticRegression(C=c, max_iter=2000).fit(padded, np.r_[y, 0, 1])


def _standardised(pipeline: Pipeline, split: Split) -> Pipeline:
    """The size of a network's output changes from fit to fit, so each is put on one scale."""
    own = pipeline.logits(split.x_train)
    spread = max(own.std(), LEAST_SPREAD)
    return pipeline.rescaled(1 / spread, -own.mean() / spread)


def _ranked(split: Split) -> tuple[Preparation, np.ndarray]:
    """Every feature, from the one with the strongest straight-line link to the class.

    Each person counts once in every statistic.
    """
    x = pd.DataFrame(split.x_train).where(np.abs(split.x_train) <= LARGEST)

    def over_people(values: pd.DataFrame) -> pd.Series:
        return values.groupby(split.people_train).mean().mean().fillna(0)

    mean = over_people(x)
    spread = np.sqrt(over_people((x - mean) ** 2)).where(x.max() > x.min(), np.inf)
    typical = _middle_mean(x.groupby(split.people_train).median())
    statistics = (s.to_numpy(np.float32) for s in (typical, mean, 1 / spread.clip(lower=1e-30)))
    every = Preparation(np.arange(x.shape[1]), *statistics)
    z, y = every(split.x_train), split.y_train
    link = np.abs((y - y.mean()) @ z) / np.maximum(z.std(axis=0, dtype=float), 1e-9)
    order = np.argsort(-link, kind="stable")
    return every.only(order), z[:, order]


def _middle_mean(by_person: pd.DataFrame) -> pd.Series:
    """Over the middle half of the people, or enough of them. A median would be somebody's own."""
    rank, count = by_person.rank(method="first"), by_person.count()
    cut = np.minimum(count // 4, (count - FEWEST_PEOPLE) // 2)
    return by_person.where((rank > cut) & (rank <= count - cut)).mean().fillna(0)


def _strongest(split: Split, count: int) -> tuple[Preparation, np.ndarray]:
    """The preparation of so many features, and the training rows that it gives."""
    preparation, x = split.shared("ranked", partial(_ranked, split))
    return preparation.only(np.arange(count)), x[:, :count]


def _fit(candidates: Sequence[Settings], splits: Sequence[Split]) -> list[Pipeline]:
    """Every candidate on every split, trained side by side."""
    preparations, plans = [], []
    for settings in candidates:
        for split in splits:
            preparation, x = _strongest(split, settings["inputs"])
            preparations.append(preparation)
            plans.append(ann.build(settings, split.seed).plan(x, split.y_train))
    fits = fit_together(plans)
    return [Pipeline(p, weights) for p, (weights, _) in zip(preparations, fits, strict=True)]


def _batch(candidates: Sequence[Settings], splits: Sequence[Split]) -> list[list[Prediction]]:
    fits = iter(_fit(candidates, splits))
    return [[Prediction(next(fits).probability(s.x_test)) for s in splits] for _ in candidates]


def _space(rows: int, features: int) -> Space:
    counts = sorted({min(count, features) for count in INPUT_COUNTS})
    return {**ann.space(rows, features), "inputs": Choice(*counts)}


FAMILY = replace(ann.FAMILY, space=_space, batch=_batch)
