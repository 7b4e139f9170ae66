import statistics
from collections import Counter
from fractions import Fraction

import neurokit2 as nk
import numpy as np
import pandas as pd
import pytest
import wfdb
from typer.testing import CliRunner

from ennui.cli import app
from ennui.companions.recommender import evaluate, examples, music, physiology, recordings
from ennui.companions.recommender.hybrid import Hybrid
from ennui.companions.recommender.mood import EMOTIONS, Mood
from ennui.companions.recommender.rankers import Neighbours
from ennui.companions.recommender.recommend import Recommender, ranker_input
from ennui.companions.recommender.settings import Settings
from ennui.companions.recommender.simulate import simulate_music, simulate_recording
from ennui.companions.recommender.split import train_test_masks
from ennui.core.errors import InputError

SETTINGS = Settings(seed=0, cut=0.8, fast_tempo=120, neighbours=20, folds=2)
CATALOGUE = """track,title,energy,valence,tempo
a,Storm,0.9,0.1,150
b,Rain,0.85,0.2,140
c,Wind,0.7,0.1,90
d,Fog,0.65,0.3,80
e,Hail,0.95,0.3,160
f,Sun,0.9,0.9,130
g,Blank,,0.5,100
"""


def recommend(*arguments):
    done = CliRunner().invoke(app, ["recommend", *map(str, arguments)], catch_exceptions=False)
    return done.stdout


@pytest.fixture
def catalogue(tmp_path):
    (path := tmp_path / "catalogue.csv").write_text(CATALOGUE)
    return path


def test_table_4_1_in_both_arithmetics():
    columns, case = examples.TABLES["4.1"]
    table = pd.DataFrame(columns)
    assert examples.as_in_chapter(table, case) == [*map(Fraction, ["3/175", "3/14", "1/70"])]
    assert examples.laplace(table, case) == [*map(Fraction, ["1/98", "2/49", "1/70"])]


def test_table_4_2_is_a_tie_also_in_the_recommender():
    columns, case = examples.TABLES["4.2"]
    table = pd.DataFrame(columns)
    assert examples.laplace(table, case) == [Fraction(1, 2) * Fraction(1 * 2 * 2, 4**3)] * 2
    high = pd.DataFrame([*table.to_numpy()[:, :3], case], list("abcde"), list(table)[:3])
    tracks = (high * [0.7, 0.7, 80] + [0.2, 0.2, 80]).assign(title="")
    ratings = pd.DataFrame({"listener": "me", "track": list("abcd"), "rating": table["rating"]})
    found = Recommender(tracks, ratings).recommend("me", Mood.stated("sad"))
    assert found[["track", "score"]].to_numpy().tolist() == [["e", pytest.approx(0.5)]]


