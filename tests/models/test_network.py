import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss, roc_auc_score

from ennui.models.family import Split
from ennui.models.neural.ann import FAMILY
from ennui.models.neural.network import NetworkClassifier
from ennui.models.neural.network_plan import NO_ROW
from ennui.models.space import draw

OPTIMIZERS = ["SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam"]


def settings(nodes=(16, 8), rates=(None, 0.3), **changes):
    genes = {
        "layers": len(nodes),
        "nodes": list(nodes),
        "dropouts": [rate is not None for rate in rates],
        "dropout_values": list(rates),
        "optimizer": "Adam",
        "learning_rate": 0.01,
    }
    return FAMILY.fixed | genes | changes


def flat(weights):
    return np.concatenate([array.ravel() for array in weights])


def fit_with_keras(network, x, y):
    """Keras's weights after each step, from the same first weights and over the same batches."""
    plan, model = network.plan(x, y), network.to_keras()
    model.set_weights(plan.initial_weights())
    steps = []
    for batch in plan.batches():
        rows = batch[batch != NO_ROW]
        model.train_on_batch(x[rows], y[rows])
        steps.append(model.get_weights())
    return steps


def assert_same_move(weights, expected, start):
    """Compares the changes, since a weight is much larger than what a step does to it."""
    move, expected_move = flat(weights) - flat(start), flat(expected) - flat(start)
    assert np.abs(expected_move).max() > 1e-4
    assert np.abs(move - expected_move).max() < 1e-3 * np.abs(expected_move).max()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_step_equals_keras(optimizer, make_split):
    split, _ = make_split()
    x, y = split.x_train[:13], split.y_train[:13]  # two steps an epoch, of 8 rows and of 5
    rate = 1.0 if optimizer == "Adadelta" else 0.003
    network = NetworkClassifier((8, 32, 4), (0, 0, 0), optimizer, rate, epochs=30).fit(x, y)
    start, expected = network.plan(x, y).initial_weights(), fit_with_keras(network, x, y)
    for epochs in [1, 2, 3, 4, 5, 10, 30]:
        network.set_params(epochs=epochs).fit(x, y)
        assert_same_move(network.weights_, expected[2 * epochs - 1], start)


def test_a_run_of_several_chunks_equals_keras(make_split):
    from ennui.models.neural.network_training import CHUNK_STEPS

    split, _ = make_split(rows=1200)
    x, y = split.x_train, split.y_train
    network = NetworkClassifier((4,), (0,), "Nadam", 0.0003).fit(x, y)
    plan = network.plan(x, y)
    assert plan.steps > 2 * CHUNK_STEPS
    assert_same_move(network.weights_, fit_with_keras(network, x, y)[-1], plan.initial_weights())


def test_dropout_equals_keras_with_the_same_nodes_dropped(make_split):
    from ennui.models.neural.network_backend import keras, tf

    split, _ = make_split()
    x, y = split.x_train[:24].astype(np.float32), split.y_train[:24]
    nodes, rates = (32, 16, 8, 16, 32, 8), (0.3, 0, 0.5, 0, 0, 0.4)
    network = NetworkClassifier(nodes, rates, "SGD", 0.05, epochs=2).fit(x, y)
    plan, model = network.plan(x, y), network.to_keras()
    model.set_weights(plan.initial_weights())
    kept = [next(plan.kept(layer, plan.steps)) for layer in np.flatnonzero(rates)]
    for step, rows in enumerate(plan.batches()):
        signal, masks = x[rows], iter(kept)
        with tf.GradientTape() as tape:
            for layer in model.layers:
                if isinstance(layer, keras.layers.Dropout):
                    keras_scale = np.max(layer(np.ones(100), training=True))
                    signal = signal * next(masks)[step] * keras_scale
                else:
                    signal = layer(signal)
            loss = keras.losses.BinaryCrossentropy()(y[rows, None], signal)
        model.optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    assert_same_move(network.weights_, model.get_weights(), plan.initial_weights())


def test_dropout_drops_at_its_rate_and_anew_for_each_row_step_and_layer():
    network = NetworkClassifier((32, 32, 32), (0.3, 0.5, 0))
    plan = network.plan(np.zeros((8, 2)), np.zeros(8))
    stream = plan.kept(0, 400)
    first, second, third = next(stream), next(plan.kept(1, 400)), next(plan.kept(2, 400))
    assert [first.mean(), second.mean(), third.mean()] == pytest.approx([0.7, 0.5, 1], abs=0.01)
    assert (first & second).mean() == pytest.approx(0.7 * 0.5, abs=0.01)
    for other in [next(stream), *(np.roll(first, 1, axis) for axis in range(3))]:
        assert (first & other).mean() == pytest.approx(0.7**2, abs=0.01)


def test_first_weights_are_glorot_uniform():
    plan = NetworkClassifier((32,)).plan(np.zeros((8, 118)), np.zeros(8))
    kernel, bias, *_ = plan.initial_weights()
    limit = 0.2  # sqrt(6 / (118 + 32))
    assert np.abs(kernel).max() <= limit
    quartiles = np.quantile(kernel / limit, [0, 0.25, 0.5, 0.75, 1])
    assert quartiles == pytest.approx([-1, -0.5, 0, 0.5, 1], abs=0.05)
    assert not bias.any()


def test_each_epoch_takes_every_row_once_in_a_new_order():
    batches = NetworkClassifier(epochs=4).plan(np.zeros((21, 2)), np.zeros(21)).batches()
    assert (batches != NO_ROW).sum(axis=1).tolist() == [8, 8, 5] * 4
    epochs = batches[batches != NO_ROW].reshape(4, 21)
    assert (np.sort(epochs) == np.arange(21)).all()
    assert len(np.unique(epochs, axis=0)) == 4


