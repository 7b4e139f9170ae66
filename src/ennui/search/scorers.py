"""scikit-learn's scorers, applied to predictions that a family has already made."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin

from ennui.core.errors import InputError
from ennui.search import objectives
from ennui.search.evaluators import Scorer
from ennui.search.objectives import Objective

# The library's functions spend a millisecond on checks, which is longer than many fits take.
FAST: dict[str, Objective] = {
    "roc_auc": objectives.auc,
    "f1": objectives.f1,
    "accuracy": objectives.accuracy,
    "precision": objectives.precision,
    "recall": objectives.recall,
    "balanced_accuracy": objectives.balanced_accuracy,
}

# These need a positive class, and by name they accept none but the label 1.
ONE_SIDED: dict[str, tuple[Callable[..., float], dict[str, Any]]] = {
    "f1": (metrics.f1_score, {}),
    "precision": (metrics.precision_score, {}),
    "recall": (metrics.recall_score, {}),
    "jaccard": (metrics.jaccard_score, {}),
    "average_precision": (
        metrics.average_precision_score,
        {"response_method": ("decision_function", "predict_proba")},
    ),
    "neg_brier_score": (
        metrics.brier_score_loss,
        {"response_method": "predict_proba", "greater_is_better": False},
    ),
}


def scorer_for(scoring: Any, estimator: Any, classes: np.ndarray | None) -> Scorer:
    """Of two labels, 1 is positive as in scikit-learn. If neither is 1, the later one is."""
    if scoring is None or callable(scoring):
        return metrics.check_scoring(estimator, scoring)
    if scoring not in metrics.get_scorer_names():
        raise InputError(
            f"There is no scoring called {scoring!r}. "
            "Give one scorer, or one name from sklearn.metrics.get_scorer_names()."
        )
    labels = [] if classes is None else classes.tolist()
    if scoring in ONE_SIDED and len(labels) == 2 and 1 not in labels:
        metric, options = ONE_SIDED[scoring]
        return metrics.make_scorer(metric, pos_label=labels[1], **options)
    return metrics.get_scorer(scoring)


def as_objective(scoring: Any, scorer: Scorer, classes: np.ndarray) -> Objective:
    """The scorer on predictions, or a faster equal where the test rows have both classes."""
    named = isinstance(scoring, str) and not (scoring in ONE_SIDED and classes.tolist()[0] == 1)
    fast = FAST.get(scoring) if named else None

    def objective(labels: np.ndarray, score: np.ndarray) -> float:
        if fast and labels.any() and not labels.all():
            return fast(labels, score)
        return scorer(Replay(classes), score, classes[labels])

    return objective


def needs_only_predictions(scorer: Scorer, classes: np.ndarray) -> bool:
    """Whether `predict` or `predict_proba` is all that a scorer asks of a model.

    A function of the user's own may ask anything, so it must be given a real model.
    """
    if not isinstance(scorer, type(metrics.make_scorer(metrics.f1_score))):
        return False
    probe = _Probe(classes)
    with suppress(AttributeError, ValueError):
        scorer(probe, np.array([0.0, 1.0]), classes)
    return probe.asked


class Replay(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted model: asked about its scores, it gives them back as predictions."""

    def __init__(self, classes: np.ndarray) -> None:
        self.classes = self.classes_ = classes

    def predict_proba(self, score: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - score, score])

    def predict(self, score: np.ndarray) -> np.ndarray:
        return self.classes[(score > 0.5).astype(int)]


class _Probe(Replay):
    """Notes that a scorer asked for predictions, and stops it before it calls its metric."""

    asked = False

    def predict(self, score: np.ndarray) -> np.ndarray:
        self.asked = True
        raise ValueError

    def predict_proba(self, score: np.ndarray) -> np.ndarray:
        return self.predict(score)
