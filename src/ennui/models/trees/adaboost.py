"""AdaBoost (SAMME) around any family that can be refitted with row weights.

The base gets weights with a mean of 1. scikit-learn's sum to 1, which divides the C of an SVM or a
logistic regression by the number of rows, and leaves a base that gives every row one answer.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import AdaBoostClassifier

from ennui.core.errors import InputError
from ennui.models import get_family
from ennui.models.family import Family, Prediction, Refit, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, key, without

MOST_ROUNDS = 200
LEAST_WEIGHT = np.finfo(float).eps


class AdaBoostOrPrior(AdaBoostClassifier):
    """Gives the training prior if the first round is no better than chance."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        try:
            super().fit(X, y, sample_weight)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
        self.prior_ = np.average(np.asarray(y) == self.classes_[-1], weights=sample_weight)
        return self

    def _boost(
        self, iboost: int, X: np.ndarray, y: np.ndarray, weights: np.ndarray, random_state: Any
    ) -> Any:
        return super()._boost(iboost, X, y, weights * len(y), random_state)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        if self.estimators_:
            return super().decision_function(X)
        return np.full(len(X), logit(self.prior_))


def space(rows: int, features: int) -> Space:
    # With few rates, one run of boosting for each serves every number of rounds.
    return {
        "n_estimators": Integer(50, MOST_ROUNDS),
        "learning_rate": Choice(1e-4, 1e-3, 1e-2, 0.1, 1.0),
    }


def build(settings: Settings, seed: int) -> AdaBoostClassifier:
    return AdaBoostOrPrior(
        get_family(settings["base"]).build(settings["base_settings"], seed),
        **without(settings, "base", "base_settings"),
        random_state=seed,
    )


def predict(settings: Settings, split: Split) -> Prediction:
    rounds = max(settings["n_estimators"], MOST_ROUNDS)
    stages = split.shared(
        ("boosting", key(settings | {"n_estimators": rounds})),
        lambda: list(islice(_stages(settings, split), rounds)),
    )
    if not stages:
        rows = len(split.x_test)
        return Prediction(np.full(rows, split.y_train.mean()), unreached=rows)
    return Prediction(expit(2 * stages[: settings["n_estimators"]][-1]))


def _stages(settings: Settings, split: Split) -> Iterator[np.ndarray]:
    """The weighted mean vote on each test row, from -1 to 1, after each round."""
    votes, total = np.zeros(len(split.x_test)), 0.0
    for say, labels in _rounds(_refit(settings, split), split.y_train, settings["learning_rate"]):
        votes, total = votes + np.where(labels, say, -say), total + say
        yield votes / total


def _rounds(refit: Refit, y: np.ndarray, rate: float) -> Iterator[tuple[float, np.ndarray]]:
    """Each round's say and test labels, until a round is perfect or no better than chance."""
    weights = np.full(len(y), 1 / len(y))
    while True:
        weights = np.maximum(weights, LEAST_WEIGHT) * len(y)
        train, test = refit(weights)
        wrong = train != y
        error = (weights * wrong).sum() / weights.sum()
        if error >= 0.5:
            return
        if error == 0:
            yield 1.0, test
            return
        say = rate * np.log((1 - error) / error)
        yield say, test
        # In the library's own arithmetic, because boosting amplifies differences in rounding.
        weights = np.exp(np.log(weights) + say * wrong)
        weights /= weights.sum()


def _refit(settings: Settings, split: Split) -> Refit:
    base = get_family(settings["base"])
    if base.reweighted is None:
        raise InputError(f"AdaBoost cannot boost {base.name!r}, which takes no row weights.")
    return base.reweighted(settings["base_settings"], split)


FAMILY = Family(
    name="adaboost",
    title="AdaBoost",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    fixed={
        "base": "tree",
        "base_settings": {"criterion": "gini", "splitter": "best", "max_depth": 1},
    },
)
