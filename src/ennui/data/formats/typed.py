"""Tables whose cells have types: a DataFrame, Parquet, SPSS and Stata."""

import io
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow.parquet import ParquetFile

from ennui.data.cells import TRUTH
from ennui.data.formats.files import damaged, kind, read_bytes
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


def _spelt(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return pd.array(pa.array(column, from_pandas=True).cast(pa.string()), dtype="str")
    return column.astype(object).map(spell, na_action="ignore").astype("str").array


def load_parquet(path: Path, request: Request) -> Grid:
    try:
        file = ParquetFile(io.BytesIO(read_bytes(path)))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return Grid(as_text(file.read().to_pandas(integer_object_nulls=True)), "Parquet")
    except (pa.ArrowException, OSError) as error:
        raise damaged(path, error) from None


def load_labelled(path: Path, request: Request) -> Grid:
    """SPSS or Stata. The values that the file declares missing become gaps."""
    stata, content = kind(path) == ".dta", read_bytes(path)
    read: Any = pyreadstat.read_dta if stata else pyreadstat.read_sav
    try:
        _, about = read(io.BytesIO(content), metadataonly=True, encoding=request.encoding)
        check_shape(about.number_rows or 0, about.number_columns)
        table, about = read(io.BytesIO(content), encoding=request.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise damaged(path, error) from None
    for name, labels in about.variable_value_labels.items():
        graded = about.variable_measure.get(name) in ("ordinal", "scale")
        if _means_its_labels(table[name], labels, graded or tidy(name) == request.rating):
            table[name] = table[name].map(labels)
    return Grid(as_text(table), "Stata" if stata else "SPSS")


def _means_its_labels(codes: pd.Series, labels: dict[Any, str], graded: bool) -> bool:
    """A graded column keeps its numbers, but yes is often coded 1 and no 2."""
    used = [labels.get(code) for code in codes.dropna().unique()]
    return all(label and (not graded or tidy(label) in TRUTH) for label in used)
