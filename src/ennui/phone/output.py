"""The CSV files that the phone's commands write."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.core.study import write_csv
from ennui.data.formats.files import kind, packing


def check_target(out: Path, inputs: Iterable[Path]) -> None:
    if out.is_dir() or kind(out) not in (".csv", "") or packing(out):
        raise InputError(f"{out} cannot be the CSV file to write. Give --out a name like x.csv.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input, and would be lost. Choose another --out.")


def write(out: Path, table: pd.DataFrame) -> None:
    """Times are local, with their offset."""
    times = {name: _iso(table[name]) for name in table.select_dtypes("datetimetz")}
    write_csv(out, table.assign(**times))


def _iso(times: pd.Series) -> pd.Series:
    clock = times.dt.tz_localize(None)
    minutes = (clock - times.dt.tz_convert(None)) // pd.Timedelta(minutes=1)
    offsets = {
        m: f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in set(minutes)
    }
    text = pd.Series(clock.to_numpy("datetime64[ms]").astype(str), times.index, dtype="str")
    return text + minutes.map(offsets).astype("str")
