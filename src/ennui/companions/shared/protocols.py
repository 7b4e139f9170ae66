"""The core's folds and intervals, in the form of a companion's scores.csv."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ennui.companions.shared.settings import FoldCounts
from ennui.core.errors import InputError
from ennui.evaluation.folds import Fold, by_person, by_row, folds_of
from ennui.evaluation.intervals import Measure, summarise

COLUMNS = ["protocol", "approach", "model", "metric", "value", "low", "high"]


def folds(protocol: str, rows: pd.DataFrame, count: int, seed: int) -> list[Fold]:
    """Folds stratified by `truth`. They hold out each `person` under `new_people`, else rows."""
    person, truth = rows["person"].to_numpy(), rows["truth"].to_numpy()
    found = len(set(person)) if protocol == "new_people" else rows["truth"].value_counts().max()
    if found < count:
        raise InputError(
            f"{len(rows)} rows of {len(set(person))} people are too few to fill {count} folds. "
            "Add data, or lower `folds` in the study's params.yaml."
        )
    if protocol == "new_people":
        return folds_of(by_person(person, truth, count, seed), "people")
    return folds_of(by_row(truth, count, seed), "rows")


def both_protocols(rows: pd.DataFrame, counts: FoldCounts, seed: int) -> list[tuple[str, Fold]]:
    sizes = {"thesis": counts.rows, "new_people": counts.people}
    return [(name, fold) for name, n in sizes.items() for fold in folds(name, rows, n, seed)]


def inner_splits(
    protocol: str, train: pd.DataFrame, counts: FoldCounts, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The `cv` of a scikit-learn search in the training rows, split as the outer folds are."""
    return [(fold.train, fold.test) for fold in folds(protocol, train, counts.inner, seed)]


def score(
    predictions: pd.DataFrame, measures: Sequence[Measure], also_by: Iterable[str] = ()
) -> pd.DataFrame:
    """Each metric with its interval, by protocol, model and the columns `also_by`."""
    keys = ["protocol", "model", *also_by]
    return long_form(
        pd.concat(
            summarise(rows, measure=measure).assign(**dict(zip(keys, names, strict=True)))
            for names, rows in predictions.groupby(keys, sort=False)
            for measure in measures
        )
    )


def differences(
    predictions: pd.DataFrame, pairs: Iterable[tuple[str, str]], measure: Measure, metric: str
) -> pd.DataFrame:
    """For each pair of a model and a baseline, the paired difference on held-out people."""
    of = dict(list(predictions.query("protocol == 'new_people'").groupby("model")))
    found = pd.concat(
        summarise(of[model], of[baseline], measure).assign(model=model, less=baseline)
        for model, baseline in pairs
    )
    return found.loc[found["metric"] == metric, ["model", "less", *COLUMNS[3:]]]


def long_form(scores: pd.DataFrame) -> pd.DataFrame:
    """Put the usual columns of scores.csv first."""
    return scores.reindex(columns=list(dict.fromkeys([*COLUMNS, *scores])))
