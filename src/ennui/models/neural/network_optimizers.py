"""Keras's seven optimisers, with its defaults, as coefficients of one update rule.

Networks that train side by side run the same code, so their optimisers can differ only in numbers.
For a gradient g, the rule is:

    mean   = BETA_1 * mean + (1 - BETA_1) * g
    square = max(decay * square + gain * g**2, peak * g**2)
    move   = (of_mean * mean + of_gradient * g) / (sqrt(square + inside) + outside)
    weight = weight - learning_rate * move

Adadelta alone needs more: it multiplies the move by the root mean square of its earlier moves.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

BETA_1, BETA_2 = 0.9, 0.999
RMSPROP_RHO, ADADELTA_RHO = 0.9, 0.95
ADAGRAD_START = 0.1
EPSILON = 1e-7


class Rule(NamedTuple):
    """Each coefficient is one number, or one for each step."""

    of_mean: Any = 0
    of_gradient: Any = 0
    decay: Any = 0
    gain: Any = 0
    peak: Any = 0
    inside: Any = 0
    outside: Any = 0
    is_adadelta: Any = 0


def sgd(step: np.ndarray) -> Rule:
    return Rule(of_gradient=1, outside=1)


def rmsprop(step: np.ndarray) -> Rule:
    return Rule(of_gradient=1, decay=RMSPROP_RHO, gain=1 - RMSPROP_RHO, inside=EPSILON)


def adagrad(step: np.ndarray) -> Rule:
    return Rule(of_gradient=1, decay=1, gain=1, inside=ADAGRAD_START + EPSILON)


def adadelta(step: np.ndarray) -> Rule:
    return Rule(decay=ADADELTA_RHO, gain=1 - ADADELTA_RHO, inside=EPSILON, is_adadelta=1)


def adam(step: np.ndarray) -> Rule:
    correction = np.sqrt(1 - BETA_2**step) / (1 - BETA_1**step)
    return Rule(of_mean=correction, decay=BETA_2, gain=1 - BETA_2, outside=EPSILON)


def adamax(step: np.ndarray) -> Rule:
    # Keras keeps max(BETA_2 * u, |g|), and `square` is the square of that.
    return Rule(of_mean=1 / (1 - BETA_1**step), decay=BETA_2**2, peak=1, outside=EPSILON)


def nadam(step: np.ndarray) -> Rule:
    momentum, next_momentum = (BETA_1 * (1 - 0.5 * 0.96**t) for t in (step, step + 1))
    product = np.cumprod(momentum)
    # Keras divides the root of `square` by this; here the rest of the fraction is multiplied.
    correction = np.sqrt(1 - BETA_2**step)
    return Rule(
        of_mean=correction * next_momentum / (1 - product * next_momentum),
        of_gradient=correction * (1 - momentum) / (1 - product),
        decay=BETA_2,
        gain=1 - BETA_2,
        outside=correction * EPSILON,
    )


OPTIMIZERS: dict[str, Callable[[np.ndarray], Rule]] = {
    "SGD": sgd,
    "RMSprop": rmsprop,
    "Adagrad": adagrad,
    "Adadelta": adadelta,
    "Adam": adam,
    "Adamax": adamax,
    "Nadam": nadam,
}


def coefficients(optimizer: str, steps: int) -> np.ndarray:
    """The optimiser's `Rule` as a table, with a row for each step."""
    step = np.arange(1, steps + 1)
    columns = [np.broadcast_to(column, steps) for column in OPTIMIZERS[optimizer](step)]
    return np.stack(columns, axis=1, dtype=np.float32)
