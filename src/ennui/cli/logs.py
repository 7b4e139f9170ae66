"""What the commands on logs do and say, and `ennui.windows` with them."""

from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ennui.cli.output import check_target
from ennui.core.errors import InputError
from ennui.data.formats.grid import tidy
from ennui.data.table import KEYS, SIMULATED
from ennui.data.times import known_zone
from ennui.deploy import model, nudges
from ennui.streams import answers
from ennui.streams.apps import Apps
from ennui.streams.events import KIND, Log
from ennui.streams.logs import log_files, read_logs
from ennui.streams.windows import MEASURED, Windows

Source = str | PathLike[str]
MOST_NAMED = 12


def windows(
    logs: Source,
    *,
    timezone: str,
    subject: str = "boredom",
    question: str | None = None,
    apps: Source | None = None,
    logged: Sequence[str] = (),
) -> pd.DataFrame:
    """The table that `ennui windows` writes, with its options as keywords."""
    zone = known_zone(timezone)
    log = open_logs(Path(logs).expanduser(), zone, Path(apps) if apps else None)
    return cut(log, zone, subject, question, logged)[0]


def open_logs(source: Path, zone: str, apps: Path | None, out: Path | None = None) -> Log:
    """`out` is a file that is to be written, and must be none of those that are read."""
    if out:
        check_target(out, [source, *filter(None, [apps])])
    log = read_logs(source, zone, Apps(apps))
    if not (log.events["kind"] == KIND["unlock"]).any():
        raise InputError(
            "\n".join(
                [
                    "The logs hold no unlock, so no window opens. They need AWARE's `screen` "
                    "table, or a table with the columns person, time, event and value.",
                    *account(log),
                ]
            )
        )
    if out:
        used = {table.partition(": ")[0] for table in log.rows} | set(log.rows)
        check_target(out, [path for name, path in log_files(source).items() if name in used])
    return log


def cut(
    log: Log, zone: str, subject: str, question: str | None, logged: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The windows with their answers, by person and time, and what to tell the user."""
    found = Windows(log.devices, zone, logged).feed(log.events)
    found = found.sort_values("person", kind="stable", ignore_index=True)
    if not tidy(subject) or tidy(subject) in found:
        raise InputError(f"The rating cannot be called {subject!r}. Choose another --subject.")
    rating, unmatched = answers.join(found, answers.to_question(log.answers, question))
    with suppress(ValueError):
        rating = pd.to_numeric(rating)
    found.insert(KEYS.index("rating"), subject, rating)
    absent = [name for name in MEASURED if found[name].isna().all()]
    lines = [
        *account(log, unmatched),
        *_labelled("Windows", [
            f"{len(found):,} from {found['person'].nunique():,} people, and "
            f"{rating.notna().sum():,} of them have an answer"
        ]),
        *_labelled("Not logged", [", ".join(absent)] if absent else []),
    ]  # fmt: skip
    return found, lines


def account(log: Log, unmatched: dict[str, int] | None = None) -> list[str]:
    read = [f"{count:,} rows of {name}" for name, count in log.rows.items()]
    if len(read) > MOST_NAMED:
        read = [f"{sum(log.rows.values()):,} rows of {len(read):,} tables"]
    simulated = " (simulated data)" * any(log.devices["person"].str.startswith(SIMULATED))
    left_out = log.left_out | (unmatched or {})
    more = f" and {len(log.unused) - MOST_NAMED} more" * (len(log.unused) > MOST_NAMED)
    return [
        *_labelled("Read", read),
        *_labelled("Not used", [", ".join(log.unused[:MOST_NAMED]) + more] if log.unused else []),
        *_labelled("Events", [f"{len(log.events):,}, and {len(log.answers):,} answers{simulated}"]),
        *_labelled("Left out", [f"{count:,}: {reason}" for reason, count in left_out.items()]),
    ]


def _labelled(label: str, texts: list[str]) -> list[str]:
    return [f"{'' if number else label:<12}{text}" for number, text in enumerate(texts)]


def replay(
    log: Log, zone: str, exported: model.ExportedModel, logged: Sequence[str], **changes: Any
) -> tuple[pd.DataFrame, list[str]]:
    """`changes` are to the model's threshold, daily cap and quiet hours. None keeps its own."""
    own = exported.description.model_dump(include=set(changes))
    policy = nudges.Policy(**own | {n: v for n, v in changes.items() if v is not None})
    found = nudges.replay(log, zone, exported, policy, logged)
    decisions = [f"{count:,}: {name}" for name, count in found["decision"].value_counts().items()]
    lines = [*account(log), *_labelled("Windows", decisions), *exported.empty_inputs(found)]
    return found[["person", "time", "end", "probability", "decision"]], lines
