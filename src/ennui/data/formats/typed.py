"""Tables whose cells have types: a DataFrame, and Parquet."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ennui.data.formats.files import damaged, read_bytes
from ennui.data.formats.grid import Grid, Request, check_shape, spell, tidy


def as_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Rows are numbered from 2, as in a CSV file. A named index is a column like any other."""
    check_shape(*table.shape)
    named = [name for name in table.index.names if name and name not in table.columns]
    table = table.reset_index(named) if named else table
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in table.columns]
    columns = {number: _typed(column) for number, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, range(2, len(table) + 2)).set_axis(names, axis=1)


def from_frame(table: pd.DataFrame, rating: str, read_as: str = "a DataFrame") -> Grid:
    return Grid(as_cells(table), read_as, order=declared_order(table, rating))


def declared_order(table: pd.DataFrame, rating: str) -> list[str]:
    """The worded answers from the lowest up, if the rating is an ordered categorical."""
    for name, column in table.items():
        if tidy(name) == tidy(rating) and getattr(column.dtype, "ordered", False):
            answers = list(map(spell, column.cat.categories))
            return answers if any(answer[:1].isalpha() for answer in answers) else []
    return []


def _typed(column: pd.Series) -> Any:
    """Numbers and times stay as they are."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "iufM":
        return column.array
    return column.astype(object).map(spell, na_action="ignore").astype("str").array


def load_parquet(path: Path, request: Request) -> Grid:
    try:
        file = ParquetFile(io.BytesIO(read_bytes(path)))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read().to_pandas(integer_object_nulls=True)
        return from_frame(table, request.rating, "Parquet")
    except (pa.ArrowException, OSError) as error:
        raise damaged(path, error) from None
