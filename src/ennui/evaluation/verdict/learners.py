"""The models. Each is fitted once, and predicts with every setting that tuning may choose."""

from functools import partial
from itertools import pairwise

import numpy as np
import xgboost
from scipy.special import ndtri

PENALTIES = 12
MOST_PRODUCTS = 10
ROUNDS = np.array([3, 6, 14, 30, 70])
FEW_ROWS = 2000  # which never need the last of those
BOOSTING = {
    "max_depth": 3,
    "eta": 0.17,
    "min_child_weight": 20,
    "lambda": 20,
    "max_bin": 32,
    "base_score": 0,
    "nthread": 1,
}


def ridge(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A column of predictions for each penalty. `x` and `y` are centred."""
    rows, width = x.shape
    penalties = np.geomspace(3 * rows + 30 * width, 1, PENALTIES)
    if width <= rows:
        values, vectors = np.linalg.eigh(x.T @ x)
        return new @ (vectors @ ((vectors.T @ (x.T @ y))[:, None] / (values[:, None] + penalties)))
    values, vectors = np.linalg.eigh(x @ x.T)
    return new @ (x.T @ (vectors @ ((vectors.T @ y)[:, None] / (values[:, None] + penalties))))


def linear(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Ridge regression, for many weak effects, and adaptive ridge, for a few strong ones.

    The second penalises a feature less the more it correlates with the rating.
    """
    weight = (x.T @ y) ** 2 / ((x**2).sum(axis=0) + 1)
    weight /= np.sqrt(np.mean(weight**2)) or 1
    return np.hstack([ridge(x, y, new), ridge(x * weight, y, new * weight)])


def with_products(x: np.ndarray, y: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Add the squares and products of columns that predict `y` beyond doubt, as trees find few.

    Each has a score test on the training rows, at a family-wise error rate of 5%.
    """
    seen = x[train] - x[train].mean(axis=0)
    scaled = seen * y[:, None]
    z = np.triu(np.abs(scaled.T @ seen) / np.sqrt((scaled**2).T @ seen**2 + 1e-12))
    first, second = np.nonzero(z > -ndtri(0.05 / (len(z) * (len(z) + 1))))
    best = np.argsort(-z[first, second], kind="stable")[:MOST_PRODUCTS]
    products = x[:, first[best]] * x[:, second[best]]
    products -= products[train].mean(axis=0)
    return np.hstack([x, products / np.maximum(products[train].std(axis=0), 0.1)])


def boosted_trees(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A column of predictions for each number of rounds. `y` is centred."""
    spread = y.std() or 1
    binned = partial(xgboost.QuantileDMatrix, max_bin=BOOSTING["max_bin"], nthread=1)
    # On a large table, finding the bins would take longer than boosting. A sample finds them too.
    data = binned(
        x, y / spread, ref=binned(x[::step]) if (step := len(x) // FEW_ROWS) > 1 else None
    )
    booster, new = xgboost.Booster(BOOSTING, [data]), np.ascontiguousarray(new, np.float32)
    rounds = ROUNDS.clip(max=ROUNDS[-2 if len(x) < FEW_ROWS else -1]).tolist()
    for number in range(rounds[-1]):
        booster.update(data, number)
    steps = [
        booster.inplace_predict(new, iteration_range=(a, b)) if a < b else np.zeros(len(new))
        for a, b in pairwise([0, *rounds])
    ]
    return spread * np.cumsum(steps, axis=0, dtype=float).T
