"""Turn columns of text cells into numbers and times, or say which cell is in the way.

A column is a Series of text, named after its header and indexed by row number, with NaN for gaps.
"""

import pandas as pd

from ennui.core.errors import InputError

TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
INITIALS = [{"t": "1", "f": "0"}, {"y": "1", "n": "0"}]
THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:[.,' \xa0]\d{3})+(?:[.,]\d+)?"
DAY_AND_MONTH = r"^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4})\b"
FULL_DATE = "|".join(
    [
        r"\d{4}[./-](?:0?[1-9]|1[0-2])[./-]\d",  # 2020-01-31
        r"\d{8}(?:$|[T ])",  # 20200131
        r"\D*\d{1,2}\D*[A-Z]{3}\D*\d{4}\b",  # 31 Jan 2020
        r"\D*[A-Z]{3}\D*\d{1,2}\D+\d{4}\b",  # Jan 31, 2020
    ]
)
OFFSET = r"(?:\d:\d\d|T\d{4}).*(?:Z|UTC|GMT|[+-]\d[\d:]*)$"


def refuse(column: pd.Series, wrong: pd.Series, complaint: str) -> None:
    """Stop at the first cell that is marked as wrong, if there is one."""
    if wrong.any():
        row = wrong.idxmax()
        raise InputError(f"Row {row}, column {column.name!r}: {column[row]!r} {complaint}")


def _number(mark: str) -> str:
    return rf"[+-]?(?:(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[+-]?\d+)?|inf|infinity)"


def decimal_mark(cells: pd.DataFrame, delimiter: str) -> str:
    """The mark that most numbers use. Semicolons tip doubtful cases towards the comma."""
    commas = points = 0
    for _, column in cells.items():
        comma = column.str.fullmatch(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")
        point = column.str.fullmatch(r"[+-]?\d*\.\d+(?:[eE][+-]?\d+)?")
        grouped = column.str.fullmatch(THOUSANDS)
        commas += (comma if delimiter == ";" else comma & ~grouped).sum()
        points += (point & ~grouped if delimiter == ";" else point).sum()
    return "," if commas > points or (delimiter == ";" and not points) else "."


def _digits(column: pd.Series) -> pd.Series:
    """Spell truth values as 0 and 1, but not in a column of other numbers, where they are slips."""
    text = column.str.lower().str.replace("\N{MINUS SIGN}", "-")
    spellings = text.dropna().drop_duplicates()
    if (spellings.str.fullmatch(_number(".,")) & ~spellings.isin(["0", "1"])).any():
        return text
    # Initials count only as a pair: a column of F and M is not about truth.
    return text.replace(next((pair for pair in INITIALS if set(pair) == set(spellings)), TRUTH))


def is_numeric(column: pd.Series) -> bool:
    """Whether at least half of the filled cells look like numbers or truth values."""
    filled = _digits(column).dropna()
    return 2 * filled.str.fullmatch(f"(?:{_number('.,')}|{THOUSANDS})").sum() >= len(filled)


def to_numbers(column: pd.Series, mark: str) -> pd.Series:
    digits = _digits(column)
    refuse(
        column,
        column.notna() & ~digits.str.fullmatch(_number(mark)),
        f"is not a number. Write it like 1234{mark}5 (or use yes and no throughout), "
        "or leave the cell empty.",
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
    return column.str.replace(DAY_AND_MONTH, order, regex=True)
