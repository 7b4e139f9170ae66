import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from ennui.evaluation.intervals import clustered_error, mean_over_people, summarise
from ennui.evaluation.metrics import (
    auc,
    best_threshold,
    classes_leaving_out,
    f1,
    leaving_out,
    precision_leaving_out,
)

seeds = st.integers(0, 10**6)


def random_fold(seed, rows=40, people=4):
    rng = np.random.default_rng(seed)
    score = rng.integers(0, 8, rows) / 7  # with many ties
    positive = np.r_[True, False, rng.random(rows - 2) < rng.uniform(0.1, 0.9)]
    return rng.integers(0, people, rows), positive, score, score > 0.5


def by_scikit_learn(person, positive, score, predicted):
    mixed = [p for p in set(person) if len(set(positive[person == p])) == 2]
    within = [reference.roc_auc_score(positive[person == p], score[person == p]) for p in mixed]
    return {
        "f1": reference.f1_score(positive, predicted),
        "accuracy": reference.accuracy_score(positive, predicted),
        "precision": reference.precision_score(positive, predicted, zero_division=0),
        "recall": reference.recall_score(positive, predicted),
        "balanced_accuracy": reference.balanced_accuracy_score(positive, predicted),
        "auc": reference.roc_auc_score(positive, score),
        "auc_within_person": np.mean(within) if within else np.nan,
    }


@given(seeds)
def test_metrics_match_scikit_learn_with_each_person_left_out(seed):
    fold = random_fold(seed)
    ours = leaving_out(*fold, people=4)
    for absent in range(5):
        rest = [column[fold[0] != absent] for column in fold]
        if len(set(rest[1])) == 2:
            found = {name: values[absent] for name, values in ours.items()}
            assert found == pytest.approx(by_scikit_learn(*rest), nan_ok=True)


@given(seeds)
def test_objectives_match_scikit_learn(seed):
    _, positive, score, predicted = random_fold(seed)
    assert auc(positive * 1, score) == pytest.approx(reference.roc_auc_score(positive, score))
    assert f1(positive * 1, score) == pytest.approx(reference.f1_score(positive, predicted))


@given(seeds)
def test_no_threshold_has_a_better_balanced_accuracy(seed):
    _, positive, score, _ = random_fold(seed)
    false, true, _ = reference.roc_curve(positive, score)
    if (true - false).max() > 1e-9:
        reached = reference.balanced_accuracy_score(
            positive, score > best_threshold(positive, score)
        )
        assert reached == pytest.approx((1 + (true - false).max()) / 2)


def table(folds):
    """From each fold's people, classes and scores."""
    return pd.concat(
        pd.DataFrame(
            {"fold": n, "person": list(who), "positive": np.array(y, bool), "score": score}
        )
        for n, (who, y, score) in enumerate(folds)
    ).assign(predicted=lambda rows: rows["score"] > 0.5)


def test_a_constant_guess_scores_a_half_though_folds_differ():
    folds = [("aabb", [1, 1, 1, 0], 0.25), ("ccdd", [0, 0, 0, 1], 0.75)]
    scores = summarise(table(folds)).set_index("metric")["value"]
    assert scores[["auc", "balanced_accuracy", "auc_within_person"]].tolist() == [0.5] * 3


def test_a_fold_with_one_class_is_counted_and_not_averaged():
    folds = [("aabb", [1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]), ("cc", [0, 0], 0.1)]
    scores = summarise(table(folds)).set_index("metric")
    assert scores.loc["balanced_accuracy", ["value", "folds"]].tolist() == [0.5, 1]
    assert scores.loc["auc", ["value", "folds"]].tolist() == [0.75, 1]
    assert scores.loc["accuracy", ["value", "folds"]].tolist() == [0.75, 2]


def test_repeating_each_persons_rows_does_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    people = np.arange(400) // 10
    rows = table((p, rng.random(80) < 0.5, rng.random(80)) for p in people.reshape(5, 80))
    once, tenfold = summarise(rows), summarise(pd.concat([rows] * 10))
    pd.testing.assert_frame_equal(once, tenfold)
    assert (once["high"] - once["low"]).min() > 0.05


def test_four_people_in_a_class_give_no_interval():
    def perfect(pairs):
        folds = [([2 * n, 2 * n + 1], [1, 0], [0.9, 0.1]) for n in range(pairs)]
        return summarise(table(folds)).set_index("metric").loc["auc"]

    assert perfect(4)["value"] == 1
    assert perfect(4)[["low", "high"]].isna().all()
    assert perfect(5)["low"] == 1


@pytest.mark.parametrize("seed", range(5))
def test_several_classes_and_average_precision_with_each_person_left_out(seed):
    rng = np.random.default_rng(seed)
    person, (truth, said) = rng.integers(4, size=120), rng.integers(5, size=(2, 120))
    found = classes_leaving_out(person, truth, said, 4)
    found |= precision_leaving_out(person, truth == 0, said / 4, 4)
    for left in range(5):
        y, guess = truth[person != left], said[person != left]
        assert {name: values[left] for name, values in found.items()} == pytest.approx(
            {
                "accuracy": reference.accuracy_score(y, guess),
                "balanced_accuracy": reference.balanced_accuracy_score(y, guess),
                "f1": reference.f1_score(y, guess, average="macro"),
                "average_precision": reference.average_precision_score(y == 0, guess),
            }
        )


def test_a_mean_over_people_has_students_interval_widened_for_one_split():
    values = np.random.default_rng(0).uniform(size=12)
    low, high = stats.t.interval(0.95, 11, values.mean(), stats.sem(values) * np.sqrt(1.5))
    found = mean_over_people(values, (0, 1))
    assert (found["low"], found["high"]) == pytest.approx((low, high))


def test_the_clustered_error_of_equal_groups_is_that_of_their_means():
    values = pd.Series(np.random.default_rng(0).random(60))
    person = pd.Series(np.arange(60) // 5)
    assert clustered_error(values, person) == pytest.approx(
        values.groupby(person).mean().sem(ddof=0)
    )
