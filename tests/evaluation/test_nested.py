import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from ennui.core.params import Folds
from ennui.evaluation.folds import assign, scopes
from ennui.evaluation.nested import Rows, search
from ennui.models.family import Family, Prediction, one_by_one
from ennui.models.space import Choice
from ennui.search.genetic import Evolution


def test_the_threshold_carries_over_when_each_fit_has_its_own_offset():
    def damped(settings, split):
        return Prediction(np.random.default_rng(split.seed).random() + 1e-4 * split.x_test[:, 0])

    space = {"idle": Choice(0)}
    family = Family("damped", "Damped", "supervised", lambda *_: space, None, one_by_one(damped))
    x = pd.DataFrame({"level": np.random.default_rng(0).random(1000)})
    table = pd.DataFrame({"person": x.index // 20, "rating": x["level"], "time": pd.NaT})
    assigned = assign(table, 0.7, Folds(rows=2, outer=5, inner=3), seed=0)
    rows = Rows(x, assigned["positive"].to_numpy(int), seed=0)
    for scope in scopes(assigned)[1:]:
        tested = search(family, {}, rows, scope, Evolution(4, 1)).predictions
        assert balanced_accuracy_score(rows.y[tested["row"]], tested["predicted"]) > 0.95
