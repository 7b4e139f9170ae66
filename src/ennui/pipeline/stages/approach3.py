"""Approach 3 for every scope: which of approach 2's features each fold keeps."""

from itertools import islice

import pandas as pd

from ennui.core.study import Study
from ennui.core.workers import run_all
from ennui.evaluation.approaches.selection import keep, rank, units
from ennui.evaluation.folds import scopes
from ennui.pipeline.stages.prepared import load_rows


def run(study: Study) -> None:
    params = study.params
    found, tasks = scopes(study.load("folds"), params.shuffle), []
    for scope in found:
        rows = load_rows(study, 2, scope)
        budget = params.budget.selection
        tasks.append([(rows, scope, *unit, budget) for unit in units(scope, rows.y, params.seed)])
    done = iter(run_all(study, "Selection", rank, [task for group in tasks for task in group]))
    for scope, group in zip(found, tasks, strict=True):
        rankings = list(islice(done, len(group)))
        kept = keep(scope, rankings, params.approaches.importance)
        study.save(f"approaches/3/{scope.name}-features", kept)
        study.save(f"approaches/3/{scope.name}-trials", pd.DataFrame(r.trial for r in rankings))
