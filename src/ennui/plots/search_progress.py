"""The scores of a genetic search, generation by generation."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ennui.plots import style
from ennui.plots.model_scores import APPROACH_LABELS


def plot_progress(axes: Axes, progress: pd.DataFrame, metric: str) -> Axes:
    """`progress` has the `best` and the `mean` score, indexed by approach and generation."""
    for approach, rows in progress.reset_index().groupby("approach"):
        colour, label = style.APPROACH_COLOURS[approach], APPROACH_LABELS[approach]
        axes.plot(rows["generation"], rows["best"], ".-", color=colour)
        axes.plot(rows["generation"], rows["mean"], "x:", color=colour, markersize=4, mew=1)
        axes.fill([], [], color=colour, label=label)
    axes.plot([], [], ".-", color=style.GREY, label="best")
    axes.plot([], [], "x:", color=style.GREY, markersize=4, mew=1, label="mean")
    axes.set(xlabel="generation", ylabel=metric)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    return axes
