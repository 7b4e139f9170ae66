"""The audit's walk from the thesis-style score to the honest one. The audit stage runs it."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ennui.core.study import NO_APPROACH, Study
from ennui.core.workers import Task
from ennui.evaluation.audit.walk import Preparing, chosen_elsewhere, walk
from ennui.evaluation.folds import Scope
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.metrics import auc
from ennui.evaluation.scoring import answered
from ennui.stages.prepared import rows_for


def tasks(study: Study, scope: Scope) -> list[Task]:
    """One for each fold of both thesis protocols; none if only challengers were run."""
    if (winners := _winners(study, scope)).empty:
        return []
    params, table = study.params, study.load("table/rows")
    selectors = study.load("approaches/3/all-trials").drop(columns=["fold", "inner", "outer"])
    candidates = {"thesis": _trials(study, winners), "thesis_unshuffled": _in_order(study, winners)}
    found: list[Task] = []
    loaded = {}
    for protocol, folds in scope.tests.items():
        picks = chosen_elsewhere(candidates[protocol]).itertuples()
        for fold, pick, selector in zip(folds, picks, selectors.to_dict("records"), strict=True):
            settings = json.loads(pick.settings)
            if (which := (pick.model, pick.approach)) not in loaded:
                loaded[which] = rows_for(study, pick.model, settings, pick.approach, scope)
            preparing = Preparing(table, params.approaches, params.budget.imputation, selector)
            found.append((walk, *which, settings, loaded[which], fold, preparing))
    return found


def steps(study: Study, scope: Scope, walked: list[dict[str, np.ndarray]]) -> pd.DataFrame:
    """The AUC at each step, from the results of `tasks`."""
    if not walked:
        return pd.DataFrame()
    assigned, results = study.load("folds"), iter(walked)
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
    return pd.concat(found)[["protocol", "step", "model", "approach", "value", "low", "high"]]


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
