"""FDCN as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.preprocessing import OrdinalEncoder

from ennui.companions.fdcn.layers import Cross, FactorizationMachine
from ennui.companions.fdcn.settings import DEFAULTS
from ennui.evaluation.folds import derive_seed
from ennui.models.classifier import ScoringClassifier
from ennui.models.neural.network_backend import keras, tf
from ennui.models.standardise import Standardiser

PARTS = ("fm", "cross", "deep")
STEPS_AT_ONCE = 64  # batches in one call of TensorFlow, whose overhead exceeds a batch's work


class FDCNClassifier(ScoringClassifier):
    """A factorization machine, cross layers and a deep tower side by side, for two classes.

    The columns at the positions `categorical` are embedded, and the others standardised. A gap is
    a category of its own, or the mean. `history_` holds the loss and the RMSE of each epoch.
    The sizes and the training settings are those of `network` in the study's params.yaml.

    >>> FDCNClassifier(categorical=[0, 3], random_state=0).fit(X, y).predict_proba(X_new)
    """

    allow_nan = True

    def __init__(
        self,
        parts: Sequence[str] = PARTS,
        categorical: Sequence[int] = (),
        embedding: int = DEFAULTS.network.embedding,
        cross_layers: int = DEFAULTS.network.cross_layers,
        hidden: Sequence[int] = DEFAULTS.network.hidden,
        l1: float = DEFAULTS.network.l1,
        learning_rate: float = DEFAULTS.network.learning_rate,
        epochs: int = DEFAULTS.network.epochs,
        batch_size: int = DEFAULTS.network.batch_size,
        random_state: int | None = None,
    ) -> None:
        self.parts, self.categorical, self.embedding = parts, categorical, embedding
        self.cross_layers, self.hidden, self.l1 = cross_layers, hidden, l1
        self.learning_rate, self.epochs, self.batch_size = learning_rate, epochs, batch_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any, validation_data: tuple[Any, Any] | None = None) -> Self:
        """The rows in `validation_data` only add their curves to `history_`."""
        x, labels = self._check_training(X, y)
        if not self.parts or not set(self.parts) <= set(PARTS):
            raise ValueError(f"parts must be a list of some of {', '.join(PARTS)}.")
        self.embedded_ = np.isin(np.arange(x.shape[1]), self.categorical)
        self.scale_ = Standardiser(x[:, ~self.embedded_], ranks=False)
        self.encoder_ = OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
        )
        kinds = self.encoder_.fit(x[:, self.embedded_]).categories_ if self.embedded_.any() else []
        self.first_codes_ = np.cumsum([1, *(len(values) + 1 for values in kinds)])

        seed = int(np.random.default_rng(self.random_state).integers(2**30))
        self.network_ = self._build(seed, labels.mean())
        validation = None
        if validation_data is not None:
            rows = self._check_rows(validation_data[0])
            validation = self._rows(rows, np.asarray(validation_data[1]) == self.classes_[1]).batch(
                4096
            )
        batches = self._rows(x, labels).shuffle(len(x), seed).batch(self.batch_size)
        fitted = self.network_.fit(
            batches, validation_data=validation, epochs=self.epochs, shuffle=False, verbose=0
        )
        self.history_ = pd.DataFrame(fitted.history, range(1, self.epochs + 1))
        return self

    def _score(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.network_(self._inputs(x)), float)[:, 0]

    def _inputs(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """All columns share one table of embeddings, in which each has a range of codes."""
        inputs = {"numbers": self.scale_(x[:, ~self.embedded_]).astype("float32")}
        if self.embedded_.any():
            codes = self.encoder_.transform(x[:, self.embedded_]) + self.first_codes_[:-1]
            inputs["codes"] = codes.astype("int32")
        return inputs

    def _rows(self, x: np.ndarray, labels: np.ndarray) -> Any:
        return tf.data.Dataset.from_tensor_slices(
            (self._inputs(x), labels[:, None] * np.float32(1))
        )

    def _build(self, seed: int, rate: float) -> Any:
        layers = keras.layers

        def dense(units: int, activation: str, name: str, bias: float = 0) -> Any:
            return layers.Dense(
                units,
                activation,
                kernel_initializer=keras.initializers.GlorotUniform(derive_seed(seed, name)),
                bias_initializer=keras.initializers.Constant(bias),
                kernel_regularizer=keras.regularizers.L1(self.l1),
            )

        inputs = {"numbers": keras.Input((int((~self.embedded_).sum()),), name="numbers")}
        first = inputs["numbers"]
        if self.embedded_.any():
            inputs["codes"] = keras.Input((int(self.embedded_.sum()),), dtype="int32", name="codes")
            start = keras.initializers.RandomUniform(seed=derive_seed(seed, "embedding"))
            table = layers.Embedding(int(self.first_codes_[-1]), self.embedding, start)
            first = layers.Concatenate()([first, layers.Flatten()(table(inputs["codes"]))])

        towers = {"cross": first, "deep": first}
        towers["fm"] = FactorizationMachine(self.embedding, l1=self.l1, seed=seed)(first)
        for depth in range(self.cross_layers):
            cross = Cross(self.l1, derive_seed(seed, "cross", depth))
            towers["cross"] = cross(first, towers["cross"])
        for depth, units in enumerate(self.hidden):
            towers["deep"] = dense(units, "relu", f"deep {depth}")(towers["deep"])
        joined = keras.ops.concatenate([towers[part] for part in self.parts], axis=1)
        # Changes are rare, and at this learning rate a bias would take many epochs to say so.
        network = keras.Model(inputs, dense(1, "sigmoid", "out", float(logit(rate)))(joined))
        network.compile(
            keras.optimizers.Adam(self.learning_rate),
            "binary_crossentropy",
            metrics=[
                keras.metrics.BinaryCrossentropy("log_loss"),
                keras.metrics.RootMeanSquaredError("rmse"),
            ],
            steps_per_execution=STEPS_AT_ONCE,
        )
        return network
