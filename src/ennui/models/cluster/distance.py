"""The distance in the compiled clustering solvers."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, fastmath=True)
def squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    """Over the length of `a`."""
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - b[i]) ** 2
    return total
