"""Finding and breaking cycles, and averaging over networks."""

import numpy as np
from numba import njit

from ennui.companions.genes.score import Problem

NEGLIGIBLE = 25  # a network this far below the best, in log evidence, weighs under 1e-10 of it


@njit(cache=True)
def cycle(dag: np.ndarray) -> np.ndarray:
    """The genes of one cycle, each a child of the next, or none."""
    waiting = np.zeros(len(dag), np.int64)  # parents that are not yet known to be outside a cycle
    for parents in dag:
        waiting += parents
    ready = [gene for gene in range(len(dag)) if waiting[gene] == 0]
    while ready:
        gene = ready.pop()
        for child in range(len(dag)):
            if dag[gene, child]:
                waiting[child] -= 1
                if waiting[child] == 0:
                    ready.append(child)
    # Every gene that is left has a parent that is left, so going up must come round.
    path, place, gene = np.empty(len(dag), np.int64), np.full(len(dag), -1), int(waiting.argmax())
    length = 0
    while waiting[gene] and place[gene] < 0:
        path[length], place[gene], length = gene, length, length + 1
        gene = int((dag[:, gene] & (waiting > 0)).argmax())
    return path[max(0, place[gene]) : length]


@njit(cache=True)
def repair(task: Problem, dags: np.ndarray, rng: np.random.Generator) -> None:
    """Drop random parents of a gene with too many, and a random edge of each cycle."""
    for dag in dags:
        for child in range(len(dag)):
            while dag[:, child].sum() > task.most_parents:
                parents = np.flatnonzero(dag[:, child])
                dag[parents[int(rng.random() * len(parents))], child] = False
        genes = cycle(dag)
        while len(genes):
            at = int(rng.random() * len(genes))
            dag[genes[(at + 1) % len(genes)], genes[at]] = False
            genes = cycle(dag)


class EdgeAverage:
    """Edge probabilities over distinct networks, each weighed by its evidence."""

    def __init__(self, genes: int) -> None:
        self.edges, self.total, self.best = np.zeros((genes, genes)), 0.0, -np.inf
        self.seen: set[bytes] = set()

    def add(self, dags: np.ndarray, evidence: np.ndarray) -> None:
        best = max(self.best, evidence.max(initial=-np.inf))
        new = [n for n in np.flatnonzero(evidence > best - NEGLIGIBLE) if self._is_new(dags[n])]
        kept, weights = np.exp(self.best - best), np.exp(evidence[new] - best)
        self.edges = kept * self.edges + np.tensordot(weights, dags[new], 1)
        self.total, self.best = kept * self.total + weights.sum(), best

    def probabilities(self) -> np.ndarray:
        return (self.edges / self.total).clip(0, 1)

    def _is_new(self, dag: np.ndarray) -> bool:
        before = len(self.seen)
        self.seen.add(np.flatnonzero(dag).astype(np.int32).tobytes())
        return len(self.seen) > before
