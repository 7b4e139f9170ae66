"""The verdict's figures. Each takes an Axes and a part of the findings, and returns the Axes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

from ennui.evaluation.verdict.people import Spread
from ennui.evaluation.verdict.plan import PEOPLE, POWER, Plan
from ennui.evaluation.verdict.questions import QUESTIONS
from ennui.plots import style, words
from ennui.plots.verdict_words import TITLES, answer, guessing

BLUE = style.PROTOCOL_COLOURS["new_people"]
LEVELS = {"within": BLUE, "between": style.PALETTE[1]}
MOST_FEATURES = 12


def plot_verdicts(axes: Axes, verdicts: pd.DataFrame) -> Axes:
    """Each question's gain over its rival, so that all four share an axis."""
    axes.axvline(0, color=style.GREY, linewidth=1, label="no better than the rival")
    labels, heights = [], range(len(verdicts))
    for height, (name, row) in enumerate(verdicts.iterrows()):
        gain = row[["value", "low", "high"]].astype(float) - guessing(name)
        _dots(axes, gain, height, BLUE, "gain, with 95% interval")
        if pd.notna(row["value"]):
            ends, label = (height - 0.3, height + 0.3), "smallest gain that matters"
            axes.vlines(QUESTIONS[name].worthwhile, *ends, style.PALETTE[1], ":", label=label)
        scores = f"\n{row['model']:.3f} against {row['rival']:.3f}"
        labels.append(TITLES[name] + scores * bool(pd.notna(row["value"])))
    axes.set(yticks=heights, yticklabels=labels, ylim=(len(verdicts) - 0.5, -0.5))
    axes.set_xlabel("concordance with the sensors, minus the rival's")
    answers = axes.secondary_yaxis("right")
    answers.set_yticks(heights, [answer(row) for _, row in verdicts.iterrows()], weight="bold")
    answers.tick_params(length=0)
    answers.spines["right"].set_visible(False)
    return _legend(axes, 3)


def plot_effects(axes: Axes, effects: pd.DataFrame, most: int = MOST_FEATURES) -> Axes:
    """The `most` features with the smallest p at either level."""
    tested = effects.dropna(subset="p").sort_values("p", kind="stable")
    if not (order := list(tested["feature"].unique()[:most])):
        return _nothing(axes, "No feature could be tested.")
    axes.axvline(0, color=style.GREY, linewidth=1)
    for shift, (level, colour) in zip((-0.17, 0.17), LEVELS.items(), strict=True):
        own = tested[(tested["level"] == level) & tested["feature"].isin(order)]
        axes.plot([], [], "o-", color=colour, markersize=5, label=f"{level} people")
        for found, rows in own.groupby("discovery"):
            heights = rows["feature"].map(order.index) + shift
            _dots(axes, rows, heights, colour, markerfacecolor=colour if found else "white")
    hollow: dict[str, Any] = {"markerfacecolor": "white", "markeredgewidth": 1, "markersize": 5}
    axes.plot([], [], "o", color=style.GREY, label="may be chance", **hollow)
    _name_rows(axes, list(words.feature_names(order).values()))
    axes.set_xlabel("points of the rating per standard deviation, with 95% interval")
    return _legend(axes, 3)


def plot_groups(axes: Axes, groups: pd.DataFrame) -> Axes:
    """What each group of features gives alone, and what is lost without it."""
    if not (order := list(groups["group"].unique())):
        return _nothing(axes, "No groups of features were given.")
    axes.axvline(0, color=style.GREY, linewidth=1)
    for measure, start, shift, colour, label in (
        ("alone", 0.5, -0.15, BLUE, "alone, over guessing"),
        ("loss", 0, 0.15, style.PALETTE[1], "added to all other features"),
    ):
        if not (rows := groups[groups["measure"] == measure]).empty:
            heights = rows["group"].map(order.index) + shift
            _dots(axes, rows[["value", "low", "high"]] - start, heights, colour, label)
    _name_rows(axes, order)
    axes.set_xlabel("gain in concordance within a person, with 95% interval")
    return _legend(axes, 2)


def plot_people(
    axes: Axes, spread: Spread, concordance: float, people: pd.DataFrame | None = None
) -> Axes:
    """How far people's true concordances lie around the `concordance` within a person.

    With `people` it also shows each person's score. Leave that out of a report that is shared.
    """
    ranges = {
        "at the least": spread.low,
        "best estimate": spread.between,
        "at the most": spread.high,
    }
    rows = [name for name, deviation in ranges.items() if np.isfinite(deviation)]
    if not rows and people is None:
        return _nothing(axes, "Too few people's ratings vary to tell how much people differ.")
    axes.axvline(0.5, color=style.GREY, linewidth=1, label="guessing")
    for height, name in enumerate(rows):
        low, high = np.clip(concordance + 1.96 * ranges[name] * np.array([-1, 1]), 0, 1)
        ends = pd.Series({"value": concordance, "low": low, "high": high})
        _dots(axes, ends, height, BLUE, "the mean, and the true scores of 95% of people")
    rows = [f"spread, {name}" for name in rows]
    if people is not None:
        for column, name in {"concordance": "as scored", "shrunken": "with luck taken out"}.items():
            heights = np.full(len(people), len(rows))
            mark: dict[str, Any] = {"markersize": 12, "markeredgewidth": 1, "alpha": 0.6}
            axes.plot(people[column], heights, "|", color=style.INK, label="a person", **mark)
            rows.append(name)
    _name_rows(axes, rows)
    axes.set_xlabel("a person's own concordance")
    return _legend(axes, 3)


def plot_plan(axes: Axes, plan: Plan) -> Axes:
    """The power of a next study, by its people and their answers."""
    if not plan.spread.noise > 0:
        return _nothing(axes, "These data are too few to plan a next study.")
    needed = plan.table()
    most = max(100, 2 * needed["people"].fillna(PEOPLE[-1]).max())
    people = PEOPLE[most >= PEOPLE]
    for each, colour in zip(needed["answers_each"], style.PALETTE, strict=False):
        axes.plot(people, plan.power(people, each), color=colour, label=f"{each:,} answers each")
    axes.axhline(POWER, color=style.GREY, linewidth=1, linestyle="--", label=f"{POWER:.0%} power")
    ticks = [n for n in (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000) if n <= people[-1]]
    axes.set(xscale="log", ylim=(0, 1.02), ylabel="chance of a yes within a person")
    axes.set_xticks(ticks, [f"{n:,}" for n in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(f"people, if the concordance is {plan.concordance:.2f} at this study's size")
    return _legend(axes, 3)


def _dots(axes: Axes, rows: Any, height: Any, colour: str, label: str = "", **marker: Any) -> None:
    axes.hlines(height, rows["low"], rows["high"], color=colour, linewidth=1.4)
    marker |= {"markersize": 5, "markeredgewidth": 1}
    axes.plot(rows["value"], height, "o", color=colour, label=label, **marker)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(style.shorten, names)), parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)


def _legend(axes: Axes, columns: int) -> Axes:
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    above: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "frameon": False}
    axes.legend(entries.values(), entries, ncols=columns, borderpad=0, columnspacing=1, **above)
    return axes


def _nothing(axes: Axes, why: str) -> Axes:
    axes.text(0.5, 0.5, why, ha="center", va="center", transform=axes.transAxes)
    axes.set_axis_off()
    return axes
