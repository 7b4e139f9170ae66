"""Columns that depend on each other make rows alike, though no row was copied."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from ennui.models.standardise import Standardiser

COMMON = 0.05  # a value of more rows than this share, such as a resting sensor's 0, is no copy
SAME_MEASURE = 0.1  # the share of a column's variance that one other column leaves unexplained
COMPUTED = 0.01  # the same, for all columns before it
FEWEST_PAIRS = 20  # behind a correlation
SIGNIFICANT = 15  # the chi-squared that a split needs, so that unrelated columns stay unrelated
MOST_PREDICTORS, MOST_LEAVES, FEWEST_ROWS, MOST_ROWS = 8, 64, 5, 2_000


def standardise(x: pd.DataFrame) -> np.ndarray:
    return Standardiser(x.to_numpy(float), ranks=False)(x.to_numpy(float))


def is_trait(values: pd.Series, person: np.ndarray) -> bool:
    return (values.groupby(person).nunique() <= 1).all() and len(set(person)) < len(person)


def distinct_measures(x: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that are a smooth function of another, such as the sine of an hour."""
    ranks = _sample(x.drop_duplicates()).rank()
    z = standardise(ranks)
    # In the order of a column that it follows, a column changes little from row to row.
    steps = [np.square(np.diff(z[c.argsort(kind="stable")], axis=0)).mean(axis=0) for c in z.T]
    follows = (np.array(steps) / 2 <= SAME_MEASURE) | np.eye(x.shape[1], dtype=bool)
    follows |= ranks.corr(min_periods=FEWEST_PAIRS).to_numpy() ** 2 >= 1 - SAME_MEASURE
    kept = []
    while follows.any():
        kept.append(leader := follows.sum(axis=1).argmax())
        follows = follows & ~follows[leader]
    return x.iloc[:, sorted(kept)]


def without_computed(x: pd.DataFrame) -> pd.DataFrame:
    """The coarsest columns first, and none that is a sum, product or ratio of those before it."""
    x = x[x.nunique().sort_values(kind="stable").index]
    some, computed = _sample(x), np.zeros(x.shape[1], bool)
    for z in map(standardise, (some, np.log(some.where(some > 0)))):
        unexplained = np.diagonal(np.linalg.qr(z, mode="r")) ** 2
        variance = np.square(z).sum(axis=0)[: len(unexplained)]
        computed[: len(unexplained)] |= unexplained < COMPUTED * variance
    return x.loc[:, ~computed]


def scramble(x: pd.DataFrame, person: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The standardised columns, each shuffled among rows that are alike in the columns before it.

    This is sequential synthesis by regression trees. A tree with no split gives a plain shuffle.
    """
    width = x.shape[1]
    z = standardise(pd.concat([x, x.apply(_at_rest)], axis=1))
    made, link, done = np.empty_like(z), np.abs(z.T @ z), list[int]()
    for group in _inseparable(x, person):
        columns = [c for c in [*group, *np.add(group, width)] if c < width or z[:, c].any()]
        real_leaf = made_leaf = np.zeros(len(z))
        if done:
            closest = np.argsort(-link[columns][:, done].max(axis=0), kind="stable")
            predictors = np.take(done, closest[:MOST_PREDICTORS])
            tree = DecisionTreeRegressor(
                min_samples_leaf=FEWEST_ROWS,
                max_leaf_nodes=MOST_LEAVES,
                min_impurity_decrease=SIGNIFICANT / len(z) / len(columns),
                random_state=0,
            ).fit(z[:, predictors], z[:, columns])
            real_leaf, made_leaf = tree.apply(z[:, predictors]), tree.apply(made[:, predictors])
        for leaf in np.unique(made_leaf):
            rows = np.flatnonzero(made_leaf == leaf)
            donors = np.resize(rng.permutation(np.flatnonzero(real_leaf == leaf)), len(rows))
            made[rows[:, None], columns] = z[rng.permutation(donors)[:, None], columns]
        done += columns
    return made[:, :width]


def _at_rest(values: pd.Series) -> pd.Series:
    """Where a column has its commonest value or gap, if it is common. Sensors rest together."""
    share = values.map(values.value_counts(normalize=True, dropna=False))
    return (share == share.max()) & (share > COMMON) & (values.nunique(dropna=False) > 2)


def _inseparable(x: pd.DataFrame, person: np.ndarray) -> list[list[int]]:
    """Groups of columns, by position: the person's traits, and flags that exclude each other."""
    trait, flag = x.apply(is_trait, person=person), x.nunique() == 2
    is_set = x.eq(x.max()).to_numpy(float)
    together = np.outer(trait, trait) | (np.outer(flag, flag) & (is_set.T @ is_set == 0))
    groups: list[list[int]] = []
    for column in range(x.shape[1]):
        if group := next((group for group in groups if together[column, group].all()), None):
            group.append(column)
        else:
            groups.append([column])
    return groups


def _sample(x: pd.DataFrame) -> pd.DataFrame:
    return x.sample(min(len(x), MOST_ROWS), random_state=0)
