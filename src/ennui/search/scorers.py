"""scikit-learn's scorers, applied to predictions that a family has already made."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin

from ennui.core.errors import InputError
from ennui.search import objectives
from ennui.search.objectives import Objective

Scorer = Callable[..., float]  # of a model, its rows, their labels and any metadata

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


def fast_objective(scoring: Any, classes: np.ndarray) -> Objective | None:
    """The scorer's equal for test rows of both classes, if there is one."""
    if not isinstance(scoring, str) or (scoring in ONE_SIDED and classes.tolist()[0] == 1):
        return None
    return FAST.get(scoring)


def needs_only_predictions(scorer: Scorer) -> bool:
    """A function of the user's own may ask anything of a model, so it must be given a real one."""
    methods = np.atleast_1d(getattr(scorer, "_response_method", ()))
    return "predict" in methods or "predict_proba" in methods


class Replay(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted model: asked about its scores, it gives them back as predictions."""

    def __init__(self, classes: np.ndarray) -> None:
        self.classes = self.classes_ = classes

    def predict_proba(self, score: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - score, score])

    def predict(self, score: np.ndarray) -> np.ndarray:
        return self.classes[(score > 0.5).astype(int)]
