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
    # Two ways to try enough distinct models, where most children would repeat one:
    novel: int = 0  # until so many are tried, a child that repeats one mutates until it is new
    distinct: int = 0  # random newcomers join the last generation until so many are tried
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

    def joined(elders: list[Individual], newborn: list[Settings]) -> list[Individual]:
        generation = [*elders, *map(Individual, newborn, score(newborn) if newborn else [])]
        return sorted(generation, key=lambda individual: -individual.score)

    newborn = [draw(space, rng) for _ in range(plan.population)]
    for number in range(1, plan.generations + 1):
        generation = joined(survivors, list(map(unseen, newborn)))
        survivors = generation[: plan.survivors]
        newborn = breed(survivors, space, plan, rng)
        if number == plan.generations:
            generation = joined(generation, newcomers(space, seen, plan.distinct, rng, model))
        yield generation


def breed(
    parents: list[Individual], space: Space, plan: Evolution, rng: np.random.Generator
) -> list[Settings]:
    couples = pairwise(parent.chromosome for parent in parents)
    children = [child for couple in couples for child in cross(*couple, rng=rng)]
    for index in mutants(len(children), plan, rng):
        children[index] = mutate(children[index], space, rng)
    # The last children are those of the weakest parents.
    for index in range(len(children) - round(plan.immigrants * len(children)), len(children)):
        children[index] = draw(space, rng)
    return children


def newcomers(
    space: Space,
    seen: set[Hashable],
    distinct: int,
    rng: np.random.Generator,
    model: Callable[[Settings], Hashable],
) -> list[Settings]:
    """Random chromosomes that bring the distinct models up to a number, if so many exist."""
    found: dict[Hashable, Settings] = {}
    for _ in range(distinct * TRIES):
        if len(seen) + len(found) >= distinct:
            break
        chromosome = draw(space, rng)
        if (name := model(chromosome)) not in seen:
            found[name] = chromosome
    return list(found.values())


def cross(first: Settings, second: Settings, *, rng: np.random.Generator) -> list[Settings]:
    """Two children that swap their parents' genes from a random point on."""
    tail = list(first)[rng.integers(len(first), endpoint=True) :]
    return [first | {g: second[g] for g in tail}, second | {g: first[g] for g in tail}]


def mutants(children: int, plan: Evolution, rng: np.random.Generator) -> list[int]:
    if plan.mutation_per == "child":
        return np.flatnonzero(rng.random(children) < plan.mutation_rate).tolist()
    return [int(rng.integers(children))] if children and rng.random() < plan.mutation_rate else []


def mutate(chromosome: Settings, space: Space, rng: np.random.Generator) -> Settings:
    if not space:
        return chromosome
    gene = list(space)[rng.integers(len(space))]
    return chromosome | {gene: space[gene].draw(rng)}
