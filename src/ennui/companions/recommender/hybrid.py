"""One ridge regression that joins what others thought, what the track is, and the mood."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import ridge_regression

from ennui.companions.recommender.music import MOODS
from ennui.companions.recommender.split import train_test_masks
from ennui.models.standardise import Standardiser

# The penalties to try for each term. They are chosen on a held-out third of the given ratings.
PENALTIES = {
    "listener": [2],
    "track": [10, 3],
    "shared": [50],
    "taste": [300, 30],
    "mood": [3000, 100],
}


class Hybrid:
    """rating = listener + track + content · (shared weights + the listener's + the mood's)"""

    def __init__(self, catalogue: pd.DataFrame, ratings: pd.DataFrame) -> None:
        features = catalogue.drop(columns="title")
        features = features.join((features[["arousal", "valence"]] - 0.5).pow(2).add_suffix("²"))
        self.content = Standardiser(features.to_numpy(float), ranks=False)(features.to_numpy(float))
        who, self.listeners = pd.factorize(ratings["listener"])
        content, moods = self.content[ratings["row"]], ratings[list(MOODS)].fillna(0).to_numpy()
        listener = _one_hot(who, len(self.listeners))
        blocks = {
            "listener": listener,
            "track": _one_hot(ratings["row"].to_numpy(), len(catalogue)),
            "shared": sparse.csr_array(content),
            "taste": _interactions(listener, content),
            "mood": _interactions(sparse.csr_array(moods), content),
        }
        widths = [block.shape[1] for block in blocks.values()]
        weights = np.zeros(sum(widths))
        if len(ratings):
            weights = _tuned(sparse.hstack(list(blocks.values()), "csr"), ratings, widths)
        self.weights = dict(zip(blocks, np.split(weights, np.cumsum(widths)[:-1]), strict=True))

    def score(self, listener: str, rows: np.ndarray, moods: np.ndarray) -> np.ndarray:
        """The expected rating above the listener's own mean."""
        taste, mood = (
            self.weights[n].reshape(self.content.shape[1], -1) for n in ("taste", "mood")
        )
        own = taste[:, self.listeners.get_loc(listener)] if listener in self.listeners else 0
        content = self.content[rows]
        of_mood = (content @ mood * np.nan_to_num(moods)).sum(axis=1)
        return self.weights["track"][rows] + content @ (self.weights["shared"] + own) + of_mood


def _one_hot(codes: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array(
        (np.ones(len(codes)), (np.arange(len(codes)), codes)), (len(codes), width)
    )


def _interactions(block: sparse.csr_array, content: np.ndarray) -> sparse.csr_array:
    return sparse.hstack([block * column[:, None] for column in content.T], "csr")


def _tuned(x: sparse.csr_array, ratings: pd.DataFrame, widths: list[int]) -> np.ndarray:
    y = (ratings["rating"] - ratings["rating"].mean()).to_numpy()
    train, test = train_test_masks(ratings, seed=0)

    def fit(penalties: tuple[int, ...], rows: np.ndarray) -> np.ndarray:
        scale = np.repeat(penalties, widths) ** -0.5
        scaled = sparse.csr_array(x[rows] * scale)
        return scale * ridge_regression(scaled, y[rows], 1, solver="lsqr", tol=1e-8)

    def error(penalties: tuple[int, ...]) -> float:
        return ((x[test] @ fit(penalties, train) - y[test]) ** 2).sum() if test.any() else 0

    return fit(min(product(*PENALTIES.values()), key=error), np.ones(len(y), bool))
