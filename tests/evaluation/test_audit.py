"""Each check speaks up at a planted fault, and is quiet on a clean table."""

import numpy as np
import pandas as pd
import pytest

from ennui.core.params import Folds
from ennui.evaluation.approaches.relative import relative
from ennui.evaluation.audit import checks
from ennui.evaluation.audit.ablation import chosen_elsewhere
from ennui.evaluation.audit.blocks import repeated_block
from ennui.evaluation.audit.calibration import calibration
from ennui.evaluation.folds import assign
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.metrics import auc_within
from ennui.report.model_card import answer

ROWS = 600
PERSON = np.arange(ROWS) // 20
KEYS = pd.DataFrame({"person": PERSON, "time": pd.date_range("2020", periods=ROWS, freq="D")})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def x(rng):
    return pd.DataFrame(rng.normal(size=(ROWS, 6)), columns=list("abcdef"))


@pytest.fixture
def positive(rng):
    return rng.random(ROWS) < 0.5


def test_a_clean_table_passes_every_check(x, positive, rng):
    assigned = assign(KEYS.assign(rating=positive), 0.5, Folds(rows=2, outer=5, inner=3), 0)
    findings = [
        checks.duplicates(x, PERSON, rng),
        checks.identity(x, PERSON, rng),
        checks.leak(x, positive),
        checks.concentration(PERSON, positive),
        checks.overlap(assigned, KEYS["time"]),
    ]
    assert [found.check for found in findings if found.flagged] == []


@pytest.mark.parametrize(("noise", "exact"), [(0, "10.0%"), (0.01, "0.0%")])
def test_copies_are_found_though_they_are_not_exact(x, rng, noise, exact):
    x.iloc[:30] = x.iloc[-30:].to_numpy() + noise * rng.normal(size=(30, 6))
    found = checks.duplicates(x, PERSON, rng)
    assert found.flagged
    assert found.finding.startswith(exact)
    assert "10.0% have a near copy (10.0% under another person)" in found.finding


def test_coarse_features_that_repeat_by_chance_are_no_fault(x, rng):
    assert not checks.duplicates((x > 0).astype(float), PERSON, rng).flagged


def one_hot(rng, levels, prefix="place"):
    return pd.get_dummies(rng.integers(levels, size=ROWS), prefix, " = ", dtype=float)


def counts(rng):
    return pd.DataFrame(1.0 + rng.poisson(20, (ROWS, 2)), columns=["calls", "texts"])


DEPENDENT = {
    "one category": lambda x, rng: x[["a", "b"]].join(one_hot(rng, 3)),
    "many rare flags": lambda x, rng: counts(rng)[["calls"]].join(one_hot(rng, 20)),
    "only flags": lambda x, rng: one_hot(rng, 6).join(one_hot(rng, 12, "company")),
    "a timetable": lambda x, rng: counts(rng).assign(
        weekday=x.index % 7, hour=8 + x.index % 7 + (x["a"] > 0)
    ),
    "a total": lambda x, rng: counts(rng).eval("total = calls + texts"),
    "a ratio": lambda x, rng: counts(rng).eval("ratio = calls / texts"),
    "a product": lambda x, rng: x[["a", "b"]].eval("c = a * b"),
    "a clock face": lambda x, rng: pd.DataFrame({"hour": rng.integers(840, size=ROWS) / 60}).eval(
        "sine = sin(hour / 4)\ncosine = cos(hour / 4)"
    ),
    "traits": lambda x, rng: x.iloc[PERSON, :3].set_axis(x.index).join(counts(rng)["calls"]),
    "resting together": lambda x, rng: x.where(x["a"] > 0, 0, axis=0),
    "missing together": lambda x, rng: x.where(x["a"] > 0, axis=0).join(one_hot(rng, 3)),
}


@pytest.mark.parametrize("kind", DEPENDENT)
def test_independent_rows_of_dependent_columns_are_no_copies(x, rng, kind):
    assert not checks.duplicates(DEPENDENT[kind](x, rng), PERSON, rng).flagged


@pytest.mark.parametrize("coarse", [False, True])
def test_copies_are_found_beside_dependent_columns(x, rng, coarse):
    x = pd.DataFrame(rng.integers(2, size=(ROWS, 30))) if coarse else x.eval("g = a + b")
    x = x.join(one_hot(rng, 4))
    x.iloc[:30] = x.iloc[-30:].to_numpy()
    found = checks.duplicates(x, PERSON, rng)
    assert found.flagged
    assert "10.0% have a near copy" in found.finding


def test_missing_sensors_that_tell_people_apart_are_named(x, rng):
    for bit, name in enumerate("abcd"):
        x[name] = x[name].mask((PERSON >> bit) % 2 == 1)
    found = checks.identity(x, PERSON, rng)
    assert found.flagged
    assert sorted(found.named) == [f"{name} is missing (100%)" for name in "abcd"]


@pytest.mark.parametrize("named", ["c", "c is missing"])
def test_a_feature_that_is_the_rating_is_named(x, positive, named):
    x["c"] = x["c"] - 10 * positive if named == "c" else x["c"].mask(positive)
    found = checks.leak(x, positive)
    assert (found.flagged, found.named) == (True, [f"{named} (1.00)"])


def test_positives_from_a_few_people_are_noticed():
    found = checks.concentration(PERSON, (PERSON < 3) | (np.arange(ROWS) % 20 == 0))
    assert found.flagged
    assert "gave at least half" in found.finding


