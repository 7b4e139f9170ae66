"""Each model's chapter builds its winner with a plain library, and gets the pipeline's AUC."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ennui import models
from ennui.core.params import read_yaml, write_yaml
from ennui.models.neural import ann
from ennui.models.space import Choice
from ennui.report.model import agreement, compare

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks" / "05_models").glob("*.ipynb"))
OWN = {"estimator": "sklearn.ensemble.ExtraTreesClassifier", "space": {"n_estimators": [5]}}
PEOPLE, ANSWERS = 20, 12
# So short a search would find no network that learns, and any AUC would be within its spread.
NETWORK = {
    "layers": Choice(2),
    "nodes": Choice([32, 16]),
    "dropouts": Choice([True, False]),
    "dropout_values": Choice([0.3, 0.3]),
    "optimizer": Choice("Adam"),
    "learning_rate": Choice(0.01),
}


@pytest.fixture(scope="module")
def study(in_process):
    rng, rows = np.random.default_rng(0), PEOPLE * ANSWERS
    x = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    rating = 50 + 15 * (x["a"] + x["b"] + x["c"] + rng.normal(size=rows))
    x["c"] = x["c"].mask(rng.random(rows) < 0.1)
    keys = {"person": (x.index // ANSWERS).astype(str), "time": pd.NaT, "rating": rating}
    families = [name for name in models.names() if name != "adaboost"]
    made = in_process(pd.DataFrame(keys).join(x), families, ["adaboost"])

    params = read_yaml(made.root / "params.yaml")
    params["models"]["own"] = OWN
    params["profiles"]["quick"].update(
        folds={"rows": 2, "outer": 2, "inner": 2},
        search={"population": 4, "generations": 1, "distinct": 0},
    )
    write_yaml(made.root / "params.yaml", params)
    study = type(made)(made.root)
    study.stage("folds")
    study.prepare()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ann, "FAMILY", replace(ann.FAMILY, space=lambda rows, features: NETWORK))
        study.fit()
    return study


def test_every_family_has_a_chapter():
    assert {path.stem for path in NOTEBOOKS} == {*models.names(), "custom"}


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_plain_model_scores_as_the_pipelines(notebook, study, run_cells):
    parameters = {"model": "own"} if notebook.stem == "custom" else {}
    chapter = run_cells(f"05_models/{notebook.name}", study.root, **parameters)
    plain = chapter.variables["plain"]

    assert (chapter.out / "tables" / "plain.csv").exists()
    assert (plain["pipeline's AUC"] != 0.5).any(), "a constant model would match any other"
    if "spread over seeds" in plain:
        overall = plain.iloc[-1]
        assert abs(overall["difference"]) <= overall["spread over seeds"]
    else:
        assert (plain["difference"] == 0).all()


def two_perfect_folds(people):
    """Predictions with an AUC of 1: a fold of ten people, and one of `people`."""
    person = np.repeat(range(10 + people), 2)
    rows = pd.DataFrame({"person": person, "scope": np.where(person < 10, "outer0", "outer1")})
    return rows.assign(positive=rows.index % 2, score=rows.index % 2)


@pytest.mark.parametrize(
    ("auc", "said"),
    [
        ({"outer0": 1.0, "outer1": 1.0}, "has the pipeline's AUC"),
        ({"outer0": 1.0, "outer1": 0.9}, "differs from the pipeline by up to 0.100"),
        ({("outer0", 0): 0.9, ("outer0", 1): 1.0}, "within the spread"),
        ({("outer0", 0): 0.6, ("outer0", 1): 0.601}, "outside the spread"),
    ],
)
def test_the_sentence_follows_the_comparison(auc, said):
    assert said in agreement(compare(auc, two_perfect_folds(5)), "it")


def test_no_auc_of_a_fold_with_few_people_can_be_worked_out():
    plain = compare({"outer0": 1.0, "outer1": 1.0}, two_perfect_folds(1))
    assert plain[["plain AUC", "pipeline's AUC"]].dropna(how="all").index.tolist() == ["mean"]
    assert "withheld" in agreement(plain, "it")
