"""Summaries from which no single answer can be read."""

import pandas as pd

FEWEST_VALUES = 20


def describe(x: pd.DataFrame, quantiles: list[float]) -> pd.DataFrame:
    """A row for each feature, with neither its extremes nor any statistic of only a few values."""
    matrix = x.describe(quantiles).T.drop(columns=["min", "max"])
    count = matrix.pop("count").astype(int)
    return pd.concat([count, matrix.where(count >= FEWEST_VALUES, axis=0)], axis=1)


def middle(values: pd.Series) -> pd.Series:
    """Without the outermost 5% at each end, whose bars in a histogram would be single answers."""
    return values[values.between(*values.quantile([0.05, 0.95]))]
