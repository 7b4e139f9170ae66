"""People, ratings, times and rows: read one way, or else asked about with an option that works."""

import re
import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ennui
from ennui import InputError
from ennui.data.plain import read_csv

ROWS = 140
AGREEMENT = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]


@pytest.fixture
def table():
    """Ten people, each of whom gives every rating from 1 to 7 twice."""
    return pd.DataFrame(
        {
            "who": np.repeat([f"s{n}" for n in range(10)], 14),
            "at": pd.date_range("2026-05-11 08:00", periods=ROWS, freq="5h"),
            "joy": np.arange(ROWS) % 7 + 1,
            "noise": np.random.default_rng(0).random(ROWS).round(3),
        }
    )


def check(table, **options):
    return ennui.check(table, **{"person": "who", "rating": "joy", "time": "at"} | options)


def doubt(table, **options):
    with pytest.raises(InputError) as stop:
        check(table, **options)
    return str(stop.value)


def offered(message, name):
    """The value that a message gives for an option, as a shell would read it."""
    return shlex.split(re.search(rf"{name} ('[^']*'|\S*[^\s.,])", message)[1])[0]


def ratings(*values):
    return np.resize(np.array(values, object), ROWS)


def test_ids_saved_as_floats_are_the_same_people_but_leading_zeros_count(table):
    ids = [f"{n // 14}{'.0' * (n % 2)}" for n in range(ROWS - 14)] + ["07"] * 14
    assert check(table.assign(who=ids))["people"] == 10


def test_every_doubt_is_in_one_message_and_its_option_settles_it(table):
    table = table.replace({"who": {"s0": "xY", "s1": "Xy", "s2": "NA"}})
    table = table.assign(joy=table["joy"].mask(table.index == 5, 70), at="03/04/2026 10:00")
    lines = doubt(table).splitlines()[1:]
    assert [re.search(r"--[a-z-]+", line)[0] for line in lines] == [
        *["--keep", "--id-case", "--date-order", "--scale"]
    ]
    options = {"date_order": "mdy", "missing": [offered(lines[3], "--missing")]}
    facts = check(table, id_case="keep", keep=offered(lines[0], "--keep"), **options)
    assert (facts["people"], facts["rows"], facts["first_time"]) == (10, 139, "2026-03-04 10:00:00")
    options["missing"] += [offered(lines[0], "--missing")]
    assert check(table, id_case="ignore", **options)["people"] == 8


def test_ids_that_a_spreadsheet_rounded_are_refused(table):
    assert "rounded" in doubt(table.assign(who=ratings("3.51912E+14", "3.51913E+14")))


def test_a_person_column_with_one_value_is_named(table):
    assert "Column 'who' has one value" in doubt(table.assign(who="site A"))


def test_an_id_on_the_first_row_alone_is_filled_down_on_request(table):
    table["who"] = table["who"].mask(table["who"].duplicated())
    facts = check(table, fill_down=offered(doubt(table), "--fill-down"))
    assert (facts["rows"], facts["people"]) == (ROWS, 10)


@pytest.mark.parametrize(
    ("scale", "strays"),
    [
        (range(1, 8), [10]),
        (range(1, 6), [7, 8]),
        (range(1, 6), [-9, 99]),
        (range(0, 101), [-1]),
        (range(0, 101), [101]),
        (range(0, 31), [97, 98, 99]),
        (range(0, 2), [9]),
    ],
)
def test_ratings_apart_from_the_others_are_asked_about(table, scale, strays):
    table["joy"] = [*np.resize(scale, ROWS - len(strays)), *strays]
    message = doubt(table, threshold=1)
    assert re.findall(r"--missing joy=(-?\d+)", message) == list(map(str, strays))
    assert check(table, scale=(scale[0], scale[-1]))["rows"] == ROWS - len(strays)
    assert check(table, scale=(-10, 101), threshold=sum(scale) / len(scale))["rows"] == ROWS


@pytest.mark.parametrize(
    "values",
    [[2, 3, 4, 5, 6, 7], list(range(61)), [1, 2, 3, 4, 5] * 27 + [3, 3, 3, 3, 6]],
    ids=["an unused end", "half of a slider", "one slip past the end"],
)
def test_a_threshold_that_hangs_on_an_unsure_end_is_asked_about(table, values):
    table["joy"] = ratings(*values)
    assert "other class" in doubt(table)
    assert check(table, threshold=4)["positives"] == (table["joy"] >= 4).sum()


