"""Simulated studies of ratings from 1 to 5, in which it is known what the sensors tell.

Every size is a standard deviation, against noise of 1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

DAYS = 14
PERSON_SD = 0.7  # of people's usual rating, and of their usual readings


def linear(x: np.ndarray) -> np.ndarray:
    return x[:, :3].sum(axis=1) / np.sqrt(3)


@dataclass(frozen=True)
class Design:
    people: int = 30
    answers: int = 25  # for each person, on average
    features: int = 10
    inequality: float = 0.3  # of the logarithm of people's numbers of answers
    effect: float = 0
    shape: Callable[[np.ndarray], np.ndarray] = linear
    own_effect: float = 0  # how much the effect differs between people
    memory: float = 0  # the correlation of one reading or rating with the next
    trend: float = 0  # three features follow the trend and the rhythm too
    rhythm: float = 0

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        activity = rng.lognormal(-(self.inequality**2) / 2, self.inequality, self.people)
        counts = (self.answers * activity).round().clip(3, 16 * self.answers).astype(int)
        person = np.repeat(np.arange(self.people), counts)
        day = rng.integers(DAYS, size=len(person)) + rng.uniform(8, 23, len(person)) / 24
        day = day[np.lexsort((day, person))]
        x, [noise] = self._noise(rng, person, self.features), self._noise(rng, person, 1).T

        evening = 1 / (1 + np.exp(18 - 24 * (day % 1)))
        clock = self.trend * (np.sqrt(day) - 2.55) / 0.85 + self.rhythm * (evening - 0.33) / 0.4
        slope = self.effect + self.own_effect * rng.normal(size=self.people)
        level = PERSON_SD * rng.normal(size=self.people)
        hidden = level[person] + slope[person] * self.shape(x) + clock + noise
        x += PERSON_SD * rng.normal(size=(self.people, self.features))[person]
        x[:, :3] += 2 * clock[:, None]

        start = rng.integers(7, size=self.people)[person]
        time = pd.Timestamp("2024-03-04") + pd.to_timedelta((start + day) * 86_400 // 1, "s")
        rating = 1.0 + np.digitize(hidden, [-1.5, -0.5, 0.5, 1.5])
        keys = pd.DataFrame({"person": person, "time": time, "rating": rating})
        return keys.join(pd.DataFrame(x).add_prefix("sensor"))

    def _noise(self, rng: np.random.Generator, person: np.ndarray, columns: int) -> np.ndarray:
        noise = rng.normal(size=(len(person), columns))
        place = np.arange(len(person)) - np.searchsorted(person, person)
        for step in range(1, place.max() + 1 if self.memory else 0):
            rows = np.flatnonzero(place == step)
            noise[rows] = self.memory * noise[rows - 1] + np.sqrt(1 - self.memory**2) * noise[rows]
        return noise
