"""Choose each model's setting, and then the model, on an outer fold's inner folds."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ennui.evaluation.verdict import candidates
from ennui.evaluation.verdict.answers import Answers, person_centred, person_sums
from ennui.evaluation.verdict.candidates import AVERAGE, LEVEL, LINEAR, TREES, Candidates
from ennui.evaluation.verdict.splits import OuterFold, Split

Fits = dict[Split, dict[str, Candidates]]
Predictor = Callable[[Split], np.ndarray]  # a tuned model's predictions of a split's test rows


class Tuner:
    """By the squared error: of each person's departures from their own mean, if `by_person`."""

    def __init__(
        self, answers: Answers, fits: Fits, fold: OuterFold, target: np.ndarray, by_person: bool
    ) -> None:
        self.answers, self.fits, self.by_person = answers, fits, by_person
        self.masks = {split: np.isin(split.test, fold.split.train) for split in fold.inner}
        rows = np.concatenate([split.test[mask] for split, mask in self.masks.items()])
        self.order = np.argsort(rows)
        self.person, self.target = answers.person[rows[self.order]], target[rows[self.order]]

    def tune(
        self, design: str, offset: Predictor | None = None
    ) -> tuple[dict[str, Predictor], str]:
        """Each model at its best setting, and the name of the best model."""
        left = self.target - (self._inner(offset) if offset else 0)

        def at_best_setting(name: str) -> Predictor:
            best = self._errors(left, self._inner(lambda s: self.fits[s][design][name])).argmin()
            return lambda split: self.fits[split][design][name][:, best]

        tuned = {name: at_best_setting(name) for name in self.fits[next(iter(self.masks))][design]}
        tuned = {AVERAGE: lambda split: (tuned[LINEAR](split) + tuned[TREES](split)) / 2} | tuned
        errors = self._errors(left, np.column_stack([self._inner(each) for each in tuned.values()]))
        return tuned, list(tuned)[errors.argmin()]

    def with_level(self, moment: Predictor) -> tuple[Predictor, Predictor]:
        """Add a model of the person's level, beside or in place of the moment's running mean.

        Gives the total, and the same on the rating's scale.
        """

        @cache
        def totals(split: Split) -> np.ndarray:
            whole, level = moment(split)[:, None], self.fits[split][LEVEL][LINEAR]
            departure = whole - self.answers.running_mean(whole, split.test)
            return np.hstack([whole + level, departure + level])

        left = self.target - self._inner(self.usual)
        errors = (left[:, None] - self._inner(totals)) ** 2
        gains = (errors[:, :1] - errors) * candidates.person_weights(self.person)[:, None]
        gains = person_sums(gains, self.person)
        # Few people inform this choice, so the first and simplest stays unless a gain is clear.
        best = (gains.sum(axis=0) - gains.std(axis=0) * np.sqrt(len(gains))).argmax()
        ends = self.target.min(), self.target.max()
        return (
            lambda split: totals(split)[:, best],
            lambda split: (self.usual(split) + totals(split)[:, best]).clip(*ends),
        )

    def usual(self, split: Split) -> np.ndarray:
        return np.full(len(split.test), candidates.usual_rating(self.answers, split.train))

    def _inner(self, model: Predictor) -> np.ndarray:
        return np.concatenate([model(s)[mask] for s, mask in self.masks.items()])[self.order]

    def _errors(self, target: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        misses = target[:, None] - predictions
        return ((person_centred(misses, self.person) if self.by_person else misses) ** 2).sum(
            axis=0
        )
