"""Search one family inside one scope, and predict the scope's test folds with the winner."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ennui.core.checkpoint import step
from ennui.core.errors import InputError
from ennui.evaluation.folds import Fold, Scope, derive_seed, sample
from ennui.evaluation.metrics import OBJECTIVES, auc, auc_within, best_threshold
from ennui.models.family import Family, Prediction, Split
from ennui.models.space import Settings, Space
from ennui.search.cache import CandidateCache
from ennui.search.evaluators import FamilyEvaluator, predict
from ennui.search.genetic import Evolution
from ennui.search.tuning import SearchResult, tune

CENTRE_ROWS = 500  # training rows that give a fit's mean score
Scores = dict[str, np.ndarray]  # by fold


def _within_person(split: Split, y: np.ndarray, score: np.ndarray) -> float:
    return np.nan if split.people_test is None else auc_within(split.people_test, y, score)


# What a search for each objective records beside it.
SECONDARY_METRICS = {"f1": lambda split, y, score: auc(y, score), "auc": _within_person}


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
        table = self.x if self.kept is None else self.x[self.kept[fold.name]]
        x = table.to_numpy(float)
        x_train, x_test = np.ascontiguousarray(x[train]), np.ascontiguousarray(x[fold.test])
        people = [None if self.people is None else self.people[rows] for rows in (train, fold.test)]
        return Split(x_train, self.y[train], x_test, seed, people[0], people[1], list(table))

    def space(self, family: Family, folds: list[Fold]) -> Space:
        """The family's genes, for the largest of the folds' training sets."""
        rows, features = np.max([self.split(fold).x_train.shape for fold in folds], axis=0)
        return family.space(int(rows), int(features))

    def cache(
        self, family: Family, fixed: Settings, folds: list[Fold], objective: str, name: str = ""
    ) -> CandidateCache:
        """Scores candidates on the folds. `name` tells apart the checkpoints of one task."""
        splits, y_test = [self.split(f) for f in folds], [self.y[f.test] for f in folds]
        metrics = OBJECTIVES[objective], SECONDARY_METRICS[objective]
        evaluator = FamilyEvaluator(family, splits, y_test, *metrics, checkpoint=name)
        return CandidateCache(partial(family.candidate, fixed), evaluator)

    def tune(
        self,
        family: Family,
        fixed: Settings,
        folds: list[Fold],
        objective: str,
        plan: Evolution,
        seed: int,
    ) -> SearchResult:
        """Search a family on the folds."""
        space = self.space(family, folds)
        result = tune(space, self.cache(family, fixed, folds, objective), plan, seed)
        if len(result.errors) == len(result.trials):
            raise InputError(f"No candidate of {family.name} could be fitted. {result.errors[0]}")
        return result


@dataclass(frozen=True)
class Outcome:
    tuned: SearchResult
    threshold: float
    predictions: pd.DataFrame  # protocol, fold, row, score, predicted
    errors: dict[str, str]  # by fold, where the winner could not be refitted


def search(family: Family, fixed: Settings, rows: Rows, scope: Scope, plan: Evolution) -> Outcome:
    seed = derive_seed(rows.seed, family.name, scope.name)
    tuned = rows.tune(family, fixed, scope.inner, scope.objective, plan, seed)
    errors = {}

    def test_scores(fold: Fold) -> np.ndarray:
        prediction = refit(family, tuned.best.settings, rows, fold)
        if prediction.error:
            errors[fold.name] = prediction.error
        return prediction.score

    if scope.nested:
        scores, threshold = _with_tuned_threshold(test_scores, rows, scope)
    else:
        folds = {fold.name: fold for fold in scope.folds}
        scores, threshold = {name: test_scores(fold) for name, fold in folds.items()}, 0.5
    return Outcome(tuned, threshold, tabulate(scope, scores, threshold), errors)


def _with_tuned_threshold(
    test_scores: Callable[[Fold], np.ndarray], rows: Rows, scope: Scope
) -> tuple[Scores, float]:
    """Choose the threshold on inner folds, as a distance from a fit's mean score in training.

    A heavily damped model gives all rows nearly one score, and which one changes from fit to
    fit. A plain threshold from the inner fits would then put every test row on one side.
    """
    scores, centres = {}, {}
    for fold in scope.folds:
        own = sample(fold.train, rows.y, CENTRE_ROWS, rows.seed)
        both = test_scores(replace(fold, test=np.r_[own, fold.test]))
        centres[fold.name], scores[fold.name] = both[: len(own)].mean(), both[len(own) :]
    distance = best_threshold(
        np.concatenate([rows.y[fold.test] for fold in scope.inner]),
        np.concatenate([scores[fold.name] - centres[fold.name] for fold in scope.inner]),
    )
    [[outer]] = scope.tests.values()
    return scores, float(centres[outer.name] + distance)


def refit(family: Family, settings: Settings, rows: Rows, fold: Fold, why: str = "") -> Prediction:
    """One model's prediction for the test rows. `why` tells apart a task's fits of one fold."""
    return step(f"{fold.name} {why}", lambda: predict(family, [settings], [rows.split(fold)])[0][0])


def refitted(
    family: Family, settings: Settings, rows: Rows, fold: Fold, why: str = ""
) -> np.ndarray:
    """The scores of `refit`."""
    return refit(family, settings, rows, fold, why).score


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