def plain_stress_index(intervals):
    start, count = Counter(int(i) // 50 * 50 for i in sorted(intervals)).most_common(1)[0]
    share, spread = 100 * count / len(intervals), (max(intervals) - min(intervals)) / 1000
    return share / (2 * (start + 25) / 1000 * spread)


def test_the_stress_index_by_hand():
    assert physiology.stress_index(np.array([700, 810, 820, 849, 900])) == pytest.approx(
        60 / (2 * 0.825 * 0.2)
    )


def test_the_stress_index_of_the_real_series(real_data):
    path = real_data / "physiology" / "rr_intervals.txt"
    rr, recording = list(map(float, path.read_text().split())), recordings.read_recording(path)
    assert physiology.stress_index(recording.intervals.to_numpy()) == pytest.approx(
        plain_stress_index(rr)
    )
    beats = [
        (time, i)
        for n, (time, i) in enumerate(zip(np.cumsum(rr) / 1000, rr, strict=True))
        if 300 <= i <= 2000 and abs(i / statistics.median(rr[max(0, n - 5) : n + 6]) - 1) <= 0.2
    ]
    found = physiology.measures(recording)["stress_index"]
    direct = [
        plain_stress_index([i for t, i in beats if end - 120 <= t <= end]) for end in found.index
    ]
    assert len(found) > 100
    assert found.tolist() == pytest.approx(direct)


def test_strain_is_read_against_the_persons_own_baseline():
    tense = simulate_recording(0)
    assert physiology.mood_over_time(tense)["emotion"].iloc[0] == "neutral"
    assert (physiology.mood_of(tense).emotion, physiology.mood_of(tense).stress) == (
        "tense",
        "high",
    )
    calming = recordings.from_intervals(tense.intervals.to_numpy()[::-1] / 1000)
    assert (physiology.mood_of(calming).emotion, physiology.mood_of(calming).stress) == (
        "relaxed",
        "low",
    )
    late = recordings.from_intervals(tense.intervals.to_numpy()[800:])
    assert physiology.mood_of(late, baseline=late).emotion == "neutral"
    with pytest.raises(InputError, match="5 minutes at rest"):
        physiology.mood_of(late)


def test_a_missed_beat_does_not_move_the_stress_index():
    steady = np.tile([780.0, 810, 820, 860], 150)
    missed = np.r_[steady[:-40], steady[-40] + steady[-39], steady[-38:]]
    one, other = (
        physiology.measures(recordings.from_intervals(rr)).iloc[-1] for rr in (steady, missed)
    )
    assert other["stress_index"] == pytest.approx(one["stress_index"], rel=0.02)


def test_a_strap_that_lost_contact_gives_no_stale_mood():
    rng = np.random.default_rng(0)
    lost = recordings.from_intervals(np.r_[rng.normal(800, 20, 700), rng.uniform(300, 3000, 400)])
    with pytest.raises(InputError, match=r"last 1[01] minutes"):
        physiology.mood_of(lost)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "RR of a morning\n\n800\n810\n790\n"),
        ("a.csv", "0,8\n0,81\n0,79\n"),
        ("a.txt", "Phone timestamp;RR-interval [ms]\n10:00:01;800\n10:00:02;810\n10:00:03;790\n"),
        ("a.csv", "rr,eda\n800,4\n810,5\n790,6\n"),
    ],
)
def test_intervals_as_straps_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = recordings.read_recording(tmp_path / name)
    assert found.intervals.tolist() == pytest.approx([800, 810, 790])
    assert [level.tolist() for level in found.levels.values()] == [[4, 5, 6]] * ("eda" in text)


def test_a_scale_is_never_guessed(catalogue, tmp_path):
    three, yes = tmp_path / "three.csv", tmp_path / "yes.csv"
    three.write_text("track,rating\na,3\nb,1\n")
    yes.write_text("track,liked\nc,yes\n")
    options = [catalogue, "--mood", "tense", "--ratings", three]
    assert "Likes, at 3 or more: 1 of 2" in recommend(*options, "--liked", 3)
    for more, message in (([], "from 1 to 3"), (["--ratings", yes], "yes or no")):
        with pytest.raises(InputError, match=message):
            recommend(*options, *more)


def test_raw_signals_from_wfdb_and_from_a_table(tmp_path):
    ecg = nk.ecg_simulate(150, sampling_rate=250, heart_rate=75, method="simple", random_state=0)
    muscle = np.random.default_rng(0).normal(size=len(ecg))
    table = pd.DataFrame({"ECG": ecg, "GSR": np.linspace(4, 6, len(ecg)), "EMG": 50 + muscle})
    wfdb.wrsamp(
        "r", 250, ["mV"] * 3, list(table), table.to_numpy(), fmt=["16"] * 3, write_dir=tmp_path
    )
    table.assign(time=table.index / 250).to_csv(tmp_path / "r.csv", index=False)
    for name in ("r.hea", "r.dat", "r.csv"):
        now = physiology.measures(recordings.read_recording(tmp_path / name)).iloc[-1]
        assert now["heart_rate"] == pytest.approx(75, abs=1)
        assert now["conductance"] == pytest.approx(5.2, abs=0.05)
        assert 0 < now["tension"] < 1  # the offset is no tension


