"""A small cohort in ExtraSensory's form, with made-up norms.

The mood tends to change when two sensors move the same way, which neither shows alone. As in the
real study, a context label is often entered together with a new mood.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from ennui.companions.fdcn.states import DIMENSIONS, MIDDLE, STATES

PEOPLE, WINDOWS, SENSORS = 8, 240, 6
START = 1_500_000_000


def simulate(seed: int) -> tuple[list[tuple[str, pd.DataFrame, pd.DataFrame]], pd.DataFrame]:
    rng = np.random.default_rng(seed)
    places = MIDDLE + 3 * np.kron(np.eye(3), [[-1], [1]])
    norms = pd.DataFrame(places, STATES, list(DIMENSIONS))
    return [(f"simulated-{number}", *_person(rng)) for number in range(PEOPLE)], norms


def _person(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    level = rng.normal(size=(WINDOWS, SENSORS))
    step = np.diff(level, axis=0, prepend=0)
    changed = rng.random(WINDOWS) < expit(step[:, 0] * step[:, 1] - 3)
    state = (changed * rng.integers(1, len(STATES), WINDOWS)).cumsum() % len(STATES)
    relabelled = rng.random(WINDOWS) < np.where(changed, 0.7, 0.03)

    windows = pd.DataFrame(level + 2 * rng.normal(size=SENSORS)).add_prefix("sensor:")
    windows["discrete:charging"] = (rng.random(WINDOWS) < 0.1).cumsum() % 2
    windows["label:SITTING"] = relabelled.cumsum() % 2
    moods = pd.DataFrame(np.eye(len(STATES))[state], columns=[name.upper() for name in STATES])
    time = START + 60 * np.arange(5 * WINDOWS)
    features, moods = (
        t.loc[t.index.repeat(5)].set_axis(time).astype(float) for t in (windows, moods)
    )
    features.iloc[:, :SENSORS] += rng.normal(0, 0.3, (len(time), SENSORS))
    return features, moods
