"""A classifier's decision regions, on made-up rows with two features."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ennui.plots import style

STEPS = 120  # points of the grid along each feature
MARKERS = {"negative": "o", "positive": "^"}


def plot_regions(
    axes: Axes,
    predict: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    size: float | np.ndarray = 16,
) -> Axes:
    """Shade the plane by the class, 0 or 1, that `predict` gives each point, and draw the rows.

    It draws single rows, so it is not for a study's data. `size` is their markers' area.
    """
    across, up = np.meshgrid(*np.linspace(X.min(axis=0) - 0.4, X.max(axis=0) + 0.4, STEPS).T)
    predicted = predict(np.column_stack([across.ravel(), up.ravel()])).reshape(across.shape)
    shades = [to_rgba(colour, 0.24) for colour in style.CLASS_COLOURS.values()]
    axes.contourf(across, up, predicted.astype(float), levels=[-1, 0.5, 2], colors=shades)
    for label, (name, colour) in enumerate(style.CLASS_COLOURS.items()):
        own, marker = y == label, MARKERS[name]
        area = np.broadcast_to(size, len(y))[own]
        axes.scatter(X[own, 0], X[own, 1], area, color=colour, marker=marker, linewidths=0)
        axes.scatter([], [], 24, color=colour, marker=marker, label=f"{name} row")
        axes.fill([], [], color=shades[label], linewidth=0, label=f"predicted {name}")
    axes.set(xlabel="made-up feature 1", ylabel="made-up feature 2", xticks=[], yticks=[])
    axes.label_outer()
    return axes
