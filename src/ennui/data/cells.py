"""Turn columns of text cells into numbers and times, or say which cell is in the way.

A column is a Series of text, named after its header and indexed by row number, with NaN for gaps.
"""

import re

import pandas as pd

from ennui.errors import InputError

TRUTH = dict.fromkeys(["true", "yes", "y", "t"], "1") | dict.fromkeys(
    ["false", "no", "n", "f"], "0"
)
THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:[.,' \xa0]\d{3})+(?:[.,]\d+)?"
DAY_AND_MONTH = r"^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4})\b"
FULL_DATE = r"\d{4}[./-]\d{1,2}[./-]\d|\d{8}(?:$|[T ])|.*[A-Z]{3}.*\b\d{4}\b"
OFFSET = r"(?:\d:\d\d|T\d{4}).*(?:Z|UTC|GMT|[+-]\d[\d:]*)$"


def refuse(column: pd.Series, wrong: pd.Series, complaint: str) -> None:
    """Stop at the first cell that is marked as wrong, if there is one."""
    if wrong.any():
        row = wrong.idxmax()
        raise InputError(f"Row {row}, column {column.name!r}: {column[row]!r} {complaint}")


def _number(mark: str) -> str:
    return rf"[+-]?(?:(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[+-]?\d+)?|inf|infinity)"


def decimal_mark(cells: pd.DataFrame, delimiter: str) -> str:
    """The mark that most numbers use. `1,234` votes for the comma only among semicolons."""
    commas = points = 0
    for _, column in cells.items():
        comma = column.str.fullmatch(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")
        point = column.str.fullmatch(r"[+-]?\d*\.\d+(?:[eE][+-]?\d+)?")
        grouped = column.str.fullmatch(THOUSANDS)
        commas += (comma if delimiter == ";" else comma & ~grouped).sum()
        points += (point & ~grouped if delimiter == ";" else point).sum()
    return "," if commas > points else "."


def _digits(column: pd.Series) -> pd.Series:
    return column.str.lower().str.replace("\N{MINUS SIGN}", "-").replace(TRUTH)


def is_numeric(column: pd.Series) -> bool:
    """Whether at least half of the filled cells look like numbers, or all like truth values."""
    filled = column.dropna().str.lower()
    # Single letters count only in pairs: a column of F and M is not about truth.
    if set(filled.unique()) in ({"y", "n"}, {"t", "f"}):
        return True
    numeric = _digits(filled).str.fullmatch(f"(?:{_number('.,')}|{THOUSANDS})")
    return 2 * (numeric & ~filled.isin(list("yntf"))).sum() >= len(filled)


def to_numbers(column: pd.Series, mark: str) -> pd.Series:
    digits = _digits(column)
    refuse(
        column,
        column.notna() & ~digits.str.fullmatch(f"(?:{_number(mark)})"),
        f"is not a number. Write it like 1234{mark}5 or as yes or no, or leave the cell empty.",
    )
    return digits.str.replace(mark, ".").astype(float)


def to_times(column: pd.Series) -> pd.Series:
    """Times with an offset, and Unix times, become UTC. Others are kept as they are written."""
    filled = column.dropna()
    if filled.str.fullmatch(r"\d{9,10}(?:\.\d*)?").all():
        return pd.to_datetime(column.astype(float), unit="s")
    if filled.str.fullmatch(r"\d{12,13}(?:\.\d*)?").all():
        return pd.to_datetime(column.astype(float), unit="ms")
    # The parser would read GMT+2 in the POSIX way, as two hours behind.
    text = _year_first(filled).str.upper().str.replace(r"(?:GMT|UTC)([+-])", r"\1", regex=True)
    dated = text.where(text.str.match(f"(?:{FULL_DATE})"))
    times = pd.to_datetime(dated, format="mixed", utc=True, errors="coerce")
    refuse(filled, times.isna(), "is not a full date. Write it like 2020-01-31 18:30.")
    zoned = text.str.contains(OFFSET)
    if zoned.any():
        refuse(filled, ~zoned, "has no UTC offset, but other times do. Add it, like +01:00.")
    return times.dt.tz_localize(None).reindex(column.index)


def _year_first(column: pd.Series) -> pd.Series:
    """Rewrite dates like 31/01/2020, if some date in the column shows which part is the day."""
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
    return column.str.replace(re.compile(DAY_AND_MONTH), order, regex=True)
