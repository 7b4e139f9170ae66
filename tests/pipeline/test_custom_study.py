"""A user's estimator, through a study's stages and into its chapter."""

import json

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ennui.core.params import read_yaml, write_yaml
from ennui.evaluation.folds import scopes

ENTRIES = {
    "knn": {  # under a family's name, and with a candidate that fails
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "space": {"n_neighbors": [25, 5000]},
    },
    "guess": {"estimator": "sklearn.dummy.DummyClassifier"},
}


def test_it_is_searched_selected_audited_and_shown(in_process, run_cells):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(300, 2)), columns=["signal", "noise"])
    keys = {
        "person": (x.index // 15).astype(str),
        "time": pd.NaT,
        "rating": 100 * (x["signal"] > 0),
    }
    x = x.mask(rng.random(x.shape) < 0.05)
    root = in_process(pd.DataFrame(keys).join(x), ["knn"])
    params = read_yaml(root.root / "params.yaml")
    params["models"] = ENTRIES
    write_yaml(root.root / "params.yaml", params)
    study = type(root)(root.root)
    study.fit()
    study.stage("audit")

    scope = scopes(study.load("folds"))[1]
    [fold], y = scope.tests["new_people"], study.load("folds")["positive"]
    plain = make_pipeline(
        SimpleImputer(strategy="median"), StandardScaler(), KNeighborsClassifier(25)
    ).fit(x.iloc[fold.train], y[fold.train])
    selected = study.load("selection/predictions").query("model == 'selected'")
    np.testing.assert_allclose(
        selected.loc[selected["scope"] == scope.name, "score"],
        plain.predict_proba(x.iloc[fold.test])[:, 1],
    )
    assert {found["model"] for found in study.load_json("audit/audit")["differences"]} == {*ENTRIES}
    failed = study.load("models/knn/failures")["settings"].map(json.loads)
    assert {settings["n_neighbors"] for settings in failed} == {5000}

    knn, guess = (run_cells("05_models/custom.ipynb", study.root, model=name) for name in ENTRIES)
    assert "# knn (KNeighborsClassifier)" in knn.text and "candidates failed" in knn.text
    assert "n_samples_fit" not in knn.text  # an error's message could quote a row
    assert "no genes" in guess.text and "only guessing" in guess.text
    for chapter in (knn, guess):
        assert chapter.variables["plain"]["difference"].tolist() == [0]
