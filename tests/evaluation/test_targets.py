from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from ennui.evaluation.targets import binnings, score_grid

GRID = {
    "kernel": ["rbf", "sigmoid", "poly", "linear"],
    "degree": [1, 2, 3, 4, 5, 6, 7],
    "C": [0.001, 0.01, 0.1, 1],
    "gamma": [0.001, 0.01, 0.1, 1, "scale", "auto"],
}
TRAIN, TEST = np.arange(90), np.arange(90, 150)


def learnable(classes):
    x, y = make_classification(150, 6, n_informative=4, n_classes=classes, random_state=0)
    return minmax_scale(x), y


def test_equal_intervals_cut_whole_answers_where_the_thesis_does():
    labels = binnings(np.array([0, 33, 34, 49, 50, 66, 67, 100.0]), (0, 100))
    assert labels["two_intervals"].tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert labels["three_intervals"].tolist() == [0, 0, 1, 1, 1, 1, 2, 2]


def test_equal_intervals_follow_the_scale_and_not_the_data():
    labels = binnings(np.array([1, 2, 3, 4.0]), (1, 7))
    assert labels["two_intervals"].tolist() == [0, 0, 0, 1]
    assert labels["three_intervals"].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("name", "classes"), [("two_counts", 2), ("three_counts", 3)])
@given(counts=st.lists(st.integers(1, 40), min_size=1, max_size=9))
def test_equal_counts_are_as_equal_as_ties_allow(name, classes, counts):
    rating = np.repeat(np.arange(len(counts)), counts)
    labels = binnings(rating, (0, 10))[name]
    every_cut = combinations(range(1, len(counts)), min(classes, len(counts)) - 1)
    best = min(sum(part.sum() ** 2 for part in np.split(counts, cuts)) for cuts in every_cut)
    assert np.square(np.bincount(labels)).sum() == best
    assert (np.diff(labels) >= 0).all()
    assert (np.diff(labels)[np.diff(rating) == 0] == 0).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_every_combination_scores_as_svc_does(classes):
    x, y = learnable(classes)
    scores = score_grid(x, y, TRAIN, TEST, GRID, max_iter=10**6)
    assert list(scores) == ["kernel", "degree", "C", "gamma", "accuracy", "converged"]
    assert len(scores.drop_duplicates(list(GRID))) == len(scores) == 672
    assert scores["converged"].all()
    gammas = {str(gamma): gamma for gamma in GRID["gamma"]}
    for row in scores.itertuples():
        svc = SVC(kernel=row.kernel, degree=row.degree, C=row.C, gamma=gammas[row.gamma])
        assert row.accuracy == svc.fit(x[TRAIN], y[TRAIN]).score(x[TEST], y[TEST]), row


def test_the_grid_reports_capped_fits():
    x, y = learnable(3)
    assert not score_grid(x, y, TRAIN, TEST, GRID, max_iter=2)["converged"].any()


def test_a_fold_with_one_training_class_answers_that_class():
    x, _ = learnable(2)
    labels = np.where(np.arange(150) < 105, 2, 0)
    assert (score_grid(x, labels, TRAIN, TEST, GRID, max_iter=100)["accuracy"] == 0.25).all()
