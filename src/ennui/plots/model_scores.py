"""One model's scores, by approach and protocol."""

import pandas as pd
from matplotlib.axes import Axes

from ennui.core.study import NO_APPROACH
from ennui.plots import dots, style, words

APPROACH_LABELS = {number: f"{number}: {name}" for number, name in words.APPROACHES.items()}
APPROACH_LABELS[NO_APPROACH] = "its own features"


def plot_scores(
    axes: Axes, own: pd.DataFrame, scores: pd.DataFrame, protocols: dict[str, str]
) -> Axes:
    """`own` holds one metric of one model. The baselines are taken from the study's `scores`."""
    approaches, metric = sorted(set(own["approach"])), own["metric"].iloc[0]
    dots.by_protocol(axes, own, "approach", approaches, protocols)
    dots.baselines(axes, scores[scores["metric"] == metric], protocols)
    axes.set_yticks(range(len(approaches)), [APPROACH_LABELS[number] for number in approaches])
    axes.set_xlabel(f"{dots.METRICS[metric]}, with its 95% interval")
    return axes


def plot_published(axes: Axes, published: pd.DataFrame) -> Axes:
    """Add the thesis's `value` for each approach, above the dots that `plot_scores` drew."""
    height, label = published["approach"] - 1.4, "published, on the thesis's data"
    axes.plot(published["value"], height, "x", color=style.INK, mew=1.2, label=label)
    return axes
