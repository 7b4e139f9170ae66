"""From a signal to a cloud of points, by Takens's embedding, and on to its persistence."""

from typing import NamedTuple

import numpy as np
from gudhi.sklearn.rips_persistence import RipsPersistence
from gudhi.subsampling import choose_n_farthest_points
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree
from scipy.stats import entropy

from ennui.companions.topology.settings import DEFAULTS

BINS = 32
# Kennel's tests: a neighbour is false if one more coordinate moves it this many times its
# distance away, or this many of the signal's standard deviations.
STRETCH, SPREAD = 10, 2
FEW_FALSE = 0.05
MOST_POINTS, MOST_ASKED = 4_000, 400
DIMENSIONS = [0, 1, 2]


class Shape(NamedTuple):
    delay: int
    dimension: int
    diagrams: list[np.ndarray]  # of components, loops and cavities


def mutual_information(signal: np.ndarray, longest: int) -> np.ndarray:
    """The mutual information of the signal and its delayed copy, for each delay from 0."""
    bins = np.digitize(signal, np.histogram_bin_edges(signal, BINS)[1:-1])

    def at(delay: int) -> float:
        joint = np.bincount(BINS * bins[: len(bins) - delay] + bins[delay:], minlength=BINS**2)
        square = joint.reshape(BINS, BINS)
        return entropy(square.sum(axis=0)) + entropy(square.sum(axis=1)) - entropy(joint)

    return np.array([at(delay) for delay in range(longest + 1)])


def best_delay(signal: np.ndarray, longest: int) -> int:
    """The first minimum of the mutual information."""
    rises = np.flatnonzero(np.diff(mutual_information(signal, longest))[1:] > 0)
    return int(rises[0]) + 1 if len(rises) else longest


def embed(signal: np.ndarray, dimension: int, delay: int) -> np.ndarray:
    return sliding_window_view(signal, (dimension - 1) * delay + 1)[:, ::delay]


def false_neighbours(signal: np.ndarray, dimension: int, delay: int) -> float:
    """The share of points whose nearest neighbour is near only because a dimension is missing."""
    points = _subsample(embed(signal, dimension + 1, delay), MOST_POINTS)
    asked = _subsample(points, MOST_ASKED)
    distance, found = KDTree(points[:, :-1]).query(asked[:, :-1], k=[2])
    near, apart = distance[:, 0], np.abs(asked[:, -1] - points[found[:, 0], -1])
    stretched = apart > STRETCH * near + 1e-9 * signal.std()
    return float((stretched | (np.hypot(near, apart) > SPREAD * signal.std())).mean())


def best_dimension(signal: np.ndarray, delay: int, highest: int) -> int:
    """The first dimension with few false neighbours or, in a noisy signal, that with fewest."""
    shares = []
    for dimension in range(1, highest + 1):
        shares.append(false_neighbours(signal, dimension, delay))
        if shares[-1] <= FEW_FALSE:
            break
    return int(np.argmin(shares)) + 1


def persistence(cloud: np.ndarray, points: int) -> list[np.ndarray]:
    """Vietoris-Rips diagrams of a farthest-point sample, without the infinite bar."""
    spread = choose_n_farthest_points(
        _subsample(cloud, MOST_POINTS), nb_points=points, starting_point=0
    )
    rips = RipsPersistence(DIMENSIONS, homology_coeff_field=2, num_collapses=0)
    found = rips.fit_transform([np.array(spread)])[0]
    return [d[np.isfinite(d[:, 1]) & (d[:, 1] > d[:, 0])].astype(float) for d in found]


def shape(
    signal: np.ndarray,
    longest_delay: int = DEFAULTS.audio.longest_delay,
    highest_dimension: int = DEFAULTS.audio.highest_dimension,
    points: int = DEFAULTS.audio.points,
) -> Shape:
    """Choose a delay embedding for a signal, and compute the persistence of `points` of it.

    >>> delay, dimension, (components, loops, cavities) = shape(np.sin(np.arange(4000) / 6))
    """
    delay = best_delay(signal, longest_delay)
    dimension = best_dimension(signal, delay, highest_dimension)
    return Shape(delay, dimension, persistence(embed(signal, dimension, delay), points))


def _subsample(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
