"""What a stage says reaches `ennui run` through a file of its own, and not through DVC's output."""

import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

EVENTS = "ENNUI_EVENTS"  # the variable that names the file


def send(**event: Any) -> None:
    """Does nothing under a plain `dvc repro`."""
    if path := os.environ.get(EVENTS):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")


class Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        send(message=record.getMessage(), progress=getattr(record, "progress", False))


def received(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    """The events that have arrived whole since the last call."""
    while (line := file.readline()).endswith(b"\n"):
        yield json.loads(line)
    file.seek(-len(line), os.SEEK_CUR)
