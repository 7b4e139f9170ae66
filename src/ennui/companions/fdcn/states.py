"""From reported moods to pleasure, arousal and dominance, and so to six states."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.data.formats.archives import found_in
from ennui.data.sheet import Sheet

DIMENSIONS = {"pleasure": "V.Mean.Sum", "arousal": "A.Mean.Sum", "dominance": "D.Mean.Sum"}
STATES = ["displeased", "pleased", "calm", "aroused", "submissive", "dominant"]
MIDDLE = 5  # of the norms' scale, from 1 to 9


def read_norms(folder: Path) -> pd.DataFrame:
    """Warriner, Kuperman and Brysbaert's mean ratings, by word."""
    with found_in(folder, "*.csv", "*.xlsx") as paths:
        if len(paths) != 1:
            raise InputError(
                f"{folder} must hold one table, Warriner's norms. It has {len(paths)}."
            )
        sheet = Sheet.read(paths[0], "word", *DIMENSIONS.values())
    norms = pd.DataFrame({name: sheet.numbers(column) for name, column in DIMENSIONS.items()})
    return norms.groupby(sheet.text("word").str.lower()).mean()


def coordinates(
    moods: Iterable[str], norms: pd.DataFrame, stand_ins: Mapping[str, str]
) -> pd.DataFrame:
    """Each mood's word, and its centred pleasure, arousal and dominance: NaN if it has no norms."""
    own = pd.Series({mood: mood.lower().replace("_", " ") for mood in moods})
    word = own.where(own.isin(norms.index), own.index.map(lambda mood: stand_ins.get(mood, "")))
    found = (norms.reindex(word) - MIDDLE).set_axis(own.index)
    return found.assign(word=word.where(word.isin(norms.index)), in_norms=own.isin(norms.index))


def dominant(places: pd.DataFrame) -> pd.Series:
    """The state of the dimension that lies furthest from the middle."""
    known = places[list(DIMENSIONS)].dropna()
    dimension = known.abs().to_numpy().argmax(axis=1)
    above = known.to_numpy()[np.arange(len(known)), dimension] > 0
    return pd.Series(np.array(STATES)[2 * dimension + above], known.index, dtype="str")


def states(moods: pd.DataFrame, places: pd.DataFrame) -> pd.Series:
    """The state in each minute with a known mood. Of several moods, the most extreme counts."""
    strength = places[list(DIMENSIONS)].dropna().abs().max(axis=1)
    reported = (
        moods.reindex(columns=strength.sort_values(ascending=False, kind="stable").index) == 1
    )
    return reported[reported.any(axis=1)].idxmax(axis=1).map(dominant(places))
