"""A confusion matrix."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from ennui.plots import style

OUTCOMES = np.array([["true negative", "false positive"], ["false negative", "true positive"]])
SHADES = LinearSegmentedColormap.from_list("shades", ["white", "#a79fd4"])  # pale enough for ink


def plot_confusion(axes: Axes, matrix: np.ndarray, title: str) -> Axes:
    """`matrix` is as scikit-learn's `confusion_matrix` gives it. The last panel gets the key."""
    shares = 100 * matrix / matrix.sum(axis=1, keepdims=True).clip(min=1)
    edges = [-0.5, 0.5, 1.5]
    cells = axes.pcolormesh(edges, edges, shares, cmap=SHADES, vmin=0, vmax=100)
    for (answer, predicted), share in np.ndenumerate(shares):
        text = f"{OUTCOMES[answer, predicted]}\n{matrix[answer, predicted]:,} ({share:.0f}%)"
        axes.text(predicted, answer, text, ha="center", va="center", color=style.INK, size=9)
    axes.set_xticks([0, 1], list(style.CLASS_COLOURS))
    axes.set_yticks([0, 1], list(style.CLASS_COLOURS))
    axes.set(xlabel="predicted class", ylabel="the person's answer", title=title)
    axes.set_ylim(1.5, -0.5)
    axes.spines[:].set_visible(False)
    axes.label_outer()
    if (place := axes.get_subplotspec()) and place.is_last_col():
        axes.figure.colorbar(cells, ax=axes, label="% of such answers", ticks=[0, 50, 100])
    return axes
