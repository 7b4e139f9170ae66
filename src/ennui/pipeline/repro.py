"""Run `dvc repro` for someone who has never used DVC: progress, and one message if it fails."""

import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

from ennui.core.errors import InputError
from ennui.core.study import Study
from ennui.core.workers import SCHEDULER, WATCHED
from ennui.core.writing import ensure_parent
from ennui.deploy import NO_MODEL
from ennui.pipeline import outputs

LOG = "run.log"
STAGE = re.compile(r"Running stage '(.+)'")
TASKS = re.compile(r".+: \d+/\d+")
NOTE = re.compile(f"Resuming |Waiting for |{NO_MODEL}|{outputs.SET_ASIDE}")


def repro(study: Study, scheduler: str | None, *targets: str) -> None:
    command = [sys.executable, "-m", "dvc", "repro", *targets]
    log, console = (
        ensure_parent(study.results / LOG),
        Console(markup=False, highlight=False, force_jupyter=False),
    )
    stage, said = "", list[str]()
    with (
        outputs.despite_dvc(study),
        log.open("w", encoding="utf-8", buffering=1) as kept,
        console.status("Looking for changes") as status,
        subprocess.Popen(
            command,
            cwd=study.root,
            env=_environment(scheduler),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        for line in map(str.rstrip, process.stdout or []):
            print(line, file=kept)
            said.append(line)
            if started := STAGE.match(line):
                stage, said = started[1], []
                console.print(started[0])
                status.update(Text(stage))
            elif TASKS.fullmatch(line):
                status.update(Text(line))
            elif NOTE.match(line):
                console.print(line, soft_wrap=True)
    if process.returncode:
        raise InputError(_cause(stage, said, log))
    if not stage:
        console.print("Nothing has changed.")


def _environment(scheduler: str | None) -> dict[str, str]:
    """Stage commands start with `python`, which must be this interpreter."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DVC_")}
    own = {"PATH": path, WATCHED: "1", "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    return inherited | own | ({SCHEDULER: scheduler} if scheduler else {})


def _cause(stage: str, said: list[str], log: Path) -> str:
    """From what was printed since the last stage began."""
    text = "\n".join(said)
    before, _, from_dvc = text.partition("ERROR: ")
    if explained := re.search(r"(?ms)^Error: (.+)", before):
        return explained[1].strip()
    if "Traceback" in before:
        last = re.findall(r"(?m)^[\w.]+(?:Error|Exception)\b.*", before) or ["no reason given"]
        return f"The stage {stage} failed: {last[-1]}. Finished stages are kept; {log} has more."
    reason = " ".join(from_dvc.partition("\n\n")[0].split()) or "it was killed"
    return f"DVC stopped: {reason}. Finished stages are kept; {log} has more."
