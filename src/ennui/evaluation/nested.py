"""Search one family inside one scope, and predict the scope's test folds with the winner."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ennui.core.checkpoint import step
from ennui.evaluation.folds import Fold, Scope, derive_seed, sample
from ennui.evaluation.metrics import OBJECTIVES, auc, auc_within, best_threshold
from ennui.models.family import Family, Split
from ennui.models.space import Settings
from ennui.search.genetic import Evolution
from ennui.search.tuning import Tuned, Tuner, predict

CENTRE_ROWS = 500  # training rows that give a fit's mean score
Scores = dict[str, np.ndarray]  # by fold


def _within_person(split: Split, y: np.ndarray, score: np.ndarray) -> float:
    return np.nan if split.people_test is None else auc_within(split.people_test, y, score)


# What a search for each objective records beside it.
SECOND = {"f1": lambda split, y, score: auc(y, score), "auc": _within_person}


@dataclass(frozen=True)
class Rows:
    """Every row as one approach prepared it for one scope, and the way to cut a fold from them."""

    x: pd.DataFrame
    y: np.ndarray
    seed: int
    kept: dict[str, list[str]] | None = None  # the features of each fold, where they are selected
    most: int | None = None  # a cap on the training rows
    people: np.ndarray | None = None  # a number for each row's person

    def split(self, fold: Fold) -> Split:
        seed = fold.seed(self.seed)
        train = sample(fold.train, self.y, self.most or len(fold.train), seed)
        x = (self.x if self.kept is None else self.x[self.kept[fold.name]]).to_numpy(float)
        x_train, x_test = np.ascontiguousarray(x[train]), np.ascontiguousarray(x[fold.test])
        people = () if self.people is None else (self.people[train], self.people[fold.test])
        return Split(x_train, self.y[train], x_test, seed, *people)

    def tuner(self, family: Family, fixed: Settings, folds: list[Fold], objective: str) -> Tuner:
        splits, answers = [self.split(f) for f in folds], [self.y[f.test] for f in folds]
        return Tuner(
            family,
            fixed,
            splits,
            answers,
            OBJECTIVES[objective],
            SECOND[objective],
        )


@dataclass(frozen=True)
class Outcome:
    tuned: Tuned
    threshold: float
    predictions: pd.DataFrame  # protocol, fold, row, score, predicted


def search(family: Family, fixed: Settings, rows: Rows, scope: Scope, plan: Evolution) -> Outcome:
    tuner = rows.tuner(family, fixed, scope.inner, scope.objective)
    tuned = tuner.tune(plan, derive_seed(rows.seed, family.name, scope.name))
    del tuner  # frees the work that its splits share
    refit = _with_tuned_threshold if scope.nested else _with_own_verdicts
    scores, threshold = refit(family, tuned.best.settings, rows, scope)
    return Outcome(tuned, threshold, tabulate(scope, scores, threshold))


def _with_own_verdicts(
    family: Family, settings: Settings, rows: Rows, scope: Scope
) -> tuple[Scores, float]:
    folds = {fold.name: fold for fold in scope.folds}
    return {name: refitted(family, settings, rows, fold) for name, fold in folds.items()}, 0.5


def _with_tuned_threshold(
    family: Family, settings: Settings, rows: Rows, scope: Scope
) -> tuple[Scores, float]:
    """Choose the threshold on inner folds, as a distance from a fit's mean score in training.

    A heavily damped model gives all rows nearly one score, and which one changes from fit to
    fit. A plain threshold from the inner fits would then put every test row on one side.
    """
    scores, centres = {}, {}
    for fold in scope.folds:
        own = sample(fold.train, rows.y, CENTRE_ROWS, rows.seed)
        both = refitted(family, settings, rows, replace(fold, test=np.r_[own, fold.test]))
        centres[fold.name], scores[fold.name] = both[: len(own)].mean(), both[len(own) :]
    distance = best_threshold(
        np.concatenate([rows.y[fold.test] for fold in scope.inner]),
        np.concatenate([scores[fold.name] - centres[fold.name] for fold in scope.inner]),
    )
    [[outer]] = scope.tests.values()
    return scores, float(centres[outer.name] + distance)


def refitted(
    family: Family, settings: Settings, rows: Rows, fold: Fold, why: str = ""
) -> np.ndarray:
    """One model's score for each test row. `why` tells apart a task's fits of one fold."""
    return step(
        f"{fold.name} {why}", lambda: predict(family, [settings], [rows.split(fold)])[0][0].score
    )


def tabulate(scope: Scope, scores: Scores, threshold: float) -> pd.DataFrame:
    """The test folds' scores in long form."""
    table = pd.concat(
        pd.DataFrame(
            {"protocol": protocol, "fold": fold.name, "row": fold.test, "score": scores[fold.name]}
        )
        for protocol, folds in scope.tests.items()
        for fold in folds
    )
    return table.assign(scope=scope.name, predicted=table["score"] > threshold)