def test_a_network_scores_the_same_in_any_batch_and_when_built(make_split, random_candidates):
    splits = [make_split(*size)[0] for size in [(600, 8, 0), (30, 20, 1), (150, 8, 2)]]
    candidates = random_candidates(FAMILY, splits[0], 14)
    together = FAMILY.batch(candidates, splits)
    backwards = FAMILY.batch(json.loads(json.dumps(candidates[::-1])), splits[::-1])
    for i, candidate in enumerate(candidates):
        for j, split in enumerate(splits):
            alone = FAMILY.build(candidate, split.seed).fit(split.x_train, split.y_train)
            score = together[i][j].score
            np.testing.assert_array_equal(score, alone.predict_proba(split.x_test)[:, 1])
            np.testing.assert_array_equal(score, backwards[~i][~j].score)


def test_a_test_row_scores_the_same_alone_and_differently_with_another_seed(make_split):
    split, _ = make_split()
    splits = [split, replace(split, x_test=split.x_test[7:8]), replace(split, seed=1)]
    [[among_all, alone, reseeded]] = FAMILY.batch([settings()], splits)
    assert alone.score[0] == among_all.score[7] != reseeded.score[7]


def test_the_whole_space_needs_three_compilations(make_split, random_candidates):
    from ennui.models.neural.network_loop import _run

    splits = [make_split(rows, features)[0] for rows, features in [(30, 8), (170, 14), (60, 42)]]
    before = _run.experimental_get_tracing_count()
    for count in [1, 3, 20]:
        FAMILY.batch(random_candidates(FAMILY, splits[0], count, seed=count), splits)
    assert _run.experimental_get_tracing_count() - before <= 3


@pytest.mark.parametrize("features", [6, 60])
def test_it_learns_a_planted_signal_that_no_line_separates(features):
    x = np.random.default_rng(0).integers(2, size=(1300, features)).astype(float)
    y = (x[:, 0] != x[:, -1]).astype(int)
    [[prediction]] = FAMILY.batch([settings((32, 16))], [Split(x[:1000], y[:1000], x[1000:], 0)])
    assert roc_auc_score(y[1000:], prediction.score) > 0.95


@pytest.mark.filterwarnings("error")
def test_awkward_data_give_finite_scores(random_candidates):
    rare = (np.arange(100) < 3).astype(int)
    tables = [np.zeros((100, 5)), np.ones((100, 1)), np.tile(np.eye(4), (25, 1))]
    splits = [Split(x[:rows], rare[:rows], x, 0) for x in tables for rows in (5, 100)]
    for predictions in FAMILY.batch(random_candidates(FAMILY, splits[0], 14), splits):
        for prediction in predictions:
            assert prediction.converged
            assert ((prediction.score >= 0) & (prediction.score <= 1)).all()


@pytest.mark.filterwarnings("error")
def test_a_network_that_overflows_is_reported_and_spares_its_neighbour(make_split):
    split, _ = make_split()
    huge, candidates = replace(split, x_train=split.x_train * 1e30), [settings(optimizer="SGD")]
    [[overflown, neighbour]] = FAMILY.batch(candidates, [huge, split])
    assert not overflown.converged
    assert (overflown.score == 0.5).all()
    np.testing.assert_array_equal(neighbour.score, FAMILY.batch(candidates, [split])[0][0].score)


def test_history_is_the_loss_of_the_model_after_each_epoch(make_split):
    split, y_test = make_split()
    curves = FAMILY.history(settings(), split, y_test)
    assert len(curves["training"]) == len(curves["held out"]) == 10
    assert curves["training"][-1] < curves["training"][0] - 0.05
    for epochs in [1, 6, 10]:
        model = FAMILY.build(settings(epochs=epochs), split.seed).fit(split.x_train, split.y_train)
        assert [curves["training"][epochs - 1], curves["held out"][epochs - 1]] == pytest.approx(
            [
                log_loss(split.y_train, model.predict_proba(split.x_train)),
                log_loss(y_test, model.predict_proba(split.x_test)),
            ]
        )


def test_the_keras_model_and_the_pickle_predict_the_same(make_split):
    split, y_test = make_split()
    names = np.array(["at ease", "bored"])
    model = clone(FAMILY.build(settings(), 3)).fit(split.x_train, names[split.y_train])
    expected = model.predict_proba(split.x_test)
    np.testing.assert_allclose(model.to_keras()(split.x_test), expected[:, 1:], atol=1e-5)
    assert (pickle.loads(pickle.dumps(model)).predict_proba(split.x_test) == expected).all()
    assert model.score(split.x_test, names[y_test]) > 0.6


def test_more_than_two_classes_are_refused():
    with pytest.raises(ValueError, match="two classes"):
        NetworkClassifier().fit(np.eye(3), [0, 1, 2])


def test_effective_keeps_only_what_the_layers_use():
    genes = draw(FAMILY.space(100, 5), np.random.default_rng(0)) | {
        "layers": 2,
        "nodes": [4, 8, 2, 2, 32, 16],
        "dropouts": [False, True, True, False, True, True],
        "dropout_values": [0.31, 0.42, 0.3, 0.5, 0.4, 0.33],
    }
    cut = FAMILY.effective(genes)
    assert cut == genes | {
        "nodes": [4, 8],
        "dropouts": [False, True],
        "dropout_values": [None, 0.42],
    }
    assert FAMILY.effective(cut) == cut


def test_tensorflow_is_imported_only_to_train_and_says_nothing():
    script = (
        "import sys; from ennui.models.neural.ann import NetworkClassifier;"
        "assert 'tensorflow' not in sys.modules;"
        "NetworkClassifier().fit([[0.0], [1.0]], [0, 1]).to_keras()"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
