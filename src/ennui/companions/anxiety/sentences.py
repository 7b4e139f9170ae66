"""What the stored results say about the markers of social anxiety."""

import pandas as pd
from scipy.stats import binomtest

from ennui.companions.anxiety.effects import LEVEL, MEDIUM


def share(happened: pd.Series) -> str:
    """How often something happened, with its exact 95% interval."""
    low, high = binomtest(int(happened.sum()), len(happened)).proportion_ci()
    return f"{happened.mean():.0%} ({low:.0%} to {high:.0%})"


def claims(effects: pd.DataFrame) -> str:
    """From a row for each comparison, with its `marker`, its d as `value`, and `p_adjusted`."""
    effects = effects.dropna(subset="value")
    held = effects.loc[effects["p_adjusted"] <= LEVEL, "marker"].unique()
    return (
        f"Of {len(effects)} comparisons, {(effects['value'].abs() >= MEDIUM).sum()} have a Cohen's "
        f"d of {MEDIUM} or more in size. Allowing for their number, a difference holds at "
        f"{LEVEL:.0%} for {' and for '.join(held) or 'no marker'}."
    )
