"""Section 3.3.5: four ways to turn a rating into classes, and the SVM grid that compares them."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from ennui.models import get_family
from ennui.models.family import Split
from ennui.models.space import Settings, key

GENES = ["kernel", "degree", "C", "gamma"]


def binnings(rating: np.ndarray, scale: tuple[float, float]) -> dict[str, np.ndarray]:
    """Class labels from 0 up. A rating that lies on a cut belongs to the class above it."""
    return {
        "two_intervals": _equal_intervals(rating, scale, 2),
        "two_counts": _equal_counts(rating, 2),
        "three_intervals": _equal_intervals(rating, scale, 3),
        "three_counts": _equal_counts(rating, 3),
    }


def _equal_intervals(rating: np.ndarray, scale: tuple[float, float], classes: int) -> np.ndarray:
    low, high = scale
    return np.digitize(rating, low + (high - low) * np.arange(1, classes) / classes)


def _equal_counts(rating: np.ndarray, classes: int) -> np.ndarray:
    """The cuts between distinct ratings that give the least sum of squared class sizes."""
    values, counts = np.unique(rating, return_counts=True)
    if len(values) <= classes:
        return np.searchsorted(values, rating)
    below = np.cumsum(counts) - counts
    first = np.arange(1, len(values) - classes + 2)
    if classes == 2:
        cuts = first[:, None]
    else:
        # Given the first cut, the best second one is on either side of the middle of the rest.
        middle = np.searchsorted(below, (below[first] + len(rating)) / 2)
        second = np.clip([middle - 1, middle], first + 1, len(values) - 1)
        cuts = np.column_stack([np.tile(first, 2), second.ravel()])
    sizes = np.diff(below[cuts], prepend=0, append=len(rating))
    return np.digitize(rating, values[cuts[np.square(sizes).sum(axis=1).argmin()]])


def score_grid(
    x: np.ndarray,
    labels: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    grid: Mapping[str, Sequence[Any]],
    max_iter: int,
) -> pd.DataFrame:
    """The accuracy of every combination in the grid, on one fold of one binning."""
    rows = [dict(zip(GENES, row, strict=True)) for row in product(*(grid[g] for g in GENES))]
    gammas, effective = _named_gammas(x[train]), get_family("svm").effective
    models = [
        effective(row | {"gamma": gammas.get(row["gamma"], row["gamma"]), "max_iter": max_iter})
        for row in rows
    ]
    distinct = {key(model): model for model in models}
    predicted, converged = _one_versus_one([*distinct.values()], x[train], labels[train], x[test])
    scores = pd.DataFrame(
        {"accuracy": (predicted == labels[test]).mean(axis=1), "converged": converged},
        index=list(distinct),
    )
    table = pd.DataFrame([row | {"gamma": str(row["gamma"])} for row in rows])
    return table.join(scores.loc[[key(model) for model in models]].reset_index(drop=True))


def _named_gammas(x: np.ndarray) -> dict[str, float]:
    features, variance = x.shape[1], float(x.var())
    return {"scale": 1 / (features * variance) if variance else 1.0, "auto": 1 / features}


def _one_versus_one(
    models: Sequence[Settings], x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each model's test labels and convergence. As in SVC, a tied vote goes to the lowest class."""
    classes, y = np.unique(y_train, return_inverse=True)
    votes = np.zeros((len(classes), len(models), len(x_test)), int)
    converged = np.ones(len(models), bool)
    for lower, upper in combinations(range(len(classes)), 2):
        pair = (y == lower) | (y == upper)
        split = Split(x_train[pair], (y[pair] == upper).astype(int), x_test, seed=0)
        predictions = [only for (only,) in get_family("svm").batch(models, [split])]
        upper_wins = np.array([prediction.score > 0.5 for prediction in predictions])
        votes[upper] += upper_wins
        votes[lower] += ~upper_wins
        converged &= [prediction.converged for prediction in predictions]
    return classes[votes.argmax(axis=0)], converged
