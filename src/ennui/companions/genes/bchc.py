"""BCHC: a genetic algorithm over networks, on the plan of Eshelman's CHC."""

import numpy as np

from ennui.companions.genes.dags import EdgeAverage, repair
from ennui.companions.genes.score import Problem, log_evidence

FEWEST_CHILDREN = 0.1  # as a share of the survivors
MUTATION_RATE = 0.35  # the share of the best network's edges that a mutation replaces


def search(
    task: Problem, rng: np.random.Generator, population: int, generations: int
) -> EdgeAverage:
    """Average over the networks that the genetic algorithm meets.

    Only parents whose distance passes a threshold breed, and the best of parents and children
    survive, one for each score. A generation with few surviving children halves the threshold.
    At 0 the population has stagnated, and all but the best become mutants of it.
    """
    genes, average = len(task.allowed), EdgeAverage(len(task.allowed))

    def evaluate(dags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        repair(task, dags, rng)
        average.add(dags, evidence := log_evidence(task, dags))
        return dags, evidence

    def random_edges(count: float, networks: int) -> np.ndarray:
        chance = min(0.5, count / max(1, task.allowed.sum()))
        return (rng.random((networks, genes, genes)) < chance) & task.allowed

    dags, evidence = evaluate(random_edges(genes * task.most_parents, population))
    threshold = _initial_threshold(dags)
    for _ in range(generations):
        children, own = evaluate(_crossover(dags[rng.permutation(len(dags))], threshold, rng))
        everyone, theirs = np.concatenate([dags, children]), np.r_[evidence, own]
        distinct = np.unique(-theirs, return_index=True)[1][:population]
        if (distinct >= len(dags)).mean() < FEWEST_CHILDREN:
            threshold //= 2
        dags, evidence = everyone[distinct], theirs[distinct]
        if threshold < 1:
            kept = dags[0] & (rng.random((population, genes, genes)) >= MUTATION_RATE)
            mutants = kept | random_edges(max(2, MUTATION_RATE * dags[0].sum()), population)
            mutants[0] = dags[0]
            dags, evidence = evaluate(mutants)
            threshold = _initial_threshold(dags)
    return average


def _initial_threshold(dags: np.ndarray) -> int:
    """A quarter of the mean Hamming distance between two networks."""
    return int((dags ^ np.roll(dags, 1, axis=0)).sum() / len(dags) / 4)


def _crossover(parents: np.ndarray, threshold: int, rng: np.random.Generator) -> np.ndarray:
    """Uniform crossover of the pairs whose distance is over twice the threshold."""
    one, other = parents[: len(parents) - 1 : 2], parents[1::2]
    breed = (one ^ other).sum(axis=(1, 2)) > 2 * threshold
    swapped = (one ^ other)[breed]
    swapped[swapped] = rng.random(swapped.sum()) < 0.5
    return np.concatenate([one[breed] ^ swapped, other[breed] ^ swapped])
