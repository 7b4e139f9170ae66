"""Standardising of features that may have missing values and outliers."""

import numpy as np
import pandas as pd

FURTHEST = 5  # standard deviations


class Standardiser:
    """Scales each column to mean 0 and standard deviation 1, optionally after ranking it.

    Unlike scikit-learn's `StandardScaler`, it uses the sample standard deviation, fills missing
    values with the mean, and clips outliers. A column that was constant in `x` becomes 0.
    """

    def __init__(self, x: np.ndarray, ranks: bool) -> None:
        self.sorted = [np.sort(column[~np.isnan(column)]) for column in x.T] if ranks else None
        shaped = pd.DataFrame(self._shaped(x))
        self.mean, spread = shaped.mean().to_numpy(), shaped.std().to_numpy()
        self.spread = np.where(spread > 1e-12 * np.abs(self.mean), spread, np.nan)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.nan_to_num((self._shaped(x) - self.mean) / self.spread).clip(-FURTHEST, FURTHEST)

    def _shaped(self, x: np.ndarray) -> np.ndarray:
        if self.sorted is None:
            return x
        ranks = [
            known.searchsorted(column, "left") + known.searchsorted(column, "right")
            for known, column in zip(self.sorted, x.T, strict=True)
        ]
        return np.where(np.isnan(x), np.nan, np.transpose(ranks))
