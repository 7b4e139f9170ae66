"""Search spaces: the genes of a chromosome, and the values that each can take."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ennui.core.errors import InputError

Settings = dict[str, Any]
FEWEST_STEPS = 50  # into which rounding may cut a range of reals


class Gene(Protocol):
    def draw(self, rng: np.random.Generator) -> Any: ...


Space = Mapping[str, Gene]


class Choice:
    def __init__(self, *options: Any) -> None:
        self.options = options

    def draw(self, rng: np.random.Generator) -> Any:
        return self.options[rng.integers(len(self.options))]

    def __str__(self) -> str:
        return ", ".join(map(str, self.options))


@dataclass(frozen=True)
class Integer:
    low: int
    high: int

    def draw(self, rng: np.random.Generator) -> int:
        return int(rng.integers(self.low, self.high, endpoint=True))

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"


@dataclass(frozen=True)
class Real:
    """Drawn to few digits, so that a printed setting is the one that was used."""

    low: float
    high: float
    log: bool = False

    def draw(self, rng: np.random.Generator) -> float:
        if self.log:
            value = math.exp(rng.uniform(math.log(self.low), math.log(self.high)))
        else:
            value = rng.uniform(self.low, self.high)
        return float(min(max(float(f"{value:.{self.digits}g}"), self.low), self.high))

    @property
    def digits(self) -> int:
        """Three significant digits, or as many as a narrow range needs."""
        if not (step := (self.high - self.low) / FEWEST_STEPS):
            return 3
        largest = max(abs(self.low), abs(self.high))
        return max(3, 1 + math.floor(math.log10(largest)) - math.floor(math.log10(step)))

    def __str__(self) -> str:
        return f"{self.low:.15g} to {self.high:.15g}" + (", log scale" if self.log else "")


@dataclass(frozen=True)
class Array:
    """One gene that holds a list of values, such as a width for each layer."""

    item: Gene
    length: int

    def draw(self, rng: np.random.Generator) -> list[Any]:
        return [self.item.draw(rng) for _ in range(self.length)]

    def __str__(self) -> str:
        return f"{self.length} values, each {self.item}"


def as_gene(name: str, values: Any) -> Gene:
    """A user's values for one parameter, checked."""
    gene = Choice(*values) if isinstance(values, list | tuple | range | np.ndarray) else values
    if not hasattr(gene, "draw"):
        raise InputError(f"In space, {name} must be a list, a Choice, an Integer or a Real.")
    if isinstance(gene, Choice) and not gene.options:
        raise InputError(f"In space, {name} has no options.")
    if isinstance(gene, Integer | Real) and not np.isfinite(gene.high - gene.low):
        raise InputError(f"In space, {name} runs from {gene}. Give finite bounds.")
    if isinstance(gene, Integer | Real) and gene.low > gene.high:
        raise InputError(f"In space, {name} runs from {gene}. Put the lower bound first.")
    if isinstance(gene, Real) and gene.log and gene.low <= 0:
        raise InputError(f"In space, {name} is on a log scale, so it must start above 0.")
    return gene


def draw(space: Space, rng: np.random.Generator) -> Settings:
    return {name: gene.draw(rng) for name, gene in space.items()}


def key(settings: Settings) -> str:
    """Equal settings give equal text, which `json.loads` turns back into them."""
    return json.dumps(settings, sort_keys=True)


def without(settings: Settings, *names: str) -> Settings:
    return {name: value for name, value in settings.items() if name not in names}
