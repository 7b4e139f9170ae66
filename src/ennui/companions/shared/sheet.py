"""A table in any of the core's formats, of which a study wants a few named columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data import formats
from ennui.data.cells import Mark, as_text, decimal_mark, refuse, to_numbers, usual_mark
from ennui.data.formats.grid import Request, tidy
from ennui.data.layout import real_rows
from ennui.data.missing import blank_if_missing
from ennui.data.times import to_times


class Sheet:
    """A column is asked for by its names, the preferred first, in any letter case."""

    def __init__(self, path: Path, *likely: str) -> None:
        """The row that holds most of the `likely` names is the header."""
        self.path = path
        with self.naming():
            grid = formats.load(path, Request([*map(tidy, likely)], target=likely[-1]))
        cells = real_rows(grid, list(map(tidy, grid.cells)))[0]
        self.cells = cells.set_axis([str(name).strip() for name in grid.cells], axis=1)
        self.delimiter = grid.delimiter
        self.headers = self.cells.columns.groupby(self.cells.columns.map(_plain))
        if self.cells.empty:
            raise InputError(f"{path.name} has a header and no rows.")

    @contextmanager
    def naming(self) -> Iterator[None]:
        """An error within says which file it is about."""
        try:
            yield
        except InputError as error:
            named = self.path.name in str(error)
            raise InputError(error if named else f"{self.path.name}: {error}") from None

    @cached_property
    def mark(self) -> Mark:
        return decimal_mark(self.cells.iloc[:200, :40], usual_mark(self.delimiter))

    def has(self, *names: str) -> bool:
        return any(_plain(name) in self.headers for name in names)

    def text(self, *names: str, gaps: bool = False) -> pd.Series:
        """As written: "None" and "NA" are fair names for a track or a gene."""
        return self._filled(as_text(self._column(names)), gaps)

    def numbers(self, *names: str, gaps: bool = False) -> pd.Series:
        column = blank_if_missing(self._column(names))
        with self.naming():
            numbers = to_numbers(column, self.mark)
        self.refuse(column, np.isinf(numbers), "is not a finite number.")
        return self._filled(numbers, gaps)

    def times(self, *names: str) -> pd.Series:
        column = self._filled(blank_if_missing(self._column(names)), gaps=False)
        with self.naming():
            return to_times(column)

    def refuse(self, column: pd.Series, wrong: pd.Series, complaint: str) -> None:
        with self.naming():
            refuse(column, wrong, complaint)

    def _column(self, names: tuple[str, ...]) -> pd.Series:
        if not self.has(*names):
            raise InputError(
                f"{self.path.name} has no column {' or '.join(map(repr, names))}. "
                f"{suggest(names[0], self.headers)}"
            )
        name = next(filter(self.has, names))
        alike = list(self.headers[_plain(name)])
        found = [header for header in alike if header == name] or alike  # x_0 beside X_0
        if len(found) > 1:
            raise InputError(f"{self.path.name} has two columns called {name!r}. Rename one.")
        return self.cells[found[0]]

    def _filled(self, column: pd.Series, gaps: bool) -> pd.Series:
        if not gaps:
            self.refuse(column.astype(object).fillna(""), column.isna(), "is empty. Fill it in.")
        return column


def _plain(name: str) -> str:
    return tidy(name).replace(" ", "_")
