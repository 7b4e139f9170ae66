"""From a grid to its real rows under tidy names. Every reader of tables and logs comes here."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data.cells import is_number, is_text, plain_numbers, trim
from ennui.data.formats.grid import Grid, tidy
from ennui.data.missing import blank_if_missing
from ennui.data.reading import drop_entries
from ennui.data.table import Removal

TOTALS = (
    r"(?:.+ |sub-?)?(?:totals?|average|mean|median|sum|count|summe|gesamt|(?:gesamt)?ergebnis"
    r"|mittelwert|durchschnitt|m[eé]dia|moyenne|promedio):?"
)
QUALTRICS = '{"ImportId":'  # begins each cell of the last of its three header rows
SAMPLE_ROWS = 200


def real_rows(grid: Grid, categories: Collection[str] = ()) -> tuple[pd.DataFrame, list[Removal]]:
    """Trimmed cells under tidy names, with NaN for an empty cell, and the junk that was left out.

    `categories` are columns whose words are values, even if they say "average".
    """
    names = list(map(tidy, grid.cells.columns))
    columns = {place: trim(column) for place, (_, column) in enumerate(grid.cells.items())}
    cells = pd.DataFrame(columns, grid.cells.index).set_axis(names, axis=1).dropna(how="all")
    return drop_entries(cells, junk_rows(cells, categories))


def named_cells(
    grid: Grid, keys: list[str], categories: Collection[str] = ()
) -> tuple[pd.DataFrame, list[Removal]]:
    """`real_rows` of a table that must have some, and must have the columns `keys`."""
    require(keys, list(map(tidy, grid.cells.columns)))
    cells, removals = real_rows(grid, categories)
    if cells.empty:
        raise InputError("The table has a header but no rows. Add a row for each answer.")
    return cells, removals


def require(keys: list[str], names: list[str]) -> None:
    for key in keys:
        if key not in names:
            encoding = " If they look garbled, give --encoding." * (not "".join(names).isascii())
            raise InputError(f"The table has no column {key!r}. {suggest(key, names)}{encoding}")
    refuse_twins(keys, names)


def refuse_twins(wanted: Collection[str], names: list[str]) -> None:
    index = pd.Index(names)
    if twice := set(wanted) & set(index[index.duplicated()]):
        raise InputError(f"Two columns are called {min(twice)!r}. Rename or delete one.")


def junk_rows(cells: pd.DataFrame, categories: Collection[str] = ()) -> dict[str, pd.Series]:
    """Marks the rows that hold no data, by reason. A word alone never decides."""
    if cells.empty:
        return {}
    cells = _condensed(cells)
    numbered = cells.set_axis(range(cells.shape[1]), axis=1)
    repeated = _like(numbered, [tidy(name) for name in cells.columns])
    header = pd.Series(False, cells.index)
    for row in _header_rows(numbered[~repeated]):
        header |= _like(numbered, numbered.loc[row].str.lower().tolist())
    numbered = numbered[~repeated & ~header]
    labels = [place for place, name in enumerate(cells.columns) if name not in categories]
    notes = _notes(numbered, labels)
    totals = _totals(numbered[~notes], labels)
    rules = {"a spreadsheet's totals": totals, "a note": notes}
    return {"a repeat of the header": repeated, "a further header row": header} | {
        reason: marked.reindex(cells.index, fill_value=False) for reason, marked in rules.items()
    }


def _condensed(cells: pd.DataFrame) -> pd.DataFrame:
    """Text alone. Of columns with nothing but numbers, all that matters is how full a row is."""
    numeric = np.array([plain_numbers(column) is not None for _, column in cells.items()])
    filled = cells.loc[:, numeric].notna().to_numpy().sum(axis=1)
    some = [
        pd.Series("0", cells.index, name="").where(filled > n) for n in range(min(numeric.sum(), 2))
    ]
    # A true time is no number, and no word of totals either.
    others = [
        column
        if is_text(column)
        else pd.Series("0:00", cells.index, name=name).where(column.notna())
        for name, column in cells.loc[:, ~numeric].items()
    ]
    return pd.concat([*others, *some], axis=1)


def _like(cells: pd.DataFrame, row: list[str]) -> pd.Series:
    """The rows that have most of the words of `row`. One column first narrows them down."""
    places = [place for place, word in enumerate(row) if isinstance(word, str) and word]
    found = cells
    for place in places[1:2] or places[:1]:
        found = found[
            found[place].str.lower().str.replace("_", " ") == row[place].replace("_", " ")
        ]
    alike = [found[p].map(tidy).astype("str") == tidy(row[p]) for p in places if len(found)]
    marked = found.index[2 * sum(alike) > len(places)] if alike else []
    return pd.Series(cells.index.isin(marked), cells.index)


def _header_rows(cells: pd.DataFrame) -> list[int]:
    """Of the first two rows, those with a word above every column of numbers, and no number."""
    top, below = cells.head(2), cells.iloc[2 : 2 + SAMPLE_ROWS]
    for count in (2, 1):
        if len(top) >= count and top.iloc[count - 1].str.startswith(QUALTRICS).any():
            return list(top.index[:count])
    rows = []
    for row, words in top.iterrows():
        if words.str.fullmatch(r"[\d\s.,:/+-]+").any() or len(below) < 3:
            break
        samples = (blank_if_missing(column).dropna() for _, column in below.items())
        numeric = [s.name for s in samples if len(s) and s.str.match(r"[+-]?\d").all()]
        worded = blank_if_missing(words[numeric].astype("str")).dropna()
        if len(worded) < 2 or worded.str.match(r"[+-]?\d").any():
            break
        rows.append(row)
    return rows


def _notes(cells: pd.DataFrame, labels: list[int]) -> pd.Series:
    """One cell of words in an otherwise empty row: a sentence, or a line under the table."""
    notes, filled = pd.Series(False, cells.index), cells.count(axis=1)
    if cells.shape[1] < 3 or not (filled > 1).any():
        return notes
    for place, column in cells[filled == 1].dropna(how="all", axis=1).items():
        lone = blank_if_missing(column).dropna()
        lone = lone[~is_number(lone) & ~lone.isin(cells.loc[filled > 1, place])]
        sentence, under = lone.str.count(" ") >= 2, lone.index > cells.index[filled > 1][-1]
        notes[lone.index[sentence | under if place in labels else sentence & under]] = True
    return notes


def _totals(cells: pd.DataFrame, labels: list[int]) -> pd.Series:
    """A word such as Total among nothing but numbers, in a row that is unlike the others."""
    is_label = cells.apply(lambda column: column.str.fullmatch(TOTALS, case=False)).astype(bool)
    marked = is_label.any(axis=1)
    if not marked.any() or marked.all():
        return marked & False
    found, body, is_label = cells[marked], cells[~marked], is_label[marked]
    only_numbers, unlike = pd.Series(True, found.index), pd.Series(False, found.index)
    for place, column in found.items():
        others = blank_if_missing(column.mask(is_label[place]))
        only_numbers &= others.isna() | is_number(others)
        if body[place].notna().all() and not is_number(body[place].head(SAMPLE_ROWS)).any():
            unlike |= column.isna()  # such as the time, which every other row has
        if place in labels:  # under the table, with a word that no other row has
            unlike |= (
                is_label[place] & ~column.duplicated(keep=False) & (found.index > body.index[-1])
            )
    return (only_numbers & unlike).reindex(cells.index, fill_value=False)
