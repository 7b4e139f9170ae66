"""Sentences that more than one page needs, each computed from the results."""

import re
from collections.abc import Iterable

import pandas as pd

from ennui.core.params import Search
from ennui.core.study import Study

PROTOCOLS = {
    "thesis": "rows shuffled",
    "thesis_unshuffled": "rows in order",
    "new_people": "people held out",
}
APPROACHES = {1: "as prepared", 2: "gaps predicted", 3: "features selected"}


def text(value: object) -> str:
    """A user's words, made inert in Markdown and in HTML."""
    flat = " ".join(str(value).split())
    return re.sub(r"[\\`*_{}\[\]<>&$|#~!\"]", lambda found: f"&#{ord(found[0])};", flat)


def listed(values: Iterable[object]) -> str:
    *rest, last = map(text, values)
    return f"{', '.join(rest)} and {last}" if rest else last


def protocols(shuffle: bool) -> dict[str, str]:
    return PROTOCOLS if shuffle else PROTOCOLS | {"thesis": "rows in order, searched"}


def scope(name: str) -> str:
    return (
        "all rows, by F1"
        if name == "all"
        else f"people {int(name.removeprefix('outer')) + 1}, by AUC"
    )


def interval(score: pd.Series) -> str:
    if pd.isna(score["value"]):
        return "undefined"
    if pd.isna(score["low"]):
        return f"{score['value']:.2f} (too few people for an interval)"
    return f"{score['value']:.2f} ({score['low']:.2f} to {score['high']:.2f})"


def against_chance(auc: pd.Series) -> str:
    if pd.isna(auc["low"]):
        return "there are too few people to tell it from guessing"
    if auc["low"] > 0.5:
        return "its interval lies above 0.5, so it beats guessing"
    if auc["high"] < 0.5:
        return "its interval lies below 0.5, so it does worse than guessing"
    return "its interval includes 0.5, so these data do not show that it beats guessing"


def headline(scores: pd.DataFrame, names: dict[str, str]) -> str:
    auc = scores.query("model == 'selected' and metric == 'auc'").set_index("protocol")
    new = auc.loc["new_people"]
    return (
        f"**On people it has never seen, the selected model has an AUC of {interval(new)}**: "
        f"{against_chance(new)}. The best of the thesis protocol has "
        f"{interval(auc.loc['thesis'])} with {names['thesis']}, and "
        f"{interval(auc.loc['thesis_unshuffled'])} with {names['thesis_unshuffled']}."
    )


def search_size(search: Search) -> str:
    return f"{search.generations} generations of {search.population} individuals"


def provenance(study: Study) -> str:
    """Where the data come from, and how hard the models were tuned."""
    params = study.params
    folds, source = params.budget.folds, f"**Data:** {text(params.credit or 'a table of ratings')}."
    if study.load_json("table/about")["simulated"]:
        source = "**Simulated data.** Nothing here confirms or refutes a result of the thesis."
    return (
        f"> {source}\n>\n> **Budget:** profile {text(params.profile)}. Each search runs "
        f"{search_size(params.budget.search)} (the thesis ran 50 of 70), on {folds.rows} folds of "
        f"rows, and on {folds.outer} by {folds.inner} nested folds of people."
    )
