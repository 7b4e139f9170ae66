"""The exported file, and what is done with it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ai_edge_litert.interpreter import Interpreter
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import ennui
from ennui import InputError
from ennui.cli import app
from ennui.core.study import Study
from ennui.data.simulate import simulate
from ennui.data.table import features
from ennui.deploy import model, network, nudges, outcomes, personal
from ennui.deploy.convert import to_litert
from ennui.evaluation.folds import Fold
from ennui.evaluation.nested import Rows
from ennui.pipeline import project
from ennui.pipeline.stages import deploy, export, folds, table
from ennui.search.genetic import Evolution
from ennui.streams.events import COUNT_SOURCES
from ennui.streams.simulate import ZONE, simulated_day
from ennui.streams.table import read_with_unlocks

ROOT = Path(__file__).parents[2]
STORED = Path(__file__).with_name("format_1")


def command(*words):
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def through_litert(content, x):
    """As an app would call it, with LiteRT's default delegate and a row at a time."""
    interpreter = Interpreter(model_content=content)
    interpreter.allocate_tensors()
    [given], [taken] = interpreter.get_input_details(), interpreter.get_output_details()
    found = []
    for row in x.astype(np.float32):
        interpreter.set_tensor(given["index"], row[None])
        interpreter.invoke()
        found.append(interpreter.get_tensor(taken["index"]).item())
    return np.array(found)


@pytest.mark.parametrize(("nodes", "kept"), [([32] * 6, 42), ([4, 8], 16)])
def test_the_file_is_small_and_gives_the_pipelines_probabilities(nodes, kept):
    cohort, rng = simulate().table(), np.random.default_rng(0)
    x = features(cohort).assign(gravity=lambda x: x["gravity"] + 1e6)
    rows = Rows(
        x, (cohort["rating"] >= 50).to_numpy(int), 0, people=pd.factorize(cohort["person"])[0]
    )
    split = rows.split(Fold("fold", np.arange(1200), np.arange(1200, 1503)))
    settings = {"nodes": nodes, "dropout_values": [None] * len(nodes), "inputs": kept}
    settings |= {"optimizer": "Adam", "learning_rate": 0.003, "epochs": 3, "batch_size": 8}
    pipeline = network._standardised(*network._fit([settings], [split]), split)
    content = to_litert(pipeline, [[-999]] * 41 + [[-999, 99]])

    gappy = np.where(rng.random(split.x_test.shape) < 0.3, np.nan, split.x_test)
    odd = np.full((3, 42), [[np.nan], [np.inf], [1e30]])
    test = np.vstack([split.x_test, gappy, odd])
    expected = pipeline.probability(test)
    assert expected[-3:-1].tolist() == [0, 0]
    assert len(content) < 100_000
    assert expected.std() > 0.1
    for given in (test, np.where(np.isnan(test), -999, test)):
        np.testing.assert_allclose(through_litert(content, given), expected, atol=1e-5, rtol=0)


def test_no_value_of_a_single_row_is_in_the_file_and_no_test_label_is_learnt_from():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(300, 3)))
    x.loc[5, 0] = 7654.321
    y = (x[1] > 0).to_numpy(int)
    fold = Fold("outer", np.arange(200), np.arange(200, 300))
    inner = [Fold("inner", np.arange(100), np.arange(100, 200))]
    plan, fixed = Evolution(2, 1), {"epochs": 2}
    people = np.arange(300) // 10
    first = network.train(Rows(x, y, 0, people=people), fold, inner, fixed, plan)
    x[200:], y[200:] = 5, 1 - y[200:]
    second = network.train(Rows(x, y, 0, people=people), fold, inner, fixed, plan)
    content = to_litert(first.pipeline, [[]] * 3)
    assert (content, first.threshold) == (to_litert(second.pipeline, [[]] * 3), second.threshold)
    values = x[:200].stack().dropna().to_numpy(np.float32)
    assert not any(value.tobytes() in content for value in values)


