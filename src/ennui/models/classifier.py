"""Base classes that make a scikit-learn classifier of a model that gives each row one score."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


def probabilities(score: np.ndarray) -> np.ndarray:
    """The two columns of `predict_proba`, from the score of the second class."""
    return np.column_stack([1 - score, score])


class ScoringClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of two classes, which predicts the second where its score is above 0.5.

    A subclass writes `fit`, starting from `_check_training`, and `_score`, which gets checked rows.
    """

    allow_nan = False

    def _score(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        return probabilities(self._score(self._check_rows(X)))

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self.predict_proba(X))

    def _labels(self, proba: np.ndarray) -> np.ndarray:
        return self.classes_[(proba[:, 1] > 0.5).astype(int)]

    def _check_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The rows as floats, and the labels as 0 and 1. Sets `classes_`."""
        x, y = validate_data(self, X, y, **self._checks())
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            name = type(self).__name__
            raise ValueError(f"{name} needs two classes, and y has {len(self.classes_)}.")
        return x, labels

    def _check_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **self._checks())

    def _checks(self) -> dict[str, Any]:
        """The order in memory decides how sums are rounded, so it is always the search's."""
        finite = "allow-nan" if self.allow_nan else True
        return {"dtype": np.float64, "order": "C", "ensure_all_finite": finite}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.classifier_tags.multi_class = self.allow_nan, False
        return tags


class PersonClassifier(ScoringClassifier):
    """One that takes missing values, and may be told which person each row is from."""

    allow_nan = True

    def _score(self, x: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any, people: np.ndarray | None = None) -> np.ndarray:
        return probabilities(self._score(self._check_rows(X), people))

    def predict(self, X: Any, people: np.ndarray | None = None) -> np.ndarray:
        return self._labels(self.predict_proba(X, people))
