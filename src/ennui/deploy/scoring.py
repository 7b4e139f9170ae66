"""Score a user's table with an exported model."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.core.keywords import suggests_keywords
from ennui.core.params import Options, validate_as
from ennui.data.boredomapp import read_boredomapp
from ennui.data.encode import Spelling, spelling_of
from ennui.data.formats.files import kind
from ennui.data.formats.grid import Grid, Request, tidy
from ennui.data.formats.loading import load_grid
from ennui.data.formats.typed import as_cells, from_frame
from ennui.data.layout import named_cells
from ennui.data.shape import filled_down
from ennui.deploy.inputs import from_cells
from ennui.deploy.model import Description, ExportedModel, load


@dataclass(frozen=True)
class Scored:
    grid: Grid
    cells: pd.DataFrame  # of the rows that were scored, under tidy names
    spelling: Spelling
    probability: pd.Series
    notes: list[str]

    def table(self) -> pd.DataFrame:
        """The file's own cells, without its empty rows, with the probability."""
        if "probability" in self.cells:
            raise InputError("The table has a column `probability` already. Rename that one.")
        cells = self.grid.cells
        filled = cells[(cells.notna() & (cells != "")).any(axis=1)]
        return filled.assign(probability=self.probability)


def score(model: ExportedModel, table: Path | pd.DataFrame, **given: Any) -> Scored:
    """`given` are options for this table, on top of those that the training table was read with."""
    about, options = model.description, _options(model.description, given)
    columns = list(dict.fromkeys(tidy(each.column) for each in about.inputs))
    rating, unread = tidy(about.rating.column or about.subject), []
    if isinstance(table, pd.DataFrame):
        grid = from_frame(table, rating)
    elif kind(table) == ".json" and about.rating.column is None:
        reading = read_boredomapp(table)
        grid, unread = from_frame(reading.table, rating), list(reading.removals)
    else:
        grid = load_grid(table, Request(columns, options.sheet, options.encoding, rating))

    categories = [tidy(each.column) for each in about.inputs if not each.is_number]
    cells, junk = named_cells(grid, [], categories)
    cells = filled_down(cells, tidy(options.person), options.fill_down)
    spelling = spelling_of(cells.loc[:, cells.columns.isin(columns)], grid.delimiter, options)
    x, unseen = from_cells(about.inputs, cells, spelling)
    skipped = [f"Not scored, {r.count:,}: {r.reason}" for r in unread + junk if r.kind == "entry"]
    notes = [*skipped, *unseen, *model.empty_inputs(x)]
    return Scored(grid, cells, spelling, pd.Series(model.probability(x), cells.index), notes)


def _options(about: Description, given: dict[str, Any]) -> Options:
    given = {name: value for name, value in given.items() if value is not None}
    missing = [*about.options.missing, *np.atleast_1d(given.get("missing", [])).tolist()]
    rating = {"positive": about.rating.answer, "scale": about.rating.scale}
    options = about.options.model_dump() | rating | given | {"missing": missing}
    return validate_as(Options, options, "the options")


@suggests_keywords
def predict(
    source: str | PathLike[str],
    table: pd.DataFrame | str | PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Score a table with an exported model, as `ennui predict` does.

    The table is read with the study's own options, unless they are given here. What the command
    would print, such as categories that training never met, is given as warnings.

    Args:
        source: A study, a model's folder, or its `.tflite` file.
        table: A DataFrame or a file with the model's columns. It needs no person or rating.
        sheet: A workbook's sheet. By default, the one with the columns.
        encoding: That of a text file, such as "cp1250". By default it is detected.
        timezone: The people's clock, such as "Asia/Seoul", for Unix and UTC times.
        date_order: "dmy", "mdy" or "ymd", for dates such as 01/02/03.
        missing: More numbers or words that mean a gap, each alone or as "COLUMN=VALUE".
        decimal: The decimal mark, "." or ",", if the text does not show it.

    Returns:
        A copy of the table, in its order, with a `probability` column.

    Raises:
        InputError: There is no model at `source`, or the table lacks one of its columns.

    Example:
        >>> scored = ennui.predict("my-study", table)
        >>> scored.nlargest(5, "probability")
    """
    options = {n: value for n, value in locals().items() if n not in ("source", "table")}
    exported, is_frame = load(Path(source).expanduser()), isinstance(table, pd.DataFrame)
    scored = score(exported, table if is_frame else Path(table).expanduser(), **options)
    for note in scored.notes:
        warnings.warn(note, stacklevel=3)
    if not isinstance(table, pd.DataFrame):
        return scored.table().reset_index(drop=True)
    # A row with no cell at all is a row of a DataFrame still, and gets what a blank one does.
    blank = as_cells(table).isna().all(axis=1)
    found = scored.probability.reindex(blank.index).mask(blank, 0)
    return table.assign(probability=found.to_numpy())
