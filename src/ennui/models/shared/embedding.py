"""A graph's spectral embedding: the first eigenvectors of its normalised Laplacian."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dsymv
from scipy.sparse import issparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

ROWS_PER_VECTOR = 6  # with more rows than this, ARPACK is faster than a direct solver
TOLERANCE = 1e-9  # the tightest in the thesis
MAX_RESTARTS = 100


def embed(graph: Any, count: int) -> np.ndarray:
    """From symmetric weights with an empty diagonal, dense or sparse, which may be overwritten.

    The Laplacian's first eigenvectors are the normalised weights' last, so nothing is inverted.
    """
    degrees = graph.sum(axis=0)
    scale = 1 / np.sqrt(np.where(degrees == 0, 1, degrees))
    graph *= scale
    graph *= scale[:, None]
    if issparse(graph):
        return _by_piece(graph.tocsr(), count) * scale[:, None]
    # The tolerance is relative, so this lifts a flat kernel's tiny eigenvalues to about 1.
    np.fill_diagonal(graph, 1)
    return _largest(graph, count)[1] * scale[:, None]


def _largest(matrix: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, in falling order, and their vectors."""
    rows = matrix.shape[0]
    if rows > ROWS_PER_VECTOR * count:
        operator = matrix
        if not issparse(matrix):
            operator = LinearOperator(matrix.shape, partial(dsymv, 1.0, matrix.T), dtype=float)
        # ARPACK can stall on the repeated eigenvalues that many equal rows give.
        with suppress(ArpackError):
            values, vectors = eigsh(
                operator, count, which="LA", tol=TOLERANCE, maxiter=MAX_RESTARTS, rng=0
            )
            return values[::-1], vectors[:, ::-1]
    # LAPACK's drivers for a subset of the eigenvalues can fail on repeated ones.
    values, vectors = eigh(matrix.toarray() if issparse(matrix) else matrix, driver="evd")
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _by_piece(matrix: Any, count: int) -> np.ndarray:
    """Every piece of a graph has the eigenvalue 1, and ARPACK would miss the repeats.

    Among equal eigenvalues the larger pieces come first, so only `count` pieces can matter.
    """
    _, piece_of = connected_components(matrix, directed=False)
    found = []
    for piece in np.argsort(-np.bincount(piece_of), kind="stable")[:count]:
        rows = np.flatnonzero(piece_of == piece)
        values, vectors = _largest(matrix[rows][:, rows], count)
        found += [(v, rows, u) for v, u in zip(values.round(9), vectors.T, strict=True)]
    found.sort(key=lambda eigenpair: -eigenpair[0])
    embedding = np.zeros((len(piece_of), min(count, len(found))))
    for column, (_, rows, vector) in enumerate(found[:count]):
        embedding[rows, column] = vector
    return embedding
