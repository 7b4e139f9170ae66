"""k-nearest neighbours."""

from typing import Self

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from ennui.models.classifier import ScoringClassifier
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, without

MOST_NEIGHBOURS = 30


class RankedNeighbours(ScoringClassifier, KNeighborsClassifier):
    """A two-class k-NN that takes the first k of one ranking, or every row if there are fewer.

    The library's choice among equally distant rows changes with k, the algorithm and the leaf
    size. Here it does not, so one ranking serves every candidate.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        super().fit(X, y)
        self.positive_ = np.asarray(y) == self.classes_[-1]
        return self

    def rank(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances and the labels of each row's neighbours, nearest first."""
        count = min(max(self.n_neighbors, MOST_NEIGHBOURS), self.n_samples_fit_)
        distances, neighbours = self.kneighbors(X, count)
        return distances, self.positive_[neighbours]

    def _score(self, X: np.ndarray) -> np.ndarray:
        return vote(*self.rank(X), self.n_neighbors, self.weights)


def vote(distances: np.ndarray, labels: np.ndarray, count: int, weights: str) -> np.ndarray:
    distances, labels = distances[:, :count], labels[:, :count]
    if weights == "uniform":
        return labels.mean(axis=1)
    # As in the library, a row that has exact copies is decided by them alone.
    closeness = np.divide(1, distances, out=(distances == 0) * 1.0, where=distances[:, :1] > 0)
    return (closeness * labels).sum(axis=1) / closeness.sum(axis=1)


def space(rows: int, features: int) -> Space:
    return {
        "n_neighbors": Integer(1, min(MOST_NEIGHBOURS, rows)),
        "leaf_size": Integer(1, 50),
        "weights": Choice("uniform", "distance"),
        "algorithm": Choice("auto", "ball_tree", "kd_tree", "brute"),
        "p": Choice(1, 2),
    }


def effective(settings: Settings) -> Settings:
    kept = without(settings, "leaf_size", "algorithm")
    return kept | {"weights": "uniform"} if kept["n_neighbors"] == 1 else kept


def build(settings: Settings, seed: int) -> RankedNeighbours:
    # Brute force rounds Euclidean distances, so that a copy of a row is not always at 0.
    return RankedNeighbours(**settings, algorithm="ball_tree")


def predict(settings: Settings, split: Split) -> Prediction:
    count = settings["n_neighbors"]
    distances, labels = split.shared(
        ("ranking", settings["p"], max(count, MOST_NEIGHBOURS)),
        lambda: build(settings, split.seed).fit(split.x_train, split.y_train).rank(split.x_test),
    )
    return Prediction(vote(distances, labels, count, settings["weights"]))


FAMILY = Family(
    name="knn",
    title="k-nearest neighbours",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    effective=effective,
    quadratic="time",
)
