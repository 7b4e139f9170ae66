"""Gaussian naive Bayes."""

from copy import copy
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.naive_bayes import GaussianNB

from ennui.models.classifier import probabilities
from ennui.models.family import Family, Prediction, Refit, Split, one_by_one
from ennui.models.space import Real, Settings, Space

SURE = 10.0  # log-odds up to which a score is the model's probability itself


class GradedGaussianNB(GaussianNB):
    """GaussianNB that ignores constant columns, and whose probabilities never round to 0 or 1."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        super().fit(X, y, sample_weight)
        constant = np.ptp(np.asarray(X), axis=0) == 0
        self.theta_[:, constant], self.var_[:, constant] = 0, 1
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        negative, positive = self.predict_joint_log_proba(X).T
        return probabilities(graded(positive - negative))


def graded(log_odds: np.ndarray) -> np.ndarray:
    """The probability, with log-odds beyond `SURE` compressed so that they keep their order."""
    moderate = np.clip(log_odds, -SURE, SURE)
    excess = np.log1p(np.log1p(np.abs(log_odds - moderate)))
    return expit(moderate + np.sign(log_odds) * excess)


def space(rows: int, features: int) -> Space:
    return {"var_smoothing": Real(1e-10, 1, log=True)}


def build(settings: Settings, seed: int) -> GaussianNB:
    return GradedGaussianNB(**settings)


def predict(settings: Settings, split: Split) -> Prediction:
    """Smoothing only adds to the variances, so one fit serves every candidate."""
    unsmoothed, largest_variance = split.shared(
        "unsmoothed",
        lambda: (
            GradedGaussianNB(var_smoothing=0).fit(split.x_train, split.y_train),
            split.x_train.var(axis=0).max(),
        ),
    )
    model = copy(unsmoothed)
    model.var_ = unsmoothed.var_ + settings["var_smoothing"] * largest_variance
    return Prediction(model.predict_proba(split.x_test)[:, 1])


def reweighted(settings: Settings, split: Split) -> Refit:
    rows = np.vstack([split.x_train, split.x_test])

    def refit(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # The same rows come in each of a thousand rounds, and need no checking.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model = build(settings, split.seed).fit(split.x_train, split.y_train, weights)
            labels = model.predict(rows)
        return labels[: len(weights)], labels[len(weights) :]

    return refit


FAMILY = Family(
    name="naive_bayes",
    title="Naive Bayes",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    reweighted=reweighted,
)
