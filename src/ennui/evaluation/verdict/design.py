"""The columns that models get: scaled sensors, the clock, and a person's earlier answers.

Whatever is fitted here is fitted on the rows marked `train`.
"""

import numpy as np
from scipy.special import ndtri

from ennui.evaluation.verdict.answers import MEMORIES, Answers

SHARES = (np.arange(50) + 0.5) / 50  # the quantiles between which normal scores are interpolated
NORMAL = ndtri(SHARES)
RAMPS = 8  # straight pieces of a trend


def normal_scores(x: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Each column's ranks as a standard normal, so that units, skew and outliers do not matter.

    Gaps stay NaN, and a column that does not vary in training is 0.
    """
    scaled = np.zeros(x.shape, order="F")
    for column, (values, known) in enumerate(zip(x.T, np.sort(x[train].T), strict=True)):
        known = known[: np.searchsorted(known, np.nan)]
        if len(known) and known[0] < known[-1]:
            quantiles = known[(SHARES * len(known)).astype(int)]
            knots, of_knot, ties = np.unique(quantiles, return_inverse=True, return_counts=True)
            scores = np.bincount(of_knot, NORMAL) / ties
            if len(knots) == 1:  # a rare flag
                knots, scores = known[[0, -1]], np.array([0.0, 1.0])
            scaled[:, column] = np.interp(values, knots, scores)
    seen = np.nan_to_num(scaled[train])
    spread = seen.std(axis=0)
    return (scaled - seen.mean(axis=0)) / np.where(spread > 0, spread, 1)


def clock(answers: Answers) -> np.ndarray:
    """The hour, the weekday, the day of the person's own study, and the date."""
    own_day = answers.day - answers.day[answers.first]
    hour, weekday = (answers.local_day % 1 * 24).round(6), answers.local_day // 1 % 7
    return np.column_stack([hour, weekday, own_day, answers.day])


def clock_basis(parts: np.ndarray, train: np.ndarray) -> np.ndarray:
    """`clock` for a linear model: waves and steps for the day and the week, and bending trends.

    Smooth shapes are on a larger scale than steps, so that a ridge penalty prefers them.
    """
    hour, weekday, *days = parts.T
    waves = [wave(hour * n * np.pi / 12) / n for n in (1, 2, 3) for wave in (np.sin, np.cos)]
    hours, weekend = hour[:, None] // 1 == np.arange(24), weekday[:, None] >= 5
    steps = [hours, 0.5 * hours * weekend, 1.5 * weekend, weekday[:, None] == np.arange(7)]
    return np.nan_to_num(np.column_stack([*waves, *steps, *(ramps(day, train) for day in days)]))


def ramps(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """A straight line, and pieces that let it bend at quantiles. Neither is extrapolated."""
    known = values[train][np.isfinite(values[train])]
    if not len(known) or known.min() == known.max():
        return np.zeros((len(values), 0))
    knots = np.unique(np.quantile(known, np.linspace(0, 1, RAMPS + 1)))
    pieces = ((values[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
    line = (values.clip(*knots[[0, -1]]) - known.mean()) / known.std()
    return np.column_stack([line, pieces - np.nanmean(pieces[train], axis=0)])


def history(answers: Answers, past: dict[str, np.ndarray]) -> np.ndarray:
    """`earlier_answers` as departures from the running mean, for a model of what that mean misses.

    The last answer counts for more the more recent it is, and the mean the more answers it has.
    """
    mean, hours = past["mean"], 24 * (answers.day - past["day"])
    recent = [past[f"memory {memory}"] - mean for memory in MEMORIES]
    fading = [(past["last"] - mean) * np.exp(-hours / span) for span in (1, 6, 48, np.inf)]
    return np.column_stack([*recent, *fading, mean])
