"""Tables that do not have one row for each answer: wide ones, long ones, and those with copies."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.core.params import Options
from ennui.data import names
from ennui.data.cells import as_text, is_numeric, is_text, per_value
from ennui.data.doubts import option, quoted
from ennui.data.formats.grid import spell, tidy
from ennui.data.missing import blank_gaps

MARK = r"(?:t|w|d|v|b|wave|day|week|time|visit|session|beep|occasion)"
OCCASIONS = [
    re.compile(rf"(?P<stem>.+?)(?P<occasion>(?:[._ -]{MARK}[._ -]?\d+)+)"),
    re.compile(r"(?P<stem>.*[^\W\d_])[._ -]?(?P<occasion>\d+)"),
    re.compile(rf"{MARK}[._ -]?(?P<occasion>\d+)[._ -](?P<stem>.+)"),
    re.compile(r"(?P<stem>.+)[._ -](?P<occasion>pre|post|baseline|follow[_-]?up)"),
]
MOST_ITEMS = 300


def occasion(name: str) -> tuple[str, str]:
    """`calm_t2` is calm on occasion 2. Most names have no occasion."""
    found = next(filter(None, (pattern.fullmatch(name) for pattern in OCCASIONS)), None)
    return (found["stem"], found["occasion"]) if found else (name, "")


def _by_stem(columns: Collection[str]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for name in columns:
        stem, when = occasion(name)
        if when:
            found.setdefault(stem, {})[when] = name
    return found


def stack_occasions(cells: pd.DataFrame, person: str, rating: str) -> pd.DataFrame:
    """A row for each occasion. Its index keeps the row number in front of the decimal point."""
    stems = _by_stem([name for name in cells if name != person])
    if len(occasions := stems.get(occasion(rating)[0], {})) < 2:
        raise InputError(f"--wide needs a column of {rating!r} for each occasion, as in calm.1.")
    stems = {stem: found for stem, found in stems.items() if found.keys() & occasions.keys()}
    fixed = cells.drop(columns=[name for found in stems.values() for name in found.values()])
    if clash := stems.keys() & set(fixed):
        raise InputError(f"{min(clash)!r} is a column, and has one for each occasion. Rename it.")
    parts = [
        fixed.assign(
            **{stem: cells[found[when]] for stem, found in stems.items() if when in found}
        ).set_axis(cells.index + place / len(occasions))
        for place, when in enumerate(occasions)
    ]
    stacked = pd.concat(parts).sort_index()
    mixed = stacked.columns[stacked.dtypes == "object"]  # numbers on one occasion, text on another
    return stacked.assign(**{name: per_value(stacked[name], spell).astype("str") for name in mixed})


def doubt_about_wide(
    person: pd.Series, rating: str, features: Collection[str], timed: bool
) -> str | None:
    stems = _by_stem([rating, *features])
    own = stems.pop(occasion(rating)[0], {})
    if rating not in own.values() or len(own) < 2:
        return None
    parallel = any(found.keys() == own.keys() for found in stems.values())
    if person.value_counts().median() > 1 and (timed or not parallel):
        return None
    others = [name for name in own.values() if name != rating]
    glob = rating.replace(occasion(rating)[1], "*")
    return (
        f"{quoted(others)} may be {rating!r} on other occasions, and would predict it. Give --wide "
        f"for a row for each occasion, or leave them out with {option('--drop', glob)}."
    )


def item_rows(cells: pd.DataFrame, item: str) -> pd.Series:
    """Marks the rows of a long table that answer `item`, which is VALUE or COLUMN=GLOB."""
    column, _, wanted = map(str.strip, tidy(item).partition("="))
    if column not in cells or not wanted:
        wanted = tidy(item)
        holding = [n for n, c in cells.items() if is_text(c) and (c.str.lower() == wanted).any()]
        holding = [n for n in holding if names.ITEM.search(names.words(str(n)))] or holding
        if len(holding) != 1:
            raise InputError(
                f"{len(holding) or 'No'} columns hold the item {item!r}. Give --item COLUMN=VALUE."
            )
        column = holding[0]
    named = as_text(cells[column])
    items = list(named.dropna().unique())
    exact = [value for value in items if tidy(value).removesuffix(".0") == wanted]
    if not (chosen := exact or [value for value in items if names.matches(value, wanted)]):
        raise InputError(f"Column {column!r} has no item {wanted!r}. {suggest(wanted, items)}")
    return named.isin(chosen)


def doubt_about_long(
    cells: pd.DataFrame, keys: list[str], headers: Mapping[str, str], prompts: pd.Series | None
) -> str | None:
    """`cells` are the rated rows. `prompts` numbers their moments, if they have a time of day."""
    person, rating, *time = keys
    moment = cells[[person, *time]] if prompts is None else prompts.to_frame(person)
    clocked = prompts is not None
    others = cells.loc[:, ~cells.columns.duplicated()].drop(columns=keys)
    words = {name: names.words(headers.get(name, name)) for name in others}
    general = bool(names.ANSWER.search(names.words(headers.get(rating, rating))))
    named = [name for name in others if names.ITEM.search(words[name])]
    # Without a time of day, the rows of one prompt are known by all that they share.
    own = [n for n in others if names.ID.search(words[n]) or names.ANSWERING.search(words[n])]
    shared = [n for n in others if not (clocked or n in own or names.UNNAMED.fullmatch(n))]
    if not (general and named) and (
        moment.duplicated().mean() < 0.25
        or any(others[name].nunique() > 0.75 * len(cells) for name in shared)
    ):
        return None
    for name in [*named, *others.columns.drop(named)]:
        items = others[name]
        if not 2 <= items.nunique() <= min(MOST_ITEMS, len(cells) / 4):
            continue
        if name not in named and not clocked and is_numeric(items):
            continue
        prompt = pd.concat([moment, others[[n for n in shared if n != name]]], axis=1)
        together = prompt.duplicated(keep=False)
        distinct = ~prompt.assign(**{name: items}).duplicated(keep=False)
        if (general and name in named) or (
            together.mean() >= 0.5 and distinct[together].mean() >= 0.95
        ):
            items = as_text(items)
            first = items.dropna().iloc[0]
            return (
                f"Column {rating!r} seems to pool several questions, which column {name!r} names: "
                f"{quoted(items.dropna().unique())}. Choose one, as in "
                f"{option('--item', f'{name}={first}')}, or if all rows answer one question, give "
                f"{option('--item', f'{name}=*')}."
            )
    return None


def copies(
    cells: pd.DataFrame, ids: Collection[str], timed: pd.Series, clocked: bool, options: Options
) -> pd.Series:
    """Marks the rows that repeat an earlier one in every cell, if they can only be copies.

    Equal rows with a date, but no time of day and no answer id, may be two answers of one day.
    """
    if options.copies == "keep":
        return timed & False
    if clocked:  # then a saved index does not tell a copy from its original
        cells = cells.loc[:, [not names.UNNAMED.fullmatch(name) for name in cells]]
    repeated = cells.set_axis(range(cells.shape[1]), axis=1).duplicated()
    if options.copies == "drop" or not repeated.any():
        return repeated
    originals = cells.loc[~repeated, cells.columns.isin(ids)]
    if any(column.is_unique for _, column in originals.items()):
        return repeated
    if not clocked and (repeated & timed).any():
        raise InputError(
            f"{(repeated & timed).sum():,} rows, the first being row "
            f"{int((repeated & timed).idxmax())}, equal an earlier one. With no time of day, each "
            "may be a copy or another answer. Give --copies drop or --copies keep."
        )
    return repeated & timed


def doubt_about_unnamed(person: pd.Series, rated: pd.Series) -> str | None:
    """An id that stands only on the first of a person's rows, as people lay out a sheet."""
    unnamed = rated & person.isna()
    if unnamed.sum() < rated.sum() / 2 or person.isna().iloc[0] or not person.dropna().is_unique:
        return None
    name = str(person.name)
    return (
        f"Column {name!r} is empty in {unnamed.sum():,} rated rows. If each id holds for the rows "
        f"under it, give {option('--fill-down', name)}. If not, remove those rows."
    )


