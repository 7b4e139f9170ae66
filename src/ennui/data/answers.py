"""Who answered what, and when: the key columns of a user's table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.core.params import Options
from ennui.data import shape
from ennui.data.doubts import Doubts
from ennui.data.formats.grid import tidy
from ennui.data.missing import Codes, blank_if_missing
from ennui.data.people import doubt_about_summaries, to_people
from ennui.data.ratings import answers_in
from ennui.data.table import Removal
from ennui.data.times import Times, dates_only, joined, read_times

AT_ONCE = pd.Timedelta(minutes=2)
DAYS_ZERO = pd.to_datetime(["1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01"])  # "never"


@dataclass(frozen=True)
class Keys:
    """The tidy names of the key columns. The time may stand in two: a date and a time of day."""

    person: str
    rating: str
    time: tuple[str, ...]

    @classmethod
    def of(cls, options: Options) -> "Keys":
        if not (options.person and options.rating):
            raise InputError(
                "Name the table's columns of ids and ratings, with --person and --rating."
            )
        time = tuple(tidy(name) for name in (options.date, options.time) if name)
        keys = cls(tidy(options.person), tidy(options.rating), time)
        if len(set(keys.names)) < len(keys.names):
            raise InputError(
                "The person, the rating and the time need a column each. Name different ones."
            )
        return keys

    def stacked(self) -> "Keys":
        """Their names once each occasion of a wide table has a row."""
        rating, *time = (shape.occasion(name)[0] for name in (self.rating, *self.time))
        return Keys(self.person, rating, tuple(time))

    @property
    def names(self) -> list[str]:
        return [self.person, self.rating, *self.time]


@dataclass(frozen=True)
class Answers:
    """For every row, answered or not."""

    person: pd.Series
    text: pd.Series  # NaN where there is no answer
    times: Times
    unwanted: dict[str, pd.Series]  # marks the rows that are no answers, by reason
    removals: list[Removal]  # of values

    @cached_property
    def used(self) -> pd.Series:
        return ~pd.concat(self.unwanted, axis=1).any(axis=1)

    @property
    def clocked(self) -> bool:
        """Whether the times have a time of day."""
        times = self.times.written[self.used]
        return bool(times.notna().any()) and not dates_only(times)

    @property
    def prompts(self) -> pd.Series | None:
        """A number for each run of one person's answers that follow each other at once."""
        if not self.clocked:
            return None
        rows = pd.DataFrame({"person": self.person, "time": self.times.instants})[self.used]
        rows = rows.sort_values(["person", "time"])
        return (~(rows.groupby("person")["time"].diff() <= AT_ONCE)).cumsum().sort_index()

    @cached_property
    def earlier(self) -> pd.Series:
        """The rows with no answer, unless they are dated after the person's first."""
        time = self.times.instants
        return ~self.used & ~(time > time.where(self.used).groupby(self.person).transform("min"))


def read_answers(cells: pd.DataFrame, keys: Keys, options: Options, doubts: Doubts) -> Answers:
    wanted = shape.item_rows(cells, options.item) if options.item else cells.index.notna()
    wanted = pd.Series(wanted, cells.index)
    text, removals = answers_in(cells[keys.rating].where(wanted), options)
    person = to_people(cells[keys.person], text.notna(), options, doubts)
    doubts += filter(None, [shape.doubt_about_unnamed(person, text.notna())])
    unwanted = {
        "an answer to another item": ~wanted,
        "no person": person.isna(),
        "no rating": text.isna(),
    }
    times = read_times(pd.Series(np.nan, cells.index, dtype="str"))
    if keys.time:
        with doubts.collecting():
            times = _times(cells[list(keys.time)], text.notna() & person.notna(), options)
    if keys.time and times.written.notna().any():
        untimed = times.written[text.notna()].isna()
        doubts += filter(None, [doubt_about_summaries(person[text.notna()], untimed, options)])
    return Answers(person, text, times, unwanted, removals)


def _times(cells: pd.DataFrame, needed: pd.Series, options: Options) -> Times:
    columns = [
        blank_if_missing(Codes.of(column, options, is_key=True).blank(column)[0])
        for _, column in cells.items()
    ]
    column = joined(*columns) if len(columns) > 1 else columns[0]
    if column[needed].isna().all() and needed.any():
        raise InputError(f"Column {column.name!r} has no time in any rated row. Check --time.")
    times = read_times(column, options.date_order, needed)
    return Times(times.written.mask(times.written.isin(DAYS_ZERO)), times.offset)
