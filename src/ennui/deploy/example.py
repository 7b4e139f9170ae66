"""A made-up day to show a model at work, where a real one would be somebody's."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ennui.deploy.inputs import UNITS
from ennui.streams.events import COUNT_SOURCES, KIND
from ennui.streams.simulate import ZONE, simulated_day
from ennui.streams.windows import LENGTH, Windows


def fits_made_up_day(inputs: Iterable[Mapping[str, Any]]) -> bool:
    """Whether all of a model's inputs are features of a window."""
    return all(each["unit"] == UNITS.get(each["name"]) for each in inputs)


def made_up_day(seed: int) -> tuple[pd.Series, pd.DataFrame]:
    """The hour of each unlock, and the windows, with the `hour` at which each ends."""
    log = simulated_day(seed)
    windows = Windows(log.devices, ZONE, COUNT_SOURCES).feed(log.events)
    midnight, hour = windows["time"].min().normalize(), pd.Timedelta(hours=1)
    unlocks = log.events.loc[log.events["kind"] == KIND["unlock"], "time"]
    ends = windows["time"] + pd.Timedelta(milliseconds=LENGTH)
    return (
        (pd.to_datetime(unlocks, unit="ms", utc=True) - midnight) / hour,
        windows.assign(hour=(ends - midnight) / hour),
    )
