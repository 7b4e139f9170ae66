"""Sentences that more than one page needs, each computed from the results."""

import re
from collections.abc import Iterable

import pandas as pd

from ennui.core.params import Search
from ennui.core.study import GUESSES, Study

PROTOCOLS = {
    "thesis": "rows shuffled",
    "thesis_unshuffled": "rows in order",
    "known_people": "later answers",
    "new_people": "people held out",
}
BINNINGS = {
    "two_intervals": "two equal intervals",
    "two_counts": "two equal counts",
    "three_intervals": "three equal intervals",
    "three_counts": "three equal counts",
}
APPROACHES = {1: "as prepared", 2: "gaps predicted", 3: "features selected"}
SPECIAL = r"[\\`*{}\[\]<>&$|#~!\"@]|:(?=//)|(?<![^\W_])_|_(?![^\W_])"


def text(value: object) -> str:
    """A user's words, made inert in Markdown and in HTML."""
    flat = " ".join(str(value).split())
    inert = re.sub(SPECIAL, lambda found: f"&#{ord(found[0])};", flat)
    return inert.replace("&#36;", "<span>&#36;</span>")  # or MathJax would still pair them up


def listed(values: Iterable[object]) -> str:
    *rest, last = map(text, values)
    return f"{', '.join(rest)} and {last}" if rest else last


def count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def positive_class(study: Study) -> str:
    if word := study.params.data.positive:
        return f"the answer “{text(word)}”"
    return f"a rating of {study.params.threshold:g} or more"


def protocols(shuffle: bool, scores: pd.DataFrame) -> dict[str, str]:
    """The names of the protocols that were scored."""
    names = PROTOCOLS if shuffle else PROTOCOLS | {"thesis": "rows in order, searched"}
    return {key: name for key, name in names.items() if key in set(scores["protocol"])}


def scope(name: str) -> str:
    fixed = {"all": "all rows, by F1", "known": "earlier answers, by AUC"}
    return fixed.get(name) or f"outer fold {int(name.removeprefix('outer')) + 1}, by AUC"


def interval(score: pd.Series) -> str:
    if pd.isna(score["value"]):
        return "undefined"
    if pd.isna(score["low"]):
        return f"{score['value']:.2f} (too few people for an interval)"
    return f"{score['value']:z.2f} ({score['low']:z.2f} to {score['high']:z.2f})"


def intervals(scores: pd.DataFrame, index: str | list[str], columns: str) -> pd.DataFrame:
    """A wide table of scores, each with its interval."""
    cells = scores.assign(score=scores.apply(interval, axis="columns"))
    return cells.pivot(index=index, columns=columns, values="score").rename_axis(columns=None)


def against_chance(auc: pd.Series) -> str:
    if pd.isna(auc["low"]):
        return "there are too few people to tell it from guessing"
    if auc["low"] > 0.5:
        return "its interval lies above 0.5, so it beats guessing"
    if auc["high"] < 0.5:
        return "its interval lies below 0.5, so it does worse than guessing"
    return "its interval includes 0.5, so these data do not show that it beats guessing"


def steps(scores: pd.DataFrame) -> pd.DataFrame:
    """The AUC that each protocol would put forward, indexed by protocol.

    On folds of rows that is the best of the thesis's models. Its own pick is by F1, which can go to
    a model that always says yes, and would hide what the folds do.
    """
    auc = scores[scores["metric"] == "auc"]
    shuffled = auc[(auc["protocol"] == "thesis") & ~auc["model"].isin(GUESSES)]
    of_thesis = shuffled.dropna(subset="approach")
    best = (of_thesis if len(of_thesis) else shuffled).nlargest(1, "value")[["model", "approach"]]
    on_rows = auc["protocol"].str.startswith("thesis")
    nested = auc[~on_rows & (auc["model"] == "selected")]
    return pd.concat([auc[on_rows].merge(best), nested]).set_index("protocol")


def model(score: pd.Series) -> str:
    name = score["model"].replace("_", " ")
    return name if pd.isna(score["approach"]) else f"{name}, approach {score['approach']:.0f}"


def headline(scores: pd.DataFrame, names: dict[str, str]) -> str:
    found = steps(scores)
    shuffled, ordered, new = (found.loc[p] for p in ("thesis", "thesis_unshuffled", "new_people"))
    return (
        f"**On people it has never seen, the selected model has an AUC of {interval(new)}**: "
        f"{against_chance(new)}. With {names['thesis']} the best of the thesis's models "
        f"({model(shuffled)}) has {interval(shuffled)}, and with "
        f"{names['thesis_unshuffled']} it has {interval(ordered)}."
    )


def search_size(search: Search) -> str:
    floor = (
        f", and at least {search.distinct} distinct models if it has them"
        if search.distinct
        else ""
    )
    return f"{search.generations} generations of {search.population} individuals{floor}"


def provenance(study: Study) -> str:
    """Where the data come from, and how hard the models were tuned."""
    params = study.params
    folds, source = params.budget.folds, f"**Data:** {text(params.credit or 'a table of ratings')}."
    if study.load_json("table/about")["simulated"]:
        source = "**Simulated data.** Nothing here confirms or refutes a result of the thesis."
    return (
        f"> {source}\n>\n> **Budget:** profile {text(params.profile)}, with {folds.rows} folds of "
        f"rows and {folds.outer} by {folds.inner} nested folds of people. Each search runs "
        f"{search_size(params.budget.search)}. The thesis ran 50 generations of 70."
    )
