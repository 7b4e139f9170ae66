"""Scores drawn as dots with their intervals."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ennui.report.page import style, words

METRICS = {
    "auc": "AUC",
    "f1": "F1",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "auc_within_person": "AUC within a person",
}


def dots(
    axes: Axes, scores: pd.DataFrame, height: Any, protocol: str, label: str, size: float = 5
) -> None:
    colour = style.PROTOCOL_COLOURS[protocol]
    axes.hlines(height, scores["low"], scores["high"], color=colour, linewidth=size / 4)
    axes.plot(scores["value"], height, "o", color=colour, markersize=size, label=label)


def by_protocol(
    axes: Axes, scores: pd.DataFrame, column: str, order: list[Any], names: dict[str, str]
) -> None:
    """A row for each value of `column`, with a dot for each protocol."""
    for shift, (protocol, label) in zip((-0.24, 0, 0.24), names.items(), strict=True):
        rows = scores[(scores["protocol"] == protocol) & scores[column].isin(order)]
        dots(axes, rows, rows[column].map(order.index).astype(float) + shift, protocol, label, 4)
    axes.set_ylim(len(order) - 0.5, -0.5)


def baselines(axes: Axes, scores: pd.DataFrame, names: dict[str, str]) -> None:
    """The two guesses that use no sensor. `scores` holds one metric."""
    value = scores[scores["protocol"] == "thesis"].groupby("model")["value"].first()
    axes.axvline(value["always_positive"], color=style.GREY, lw=1, label="always positive")
    own = f"the person's own rate, {names['thesis']}"
    axes.axvline(value["person_mean"], color=style.GREY, lw=1, ls="--", label=own)


def ladder(axes: Axes, scores: pd.DataFrame, names: dict[str, str]) -> None:
    """The selected model's AUC under each protocol, over every other model and the baseline."""
    auc = scores[scores["metric"] == "auc"]
    axes.axvline(0.5, color=style.GREY, linewidth=1, label="guessing")
    for height, protocol in enumerate(names):
        rows = auc[auc["protocol"] == protocol]
        others = rows.loc[rows["approach"].notna(), "value"]
        below = [height + 0.25] * len(others)
        axes.plot(others, below, "|", color=style.PALE, label="each model and approach")
        own = rows.loc[rows["model"] == "person_mean", "value"]
        label = "the person's own rate, no sensors"
        axes.plot(own, height + 0.25, "D", color=style.INK, mfc="white", ms=5, label=label)
        chosen = rows[rows["model"] == "selected"]
        dots(axes, chosen, [height], protocol, "_selected", size=8)
        value = chosen["value"].item()
        axes.annotate(
            f"{value:.2f}", (value, height), (0, 7), textcoords="offset points", ha="center"
        )
    axes.set_yticks(range(len(names)), list(names.values()))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xlabel("AUC of the selected model, with its 95% interval")


def every_model(
    scores: pd.DataFrame, metric: str, models: list[str], names: dict[str, str]
) -> Figure:
    """A panel for each approach on one axis, with the selected model at the top of each."""
    scores, order = scores[scores["metric"] == metric], ["selected", *models]
    figure, panels = style.canvas(1.4 + 0.4 * len(order), 1, 3, sharex=True, sharey=True)
    for axes, (approach, name) in zip(panels, words.APPROACHES.items(), strict=True):
        by_protocol(
            axes, scores[scores["approach"].fillna(approach) == approach], "model", order, names
        )
        baselines(axes, scores, names)
        axes.axhspan(-0.5, 0.5, color=style.PALE, alpha=0.3, linewidth=0)
        axes.set(title=f"{approach}: {name}", xlabel=METRICS[metric])
    panels[0].set_yticks(range(len(order)), [name.replace("_", " ") for name in order])
    style.legend_above(figure, panels[0], columns=3)
    return figure
