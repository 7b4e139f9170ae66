"""What a rule for nudging would have done with a study's held-out predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from ennui.phone.model import shifted
from ennui.phone.nudges import NUDGE, Policy
from ennui.phone.windows import LENGTH

FEWEST_NUDGES = 20  # for a precision worth showing
CLOCK = ["first_hour", "first_minute"]


def local_ends(table: pd.DataFrame) -> pd.Series | None:
    """The local time at each window's end, if the table has the thesis's hour and minute."""
    if table["time"].isna().any() or not set(CLOCK) <= set(table):
        return None
    time = table["time"].dt
    ahead = 60 * (table["first_hour"] - time.hour) + table["first_minute"] - time.minute
    ahead = pd.to_timedelta((ahead + 660) % 1440 - 660, unit="min")  # zones run from -11 to +13
    return table["time"] + ahead + pd.Timedelta(milliseconds=LENGTH)


def trade_off(table: pd.DataFrame, tested: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    """Nudges a day and their precision, at a range of thresholds and at the policy's own.

    A day is one on which the person answered. Without times, each answer is a day of its own.
    """
    if (clock := local_ends(table)) is None:
        clock, policy = table["time"], replace(policy, quiet_hours=(0, 0))
    clock = clock.fillna(pd.Series(pd.to_datetime(table.index, unit="D"), table.index))
    # Each fold's model has a threshold of its own, and all of them move together.
    score = shifted(tested["score"], logit(policy.threshold) - logit(tested["threshold"]))
    rows = tested.assign(clock=clock, score=score).sort_values("clock", kind="stable")
    days = len(rows.groupby(["person", rows["clock"].dt.normalize()]))
    found = []
    for cut in sorted({0, policy.threshold, *rows["score"].quantile(np.arange(1, 20) / 20)}):
        decisions = replace(policy, threshold=cut).decide(rows.person, rows.clock, rows.score)
        if len(nudged := rows[decisions == NUDGE]) >= FEWEST_NUDGES:
            precision = nudged["positive"].mean()
            surplus = (nudged["positive"] - precision).groupby(nudged["person"]).sum()
            error = np.sqrt((surplus**2).sum()) / len(nudged)  # counted over people
            found.append((cut, len(nudged) / days, precision, error))
    return pd.DataFrame(found, columns=["threshold", "nudges a day", "precision", "error"])
