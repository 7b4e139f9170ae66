"""Fit on every split, tune on the inner ones, and gather each model's held-out predictions."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from ennui.core.threads import one_thread
from ennui.evaluation.verdict import candidates
from ennui.evaluation.verdict.answers import Answers, person_centred
from ennui.evaluation.verdict.candidates import (
    ADDED,
    AVERAGE,
    LEVEL,
    LINEAR,
    RIVAL,
    SENSORS,
    TREES,
    Candidates,
    Problem,
)
from ennui.evaluation.verdict.splits import OuterFold, Split

SELECTED, BOTH = "selected", "sensors_and_rival"
Fits = dict[Split, dict[str, Candidates]]
Predictor = Callable[[Split], np.ndarray]  # a tuned model's predictions of a split's test rows
logger = logging.getLogger("ennui")


@dataclass
class HeldOut:
    """Predictions of every row, by the model's name; NaN where a row was not tested."""

    fold: np.ndarray  # that tested each row, or -1
    outer: dict[str, np.ndarray] = field(default_factory=dict)
    # For folds of people, column b has the predictions of a fit that left out fold b as well.
    inner: dict[str, np.ndarray] = field(default_factory=dict)
    picked: dict[str, list[str]] = field(default_factory=dict)  # in each fold

    def add(self, name: str, rows: np.ndarray, values: np.ndarray) -> None:
        self.outer.setdefault(name, np.full(len(self.fold), np.nan))[rows] = values


def on_new_people(problem: Problem, folds: Sequence[OuterFold], jobs: int) -> HeldOut:
    """A name ending in `total` has the person's level too. The others are of the moment alone."""
    answers, found = problem.answers, _empty(problem.answers, folds)
    fits = _fit(partial(candidates.for_new_people, problem), folds, jobs, "New people")
    for fold in folds:
        tuner = Tuner(answers, fits, fold, answers.rating, by_person=True)
        models, picked = tuner.tune(SENSORS)
        tuned = {SELECTED: models[picked]} | models
        tuned |= {f"{name} total": tuner.with_level(model) for name, model in tuned.items()}
        for name in problem.subsets:
            own, best = tuner.tune(name)
            tuned[name] = own[best]
        if RIVAL in fits[fold.split]:
            tuned |= _rivals(tuner, found)
        found.picked.setdefault(SELECTED, []).append(picked)
        found.add("usual", fold.split.test, candidates.usual_rating(answers, fold.split.train))
        for name, model in tuned.items():
            found.add(name, fold.split.test, model(fold.split))
            shape = (len(found.fold), len(folds))
            table = found.inner.setdefault(name, np.full(shape, np.nan))
            for split in fold.inner:
                own_rows = np.isin(split.test, fold.split.test)
                other = found.fold[split.test[~own_rows][0]]
                table[split.test[own_rows], other] = model(split)[own_rows]
    return found


def on_known_people(problem: Problem, folds: Sequence[OuterFold], jobs: int) -> HeldOut:
    answers, found = problem.answers, _empty(problem.answers, folds)
    fits = _fit(partial(candidates.for_known_people, problem), folds, jobs, "Later answers")
    mean = answers.past["mean"]
    for fold in folds:
        tuner, test = Tuner(answers, fits, fold, answers.rating - mean, False), fold.split.test
        for name, model in _rivals(tuner, found).items():
            found.add(name, test, mean[test] + model(fold.split))
        for name in (candidates.LAST, candidates.RUNNING_MEAN):
            found.add(name, test, mean[test] + fits[fold.split][RIVAL][name][:, 0])
    return found


def _empty(answers: Answers, folds: Sequence[OuterFold]) -> HeldOut:
    number = np.full(len(answers.person), -1)
    for place, fold in enumerate(folds):
        number[fold.split.test] = place
    return HeldOut(number)


def _fit(
    fit: Callable[[Split], dict[str, Candidates]], folds: Sequence[OuterFold], jobs: int, label: str
) -> Fits:
    """In threads, as NumPy and XGBoost let go of Python's lock."""
    splits = list(dict.fromkeys(split for fold in folds for split in (fold.split, *fold.inner)))
    fits: Fits = {}
    with one_thread(), ThreadPoolExecutor(jobs) as pool:
        for split, done in zip(splits, pool.map(fit, splits), strict=True):
            fits[split] = done
            logger.info("%s: %d/%d", label, len(fits), len(splits), extra={"progress": True})
    return fits


def _rivals(tuner: "Tuner", found: HeldOut) -> dict[str, Predictor]:
    """The best rival, and the same with what the sensors add to it."""
    rivals, best = tuner.tune(RIVAL)
    additions, added = tuner.tune(ADDED, offset=rivals[best])
    found.picked.setdefault(RIVAL, []).append(best)
    found.picked.setdefault(BOTH, []).append(added)
    return {RIVAL: rivals[best], BOTH: lambda split: rivals[best](split) + additions[added](split)}


class Tuner:
    """Chooses by the squared error on one outer fold's inner folds."""

    def __init__(
        self, answers: Answers, fits: Fits, fold: OuterFold, target: np.ndarray, by_person: bool
    ) -> None:
        self.answers, self.fits, self.by_person = answers, fits, by_person
        self.masks = {split: np.isin(split.test, fold.split.train) for split in fold.inner}
        rows = np.concatenate([split.test[mask] for split, mask in self.masks.items()])
        self.order = np.argsort(rows)
        self.person, self.target = answers.person[rows[self.order]], target[rows[self.order]]

    def tune(self, design: str, offset: Predictor | None = None) -> tuple[dict[str, Predictor], str]:
        """Each model at its best setting, and the name of the best model."""
        left = self.target - (self._inner(offset) if offset else 0)

        def at_best_setting(name: str) -> Predictor:
            best = self._errors(left, self._inner(lambda s: self.fits[s][design][name])).argmin()
            return lambda split: self.fits[split][design][name][:, best]

        tuned = {name: at_best_setting(name) for name in self.fits[next(iter(self.masks))][design]}
        tuned = {AVERAGE: lambda split: (tuned[LINEAR](split) + tuned[TREES](split)) / 2} | tuned
        errors = self._errors(left, np.column_stack([self._inner(each) for each in tuned.values()]))
        return tuned, list(tuned)[errors.argmin()]

    def with_level(self, moment: Predictor) -> Predictor:
        """Add a model of the person's level. The moment's model keeps its own say in that or not."""

        def totals(split: Split) -> np.ndarray:
            whole, level = moment(split)[:, None], self.fits[split][LEVEL][LINEAR]
            departure = whole - self.answers.running_mean(whole, split.test)
            return np.hstack([whole + level, departure + level])

        left = self.target - self._inner(self._usual)
        errors = (left[:, None] - self._inner(totals)) ** 2
        best = (candidates.person_weights(self.person) @ errors).argmin()
        return lambda split: totals(split)[:, best]

    def _usual(self, split: Split) -> np.ndarray:
        return np.full(len(split.test), candidates.usual_rating(self.answers, split.train))

    def _inner(self, model: Predictor) -> np.ndarray:
        return np.concatenate([model(s)[mask] for s, mask in self.masks.items()])[self.order]

    def _errors(self, target: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        misses = target[:, None] - predictions
        return ((person_centred(misses, self.person) if self.by_person else misses) ** 2).sum(axis=0)
