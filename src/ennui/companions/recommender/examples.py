"""A stage: the chapter's two worked examples, and recordings taken through to a list."""

import re
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OrdinalEncoder

from ennui.companions.recommender import music
from ennui.companions.recommender.physiology import last_mood, mood_over_time
from ennui.companions.recommender.recommend import Recommender
from ennui.companions.recommender.recordings import read_recording
from ennui.companions.recommender.settings import Settings
from ennui.companions.recommender.simulate import simulate_music, simulate_recording
from ennui.companions.shared.run import CompanionRun
from ennui.core.errors import InputError
from ennui.data.formats.archives import by_name, found_in

# Each table's columns, of which the last is the rating, and the case that it asks about.
TABLES: dict[str, tuple[dict[str, list[Any]], list[Any]]] = {
    "4.1": (
        {
            "genre": ["action", "drama", "comedy", "action", "comedy", "drama", "action"],
            "year": ["2015", "2014", "2013", "2016", "2013", "2015", "2015"],
            "rating": [1, 2, 2, 1, 3, 1, 2],
        },
        ["comedy", "2014"],
    ),
    "4.2": (
        {
            "arousal": [1, 1, 0, 1],
            "valence": [1, 1, 1, 0],
            "tempo": [1, 1, 0, 0],
            "rating": [0, 1, 1, 0],
        },
        [0, 0, 1],
    ),
}
CREDITS = {
    r"drive\d\d[ab]?\.hea": "PhysioNet's drivedb is by Healey and Picard (2005)",
    r"rr_intervals\.txt": "the public series of RR intervals is by Christopher Ottesen",
}
LISTED, SHOWN = 5, ["stress_index", "valence", "arousal", "stress", "emotion"]


def laplace(table: pd.DataFrame, case: list[object]) -> list[Fraction]:
    """P(rating) times each P(value | rating), which adds 1 to every count of a value."""
    features, encoder = table.drop(columns="rating").to_numpy(), OrdinalEncoder()
    bayes = CategoricalNB().fit(encoder.fit_transform(features), table["rating"])
    joint = np.exp(bayes.predict_joint_log_proba(encoder.transform([case]))[0])
    return [Fraction(value).limit_denominator(10_000) for value in joint]


def as_in_chapter(table: pd.DataFrame, case: list[object]) -> list[Fraction]:
    """The source's arithmetic: divide by the count of the value, and smooth only a count of 0."""

    def share(column: pd.Series, value: object, rating: int) -> Fraction:
        both, seen = (
            ((column == value) & (table["rating"] == rating)).sum(),
            (column == value).sum(),
        )
        return Fraction(int(both), int(seen)) if both else Fraction(1, int(seen) + column.nunique())

    return [
        Fraction(int(count), len(table))
        * prod(share(table[name], value, rating) for name, value in zip(table, case, strict=False))
        for rating, count in table["rating"].value_counts().sort_index().items()
    ]


def compute(run: CompanionRun) -> None:
    worked = [
        pd.DataFrame({"table": name, "rating": sorted(set(table["rating"]))}).assign(
            chapter=list(map(str, as_in_chapter(table, case))),
            standard=list(map(str, laplace(table, case))),
        )
        for name, (columns, case) in TABLES.items()
        for table in [pd.DataFrame(columns)]
    ]
    run.save_aggregate("examples/worked", pd.concat(worked))

    courses, unread = _courses(run)
    credits = [
        credit for name, credit in CREDITS.items() if any(re.match(name, n) for n in courses)
    ]
    about = {"recordings": len(courses), "recordings_left_out": len(unread)}
    run.save_json("examples/about", about | {"recordings_credit": "; ".join(credits)})
    run.save_json("examples/unread", unread)
    if not courses:
        return
    if run.simulated:
        tracks = simulate_music(run.settings(Settings).seed)
    else:
        tracks = music.read_collection(music.collections(run.data("music"))[-1])
    recommender = Recommender(tracks.catalogue, tracks.ratings)
    lists = {n: recommender.recommend("", last_mood(found), LISTED) for n, found in courses.items()}
    shown = pd.concat(courses, names=["recording", "seconds"])[SHOWN].round(2)
    keep = run.save_aggregate if run.simulated else run.save  # a real recording is one person's own
    keep("examples/courses", shown.reset_index())
    # The tracks themselves are their makers' data, and stay out of the report.
    listed = pd.concat(lists, names=["recording", "place"])[["reason"]].reset_index()
    keep("examples/lists", listed.assign(place=listed["place"] + 1, data=tracks.name))


def _courses(run: CompanionRun) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each recording's mood over time, by file name, and why other files could not be read."""
    if run.simulated:
        recording = simulate_recording(run.settings(Settings).seed)
        return {"the simulated recording": mood_over_time(recording)}, []
    courses, unread, folder = {}, [], run.data("music").with_name("physiology")
    with found_in(folder, "*.hea", "*.dat", "*.txt", "*.csv") as paths:
        for path in (path for path in by_name(paths).values() if path.suffix != ".dat"):
            try:
                courses[path.name] = mood_over_time(read_recording(path))
            except InputError as error:
                unread.append(f"{path.name}. {str(error).replace(str(path), path.name)}")
    return courses, unread
