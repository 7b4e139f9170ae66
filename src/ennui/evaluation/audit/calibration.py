"""Whether a model's scores can be read as probabilities."""

import numpy as np
import pandas as pd

BINS, FEWEST_ROWS = 10, 20


def calibration(tested: pd.DataFrame) -> pd.DataFrame:
    """Groups of equal size by score. A group's error is counted over people, not over rows."""
    count = int(np.clip(len(tested) // FEWEST_ROWS, 1, BINS))
    place = np.ceil(tested["score"].rank(method="first", pct=True) * count)
    groups = tested.groupby(place)
    found = groups.agg(score=("score", "mean"), rate=("positive", "mean"), rows=("score", "size"))
    surplus = tested["positive"] - groups["positive"].transform("mean")
    error = surplus.groupby([place, tested["person"]]).sum().pow(2).groupby(level=0).sum() ** 0.5
    return found.assign(error=error / found["rows"]).reset_index(drop=True)


def brier(tested: pd.DataFrame) -> float:
    return float((tested["score"] - tested["positive"]).pow(2).mean())
