"""The classifiers, and one fold of one of them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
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


def commonest(x: np.ndarray) -> Model:
    return Model(x, DummyClassifier(), {})


def nearest(x: np.ndarray) -> Model:
    return Model(x, KNeighborsClassifier(1), {})


def neighbours(x: np.ndarray, grids: Grids, metric: str = "euclidean") -> Model:
    return Model(x, KNeighborsClassifier(metric=metric), {"n_neighbors": grids.neighbours})


def svm(x: np.ndarray, grids: Grids) -> Model:
    return Model(x, make_pipeline(StandardScaler(), SVC()), {"svc__C": grids.C})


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
