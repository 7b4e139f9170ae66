"""Read a CSV file with a row for each self-report, as people and spreadsheets really save it."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.data.cells import decimal_mark, is_numeric, to_numbers, to_times
from ennui.data.reading import ON_REQUEST, drop_entries, make_table, matching, read_text, suggest
from ennui.data.table import KEYS, Reading, Removal

DELIMITERS = ",;\t"
ROWS_TO_HEADER = 50
MISSING = [
    *["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "missing"],
    *["-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "?"],
]
TOTALS = ["total", "totals", "grand total", "average"]
# What pandas and R call a column that had no header, or that held their row numbers.
UNNAMED = re.compile(r"|unnamed: \d+|\.\.\.\d+|index|level_0")


def read_csv(
    path: str | Path, person: str, rating: str, time: str | None = None, drop: Sequence[str] = ()
) -> Reading:
    """Every numeric or boolean column is a feature, unless one of the globs in `drop` names it."""
    keys = [_name(key) for key in (person, rating, time) if key]
    if len(set(keys)) < len(keys):
        raise InputError(
            "The person, the rating and the time need a column each. Name different ones."
        )
    cells, delimiter = _read_cells(Path(path), keys)
    cells, unwanted = _drop_columns(cells, keys, drop)
    cells, entries = drop_entries(cells, _not_answers(cells, keys))
    others = cells.drop(columns=keys)
    text = [name for name in others if not is_numeric(others[name])]
    numeric = cells[[_name(rating), *others.columns.drop(text)]]
    mark = decimal_mark(numeric, delimiter)
    numbers = pd.DataFrame({name: to_numbers(numeric[name], mark) for name in numeric})
    table = make_table(
        cells[_name(person)].str.normalize("NFKC").str.lower(),
        to_times(cells[_name(time)]) if time else pd.Series(pd.NaT, cells.index),
        numbers[_name(rating)],
        numbers.drop(columns=_name(rating)).rename(
            columns=lambda name: _feature_name(name, numbers.columns)
        ),
    )
    left_out = [Removal("column", "text", 1, name) for name in text]
    return Reading(table, (*entries, *unwanted, *left_out))


def _name(header: str) -> str:
    return " ".join(header.split()).lower()


def _read_cells(path: Path, keys: list[str]) -> tuple[pd.DataFrame, str]:
    """The filled rows below the header, as text indexed by row number, and the delimiter."""
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty. Give a CSV file with a header and a row per answer.")
    delimiter, above = _find_header(text, keys)
    header, *rows = _split(text, delimiter)[above:]
    names = [_name(cell) for cell in header]
    for key in keys:
        if key not in names:
            raise InputError(f"{path} has no column {key!r}. {suggest(key, names)}")
    cells = _tabulate(rows, names, first_row=above + 2)
    if cells.empty:
        raise InputError(f"{path} has a header but no rows. Add a row for each answer.")
    return cells, delimiter


def _find_header(text: str, keys: list[str]) -> tuple[str, int]:
    """The delimiter, and the number of rows above the row that names the most key columns."""

    def likeness(row: list[str]) -> tuple[int, int]:
        names = set(map(_name, row))
        return len(names.intersection(keys)), sum(name[:1].isalpha() for name in names)

    top = list(islice(io.StringIO(text), ROWS_TO_HEADER))
    candidates = {
        (delimiter, above): likeness(row)
        for delimiter in DELIMITERS
        for above, row in enumerate(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
    }
    return max(candidates, key=candidates.__getitem__)


def _split(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} is not valid CSV ({error}). Check its quotation marks."
        ) from None
    return rows


def _tabulate(rows: list[list[str]], names: list[str], first_row: int) -> pd.DataFrame:
    width = len(names)
    for number, row in enumerate(rows, first_row):
        if "".join(row[width:]).strip():
            raise InputError(
                f"Row {number} has {len(row)} cells, but the header has {width}. "
                "Name every column, and quote any cell that contains the separator."
            )
    padded = [row[:width] + [""] * (width - len(row)) for row in rows]
    text = pd.DataFrame(padded, range(first_row, first_row + len(rows)), range(width), dtype="str")
    cells = text.apply(_blank_if_missing).set_axis(names, axis=1)
    return cells.dropna(how="all")


def _blank_if_missing(column: pd.Series) -> pd.Series:
    stripped = column.str.strip()
    return stripped.mask(stripped.str.lower().isin(MISSING))


def _not_answers(cells: pd.DataFrame, keys: list[str]) -> dict[str, pd.Series]:
    named = cells[keys].apply(lambda column: column.str.lower() == column.name)
    return {
        "a repeat of the header": named.all(axis=1),
        "a spreadsheet's totals": cells[keys[0]].str.lower().isin(TOTALS),
    }


def _drop_columns(
    cells: pd.DataFrame, keys: list[str], globs: Sequence[str]
) -> tuple[pd.DataFrame, list[Removal]]:
    names = list(cells.columns)
    reasons = {name: "row numbers, or no header" for name in names if UNNAMED.fullmatch(name)}
    reasons |= dict.fromkeys(matching(names, globs), ON_REQUEST)
    unwanted = [name for name in reasons if name not in keys]
    kept = cells.drop(columns=unwanted)
    if kept.columns.has_duplicates:
        twice = kept.columns[kept.columns.duplicated()][0]
        raise InputError(f"Two columns are called {twice!r}. Rename or delete one.")
    return kept, [Removal("column", reasons[name], 1, name) for name in unwanted]


def _feature_name(name: str, taken: pd.Index) -> str:
    """A feature may be called `time`, but in the table that name is the key's."""
    free = name
    while name in KEYS and free in taken:
        free += "_feature"
    return free