@pytest.mark.parametrize("column", ["outer", "inner1", "known"])
def test_one_row_in_the_wrong_fold_is_noticed(positive, column):
    assigned = assign(KEYS.assign(rating=positive), 0.5, Folds(rows=2, outer=5, inner=3), 0)
    assigned.loc[0, column] = 1 if assigned.loc[0, column] != 1 else 0
    assert checks.overlap(assigned, KEYS["time"]).flagged


def test_a_paired_difference_is_sharper_than_either_interval(rng, positive):
    score = rng.normal(size=ROWS) + 2 * rng.normal(size=30)[PERSON]
    worse = pd.DataFrame(
        {"person": PERSON, "fold": PERSON % 5, "positive": positive, "score": score}
    )
    better = worse.assign(score=score + 0.2 * positive)
    difference, one, other = auc_of(better, worse.iloc[::-1]), auc_of(better), auc_of(worse)
    assert difference["value"] == pytest.approx(one["value"] - other["value"])
    assert difference["low"] > 0
    assert one["low"] < other["value"]


def test_true_probabilities_are_calibrated(rng):
    score = rng.random(6000)
    tested = pd.DataFrame({"person": np.arange(6000) // 20, "score": score})
    found = calibration(tested.assign(positive=rng.random(6000) < score))
    assert ((found["rate"] - found["score"]).abs() < 3 * found["error"]).all()
    binomial = np.sqrt(found["score"] * (1 - found["score"]) / 600)
    np.testing.assert_allclose(found["error"], binomial, rtol=0.3)


def test_no_group_of_the_calibration_is_one_persons_own_rate(rng):
    """Scores that tell people apart sort the rows by person, and one person is very busy."""
    person = np.r_[PERSON, np.full(400, 12)]
    tested = pd.DataFrame({"person": person, "score": person, "positive": rng.random(1000) < 0.5})
    found = calibration(tested)
    assert found["rows"].sum() == 1000
    for group in np.split(np.sort(person), found["rows"].cumsum().to_numpy()[:-1]):
        rows = np.unique(group, return_counts=True)[1]
        assert len(rows) >= 5
        assert rows.max() <= len(group) / 2


def test_no_check_gives_a_number_for_a_feature_of_four_people(x, positive):
    x["dose"] = pd.Series(10.0 * positive + PERSON).where(PERSON < 4)
    found = checks.of_table(x, pd.Series(PERSON), positive, 0)
    assert not [name for each in found for name in each.named if name.startswith("dose (")]


def test_a_fold_does_not_choose_its_own_candidate():
    scores = [[0.9, 0.5, 0.5], [0.5, 0.6, 0.6], [0.4, 0.4, 0.4]]
    trials = pd.DataFrame({"model": list("aab"), "approach": 1, "by_fold": scores, "auc": scores})
    assert list(chosen_elsewhere(trials).index) == [1, 0, 0]


def test_auc_within_counts_only_pairs_of_one_person():
    person, labels = np.array([0, 0, 0, 1, 1, 2]), np.array([1, 0, 0, 1, 0, 1])
    assert auc_within(person, labels, np.array([2, 1, 2, 8, 9, 0])) == 1.5 / 3


def test_a_relative_feature_uses_only_the_persons_earlier_rows():
    table = pd.DataFrame({"person": list("aabaa"), "time": [4, 1, 2, 3, 2], "rating": 0})
    found = relative(table.assign(steps=[9, 2, 100, 4, np.nan]))
    np.testing.assert_equal(found["steps"].to_numpy(), [6, np.nan, np.nan, 2, np.nan])


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ([None] * 4, [-3, -1.5, 4.5, np.nan]),
        (["2020", "2021", "2021", "2020"], [np.nan, 1, 5, np.nan]),
        (["2020", None, "2021", None], [np.nan, -1.5, 5, np.nan]),
    ],
)
def test_a_relative_feature_never_takes_the_files_order_for_time(time, expected):
    table = pd.DataFrame({"person": list("aaab"), "time": pd.to_datetime(time), "rating": 0})
    table["steps"] = [1.0, 2, 6, 9]
    np.testing.assert_equal(relative(table)["steps"].to_numpy(), expected)
    np.testing.assert_equal(relative(table[::-1])["steps"].to_numpy(), expected[::-1])


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.51, 0.55, "Yes"),
        (0.45, 0.58, "No"),
        (0.5, 0.7, "Too little"),
        (np.nan, np.nan, "Too little"),
    ],
)
def test_the_exported_models_verdict_follows_its_interval(low, high, expected):
    assert answer(pd.Series({"low": low, "high": high})).startswith(expected)


def test_a_block_of_repeated_columns_is_found_beside_others_that_differ(x, rng):
    x[["a", "b", "c"]] = x[["a", "b", "c"]].to_numpy()[rng.permutation(len(x)) // 4]
    found = checks.duplicates(x, PERSON, rng)
    assert found.flagged
    assert found.finding.startswith("0.0% of the rows have an exact copy")
    assert found.finding.endswith("100.0% repeat another row in a block of 3 features.")
    assert found.named == ["a", "b", "c"]


@pytest.mark.parametrize(
    "columns",
    [
        lambda x: x.round(1),
        lambda x: x.where(x["a"] > 0, 0, axis=0),
        lambda x: x.assign(a=(n := (10 * x["a"]).round()), b=np.exp(n), c=-3 * n),
        lambda x: x.assign(**{name: x[name].to_numpy()[PERSON] for name in "abc"}),
    ],
    ids=["rounded", "resting together", "one measure thrice", "traits of the person"],
)
def test_columns_that_tie_by_nature_are_no_block(x, rng, columns):
    assert repeated_block(columns(x), PERSON, rng) is None
