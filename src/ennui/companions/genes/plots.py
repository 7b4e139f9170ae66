"""A gene network on a circle, and how far the runs of a search agree on it."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from ennui.plots import style

EDGES: dict[str, dict[str, Any]] = {
    "true edge": {"color": style.PALETTE[2], "linestyle": "-"},
    "false edge": {"color": style.PALETTE[1], "linestyle": ":"},
    "edge, truth unknown": {"color": style.GREY, "linestyle": "-"},
}
THICKEST = 1.8  # points, at a probability of 1


def plot_network(axes: Axes, probability: pd.Series, true: pd.Series | None = None) -> Axes:
    """An arrow for each edge, with its key. Both series are indexed by parent and child."""
    genes = sorted({gene for edge in probability.index for gene in edge}, key=lambda g: (len(g), g))
    angles = dict(zip(genes, np.linspace(0, 360, len(genes), endpoint=False), strict=True))
    place = {g: (np.cos(np.radians(a)), np.sin(np.radians(a))) for g, a in angles.items()}
    for gene, angle in angles.items():
        (x, y), left = place[gene], 90 < angle < 270
        turned = {"rotation": angle - 180 * left, "rotation_mode": "anchor", "size": 8}
        axes.text(1.05 * x, 1.05 * y, gene, turned, ha="right" if left else "left", va="center")
    x, y = np.reshape(list(place.values()), (-1, 2)).T
    axes.plot(x, y, "o", color=style.INK, markersize=4, label="gene")
    true_edge, false_edge, unknown = EDGES
    for (parent, child), weight in probability.items():
        kind = unknown if true is None else true_edge if true[parent, child] else false_edge
        arrow = FancyArrowPatch(place[parent], place[child], shrinkB=4, mutation_scale=9)
        arrow.set(arrowstyle="-|>", connectionstyle="arc3,rad=0.1", linewidth=THICKEST * weight)
        arrow.set(in_layout=False, **EDGES[kind])
        axes.add_artist(arrow)
    for kind in [unknown] if true is None else [true_edge, false_edge]:
        axes.plot([], [], label=kind, linewidth=THICKEST, **EDGES[kind])
    reach = min(1.1 + 0.05 * max(map(len, genes), default=0), 2)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.axis("off")
    key = "An arrow runs from parent to child.\nThe thicker it is, the more probable."
    axes.legend(title=key, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3)
    return axes


def plot_runs(axes: Axes, runs: pd.DataFrame, cut: float) -> Axes:
    """Each edge's probability in each run, from a row for each edge and a column for each run."""
    runs = runs.iloc[np.argsort(-runs.mean(axis=1).to_numpy(), kind="stable")]
    rank = np.arange(len(runs)) + 1
    axes.hlines(rank, runs.min(axis=1), runs.max(axis=1), color=style.PALE, linewidth=0.6)
    for (name, values), marker in zip(runs.items(), cycle("ox+"), strict=False):
        axes.plot(values, rank, marker, color=style.PLAIN, ms=4, mfc="none", mew=0.8, label=name)
    axes.axvline(cut, color=style.GREY, linewidth=1, label=f"the cut, {cut:g}")
    axes.set(xlabel="probability of the edge", ylabel="edges, ranked by their mean probability")
    axes.invert_yaxis()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return axes
