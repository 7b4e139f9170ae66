"""A user's own estimators in a study."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from ennui import InputError, Integer, Real, models
from ennui.core.params import Folds, read_yaml, write_yaml
from ennui.evaluation.folds import assign, scopes
from ennui.evaluation.nested import Rows, search
from ennui.models.family import Split
from ennui.pipeline import parameters
from ennui.pipeline.model_option import parse
from ennui.search.genetic import Evolution

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 3)) * [1, 100, 1]
Y = (X[:, 0] + RNG.normal(size=200) > 0).astype(int)
X[RNG.random(X.shape) < 0.1] = np.nan
SPLIT = Split(X[:150], Y[:150], X[150:], seed=7, feature_names=["a", "b", "c"])
TABLE = pd.DataFrame(X, columns=list("abc")).assign(who=np.arange(200) // 10, mood=Y)


class Coin(ClassifierMixin, BaseEstimator):
    """Has only `predict` and no fitted attribute, is not seeded, and spoils its input."""

    def __init__(self, most_rows=1000):
        self.most_rows = most_rows

    def fit(self, x, y):
        if len(x) > self.most_rows:
            raise ValueError("too many rows")
        x[:], y[:] = 0, 0
        return self

    def predict(self, x):
        return np.random.randint(2, size=len(x))  # noqa: NPY002


def stored(model, folder):
    """The model as a stage reads it back from a study."""
    [chosen] = parse([model])
    write_yaml(folder / "params.yaml", chosen.entry)
    for path, content in chosen.files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content)
    return models.ModelSpec.read(chosen.name, read_yaml(folder / "params.yaml"), folder)


def predicted(model, folder, settings=None):
    [[prediction]] = stored(model, folder).family().batch([settings or {}], [SPLIT])
    assert prediction.error is None
    return prediction.score


def resolved(given, out=None):
    options = {"person": "who", "rating": "mood", "models": given}
    return parameters.resolve_params(out, TABLE, parameters.as_changes(options))[0]


def median():
    return SimpleImputer(strategy="median")


def by_name(*steps):
    return make_pipeline(
        *steps, make_column_transformer(("passthrough", ["a"])), LogisticRegression()
    )


@pytest.mark.parametrize(
    ("model", "reference"),
    [
        (LogisticRegression(C=0.1), [median(), StandardScaler(), LogisticRegression(C=0.1)]),
        (MultinomialNB(), [median(), MinMaxScaler(clip=True), MultinomialNB()]),
        (ExtraTreesClassifier(5), [ExtraTreesClassifier(5, random_state=7)]),
        (ExtraTreesClassifier(5, random_state=1), [ExtraTreesClassifier(5, random_state=1)]),
        (make_pipeline(KNeighborsClassifier()), [median(), KNeighborsClassifier()]),
        (make_pipeline(SimpleImputer(add_indicator=True), LogisticRegression()), None),
        (make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=5)), None),
        (by_name(), [by_name(median().set_output(transform="pandas"))]),
    ],
)
def test_gaps_are_filled_from_training_rows_unless_the_model_takes_them(model, reference, tmp_path):
    ours, x = predicted(model, tmp_path), TABLE[list("abc")]
    plain = make_pipeline(*reference or [model]).fit(x[:150], Y[:150])
    np.testing.assert_allclose(ours, plain.predict_proba(x[150:])[:, 1])


@pytest.mark.parametrize("model", [HistGradientBoostingClassifier(max_iter=5), SVC()])
def test_a_sensor_that_only_test_people_have_changes_nothing(model, tmp_path):
    x = np.column_stack([X, np.r_[np.full(150, np.nan), np.arange(50) * 1000]])
    family = stored(model, tmp_path).family()
    [[without, wider]] = family.batch([{}], [SPLIT, Split(x[:150], Y[:150], x[150:], seed=7)])
    np.testing.assert_allclose(wider.score, without.score)


def test_margins_keep_their_order_and_their_verdicts(tmp_path):
    score = predicted(SVC(), tmp_path)
    plain = make_pipeline(median(), StandardScaler(), SVC()).fit(X[:150], Y[:150])
    assert roc_auc_score(Y[150:], score) == roc_auc_score(Y[150:], plain.decision_function(X[150:]))
    np.testing.assert_array_equal(score > 0.5, plain.predict(X[150:]))


def test_a_careless_model_is_seeded_and_spoils_no_split(tmp_path):
    y = SPLIT.y_train.copy()
    first, second = (predicted(Coin(), tmp_path) for _ in range(2))
    assert set(first) == {0, 1} and (first == second).all()
    np.testing.assert_array_equal(SPLIT.y_train, y)


def test_options_that_are_objects_are_stored_by_label(tmp_path):
    model = make_pipeline(MinMaxScaler(), LogisticRegression())
    space = {"minmaxscaler": [StandardScaler(with_mean=False), "passthrough"]}
    family = stored((model, space), tmp_path).family()
    label, other = family.space(0, 0)["minmaxscaler"].options
    assert (label, other) == ("StandardScaler(with_mean=False)", "passthrough")
    assert (
        family.build(json.loads(json.dumps({"minmaxscaler": label})), 0)[-1][0].with_mean is False
    )


def test_what_yaml_can_hold_is_written_there():
    space = {"C": Real(1, 10, log=True), "degree": Integer(2, 3), "tol": np.array([0.1, 0.2])}
    given = [LogisticRegression(), "SVM", (SVC(gamma=2), space), SVC, XGBClassifier(max_depth=2)]
    assert resolved([*given, "sklearn.ensemble.ExtraTreesClassifier"])["models"] == {
        "logistic_regression": {"estimator": "sklearn.linear_model.LogisticRegression"},
        "svm": {"max_iter": 30000},
        "svc": {
            "estimator": "sklearn.svm.SVC",
            "settings": {"gamma": 2},
            "space": {
                "C": {"low": 1.0, "high": 10.0, "log": True},
                "degree": {"low": 2, "high": 3},
                "tol": [0.1, 0.2],
            },
        },
        "svc_2": {"estimator": "sklearn.svm.SVC"},
        "xgb_classifier": {"estimator": "xgboost.XGBClassifier", "settings": {"max_depth": 2}},
        "extra_trees_classifier": {"estimator": "sklearn.ensemble.ExtraTreesClassifier"},
    }


def test_a_study_keeps_a_model_that_is_only_named(tmp_path):
    params = resolved({"Mine": (SVC(), {"C": [1, 2]}), "adaboost": Coin(), "tree": "tree"})
    assert list(params["models"]) == ["Mine", "adaboost", "tree"]
    write_yaml(tmp_path / "params.yaml", params)
    assert resolved("Mine", tmp_path)["models"] == {"Mine": params["models"]["Mine"]}
    with pytest.raises(InputError, match=r"estimators/adaboost\.pkl is not in the study"):
        resolved(None, tmp_path)


SCRIPT = """
import sys
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from ennui.pipeline.model_option import parse
from helper import LEVEL, level

