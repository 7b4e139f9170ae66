"""Graphs between rows, by an RBF kernel or by nearest neighbours, from work that is shared."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from ennui.models.family import Split
from ennui.models.space import Settings

MAX_NEIGHBOURS = 30


def _search(split: Split, x: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    search = NearestNeighbors(n_neighbors=min(count, len(split.x_train)))
    return search.fit(split.x_train).kneighbors(x)


def _neighbours(split: Split, x: np.ndarray, rows: str, count: int) -> np.ndarray:
    """One search serves every count, but for ties, which the library breaks anew for each."""
    widest = max(count, MAX_NEIGHBOURS) + 1
    distances, nearest = split.shared(("search", rows, widest), lambda: _search(split, x, widest))
    neighbours = nearest[:, :count].copy()
    if count < nearest.shape[1]:
        tied = distances[:, count] - distances[:, count - 1] < 1e-6
        if tied.any():
            neighbours[tied] = _search(split, x[tied], count)[1]
    return neighbours


def weights(settings: Settings, split: Split, x: np.ndarray, rows: str) -> Any:
    """A new matrix of the kernel from `x` to the training rows. `rows` names `x` in the cache."""
    if settings["kernel"] == "rbf":
        distances = split.shared(
            ("squared distances", rows), lambda: euclidean_distances(x, split.x_train, squared=True)
        )
        kernel = distances * -settings["gamma"]
        return np.exp(kernel, out=kernel)
    count = settings["n_neighbors"]
    links = split.shared(("neighbours", rows, count), lambda: _neighbours(split, x, rows, count))
    starts = np.arange(len(x) + 1) * links.shape[1]
    return csr_array((np.ones(links.size), links.flatten(), starts), (len(x), len(split.x_train)))
