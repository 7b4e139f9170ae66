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
MOST_NAMED, MOST_NOTES, MOST_RATINGS, MOST_FEATURES = 8, 20, 101, 250


@dataclass(frozen=True)
class Summary:
    reading: Reading
    params: Params

    def facts(self) -> dict[str, Any]:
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

    def __str__(self) -> str:
        f, profile = self.facts(), self.params.profile
        low, high = f["scale"]
        times = [f"{_duration(m)} on {p}" for p, m in f["minutes"].items()]
        lines = {
            "Read as": [f["read_as"] + " (simulated data)" * f["simulated"]],
            "Answers": [f"{f['rows']:,} from {f['people']:,} people"],
            "Times": self._times(f["first_time"], f["last_time"]),
            "Ratings": self._ratings(f["ratings"]),
            "Classes": [
                f"{f['positives']:,} positive ({f['positives'] / f['rows']:.0%}), from "
                f"{f['people_with_positives']:,} people: {self._positive(low, high)}"
            ],
            "Features": [
                f"{f['features']:,}, with {f['missing'] / f['rows'] / f['features']:.0%} of their "
                "values missing",
                _listed(f["feature_names"], MOST_FEATURES),
                *_grouped([(f"from {kind}", name) for name, kind in f["encoded"].items()]),
            ],
            **self._removals(),
            "Beware": [
                *self._self_reports(),
                *(
                    f"{name} follows the rating closely. If it is a self-report too, --drop it."
                    for name in f["close_to_rating"][:MOST_NAMED]
                ),
                *f["notes"][:MOST_NOTES],
                *[f"--json has all {len(f['notes']):,} notes."] * (len(f["notes"]) > MOST_NOTES),
            ],
            "Run time": [f"roughly {', '.join(times)}; the profile is {profile}"],
        }
        return "\n".join(
            f"{label if number == 0 else '':<10}{text}"
            for label, texts in lines.items()
            for number, text in enumerate(texts)
        )

    def _times(self, first: str | None, last: str | None) -> list[str]:
        if not (first and last):
            return ["none, so there is no test on later answers"]
        first, last = (f"{pd.Timestamp(time[:19]):%a} {time}" for time in (first, last))
        untimed = self.reading.table["time"].isna().sum()
        unknown = self.reading.local_times.isna().sum() > untimed
        return [
            f"from {first} to {last}" + f"; {untimed:,} answers have none" * bool(untimed),
            *["UTC does not tell the people's own clock. Give --timezone."] * bool(unknown),
        ]

    def _ratings(self, counts: dict[str, int]) -> list[str]:
        labels = {f"{number:.12g}": f" {label}" for number, label in self.reading.labels.items()}
        each = [f"{rating}{labels.get(rating, '')}: {n:,}" for rating, n in counts.items()]
        if len(each) > MOST_RATINGS:
            each = [*each[:5], f"{len(each) - 10:,} other values", *each[-5:]]
        return [", ".join(each)]

    def _self_reports(self) -> list[str]:
        kinds = {self.reading.sources[n].column: k for n, k in self.reading.self_reported.items()}
        groups = _grouped([(f"like {kind}", name) for name, kind in kinds.items()], MOST_FEATURES)
        advice = (
            "These flatter a model of sensors, so --drop them. The phone's model takes one only "
            "if --features names it in full."
        )
        return [f"Looks {group}" for group in groups] + [advice] * bool(groups)

    def _positive(self, low: float, high: float) -> str:
        if word := self.params.data.positive:
            return f"the answer {word}"
        label = self.reading.labels.get(self.params.threshold)
        lowest = f"{self.params.threshold:g}" + f" ({label})" * bool(label)
        return f"a rating of {lowest} or more, on a scale of {low:g} to {high:g}"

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


def _grouped(named: list[tuple[str, str]], most: int = MOST_NAMED) -> list[str]:
    """A line for each reason, with its first columns."""
    groups = pd.DataFrame(named, columns=["reason", "name"]).groupby("reason", sort=False)["name"]
    return [f"{reason}: {_listed(list(names), most)}" for reason, names in groups]


def _listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _duration(minutes: int) -> str:
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:.0f} h"
