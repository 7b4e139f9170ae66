"""Logistic regression, with an L1 or L2 penalty that leaves the intercept free."""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import validate_data

from ennui.models.family import Family, Prediction, Refit, Split, one_by_one
from ennui.models.linear.newton import TOLERANCE, Logit
from ennui.models.space import Choice, Real, Settings, Space


class L1LogisticRegression(LogisticRegression):
    """Two-class logistic regression with a solver that reaches the L1 optimum.

    Of the library's two L1 solvers, liblinear penalises the intercept, and saga stops before
    the intercept has settled when every coefficient is zero.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        logit = Logit(X, labels)
        solution, _ = logit.fit(self.C, self.l1_ratio, weights)
        self.coef_ = solution[None, :-1]
        self.intercept_ = solution[-1] - self.coef_ @ logit.centre
        return self


def space(rows: int, features: int) -> Space:
    return {"C": Real(0.001, 100, log=True), "l1_ratio": Choice(1, 0)}


def build(settings: Settings, seed: int) -> LogisticRegression:
    if settings["l1_ratio"]:
        return L1LogisticRegression(**settings)
    return LogisticRegression(**settings, solver="newton-cholesky", tol=TOLERANCE)


def predict(settings: Settings, split: Split) -> Prediction:
    logit = _logit(split)
    solution, converged = logit.fit(**settings, weights=np.ones(len(split.y_train)))
    return Prediction(expit(logit.log_odds(solution, split.x_test)), converged)


def reweighted(settings: Settings, split: Split) -> Refit:
    logit, solution = _logit(split), None

    def refit(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nonlocal solution
        solution, _ = logit.fit(**settings, weights=weights, start=solution)
        return logit.design @ solution > 0, logit.log_odds(solution, split.x_test) > 0

    return refit


def _logit(split: Split) -> Logit:
    return split.shared("logit", lambda: Logit(split.x_train, split.y_train))


FAMILY = Family(
    name="logistic",
    title="Logistic regression",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    reweighted=reweighted,
)
