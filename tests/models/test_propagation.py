import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from ennui.models.family import Split
from ennui.models.semi_supervised import label_propagation, label_spreading, propagation
from ennui.models.semi_supervised.propagation import HIDDEN, hide
from ennui.models.space import key

each_family = pytest.mark.parametrize(
    "family", [label_propagation.FAMILY, label_spreading.FAMILY], ids=lambda family: family.name
)


def settings_for(family, **changes):
    alpha = {"alpha": 0.5} if family is label_spreading.FAMILY else {}
    return family.fixed | {"kernel": "knn", "n_neighbors": 10, "tol": 1e-6} | alpha | changes


def built_and_batched(family, settings, split):
    model = clone(family.build(settings, split.seed)).fit(split.x_train, split.y_train)
    model = pickle.loads(pickle.dumps(model))
    [[prediction]] = family.batch([settings], [split])
    expected = model.predict_proba(split.x_test)[:, 1]
    np.testing.assert_allclose(prediction.score, expected, atol=1e-9, err_msg=key(settings))
    assert prediction.converged == model.converged_
    assert ((prediction.score >= 0) & (prediction.score <= 1)).all()
    return prediction


@each_family
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["smooth", "ties", "wide ties", "constant", "tiny"])
def test_batch_is_the_library_model(family, kind, random_candidates):
    rng = np.random.default_rng(0)
    x = {
        "smooth": rng.random((200, 8)),
        "ties": (rng.random((200, 4)) < 0.3) * 1.0,
        "wide ties": (rng.random((200, 20)) < 0.1) * 1.0,
        "constant": np.ones((80, 3)),
        "tiny": rng.random((50, 1)),
    }[kind]
    y = (np.arange(len(x) - 30) % (33 if kind == "ties" else 2) == 0).astype(int)
    split = Split(x[:-30], y, x[-30:], 5)
    for settings in random_candidates(family, split, 25):
        assert family.effective(settings) == settings
        built_and_batched(family, settings, split)


@each_family
@pytest.mark.parametrize("hidden", [0.0, 0.3, 0.6])
def test_a_planted_signal_is_found(family, hidden, make_split):
    split, y_test = make_split(rows=400)
    prediction = built_and_batched(family, settings_for(family, hidden=hidden), split)
    assert roc_auc_score(y_test, prediction.score) > 0.75


def test_hiding_is_stratified_and_seeded():
    y = np.repeat([0, 1], [90, 10])
    labels = hide(y, 0.3, seed=1)
    assert np.bincount(y[labels == HIDDEN]).tolist() == [27, 3]
    np.testing.assert_array_equal(labels, hide(y, 0.3, seed=1))
    assert (labels != hide(y, 0.3, seed=2)).any()
    assert np.bincount(y[hide(y, 1.0, seed=1) != HIDDEN]).tolist() == [1, 1]


@each_family
def test_hidden_labels_have_no_influence(family, make_split, random_candidates, monkeypatch):
    split, _ = make_split()
    hidden = hide(split.y_train, family.fixed["hidden"], split.seed) == HIDDEN
    candidates = random_candidates(family, split, 8)
    before = family.batch(candidates, [split])
    # Shuffling keeps the prior, and the patch keeps the choice of rows.
    y = split.y_train.copy()
    y[hidden] = np.random.default_rng(0).permutation(y[hidden])
    assert (y != split.y_train).sum() > 10
    monkeypatch.setattr(propagation, "hide", lambda y, share, seed: np.where(hidden, HIDDEN, y))
    shuffled = Split(split.x_train, y, split.x_test, split.seed)
    for settings, [expected] in zip(candidates, before, strict=True):
        prediction = built_and_batched(family, settings, shuffled)
        np.testing.assert_array_equal(prediction.score, expected.score)


@each_family
def test_rows_that_no_label_reaches_get_the_prior(family, make_split):
    source, _ = make_split()
    split = Split(source.x_train, source.y_train, source.x_train, 0)
    hidden = hide(split.y_train, family.fixed["hidden"], split.seed) == HIDDEN
    prediction = built_and_batched(family, settings_for(family, n_neighbors=1), split)
    assert prediction.unreached == hidden.sum() > 0
    expected = np.where(hidden, split.y_train.mean(), split.y_train)
    np.testing.assert_allclose(prediction.score, expected)


@each_family
def test_a_distant_row_gets_the_prior(family, make_split):
    source, _ = make_split()
    split = Split(source.x_train, source.y_train, source.x_test[:2] + np.array([[0], [100]]), 0)
    prediction = built_and_batched(family, settings_for(family, kernel="rbf", gamma=1.0), split)
    assert prediction.unreached == 1
    assert prediction.score[1] == split.y_train.mean()


@each_family
def test_a_capped_fit_is_reported(family, make_split):
    split, _ = make_split()
    assert built_and_batched(family, settings_for(family), split).converged
    assert not built_and_batched(family, settings_for(family, max_iter=3), split).converged
