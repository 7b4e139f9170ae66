"""How well the model does for each person, and how much of their difference is more than luck."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ennui.evaluation.intervals import FEWEST_PEOPLE
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.intervals import jackknife_variance, margin
from ennui.evaluation.verdict.metrics import leaving_out, own_pairs


@dataclass(frozen=True)
class Spread:
    """A person's concordance on n answers has the variance `between`² + `noise` / n."""

    between: float  # the standard deviation of people's true concordances
    low: float
    high: float
    noise: float


def by_person(answers: Answers, score: np.ndarray, spread: Spread) -> pd.DataFrame:
    """`shrunken` is the best guess of a person's true concordance: theirs, drawn to everyone's."""
    own, weight = _concordances(answers.rating, score, answers.person)
    count = np.bincount(answers.person)
    mean = np.nansum(own * weight) / (weight.sum() or np.nan)
    trust = spread.between**2 / (spread.between**2 + spread.noise / count + 1e-12)
    return pd.DataFrame(
        {"answers": count, "concordance": own, "shrunken": mean + trust * (own - mean)}
    )


def spread(answers: Answers, score: np.ndarray) -> Spread:
    """From the first and the second half of each person's answers.

    What the halves share is the person's, and what they do not is luck, however much one answer
    resembles the next.
    """
    person, count = answers.person, np.bincount(answers.person)
    later = np.arange(len(person)) - answers.first >= count[person] // 2
    halves, weights = (
        np.pad(each, (0, 2 * len(count) - len(each))).reshape(-1, 2).T
        for each in _concordances(answers.rating, score, 2 * person + later)
    )
    both = (weights > 0).all(axis=0)
    if both.sum() < FEWEST_PEOPLE:
        return Spread(*[np.nan] * 4)
    (first, second), weight = halves[:, both], weights[:, both].sum(axis=0)
    w, a, b, ab = (leaving_out(weight * each) for each in (1, first, second, first * second))
    unbiased = 1 - leaving_out(weight**2) / w**2
    shared = (ab / w - a * b / w**2) / unbiased
    error = margin(jackknife_variance(shared[:-1]), weight)
    variance = max(0, shared[-1])  # a negative estimate must not pull the upper end down to 0
    between, low, high = np.sqrt((variance + np.array([0, -error, error])).clip(0))
    noise = np.average(count[both] * (first - second) ** 2 / 4, weights=weight)
    if not noise:  # every half scores alike, as when no sensor varies within a person
        return Spread(*[np.nan] * 4)
    return Spread(float(between), float(low), float(high), float(noise))


def _concordances(
    rating: np.ndarray, score: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's, and its weight."""
    pairs, right = own_pairs(rating, score, group)
    return right / np.where(pairs > 0, pairs, np.nan), pairs / np.bincount(group).clip(1)
