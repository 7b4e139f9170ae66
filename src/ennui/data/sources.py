"""From the `data` section of params.yaml to a clean table."""

import csv
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.core.params import Data
from ennui.data.boredomapp import RANGES, read_boredomapp
from ennui.data.clean import clean
from ennui.data.extrasensory import read_extrasensory
from ennui.data.formats.typed import as_cells, parquet_header
from ennui.data.plain import read_table
from ennui.data.reading import unwanted_columns
from ennui.data.table import Reading, Removal, features
from ennui.data.times import ZERO, Times

HEADER_LENGTH = 10_000


def read(source: Path | pd.DataFrame, data: Data, needs_threshold: bool = False) -> Reading:
    """With `needs_threshold`, ratings whose middle is unsure are refused."""
    if isinstance(source, Path) and not source.exists():
        raise InputError(f"There is nothing at {source}. Check the path.")
    if data.reader == "boredomapp":
        if data.person or data.rating or data.time:
            raise InputError("--person, --rating and --time name columns, so give a table too.")
        reading = read_boredomapp(source)
    elif data.reader == "extrasensory":
        reading = read_extrasensory(source, data.rating or "BORED")
        utc = Times(reading.table["time"], pd.Series(ZERO, reading.table.index))
        reading = replace(reading, clock=utc.local(data.timezone))
    else:  # A table's sentinels are blank already, so that none is looked for in a flag.
        return clean(read_table(source, data, needs_threshold), (), data.scale)
    unwanted = unwanted_columns(list(features(reading.table)), data)
    removals = (*reading.removals, *(Removal("column", why, 1, n) for n, why in unwanted.items()))
    reading = replace(reading, table=reading.table.drop(columns=list(unwanted)), removals=removals)
    return clean(reading, data.sentinels, data.scale)


def keys_of_windows(table: Path | pd.DataFrame) -> dict[str, str]:
    """The person, time and rating columns of a table that `ennui windows` made, or else nothing."""
    names = _header(table)
    if names[:2] == ["person", "time"] and names[3:5] == list(RANGES)[:2]:
        return {"person": "person", "time": "time", "rating": names[2]}
    return {}


def _header(table: Path | pd.DataFrame) -> list[str]:
    if isinstance(table, pd.DataFrame):
        return list(as_cells(table.head(0)))
    if table.is_file() and table.suffix.lower() == ".parquet":
        return parquet_header(table)
    if table.is_file() and table.suffix.lower() == ".csv":
        with table.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return next(csv.reader([file.readline(HEADER_LENGTH)]), [])
    return []


def scale(reading: Reading, data: Data) -> tuple[float, float]:
    rating = reading.table["rating"]
    return data.scale or reading.scale or (float(rating.min()), float(rating.max()))
