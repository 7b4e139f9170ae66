"""The scikit-learn face of the trees in `trees`."""

from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ennui.models.classifier import ScoringClassifier
from ennui.models.family import Split
from ennui.models.trees.growing import Ranked, rank, score

CRITERIA = ("gini", "entropy")


def ranked(split: Split) -> Ranked:
    return split.shared("ranked", lambda: rank(split.x_train, split.y_train))


def is_second(value: str, options: tuple[str, str]) -> bool:
    """Whether a setting with two options has the second. A misspelling is an error."""
    if value not in options:
        raise ValueError(f"Expected one of {options}, not {value!r}.")
    return value == options[1]


def mean_score(trees: list[np.ndarray], x: np.ndarray, max_depth: int) -> np.ndarray:
    return sum((score(tree, x, max_depth) for tree in trees), np.zeros(len(x))) / len(trees)


class TreeAverage(ScoringClassifier):
    """A classifier of two classes that averages the `trees_` which a subclass's `fit` grows."""

    max_depth: int
    trees_: list[np.ndarray]

    def _rank(self, X: Any, y: Any) -> Ranked:
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"Expected two classes, not {len(self.classes_)}.")
        return rank(X, labels)

    def _score(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return mean_score(self.trees_, X, self.max_depth)
