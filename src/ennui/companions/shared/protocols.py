"""The core's folds and intervals, in the form of a companion's scores.csv."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.core.params import FoldCount, Section
from ennui.evaluation.folds import Fold, by_person, by_row, folds_of
from ennui.evaluation.intervals import Measure, summarise

COLUMNS = ["protocol", "approach", "model", "metric", "value", "low", "high"]


class Counts(Section):
    rows: FoldCount
    people: FoldCount
    inner: FoldCount


class BySource(Section):
    real: Counts
    simulated: Counts

    def __getitem__(self, source: str) -> Counts:
        return getattr(self, source)


def folds(protocol: str, rows: pd.DataFrame, count: int, seed: int) -> list[Fold]:
    """Stratified by the column `truth`: of shuffled rows, or of the column `person`."""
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


def both_protocols(rows: pd.DataFrame, counts: Counts, seed: int) -> list[tuple[str, Fold]]:
    sizes = {"thesis": counts.rows, "new_people": counts.people}
    return [(name, fold) for name, n in sizes.items() for fold in folds(name, rows, n, seed)]


def inner_splits(
    protocol: str, train: pd.DataFrame, counts: Counts, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For a scikit-learn search among the training rows, split as the outer folds are."""
    return [(fold.train, fold.test) for fold in folds(protocol, train, counts.inner, seed)]


def score(
    predictions: pd.DataFrame, measures: Sequence[Measure], also_by: Iterable[str] = ()
) -> pd.DataFrame:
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
    """Each pair's first model less its second, on held-out people."""
    of = dict(list(predictions.query("protocol == 'new_people'").groupby("model")))
    found = pd.concat(
        summarise(of[model], of[less], measure).assign(model=model, less=less)
        for model, less in pairs
    )
    return found.loc[found["metric"] == metric, ["model", "less", *COLUMNS[3:]]]


def long_form(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.reindex(columns=list(dict.fromkeys([*COLUMNS, *scores])))
