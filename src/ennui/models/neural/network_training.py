"""Train many networks through few compilations, by padding them to a few common shapes.

Padding changes nothing: a node or feature whose weights are all zero gets no gradient, an extra
layer is skipped, and a network that has finished its epochs has a learning rate of zero.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ennui.models.neural.network_loop import Chunk, descend
from ennui.models.neural.network_optimizers import coefficients
from ennui.models.neural.network_plan import NO_ROW, Plan, Weights

LANES = 4  # more lanes are hardly faster, and more of them stand empty
CHUNK_STEPS = 512  # rows go in a chunk at a time, so their number is no part of a compiled shape


class Shape(NamedTuple):
    """What the loop is compiled for. It follows from one network, never from its neighbours."""

    features: int
    layers: int
    width: int
    batch_size: int


def train(plans: Sequence[Plan]) -> list[Weights]:
    trained: dict[Plan, Weights] = {}
    queue = sorted(plans, key=lambda plan: (_shape(plan), plan.steps))
    for shape, group in groupby(queue, _shape):
        alike = list(group)
        for start in range(0, len(alike), LANES):
            lanes = alike[start : start + LANES]
            trained.update(zip(lanes, _side_by_side(lanes, shape), strict=True))
    return [trained[plan] for plan in plans]


def _shape(plan: Plan) -> Shape:
    """The thesis's whole space takes three shapes, for any table of up to 48 features."""
    return Shape(
        features=_round_up(plan.x.shape[1], 48),
        layers=_round_up(len(plan.nodes), 2),
        width=_round_up(max(plan.nodes), 32),
        batch_size=plan.batch_size,
    )


def _round_up(number: int, unit: int) -> int:
    return unit * math.ceil(number / unit)


def _side_by_side(plans: list[Plan], shape: Shape) -> list[Weights]:
    padded = []
    for inputs, outputs in pairwise([shape.features, *[shape.width] * shape.layers, 1]):
        padded += [np.zeros((LANES, rows, outputs), np.float32) for rows in (inputs, 1)]
    for lane, plan in enumerate(plans):
        for part, initial in zip(_own(padded, lane, plan), plan.initial_weights(), strict=True):
            part[:] = initial
    padded = descend(padded, _chunks(plans, shape))
    return [[part.copy() for part in _own(padded, lane, plan)] for lane, plan in enumerate(plans)]


def _own(padded: Weights, lane: int, plan: Plan) -> Weights:
    """Views of the weights in a lane that belong to its network."""
    used, views = padded[: 2 * len(plan.nodes)] + padded[-2:], []
    for layer, (inputs, outputs) in enumerate(pairwise(plan.layer_sizes)):
        kernel, bias = used[2 * layer : 2 * layer + 2]
        views += [kernel[lane, :inputs, :outputs], bias[lane, 0, :outputs]]
    return views


def _chunks(plans: list[Plan], shape: Shape) -> Iterator[tuple[Chunk, int]]:
    feeds = [_feed(plan) for plan in plans]
    for remaining in range(max(plan.steps for plan in plans), 0, -CHUNK_STEPS):
        chunk = _idle_chunk(shape)
        for lane, feed in enumerate(feeds):
            for padded, part in zip(chunk, next(feed, ()), strict=False):
                padded[lane, *map(slice, part.shape)] = part
        yield chunk, min(remaining, CHUNK_STEPS)


def _idle_chunk(shape: Shape) -> Chunk:
    """Steps that change no weight."""

    def zeros(*axes: int, dtype: type = np.float32) -> np.ndarray:
        return np.zeros((LANES, CHUNK_STEPS, *axes), dtype)

    return Chunk(
        x=zeros(shape.batch_size, shape.features),
        y=zeros(shape.batch_size, 1),
        share=zeros(shape.batch_size, 1),
        kept=zeros(shape.layers, shape.batch_size, shape.width, dtype=bool),
        scale=zeros(shape.layers, 1, 1),
        rule=np.tile(coefficients("SGD", CHUNK_STEPS)[..., None, None], (LANES, 1, 1, 1, 1)),
        learning_rate=zeros(1, 1),
    )


def _feed(plan: Plan) -> Iterator[Chunk]:
    """One network's chunks, with no lane and no padding."""
    batches, rules = plan.batches(), coefficients(plan.optimizer, plan.steps)
    masks = [plan.kept(layer, CHUNK_STEPS) for layer in range(len(plan.nodes))]
    scale = 1 / (1 - np.reshape(plan.dropout, (-1, 1, 1)))
    for start in range(0, plan.steps, CHUNK_STEPS):
        rows = batches[start : start + CHUNK_STEPS]
        present = (rows != NO_ROW)[..., None]
        kept = np.zeros((CHUNK_STEPS, len(masks), plan.batch_size, max(plan.nodes)), bool)
        for layer, mask in enumerate(masks):
            kept[:, layer, :, : plan.nodes[layer]] = next(mask)
        yield Chunk(
            x=plan.x[rows],
            y=plan.y[rows, None],
            share=present / present.sum(axis=1, keepdims=True),
            kept=kept,
            scale=np.broadcast_to(scale, (len(rows), *scale.shape)),
            rule=rules[start : start + CHUNK_STEPS, :, None, None],
            learning_rate=np.full((len(rows), 1, 1), plan.learning_rate),
        )
