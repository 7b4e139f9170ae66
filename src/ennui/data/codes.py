"""Codes for "no answer" that nobody declared, such as 99 on a scale from 1 to 7."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ennui.data.table import Removal

HIGH = [77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 8888, 9998, 9999, 99999, 999999]
LOW = [-1, -7, -8, -9, *(-code for code in HIGH)]
TIMES_BEYOND = 3
CODE = "the code "  # how the reason for a removal begins


def blank_codes(table: pd.DataFrame, spared: Sequence[str]) -> tuple[pd.DataFrame, list[Removal]]:
    table, removals = table.copy(), []
    for name in table.columns.drop(["person", "time", *spared]):
        for code in codes_in(table[name].dropna().unique()):
            found = table[name] == code
            table[name] = table[name].mask(found)
            removals.append(Removal("value", f"{CODE}{code:g}", int(found.sum()), name))
    return table, removals


def codes_in(values: np.ndarray) -> list[float]:
    """The customary codes among distinct values, if they lie well outside all the others."""
    high, low = (np.sort(values[np.isin(values, codes)]) for codes in (HIGH, LOW))
    rest = np.setdiff1d(values, [*high, *low])
    if len(rest) < 2:
        return []
    reach = TIMES_BEYOND * np.abs(rest).max()
    # A negative code also stands out among values that are never negative, unless it adjoins them.
    apart = (rest[0] >= 0) & (rest[0] - low >= 2)
    return [*low[(low < -reach) | apart], *high[high > reach]]
