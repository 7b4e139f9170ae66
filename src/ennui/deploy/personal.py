"""Recalibrate a model from one person's own answers, and see whether that helps on later ones."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ennui.deploy.model import shifted
from ennui.evaluation.folds import after_gap, answer_number, has_times

SPREAD = 1.0  # the standard deviation of people's shifts, in log-odds, before any answer is seen
WIDEST, HALVINGS = 16.0, 30
COUNTS = [1, 2, 5, 10, 20]  # of a person's first answers
FEWEST_PEOPLE = 10  # who must have answers left to be tested on


def shifts(person: np.ndarray, probability: np.ndarray, y: np.ndarray, people: int) -> np.ndarray:
    """The most probable shift of each person's log-odds, by bisection. It is 0 with no answers.

    A probability of 0 marks a row with no input, which says nothing about the model's level.
    """
    person, probability, y = (each[probability > 0] for each in (person, probability, y))
    found, step = np.zeros(people), WIDEST
    for _ in range(HALVINGS):
        surplus = np.bincount(person, y - shifted(probability, found[person]), people)
        step /= 2
        found += step * np.sign(surplus - found / SPREAD**2)
    return found


def later_answers(table: pd.DataFrame, gap_hours: float) -> tuple[list[int], pd.Series]:
    """The counts of first answers after which enough people have more, and the rows after all."""
    if not has_times(table):
        return [], pd.Series(False, table.index)
    order = answer_number(table)
    later = {count: after_gap(table, order < count, gap_hours) for count in COUNTS}
    enough = [n for n, rows in later.items() if table["person"][rows].nunique() >= FEWEST_PEOPLE]
    return enough, later[max(enough, default=COUNTS[-1])]


def gains(table: pd.DataFrame, tested: pd.DataFrame, gap_hours: float) -> pd.DataFrame:
    """The fall in each person's Brier score on their later answers, averaged over people.

    `tested` has each row's `positive`, its `score` from a model that never saw the person, and the
    `rate` of positives among that model's training rows, which is the guess without sensors.
    """
    counts, later = later_answers(table, gap_hours)
    (person, people), order = pd.factorize(table["person"]), answer_number(table)
    y, found = tested["positive"].to_numpy(float), []

    def brier(probability: np.ndarray) -> pd.Series:
        return pd.Series((probability - y) ** 2)[later].groupby(person[later]).mean()

    for count in counts:
        own = (order < count).to_numpy()
        for guess in ("score", "rate"):
            p = tested[guess].to_numpy()
            moved = shifted(p, shifts(person[own], p[own], y[own], len(people))[person])
            gain = brier(tested["score"].to_numpy()) - brier(moved)
            margin = stdtrit(len(gain) - 1, 0.975) * gain.sem()
            found.append(
                {"answers": count, "guess": guess, "value": gain.mean()}
                | {"low": gain.mean() - margin, "high": gain.mean() + margin}
                | {"people": len(gain), "helped": (gain > 0).sum()}
            )
    return pd.DataFrame(found)
