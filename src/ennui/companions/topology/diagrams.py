"""Summaries of persistence diagrams. A diagram has a row for each bar: its birth and its death."""

import numpy as np
from scipy.stats import entropy


def lengths(diagram: np.ndarray) -> np.ndarray:
    return diagram[:, 1] - diagram[:, 0]


def persistent_entropy(diagram: np.ndarray) -> float:
    """Shannon's entropy of the bars' shares of their total length. With no bar it is 0."""
    return float(entropy(lengths(diagram))) if len(diagram) else 0.0


def longest(diagram: np.ndarray, count: int) -> np.ndarray:
    """This moves a bottleneck distance by at most half of the longest bar that goes."""
    return diagram[np.argsort(-lengths(diagram), kind="stable")[:count]]
