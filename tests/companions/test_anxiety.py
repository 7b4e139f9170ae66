from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats
from scipy.spatial.distance import pdist

from ennui.companions.anxiety import chance, compare, effects, markers, periods, simulate, study
from ennui.companions.anxiety.settings import DEFAULTS, Settings, Simulation
from ennui.core.errors import InputError
from ennui.streams.apps import Apps
from ennui.streams.logs import read_logs

THRESHOLDS = [(27, 44), (28, 43), (30, 39)]
SMALL = {"people": 52, "calls": 6, "conversations": 1, "effect": 0}


@pytest.mark.parametrize("pole", [0.9 * np.exp(0.5j), 0.5 * np.exp(2j)])
def test_known_dynamics_are_recovered_through_gaps(pole):
    rng = np.random.default_rng(0)
    motion = 9.81 + signal.lfilter(
        [0.3], np.poly([pole, pole.conjugate()]), rng.normal(size=20_000)
    )
    motion[rng.integers(20_000, size=500)] = np.nan
    *row, noise = markers.fit_systems(motion)
    assert max(np.linalg.eigvals([row, [1, 0]]), key=np.imag) == pytest.approx(pole, abs=0.02)
    assert np.exp(noise) == pytest.approx(0.3, rel=0.02)


def test_fac1_and_fac2_by_a_plain_loop():
    rows = np.random.default_rng(0).normal(size=(3, 600)).cumsum(axis=1)
    direct = []
    for row in rows:
        systems = []
        for window in (row[start : start + 60] for start in range(0, 541, 30)):
            past = np.c_[window[1:-1], window[:-2], np.ones(58)]
            weights, (squares,), *_ = np.linalg.lstsq(past, window[2:])
            systems.append([*weights[:2], np.log(squares / 55) / 2])
        direct.append([pdist(systems).mean(), pdist(systems).std()])
    sparse = np.where(np.arange(600) < 300, np.nan, rows[:1])
    found = markers.by_period(
        [("A", "after_messages", np.vstack([rows, sparse]))], DEFAULTS.dynamics
    )
    assert markers.by_person(found).loc["A", "after_messages"].tolist() == pytest.approx(
        np.mean(direct, 0), 1e-4
    )
    assert markers.spread(np.full((1, 600), 9.81), DEFAULTS.dynamics).to_numpy().tolist() == [
        [0, 0]
    ]


def test_periods_from_awares_tables_of_android_and_iphone(tmp_path):
    start, seconds = 1_600_000_000, np.arange(9000)
    tables = {
        "calls": pd.DataFrame(
            [("android", 1000, 2, 90), ("android", 3000, 1, None), ("android", 3500, 3, 0)]
            + [("iphone", t, kind, 0) for t, kind in ((1000, 3), (1010, 2), (1100, 4))],
            columns=["device_id", "timestamp", "call_type", "call_duration"],
        ),
        "messages": pd.DataFrame(
            {
                "device_id": "android",
                "timestamp": [5000, 5599, 6100, 6700],
                "message_type": [1, 2, 1, 2],
            }
        ),
        "accelerometer": pd.DataFrame(
            {"device_id": np.repeat(["android", "iphone"], 9000), "timestamp": np.tile(seconds, 2)}
        ).assign(double_values_0=lambda t: t["timestamp"], double_values_1=0, double_values_2=0),
    }
    for name, table in tables.items():
        table.assign(timestamp=1000 * (start + table["timestamp"])).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    log, counts = read_logs(tmp_path, "UTC", Apps(), durations=True), Counter()
    found = {
        (p, kind): rows[:, [0, -1]].tolist()
        for p, kind, rows in periods.motions(log, DEFAULTS.periods, counts)
    }
    assert found == {
        ("android", "before_outgoing_call"): [[400, 999]],
        ("android", "after_outgoing_call"): [[1091, 1690]],
        ("android", "before_incoming_call"): [[2400, 2999]],
        ("android", "after_incoming_call"): [],
        ("android", "before_messages"): [[4400, 4999], [6100, 6699]],
        ("android", "after_messages"): [[6101, 6700], [6701, 7300]],
        ("iphone", "before_outgoing_call"): [[400, 999]],
        ("iphone", "after_outgoing_call"): [[1101, 1700]],
    }
    assert counts["calls with no known end"] == 1


