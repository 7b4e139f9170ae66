"""RAVDESS's clips, and OpenFace's tracks of landmarks."""

import re
from pathlib import Path
from typing import NamedTuple

import librosa
import numpy as np
import soundfile

from ennui.companions.topology.settings import DEFAULTS
from ennui.core.errors import InputError
from ennui.data.sheet import Sheet

CREDIT = "RAVDESS (Livingstone and Russo 2018), Zenodo 1188976, CC BY-NC-SA 4.0"
EMOTIONS = ["neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"]
# The modality, then speech, the emotion, intensity, statement, repetition and actor.
NAME = re.compile(r"0[1-3]-(01-0([1-8])-0[12]-0[12]-0[12]-(\d\d))")
RATE, LANDMARKS = 16_000, 68
SHORTEST, LONGEST = 0.25, 600  # seconds


class Trial(NamedTuple):
    """A clip and the track of its video share a trial."""

    trial: str
    emotion: str
    person: str


class Track(NamedTuple):
    points: np.ndarray  # by tracked frame, landmark and axis
    untracked: list[int]  # the frames without a face, counted from 1


def trial_of(path: Path) -> Trial | None:
    found = NAME.fullmatch(path.stem)
    return Trial(found[1], EMOTIONS[int(found[2]) - 1], found[3]) if found else None


def read_clip(path: str | Path, silence_db: float = DEFAULTS.audio.silence_db) -> np.ndarray:
    """Read a clip at 16 kHz, in one channel, without the silence at its ends."""
    path = Path(path)
    try:
        with soundfile.SoundFile(path) as file:
            if file.frames > LONGEST * file.samplerate:
                raise InputError(f"{path.name} is longer than {LONGEST} s, which is the limit.")
            if re.search(r"data : \d+ \(should be", file.extra_info):
                raise InputError(f"{path.name} is cut short.")
            samples, rate = file.read(always_2d=True).mean(axis=1), file.samplerate
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path.name} is damaged: {error.error_string}") from None
    if not np.isfinite(samples).all() or not samples.any() or not np.ptp(samples):
        raise InputError(f"{path.name} holds no sound.")
    signal = librosa.resample(samples, orig_sr=rate, target_sr=RATE)
    signal, _ = librosa.effects.trim(signal, top_db=silence_db)
    if len(signal) < SHORTEST * RATE:
        raise InputError(f"{path.name} holds under {SHORTEST} s of sound.")
    return signal


def read_track(path: str | Path) -> Track:
    """OpenFace marks a lost frame by `success`, or by zeros where that column was left out."""
    sheet = Sheet.read(path := Path(path), "frame", "x_0", "y_0")
    axes = [[sheet.numbers(f"{a}_{n}", gaps=True) for n in range(LANDMARKS)] for a in "xy"]
    points = np.array(axes).T
    tracked = np.ptp(points, axis=1).min(axis=1) > 0  # and not NaN
    if sheet.has("success"):
        tracked &= sheet.numbers("success", gaps=True).to_numpy() == 1
    if sheet.has("face_id") and sheet.text("face_id", gaps=True).nunique() > 1:
        raise InputError(f"{path.name} follows several faces. Keep the rows of one.")
    return Track(points[tracked], (np.flatnonzero(~tracked) + 1).tolist())
