"""The one kind of table that every reader returns and every later step takes.

A table is a DataFrame with a fresh RangeIndex, in the order of its file, with these columns:

- `person`: text
- `time`: `datetime64[us]`, in UTC if the source tells that, and NaT where there is none
- `rating`: float
- any number of float features, in which NaN means missing
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
from pydantic import BaseModel

KEYS = ["person", "time", "rating"]
SIMULATED = "simulated-"  # how the simulator's ids begin, so that reports can say so
FEWEST_PEOPLE = 5  # behind any category that is named, or reading that is published


@dataclass(frozen=True)
class Removal:
    """Something that was left out, described without any person's id or answer."""

    kind: Literal["entry", "value", "column"]
    reason: str
    count: int
    column: str = ""


class Source(BaseModel):
    """How a feature is made from a column of the user's table."""

    column: str
    missing: list[float] = []  # the numbers that mean a gap
    equals: str | None = None  # the category that it flags
    known: list[str] = []  # the categories that training met and may name
    includes: str | None = None  # the choice that it flags in a list of ticks
    ticked: bool = False  # it flags a filled cell
    part: str | None = None  # of a date: its weekday or its hour
    per_person: bool = False  # one row of a person holds the value for all of theirs

    @property
    def is_number(self) -> bool:
        return self.equals is None and self.includes is None and not (self.ticked or self.part)


@dataclass(frozen=True)
class Reading:
    """A table, how it was read, and what was left out on the way to it."""

    table: pd.DataFrame
    removals: tuple[Removal, ...] = ()
    derived: tuple[str, ...] = ()
    simulated: bool = False
    read_as: str = ""
    encoded: tuple[tuple[str, str], ...] = ()  # columns that were not numbers, and what they were
    sources: Mapping[str, Source] = field(default_factory=dict)  # by feature
    self_reported: Mapping[str, str] = field(default_factory=dict)  # and what each looks like
    notes: tuple[str, ...] = ()  # for the user alone: these may quote cells
    labels: Mapping[float, str] = field(default_factory=dict)  # the ratings' words
    order: tuple[str, ...] = ()  # of the answers, if they were words alone
    scale: tuple[float, float] | None = None  # if the file declares one
    clock: pd.Series | None = None  # each row's local time, where `time` is in UTC; NaT if unknown
    people: Mapping[str, str] = field(default_factory=dict)  # each id's label, after cleaning
    places: tuple[int, ...] = ()  # each row's among those of the source, from 0

    @property
    def local_times(self) -> pd.Series:
        return self.table["time"] if self.clock is None else self.clock


def features(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=KEYS)
