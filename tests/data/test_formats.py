"""One table, saved in every form, is read as the same table."""

import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ennui.core.errors import InputError
from ennui.data.formats import files, grid
from ennui.data.plain import read_csv

KEYS = ["who", "stress", "at_time"]
ROWS = 24


def read(path, keys=KEYS, **request):
    return read_csv(path, *keys, **request).table


def study(values=None, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "who": np.tile(["007", "7", "Zoë", "p4", "P5", "1.10"], ROWS // 6),
            "stress": rng.permutation(np.arange(ROWS) % 7 + 1),
            "at_time": pd.date_range("2021-03-12 08:30:15", periods=ROWS, freq="7h"),
            "light": rng.normal(size=ROWS).round(4) if values is None else np.array(values, float),
            "charging": rng.random(ROWS) < 0.5,
            "place": np.repeat(["café", "home", "work"], ROWS // 3),
        }
    )


def expected(table):
    """Written out by hand, with no reader's help."""
    keys = {"person": table["who"], "time": table["at_time"], "rating": table["stress"]}
    flags = {f"place = {place}": table["place"] == place for place in ("café", "home", "work")}
    found = pd.DataFrame({**keys, **table[["light", "charging"]], **flags})
    return found.astype(dict.fromkeys(found.columns[2:], float) | {"time": "datetime64[us]"})


def records(table):
    plain = table.astype({"at_time": str}).astype(object)
    return plain.where(plain.notna(), None).to_dict("records")


def firebase(table, path):
    tree = {}
    for number, record in enumerate(records(table)):
        tree[f"-N{number:04}"] = {k: str(v) for k, v in record.items() if v is not None}
    path.write_text(json.dumps({"answers": tree}))


def untidy_workbook(table, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"notes": ["see the next sheet"]}).to_excel(book, sheet_name="about")
        table.rename(columns=lambda name: f" {name.upper()}").to_excel(book, startrow=3, startcol=1)
        book.sheets["Sheet1"]["A1"] = "Stress study, wave 1"


def csv(**options):
    return lambda table, path: table.to_csv(path, **{"index": False} | options)


FORMS = {
    "plain.csv": csv(),
    "tabs.tsv": csv(sep="\t"),
    "german.CSV": csv(sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y %H:%M:%S"),
    "marked.csv": csv(encoding="utf-8-sig", lineterminator="\r\n", na_rep="NA"),
    "unicode.txt": csv(sep="\t", encoding="utf-16"),
    "indexed.csv": csv(index=True, quoting=1, na_rep="#N/A"),
    **{f"packed.csv.{suffix}": csv() for suffix in ("gz", "bz2", "xz", "zip")},
    "packed.tsv.gz": csv(sep="\t"),
    "book.xlsx": lambda table, path: table.to_excel(path, index=False),
    "untidy.xlsx": untidy_workbook,
    "columns.parquet": lambda table, path: table.astype({"place": "category"}).to_parquet(path),
    "indexed.parquet": lambda table, path: table.set_index(["who", "at_time"]).to_parquet(path),
    "spss.sav": lambda table, path: pyreadstat.write_sav(table, path),
    "stata.dta": lambda table, path: table.astype({"place": "category"}).to_stata(
        path, version=118
    ),
    "lines.jsonl": lambda table, path: path.write_text("\n".join(map(json.dumps, records(table)))),
    "list.json": lambda table, path: path.write_text(json.dumps(records(table), indent=1)),
    "firebase.json": firebase,
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=6)
@given(
    values=st.lists(
        st.none() | st.decimals(-1e6, 1e6, places=3).map(float), min_size=ROWS, max_size=ROWS
    ),
    seed=st.integers(0, 100),
)
def test_saving_again_leaves_the_table_the_same(tmp_path_factory, form, values, seed):
    table, path = study([0.5, 0.25, *values[2:]], seed), tmp_path_factory.mktemp("form") / form
    FORMS[form](table, path)
    pd.testing.assert_frame_equal(read(path), expected(table), check_exact=True)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["participação", "tédio", "duração"]),
        ("cp1250", ["osoba", "zmęczenie", "światło"]),
        ("cp1251", ["участник", "стресс", "шаги"]),
        ("cp932", ["参加者", "ストレス", "歩数"]),
        ("gb18030", ["参与者", "压力", "步数"]),
        ("big5", ["參與者", "壓力", "步數"]),
        ("cp949", ["참가자", "스트레스", "걸음수"]),
    ],
)
def test_a_header_in_a_local_encoding_is_read_above_many_rows_of_digits(tmp_path, encoding, names):
    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(3000, 3)), columns=names)
    table.to_csv(tmp_path / "a.csv", index=False, encoding=encoding)
    assert read(tmp_path / "a.csv", names[:2])[names[2]].tolist() == table[names[2]].tolist()


def test_another_encoding_can_be_named(tmp_path):
    (tmp_path / "a.csv").write_text("id,zmęczenie,światło\na,1,2\nb,1,3", encoding="cp852")
    keys = ["id", "zmęczenie"]
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path / "a.csv", keys)
    assert read(tmp_path / "a.csv", keys, encoding="cp852")["światło"].tolist() == [2, 3]