@pytest.fixture(scope="module")
def trip(tmp_path_factory):
    """Simulated logs with a strong effect of the moment, taken as far as the exported model."""
    home = tmp_path_factory.mktemp("trip")
    for name, seed in {"study": 0, "others": 1}.items():
        command("simulate", "--logs", "--seed", seed, "--moment-effect", 4, "--out", home / name)
        command("windows", home / name, "--timezone", "UTC", "--out", home / f"{name}.csv")
    small = {"population": 6, "generations": 1, "distinct": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(project, "repro", lambda *_: None)
        changes = {"profile": "quick", "jobs": 1, "profiles": {"quick": {"search": small}}}
        study = project.run(home / "out", home / "study.csv", changes)
    for stage in (table, folds, export, deploy):
        stage.run(study)
    return home


def test_a_planted_effect_survives_from_logs_to_nudges_for_other_people(trip):
    options = ["--timezone", "UTC", "--daily-cap", 99, "--quiet-hours", 0, 0]
    said = command("replay", trip / "out", trip / "others", *options, "--out", trip / "nudges.csv")
    command("predict", trip / "out", trip / "others.csv", "--out", trip / "scored.csv")
    scored = pd.read_csv(trip / "scored.csv")
    both = scored.merge(pd.read_csv(trip / "nudges.csv"), on=["person", "time"], validate="1:1")
    bored, nudged = both["boredom"] >= 50, both["decision"] == "nudge"
    assert len(both) == 1503
    np.testing.assert_allclose(both["probability_x"], both["probability_y"], atol=1e-5)
    assert roc_auc_score(bored, both["probability_x"]) > 0.75
    assert bored[nudged].mean() > 0.65 > 0.35 > bored[~nudged].mean()
    assert "new people? Yes. It was trained on simulated data." in said


def test_the_chapter_replays_its_made_up_day_as_the_library_does(trip, run_cells):
    shutil.copy(ROOT / "reports/scores.csv", trip / "out/reports")  # any will do as the yardstick
    chapter, exported = run_cells("08_deployment.ipynb", trip / "out"), model.load(trip / "out")
    policy = nudges.Policy.of(exported)
    replayed = nudges.replay(simulated_day(1), ZONE, exported, policy, COUNT_SOURCES)
    day = chapter.variables["day"]
    np.testing.assert_allclose(day["probability"], replayed["probability"], atol=1e-6)
    assert list(day["decision"].str.removeprefix("held: ")) == list(replayed["decision"])
    assert "On this made-up day" in chapter.text


def test_the_card_and_the_description_give_the_pipelines_own_score(trip):
    folder, tested = trip / "out/reports/model", Study(trip / "out").load("export/predictions")
    about = json.loads((folder / "boredom.json").read_bytes())
    auc = np.mean([roc_auc_score(f["positive"], f["score"]) for _, f in tested.groupby("fold")])
    assert about["new_people"]["auc"]["value"] == pytest.approx(auc, abs=1e-4)
    card = (folder / "README.md").read_text(encoding="utf-8")
    assert f"On new people, the exported model has an AUC of {auc:.2f}" in card
    assert "Simulated data" in card
    names = {each["name"]: each["unit"] for each in about["inputs"]}
    assert names["pressure"] == "hPa"
    assert not [name for name in names if name.startswith("second_")]


def test_a_replay_in_small_steps_gives_the_same_nudges(trip):
    log, exported = read_with_unlocks(trip / "others", "UTC"), model.load(trip / "out")
    policy = nudges.Policy(0.5, 2, (22, 8))
    whole, steps = (nudges.replay(log, "UTC", exported, policy, step=n) for n in (10**6, 997))
    pd.testing.assert_frame_equal(whole, steps, atol=1e-6)
    assert whole["decision"].nunique() == 4


def test_the_cap_and_the_quiet_hours_follow_the_local_day():
    times = ["1 07:59", "1 08:00", "1 09:00", "1 10:00", "1 11:00", "1 12:00", "1 22:00", "2 09:00"]
    clock = pd.Series(pd.to_datetime([f"2020-01-0{time}" for time in times]))
    person, probability = pd.Series(list("aaaabaaa")), pd.Series([1, 1, 0.5, 1, 1, 1, 1, 1])
    found = nudges.Policy(0.5, 2, (22, 8)).decide(person, clock, probability)
    assert [word[0] for word in found] == list("qnbnndqn")


def test_nudges_a_day_are_counted_on_the_local_clock():
    time = pd.Series(pd.date_range("2020-01-01", periods=240, freq="6h"))  # local: 9, 15, 21 and 3
    rows = pd.DataFrame({"time": time, "first_hour": (time.dt.hour + 9) % 24, "first_minute": 0})
    tested = pd.DataFrame({"person": "a", "score": 0.4, "positive": time.dt.hour == 0})
    policy, unknown = nudges.Policy(0.5, 2, (22, 8)), pd.Series(pd.NaT, time.index)

    def outcome(people, table, clock, dates_only=False):
        everyone = pd.concat(
            [tested.assign(person=n, threshold=0.3) for n in range(people)], ignore_index=True
        )
        ends = outcomes.decision_times(table, clock)
        ends = None if ends is None else pd.concat([ends] * people, ignore_index=True)
        found = outcomes.trade_off(everyone, policy, ends, dates_only)
        return found[["nudges a day", "precision"]].to_numpy()[-1:].ravel().tolist()

    local = time + pd.Timedelta(hours=9)
    assert outcome(5, rows, unknown) == outcome(5, rows[["time"]], local) == [120 / 61, 0.5]
    assert outcome(5, rows[["time"]], unknown) == [1, 0.25]  # UTC is nobody's clock
    assert outcome(5, rows[["time"]], time.dt.normalize(), dates_only=True) == [2, 0.5]
    assert outcome(4, rows, unknown) == []


def test_a_stored_model_of_format_1_gives_the_same_probabilities():
    about = json.loads((STORED / "boredom.json").read_bytes())
    x = features(simulate(2).table())[:50]
    raw = x[[each["name"] for each in about["inputs"]]].to_numpy()
    found = ennui.predict(STORED, x.iloc[::-1, ::-1].rename(columns=str.upper))
    expected = through_litert((STORED / "boredom.tflite").read_bytes(), raw)
    np.testing.assert_allclose(found["probability"][::-1], expected, atol=1e-6)


def test_a_stored_model_of_format_1_gives_nothing_for_nothing():
    x = features(simulate().table())[:2] * np.nan
    x.iloc[1] = -999
    assert ennui.predict(STORED, x)["probability"].tolist() == [0, 0]


def test_a_spreadsheets_rows_keep_their_cells_and_their_order(tmp_path):
    rows = simulate().table()[:4].assign(person=["007", "=1+1", "x", "y"])
    text = rows.to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "rows.csv").write_text(f"My table\n{text}\nChecked on Monday\n")
    command("predict", STORED, tmp_path / "rows.csv", "--out", tmp_path / "scored.csv")
    found = pd.read_csv(tmp_path / "scored.csv", dtype={"gyroscope": str})
    assert found["person"].tolist() == ["007", "'=1+1", "x", "y", "Checked on Monday"]
    expected = [*ennui.predict(STORED, rows)["probability"], np.nan]
    np.testing.assert_allclose(found["probability"], expected, atol=1e-6)
    assert (tmp_path / "scored.csv").read_text().count("'") == 1  # none before a minus sign


