"""Run `dvc repro` for someone who has never used DVC: progress, and one message if it fails."""

import logging
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ennui.core.errors import InputError
from ennui.core.study import Study
from ennui.core.workers import SCHEDULER
from ennui.core.writing import ensure_parent
from ennui.pipeline import events

LOG = "run.log"
LAST_LINES = 6  # of the log, for a failure that no stage explained
POLL_SECONDS = 0.1
logger = logging.getLogger("ennui")


def repro(study: Study, scheduler: str | None, *targets: str) -> None:
    """Logs each stage that runs, and what the stage itself logs."""
    command = [sys.executable, "-m", "dvc", "repro", *targets]
    log, heard = ensure_parent(study.results / LOG), dict[str, Any]()
    with TemporaryDirectory() as folder, log.open("wb") as output:
        channel = Path(folder, "events")
        environment = _environment(scheduler) | {events.EVENTS: str(channel)}
        with (
            channel.open("w+b") as incoming,
            subprocess.Popen(
                command, cwd=study.root, env=environment, stdout=output, stderr=output
            ) as process,
        ):
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
                for event in events.received(incoming):
                    heard |= _told(event)
    if process.returncode:
        raise InputError(_cause(heard, log))
    if "stage" not in heard:
        logger.info("Nothing has changed.")


def _told(event: dict[str, Any]) -> dict[str, Any]:
    if event.get("stage") == "code":  # it only looks for changes
        return {}
    if "stage" in event:
        logger.info("Running stage '%s'", event["stage"])
        logger.info("%s", event["stage"], extra={"progress": True})
    if "message" in event:
        logger.info("%s", event["message"], extra={"progress": event["progress"]})
    return event


def _environment(scheduler: str | None) -> dict[str, str]:
    """Stage commands start with `python`, which must be this interpreter."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DVC_")}
    own = {"PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    return inherited | own | ({SCHEDULER: scheduler} if scheduler else {})


def _cause(heard: dict[str, Any], log: Path) -> str:
    if "refusal" in heard:
        return heard["refusal"]
    kept = f"Finished stages are kept; {log} has more."
    if "crash" in heard:
        return f"The stage {heard.get('stage', 'code')} failed: {heard['crash']}. {kept}"
    lines = filter(str.strip, log.read_text(encoding="utf-8", errors="replace").splitlines())
    return "\n".join([f"DVC stopped. {kept} It ends:", *list(lines)[-LAST_LINES:]])
