"""Approach 1 for every scope."""

from ennui.core.study import Study
from ennui.data.table import features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.evaluation.folds import scopes


def run(study: Study) -> None:
    x, code = features(study.load("table/rows")), study.params.approaches.missing_code
    for scope in scopes(study.load("folds")):
        study.save(f"approaches/1/{scope.name}", as_prepared(x, scope.train, code))
