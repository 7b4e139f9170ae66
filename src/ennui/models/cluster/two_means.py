"""scikit-learn's KMeans for exactly two clusters, with the same random draws and stopping rule."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ennui.models.cluster.distance import squared_distance

STARTS = 10
MAX_ITER = 1000


class Fit(NamedTuple):
    clusters: np.ndarray
    inertia: float
    centres: np.ndarray
    converged: bool


class TwoMeans:
    """Runs Lloyd's algorithm to its end from each start, so that one run serves every tolerance."""

    def __init__(self, x: np.ndarray, rng: np.random.RandomState) -> None:
        self.x = np.ascontiguousarray(x)
        self.variance = x.var(axis=0).mean()
        self.paths = [_lloyd(self.x, _start(self.x, rng)) for _ in range(STARTS)]

    def fit(self, tol: float) -> Fit:
        """The start with the least inertia. Of starts that split the rows alike, the first."""
        best, *others = (self._stop(path, tol) for path in self.paths)
        for fit in others:
            if fit.inertia < best.inertia and np.ptp(fit.clusters ^ best.clusters):
                best = fit
        return best

    def _stop(self, path: np.ndarray, tol: float) -> Fit:
        settled = np.square(path[1:] - path[:-1]).sum(axis=(1, 2)) <= tol * self.variance
        centres = path[settled.argmax() + 1 if settled.any() else -1]
        clusters, inertia = assign(self.x, centres)
        return Fit(clusters, inertia, centres, bool(settled.any()))


@njit(cache=True, nogil=True)
def assign(x: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's nearer centre, and the sum of the squared distances to it."""
    clusters, inertia = np.empty(len(x), np.int64), 0.0
    for row in range(len(x)):
        first, second = squared_distance(x[row], centres[0]), squared_distance(x[row], centres[1])
        clusters[row] = second < first
        inertia += min(first, second)
    return clusters, inertia


def _start(x: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """k-means++: any row, and the better of two rows drawn by their squared distance from it."""
    first = int(rng.random_sample() * len(x))
    cumulative = np.square(x - x[first]).sum(axis=1).cumsum()
    rivals = cumulative.searchsorted(rng.random_sample(2) * cumulative[-1])
    return min((x[[first, rival]] for rival in rivals), key=lambda pair: assign(x, pair)[1])


@njit(cache=True, nogil=True)
def _lloyd(x: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The centres after each step. Only rows that change sides are added to the sums again."""
    path = np.empty((MAX_ITER + 1, 2, x.shape[1]))
    sums, sizes, clusters = np.zeros_like(start), np.zeros(2), np.full(len(x), -1)
    _set_centres(path[0], start, np.ones(2), start)
    for step in range(1, MAX_ITER + 1):
        nearer, moved = assign(x, path[step - 1])[0], False
        for row in range(len(x)):
            old, new = clusters[row], nearer[row]
            if old != new:
                _add(sums, sizes, new, x[row], 1.0)
                if old >= 0:
                    _add(sums, sizes, old, x[row], -1.0)
                moved = True
        clusters = nearer
        _set_centres(path[step], sums, sizes, path[step - 1])
        if not moved:
            break
    return path[: step + 1].copy()


@njit(cache=True, nogil=True)
def _add(sums: np.ndarray, sizes: np.ndarray, cluster: int, row: np.ndarray, sign: float) -> None:
    sizes[cluster] += sign
    for feature in range(len(row)):
        sums[cluster, feature] += sign * row[feature]


@njit(cache=True, nogil=True)
def _set_centres(out: np.ndarray, sums: np.ndarray, sizes: np.ndarray, last: np.ndarray) -> None:
    """A centre without rows stays where it was."""
    for cluster, feature in np.ndindex(out.shape):
        at = cluster, feature
        out[at] = sums[at] / sizes[cluster] if sizes[cluster] else last[at]
