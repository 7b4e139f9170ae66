"""Approach 1, and the steps that approach 2 puts before and after its imputation."""

import numpy as np
import pandas as pd


def as_prepared(x: pd.DataFrame, train: np.ndarray, missing_code: float) -> pd.DataFrame:
    """The missing code stays in, as in the thesis, so a sensor mostly says "this phone has it"."""
    return min_max(x.fillna(missing_code), train)


def min_max(x: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """Scale to the training range, and hold other rows within it. A constant becomes 0."""
    low, high = x.iloc[train].min(), x.iloc[train].max()
    return ((x - low) / (high - low).where(high > low)).clip(0, 1).fillna(0)


def clip_outliers(x: pd.DataFrame, train: np.ndarray, fence: float) -> pd.DataFrame:
    """Pull values in to Tukey's fences. No row is dropped.

    A column whose quartiles are equal, such as a rare flag, is left alone: it would be erased.
    """
    first, third = x.iloc[train].quantile(0.25), x.iloc[train].quantile(0.75)
    reach = fence * (third - first).where(third > first)
    return x.clip((first - reach).fillna(-np.inf), (third + reach).fillna(np.inf), axis="columns")
