"""Approach 3: keep the features that a tuned XGBoost finds important."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

from ennui.core.checkpoint import step
from ennui.core.params import Selection
from ennui.evaluation.folds import Fold, Scope, folds_inside
from ennui.evaluation.metrics import OBJECTIVES
from ennui.evaluation.nested import Rows, refitted
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Integer, Real, Settings, Space
from ennui.search.cache import Trial
from ennui.search.genetic import Evolution


def _space(rounds: int, rows: int, features: int) -> Space:
    """Ranges that span the settings in the thesis's Tables B.6 to B.15."""
    return {
        "n_estimators": Integer(max(1, rounds // 20), rounds),
        "max_depth": Integer(1, 42),
        "learning_rate": Real(0.005, 0.1),
        "gamma": Choice(0.0, 0.02, 0.04, 0.08),
        "min_child_weight": Choice(2, 4, 6, 8),
        "colsample_bytree": Choice(0.1, 0.15, 0.2, 0.25, 0.3),
    }


def _build(settings: Settings, seed: int) -> XGBClassifier:
    return XGBClassifier(
        **settings, importance_type="total_gain", max_bin=64, n_jobs=1, random_state=seed
    )


def _fit(settings: Settings, split: Split) -> XGBClassifier:
    return _build(settings, split.seed).fit(split.x_train, split.y_train)


def _predict(settings: Settings, split: Split) -> Prediction:
    return Prediction(_fit(settings, split).predict_proba(split.x_test)[:, 1])


@dataclass(frozen=True)
class Ranking:
    """XGBoost tuned inside one fold's training rows."""

    trial: dict[str, object]  # its settings, its inner score and its score on the fold's test rows
    importance: pd.DataFrame  # shares of the total gain: a row for each fold, a column a feature


def units(scope: Scope, y: np.ndarray, seed: int) -> list[tuple[Fold, list[Fold]]]:
    """The folds in which XGBoost is tuned, each with the inner folds that tune it."""
    if scope.nested:
        return [(fold, scope.inner) for folds in scope.tests.values() for fold in folds]
    return [(fold, folds_inside(fold, y, seed)) for fold in scope.inner]


def rank(rows: Rows, scope: Scope, fold: Fold, inner: list[Fold], budget: Selection) -> Ranking:
    """Tune once. In a nested scope refit in each inner fold too, since importance sees labels."""
    best = _tune(rows, fold, inner, scope.objective, budget)
    tested = refitted(_family(budget), best.settings, rows, fold)
    outer = OBJECTIVES[scope.objective](rows.y[fold.test], tested)
    shares = {
        f.name: step(f"importance {f.name}", partial(_importance, best.settings, rows, f))
        for f in ([fold, *inner] if scope.nested else [fold])
    }
    return Ranking(
        {"fold": fold.name, **best.settings, "inner": best.score, "outer": outer},
        pd.DataFrame.from_dict(shares, orient="index", columns=rows.x.columns),
    )


def _family(budget: Selection) -> Family:
    space = partial(_space, budget.rounds)
    return Family("xgboost", "XGBoost", "supervised", space, _build, one_by_one(_predict))


def _tune(rows: Rows, fold: Fold, inner: list[Fold], objective: str, budget: Selection) -> Trial:
    plan = Evolution(budget.candidates, generations=1)
    return rows.tune(_family(budget), {}, inner, objective, plan, fold.seed(rows.seed)).best


def keep(scope: Scope, rankings: list[Ranking], multiple: float) -> pd.DataFrame:
    """Each fold's features, with their importance and whether they are kept.

    The thesis selects once, on all rows: there every fold gets the mean over the folds.
    """
    shares = pd.concat(ranking.importance for ranking in rankings)
    if not scope.nested:
        names = list(dict.fromkeys(fold.name for fold in scope.folds))
        shares = pd.DataFrame([shares.mean()] * len(names), index=names)
    table = pd.DataFrame({"importance": shares.stack(), "kept": _kept(shares, multiple).stack()})
    return table.rename_axis(["fold", "feature"]).reset_index()


def important(rows: Rows, fold: Fold, budget: Selection, multiple: float) -> list[str]:
    """The features that XGBoost keeps when it is tuned and fitted on the fold's training rows."""
    settings = _tune(rows, fold, folds_inside(fold, rows.y, rows.seed), "f1", budget).settings
    shares = pd.DataFrame([_importance(settings, rows, fold)], columns=rows.x.columns)
    return list(shares.columns[_kept(shares, multiple).iloc[0]])


def _kept(shares: pd.DataFrame, multiple: float) -> pd.DataFrame:
    bar = np.minimum(multiple * shares.mean(axis="columns"), shares.max(axis="columns"))
    return shares.ge(bar, axis=0)


def _importance(settings: Settings, rows: Rows, fold: Fold) -> np.ndarray:
    split = rows.split(fold)
    if np.ptp(split.y_train) == 0:
        return np.zeros(split.x_train.shape[1])
    return _fit(settings, split).feature_importances_.astype(float)
