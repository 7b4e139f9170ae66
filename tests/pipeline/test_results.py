"""`ennui.load`: the stored tables, and winners that give the stored predictions again."""

import shutil
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.utils.validation import check_is_fitted

import ennui
from ennui import InputError
from ennui.core.params import read_yaml, write_yaml
from ennui.core.study import Study

MODELS = ["logistic", "tree", "label_spreading", "own_baseline"]


@pytest.fixture(scope="module")
def study(in_process):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(360, 4)), columns=list("abcd"))
    keys = {
        "person": [f"p{row // 24}" for row in range(len(x))],
        "time": pd.date_range("2024-01-01", periods=len(x), freq="9h"),
        "rating": 50 + 10 * (x["a"] + rng.normal(size=len(x))),
    }
    made = in_process(pd.DataFrame(keys).join(x), MODELS)
    params = read_yaml(made.root / "params.yaml")
    params["profiles"]["quick"].update(  # so that label_spreading trains on a sample
        quadratic_rows=100,
        folds={"rows": 3, "outer": 2, "inner": 2},
        search={"population": 4, "generations": 1, "distinct": 0},
    )
    write_yaml(made.root / "params.yaml", params)
    made = type(made)(made.root)
    made.stage("folds")
    made.prepare()
    made.fit()
    return ennui.load(made.root)


@pytest.mark.parametrize("fold", ["shuffled2", "ordered1", "outer1", "known"])
@pytest.mark.parametrize(
    ("name", "approach"),
    [
        ("logistic", 1),
        ("tree", 3),
        ("label_spreading", 2),
        ("own_baseline", None),
        ("selected", None),
    ],
)
def test_a_winner_fitted_on_the_stored_fold_gives_the_stored_predictions(
    study, name, approach, fold
):
    model, data = study.model(name, approach, fold=fold), study.prepared(name, approach, fold=fold)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    takes_people = "people" in signature(model.fit).parameters
    train, test = (
        {"people": p} if takes_people else {} for p in (data.people_train, data.people_test)
    )
    score = model.fit(data.X_train, data.y_train, **train).predict_proba(data.X_test, **test)[:, 1]

    stored = study.predictions.query("model == @name and fold == @fold")
    stored = stored[stored["approach"] == approach] if approach else stored
    assert list(stored["row"]) == list(data.X_test.index)
    assert list(stored["positive"]) == list(data.y_test)
    assert data.X_train.to_numpy().flags.c_contiguous  # as in the study, for the same rounding
    np.testing.assert_allclose(score, stored["score"], atol=1e-6)


def test_the_tables_agree_with_each_other(study):
    assert study.rows["person"].equals(study.folds["person"])
    selected = study.predictions.query("model == 'selected' and protocol == 'new_people'")
    aucs = [roc_auc_score(fold["positive"], fold["score"]) for _, fold in selected.groupby("fold")]
    score = study.scores.query(
        "model == 'selected' and protocol == 'new_people' and metric == 'auc'"
    )
    assert score["value"].item() == pytest.approx(np.mean(aucs), abs=1e-4)
    assert [list(test) for _, test in study.splits()] == list(
        selected.groupby("fold")["row"].agg(list)
    )

    keys = ["model", "approach", "scope"]
    tried = study.trials.groupby(keys, dropna=False).size()
    assert list(tried) == list(study.winners.sort_values(keys)["candidates"])
    assert study.winners.query("model == 'own_baseline'")["approach"].isna().all()


def test_a_fold_has_a_number_in_its_protocol(study):
    by_number = study.prepared("tree", 1, protocol="new_people", fold=1)
    pd.testing.assert_frame_equal(by_number.X_test, study.prepared("tree", 1, fold="outer1").X_test)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "logistik"}, "Did you mean 'logistic'"),
        ({"name": "tree", "approach": 4}, "no approach 4"),
        ({"name": "own_baseline", "approach": 1}, "no approach 1"),
        ({"protocol": "new"}, "It has thesis"),
        ({"protocol": "thesis", "fold": "outer0"}, "among shuffled0"),
    ],
)
def test_a_winner_that_is_not_there_is_refused(study, arguments, message):
    with pytest.raises(InputError, match=message):
        study.model(**arguments)


def test_a_missing_result_names_the_command(study, tmp_path):
    with pytest.raises(InputError, match="not a study"):
        ennui.load(tmp_path)
    shutil.copy(study.folder / "params.yaml", tmp_path)
    Study(tmp_path).save("table/rows", study.rows)
    unfinished = ennui.load(tmp_path)
    assert len(unfinished.rows) == 360
    for table in ("verdicts", "scores", "trials", "winners", "predictions"):
        with pytest.raises(InputError, match="ennui run --out"):
            getattr(unfinished, table)
