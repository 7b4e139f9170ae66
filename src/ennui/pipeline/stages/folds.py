"""Give every row its class and its folds."""

from ennui.core.study import Study
from ennui.evaluation.folds import assign


def run(study: Study) -> None:
    params = study.params
    table = study.load("table/rows")
    study.save("folds", assign(table, params.threshold, params.budget.folds, params.seed))