@pytest.mark.parametrize(
    "form", [f for f in FORMS if not f.lower().endswith(("csv", "tsv", "txt"))]
)
def test_a_file_that_is_cut_short_is_refused(tmp_path, form):
    FORMS[form](study(), path := tmp_path / form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(InputError, match="cut short"):
        read(path)


@pytest.mark.parametrize("form", FORMS)
def test_an_empty_file_is_refused(tmp_path, form):
    (tmp_path / form).touch()
    with pytest.raises(InputError, match="is empty"):
        read(tmp_path / form)


@pytest.mark.parametrize("form", FORMS)
def test_a_misspelt_rating_gets_a_suggestion(tmp_path, form):
    FORMS[form](study(), tmp_path / form)
    with pytest.raises(InputError, match="Did you mean 'stress'"):
        read(tmp_path / form, ["who", "stres"])


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
@pytest.mark.parametrize(
    "form", ["plain.csv", "book.xlsx", "columns.parquet", "spss.sav", "list.json"]
)
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, form, limit):
    FORMS[form](study(), tmp_path / form)
    monkeypatch.setattr(grid, limit, 5)
    with pytest.raises(InputError, match="The limits are"):
        read(tmp_path / form)


def test_the_limit_of_size_holds_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 10_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0" * 20_000))
    with pytest.raises(InputError, match="which is the limit"):
        read(tmp_path / "a.csv.gz")


def test_an_archive_of_two_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("one.csv", "two.csv"):
            archive.writestr(name, "who,stress")
    with pytest.raises(InputError, match="holds 2 files"):
        read(tmp_path / "a.zip")


def test_of_two_fitting_sheets_one_must_be_chosen(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for seed, name in enumerate(["Wave 1", "Wave 2"]):
            study(seed=seed).to_excel(book, sheet_name=name)
    with pytest.raises(InputError, match="--sheet"):
        read(path)
    with pytest.raises(InputError, match="Did you mean 'Wave 2'"):
        read(path, sheet="Wav 2")
    pd.testing.assert_frame_equal(read(path, sheet="wave 2"), expected(study(seed=1)))


def test_an_id_in_merged_cells_belongs_to_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [("who", "stress"), ("a", 1), (None, 2), (7, 3)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", KEYS[:2])["person"].tolist() == ["a", "a", "7"]


def test_numbers_stored_as_text_follow_the_workbooks_decimal_comma(tmp_path):
    columns = {"who": ["a", "b"], "stress": [1, 2], "x": ["0,5", "7"], "steps": ["2.953", "12"]}
    pd.DataFrame(columns).to_excel(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", KEYS[:2]).iloc[0, 3:].tolist() == [0.5, 2953]


def test_a_stray_word_in_a_workbook_is_named_by_its_row_on_the_sheet(tmp_path):
    table = study().astype({"light": object})
    table.loc[2, "light"] = "broken"
    untidy_workbook(table, tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="Row 7, column 'light': 'broken'"):
        read(tmp_path / "a.xlsx")


def test_spss_labels_and_missing_values_keep_their_meaning(tmp_path):
    table = pd.DataFrame(
        {"who": range(6), "stress": [1, 2, 2, 1, 9, 2], "mood": [1, 2, 3, 1, 2, 3]}
    ).assign(place=[5, 5, 5, 5, 5, 5])
    table.loc[6] = [6, 1, 1, 6]
    labels = {
        "stress": {1: "Yes", 2: "No", 9: "refused"},
        "mood": {1: "low", 2: "fair", 3: "high"},
        "place": {5: "home", 6: "work"},
    }
    pyreadstat.write_sav(
        table,
        tmp_path / "a.sav",
        variable_value_labels=labels,
        missing_ranges={"stress": [9]},
        variable_measure={"mood": "ordinal", "place": "nominal"},
    )
    found = read(tmp_path / "a.sav", KEYS[:2]).iloc[:, 2:].to_dict("list")
    wanted = {"rating": [1, 0, 0, 1, 0, 1], "mood": [1, 2, 3, 1, 3, 1]}
    np.testing.assert_equal(found, wanted | {"place = home": [1, 1, 1, 1, 1, 0]})


def test_a_firebase_tree_gives_its_keys_as_columns(tmp_path):
    first = {"1615537815000": {"stress": "3", "sensors": {"light": 5}}}
    tree = {
        "version": 2,
        "Entries": [None, first, {"1615537816000": {"stress": 4, "sensors": {"light": 6}}}],
    }
    (tmp_path / "a.json").write_text(json.dumps(tree))
    table = read(tmp_path / "a.json", ["parent", "stress", "key"])
    assert table["person"].tolist() == ["1", "2"]
    assert table["time"][0] == pd.Timestamp("2021-03-12 08:30:15")
    np.testing.assert_equal(table["sensors.light"].to_numpy(), [5, 6])
