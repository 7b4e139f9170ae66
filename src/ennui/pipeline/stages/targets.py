"""Score the SVM grid under each way of binning the rating."""

from typing import Any

import numpy as np
import pandas as pd

from ennui.core.study import Study
from ennui.core.workers import run_all
from ennui.data.table import features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.evaluation.folds import by_row, folds_of, sample
from ennui.evaluation.targets import binnings, score_grid
from ennui.models.svm.svm import FAMILY as SVM


def run(study: Study) -> None:
    params, table = study.params, study.load("table/rows")
    budget, rating = params.budget.targets, table["rating"].to_numpy()
    scaled = as_prepared(features(table), np.arange(len(table)), params.approaches.missing_code)
    x = scaled.to_numpy()
    labelled = binnings(rating, study.load_json("table/about")["scale"])
    grid, cap = budget.model_dump(exclude={"folds"}), SVM.fixed["max_iter"]
    most = params.budget.quadratic_rows
    tasks = [
        (name, x, y, sample(fold.train, y, most, params.seed), fold.test, grid, cap)
        for name, y in labelled.items()
        if _usable(name, y, budget.folds) and len(set(rating)) > 2
        for fold in folds_of(by_row(y, budget.folds, params.seed), name)
    ]
    columns = ["binning", *grid, "accuracy", "converged"]
    scored = run_all(study, "SVM grid", _score, tasks)
    study.save("targets/grid", pd.concat(scored) if scored else pd.DataFrame(columns=columns))
    study.save("targets/classes", pd.concat(_classes(n, y, rating) for n, y in labelled.items()))


def _usable(name: str, labels: np.ndarray, folds: int) -> bool:
    """Whether the binning has all of its classes, with a row of each for every fold."""
    counts = np.unique(labels, return_counts=True)[1]
    return len(counts) == (2 if name.startswith("two") else 3) and counts.min() >= folds


def _score(name: str, *task: Any) -> pd.DataFrame:
    return score_grid(*task).assign(binning=name)


def _classes(name: str, labels: np.ndarray, rating: np.ndarray) -> pd.DataFrame:
    classes = pd.Series(rating).groupby(labels).agg(lowest="min", highest="max", rows="size")
    return classes.reset_index(names="label").assign(binning=name)