def baseline_values(
    cells: pd.DataFrame, person: pd.Series, used: pd.Series, earlier: pd.Series
) -> dict[str, pd.Series]:
    """The columns with one value for each person, in an `earlier` row, filled in for every row."""
    found: dict[str, pd.Series] = {}
    for name in cells.columns[cells[earlier].notna().any()]:
        column = blank_gaps(cells[name])
        # REDCap writes the boxes of another form as 0.
        if not as_text(column[used].head(500)).dropna().isin(["0", "Unchecked"]).all():
            continue
        own = column.where(~used)
        if column[used].nunique() < 2 and earlier[own.notna()].all() and one_each(own, person):
            found |= {name: held_by_person(own, person)} if own.nunique() > 1 else {}
    return found


def filled_down(cells: pd.DataFrame, person: str, globs: list[str]) -> pd.DataFrame:
    """Within each person, so that nobody gets another's value."""
    wanted = [name for name in cells if any(names.matches(name, glob) for glob in globs)]
    if person in wanted:
        cells = cells.assign(**{person: cells[person].ffill()})
    who = cells.get(person, cells.index.notna())
    return cells.assign(
        **{n: blank_gaps(cells[n]).groupby(who).ffill() for n in wanted if n != person}
    )


def held_by_person(column: pd.Series, person: pd.Series) -> pd.Series:
    """A person's first value, in their rows that have none."""
    values = blank_gaps(column)
    return values.fillna(values.groupby(person).transform("first"))


def one_each(values: pd.Series, person: pd.Series) -> bool:
    return bool((values.groupby(person).nunique() <= 1).all())
