"""The scikit-learn face of a model that gives each row one score."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

GAPPY = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class ScoringClassifier(ClassifierMixin, BaseEstimator):
    """A subclass scores the later of its two classes, which is the verdict above 0.5."""

    def _score(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        score = self._score(X)
        return np.column_stack([1 - score, score])

    def predict(self, X: Any) -> np.ndarray:
        positive = self._score(X) > 0.5
        return self.classes_[positive.astype(int)]


class GappyClassifier(ClassifierMixin, BaseEstimator):
    """The same for a model that takes gaps, and may be told who gave each row."""

    def _training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, **GAPPY)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return X, labels

    def _score(self, x: np.ndarray, people: np.ndarray | None) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any, people: np.ndarray | None = None) -> np.ndarray:
        check_is_fitted(self)
        score = self._score(validate_data(self, X, reset=False, **GAPPY), people)
        return np.column_stack([1 - score, score])

    def predict(self, X: Any, people: np.ndarray | None = None) -> np.ndarray:
        return self.classes_[(self.predict_proba(X, people)[:, 1] > 0.5).astype(int)]
