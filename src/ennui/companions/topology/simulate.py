"""Made-up voices and faces in RAVDESS's files. Actors differ, and so do emotions."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from ennui.companions.topology.ravdess import EMOTIONS, LANDMARKS, RATE

ACTORS, FRAMES, SECONDS = 6, 24, 0.6


def simulate(folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    emotions, actors = rng.normal(size=(len(EMOTIONS), 5)), rng.normal(0, 0.5, (ACTORS, 5))
    faces = _face() + rng.normal(0, 2, (ACTORS, LANDMARKS, 2))
    for emotion, actor, repetition in product(range(len(EMOTIONS)), range(ACTORS), (1, 2)):
        manner = emotions[emotion] + actors[actor] + rng.normal(0, 0.3, 5)
        trial = f"01-{emotion + 1:02}-01-01-{repetition:02}-{actor + 1:02}"
        soundfile.write(folder / f"03-{trial}.wav", _voice(manner, rng), RATE)
        _track(faces[actor], manner, rng).to_csv(folder / f"01-{trial}.csv", index=False)


def _voice(manner: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pitch, loudness, brightness, breath, tremor = np.exp(manner * [0.2, 0.4, 0.3, 0.5, 0.4])
    time, harmonic = np.arange(int(SECONDS * RATE)) / RATE, np.arange(1, 9)[:, None]
    phase = 2 * np.pi * 160 * pitch * time + tremor * np.sin(2 * np.pi * 5 * time)
    wave = (np.sin(harmonic * phase) / harmonic ** (1.5 / brightness)).sum(axis=0)
    return 0.04 * loudness * (wave + 0.05 * breath * rng.normal(size=len(time)))


def _face() -> np.ndarray:
    """In OpenFace's order: the jaw, the brows, the nose, the eyes and the lips."""

    def arc(x: int, y: int, wide: int, high: int, start: int, end: int, count: int) -> np.ndarray:
        angle = np.radians(np.linspace(start, end, count))
        return np.c_[640 + x + wide * np.cos(angle), 360 + y + high * np.sin(angle)]

    return np.vstack(
        [
            arc(0, -30, 130, 170, 180, 0, 17),
            *(arc(x, -70, 45, 20, 200, 340, 5) for x in (-60, 60)),
            arc(0, -15, 0, 30, 270, 450, 4),
            arc(0, 25, 25, 10, 170, 10, 5),
            *(arc(x, -45, 24, 9, 180, 480, 6) for x in (-55, 55)),
            arc(0, 80, 50, 22, 180, 510, 12),
            arc(0, 80, 36, 8, 180, 495, 8),
        ]
    )


def _track(face: np.ndarray, manner: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The jaw, the brows and the head each swing by an amount that follows the manner."""
    jaw, brows, head = 5 * np.exp(0.6 * manner[:3, None, None])
    swing = np.sin(2 * np.pi * np.linspace(0, 1, FRAMES) * rng.uniform(2, 3, (3, 1)))[..., None]
    points = face + rng.normal(0, 0.3, (FRAMES, LANDMARKS, 2))
    points[..., 1] += jaw * swing[0] * (face[:, 1] > 440) + brows * swing[1] * (face[:, 1] < 295)
    points[..., 0] += head * swing[2]
    columns = {f"{a}_{n}": points[:, n, i] for i, a in enumerate("xy") for n in range(LANDMARKS)}
    return pd.DataFrame({"frame": np.arange(FRAMES) + 1, "success": 1} | columns).round(2)
