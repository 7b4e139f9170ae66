"""Scores drawn as dots with their intervals."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ennui.core.study import GUESSES
from ennui.plots import style, words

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
    _mark_constants(axes, scores, height, colour, size + 1)


def _mark_constants(
    axes: Axes, scores: pd.DataFrame, height: Any, colour: str, size: float
) -> None:
    if "constant" in scores and (flat := (scores["constant"] > 0).to_numpy()).any():
        hollow: dict[str, Any] = {
            "marker": "o",
            "linestyle": "",
            "mfc": "white",
            "mew": 1,
            "markersize": size,
        }
        axes.plot(scores["value"][flat], np.asarray(height)[flat], color=colour, **hollow)
        for panel in axes.figure.axes:  # a legend is drawn from any one, with error bars last
            panel.errorbar([], [], color=style.GREY, label="constant in a fold or more", **hollow)


def by_protocol(
    axes: Axes, scores: pd.DataFrame, column: str, order: list[Any], names: dict[str, str]
) -> None:
    """A row for each value of `column`, with a dot for each protocol."""
    for number, (protocol, label) in enumerate(names.items()):
        shift = 0.18 * (number - (len(names) - 1) / 2)
        rows = scores[(scores["protocol"] == protocol) & scores[column].isin(order)]
        dots(axes, rows, rows[column].map(order.index).astype(float) + shift, protocol, label, 4)
    axes.set_ylim(len(order) - 0.5, -0.5)


def baselines(axes: Axes, scores: pd.DataFrame, names: dict[str, str]) -> None:
    """The two guesses that use no sensor. `scores` holds one metric."""
    value = scores[scores["protocol"] == "thesis"].groupby("model")["value"].first()
    axes.axvline(value["always_positive"], color=style.GREY, lw=1, label="always positive")
    own = f"the person's own rate, {names['thesis']}"
    axes.axvline(value["person_mean"], color=style.GREY, lw=1, ls="--", label=own)


def ladder(axes: Axes, scores: pd.DataFrame, names: dict[str, str]) -> Axes:
    """The AUC that each protocol puts forward, over every other model and the baseline."""
    auc, steps = scores[scores["metric"] == "auc"], words.steps(scores)
    axes.axvline(0.5, color=style.GREY, linewidth=1, label="guessing")
    for height, protocol in enumerate(names):
        rows, below = auc[auc["protocol"] == protocol], height + 0.28
        others = rows[~rows["model"].isin(GUESSES)]
        axes.plot(
            others["value"],
            [below] * len(others),
            "|",
            color=style.GREY,
            label="each model and approach",
        )
        _mark_constants(axes, others, [below] * len(others), style.GREY, 4)
        own = rows.loc[rows["model"] == "person_mean", "value"]
        label = "the person's own rate, with no sensor"
        axes.plot(own, below, "D", color=style.INK, mfc="white", ms=5, label=label)
        dots(axes, steps.loc[[protocol]], [height], protocol, "_step", size=8)
        value = steps.loc[protocol, "value"]
        text = axes.text(value, height - 0.14, f"{value:.2f}", ha="center", weight="bold")
        text.set(va="bottom", bbox={"color": "white", "pad": 0})
    labels = [f"{name}\n({words.model(steps.loc[protocol])})" for protocol, name in names.items()]
    axes.set_yticks(range(len(names)), labels)
    axes.set_ylim(len(names) - 0.4, -0.65)
    axes.set_xlabel("AUC, with its 95% interval")
    return axes


def ablation(axes: Axes, steps: pd.DataFrame, names: dict[str, str]) -> Axes:
    """The steps of a leakage ablation from each protocol on rows, and last the selected model."""
    order = list(steps["name"].unique())
    for shift, (protocol, rows) in zip((-0.1, 0.1), steps.groupby("protocol"), strict=True):
        rows = rows[rows["step"] != "selected"]
        height = np.arange(len(rows)) + shift
        axes.plot(rows["value"], height, ":", color=style.PROTOCOL_COLOURS[protocol])
        label = f"starting from {names[protocol]} ({words.name(rows.iloc[0])})"
        dots(axes, rows, height, protocol, label, size=6)
    dots(axes, steps.tail(1), [len(order) - 1], "new_people", "the selected model", size=8)
    axes.axvline(0.5, color=style.GREY, linewidth=1, zorder=0, label="guessing")
    axes.set(yticks=range(len(order)), yticklabels=order, ylim=(len(order) - 0.5, -0.5))
    axes.set_xlabel("AUC, with its 95% interval")
    return axes
