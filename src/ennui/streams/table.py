"""From a phone's logs to a table with a row for each window, and its answer."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.core.keywords import suggests_keywords
from ennui.core.wording import first_few
from ennui.data.formats.grid import tidy
from ennui.data.table import KEYS, SIMULATED
from ennui.data.times import known_zone
from ennui.streams import answers
from ennui.streams.apps import Apps
from ennui.streams.events import KIND, Log
from ennui.streams.logs import read_logs
from ennui.streams.windows import Windows

MOST_NAMED = 12


@suggests_keywords
def windows(
    logs: str | PathLike[str],
    *,
    timezone: str,
    subject: str = "boredom",
    question: str | None = None,
    apps: str | PathLike[str] | None = None,
    logged: Sequence[str] = (),
) -> pd.DataFrame:
    """Cut phone logs into five-minute windows, as `ennui windows` does.

    Args:
        logs: A file or a folder: AWARE's CSV or SQLite, or a table of events.
        timezone: The people's time zone, such as "Europe/Lisbon".
        subject: The name of the rating's column.
        question: Words of the question to use, if the logs hold several.
        apps: A CSV file with the columns `package` and `kind`, which changes the list of apps.
        logged: Sources that were on throughout, such as "calls". Their counts are never missing.

    Returns:
        A row for each window, by person and time: `person`, `time`, the rating (missing where
        the window has no answer) and the features.

    Raises:
        InputError: The logs or an option cannot be used. The message says why.

    Example:
        >>> table = ennui.windows("events.csv", timezone="Europe/Lisbon")
        >>> answered = table.dropna(subset="boredom")
    """
    zone = known_zone(timezone)
    log = read_with_unlocks(Path(logs).expanduser(), zone, Path(apps) if apps else None)
    return with_answers(log, zone, subject, question, logged)[0]


def read_with_unlocks(source: Path, zone: str, apps: Path | None = None) -> Log:
    """Read logs, and refuse those in which no window would open."""
    log = read_logs(source, zone, Apps(apps))
    if not (log.events["kind"] == KIND["unlock"]).any():
        found = (f"{label}: {'; '.join(lines)}." for label, lines in account(log).items() if lines)
        raise InputError(
            "The logs hold no unlock, so no window opens. They need AWARE's `screen` table, or a "
            f"table with the columns person, time, event and value. {' '.join(found)}"
        )
    return log


def with_answers(
    log: Log, zone: str, subject: str, question: str | None, logged: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The windows with their answers, and the count of the other answers by reason."""
    found = Windows(log.devices, zone, logged).feed(log.events)
    found = found.sort_values("person", kind="stable", ignore_index=True)
    if not tidy(subject) or tidy(subject) in found:
        raise InputError(f"The rating cannot be called {subject!r}. Choose another --subject.")
    rating, unmatched = answers.join(found, answers.to_question(log.answers, question))
    with suppress(ValueError):
        rating = pd.to_numeric(rating)
    found.insert(KEYS.index("rating"), subject, rating)
    return found, unmatched


def account(log: Log, unmatched: Mapping[str, int] | None = None) -> dict[str, list[str]]:
    """What became of the logs' tables and rows, under a label for each fate."""
    read = [f"{count:,} rows of {name}" for name, count in log.rows.items()]
    if len(read) > MOST_NAMED:
        read = [f"{sum(log.rows.values()):,} rows of {len(read):,} tables"]
    simulated = " (simulated data)" * any(log.devices["person"].str.startswith(SIMULATED))
    left_out = {**log.left_out, **(unmatched or {})}
    return {
        "Read": read,
        "Not used": [first_few(log.unused, MOST_NAMED)] if log.unused else [],
        "Events": [f"{len(log.events):,}, and {len(log.answers):,} answers{simulated}"],
        "Left out": [f"{count:,}: {reason}" for reason, count in left_out.items()],
    }
