"""Approach 2 for every scope: clip outliers, impute, scale."""

import pandas as pd

from ennui.core.params import Params
from ennui.core.study import Study
from ennui.core.workers import run_all
from ennui.data.table import features
from ennui.evaluation.approaches.imputation import impute
from ennui.evaluation.approaches.scaling import clip_outliers, min_max
from ennui.evaluation.folds import Scope, derive_seed, scopes


def run(study: Study) -> None:
    params, table, found = study.params, study.load("table/rows"), scopes(study.load("folds"))
    done = run_all("Imputation", _prepare, [(table, s, params) for s in found], params.jobs)
    for scope, tables in zip(found, done, strict=True):
        for suffix, result in tables.items():
            study.save(f"approaches/2/{scope.name}{suffix}", result)


def _prepare(table: pd.DataFrame, scope: Scope, params: Params) -> dict[str, pd.DataFrame]:
    x, seed = features(table), derive_seed(params.seed, scope.name)
    clipped = clip_outliers(x, scope.train, params.approaches.fence)
    person = table["person"].to_numpy()
    filled, regressors = impute(clipped, person, scope.train, params.budget.imputation, seed)
    changes = pd.DataFrame(
        {"clipped": (x.ne(clipped) & x.notna()).sum(), "missing": x.isna().sum()}
    )
    return {
        "": min_max(filled, scope.train),
        "-regressors": regressors,
        "-changes": changes.reset_index(names="feature"),
    }
