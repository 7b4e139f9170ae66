"""Simulate what BoredomApp measures: who unlocks their phone when, and what the phone records.

Nothing here knows the answers. Rates and shares are set to resemble the thesis's Table 3.5.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtri

from ennui.data.boredomapp import NULL, day_of_week

PEOPLE = 66
ROWS = 1503
START, LAUNCH, END = map(pd.Timestamp, ["2019-11-01", "2019-12-02", "2020-02-29 18:00"])
MEASURING_SECONDS = 300

# The sensors that each phone model lacks, and its share of the records.
PHONE_MODELS = [
    ((), 0.42),
    (("pressure",), 0.37),
    (("pressure", "gyroscope"), 0.03),
    (("pressure", "gyroscope", "gravity", "magnetic", "luminosity"), 0.18),
]

# How often each state occurs, from state 0 upwards.
STATES = {
    "audio_jack": [0.96, 0.04],
    "bluetooth": [0.90, 0.02, 0.02, 0.06],
    "charging": [0.90, 0.10],
    "flight_mode": [0.996, 0.004],
    "mobile_data": [0.66, 0.34],
    "orientation": [0.96, 0.04],
    "ringer_mode": [0.23, 0.44, 0.33],
    "wifi": [0.43, 0.57],
}

# Mean count in one measurement, and how much its logarithm varies from moment to moment.
EVENTS = {
    "chatting_notifications": (1.5, 1.4),
    "social_notifications": (0.25, 0.9),
    "other_notifications": (0.8, 1.5),
    "notifications_removed": (3.0, 0.8),
    "incoming_calls": (0.1, 0.3),
    "outgoing_calls": (0.1, 0.8),
    "sms_received": (0.15, 0.6),
    "home_button_presses": (4.0, 0.8),
    "recent_button_presses": (0.7, 1.2),
    "screen_activations": (3.5, 0.5),
}


def measure(rng: Generator) -> pd.DataFrame:
    """Every record's person, start and raw fields but the answer, ordered by person and time."""
    activity = _activity(rng)
    person = np.repeat(np.arange(PEOPLE), activity)
    start = pd.Series(np.concatenate([_starts(rng, count) for count in activity]))
    delay = np.minimum(rng.lognormal(np.log(120), 1.3, ROWS), 4 * 3600)
    seconds = MEASURING_SECONDS + delay.astype(int)
    states = {name: _state(rng, person, shares) for name, shares in STATES.items()}
    return pd.DataFrame(
        {"person": person, "start": start}
        | _date_fields("first", start)
        | _date_fields("second", start + pd.to_timedelta(seconds, unit="s"))
        | states
        | _battery(rng, person, seconds, states["charging"])
        | _events(rng, person)
        | _sensors(rng, person, _phone_models(rng, activity))
    )


def _activity(rng: Generator) -> np.ndarray:
    """Records per person: log-normal, from one or two to about two hundred."""
    weight = np.exp(1.2 * ndtri((np.arange(PEOPLE) + 0.5) / PEOPLE))
    return rng.permutation(1 + rng.multinomial(ROWS - PEOPLE, weight / weight.sum()))


def _starts(rng: Generator, count: int) -> np.ndarray:
    """One person's measurements: most come soon after the launch, by day, more at weekends."""
    # The app measures for 5 minutes and rests for 30, so starts are at least 35 minutes apart.
    slots = pd.date_range(START, END, freq="37min", unit="ms")
    days = ((slots - LAUNCH) / pd.Timedelta(days=1)).to_numpy() - rng.exponential(1.5)
    interest = 0.004 + (days >= 0) * np.exp(-np.abs(days) / (6 + count / 10))
    hours_awake = (slots.hour.to_numpy() - rng.normal(8, 1)) % 24
    weight = interest * np.where(hours_awake < 17, 1, 0.1) * np.where(slots.day_of_week < 5, 1, 1.4)
    chosen = np.sort(rng.choice(slots.to_numpy(), count, replace=False, p=weight / weight.sum()))
    return chosen + rng.integers(120_000, size=count).astype("timedelta64[ms]")


