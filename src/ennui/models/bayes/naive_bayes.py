"""Gaussian naive Bayes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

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
        score = graded(positive - negative)
        return np.column_stack([1 - score, score])


def graded(log_odds: np.ndarray) -> np.ndarray:
    """The probability, with log-odds beyond `SURE` compressed so that they keep their order."""
    moderate = np.clip(log_odds, -SURE, SURE)
    excess = np.log1p(np.log1p(np.abs(log_odds - moderate)))
    return expit(moderate + np.sign(log_odds) * excess)


@dataclass(frozen=True)
class Gaussian:
    """One class: its total weight, and the mean and variance of each feature."""

    weight: float
    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, weights: np.ndarray) -> Self:
        total = weights.sum()
        mean = weights @ x / total
        return cls(total, mean, weights @ np.square(x - mean) / total)

    def log_density(self, x: np.ndarray, smoothing: float) -> np.ndarray:
        """Times the weight, and up to a constant that the classes share."""
        variance = self.variance + smoothing
        distance = np.square(x - self.mean) @ (1 / variance)
        return np.log(self.weight) - (np.log(variance).sum() + distance) / 2


class Classes:
    """A split's varying columns, with the training rows parted by class."""

    def __init__(self, split: Split) -> None:
        varying = np.ptp(split.x_train, axis=0) > 0
        self.train, self.test = split.x_train[:, varying], split.x_test[:, varying]
        self.largest_variance = self.train.var(axis=0).max(initial=0)
        self.members = [np.flatnonzero(split.y_train == label) for label in (0, 1)]
        self.rows = [self.train[members] for members in self.members]

    def fit(self, weights: np.ndarray) -> list[Gaussian]:
        return [Gaussian.fit(x, weights[m]) for x, m in zip(self.rows, self.members, strict=True)]

    def log_odds(self, gaussians: list[Gaussian], x: np.ndarray, settings: Settings) -> np.ndarray:
        smoothing = settings["var_smoothing"] * self.largest_variance
        negative, positive = (gaussian.log_density(x, smoothing) for gaussian in gaussians)
        return positive - negative


def space(rows: int, features: int) -> Space:
    return {"var_smoothing": Real(1e-10, 1, log=True)}


def build(settings: Settings, seed: int) -> GaussianNB:
    return GradedGaussianNB(**settings)


def predict(settings: Settings, split: Split) -> Prediction:
    classes = _classes(split)
    gaussians = split.shared("gaussians", lambda: classes.fit(np.ones(len(split.y_train))))
    return Prediction(graded(classes.log_odds(gaussians, classes.test, settings)))


def reweighted(settings: Settings, split: Split) -> Refit:
    classes = _classes(split)

    def refit(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gaussians = classes.fit(weights)
        return (
            classes.log_odds(gaussians, classes.train, settings) > 0,
            classes.log_odds(gaussians, classes.test, settings) > 0,
        )

    return refit


def _classes(split: Split) -> Classes:
    return split.shared("classes", lambda: Classes(split))


FAMILY = Family(
    name="naive_bayes",
    title="Naive Bayes",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    reweighted=reweighted,
)
