"""Whether a model's scores can be read as probabilities."""

import numpy as np
import pandas as pd

from ennui.data.table import FEWEST_PEOPLE
from ennui.evaluation.intervals import clustered_error

BINS, FEWEST_ROWS = 10, 20


def calibration(tested: pd.DataFrame) -> pd.DataFrame:
    """Groups of equal size by score. A group's error is counted over people, not over rows."""
    count = int(np.clip(len(tested) // FEWEST_ROWS, 1, BINS))
    place = np.ceil(tested["score"].rank(method="first", pct=True) * count)
    place = _merge_personal(place, tested["person"])
    groups = tested.groupby(place)
    found = groups.agg(score=("score", "mean"), rate=("positive", "mean"), rows=("score", "size"))
    error = [clustered_error(rows["positive"], rows["person"]) for _, rows in groups]
    return found.assign(error=error).reset_index(drop=True)


def _merge_personal(group: pd.Series, person: pd.Series) -> pd.Series:
    """A group of a few people, or mostly of one, would give their own rate. It joins the next."""
    while group.nunique() > 1:
        shares = person.groupby(group).value_counts(normalize=True).groupby(level=0)
        personal = (shares.size() < FEWEST_PEOPLE) | (shares.max() > 0.5)
        if not personal.any():
            break
        lower = min(personal.argmax(), len(personal) - 2)
        group = group.replace(*personal.index[lower : lower + 2])
    return group
