"""Planted truths, and changes that must not matter, through the real stages."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from ennui import models
from ennui.data.simulate import simulate
from ennui.data.table import features
from ennui.evaluation.folds import scopes
from ennui.pipeline.stages.prepared import load_rows
from ennui.report.evidence import ablation_steps


def fitted(in_process, table, *families, **options):
    study = in_process(table, *families, **options)
    study.prepare()
    study.fit()
    return study


def auc_of(study, model):
    scores = pd.read_csv(study.reports / "scores.csv")
    return scores.query("model == @model and metric == 'auc'").set_index("protocol")


@pytest.fixture(scope="module")
def original(in_process):
    table = simulate().table().iloc[::3].reset_index(drop=True)
    return fitted(
        in_process,
        table,
        ["logistic", "tree", "kmeans", "own_baseline"],
        ["adaboost"],
    )


@pytest.mark.parametrize("changed", ["labels", "features"])
def test_a_held_out_person_changes_nothing_fitted_without_them(in_process, original, changed):
    table, assigned = original.load("table/rows"), original.load("folds")
    person = assigned.loc[assigned["outer"] == 0, "person"].mode()[0]
    theirs = (table["person"] == person).to_numpy()
    if changed == "labels":
        table.loc[theirs, "rating"] = 99 - table["rating"]
        assigned.loc[theirs, "positive"] = ~assigned["positive"]
    else:
        rng, names = np.random.default_rng(0), features(table).columns
        wild = rng.normal(0, 1e4, (theirs.sum(), len(names)))
        table.loc[theirs, names] = np.where(rng.random(wild.shape) < 0.3, np.nan, wild)
    altered = in_process(table, original.params.models, original.params.boosters)
    altered.save("folds", assigned)
    altered.prepare()
    altered.fit()

    def same(name, view=lambda table: table):
        return view(original.load(name)).equals(view(altered.load(name)))

    def outer0(table):
        return table[table["scope"] == "outer0"].reset_index(drop=True).astype(str)

    def other_people(predictions):
        return outer0(predictions[~theirs[predictions["row"]]])

    for approach in (1, 2):
        assert same(f"approaches/{approach}/outer0", lambda x: x[~theirs])
    assert same("approaches/2/outer0-regressors")
    assert same("approaches/3/outer0-features")
    assert same("selection/winners", outer0)
    for folder in map(original.search_folder, original.params.all_models):
        assert set(original.load(f"{folder}/trials")["approach"]) in ({1, 2, 3}, {0})
        assert same(f"{folder}/trials", outer0)
        assert same(f"{folder}/predictions", other_people)
    # Where the person is in training, the change does show.
    assert not same("models/logistic/trials", lambda trials: trials[trials["scope"] == "outer1"])


def test_inner_scores_of_fixed_settings_are_at_chance_on_noise(in_process):
    """Few rows and many features: choosing them once per outer fold would leave chance here."""
    family, scores, leaky = models.get_family("logistic"), {1: [], 2: [], 3: []}, []
    settings = [{"C": 1.0, "l1_ratio": 0}]
    for seed in range(6):
        rng = np.random.default_rng(seed)
        x = pd.DataFrame(rng.normal(size=(240, 60))).add_prefix("x")
        x["x0"] = x["x0"].mask(x.index < 60)
        keys = {"person": x.index // 8, "time": pd.NaT, "rating": rng.uniform(0, 100, 240)}
        study = in_process(x.assign(**keys), ["logistic"], seed=seed)
        study.prepare()
        for scope in scopes(study.load("folds"))[1:6]:
            for approach, found in scores.items():
                rows = load_rows(study, approach, scope)
                found += rows.cache(family, {}, scope.inner, "auc").score(settings)
            rows.kept.update({fold.name: rows.kept[scope.name] for fold in scope.inner})
            leaky += rows.cache(family, {}, scope.inner, "auc").score(settings)
    for found in scores.values():
        assert np.mean(found) == pytest.approx(0.5, abs=0.04)
    assert np.mean(leaky) > 0.54


def test_person_effects_alone_flatter_the_thesis_protocol(in_process):
    table = simulate(person_effect=2, moment_effect=0).table()
    study = fitted(in_process, table, ["forest"])
    selected = auc_of(study, "selected")
    assert selected.loc["thesis", "low"] > 0.5
    assert selected.loc["thesis", "value"] > selected.loc["new_people", "value"] + 0.1
    assert selected.loc["new_people", "low"] < 0.5 < selected.loc["new_people", "high"]
    assert selected.loc["new_people", "value"] < 0.6
    assert auc_of(study, "person_mean").loc["thesis", "value"] > 0.8


def test_a_planted_moment_effect_is_found_in_new_people(in_process):
    cohort = simulate(person_effect=0, moment_effect=2)
    study = fitted(in_process, cohort.table(), ["logistic", "knn"])
    positive = study.load("folds")["positive"]
    best_possible = roc_auc_score(positive, cohort.probability)
    found = auc_of(study, "selected").loc["new_people"]
    assert found["low"] > 0.5
    assert 2 / 3 < (found["value"] - 0.5) / (best_possible - 0.5) < 1


def test_the_thesis_protocol_reports_the_best_score_that_the_search_saw(original):
    scores = pd.read_csv(original.reports / "scores.csv").query(
        "protocol == 'thesis' and metric == 'f1'"
    )
    for model in original.params.all_models:
        trials = original.load(f"{original.search_folder(model)}/trials").query("scope == 'all'")
        reported = scores.loc[scores["model"] == model, "value"].tolist()
        assert reported == pytest.approx(
            trials.groupby("approach")["score"].max().tolist(), abs=1e-4
        )


def test_adaboost_boosts_the_best_model_that_takes_weights(original):
    winners = original.load("selection/winners")
    for _, search in winners.query("approach > 0").groupby(["scope", "approach"]):
        by_model = search.set_index("model")
        base = json.loads(by_model.loc["adaboost", "settings"])["base"]
        assert base == by_model.loc[["logistic", "tree"], "inner_score"].idxmax()


def test_later_answers_change_nothing_that_known_people_are_scored_with(in_process, original):
    table, assigned = original.load("table/rows"), original.load("folds")
    later = assigned["known"] != 0
    altered = in_process(table, original.params.models, original.params.boosters)
    altered.save("folds", assigned.assign(positive=assigned["positive"] ^ later))
    altered.prepare()
    altered.fit()
    before, after = (
        study.load("selection/predictions")
        .query("protocol == 'known_people'")
        .reset_index(drop=True)
        for study in (original, altered)
    )
    assert len(before) > 100
    pd.testing.assert_frame_equal(before, after)


def test_the_audit_finds_a_planted_product_that_no_single_feature_shows(in_process):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(900, 8))).add_prefix("x")
    hidden = x["x2"] * x["x5"] + rng.normal(size=30).repeat(30) + 0.5 * rng.normal(size=900)
    time = pd.date_range("2020", periods=900)
    table = x.assign(person=(x.index // 30).astype(str), time=time, rating=100.0 * (hidden > 0))
    study = fitted(in_process, table, ["logistic", "stepwise"])
    study.stage("audit")
    study.stage("verdict")
    assert auc_of(study, "selected").loc["new_people", "low"] > 0.5
    differences = study.load_json("audit/audit")["differences"]
    assert next(d for d in differences if d["model"] == "logistic")["high"] < 0
    assert set(study.load("verdict/verdicts")["answer"][1:3]) == {"yes"}


def test_the_leakage_ablation_charges_noise_to_picking_and_to_preparing(in_process):
    """Few rows and many features, of which the best are chosen on all rows."""
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(120, 150))).add_prefix("x")
    table = x.assign(
        person=(x.index // 4).astype(str), time=pd.NaT, rating=rng.uniform(0, 100, 120)
    )
    study = fitted(in_process, table, ["logistic", "naive_bayes"])
    study.stage("audit")
    steps = ablation_steps(study.load_json("audit/audit")).query("protocol == 'thesis'")
    auc = steps.set_index("step")
    assert auc.loc["best", "value"] > auc.loc["prepared", "value"] + 0.1
    assert auc.loc["prepared", "low"] < 0.5 < auc.loc["prepared", "high"]
