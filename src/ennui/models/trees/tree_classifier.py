"""What the decision tree and the random forest share."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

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
        x, labels = self._check_training(X, y)
        return rank(check_array(x, dtype=np.float32), labels)

    def _score(self, x: np.ndarray) -> np.ndarray:
        return mean_score(self.trees_, np.ascontiguousarray(x), self.max_depth)
