"""Linked views: brushing a range of one feature shows those answers in every other.

One brush needs only the counts of each pair of features, so no row has to be on the page.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Template

from ennui.report.page import style

BANDS, FEWEST_ROWS, MOST_DOTS = 8, 5, 2_000


def linked_views(x: pd.DataFrame, with_rows: bool) -> str:
    """`x` holds the rating and a few features. With rows, the next two are also a scatter plot."""
    bands = x.apply(_bands)
    views = [
        {
            "name": name,
            "labels": [
                f"{v:.{4 if abs(v) >= 999 else 3}g}" for v in x[name].groupby(bands[name]).median()
            ],
            "pairs": [_counts(bands[name], bands[other], with_rows) for other in x],
        }
        for name in x
    ]
    dots = []
    if with_rows and x.shape[1] > 2:
        some = x.iloc[:, 1:3].dropna()
        some = some.sample(min(len(some), MOST_DOTS), random_state=0)
        # Equal values are spread at random, and differently along each axis.
        mixed = [some[name].sample(frac=1, random_state=n) for n, name in enumerate(some, start=1)]
        places = pd.concat([v.rank(method="first", pct=True) for v in mixed], axis=1).round(3)
        dots = places.join(bands.fillna(-1), rsuffix=" band").to_numpy().tolist()
    page = Template(
        (Path(__file__).parent / "views.html").read_text(encoding="utf-8"), autoescape=True
    )
    return page.render(data={"views": views, "dots": dots}, style=style)


def _bands(values: pd.Series) -> pd.Series:
    """Numbered from 0. A band of fewer than five answers is left out, since its label is theirs."""
    band = values if values.nunique() <= BANDS else np.ceil(BANDS * values.rank(pct=True))
    return band.where(band.map(band.value_counts()) >= FEWEST_ROWS).rank(method="dense") - 1


def _counts(first: pd.Series, second: pd.Series, exact: bool) -> list[list[int]]:
    counts = np.zeros((first.nunique(), second.nunique()), int)
    both = first.notna() & second.notna()
    np.add.at(counts, (first[both].astype(int), second[both].astype(int)), 1)
    return (counts if exact else np.where(counts >= FEWEST_ROWS, counts, 0)).tolist()
