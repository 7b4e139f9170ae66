"""The motion before and after each call and each group of messages."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ennui.companions.anxiety.settings import Periods
from ennui.streams.events import KIND, Log

EVENTS = ["outgoing_call", "incoming_call", "messages"]
PERIODS = [f"{side}_{event}" for event in EVENTS for side in ("before", "after")]
CALLS = {KIND["call_out"]: "outgoing_call", KIND["call_in"]: "incoming_call"}
Motion = tuple[str, str, np.ndarray]  # a person, a kind of period, and a row for each such period


def calls(events: pd.DataFrame) -> pd.DataFrame:
    """The start and end of one phone's calls. An event's value is the call's seconds, or -1."""
    own = events[events["kind"].isin(CALLS)]
    end = (own["time"] + (1000 * own["value"]).round()).where(own["value"] >= 0)
    return pd.DataFrame({"event": own["kind"].map(CALLS), "start": own["time"], "end": end})


def conversations(events: pd.DataFrame, gap_seconds: int) -> pd.DataFrame:
    """Messages of either direction, each less than the gap after the one before."""
    time = events.loc[events["kind"].isin([KIND["sms_in"], KIND["sms_out"]]), "time"]
    groups = time.groupby((time.diff() >= 1000 * gap_seconds).cumsum())
    return pd.DataFrame({"event": "messages", "start": groups.min(), "end": groups.max()})


def motions(log: Log, rules: Periods, counts: Counter[str]) -> Iterator[Motion]:
    """Each period's acceleration by second, with NaN for gaps. Events are added to `counts`."""
    for device, events in log.events.groupby("device"):
        samples = events[events["kind"] == KIND["accelerometer"]]
        by_second = samples["value"].groupby(samples["time"] // 1000).first()
        found = pd.concat([calls(events), conversations(events, rules.message_gap)])
        counts.update(found["event"])
        counts["calls with no known end"] += int(found["end"].isna().sum())
        for event, own in found.groupby("event"):
            firsts = {"before": own["start"] // 1000 - rules.seconds}
            firsts["after"] = own["end"].dropna() // 1000 + 1
            for side, first in firsts.items():
                seconds = first.to_numpy("int64")[:, None] + np.arange(rules.seconds)
                values = by_second.reindex(seconds.ravel()).to_numpy().reshape(seconds.shape)
                yield log.devices["person"][device], f"{side}_{event}", values
