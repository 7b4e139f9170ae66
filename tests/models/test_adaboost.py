import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ennui import models
from ennui.core.errors import InputError
from ennui.models.family import Split
from ennui.models.trees.adaboost import FAMILY

pytestmark = pytest.mark.filterwarnings("error")

RBF = {"kernel": "rbf", "C": 50, "gamma": 0.5, "max_iter": 30_000}
BASES = {
    "stump": FAMILY.fixed,
    "random tree": {
        "base": "tree",
        "base_settings": {"criterion": "entropy", "splitter": "random", "max_depth": 3},
    },
    "l1": {"base": "logistic", "base_settings": {"C": 90, "l1_ratio": 1}},
    "l2": {"base": "logistic", "base_settings": {"C": 10, "l1_ratio": 0}},
    "naive_bayes": {"base": "naive_bayes", "base_settings": {"var_smoothing": 1e-3}},
    "rbf": {"base": "svm", "base_settings": RBF},
    "soft rbf": {"base": "svm", "base_settings": RBF | {"C": 1}},
    "sigmoid": {"base": "svm", "base_settings": RBF | {"kernel": "sigmoid"}},
}
ROWS = 180  # that `make_split` trains on. The library's weights sum to 1, which divides C by this.
PLAIN_BASES = {
    "stump": DecisionTreeClassifier(max_depth=1),
    "l2": LogisticRegression(C=10 * ROWS, tol=1e-10),
    "naive_bayes": GaussianNB(var_smoothing=1e-3),
    # With a large C the library's own rounds turn on the last digit of C.
    "soft rbf": SVC(**RBF | {"C": ROWS}),
}


def predict(settings, split):
    return FAMILY.batch([settings], [split])[0][0]


def probability(model, split):
    fitted = clone(model).fit(split.x_train, split.y_train)
    return pickle.loads(pickle.dumps(fitted)).predict_proba(split.x_test)[:, 1]


@pytest.mark.parametrize("rate", [1e-3, 0.1, 1.0])
@pytest.mark.parametrize("base", BASES)
def test_batch_is_the_built_model(base, rate, make_split):
    split, _ = make_split(seed=1)
    settings = BASES[base] | {"n_estimators": 50, "learning_rate": rate}
    expected = probability(FAMILY.build(settings, split.seed), split)
    assert predict(settings, split).score == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("base", PLAIN_BASES)
def test_every_stage_matches_the_plain_library(base, make_split):
    split, _ = make_split()
    plain = AdaBoostClassifier(PLAIN_BASES[base], n_estimators=30, learning_rate=0.1)
    stages = plain.set_params(random_state=0).fit(split.x_train, split.y_train)
    for rounds, expected in enumerate(stages.staged_predict_proba(split.x_test), start=1):
        score = predict(BASES[base] | {"n_estimators": rounds, "learning_rate": 0.1}, split).score
        assert score == pytest.approx(expected[:, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("base", "settings", "plain"),
    [
        ("logistic", {"C": 1, "l1_ratio": 0}, LogisticRegression(C=1, tol=1e-10)),
        ("svm", RBF | {"C": 1}, SVC(C=1, gamma=0.5)),
    ],
)
def test_the_first_round_is_the_base_at_its_own_c(base, settings, plain, make_split):
    split, answers = make_split()
    boosted = {"base": base, "base_settings": settings, "learning_rate": 0.1}
    first, all_rounds = (predict(boosted | {"n_estimators": n}, split).score for n in (1, 50))
    expected = plain.fit(split.x_train, split.y_train).predict(split.x_test)
    assert list(first > 0.5) == list(expected)
    assert roc_auc_score(answers, all_rounds) > 0.65


def test_only_the_thesiss_models_can_be_a_base():
    families = map(models.get_family, models.names())
    assert {family.features for family in families if family.reweighted} == {"prepared"}


def test_a_first_round_no_better_than_chance_gives_the_prior():
    split = Split(np.zeros((4, 1)), np.array([0, 1, 0, 1]), np.zeros((3, 1)), 0)
    settings = FAMILY.fixed | {"n_estimators": 50, "learning_rate": 1.0}
    prediction = predict(settings, split)
    assert prediction.unreached == 3
    assert prediction.score == pytest.approx(0.5)
    assert probability(FAMILY.build(settings, 0), split) == pytest.approx(0.5)


def test_a_perfect_first_round_is_the_whole_model():
    x = np.array([[0.0], [0.1], [0.9], [1.0]])
    split = Split(x, np.array([0, 0, 1, 1]), x, 0)
    settings = FAMILY.fixed | {"n_estimators": 50, "learning_rate": 0.1}
    expected = probability(AdaBoostClassifier(learning_rate=0.1), split)
    assert predict(settings, split).score == pytest.approx(expected)


def test_a_base_that_takes_no_weights_is_refused(make_split):
    settings = {"base": "knn", "base_settings": {}, "n_estimators": 50, "learning_rate": 1.0}
    with pytest.raises(InputError, match="cannot boost 'knn'"):
        predict(settings, make_split()[0])
