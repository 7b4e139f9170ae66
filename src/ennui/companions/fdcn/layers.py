"""The two layers that Keras lacks."""

from typing import Any

from ennui.models.neural.network_backend import keras

ops = keras.ops


class L1Layer(keras.layers.Layer):
    def __init__(self, l1: float = 0, seed: int = 0, **options: Any) -> None:
        super().__init__(**options)
        self.l1, self.seed = l1, seed

    def penalised(self, *shape: int) -> Any:
        start = keras.initializers.RandomNormal(stddev=0.01, seed=self.seed + len(self.weights))
        return self.add_weight(shape, start, regularizer=keras.regularizers.L1(self.l1))


@keras.saving.register_keras_serializable("ennui")
class FactorizationMachine(L1Layer):
    """Rendle (2010): w0 + the sum of w_i x_i + the sum over i < j of <v_i, v_j> x_i x_j."""

    def __init__(self, factors: int, **options: Any) -> None:
        super().__init__(**options)
        self.factors = factors

    def build(self, shape: tuple[int, int]) -> None:
        self.w0 = self.add_weight((1,), "zeros")
        self.w, self.v = self.penalised(shape[1], 1), self.penalised(shape[1], self.factors)

    def call(self, x: Any) -> Any:
        """The pairs are half of the sum's square less the sum of squares, in linear time."""
        pairs = ops.square(x @ self.v) - ops.square(x) @ ops.square(self.v)
        return self.w0 + x @ self.w + ops.sum(pairs, axis=1, keepdims=True) / 2


@keras.saving.register_keras_serializable("ennui")
class Cross(L1Layer):
    """Wang et al. (2017): the next x is x0 x' w + b + x, of one degree more in the input x0."""

    def build(self, first: tuple[int, int]) -> None:
        self.w, self.b = self.penalised(first[1], 1), self.add_weight((first[1],), "zeros")

    def call(self, first: Any, x: Any) -> Any:
        return first * (x @ self.w) + self.b + x
