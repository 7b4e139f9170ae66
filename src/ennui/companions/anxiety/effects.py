"""Cohen's d between the high and the low group, for many markers and thresholds at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ennui.core.errors import InputError
from ennui.data.table import FEWEST_PEOPLE

MEDIUM, LEVEL = 0.5, 0.05  # a medium effect size, and the level of significance
# The markers that the source's Table 2 shows.
TABLE_2 = ["before_outgoing_call", "after_incoming_call"]


class Effects(NamedTuple):
    table: pd.DataFrame  # a row for each pair of thresholds and marker
    permuted: np.ndarray  # the same values of d, with a row for each shuffle of the scores


def cohens_d(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """d, and the sizes of the groups. People are the rows of `values` and the masks' last axis."""
    known = np.isfinite(values)
    centred = np.where(known, values - np.nan_to_num(values).sum(0) / known.sum(0).clip(1), 0)
    sizes = [mask @ known.astype(float) for mask in (low, high)]
    enough = [np.where(size >= FEWEST_PEOPLE, size, np.nan) for size in sizes]
    means = [mask @ centred / size for mask, size in zip((low, high), enough, strict=True)]
    within = (low | high) @ centred**2 - enough[0] * means[0] ** 2 - enough[1] * means[1] ** 2
    deviation = np.sqrt(np.where(within > 1e-20, within, np.nan) / (sum(enough) - 2))
    return (means[1] - means[0]) / deviation, *sizes


def compare(
    markers: pd.DataFrame,
    sias: pd.Series,
    thresholds: Sequence[tuple[float, float]],
    permutations: int,
    rng: np.random.Generator,
) -> Effects:
    """`p_adjusted` sets each t against the largest of all comparisons, in each shuffle.

    That is Westfall and Young's test. It allows for the markers' and the groups' overlap.
    People without a score are left out.
    """
    if any(low >= high for low, high in thresholds):
        raise InputError("Each pair of thresholds must give the low one first.")
    markers = markers[markers.index.isin(sias.dropna().index)]
    scores = sias[markers.index].to_numpy()
    scores = np.vstack([scores, rng.permuted(np.tile(scores, (permutations, 1)), axis=1)])
    found = [cohens_d(markers.to_numpy(float), scores <= a, scores >= b) for a, b in thresholds]
    d, low, high = (np.hstack(parts) for parts in zip(*found, strict=True))
    unit = 1 / low.clip(1) + 1 / high.clip(1)
    t = np.abs(d) / np.sqrt(unit) * (1 + 1e-12 * (np.arange(len(d)) > 0))[:, None]  # ties count
    people = (low[0] + high[0]).clip(3)
    margin = stdtrit(people - 2, 0.975) * np.sqrt(unit[0] + d[0] ** 2 / (2 * people))

    keys = [(a, b, *marker) for a, b in thresholds for marker in markers]
    table = pd.DataFrame(keys, columns=["sias_low", "sias_high", "period", "feature"]).assign(
        value=d[0],
        low=d[0] - margin,
        high=d[0] + margin,
        people_low=low[0].astype(int),
        people_high=high[0].astype(int),
        p=(t >= t[0]).sum(axis=0) / np.isfinite(t).sum(axis=0).clip(1),
        p_adjusted=(np.nan_to_num(t).max(axis=1, keepdims=True) >= t[0]).mean(axis=0),
    )
    table.loc[table["value"].isna(), ["p", "p_adjusted"]] = np.nan
    return Effects(table, d[1:])


def medium_effects(table: pd.DataFrame, d: np.ndarray) -> dict[str, float]:
    """How often a d of 0.5 or more, of either sign, turns up in the rows of `d`."""
    medium, defined = np.abs(d) >= MEDIUM, table["value"].notna().to_numpy()
    return {
        "one comparison": medium[:, defined].mean(),
        "any in Table 2": medium[:, table["period"].isin(TABLE_2)].any(axis=1).mean(),
        "any comparison": medium.any(axis=1).mean(),
    }
