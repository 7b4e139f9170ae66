"""What label propagation and label spreading share: hidden labels, graphs and the iteration."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from ennui.models.classifier import ScoringClassifier
from ennui.models.family import Prediction, Split
from ennui.models.graphs import MAX_NEIGHBOURS, weights
from ennui.models.space import Choice, Integer, Real, Settings, Space, without

HIDDEN = -1  # scikit-learn's mark for a row without a label
FIXED = {"hidden": 0.3, "max_iter": 1000}
GENES: Space = {
    "kernel": Choice("rbf", "knn"),
    "gamma": Real(1e-4, 1, log=True),
    "n_neighbors": Integer(1, MAX_NEIGHBOURS),
    "tol": Real(1e-9, 1, log=True),
}


def effective(settings: Settings) -> Settings:
    return without(settings, "n_neighbors" if settings["kernel"] == "rbf" else "gamma")


def hide(y: np.ndarray, share: float, seed: int) -> np.ndarray:
    """The labels with a share of each class hidden. Each class keeps at least one."""
    order, labels = np.random.default_rng(seed).permutation(len(y)), y.astype(int)
    for label in (0, 1):
        rows = order[y[order] == label]
        labels[rows[: min(round(share * len(rows)), len(rows) - 1)]] = HIDDEN
    return labels


class HiddenLabelClassifier(ScoringClassifier):
    """Fits a semi-supervised estimator with some labels hidden. Unreached rows get the prior."""

    def __init__(self, estimator: Any, hidden: float, random_state: int) -> None:
        self.estimator = estimator
        self.hidden = hidden
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        x, y = self._check_training(X, y)
        self.prior_ = y.mean()
        self.estimator_ = clone(self.estimator)
        self.estimator_.set_params(n_neighbors=min(self.estimator.n_neighbors, len(x)))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.estimator_.fit(x, hide(y, self.hidden, self.random_state))
        self.converged_ = self.estimator_.n_iter_ < self.estimator_.max_iter
        return self

    def _score(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(self.estimator_.predict_proba(x)[:, 1], nan=self.prior_)


def with_hidden_labels(estimator: type, settings: Settings, seed: int) -> HiddenLabelClassifier:
    return HiddenLabelClassifier(estimator(**without(settings, "hidden")), settings["hidden"], seed)


def known_labels(settings: Settings, split: Split) -> np.ndarray:
    """The first beliefs: for each class, 1 where a training row is known to belong to it."""
    labels = hide(split.y_train, settings["hidden"], split.seed)
    return np.array([labels == 0, labels == 1], dtype=float)


def gather(graph: Any, beliefs: np.ndarray) -> np.ndarray:
    """The weighted sum of the neighbours' beliefs. Two vectors multiply faster than one matrix."""
    return np.array([graph @ belief for belief in beliefs])


def normalise(beliefs: np.ndarray) -> np.ndarray:
    totals = beliefs[0] + beliefs[1]
    return beliefs / np.where(totals == 0, 1, totals)


def iterate(
    step: Callable[[np.ndarray], np.ndarray], beliefs: np.ndarray, settings: Settings
) -> tuple[np.ndarray, bool]:
    """Repeats `step` until beliefs change by less than the tolerance; says whether they did."""
    for steps in range(1, settings["max_iter"] + 1):
        previous, beliefs = beliefs, step(beliefs)
        if np.abs(beliefs - previous).sum() < settings["tol"]:
            return beliefs, steps < settings["max_iter"]
    return beliefs, False


def vote(beliefs: np.ndarray, converged: bool, settings: Settings, split: Split) -> Prediction:
    """Scores each test row by the beliefs of the training rows around it."""
    votes = gather(weights(settings, split, split.x_test, "test"), normalise(beliefs))
    unreached = ~votes.any(axis=0)
    score = np.where(unreached, split.y_train.mean(), normalise(votes)[1])
    return Prediction(score, converged, int(unreached.sum()))
