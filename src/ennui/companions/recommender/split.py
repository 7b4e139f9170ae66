"""Which of each listener's ratings train, and which test."""

import numpy as np
import pandas as pd

from ennui.evaluation.folds import EARLIER, KNOWN_SHARE, LATER, by_time


def untimed(ratings: pd.DataFrame) -> pd.Series:
    """Whether each row's listener has a rating without a time, and so no known order."""
    return ratings["time"].isna().groupby(ratings["listener"]).transform("any")


def train_test_masks(ratings: pd.DataFrame, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The last third tests, or without times a random third: a file may be sorted by anything."""
    table = ratings.rename(columns={"listener": "person"})
    shuffled = table.sort_values(["person", "row"]).sample(frac=1, random_state=seed)
    own = shuffled.groupby("person")["row"]
    share = ((own.cumcount() + 0.5) / own.transform("size"))[table.index]
    marks = np.where(share < KNOWN_SHARE, EARLIER, LATER)
    if (timed := ~untimed(ratings).to_numpy(bool)).any():
        marks[timed] = by_time(table[timed], KNOWN_SHARE, 1, 0)
    return marks == EARLIER, marks == LATER
