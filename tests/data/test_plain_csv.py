import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ennui.core.errors import InputError
from ennui.data.cells import Mark, to_numbers
from ennui.data.clean import clean
from ennui.data.plain import read_csv
from ennui.data.table import Removal
from ennui.data.times import to_times

SAMPLE = """\
user,when,mood,light,charging,note
007,2020-01-05 08:30,3,0.25,true,home
ana,2020-01-14 09:15,4,,false,work
ana,2020-02-03 21:45,1,-13.5,true,bus
"""
LINES = SAMPLE.splitlines()
EXPECTED = pd.DataFrame(
    {
        "person": ["007", "ana", "ana"],
        "time": pd.to_datetime(["2020-01-05 08:30", "2020-01-14 09:15", "2020-02-03 21:45"]),
        "rating": [3.0, 4.0, 1.0],
        "light": [0.25, np.nan, -13.5],
        "charging": [1.0, 0.0, 1.0],
    }
)
VARIANTS = {
    "clean": SAMPLE,
    "semicolons": SAMPLE.replace(",", ";"),
    "decimal commas": SAMPLE.replace(",", ";").replace(".", ","),
    "tabs": SAMPLE.replace(",", "\t"),
    "windows": "\ufeff" + SAMPLE.replace("\n", "\r\n"),
    "empty rows": SAMPLE.replace("\n", "\n\n,,,,,\n"),
    "title": "Mood, by user\n\n" + SAMPLE,
    "spaces": SAMPLE.replace(",", " , "),
    "case": SAMPLE.upper().replace("ANA", "ana"),
    "NA": SAMPLE.replace(",,", ",N/A,"),
    "index": "\n".join(f"{row or ''},{line}" for row, line in enumerate(LINES)),
    "reread index": "\n".join(f"{row or 'Unnamed: 0'},{line}" for row, line in enumerate(LINES)),
    "trailing commas": SAMPLE.replace("\n", ",,\n"),
    "joined files": "\n".join([*LINES[:2], LINES[0], *LINES[2:]]),
    "bars": SAMPLE.replace(",", "|"),
    "old mac": SAMPLE.replace("\n", "\r"),
    "utf-16": SAMPLE.encode("utf-16"),
    "a note below": SAMPLE + "\n,,,exported on Monday,,\n",
    "units": SAMPLE.replace("0.25", "0.25 lux").replace("-13.5", "-13.5 lux"),
    "row names of R": "\n".join(f'"{n}",' * bool(n) + line for n, line in enumerate(LINES)),
    "spaces, as R writes": SAMPLE.replace(" ", "T").replace(",,", ",NA,").replace(",", " "),
    "quoted twice": SAMPLE.replace("user", '"""user"""').replace("007", '="007"'),
    "Qualtrics": "\n".join(
        [
            LINES[0],
            "Who?,When?,1. Mood?,Lux,On?,Note",
            ",".join(['"{""ImportId"":""Q""}"'] * 6),
            *LINES[1:],
        ]
    ),
    "subtotals": "\n".join([*LINES[:2], "007 Total,,3,0.25,,", *LINES[2:]]),
    "totals": SAMPLE + "Total,,8,-13.25,,\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "study.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        columns = {"person": "user", "rating": "mood", "time": "when"}
        return read_csv(tmp_path / "study.csv", **columns | options)

    return read


def cells(*values):
    return pd.Series(values, dtype="str", name="when")


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_gives_the_same_table(read, variant):
    pd.testing.assert_frame_equal(read(VARIANTS[variant]).table, EXPECTED)


def test_two_encodings_of_an_accent_are_one_person(read):
    assert read("user,mood\nZo\u00e9,1\nZoe\u0301,2", time=None).table.person.nunique() == 1


def test_columns_left_out_are_listed(read):
    reading = read(SAMPLE, time=None, drop=["L*", "mood"])
    assert reading.removals == (
        Removal("column", "dropped on request", 1, "light"),
        Removal("column", "free text, or words that under 5 people share", 1, "note"),
    )
    assert reading.table.time.isna().all()
    assert reading.table.time.dtype == "datetime64[us]"


@pytest.mark.parametrize(("yes", "no"), [("Yes", "no"), ("TRUE", "FALSE"), ("Y", "N"), ("1", "0")])
def test_a_two_valued_rating_becomes_zero_and_one(read, yes, no):
    table = read(f"user,mood,sex\na,{yes},F\nb,{no},F\nc,,M", time=None).table
    np.testing.assert_equal(table.rating.to_numpy(), [1, 0])
    assert "sex" not in table


def test_features_with_the_names_of_keys_are_kept(read):
    table = read("user,mood,time,time_feature,rating\na,1,2,3,4\nb,2,3,4,5", time=None).table
    assert table.iloc[0, 2:].to_dict() == {
        "rating": 1,
        "time_feature_feature": 2,
        "time_feature": 3,
        "rating_feature": 4,
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Title\n\n" + SAMPLE.replace("-13.5", "dark"), {}, "Row 6, column 'light': 'dark'"),
        (SAMPLE.replace("-13.5", "no"), {}, "Row 4, column 'light': 'no'"),
        ('user,mood,steps\na,1,"1,200"\nb,2,5', {"time": None}, "'1,200' is not a number"),
        ("user;mood;steps\na;1;1.200\nb;2;5", {"time": None}, "'1.200' is not a number"),
        (SAMPLE, {"rating": "note"}, "column 'note' are words: 'bus', 'home', 'work'"),
        (SAMPLE, {"rating": "mod"}, "no column 'mod'. Did you mean 'mood'"),
        (SAMPLE, {"person": "x", "rating": "y", "time": None}, "among: user, when"),
        (SAMPLE, {"rating": "user"}, "a column each"),
        (SAMPLE, {"drop": ["ligth*"]}, "Did you mean 'light'"),
        (SAMPLE.replace("note", "Mood"), {}, "Two columns are called 'mood'"),
        (SAMPLE.replace("0.25", "0,25"), {}, "Row 2 has 7 cells"),
        (SAMPLE.replace("work", '"work'), {}, "Row 3 is not valid CSV"),
        (bytes(range(256)) * 4, {}, "suffix of its format"),
        (SAMPLE[:-15], {}, "cut short: it ends after 4 of its last row's 6 cells"),
        (LINES[0], {}, "no rows"),
        ("\n", {}, "is empty"),
    ],
)
def test_a_refusal_names_its_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        read_csv(tmp_path / "absent.csv", "user", "mood")


