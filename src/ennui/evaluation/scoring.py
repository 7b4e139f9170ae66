"""From predictions to the table of scores, with the baselines and the selected model."""

import numpy as np
import pandas as pd

from ennui.core.study import NO_APPROACH
from ennui.evaluation.folds import Fold, Scope
from ennui.evaluation.intervals import constant_share, summarise
from ennui.evaluation.nested import tabulate


def pick(winners: pd.DataFrame, *within: str, by: str = "inner_score") -> pd.DataFrame:
    """The search with the best inner score in each group. No test score is looked at."""
    return winners.loc[winners.groupby(list(within))[by].idxmax()]


def select(winners: pd.DataFrame, scopes: list[Scope]) -> pd.DataFrame:
    """Each scope's pick. The thesis protocols are for the thesis's own models."""
    nested = winners["scope"].isin([scope.name for scope in scopes if scope.nested])
    return pick(winners[nested | (winners["approach"] != NO_APPROACH)], "scope", by="picked_by")


def selected(predictions: pd.DataFrame, picks: pd.DataFrame) -> pd.DataFrame:
    chosen = predictions.merge(picks[["scope", "model", "approach"]])
    return chosen.assign(model="selected").drop(columns="approach")


def baselines(assigned: pd.DataFrame, scopes: list[Scope]) -> pd.DataFrame:
    """Guesses that use no sensor, on the same folds as the models."""
    guesses = {"always_positive": _always_positive, "person_mean": _person_mean}
    return pd.concat(
        tabulate(scope, {f.name: guess(assigned, f) for f in scope.folds}, 0.5).assign(model=name)
        for name, guess in guesses.items()
        for scope in scopes
    )


def score(predictions: pd.DataFrame, assigned: pd.DataFrame) -> pd.DataFrame:
    keys = ["protocol", "approach", "model"]
    approach = predictions["approach"].astype("Int64").replace(NO_APPROACH, pd.NA)
    groups = answered(predictions.assign(approach=approach), assigned).groupby(keys, dropna=False)
    scores = groups.apply(score_one)
    return scores.reset_index(keys).reset_index(drop=True)


def score_one(predictions: pd.DataFrame) -> pd.DataFrame:
    """One model's metrics, each with the share of folds in which what it measures is constant."""
    found = summarise(predictions)
    ranks, verdicts = (constant_share(predictions, column) for column in ("score", "predicted"))
    return found.assign(constant=np.where(found["metric"].str.startswith("auc"), ranks, verdicts))


def answered(predictions: pd.DataFrame, assigned: pd.DataFrame) -> pd.DataFrame:
    return predictions.join(assigned[["person", "positive"]], on="row").reset_index(drop=True)


def _always_positive(assigned: pd.DataFrame, fold: Fold) -> np.ndarray:
    return np.ones(len(fold.test))


def _person_mean(assigned: pd.DataFrame, fold: Fold) -> np.ndarray:
    train, people = assigned.iloc[fold.train], assigned["person"].iloc[fold.test]
    own_rate = people.map(train.groupby("person")["positive"].mean())
    return own_rate.fillna(train["positive"].mean()).to_numpy()
