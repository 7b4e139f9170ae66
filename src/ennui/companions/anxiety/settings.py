"""The shape of the study's params.yaml, and the defaults that it gives."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from ennui.companions.shared.settings import read_settings
from ennui.core.params import FoldCount, Section


class Periods(Section):
    seconds: PositiveInt
    message_gap: PositiveInt


class Dynamics(Section):
    order: PositiveInt
    window: PositiveInt
    step: PositiveInt


class Simulation(Section):
    people: Annotated[int, Field(ge=10)]
    calls: PositiveInt
    conversations: PositiveInt
    effect: NonNegativeFloat


class Settings(Section):
    seed: NonNegativeInt
    timezone: str | None
    periods: Periods
    dynamics: Dynamics
    thresholds: Annotated[list[tuple[float, float]], Field(min_length=1)]
    permutations: PositiveInt
    folds: FoldCount
    simulation: Simulation
    repeats: PositiveInt

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not 5 * self.dynamics.order <= self.dynamics.window <= self.periods.seconds / 3:
            raise ValueError("a window must hold 5 samples for each order, and a period 3 windows")
        return self


DEFAULTS = read_settings(Settings, "anxiety")
