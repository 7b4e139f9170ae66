"""The one kind of table that every reader returns and every later step takes.

A table is a DataFrame with a fresh RangeIndex, in the order of its file, with these columns:

- `person`: text
- `time`: `datetime64[us]`, or NaT throughout where the study has no time
- `rating`: float
- any number of float features, in which NaN means missing
"""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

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


@dataclass(frozen=True)
class Reading:
    """A table, what was left out on the way to it, and which of its features were derived."""

    table: pd.DataFrame
    removals: tuple[Removal, ...] = ()
    derived: tuple[str, ...] = ()
    simulated: bool = False
    read_as: str = ""
    encoded: tuple[tuple[str, str], ...] = ()  # columns that were not numbers, and what they were


def features(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=KEYS)
