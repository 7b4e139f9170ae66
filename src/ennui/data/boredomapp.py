"""Read BoredomApp's Firebase export: `Entries/<device>/<epoch ms>/{field: value}`."""

from math import inf
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.data.formats.files import read_text
from ennui.data.formats.records import children, parse
from ennui.data.missing import NULL
from ennui.data.reading import blank_values, drop_entries, make_table
from ennui.data.table import SIMULATED, Reading, Removal

SENSORS = [
    "accelerometer",
    "gravity",
    "gyroscope",
    "luminosity",
    "magnetic",
    "pressure",
    "proximity",
]
FLAGS = ["audio_jack", "charging", "flight_mode", "mobile_data", "orientation", "wifi"]
COUNTS = [
    "chatting_notifications",
    "social_notifications",
    "other_notifications",
    "current_notifications",
    "notifications_removed",
    "incoming_calls",
    "outgoing_calls",
    "sms_received",
    "home_button_presses",
    "recent_button_presses",
    "screen_activations",
]
RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(SENSORS, (-inf, inf)),
    **dict.fromkeys(FLAGS, (0, 1)),
    **dict.fromkeys(COUNTS, (0, inf)),
    "bluetooth": (0, 3),
    "ringer_mode": (0, 2),
    "first_battery_level": (0, 100),
    "second_battery_level": (0, 100),
}

# A record has two local dates: the first when measuring began, the second when the answer came.
DATE_PARTS = ["year", "month", "day_of_month", "hour", "minute", "second"]
DATES = [f"{which}_{part}" for which in ("first", "second") for part in DATE_PARTS]
FIELDS = [*RANGES, *DATES, "first_day_of_week", "second_day_of_week", "answer"]
UNUSED = ["first_second", "second_second", "second_month", "second_year"]
DERIVED = ("time_difference", "battery_spent", "missing_sensors", "weekend")


def read_boredomapp(path: str | Path) -> Reading:
    return read_export(parse(read_text(Path(path))[0], Path(path)))


def read_export(export: Any) -> Reading:
    """Read an export that is already in memory."""
    records = _records(export)
    numbers = records[FIELDS].apply(pd.to_numeric, errors="coerce").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    first, second = _date(numbers, "first"), _date(numbers, "second")
    numbers, entries = drop_entries(numbers, _unwanted_entries(records, numbers, second - first))
    records, first, second = (part.loc[numbers.index] for part in (records, first, second))
    measured, values = _blank_unwanted_values(numbers[list(RANGES)])
    features = with_derived(measured, first, second)
    columns = [Removal("column", "date part not used", 1, name) for name in UNUSED]
    table = make_table(records["device"], _time(records["key"], first), numbers["answer"], features)
    simulated = bool(records["device"].str.startswith(SIMULATED).any())
    removals, clock = (*entries, *values, *columns), first.reset_index(drop=True)
    return Reading(table, removals, DERIVED, simulated, "a BoredomApp export", clock=clock)


def _records(export: Any) -> pd.DataFrame:
    records = pd.DataFrame(
        [
            children(record) | {"device": device, "key": key}
            for device, entries in children(children(export).get("Entries")).items()
            for key, record in children(entries).items()
        ],
        dtype=object,
    )
    if records.empty:
        raise InputError(
            "The export has no records under Entries/<device>/<time>. Export the root of "
            "BoredomApp's database, or for other JSON give --person and --rating."
        )
    if absent := [name for name in [*DATES, "answer"] if name not in records]:
        raise InputError(
            f"No record in the export has the field {absent[0]!r}. "
            "Name the fields as `ennui simulate` does."
        )
    return records.reindex(columns=["device", "key", *FIELDS])


def _date(numbers: pd.DataFrame, which: str) -> pd.Series:
    # Parsed as text, because assembling parts would turn hour -999 into an earlier day.
    parts = numbers[[f"{which}_{part}" for part in DATE_PARTS]].to_numpy().tolist()
    text = ["{:g}-{:g}-{:g} {:g}:{:g}:{:g}".format(*row) for row in parts]
    return pd.Series(pd.to_datetime(text, format="%Y-%m-%d %H:%M:%S", errors="coerce"))


def _unwanted_entries(
    records: pd.DataFrame, numbers: pd.DataFrame, wait: pd.Series
) -> dict[str, pd.Series]:
    answer = numbers["answer"]
    return {
        "no answer": answer.isna() | (answer == NULL),
        "an answer outside 0 to 100": ~answer.between(0, 100),
        "a missing or impossible date": wait.isna(),
        "an answer dated before its measurement": wait < pd.Timedelta(0),
        "an answer more than a day late": wait > pd.Timedelta(days=1),
        "a second upload of a record": numbers.assign(device=records["device"]).duplicated(),
    }


def _blank_unwanted_values(measured: pd.DataFrame) -> tuple[pd.DataFrame, list[Removal]]:
    low, high = np.array(list(RANGES.values())).T
    rules = {
        "absent or not a number": measured.isna(),
        f"sentinel {NULL}": measured == NULL,
        "impossible value": (measured.lt(low) | measured.gt(high)) & (measured != NULL),
    }
    return blank_values(measured, rules)


def _time(key: pd.Series, first: pd.Series) -> pd.Series:
    """UTC from the key, or the phone's own date where the key is only a record number."""
    milliseconds = pd.to_numeric(key.where(key.str.fullmatch(r"\d{13}")))
    return pd.to_datetime(milliseconds, unit="ms").astype("datetime64[us]").fillna(first)


def day_of_week(date: pd.Series) -> pd.Series:
    """Android's numbering: Sunday is 1 and Saturday 7."""
    return (date.dt.day_of_week + 1) % 7 + 1


def with_derived(
    measured: pd.DataFrame, first: pd.Series, second: pd.Series | None = None
) -> pd.DataFrame:
    """The thesis's features. Without the answer's date, `second`, those of it are left out."""
    columns = {"year": first.dt.year, "month": first.dt.month} | _calendar("first", first)
    if second is not None:
        columns |= _calendar("second", second)
        columns["time_difference"] = (second - first).dt.total_seconds()
    return measured.assign(
        **columns,
        battery_spent=measured["first_battery_level"] - measured["second_battery_level"],
        missing_sensors=measured[SENSORS].isna().sum(axis=1),
        weekend=(first.dt.day_of_week >= 5).astype(int),
    )


def _calendar(which: str, date: pd.Series) -> dict[str, pd.Series]:
    return {
        f"{which}_day_of_month": date.dt.day,
        f"{which}_day_of_week": day_of_week(date),
        f"{which}_hour": date.dt.hour,
        f"{which}_minute": date.dt.minute,
    }
