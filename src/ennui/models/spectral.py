"""Spectral clustering (section 4.2.2), on converged eigenvectors that candidates can share."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster._spectral import discretize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

from ennui.models.shared.clusters import ClusterClassifier, scores_by_nearest_row
from ennui.models.shared.embedding import embed
from ennui.models.shared.family import Family, Prediction, Split, one_by_one
from ennui.models.shared.space import Choice, Integer, Real, Settings, Space, without
from ennui.models.shared.two_means import TwoMeans

COMPONENT_STEP = 20  # vectors are found this many at a time, so that candidates can share them
KEPT_EMBEDDINGS = 32  # up to 1 MB each
KMEANS_TOL = 1e-4  # the library's default


def space(rows: int, features: int) -> Space:
    return {
        "affinity": Choice("nearest_neighbors", "rbf"),
        "eigen_solver": Choice(None, "arpack"),
        "n_components": Integer(1, 100),
        "gamma": Real(1e-4, 1, log=True),
        "n_neighbors": Integer(1, 30),
        "eigen_tol": Real(1e-9, 1, log=True),
        "assign_labels": Choice("kmeans", "discretize"),
        "degree": Integer(0, 10),
        "coef0": Integer(0, 10),
    }


def effective(settings: Settings) -> Settings:
    """Neither affinity has a degree or a coefficient, and the solver always converges."""
    unused = "n_neighbors" if settings["affinity"] == "rbf" else "gamma"
    return without(settings, unused, "eigen_solver", "eigen_tol", "degree", "coef0")


def embed_rows(
    x: np.ndarray, affinity: str, gamma: float, n_neighbors: int, count: int
) -> np.ndarray:
    if affinity == "rbf":
        graph = rbf_kernel(x, gamma=gamma)
        np.fill_diagonal(graph, 0)
    else:
        links = csr_array(kneighbors_graph(x, min(n_neighbors, len(x)), include_self=True))
        graph = (links + links.T) / 2
        graph.setdiag(0)
        graph.eliminate_zeros()
    return embed(graph, count)


class ConvergedSpectralClustering(ClusterMixin, BaseEstimator):
    """scikit-learn's SpectralClustering at a tight `eigen_tol`, with a faster eigensolver.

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
        self.labels_ = self.cluster(partial(embed_rows, x))
        return self

    def cluster(self, embedding: Callable[[str, float, int, int], np.ndarray]) -> np.ndarray:
        count = math.ceil(self.n_components / COMPONENT_STEP) * COMPONENT_STEP
        vectors = embedding(self.affinity, self.gamma, self.n_neighbors, count)
        vectors = vectors[:, : self.n_components]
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
    return ClusterClassifier(ConvergedSpectralClustering(**settings, random_state=seed))


def predict(settings: Settings, split: Split) -> Prediction:
    embedding = split.shared(
        "embeddings", lambda: lru_cache(KEPT_EMBEDDINGS)(partial(embed_rows, split.x_train))
    )
    clusters = ConvergedSpectralClustering(**settings, random_state=split.seed).cluster(embedding)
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
