"""Features as departures from what a person's own earlier rows were like."""

import pandas as pd

from ennui.data.table import features


def relative(table: pd.DataFrame) -> pd.DataFrame:
    """Each value less the mean of the person's earlier ones, and missing where there is none.

    No rating is used and no later row, so a phone could compute this for a new user. A row without
    a time has no earlier ones, so it is set against all of the person's other rows.
    """
    x, person, time = features(table), table["person"], table["time"]

    def total(values: pd.DataFrame) -> pd.DataFrame:
        so_far = values.groupby([person, time]).sum().groupby("person").cumsum()
        earlier = (
            so_far.groupby("person").shift().reindex(pd.MultiIndex.from_arrays([person, time]))
        )
        others = values.groupby(person).transform("sum") - values
        return earlier.set_axis(table.index).where(time.notna(), others, axis=0)

    sums, counts = total(x.fillna(0)), total(x.notna().astype(float))
    return (x - sums / counts.where(counts > 0)).astype(float)
