"""Clusters from a spectral embedding by Yu and Shi's discretisation (2003).

These are the steps of scikit-learn's `assign_labels="discretize"`, which it offers in public only
together with its own embedding.
"""

import numpy as np
from scipy.sparse import csr_array

MOST_STEPS = 21  # as in scikit-learn


def discretize(vectors: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Rotates the rows until each lies near an axis, which is its cluster."""
    # A graph with many components leaves rows of zeros, which have no direction.
    vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, 1e-12)
    vectors /= np.linalg.norm(vectors, axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows, rotation, last_fit = np.arange(len(vectors)), _first_rotation(vectors, rng), 0.0
    for _ in range(MOST_STEPS):
        clusters = (vectors @ rotation).argmax(axis=1)
        members = csr_array((np.ones(len(rows)), (clusters, rows)), vectors.T.shape)
        left, singular_values, right = np.linalg.svd(members @ vectors)
        if singular_values.sum() == last_fit:
            break
        rotation, last_fit = right.T @ left.T, singular_values.sum()
    return clusters


def _first_rotation(vectors: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """A random row, then each time the row that is most orthogonal to those before it."""
    axes, overlap = [vectors[rng.randint(len(vectors))]], np.zeros(len(vectors))
    while len(axes) < vectors.shape[1]:
        overlap += np.abs(vectors @ axes[-1])
        axes.append(vectors[overlap.argmin()])
    return np.column_stack(axes)