@pytest.mark.parametrize(
    ("other", "lead"),
    [("V5", "MLII"), ("I", "Lead II"), ("PLETH", "aVF"), ("ABP", "MCL1"), ("Resp", "v1 (mV)")],
)
def test_a_lead_is_known_by_its_usual_name(tmp_path, other, lead):
    ecg = nk.ecg_simulate(70, sampling_rate=250, heart_rate=75, method="simple", random_state=0)
    table = pd.DataFrame({other: np.linspace(0, 1, len(ecg)), lead: ecg})
    wfdb.wrsamp(
        "r", 250, ["mV"] * 2, list(table), table.to_numpy(), fmt=["16"] * 2, write_dir=tmp_path
    )
    table.assign(time=table.index / 250).to_csv(tmp_path / "r.csv", index=False)
    for name in ("r.hea", "r.csv"):
        intervals = recordings.read_recording(tmp_path / name).intervals
        assert intervals.median() == pytest.approx(800, abs=15)


def test_the_list_is_filtered_ordered_updated_and_reordered(catalogue):
    recommender, tense = Recommender(music.read_catalogue(catalogue)), Mood.stated("Tense")
    assert set(recommender.recommend("me", tense)["track"]) == set("abcde")
    recommender.rate("me", "a", 1)
    found = recommender.recommend("me", tense, 3)
    assert "".join(found["track"]) == "bed"
    liked, other = 2 / 3 * (2 / 3) ** 3, 1 / 3 * (1 / 2) ** 3
    assert found["score"][0] == pytest.approx(liked / (liked + other))
    for stress, order in (("high", "dbe"), ("low", "ebc")):
        assert (
            "".join(recommender.recommend("me", Mood.stated("tense", stress), 3)["track"]) == order
        )
    assert recommender.recommend("me", Mood.stated("tense", "low"), 1)["track"].item() == "e"
    assert "everyone's" in recommender.recommend("new", tense)["reason"][0]
    recommender.rate("me", "a", 0)
    assert "".join(recommender.recommend("me", tense, 2)["track"]) == "dc"


@pytest.mark.parametrize("method", ["bayes", "neighbours", "hybrid"])
def test_every_method_serves_every_mood_with_and_without_ratings(method):
    _, _, tracks, ratings = simulate_music(0)
    for given in (None, ratings[:1], ratings):
        recommender = Recommender(tracks, given, method)
        for emotion, listener in zip(EMOTIONS, ["simulated-0", "new"] * 3, strict=False):
            found = recommender.recommend(listener, Mood.stated(emotion), 4)
            assert len(found) == 4
            assert found["score"].is_monotonic_decreasing
            assert {
                Mood(2 * t.valence - 1, 2 * t.arousal - 1).emotion for t in found.itertuples()
            } == {emotion}


def test_neighbours_by_hand():
    given = {"me": [5, 1, None], "twin": [5, 1, 6], "near": [4, 3, 2], "foe": [1, 5, 3]}
    ratings = pd.DataFrame(given, list("abc")).stack().dropna().rename_axis(["track", "listener"])
    tracks = pd.DataFrame(index=list("abc"))
    ranker = Neighbours(tracks, ranker_input(tracks, ratings.reset_index(name="rating"), 4))
    twin, near = 8 / np.sqrt(8 * 14), 2 / np.sqrt(8 * 2)
    assert ranker.score("me", np.array([2]), None) == pytest.approx(
        (2 * twin - near) / (twin + near)
    )


def test_the_hybrid_finds_planted_moods_and_no_ranker_anything_in_noise():
    _, _, tracks, ratings = simulate_music(1)
    noise = ratings.assign(rating=np.random.default_rng(0).permutation(ratings["rating"]))
    found = pd.concat(evaluate.by_listener(tracks, ranker_input(tracks, noise, 4), SETTINGS))
    auc = found.query("protocol == 'known_people' and metric == 'auc'").groupby("model")["value"]
    assert ((auc.mean() - 0.5).abs() < 0.08).all()
    mood = Hybrid(tracks, ranker_input(tracks, ratings, 4)).weights["mood"].reshape(-1, 2)
    assert list(mood.argmax(axis=0)) == [0, 1]  # valence for valence, arousal for arousal


