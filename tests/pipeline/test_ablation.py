"""The leakage ablation's step "prepared" must not depend on the answers that it is tested on."""

import numpy as np
import pandas as pd
import pytest

from ennui.core.params import read_yaml, write_yaml
from ennui.evaluation.folds import scopes
from ennui.pipeline.stages import ablation


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(240, 20))).add_prefix("x")
    rating = 100.0 * (x["x0"] + 2 * rng.normal(size=240) > 0)
    return x.assign(person=(x.index // 8).astype(str), time=pd.NaT, rating=rating)


def walked(study):
    """Each unshuffled fold's scores, with one search to pick from, so that only tuning varies."""
    study.prepare()
    study.fit()
    study.save("selection/winners", study.load("selection/winners").query("approach == 3"))
    scope = scopes(study.load("folds"))[0]
    tasks = ablation.tasks(study, scope)[len(scope.inner) :]
    return [function(*arguments)["prepared"] for function, *arguments in tasks]


def test_an_unshuffled_fold_is_tuned_without_its_test_rows(in_process, table):
    def study():
        made = in_process(table, ["logistic"])
        params = read_yaml(made.root / "params.yaml")
        # One random generation, so that both studies try the same candidates.
        params["profiles"]["quick"]["search"].update(population=12, generations=1)
        params["profiles"]["quick"]["selection"].update(candidates=5)
        write_yaml(made.root / "params.yaml", params)
        return type(made)(made.root)

    original = study()
    before, assigned = walked(original), original.load("folds")
    for fold, scores in enumerate(before):
        altered, tested = study(), assigned["ordered"] == fold
        altered.save("folds", assigned.assign(positive=assigned["positive"] ^ tested))
        after = walked(altered)
        np.testing.assert_array_equal(after[fold], scores)
        assert not np.array_equal(after[fold - 1], before[fold - 1])
