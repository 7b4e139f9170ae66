"""One network's training, and its random choices: first weights, batches and dropout."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

Weights = list[np.ndarray]  # kernel, bias, kernel, bias and so on, as Keras lists them
NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Plan:
    """Each kind of choice has a random stream of its own, so more epochs extend the same run."""

    x: np.ndarray
    y: np.ndarray
    nodes: Sequence[int]
    dropout: Sequence[float]
    optimizer: str
    learning_rate: float
    epochs: int
    batch_size: int
    random_state: int

    @property
    def steps(self) -> int:
        return self.epochs * math.ceil(len(self.x) / self.batch_size)

    @property
    def layer_sizes(self) -> list[int]:
        return [self.x.shape[1], *self.nodes, 1]

    def initial_weights(self) -> Weights:
        """Glorot-uniform kernels and zero biases."""
        rng, weights = self._stream(0), []
        for inputs, outputs in pairwise(self.layer_sizes):
            limit = math.sqrt(6 / (inputs + outputs))
            weights += [rng.uniform(-limit, limit, (inputs, outputs)), np.zeros(outputs)]
        return [array.astype(np.float32) for array in weights]

    def batches(self) -> np.ndarray:
        """The rows of each step, shuffled every epoch. `NO_ROW` fills a short last batch."""
        rng, rows = self._stream(1), np.full(self.steps * self.batch_size, NO_ROW)
        for epoch in rows.reshape(self.epochs, -1):
            epoch[: len(self.x)] = rng.permutation(len(self.x))
        return rows.reshape(self.steps, self.batch_size)

    def kept(self, layer: int, steps: int) -> Iterator[np.ndarray]:
        """Which nodes of a layer escape dropout, by step and row, so many steps at a time."""
        rng, rate = self._stream(2 + layer), self.dropout[layer]
        shape = (steps, self.batch_size, self.nodes[layer])
        while True:
            yield rng.random(shape, np.float32) >= rate if rate else np.ones(shape, bool)

    def _stream(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.random_state, number])
