"""When a phone nudges, and the replay of a log through windows, the model and that rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.deploy.model import ExportedModel
from ennui.streams.events import Log
from ennui.streams.windows import LENGTH, Windows

STEP = 100_000  # events fed at a time; any number gives the same nudges
HOUR = pd.Timedelta(hours=1)
NUDGE, BELOW, QUIET, CAPPED = "nudge", "below the threshold", "quiet hours", "daily cap"


@dataclass(frozen=True)
class Policy:
    threshold: float
    daily_cap: int
    quiet_hours: tuple[float, float]  # local, from the first until the second

    @classmethod
    def of(cls, model: ExportedModel, **changes: Any) -> "Policy":
        """The model's own policy, with those of the changes that are not None."""
        about = model.description
        own = cls(about.threshold, about.daily_cap, about.quiet_hours)
        return replace(own, **{name: value for name, value in changes.items() if value is not None})

    def __post_init__(self) -> None:
        if not all(0 <= hour <= 24 for hour in self.quiet_hours):
            raise InputError("Quiet hours lie between 0 and 24. For none, give the same one twice.")

    def is_quiet(self, hour: pd.Series) -> pd.Series:
        start, end = self.quiet_hours
        return (hour - start) % 24 < (end - start if end >= start else end - start + 24)

    def decide(self, person: pd.Series, clock: pd.Series, probability: pd.Series) -> np.ndarray:
        """For windows in time order, from the local time at which each ends."""
        day = clock.dt.normalize()
        wanted, quiet = probability > self.threshold, self.is_quiet((clock - day) / HOUR)
        so_far = (wanted & ~quiet).groupby([person, day], dropna=False).cumsum()
        return np.select([~wanted, quiet, so_far > self.daily_cap], [BELOW, QUIET, CAPPED], NUDGE)


def replay(
    log: Log,
    zone: str,
    model: ExportedModel,
    policy: Policy,
    logged: Sequence[str] = (),
    step: int = STEP,
) -> pd.DataFrame:
    """The windows, each with its `end`, its `probability` and the `decision`."""
    windows, times, scored = Windows(log.devices, zone, logged), log.events["time"].to_numpy(), []
    for first in range(0, max(len(times), 1), step):
        events = log.events.iloc[first : first + step]
        ended = windows.feed(events, *times[first + step :][:1])
        scored.append(ended.assign(probability=model.probability(ended)))
    found = pd.concat(scored, ignore_index=True)
    found.insert(2, "end", found["time"] + pd.Timedelta(milliseconds=LENGTH))
    clock = found["end"].dt.tz_localize(None)
    return found.assign(decision=policy.decide(found["person"], clock, found["probability"]))
