import json

import pandas as pd
import pytest

from ennui.core.errors import InputError
from ennui.data.boredomapp import RANGES, read_boredomapp, read_export
from ennui.data.table import Removal, features

# Saturday 00:58 in a zone two hours ahead of UTC, where it is still Friday.
KEY = str(int(pd.Timestamp("2019-12-06 22:58:00Z").timestamp() * 1000))


def record(**changes):
    fields = dict.fromkeys(RANGES, 1) | {"answer": 70}
    for which, clock in {"first": (0, 58, 0), "second": (1, 4, 30)}.items():
        parts = ["year", "month", "day_of_month", "hour", "minute", "second"]
        fields |= {f"{which}_{p}": v for p, v in zip(parts, (2019, 12, 7, *clock), strict=True)}
    return {name: str(value) for name, value in (fields | changes).items() if value is not None}


def read(*records):
    keyed = {str(int(KEY) + number): each for number, each in enumerate(records)}
    return read_export({"Entries": {"007": keyed}})


def test_derived_features_match_a_hand_calculation():
    reading = read(
        record(first_battery_level=80, second_battery_level=77, pressure=-999, gravity="-999.0")
    )
    row = reading.table.iloc[0]
    assert row[list(reading.derived)].to_dict() == {
        "time_difference": 390,
        "battery_spent": 3,
        "missing_sensors": 2,
        "weekend": 1,
    }
    assert (row.person, row.rating) == ("007", 70)
    assert features(reading.table).shape == (1, 42)


def test_time_is_utc_and_the_calendar_is_local():
    row = read(record()).table.iloc[0]
    assert row.time == pd.Timestamp("2019-12-06 22:58")
    assert (row.first_hour, row.second_hour, row.first_day_of_week) == (0, 1, 7)


def test_numbers_need_not_be_strings():
    numbers = {name: int(value) for name, value in record().items()}
    pd.testing.assert_frame_equal(read(numbers).table, read(record()).table)


def test_arrays_padded_with_nulls_are_read():
    reading = read_export({"Entries": [None, [None, record()], {KEY: record(answer=5)}]})
    assert reading.table.person.tolist() == ["1", "2"]
    assert reading.table.time.astype(str).tolist() == ["2019-12-07 00:58:00", "2019-12-06 22:58:00"]
    assert not [removal for removal in reading.removals if removal.kind == "entry"]


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (record(answer=None), "no answer"),
        (record(answer=-999), "no answer"),
        ("test", "no answer"),
        (record(answer=101), "an answer outside 0 to 100"),
        (record(first_hour=-999), "a missing or impossible date"),
        (record(first_month=11, first_day_of_month=31), "a missing or impossible date"),
        (record(second_day_of_month=6), "an answer dated before its measurement"),
        (record(second_day_of_month=9), "an answer more than a day late"),
        (record(), "a second upload of a record"),
    ],
)
def test_an_unwanted_entry_is_counted_once(broken, reason):
    reading = read(record(), broken)
    assert len(reading.table) == 1
    assert [r for r in reading.removals if r.kind != "column"] == [Removal("entry", reason, 1)]


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("wifi", -999, "sentinel -999"),
        ("wifi", None, "absent or not a number"),
        ("magnetic", "error", "absent or not a number"),
        ("magnetic", "Infinity", "absent or not a number"),
        ("first_battery_level", 101, "impossible value"),
        ("sms_received", -1, "impossible value"),
    ],
)
def test_an_unwanted_value_becomes_a_gap(field, value, reason):
    reading = read(record(**{field: value}))
    assert reading.table[field].isna().all()
    values = [removal for removal in reading.removals if removal.kind == "value"]
    assert values == [Removal("value", reason, 1, field)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"Entries":\n{', "not valid JSON.*line 2"),
        ('{"Users": {}}', "no records under Entries"),
        ("3", "no records under Entries"),
        (json.dumps({"Entries": {"a": {KEY: record(answer=None)}}}), "field 'answer'"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "export.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_boredomapp(tmp_path / "export.json")
