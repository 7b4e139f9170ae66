"""The metrics that a search can maximise, without the time that scikit-learn's checks take."""

from collections.abc import Callable

import numpy as np

# From a fold's test labels and scores to a number: higher is better, and NaN is "undefined here".
Objective = Callable[[np.ndarray, np.ndarray], float]


def auc(labels: np.ndarray, score: np.ndarray) -> float:
    positive = labels.astype(bool)
    won = _count_below(score[~positive], np.sort(score[positive])).sum()
    return float(ratio(won, positive.sum() * (~positive).sum()))


def f1(labels: np.ndarray, score: np.ndarray) -> float:
    """F1 of a model's own verdicts."""
    positive, predicted = labels.astype(bool), score > 0.5
    hits, misses = (positive & predicted).sum(), (positive != predicted).sum()
    return float(f1_of_counts(hits, misses)) if 0 < positive.sum() < len(positive) else np.nan


def accuracy(labels: np.ndarray, score: np.ndarray) -> float:
    return float(np.mean(labels == (score > 0.5)))


def precision(labels: np.ndarray, score: np.ndarray) -> float:
    return float(precision_of_counts(labels[score > 0.5].sum(), (score > 0.5).sum()))


def recall(labels: np.ndarray, score: np.ndarray) -> float:
    return float(ratio((score[labels == 1] > 0.5).sum(), (labels == 1).sum()))


def balanced_accuracy(labels: np.ndarray, score: np.ndarray) -> float:
    return (recall(labels, score) + recall(labels == 0, score <= 0.5)) / 2


def pairs_won(positive: np.ndarray, score: np.ndarray) -> np.ndarray:
    """For each row, how many of the other class it is ranked rightly against. A tie is half."""
    beaten = _count_below(score[~positive], score)
    return np.where(positive, beaten, positive.sum() - _count_below(score[positive], score))


def _count_below(others: np.ndarray, score: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return (others.searchsorted(score, "left") + others.searchsorted(score, "right")) / 2


def precision_of_counts(hits: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """From the true positives and all predicted positives. It is 0 where there are none."""
    return hits / np.maximum(predicted, 1)


def f1_of_counts(hits: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """From the true positives, and the false positives and false negatives together."""
    return ratio(2 * hits, 2 * hits + misses)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is 0."""
    return part / np.where(whole > 0, whole, np.nan)
