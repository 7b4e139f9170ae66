"""Summaries of persistence diagrams. A diagram has a row for each bar: its birth and its death."""

import numpy as np
from scipy.stats import entropy


def lengths(diagram: np.ndarray) -> np.ndarray:
    return diagram[:, 1] - diagram[:, 0]


def persistent_entropy(diagram: np.ndarray) -> float:
    """Shannon's entropy of the bars' shares of their total length. With no bar it is 0."""
    return float(entropy(lengths(diagram))) if len(diagram) else 0.0


def longest(diagram: np.ndarray, count: int) -> np.ndarray:
    """The `count` longest bars. A bottleneck distance moves by at most half of a dropped one."""
    return diagram[np.argsort(-lengths(diagram), kind="stable")[:count]]
