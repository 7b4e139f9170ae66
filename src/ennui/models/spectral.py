"""Spectral clustering (section 4.2.2), on exact eigenvectors that candidates can share."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster._spectral import discretize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

from ennui.models.shared.clusters import ClusterClassifier, scores_by_nearest_row
from ennui.models.shared.family import Family, Prediction, Split, one_by_one
from ennui.models.shared.space import Choice, Integer, Real, Settings, Space, without
from ennui.models.shared.two_means import TwoMeans

MAX_COMPONENTS = 100
KEPT_EMBEDDINGS = 32  # about 1 MB each
KMEANS_TOL = 1e-4  # the library's default


def space(rows: int, features: int) -> Space:
    return {
        "affinity": Choice("nearest_neighbors", "rbf"),
        "eigen_solver": Choice(None, "arpack"),
        "n_components": Integer(1, MAX_COMPONENTS),
        "gamma": Real(1e-4, 1, log=True),
        "n_neighbors": Integer(1, 30),
        "eigen_tol": Real(1e-9, 1, log=True),
        "assign_labels": Choice("kmeans", "discretize"),
        "degree": Integer(0, 10),
        "coef0": Integer(0, 10),
    }


def effective(settings: Settings) -> Settings:
    """Neither affinity has a degree or a coefficient, and exact eigenvectors need no tolerance."""
    unused = "n_neighbors" if settings["affinity"] == "rbf" else "gamma"
    return without(settings, unused, "eigen_solver", "eigen_tol", "degree", "coef0")


def affinities(x: np.ndarray, affinity: str, gamma: float, n_neighbors: int) -> np.ndarray:
    """Single precision is faster, but cannot tell apart the eigenvalues of a flat RBF kernel."""
    if affinity == "rbf":
        return rbf_kernel(x, gamma=gamma)
    links = kneighbors_graph(x, min(n_neighbors, len(x)), include_self=True)
    return ((links + links.T) / 2).astype(np.float32).toarray()


def embed(x: np.ndarray, affinity: str, gamma: float, n_neighbors: int) -> np.ndarray:
    """The first eigenvectors of the normalised Laplacian, as many as any candidate can ask for."""
    graph = affinities(x, affinity, gamma, n_neighbors)
    np.fill_diagonal(graph, 0)
    degrees = graph.sum(axis=0)
    scale = 1 / np.sqrt(np.where(degrees == 0, 1, degrees))
    # The Laplacian less the identity, which has the same eigenvectors in the same order.
    graph *= scale
    graph *= -scale[:, None]
    wanted = 0, min(MAX_COMPONENTS, len(x)) - 1
    _, vectors = eigh(graph.T, subset_by_index=wanted, overwrite_a=True, check_finite=False)
    return vectors.astype(float) * scale[:, None]


class ExactSpectralClustering(ClusterMixin, BaseEstimator):
    """scikit-learn's SpectralClustering with a direct eigensolver in place of ARPACK.

    As there, k-means makes two clusters and "discretize" up to one for each component.
    """

    def __init__(
        self,
        affinity: str = "rbf",
        n_components: int = 2,
        gamma: float = 1.0,
        n_neighbors: int = 10,
        assign_labels: str = "kmeans",
        random_state: int = 0,
    ) -> None:
        self.affinity = affinity
        self.n_components = n_components
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.assign_labels = assign_labels
        self.random_state = random_state

    def fit(self, x: np.ndarray, y: None = None) -> Self:
        self.labels_ = self.cluster(partial(embed, x))
        return self

    def cluster(self, embedding: Callable[[str, float, int], np.ndarray]) -> np.ndarray:
        vectors = embedding(self.affinity, self.gamma, self.n_neighbors)[:, : self.n_components]
        if self.n_components == 1:
            # The first eigenvector is constant, so only rounding errors could split it.
            return np.zeros(len(vectors), int)
        rng = np.random.RandomState(self.random_state)
        rng.uniform(size=len(vectors))  # The library spends these draws on ARPACK's start.
        if self.assign_labels == "kmeans":
            return TwoMeans(vectors, rng).fit(KMEANS_TOL).clusters
        # A graph in many pieces leaves rows of zeros, which `discretize` cannot normalise.
        vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, 1e-12)
        return discretize(vectors, random_state=rng)


def build(settings: Settings, seed: int) -> ClusterClassifier:
    return ClusterClassifier(ExactSpectralClustering(**settings, random_state=seed))


def predict(settings: Settings, split: Split) -> Prediction:
    embedding = split.shared(
        "embeddings", lambda: lru_cache(KEPT_EMBEDDINGS)(partial(embed, split.x_train))
    )
    clusters = ExactSpectralClustering(**settings, random_state=split.seed).cluster(embedding)
    return Prediction(scores_by_nearest_row(clusters, split, "euclidean"))


FAMILY = Family(
    name="spectral",
    title="Spectral clustering",
    paradigm="unsupervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    effective=effective,
    quadratic=True,
)
