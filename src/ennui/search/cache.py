"""Every distinct candidate of a search, evaluated once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ennui.models.space import Settings


class FoldResult(NamedTuple):
    """How one candidate did on one fold. A score that is undefined there is NaN."""

    score: float = np.nan
    secondary_score: float = np.nan
    converged: bool = True
    unreached: int = 0
    error: str | None = None  # why fitting or scoring failed


# From candidates to their results, as `[candidate][fold]`.
FoldEvaluator = Callable[[Sequence[Settings]], list[list[FoldResult]]]


@dataclass(frozen=True)
class Trial:
    """One distinct candidate, scored on every fold."""

    settings: Settings
    folds: list[FoldResult]

    @property
    def scores(self) -> list[float]:
        return [fold.score for fold in self.folds]

    @property
    def secondary_scores(self) -> list[float]:
        return [fold.secondary_score for fold in self.folds]

    @property
    def error(self) -> str | None:
        return next((fold.error for fold in self.folds if fold.error), None)

    @cached_property
    def score(self) -> float:
        """The mean over the folds where it is defined. NaN if there is none, or if one failed."""
        return np.nan if self.error else _mean(self.scores)

    @cached_property
    def fitness(self) -> float:
        """What candidates are ranked by. One without a score ranks last."""
        return -np.inf if np.isnan(self.score) else self.score

    @property
    def std(self) -> float:
        return np.nan if np.isnan(self.score) else float(np.nanstd(self.scores))

    @property
    def selection_score(self) -> float:
        """The mean of the two metrics, or the first alone if the secondary one is undefined."""
        secondary = _mean(self.secondary_scores)
        return self.score if np.isnan(secondary) else (self.score + secondary) / 2


@dataclass
class CandidateCache:
    """Scores chromosomes, and evaluates only those that stand for a new model.

    Attributes:
        candidate: From a chromosome to a key, which equal models share, and the model's settings.
        trials: By key, in the order tried.
        asked: The number of chromosomes scored, with repeats.
    """

    candidate: Callable[[Settings], tuple[Hashable, Settings]]
    evaluate: FoldEvaluator
    trials: dict[Hashable, Trial] = field(default_factory=dict)
    asked: int = 0

    def key(self, chromosome: Settings) -> Hashable:
        return self.candidate(chromosome)[0]

    def score(self, chromosomes: Sequence[Settings]) -> list[float]:
        """Each chromosome's fitness. The new ones are evaluated together, so as to share work."""
        candidates = [self.candidate(chromosome) for chromosome in chromosomes]
        self.asked += len(candidates)
        if new := {key: settings for key, settings in candidates if key not in self.trials}:
            for key, folds in zip(new, self.evaluate(list(new.values())), strict=True):
                self.trials[key] = Trial(new[key], folds)
        return [self.trials[key].fitness for key, _ in candidates]


def _mean(scores: list[float]) -> float:
    defined = [score for score in scores if not np.isnan(score)]
    return float(np.mean(defined)) if defined else np.nan
