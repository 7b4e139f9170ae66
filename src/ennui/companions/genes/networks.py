"""From time courses to a score for each edge."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from ennui.companions.genes import bchc, metropolis
from ennui.companions.genes.score import problem, transitions
from ennui.companions.genes.settings import DEFAULTS
from ennui.core.errors import InputError, suggest

METHODS = ["bchc", "metropolis"]


class Network(NamedTuple):
    """The tables have a row for each parent and a column for each child."""

    probabilities: pd.DataFrame  # over the distinct networks that the search met
    log_evidence: float  # of the best, against a network with no edge
    visits: pd.DataFrame | None  # the share of its time that Metropolis-Hastings had each edge

    def edges(self, least: float = DEFAULTS.shown) -> pd.DataFrame:
        """The edges with a probability of `least` or more, the likeliest first."""
        found = self.probabilities.stack().rename_axis(["parent", "child"])
        return found[found >= least].sort_values(ascending=False).reset_index(name="probability")


def infer(
    series: pd.DataFrame,
    method: str = "bchc",
    forbidden: Iterable[tuple[str, str]] = (),
    most_parents: int = DEFAULTS.most_parents,
    own_past: bool = False,
    seed: int = 0,
    *,
    population: int = DEFAULTS.bchc.population,
    generations: int = DEFAULTS.bchc.generations,
    steps: int = DEFAULTS.metropolis.steps,
) -> Network:
    """Estimate the probability that each gene drives each other one.

    `series` is as `read_series` gives it. `method` is "bchc", with its `population` and
    `generations`, or "metropolis", with its `steps`. `forbidden` lists edges as (parent, child).
    With `own_past`, a gene's next value may also depend on its own present one.

    >>> infer(read_series("courses.csv"), forbidden=[("G1", "G2")]).edges()
    """
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. {suggest(method, METHODS)}")
    task, rng = problem(series, forbidden, most_parents, own_past), np.random.default_rng(seed)
    if method == "bchc":
        average, visits = bchc.search(task, rng, population, generations), None
    else:
        average, shares = metropolis.search(task, rng, steps)
        visits = _square(shares, series)
    return Network(_square(average.probabilities(), series), float(average.best), visits)


def lagged_correlation(series: pd.DataFrame) -> pd.DataFrame:
    genes = series.shape[1]
    return _square(np.abs(problem(series, most_parents=1).moments[:genes, genes:]), series)


def tree_importance(series: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Each gene's share in predicting another's next value, with that one's own past left aside."""
    now, then = (table.to_numpy() for table in transitions(series))
    trees = ExtraTreesRegressor(100, max_features="sqrt", random_state=seed)
    shares = np.transpose([trees.fit(now, target).feature_importances_ for target in then.T])
    np.fill_diagonal(shares, 0)
    return _square(shares / shares.sum(axis=0).clip(1e-12), series)


def _square(values: np.ndarray, series: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(values, series.columns, series.columns)
