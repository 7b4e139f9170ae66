"""Steps that the readers and `clean` share."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data.formats.grid import tidy
from ennui.data.table import Removal

ON_REQUEST = "dropped on request"


def drop_entries(
    table: pd.DataFrame, rules: Mapping[str, pd.Series]
) -> tuple[pd.DataFrame, list[Removal]]:
    """Drop the rows that any rule marks. A row is counted once, under the first such rule."""
    removals = []
    for reason, marked in rules.items():
        unwanted = marked.loc[table.index]
        if unwanted.any():
            removals.append(Removal("entry", reason, int(unwanted.sum())))
            table = table[~unwanted]
    return table, removals


def blank_values(
    values: pd.DataFrame, rules: Mapping[str, pd.DataFrame]
) -> tuple[pd.DataFrame, list[Removal]]:
    """Turn the cells that any rule marks into NaN, and count them by rule and column."""
    removals = []
    for reason, marked in rules.items():
        counts = marked.sum()
        removals += [Removal("value", reason, int(n), str(name)) for name, n in counts.items() if n]
        values = values.mask(marked)
    return values, removals


def make_table(
    person: pd.Series, time: pd.Series, rating: pd.Series, features: pd.DataFrame
) -> pd.DataFrame:
    """The table of `ennui.data.table`, from parts that share an index."""
    keys = {
        "person": person.astype("str"),
        "time": time.astype("datetime64[us]"),
        "rating": rating.astype(float),
    }
    return pd.concat([pd.DataFrame(keys), features.astype(float)], axis=1).reset_index(drop=True)


def matching(names: Iterable[str], globs: Iterable[str]) -> list[str]:
    """The names that the globs ask to drop, whatever their letter case and spacing."""
    lowered, found = {name: name.lower() for name in names}, []
    for glob in map(tidy, globs):
        matches = [name for name, low in lowered.items() if low == glob or fnmatchcase(low, glob)]
        # A slip here would leave a self-report among the features, and flatter every score.
        if not matches:
            raise InputError(f"No column to drop matches {glob!r}. {suggest(glob, list(lowered))}")
        found += matches
    return list(dict.fromkeys(found))
