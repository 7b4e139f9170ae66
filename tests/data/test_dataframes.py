"""A DataFrame keeps its types, and reads the same from the file in which a study stores it."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import ennui
from ennui.core.params import Options
from ennui.data.boredomapp import RANGES
from ennui.data.formats.typed import write_parquet
from ennui.data.plain import read_table

ROWS = 120
LEVELS = pd.CategoricalDtype(["never", "rarely", "often", "always"], ordered=True)


def cycle(*values):
    return pd.Series(np.resize(np.array(values, object), ROWS))


@pytest.fixture
def table():
    noise = np.random.default_rng(0).random(ROWS)
    return pd.DataFrame(
        {"who": np.arange(ROWS) // 10, "joy": np.arange(ROWS) % 5 + 1, "noise": noise}
    )


def with_column(column):
    return lambda table: table.assign(extra=column)


TIMES = pd.date_range("2024-03-20", periods=ROWS, freq="7h")
FRAMES = {
    "mixed": with_column(cycle(1, 2.5, "n/a", None, "3", Decimal("4.5"))),
    "nullable": with_column(cycle(1, None, 30, 2**40).astype("Int64")),
    "nullable floats": with_column(cycle(0.1, None, 0.3).astype("Float32")),
    "arrow": with_column(cycle(0.1, None, 0.3).astype("double[pyarrow]")),
    "half precision": with_column(cycle(0.1, 0.2, 0.3).astype("float16")),
    "sparse": with_column(pd.arrays.SparseArray(np.arange(ROWS) % 3, fill_value=0)),
    "truth": with_column(cycle(True, None, False).astype("boolean")),
    "empty": with_column(None),
    "lists": with_column(pd.Series([[n % 2, 3] for n in range(ROWS)])),
    "durations": with_column(TIMES - TIMES[0]),
    "zoned": with_column(TIMES.tz_localize("UTC").tz_convert("Europe/Lisbon")),
    "categories": with_column(cycle("home", "work", None).astype("category")),
    "ordered": lambda t: t.assign(joy=cycle("often", "never", "always").astype(LEVELS)),
    "ordered index": lambda t: FRAMES["ordered"](t).set_index(["who", "joy"]),
    "odd headers": lambda t: t.join(pd.DataFrame({7: t.noise**2, "": t.noise, ("a", 1): -t.noise})),
    "repeated headers": lambda t: pd.concat(
        [t, t[["noise"] * 2].set_axis(["x", "x"], axis=1)], axis=1
    ),
    "shuffled": lambda t: t.sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_the_stored_file_reads_as_the_frame_does(table, tmp_path, kind):
    frame = FRAMES[kind](table)
    options = Options(person="who", rating="joy", drop=["x"] * ("x" in frame))
    write_parquet(tmp_path / "table.parquet", frame)
    direct, stored = (read_table(each, options) for each in (frame, tmp_path / "table.parquet"))
    pd.testing.assert_frame_equal(stored.table, direct.table, check_exact=True)
    assert replace(stored, table=None, read_as="") == replace(direct, table=None, read_as="")
    assert stored.order == (tuple(LEVELS.categories) if "ordered" in kind else ())


def test_single_precision_is_kept_and_still_meets_codes_and_thresholds(table):
    noise = table["noise"].mask(table.index < 7, -99.9).astype("float32")
    table = table.assign(noise=noise, joy=cycle(0.1, 0.4, 0.7, 0.9).astype("float32"))
    options = {"person": "who", "rating": "joy", "scale": (0.1, 0.9)}
    facts = ennui.check(table, **options, threshold=0.7, missing=-99.9)
    assert (facts["rows"], facts["positives"], facts["missing"]) == (ROWS, ROWS / 2, 7)
    assert list(read_table(table, Options(**options)).table["noise"]) == list(noise)


def test_windows_need_no_column_named(table, tmp_path):
    first, second = list(RANGES)[:2]
    windows = pd.DataFrame({"person": table["who"], "time": TIMES, "joy": table["joy"]})
    windows = windows.assign(**{first: table["noise"], second: table["noise"] ** 2})
    write_parquet(tmp_path / "table.parquet", windows)
    for source in (windows, tmp_path / "table.parquet"):
        assert ennui.check(source)["people"] == 12
