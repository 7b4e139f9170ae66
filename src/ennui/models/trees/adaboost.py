"""AdaBoost (SAMME) around any family that can be refitted with row weights.

The base gets weights with a mean of 1. scikit-learn's sum to 1, which divides the C of an SVM or a
logistic regression by the number of rows, and leaves a base that gives every row one answer.
"""

from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import AdaBoostClassifier

from ennui.core.errors import InputError
from ennui.models import get_family
from ennui.models.family import Family, Prediction, Refit, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, key, without

MOST_ROUNDS = 200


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

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        if self.estimators_:
            return super().decision_function(X)
        return np.full(len(X), logit(self.prior_))


class RescaledWeights(ClassifierMixin, BaseEstimator):
    """Fits `estimator` with AdaBoost's weights, rescaled from a sum of 1 to a mean of 1."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y, sample_weight=sample_weight * len(y))
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.estimator_.predict(X)


class RowNumberClassifier(ClassifierMixin, BaseEstimator):
    """A family's `Refit` as an estimator, so that rounds share work such as an SVM's kernel.

    Its one feature is the row's number, counted over the training rows and then the test rows.
    """

    def __init__(self, refit: Refit) -> None:
        self.refit = refit

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        self.classes_ = np.arange(2)
        self.labels_ = np.concatenate(self.refit(sample_weight)).astype(int)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.labels_[X[:, 0]]


def space(rows: int, features: int) -> Space:
    # With few rates, one run of boosting for each serves every number of rounds.
    return {
        "n_estimators": Integer(50, MOST_ROUNDS),
        "learning_rate": Choice(1e-4, 1e-3, 1e-2, 0.1, 1.0),
    }


def build(settings: Settings, seed: int) -> AdaBoostClassifier:
    base = get_family(settings["base"]).build(settings["base_settings"], seed)
    return _boosted(base, settings, seed)


def _boosted(base: Any, settings: Settings, seed: int) -> AdaBoostOrPrior:
    own = without(settings, "base", "base_settings")
    return AdaBoostOrPrior(RescaledWeights(base), **own, random_state=seed)


def predict(settings: Settings, split: Split) -> Prediction:
    longest = settings | {"n_estimators": max(settings["n_estimators"], MOST_ROUNDS)}
    stages = split.shared(("boosting", key(longest)), lambda: _stages(longest, split))
    if not stages:
        return Prediction(split.prior(), unreached=len(split.x_test))
    return Prediction(expit(stages[: settings["n_estimators"]][-1]))


def _stages(settings: Settings, split: Split) -> list[np.ndarray]:
    """The decision value of each test row, after each round."""
    rows = np.arange(len(split.x_train) + len(split.x_test))[:, None]
    train, test = np.split(rows, [len(split.x_train)])
    model = _boosted(RowNumberClassifier(_refit(settings, split)), settings, split.seed)
    return list(model.fit(train, split.y_train).staged_decision_function(test))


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