def test_d_is_students_t_and_its_interval_covers_the_truth():
    rng, sias = np.random.default_rng(0), pd.Series(np.repeat([20, 35, 50], [14, 20, 12]))
    values = rng.normal(size=(46, 2000)) + 0.6 * (sias.to_numpy() == 50)[:, None]
    values[0, 0] = np.nan
    table = pd.DataFrame(values, columns=pd.MultiIndex.from_product([range(1000), ["a", "b"]]))
    found = effects.compare(table, sias, [(27, 44)], 999, rng).table
    test = stats.ttest_ind(values[34:, 0], values[1:14, 0])
    assert found["value"][0] == pytest.approx(test.statistic * np.sqrt(1 / 12 + 1 / 13))
    assert found["p"][0] == pytest.approx(test.pvalue, abs=0.04)
    assert (found["p_adjusted"] >= found["p"]).all()
    assert 0.94 <= ((found["low"] < 0.6) & (found["high"] > 0.6)).mean() <= 0.97


def test_people_without_a_score_are_left_out_and_groups_never_overlap():
    rng, sias = np.random.default_rng(0), pd.Series([10] * 6 + [60] * 5)
    table = pd.DataFrame({("before_messages", "fac1"): rng.normal(size=13)})
    found = effects.compare(table, sias, [(27, 44)], 9, rng).table
    assert found[["people_low", "people_high"]].to_numpy().tolist() == [[6, 5]]
    with pytest.raises(InputError, match="low one first"):
        effects.compare(table, sias, [(44, 27)], 9, rng)


def test_a_d_needs_five_people_with_the_marker_in_each_group():
    rng, sias = np.random.default_rng(0), pd.Series([10] * 5 + [60] * 5)
    table = pd.DataFrame({("before_messages", f): rng.normal(size=10) for f in markers.FEATURES})
    table.iloc[0, 1] = np.nan
    found = effects.compare(table, sias, [(27, 44)], 9, rng).table
    assert found[["value", "low", "high", "p", "p_adjusted"]].count(axis=1).tolist() == [5, 0]


def test_without_a_difference_one_is_claimed_in_one_study_of_twenty():
    rng, claimed = np.random.default_rng(0), []
    for _ in range(400):
        table = pd.DataFrame(rng.lognormal(size=(52, 12)) + rng.normal(size=(52, 1)))
        table.columns = pd.MultiIndex.from_product([periods.PERIODS, markers.FEATURES])
        found = effects.compare(table, pd.Series(rng.normal(35, 12, 52)), THRESHOLDS, 199, rng)
        claimed.append(found.table["p_adjusted"].min() <= 0.05)
    assert stats.binomtest(sum(map(int, claimed)), 400, 0.05).pvalue > 0.01


def test_a_planted_difference_is_found_and_none_without_one(companion):
    settings = companion(
        "anxiety", simulation=SMALL, periods={"seconds": 240}, permutations=199
    ).settings(Settings)
    planted, null = (
        pd.DataFrame(chance.one_study(settings, e, n) for n in range(10)) for e in (0.5, 0)
    )
    assert planted["claimed before outgoing calls"].all()
    assert null["claimed"].sum() <= 2  # more has a chance of 1%


def test_ones_own_logs_give_the_simulators_markers(tmp_path, companion):
    rng, folder = np.random.default_rng(0), tmp_path / "anxiety"
    sias, motions = simulate.cohort(Simulation(**SMALL | {"people": 24, "effect": 0.8}), 600, rng)
    (folder / "logs").mkdir(parents=True)
    pd.concat(simulate.as_events(motions, rng)).to_csv(folder / "logs" / "events.csv", index=False)
    sias.rename_axis("Person").rename("SIAS")[1:].to_csv(folder / "sias.csv", sep=";")
    expected = markers.by_person(markers.by_period(motions, DEFAULTS.dynamics))
    pd.testing.assert_frame_equal(study.read_markers(folder / "logs", "UTC").table, expected)

    with pytest.raises(InputError, match="timezone"):
        compare.compute(companion("anxiety", tmp_path))
    compare.compute(run := companion("anxiety", tmp_path, timezone="UTC"))
    assert run.load_json("compare/about")["counts"]["people with no score"] == 1
    scores = (run.results / "compare" / "scores.csv").read_text()
    assert "simulated-" not in scores
    best = pd.read_csv(run.results / "compare" / "scores.csv").nsmallest(1, "p_adjusted")
    assert best["period"].item() == "before_outgoing_call"


@pytest.mark.parametrize(
    ("rows", "message"), [("a,81", "from 0 to 80"), ("a,1\na,2", "two scores")]
)
def test_bad_scores_are_named(tmp_path, rows, message):
    (path := tmp_path / "sias.csv").write_text(f"person,sias\n{rows}\n")
    with pytest.raises(InputError, match=message):
        study.read_sias(path)
