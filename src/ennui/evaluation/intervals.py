"""Means over folds, with intervals that allow for both the people and the training."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ennui.evaluation.metrics import METRICS, leaving_out

FEWEST_PEOPLE = 5  # in each class; with fewer, a jackknife has too little to compare


def summarise(predictions: pd.DataFrame) -> pd.DataFrame:
    """One row for each metric, from columns `fold, person, positive, score, predicted`.

    Folds are scored apart and never pooled, so a constant guess has an AUC of exactly 0.5.
    `folds` counts those in which the metric is defined, and `people` those who inform it.
    """
    person, people = pd.factorize(predictions["person"])
    columns = [predictions[name].to_numpy() for name in ("positive", "score", "predicted")]
    positive, score, predicted = columns
    folds = [
        leaving_out(person[rows], positive[rows], score[rows], predicted[rows], len(people))
        for rows in predictions.groupby("fold").indices.values()
    ]
    ever_yes, ever_no = set(person[positive]), set(person[~positive])
    informing = dict.fromkeys(METRICS, min(len(ever_yes), len(ever_no)))
    informing |= {"accuracy": len(people), "auc_within_person": len(ever_yes & ever_no)}
    return pd.DataFrame(
        {"metric": name} | _estimate(np.array([fold[name] for fold in folds]), informing[name])
        for name in METRICS
    )


def _estimate(by_fold: np.ndarray, people: int) -> dict[str, float]:
    """A jackknife over people, widened because the folds' training sets overlap.

    The jackknife holds the fitted models fixed. Nadeau and Bengio's correction for k folds turns
    a variance of 1/k into 1/k + 1/(k - 1), and the same factor is applied here.
    """
    means = np.ma.masked_invalid(by_fold).mean(axis=0).filled(np.nan)
    left_out, value, k = means[:-1], means[-1], len(by_fold)
    variance = (len(left_out) - 1) * left_out.var() * (1 + k / (k - 1))
    margin = stdtrit(people - 1, 0.975) * np.sqrt(variance) if people >= FEWEST_PEOPLE else np.nan
    low, high = np.clip([value - margin, value + margin], 0, 1)
    defined = int(np.isfinite(by_fold[:, -1]).sum())
    return {"value": value, "low": low, "high": high, "folds": defined, "people": people}
