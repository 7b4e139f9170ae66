"""The events that a simulated cohort's phones would have logged, in the plain format."""

from typing import Any

import numpy as np
import pandas as pd

from ennui.data.boredomapp import NULL
from ennui.data.simulate import device_id, simulate
from ennui.streams.apps import Apps
from ennui.streams.events import COUNTED, MINUTE, READINGS, Log
from ennui.streams.logs import LogReader
from ennui.streams.tables import LogRows
from ennui.streams.windows import LENGTH, REST

ZONE = "Europe/Lisbon"  # the cohort's; in its winter that is UTC
APPS = {"chat": "com.whatsapp", "social": "com.instagram.android", "other": "android"}
MEDIAN_WAIT = 2 * MINUTE  # for an answer
LATER_UNLOCKS = 1.5  # in the rest after a window, on average


def simulated_logs(records: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Events whose windows are a cohort's records, and others between them that count for none."""
    rng, every = np.random.default_rng([seed, 1]), np.arange(len(records))
    start = records["start"].astype("datetime64[ms]").astype("int64").to_numpy()
    parts = []

    def log(rows: np.ndarray, after: np.ndarray | int, event: str, value: object = "") -> None:
        found = {"person": records["person"].to_numpy()[rows], "time": start[rows] + after}
        parts.append(pd.DataFrame(found | {"event": event, "value": value}))

    def read(event: str, feature: str, after: np.ndarray | int) -> None:
        known = records[feature].to_numpy() != NULL
        values = records.loc[known, feature].map("{:g}".format).to_numpy()
        log(every[known], np.broadcast_to(after, len(every))[known], event, values)

    read("battery", "first_battery_level", -2000)
    for event, feature in READINGS.items():
        read(event, feature, rng.integers(LENGTH - MINUTE, LENGTH, len(every)))
    for event, (_, counted) in COUNTED.items():
        if counted and event != "call_missed":
            rows = np.repeat(every, records[counted].to_numpy(int))
            # At distinct milliseconds, or two events would be taken for one, uploaded twice.
            place = (
                pd.Series(rows).groupby(rows).cumcount().to_numpy() + rng.random(len(rows)) * 0.9
            )
            after = (LENGTH * place / records[counted].to_numpy()[rows]).astype(int)
            app = APPS.get(event.removesuffix("_notification"))
            log(rows, after, "notification" if app else event, app or "")

    later = np.repeat(every, rng.poisson(LATER_UNLOCKS, len(every)))
    unlocks: list[tuple[np.ndarray, Any]] = [
        (every, 0),
        (later, rng.integers(LENGTH + MINUTE, LENGTH + REST, len(later))),
    ]
    for rows, after in unlocks:
        log(rows, after - 1000, "screen_on")
        log(rows, after, "unlock")
    wait = np.minimum(rng.lognormal(np.log(MEDIAN_WAIT), 1, len(every)), REST - 1).astype(int)
    read("answer", "answer", LENGTH + wait)
    events = pd.concat(parts).sort_values(["person", "time"], ignore_index=True)
    return events.assign(person=events["person"].map(device_id))


def simulated_day(seed: int) -> Log:
    """The day of a cohort on which one person had the most windows."""
    records = simulate(seed).records
    days = records.groupby(["person", records["start"].dt.normalize()])
    reader = LogReader(ZONE, Apps())
    reader.add(LogRows("day", simulated_logs(days.get_group(days.size().idxmax()), seed)))
    return reader.log()
