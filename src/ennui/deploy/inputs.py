"""A model's inputs: how each is described, and how it is found in a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data.boredomapp import COUNTS
from ennui.data.cells import TRUTH, is_text, tidy_values
from ennui.data.doubts import quoted
from ennui.data.encode import UNTICKED, Spelling, encode
from ennui.data.formats.grid import tidy
from ennui.data.layout import refuse_twins
from ennui.data.lists import choices_in
from ennui.data.missing import NULL, Codes, blank_gaps
from ennui.data.shape import held_by_person
from ennui.data.table import Source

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


class Input(Source):
    name: str
    unit: str = "as in the training table"
    used: bool  # whether the selection kept it


def describe(names: list[str], kept: list[int], about: Mapping[str, Any]) -> list[Input]:
    """`about` is what the table stage wrote."""
    of_thesis = about["boredomapp"] or {"first_hour", "first_day_of_week"} <= set(names)
    inputs = []
    for place, name in enumerate(names):
        source = Source(**about["sources"][name])
        unit = UNITS.get(name) if of_thesis else None
        if source.part or about["encoded"].get(source.column) == "times of day":
            unit = PART_UNITS[source.part or "hour"]
        elif not source.is_number:
            unit = "1 if so, else 0"
        given = source.model_dump() | ({"unit": unit} if unit else {})
        inputs.append(Input.model_validate(given | {"name": name, "used": place in kept}))
    return inputs


def refuse_absent(wanted: Sequence[str], columns: Sequence[str]) -> None:
    if absent := [name for name in dict.fromkeys(wanted) if name not in columns]:
        spare = [name for name in columns if name not in wanted]
        raise InputError(
            f"The model needs {', '.join(map(repr, absent))}, which the table lacks. A column that "
            f"was not measured may be empty. {suggest(absent[0], spare) if spare else ''}".strip()
        )


def from_cells(
    inputs: Sequence[Input], cells: pd.DataFrame, spelling: Spelling
) -> tuple[pd.DataFrame, list[str]]:
    """The inputs, made from text as in training, and notes on categories that training lacked."""
    by_column: dict[str, dict[str, Source]] = {}
    for each in inputs:
        source: Source = each
        if not each.is_number and not each.ticked and tidy(each.name) in cells:
            source = Source(column=each.name)  # the table has the feature itself
        by_column.setdefault(tidy(source.column), {})[each.name] = source
    refuse_absent(list(by_column), list(cells))
    refuse_twins(by_column, list(cells))
    found: dict[str, pd.Series] = {}
    notes, person = [], tidy(spelling.options.person)
    for name, sources in by_column.items():
        column, first = cells[name], next(iter(sources.values()))
        column = spelling.typed(column) if first.is_number else column
        codes = Codes.of(column, spelling.options)
        if first.is_number and not is_text(column):
            codes = replace(codes, numbers=(*first.missing, *set(codes.numbers) - {NULL}))
        column = codes.blank(column)[0]
        if first.per_person and person in cells:
            column = held_by_person(column, cells[person])
        found |= encode(sources, column, spelling, codes)
        notes += _unseen(list(sources.values()), blank_gaps(column, codes.kept))
    x = pd.DataFrame(found, cells.index)[[each.name for each in inputs]].astype(float)
    ticks = [each.name for each in inputs if each.ticked]
    if len(ticks) < len(inputs):  # in a row with nothing at all, an empty box says nothing either
        x.loc[x.drop(columns=ticks).isna().all(axis=1) & ~x[ticks].any(axis=1), ticks] = np.nan
    return x, notes


def _unseen(sources: list[Source], column: pd.Series) -> list[str]:
    known = {word for s in sources for word in [*s.known, s.equals, s.includes] if word is not None}
    if not known:
        return []
    values = tidy_values(column).dropna() if sources[0].includes is None else choices_in(column)
    unseen = values[~values.isin(known)]
    if sources[0].ticked:
        odd = unseen[~unseen.isin([*UNTICKED, *TRUTH, "1"])].unique()
        return [f"In {column.name!r}, these count as a tick: {quoted(odd)}"] * bool(len(odd))
    # Of a column's two values, a description may name just one.
    if unseen.empty or (len(known) == 1 and unseen.nunique() == 1):
        return []
    said = f"In {unseen.index.nunique():,} rows, {column.name!r} has a value that training did not"
    if len(unseen) == len(values):
        said = f"No value of {column.name!r} matches training"
    return [
        f"{said}: {quoted(unseen.unique())}. The model knows {quoted(sorted(known))}, and takes "
        "any other as none of them."
    ]
