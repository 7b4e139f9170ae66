"""The genetic algorithm of the thesis's section 4.1.2."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ennui.models.space import Settings, Space, draw, key

TRIES = 25  # at finding one model that has not been seen


class Individual(NamedTuple):
    chromosome: Settings
    score: float


@dataclass(frozen=True)
class Evolution:
    """The defaults are the thesis's. With one generation this is a random search."""

    population: int = 70
    generations: int = 50
    mutation_rate: float = 0.15
    mutation_per: Literal["child", "generation"] = "child"
    distinct: int = 0  # random chromosomes join the last generation until so many models are tried
    novel: int = 0  # until so many models are tried, a repeat of one mutates until it is new
    immigrants: float = 0  # the share of each generation's children that random newcomers replace

    @property
    def survivors(self) -> int:
        """Neighbours in rank have two children, so 24 survivors and their 46 make 70 again."""
        return (self.population + 2) // 3


def evolve(
    space: Space,
    score: Callable[[Sequence[Settings]], Sequence[float]],
    plan: Evolution,
    rng: np.random.Generator,
    model: Callable[[Settings], Hashable] = key,
) -> Iterator[list[Individual]]:
    """Yield each generation, best first. The first is random; among equals the elder leads.

    `model` names the model that a chromosome stands for.
    """
    survivors: list[Individual] = []
    seen: set[Hashable] = set()

    def unseen(chromosome: Settings) -> Settings:
        for _ in range(TRIES):
            if len(seen) >= plan.novel or model(chromosome) not in seen:
                break
            chromosome = mutate(chromosome, space, rng)
        seen.add(model(chromosome))
        return chromosome

    newborn = [draw(space, rng) for _ in range(plan.population)]
    for _ in range(plan.generations):
        newborn = list(map(unseen, newborn))
        generation = [*survivors, *map(Individual, newborn, score(newborn))]
        generation.sort(key=lambda individual: -individual.score)
        yield generation
        survivors = generation[: plan.survivors]
        couples = pairwise(individual.chromosome for individual in survivors)
        newborn = [child for couple in couples for child in cross(*couple, rng=rng)]
        for index in mutants(len(newborn), plan, rng):
            newborn[index] = mutate(newborn[index], space, rng)
        # The last children are those of the weakest parents.
        for index in range(len(newborn) - round(plan.immigrants * len(newborn)), len(newborn)):
            newborn[index] = draw(space, rng)


def cross(first: Settings, second: Settings, *, rng: np.random.Generator) -> list[Settings]:
    """Two children that swap their parents' genes from a random point on."""
    tail = list(first)[rng.integers(len(first), endpoint=True) :]
    return [first | {g: second[g] for g in tail}, second | {g: first[g] for g in tail}]


def mutants(children: int, plan: Evolution, rng: np.random.Generator) -> list[int]:
    if plan.mutation_per == "child":
        return np.flatnonzero(rng.random(children) < plan.mutation_rate).tolist()
    return [int(rng.integers(children))] if children and rng.random() < plan.mutation_rate else []


def mutate(chromosome: Settings, space: Space, rng: np.random.Generator) -> Settings:
    gene = list(space)[rng.integers(len(space))]
    return chromosome | {gene: space[gene].draw(rng)}
