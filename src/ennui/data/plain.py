"""Read a table with a row for each self-report, as people and spreadsheets really save it."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data.cells import (
    Mark,
    blank_if_missing,
    decimal_mark,
    is_numeric,
    refuse,
    to_numbers,
    usual_mark,
)
from ennui.data.columns import tidy_values, understand
from ennui.data.formats import delimited
from ennui.data.formats.grid import Grid, Request, tidy
from ennui.data.reading import ON_REQUEST, drop_entries, make_table, matching
from ennui.data.table import KEYS, SIMULATED, Reading, Removal
from ennui.data.times import to_times

TOTALS = ["total", "totals", "grand total", "average"]
# What pandas and R call a column that had no header, or that held their row numbers.
UNNAMED = re.compile(r"|unnamed: \d+|\.\.\.\d+|index|level_0")


def read_csv(
    path: str | Path, person: str, rating: str, time: str | None = None, drop: Sequence[str] = ()
) -> Reading:
    keys = key_names(person, rating, time)
    return interpret(delimited.load(Path(path), Request(keys)), keys, drop)


def key_names(person: str, rating: str, time: str | None) -> list[str]:
    keys = [tidy(key) for key in (person, rating, time) if key]
    if len(set(keys)) < len(keys):
        raise InputError(
            "The person, the rating and the time need a column each. Name different ones."
        )
    return keys


def interpret(
    grid: Grid, keys: list[str], drop: Sequence[str] = (), positive: str | None = None
) -> Reading:
    """Every column but the keys gives features, unless it cannot or a glob in `drop` names it."""
    cells, unwanted = _drop_columns(named_cells(grid, keys), keys, drop)
    cells, entries = drop_entries(cells, _not_answers(cells, keys))
    ids, ratings, *times = (cells[key] for key in keys)
    mark = decimal_mark(cells.drop(columns=[keys[0], *keys[2:]]), usual_mark(grid.delimiter))

    person, rating = tidy_values(ids), to_ratings(ratings, mark, positive)
    time = to_times(times[0]) if times else pd.Series(pd.NaT, cells.index)
    used = person.where(rating.notna())
    columns = {name: understand(cells[name], used, mark) for name in cells.columns.drop(keys)}
    features = {name: v for column in columns.values() for name, v in column.features.items()}
    features = {_feature_name(name, features): values for name, values in features.items()}
    left_out = [Removal("column", c.kind, 1, name) for name, c in columns.items() if not c.features]
    return Reading(
        make_table(person, time, rating, pd.DataFrame(features, cells.index)),
        (*entries, *unwanted, *left_out),
        simulated=bool(person.str.startswith(SIMULATED).any()),
        read_as=grid.read_as + (", with decimal commas" if mark == Mark(",", True) else ""),
        encoded=tuple(
            (n, c.kind) for n, c in columns.items() if c.features and c.kind != "numbers"
        ),
    )


def named_cells(grid: Grid, keys: list[str], keep_gaps: bool = False) -> pd.DataFrame:
    """Under tidy names. A row of nothing but words for a gap stays only with `keep_gaps`."""
    names = list(map(tidy, grid.cells.columns))
    for key in keys:
        if key not in names:
            encoding = " If they look garbled, give --encoding." * (not "".join(names).isascii())
            raise InputError(f"The table has no column {key!r}. {suggest(key, names)}{encoding}")
    cells = grid.cells.set_axis(range(len(names)), axis=1).apply(blank_if_missing)
    cells = cells.set_axis(names, axis=1)
    cells = cells if keep_gaps else cells.dropna(how="all")
    if cells.empty:
        raise InputError("The table has a header but no rows. Add a row for each answer.")
    return cells


def to_ratings(column: pd.Series, mark: Mark, positive: str | None) -> pd.Series:
    answers = column.str.lower().str.removesuffix(".0")
    given = sorted(answers.value_counts().index[:2])
    if positive is None:
        if answers.nunique() == 2 and not is_numeric(column):
            raise InputError(
                f"The ratings are {given[0]!r} and {given[1]!r}. Say which one to detect, with "
                "--positive."
            )
        return to_numbers(column, mark)
    refuse(
        column, column.notna() & ~answers.isin(given), "is a third answer; --positive needs two."
    )
    if (wanted := positive.strip().lower()) not in given:
        raise InputError(f"No rating is {positive!r}. {suggest(wanted, given)}")
    return (answers == wanted).where(column.notna()).astype(float)


def _not_answers(cells: pd.DataFrame, keys: list[str]) -> dict[str, pd.Series]:
    named = cells[keys].apply(lambda column: column.str.lower() == column.name)
    totals = cells[keys[0]].str.lower().isin(TOTALS)
    return {
        "a repeat of the header": named.all(axis=1),
        "a spreadsheet's totals": totals,
        # Before any cell is read, since a note under the table may stand in a column of numbers.
        "no person": cells[keys[0]].isna(),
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


def _feature_name(name: str, taken: Container[str]) -> str:
    """A feature may be called `time`, but in the table that name is the key's."""
    free = name
    while name in KEYS and (free in taken or free in KEYS):
        free += "_feature"
    return free
