"""People's ids: which cells name the same person, and the labels that replace them."""

from itertools import count, islice, product
from string import ascii_lowercase

import pandas as pd

from ennui.core.params import Options
from ennui.data.cells import as_text, per_value, refuse
from ennui.data.doubts import Doubts, option, quoted
from ennui.data.formats.grid import plain
from ennui.data.missing import Codes, blank_gaps

NAMES = ["na", "nan", "nat", "null", "none", "missing"]  # a gap, or someone's initials or name
NEVER_NAMES = ["NaN", "nan", "NaT", "NULL", "null"]
ROUNDED = r"\d(?:[.,]\d{1,5})?E\+\d\d"  # as a spreadsheet shows a long number


def to_people(column: pd.Series, rated: pd.Series, options: Options, doubts: Doubts) -> pd.Series:
    """Ids are text, so 007 and 7 are two people. 7.0 is how a program saves 7 beside a gap."""
    codes, name = Codes.of(column, options, is_key=True), str(column.name)
    ids = per_value(codes.blank(as_text(column))[0], plain).astype("str")
    ids = ids.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    unsure = ids.str.lower().isin(set(NAMES) - set(codes.kept)) & ~ids.isin(NEVER_NAMES)
    for word, rows in ids[unsure & rated].value_counts().items():
        doubts.append(
            f"In column {name!r}, {word!r} ({rows:,} ratings) may be a person or a gap. Give "
            f"{option('--keep', f'{name}={word}')} or {option('--missing', f'{name}={word}')}."
        )
    ids = ids.where(unsure, blank_gaps(ids, codes.kept))
    with doubts.collecting():
        rounded = rated & ids.str.fullmatch(ROUNDED)
        refuse(ids, rounded, "is an id that a spreadsheet rounded. Export the ids as text.")
    if options.id_case == "ignore":
        return ids.groupby(ids.str.casefold()).transform("first").astype("str")
    distinct = ids[rated].dropna().drop_duplicates()
    twins = distinct[distinct.str.casefold().duplicated(keep=False)]
    if options.id_case is None and len(twins):
        doubts.append(
            f"In column {name!r}, some ids differ only in letter case: "
            f"{quoted(sorted(twins, key=str.casefold))}. Give --id-case keep if they are "
            "different people, or --id-case ignore if they are the same."
        )
    return ids


def doubt_about_summaries(person: pd.Series, untimed: pd.Series, options: Options) -> str | None:
    """A lone rating with no time, among people who have times, may be a row of means."""
    kept, name = Codes.of(person, options, is_key=True).kept, str(person.name)
    lone = ~person.duplicated(keep=False)
    odd = person[untimed & lone & ~person.str.lower().isin(kept)].dropna()
    if odd.empty or untimed[~lone].mean() > 0.01 or lone.mean() > 0.5:
        return None
    gaps, people = (
        " ".join(option(given, f"{name}={each}") for each in odd.head(8))
        for given in ("--missing", "--keep")
    )
    return (
        f"In column {name!r}, {quoted(odd)} has one rating and no time. For a summary of other "
        f"rows, give {gaps}. For a person, give {people}."
    )


def note_on_zeros(person: pd.Series) -> str | None:
    ids = person.drop_duplicates()
    numbers = ids[ids.str.isdigit()]
    twins = numbers[numbers.str.lstrip("0").duplicated(keep=False)]
    if twins.empty:
        return None
    return (
        f"Some ids differ only in their leading zeros, and count as different people: "
        f"{quoted(sorted(twins, key=int))}. If a spreadsheet took the zeros off, mend the file."
    )


def pseudonyms(person: pd.Series) -> dict[str, str]:
    """A label for each id, which is nobody's id. They sort in order of first appearance."""
    ids = list(person.unique())
    taken = {name.lower() for name in ids}
    for width in count(3):
        letters = islice(product(ascii_lowercase, repeat=width), len(ids))
        labels = [f"anon-{''.join(each)}" for each in letters]
        if len(labels) == len(ids) and taken.isdisjoint(labels):
            break
    return dict(zip(ids, labels, strict=True))
