"""The classifiers, and one fold of one of them."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ennui.companions.shared.protocols import Counts, inner_splits
from ennui.companions.topology.settings import Grids
from ennui.evaluation.folds import Fold


class Model(NamedTuple):
    x: np.ndarray  # a row for each clip: features, or the distances to every clip
    estimator: Any
    grid: dict[str, list[Any]]


class Augmented(ClassifierMixin, BaseEstimator):
    """Linear discriminants that learn from every version of a clip, and judge the clip itself.

    A row is the clip's `width` features, then those of each other version.
    """

    def __init__(self, width: int, shrinkage: float | str = "auto") -> None:
        self.width, self.shrinkage = width, shrinkage

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        discriminants = LinearDiscriminantAnalysis("lsqr", self.shrinkage)
        self.model_, self.classes_ = make_pipeline(StandardScaler(), discriminants), np.unique(y)
        self.model_.fit(x.reshape(-1, self.width), y.repeat(x.shape[1] // self.width))
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.model_.predict(x[:, : self.width])


def commonest(x: np.ndarray) -> Model:
    return Model(x, DummyClassifier(), {})


def nearest(x: np.ndarray) -> Model:
    return Model(x, KNeighborsClassifier(1), {})


def neighbours(x: np.ndarray, grids: Grids, metric: str = "euclidean") -> Model:
    return Model(x, KNeighborsClassifier(metric=metric), {"n_neighbors": grids.neighbours})


def svm(x: np.ndarray, grids: Grids) -> Model:
    return Model(x, make_pipeline(StandardScaler(), SVC()), {"svc__C": grids.C})


def augmented(own: np.ndarray, others: np.ndarray) -> Model:
    """A grid of one setting still gives the inner score that `selected` goes by."""
    return Model(np.hstack([own, others]), Augmented(own.shape[1]), {"shrinkage": ["auto"]})


def fusion(x: np.ndarray) -> dict[str, Model]:
    base = make_pipeline(StandardScaler(), SVC(C=10))
    return {
        "fusion_one_vs_rest": Model(x, OneVsRestClassifier(base), {}),
        "fusion_one_vs_one": Model(x, OneVsOneClassifier(base), {}),
    }


def predict(
    model: Model, rows: pd.DataFrame, protocol: str, fold: Fold, counts: Counts, seed: int
) -> pd.DataFrame:
    """The test rows' `person` and `truth`, with `predicted` and any search's `inner` accuracy."""
    x, estimator, grid = model
    if getattr(estimator, "metric", "") == "precomputed":
        x = x[:, fold.train]
    train = rows.iloc[fold.train]
    if grid:
        inner = inner_splits(protocol, train, counts, fold.seed(seed))
        estimator = GridSearchCV(estimator, grid, cv=inner)
    predicted = estimator.fit(x[fold.train], train["truth"].to_numpy()).predict(x[fold.test])
    found = rows.iloc[fold.test][["person", "truth"]].assign(protocol=protocol, fold=fold.name)
    return found.assign(predicted=predicted, inner=getattr(estimator, "best_score_", np.nan))
