"""Scores that were computed elsewhere and committed, perhaps by an earlier version."""

from pathlib import Path

import pandas as pd

from ennui.core.scores import picks_name
from ennui.core.study import read_json

SCOPES = {"thesis": "all", "thesis_unshuffled": "all", "known_people": "known"}
WEAK_BASE = (
    "When these results were stored, AdaBoost divided the C of an SVM or logistic base by the "
    "number of rows, which often left a constant. Its scores may understate boosting, and it was a "
    "weaker rival for the selected model."
)


def scores(folder: Path) -> pd.DataFrame:
    """With today's columns, and `outdated` for a run from before `constant` was one of them."""
    found = pd.read_csv(folder / "scores.csv")
    if "constant" in found:
        return found.assign(outdated=False)
    picks = read_json(folder / "stamp.json")["selected"]

    def picked(protocol: str) -> str:
        prefix = SCOPES.get(protocol, "outer")
        return picks_name(name for scope, name in picks.items() if scope.startswith(prefix))

    names = found.loc[found["model"] == "selected", "protocol"].map(picked)
    return found.assign(constant=_constant(found), picked=names, outdated=True)


def _constant(scores: pd.DataFrame) -> pd.Series:
    """A model that is constant in every fold scores exactly 0.5, whoever is left out."""
    even = (scores["value"] == 0.5) & ~(scores["high"] > scores["low"])
    searches = [scores["protocol"], scores["model"], scores["approach"].fillna(0)]
    verdicts, ranks = (
        (even & (scores["metric"] == metric)).groupby(searches).transform("any")
        for metric in ("balanced_accuracy", "auc")
    )
    return (verdicts & (ranks | ~scores["metric"].str.startswith("auc"))).astype(float)
