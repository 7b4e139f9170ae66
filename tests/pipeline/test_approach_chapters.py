"""The approach chapters redo one fold with plain libraries, and must get what the stages stored."""

import numpy as np
import pandas as pd
import pytest

from ennui.report import approach


def awkward_table():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(15), 12)
    steps, rows = rng.normal(size=len(person)), len(person)
    return pd.DataFrame(
        {
            "person": person.astype(str),
            "time": pd.NaT,
            "rating": 50 + 15 * (steps + rng.normal(size=rows)),
            "steps [<1 km]": steps,
            "light": np.where(person % 4 == 0, np.nan, 300 + 50 * steps + rng.normal(size=rows)),
            "calls": rng.standard_cauchy(rows),
            "rare_flag": (rng.random(rows) < 0.1).astype(float),
            "seldom_known": np.where(rng.random(rows) < 0.08, rng.random(rows), np.nan),
            # Whoever is held out, their column is constant in training.
            **{f"only_{n}": np.where(person == n, rng.random(rows), 0) for n in range(15)},
        }
    )


@pytest.fixture(scope="module")
def prepared(in_process):
    def make(table):
        study = in_process(table, ["logistic"])
        study.prepare()
        return study.root

    return make


@pytest.fixture(scope="module")
def study(prepared):
    return prepared(awkward_table())


def test_plain_scaling_equals_the_stage(study, run_cells):
    found = run_cells("04_approach_1.ipynb", study).variables
    np.testing.assert_allclose(found["scaled"], found["stored"], atol=1e-12)
    assert found["moved"].any()
    assert found["room"]["seldom known"] < 0.01


def test_a_plain_fence_and_imputer_equal_the_stage(study, run_cells):
    found = run_cells("04_approach_2.ipynb", study).variables
    assert found["ours"].tolist() == found["theirs"].tolist()
    assert found["ours"]["calls"] > 0 == found["ours"]["rare_flag"]
    (_, readings, same_readings), (_, medians, same_medians), _ = found["agreement"].to_numpy()
    assert readings == same_readings
    assert medians == same_medians > 0

    # The light follows the steps, so both regressors must find the same gaps' values.
    gaps = found["X"]["light"].isna()
    stored = found["study"].result("approaches/2/outer0")["light"]
    assert found["rmse"].min() < found["rmse"]["median"] / 2
    assert found["scaled"]["light"][gaps].corr(stored[gaps]) > 0.5


def test_plain_selection_equals_the_stage(study, run_cells):
    found = run_cells("04_approach_3.ipynb", study).variables
    np.testing.assert_allclose(found["importance"], found["stored"]["importance"])
    assert found["kept"].tolist() == found["stored"]["kept"].tolist()
    assert 0 < found["kept"].sum() < len(found["kept"])
    leaky, fair = found["auc"].mean()
    assert leaky > 0.65
    assert fair == pytest.approx(0.5, abs=0.08)


def test_one_feature_without_gaps(prepared, run_cells):
    study = prepared(awkward_table().iloc[:, :4])
    text = " ".join(run_cells(f"04_approach_{n}.ipynb", study).text for n in (1, 2))
    assert "This table has no gaps" in text
    assert "fitted no regressor" in text


def test_stored_and_published_settings_read_alike():
    stored = '{"C": 0.5, "degree": 6, "gamma": 0.1, "kernel": "rbf"}'
    published = "kernel=rbf degree=6 C=0.5 gamma=0.1"
    trials = pd.DataFrame({"regressor": "svm", "settings": [stored, published]})
    assert set(approach.in_words(trials)["settings"]) == {"C 0.5, gamma 0.1, kernel rbf"}