@pytest.mark.parametrize(
    "text",
    [
        'user,mood,x,steps\na,1,0.5,"1,200"\nb,2,1,"1,234,567"',
        "user;mood;x;steps\na;1;0,5;1.200\nb;2;1;1.234.567",
        "user;mood;x;steps\na;1;0,5;1\u00a0200\nb;2;1;1 234 567",
    ],
)
def test_thousands_are_read_where_the_decimal_mark_is_plain(read, text):
    assert read(text, time=None).table["steps"].tolist() == [1200, 1234567]


@given(st.floats(allow_nan=False), st.sampled_from(".,"))
def test_numbers_are_read_exactly(number, mark):
    assert to_numbers(cells(repr(number).replace(".", mark)), Mark(mark, False))[0] == number


@pytest.mark.parametrize(
    "written",
    [
        ["2020-02-01 18:30", "2020-01-31"],
        ["2020-02-01T19:30+01:00", "2020-01-31T00:00Z"],
        ["2020-02-01 20:30 GMT+2", "2020-01-30 19:00:00-0500"],
        ["01/02/2020 18:30", "31/01/2020 00:00"],
        ["2/1/2020 6:30 pm", "1/31/2020 12:00 am"],
        ["1 Feb 2020 18:30", "January 31, 2020"],
        ["2020年2月1日 18:30", "2020年1月31日"],
        ["1.2.20 18:30", "31.1.20", "29.1.20", "30.1.20"],
        ["20/02/01 18:30", "20/01/31", "20/01/29", "20/01/30"],
        ["01-Feb-20 18:30", "31JAN2020:00:00:00"],
        ["2020-02-01 19:30:00 CET", "Fri Jan 31 09:00:00 KST 2020"],
        ["Sat Feb 01 2020 19:30:00 GMT+0100 (Central European Time)", "2020-01-31T00:00Z[UTC]"],
        ["2020-02-02 00:00+05:30", "2020-01-30 20:30:00.000 -0330"],
        ["20200201183000", "20200131"],
        ["1580581800000000", "1580428800"],
        ["1580581800", "1580428800"],
        ["1580581800000", "1580428800000"],
    ],
)
def test_times_are_read_as_utc(written):
    times = to_times(cells(*written, None)).tolist()
    assert times[:2] + times[-1:] == [
        pd.Timestamp("2020-02-01 18:30"),
        pd.Timestamp("2020-01-31"),
        pd.NaT,
    ]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["01/02/2020", "03/02/2020"], "ambiguous"),
        (["13/02/2020", "02/14/2020"], "ambiguous"),
        (["01/02/20"], "--date-order dmy or --date-order mdy or --date-order ymd"),
        (["1.58058E+12"] * 5, "rounded"),
        (["2020-02-01 18:30 in the evening"], "not a full date"),
        (["18:30"], "not a full date"),
        (["March 2020"], "not a full date"),
        (["2020-13-01"], "not a full date"),
        (["43835"], "not a full date"),
        (["2020-02-30"], "not a full date"),
        (["2020-02-01 18:30Z", "2020-02-01 18:30"], "no UTC offset"),
    ],
)
def test_times_are_never_guessed(written, message):
    with pytest.raises(InputError, match=message):
        to_times(cells(*written))


def test_studentlife_agrees_with_pandas(real_data):
    path = real_data / "studentlife" / "daily.csv"
    table = clean(read_csv(path, "study_id", "ema_Stress_level", "day", ["ema_*"])).table
    rated = pd.read_csv(path).dropna(subset="ema_Stress_level")
    assert (len(table), table.person.nunique()) == (1108, 48)
    np.testing.assert_allclose(table.rating, rated.ema_Stress_level)
    np.testing.assert_allclose(table.iloc[:, 3:], rated.filter(regex="^(?!ema_|study_id|day)"))
    assert table.time[0] == pd.Timestamp("2013-03-28 04:00")


def test_open_play_is_read_with_its_checkboxes(real_data):
    path = real_data / "openplay" / "survey_daily.csv.gz"
    table = clean(read_csv(path, "pid", "affective_valence", "date")).table
    rated = pd.read_csv(path).dropna(subset="affective_valence")
    assert (len(table), table.person.nunique()) == (15_874, 1_268)
    boxes = rated.filter(regex="^(social_gaming|stress_events)_")
    np.testing.assert_equal(table[boxes.columns].to_numpy(), boxes.notna().to_numpy())
