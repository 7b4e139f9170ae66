"""The verdict on made-up tables whose truth is known."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from ennui.core.errors import InputError
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.design import clock_basis
from ennui.evaluation.verdict.effects import effects
from ennui.evaluation.verdict.findings import evaluate_table

pytestmark = pytest.mark.filterwarnings("error")

START = pd.Timestamp("2024-03-04")
NEW_PEOPLE = ["fold", "predicted", "new_people", "within_person", "clock", "sensors_and_clock"]
FORECASTS = ["last_answer", "running_mean", "earlier_answers", "sensors_and_earlier_answers"]


def cohort(people=12, each=14, features=3):
    """Four weeks of answers, in which the rating and the features x0, x1, ... are all noise."""
    rng, rows = np.random.default_rng(0), people * each
    minutes = pd.to_timedelta(rng.choice(28 * 24 * 60, rows, replace=False), "min")
    keys = {
        "person": np.repeat([f"p{number:02}" for number in range(people)], each),
        "time": (START + minutes).as_unit("us"),
        "rating": rng.normal(size=rows),
    }
    return pd.DataFrame(keys).join(pd.DataFrame(rng.normal(size=(rows, features))).add_prefix("x"))


def trait(table, seed=1):
    """A standard normal number for each person."""
    return np.random.default_rng(seed).normal(size=len(table))[pd.factorize(table["person"])[0]]


def ordinary(**size):
    table = cohort(**size)
    rating = (table["rating"] + table["x0"] + trait(table)).round()
    return table.assign(rating=rating, x1=table["x1"].mask(table.index % 7 == 0))


def ridge(x, y, new):
    return Ridge().fit(x.fillna(0), y).predict(new.fillna(0))


def evaluate(table, **options):
    """With every part in use."""
    parts = {"groups": {"first": ["x0"]}, "rivals": ["x2"], "estimators": {"ridge": ridge}}
    return evaluate_table(table.reset_index(drop=True), **parts, **options)


def answers_of(table, **options):
    return evaluate_table(table, **options).verdicts["answer"]


def effects_of(table, rivals=()):
    return effects(Answers.of(table, None, rivals)).set_index(["level", "feature"])


@pytest.fixture(scope="module")
def table():
    return ordinary()


@pytest.fixture(scope="module")
def found(table):
    return evaluate(table)


def assert_same(one, other, columns, rows=slice(None)):
    one, other = (each.predictions.loc[rows, columns] for each in (one, other))
    assert one.notna().any().all()
    pd.testing.assert_frame_equal(one, other, rtol=0, atol=1e-9)


# Leaks


def test_no_answer_of_a_held_out_fold_reaches_its_predictions(table, found):
    own = found.predictions["fold"] == 2
    changed = evaluate(table.assign(rating=table["rating"].mask(own, 50 - 9 * table["rating"])))
    assert_same(found, changed, NEW_PEOPLE, own)
    assert (found.predictions["predicted"] != changed.predictions["predicted"])[~own].all()


@pytest.mark.parametrize("removed", [False, True])
def test_a_new_persons_later_rows_do_not_reach_their_earlier_predictions(table, found, removed):
    own = found.predictions["fold"] == 2
    later = own & (table["time"] > START + pd.Timedelta(days=14))
    changed = table.copy()
    changed.loc[later, ["rating", "x0", "x1", "x2"]] += 100
    changed.loc[later, "time"] += pd.Timedelta(days=400, hours=5)
    changed = changed[~later] if removed else changed
    again = evaluate(changed)
    again.predictions.index = changed.index
    assert_same(found, again, NEW_PEOPLE, table.index[own & ~later])


@pytest.mark.parametrize(("day", "resolution"), [(13, "min"), (22, "min"), (18, "D")])
def test_a_forecast_sees_no_answer_of_its_own_time_or_later(table, day, resolution):
    table = table.assign(time=table["time"].dt.floor(resolution))
    now = table["time"][table["time"] >= START + pd.Timedelta(days=day)].min()
    changed = table.copy()
    changed.loc[table["time"] >= now, "rating"] += 100
    changed.loc[table["time"] > now, ["x0", "x1", "x2"]] += 100
    assert_same(evaluate(table), evaluate(changed), FORECASTS, table["time"] <= now)


def test_the_plain_rivals_use_strictly_earlier_answers(table):
    table = table.assign(time=table["time"].dt.floor("3D").mask(table.index % 9 == 0))
    forecasts = evaluate_table(table).predictions.dropna(subset="last_answer")
    assert forecasts.duplicated(["person", "time"]).any()
    for row in forecasts.itertuples():
        earlier = table[(table["person"] == row.person) & (table["time"] < row.time)]
        ratings = earlier.sort_values("time", kind="stable")["rating"]
        assert len(ratings) >= 3
        assert row.running_mean == pytest.approx(ratings.mean())
        assert row.last_answer == pytest.approx(ratings.iloc[-1])


# What must not matter


def test_neither_jobs_nor_the_order_of_rows_matter(table, found):
    shuffled = table.sample(frac=1, random_state=0)
    again = evaluate(shuffled, jobs=2)
    assert again.predictions.set_axis(shuffled.index).sort_index().equals(found.predictions)
    for name in ("verdicts", "scores", "people", "effects", "groups"):
        assert getattr(again, name).equals(getattr(found, name)), name


def test_units_do_not_matter(table):
    unit = 0.001
    rescaled = table.assign(rating=(table["rating"] + 7) * unit, x0=table["x0"] * unit**4)
    found, again = evaluate_table(table), evaluate_table(rescaled)
    # Rounding may split a tie between two forecasts.
    pd.testing.assert_frame_equal(again.verdicts, found.verdicts, atol=1e-3)
    np.testing.assert_allclose(again.effects["value"], found.effects["value"] * unit)
    np.testing.assert_allclose(again.effects["q"], found.effects["q"])
    for column in ("predicted", "sensors_and_earlier_answers"):
        back = again.predictions[column] / unit - 7
        np.testing.assert_allclose(back, found.predictions[column], atol=1e-5)


def test_the_verdicts_are_the_scores_of_the_predictions(found):
    def concordance(column, within):
        rows = found.predictions.dropna(subset=column)
        pairs = rows.merge(rows, how="cross").query("rating_x > rating_y")
        right = (1 + np.sign(pairs[column + "_x"] - pairs[column + "_y"])) / 2
        own = pairs["person_x"] == pairs["person_y"]
        return right[own.isin(within)].mean()  # everyone has equally many answers

    expected = [
        concordance("new_people", [True, False]),
        concordance("within_person", [True]),
        concordance("sensors_and_clock", [True]) - concordance("clock", [True]),
        concordance(FORECASTS[3], [False]) - concordance(FORECASTS[2], [False]),
    ]
    np.testing.assert_allclose(found.verdicts["value"], expected)


# Effects


def test_an_effect_within_people_is_a_regression_with_a_dummy_for_each_person(table):
    def slope(rows):
        design = pd.get_dummies(rows[["x1", "person"]], dtype=float)
        return np.linalg.lstsq(design, rows["rating"])[0][0]

    rows = table.dropna()
    rows = rows.assign(x1=rows["x1"] / rows["x1"].std())
    left_out = [slope(rows[rows["person"] != person]) for person in rows["person"].unique()]
    error = np.sqrt(11 / 12 * np.sum((np.array(left_out) - slope(rows)) ** 2))
    effect = effects_of(table.assign(time=table["time"].mask(table.index >= 0))).loc["within", "x1"]
    assert effect["value"] == pytest.approx(slope(rows))
    # Fewer degrees of freedom than people less one, as some people's readings vary more.
    assert stats.t.ppf(0.975, 11) < (effect["high"] - slope(rows)) / error < stats.t.ppf(0.975, 7)


def test_an_effect_between_people_is_a_regression_of_their_means(table, found):
    means = table.assign(x0=table["x0"] / table["x0"].std()).groupby("person")[["x0", "rating"]]
    effect = found.effects.set_index(["level", "feature"]).loc["between", "x0"]
    assert effect["value"] == pytest.approx(stats.linregress(*means.mean().to_numpy().T).slope)


def test_effects_have_their_planted_signs_even_if_opposite_within_and_between_people():
    table = cohort(40, 30, features=8)
    table["rating"] += 0.5 * table["x0"] - 0.5 * table["x1"] - trait(table)
    table["x0"] += trait(table)
    found = effects_of(table.assign(constant=0.1))
    signs = np.sign(found["value"][found["discovery"]]).to_dict()
    assert signs == {("within", "x0"): 1, ("within", "x1"): -1, ("between", "x0"): -1}
    for _, level in found.dropna().groupby("level"):
        assert len(level) == 8
        np.testing.assert_allclose(level["q"], stats.false_discovery_control(level["p"]))
        assert ((level["low"] * level["high"] > 0) == (level["p"] < 0.05)).all()


def test_a_reading_that_varies_in_few_people_has_no_effect_within_people_whatever_its_size(table):
    few = table["x0"].where(table["person"] < "p03", 0)
    effect = effects_of(table.assign(x0=1e10 * (trait(table) + few))).loc["within", "x0"]
    assert effect["people"] == 3
    assert np.isnan(effect["value"])


# Planted truths


@pytest.fixture
def noise():
    return cohort(30, 30)


def test_an_effect_of_the_moment_is_found_by_every_question_and_in_its_group(noise):
    table = noise.assign(rating=noise["rating"] + noise["x0"] + trait(noise))
    found = evaluate_table(table, groups={"cause": ["x0"], "rest": ["x1", "x2"]})
    assert (found.verdicts["answer"] == "yes").all()
    best = 0.5 + np.arcsin(np.sqrt(0.5)) / np.pi  # of two normals that correlate so
    assert found.verdicts.loc["within_person", "low"] < best
    assert found.verdicts.loc["within_person", "high"] > best
    groups = found.groups.set_index(["group", "measure"])
    assert groups.loc[("cause", "alone"), "low"] > 0.7
    assert groups.loc[("cause", "loss"), "low"] > 0.15
    assert groups.loc[("rest", "alone"), "low"] < 0.5
    assert groups.loc[("rest", "loss"), "high"] < 0.02
    assert found.spread.low == 0
    assert found.people["shrunken"].std() < found.people["concordance"].std() / 2


@pytest.mark.parametrize("shape", ["trend", "trend with gaps in time", "step in the hour"])
def test_a_sensor_that_only_tells_the_time_adds_nothing_to_the_clock(noise, shape):
    hour, day = noise["time"].dt.hour, (noise["time"] - START) / pd.Timedelta(days=1)
    told, effect = (hour * 1.0, 2 * (hour >= 17)) if "hour" in shape else (day, day / 7)
    table = noise.assign(x0=told, rating=noise["rating"] + effect)
    if "gaps" in shape:
        table["time"] = table["time"].mask(table.index % 300 == 0)
    found = evaluate_table(table)
    assert found.verdicts["answer"].tolist() == ["yes", "yes", "no", "no"]
    assert not found.effects.query("level == 'within'")["discovery"].any()


def test_a_missing_time_leaves_the_clock_of_the_other_rows_as_it_was():
    parts = np.random.default_rng(0).uniform(0, 7, size=(50, 4))
    with_gap = clock_basis(np.vstack([parts, np.full(4, np.nan)]), np.full(51, True))
    np.testing.assert_allclose(with_gap[:-1], clock_basis(parts, np.full(50, True)))


@pytest.mark.parametrize("jitter", [0, 0.5])
def test_an_effect_between_people_ranks_new_people_and_no_moment(noise, jitter):
    level = trait(noise)
    table = noise.assign(x0=level + jitter * noise["x0"], rating=noise["rating"] + level)
    assert (answers_of(table) == "yes").tolist() == [True, False, False, False]


def test_a_sensor_that_echoes_a_rival_column_adds_nothing_to_it(noise):
    table = noise.assign(rating=noise["rating"] + noise["x2"], x0=noise["x2"] + noise["x0"] / 2)
    found = evaluate_table(table, rivals=["x2"])
    assert (found.verdicts["answer"] == "yes").tolist() == [True, True, False, False]
    unadjusted = effects(Answers.of(table))["value"].iloc[0]
    assert abs(found.effects["value"].iloc[0]) < unadjusted / 3


def test_real_differences_between_people_are_found(noise):
    responds = noise["person"] < "p15"
    found = evaluate_table(
        noise.assign(rating=noise["rating"] + np.sqrt(3) * noise["x0"] * responds)
    )
    assert 0 < found.spread.low < 1 / 6 < found.spread.high  # half have 5/6, and half 1/2
    shrunken = found.people["shrunken"]
    assert shrunken[:15].min() > shrunken[15:].max()


# Awkward tables


def awkward_tables():
    t = ordinary()
    row, person, time = t.index, t["person"], t["time"]
    # And how many of the questions get an interval.
    return {
        "five people": (ordinary(people=5), 4),
        "one answer each": (ordinary(each=1), 1),
        "two answers each": (ordinary(each=2), 3),
        "some with one answer": (t[(person > "p04") | (row % 14 == 0)], 4),
        "few ever positive": (t.assign(rating=1.0 * ((t["rating"] > 0) & (person < "p03"))), 0),
        "constant and empty features": (t.assign(x1=0.1, x2=np.nan), 4),
        "no feature varies": (t.assign(x0=np.nan, x1=0.1, x2=0.0), 4),
        "only traits": (t.assign(x0=trait(t), x1=trait(t, 2), x2=trait(t, 3)), 4),
        "rare flags": (t.assign(x1=1.0 * (row == 5), x2=np.where(row == 9, 1, np.nan)), 4),
        "a sensor is the rating": (t.assign(rating=1.0 * (t["x0"] > 0), x0=1.0 * (t["x0"] > 0)), 4),
        "some times missing": (t.assign(time=time.mask((row % 5 == 0) | (person == "p03"))), 4),
        "no times": (t.assign(time=time.mask(row >= 0)), 2),
        "dates only": (t.assign(time=time.dt.floor("D")), 4),
        "one moment": (t.assign(time=time[0]), 2),
        "nobody's rating varies": (t.assign(rating=trait(t)), 2),
        "more features than rows": (ordinary(people=6, each=10, features=70), 4),
    }


AWKWARD = awkward_tables()


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_table_gets_an_interval_or_a_reason_for_each_question(name):
    table, intervals = AWKWARD[name]
    found = evaluate_table(table.reset_index(drop=True))
    given = found.verdicts["low"].notna()
    assert given.sum() == intervals
    assert (found.verdicts["note"][~given] != "").all()
    assert (found.verdicts["answer"][~given] == "unclear").all()
    for each in (found.verdicts, found.scores, found.effects):
        assert each.query("low > value or value > high").empty
    assert np.isfinite(found.predictions["predicted"]).all()
    assert np.isnan(astuple(found.spread)).sum() in (0, len(astuple(found.spread)))
    assert len(found.plan.table())
    if name == "nobody's rating varies":
        assert not found.effects.query("level == 'within'")["discovery"].any()


def test_too_few_people_or_no_sensor_is_refused(table):
    with pytest.raises(InputError, match="only 3 people"):
        evaluate_table(cohort(people=3))
    assert evaluate_table(cohort(people=4)).verdicts["low"].isna().all()
    with pytest.raises(InputError, match="no sensor"):
        evaluate_table(table, rivals=["x0", "x1", "x2"])


def test_gaps_do_not_shrink_the_effect_of_a_feature_that_follows_the_clock():
    rng, table = np.random.default_rng(0), cohort(people=40)[["person", "time", "rating"]]
    rhythm, own = 3 * np.sin(table["time"].dt.hour / 2), rng.normal(size=len(table))
    sensor = (rhythm + own).mask(rng.random(len(table)) < 0.5)
    found = effects(Answers.of(table.assign(rating=own + 2 * rhythm, sensor=sensor)))
    assert found["value"].iloc[0] == pytest.approx(sensor.std(), rel=0.12)  # a slope of 1
