"""A small neural network, as nodes and weighted links."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ennui.plots import style

LINKS = {"weight above 0": "-", "weight below 0": ":"}


def plot_layers(axes: Axes, weights: Sequence[np.ndarray], names: Sequence[str]) -> Axes:
    """`weights` has a matrix for each step between layers. A larger weight is a thicker link."""
    sizes = [len(weights[0]), *(matrix.shape[1] for matrix in weights)]
    heights = [np.arange(size) - (size - 1) / 2 for size in sizes]
    largest = max(np.abs(matrix).max() for matrix in weights)
    above, below = LINKS.values()
    for layer, matrix in enumerate(weights):
        for (start, end), weight in np.ndenumerate(matrix):
            ends = [heights[layer][start], heights[layer + 1][end]]
            line, width = above if weight > 0 else below, 0.5 + 2.5 * abs(weight) / largest
            axes.plot([layer, layer + 1], ends, line, color=style.GREY, linewidth=width)
    for layer, own in enumerate(heights):
        axes.plot([layer] * len(own), own, "o", color=style.INK, mfc="white", mew=1, ms=13)
    for label, line in LINKS.items():
        axes.plot([], [], line, color=style.GREY, label=label)
    axes.legend(loc="upper right")
    axes.set_xticks(range(len(sizes)), names)
    axes.set_yticks([])
    axes.margins(0.12)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes
