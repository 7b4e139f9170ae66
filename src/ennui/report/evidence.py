"""The audit's figures and sentences, which a study and the chapter on real data both show."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ennui.plots import dots, style, words

Audit = dict[str, Any]  # what the audit stage wrote
STEPS = {
    "best": "the best of all searches",
    "picked": "picked without the test fold",
    "prepared": "prepared without it too",
    "people": "people held out",
    "selected": "people held out, selected model",
}
CAUSES = {
    "picked": "picking the best of many",
    "prepared": "preparing on all rows",
    "people": "having the same people on both sides",
}


def draw_walk(axes: Axes, audit: Audit, names: dict[str, str]) -> None:
    steps = pd.DataFrame(audit["walk"]).astype({"low": float, "high": float})
    axes.axvline(0.5, color=style.GREY, linewidth=1, label="guessing")
    for shift, (protocol, rows) in zip((-0.1, 0.1), steps.groupby("protocol"), strict=True):
        rows = rows[rows["step"] != "selected"]
        height = np.arange(len(rows)) + shift
        axes.plot(rows["value"], height, ":", color=style.PROTOCOL_COLOURS[protocol])
        label = f"starting from {names[protocol]}\n({words.name(rows.iloc[0])})"
        dots.dots(axes, rows, height, protocol, label, size=6)
    dots.dots(axes, steps.tail(1), [len(STEPS) - 1], "new_people", "_headline", size=8)
    axes.set(yticks=range(len(STEPS)), yticklabels=STEPS.values(), ylim=(len(STEPS) - 0.5, -0.5))
    axes.set_xlabel("AUC, with its 95% interval")


def walk_in_words(audit: Audit, names: dict[str, str]) -> str:
    steps = pd.DataFrame(audit["walk"]).query("protocol == 'thesis'").set_index("step")
    value, best, people = steps["value"], steps.loc["best"], steps.loc["people"]
    worth = -value.diff()[list(CAUSES)]
    parts = [f"{CAUSES[step]} is worth {amount:+z.3f}" for step, amount in worth.items()]
    return (
        f"With {names['thesis']} the best AUC is {best['value']:.2f} ({words.model(best)}), and "
        f"the same model has {people['value']:.2f} on held-out people"
        f"{words.constant(people, ', where it is ')}. Of the difference, {words.listed(parts)}."
    )


def checks(audit: Audit) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "check": found["check"],
            "result": "beware" if found["flagged"] else "clear",
            "finding": " ".join([found["finding"], *_named(found)]),
            "what to do": found["advice"] if found["flagged"] else "Nothing.",
        }
        for found in audit["checks"]
    )


def _named(found: dict[str, Any]) -> list[str]:
    return (
        [f"Above all: {', '.join(found['named'])}."] if found["flagged"] and found["named"] else []
    )


def over_own_rate(audit: Audit) -> str:
    if "over_own_rate" not in audit:
        return words.NO_LATER_ANSWERS
    if pd.isna((gain := pd.Series(audit["over_own_rate"], dtype=float))["value"]):
        return "The later answers are all of one class, so they have no AUC."
    outcome = "do not show that the sensors add to it"
    if gain["low"] > 0 or gain["high"] < 0:
        outcome = "show that the sensors add to it" if gain["low"] > 0 else "favour the own rate"
    return (
        "On known people, the selected model's AUC less that of the person's own rate is "
        f"{words.interval(gain)}: these data {outcome}."
    )


def permutation(audit: Audit) -> str:
    if not (test := audit["permutation"]):
        return "No fold of people holds both classes, so there is nothing to test."
    lower = 2 * min(test["ridge_p"], test["selected_p"])
    return (
        f"With {test['permutations']} permutations, p is {test['ridge_p']:.3f} for the refitted "
        f"ridge model and {test['selected_p']:.3f} for the selected model. Allowing for two tests, "
        f"the null is {'' if lower <= 0.05 else 'not '}rejected at 5%."
    )
