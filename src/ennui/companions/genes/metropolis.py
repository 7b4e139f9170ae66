"""Metropolis-Hastings over networks, with a uniform prior."""

import numpy as np
from numba import njit

from ennui.companions.genes.dags import NEGLIGIBLE, EdgeAverage, cycle
from ennui.companions.genes.score import Problem, local_score

STRETCH = 2_000  # steps in one call of the compiled chain, which bounds the memory
BURN_IN = 0.2  # of the steps, whose visits do not count


def search(task: Problem, rng: np.random.Generator, steps: int) -> tuple[EdgeAverage, np.ndarray]:
    """The average over the distinct networks that it met, and each edge's share of its time."""
    genes = len(task.allowed)
    dag, average, visits = (
        np.zeros((genes, genes), bool),
        EdgeAverage(genes),
        np.zeros((genes, genes)),
    )
    met, evidence = np.empty((STRETCH, genes, genes), bool), np.empty(STRETCH)
    average.add(dag[None], np.zeros(1))
    stretches = -(-steps // STRETCH)
    warm = int(BURN_IN * stretches)
    for stretch in range(stretches):
        count, own = _run_chain(task, dag, rng, average.best - NEGLIGIBLE, met, evidence)
        average.add(met[:count], evidence[:count])
        visits += own * (stretch >= warm)
    return average, visits / (stretches - warm)


@njit  # not cached: Numba would miss a change in the files that it calls
def _run_chain(
    task: Problem,
    dag: np.ndarray,
    rng: np.random.Generator,
    floor: float,
    met: np.ndarray,
    evidence: np.ndarray,
) -> tuple[int, np.ndarray]:
    """Advance `dag` in place, and store each accepted state with evidence over `floor` in `met`."""
    genes, count = len(dag), 0
    local_scores = np.array([local_score(task, dag, child) for child in range(genes)])
    time = dag * float(len(met))  # as if every edge stayed; a change corrects the rest
    for step in range(len(met)):
        edges = _propose(dag, rng)
        (_, first), (_, last) = edges[0], edges[-1]
        fits = True
        for parent, child in edges:
            dag[parent, child] ^= True
            fits &= task.allowed[parent, child]
        fits &= max(dag[:, first].sum(), dag[:, last].sum()) <= task.most_parents
        if fits:
            one, other = local_score(task, dag, first), local_score(task, dag, last)
            gain = one - local_scores[first] + (other - local_scores[last]) * (first != last)
            if np.log(rng.random()) < gain and not len(cycle(dag)):
                local_scores[first], local_scores[last] = one, other
                for parent, child in edges:
                    time[parent, child] += (len(met) - step) * (2 * dag[parent, child] - 1)
                if local_scores.sum() > floor:
                    met[count], evidence[count] = dag, local_scores.sum()
                    count += 1
                continue
        for parent, child in edges:
            dag[parent, child] ^= True
    return count, time / len(met)


@njit(cache=True)
def _propose(dag: np.ndarray, rng: np.random.Generator) -> list[tuple[int, int]]:
    """The edges to flip: one, a reversed pair, or an old parent and a new one.

    Each move is as likely as its undoing. One that does not apply is the loop, which is refused.
    """
    parent, child = int(rng.random() * len(dag)), int(rng.random() * len(dag))
    move, parents = rng.random(), np.flatnonzero(dag[:, child])
    if move < 0.6:
        return [(parent, child)]
    if move < 0.7 and dag[parent, child] != dag[child, parent]:
        return [(parent, child), (child, parent)]
    if move >= 0.7 and len(parents) and not dag[parent, child]:
        return [(parent, child), (parents[int(rng.random() * len(parents))], child)]
    return [(child, child)]
