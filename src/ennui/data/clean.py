"""The cleaning that every table goes through, whichever reader it came from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.data.missing import NULL
from ennui.data.people import pseudonyms
from ennui.data.reading import blank_values, drop_entries, make_table
from ennui.data.table import Reading, Removal, Source, features

MOST_CAUSES = 8


def clean(
    reading: Reading, sentinels: Sequence[float] = (NULL,), scale: tuple[float, float] | None = None
) -> Reading:
    """Blank sentinels, drop unusable rows and columns, and replace ids. Rows keep their order."""
    table, values = _blank_sentinels(reading.table, sentinels)
    table, entries = drop_entries(table, _unwanted_entries(table, scale))
    if table.empty:
        raise no_rows([*reading.removals, *entries])
    columns = _uninformative_columns(features(table))
    kept = features(table).drop(columns=[removal.column for removal in columns])
    if kept.columns.empty:
        left_out = [each for each in (*reading.removals, *columns) if each.kind == "column"]
        causes = "".join(f" ({each.column}: {each.reason})" for each in left_out[:MOST_CAUSES])
        raise InputError(
            f"No feature is left{causes}. Give the table at least one column that varies, "
            "besides the person, the time and the rating."
        )
    people = pseudonyms(table["person"])
    as_is = {name: Source(column=name, missing=list(sentinels)) for name in kept}
    places = reading.places or range(len(reading.table))
    return replace(
        reading,
        table=make_table(table["person"].map(people), table["time"], table["rating"], kept),
        removals=(*reading.removals, *values, *entries, *columns),
        derived=tuple(name for name in reading.derived if name in kept),
        sources={name: reading.sources.get(name, as_is[name]) for name in kept},
        self_reported={n: kind for n, kind in reading.self_reported.items() if n in kept},
        clock=None if reading.clock is None else reading.clock[table.index].reset_index(drop=True),
        people=people,
        places=tuple(places[row] for row in table.index),
    )


def no_rows(removals: Sequence[Removal]) -> InputError:
    causes = "".join(f" ({r.reason}: {r.count})" for r in removals if r.kind == "entry")
    return InputError(
        f"No usable row is left{causes}. Check the person and rating columns and the scale."
    )


def _blank_sentinels(
    table: pd.DataFrame, sentinels: Sequence[float]
) -> tuple[pd.DataFrame, list[Removal]]:
    numbers = table.drop(columns=["person", "time"])
    rules = {f"sentinel {value:.12g}": numbers == value for value in dict.fromkeys(sentinels)}
    numbers, removals = blank_values(numbers, rules | {"infinite": numbers.abs() == np.inf})
    return pd.concat([table[["person", "time"]], numbers], axis=1), removals


def _unwanted_entries(
    table: pd.DataFrame, scale: tuple[float, float] | None
) -> dict[str, pd.Series]:
    low, high = scale or (-np.inf, np.inf)
    return {
        "no person": table["person"].isna() | (table["person"] == ""),
        "no rating": table["rating"].isna(),
        f"a rating outside {low:g} to {high:g}": ~table["rating"].between(low, high),
    }


def _uninformative_columns(values: pd.DataFrame) -> list[Removal]:
    return [
        Removal("column", "constant" if distinct else "empty", 1, str(name))
        for name, distinct in values.nunique().items()
        if distinct < 2
    ]
