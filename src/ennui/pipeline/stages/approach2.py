"""Approach 2 for every scope: clip outliers, impute, scale."""

import pandas as pd

from ennui.core.params import Imputation
from ennui.core.study import Study
from ennui.core.workers import run_all
from ennui.data.table import features
from ennui.evaluation.approaches.imputation import gaps_predicted
from ennui.evaluation.folds import Scope, derive_seed, scopes


def run(study: Study) -> None:
    params, table, found = study.params, study.load("table/rows"), scopes(study.load("folds"))
    shared = (table, params.approaches.fence, params.budget.imputation, params.seed)
    done = run_all(study, "Imputation", _prepare, [(scope, *shared) for scope in found])
    for scope, tables in zip(found, done, strict=True):
        for suffix, result in tables.items():
            study.save(f"approaches/2/{scope.name}{suffix}", result)


def _prepare(
    scope: Scope, table: pd.DataFrame, fence: float, budget: Imputation, seed: int
) -> dict[str, pd.DataFrame]:
    x, seed = features(table), derive_seed(seed, scope.name)
    prepared, regressors, clipped = gaps_predicted(table, scope.train, fence, budget, seed)
    changes = pd.DataFrame(
        {"clipped": (x.ne(clipped) & x.notna()).sum(), "missing": x.isna().sum()}
    )
    return {
        "": prepared,
        "-regressors": regressors,
        "-changes": changes.reset_index(names="feature"),
    }
