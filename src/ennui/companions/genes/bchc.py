"""BCHC: a genetic algorithm over networks, on the plan of Eshelman's CHC."""

import numpy as np

from ennui.companions.genes.dags import Average, repair
from ennui.companions.genes.score import Problem, log_evidence

FEW = 0.1  # of the survivors
UPHEAVAL = 0.35  # of the best network's edges: how many a mutation drops, and about as many it adds


def search(
    task: Problem, rng: np.random.Generator, population: int = 200, generations: int = 250
) -> Average:
    """Only dissimilar parents breed, and the best of both generations survive, one for each score.

    A generation with few surviving children halves the bar for breeding. When no bar is left, the
    population has stagnated, and all but the best become mutants of it.
    """
    genes, average = len(task.allowed), Average(len(task.allowed))

    def born(dags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        repair(task, dags, rng)
        average.add(dags, evidence := log_evidence(task, dags))
        return dags, evidence

    def random_edges(count: float, networks: int) -> np.ndarray:
        chance = min(0.5, count / max(1, task.allowed.sum()))
        return (rng.random((networks, genes, genes)) < chance) & task.allowed

    dags, evidence = born(random_edges(genes * task.most_parents, population))
    bar = _first_bar(dags)
    for _ in range(generations):
        children, own = born(_cross(dags[rng.permutation(len(dags))], bar, rng))
        everyone, theirs = np.concatenate([dags, children]), np.r_[evidence, own]
        distinct = np.unique(-theirs, return_index=True)[1][:population]
        if (distinct >= len(dags)).mean() < FEW:
            bar //= 2
        dags, evidence = everyone[distinct], theirs[distinct]
        if bar < 1:
            kept = dags[0] & (rng.random((population, genes, genes)) >= UPHEAVAL)
            mutants = kept | random_edges(max(2, UPHEAVAL * dags[0].sum()), population)
            mutants[0] = dags[0]
            dags, evidence = born(mutants)
            bar = _first_bar(dags)
    return average


def _first_bar(dags: np.ndarray) -> int:
    """A quarter of the usual distance between two of them."""
    return int((dags ^ np.roll(dags, 1, axis=0)).sum() / len(dags) / 4)


def _cross(parents: np.ndarray, bar: int, rng: np.random.Generator) -> np.ndarray:
    """Pairs that differ in over twice the bar's edges swap each of those with even chance."""
    one, other = parents[: len(parents) - 1 : 2], parents[1::2]
    breed = (one ^ other).sum(axis=(1, 2)) > 2 * bar
    swapped = (one ^ other)[breed]
    swapped[swapped] = rng.random(swapped.sum()) < 0.5
    return np.concatenate([one[breed] ^ swapped, other[breed] ^ swapped])
