"""Time courses: a table with a column for each gene, indexed by replicate and time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ennui.companions.shared.sheet import Sheet
from ennui.core.errors import InputError
from ennui.data.formats.archives import found_in
from ennui.data.formats.files import read_text

DREAM4 = re.compile(r"insilico_size(\d+)_(\d+)", re.IGNORECASE)
DREAM4_TIMES = 21
NOT_SERIES = re.compile(r"goldstandard|\.(forbidden|truth|genes)\.|^insilico(?!.*timeseries)")
CREDITS = {
    "dream4": "DREAM4's simulated series (Marbach, Schaffter and the organisers)",
    "arth800": "Arabidopsis (Smith et al. 2004), from the R package GeneNet",
    "tcell": "T cells (Rangel et al. 2004), from the R package longitudinal",
}
Edges = list[tuple[str, str]]  # from parent to child


class Experiment(NamedTuple):
    name: str
    series: pd.DataFrame
    forbidden: Edges
    truth: Edges | None


def read_series(path: str | Path) -> pd.DataFrame:
    """Without a column `replicate`, one begins wherever the time starts again."""
    sheet = Sheet(path := Path(path), "time", "replicate")
    if sheet.has("time") or not DREAM4.search(path.name):
        time = sheet.numbers("time")
    elif len(sheet.cells) % DREAM4_TIMES:
        raise InputError(f"{path.name} has no times, and no whole blocks of {DREAM4_TIMES} rows.")
    else:
        time = pd.Series(np.arange(len(sheet.cells)) % DREAM4_TIMES, sheet.cells.index)
    replicate = sheet.text("replicate") if sheet.has("replicate") else (time.diff() < 0).cumsum()
    keys = pd.DataFrame({"replicate": replicate, "time": time})
    sheet.refuse(time, keys.duplicated(), "comes twice. Name each course in a column `replicate`.")
    genes = [n for n in sheet.cells if n and n.lower() not in ("time", "replicate")]
    series = pd.DataFrame({gene: sheet.numbers(gene, gaps=True) for gene in genes})
    return series.set_axis(pd.MultiIndex.from_frame(keys)).sort_index()


def read_edges(path: str | Path) -> Edges:
    sheet = Sheet(Path(path), "parent", "child")
    return list(zip(sheet.text("parent"), sheet.text("child"), strict=True))


def read_gold_standard(path: Path) -> Edges:
    """DREAM4's has no header: a parent, a child, and 1 or 0."""
    rows = [line.replace('"', "").split() for line in read_text(path)[0].splitlines()]
    if any(row and row[2:] not in (["0"], ["1"]) for row in rows):
        raise InputError(f"{path.name} must have a parent, a child and 0 or 1 in each line.")
    return [(row[0], row[1]) for row in rows if row[2:] == ["1"]]


def experiments(folder: Path) -> Iterator[Experiment]:
    """NAME.csv may have NAME.forbidden.csv and NAME.truth.csv beside it."""
    with found_in(folder, "*.csv", "*.tsv", "*.xlsx") as found:
        paths = {path.name.lower(): path for path in found}
        gold = {_name(p): p for name, p in paths.items() if "goldstandard" in name}
        if odd := [path.name for path in gold.values() if not DREAM4.search(path.name)]:
            raise InputError(f"{odd[0]} is not DREAM4's. Give its edges as NAME.truth.csv.")
        for path in (path for name, path in paths.items() if not NOT_SERIES.search(name)):
            forbidden, truth = (
                paths.get(f"{path.stem}.{k}.csv".lower()) for k in ("forbidden", "truth")
            )
            known = read_edges(truth) if truth else None
            if (name := _name(path)) in gold:
                known = read_gold_standard(gold[name])
            yield Experiment(
                name, read_series(path), read_edges(forbidden) if forbidden else [], known
            )


def _name(path: Path) -> str:
    found = DREAM4.search(path.name)
    return f"dream4 {found[1]}-{found[2]}" if found else path.stem
