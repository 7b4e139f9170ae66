"""`ennui.evaluate` and `ennui evaluate`: the user's rows, ids, groups and estimators."""

import json
import pickle
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import ennui
from ennui.core.params import read_yaml, write_yaml
from ennui.data.groups import resolve_groups
from ennui.evaluation.verdict.estimators import above_median, adapt
from ennui.evaluation.verdict.reading import evaluate_reading
from ennui.pipeline import model_option, parameters
from ennui.pipeline.files import TEMPLATE

COLUMNS = {"person": "who", "rating": "calm", "time": "at"}
OPTIONS = {"groups": {"moving": "Steps", "rest": ["light", "place"]}, "rivals": "noise", "seed": 3}


def answers():
    rng, rows = np.random.default_rng(0), 240
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["steps", "light", "noise"])
    return table.assign(
        who=987_000 + rng.permutation(rows) % 12,
        at=pd.date_range("2024-03-04", periods=rows, freq="5h"),
        place=rng.choice(["home", "work", "bus"], rows),
        calm=np.clip(np.rint(4 + 1.5 * table["steps"] + rng.normal(size=rows)), 1, 7),
    ).set_axis([f"r{number // 2}" for number in range(rows)])


def untidy():
    table = answers()
    table.iloc[[0, 17], table.columns.get_loc("calm")] = [np.nan, 99]
    return table


def read(table, **options):
    return parameters.read_without_study(table, parameters.as_changes(options)).reading


@pytest.fixture(scope="module")
def result():
    models = [Ridge(), "svm", LogisticRegression()]
    return ennui.evaluate(untidy(), **COLUMNS, **OPTIONS, scale=(1, 7), models=models)


def test_a_planted_effect_is_found_in_its_group(result):
    assert list(result.verdicts["answer"]) == ["yes"] * 4
    alone = result.groups.query("measure == 'alone'").set_index("group")
    assert alone["features"].to_dict() == {"moving": 1, "rest": 4}
    assert alone.loc["moving", "low"] > alone.loc["rest", "high"]
    assert {"ridge", "logistic_regression"} < set(result.scores["model"])
    assert list(result.scores.columns[8:10]) == ["people", "data"]
    assert result.power(5, 2) < result.power(50, 20) <= 1


def test_predictions_and_people_have_the_users_own_keys(result):
    kept = untidy().query("calm <= 7")
    assert result.predictions.index.equals(kept.index)
    assert list(result.predictions["person"]) == list(kept["who"])
    assert list(result.predictions["rating"]) == list(kept["calm"])
    assert result.people["answers"].to_dict() == kept["who"].value_counts().to_dict()


def test_what_is_shown_names_nobody(result):
    for shown in (repr(result), result._repr_markdown_(), result.methods, result.results):
        assert "calm" in shown and "9870" not in shown and "anon" not in shown
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_figures_leave_the_users_settings_alone(result):
    plt.get_backend()
    before = dict(plt.rcParams)
    figure, (_, own) = result.plot(), plt.subplots()
    assert len(figure.axes) == 5 and result.plot_people(own, each=True) is own
    assert dict(plt.rcParams) == before
    plt.close("all")


def test_a_study_gives_the_same_verdicts(result, tmp_path):
    options = COLUMNS | OPTIONS | {"scale": (1, 7)}
    changes = parameters.as_changes(options | {"models": [Ridge(), "svm", LogisticRegression()]})
    _, summary = parameters.resolve_params(None, untidy(), changes)
    params = summary.params
    assert params.all_models == ["svm", "logistic_regression"]
    findings = evaluate_reading(
        summary.reading,
        groups=params.verdict.groups,
        rivals=params.verdict.rivals,
        estimators=model_option.custom_estimators(params, tmp_path),
        seed=params.seed,
        jobs=1,
    )
    pd.testing.assert_frame_equal(findings.verdicts, result.verdicts)


def test_an_older_study_gains_the_section_and_new_groups_replace_the_old(tmp_path):
    params = read_yaml(TEMPLATE / "params.yaml")
    del params["verdict"]
    for groups in (["a=steps", "a=light"], ["b=place"], None):
        write_yaml(tmp_path / "params.yaml", params)
        changes = parameters.as_changes(COLUMNS | {"groups": groups})
        params, _ = parameters.resolve_params(tmp_path, answers(), changes)
        assert params["verdict"]["groups"] in ({"a": ["steps", "light"]}, {"b": ["place"]})
    assert list(params["verdict"]["groups"]) == ["b"]


PROGRAM = """
import sys
from ennui.cli import app
app(sys.argv[1:], standalone_mode=False)
assert not {"dvc", "tensorflow", "keras", "matplotlib"} & set(sys.modules)
"""


