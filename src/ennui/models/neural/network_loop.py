"""The XLA-compiled loop that trains several networks side by side.

The first axis of every array is the lane: one network, which no other lane can affect.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ennui.models.neural.network_backend import tf
from ennui.models.neural.network_optimizers import ADADELTA_RHO, BETA_1, EPSILON, Rule


class Chunk(NamedTuple):
    """What a run of training steps needs. After the lane, the second axis is the step."""

    x: Any  # (row, feature)
    y: Any  # (row, 1)
    share: Any  # (row, 1): each row's part in the batch's mean loss
    kept: Any  # (layer, row, node): what dropout lets through
    scale: Any  # (layer, 1, 1): what dropout multiplies that by, or 0 to skip the layer
    rule: Any  # (coefficient, 1, 1)
    learning_rate: Any  # (1, 1)


class Parameter(NamedTuple):
    """A kernel or a bias, and what the optimiser remembers of it."""

    value: Any
    mean: Any
    square: Any


def descend(weights: list[np.ndarray], chunks: Iterable[tuple[Chunk, int]]) -> list[np.ndarray]:
    """The weights after each chunk has run for its number of steps."""
    state = [Parameter(value, np.zeros_like(value), np.zeros_like(value)) for value in weights]
    with tf.device("CPU"):
        for chunk, steps in chunks:
            # A Python integer would be compiled in as a constant.
            state = _run(state, chunk, tf.constant(steps))
    return [parameter.value.numpy() for parameter in state]


@tf.function(jit_compile=True, autograph=False)
def _run(state: list[Parameter], chunk: Chunk, steps: tf.Tensor) -> list[Parameter]:
    def advance(step: tf.Tensor, state: list[Parameter]) -> tuple[tf.Tensor, list[Parameter]]:
        batch = Chunk(*(tf.gather(part, step, axis=1) for part in chunk))
        gradients = _gradients([parameter.value for parameter in state], batch)
        return step + 1, [_update(*pair, batch) for pair in zip(state, gradients, strict=True)]

    return tf.while_loop(lambda step, _: step < steps, advance, (0, state))[1]


def _gradients(weights: list[tf.Tensor], batch: Chunk) -> list[tf.Tensor]:
    with tf.GradientTape() as tape:
        tape.watch(weights)
        logits = _logits(weights, batch)
    # The derivative of binary cross-entropy with respect to a logit is probability minus label.
    return tape.gradient(logits, weights, (tf.sigmoid(logits) - batch.y) * batch.share)


def _logits(weights: list[tf.Tensor], batch: Chunk) -> tf.Tensor:
    signal = batch.x
    for layer, (kernel, bias) in enumerate(zip(weights[:-2:2], weights[1:-2:2], strict=True)):
        scale = batch.scale[:, layer]
        output = tf.nn.relu(_product(signal, kernel) + bias) * tf.where(
            batch.kept[:, layer], scale, 0.0
        )
        signal = tf.where(scale > 0, output, signal) if layer else output
    return signal @ weights[-2] + weights[-1]


@tf.custom_gradient
def _product(signal: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable]:
    """`signal @ kernel`, with the usual gradient written so that it runs faster."""

    def backward(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # XLA would fold a plain transpose into the product, and then pick a slower routine.
        transposed = tf.stack(tf.unstack(signal, axis=1), axis=2)
        return tf.matmul(upstream, kernel, transpose_b=True), transposed @ upstream

    return signal @ kernel, backward


def _update(old: Parameter, gradient: tf.Tensor, batch: Chunk) -> Parameter:
    rule = Rule(*tf.unstack(batch.rule, axis=1))
    mean = BETA_1 * old.mean + (1 - BETA_1) * gradient
    squared = tf.square(gradient)
    square = tf.maximum(rule.decay * old.square + rule.gain * squared, rule.peak * squared)
    # Adadelta has no use for the mean gradient, and keeps its mean squared move in that place.
    adadelta = rule.is_adadelta > 0
    move = tf.where(
        adadelta,
        tf.sqrt(old.mean + EPSILON) * gradient,
        rule.of_mean * mean + rule.of_gradient * gradient,
    ) / (tf.sqrt(square + rule.inside) + rule.outside)
    mean = tf.where(adadelta, ADADELTA_RHO * old.mean + (1 - ADADELTA_RHO) * tf.square(move), mean)
    return Parameter(old.value - batch.learning_rate * move, mean, square)
