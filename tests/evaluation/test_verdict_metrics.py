"""Each score against a plain reference, with every person really left out."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import somersd
from sklearn.metrics import roc_auc_score

from ennui.evaluation.verdict import metrics

# A rating, a score and a person. Few values, so that ties abound.
ROWS = st.lists(
    st.tuples(st.integers(-4, 5), st.integers(0, 5), st.integers(0, 4)), min_size=1, max_size=25
)


def share_ordered(rating, score, person, weight):
    right = pairs = 0
    for a, b in combinations(range(len(rating)), 2):
        if direction := np.sign(rating[a] - rating[b]):
            pairs += weight(person[a], person[b])
            right += weight(person[a], person[b]) * (1 + direction * np.sign(score[a] - score[b]))
    return right / 2 / pairs if pairs else np.nan


def concordance(rating, score, person):
    return share_ordered(rating, score, person, lambda a, b: 1)


def concordance_between(rating, score, person):
    return share_ordered(rating, score, person, lambda a, b: int(a != b))


def concordance_within(rating, score, person):
    return share_ordered(rating, score, person, lambda a, b: (a == b) / np.sum(person == a))


def correlation_within(rating, score, person):
    y, x = (v - pd.Series(v).groupby(person).transform("mean") for v in (rating, score))
    return np.corrcoef(x, y)[0, 1] if np.any(abs(x) > 1e-9) and np.any(abs(y) > 1e-9) else np.nan


def rmse(rating, score, person):
    return np.sqrt(np.mean((rating - score) ** 2)) if len(rating) else np.nan


@pytest.mark.parametrize(
    "plain", [concordance, concordance_between, concordance_within, correlation_within, rmse]
)
@given(ROWS)
def test_a_score_is_that_of_a_plain_loop_without_each_person_and_with_all(plain, rows):
    rating, score, person = np.array(sorted(rows, key=lambda row: row[2])).T
    rating, score, person = rating / 10, score / 10, np.unique(person, return_inverse=True)[1]
    kept = [person != left_out for left_out in range(person.max() + 2)]
    expected = [plain(rating[own], score[own], person[own]) for own in kept]
    found = getattr(metrics, plain.__name__)(rating, score, person)
    np.testing.assert_allclose(found, expected, atol=1e-7)


@pytest.mark.parametrize("levels", [2, 3, 5, 8, 101])
def test_concordance_is_somers_d_and_for_two_classes_the_auc(levels):
    rng = np.random.default_rng(levels)
    rating, person = rng.integers(levels, size=200), np.arange(200) // 20
    score = (rating / levels + rng.normal(size=200)).round(1)
    found = metrics.concordance(rating, score, person)[-1]
    assert 2 * found - 1 == pytest.approx(somersd(rating, score).statistic)
    assert levels > 2 or found == pytest.approx(roc_auc_score(rating, score))
