"""Steps that the readers and `clean` share."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ennui.core.params import Options
from ennui.data.names import matching
from ennui.data.table import Removal


def unwanted_columns(names: Sequence[str], options: Options) -> dict[str, str]:
    """Those that --features and --drop leave out, each with the reason."""
    allowed = set(matching(names, options.features, "--features") or names)
    reasons = {name: "not among --features" for name in names if name not in allowed}
    return reasons | dict.fromkeys(matching(names, options.drop, "--drop"), "dropped on request")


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
