"""Support vector machine."""

import warnings
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from ennui.models.classifier import probabilities
from ennui.models.family import Family, Prediction, Refit, Split
from ennui.models.space import Choice, Integer, Real, Settings, Space, key, without
from ennui.models.svm import smo
from ennui.models.svm.kernels import DotProducts

UNUSED_GENES = {"linear": ["degree", "gamma"], "poly": [], "rbf": ["degree"], "sigmoid": ["degree"]}
LARGEST_KERNEL = float(np.finfo(np.float32).max)

Fit = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, bool]]


class ScoredSVC(SVC):
    """An SVC whose `predict_proba` is its squashed decision value: a ranking, not calibrated."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        # The cap on iterations is deliberate, and `fit_status_` tells when it was reached.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return super().fit(X, y, sample_weight)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return probabilities(squash(self.decision_function(X)))


def squash(decision: np.ndarray) -> np.ndarray:
    """Into (0, 1), and slowly enough that large values keep their order."""
    stretched = np.arcsinh(decision)
    score = 0.5 + 0.5 * stretched / (1 + np.abs(stretched))
    # SVC's verdict is positive from zero up, also where the value is too small to move the score.
    above, below = np.nextafter(0.5, 1), np.nextafter(0.5, 0)
    return np.where(decision >= 0, np.maximum(score, above), np.minimum(score, below))


def space(rows: int, features: int) -> Space:
    return {
        "kernel": Choice("linear", "poly", "rbf", "sigmoid"),
        "degree": Integer(1, 10),
        "C": Real(0.001, 100, log=True),
        "gamma": Real(0.0001, 1, log=True),
    }


def effective(settings: Settings) -> Settings:
    return without(settings, *UNUSED_GENES[settings["kernel"]])


def build(settings: Settings, seed: int) -> ScoredSVC:
    return ScoredSVC(**settings, shrinking=False, random_state=seed)


def batch(candidates: Sequence[Settings], splits: Sequence[Split]) -> list[list[Prediction]]:
    by_kernel: dict[str, list[int]] = {}
    for index, settings in enumerate(candidates):
        by_kernel.setdefault(key(without(settings, "C")), []).append(index)

    predictions: list[list[Prediction]] = [[] for _ in candidates]
    for split in splits:
        for indices in by_kernel.values():
            fit = _fitter(candidates[indices[0]], split)
            for index in indices:
                _, decision, converged = fit(np.full(len(split.y_train), candidates[index]["C"]))
                predictions[index].append(Prediction(squash(decision), converged))
    return predictions


def reweighted(settings: Settings, split: Split) -> Refit:
    fit = _fitter(settings, split)

    def refit(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        train, test, _ = fit(settings["C"] * weights)
        return train >= 0, test >= 0

    return refit


def _fitter(settings: Settings, split: Split) -> Fit:
    """For one kernel: from each row's cost to training and test decisions, and convergence."""
    # libsvm puts class 0 first and gives it the sign +1, and its choice among ties depends on both.
    order = np.argsort(split.y_train, kind="stable")
    sign, x = 1.0 - 2.0 * split.y_train[order], split.x_train[order]
    train, test = split.shared(
        "dot products by class", lambda: (DotProducts(x, x), DotProducts(split.x_test, x))
    )
    diagonal, restore = train.diagonal(settings), np.argsort(order)
    if diagonal.max() > LARGEST_KERNEL:
        # A high degree on unscaled features. SVC cannot be fitted, so answer the majority class.
        majority = -sign.mean()
        return lambda cost: (np.full(len(x), majority), np.full(len(split.x_test), majority), False)
    kernel, test_kernel = train.kernel(settings, np.float32), test.kernel(settings)

    def fit(cost: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
        dual, intercept, fitted, converged = smo.solve(
            kernel, diagonal, sign, cost[order], settings["max_iter"]
        )
        return -fitted[restore], -(test_kernel @ dual + intercept), converged

    return fit


FAMILY = Family(
    name="svm",
    title="Support vector machine",
    paradigm="supervised",
    space=space,
    build=build,
    batch=batch,
    effective=effective,
    fixed={"max_iter": 30_000},
    batch_rows=300_000,
    quadratic="memory",
    reweighted=reweighted,
)
