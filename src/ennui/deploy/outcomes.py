"""What a rule for nudging would have done with a study's held-out predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from ennui.data.table import FEWEST_PEOPLE
from ennui.deploy.model import shifted
from ennui.deploy.nudges import NUDGE, Policy
from ennui.evaluation.intervals import clustered_error
from ennui.streams.windows import LENGTH

FEWEST_NUDGES = 20  # for a precision worth showing
CLOCK = ["first_hour", "first_minute"]


def decision_times(table: pd.DataFrame, clock: pd.Series) -> pd.Series | None:
    """The local time at which a phone would decide on each row, if that is known.

    The table's own `time` may be UTC. A table of windows has the local hour and minute among its
    features, and a phone decides at a window's end.
    """
    windows = set(CLOCK) <= set(table)
    if windows and clock.isna().all():
        time = table["time"].dt
        ahead = 60 * (table["first_hour"] - time.hour) + table["first_minute"] - time.minute
        ahead = (ahead + 660) % 1440 - 660  # zones run from -11 to +13
        clock = table["time"] + pd.to_timedelta(ahead, unit="min")
    return None if clock.isna().any() else clock + pd.Timedelta(milliseconds=LENGTH * windows)


def trade_off(
    tested: pd.DataFrame, policy: Policy, clock: pd.Series | None, dates_only: bool = False
) -> pd.DataFrame:
    """Nudges a day and their precision, at a range of thresholds and at the policy's own.

    A day is one on which the person answered. With no local clock, each answer is a day of its own.
    """
    if clock is None or dates_only:
        policy = replace(policy, quiet_hours=(0, 0))
    if clock is None:
        clock = pd.Series(np.arange(len(tested)).astype("datetime64[D]"), tested.index)
    # Each fold's model has a threshold of its own, and all of them move together.
    score = shifted(tested["score"], logit(policy.threshold) - logit(tested["threshold"]))
    rows = tested.assign(clock=clock, score=score).sort_values("clock", kind="stable")
    days = len(rows.groupby(["person", rows["clock"].dt.normalize()]))
    # Not the scores' own quantiles, each of which is somebody's score.
    steps = logit(score[(score > 0) & (score < 1)]).std() * ndtri(np.arange(1, 20) / 20)
    cuts = expit(logit(policy.threshold) + steps[np.abs(steps) > 0])
    found = []
    for cut in sorted({0, policy.threshold, *cuts}):
        decisions = replace(policy, threshold=cut).decide(rows.person, rows.clock, rows.score)
        nudged = rows[decisions == NUDGE]
        if len(nudged) >= FEWEST_NUDGES and nudged["person"].nunique() >= FEWEST_PEOPLE:
            error = clustered_error(nudged["positive"], nudged["person"])
            found.append((cut, len(nudged) / days, nudged["positive"].mean(), error))
    return pd.DataFrame(found, columns=["threshold", "nudges a day", "precision", "error"])
