"""What a column holds, and the features that it gives or the reason to leave it out."""

import re
from dataclasses import dataclass, field

import pandas as pd

from ennui.core.errors import InputError
from ennui.data.cells import Mark, is_numeric, to_numbers
from ennui.data.formats.grid import tidy
from ennui.data.times import is_clock, is_dated, to_hours, to_times, unix_times

MOST_CATEGORIES = 20
FEWEST_PEOPLE = 3  # who gave a category, for reports to name it: a rarer one may be someone's name
FEWEST_ROWS = 20  # with fewer, any column can look like row numbers or ids
ID_NAME = re.compile(
    r"(?:.*[\W_])?(?:id|uuid|guid|imei|"
    r"(?:device|user|subject|participant|person|record|response|row)[\W_]?id)"
)
TIME_NAME = re.compile(r"time|date|(?:^|[\W_])(?:at|ts|start|end)$")
IDS = "ids"


@dataclass(frozen=True)
class Column:
    """Without features, `kind` is the reason why the column is left out."""

    kind: str
    features: dict[str, pd.Series] = field(default_factory=dict)


def understand(column: pd.Series, person: pd.Series, mark: Mark) -> Column:
    """`person` is missing in the rows that the study will not use."""
    name = str(column.name)
    if column.isna().all():
        return Column("empty")
    if ID_NAME.fullmatch(name):
        return Column(IDS)
    if TIME_NAME.search(name) and unix_times(column) is not None:
        return _dates(column, person)
    if is_numeric(column):
        return _numbers(to_numbers(column, mark), person)
    if is_clock(column):
        return Column("times of day", {name: to_hours(column)})
    return _dates(column, person) if is_dated(column) else _categories(column, person)


def tidy_values(column: pd.Series) -> pd.Series:
    return column.map({value: tidy(value) for value in column.dropna().unique()})


def _numbers(numbers: pd.Series, person: pd.Series) -> Column:
    filled = numbers.dropna()
    if len(filled) >= FEWEST_ROWS and (filled % 1 == 0).all():
        distinct = filled.drop_duplicates()
        orderly = distinct.is_monotonic_increasing or filled.max() - filled.min() < 2 * len(filled)
        if orderly and len(distinct) >= 0.95 * len(numbers):
            return Column("row numbers")
        people = person[filled.index].nunique()
        if people == numbers[person.notna()].nunique() > 4 and _fixed(numbers, person):
            return Column(IDS)
    return Column("numbers", {str(numbers.name): numbers})


def _dates(column: pd.Series, person: pd.Series) -> Column:
    """The date itself would only tell a model when, and so who, it is."""
    try:
        times = to_times(column, local=True)
    except InputError:
        return Column("dates that are ambiguous or broken; write them like 2020-01-31")
    if _fixed(times, person):
        return Column("one date for each person")
    parts = date_parts(times)
    if parts["hour"].nunique() < 2:
        del parts["hour"]
    return Column("dates", {f"{column.name}: {part}": values for part, values in parts.items()})


def date_parts(times: pd.Series) -> dict[str, pd.Series]:
    return {"weekday": times.dt.day_of_week + 1, "hour": times.dt.hour + times.dt.minute / 60}


def _categories(column: pd.Series, person: pd.Series) -> Column:
    """A flag for each common value. The rare values are the rows in which no flag is set."""
    values = tidy_values(column)
    counts = person.groupby(values).agg(["count", "nunique"])
    if len(counts) == 1:
        return Column("constant")
    if values.dropna().isin(person.dropna()).mean() >= 0.5:
        return Column(IDS)
    common = counts.loc[counts["nunique"] >= FEWEST_PEOPLE, "count"].nlargest(MOST_CATEGORIES)
    if common.empty or 2 * common.sum() < counts["count"].sum():
        return Column(IDS if _fixed(values, person) else "free text")
    named = sorted(common.index)
    named = named[-1:] if len(counts) == 2 else named
    flags = {f"{column.name} = {v}": (values == v).where(values.notna()) for v in named}
    return Column("categories", flags)


def _fixed(values: pd.Series, person: pd.Series) -> bool:
    """Whether each person has one value."""
    return bool((values.groupby(person).nunique() <= 1).all())
