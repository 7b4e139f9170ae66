"""Made-up rows with two features, as clustering and semi-supervised models see them.

These draw single rows, so they are not for a study's data.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ennui.plots import style
from ennui.plots.regions import MARKERS


def plot_clusters(axes: Axes, X: np.ndarray, clusters: np.ndarray) -> Axes:
    """`clusters` is 0 or 1 for each row."""
    for number, (colour, marker) in enumerate(zip(style.CLUSTER_COLOURS, "sD", strict=True)):
        x, y = X[clusters == number].T
        axes.scatter(x, y, 12, color=colour, marker=marker, label=f"row in cluster {number}")
    return _name_axes(axes)


def plot_links(axes: Axes, X: np.ndarray, graph: Any) -> Axes:
    """A line between each two rows that the matrix `graph` links."""
    ends = X[np.transpose(graph.nonzero())]
    lines = LineCollection(list(ends), colors=style.PALE, linewidths=0.6, zorder=0, label="link")
    axes.add_collection(lines)
    return axes


def plot_beliefs(axes: Axes, X: np.ndarray, beliefs: np.ndarray, known: np.ndarray) -> Axes:
    """Colour each row by the larger of its two `beliefs`, and ring the rows that are `known`."""
    reached = beliefs.any(axis=1)
    for label, (name, colour) in enumerate(style.CLASS_COLOURS.items()):
        x, y = X[reached & (beliefs.argmax(axis=1) == label)].T
        axes.scatter(x, y, 20, color=colour, marker=MARKERS[name], label=f"believed {name}")
    if not reached.all():
        x, y = X[~reached].T
        axes.scatter(x, y, 8, color=style.GREY, marker="s", label="not reached")
    axes.plot(*X[known].T, "ko", ms=10, mfc="none", mew=0.9, label="label given")
    return _name_axes(axes)


def _name_axes(axes: Axes) -> Axes:
    axes.set(xlabel="made-up feature 1", ylabel="made-up feature 2", xticks=[], yticks=[])
    axes.label_outer()
    return axes
