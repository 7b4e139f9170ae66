"""The leakage ablation, from the thesis-style score to the honest one. The audit stage runs it."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ennui.core.study import NO_APPROACH, Study
from ennui.core.workers import Task
from ennui.evaluation.audit.ablation import Preparing, chosen_elsewhere, leakage_ablation
from ennui.evaluation.folds import Scope
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.metrics import auc
from ennui.evaluation.scoring import answered
from ennui.pipeline.stages.prepared import rows_for


def tasks(study: Study, scope: Scope) -> list[Task]:
    """One for each fold of both thesis protocols; none if only challengers were run."""
    if (winners := _winners(study, scope)).empty:
        return []
    params, table = study.params, study.load("table/rows")
    preparing = Preparing(
        table, params.approaches, params.budget.imputation, params.budget.selection
    )
    trials = _trials(study, winners)
    found: list[Task] = []
    loaded = {}
    for folds in scope.tests.values():
        searched = folds is scope.inner
        picks = chosen_elsewhere(trials if searched else _in_order(study, winners))
        for fold, pick in zip(folds, picks.itertuples(), strict=True):
            tried = [pick.settings]
            if not searched:  # Every fold of the search holds some of this fold's test rows.
                same = (trials["model"] == pick.model) & (trials["approach"] == pick.approach)
                tried = trials.loc[same, "settings"]
            candidates = list(map(json.loads, tried))
            if (which := (pick.model, pick.approach)) not in loaded:
                loaded[which] = rows_for(study, pick.model, candidates[0], pick.approach, scope)
            found.append((leakage_ablation, *which, candidates, loaded[which], fold, preparing))
    return found


def steps(study: Study, scope: Scope, ablated: list[dict[str, np.ndarray]]) -> pd.DataFrame:
    """The AUC at each step, from the results of `tasks`."""
    if not ablated:
        return pd.DataFrame()
    assigned, results = study.load("folds"), iter(ablated)
    scores = pd.read_csv(study.reports / "scores.csv").query("metric == 'auc'")
    of_thesis, found = scores.dropna(subset="approach"), []
    for protocol, folds in scope.tests.items():
        best = of_thesis.loc[[of_thesis.query("protocol == @protocol")["value"].idxmax()]]
        tested = pd.concat(
            pd.DataFrame({"fold": fold.name, "row": fold.test} | next(results)) for fold in folds
        )
        tested = answered(tested, assigned)
        held_out = scores[scores["protocol"] == "new_people"]
        stages = {
            "best": best,
            **{
                n: pd.DataFrame([auc_of(tested.assign(score=tested[n]))])
                for n in ("picked", "prepared")
            },
            "people": held_out.merge(best[["model", "approach"]]),
            "selected": held_out[held_out["model"] == "selected"],
        }
        found += [rows.assign(step=name, protocol=protocol) for name, rows in stages.items()]
    columns = ["protocol", "step", "model", "approach", "value", "low", "high", "constant"]
    return pd.concat(found)[columns]


def _winners(study: Study, scope: Scope) -> pd.DataFrame:
    winners = study.load("selection/winners")
    return winners[(winners["scope"] == scope.name) & (winners["approach"] != NO_APPROACH)]


def _gather(study: Study, winners: pd.DataFrame, name: str) -> Iterator[pd.DataFrame]:
    for model in winners["model"].unique():
        yield study.load(f"{study.search_folder(model)}/{name}").query("scope == 'all'")


def _trials(study: Study, winners: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(_gather(study, winners, "trials"), ignore_index=True)


def _in_order(study: Study, winners: pd.DataFrame) -> pd.DataFrame:
    """Only the searches' winners were scored on folds in file order."""
    y, by_fold = study.load("folds")["positive"].to_numpy(), {}
    for predictions in _gather(study, winners, "predictions"):
        ordered = predictions[predictions["protocol"] == "thesis_unshuffled"]
        for search, rows in ordered.groupby(["model", "approach"]):
            folds = rows.groupby("fold", sort=False)
            by_fold[search] = [auc(y[fold["row"]], fold["score"].to_numpy()) for _, fold in folds]
    scores = [by_fold[search] for search in zip(winners["model"], winners["approach"], strict=True)]
    return winners.assign(by_fold=scores, auc=scores)
