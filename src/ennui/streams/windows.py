"""Section 3.1's windows, cut from events one at a time, as a phone would cut them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numba import njit

from ennui.core.errors import InputError, suggest
from ennui.data.boredomapp import RANGES, with_derived
from ennui.streams.events import COUNT_SOURCES, COUNTED, EVER, KIND, MINUTE, READINGS, SILENCE

LENGTH, REST = 5 * MINUTE, 30 * MINUTE
MEASURED, SOURCES = list(RANGES), list(SILENCE)
NONE, NEVER = -1, -2 * EVER
UNLOCK, BATTERY = KIND["unlock"], KIND["battery"]
FIRST_LEVEL = MEASURED.index("first_battery_level")
MEANINGS = {name: (name, feature) for name, feature in READINGS.items()} | COUNTED


def _by_kind(names: list[str], part: int) -> np.ndarray:
    found = (MEANINGS.get(kind, (None, None))[part] for kind in KIND)
    return np.array([names.index(name) if name else NONE for name in found])


class Windows:
    """Feed it a log in one piece, or in many: the windows are the same.

    Args:
        devices: Those of a `Log`.
        zone: The people's time zone.
        logged: Counted sources that were on throughout, so that their silence means zero.
    """

    def __init__(self, devices: pd.DataFrame, zone: str, logged: Sequence[str] = ()) -> None:
        if unknown := [name for name in logged if name not in COUNT_SOURCES]:
            raise InputError(
                f"There is no source {unknown[0]!r}. {suggest(unknown[0], COUNT_SOURCES)}"
            )
        self.people, self.zone = devices["person"], zone
        owner, people = pd.factorize(self.people)
        silence = np.array([4 * EVER if name in logged else SILENCE[name] for name in SOURCES])
        self.rules = (owner, _by_kind(SOURCES, 0), _by_kind(MEASURED, 1), silence)
        self.state = (
            np.full(len(people), NEVER),  # each person's latest start
            np.full(len(people), NONE),  # the device of their open window
            np.full((len(devices), len(MEASURED)), np.nan),
            np.full((len(devices), len(SOURCES)), NEVER),  # each source's latest event
        )

    def feed(self, events: pd.DataFrame, now: int = EVER) -> pd.DataFrame:
        """The windows that have ended by `now`, which no event still to come may precede.

        `events` are the next rows of a `Log`. A window has its `person`, the local `time` of its
        start, and the features.
        """
        t, k, d, v = (events[name].to_numpy() for name in ("time", "kind", "device", "value"))
        starts, devices, values = _cut(t, k, d, v, now, self.rules, self.state)
        order = np.lexsort([devices, starts])
        measured = pd.DataFrame(values[order], columns=MEASURED)
        kinds = measured[[f"{kind}_notifications" for kind in ("chatting", "social", "other")]]
        measured["current_notifications"] = kinds.sum(axis=1, skipna=False)
        time = (
            pd.Series(starts[order].astype("datetime64[ms]"))
            .dt.tz_localize("UTC")
            .dt.tz_convert(self.zone)
        )
        keys = pd.DataFrame({"person": self.people.array[devices[order]], "time": time})
        return keys.join(with_derived(measured, time.dt.tz_localize(None)))


Arrays = tuple[np.ndarray, ...]


@njit(cache=True)
def _cut(
    times: np.ndarray,
    kinds: np.ndarray,
    devices: np.ndarray,
    values: np.ndarray,
    now: int,
    rules: Arrays,
    state: Arrays,
) -> Arrays:
    (owner, source, feature, silence), (start, measuring, held, heard) = rules, state
    room, count = len(start) + np.count_nonzero(kinds == UNLOCK), 0
    ended = (np.empty(room, np.int64), np.empty(room, np.int64), np.empty((room, held.shape[1])))
    for row in range(len(times)):
        time, kind, device = times[row], kinds[row], devices[row]
        person = owner[device]
        if measuring[person] != NONE and time >= start[person] + LENGTH:
            count = _close(person, ended, count, rules, state)
        if kind == UNLOCK and time >= start[person] + LENGTH + REST:
            start[person], measuring[person] = time, device
            for counted in feature[UNLOCK:]:
                if counted != NONE:
                    held[device, counted] = 0
            fresh = time - heard[device, source[BATTERY]] <= silence[source[BATTERY]]
            held[device, FIRST_LEVEL] = held[device, feature[BATTERY]] if fresh else np.nan
        if source[kind] != NONE:
            heard[device, source[kind]] = time
        if feature[kind] != NONE:
            before = held[device, feature[kind]]
            held[device, feature[kind]] = values[row] if kind < UNLOCK else before + 1
    for person in range(len(start)):
        if measuring[person] != NONE and now >= start[person] + LENGTH:
            count = _close(person, ended, count, rules, state)
    return ended[0][:count], ended[1][:count], ended[2][:count]


@njit(cache=True)
def _close(person: int, ended: Arrays, count: int, rules: Arrays, state: Arrays) -> int:
    (_, source, feature, silence), (start, measuring, held, heard) = rules, state
    device, end = measuring[person], start[person] + LENGTH
    ended[0][count], ended[1][count] = start[person], device
    for column in range(held.shape[1]):
        ended[2][count, column] = held[device, column]
    for kind in range(len(feature)):
        if feature[kind] != NONE and end - heard[device, source[kind]] > silence[source[kind]]:
            ended[2][count, feature[kind]] = np.nan
    measuring[person] = NONE
    return count + 1
