import numpy as np
import pandas as pd
import pytest

from ennui.core.errors import InputError
from ennui.core.params import Options
from ennui.data.formats.grid import Grid
from ennui.data.formats.typed import as_cells
from ennui.data.hints import codes_in
from ennui.data.plain import interpret

ROWS = 60
PERSON = np.arange(ROWS) % 6
RNG = np.random.default_rng(0)


def read(options=None, delimiter=",", **columns):
    table = pd.DataFrame({"who": [f"p{n}" for n in PERSON], "mood": np.arange(ROWS) % 5} | columns)
    given = Options(person="who", rating="mood", **options or {})
    return interpret(Grid(as_cells(table), "", delimiter), given)


def cycle(*values):
    """In runs, so that every person gives each value."""
    return [values[row // 6 % len(values)] for row in range(ROWS)]


def features(reading):
    return reading.table.iloc[:, 3:]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("gap", [None] * ROWS, "empty"),
        ("site", ["Braga"] * ROWS, "constant"),
        ("comment", [f"felt like {n} things at once" for n in range(ROWS)], "free text"),
        ("entry", np.arange(ROWS) + 100, "row numbers"),
        ("promptId", RNG.integers(9_999, size=ROWS), "ids"),
        ("SESSIONID", RNG.integers(9_999, size=ROWS), "ids"),
        ("LocationLatitude", RNG.random(ROWS), "coordinates"),
        ("home_lng", RNG.random(ROWS), "coordinates"),
        ("where", cycle("41.55123, -8.42001", "41.56001, -8.39702"), "coordinates"),
        ("sent_time", 1_700_000_000 + 5_000 * np.arange(ROWS), "Unix or UTC times"),
        ("seen", pd.date_range("2021-03-01", periods=ROWS, freq="h", tz="UTC"), "Unix or UTC"),
        ("gravity", cycle(9.81, None), "constant"),
        ("entry", RNG.permutation(ROWS), "row numbers"),
        ("Device ID", RNG.integers(9, size=ROWS), "ids"),
        ("phone", 351_910_000_000 + PERSON, "ids"),
        ("email", [f"user{n}@example.org" for n in PERSON], "free text"),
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
    [
        RNG.permutation(99)[:ROWS],
        np.arange(ROWS) // 6,
        20.5 + PERSON,
        20 + PERSON,
        3 * np.arange(ROWS),
    ],
    ids=["distinct counts", "the day of the study", "a trait", "age", "a running total"],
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
    with pytest.raises(InputError, match="Row 61, column 'level': 'three'"):
        read(level=["1", "2"] * 29 + ["1", "three"])


def test_two_words_as_a_rating_need_one_to_be_positive():
    mood = ["Tense", "calm", "tense"] * 20
    with pytest.raises(InputError, match=r"'calm' and 'tense'.*--positive"):
        read(mood=mood)
    assert read({"positive": "TENSE"}, mood=mood).table["rating"].tolist() == [1, 0, 1] * 20
    with pytest.raises(InputError, match="Did you mean 'tense'"):
        read({"positive": "tens"}, mood=mood)
    with pytest.raises(InputError, match=r"Row 61.*third answer"):
        read({"positive": "tense"}, mood=[*mood[:-1], "tnese"])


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
def test_a_customary_code_is_pointed_out_only_far_outside_the_other_values(values, codes):
    assert codes_in(np.array(values, float)) == codes


def test_what_looks_like_a_code_is_kept_until_the_user_names_it():
    columns = {
        "celsius": cycle(-1, 4, 9),
        "visits": cycle(0, 1, 2, 99),
        "debt": cycle(-999, -850, 20),
    }
    reading = read(**columns, pressure=cycle(-999, 1002, 1010))
    assert features(reading)[list(columns)].to_dict("list") == columns
    assert reading.table["pressure"].isna().sum() == 24
    assert any("--missing visits=99" in note for note in reading.notes)
    named = features(read({"missing": ["visits=99", "d*=-999"]}, **columns, other=cycle(98, 99)))
    assert named.isna().sum().to_dict() == {"celsius": 0, "visits": 12, "debt": 24, "other": 0}
    with pytest.raises(InputError, match="Did you mean 'visits'"):
        read({"missing": ["vists=99"]}, **columns)


def test_a_code_for_every_column_spares_ids_and_flags():
    reading = read({"sentinels": [0]}, who=PERSON, mood=cycle(1, 2), place=cycle("home", "work"))
    assert reading.table["person"].nunique() == 6
    assert reading.table["place = work"].tolist() == cycle(0, 1)


def test_none_is_an_answer_and_na_may_be_a_region():
    found = features(read(tea=cycle("None", "Some"), region=cycle("EU", "NA", "AS")))
    assert found["tea = some"].tolist() == cycle(0, 1)
    assert found["region = na"].tolist() == cycle(0, 1, 0)


@pytest.mark.parametrize("word", ["None", "<not-shown>", "Prefer not to say", "CONDITION_SKIPPED"])
def test_words_for_no_value_are_gaps_among_numbers(word):
    np.testing.assert_equal(
        read(cups=cycle(1, 2, word)).table["cups"].tolist(), cycle(1, 2, np.nan)
    )


def test_a_worded_answer_among_numbers_keeps_every_value():
    assert features(read(cups=cycle(1, 2, "3 or so", "lots"))).sum().tolist() == [18, 18, 12, 12]
    kept = features(read({"keep": ["cups=None"]}, cups=cycle(1, 2, "None")))
    assert kept["cups = none"].tolist() == cycle(0, 0, 1)


@pytest.mark.parametrize(
    "cells", [("With a dog", None), ("x", "NA"), (1, None), ("Yes", None), ("Checked", "Unchecked")]
)
def test_a_box_that_is_ticked_or_not_is_a_flag(cells):
    assert read(dog=cycle(*cells)).table["dog"].tolist() == cycle(1, 0)


def test_one_slip_does_not_unmake_a_checkbox():
    assert read(dog=["A dgo", *cycle("A dog", None)[1:]]).table["dog"].tolist() == cycle(1, 0)


@pytest.mark.parametrize(
    ("delimiter", "cells", "choices"),
    [
        (",", ("1,2", "1", "2", "3,1"), "123"),
        (";", ("1,2", "1", "2", "3,1"), "123"),
        (";", ("1,2", "1", "2", "1,3", "1,2,3"), "123"),
        (",", ("[1, 2]", "[1]", "[2]", "[3, 1]"), "123"),
        (",", ("1 2", "1", "2", "3 1"), "123"),
        (",", ('c("x", "y")', "x", "y", 'c("z", "x")'), "xyz"),
        (",", ("a (b, c), d", "a (b, c)", "d"), ["a (b, c)", "d"]),
        (",", ("a|b", "a", "b", "c; a"), "abc"),
    ],
)
def test_a_list_of_ticks_gives_a_flag_for_each_choice(delimiter, cells, choices):
    found = features(read(delimiter=delimiter, doing=cycle(*cells)))
    assert found.to_dict("list") == {
        f"doing = {choice}": [choice in cell for cell in cycle(*cells)] for choice in choices
    }


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("cells", [("6,5", "7", "5", "7,5"), ("0,1", "0,4", "1"), ("2,2", "1,2")])
def test_decimal_commas_are_not_taken_for_ticks(delimiter, cells):
    found = read(delimiter=delimiter, slept=cycle(*cells)).table["slept"]
    assert found.tolist() == [float(cell.replace(",", ".")) for cell in cycle(*cells)]


def test_the_decimal_mark_can_be_named():
    assert read({"decimal": ","}, x=cycle("1,2", "2,1")).table["x"].tolist() == cycle(1.2, 2.1)
    with pytest.raises(InputError, match="--decimal"):
        read(x=cycle("1,200", "350"))
    assert read({"decimal": "."}, x=cycle("1,200", "350")).table["x"].tolist() == cycle(1200, 350)


def test_quotes_inside_a_cell_do_not_make_another_category():
    found = features(read(room=cycle('"Hall "', "hall", "'Attic'", '"Den"')))
    assert list(found) == ["room = attic", "room = den", "room = hall"]


def test_unix_times_give_the_hour_and_weekday_of_the_named_zone():
    times = pd.date_range("2021-03-07 14:00", periods=ROWS, freq="50min", tz="UTC")
    stamps = times.as_unit("ms").astype("int64")
    found = features(read({"timezone": "asia/seoul"}, sentAt=[0, *stamps[1:]])).iloc[1:]
    korea = (times + pd.Timedelta(hours=9))[1:]
    assert found["sentat: weekday"].tolist() == list(korea.isocalendar().day)
    np.testing.assert_allclose(found["sentat: hour"], korea.hour + korea.minute / 60)


def test_coordinates_are_known_by_name_or_by_staying_put():
    home = {"x": 41.1 + PERSON / 7 + RNG.random(ROWS) / 99, "y": RNG.random(ROWS) / 99 - 0.2}
    others = {"std_lat": RNG.random(ROWS), "long": RNG.random(ROWS), "latency": RNG.random(ROWS)}
    assert list(features(read(**home, **others))) == list(others)
    assert list(features(read({"features": ["*", "lat"]}, lat=home["x"], **others))) == [
        "std_lat",
        "latency",
    ]


def test_other_answers_and_the_answering_are_pointed_out_and_kept():
    answers = {"jittery": cycle(0, 2, 4), "item3": cycle(1, 4, 7), "mood_before": RNG.random(ROWS)}
    answers["rested"] = cycle("Not at all", "A little", "Very")
    answering = {n: RNG.random(ROWS) for n in ("Duration (in seconds)", "timeToAnswer", "q_RT")}
    sensors = {
        "unlocks": cycle(1, 2, 4),
        "call_duration": RNG.random(ROWS),
        "acc_q1": cycle(0.5, 2),
    }
    reading = read(**answers, **answering, **sensors)
    assert {reading.sources[name].column: kind for name, kind in reading.self_reported.items()} == {
        **dict.fromkeys(answers, "another answer"),
        **dict.fromkeys(map(str.lower, answering), "the answering itself"),
    }
    assert features(reading).shape[1] == 12
    assert list(read({"features": ["j*", "item3"]}, **answers).self_reported) == ["jittery"]


def test_features_is_an_allow_list_that_overrules_a_look():
    columns = {"gps_speed": RNG.random(ROWS), "cell_id": cycle(3, 8), "broken": cycle(1, 2, "x")}
    assert list(features(read({"features": ["GPS*", "cell_id"]}, **columns))) == list(columns)[:2]
    with pytest.raises(InputError, match="--features 'gsp"):
        read({"features": ["gsp*"]}, **columns)
