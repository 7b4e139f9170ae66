"""The plain event format: columns `person, time, event, value`."""

import pandas as pd

from ennui.core.errors import suggest
from ennui.data.cells import refuse
from ennui.data.formats.grid import tidy
from ennui.streams.apps import Apps
from ennui.streams.events import KIND, READINGS
from ennui.streams.tables import LogRows

NOTIFICATION, ANSWER = -1, -2
NAMES = KIND | {"notification": NOTIFICATION, "answer": ANSWER}
del NAMES["call_ended"]  # only a step of an iPhone's call in AWARE


def read(rows: LogRows, apps: Apps, time: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The events and the answers, both indexed by row."""
    kind, names = rows.coded("event", NAMES), rows.words("event")
    if (unknown := kind.isna() & (time.notna() | (names != ""))).any():
        refuse(names, unknown, f"is not an event. {suggest(tidy(names[unknown].iloc[0]), NAMES)}")
    is_reading, answers = kind.between(0, len(READINGS) - 1), rows.where(kind == ANSWER)
    events = [
        pd.DataFrame({"kind": kind[is_reading], "value": rows.where(is_reading).numbers("value")}),
        pd.DataFrame({"kind": kind[kind >= len(READINGS)], "value": 0.0}),
        apps.events(rows.where(kind == NOTIFICATION).words("value")),
    ]
    given = {"question": answers.words("question"), "answer": answers.words("value")}
    return pd.concat(events), pd.DataFrame(given, dtype="str").assign(
        time=time[kind == ANSWER], free_text=False
    )
