"""A graph's spectral embedding: the first eigenvectors of its normalised Laplacian.

They are the last eigenvectors of the normalised weights, so nothing is inverted.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import eigh, eigh_tridiagonal
from scipy.linalg.blas import dsymv
from scipy.sparse import issparse
from scipy.sparse.csgraph import connected_components

ROWS_PER_VECTOR = 4  # with fewer rows than this, a direct solver is faster
SMALL = 150  # and with fewer rows than this in all
TOLERANCE = 1e-9  # the tightest in the thesis
STRIDE = 25  # Lanczos steps between two tests of convergence

Eigenpairs = tuple[np.ndarray, np.ndarray]  # falling values, and a column for each


class Embedding:
    """Of a graph with symmetric weights and an empty diagonal, for any number of vectors.

    `graph` makes the weights anew, because a dense matrix is too large to keep.
    """

    def __init__(self, graph: Callable[[], Any]) -> None:
        self.graph = graph
        self.runs: dict[int, Lanczos] = {}
        self.pieces: list[tuple[np.ndarray, Any]] = []
        self.last = np.empty((0, 0))

    def vectors(self, count: int) -> np.ndarray:
        if self.last.shape[1] != count:
            self.last = self._find(count)
        return self.last

    def _find(self, count: int) -> np.ndarray:
        if not self.pieces:
            matrix = self._normalised()
            if not issparse(matrix):
                return self._largest(0, matrix, count)[1] * self.scale[:, None]
            self.pieces = _pieces(matrix.tocsr())
        # Among equal eigenvalues the larger pieces come first, so only `count` pieces can matter.
        found = []
        for number, (rows, matrix) in enumerate(self.pieces[:count]):
            values, vectors = self._largest(number, matrix, count)
            found += [(v, rows, u) for v, u in zip(values.round(9), vectors.T, strict=True)]
        found.sort(key=lambda eigenpair: -eigenpair[0])
        embedding = np.zeros((len(self.scale), min(count, len(found))))
        for column, (_, rows, vector) in enumerate(found[:count]):
            embedding[rows, column] = vector
        return embedding * self.scale[:, None]

    def _normalised(self) -> Any:
        graph = self.graph()
        degrees = graph.sum(axis=0)
        self.scale = 1 / np.sqrt(np.where(degrees == 0, 1, degrees))
        graph *= self.scale
        graph *= self.scale[:, None]
        return graph

    def _largest(self, piece: int, matrix: Any, count: int) -> Eigenpairs:
        rows = matrix.shape[0]
        if rows > max(SMALL, ROWS_PER_VECTOR * count):
            times = matrix.dot if issparse(matrix) else partial(dsymv, 1.0, matrix.T)
            if found := self.runs.setdefault(piece, Lanczos(rows)).largest(times, count):
                return found
        # LAPACK's drivers for a subset of the eigenvalues can fail on repeated ones.
        values, vectors = eigh(matrix.toarray() if issparse(matrix) else matrix, driver="evd")
        return values[::-1][:count], vectors[:, ::-1][:, :count]


def _pieces(matrix: Any) -> list[tuple[np.ndarray, Any]]:
    """Largest first. Every piece has the eigenvalue 1, and one run would miss the repeats."""
    count, piece_of = connected_components(matrix, directed=False)
    if count == 1:
        return [(np.arange(len(piece_of)), matrix)]
    sizes = np.bincount(piece_of)
    whole = matrix.toarray()
    return [
        (rows, matrix[rows][:, rows] if len(rows) > SMALL else whole[np.ix_(rows, rows)])
        for piece in np.argsort(-sizes, kind="stable")
        for rows in [np.flatnonzero(piece_of == piece)]
    ]


class Lanczos:
    """ARPACK's method without its restarts, so that a run for a few vectors can go on to more.

    The answer for a count does not depend on which counts were asked for before.
    """

    def __init__(self, rows: int) -> None:
        start = np.random.default_rng(0).normal(size=(1, rows))
        self.basis = start / np.linalg.norm(start)
        self.diagonal: list[float] = []
        self.beside: list[float] = []

    def largest(self, times: Callable[[np.ndarray], np.ndarray], count: int) -> Eigenpairs | None:
        """None if the basis runs out, as it does on the repeated eigenvalues of equal rows."""
        for size in range(3 * count + STRIDE, self.basis.shape[1], STRIDE):
            if not self._extend(times, size):
                break
            matrix, last = (self.diagonal[:size], self.beside[: size - 1]), self.beside[size - 1]
            # The smallest of the wanted values is nearly always the last to converge.
            _, slowest = eigh_tridiagonal(*matrix, select="i", select_range=(size - count,) * 2)
            if abs(last * slowest[-1, 0]) < TOLERANCE:
                values, mixes = eigh_tridiagonal(*matrix, lapack_driver="stevd")
                values, mixes = values[::-1][:count], mixes[:, ::-1][:, :count]
                if np.abs(last * mixes[-1]).max() < TOLERANCE:
                    return values, self.basis[:size].T @ np.ascontiguousarray(mixes)
        return None

    def _extend(self, times: Callable[[np.ndarray], np.ndarray], size: int) -> bool:
        if len(self.basis) <= size:
            self.basis = np.pad(self.basis, [(0, size + 4 * STRIDE - len(self.basis)), (0, 0)])
        basis = self.basis
        for step in range(len(self.diagonal), size):
            new, recent = times(basis[step]), basis[max(step - 1, 0) : step + 1]
            along = recent @ new
            new -= along @ recent
            new -= (basis[: step + 1] @ new) @ basis[: step + 1]
            if (length := np.sqrt(new @ new)) < TOLERANCE:
                return False
            basis[step + 1] = new / length
            self.diagonal.append(along[-1])
            self.beside.append(length)
        return True
