"""The shape of the study's params.yaml, and the defaults that it gives."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ennui.companions.shared.settings import FoldsBySource, read_settings
from ennui.core.params import Section


class Audio(Section):
    silence_db: PositiveFloat
    longest_delay: Annotated[int, Field(ge=2)]
    highest_dimension: Annotated[int, Field(ge=3)]
    points: Annotated[int, Field(ge=10)]


class Video(Section):
    frames: Annotated[int, Field(ge=2)]


class Bottleneck(Section):
    bars: PositiveInt


class Grids(Section):
    neighbours: list[PositiveInt]
    C: list[PositiveFloat]


class Settings(Section):
    seed: NonNegativeInt
    audio: Audio
    video: Video
    bottleneck: Bottleneck
    grids: Grids
    folds: FoldsBySource


DEFAULTS = read_settings(Settings, "topology")