@pytest.mark.parametrize(
    "values",
    [[1, 3, 4, 5], [1, 2, 4, 5], [0, 25, 50, 75, 100], range(-3, 4), range(2, 100), range(1, 7)],
)
def test_sound_scales_are_not_asked_about(table, values):
    assert check(table.assign(joy=ratings(*values)))["rows"] == ROWS


@pytest.mark.parametrize(
    "ends",
    [
        ("1 - Low", "7 - High"),
        ("1 (low)", "7 (high)"),
        ("Low (1)", "High (7)"),
        ("1 low", "7 high"),
    ],
)
@pytest.mark.parametrize("gap", ["<no-response>", "9 = Don't know", "NO_ANSWER"])
def test_anchored_ratings_are_their_numbers(table, ends, gap):
    facts = check(table.assign(joy=ratings(ends[0], 2, 3, 4, 5, 6, ends[1], gap, gap, gap)))
    assert facts["ratings"] == dict.fromkeys("1234567", 14)


def test_lengths_of_time_are_not_taken_for_anchored_numbers(table):
    assert "--order" in doubt(table.assign(joy=ratings("30 minutes", "1 hour", "2 hours")))


def test_worded_ratings_need_their_order(table):
    table["joy"] = ratings(*AGREEMENT)
    assert "--order" in doubt(table)
    facts = check(table, order=",".join(AGREEMENT).upper())
    assert (facts["rows"], facts["positives"], facts["scale"]) == (ROWS, 56, [1, 5])
    assert check(table, order=AGREEMENT, threshold="neither")["positives"] == 84
    assert "lacks: 'Strongly agree'" in doubt(table, order=AGREEMENT[:4])


def test_none_is_a_rating_unless_the_user_says_otherwise(table):
    worded = check(
        table.assign(joy=ratings("None", "Some", "Lots", "None")), order="None,Some,Lots"
    )
    assert worded["ratings"] == {"1": 70, "2": 35, "3": 35}
    table["joy"] = ratings("None", 1, 2, 3)
    assert check(table, missing=offered(doubt(table), "--missing"))["rows"] == 105


@pytest.mark.parametrize("saved", [False, True])
def test_an_ordered_categorical_declares_its_order(table, tmp_path, saved):
    table["joy"] = pd.Categorical(ratings(*AGREEMENT[1:]), AGREEMENT, ordered=True)
    table.to_parquet(tmp_path / "a.parquet")
    facts = check(tmp_path / "a.parquet" if saved else table)
    assert (facts["scale"], facts["ratings"]) == ([1, 5], dict.fromkeys("2345", 35))
    assert facts["positives"] == 70


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_declare_the_scale_and_the_refusals(table, tmp_path, write):
    path = tmp_path / ("a.sav" if write is pyreadstat.write_sav else "a.dta")
    table = table.assign(
        joy=ratings(2, 3, 4, 5, 6).astype(int), cups=ratings(0, 1, 2, 8).astype(int)
    )
    labels = {"joy": dict(enumerate([*AGREEMENT, "Not applicable"], 1)), "cups": {8: "Refused"}}
    write(table, path, variable_value_labels=labels)
    facts = check(path)
    assert (facts["rows"], facts["scale"], facts["positives"], facts["missing"]) == (
        112,
        [1, 5],
        84,
        28,
    )
    labels["joy"] = dict(enumerate(AGREEMENT, 1)) | {9: "Ei vastausta"}
    write(table.replace({"joy": {6: 9}}), path, variable_value_labels=labels)
    assert "9 ('Ei vastausta', 28 of 140)" in doubt(path)


@pytest.mark.parametrize(
    ("display", "unit"), [("%tCDDmonCCYY_HH:MM", "ms"), ("%tcHH:MM", "ms"), ("%tdDD/NN/CCYY", "D")]
)
def test_statas_times_count_from_1960_under_any_display_format(table, tmp_path, display, unit):
    elapsed = (table["at"] - pd.Timestamp("1960-01-01")) // pd.Timedelta(1, unit)
    saved = table.assign(at=elapsed.astype(float))
    pyreadstat.write_dta(saved, tmp_path / "a.dta", variable_format={"at": display})
    found = read_csv(tmp_path / "a.dta", "who", "joy", "at").table["time"]
    assert found.tolist() == table["at"].dt.floor(unit).tolist()


