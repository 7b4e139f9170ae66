"""Lay out a study folder and run DVC in it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ennui import models
from ennui.core import lock
from ennui.core.errors import InputError
from ennui.core.params import write_yaml
from ennui.core.study import Study
from ennui.core.workers import SCHEDULER
from ennui.project import files, parameters


def run(
    out: Path,
    table: Path | None = None,
    changes: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
) -> Study:
    """Make or update the study in `out`, and run it. `changes` are nested like params.yaml."""
    files.read_manifest(out)
    params = parameters.settle(out, table, changes or {})
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / files.LOCK, timeout=0):
            files.update(out, table)
            write_yaml(out / "params.yaml", params)
            _clear_dropped_models(Study(out))
            lock.mend(Study(out))
            _repro(out, scheduler)
    except Timeout:
        raise InputError(f"Another run is at work in {out}. Wait for it to end.") from None
    return Study(out)


def _clear_dropped_models(study: Study) -> None:
    """No stage would update their chapters, which would go on showing old results."""
    for model in set(models.names()) - set(study.params.all_models):
        (study.reports / "chapters" / f"{model}.ipynb").unlink(missing_ok=True)
        for kind in ("figures", "tables"):
            shutil.rmtree(study.reports / kind / model, ignore_errors=True)


def _repro(out: Path, scheduler: str | None) -> None:
    """Stage commands start with `python`, which must be this interpreter."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = {k: v for k, v in os.environ.items() if not k.startswith("DVC_")} | {"PATH": path}
    environment |= {SCHEDULER: scheduler} if scheduler else {}
    if subprocess.run([sys.executable, "-m", "dvc", "repro"], cwd=out, env=environment).returncode:
        raise InputError("A stage failed, for the reason above. Finished stages are kept.")
