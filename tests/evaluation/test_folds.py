import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ennui.core.errors import InputError
from ennui.core.params import Folds
from ennui.deploy.personal import later_answers
from ennui.evaluation.folds import assign, by_time, sample, scopes
from ennui.evaluation.scoring import baselines, pick

COUNTS = Folds(rows=10, outer=5, inner=3)


def ratings(seed, people=20, rows=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "person": rng.integers(people, size=rows).astype(str),
            "rating": rng.random(rows),
            "time": pd.Timestamp(0) + pd.to_timedelta(rng.integers(500, size=rows), "h"),
        }
    )


@given(st.integers(0, 10**6))
def test_no_person_is_on_both_sides_and_every_row_is_tested_once(seed):
    table = ratings(seed)
    person, tested = table["person"].to_numpy(), []
    for scope in scopes(assign(table, 0.5, COUNTS, seed))[1:6]:
        [outer] = scope.tests["new_people"]
        tested.extend(outer.test)
        assert len(scope.inner) == 3
        for fold in scope.inner:
            sides = [set(person[rows]) for rows in (fold.train, fold.test, outer.test)]
            assert sum(map(len, sides)) == len(set(person))
    assert sorted(tested) == list(range(len(table)))


@given(st.integers(0, 10**6))
def test_known_people_are_tested_well_after_their_training(seed):
    table = ratings(seed)
    scope = scopes(assign(table, 0.5, COUNTS, seed))[-1]
    for fold in scope.folds:
        last = table.iloc[fold.train].groupby("person")["time"].max()
        tested = table.iloc[fold.test]
        assert (tested["time"] - tested["person"].map(last) > pd.Timedelta(hours=6)).all()
    assert all({*fold.train, *fold.test} <= set(scope.train) for fold in scope.inner)


def test_without_times_no_answer_is_later():
    table = ratings(0, rows=600).sort_values("rating", ignore_index=True)
    for times, found in ((table, True), (table.assign(time=pd.NaT), False)):
        assert ("known_people" in scopes(assign(times, 0.5, COUNTS, 0))[-1].tests) == found
        counts, later = later_answers(times, 6)
        assert bool(counts) == later.any() == found


@given(
    st.lists(st.sampled_from([1, 2, 20, 900]), min_size=3, max_size=30),
    st.sampled_from([(2, 2), (2, 3), (3, 3), (5, 3)]),
)
def test_enough_people_fill_the_folds_however_unequal(sizes, counts):
    (outer, inner), sizes = counts, [900, 4, 4, *sizes]
    person = np.repeat(np.arange(len(sizes)), sizes).astype(str)
    table = pd.DataFrame({"person": person, "rating": np.arange(len(person)) % 2, "time": pd.NaT})
    _, *found = scopes(assign(table, 1, Folds(rows=3, outer=outer, inner=inner), 0))
    assert [len(scope.inner) for scope in found] == [inner] * outer


def test_folds_of_people_are_scikit_learns_where_those_serve():
    assigned = assign(ratings(0), 0.5, COUNTS, 7)
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=7)
    expected = splitter.split(assigned, assigned["positive"], assigned["person"])
    for number, (_, test) in enumerate(expected):
        assert list(np.flatnonzero(assigned["outer"] == number)) == list(test)


def test_a_list_without_times_is_cut_in_its_own_order_with_a_gap_of_one():
    table = pd.DataFrame({"person": list("ab" * 9), "time": pd.NaT})
    assert by_time(table, 2 / 3, 1, 6)[::2].tolist() == [0, 0, 0, 0, 0, 0, -1, 1, 1]


def test_people_who_answer_once_are_never_known():
    table = ratings(0).assign(person=lambda table: table.index)
    assert [s for s in scopes(assign(table, 0.5, COUNTS, 0)) if "known_people" in s.tests] == []


def test_unshuffled_folds_are_scikit_learns():
    assigned = assign(ratings(0), 0.5, COUNTS, 0)
    expected = [list(test) for _, test in StratifiedKFold(10).split(assigned, assigned["positive"])]
    shuffled, ordered = scopes(assigned)[0], scopes(assigned, shuffle=False)[0]
    assert [list(fold.test) for fold in shuffled.tests["thesis_unshuffled"]] == expected
    assert [list(fold.test) for fold in shuffled.inner] != expected
    assert [list(fold.test) for fold in ordered.inner] == expected


def test_a_person_on_both_sides_is_refused():
    assigned = assign(ratings(0), 0.5, COUNTS, 0)
    assigned.loc[0, "outer"] = (assigned.loc[0, "outer"] + 1) % 5
    with pytest.raises(AssertionError, match="both sides"):
        scopes(assigned)


@pytest.mark.parametrize(
    ("people", "threshold", "cause"),
    [
        (4, 0.5, "^4 people are too few.*takes 5"),
        (4, 2, "^4 people are too few"),
        (1, 0.5, "^1 person is too few"),
        (20, 2, "another threshold"),
    ],
)
def test_too_little_data_is_explained(people, threshold, cause):
    with pytest.raises(InputError, match=cause):
        assign(ratings(0, people), threshold, COUNTS, 0)


def test_a_refusal_counts_all_people_and_not_those_of_a_fold():
    with pytest.raises(InputError, match=r"^3 people are too few.*takes 4"):
        assign(ratings(0, people=3), 0.5, Folds(rows=3, outer=2, inner=2), 0)


def test_a_sample_keeps_a_rare_class():
    labels = (np.arange(1000) < 2) * 1
    kept = sample(np.arange(1000), labels, 100, seed=0)
    assert (len(set(kept)), labels[kept].sum()) == (100, 1)


def test_person_mean_is_the_own_training_rate_or_everyones():
    assigned = assign(ratings(0), 0.5, COUNTS, 0)
    guesses = baselines(assigned, scopes(assigned)).query("model == 'person_mean' and row == 0")
    score, row = guesses.set_index("protocol")["score"], assigned.iloc[0]
    own = assigned[
        (assigned["person"] == row["person"]) & (assigned["shuffled"] != row["shuffled"])
    ]
    assert score["thesis"] == own["positive"].mean()
    assert score["new_people"] == assigned.loc[assigned["outer"] != row["outer"], "positive"].mean()


def test_each_scope_picks_its_best_inner_score():
    winners = pd.DataFrame(
        {"scope": list("aabb"), "model": list("xyxy"), "inner_score": [1, 2, 4, 3]}
    )
    assert pick(winners, "scope")["model"].tolist() == ["y", "x"]
