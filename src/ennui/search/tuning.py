"""One search: the genetic algorithm over a cache of candidates."""

from dataclasses import dataclass

import numpy as np

from ennui.models.space import Space
from ennui.search.cache import CandidateCache, Trial
from ennui.search.genetic import Evolution, evolve


@dataclass(frozen=True)
class SearchResult:
    trials: list[Trial]  # in the order tried
    generations: list[list[float]]  # each generation's fitness, best first

    @property
    def best(self) -> Trial:
        """Among equals, the first tried that did not fail."""
        return max(self.trials, key=lambda trial: (trial.fitness, not trial.error))

    @property
    def errors(self) -> list[str]:
        """One for each candidate that failed."""
        return [trial.error for trial in self.trials if trial.error]


def tune(space: Space, cache: CandidateCache, plan: Evolution, seed: int) -> SearchResult:
    history = evolve(space, cache.score, plan, np.random.default_rng(seed), cache.key)
    generations = [[individual.score for individual in generation] for generation in history]
    return SearchResult(list(cache.trials.values()), generations)
