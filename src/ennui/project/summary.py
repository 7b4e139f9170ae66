"""What a researcher should see before any long work: how the table was read, and what is in it."""

from dataclasses import asdict, dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd

from ennui import models
from ennui.core.params import Params
from ennui.data.sources import scale
from ennui.data.table import Reading, features

# Minutes on two cores for all models, by rows of 42 features, estimated from docs/performance.md.
MINUTES = {
    "quick": {1_500: 4, 150_000: 22},
    "standard": {150: 6, 1_500: 9, 15_000: 45},
    "thesis": {150: 15, 1_500: 45, 15_000: 300},
}
CLOSE = 0.7  # a correlation with the rating that sensors do not reach
MOST_NAMED = 8


@dataclass(frozen=True)
class Summary:
    reading: Reading
    params: Params

    def facts(self) -> dict[str, Any]:
        table, x = self.reading.table, features(self.reading.table)
        positive = table["rating"] >= self.params.threshold
        with np.errstate(divide="ignore", invalid="ignore"):
            closeness = x.loc[:, x.count() >= 20].corrwith(table["rating"]).abs()
        return {
            "read_as": self.reading.read_as,
            "simulated": self.reading.simulated,
            "rows": len(table),
            "people": table["person"].nunique(),
            "features": x.shape[1],
            "positives": int(positive.sum()),
            "people_with_positives": table["person"][positive].nunique(),
            "missing": int(x.isna().sum().sum()),
            "scale": list(scale(self.reading, self.params.data)),
            "threshold": self.params.threshold,
            "feature_names": list(x),
            "encoded": dict(self.reading.encoded),
            "dropped": [asdict(removal) for removal in self.reading.removals],
            "close_to_rating": list(closeness.index[closeness > CLOSE]),
            "minutes": {profile: self._minutes(profile) for profile in MINUTES},
        }

    def _minutes(self, profile: str) -> int:
        """Cost follows the rows, and about the square root of the features."""
        rows, width = features(self.reading.table).shape
        sizes, minutes = np.array(list(MINUTES[profile].items())).T
        size = rows * (width / 42) ** 0.5
        on_two = np.interp(size, sizes, minutes) * max(size / sizes[-1], 1)
        share = (3 + len(self.params.all_models)) / (3 + len(models.names()))
        cores = min(self.params.jobs or joblib.cpu_count(), 21)  # a search has 21 tasks
        return max(1, round(share * (minutes[0] / 2 + (on_two - minutes[0] / 2) * 2 / cores)))

    def __str__(self) -> str:
        f, profile = self.facts(), self.params.profile
        low, high = f["scale"]
        times = [f"{_duration(m)} on {p}" for p, m in f["minutes"].items()]
        lines = {
            "Read as": [f["read_as"] + " (simulated data)" * f["simulated"]],
            "Answers": [f"{f['rows']:,} from {f['people']:,} people"],
            "Classes": [
                f"{f['positives']:,} positive ({f['positives'] / f['rows']:.0%}), from "
                f"{f['people_with_positives']:,} people: {self._positive(low, high)}"
            ],
            "Features": [
                f"{f['features']:,}, with {f['missing'] / f['rows'] / f['features']:.0%} of their "
                "values missing",
                *_grouped([(f"from {kind}", name) for name, kind in f["encoded"].items()]),
            ],
            **self._removals(),
            "Beware": [
                f"{name} follows the rating closely. If it is a self-report too, --drop it."
                for name in f["close_to_rating"][:MOST_NAMED]
            ],
            "Run time": [f"roughly {', '.join(times)}; the profile is {profile}"],
        }
        return "\n".join(
            f"{label if number == 0 else '':<10}{text}"
            for label, texts in lines.items()
            for number, text in enumerate(texts)
        )

    def _positive(self, low: float, high: float) -> str:
        if word := self.params.data.positive:
            return f"the answer {word}"
        return f"a rating of {self.params.threshold:g} or more, on a scale of {low:g} to {high:g}"

    def _removals(self) -> dict[str, list[str]]:
        of = {
            kind: [removal for removal in self.reading.removals if removal.kind == kind]
            for kind in ("entry", "column", "value")
        }
        return {
            "Left out": [
                *(f"{r.count:,} row{'s' * (r.count > 1)}: {r.reason}" for r in of["entry"]),
                *_grouped([(r.reason, r.column or "(no name)") for r in of["column"]]),
            ],
            "Missing": _grouped([(r.reason, f"{r.column} ({r.count:,})") for r in of["value"]]),
        }


def _grouped(named: list[tuple[str, str]]) -> list[str]:
    """A line for each reason, with the first few of its columns."""
    groups = pd.DataFrame(named, columns=["reason", "name"]).groupby("reason", sort=False)["name"]
    return [
        f"{reason}: {', '.join(names[:MOST_NAMED])}"
        + f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
        for reason, names in groups
    ]


def _duration(minutes: int) -> str:
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:.0f} h"
