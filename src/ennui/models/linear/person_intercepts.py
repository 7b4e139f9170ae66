"""A challenger: ridge logistic regression on every feature, with an intercept for each person."""

from typing import Any, Self

import numpy as np
from scipy.special import expit

from ennui.models.classifier import PersonClassifier
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.linear.mixed import Mixed
from ennui.models.space import Choice, Real, Settings, Space
from ennui.models.standardise import Standardiser


class PersonIntercepts(PersonClassifier):
    def __init__(self, C: float = 0.01, ranks: bool = False, spread: float = 1.0) -> None:
        self.C = C
        self.ranks = ranks
        self.spread = spread

    def fit(self, X: Any, y: Any, people: np.ndarray | None = None) -> Self:
        x, y = self._check_training(X, y)
        self.standardise_ = Standardiser(x, self.ranks)
        ridge = np.full(x.shape[1], 1 / self.C)
        self.fit_ = Mixed(y, people, self.spread).fit(self.standardise_(x), ridge)
        return self

    def _score(self, x: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
        return expit(self.fit_.log_odds(self.standardise_(x), people))


def space(rows: int, features: int) -> Space:
    return {"C": Real(1e-4, 1, log=True), "ranks": Choice(False, True), "spread": Choice(0.5, 1.5)}


def predict(settings: Settings, split: Split) -> Prediction:
    def standardised() -> list[np.ndarray]:
        standardise = Standardiser(split.x_train, settings["ranks"])
        return [standardise(split.x_train), standardise(split.x_test)]

    train, test = split.shared(("standardised", settings["ranks"]), standardised)
    mixed = Mixed(split.y_train, split.people_train, settings["spread"])
    fit = mixed.fit(train, np.full(train.shape[1], 1 / settings["C"]))
    return Prediction(expit(fit.log_odds(test, split.people_test)), fit.converged)


FAMILY = Family(
    name="person_intercepts",
    title="An intercept for each person",
    paradigm="supervised",
    space=space,
    build=lambda settings, seed: PersonIntercepts(**settings),
    batch=one_by_one(predict),
    features="raw",
)
