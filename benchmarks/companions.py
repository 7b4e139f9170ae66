"""Time the companions from Python, on small and large input: python benchmarks/companions.py"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ennui.companions.anxiety import markers
from ennui.companions.anxiety.settings import DEFAULTS, Simulation
from ennui.companions.anxiety.simulate import cohort
from ennui.companions.genes.networks import METHODS, infer
from ennui.companions.genes.simulate import simulate
from ennui.companions.recommender.mood import Mood
from ennui.companions.recommender.recommend import METHODS as RANKERS
from ennui.companions.recommender.recommend import Recommender

rng = np.random.default_rng(0)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def ranking(tracks: int, method: str) -> str:
    """At worst: every track is of the listener's emotion, so the filter drops none."""
    names = [str(number) for number in range(tracks)]
    catalogue = pd.DataFrame(rng.uniform(0.6, 1, (tracks, 2)), names, ["valence", "arousal"])
    catalogue = catalogue.assign(title=names, tempo=rng.uniform(60, 180, tracks))
    ratings = pd.DataFrame(
        {"track": rng.choice(names, 10_000), "rating": rng.integers(1, 6, 10_000)}
    )
    recommender = Recommender(catalogue, ratings.assign(listener=ratings.index % 100), method)
    rank = partial(recommender.recommend, "0", Mood.stated("happy", "high"))
    first, usual = seconds(rank), np.median([seconds(rank) for _ in range(20)])
    rated = seconds(lambda: (recommender.rate("0", "0", 5), rank()))
    return f"{usual:.3f} s; the first time {first:.3f} s; with a new rating {rated:.3f} s"


if __name__ == "__main__":
    for method in RANKERS:
        for tracks in (10_000, 100_000):
            print(f"Ranking {tracks:,} tracks by {method}: {ranking(tracks, method)}")
    for method in METHODS:
        for genes in (37, 37, 100):  # the first includes compiling
            taken = seconds(partial(infer, simulate(0, genes).series, method))
            print(f"{genes} genes by {method}: {taken:.1f} s")
    for people in (52, 520):
        _, motions = cohort(
            Simulation(people=people, calls=32, conversations=12, effect=0), 600, rng
        )
        taken = seconds(partial(markers.by_period, motions, DEFAULTS.dynamics))
        print(f"Markers of {people} people: {taken:.1f} s")
