"""What may be published: readings that rest on five people or more, and are nobody's own.

`person` says whose each row is. Whatever is withheld comes back as NaN.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ennui.data.table import FEWEST_PEOPLE

DOMINANT = 0.9  # one person's share of the spread, from which a mean gives their value away
EMPTY_CELLS = (
    f"An empty cell is withheld: it would rest on under {FEWEST_PEOPLE} people, or mostly on one."
)


def count_people(x: pd.DataFrame, person: pd.Series) -> pd.Series:
    """How many people have each column."""
    return x.notna().groupby(person).any().sum()


def publishable(x: pd.DataFrame, person: pd.Series) -> pd.DataFrame:
    """The columns in which enough people differ from the commonest value, such as a dose of 0."""
    commonest = x.apply(lambda values: values.mode().min())
    return x.loc[:, count_people(x.mask(x == commonest), person) >= FEWEST_PEOPLE]


def is_shared(values: pd.Series, person: pd.Series) -> pd.Series:
    """Whether enough people gave each row's very value."""
    return person.groupby(values).transform("nunique") >= FEWEST_PEOPLE


def weights(person: pd.Series) -> pd.Series:
    """1 for each row, or less where its person would otherwise have over a fifth of the weight."""
    rows = person.value_counts()
    if len(rows) < FEWEST_PEOPLE:
        return pd.Series(np.nan, person.index)
    cap = min(rows.iloc[busy:].sum() / (FEWEST_PEOPLE - busy) for busy in range(FEWEST_PEOPLE))
    return person.map((cap / rows).clip(upper=1))


def microaggregate(values: pd.Series, person: pd.Series) -> pd.Series:
    """Each value as the mean of the nearest five people's, unless five people share it.

    The groups do not overlap, so no two published means differ by one person.
    """
    known = values.dropna().sort_values(kind="stable")
    who = person[known.index]
    if who.nunique() < FEWEST_PEOPLE:
        return pd.Series(np.nan, values.index, name=values.name)
    group = pd.Series(_runs_of_people(known.tolist(), who.tolist()), known.index)
    own = known.groupby([group, who]).mean()
    means = own.groupby(level=0).mean()
    means[:] = _between_values(means.to_numpy(), known.unique())
    for end in means.index[[0, -1]]:  # where one person can lie so far out that the mean is theirs
        distance = (own.loc[end] - own.median()).abs()
        if distance.max() > DOMINANT * distance.sum():
            means.loc[end] = np.nan
    shared = known.where(is_shared(known, who))
    # A rare value beside a shared one would show in their mean. It is rounded, or else withheld.
    rounded = shared.groupby(group).transform("max")
    outside = rounded.notna() & ~known.between(shared.min(), shared.max())
    return rounded.fillna(group.map(means)).mask(outside).reindex(values.index).rename(values.name)


def _runs_of_people(ordered: list[float], person: list[str]) -> list[int]:
    """Number the shortest runs that hold enough people. Equal values stay together."""
    runs, run, people = [], 0, set[str]()
    for row, value in enumerate(ordered):
        if len(people) >= FEWEST_PEOPLE and value != ordered[row - 1]:
            run, people = run + 1, set()
        people.add(person[row])
        runs.append(run)
    return runs if len(people) >= FEWEST_PEOPLE else [min(number, run - 1) for number in runs]


def _between_values(means: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """A mean that is somebody's value, as that of 21 to 25 is, moves halfway to the next."""
    tolerance = 1e-12 * np.abs(means)
    place = np.searchsorted(distinct, means - tolerance)
    own, following = (distinct.take(place + step, mode="clip") for step in (0, 1))
    return np.where(np.abs(own - means) <= tolerance, (own + following) / 2, means)


def top_code(x: pd.DataFrame, person: pd.Series) -> pd.DataFrame:
    """The publishable columns, with their extremes pulled in to those of groups of people."""
    x = publishable(x, person)
    grouped = x.apply(microaggregate, person=person)
    return x.clip(grouped.min(), grouped.max(), axis="columns").loc[:, grouped.nunique() > 1]


def middle(values: pd.Series, person: pd.Series) -> pd.Series:
    """What a histogram may show, without the outermost 5% at each end."""
    grouped = microaggregate(values, person).dropna()
    return grouped[grouped.between(*grouped.quantile([0.05, 0.95], interpolation="nearest"))]


def describe(x: pd.DataFrame, person: pd.Series, quantiles: Sequence[float]) -> pd.DataFrame:
    """A row for each column: its count, mean, standard deviation and quantiles."""
    shown = {n: _describe(v.dropna(), person, quantiles) for n, v in publishable(x, person).items()}
    columns = ["count", "mean", "std", *(f"{share:.0%}" for share in quantiles)]
    table = pd.DataFrame(shown.values(), shown.keys(), columns, dtype=float)
    return table.reindex(x.columns).astype({"count": "Int64"})


def _describe(values: pd.Series, person: pd.Series, quantiles: Sequence[float]) -> list[float]:
    weight = weights(person[values.index])
    mean = np.average(values, weights=weight)
    squares = (weight * (values - mean) ** 2).groupby(person).sum()
    moments = [mean, np.sqrt(squares.sum() / (weight.sum() - 1))]
    if squares.max() >= DOMINANT * squares.sum():
        moments = [np.nan, np.nan]
    grouped = microaggregate(values, person)
    if grouped.nunique() == 1:  # the mean of everyone is no quantile
        grouped = grouped.where(grouped == values)
    places = np.quantile(values, quantiles, weights=weight, method="inverted_cdf")
    return [len(values), *moments, *grouped.groupby(values).first()[places]]


def is_personal(x: pd.DataFrame, person: pd.Series) -> pd.Series:
    """The columns for which a plain statistic of all rows, such as an error, is one person's."""
    rows = x.notna().groupby(person).sum()
    return describe(x, person, [])["std"].isna() | (rows.max() > rows.sum() / 2)


def bands(values: pd.Series, person: pd.Series, most: int) -> pd.Series:
    """Each row's band, named by its median. The bands are of about equal size."""
    grouped = microaggregate(values, person)
    if grouped.nunique() <= most:
        return grouped
    band = np.ceil(most * grouped.rank(pct=True))
    return band.map(grouped.groupby(band).quantile(0.5, interpolation="lower"))


def span(values: pd.Series, person: pd.Series) -> str:
    """The range of some values in words, with each end that of a group of people."""
    grouped = microaggregate(values, person).dropna()
    if grouped.empty:
        return "withheld"
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (grouped.min(), grouped.max())))


def crosstab(first: pd.Series, second: pd.Series, person: pd.Series) -> pd.DataFrame:
    """The number of rows with each pair of values."""
    cells = person.groupby([first, second])
    return cells.size().where(cells.nunique() >= FEWEST_PEOPLE).unstack()


def correlations(x: pd.DataFrame, person: pd.Series) -> pd.DataFrame:
    """Pearson's, for the pairs of columns that enough people have in the same row."""
    known = x.notna().astype(float)
    people = sum((own.T @ own.to_numpy() > 0).to_numpy(int) for _, own in known.groupby(person))
    return x.corr().where(people >= FEWEST_PEOPLE)


def pool_people(by_person: pd.DataFrame) -> pd.DataFrame:
    """From a row for each person: the means of each five in turn, indexed by their number."""
    count = len(by_person) // FEWEST_PEOPLE
    groups = np.array_split(np.arange(len(by_person)), count) if count else []
    means = [by_person.iloc[group].mean() for group in groups]
    return pd.DataFrame(means, [len(group) for group in groups], by_person.columns)
