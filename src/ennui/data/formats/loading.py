"""Choose the loader of a table by its suffix."""

from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.data.formats import delimited, labelled, records, typed, workbook
from ennui.data.formats.files import check_size, kind
from ennui.data.formats.grid import Grid, Request

LOADERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], workbook.load),
    **dict.fromkeys([".parquet", ".pq"], typed.load_parquet),
    **dict.fromkeys([".sav", ".zsav", ".dta"], labelled.load),
    **dict.fromkeys([".jsonl", ".ndjson"], records.load_lines),
    ".json": records.load_tree,
}


def load_grid(path: Path | pd.DataFrame, request: Request) -> Grid:
    if isinstance(path, pd.DataFrame):
        if request.sheet:
            raise InputError("A DataFrame has no sheets. Leave out `sheet`.")
        return typed.from_frame(path, request.rating)
    check_size(path)
    loader = LOADERS.get(kind(path), delimited.load)
    if request.sheet and loader is not workbook.load:
        raise InputError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    return loader(path, request)
