"""Means over folds, with intervals that allow for both the people and the training."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ennui.evaluation.folds import KNOWN_SHARE
from ennui.evaluation.metrics import METRICS, leaving_out

FEWEST_PEOPLE = 5  # in each class; with fewer, a jackknife has too little to compare


def summarise(predictions: pd.DataFrame, less: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row for each metric, from columns `fold, person, positive, score, predicted`.

    Folds are scored apart and never pooled, so a constant guess has an AUC of exactly 0.5.
    `folds` counts those in which the metric is defined, and `people` those who inform it.
    With `less`, another model's predictions of the same rows, the values are paired differences.
    """
    found, limits = _by_fold(predictions), (0, 1)
    if less is not None:
        found, limits = {name: found[name] - v for name, v in _by_fold(less).items()}, (-1, 1)
    ever_yes, ever_no = (
        set(predictions["person"][predictions["positive"] == answer]) for answer in (True, False)
    )
    informing = dict.fromkeys(METRICS, min(len(ever_yes), len(ever_no)))
    informing |= {"accuracy": len(ever_yes | ever_no), "auc_within_person": len(ever_yes & ever_no)}
    return pd.DataFrame(
        {"metric": name} | _estimate(found[name], informing[name], limits) for name in METRICS
    )


def auc_of(predictions: pd.DataFrame, less: pd.DataFrame | None = None) -> dict[str, float]:
    """The value, low and high of the AUC, for which no verdicts are needed."""
    both = [p if p is None else p.assign(predicted=False) for p in (predictions, less)]
    return summarise(*both).set_index("metric").loc["auc", ["value", "low", "high"]].to_dict()


def _by_fold(predictions: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each metric, with a row for each fold and the columns of `leaving_out`."""
    person, people = pd.factorize(predictions["person"], sort=True)
    columns = [predictions[name].to_numpy() for name in ("positive", "score", "predicted")]
    positive, score, predicted = columns
    folds = [
        leaving_out(person[rows], positive[rows], score[rows], predicted[rows], len(people))
        for _, rows in sorted(predictions.groupby("fold").indices.items())
    ]
    return {name: np.array([fold[name] for fold in folds]) for name in METRICS}


def _estimate(by_fold: np.ndarray, people: int, limits: tuple[int, int]) -> dict[str, float]:
    """A jackknife over people, widened to allow for the training.

    The jackknife holds the fitted models fixed. Nadeau and Bengio's correction for k folds turns
    a variance of 1/k into 1/k + 1/(k - 1), and the same factor is applied here. For one split it
    is 1 plus the test rows over the training rows.
    """
    means = np.ma.masked_invalid(by_fold).mean(axis=0).filled(np.nan)
    left_out, value, k = means[:-1], means[-1], len(by_fold)
    factor = 1 + k / (k - 1) if k > 1 else 1 / KNOWN_SHARE
    variance = (len(left_out) - 1) * left_out.var() * factor
    margin = stdtrit(people - 1, 0.975) * np.sqrt(variance) if people >= FEWEST_PEOPLE else np.nan
    low, high = np.clip([value - margin, value + margin], *limits)
    defined = int(np.isfinite(by_fold[:, -1]).sum())
    return {"value": value, "low": low, "high": high, "folds": defined, "people": people}
