"""Turn columns of text cells into numbers, or say which cell is in the way.

A column is a Series of text, named after its header and indexed by row number, with NaN for gaps.
"""

from contextlib import suppress
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ennui.core.errors import InputError

MISSING = [
    *["", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "nat", "null", "none", "missing"],
    *["#null!", "#div/0!", "#value!", "#num!", "\\n"],
    *["-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "?"],
]
TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
INITIALS = [{"t": "1", "f": "0"}, {"y": "1", "n": "0"}]
WITH_UNIT = r"^([$€£¥]?) ?([+-]?[\d.,' ]*\d)( ?[%$€£¥]| [a-z°/]+)?$"
SAMPLE = 2_000  # the cells of a column that show how its numbers are written


class Mark(NamedTuple):
    """The decimal mark. 1,200 is read as twelve hundred only if another number shows the mark."""

    sign: str
    shown: bool


def usual_mark(delimiter: str) -> Mark:
    """Semicolons are the separator where the comma is the decimal mark."""
    return Mark("," if delimiter == ";" else ".", shown=False)


def refuse(column: pd.Series, wrong: pd.Series, complaint: str) -> None:
    """Stop at the first cell that is marked as wrong, if there is one."""
    if wrong.any():
        row = wrong.idxmax()
        raise InputError(
            f"Row {row}, column {column.name!r}: {str(column[row])[:60]!r} {complaint}"
        )


def blank_if_missing(column: pd.Series) -> pd.Series:
    stripped = column.str.strip()
    return stripped.mask(stripped.str.lower().isin(MISSING))


def decimal_mark(cells: pd.DataFrame, otherwise: Mark) -> Mark:
    """The mark of most numbers, leaving aside those in which it could stand for thousands."""
    text = pd.concat(column.dropna().head(SAMPLE) for _, column in cells.items()).drop_duplicates()
    commas, points = (
        (text.str.fullmatch(_number(sign, True)) & ~text.str.fullmatch(_number(other, True))).sum()
        for sign, other in (",.", ".,")
    )
    return otherwise if commas == points else Mark("," if commas > points else ".", shown=True)


def is_numeric(column: pd.Series) -> bool:
    """Whether at least half of the filled cells look like numbers or truth values."""
    if _plain_numbers(column) is not None:
        return True
    filled = _digits(column).dropna()
    return filled.str.fullmatch(f"(?:{_number('.', True)}|{_number(',', True)})").mean() >= 0.5


def to_numbers(column: pd.Series, mark: Mark) -> pd.Series:
    """`mark` is the file's. A workbook may hold true numbers beside text with commas."""
    if mark.sign == "." and (numbers := _plain_numbers(column)) is not None:
        return numbers
    digits = _digits(column)
    sign, shown = mark if mark == Mark(".", True) else decimal_mark(digits.to_frame(), mark)
    refuse(
        column,
        column.notna() & ~digits.str.fullmatch(_number(sign, shown)),
        f"is not a number. Write it like 1234{sign}5 (or use yes and no throughout), "
        "or leave the cell empty.",
    )
    return (
        digits.str.replace(_separators(sign), "", regex=True).str.replace(sign, ".").astype(float)
    )


def _plain_numbers(column: pd.Series) -> pd.Series | None:
    with suppress(pa.ArrowInvalid):
        numbers = pa.array(column).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return pd.Series(numbers, column.index, name=column.name)
    return None


def _separators(sign: str) -> str:
    return f"[{',' if sign == '.' else '.'}' ]"


def _number(sign: str, grouped: bool) -> str:
    plain = rf"(?:\d+[{sign}]?\d*|[{sign}]\d+)(?:[eE][+-]?\d+)?|inf|infinity"
    between = _separators(sign) if grouped else "[' ]"
    return rf"[+-]?(?:{plain}|[1-9]\d{{0,2}}(?:{between}\d{{3}})+(?:[{sign}]\d+)?)"


def _digits(column: pd.Series) -> pd.Series:
    """Spell truth values as 0 and 1, but not in a column of other numbers, where they are slips."""
    text = column.str.normalize("NFKC").str.lower().str.replace("\N{MINUS SIGN}", "-")
    text = _without_unit(text.str.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    spellings = text.dropna().drop_duplicates()
    if (spellings.str.fullmatch(r"[+-]?[\d.,]+") & ~spellings.isin(["0", "1"])).any():
        return text
    # Initials count only as a pair: a column of F and M is not about truth.
    return text.replace(next((pair for pair in INITIALS if set(pair) == set(spellings)), TRUTH))


def _without_unit(text: pd.Series) -> pd.Series:
    """Take off a unit that most cells share, as in 50% or 7 min."""
    parts = text.dropna().head(SAMPLE).str.extract(WITH_UNIT).fillna("")
    units = parts[[0, 2]].value_counts(normalize=True)
    if units.empty or units.iloc[0] <= 0.5:
        return text
    before, after = units.index[0]
    return text.str.removeprefix(before).str.removesuffix(after).str.strip()
