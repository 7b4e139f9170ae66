"""The cleaning that every table goes through, whichever reader it came from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.data.codes import blank_codes
from ennui.data.reading import blank_values, drop_entries, make_table
from ennui.data.table import Reading, Removal, features


def clean(
    reading: Reading,
    sentinels: Sequence[float] = (-999,),
    scale: tuple[float, float] | None = None,
    find_codes: bool = False,
) -> Reading:
    """Blank sentinels, drop unusable rows and columns, and replace ids. Rows keep their order."""
    table, values = _blank_sentinels(reading.table, sentinels)
    if find_codes:
        table, codes = blank_codes(table, spared=["rating"] if scale else [])
        values += codes
    table, entries = drop_entries(table, _unwanted_entries(table, scale))
    if table.empty:
        dropped = [each for each in (*reading.removals, *entries) if each.kind == "entry"]
        causes = "".join(f" ({each.reason}: {each.count})" for each in dropped)
        raise InputError(
            f"No usable row is left{causes}. Check the person and rating columns and the scale."
        )
    columns = _uninformative_columns(features(table))
    kept = features(table).drop(columns=[removal.column for removal in columns])
    if kept.columns.empty:
        raise InputError(
            "No feature is left. Give the table at least one column that varies, "
            "besides the person, the time and the rating."
        )
    return replace(
        reading,
        table=make_table(_pseudonyms(table["person"]), table["time"], table["rating"], kept),
        removals=(*reading.removals, *values, *entries, *columns),
        derived=tuple(name for name in reading.derived if name in kept),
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
        # Without a time, two equal rows may well be two different moments.
        "a copy of an earlier row": table.duplicated() & table["time"].notna(),
    }


def _uninformative_columns(values: pd.DataFrame) -> list[Removal]:
    return [
        Removal("column", "constant" if distinct else "empty", 1, str(name))
        for name, distinct in values.nunique().items()
        if distinct < 2
    ]


def _pseudonyms(person: pd.Series) -> pd.Series:
    ids = person.unique()
    width = max(2, len(str(len(ids))))
    return person.map({name: f"P{number:0{width}}" for number, name in enumerate(ids, start=1)})
