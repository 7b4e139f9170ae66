"""Each rule against a hand calculation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ennui.report import privacy

PERSON = pd.Series(np.arange(600) // 20)
QUARTILES = [0.25, 0.5, 0.75]


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(-30, 30)), min_size=1, max_size=120))
def test_a_published_value_stands_for_five_people_and_is_no_smaller_groups_own(rows):
    person, values = (pd.Series(column) for column in zip(*rows, strict=True))
    found = privacy.microaggregate(values.astype(float), person)
    for value in found.dropna().unique():
        assert person[found == value].nunique() >= 5
        assert person[values == value].nunique() not in range(1, 5)
    assert found[values.sort_values().index].dropna().is_monotonic_increasing


def test_a_busy_person_counts_once_in_a_group():
    person = pd.Series([0] * 100 + [1, 2, 3, 4])
    values = pd.Series([12.0] * 100 + [1, 2, 3, 7])
    assert set(privacy.microaggregate(values, person)) == {5}
    found = privacy.describe(values.to_frame("x").assign(x=values + values.index % 2), person, [])
    assert found.loc["x", "mean"] == pytest.approx((12.5 + 1 + 3 + 3 + 8) / 5)


def test_a_group_with_one_person_far_out_is_withheld():
    found = privacy.microaggregate(
        pd.Series([1, 2, 3, 4, 7, 8, 9, 11, 12, 1e6]), pd.Series(range(10))
    )
    np.testing.assert_allclose(found, [3.4] * 5 + [np.nan] * 5)


def test_top_coding_leaves_no_extreme_and_no_column_that_has_only_extremes():
    x = pd.DataFrame({"ten": np.arange(10.0) ** 2, "six": [1, 2, 3, 4, 5, 1e6, *[np.nan] * 4]})
    found = privacy.top_code(x, pd.Series(range(10)))
    assert found.agg(["min", "max"]).to_dict("list") == {"ten": [6, 51]}


def test_an_ordinary_table_keeps_its_statistics():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"light": rng.normal(size=600), "mood": rng.integers(1, 8, 600)})
    found, plain = privacy.describe(x, PERSON, QUARTILES), x.describe().T
    exact = ["count", "mean", "std"]
    np.testing.assert_allclose(found[exact].astype(float), plain[exact])
    np.testing.assert_allclose(found.iloc[:, 3:], plain[["25%", "50%", "75%"]], atol=0.03)


def test_what_rests_on_a_few_people_is_withheld():
    row = pd.Series(np.arange(600.0))
    x = pd.DataFrame(
        {
            "four have it": row.where(PERSON < 4),
            "four are not zero": row.where(PERSON < 4, 0),
            "one is far out": row.mask(PERSON == 0, 1e6),
            "seven traits": (PERSON**2).where(PERSON < 7),
        }
    )
    shown = privacy.describe(x, PERSON, [0.5])[["mean", "50%"]].notna().to_numpy().tolist()
    assert shown == [[False, False], [False, False], [False, True], [True, False]]


def test_counts_and_correlations_need_five_people_however_many_rows():
    row = pd.Series(np.arange(600.0))
    x = pd.DataFrame({"early": row.where(PERSON < 15), "late": row.where(PERSON >= 11), "all": row})
    found = privacy.correlations(x, PERSON)
    assert np.isnan(found.loc["early", "late"])
    assert found.loc["early", "all"] == pytest.approx(1)
    counts = privacy.crosstab(PERSON < 15, PERSON >= 11, PERSON)
    np.testing.assert_equal(counts.to_numpy(), [[np.nan, 300], [220, np.nan]])


def test_people_are_pooled_in_fives_with_nobody_left_over():
    found = privacy.pool_people(pd.DataFrame({"answers": range(11)}))
    assert found["answers"].to_dict() == {6: 2.5, 5: 8}


def test_a_range_ends_at_groups_of_people():
    person = pd.Series(range(10))
    assert privacy.span(person.astype(float) ** 2, person) == "6 to 51"
    assert privacy.span(person * 0.0 + 3, person) == "3"
    assert privacy.span(person[:4].astype(float), person) == "withheld"
