"""Steps that the readers and `clean` share."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.data.table import Removal

ON_REQUEST = "dropped on request"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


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


def suggest(name: str, choices: Iterable[str]) -> str:
    """The cure for a misspelt name."""
    names = [choice for choice in choices if choice]
    if nearest := get_close_matches(name, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose among: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"


def matching(names: Iterable[str], globs: Iterable[str]) -> list[str]:
    """The names that the globs ask to drop, whatever their letter case and spacing."""
    lowered, found = {name: name.lower() for name in names}, []
    for glob in (" ".join(glob.split()).lower() for glob in globs):
        matches = [name for name, low in lowered.items() if low == glob or fnmatchcase(low, glob)]
        # A slip here would leave a self-report among the features, and flatter every score.
        if not matches:
            raise InputError(f"No column to drop matches {glob!r}. {suggest(glob, list(lowered))}")
        found += matches
    return list(dict.fromkeys(found))
