"""A table as arrays in order of person and time, and sums over people and over their past."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ennui.data.table import features

DAY = pd.Timedelta(days=1)
MEMORIES = (0.5, 0.8, 0.95)  # of the moving averages of earlier answers
A_MONDAY = pd.Timestamp("2001-01-01")


@dataclass(frozen=True)
class Answers:
    row: np.ndarray  # each answer's number in the table
    person: np.ndarray  # from 0
    rating: np.ndarray
    sensors: pd.DataFrame
    rivals: pd.DataFrame  # the user's columns that need no sensor
    day: np.ndarray  # the time, in days; NaN where there is none
    local_day: np.ndarray  # the same on the person's clock, from the start of a Monday

    @classmethod
    def of(
        cls, table: pd.DataFrame, clock: pd.Series | None = None, rivals: Sequence[str] = ()
    ) -> "Answers":
        """Where the local `clock` is unknown, UTC stands in: it has the same hours, shifted."""
        local = table["time"] if clock is None else clock.fillna(table["time"])
        day, local_day = (((t - A_MONDAY) / DAY).to_numpy(float) for t in (table["time"], local))
        person = pd.factorize(table["person"], sort=True)[0]
        row = np.lexsort((day, person))
        x = features(table).iloc[row].reset_index(drop=True)
        rating, sensors = table["rating"].to_numpy(float)[row], x.drop(columns=list(rivals))
        return cls(row, person[row], rating, sensors, x[list(rivals)], day[row], local_day[row])

    @property
    def people(self) -> int:
        return int(self.person[-1]) + 1

    @property
    def timed(self) -> bool:
        """One moment for all answers is no clock."""
        return len(np.unique(self.day[np.isfinite(self.day)])) > 1

    @cached_property
    def first(self) -> np.ndarray:
        """The position of each answer's person's first."""
        return np.searchsorted(self.person, self.person)

    @cached_property
    def earlier(self) -> np.ndarray:
        """How many of the person's answers came strictly before. One without a time has none."""
        is_new = np.r_[True, (np.diff(self.person) != 0) | (np.diff(self.day) != 0)]
        start_of_tie = np.maximum.accumulate(np.arange(len(is_new)) * is_new)
        return np.where(np.isnan(self.day), 0, start_of_tie - self.first)

    @cached_property
    def past(self) -> dict[str, np.ndarray]:
        """Summaries of each answer's person's strictly earlier answers; NaN if there are none."""
        rows, own = np.arange(len(self.row)), pd.Series(self.rating).groupby(self.person)
        so_far = {"last": self.rating, "day": self.day}
        so_far["mean"] = own.cumsum().to_numpy() / (rows - self.first + 1)
        so_far |= {f"memory {m}": own.ewm(alpha=1 - m).mean().to_numpy() for m in MEMORIES}
        previous = self.first + self.earlier - 1
        return {n: np.where(self.earlier > 0, v[previous], np.nan) for n, v in so_far.items()}

    def earlier_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """From `values` of these `rows`, which must include all their people's earlier ones."""
        each = np.split(values, np.flatnonzero(np.diff(self.person[rows])) + 1)
        running = np.concatenate([own.cumsum(axis=0) for own in each])
        previous = np.searchsorted(rows, (self.first + self.earlier - 1)[rows])
        return running[previous] * (self.earlier[rows] > 0)[:, None]

    def running_mean(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Of each row and its person's earlier ones."""
        return (self.earlier_sums(values, rows) + values) / (self.earlier[rows, None] + 1)


def person_sums(values: np.ndarray, person: np.ndarray) -> np.ndarray:
    """A row for each person who is there. `person` is sorted."""
    return np.add.reduceat(values, np.flatnonzero(np.diff(person, prepend=-1)))


def person_centred(values: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Less the mean of the person's own values. `person` is sorted."""
    number = np.cumsum(np.diff(person, prepend=person[:1]) != 0)
    values = values - values[np.searchsorted(person, person)]  # so that a constant gives exactly 0
    return values - (person_sums(values, person).T / np.bincount(number)).T[number]
