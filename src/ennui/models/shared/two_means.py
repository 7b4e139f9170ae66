"""scikit-learn's KMeans for exactly two clusters, with the same random draws."""

from typing import NamedTuple

import numpy as np
from numba import njit

STARTS = 10
MAX_ITER = 300


class TwoMeans(NamedTuple):
    inertia: float
    centres: np.ndarray
    clusters: np.ndarray
    converged: bool


def two_means(x: np.ndarray, tol: float, seed: int) -> TwoMeans:
    """The best of several runs of Lloyd's algorithm, each from a k-means++ start."""
    x, least_shift = np.ascontiguousarray(x), tol * x.var(axis=0).mean()
    draws = np.random.RandomState(seed).random_sample((STARTS, 3))
    runs = (TwoMeans(*_lloyd(x, _start(x, draw), least_shift)) for draw in draws)
    return min(runs, key=lambda run: run.inertia)


@njit(cache=True, nogil=True, fastmath=True)
def squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - b[i]) ** 2
    return total


@njit(cache=True, nogil=True)
def _distances(x: np.ndarray, centre: np.ndarray) -> np.ndarray:
    distances = np.empty(len(x))
    for row in range(len(x)):
        distances[row] = squared_distance(x[row], centre)
    return distances


def _start(x: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Any row, and the better of two rows that are drawn by their squared distance from it."""
    first = int(draws[0] * len(x))
    distances = _distances(x, x[first])
    cumulative = distances.cumsum()
    rivals = cumulative.searchsorted(draws[1:] * cumulative[-1])
    second = min(rivals, key=lambda row: np.minimum(distances, _distances(x, x[row])).sum())
    return x[[first, second]]


@njit(cache=True, nogil=True)
def nearest_centres(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    clusters = np.empty(len(x), np.int64)
    for row in range(len(x)):
        clusters[row] = squared_distance(x[row], centres[1]) < squared_distance(x[row], centres[0])
    return clusters


@njit(cache=True, nogil=True)
def _move_centres(x: np.ndarray, clusters: np.ndarray, centres: np.ndarray) -> float:
    """Moves each centre to the mean of its rows, and returns the squared shift."""
    sums, sizes = np.zeros_like(centres), np.zeros(2)
    for row in range(len(x)):
        total = sums[clusters[row]]
        sizes[clusters[row]] += 1
        for feature in range(x.shape[1]):
            total[feature] += x[row, feature]
    shift = 0.0
    for cluster in range(2):
        if sizes[cluster]:
            for feature in range(x.shape[1]):
                mean = sums[cluster, feature] / sizes[cluster]
                shift += (mean - centres[cluster, feature]) ** 2
                centres[cluster, feature] = mean
    return shift


@njit(cache=True, nogil=True)
def _lloyd(
    x: np.ndarray, centres: np.ndarray, least_shift: float
) -> tuple[float, np.ndarray, np.ndarray, bool]:
    clusters, converged = nearest_centres(x, centres), False
    for _ in range(MAX_ITER):
        converged = _move_centres(x, clusters, centres) <= least_shift
        clusters = nearest_centres(x, centres)
        if converged:
            break
    inertia = 0.0
    for row in range(len(x)):
        inertia += squared_distance(x[row], centres[clusters[row]])
    return inertia, centres, clusters, converged
