"""Turn columns of text cells into times, without guessing."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa

from ennui.data.cells import refuse

UNIX = {"s": (1e8, 1e10), "ms": (1e11, 1e13)}  # from 1973 to 2286
DAY_AND_MONTH = r"^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4})\b"
EAST_ASIAN = r"^(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]"
FULL_DATE = "|".join(
    [
        r"\d{4}[./-](?:0?[1-9]|1[0-2])[./-]\d",  # 2020-01-31
        r"\d{8}(?:$|[T ])",  # 20200131
        r"\D*\d{1,2}\D*[A-Z]{3}\D*\d{4}\b",  # 31 Jan 2020
        r"\D*[A-Z]{3}\D*\d{1,2}\D+\d{4}\b",  # Jan 31, 2020
    ]
)
OFFSET = r"((?:\d:\d\d|T\d{4}).*?) ?(?:Z|UTC|GMT|[+-]\d[\d:]*)$"
CLOCK = r"^(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([AP]M)?$"


def is_dated(column: pd.Series) -> bool:
    """Whether at least half of the filled cells look like dates, be they ambiguous."""
    dated = rf"(?:{FULL_DATE}|{EAST_ASIAN}|\d{{1,2}}[./-] ?\d{{1,2}}[./-] ?\d\d)"
    return column.dropna().str.upper().str.match(dated).mean() >= 0.5


def is_clock(column: pd.Series) -> bool:
    return column.dropna().str.upper().str.match(CLOCK).mean() >= 0.5


def unix_times(column: pd.Series) -> pd.Series | None:
    numbers = pd.to_numeric(column, errors="coerce")
    for unit, (low, high) in UNIX.items():
        if (numbers.between(low, high) | column.isna()).all():
            return pd.to_datetime(numbers, unit=unit)
    return None


def to_hours(column: pd.Series) -> pd.Series:
    parts = column.str.upper().str.extract(CLOCK)
    refuse(column, column.notna() & parts[0].isna(), "is not a time of day. Write it like 18:30.")
    hours, minutes, seconds = (parts[number].astype(float) for number in range(3))
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * (parts[3] == "PM"))
    return hours + minutes / 60 + seconds.fillna(0) / 3600


def to_times(column: pd.Series, local: bool = False, zone: str = "UTC") -> pd.Series:
    """Unix times are UTC. Times with an offset become UTC, unless the `local` clock is wanted.

    Times without one are on the clock of `zone`.
    """
    if not local and (times := _iso_times(column, "UTC")) is not None:
        return times
    if (times := _iso_times(column, None)) is not None:
        return _from_clock(times, column, zone)
    if (times := unix_times(column)) is not None:
        return times
    filled = column.dropna()
    # The parser would read GMT+2 in the POSIX way, as two hours behind.
    text = _year_first(filled).str.upper().str.replace(r"(?:GMT|UTC)([+-])", r"\1", regex=True)
    unzoned = text.str.replace(OFFSET, r"\1", regex=True)
    dated = (unzoned if local else text).where(text.str.match(f"(?:{FULL_DATE})"))
    times = pd.to_datetime(dated, format="mixed", utc=True, errors="coerce")
    refuse(filled, times.isna(), "is not a full date. Write it like 2020-01-31 18:30.")
    times = times.dt.tz_localize(None).reindex(column.index)
    if not local and (zoned := text != unzoned).any():
        refuse(filled, ~zoned, "has no UTC offset, but other times do. Add it, like +01:00.")
        return times
    return _from_clock(times, column, zone)


def _iso_times(column: pd.Series, zone: str | None) -> pd.Series | None:
    """Arrow reads a column only if all of its times have an offset or, without a zone, none."""
    with suppress(pa.ArrowInvalid):
        cells = pa.array(column, pa.large_string(), from_pandas=True)
        times = cells.cast(pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)
        return pd.Series(times, column.index, name=column.name)
    return None


def _from_clock(times: pd.Series, column: pd.Series, zone: str) -> pd.Series:
    zoned = times.dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    refuse(
        column,
        zoned.isna() & times.notna(),
        f"comes twice or never in {zone}, as the clocks change. Give times a UTC offset.",
    )
    return zoned.dt.tz_convert(None)


def _year_first(column: pd.Series) -> pd.Series:
    """Rewrite dates like 31/01/2020, if some date in the column shows which part is the day."""
    column = column.str.replace(EAST_ASIAN, r"\1-\2-\3 ", regex=True).str.strip()
    parts = column.str.extract(DAY_AND_MONTH).astype(float)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    if day_first == month_first:
        refuse(
            column,
            (parts[0] - parts[1]).abs() > 0,
            "is ambiguous: the column does not show whether the day or the month comes first. "
            "Write dates like 2020-01-31.",
        )
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    return column.str.replace(DAY_AND_MONTH, order, regex=True)
