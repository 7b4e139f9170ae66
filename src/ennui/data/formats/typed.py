"""Tables whose cells have types: a DataFrame, and Parquet."""

import io
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ennui.data.formats.files import damaged, read_bytes
from ennui.data.formats.grid import Grid, Request, check_shape, tidy


def spell(value: object) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Rows are numbered from 1. An index with a name is a column like any other."""
    check_shape(*table.shape)
    named = [name for name in table.index.names if name and name not in table.columns]
    table = table.reset_index(named) if named else table
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in table.columns]
    columns = {number: _spelt(column) for number, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, range(1, len(table) + 1)).set_axis(names, axis=1)


def declared_order(table: pd.DataFrame, rating: str) -> list[str]:
    """The worded answers from the lowest up, if the rating is an ordered categorical."""
    for name, column in table.items():
        if tidy(name) == tidy(rating) and getattr(column.dtype, "ordered", False):
            answers = list(map(spell, column.cat.categories))
            return answers if any(answer[:1].isalpha() for answer in answers) else []
    return []


def _spelt(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return pd.array(pa.array(column, from_pandas=True).cast(pa.string()), dtype="str")
    return column.astype(object).map(spell, na_action="ignore").astype("str").array


def load_parquet(path: Path, request: Request) -> Grid:
    try:
        file = ParquetFile(io.BytesIO(read_bytes(path)))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read().to_pandas(integer_object_nulls=True)
        return Grid(as_text(table), "Parquet", order=declared_order(table, request.rating))
    except (pa.ArrowException, OSError) as error:
        raise damaged(path, error) from None
