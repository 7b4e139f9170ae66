"""Penalised logistic regression by proximal Newton steps, with a free intercept.

Each step minimises a quadratic model of the loss plus the penalty, as glmnet does.
"""

import numpy as np
from numba import njit
from scipy.special import expit

TOLERANCE = 1e-8  # on the slope of the objective, with the loss as a weighted mean
MAX_STEPS = 100
SWEEPS = 30
DAMPING = 1e-12  # keeps the Hessian invertible when columns are constant or repeated
ROUNDING = 1e-14


class Logit:
    """One training set, to be fitted under many penalties or weights.

    A solution holds a coefficient for each feature, then the intercept of the centred features.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self.centre = x.mean(axis=0)
        self.design = np.asfortranarray(np.column_stack([x - self.centre, np.ones(len(x))]))
        self.sign = 2.0 * y - 1

    def log_odds(self, solution: np.ndarray, x: np.ndarray) -> np.ndarray:
        return (x - self.centre) @ solution[:-1] + solution[-1]

    def fit(
        self, C: float, l1_ratio: float, weights: np.ndarray, start: np.ndarray | None = None
    ) -> tuple[np.ndarray, bool]:
        """The minimum of scikit-learn's objective, and whether it was reached."""
        share = weights / weights.sum()
        strength = np.append(np.full(len(self.centre), 1 / (C * weights.sum())), 0)
        l1, l2 = l1_ratio * strength, (1 - l1_ratio) * strength

        def evaluate(solution: np.ndarray) -> tuple[float, np.ndarray]:
            margin = self.sign * (self.design @ solution)
            loss = np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)
            return share @ loss + l1 @ np.abs(solution) + l2 @ solution**2 / 2, margin

        solution = np.zeros(len(strength)) if start is None else start
        objective, margin = evaluate(solution)
        for _ in range(MAX_STEPS):
            miss = expit(-margin)
            gradient = l2 * solution - (share * self.sign * miss) @ self.design
            slope = _steepest_slope(gradient, solution, l1)
            if slope < TOLERANCE:
                return solution, True
            scaled = self.design * np.sqrt(share * miss * (1 - miss))[:, None]
            hessian = scaled.T @ scaled + np.diag(l2 + DAMPING)
            if l1_ratio:
                step = _lasso(hessian, gradient, solution, l1, slope / 100) - solution
            else:
                step = -np.linalg.solve(hessian, gradient)
            while (trial := evaluate(solution + step))[0] > objective + ROUNDING:
                step /= 2
            solution, (objective, margin) = solution + step, trial
        return solution, False


def _lasso(
    hessian: np.ndarray, gradient: np.ndarray, start: np.ndarray, l1: np.ndarray, tolerance: float
) -> np.ndarray:
    """The minimum of the quadratic model around `start`, plus the L1 penalty.

    Coordinate descent finds which coefficients are not zero. It crawls where columns are nearly
    collinear, so it alternates with solving for those coefficients together.
    """
    solution = start.copy()
    for _ in range(MAX_STEPS):
        here = gradient + hessian @ (solution - start)
        _descend(hessian, here, solution, l1)
        if _steepest_slope(here, solution, l1) < tolerance:
            break
        _solve_within_signs(hessian, here + np.sign(solution) * l1, solution)
    return solution


def _solve_within_signs(hessian: np.ndarray, slope: np.ndarray, solution: np.ndarray) -> None:
    """Move `solution` to the minimum that its signs allow, leaving at zero whatever gets there."""
    while len(active := np.flatnonzero(solution)):
        step = -np.linalg.solve(hessian[active][:, active], slope[active])
        overshoot = -step / solution[active]
        if overshoot.max() <= 1:
            solution[active] += step
            return
        solution[active] += step / overshoot.max()
        solution[active[overshoot.argmax()]] = 0
        slope = slope * (1 - 1 / overshoot.max())


@njit(cache=True, nogil=True)
def _steepest_slope(gradient: np.ndarray, solution: np.ndarray, l1: np.ndarray) -> float:
    """How fast the objective can fall along one coordinate: 0 at the optimum."""
    steepest = 0.0
    for j in range(len(solution)):
        if solution[j] == 0:
            steepest = max(steepest, abs(gradient[j]) - l1[j])
        else:
            steepest = max(steepest, abs(gradient[j] + np.sign(solution[j]) * l1[j]))
    return steepest


@njit(cache=True, nogil=True)
def _descend(
    hessian: np.ndarray, gradient: np.ndarray, solution: np.ndarray, l1: np.ndarray
) -> None:
    """Sweeps of coordinate descent, which update `solution` and `gradient` in place."""
    for _ in range(SWEEPS):
        for j in range(len(solution)):
            pull = hessian[j, j] * solution[j] - gradient[j]
            value = np.sign(pull) * max(abs(pull) - l1[j], 0.0) / hessian[j, j]
            change, solution[j] = value - solution[j], value
            if change != 0:
                for k in range(len(solution)):
                    gradient[k] += change * hessian[j, k]
