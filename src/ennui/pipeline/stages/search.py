"""Search one family, in every approach and scope."""

from math import inf, isnan, nan

import pandas as pd

from ennui.core.study import APPROACHES, NO_APPROACH, Study
from ennui.core.workers import run_all
from ennui.evaluation.folds import Scope, scopes
from ennui.evaluation.nested import Outcome, Rows, search
from ennui.models import ModelSpec
from ennui.models.family import Family
from ennui.models.space import Settings, key
from ennui.pipeline.stages.prepared import evolution, model_spec, rows_for
from ennui.search.genetic import Evolution

Tables = dict[str, pd.DataFrame]


def run(study: Study, model: str) -> None:
    params, folder = study.params, study.search_folder(model)
    spec = model_spec(study, model)
    family = spec.family()
    found = scopes(study.load("folds"), params.shuffle)
    plan = evolution(study)
    tasks = [
        (spec, approach, scope, plan, *_inputs(study, family, approach, scope))
        for scope in found
        for approach in (APPROACHES if family.features == "prepared" else [NO_APPROACH])
    ]
    done = run_all(study, family.title, _search, tasks)
    for name in {name for tables in done for name in tables}:
        study.save(f"{folder}/{name}", pd.concat(t[name] for t in done if name in t))

    rows = max(len(fold.train) for fold in found[0].inner)
    space = family.space(rows, tasks[0][-1].x.shape[1])
    about = {
        "title": family.title,
        "paradigm": family.paradigm,
        "space": {gene: str(values) for gene, values in space.items()},
        "challenger": family.features != "prepared",
        "boostable": family.reweighted is not None,
    }
    if family.estimator:
        about["estimator"] = family.estimator
    study.save_json(f"{folder}/about", about)


def _inputs(study: Study, family: Family, approach: int, scope: Scope) -> tuple[Settings, Rows]:
    params = study.params
    fixed = {} if family.estimator else params.entry(family.name)
    if family.name in params.boosters:
        fixed = study.load_json("boosters/bases").get(f"{scope.name} {approach}", {}) | fixed
    return fixed, rows_for(study, family.name, fixed, approach, scope)


def _search(
    spec: ModelSpec, approach: int, scope: Scope, plan: Evolution, fixed: Settings, rows: Rows
) -> Tables:
    family = spec.family()
    outcome = search(family, fixed, rows, scope, plan)

    tables = _tables(outcome, rows, scope)
    if family.history and not scope.nested:
        fold = scope.inner[0]
        losses = family.history(outcome.tuned.best.settings, rows.split(fold), rows.y[fold.test])
        tables["losses"] = pd.DataFrame(losses).assign(epoch=lambda table: table.index + 1)
    if not (failures := _failures(outcome)).empty:
        tables["failures"] = failures
    labels = {"model": spec.name, "approach": approach, "scope": scope.name}
    return {name: table.assign(**labels) for name, table in tables.items()}


def _tables(outcome: Outcome, rows: Rows, scope: Scope) -> Tables:
    tuned, best = outcome.tuned, outcome.tuned.best
    fits = [fold for trial in tuned.trials for fold in trial.folds]
    winner = {
        "settings": key(best.settings),
        "inner_score": _or_zero(best.score),
        # Among a few dozen people, AUC alone is too noisy to choose by. The thesis chooses by F1.
        "picked_by": _or_zero(best.selection_score if scope.nested else best.score),
        "threshold": outcome.threshold,
        "candidates": len(tuned.trials),
        "fits": len(fits),
        "unconverged": sum(not fit.converged for fit in fits),
        "unreached": sum(fit.unreached for fit in fits),
        "sample": rows.most if any(len(f.train) > (rows.most or inf) for f in scope.folds) else 0,
    }
    scored = ([s for s in scores if s > -inf] or [nan] for scores in tuned.generations)
    progress = [(n, scores[0], sum(scores) / len(scores)) for n, scores in enumerate(scored, 1)]
    return {
        "winners": pd.DataFrame([winner]),
        "trials": pd.DataFrame(
            {
                "settings": key(t.settings),
                "score": t.score,
                "by_fold": t.scores,
                "auc": t.secondary_scores,
            }
            for t in tuned.trials
        ),
        "progress": pd.DataFrame(progress, columns=["generation", "best", "mean"]),
        "predictions": outcome.predictions,
    }


def _failures(outcome: Outcome) -> pd.DataFrame:
    """The candidates that failed in the search, and each refit of the winner that did."""
    tuned = outcome.tuned
    found = [(key(trial.settings), trial.error, False) for trial in tuned.trials if trial.error]
    found += [(key(tuned.best.settings), error, True) for error in outcome.errors.values()]
    return pd.DataFrame(found, columns=["settings", "error", "refit"])


def _or_zero(score: float) -> float:
    """Where no inner fold has both classes, no model has a score, and one must still be picked."""
    return 0.0 if isnan(score) else score
