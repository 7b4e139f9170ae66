import numpy as np
import pandas as pd
import pytest

from ennui.core.errors import InputError
from ennui.data.clean import clean
from ennui.data.table import Reading, Removal


def table(**columns):
    base = {
        "person": ["zoe", "abe", "zoe", "max"],
        "time": pd.date_range("2020-01-01", periods=4, unit="us"),
        "rating": [1.0, 2.0, 3.0, 4.0],
        "steps": [5.0, 6.0, 7.0, 8.0],
    }
    return pd.DataFrame(base | columns)


def test_a_sound_table_only_loses_its_ids():
    cleaned = clean(Reading(table()))
    pd.testing.assert_frame_equal(
        cleaned.table, table(person=["anon-aaa", "anon-aab", "anon-aaa", "anon-aac"])
    )
    assert cleaned.removals == ()
    assert cleaned.people == {"zoe": "anon-aaa", "abe": "anon-aab", "max": "anon-aac"}


def test_no_label_is_anybodys_id():
    ids = ["anon-aab", "ANON-AAAA", "P01", "anon-aab"]
    assert set(clean(Reading(table(person=ids))).table.person).isdisjoint(map(str.lower, ids))


def test_sentinels_go_before_any_statistic():
    dirty = table(rating=[127, 2, 3, 4], steps=[1, np.inf, 2, 3], light=[1, 9, -1, 9])
    cleaned = clean(Reading(dirty), sentinels=(-1, 127))
    assert cleaned.removals == (
        Removal("value", "sentinel -1", 1, "light"),
        Removal("value", "sentinel 127", 1, "rating"),
        Removal("value", "infinite", 1, "steps"),
        Removal("entry", "no rating", 1),
        Removal("column", "constant", 1, "light"),
    )
    np.testing.assert_equal(cleaned.table.steps.to_numpy(), [np.nan, 2, 3])
    assert dirty.rating[0] == 127


def test_rows_without_a_person_or_off_the_scale_are_dropped():
    cleaned = clean(Reading(table(person=[None, "a", "b", "c"])), scale=(2, 3))
    assert cleaned.table.rating.to_dict() == {0: 2, 1: 3}
    assert [r.reason for r in cleaned.removals] == ["no person", "a rating outside 2 to 3"]


def test_removals_accumulate_and_derived_names_stay_true():
    earlier = Removal("column", "text", 1, "note")
    cleaned = clean(Reading(table(gap=np.nan), (earlier,), ("gap", "steps")))
    assert cleaned.removals == (earlier, Removal("column", "empty", 1, "gap"))
    assert cleaned.derived == ("steps",)


def test_pseudonyms_sort_in_order_of_appearance():
    many = table().sample(120, replace=True, random_state=0, ignore_index=True)
    people = clean(Reading(many.assign(person=many.index.astype(str)))).table.person
    assert people.is_unique
    assert people.is_monotonic_increasing


@pytest.mark.parametrize(
    ("columns", "message"), [({"rating": -999}, "no rating: 4"), ({"steps": 1}, "No feature")]
)
def test_nothing_left_is_an_error(columns, message):
    with pytest.raises(InputError, match=message):
        clean(Reading(table(**columns)))
