"""The audit's tables and sentences, which a study and the chapter on real data both show."""

from typing import Any

import numpy as np
import pandas as pd

from ennui.plots import words

Audit = dict[str, Any]  # what the audit stage wrote
STEPS = {
    "best": "the best of the thesis's models",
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


def as_table(records: list[dict[str, Any]]) -> pd.DataFrame:
    """One of the audit's tables, with NaN where its file has null."""
    return pd.DataFrame(records).fillna(np.nan).infer_objects()


def ablation_steps(audit: Audit) -> pd.DataFrame:
    """The AUC at each step of the leakage ablation; none if only challengers were run."""
    if (steps := as_table(audit["walk"])).empty:
        return steps
    named = words.with_names(steps.dropna(subset="model"))
    return steps.assign(name=steps["step"].map(STEPS), picked=named["picked"])


def ablation_numbers(steps: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """The steps as they are published beside their figure."""
    shown = steps.filter(["protocol", "name", "picked", "value", "low", "high", "constant"])
    return shown.replace({"protocol": names}).rename(columns={"name": "step", "picked": "model"})


def ablation_in_words(steps: pd.DataFrame, names: dict[str, str]) -> str:
    steps = steps.query("protocol == 'thesis'").set_index("step")
    value, best, people = steps["value"], steps.loc["best"], steps.loc["people"]
    worth = -value.diff()[list(CAUSES)]
    parts = [f"{CAUSES[step]} is worth {amount:+z.3f}" for step, amount in worth.items()]
    return (
        f"With {names['thesis']} the best of the thesis's models ({words.model(best)}) has an "
        f"AUC of {best['value']:.2f}. The same model has {people['value']:.2f} on held-out people"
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


def held_out_aucs(scores: pd.DataFrame) -> str:
    """The selected model's intervals on two classes, for a study that has no verdict."""
    found = scores.set_index(["model", "protocol", "metric"]).sort_index()
    rows = {
        "On new people, the selected model": ("selected", "new_people", "auc"),
        "Within one such person, it": ("selected", "new_people", "auc_within_person"),
        "On known people's later answers, the selected model": ("selected", "known_people", "auc"),
        "There, the person's own rate": ("person_mean", "known_people", "auc"),
    }
    return "\n".join(
        f"- {who} has an AUC of {words.interval(found.loc[key])}."
        for who, key in rows.items()
        if key in found.index
    )