def test_the_command_prints_only_json_and_needs_no_study(tmp_path):
    table = answers().drop(columns="at").assign(mood=lambda t: t["calm"] + t["noise"].round())
    table.to_csv(tmp_path / "t.csv", index=False)
    words = "evaluate t.csv --person who --rating calm --threshold 99 --json --models "
    words += "svm,sklearn.linear_model.Ridge"
    command = [sys.executable, "-c", PROGRAM, *words.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    found = json.loads(done.stdout, parse_constant=pytest.fail)
    assert [row["value"] is None for row in found["verdicts"]] == [False, False, True, True]
    assert found["verdicts"][0]["question"] == "new_people" and "mood" in found["self_reported"]
    assert '"9870' not in done.stdout and "anon" not in done.stdout
    assert all(said in done.stderr for said in ("Beware", "svm, the threshold", "15/15"))
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_each_row_keeps_its_place_in_a_file_and_in_long_and_wide_tables(tmp_path):
    table = untidy().reset_index(drop=True)
    (path := tmp_path / "t.csv").write_text("A title\n" + table.to_csv(index=False))
    assert list(read(path, **COLUMNS, scale=(1, 7)).places) == list(table.query("calm <= 7").index)
    long = answers().assign(item=["calm", "tense"] * 120)
    assert list(read(long, **COLUMNS, item="item=tense").places) == list(range(1, 240, 2))
    wide = pd.DataFrame(
        {"who": [*"abc"], "calm_1": [1, None, 3], "calm_2": [2, 3, 1], "x_1": 1.5, "x_2": 2.5}
    )
    assert list(read(wide, person="who", rating="calm", wide=True).places) == [0, 0, 1, 2, 2]


def test_streams_are_groups_unless_there_is_only_one():
    names = {"steps": "move.steps", "light": "room.light", "noise": "room.noise", "place": "pm2.5"}
    reading = read(answers().rename(columns=names), **COLUMNS)
    streams = {"move": ["move.steps"], "room": ["room.light", "room.noise"]}
    assert resolve_groups(reading, {}, []) == (streams, [])
    assert resolve_groups(reading, {}, ["move.*"]) == ({}, ["move.steps"])


class Careless(RegressorMixin, BaseEstimator):
    def __init__(self, gives=None):
        self.gives = gives

    def fit(self, X, y):
        assert list(X)[:2] == ["steps", "light"] and X.notna().all(axis=None)
        return self

    def predict(self, X):
        return np.random.rand(len(X)) if self.gives is None else self.gives  # noqa: NPY002


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": {"a": "stesp"}}, "Did you mean 'steps'"),
        ({"groups": ["steps"]}, "needs a name and a pattern"),
        ({"groups": {"a": "steps"}, "rivals": "s*"}, "no feature that is not a rival"),
        ({"groups": dict.fromkeys(range(51), "steps")}, "the limit is 50"),
        ({"rivals": "light", "drop": "light"}, "left out: dropped on request"),
        ({"rivals": "*"}, "no sensor to judge"),
        ({"models": {"linear": Ridge()}}, "cannot be called 'linear'"),
        ({"models": "logistc"}, "Did you mean 'logistic'"),
        ({"models": [KMeans()]}, "clusterer"),
        ({"models": [Ridge(alpha=-1)]}, "The model ridge failed .*alpha"),
    ],
)
def test_a_mistake_gets_one_clear_error(options, message):
    with pytest.raises(ennui.InputError, match=message):
        ennui.evaluate(answers(), **COLUMNS, **options)


X, Y = answers()[["steps", "light"]], answers()["calm"].to_numpy()


def test_a_regressor_is_imputed_scaled_and_seeded_and_is_itself_left_alone():
    gappy, own = X.mask(X > 1).assign(empty=np.nan), Ridge()
    filled = gappy.fillna(gappy.median()).fillna(0)
    expected = make_pipeline(StandardScaler(), Ridge()).fit(filled, Y).predict(filled)
    assert adapt("a", own, 0)(gappy, Y, gappy) == pytest.approx(expected)
    assert not hasattr(own, "coef_")
    for model in (Careless(), ExtraTreesRegressor(3, max_depth=2)):
        fit, other = adapt("a", model, 0), adapt("a", model, 1)
        first, again, reseeded = (list(each(gappy, Y, gappy)) for each in (fit, fit, other))
        assert first == again != reseeded
    with pytest.raises(ennui.InputError, match="predicts NaN"):
        adapt("a", Careless([np.nan]), 0)(X, Y, X.head(1))


def test_a_classifier_predicts_on_the_ratings_scale():
    high = Y > 4
    chance = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, high).predict_proba(X)
    predicted = adapt("a", LogisticRegression(), 0)(X, np.where(high, 20.0, 10.0), X)
    assert predicted == pytest.approx(10 + 10 * chance[:, 1])
    assert np.corrcoef(adapt("a", LinearSVC(), 0)(X, Y, X), Y)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("y", "high"), [([0, 1, 1, 1], 3), ([0, 0, 0, 1], 1), ([1, 1, 1, 4, 4, 4, 4, 5], 5)]
)
def test_ties_at_the_median_leave_two_classes(y, high):
    assert above_median(np.array(y)).sum() == high
