"""Logistic regression with an intercept for each person, on features that may have gaps.

Without these intercepts, a feature that tells people apart is credited with their habits.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit

MOST_STEPS, TOLERANCE, LONGEST_STEP = 50, 1e-6, 4.0


@dataclass(frozen=True)
class Fit:
    weights: np.ndarray  # the first is the common intercept
    offsets: pd.Series  # by person
    converged: bool = True

    def log_odds(self, x: np.ndarray, people: np.ndarray | None) -> np.ndarray:
        """A person who was not in training has an offset of 0."""
        own = 0 if people is None else self.offsets.reindex(people, fill_value=0).to_numpy()
        return self.weights[0] + x @ self.weights[1:] + own


class Mixed:
    """Training labels and their people. `spread` is the deviation of people's offsets."""

    def __init__(self, y: np.ndarray, people: np.ndarray | None, spread: float) -> None:
        self.y, self.pull = y, 1 / spread**2
        self.person, self.names = pd.factorize(np.zeros(len(y)) if people is None else people)
        self.sums = csr_array((np.ones(len(y)), (self.person, np.arange(len(y)))))

    def fit(self, x: np.ndarray, ridge: np.ndarray, start: Fit | None = None) -> Fit:
        """Newton's method. The offsets' block of the Hessian is diagonal, and is eliminated."""
        design, ridge = np.column_stack([np.ones(len(x)), x]), np.r_[1e-6, ridge]
        weights, offsets = np.zeros(len(ridge)), np.zeros(len(self.names))
        if start:
            weights[: len(start.weights)], offsets = start.weights, start.offsets.to_numpy()
        for _ in range(MOST_STEPS):
            p = expit(design @ weights + offsets[self.person])
            residual, variance = self.y - p, p * (1 - p)
            weighted = design * variance[:, None]
            cross, own = self.sums @ weighted, self.sums @ variance + self.pull
            alone = (self.sums @ residual - self.pull * offsets) / own
            hessian = design.T @ weighted + np.diag(ridge) - cross.T @ (cross / own[:, None])
            step = np.linalg.solve(hessian, design.T @ residual - ridge * weights - cross.T @ alone)
            shift = alone - cross @ step / own
            length = np.abs(design @ step + shift[self.person]).max()
            share = LONGEST_STEP / max(length, LONGEST_STEP)
            weights, offsets = weights + share * step, offsets + share * shift
            if length < TOLERANCE:
                break
        return Fit(weights, pd.Series(offsets, self.names), bool(length < TOLERANCE))
