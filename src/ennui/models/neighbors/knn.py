"""k-nearest neighbours."""

from typing import Any, Self

import numpy as np
from scipy.sparse import eye_array
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from ennui.models.classifier import ScoringClassifier
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, without

MOST_NEIGHBOURS = 30


class RankedNeighbours(ScoringClassifier):
    """A two-class k-NN that takes the first k of one ranking, or every row if there are fewer.

    The library's choice among equally distant rows changes with k, the algorithm and the leaf
    size. Here it does not, so one ranking serves every candidate.
    """

    def __init__(self, n_neighbors: int = 5, weights: str = "uniform", p: float = 2) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.p = p

    def fit(self, X: Any, y: Any) -> Self:
        x, self.labels_ = self._check_training(X, y)
        count = min(max(self.n_neighbors, MOST_NEIGHBOURS), len(x))
        # Brute force rounds Euclidean distances, so that a copy of a row is not always at 0.
        self.index_ = NearestNeighbors(n_neighbors=count, p=self.p, algorithm="ball_tree").fit(x)
        return self

    def rank(self, x: np.ndarray) -> Any:
        """A sparse matrix of the distances to each row's nearest training rows."""
        return self.index_.kneighbors_graph(x, mode="distance")

    def _score(self, x: np.ndarray) -> np.ndarray:
        return vote(self.rank(x), self.labels_, self.n_neighbors, self.weights)


def vote(distances: Any, labels: np.ndarray, count: int, weights: str) -> np.ndarray:
    model = KNeighborsClassifier(min(count, len(labels)), weights=weights, metric="precomputed")
    # Fitting asks for the distances among the training rows, which a prediction never reads.
    return model.fit(eye_array(len(labels), format="csr"), labels).predict_proba(distances)[:, 1]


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
    return RankedNeighbours(**settings)


def predict(settings: Settings, split: Split) -> Prediction:
    count = settings["n_neighbors"]
    distances = split.shared(
        ("ranking", settings["p"], max(count, MOST_NEIGHBOURS)),
        lambda: build(settings, split.seed).fit(split.x_train, split.y_train).rank(split.x_test),
    )
    return Prediction(vote(distances, split.y_train, count, settings["weights"]))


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
