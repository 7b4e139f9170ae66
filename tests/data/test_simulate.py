from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

from ennui.core.errors import InputError
from ennui.data.boredomapp import read_boredomapp, read_export
from ennui.data.clean import clean
from ennui.data.simulate import simulate
from ennui.data.table import features

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="module")
def cohort():
    return simulate()


def test_the_embedded_export_is_the_generators(cohort, tmp_path):
    cohort.write(tmp_path / "export.json")
    written = (tmp_path / "export.json").read_bytes()
    assert written == (DATA / "boredomapp.json").read_bytes()
    assert len(written) < 2_000_000
    assert max(line.count(b'"answer"') for line in written.splitlines()) == 1


def test_the_file_cleans_to_the_same_table(cohort):
    from_disk = clean(read_boredomapp(DATA / "boredomapp.json")).table
    pd.testing.assert_frame_equal(from_disk, cohort.table())


@pytest.mark.parametrize(
    ("seed", "person", "moment"), [(0, 1, 1), (1, 0, 0), (2, 3, 0), (3, 0, 3), (4, 50, 50)]
)
def test_every_cohort_has_the_thesis_counts(seed, person, moment):
    table = simulate(seed, person, moment).table()
    assert features(table).shape == (1503, 42)
    assert table.person.nunique() == 66
    assert table.time.between("2019-11-01", "2020-03-01").all()
    assert table.rating.between(0, 100).all()
    for cuts, counts in [([50], [758, 745]), ([46], [755, 748]), ([34, 67], [699, 389, 415])]:
        assert np.bincount(np.digitize(table.rating, cuts)).tolist() == counts


def test_the_table_resembles_the_published_one(cohort):
    published = pd.read_csv(DATA / "published" / "features.csv", index_col="feature")
    table = cohort.table()
    raw = features(table).fillna(-999)
    scaled = (raw - raw.min()) / (raw.max() - raw.min())
    assert set(scaled) == set(published.index) - {"rating"}
    for statistic in ["mean", "std"]:
        assert (scaled.agg(statistic) - published[statistic]).abs().max() < 0.12
        assert abs(table.rating.agg(statistic) - published[statistic]["rating"]) < 0.5


def test_people_are_unequally_active_and_the_app_rests(cohort):
    people = cohort.table().groupby("person")
    assert people.size().max() > 10 * people.size().median()
    assert people.time.diff().min() >= pd.Timedelta(minutes=35)


def test_a_phone_lacks_a_sensor_always_or_never(cohort):
    table = cohort.table()
    assert set(table.pressure.isna().groupby(table.person).mean()) == {0, 1}


def test_broken_records_are_of_several_kinds(cohort):
    entries = [r.count for r in read_export(cohort.export).removals if r.kind == "entry"]
    assert len(entries) == 6
    assert sum(map(len, cohort.export["Entries"].values())) == 1503 + sum(entries)


def test_strengths_change_only_the_answers(cohort):
    noise, default = simulate(0, 0, 0).table(), cohort.table()
    pd.testing.assert_frame_equal(noise.drop(columns="rating"), default.drop(columns="rating"))
    assert not noise.rating.equals(default.rating)


def test_features_identify_people(cohort):
    table = cohort.table()
    forest, folds = ExtraTreesClassifier(30, random_state=0), KFold(3, shuffle=True, random_state=0)
    accuracy = cross_val_score(forest, features(table).fillna(-999), table.person, cv=folds).mean()
    assert accuracy > 3 * table.person.value_counts(normalize=True).max()


def test_true_probabilities_are_calibrated():
    cohorts = [simulate(seed) for seed in range(8)]
    chance = pd.Series(np.concatenate([each.probability for each in cohorts]))
    bored = pd.Series(np.concatenate([each.table().rating >= 50 for each in cohorts]))
    decile = pd.qcut(chance, 10)
    error = (bored - chance).groupby(decile).sum()
    deviation = np.sqrt((chance * (1 - chance)).groupby(decile).sum())
    assert (error.abs() < 3 * deviation).all()
    assert chance.std() > 0.2


def test_without_effects_every_row_has_the_same_chance():
    assert simulate(1, 0, 0).probability == pytest.approx(745 / 1503)


def test_the_person_effect_is_one_number_a_person():
    cohort = simulate(1, 1, 0)
    chance = pd.Series(cohort.probability).groupby(cohort.table().person)
    assert (chance.nunique() == 1).all()
    assert chance.first().nunique() == 66


def test_the_moment_effect_carries_to_other_people():
    def causes(table):
        counts = np.log1p(table[["current_notifications", "screen_activations"]])
        return counts.assign(late=(table.first_hour - 5) % 24)

    seen, new = simulate(1, 0, 1).table(), simulate(2, 0, 1)
    model = LinearRegression().fit(causes(seen), seen.rating)
    assert np.sign(model.coef_).tolist() == [-1, 1, 1]
    assert np.corrcoef(model.predict(causes(new.table())), new.probability)[0, 1] > 0.95


@pytest.mark.parametrize("arguments", [(-1, 1, 1), (0, -1, 1), (0, 1, np.nan), (0, np.inf, 1)])
def test_impossible_parameters_are_refused(arguments):
    with pytest.raises(InputError, match="0 or more"):
        simulate(*arguments)
