"""Take the thesis protocol's advantages away, one at a time, on its own folds of rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ennui import models
from ennui.core.params import Approaches, Imputation, Selection
from ennui.data.table import features
from ennui.evaluation.approaches.imputation import gaps_predicted
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.evaluation.approaches.selection import important
from ennui.evaluation.folds import Fold, folds_inside
from ennui.evaluation.nested import Rows, refitted
from ennui.models.family import Family
from ennui.models.space import Settings


def chosen_elsewhere(trials: pd.DataFrame) -> pd.DataFrame:
    """For each fold, the trial that would have been put forward if that fold had not been seen.

    Each search's winner is the best `by_fold`, and the best `auc` among the winners goes forward.
    """
    objective, auc = (_on_other_folds(trials[name]) for name in ("by_fold", "auc"))
    winners = objective.groupby([trials["model"], trials["approach"]]).idxmax()
    return trials.loc[[auc.loc[winners[fold], fold].idxmax() for fold in auc]]


def _on_other_folds(by_fold: pd.Series) -> pd.DataFrame:
    scores = pd.DataFrame(by_fold.tolist(), by_fold.index).fillna(0)
    return scores.rsub(scores.sum(axis=1), axis=0).round(12)


@dataclass(frozen=True)
class Preparing:
    """The three approaches, done again on one fold's training rows."""

    table: pd.DataFrame
    rules: Approaches
    imputation: Imputation
    selection: Selection

    def inside(self, approach: int, rows: Rows, fold: Fold) -> Rows:
        if approach == 1:
            x = as_prepared(features(self.table), fold.train, self.rules.missing_code)
            return replace(rows, x=x)
        untuned = self.imputation.model_copy(update={"candidates": 1})
        x, *_ = gaps_predicted(self.table, fold.train, self.rules.fence, untuned, rows.seed)
        rows = replace(rows, x=x, kept=None)
        if approach == 2:
            return rows
        kept = important(replace(rows, most=None), fold, self.selection, self.rules.importance)
        return replace(rows, kept={fold.name: kept})


def leakage_ablation(
    model: str,
    approach: int,
    candidates: list[Settings],
    rows: Rows,
    fold: Fold,
    preparing: Preparing,
) -> dict[str, np.ndarray]:
    """The test rows' scores from a model that was chosen without them, under each preparation."""
    family = models.get_family(model)

    def scores(step: str, rows: Rows) -> np.ndarray:
        return refitted(
            family, _best_inside(family, candidates, rows, fold, step), rows, fold, step
        )

    both = {"picked": rows, "prepared": preparing.inside(approach, rows, fold)}
    return {step: scores(step, prepared) for step, prepared in both.items()}


def _best_inside(
    family: Family, candidates: list[Settings], rows: Rows, fold: Fold, step: str
) -> Settings:
    """The candidate with the best F1 on folds of the training rows."""
    if len(candidates) == 1:
        return candidates[0]
    inner = folds_inside(fold, rows.y, rows.seed)
    if rows.kept is not None:
        rows = replace(rows, kept={each.name: rows.kept[fold.name] for each in inner})
    return candidates[np.argmax(rows.cache(family, {}, inner, "f1", step).score(candidates))]
