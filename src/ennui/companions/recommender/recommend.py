"""The recommender: filter by emotion, order by taste, and reorder by stress."""

from functools import cached_property

import numpy as np
import pandas as pd

from ennui.companions.recommender import music
from ennui.companions.recommender.hybrid import Hybrid
from ennui.companions.recommender.mood import EMOTIONS, Mood, emotion_codes
from ennui.companions.recommender.rankers import Bayes, Neighbours, Ranker
from ennui.companions.recommender.settings import DEFAULTS
from ennui.core.errors import InputError, suggest

METHODS = {"bayes": Bayes, "neighbours": Neighbours, "hybrid": Hybrid}


def track_moods(catalogue: pd.DataFrame) -> np.ndarray:
    """Each track's valence and arousal, on the scale of a mood."""
    return 2 * catalogue[["valence", "arousal"]].to_numpy() - 1


def ranker_input(catalogue: pd.DataFrame, ratings: pd.DataFrame, liked: float) -> pd.DataFrame:
    """The ratings of the catalogue's tracks, as a ranker takes them."""
    rows = catalogue.index.get_indexer(ratings["track"])
    found = ratings.assign(row=rows, liked=ratings["rating"] >= liked)
    return found[rows >= 0].reset_index(drop=True)


def _typed(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings.reindex(columns=list(music.RATINGS)).astype(music.RATINGS)


class Recommender:
    """Recommend tracks for a mood, by the `method` "bayes", "neighbours" or "hybrid".

    `catalogue` and `ratings` are as `read_catalogue` and `read_ratings` give them. A rating of
    `liked` or more is a like. A second rating of a track replaces the first.

    >>> recommender = Recommender(read_catalogue("tracks.csv"), read_ratings("ratings.csv"))
    >>> recommender.recommend("7", Mood.stated("tense", stress="high"))
    """

    def __init__(
        self,
        catalogue: pd.DataFrame,
        ratings: pd.DataFrame | None = None,
        method: str = "bayes",
        liked: float | None = None,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"There is no method {method!r}. {suggest(method, METHODS)}")
        self.catalogue, self.method, self.liked = music.usable(catalogue), method, liked
        self.places = track_moods(self.catalogue)
        self.emotions = emotion_codes(*self.places.T)
        given = _typed(music.read_ratings() if ratings is None else ratings)
        self._set_ratings(given)
        self.listeners = list(given["listener"].unique())
        self.tracks_left_out = len(catalogue) - len(self.catalogue)
        self.ratings_left_out = int((~given["track"].isin(self.catalogue.index)).sum())

    def rate(self, listener: str, track: str, rating: float) -> None:
        """Add a rating, which the next list takes into account."""
        if str(track) not in self.catalogue.index:
            raise InputError(f"The catalogue has no track {track!r}.")
        time = self.ratings["time"].max() + pd.Timedelta(seconds=1)
        new = {"listener": str(listener), "track": str(track), "rating": rating, "time": time}
        self._set_ratings(_typed(pd.concat([self.ratings, pd.DataFrame([new])], ignore_index=True)))

    def recommend(self, listener: str, mood: Mood, count: int = 10) -> pd.DataFrame:
        """Unrated tracks of the mood's emotion. Stress, or else the mood, decides equal scores."""
        wanted = self.emotions == EMOTIONS.index(mood.emotion)
        own = self.ratings.loc[self.ratings["listener"] == str(listener), "row"]
        wanted[own] = False
        rows, place = np.flatnonzero(wanted), np.array([[mood.valence, mood.arousal]])
        score = self.ranker.score(str(listener), rows, place)
        if len(rows) > count:
            rows, score = (a[score >= np.partition(score, -count)[-count]] for a in (rows, score))
        arousal, away = self.places[rows, 1], np.hypot(*(self.places[rows] - place).T)
        then = {"high": arousal, "low": -arousal, "normal": away}[mood.stress]
        best = np.lexsort([then, -score])[:count]
        found = self.catalogue.iloc[rows[best]][["title", "arousal", "valence", "tempo"]]
        found = found.assign(score=score[best])
        found["reason"] = [self._reason(track, len(own)) for track in found.itertuples()]
        if mood.stress != "normal":
            found = found.sort_values("arousal", ascending=mood.stress == "high", kind="stable")
        return found.reset_index(names="track")

    @cached_property
    def ranker(self) -> Ranker:
        return METHODS[self.method](self.catalogue, self.ratings)

    def _set_ratings(self, ratings: pd.DataFrame) -> None:
        self.lowest = music.lowest_liked(ratings["rating"]) if self.liked is None else self.liked
        latest = ratings.drop_duplicates(["listener", "track"], keep="last")
        self.ratings = ranker_input(self.catalogue, latest, self.lowest)
        vars(self).pop("ranker", None)

    def _reason(self, track: pd.Series, rated: int) -> str:
        if self.ratings.empty:
            return "near the mood, with no ratings to go by"
        whose = f"your {rated} rating{'s' * (rated > 1)}" if rated else "everyone's ratings"
        if self.method == "neighbours":
            alike = f"listeners like you rate it {track.score:+.2f} against their means"
            return alike if track.score else "near the mood; listeners like you have no view of it"
        if self.method == "hybrid":
            return f"expected {track.score:+.2f} against your mean, by its sound and all ratings"
        kind = [
            f"{'very' if track.arousal > DEFAULTS.cut else 'not very'} lively",
            f"{'very' if track.valence > DEFAULTS.cut else 'not very'} positive",
            "fast" if track.tempo > DEFAULTS.fast_tempo else "slow",
        ]
        return f"{', '.join(kind)}: a {track.score:.0%} chance of a like, by {whose}"