@pytest.mark.parametrize("display", ["DTIME11", "TIME8"])
def test_a_length_of_time_in_spss_may_pass_a_day(table, tmp_path, display):
    saved = table.assign(fasted=ratings(1800, 95_400, -3600).astype(float))
    pyreadstat.write_sav(saved, tmp_path / "a.sav", variable_format={"fasted": display})
    assert read_csv(tmp_path / "a.sav", "who", "joy").table["fasted"][:3].tolist() == [
        0.5,
        26.5,
        -1,
    ]


@pytest.mark.parametrize(
    ("spell", "options", "first"),
    [
        (lambda at: at.astype("datetime64[s]").astype(int), {}, "2026-05-11 08:00:00 UTC"),
        (lambda at: at.astype(str) + "Z", {"timezone": "Asia/Seoul"}, "2026-05-11 17:00:00+09:00"),
        (lambda at: at.astype(str) + "-03:00", {"timezone": "UTC"}, "2026-05-11 08:00:00-03:00"),
        (lambda at: at.astype(str) + " EEST", {}, "2026-05-11 08:00:00+03:00"),
        (lambda at: at.astype(str) + " CST", {}, "2026-05-11 08:00:00"),
        (lambda at: at.dt.strftime("%m/%d/%y %I:%M %p"), {}, "2026-05-11 08:00:00"),
    ],
)
def test_the_first_time_is_shown_on_the_peoples_own_clock(table, spell, options, first):
    assert check(table.assign(at=spell(table["at"])), **options)["first_time"] == first


def test_the_date_and_the_time_of_day_may_have_a_column_each(table):
    split = table.assign(day=table["at"].dt.normalize(), at=table["at"].dt.time)
    assert check(split, date="day") == check(table)


def test_a_broken_time_matters_only_in_a_rated_row(table):
    table = table.astype({"at": str, "joy": float})
    table.loc[0, "at"] = "never sent"
    assert "Row 2, column 'at'" in doubt(table)
    table.loc[0, "joy"] = np.nan
    assert check(table)["rows"] == ROWS - 1


def test_only_sure_copies_are_dropped(table):
    twice = pd.concat([table, table.head(9)], ignore_index=True)
    assert check(twice)["rows"] == check(twice.reset_index())["rows"] == ROWS
    assert (
        check(twice, copies="keep")["rows"]
        == check(twice.drop(columns="at"), time=None)["rows"]
        == 149
    )
    dated = twice.assign(at=twice["at"].dt.date)
    assert "--copies" in doubt(dated)
    assert check(dated, copies="drop")["rows"] == ROWS
    assert check(dated.assign(answerId=dated.index * 7))["rows"] == 149


@pytest.mark.parametrize("time", ["at", None])
@pytest.mark.parametrize(("item", "answer"), [("question", "value"), ("topic", "points")])
def test_a_long_table_needs_its_item(table, time, item, answer):
    wider = table.assign(fear=8 - table["joy"], diary="a quiet day")
    long = wider.melt(["who", "at", "noise"], var_name=item, value_name=answer)
    long = long if time else long.drop(columns="at")
    message = doubt(long, rating=answer, time=time)
    assert offered(message, "--item") == f"{item}=joy"
    assert check(long, rating=answer, time=time, item="Joy")["ratings"] == check(table)["ratings"]


def test_answers_of_one_day_are_not_a_long_table(table):
    daily = table.assign(
        at=table["at"].dt.date, part=ratings("dawn", "noon", "tea", "dusk", "late")
    )
    assert check(daily)["rows"] == ROWS


@pytest.mark.parametrize("name", ["{}.{}", "{}_t{}", "day{1}_{0}"])
def test_a_wide_table_is_asked_about_and_stacked_on_request(table, name):
    wide = table.assign(n=np.arange(ROWS) % 14 + 1).pivot(index="who", columns="n")
    wide.columns = [name.format(*column) for column in wide]
    options = {"rating": name.format("joy", 1), "time": name.format("at", 1)}
    assert "--wide" in doubt(wide, **options)
    assert "--wide" in doubt(wide)
    assert check(wide, wide=True, **options) == check(wide, wide=True) == check(table)


