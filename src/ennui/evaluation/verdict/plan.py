"""How many people and answers a next study needs, to say yes within a person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from ennui.evaluation.verdict.answers import Answers, person_centred
from ennui.evaluation.verdict.design import normal_scores
from ennui.evaluation.verdict.people import Spread
from ennui.evaluation.verdict.splits import FOLDS

POWER = 0.8
ANSWERS_EACH = (10, 25, 50, 100)
PEOPLE = np.arange(5, 5001)


@dataclass(frozen=True)
class Plan:
    """A model of studies like this one, in which more answers also train a better model.

    A linear model of p features, trained on n answers with a signal-to-noise ratio of s, reaches
    the share n·s / (n·s + p) of the best squared correlation. The same share sets how much the
    folds covary.
    """

    concordance: float  # within a person, as assumed for a study of this one's size
    people: int
    answers: float  # for each person
    features: float  # how many independent ones there are
    spread: Spread

    def power(self, people: np.ndarray | int, answers: float) -> np.ndarray:
        noise, reached = self.spread.noise, (self.concordance - 0.5) ** 2 / self.spread.noise
        trained = _training_rows(self.people, self.answers)
        best = reached / 2 + np.sqrt(reached**2 / 4 + reached * self.features / trained)
        signal = best * _training_rows(people, answers)
        share = signal / (signal + self.features)
        variance = (self.spread.between**2 + noise / answers) / people * (2 - share)
        z = np.sqrt(noise * best * share / variance)
        return ndtr(z - stdtrit(np.subtract(people, 1), 0.975))

    def table(self) -> pd.DataFrame:
        """The people needed for 80% power, if 5,000 are enough."""
        each = sorted({*ANSWERS_EACH, max(2, round(self.answers))})
        enough = [PEOPLE[self.power(PEOPLE, answers) >= POWER] for answers in each]
        needed = pd.array([people[0] if len(people) else None for people in enough], "Int64")
        return pd.DataFrame({"answers_each": each, "people": needed})


def _training_rows(people: np.ndarray | int, answers: float) -> np.ndarray:
    return np.multiply(people, (answers - 1) * (FOLDS - 1) / FOLDS)


def independent_features(answers: Answers) -> float:
    """The participation ratio of the features' covariance within people."""
    x = answers.sensors.to_numpy()
    x = person_centred(np.nan_to_num(normal_scores(x, np.full(len(x), True))), answers.person)
    gram = x.T @ x if x.shape[1] <= len(x) else x @ x.T
    return max(1.0, float(np.trace(gram) ** 2 / ((gram**2).sum() or 1)))
