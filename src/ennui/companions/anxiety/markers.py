"""A linear dynamical system for each window, and how much the windows of a period differ."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ennui.companions.anxiety.periods import PERIODS, Motion
from ennui.companions.anxiety.settings import Dynamics

FEATURES = ["fac1", "fac2"]
FULL = 0.8  # the share of a window's steps, and of a period's windows, that must be there
STILL = 1e-3  # the noise of a phone that reports one value throughout


def fit_systems(windows: np.ndarray, order: int = 2) -> np.ndarray:
    """For each window on the last axis: the first row of A, then the log of the noise's deviation.

    The state x holds the last `order` samples, and x(t + 1) = A x(t) + noise. The rest of A only
    shifts the state along, so least squares finds the system. A window with many gaps gives NaN.
    """
    steps = sliding_window_view(windows, order + 1, axis=-1)[..., ::-1]
    whole = np.isfinite(steps).all(axis=-1, keepdims=True)
    count = whole.sum(axis=-2, keepdims=True).clip(order + 2)
    steps = np.where(whole, steps, 0)
    steps = (steps - steps.sum(axis=-2, keepdims=True) / count) * whole
    moments = steps.swapaxes(-1, -2) @ steps / (count - order - 1) + STILL**2 * np.eye(order + 1)
    with_next = moments[..., 1:, :1]
    row = np.linalg.solve(moments[..., 1:, 1:], with_next)
    noise = moments[..., 0, :1] - (row * with_next).sum(axis=-2)
    found = np.concatenate([row[..., 0], np.log(noise) / 2], axis=-1)
    return np.where(whole.mean(axis=-2) >= FULL, found, np.nan)


def spread(periods: np.ndarray, dynamics: Dynamics) -> pd.DataFrame:
    """The mean and the deviation of each period's matrix of distances, off its diagonal."""
    windows = sliding_window_view(periods, dynamics.window, axis=-1)[:, :: dynamics.step]
    systems = fit_systems(windows, dynamics.order)
    systems = systems[np.isfinite(systems[..., 0]).mean(axis=1) >= FULL]
    one, other = np.triu_indices(windows.shape[1], 1)
    distances = np.linalg.norm(systems[:, one] - systems[:, other], axis=-1)
    return pd.DataFrame({"fac1": np.nanmean(distances, 1), "fac2": np.nanstd(distances, 1)})


def by_period(motions: Iterable[Motion], dynamics: Dynamics) -> pd.DataFrame:
    """A row for each period with enough motion: `person`, `period`, `fac1` and `fac2`."""
    found = [spread(rows, dynamics).assign(person=p, period=kind) for p, kind, rows in motions]
    return pd.concat(found) if found else pd.DataFrame(columns=[*FEATURES, "person", "period"])


def by_person(periods: pd.DataFrame) -> pd.DataFrame:
    """FAC1 and FAC2, with a column for each feature and kind of period."""
    means = periods.groupby(["person", "period"])[FEATURES].mean().unstack().swaplevel(axis=1)
    columns = pd.MultiIndex.from_product([PERIODS, FEATURES], names=["period", "feature"])
    return means.reindex(columns=columns)
