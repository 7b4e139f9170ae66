"""The marginal likelihood of a next-state network. `dag[i, j]` is 1 if gene i drives gene j.

A gene's next value is a linear regression on its parents' present values, with one set of weights
for all replicates. With Zellner's g-prior on the p weights, g = n, flat priors on the intercept and
the log variance, and n steps, the evidence against having no parent is

    (1 + g) ** ((n - 1 - p) / 2) * (1 + g * (1 - R²)) ** (-(n - 1) / 2).

With `own_past`, the gene's own present value joins the intercept: n - 1 becomes n - 2, and R² is
of what that leaves. A network's evidence is the product over its genes.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit

from ennui.companions.genes.settings import DEFAULTS
from ennui.core.errors import InputError, suggest

MOST_GENES = 300
COLLINEAR = 1e-10


class Problem(NamedTuple):
    moments: np.ndarray  # the correlations of the present values, then of the next
    steps: int
    allowed: np.ndarray  # the edges
    most_parents: int
    own_past: bool


def transitions(series: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The present and the next values. No step spans two replicates, or uses a row with a gap."""
    series = series.sort_index()
    replicate, whole = series.index.get_level_values(0), series.notna().all(axis=1).to_numpy()
    follows = (replicate[1:] == replicate[:-1]) & whole[1:] & whole[:-1]
    return series[:-1][follows], series[1:][follows]


def fewest_steps(most_parents: int) -> int:
    """The time steps that a regression on so many parents needs."""
    return most_parents + 4


def problem(
    series: pd.DataFrame,
    forbidden: Iterable[tuple[str, str]] = (),
    most_parents: int = DEFAULTS.most_parents,
    own_past: bool = False,
) -> Problem:
    genes, (now, then) = series.columns, transitions(series)
    if not 2 <= len(genes) <= MOST_GENES:
        raise InputError(f"A network needs 2 to {MOST_GENES} genes, and there are {len(genes):,}.")
    if len(now) < (needed := fewest_steps(most_parents)):
        raise InputError(
            f"There are {len(now)} whole steps in time, and {most_parents} parents need "
            f"{needed}. Add replicates, or drop the genes with gaps."
        )
    allowed = ~np.eye(len(genes), dtype=bool)
    for edge in forbidden:
        if unknown := [gene for gene in edge if gene not in genes]:
            raise InputError(f"There is no gene {unknown[0]!r}. {suggest(unknown[0], genes)}")
        allowed[genes.get_loc(edge[0]), genes.get_loc(edge[1])] = False
    values = np.hstack([now, then])
    moves = np.ptp(values, axis=0) > 0
    scaled = (values - values.mean(axis=0)) * moves / np.where(moves, values.std(axis=0), 1)
    allowed &= np.outer(*moves.reshape(2, -1))
    return Problem(scaled.T @ scaled / len(values), len(values), allowed, most_parents, own_past)


@njit(cache=True)
def local_score(task: Problem, dag: np.ndarray, child: int) -> float:
    """The log evidence for one gene's parents, by Gaussian elimination on the correlations."""
    genes, own = len(dag), int(task.own_past)
    parents = np.flatnonzero(dag[:, child])
    if not len(parents):
        return 0.0
    order = np.full(own + len(parents) + 1, child)
    order[own:-1], order[-1] = parents, genes + child
    left = np.empty((len(order), len(order)))
    for i, j in np.ndindex(left.shape):
        left[i, j] = task.moments[order[i], order[j]]
    whole = 1.0
    for k in range(len(order) - 1):
        if left[k, k] > COLLINEAR:
            for i in range(k + 1, len(order)):
                for j in range(i, len(order)):
                    left[i, j] -= left[k, i] * left[k, j] / left[k, k]
        if k < own:
            whole = left[-1, -1]
    unexplained = max(left[-1, -1], 0) / whole if whole > COLLINEAR else 1.0
    g, free = task.steps, task.steps - 1 - own
    return (free - len(parents)) / 2 * np.log1p(g) - free / 2 * np.log1p(g * unexplained)


@njit(cache=True)
def log_evidence(task: Problem, dags: np.ndarray) -> np.ndarray:
    total = np.zeros(len(dags))
    for number, child in np.ndindex(dags.shape[:2]):
        total[number] += local_score(task, dags[number], child)
    return total