def test_a_missing_column_and_a_wrong_model_are_named(tmp_path):
    x = features(simulate().table())[:5]
    with pytest.raises(InputError, match=r"needs 'wifi'.*Did you mean 'wi_fi'"):
        ennui.predict(STORED, x.rename(columns={"wifi": "wi_fi"}))
    with pytest.raises(InputError, match="no exported model"):
        ennui.predict(tmp_path, x)
    for name, old, new, cause in [
        ("boredom.json", b'"format": 1', b'"format": 3', "later version"),
        ("boredom.json", b'"inputs"', b"", "damaged"),
        ("boredom.tflite", b"TFL3", b"", "is not the model"),
    ]:
        shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
        (tmp_path / name).write_bytes((STORED / name).read_bytes().replace(old, new))
        with pytest.raises(InputError, match=cause):
            ennui.predict(tmp_path, x)


def test_a_persons_shift_is_the_most_probable_one():
    rng = np.random.default_rng(0)
    person, p, y = rng.integers(3, size=40), rng.random(40), rng.random(40) < 0.8

    def cost(shift, own):
        moved = expit(logit(p[own]) + shift)
        return shift**2 / 2 - np.log(np.where(y[own], moved, 1 - moved)).sum()

    expected = [minimize_scalar(cost, args=(person == n,)).x for n in range(4)]
    np.testing.assert_allclose(personal.shifts(person, p, y, 4), expected, atol=1e-5)
    with_blank_rows = np.r_[person, 0, 3], np.r_[p, 0, 0], np.r_[y, True, True]
    np.testing.assert_allclose(personal.shifts(*with_blank_rows, 4), expected, atol=1e-5)


@pytest.mark.parametrize(("spread", "helps"), [(2, True), (0, False)])
def test_recalibration_helps_only_where_people_differ(spread, helps):
    rng, person = np.random.default_rng(0), np.arange(1500) // 50
    moment = rng.normal(size=1500)
    y = rng.random(1500) < expit(moment + spread * rng.normal(size=30)[person])
    rows = pd.DataFrame({"person": person, "time": pd.date_range("2020-01-01", periods=1500)})
    tested = pd.DataFrame({"positive": y, "score": expit(moment), "rate": 0.5})
    found = personal.gains(rows, tested, 6).query("guess == 'score'").iloc[-1]
    assert (found["low"] > 0) == helps


def test_a_personal_model_is_the_general_one_shifted(trip):
    rows = pd.read_csv(trip / "others.csv")
    who = rows["person"].mode()[0]
    rows.loc[rows["person"] == who, "boredom"] = 100
    rows.to_csv(trip / "own.csv", index=False)
    with pytest.raises(InputError, match="--who"):
        command("personalise", trip / "out", trip / "own.csv", "--out", trip / "own")
    said = command(
        "personalise", trip / "out", trip / "own.csv", "--who", who, "--out", trip / "own"
    )
    general, own = (ennui.predict(trip / n, rows)["probability"] for n in ("out", "own"))
    shift = model.load(trip / "own").description.shift
    assert (shift > 1, "it helped" in said) == (True, True)
    np.testing.assert_allclose(own, expit(logit(general) + shift))
