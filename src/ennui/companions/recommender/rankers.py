"""Ways to score tracks for a listener.

Each is made from a catalogue and from ratings that have `liked`, and `row`, their track's position
in the catalogue. Tracks are scored by those positions, and `moods` holds a valence and an arousal.
"""

from collections.abc import Sequence
from itertools import product
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import normalize

from ennui.companions.recommender.settings import DEFAULTS

FEATURES = ["arousal", "valence", "tempo"]
PATTERNS = np.array(list(product([0, 1], repeat=3)))


class Ranker(Protocol):
    def score(self, listener: str, rows: np.ndarray, moods: np.ndarray) -> np.ndarray: ...


class Bayes:
    """The source's method: a Naive Bayes for each listener, on three boolean features.

    The classes' prior is smoothed too, or a listener who has liked everything would be sure to like
    anything. A listener with no ratings gets everyone's.
    """

    def __init__(
        self,
        catalogue: pd.DataFrame,
        ratings: pd.DataFrame,
        cuts: Sequence[float] = DEFAULTS.cuts,
    ) -> None:
        self.high, self.ratings = (catalogue[FEATURES].to_numpy() > cuts).astype(int), ratings
        self.pattern = self.high @ [4, 2, 1]

    def score(self, listener: str, rows: np.ndarray, moods: np.ndarray) -> np.ndarray:
        """The chance of being liked."""
        own = self.ratings[self.ratings["listener"] == listener]
        if (known := own if len(own) else self.ratings).empty:
            return np.full(len(rows), 0.5)
        liked = known["liked"].to_numpy(int)
        prior = (np.bincount(liked, minlength=2) + 1) / (len(liked) + 2)
        bayes = CategoricalNB(class_prior=prior, min_categories=2)
        bayes.partial_fit(self.high[known["row"]], liked, classes=[0, 1])
        return bayes.predict_proba(PATTERNS)[self.pattern[rows], 1]


class Neighbours:
    """User-based collaborative filtering on mean-centred ratings (the source's section 4.3.2)."""

    def __init__(
        self, catalogue: pd.DataFrame, ratings: pd.DataFrame, count: int = DEFAULTS.neighbours
    ) -> None:
        who, self.listeners = pd.factorize(ratings["listener"])
        centred = ratings["rating"] - ratings["rating"].groupby(who).transform("mean")
        cells, shape = (who, ratings["row"]), (len(self.listeners), len(catalogue))
        self.centred, self.rated = (
            csr_array((v, cells), shape) for v in (centred, np.ones(len(who)))
        )
        self.unit, self.count = normalize(self.centred) if len(who) else self.centred, count

    def score(self, listener: str, rows: np.ndarray, moods: np.ndarray) -> np.ndarray:
        if listener not in self.listeners:
            return np.zeros(len(rows))
        own = self.listeners.get_loc(listener)
        likeness = (self.unit @ self.unit[[own]].T).toarray()[:, 0].clip(0)
        likeness[own] = 0
        likeness[np.argsort(-likeness, kind="stable")[self.count :]] = 0
        total, weight = ((likeness @ table)[rows] for table in (self.centred, self.rated))
        return total / np.where(weight > 0, weight, 1)


class Popularity:
    """How many have liked the track, whoever asks."""

    def __init__(self, catalogue: pd.DataFrame, ratings: pd.DataFrame) -> None:
        self.likes = np.bincount(ratings["row"], ratings["liked"], minlength=len(catalogue))

    def score(self, listener: str, rows: np.ndarray, moods: np.ndarray) -> np.ndarray:
        return self.likes[rows]
