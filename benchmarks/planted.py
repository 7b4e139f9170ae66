"""The simulated cohort's people and features, with answers whose best possible AUC is known."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr

from ennui.data.simulate import PERSON_SD, simulate

EFFECTS = {  # of standardised features, and the best AUC that each allows on new people
    "linear": (
        lambda z: z["first_battery_level"] + z["first_hour"] + z["screen_activations"],
        0.71,
    ),
    "product": (lambda z: z["first_battery_level"] * z["first_hour"], 0.83),
}


def planted(effect: str, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """A table, and the score that is best for a new person. People differ as they do by default."""
    table, (formula, best) = simulate(seed).table(), EFFECTS[effect]
    numbers = table.select_dtypes(float)
    signal = formula((numbers - numbers.mean()) / numbers.std()).to_numpy()
    signal = signal - signal.mean()
    strength = brentq(lambda s: _expected_auc(s * signal) - best, 0, 50)
    rng, (person, people) = np.random.default_rng([seed, 1]), pd.factorize(table["person"])
    offset = PERSON_SD * rng.normal(size=len(people))[person]
    hidden = strength * signal + offset + rng.normal(size=len(table))
    return table.assign(rating=100.0 * (hidden > 0)), signal


def _expected_auc(signal: np.ndarray) -> float:
    positive = ndtr(np.sort(signal) / np.hypot(PERSON_SD, 1))
    negative = 1 - positive
    return positive @ (negative.cumsum() - negative / 2) / (positive.sum() * negative.sum())
