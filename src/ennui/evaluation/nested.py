"""Search one family inside one scope, and predict the scope's test folds with the winner."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ennui.evaluation.folds import Fold, Scope, derive_seed, sample
from ennui.evaluation.metrics import OBJECTIVES, best_threshold
from ennui.models.shared.family import Family, Split
from ennui.models.shared.space import Settings
from ennui.search.genetic import Evolution
from ennui.search.tuning import Tuned, Tuner, predict


@dataclass(frozen=True)
class Rows:
    """Every row as one approach prepared it for one scope, and the way to cut a fold from them."""

    x: pd.DataFrame
    y: np.ndarray
    seed: int
    kept: dict[str, list[str]] | None = None  # the features of each fold, where they are selected
    most: int | None = None  # a cap on the training rows

    def split(self, fold: Fold) -> Split:
        seed = fold.seed(self.seed)
        train = sample(fold.train, self.y, self.most or len(fold.train), seed)
        x = (self.x if self.kept is None else self.x[self.kept[fold.name]]).to_numpy(float)
        x_train, x_test = np.ascontiguousarray(x[train]), np.ascontiguousarray(x[fold.test])
        return Split(x_train, self.y[train], x_test, seed)

    def tuner(self, family: Family, fixed: Settings, folds: list[Fold], objective: str) -> Tuner:
        splits, answers = [self.split(f) for f in folds], [self.y[f.test] for f in folds]
        return Tuner(family, fixed, splits, answers, OBJECTIVES[objective])


@dataclass(frozen=True)
class Outcome:
    tuned: Tuned
    threshold: float
    predictions: pd.DataFrame  # protocol, fold, row, score, predicted


def search(family: Family, fixed: Settings, rows: Rows, scope: Scope, plan: Evolution) -> Outcome:
    tuner = rows.tuner(family, fixed, scope.inner, scope.objective)
    tuned = tuner.tune(plan, derive_seed(rows.seed, family.name, scope.name))
    winner = [tuned.best.settings]

    inner = [prediction.score for prediction in predict(family, winner, tuner.splits)[0]]
    scores = {fold.name: score for fold, score in zip(scope.inner, inner, strict=True)}
    threshold = 0.5
    if scope.nested:
        threshold = best_threshold(np.concatenate(tuner.answers), np.concatenate(inner))

    del tuner  # frees the work that its splits share
    tests = [fold for fold in scope.folds if fold.name not in scores]
    if tests:
        outer = predict(family, winner, [rows.split(fold) for fold in tests])[0]
        scores |= {fold.name: p.score for fold, p in zip(tests, outer, strict=True)}
    return Outcome(tuned, threshold, tabulate(scope, scores, threshold))


def tabulate(scope: Scope, scores: dict[str, np.ndarray], threshold: float) -> pd.DataFrame:
    """The test folds' scores in long form."""
    table = pd.concat(
        pd.DataFrame(
            {"protocol": protocol, "fold": fold.name, "row": fold.test, "score": scores[fold.name]}
        )
        for protocol, folds in scope.tests.items()
        for fold in folds
    )
    return table.assign(scope=scope.name, predicted=table["score"] > threshold)
