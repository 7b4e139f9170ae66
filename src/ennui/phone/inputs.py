"""A model's inputs: how each is described, and how it is found in a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from pydantic import BaseModel

from ennui.core.errors import InputError, suggest
from ennui.data.boredomapp import COUNTS
from ennui.data.cells import Mark, to_numbers
from ennui.data.codes import CODE
from ennui.data.columns import date_parts, tidy_values
from ennui.data.formats.grid import tidy
from ennui.data.table import KEYS
from ennui.data.times import is_clock, to_hours, to_times

UNITS = {
    **dict.fromkeys(["accelerometer", "gravity"], "m/s²"),
    "gyroscope": "rad/s",
    "luminosity": "lux",
    "magnetic": "µT",
    "pressure": "hPa",
    "proximity": "cm",
    **dict.fromkeys(["audio_jack", "charging"], "1 if plugged in, else 0"),
    **dict.fromkeys(["flight_mode", "mobile_data", "wifi"], "1 if on, else 0"),
    "orientation": "1 if landscape, else 0",
    "bluetooth": "0 absent, 1 off, 2 paired, 3 on and not paired",
    "ringer_mode": "0 silent, 1 vibrating, 2 normal",
    **dict.fromkeys(COUNTS, "count in the window"),
    **dict.fromkeys(["first_battery_level", "second_battery_level", "battery_spent"], "%"),
    "year": "year, local",
    "month": "1 to 12, local",
    "first_day_of_month": "1 to 31, local",
    "first_day_of_week": "1 Sunday to 7 Saturday, local",
    "first_hour": "0 to 23, local",
    "first_minute": "0 to 59, local",
    "missing_sensors": "how many of the seven sensors are missing",
    "weekend": "1 on Saturday and Sunday, else 0",
}
PART_UNITS = {"weekday": "1 Monday to 7 Sunday", "hour": "hours since midnight"}


class Input(BaseModel):
    name: str
    unit: str = "as in the training table"
    used: bool  # whether the selection kept it
    missing: list[float]  # the numbers that the file takes for a gap, as it does NaN
    column: str  # of the training table
    equals: str | None = None  # the category that it flags
    part: str | None = None  # of a date


def missing_codes(name: str, about: Mapping[str, Any]) -> list[float]:
    """Those that cleaning found in a column. `about` is what the table stage wrote."""
    reasons = [removal["reason"] for removal in about["removals"] if removal["column"] == name]
    return [float(reason.removeprefix(CODE)) for reason in reasons if reason.startswith(CODE)]


def describe(
    names: list[str], kept: list[int], missing: list[list[float]], about: Mapping[str, Any]
) -> list[Input]:
    of_thesis = about["boredomapp"] or {"first_hour", "first_day_of_week"} <= set(names)
    return [
        Input(name=name, used=place in kept, missing=codes, **found | _origin(name, about))
        for place, (name, codes) in enumerate(zip(names, missing, strict=True))
        for found in [{"unit": UNITS[name]} if of_thesis and name in UNITS else {}]
    ]


def _origin(name: str, about: Mapping[str, Any]) -> dict[str, Any]:
    """The column of the user's table that a feature was made from, and how."""
    column = key if (key := name.removesuffix("_feature")) in KEYS else name
    for source, kind in about["encoded"].items():
        if kind == "categories" and name.startswith(f"{source} = "):
            value = name.removeprefix(f"{source} = ")
            return {"column": source, "equals": value, "unit": "1 if so, else 0"}
        if kind == "dates" and (part := name.removeprefix(f"{source}: ")) in PART_UNITS:
            return {"column": source, "part": part, "unit": PART_UNITS[part]}
        if kind == "times of day" and source == column:
            return {"column": column, "unit": PART_UNITS["hour"]}
    return {"column": column}


def refuse_absent(wanted: Sequence[str], columns: Sequence[str]) -> None:
    if absent := [name for name in dict.fromkeys(wanted) if name not in columns]:
        spare = [name for name in columns if name not in wanted]
        raise InputError(
            f"The model needs {', '.join(map(repr, absent))}, which the table lacks. A column that "
            f"was not measured may be empty. {suggest(absent[0], spare) if spare else ''}".strip()
        )


def from_cells(inputs: Sequence[Input], cells: pd.DataFrame, mark: Mark) -> pd.DataFrame:
    """From text, encoded as in training, unless a column has the input's own name."""
    names = [tidy(i.name if tidy(i.name) in cells else i.column) for i in inputs]
    refuse_absent(names, list(cells))
    if twice := set(names) & set(cells.columns[cells.columns.duplicated()]):
        raise InputError(f"Two columns are called {min(twice)!r}. Rename or delete one.")
    found = {i.name: _values(i, cells[name], mark) for i, name in zip(inputs, names, strict=True)}
    return pd.DataFrame(found, cells.index).astype(float)


def _values(wanted: Input, column: pd.Series, mark: Mark) -> pd.Series:
    if column.isna().all():
        return column.astype(float)
    if column.name != tidy(wanted.name) and wanted.equals is not None:
        return (tidy_values(column) == wanted.equals).where(column.notna())
    if column.name != tidy(wanted.name) and wanted.part:
        return date_parts(to_times(column, local=True))[wanted.part]
    return to_hours(column) if is_clock(column) else to_numbers(column, mark)
