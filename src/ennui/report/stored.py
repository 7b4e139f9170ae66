"""Scores that were computed elsewhere and committed, perhaps by an earlier version."""

from pathlib import Path
from typing import Any

import pandas as pd

from ennui.core.params import Search
from ennui.core.scores import picks_name
from ennui.core.study import GUESSES, read_json
from ennui.plots import words

SCOPES = {"thesis": "all", "thesis_unshuffled": "all", "known_people": "known"}
WEAK_BASE = (
    "The stored AdaBoost had a fault, since mended. When the model that it boosted was an SVM or a "
    "logistic regression, it penalised that model's weights far too hard, so that every row often "
    "got the same score. Its stored scores may be too low, and it had less chance of being picked."
)
OUTDATED = (
    f"**Limits of the stored results.** {WEAK_BASE} A model is flagged as constant only where it "
    "is so in every fold. In the leakage ablation, the two middle steps that start from rows in "
    "order use settings that were tuned on shuffled folds, which hold their test rows, so they may "
    "flatter."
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


def search_size(stamp: dict[str, Any]) -> str:
    return words.search_size(Search(**stamp["params"]["budget"]["search"]))


def in_words(stamp: dict[str, Any], found: pd.DataFrame) -> str:
    """What a stored run tried, and where it comes from."""
    searched = found[~found["model"].isin(GUESSES)]
    challengers = searched.loc[searched["approach"].isna(), "model"].nunique()
    rivals = words.count(challengers, "challenger") if challengers else "no challengers"
    return (
        f"It ran {searched['model'].nunique() - challengers} of the thesis's models and {rivals}, "
        f"gave every search {search_size(stamp)}, and tried {stamp['distinct_models']:,} distinct "
        f"candidates. `dvc repro` does not recompute it: it comes from commit {stamp['commit']}, "
        f"on data with SHA-256 {stamp['data_sha256'][:12]}."
    )


def _constant(scores: pd.DataFrame) -> pd.Series:
    """A model that is constant in every fold scores exactly 0.5, whoever is left out."""
    even = (scores["value"] == 0.5) & ~(scores["high"] > scores["low"])
    searches = [scores["protocol"], scores["model"], scores["approach"].fillna(0)]
    verdicts, ranks = (
        (even & (scores["metric"] == metric)).groupby(searches).transform("any")
        for metric in ("balanced_accuracy", "auc")
    )
    return (verdicts & (ranks | ~scores["metric"].str.startswith("auc"))).astype(float)
