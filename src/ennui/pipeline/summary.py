"""What a researcher should see before any long work: how the table was read, and what is in it."""

from dataclasses import asdict, dataclass
from datetime import timezone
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


@dataclass(frozen=True)
class Summary:
    reading: Reading
    params: Params

    def facts(self) -> dict[str, Any]:
        """What `ennui check --json` prints, and `ennui.check` returns."""
        table, x = self.reading.table, features(self.reading.table)
        positive = table["rating"] >= self.params.threshold
        timed = table["time"].notna().any()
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
            "ratings": {
                f"{r:.12g}": int(n) for r, n in table["rating"].value_counts().sort_index().items()
            },
            "first_time": self._time(table["time"].argmin()) if timed else None,
            "last_time": self._time(table["time"].argmax()) if timed else None,
            "feature_names": list(x),
            "self_reported": dict(self.reading.self_reported),
            "notes": list(self.reading.notes),
            "encoded": dict(self.reading.encoded),
            "dropped": [asdict(removal) for removal in self.reading.removals],
            "close_to_rating": list(closeness.index[closeness > CLOSE]),
            "minutes": {profile: self._minutes(profile) for profile in MINUTES},
        }

    def _time(self, row: int) -> str:
        """On the local clock, with its offset if the file or --timezone gives one."""
        time, clock = self.reading.table["time"][row], self.reading.local_times[row]
        if self.reading.clock is None:
            return time.isoformat(" ", "seconds")
        if pd.isna(clock):
            return f"{time.isoformat(' ', 'seconds')} UTC"
        offset = timezone((clock - time).round("15min"))
        return clock.tz_localize(offset).isoformat(" ", "seconds")

    def _minutes(self, profile: str) -> int:
        """Cost follows the rows, and about the square root of the features."""
        rows, width = features(self.reading.table).shape
        sizes, minutes = np.array(list(MINUTES[profile].items())).T
        size = rows * (width / 42) ** 0.5
        on_two = np.interp(size, sizes, minutes) * max(size / sizes[-1], 1)
        share = (3 + len(self.params.all_models)) / (3 + len(models.names()))
        cores = min(self.params.jobs or joblib.cpu_count(), 21)  # a search has 21 tasks
        return max(1, round(share * (minutes[0] / 2 + (on_two - minutes[0] / 2) * 2 / cores)))
