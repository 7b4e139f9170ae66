"""Each feature's signed association with the rating, within people and between them."""

import numpy as np
import pandas as pd
from scipy.special import stdtr
from scipy.stats import false_discovery_control

from ennui.evaluation.verdict.answers import Answers, person_centred, person_sums
from ennui.evaluation.verdict.candidates import HALF_RELIABLE, rival_columns
from ennui.evaluation.verdict.intervals import degrees_of_freedom, margin
from ennui.evaluation.verdict.metrics import leaving_out

FALSE_DISCOVERIES = 0.05
PROJECTIONS = 15
LEAST_LEFT = 0.01  # of a feature's variance within people, once the clock is regressed out


def effects(answers: Answers) -> pd.DataFrame:
    """Slopes of one feature at a time, in points of the rating for each standard deviation.

    Within people, the clock and the user's rivals are regressed out. `q` is Benjamini and
    Hochberg's, over the features of one level.
    """
    x = ((answers.sensors - answers.sensors.mean()) / answers.sensors.std()).to_numpy()
    levels = {"within": _within(answers, x), "between": _between(answers, x)}
    tables = [table.set_axis(answers.sensors.columns) for table in levels.values()]
    found = pd.concat(tables, keys=levels, names=["level", "feature"]).reset_index()
    return found[["feature", "level", *tables[0]]]


def _within(answers: Answers, x: np.ndarray) -> pd.DataFrame:
    known, person = np.isfinite(x), answers.person
    counts, every = person_sums(known * 1.0, person), np.arange(len(person))

    def centred(values: np.ndarray) -> np.ndarray:
        """On each person's mean over the rows that have the feature, and 0 in its gaps."""
        values = np.where(known, values, 0)
        return (values - (person_sums(values, person) / counts.clip(1))[person]) * known

    basis = person_centred(rival_columns(answers, every, every >= 0)[0], person)
    x, y = centred(x), person_centred(answers.rating, person)
    before = (x**2).sum(axis=0)
    left_singular, singular, _ = np.linalg.svd(basis, full_matrices=False)
    basis = left_singular[:, singular > 1e-8 * singular.max()]
    y = centred((y - basis @ (basis.T @ y))[:, None])
    # Alternating projections: the regression of each feature on only the rows that have it.
    for _ in range(1 if known.all() else PROJECTIONS):
        x = centred(x - basis @ (basis.T @ x))
    readings = answers.sensors.groupby(person)
    varies = np.array(readings.max() > readings.min())
    squares = person_sums(x**2, person)
    varies &= (before > 1e-9) & (squares.sum(axis=0) > LEAST_LEFT * before)
    slopes = _ratio(leaving_out(person_sums(x * y, person) * varies), leaving_out(squares * varies))
    free = len(person) - answers.people
    left = max(1, free - basis.shape[1])  # once the clock is fitted
    return _table(slopes, squares * varies, inflation=free / left)


def _between(answers: Answers, x: np.ndarray) -> pd.DataFrame:
    """A regression of people's means, weighted by their reliability."""
    known, person = np.isfinite(x), answers.person
    counts = person_sums(known * 1.0, person)
    weight = counts / (counts + HALF_RELIABLE)
    x, y = (
        person_sums(np.where(known, values, 0), person) / counts.clip(1)
        for values in (x, (answers.rating - answers.rating.mean())[:, None])
    )
    w, wx, wy, wxx, wxy = (leaving_out(weight * each) for each in (1, x, y, x * x, x * y))
    xx, yy = w * wxx - wx**2, w[-1] * (weight * y * y).sum(axis=0) - wy[-1] ** 2
    slopes, people = _ratio(w * wxy - wx * wy, xx), np.count_nonzero(weight, axis=0)
    # Among many features, some jackknife is too small by luck: least squares' variance is a floor.
    least = (_ratio(yy, xx[-1]) - slopes[-1] ** 2) / (people - 2).clip(1)
    return _table(slopes, weight, least=least)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 1e-9, bottom, np.nan)


def _table(
    slopes: np.ndarray, weights: np.ndarray, inflation: float = 1, least: np.ndarray | float = 0
) -> pd.DataFrame:
    """From each feature's slope without each person in turn, and then with all."""
    informs, value = weights > 0, slopes[-1]
    people = informs.sum(axis=0)
    variance = (people - 1) / people.clip(1) * ((slopes[:-1] - value) ** 2 * informs).sum(axis=0)
    variance = np.maximum(inflation * variance, least)
    spread, error = margin(variance, weights), np.sqrt(variance).clip(1e-300)
    p = 2 * stdtr(degrees_of_freedom(weights), -np.abs(value) / error)
    q, tested = np.full(len(p), np.nan), np.isfinite(p)
    q[tested] = false_discovery_control(p[tested]) if tested.any() else []
    value = np.where(tested, value, np.nan)  # a slope of under five people is not given
    columns = {"value": value, "low": value - spread, "high": value + spread, "p": p, "q": q}
    return pd.DataFrame(columns | {"discovery": q <= FALSE_DISCOVERIES, "people": people})
