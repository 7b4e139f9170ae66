"""The four kernels of an SVM, from dot products that every kernel and setting can share."""

import numpy as np

from ennui.models.space import Settings

BLOCK_ROWS = 32  # few enough that the intermediate arrays stay in the processor's cache


class DotProducts:
    """Dot products between each of `rows` and each of `columns`."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray) -> None:
        self.dots = rows @ columns.T
        self.row_squares = np.square(rows).sum(axis=1, keepdims=True)
        self.column_squares = np.square(columns).sum(axis=1)

    def kernel(self, settings: Settings, dtype: type = np.float64) -> np.ndarray:
        matrix: np.ndarray = np.empty(self.dots.shape, dtype)
        for start in range(0, len(matrix), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            matrix[block] = _kernel(
                settings, self.dots[block], self.row_squares[block], self.column_squares
            )
        return matrix

    def diagonal(self, settings: Settings) -> np.ndarray:
        """The kernel between each of `columns` and itself."""
        return _kernel(settings, self.column_squares, self.column_squares, self.column_squares)


def _kernel(
    settings: Settings, dots: np.ndarray, row_squares: np.ndarray, column_squares: np.ndarray
) -> np.ndarray:
    match settings["kernel"]:
        case "linear":
            return dots
        case "poly":
            return _power(settings["gamma"] * dots, settings["degree"])
        case "rbf":
            return np.exp(-settings["gamma"] * (row_squares + column_squares - 2 * dots))
        case "sigmoid":
            return np.tanh(settings["gamma"] * dots)
    raise ValueError(f"There is no kernel called {settings['kernel']!r}.")


def _power(base: np.ndarray, degree: int) -> np.ndarray:
    """By repeated squaring, which is several times faster than `**`."""
    if degree == 1:
        return base
    even = _power(base * base, degree // 2)
    return even * base if degree % 2 else even
