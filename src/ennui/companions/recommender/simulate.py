"""Made-up listeners with tastes and moods, and a recording of someone who grows tense."""

import numpy as np
import pandas as pd

from ennui.companions.recommender.music import MOODS, Music
from ennui.companions.recommender.recordings import Recording, from_intervals

TRACKS, LISTENERS, EACH = 200, 40, 45


def simulate_music(seed: int) -> Music:
    """A rating adds the track's quality, the listener's taste, its fit to the mood, and noise."""
    rng = np.random.default_rng(seed)
    place, names = rng.beta(2, 2, (TRACKS, 2)), [f"track {number}" for number in range(TRACKS)]
    catalogue = pd.DataFrame(place, names, ["valence", "arousal"])
    catalogue = catalogue.assign(title=names, tempo=rng.uniform(70, 170, TRACKS))
    rows = np.concatenate([rng.choice(TRACKS, EACH, replace=False) for _ in range(LISTENERS)])
    who, moods = np.arange(LISTENERS).repeat(EACH), rng.uniform(-1, 1, (len(rows), 2))
    wanted = rng.normal(size=(LISTENERS, 2))[who] + moods
    value = rng.normal(0, 0.5, TRACKS)[rows] + (wanted * (2 * place[rows] - 1)).sum(axis=1)
    ratings = pd.DataFrame(moods, columns=list(MOODS)).assign(
        listener=[f"simulated-{number}" for number in who],
        track=catalogue.index[rows],
        rating=(3.2 + value + rng.normal(0, 0.7, len(rows))).round().clip(1, 5),
        time=pd.date_range("2020", periods=len(rows), freq="h"),
    )
    return Music("simulated", "", catalogue, ratings)


def simulate_recording(seed: int) -> Recording:
    """Seven minutes of rest. Then the heart speeds up and steadies, and skin and muscle respond."""
    rng = np.random.default_rng(seed)
    strain = np.interp(np.arange(1100), [480, 800], [0, 1])
    intervals = from_intervals(
        880 - 180 * strain + (40 - 25 * strain) * rng.normal(size=1100)
    ).intervals
    levels = {"conductance": 4 + 2 * strain, "tension": 0.1 + 0.2 * strain}
    return Recording(intervals, {name: pd.Series(v, intervals.index) for name, v in levels.items()})
