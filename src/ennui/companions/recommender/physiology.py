"""From a recording to stress, arousal and valence, against the person's own baseline.

This step follows common practice, and is not validated on labelled recordings.
"""

import numpy as np
import pandas as pd

from ennui.companions.recommender.mood import EMOTIONS, Mood, emotion_codes
from ennui.companions.recommender.recordings import Recording
from ennui.core.errors import InputError

WINDOW, STEP, BASELINE = 120, 30, 300  # seconds
CLEAN = 0.8  # the share of a window that clean beats must fill
BIN = 50  # ms
POSSIBLE, JUMP = (300, 2000), 0.2  # an interval in ms, and its share away from those around it
# The ratio to the baseline that counts as one step of each measure.
STEPS = {"heart_rate": 1.15, "stress_index": 2, "conductance": 1.25, "rmssd": 1.5, "tension": 2}


def stress_index(intervals: np.ndarray) -> float:
    """Baevsky's AMo / (2 Mo MxDMn), from intervals in ms.

    Mo is the middle of the fullest bin of 50 ms, AMo that bin's share in percent, and MxDMn the
    range. Mo and MxDMn are in seconds.
    """
    bins, counts = np.unique(intervals // BIN, return_counts=True)
    mode, spread = (bins[counts.argmax()] + 0.5) * BIN / 1000, np.ptp(intervals) / 1000
    return float(100 * counts.max() / len(intervals) / (2 * mode * spread)) if spread else np.nan


def clean(intervals: pd.Series) -> pd.Series:
    """Replace missed and extra beats with NaN. A single one would halve the stress index."""
    usual = intervals.rolling(11, center=True, min_periods=1).median()
    return intervals.where(intervals.between(*POSSIBLE) & ((intervals / usual - 1).abs() <= JUMP))


def measures(recording: Recording) -> pd.DataFrame:
    """Heart rate, RMSSD, stress index and signal levels in each window with enough clean beats.

    The index is the window's end in seconds. The last window ends with the recording.
    """
    intervals, found = clean(recording.intervals), {}
    for end in np.arange(intervals.index.max() if len(intervals) else 0, WINDOW, -STEP)[::-1]:
        beats = intervals.loc[end - WINDOW : end]
        if beats.sum() >= 1000 * WINDOW * CLEAN:
            found[end] = {
                "heart_rate": 60_000 / beats.mean(),
                "rmssd": np.sqrt((beats.diff() ** 2).mean()),
                "stress_index": stress_index(beats.dropna().to_numpy()),
            } | {name: s.loc[end - WINDOW : end].mean() for name, s in recording.levels.items()}
    return pd.DataFrame.from_dict(found, "index")


def mood_over_time(recording: Recording, baseline: Recording | None = None) -> pd.DataFrame:
    """The measures with valence, arousal, stress and emotion.

    Without a recording at rest, the first five minutes are the baseline.
    """
    found = measures(recording)
    rest = found[found.index <= BASELINE] if baseline is None else measures(baseline)
    if baseline is not None and rest.empty:
        raise InputError(f"The baseline needs {WINDOW // 60} minutes of clean heartbeats.")
    if rest.empty or found.empty or (baseline is None and found.index[-1] < BASELINE + WINDOW):
        raise InputError(
            f"The recording has too few clean heartbeats. It needs {BASELINE // 60} minutes at "
            f"rest and {WINDOW // 60} more, or {WINDOW // 60} and a baseline of its own."
        )
    if (lost := recording.intervals.index.max() - found.index[-1]) > WINDOW:
        raise InputError(
            f"The recording's last {lost / 60:.0f} minutes have too few clean heartbeats to tell "
            "the mood now. Check the sensor's contact, or cut them off."
        )
    ratios = (found / rest.median()).reindex(columns=list(STEPS))
    steps = np.log(ratios.where((ratios > 0) & (ratios < np.inf))) / np.log(pd.Series(STEPS))
    steps = steps.clip(-3, 3)  # so that a loose electrode cannot outvote the others
    arousal = np.tanh(steps[["heart_rate", "stress_index", "conductance"]].mean(axis=1))
    valence = np.tanh(steps.assign(ease=-steps["tension"])[["rmssd", "ease"]].mean(axis=1)).fillna(
        0
    )
    strain = steps[["stress_index", "conductance"]].mean(axis=1)
    return found.assign(
        valence=valence,
        arousal=arousal,
        stress=np.select([strain > 0.5, strain < -0.5], ["high", "low"], "normal"),
        emotion=np.array(EMOTIONS)[emotion_codes(valence, arousal)],
    )


def last_mood(found: pd.DataFrame) -> Mood:
    """The mood in the last row of `mood_over_time`."""
    now = found.iloc[-1]
    return Mood(float(now["valence"]), float(now["arousal"]), str(now["stress"]))


def mood_of(recording: Recording, baseline: Recording | None = None) -> Mood:
    """The mood at a recording's end, against a `baseline` at rest or its first five minutes."""
    return last_mood(mood_over_time(recording, baseline))
