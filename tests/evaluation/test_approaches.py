import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler

from ennui.core.params import Folds, Imputation, Selection
from ennui.evaluation.approaches import imputation
from ennui.evaluation.approaches.scaling import as_prepared, clip_outliers
from ennui.evaluation.approaches.selection import keep, rank, units
from ennui.evaluation.folds import assign, scopes
from ennui.evaluation.nested import Rows

BUDGET = Imputation(candidates=4, total_candidates=20, rows=150, columns=30)
PERSON, TRAIN = np.arange(300) // 15, np.arange(240)


def noise(columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(300, columns))).add_prefix("x")


def test_approach_1_scales_with_the_code_left_in():
    x = noise(4).mask(noise(4, seed=1) > 1)
    coded = x.fillna(-999)
    expected = MinMaxScaler(clip=True).fit(coded.iloc[TRAIN]).transform(coded)
    assert as_prepared(x, TRAIN, -999).to_numpy() == pytest.approx(expected)


def test_outliers_move_to_the_training_fences_and_rare_flags_stay():
    x = pd.DataFrame(
        {"level": [1, 2, 3, 4, 5, 100, -100, np.nan], "flag": [0, 0, 0, 0, 1, 1, 0, 0]}
    )
    clipped = clip_outliers(x, np.arange(5), fence=3)
    np.testing.assert_array_equal(clipped["level"], [1, 2, 3, 4, 5, 10, -4, np.nan])
    assert clipped["flag"].tolist() == x["flag"].tolist()


def test_a_sensor_that_others_determine_is_recovered_for_people_who_lack_it():
    x = noise(3)
    truth, lacking = 1000 + 50 * x["x0"], PERSON % 4 == 0
    x["sensor"], x["twin"] = truth.mask(lacking), (2 * truth).mask(lacking)
    filled, trials = imputation.impute(x, PERSON, TRAIN, BUDGET, seed=0)
    assert (filled["sensor"] - truth)[lacking].std() < 0.3 * truth.std()
    assert filled["sensor"][~lacking].equals(truth[~lacking])
    tried = trials[trials["feature"] == "sensor"]
    assert set(tried["regressor"]) == {"tree", "knn", "svm"}
    assert tried.loc[tried["chosen"], "rmse"].item() == tried["rmse"].min()


def test_the_number_of_fits_does_not_grow_with_hundreds_of_incomplete_columns(monkeypatch):
    fits, original = [], imputation.Sensor.predict

    def counted(sensor, *arguments):
        fits.append(sensor.x.shape)
        return original(sensor, *arguments)

    monkeypatch.setattr(imputation.Sensor, "predict", counted)
    x = noise(500).mask(noise(500, seed=1) > 1.6)
    filled, _ = imputation.impute(x, PERSON, TRAIN, BUDGET, seed=0)
    assert filled.notna().all(axis=None)
    assert len(fits) == BUDGET.columns * (3 * 3 + 1)
    assert max(fits) == (BUDGET.rows, 42)


@pytest.mark.parametrize("number", [0, 1], ids=["all rows", "an outer fold"])
def test_selection_keeps_the_planted_feature_in_every_fold(number):
    x = noise(12)
    table = pd.DataFrame({"person": PERSON, "rating": x["x7"] + noise(1, seed=1)["x0"] / 2})
    assigned = assign(table.assign(time=pd.NaT), 0, Folds(rows=3, outer=3, inner=3), seed=0)
    scope, rows = scopes(assigned)[number], Rows(x, assigned["positive"].to_numpy(int), seed=0)
    budget = Selection(candidates=2, rounds=100)
    kept = keep(scope, [rank(rows, scope, *unit, budget) for unit in units(scope, rows.y, 0)], 1)
    for fold in scope.folds:
        names = kept.loc[kept["kept"] & (kept["fold"] == fold.name), "feature"].tolist()
        assert "x7" in names
        assert len(names) <= 3
