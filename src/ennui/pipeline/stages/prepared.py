"""What a search starts from: the rows as an approach or a challenger has them, and its plan."""

from dataclasses import replace

import pandas as pd

from ennui import models
from ennui.core.study import NO_APPROACH, Study
from ennui.data.table import features
from ennui.evaluation.approaches.relative import relative
from ennui.evaluation.folds import Scope
from ennui.evaluation.nested import Rows
from ennui.models.space import Settings
from ennui.search.genetic import Evolution

# The most training rows, in multiples of `quadratic_rows`, by what grows with their square.
ALLOWANCE = {"memory": 1, "time": 10, None: 100}


def load_rows(study: Study, approach: int, scope: Scope) -> Rows:
    if approach == 3:
        chosen = study.load(f"approaches/3/{scope.name}-features")
        kept = chosen[chosen["kept"]].groupby("fold")["feature"].agg(list).to_dict()
        return replace(load_rows(study, 2, scope), kept=kept)
    return as_rows(study, study.load(f"approaches/{approach}/{scope.name}"))


def model_spec(study: Study, model: str) -> models.ModelSpec:
    return models.ModelSpec.read(model, study.params.entry(model), study.root)


def rows_for(study: Study, model: str, fixed: Settings, approach: int, scope: Scope) -> Rows:
    """The rows as one model gets them."""
    custom = models.is_custom(study.params.entry(model))
    if approach == NO_APPROACH:
        as_given = custom or models.get_family(model).features == "raw"
        rows = as_rows(study, (features if as_given else relative)(study.load("table/rows")))
    else:
        rows = load_rows(study, approach, scope)
    allowance = ALLOWANCE[None if custom else models.quadratic(model, fixed)]
    return replace(rows, most=allowance * study.params.budget.quadratic_rows)


def as_rows(study: Study, x: pd.DataFrame, most: int | None = None) -> Rows:
    folds = study.load("folds")
    people, _ = pd.factorize(folds["person"])
    return Rows(x, folds["positive"].to_numpy(int), study.params.seed, most=most, people=people)


def evolution(study: Study) -> Evolution:
    budget, mutation = study.params.budget.search, study.params.mutation
    return Evolution(
        budget.population,
        budget.generations,
        mutation.rate,
        mutation.per,
        distinct=budget.distinct,
        immigrants=budget.immigrants,
    )
