"""From a folder of logs and a table of SIAS scores to each person's markers."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ennui.companions.anxiety import markers
from ennui.companions.anxiety.periods import PERIODS, motions
from ennui.companions.anxiety.settings import DEFAULTS, Dynamics, Periods
from ennui.core.errors import InputError
from ennui.data.sheet import Sheet
from ennui.data.times import known_zone
from ennui.streams.apps import Apps
from ennui.streams.logs import read_logs

PERSON = ["person", "user", "participant", "device_id", "id"]


class Markers(NamedTuple):
    table: pd.DataFrame  # a row for each person, and a column for each period and feature
    counts: dict[str, int]  # of what was found, and of what was left out


def read_sias(path: str | Path) -> pd.Series:
    """Read a table of totals of the Social Interaction Anxiety Scale, indexed by person."""
    sheet = Sheet.read(path, *PERSON, "sias")
    person, score = sheet.text(*PERSON), sheet.numbers("sias", gaps=True)
    sheet.refuse(score, (score < 0) | (score > 80), "is not a SIAS total, from 0 to 80.")
    rows = pd.DataFrame({"person": person, "sias": score}).dropna().drop_duplicates()
    sheet.refuse(person, rows["person"].duplicated(), "has two scores. Keep one.")
    return rows.set_index("person")["sias"]


def read_markers(
    logs: str | Path,
    timezone: str,
    periods: Periods = DEFAULTS.periods,
    dynamics: Dynamics = DEFAULTS.dynamics,
) -> Markers:
    """Read phone logs, and compute each person's FAC1 and FAC2 around calls and messages.

    >>> markers, counts = read_markers("logs", "America/New_York")
    """
    log = read_logs(Path(logs), known_zone(timezone), Apps(), durations=True)
    counts = Counter[str]()
    found = list(motions(log, periods, counts))
    usable = markers.by_period(found, dynamics)
    if usable.empty:
        raise InputError(
            f"No call or message in {logs} has the accelerometer's readings around it. They must "
            "come every second, from the same phone."
        )
    counts["periods used"] = len(usable)
    counts["periods with too little motion"] = sum(len(rows) for *_, rows in found) - len(usable)
    counts.update({f"rows left out: {reason}": rows for reason, rows in log.left_out.items()})
    return Markers(markers.by_person(usable)[PERIODS], dict(counts))
