"""Means over folds, with intervals that allow for both the people and the training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ennui.evaluation import metrics
from ennui.evaluation.folds import KNOWN_SHARE

FEWEST_PEOPLE = 5  # in each class; with fewer, a jackknife has too little to compare


@dataclass(frozen=True)
class Measure:
    """Metrics with each person left out, and the columns of predictions that they are made of."""

    leaving_out: Callable[..., dict[str, np.ndarray]]
    columns: tuple[str, ...]


TWO_CLASSES = Measure(metrics.leaving_out, ("positive", "score", "predicted"))
AVERAGE_PRECISION = Measure(metrics.precision_leaving_out, ("positive", "score"))
CLASSES = Measure(metrics.classes_leaving_out, ("truth", "predicted"))


def summarise(
    predictions: pd.DataFrame, baseline: pd.DataFrame | None = None, measure: Measure = TWO_CLASSES
) -> pd.DataFrame:
    """One row for each metric, from columns `fold`, `person` and those of the measure.

    Folds are scored apart and never pooled, so a constant guess has an AUC of exactly 0.5.
    `folds` counts those in which the metric is defined, and `people` those who inform it.
    With `baseline`, another model's predictions of the same rows, values are paired differences.
    """
    found, limits = _by_fold(predictions, measure), (0, 1)
    if baseline is not None:
        found = {n: found[n] - v for n, v in _by_fold(baseline, measure).items()}
        limits = (-1, 1)
    people = _informing(predictions, list(found))
    return pd.DataFrame({"metric": n} | _estimate(found[n], people[n], limits) for n in found)


def auc_of(predictions: pd.DataFrame, baseline: pd.DataFrame | None = None) -> dict[str, float]:
    """The AUC's value, low, high and `constant`, for which no verdicts are needed."""
    one, other = (p if p is None else p.assign(predicted=False) for p in (predictions, baseline))
    auc = summarise(one, other).set_index("metric").loc["auc", ["value", "low", "high"]]
    return auc.to_dict() | {"constant": constant_share(predictions, "score")}


def constant_share(predictions: pd.DataFrame, column: str) -> float:
    """The share of the folds, of two rows or more, in which every row got the same value."""
    folds = predictions.groupby("fold")[column].agg(["nunique", "size"]).query("size > 1")
    return float((folds["nunique"] == 1).mean()) if len(folds) else 0.0


def mean_over_people(values: np.ndarray, limits: tuple[float, float]) -> dict[str, float]:
    """Of one score for each person, from one split."""
    left_out = (values.sum() - values) / max(1, len(values) - 1)
    return _estimate(np.array([[*left_out, values.mean()]]), len(values), limits)


def clustered_error(values: pd.Series, person: pd.Series) -> float:
    """The standard error of a mean of rows, where only people are independent of each other."""
    residuals = (values - values.mean()).groupby(person).sum()
    return float(np.sqrt((residuals**2).sum()) / len(values))


def _informing(predictions: pd.DataFrame, names: list[str]) -> dict[str, int]:
    person = predictions["person"]
    if "positive" not in predictions:
        return dict.fromkeys(names, person.nunique())
    yes, no = (set(person[predictions["positive"] == answer]) for answer in (True, False))
    others = {"accuracy": len(yes | no), "auc_within_person": len(yes & no)}
    return {name: others.get(name, min(len(yes), len(no))) for name in names}


def _by_fold(predictions: pd.DataFrame, measure: Measure) -> dict[str, np.ndarray]:
    """Each metric, with a row for each fold and a column for each person left out, then none."""
    person, people = pd.factorize(predictions["person"], sort=True)
    columns = [person, *(predictions[name].to_numpy() for name in measure.columns)]
    folds = [
        measure.leaving_out(*(column[rows] for column in columns), len(people))
        for _, rows in sorted(predictions.groupby("fold").indices.items())
    ]
    return {name: np.array([fold[name] for fold in folds]) for name in folds[0]}


def _estimate(by_fold: np.ndarray, people: int, limits: tuple[float, float]) -> dict[str, float]:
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
