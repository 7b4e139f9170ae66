"""The shape of the study's params.yaml, and the defaults that it gives."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ennui.companions.shared.settings import read_settings
from ennui.core.params import FoldCount, Section


class Settings(Section):
    seed: NonNegativeInt
    cut: Annotated[float, Field(gt=0, lt=1)]
    fast_tempo: PositiveFloat
    neighbours: PositiveInt
    folds: FoldCount

    @property
    def cuts(self) -> tuple[float, float, float]:
        """Above these, a track's arousal, valence and tempo are high."""
        return self.cut, self.cut, self.fast_tempo


DEFAULTS = read_settings(Settings, "recommender")
