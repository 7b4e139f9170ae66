"""A dense ReLU network with one sigmoid output, as a scikit-learn classifier.

TensorFlow trains it. Its weights are NumPy arrays, so predicting and pickling need no TensorFlow.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from ennui.models.classifier import ScoringClassifier
from ennui.models.neural.network_plan import Plan, Weights


class NetworkClassifier(ScoringClassifier):
    """`nodes` and `dropout` give each hidden layer its width and its rate (0 for no dropout)."""

    def __init__(
        self,
        nodes: Sequence[int] = (16,),
        dropout: Sequence[float] = (0.0,),
        optimizer: str = "Adam",
        learning_rate: float = 0.001,
        epochs: int = 10,
        batch_size: int = 8,
        random_state: int = 0,
    ) -> None:
        self.nodes = nodes
        self.dropout = dropout
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    def plan(self, x: np.ndarray, y: np.ndarray) -> Plan:
        return Plan(x, y, **self.get_params())

    def fit(self, X: Any, y: Any) -> Self:
        x, labels = self._check_training(X, y)
        [(self.weights_, self.converged_)] = fit_together([self.plan(x, labels)])
        return self

    def _score(self, x: np.ndarray) -> np.ndarray:
        return expit(logits(self.weights_, x))

    def to_keras(self) -> Any:
        """The same network as a compiled Keras model, whose optimiser starts afresh."""
        from ennui.models.neural.network_backend import keras

        check_is_fitted(self)
        model = keras.Sequential([keras.Input((self.n_features_in_,))])
        for nodes, rate in zip(self.nodes, self.dropout, strict=True):
            model.add(keras.layers.Dense(nodes, activation="relu"))
            if rate:
                model.add(keras.layers.Dropout(rate))
        model.add(keras.layers.Dense(1, activation="sigmoid"))
        model.set_weights(self.weights_)
        optimizer = getattr(keras.optimizers, self.optimizer)(self.learning_rate)
        model.compile(optimizer, "binary_crossentropy")
        return model


def fit_together(plans: Sequence[Plan]) -> list[tuple[Weights, bool]]:
    """Each network's weights, and whether they stayed finite. If not, it always answers 0.5."""
    from ennui.models.neural.network_training import train

    fits = []
    for weights in train(plans):
        finite = all(np.isfinite(array).all() for array in weights)
        fits.append((weights if finite else [np.zeros_like(array) for array in weights], finite))
    return fits


def logits(weights: Weights, x: np.ndarray) -> np.ndarray:
    signal = np.ascontiguousarray(x, dtype=np.float64)
    for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
        # Unlike `@`, einsum rounds a row in the same way whatever rows come with it.
        output = np.einsum("ri,io->ro", signal, kernel.astype(np.float64)) + bias
        signal = np.maximum(output, 0)
    return output[:, 0]


def loss(weights: Weights, x: np.ndarray, y: np.ndarray) -> float:
    """Mean binary cross-entropy, without dropout."""
    logit = logits(weights, x)
    return float(np.mean(np.logaddexp(0, logit) - y * logit))
