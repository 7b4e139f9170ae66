"""The figure that every companion's comparison of models uses."""

import pandas as pd
from matplotlib.axes import Axes

from ennui.companions.shared.wording import PROTOCOLS, label
from ennui.plots import dots, style


def plot_scores(
    axes: Axes,
    scores: pd.DataFrame,
    baseline: str,
    protocols: dict[str, str] = PROTOCOLS,
    order: list[str] | None = None,
) -> Axes:
    """A row for each model, a dot for each protocol, and a line at the baseline's score.

    Panels that share their rows need one `order` of the models.
    """
    models = [model for model in order or scores["model"].unique() if model != baseline]
    dots.by_protocol(axes, scores, "model", models, protocols)
    guess = scores.loc[scores["model"] == baseline, "value"].iloc[-1]
    axes.axvline(guess, color=style.GREY, linewidth=1, label=f"baseline: {label(baseline)}")
    axes.set_yticks(range(len(models)), map(label, models))
    return axes
