"""Five emotions on Russell's (1980) plane of valence and arousal, each from -1 to 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ennui.core.errors import InputError, suggest

CENTRES = {
    "sad": (-0.5, -0.5),
    "tense": (-0.5, 0.5),
    "relaxed": (0.5, -0.5),
    "happy": (0.5, 0.5),
    "neutral": (0.0, 0.0),
}
EMOTIONS, STRESS = list(CENTRES), ["low", "normal", "high"]
NEUTRAL = 0.25  # the radius of the middle


def emotion_codes(valence: ArrayLike, arousal: ArrayLike) -> np.ndarray:
    """Positions in `EMOTIONS`: the four quadrants, and the middle."""
    quadrant = 2 * np.greater(valence, 0) + np.greater(arousal, 0)
    return np.where(np.hypot(valence, arousal) < NEUTRAL, EMOTIONS.index("neutral"), quadrant)


@dataclass(frozen=True)
class Mood:
    valence: float
    arousal: float
    stress: str = "normal"

    @classmethod
    def stated(cls, emotion: str, stress: str = "normal") -> Self:
        emotion, stress = emotion.strip().lower(), stress.strip().lower()
        for kind, word, choices in (("mood", emotion, EMOTIONS), ("stress", stress, STRESS)):
            if word not in choices:
                raise InputError(f"There is no {kind} {word!r}. {suggest(word, choices)}")
        return cls(*CENTRES[emotion], stress)

    @property
    def emotion(self) -> str:
        return EMOTIONS[emotion_codes(self.valence, self.arousal)]
