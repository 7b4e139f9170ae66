"""No value of a clean table is changed or dropped, in any of the ways that people save one."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ennui.core.params import Data
from ennui.data.sources import read

PEOPLE, EACH = 6, 6
ROWS = PEOPLE * EACH
IDS = ["7", "007", "1.10", "1.1", "Zoë", "P01", "total", "x y", "-Kq3", "99", "0", "=A1", "mean"]
WORDS = ["none", "average", "total", "home", "café", "a little", "other", "sum", "who", "10-20"]
AWKWARD = [-1, -7, -8, -9, -99, 0, 1, 77, 88, 97, 98, 99, 999, 9999, 0.5, 1.3, 1200, 1.234]


def csv(**options):
    return lambda table, path: table.to_csv(path, **{"index": False} | options)


def with_title_and_gaps(table, path):
    lines = table.rename(columns=str.upper).to_csv(index=False).splitlines()
    path.write_text(
        "\n".join(["Study of joy", "", *lines[:9], ",,,", "", lines[0], *lines[9:], ""])
    )


def as_r_writes(table, path):
    named = table.set_axis((table.index + 1).astype(str))
    named.to_csv(path, index_label=False, quoting=2, na_rep="NA")


def as_qualtrics_writes(table, path):
    more = [[f"What is {name}?" for name in table], [json.dumps({"ImportId": n}) for n in table]]
    pd.concat([pd.DataFrame(more, columns=table.columns), table]).to_csv(path, index=False)


def workbook(table, path):
    with pd.ExcelWriter(path) as book:
        table.to_excel(book, startrow=2)
        for row in book.sheets["Sheet1"].iter_rows():
            for cell in row:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type


FORMS = {
    "plain.csv": csv(),
    "indexed.csv": csv(index=True, na_rep="#N/A", encoding="utf-8-sig", lineterminator="\r\n"),
    "german.csv": csv(sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y %H:%M"),
    "portuguese.csv": csv(decimal=",", date_format="%d/%m/%Y %H:%M:%S"),
    "american.csv": csv(date_format="%m/%d/%y %I:%M %p", na_rep="."),
    "unicode.txt": csv(sep="\t", encoding="utf-16", na_rep="NULL"),
    "packed.csv.gz": csv(sep="|", date_format="%d %b %Y %H:%M"),
    "titled.csv": with_title_and_gaps,
    "r.csv": as_r_writes,
    "qualtrics.csv": as_qualtrics_writes,
    "book.xlsx": workbook,
    "columns.parquet": lambda table, path: table.to_parquet(path),
    "spss.sav": lambda table, path: pyreadstat.write_sav(table, path),
    "stata.dta": lambda table, path: table.to_stata(path, version=118),
    "lines.jsonl": lambda table, path: table.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
}


@st.composite
def tables(draw):
    def distinct(pool, count):
        return draw(st.lists(st.sampled_from(pool), min_size=count, max_size=count, unique=True))

    rng = np.random.default_rng(draw(st.integers(0, 999)))
    low, high = draw(st.sampled_from([(1, 5), (1, 7), (0, 10), (-3, 3)]))
    return pd.DataFrame(
        {
            "word": np.resize(distinct(WORDS, 3), ROWS),
            "who": np.repeat(distinct(IDS, PEOPLE), EACH),
            "at": pd.date_range("2026-03-09 07:45", periods=ROWS, freq="7h"),
            "joy": rng.permutation(np.resize(np.arange(low, high + 1), ROWS)),
            "level": rng.permutation(np.resize([*distinct(AWKWARD, 4), np.nan], ROWS)),
            "age": np.repeat(rng.permutation(60)[:PEOPLE] + 18, EACH),
            "light": rng.normal(size=ROWS).round(4),
        }
    )


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=5)
@given(table=tables())
def test_every_value_survives(tmp_path_factory, form, table):
    FORMS[form](table, path := tmp_path_factory.mktemp("saved") / form)
    reading = read(path, Data(reader="table", path="", person="who", rating="joy", time="at"), True)
    ids = {label: name for name, label in reading.people.items()}
    keys = {"person": table["who"], "time": table["at"], "rating": table["joy"]}
    flags = {f"word = {word}": table["word"] == word for word in sorted(set(table["word"]))}
    wanted = pd.DataFrame({**keys, **flags, **table[["level", "age", "light"]]})
    found = reading.table.replace({"person": ids})
    pd.testing.assert_frame_equal(found, wanted.astype(found.dtypes), check_exact=True)
