"""How many of a new person's own answers it takes to improve on the model alone."""

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from ennui.evaluation.folds import after_gap, answer_number, has_times
from ennui.evaluation.intervals import auc_of

COUNTS = [0, 1, 2, 5, 10, 20]
FEWEST_PEOPLE = 10  # who must have answers left to be tested on
PRIOR_ANSWERS = 2  # everyone's rate counts for this many of a person's own


def own_answers(table: pd.DataFrame, tested: pd.DataFrame, gap_hours: float) -> pd.DataFrame:
    """`tested` holds one prediction of each row, from a model that never saw its person.

    Every count of answers is scored on the same later rows.
    """
    tested, order = tested.set_index("row").sort_index(), answer_number(table)
    enough, later = later_answers(table, gap_hours)
    if not enough:
        return pd.DataFrame()
    moment, prior = _on_one_scale(tested)

    def scored(score: pd.Series) -> pd.DataFrame:
        return tested.assign(score=score)[later]

    found = []
    for count in [0, *enough]:
        yes = (tested["positive"] & (order < count)).groupby(tested["person"]).transform("sum")
        own = logit((yes + PRIOR_ANSWERS * prior) / (count + PRIOR_ANSWERS))
        both = scored(moment + own)
        guesses = {"alone": auc_of(scored(own)), "both": auc_of(both)}
        guesses["gain"] = auc_of(both, baseline=scored(moment))
        found += [{"answers": count, "guess": name} | auc for name, auc in guesses.items()]
    return pd.DataFrame(found).assign(people=both["person"].nunique())


def later_answers(table: pd.DataFrame, gap_hours: float) -> tuple[list[int], pd.Series]:
    """The counts of first answers after which enough people have more, and the rows after all."""
    if not has_times(table):
        return [], pd.Series(False, table.index)
    order = answer_number(table)
    later = {count: after_gap(table, order < count, gap_hours) for count in COUNTS[1:]}
    enough = [n for n, rows in later.items() if table["person"][rows].nunique() >= FEWEST_PEOPLE]
    return enough, later[max(enough, default=COUNTS[-1])]


def _on_one_scale(tested: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each fold's scores as log-odds, and the rate of positives, both learnt on the other folds."""
    rank = tested.groupby("fold")["score"].rank(pct=True).to_frame() - 0.5
    slopes, priors = {}, {}
    for fold in tested["fold"].unique():
        others = tested["fold"] != fold
        y = tested["positive"][others]
        slope = LogisticRegression().fit(rank[others], y).coef_.item() if y.nunique() > 1 else 0
        slopes[fold], priors[fold] = max(slope, 1e-3), np.clip(y.mean(), 0.01, 0.99)
    return rank["score"] * tested["fold"].map(slopes), tested["fold"].map(priors)
