import numpy as np
import pandas as pd
import pytest

from ennui.core.errors import InputError
from ennui.data.codes import codes_in
from ennui.data.formats.grid import Grid
from ennui.data.formats.typed import as_text
from ennui.data.plain import interpret

ROWS = 60
PERSON = np.arange(ROWS) % 6
RNG = np.random.default_rng(0)


def read(positive=None, **columns):
    table = pd.DataFrame({"who": [f"p{n}" for n in PERSON], "mood": np.arange(ROWS) % 5} | columns)
    return interpret(Grid(as_text(table), ""), ["who", "mood"], positive=positive)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("gap", [None] * ROWS, "empty"),
        ("site", ["Braga"] * ROWS, "constant"),
        ("comment", [f"felt like {n} things at once" for n in range(ROWS)], "free text"),
        ("entry", np.arange(ROWS) * 3 + 100, "row numbers"),
        ("entry", RNG.permutation(ROWS), "row numbers"),
        ("Device ID", RNG.integers(9, size=ROWS), "ids"),
        ("phone", 351_910_000_000 + PERSON, "ids"),
        ("email", [f"user{n}@example.org" for n in PERSON], "ids"),
        ("met", [f"p{n}" for n in np.arange(ROWS) // 10], "ids"),
        ("born", [f"199{n}-05-17" for n in PERSON], "one date for each person"),
        ("seen", [f"0{n % 9 + 1}/02/2021" for n in range(ROWS)], "dates that are ambiguous"),
    ],
)
def test_a_column_that_cannot_be_a_feature_is_listed(name, values, reason):
    reading = read(**{name: values})
    [removal] = reading.removals
    assert (removal.column, removal.reason[: len(reason)]) == (name.lower(), reason)
    assert list(reading.table) == ["person", "time", "rating"]


@pytest.mark.parametrize(
    "values",
    [RNG.permutation(10_000)[:ROWS], np.arange(ROWS) // 6, 20.5 + PERSON, 20 + PERSON % 4],
    ids=["distinct counts", "the day of the study", "a trait", "age"],
)
def test_numbers_that_only_resemble_ids_stay(values):
    assert read(paid=values).table["paid"].tolist() == list(values)


def test_common_categories_become_flags_and_a_rare_one_is_not_named():
    place = ["Home", "home ", "HOME", "work", "work"] * 11 + ["work"] * 3 + ["at my aunt's", None]
    table = read(place=place).table.iloc[:, 3:]
    assert list(table) == ["place = home", "place = work"]
    np.testing.assert_equal(
        table.iloc[[1, 3, -2, -1]].to_numpy(), [[1, 0], [0, 1], [0, 0], [np.nan] * 2]
    )


def test_a_date_gives_its_local_weekday_and_hour():
    times = pd.date_range("2021-03-07 23:30", periods=ROWS, freq="h", tz="Asia/Tokyo")
    table = read(unlocked=times, woke=["7:15", "12:30 am", "1:00 PM"] * 20).table.iloc[:3, 3:]
    assert table.to_dict("list") == {
        "unlocked: weekday": [7, 1, 1],
        "unlocked: hour": [23.5, 0.5, 1.5],
        "woke": [7.25, 0.5, 13],
    }


def test_numbers_with_a_unit_are_numbers():
    table = read(battery=["50%", "7.5%"] * 30, cost=["$3", "$4"] * 30).table
    assert table.iloc[1, 3:].to_dict() == {"battery": 7.5, "cost": 4}


def test_one_word_does_not_make_numbers_into_categories():
    with pytest.raises(InputError, match="Row 60, column 'level': 'three'"):
        read(level=["1", "2"] * 29 + ["1", "three"])


def test_two_words_as_a_rating_need_one_to_be_positive():
    mood = ["Tense", "calm", "tense"] * 20
    with pytest.raises(InputError, match=r"'calm' and 'tense'.*--positive"):
        read(mood=mood)
    assert read("TENSE", mood=mood).table["rating"].tolist() == [1, 0, 1] * 20
    with pytest.raises(InputError, match="Did you mean 'tense'"):
        read("tens", mood=mood)
    with pytest.raises(InputError, match=r"Row 60.*third answer"):
        read("tense", mood=[*mood[:-1], "tnese"])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 7, 99], [99]),
        ([1, 2, 7, -9, 98, 99], [-9, 98, 99]),
        ([0, 0.5, 8000, -99], [-99]),
        ([1, 2, 5, -1], [-1]),
        ([0, 1, 2, -1], []),
        ([-3, -1, 1, 3], []),
        ([0, 40, 77, 99, 100], []),
        ([-12, -9, 4], []),
        ([0, 99], []),
    ],
)
def test_a_customary_code_is_missing_only_far_outside_the_other_values(values, codes):
    assert codes_in(np.array(values, float)) == codes
