"""From the column of answers to numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.core.params import Options
from ennui.data.cells import TRUTH, as_text, is_number, is_text, refuse, tidy_values
from ennui.data.doubts import option, quoted
from ennui.data.encode import Spelling
from ennui.data.formats.grid import tidy
from ennui.data.labels import declared_scale, non_answers, without_anchors
from ennui.data.missing import Codes, blank_gaps, says_no_answer
from ennui.data.table import Removal


@dataclass(frozen=True)
class Ratings:
    values: pd.Series
    labels: Mapping[float, str] = field(default_factory=dict)
    scale: tuple[float, float] | None = None  # if the file or the options declare one


def answers_in(column: pd.Series, options: Options) -> tuple[pd.Series, list[Removal]]:
    """The text of the cells that hold an answer."""
    if column.dtype in (np.float16, np.float32):  # or a rating of 0.7 would lie below 0.7
        column = column.map({value: float(str(value)) for value in column.dropna().unique()})
    codes = Codes.of(column, options)
    column, removals = codes.blank(column)
    kept = [*codes.kept, *map(tidy, [*options.order, options.positive or ""])]
    if not is_text(column := blank_gaps(column, kept)):
        return column, removals
    declined = says_no_answer(column) & ~column.str.lower().isin(kept)
    digits, labels = without_anchors(column)
    if labels:
        numbers = pd.to_numeric(digits, errors="coerce")
        declined &= numbers.isna() | numbers.isin(non_answers(labels, numbers.dropna().unique()))
    if declined.any():
        removals.append(Removal("value", "words for no answer", int(declined.sum()), column.name))
    return column.mask(declined), removals


def to_ratings(answers: pd.Series, spelling: Spelling, labels: Mapping[float, str]) -> Ratings:
    """`labels` are those that the file declares."""
    options = spelling.options
    if options.order:
        return _in_order(answers, options.order)
    digits, anchors = without_anchors(answers)
    if anchors and digits.nunique() == len(anchors) == 2:  # as in "1 - Yes" and "2 - No"
        words = pd.to_numeric(digits).map(anchors).astype("str")
        if tidy(options.positive) in anchors.values() or set(anchors.values()) <= set(TRUTH):
            answers, digits, anchors = words, words, {}
    if options.positive is not None:
        return Ratings(_two_answers(answers, options.positive))
    if not is_number(digits).equals(digits.notna()):
        raise InputError(_why_not_numbers(as_text(digits)))
    values = spelling.numbers(digits)
    codes = Codes.of(answers, options).numbers
    values = values.mask(values.isin(codes) | np.isinf(values))
    labels = {n: word for n, word in {**labels, **anchors}.items() if n not in codes}
    return Ratings(values, labels, declared_scale(labels, values))


def _in_order(answers: pd.Series, order: list[str]) -> Ratings:
    places = {tidy(answer): float(place) for place, answer in enumerate(order, start=1)}
    if len(places) < max(len(order), 2):
        raise InputError("--order needs two or more different answers, from the lowest up.")
    values = tidy_values(answers).map(places).astype(float)
    if len(others := as_text(answers)[values.isna()].dropna().unique()):
        raise InputError(
            f"Column {answers.name!r} has answers that --order lacks: {quoted(others)}. Add them "
            f"to it, or if they are no answers, give {option('--missing', others[0])}."
        )
    return Ratings(values, dict(enumerate(order, start=1)), (1, len(order)))


def _two_answers(answers: pd.Series, positive: str) -> pd.Series:
    words = tidy_values(answers)
    given = sorted(words.value_counts().index[:2])
    third = answers.notna() & ~words.isin(given)
    refuse(answers, third, "is a third answer; --positive needs two. Use --order, or --missing.")
    if (wanted := tidy(positive)) not in given:
        raise InputError(f"No rating is {positive!r}. {suggest(wanted, given)}")
    return (words == wanted).where(answers.notna()).astype(float)


def _why_not_numbers(answers: pd.Series) -> str:
    distinct = answers.dropna().groupby(tidy_values(answers)).first().astype("str")
    name, numeric = answers.name, is_number(answers)
    if numeric.sum() >= answers.count() / 2 or answers[numeric].nunique() > 2:
        words = answers[~numeric].dropna()
        gaps = " ".join(option("--missing", f"{name}={word}") for word in words.unique()[:4])
        return (
            f"Row {int(words.index[0])}, column {name!r}: there are words among the ratings: "
            f"{quoted(words.unique())}. If they mean no answer, give {gaps}. If they are answers, "
            "list all from the lowest up, with --order 'A,B,C'."
        )
    if len(distinct) == 2:
        return (
            f"The ratings in column {name!r} are {distinct.index[0]!r} and {distinct.index[1]!r}. "
            "Say which one to detect, with --positive."
        )
    return (
        f"The ratings in column {name!r} are words: {quoted(distinct)}. List them from the lowest "
        "up, with --order 'A,B,C', or name another column with --rating."
    )
