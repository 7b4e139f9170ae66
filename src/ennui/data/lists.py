"""Several ticks in one cell, as in 1,3 or Work;Friends, and how they differ from decimals."""

import pandas as pd

from ennui.data.cells import Mark, any_cell, as_text, tidy_values

MOST_CHOICES = 20
SAMPLE = 2_000
SPACED = r"\d\d?(?: \d\d?)+"
SEVERAL = f"[,;|]|^{SPACED}$"
QUARTERS = {"0", "5", "25", "50", "75"}


def choices_in(column: pd.Series) -> pd.Series:
    """A row for each tick, under the row number of its cell."""
    cells = (
        as_text(column).dropna().str.strip("[]{}").str.replace(r"^c\((.*)\)$", r"\1", regex=True)
    )
    cells = cells.mask(cells.str.fullmatch(SPACED), cells.str.replace(" ", ","))
    parts = cells.str.split(r"[,;|](?![^()]*\))", regex=True).explode()
    parts = tidy_values(parts.astype("str"))
    return parts[parts != ""]


def holds_lists(column: pd.Series, mark: Mark) -> bool:
    """`mark` is what the rest of the file says of decimals."""
    if not any_cell(column, SEVERAL) or any_cell(column, r"^-?\d+,\d{3}"):
        return False
    several = column[column.str.contains(SEVERAL)].head(SAMPLE)
    alone = column.drop(several.index).dropna().head(SAMPLE)
    cells = pd.concat([several, alone]).drop_duplicates()
    ticks = choices_in(cells)
    listed = ticks[ticks.index.duplicated(keep=False)]
    if listed.empty or listed.reset_index().duplicated().any():
        return False
    if ticks.str.fullmatch(r"0|[1-9]\d?").all():
        return not only_pairs(several) or _pairs_are_ticks(several, ticks, mark)
    # A comma within an answer, as in "Yes, a lot", leaves parts that never stand alone.
    worded = ticks.map(lambda tick: any(map(str.isalpha, tick))).all()
    return bool(worded and listed.isin(choices_in(alone)).mean() >= 0.5)


def only_pairs(column: pd.Series) -> bool:
    """Whether every cell could be a number with a decimal comma."""
    return bool(column.dropna().str.fullmatch(r"\d+(?:,\d+)?").all())


def _pairs_are_ticks(pairs: pd.Series, ticks: pd.Series, mark: Mark) -> bool:
    if mark == Mark(".", shown=True):
        return True
    seconds = set(pairs.str.partition(",")[2])
    if seconds <= QUARTERS or ticks.nunique() > MOST_CHOICES:
        return False
    # The second numbers of real lists are choices too, which also stand first or alone.
    chosen = len(seconds.intersection(ticks[~ticks.index.duplicated()])) / len(seconds)
    return chosen > 0.5 if mark.sign == "." else chosen == 1 and len(pairs) >= 10
