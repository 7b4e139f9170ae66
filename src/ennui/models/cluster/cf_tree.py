"""BIRCH's tree of clustering features, grown by the same rules as scikit-learn's.

Every entry of the tree is a row of three arrays:

- `sums`: the sum of its rows, then the sum of their squared norms, then their number
- `centres`: the mean of its rows
- `links`: its number of children, then the children. An entry without any is a subcluster.
"""

import numpy as np
from numba import njit

from ennui.models.cluster.distance import squared_distance


def subcluster_centres(x: np.ndarray, threshold: float, branching_factor: int) -> np.ndarray:
    """The centres of the leaves' subclusters, in the order of their first rows."""
    rows = np.column_stack([x, np.square(x).sum(axis=1), np.ones(len(x))])
    capacity = 2 * len(x)
    # Narrow trees can grow long chains of single children, so their size is not known beforehand.
    while True:
        sums, centres = np.zeros((capacity, rows.shape[1])), np.zeros((capacity, x.shape[1]))
        links = np.zeros((capacity, branching_factor + 2), np.int32)
        if used := _grow(rows, threshold, branching_factor, sums, centres, links):
            return centres[:used][links[:used, 0] == 0]
        capacity *= 4


@njit(cache=True, nogil=True)
def _grow(
    rows: np.ndarray,
    threshold: float,
    branching_factor: int,
    sums: np.ndarray,
    centres: np.ndarray,
    links: np.ndarray,
) -> int:
    """Inserts the rows in order. Returns the number of entries, or 0 if they do not fit."""
    root, used, height = 0, 1, 1
    path = np.empty(len(links), np.int64)
    for index in range(len(rows)):
        if used + height + 2 > len(links):
            return 0
        row, path[0] = rows[index], root
        for level in range(height):
            path[level + 1] = _closest_child(path[level], row, centres, links)
        if index == 0 or _squared_radius(sums[path[height]], row) > threshold**2:
            path[height] = used
            _adopt(path[height - 1], used, links)
            used += 1
        for level in range(height + 1):
            _add(path[level], row, sums, centres)
        for level in range(height - 1, -1, -1):
            if links[path[level], 0] <= branching_factor:
                break
            if level == 0:
                root, used, height = used, used + 1, height + 1
                _adopt(root, path[0], links)
            _split(path[level], used, sums, centres, links)
            _adopt(path[level - 1] if level else root, used, links)
            used += 1
    return used


@njit(cache=True, nogil=True)
def _closest_child(parent: int, row: np.ndarray, centres: np.ndarray, links: np.ndarray) -> int:
    closest, least = 0, np.inf
    for child in links[parent, 1 : 1 + links[parent, 0]]:
        distance = squared_distance(centres[child], row)
        if distance < least:
            closest, least = child, distance
    return closest


@njit(cache=True, nogil=True)
def _squared_radius(entry: np.ndarray, row: np.ndarray) -> float:
    """Of a subcluster, if the row joined it."""
    count, centre_norm = entry[-1] + 1, 0.0
    for feature in range(len(row) - 2):
        centre_norm += ((entry[feature] + row[feature]) / count) ** 2
    return (entry[-2] + row[-2]) / count - centre_norm


@njit(cache=True, nogil=True)
def _adopt(parent: int, child: int, links: np.ndarray) -> None:
    links[parent, 0] += 1
    links[parent, links[parent, 0]] = child


@njit(cache=True, nogil=True)
def _add(entry: int, addition: np.ndarray, sums: np.ndarray, centres: np.ndarray) -> None:
    for column in range(len(addition)):
        sums[entry, column] += addition[column]
    for feature in range(centres.shape[1]):
        centres[entry, feature] = sums[entry, feature] / sums[entry, -1]


@njit(cache=True, nogil=True)
def _farthest_pair(entries: np.ndarray, centres: np.ndarray) -> tuple[int, int]:
    pair, greatest = (entries[0], entries[1]), 0.0
    for index, first in enumerate(entries):
        for second in entries[index + 1 :]:
            distance = squared_distance(centres[first], centres[second])
            if distance > greatest:
                pair, greatest = (first, second), distance
    return pair


@njit(cache=True, nogil=True)
def _split(full: int, new: int, sums: np.ndarray, centres: np.ndarray, links: np.ndarray) -> None:
    """Shares the children of `full` with `new`, around the two that are farthest apart."""
    children = links[full, 1:].copy()
    first, second = _farthest_pair(children, centres)
    links[full, 0] = 0
    sums[full] = 0
    for child in children:
        to_first = squared_distance(centres[child], centres[first])
        stays = child == first or to_first < squared_distance(centres[child], centres[second])
        parent = full if stays else new
        _adopt(parent, child, links)
        _add(parent, sums[child], sums, centres)
