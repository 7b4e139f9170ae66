"""From a column of text to its features, in the same way for training and for prediction."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ennui.core.errors import InputError
from ennui.core.params import Options
from ennui.data.cells import (
    Mark,
    as_text,
    decimal_mark,
    is_number,
    is_text,
    sure_numbers,
    tidy_values,
    to_numbers,
    usual_mark,
)
from ennui.data.formats.grid import tidy
from ennui.data.labels import without_anchors
from ennui.data.lists import choices_in, holds_lists
from ennui.data.missing import Codes, blank_gaps, blank_if_missing
from ennui.data.table import Source
from ennui.data.times import is_clock, is_duration, read_times, to_hours

UNTICKED = ["0", "0.0", "false", "no", "unchecked", "off", "not selected", "unselected"]


@dataclass(frozen=True)
class Spelling:
    """How a table writes its numbers and times."""

    mark: Mark
    options: Options

    def typed(self, column: pd.Series) -> pd.Series:
        """As numbers if it plainly holds them, which spares it all the rules for text."""
        if column.dtype.kind == "f":  # its precision decides which cells equal a code
            return column
        numbers = sure_numbers(column, self.mark)
        return column if numbers is None else numbers

    def numbers(self, column: pd.Series) -> pd.Series:
        try:
            return to_numbers(column, self.mark)
        except InputError as error:
            unsure = is_number(column).equals(column.notna())
            raise InputError(f"{error}{' Or name the mark, with --decimal.' * unsure}") from None


def spelling_of(cells: pd.DataFrame, delimiter: str, options: Options) -> Spelling:
    """A column whose cells, like 1,3, may list ticks does not show the decimal mark."""
    if options.decimal:
        return Spelling(Mark(options.decimal, shown=True), options)
    sure = [not holds_lists(column, Mark(".", shown=False)) for _, column in cells.items()]
    return Spelling(decimal_mark(cells.loc[:, sure], usual_mark(delimiter)), options)


def encode(
    sources: Mapping[str, Source], column: pd.Series, spelling: Spelling, codes: Codes
) -> dict[str, pd.Series]:
    """The features that come from one column, whose declared `codes` are blank already."""
    first = next(iter(sources.values()))
    if first.ticked:
        words = blank_gaps(as_text(column), codes.kept).str.lower()
        return dict.fromkeys(sources, words.notna() & ~words.isin(UNTICKED))
    if first.equals is not None:
        values = tidy_values(blank_gaps(column, codes.kept))
        return {n: (values == tidy(s.equals)).where(values.notna()) for n, s in sources.items()}
    if first.includes is not None:
        column = blank_gaps(column, codes.kept)
        choices = choices_in(column)
        rows = {name: choices.index[choices == source.includes] for name, source in sources.items()}
        ticks = {n: pd.Series(column.index.isin(r), column.index) for n, r in rows.items()}
        return {name: flags.where(column.notna()) for name, flags in ticks.items()}
    if first.part:
        clock = local_clock(blank_if_missing(column), spelling.options)
        parts = {"weekday": clock.dt.day_of_week + 1, "hour": clock.dt.hour + clock.dt.minute / 60}
        return {name: parts[source.part or ""] for name, source in sources.items()}
    return dict.fromkeys(sources, _numbers(column, spelling, codes))


def local_clock(column: pd.Series, options: Options) -> pd.Series:
    times = read_times(column, options.date_order)
    clock = times.local(options.timezone)
    if clock.count() < times.written.count():
        raise UnknownZoneError(
            f"Column {column.name!r} has Unix or UTC times, which do not tell the local hour and "
            "weekday. Give --timezone."
        )
    return clock


class UnknownZoneError(InputError):
    """Times are in UTC, and the local clock is wanted."""


def _numbers(column: pd.Series, spelling: Spelling, codes: Codes) -> pd.Series:
    if not is_text(column):
        return spelling.numbers(column)
    if (column := blank_if_missing(column)).isna().all():
        return column.astype(float)
    if is_clock(column):
        return to_hours(column)
    if is_duration(column):
        return pd.to_timedelta(column.str.replace(",", "")).dt.total_seconds()
    numbers = spelling.numbers(without_anchors(column)[0])
    return numbers.mask(numbers.isin(codes.numbers))  # as in "-999 lux"