def _date_fields(which: str, date: pd.Series) -> dict[str, pd.Series]:
    """The cohort lives in Portugal, whose winter time is UTC."""
    parts = {
        "year": date.dt.year,
        "month": date.dt.month,
        "day_of_month": date.dt.day,
        "day_of_week": day_of_week(date),
        "hour": date.dt.hour,
        "minute": date.dt.minute,
        "second": date.dt.second,
    }
    return {f"{which}_{part}": values for part, values in parts.items()}


def _habit(rng: Generator, person: np.ndarray, spread: float) -> np.ndarray:
    """A normal deviation that is drawn once for each person."""
    return rng.normal(0, spread, PEOPLE)[person]


def _state(rng: Generator, person: np.ndarray, shares: list[float]) -> np.ndarray:
    leaning = _habit(rng, person, 1) + rng.normal(size=ROWS)
    return np.digitize(leaning, np.quantile(leaning, np.cumsum(shares)[:-1]))


def _battery(
    rng: Generator, person: np.ndarray, seconds: np.ndarray, charging: np.ndarray
) -> dict[str, np.ndarray]:
    first = np.ceil(100 * rng.beta(1.4 * np.exp(_habit(rng, person, 0.25)), 1.05)).astype(int)
    change = rng.poisson(seconds / 600)
    second = np.clip(first + np.where(charging, np.minimum(change, 5), -change), 1, 100)
    return {"first_battery_level": first, "second_battery_level": second}


def _events(rng: Generator, person: np.ndarray) -> dict[str, np.ndarray]:
    counts = {}
    for name, (mean, spread) in EVENTS.items():
        rate = np.exp(_habit(rng, person, 0.5) + rng.normal(0, spread, ROWS))
        counts[name] = rng.poisson(mean * rate / rate.mean())
    kinds = [counts[f"{kind}_notifications"] for kind in ("chatting", "social", "other")]
    return counts | {"current_notifications": np.sum(kinds, axis=0)}


def _phone_models(rng: Generator, activity: np.ndarray) -> np.ndarray:
    """Each person's phone model, dealt so that the models get about their share of records."""
    order = rng.permutation(PEOPLE)
    middle = (np.cumsum(activity[order]) - activity[order] / 2) / ROWS
    models = np.digitize(middle, np.cumsum([share for _, share in PHONE_MODELS]))
    return models[np.argsort(order)]


def _sensors(rng: Generator, person: np.ndarray, models: np.ndarray) -> dict[str, np.ndarray]:
    far = rng.choice([5, 8, 10], PEOPLE, p=[0.3, 0.6, 0.1])[person]
    readings = {
        "accelerometer": 9.8 + _habit(rng, person, 0.2) + 1.5 * rng.standard_t(3, ROWS),
        "gravity": 9.81 * np.cos(_habit(rng, person, 0.2) + rng.normal(0.6, 0.35, ROWS)),
        "gyroscope": 0.25 * rng.standard_t(3, ROWS),
        "luminosity": np.minimum(rng.lognormal(3.5 + _habit(rng, person, 0.6), 2), 20_000),
        "magnetic": _habit(rng, person, 15) + 25 * rng.standard_t(3, ROWS),
        "pressure": 1000 + _habit(rng, person, 10) + rng.normal(0, 6, ROWS),
        "proximity": far * (rng.random(ROWS) > 0.17),
    }
    for model, (lacking, _) in enumerate(PHONE_MODELS):
        for sensor in lacking:
            readings[sensor][models[person] == model] = NULL
    # Table 3.5's accelerometer (mean 0.97, deviation 0.03) is what one failed reading gives.
    readings["accelerometer"][rng.choice(np.flatnonzero(models[person] == 0))] = NULL
    return {name: values.round(2) for name, values in readings.items()}