def test_values_on_a_row_of_their_own_are_filled_down_unless_they_come_later(table, tmp_path):
    people = pd.DataFrame({"who": table["who"].unique()})
    intake = people.assign(age=20 + people.index, sex=["f", "m"] * 5)
    exit_survey = people.assign(at=pd.Timestamp("2027-01-01"), verdict=people.index)
    pd.concat([intake, table, exit_survey]).to_csv(tmp_path / "a.csv", index=False)
    found = read_csv(tmp_path / "a.csv", "who", "joy", "at").table
    assert list(found)[3:] == ["age", "sex = m", "noise"]
    assert found["age"].tolist() == list(20 + np.arange(ROWS) // 14)


def test_a_second_header_row_is_skipped_in_a_workbook(table, tmp_path):
    questions = pd.DataFrame(
        [["Your code", "Recorded", "How joyful?", "Noise"]], columns=table.columns
    )
    pd.concat([questions, table]).to_excel(tmp_path / "a.xlsx", index=False)
    assert check(tmp_path / "a.xlsx")["ratings"] == check(table)["ratings"]


@pytest.mark.parametrize("time", ["at", None])
def test_a_word_for_totals_may_be_a_person_or_a_value(table, time):
    table = table.replace({"who": {"s9": "Total"}}).assign(sleep=ratings("average", "good"))
    table = table[["sleep", "who", "joy", "noise", *filter(None, [time])]]
    assert check(table, time=time)["rows"] == check(table.iloc[:, 1:], time=time)["rows"] == ROWS


@pytest.mark.parametrize("word", ["Average", "Ergebnis", "kokku"])
def test_a_spreadsheets_subtotals_never_become_people(table, word):
    means = table.groupby("who", as_index=False)["joy"].mean().head(3)
    table = pd.concat([table, means.assign(who=means["who"] + f" {word}")]).sort_values("who")
    gaps = re.findall(r"--missing '(.*?)'", doubt(table)) if word == "kokku" else None
    assert check(table, missing=gaps)["people"] == 10


@pytest.mark.parametrize("answers", [("1 - Yes", "2 - No"), ("Yes (1)", "No (2)")])
def test_yes_is_positive_whatever_its_number(table, answers):
    table["joy"] = ratings(*answers, answers[1], answers[1])
    assert (check(table)["positives"], check(table, positive="no")["positives"]) == (35, 105)


@pytest.mark.parametrize(
    "values",
    [
        ["1 - Low", 2, 3, 4, "5 - High", "6 - En tiedä"],
        ["1 - Low", "2 - Fair", "3 - High", "4 - Not sure"],
        [0, 1, 0, 1, 0, 1, -1],
    ],
)
def test_a_code_right_beside_the_scale_is_asked_about(table, values):
    table["joy"] = ratings(*values)
    facts = check(table, missing=offered(doubt(table), "--missing"))
    assert facts["rows"] == (table["joy"] != values[-1]).sum()


def test_not_knowing_in_the_middle_of_a_scale_is_a_rating(table):
    table["joy"] = ratings("1 - Bad", "2 - Don't know", "3 - Good")
    assert check(table)["rows"] == ROWS


def test_items_stamped_seconds_apart_are_a_long_table(table):
    items = [table.assign(topic=n, at=table["at"] + pd.Timedelta(seconds=9 * n)) for n in range(3)]
    assert "--item topic=0" in doubt(pd.concat(items))


def test_days_and_beeps_together_are_occasions(table):
    wide = table.assign(n=np.arange(ROWS) % 14).pivot(index="who", columns="n")
    wide.columns = [f"{name}_d{n // 2}_b{n % 2}" for name, n in wide]
    assert check(wide, wide=True) == check(table)


def test_dates_that_a_spreadsheet_half_converted_are_refused(table):
    swapped = table["at"].dt.strftime("%Y-%d-%m %H:%M")
    table["at"] = swapped.where(table["at"].dt.day <= 12, table["at"].dt.strftime("%d/%m/%Y %H:%M"))
    assert "swapped" in doubt(table)


def test_redcaps_zeros_do_not_hide_a_baseline_checkbox(table):
    intake = pd.DataFrame({"who": table["who"].unique(), "smokes___1": [0, 1] * 5})
    assert "smokes___1" in check(pd.concat([intake, table.assign(smokes___1=0)]))["feature_names"]
