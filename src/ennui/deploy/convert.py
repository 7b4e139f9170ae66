"""A trained pipeline as one LiteRT file."""

from collections.abc import Sequence

import numpy as np

from ennui.deploy.network import LARGEST, LIMIT, Pipeline


def to_litert(pipeline: Pipeline, missing: Sequence[Sequence[float]]) -> bytes:
    """`missing` holds, for every input, the numbers besides NaN that mean a gap."""
    from ennui.models.neural.network_backend import tf

    steps, weights = pipeline.preparation, pipeline.weights
    codes = np.full((max(map(len, missing)), len(steps.kept)), np.inf, np.float32)
    for column, place in enumerate(steps.kept):
        codes[: len(missing[place]), column] = missing[place]

    @tf.function(autograph=False)
    def predict(features: tf.Tensor) -> dict[str, tf.Tensor]:
        x = tf.gather(features, steps.kept.astype(np.int32), axis=1)
        known = tf.abs(x) <= LARGEST  # false for NaN
        for code in codes:
            known &= tf.not_equal(x, code)
        x = tf.where(known, x, steps.typical)
        x = tf.clip_by_value((x - steps.mean) * steps.scale, -LIMIT, LIMIT)
        for kernel, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            x = tf.nn.relu(x @ kernel + bias)
        any_known = tf.reduce_max(tf.cast(known, tf.float32), axis=1, keepdims=True)
        return {"probability": tf.sigmoid(x @ weights[-2] + weights[-1]) * any_known}

    signature = predict.get_concrete_function(tf.TensorSpec([None, len(missing)], tf.float32))
    return tf.lite.TFLiteConverter.from_concrete_functions([signature], tf.Module()).convert()
