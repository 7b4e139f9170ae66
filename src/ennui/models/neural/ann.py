"""The artificial neural network of section 4.2.4, trained in TensorFlow."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ennui.models.family import Family, Prediction, Split
from ennui.models.neural.network import NetworkClassifier, fit_together, logits, loss
from ennui.models.neural.network_optimizers import OPTIMIZERS
from ennui.models.neural.network_plan import Plan
from ennui.models.space import Array, Choice, Integer, Real, Settings, Space

MAX_LAYERS = 6


def space(rows: int, features: int) -> Space:
    return {
        "layers": Integer(1, MAX_LAYERS),
        "nodes": Array(Choice(2, 4, 8, 16, 32), MAX_LAYERS),
        "dropouts": Array(Choice(False, True), MAX_LAYERS),
        "dropout_values": Array(Real(0.3, 0.5), MAX_LAYERS),
        "optimizer": Choice(*OPTIMIZERS),
        "learning_rate": Real(1e-6, 1e-2, log=True),
    }


def effective(settings: Settings) -> Settings:
    layers = settings["layers"]
    dropouts, rates = settings["dropouts"][:layers], settings["dropout_values"][:layers]
    return settings | {
        "nodes": settings["nodes"][:layers],
        "dropouts": dropouts,
        "dropout_values": [rate if on else None for on, rate in zip(dropouts, rates, strict=True)],
    }


def build(settings: Settings, seed: int) -> NetworkClassifier:
    return NetworkClassifier(
        nodes=tuple(settings["nodes"]),
        dropout=tuple(rate or 0.0 for rate in settings["dropout_values"]),
        optimizer=settings["optimizer"],
        learning_rate=settings["learning_rate"],
        epochs=settings["epochs"],
        batch_size=settings["batch_size"],
        random_state=seed,
    )


def batch(candidates: Sequence[Settings], splits: Sequence[Split]) -> list[list[Prediction]]:
    fits = iter(fit_together([_plan(c, split) for c in candidates for split in splits]))

    def predict(split: Split) -> Prediction:
        weights, converged = next(fits)
        return Prediction(expit(logits(weights, split.x_test)), converged)

    return [[predict(split) for split in splits] for _ in candidates]


def history(settings: Settings, split: Split, y_test: np.ndarray) -> dict[str, list[float]]:
    """A run of fewer epochs is the start of a longer one, so each epoch is one more network."""
    epochs = range(1, settings["epochs"] + 1)
    fits = fit_together([_plan(settings | {"epochs": epoch}, split) for epoch in epochs])
    return {
        "training": [loss(weights, split.x_train, split.y_train) for weights, _ in fits],
        "held out": [loss(weights, split.x_test, y_test) for weights, _ in fits],
    }


def _plan(settings: Settings, split: Split) -> Plan:
    return build(settings, split.seed).plan(split.x_train, split.y_train)


FAMILY = Family(
    name="ann",
    title="Artificial neural network",
    paradigm="deep",
    space=space,
    build=build,
    batch=batch,
    effective=effective,
    fixed={"epochs": 10, "batch_size": 8},
    batch_rows=300_000,
    history=history,
)
