"""Features as departures from what a person's own earlier rows were like."""

import pandas as pd

from ennui.data.table import features


def relative(table: pd.DataFrame) -> pd.DataFrame:
    """Each value less the mean of the person's earlier ones, and missing where there is none.

    No rating is used and no later row, so a phone could compute this for a new user.
    """
    ordered = table.sort_values("time", kind="stable")
    x, person = features(ordered), ordered["person"]
    sums, counts = (
        v.groupby(person).cumsum().groupby(person).shift() for v in (x.fillna(0), x.notna())
    )
    return (x - sums / counts.where(counts > 0)).sort_index().astype(float)
