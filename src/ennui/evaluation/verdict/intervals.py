"""A held-out score with its 95% interval, in which people are the unit.

A jackknife over people holds the fitted models fixed. But fold a trains the model that fold b
tests, and b that of a, so their scores covary: most of all when there is nothing to learn. The
inner fits leave out both folds, which shows how much each fold moves the other's score. The sum of
the products of those moves estimates that covariance. From ten pairs of folds it is noisy, so it is
blended with a fixed share of the variance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import stdtrit

from ennui.evaluation.intervals import FEWEST_PEOPLE
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.metrics import concordance_between, pair_noise
from ennui.evaluation.verdict.nested import HeldOut

# Set for a coverage of 95% in simulated studies, other than those of benchmarks/verdicts.py.
TRUST, USUAL_COVARIANCE = 0.7, 0.25
Metric = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Estimate:
    left_out: np.ndarray  # the score without each person in turn, and then with all
    weights: np.ndarray  # how much each person informs it
    moves: np.ndarray  # [a, b]: its fall if fold a's model does without fold b
    pair_noise: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        moves, pair_noise = self.moves - other.moves, self.pair_noise - other.pair_noise
        return Estimate(self.left_out - other.left_out, self.weights, moves, pair_noise)

    def interval(self, limits: tuple[float, float] = (-np.inf, np.inf)) -> dict[str, float]:
        value, people = self.left_out[-1], int(np.count_nonzero(self.weights))
        variance = jackknife_variance(self.left_out[:-1][self.weights > 0])
        # What belongs to a pair of people, the jackknife counts once for each of them.
        variance -= min((self.pair_noise**2).sum(), variance) / 2
        if self.moves.size:
            covariance = max(0, (self.moves * self.moves.T).sum())
            variance += USUAL_COVARIANCE * variance + TRUST * covariance
        spread = margin(variance, self.weights)
        low, high = np.clip([value - spread, value + spread], *limits)
        return {"value": value, "low": low, "high": high, "people": people}


def estimate(
    metric: Metric, answers: Answers, held_out: HeldOut, model: str, weights: np.ndarray
) -> Estimate:
    rows = held_out.fold >= 0
    fold, person = held_out.fold[rows], np.unique(answers.person[rows], return_inverse=True)[1]
    rating, predicted = answers.rating[rows], held_out.outer[model][rows]
    inner = held_out.inner.get(model)  # there is none for folds of time, which train one way
    left_out = metric(rating, predicted, person)
    moves = np.zeros((0 if inner is None else inner.shape[1],) * 2)
    for own, other in permutations(range(len(moves)), 2):
        moved = np.where(fold == own, held_out.inner[model][rows, other], predicted)
        moves[own, other] = left_out[-1] - metric(rating, moved, person)[-1]
    noise = pair_noise(rating, predicted, person) if metric is concordance_between else np.zeros(1)
    return Estimate(left_out, weights, np.nan_to_num(moves), noise)


def jackknife_variance(left_out: np.ndarray) -> np.ndarray:
    """From a row for each person left out."""
    if len(left_out) < 2:
        return np.full(left_out.shape[1:], np.nan)
    return (len(left_out) - 1) * left_out.var(axis=0)


def degrees_of_freedom(weights: np.ndarray) -> np.ndarray:
    """Kish's effective number of people, less one; NaN under five people."""
    enough = np.count_nonzero(weights, axis=0) >= FEWEST_PEOPLE
    effective = weights.sum(axis=0) ** 2 / np.where(enough, (weights**2).sum(axis=0), np.nan)
    return np.maximum(effective - 1, 1)


def margin(variance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return stdtrit(degrees_of_freedom(weights), 0.975) * np.sqrt(variance)