def test_the_command_says_what_it_left_out(catalogue, tmp_path):
    (ratings := tmp_path / "r.csv").write_text("User ID;Track;Rating\n7;a;5\n7;gone;2\n;;\n")
    said = recommend(
        catalogue, "--ratings", ratings, "--mood", "tense", "--stress", "high", "--count", 2
    )
    assert "missing arousal, valence or tempo: 1" in said
    assert "not in the catalogue: 1" in said
    assert "1. Rain [b]" in said
    assert "very lively, not very positive, fast: a 83% chance of a like, by your 1 rating" in said


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("", ["--mood", "tens"], "Did you mean 'tense'"),
        ("a,Other,0.1,0.5,100\n", ["--mood", "sad"], "different tracks called 'a'"),
        ("", [], "either --mood"),
        ("h,Loud,85,0.5,100\n", ["--mood", "sad"], "Row 9, column 'energy'.*between 0 and 1"),
        ("", ["--recording", "nowhere.txt"], "Cannot read"),
    ],
)
def test_bad_input_is_named(catalogue, rows, options, message):
    catalogue.write_text(CATALOGUE + rows)
    with pytest.raises(InputError, match=message):
        recommend(catalogue, *options)


def test_the_real_drive_goes_through_to_a_list(real_data):
    folder, drive = real_data / "music" / "trompa_mer", real_data / "physiology" / "drive17b.hea"
    ratings = next(folder.glob("data_*.json"))
    said = recommend(folder / "summary.csv", "--ratings", ratings, "--recording", drive)
    assert said.count("chance of a like") == 10
    record = wfdb.read_record(drive, layout="uniform", channel_names=["HR"])
    own = np.median(record.signals.values)  # the recorder's own heart rate
    assert physiology.measures(recordings.read_recording(drive))[
        "heart_rate"
    ].median() == pytest.approx(own, abs=3)
    found = map(music.read_collection, music.collections(real_data / "music"))
    sizes = {collection.name: len(collection.ratings) for collection in found}
    assert sizes == {"SiTunes": 2006, "TROMPA-MER": 4779}


def test_ratings_without_times_are_split_at_random_whatever_the_files_order():
    _, _, tracks, given = simulate_music(0)
    timed = given["listener"] == "simulated-0"
    ratings = ranker_input(tracks, given.assign(time=given["time"].where(timed)), 4)
    train, test = train_test_masks(ratings, 0)
    assert (train != test).all()
    assert test[timed].tolist() == [False] * 30 + [True] * 15
    assert set(ratings[test].groupby("listener").size()) == {15}
    assert ratings.loc[test & ~timed, "liked"].mean() == pytest.approx(
        ratings["liked"].mean(), abs=0.06
    )
    by_rating = ratings.sort_values("rating")
    assert set(by_rating.index[train_test_masks(by_rating, 0)[1]]) == set(ratings.index[test])


def test_real_recordings_stay_private_and_a_random_split_is_declared(
    tmp_path, companion, published, run_cells
):
    _, _, tracks, ratings = simulate_music(0)
    (mine := tmp_path / "music" / "mine").mkdir(parents=True)
    tracks.to_csv(mine / "catalogue.csv", index_label="track")
    ratings[:180].drop(columns="time").to_csv(mine / "ratings.csv", index=False)
    (body := tmp_path / "physiology").mkdir()
    np.savetxt(body / "marta.txt", simulate_recording(1).intervals, "%d")
    np.savetxt(body / "marta_short.txt", [800, 810, 790], "%d")
    run = companion("recommender", tmp_path, folds=2)
    evaluate.compute(run)
    examples.compute(run)

    public = published(run)
    assert set(public) == {"data.csv", "differences.csv", "scores.csv", "worked.csv", "stamp.json"}
    assert "marta" not in "".join(public.values())
    assert pd.read_csv(run.reports / "data.csv")["liked"].isna().all()  # of four listeners
    assert set(run.load("examples/courses")["recording"]) == {"marta.txt"}
    assert run.load_json("examples/unread")[0].startswith("marta_short.txt")

    text = run_cells("companions/recommender/recommender.ipynb", run.main.root, source="real").text
    assert "For 4 listeners with ratings that have no time" in text
    assert "to a list: 1. Left out: 1." in text
    assert "too few listeners for an interval" in text
    assert "marta" not in text
