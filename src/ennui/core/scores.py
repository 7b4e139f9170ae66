"""Which model a row of scores.csv is about. The stages and the reports must say the same."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from ennui.core.study import GUESSES, NO_APPROACH


def model_name(model: str, approach: float) -> str:
    if pd.isna(approach) or approach == NO_APPROACH:
        return model
    return f"{model}, approach {approach:.0f}"


def picks_name(picks: Iterable[str]) -> str:
    """What `selected` stands for under one protocol, from the name of each search's pick."""
    counts = Counter(sorted(picks)).most_common()
    if len(counts) == 1:
        return counts[0][0]
    return "; ".join(f"{name} ({n} fold{'s' * (n > 1)})" for name, n in counts)


def best_on_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """The AUC, under both thesis protocols, of the thesis's model with the best under `thesis`.

    The thesis's own pick is by F1, which can go to a model that always says yes, and would hide
    what the folds do. A challenger stands in only if none of the thesis's models was run.
    """
    auc = scores[(scores["metric"] == "auc") & scores["protocol"].str.startswith("thesis")]
    searched = auc[(auc["protocol"] == "thesis") & ~auc["model"].isin(GUESSES)]
    of_thesis = searched.dropna(subset="approach")
    best = (of_thesis if len(of_thesis) else searched).nlargest(1, "value")
    return auc.merge(best[["model", "approach"]])
