"""Tune one family on a set of folds, fitting each distinct model once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ennui.core.checkpoint import step
from ennui.models.family import Family, Prediction, Split
from ennui.models.space import Settings, Space, draw, key
from ennui.search.genetic import TRIES, Evolution, evolve

# From a fold's test labels and scores to a number: higher is better, and NaN is "undefined here".
Objective = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Trial:
    """One distinct model, scored on every fold."""

    settings: Settings
    score: float
    unconverged: int
    unreached: int
    by_fold: list[float]  # the objective
    second: list[float]  # the tuner's second measure, on each fold

    @property
    def both(self) -> float:
        """The mean of the two measures, or the objective alone if the second is undefined."""
        return (self.score + _mean(np.array(self.second), otherwise=self.score)) / 2


@dataclass(frozen=True)
class Tuned:
    best: Trial
    trials: list[Trial]
    generations: list[list[float]]  # each generation's scores, best first


@dataclass
class Tuner:
    family: Family
    fixed: Settings
    splits: Sequence[Split]
    answers: Sequence[np.ndarray]  # each split's test labels
    objective: Objective
    second: Callable[[Split, np.ndarray, np.ndarray], float] | None = None  # not searched for
    name: str = ""  # tells apart the checkpoints of one task's tuners
    trials: dict[str, Trial] = field(default_factory=dict)

    @property
    def space(self) -> Space:
        rows, features = np.max([split.x_train.shape for split in self.splits], axis=0)
        return self.family.space(int(rows), int(features))

    def tune(self, plan: Evolution, seed: int) -> Tuned:
        rng = np.random.default_rng(seed)
        history = list(evolve(self.space, self.score, plan, rng, self._model))
        scores = [[individual.score for individual in generation] for generation in history]
        if newcomers := self._newcomers(plan.distinct, rng):
            scores[-1] = sorted([*scores[-1], *self.score(newcomers)], reverse=True)
        best = max(self.trials.values(), key=lambda trial: trial.score)
        return Tuned(best, list(self.trials.values()), scores)

    def score(self, chromosomes: Sequence[Settings]) -> list[float]:
        """The mean objective of each chromosome. Those not yet tried go to the family together."""
        candidates = [self._settings(chromosome) for chromosome in chromosomes]
        new = list({key(c): c for c in candidates if key(c) not in self.trials}.values())
        size = max(1, self.family.batch_rows // self._rows)
        for start in range(0, len(new), size):
            self.trials |= {key(t.settings): t for t in self._try(new[start : start + size])}
        return [self.trials[key(candidate)].score for candidate in candidates]

    def _newcomers(self, distinct: int, rng: np.random.Generator) -> list[Settings]:
        """Random chromosomes that bring the distinct models up to a number, if so many exist."""
        found: dict[str, Settings] = {}
        space = self.space
        for _ in range(distinct * TRIES):
            if len(self.trials) + len(found) >= distinct:
                break
            chromosome = draw(space, rng)
            if (name := self._model(chromosome)) not in self.trials:
                found[name] = chromosome
        return list(found.values())

    @property
    def _rows(self) -> int:
        return sum(len(split.y_train) for split in self.splits)

    def _try(self, candidates: list[Settings]) -> list[Trial]:
        """One checkpoint for the batch, or one for each fold where even one candidate is large."""
        folds = range(len(self.splits))
        parts = [folds] if self._rows <= self.family.batch_rows else [[n] for n in folds]
        names = " ".join(map(key, candidates))
        marks = [
            step(f"{self.name}{part} {names}", partial(self._mark, candidates, part))
            for part in parts
        ]
        return list(map(_trial, candidates, np.concatenate(marks, axis=1)))

    def _mark(self, candidates: list[Settings], folds: Sequence[int]) -> np.ndarray:
        batch = predict(self.family, candidates, [self.splits[n] for n in folds])
        return np.array([list(map(self._marks, folds, predictions)) for predictions in batch])

    def _marks(self, fold: int, p: Prediction) -> tuple[float, ...]:
        y = self.answers[fold]
        second = self.second(self.splits[fold], y, p.score) if self.second else np.nan
        return self.objective(y, p.score), second, not p.converged, p.unreached

    def _model(self, chromosome: Settings) -> str:
        return key(self._settings(chromosome))

    def _settings(self, chromosome: Settings) -> Settings:
        return self.family.effective(self.family.fixed | self.fixed | chromosome)


def _trial(settings: Settings, marks: np.ndarray) -> Trial:
    scores, second, capped, unreached = marks.T
    counts = int(capped.sum()), int(unreached.sum())
    return Trial(settings, _mean(scores), *counts, scores.tolist(), second.tolist())


def _mean(scores: np.ndarray, otherwise: float = 0.0) -> float:
    defined = scores[~np.isnan(scores)]
    return float(defined.mean()) if len(defined) else otherwise


def predict(
    family: Family, candidates: Sequence[Settings], splits: Sequence[Split]
) -> list[list[Prediction]]:
    """The family's predictions, except that a split with one class to learn predicts that class."""
    learnable = [split for split in splits if np.ptp(split.y_train) > 0]
    batch = family.batch(candidates, learnable) if learnable else [[] for _ in candidates]
    fitted = [dict(zip(learnable, predictions, strict=True)) for predictions in batch]
    return [[found.get(split) or _only_class(split) for split in splits] for found in fitted]


def _only_class(split: Split) -> Prediction:
    return Prediction(np.full(len(split.x_test), float(split.y_train[0])))
