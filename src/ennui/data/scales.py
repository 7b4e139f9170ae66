"""Doubts about a rating scale that neither the file nor the user declares."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ennui.data.doubts import option
from ennui.data.labels import declared_scale

MOST_CODES = 4  # distinct values that stand apart from a scale
MATERIAL = 0.1  # the share of the ratings whose class must depend on an unsure end of the scale
UNSURE = r"(?:not |un)sure|no opinion|undecided|(?:can.?t|cannot|don.?t) \w+|not relevant|other"
USUAL = [(0, 3), (0, 4), (0, 6), (0, 10), (0, 100), (1, 3), (1, 4), (1, 5), (1, 7), (1, 9), (1, 10)]


def doubt_about_codes(ratings: pd.Series, labels: Mapping[float, str]) -> str | None:
    """Values that stand apart from the others may be codes for no answer, slips, or ratings."""
    distinct, counts = np.union1d(ratings.dropna(), list(labels)), ratings.value_counts()
    if len(distinct) < 3:
        return None
    apart = np.union1d(
        [] if declared_scale(labels, ratings) else _apart(distinct), _odd_labels(labels, distinct)
    )
    if list(distinct) == [-1, 0, 1] and not labels and (ratings == -1).mean() < 0.2:
        apart = distinct[:1]
    if not len(apart) or len(apart) == len(distinct):
        return None
    rest, name = np.setdiff1d(distinct, apart), ratings.name
    label = {number: f"{words!r}, " for number, words in labels.items()}
    found = [f"{v:g} ({label.get(v, '')}{counts.get(v, 0):,} of {counts.sum():,})" for v in apart]
    codes = " ".join(option("--missing", f"{name}={code:g}") for code in apart)
    return (
        f"In column {name!r}, the ratings run from {rest[0]:g} to {rest[-1]:g}, apart from "
        f"{', '.join(found)}. Give the scale, with --scale LOW HIGH, or if that is a code for no "
        f"answer, {codes}."
    )


def _apart(distinct: np.ndarray) -> np.ndarray:
    negative = distinct[distinct < 0]
    lopsided = 0 < len(negative) <= MOST_CODES and distinct[-1] > -distinct[0]
    found = [negative] if lopsided and (negative % 1 == 0).all() else []
    if 100 in distinct and 0 < (distinct > 100).sum() <= MOST_CODES < len(distinct) / 5:
        found.append(distinct[distinct > 100])
    # From both ends, so that a code at one end does not hide one at the other.
    for below in range(min(MOST_CODES, len(distinct)) + 1):
        for above in range(min(MOST_CODES, len(distinct) - below - 2) + 1):
            body = distinct[below : len(distinct) - above]
            low, high = distinct[:below], distinct[len(distinct) - above :]
            gaps = [*(body[0] - low[-1:]), *(high[:1] - body[-1])]
            if gaps and below + above <= len(body) and _detached(body, min(gaps), low):
                found.append(np.r_[low, high])
    apart = np.unique(np.concatenate([[], *found]))
    return apart if len(apart) < len(distinct) else found[0]


def _odd_labels(labels: Mapping[float, str], distinct: np.ndarray) -> list[float]:
    """A label past the words for a scale's end, or "Not sure" at an end, may be no rating."""
    codes = sorted(labels)
    odd = [end for end in distinct[[0, -1]] if re.fullmatch(UNSURE, labels.get(end, "").lower())]
    if len(codes) > 2 and len(codes) < len(distinct):
        steps = np.diff(codes)
        ends = {codes[0]: steps[:2], codes[-1]: steps[:-3:-1]}
        odd += [end for end, (near, next_in) in ends.items() if near == 1 < next_in]
    return odd


def _detached(body: np.ndarray, gap: float, low: np.ndarray) -> bool:
    """A scale that starts at 0 or 1 may well have a second answer that nobody gave."""
    step, span = np.diff(body).max(), np.ptp(body)
    if len(low) and low[0] in (0, 1):
        return False
    likert = step == 1 and len(body) <= 11
    return gap >= 2 * step and (gap > 2 * span or (len(body) > 2 and (likert or gap >= span / 4)))


def doubt_about_ends(ratings: pd.Series) -> str | None:
    """The middle of the ratings is not the scale's if nobody used an end, or if one is a slip."""
    known = ratings.dropna()
    if known.nunique() < 3 or (known.nunique() > 50 and (known % 1 != 0).any()):
        return None
    low, high = known.min(), known.max()
    for ends in _other_scales(known):
        moved = ((known >= (low + high) / 2) != (known >= sum(ends) / 2)).mean()
        if moved >= MATERIAL:
            return (
                f"In column {ratings.name!r}, the ratings run from {low:g} to {high:g}. On a scale "
                f"of {ends[0]:g} to {ends[1]:g}, {moved:.0%} of them would be in the other class. "
                "Give --scale LOW HIGH, or --threshold."
            )
    return None


def _other_scales(ratings: pd.Series) -> Iterator[tuple[float, float]]:
    low, high = ratings.min(), ratings.max()
    if (low, high) in USUAL or high > 100:
        return
    if low < 0:
        yield -max(-low, high), max(-low, high)
    elif high <= 11:
        yield min(np.floor(low), 1), 10 if 7 < high < 10 else np.ceil(high)
    elif high > 50:  # below that, it is a sum of items, and no slider
        yield 0, 100
    for end in (low, high):
        others = ratings[ratings != end]
        if len(others) >= 0.99 * len(ratings) and (others.min(), others.max()) in USUAL:
            yield others.min(), others.max()
