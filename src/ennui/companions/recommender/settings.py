"""The shape of the study's params.yaml."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ennui.core.params import FoldCount, Section


class Settings(Section):
    seed: NonNegativeInt
    cut: Annotated[float, Field(gt=0, lt=1)]
    fast_tempo: PositiveFloat
    neighbours: PositiveInt
    folds: FoldCount
