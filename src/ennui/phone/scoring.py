"""Score a user's table with an exported model."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.data import formats
from ennui.data.boredomapp import read_boredomapp
from ennui.data.cells import Mark, decimal_mark, usual_mark
from ennui.data.formats.files import kind
from ennui.data.formats.grid import Grid, Request, tidy
from ennui.data.formats.typed import as_text
from ennui.data.plain import TOTALS, named_cells
from ennui.phone.inputs import from_cells
from ennui.phone.model import Model, load


@dataclass(frozen=True)
class Scored:
    grid: Grid
    cells: pd.DataFrame  # of the rows that were scored, under tidy names
    mark: Mark
    probability: pd.Series
    notes: list[str]

    def table(self) -> pd.DataFrame:
        """The file's own cells, less its empty rows, with the probability."""
        if "probability" in self.cells:
            raise InputError("The table has a column `probability` already. Rename that one.")
        cells = self.grid.cells
        filled = cells[(cells.fillna("") != "").any(axis=1)]
        return filled.assign(probability=self.probability)


def score(
    model: Model, table: Path | pd.DataFrame, sheet: str | None = None, encoding: str | None = None
) -> Scored:
    about, notes = model.description, list[str]()
    columns = list(dict.fromkeys(tidy(each.column) for each in about.inputs))
    if isinstance(table, pd.DataFrame):
        grid = Grid(as_text(table), "")
    elif kind(table) == ".json" and about.rating.column is None:
        reading = read_boredomapp(table)
        grid = Grid(as_text(reading.table), "")
        notes += [
            f"Left out {r.count:,}: {r.reason}" for r in reading.removals if r.kind == "entry"
        ]
    else:
        rating = tidy(about.rating.column or about.subject)
        grid = formats.load(table, Request(columns, sheet, encoding, rating))

    cells = named_cells(grid, [], keep_gaps=True)
    if not isinstance(table, pd.DataFrame):
        cells = cells[~_is_litter(cells, columns)]
    wanted = cells.loc[:, cells.columns.isin(columns)]
    mark = usual_mark(grid.delimiter)
    mark = decimal_mark(wanted, mark) if wanted.size else mark
    x = from_cells(about.inputs, cells, mark)
    notes += model.empty_inputs(x)
    return Scored(grid, cells, mark, pd.Series(model.probability(x), cells.index), notes)


def _is_litter(cells: pd.DataFrame, columns: list[str]) -> pd.Series:
    """A repeat of the header, a spreadsheet's totals, or a note in one cell of an empty row."""
    has_input = cells.loc[:, cells.columns.isin(columns)].notna().any(axis=1)
    note = ~has_input & (cells.count(axis=1) < 2) & (cells.shape[1] > len(columns) + 1)
    return note | cells.iloc[:, 0].str.lower().isin([cells.columns[0], *TOTALS])


def predict(source: str | PathLike[str], table: pd.DataFrame | str | PathLike[str]) -> pd.DataFrame:
    """The table with a `probability` column, from the model of a study or in a folder."""
    exported = load(Path(source).expanduser())
    if not isinstance(table, pd.DataFrame):
        return score(exported, Path(table).expanduser()).table().reset_index(drop=True)
    found = score(exported, table).probability.reindex(range(1, len(table) + 1))
    return table.assign(probability=found.to_numpy())