class Mine(ClassifierMixin, BaseEstimator):
    def fit(self, x, y): return self
    def predict(self, x): return [level() in {"high", "higher", "highest"}] * len(x)

sys.stdout.buffer.write(*parse([Mine()])[0].files.values())
"""


def test_a_scripts_class_is_stored_whole_and_in_the_same_bytes_each_time(tmp_path):
    (tmp_path / "helper.py").write_text("LEVEL = 'high'\ndef level(): return LEVEL")

    def run(text):
        (tmp_path / "script.py").write_text(text)
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.run(command, capture_output=True, check=True).stdout

    assert (content := run(SCRIPT)) == run("\n\n" + SCRIPT)
    assert pickle.loads(content)[0].predict([0]) == [True]


def test_a_module_may_lie_in_the_studys_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    source = tmp_path / "beside_the_study.py"
    source.write_text("from sklearn.svm import SVC\nclass Mine(SVC): pass")
    entry = {"estimator": "beside_the_study.Mine", "settings": {"C": 3}}
    spec = models.ModelSpec.read("mine", entry, tmp_path)
    assert source in models.estimator_sources(entry, tmp_path)
    assert models.build_estimator("mine", entry, {"degree": 2}, 5, tmp_path)[-1].random_state == 5
    del sys.modules["beside_the_study"]  # as on a worker
    assert spec.family().build({}, 0)[-1].C == 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("logistc", "Did you mean 'logistic'"),
        ("sklearn.ensembel.ExtraTreesClassifier", "No module named 'sklearn.ensembel'"),
        ("sklearn.ensemble.ExtraTreeClassifiers", "Did you mean 'ExtraTreesClassifier'"),
        ("pathlib.Path", "not the class of a scikit-learn estimator"),
        ("sklearn.ensemble.VotingClassifier", "Cannot make a VotingClassifier"),
        ("sklearn.linear_model.Ridge", "Ridge is a regressor"),
        ([make_pipeline(StandardScaler(), Ridge())], "regressor"),
        ([KMeans()], "clusterer"),
        ([StandardScaler()], "not a classifier"),
        ([3], "3 is not a family's name"),
        ([(SVC(), {"c": [1]})], "no setting 'c'"),
        ([("svm", {"C": [1]})], "own space"),
        ({"a": {"estimator": "sklearn.svm.SVC", "settings": {"gama": 1}}}, "mean 'gamma'"),
        ({"a": {"estimator": "sklearn.svm.SVC", "spaces": {}}}, "mean 'space'"),
        ({"a": {"estimator": "sklearn.svm.SVC", "space": {"C": {"low": 1}}}}, "low and high"),
        ({"svm": {"C": 1}}, "svm has no setting 'C'"),
        ({"my model": SVC()}, "cannot be called"),
        ({"../up": SVC()}, "cannot be called"),
        ({"audit": SVC()}, "reserved"),
        ({"selected": SVC()}, "reserved"),
        ({"a": SVC(), "A": SVC()}, "letter case"),
    ],
)
def test_mistakes_are_refused_before_any_work(given, message):
    with pytest.raises(InputError, match=message):
        resolved(given)


def test_failures_are_survived_and_recorded(tmp_path):
    table = pd.DataFrame({"person": TABLE["who"], "rating": Y, "time": pd.NaT})
    scope = scopes(assign(table, 0.5, Folds(rows=2, outer=2, inner=2), seed=0))[1]
    family, rows = stored(Coin(), tmp_path).family(), Rows(pd.DataFrame(X), Y, 0)

    def outcome(*most_rows):
        space = stored((Coin(), {"most_rows": most_rows}), tmp_path).family().space
        return search(replace(family, space=space), {}, rows, scope, Evolution(4, 2, distinct=2))

    some = outcome(1, 1000)
    assert (some.tuned.best.settings, len(some.tuned.errors), some.errors) == (
        {"most_rows": 1000},
        1,
        {},
    )
    [[outer]] = scope.tests.values()
    inner_only = outcome(len(outer.train) - 1)
    assert inner_only.errors == {outer.name: "ValueError: too many rows"}
    assert set(inner_only.predictions["score"]) == {Y[outer.train].mean()}
    with pytest.raises(InputError, match=r"No candidate of coin .* too many rows"):
        outcome(1)


def test_a_winner_without_probabilities_gives_the_searchs_scores(tmp_path):
    entry, split = {"estimator": "sklearn.svm.SVC"}, Split(X[:150], Y[:150], X[150:], 0)
    [[searched]] = models.ModelSpec.read("svc", entry, tmp_path).family().batch([{}], [split])
    winner = clone(models.build_estimator("svc", entry, {})).fit(X[:150], Y[:150])
    np.testing.assert_array_equal(winner.predict_proba(X[150:])[:, 1], searched.score)
