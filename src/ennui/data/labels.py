"""Numbers that come with words: "1 - Hardly" in a cell, or value labels in SPSS and Stata."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ennui.data.cells import is_text, per_value
from ennui.data.formats.grid import tidy
from ennui.data.missing import NO_ANSWER

DASHES = "\N{EN DASH}\N{EM DASH}-"
BARE = re.compile(r"([+-]?\d+)(?:\.0)?")
ANCHORED = [
    re.compile(rf"(?P<number>[+-]?\d+)\s*[:=.)(,{DASHES}]\s*(?P<label>[^\W\d].*?)\)?", re.DOTALL),
    re.compile(rf"(?P<label>\D+?)\s*(?:[(\[=:\n]\s*|[{DASHES}]\s+)(?P<number>[+-]?\d+)[)\]]?"),
]
# With only a space between, the words may be a unit, so these count only at a scale's ends.
SPACED = [
    re.compile(r"(?P<number>[+-]?\d+)\s+(?P<label>[^\W\d]\D*)"),
    re.compile(r"(?P<label>\D*[^\W\d])\s+(?P<number>[+-]?\d+)"),
]
MOST_VALUES = 300


def without_anchors(column: pd.Series) -> tuple[pd.Series, dict[float, str]]:
    """The numbers alone, as text, and their words. Any other column comes back as it is."""
    if not is_text(column) or len(values := column.dropna().unique()) > MOST_VALUES:
        return column, {}
    if any("\N{MINUS SIGN}" in value for value in values):
        return without_anchors(column.str.replace("\N{MINUS SIGN}", "-"))
    bare = [int(found[1]) for value in values if (found := BARE.fullmatch(value))]
    anchors = {value: anchor for value in values if (anchor := _anchor(value, bare))}
    pairs = {(float(number), label.strip().lower()) for number, label in anchors.values()}
    labels = dict(sorted(pairs))
    if len(labels) < len(pairs) or len(set(labels.values())) < len(pairs):
        return column, {}
    if 2 * (len(anchors) + len(bare)) <= len(values) or not anchors:
        return column, {}
    return per_value(column, lambda v: anchors[v][0] if v in anchors else v).astype("str"), labels


def _anchor(value: str, bare: list[int]) -> tuple[str, str] | None:
    for pattern in [*ANCHORED, *(SPACED if len(bare) > 1 else [])]:
        if found := pattern.fullmatch(value):
            number = int(found["number"])
            if pattern in ANCHORED or number in (min(bare) - 1, max(bare) + 1, 0, 100):
                return found["number"], found["label"]
    return None


def non_answers(labels: Mapping[float, str], numbers: Iterable[float]) -> list[float]:
    """The codes whose label says "no answer". In the middle of a scale, "Don't know" is one."""
    said = [code for code, label in labels.items() if re.fullmatch(NO_ANSWER, tidy(label))]
    others = [number for number in {*labels, *numbers} if number not in said]
    unsure = [code for code in said if "know" in tidy(labels[code])]
    return [c for c in said if not (c in unsure and others and min(others) < c < max(others))]


def declared_scale(labels: Mapping[float, str], ratings: pd.Series) -> tuple[float, float] | None:
    """The labelled ends, if the labels are evenly spaced and every rating lies between them."""
    codes = sorted(labels)
    if len(set(np.diff(codes))) == 1 and ratings.dropna().between(codes[0], codes[-1]).all():
        return codes[0], codes[-1]
    return None
