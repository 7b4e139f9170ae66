"""Students whose phones move by known dynamics.

Each phone's motion follows a second-order system, whose settings shift every minute. People differ
in how much they shift. With an `effect`, the anxious shift more before they make a call.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ennui.companions.anxiety.periods import EVENTS, PERIODS, Motion
from ennui.companions.anxiety.settings import Simulation

SIAS_MEAN, SIAS_DEVIATION = 35.02, 12.10  # as published
PLANTED = "before_outgoing_call"
GRAVITY, START = 9.81, 1_500_000_000
LOGGED = dict(zip(EVENTS, ["call_out", "call_in", "sms_in"], strict=True))


def cohort(
    plan: Simulation, seconds: int, rng: np.random.Generator
) -> tuple[pd.Series, list[Motion]]:
    people = [f"simulated-{number}" for number in range(plan.people)]
    sias = rng.normal(SIAS_MEAN, SIAS_DEVIATION, plan.people).round().clip(0, 80)
    means = [plan.calls / 2, plan.calls / 2, plan.conversations]
    counts = rng.poisson(means, (plan.people, len(EVENTS))).repeat(2, axis=1)
    shift = 0.15 * (rng.normal(size=(plan.people, 1)) + rng.normal(size=counts.shape))
    shift[:, PERIODS.index(PLANTED)] += plan.effect * (sias - SIAS_MEAN) / SIAS_DEVIATION
    rows = _motion(0.4 * np.exp(shift).repeat(counts.ravel()), seconds, rng)
    keys = [(person, period) for person in people for period in PERIODS]
    parts = np.split(rows, counts.cumsum()[:-1])
    return pd.Series(sias, people), [(*key, part) for key, part in zip(keys, parts, strict=True)]


def _motion(restless: np.ndarray, seconds: int, rng: np.random.Generator) -> np.ndarray:
    shifts = restless * rng.normal(size=(3, seconds // 60 + 1, len(restless)))
    radius, angle, noise = 0.9 / (1 + np.exp(-shifts[0])), 1 + shifts[1] / 2, np.exp(shifts[2]) / 10
    first, second = 2 * radius * np.cos(angle), -(radius**2)
    x = noise.repeat(60, axis=0)[:seconds] * rng.normal(size=(seconds, len(restless)))
    for t in range(2, seconds):
        x[t] += first[t // 60] * x[t - 1] + second[t // 60] * x[t - 2]
    return (GRAVITY + x.T).round(3)


def as_events(motions: list[Motion], rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    """In the plain format of phone logs: the same periods, with their calls and messages."""
    clock = START
    for (person, period, before), (_, _, after) in zip(motions[::2], motions[1::2], strict=True):
        event, (count, seconds) = period.removeprefix("before_"), before.shape
        starts = clock + 4 * (seconds + 600) * np.arange(1, count + 1)
        lasts, clock = rng.integers(10, 300, count), starts.max(initial=clock)
        times = np.array([starts - seconds, starts + lasts + 1])[..., None] + np.arange(seconds)
        moved = {"time": times.ravel(), "value": np.ravel([before, after])}
        marks = {"time": starts, "duration": lasts}
        if event == "messages":
            marks = {"time": np.r_[starts, starts + lasts]}
        yield pd.DataFrame(moved).assign(person=person, event="accelerometer")
        yield pd.DataFrame(marks).assign(person=person, event=LOGGED[event])
