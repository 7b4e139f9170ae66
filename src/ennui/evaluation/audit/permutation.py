"""Tests of one null: once it is known who answers, the features say nothing about the moment.

Each person's answers are shifted in time, circularly, by a random amount. That keeps their
rate and their runs of like answers, and breaks only the link to what the phone measured.
"""

import numpy as np
import pandas as pd

from ennui.evaluation.folds import Fold
from ennui.models.standardise import Standardiser
from ennui.search.objectives import auc

AT_ONCE = 50  # permutations in memory


def circular_shifts(table: pd.DataFrame, count: int, rng: np.random.Generator) -> np.ndarray:
    """A column for each permutation: the row whose answer each row gets."""
    order = table.sort_values(["person", "time"], kind="stable").index.to_numpy()
    _, start, person, size = np.unique(
        pd.factorize(table["person"].to_numpy()[order])[0], True, True, True
    )
    shift = rng.integers(size[:, None], size=(len(size), count))[person]
    place = (np.arange(len(order)) - start[person])[:, None]
    source = np.empty((len(order), count), int)
    source[order] = order[start[person, None] + (place + shift) % size[person, None]]
    return source


def permutation_test(
    table: pd.DataFrame,
    x: np.ndarray,
    y: np.ndarray,
    scores: list[tuple[Fold, np.ndarray]],
    count: int,
    rng: np.random.Generator,
) -> dict[str, object]:
    """Two tests, each exact: refitting a fixed ridge model, and the given model fold by fold.

    A model that is not refitted has learnt from the other folds' true answers, so only one fold
    at a time is a valid test. Bonferroni's correction joins them.
    """
    habit = pd.Series(y).groupby(table["person"]).transform("mean").to_numpy()[:, None]
    folds = [(fold, score) for fold, score in scores if np.ptp(y[fold.test]) > 0]
    if not folds:
        return {}
    smoothers = [_ridge(x, fold) for fold, _ in folds]

    def aucs(labels: np.ndarray) -> np.ndarray:
        """By test, fold and column of labels."""
        return np.array(
            [
                [
                    _auc_by_column(labels[fold.test], s)
                    for s in (test @ (solve @ (labels - habit)[fold.train]), score[:, None])
                ]
                for (fold, score), (solve, test) in zip(folds, smoothers, strict=True)
            ]
        ).swapaxes(0, 1)

    sizes = np.diff([*range(0, count, AT_ONCE), count])
    found = np.concatenate(
        [aucs(y[:, None]), *(aucs(y[circular_shifts(table, n, rng)]) for n in sizes)], 2
    )
    ridge = found[0].mean(axis=0)
    return {
        "permutations": count,
        "ridge_auc": ridge[0],
        "ridge_null": ridge[1:].round(4).tolist(),
        "ridge_p": _p(ridge),
        "selected_p": min(1.0, len(folds) * min(map(_p, found[1]))),
    }


def _ridge(x: np.ndarray, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
    """From training labels to weights, and from weights to test scores."""
    standardise = Standardiser(x[fold.train], ranks=True)
    train, test = standardise(x[fold.train]), standardise(x[fold.test])
    return np.linalg.solve(train.T @ train + len(train) * np.eye(x.shape[1]), train.T), test


def _auc_by_column(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each column of labels. One column of scores serves them all."""
    columns = np.broadcast_arrays(labels.T, scores.T)
    return np.array([auc(y, score) for y, score in zip(*columns, strict=True)])


def _p(statistics: np.ndarray) -> float:
    """The first is the observed one, and counts among the rest."""
    return float((statistics >= statistics[0] - 1e-12).mean())
