"""libsvm's solver for a two-class SVM, in loops that the compiler can vectorise.

This is sequential minimal optimisation with second-order selection (Fan, Chen and Lin, 2005),
without shrinking. It keeps libsvm's precision and its rule for ties, and so takes the same
steps. That matters for the sigmoid kernel, which has several local optima, and for capped fits.
"""

import numpy as np
from numba import njit

TOLERANCE = 1e-3
LEAST_CURVATURE = 1e-12
MAGNITUDE_BITS = 2**63 - 1

compiled = njit(cache=True, nogil=True, error_model="numpy")


def solve(
    kernel: np.ndarray, diagonal: np.ndarray, sign: np.ndarray, cost: np.ndarray, max_iter: int
) -> tuple[np.ndarray, float, np.ndarray, bool]:
    """Signed dual coefficients, intercept, training decision values, and whether it converged.

    `kernel` is float32 and `diagonal` its diagonal in float64. `sign` is +1 or -1 for each row,
    and `cost` is C times the row's weight.
    """
    low, high = np.minimum(sign * cost, 0), np.maximum(sign * cost, 0)
    dual, residual = np.zeros(len(sign)), sign.copy()
    converged = _optimise(kernel, diagonal, low, high, dual, residual, max_iter)
    intercept = _intercept(residual, can_rise=dual < high, can_fall=dual > low)
    return dual, intercept, sign - residual + intercept, converged


def _intercept(residual: np.ndarray, can_rise: np.ndarray, can_fall: np.ndarray) -> float:
    on_margin = can_rise & can_fall
    if on_margin.any():
        return residual[on_margin].mean()
    return (residual[can_rise].max() + residual[can_fall].min()) / 2


@compiled
def _optimise(
    kernel: np.ndarray,
    diagonal: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    max_iter: int,
) -> bool:
    """Update `dual` and `residual` in place, one pair of rows at a time."""
    rows = len(dual)
    merit = np.empty(rows)
    for _ in range(max_iter):
        for t in range(rows):
            value = residual[t]
            merit[t] = value if dual[t] < high[t] else -np.inf
        i = _last_argmax(merit)

        top, own, row_i, violations = merit[i], diagonal[i], kernel[i], 0
        for t in range(rows):
            gap = top - residual[t]
            gap = gap if (gap > 0) & (dual[t] > low[t]) else 0.0
            violations += gap >= TOLERANCE
            merit[t] = gap * gap / _curvature(own, diagonal[t], row_i[t])
        if violations == 0:
            return True
        j = _last_argmax(merit)

        step = (top - residual[j]) / _curvature(own, diagonal[j], row_i[j])
        new_i, new_j, total = dual[i] + step, dual[j] - step, dual[i] + dual[j]
        if new_i > high[i]:
            new_i, new_j = high[i], total - high[i]
        if new_j < low[j]:
            new_i, new_j = total - low[j], low[j]

        change_i, change_j, row_j = new_i - dual[i], new_j - dual[j], kernel[j]
        dual[i], dual[j] = new_i, new_j
        for t in range(rows):
            residual[t] -= row_i[t] * change_i + row_j[t] * change_j
    return False


@compiled
def _curvature(first: float, second: float, between: float) -> float:
    curvature = first + second - 2.0 * between
    return curvature if curvature > 0 else LEAST_CURVATURE


@compiled
def _last_argmax(values: np.ndarray) -> int:
    """Compares the floats' bits as integers, because only an integer maximum is vectorised."""
    bits = values.view(np.int64)
    best = -MAGNITUDE_BITS
    for t in range(len(bits)):
        best = max(best, _in_order(bits[t]))
    wanted, last = _in_order(best), 0
    for t in range(len(bits)):
        last = max(last, t if bits[t] == wanted else 0)
    return last


@compiled
def _in_order(bits: int) -> int:
    """Reverses the negative floats, whose bits grow as they fall. It is its own inverse."""
    return bits ^ ((bits >> 63) & MAGNITUDE_BITS)
