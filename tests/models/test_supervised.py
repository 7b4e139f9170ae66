import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from ennui.models import get_family
from ennui.models.family import Split
from ennui.models.space import draw
from ennui.models.svm.svm import squash

pytestmark = pytest.mark.filterwarnings("error")

NAMES = ["logistic", "naive_bayes", "knn", "svm"]


def predict(name, settings, split):
    return get_family(name).batch([settings], [split])[0][0]


def probability(model, split):
    return model.fit(split.x_train, split.y_train).predict_proba(split.x_test)[:, 1]


def awkward_split(kind):
    rng = np.random.default_rng(0)
    x, y = rng.random((130, 5)), np.arange(130) % 3 == 0
    match kind:
        case "constant":
            x[:] = 0.99
        case "collinear":
            x[:, 0], x[:, 1], x[:, 2] = 0.99, x[:, 3], x[:, 3] - x[:, 4]
        case "ties":
            x = x.round()
        case "rare":
            y = np.arange(130) % 40 == 0
        case "separable":
            x[:, 0] = y
        case "tiny":
            x, y = x[:50, :1].copy(), y[:50]
    return Split(x[:-30], y[:-30].astype(int), x[-30:], 0)


@pytest.mark.parametrize("name", NAMES)
def test_batch_is_the_built_model(name, make_split, random_candidates):
    split, _ = make_split()
    candidates = json.loads(json.dumps(random_candidates(get_family(name), split, 30)))
    predictions = get_family(name).batch(candidates, [split])
    for settings, (prediction,) in zip(candidates, predictions, strict=True):
        assert get_family(name).effective(settings) == settings
        model = clone(get_family(name).build(settings, 0)).fit(split.x_train, split.y_train)
        model = pickle.loads(pickle.dumps(model))
        assert prediction.score == pytest.approx(model.predict_proba(split.x_test)[:, 1], abs=1e-5)
        assert np.array_equal(prediction.score > 0.5, model.predict(split.x_test))


@pytest.mark.parametrize("kind", ["constant", "collinear", "ties", "rare", "separable", "tiny"])
@pytest.mark.parametrize("name", NAMES)
def test_awkward_data_give_the_built_models_scores(name, kind, random_candidates):
    split = awkward_split(kind)
    for settings in random_candidates(get_family(name), split, 12):
        score = predict(name, settings, split).score
        assert ((score >= 0) & (score <= 1)).all()
        built = probability(get_family(name).build(settings, 0), split)
        assert score == pytest.approx(built, abs=2e-3 if name == "svm" else 1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_scores_depend_on_no_other_candidate_or_test_row(name, make_split, random_candidates):
    split, _ = make_split()
    candidates = random_candidates(get_family(name), split, 10)
    together = get_family(name).batch(candidates, [split])
    for settings, (prediction,) in zip(candidates, together, strict=True):
        assert np.array_equal(predict(name, settings, make_split()[0]).score, prediction.score)
        fewer = Split(split.x_train, split.y_train, split.x_test[:3], split.seed)
        assert predict(name, settings, fewer).score == pytest.approx(prediction.score[:3])


@pytest.mark.parametrize("C", [0.3, 3, 30])
def test_l1_logistic_matches_saga(C, make_split):
    split, _ = make_split()
    saga = LogisticRegression(
        C=C, l1_ratio=1, solver="saga", tol=1e-9, max_iter=10**5, random_state=0
    )
    score = predict("logistic", {"C": C, "l1_ratio": 1}, split).score
    assert score == pytest.approx(probability(saga, split), abs=1e-5)


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_a_strong_penalty_leaves_the_intercept_at_the_prior(l1_ratio):
    split = awkward_split("rare")
    score = predict("logistic", {"C": 0.001, "l1_ratio": l1_ratio}, split).score
    assert score == pytest.approx(0.03, abs=1e-4)


def test_l1_logistic_converges_on_nearly_collinear_columns(make_split):
    split, _ = make_split()
    noise = np.random.default_rng(0).normal(0, 1e-3, split.x_train.shape)
    x = np.hstack([split.x_train, split.x_train + noise])
    assert predict("logistic", {"C": 100, "l1_ratio": 1}, Split(x, split.y_train, x, 0)).converged


def test_naive_bayes_matches_the_library(make_split, random_candidates):
    split, _ = make_split()
    for settings in random_candidates(get_family("naive_bayes"), split, 10):
        expected = probability(GaussianNB(**settings), split)
        assert predict("naive_bayes", settings, split).score == pytest.approx(expected, abs=5e-5)


def test_naive_bayes_ranks_rows_whose_probabilities_saturate():
    x, y = np.array([[0.0], [0.0], [0.5], [1.0]]), np.array([0, 0, 1, 1])
    split = Split(x, y, np.linspace(0.1, 1, 50)[:, None], 0)
    assert (probability(GaussianNB(), split) == 1).all()
    assert (np.diff(predict("naive_bayes", {"var_smoothing": 1e-9}, split).score) > 0).all()


def test_naive_bayes_gives_the_prior_on_constant_features():
    score = predict("naive_bayes", {"var_smoothing": 1e-9}, awkward_split("constant")).score
    assert score == pytest.approx(0.34)


def test_knn_matches_the_library_with_all_five_genes(make_split):
    split, _ = make_split()
    knn, rng = get_family("knn"), np.random.default_rng(0)
    for _ in range(30):
        genes = draw(knn.space(*split.x_train.shape), rng)
        expected = probability(KNeighborsClassifier(**genes), split)
        assert predict("knn", knn.effective(genes), split).score == pytest.approx(expected)


def test_exact_copies_alone_decide_a_distance_weighted_vote():
    x, y = np.array([[0.0], [0.0], [0.0], [1.0]]), np.array([1, 1, 0, 0])
    settings = {"n_neighbors": 30, "weights": "distance", "p": 2}
    score = predict("knn", settings, Split(x, y, np.array([[0.0], [2.0]]), 0)).score
    assert score == pytest.approx([2 / 3, 1 / 2.5])


def test_svm_matches_the_library_with_its_defaults(make_split, random_candidates):
    split, _ = make_split()
    for settings in random_candidates(get_family("svm"), split, 30):
        decision = SVC(**settings).fit(split.x_train, split.y_train).decision_function(split.x_test)
        assert predict("svm", settings, split).score == pytest.approx(squash(decision), abs=5e-3)


def test_a_capped_svm_says_so_and_stops_where_the_library_does(make_split):
    split, _ = make_split()
    settings = {"kernel": "linear", "C": 100, "max_iter": 50}
    prediction = predict("svm", settings, split)
    assert not prediction.converged
    assert prediction.score == pytest.approx(
        probability(get_family("svm").build(settings, 0), split)
    )
    assert predict("svm", settings | {"max_iter": 10**6}, split).converged


def test_an_svm_kernel_that_overflows_answers_the_majority_class():
    split = awkward_split("rare")
    unscaled = Split(split.x_train * 1e4, split.y_train, split.x_test * 1e4, 0)
    settings = {"kernel": "poly", "degree": 10, "C": 1, "gamma": 1, "max_iter": 100}
    prediction = predict("svm", settings, unscaled)
    assert not prediction.converged
    assert (prediction.score < 0.5).all()


def test_squash_keeps_order_and_sign_at_both_extremes():
    decision = np.array([-1e30, -1e20, -1, -1e-30, 1e-30, 1, 1e20, 1e30])
    score = squash(decision)
    assert (np.diff([0, *score, 1]) > 0).all()
    assert np.array_equal(score > 0.5, decision > 0)
