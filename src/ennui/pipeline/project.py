"""Lay out a study folder and run DVC in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ennui import models
from ennui.core import lock
from ennui.core.errors import InputError
from ennui.core.params import write_yaml
from ennui.core.study import Study
from ennui.pipeline import files, outputs, parameters
from ennui.pipeline.repro import repro


def run(
    out: Path,
    table: Path | None = None,
    changes: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    until: str | None = None,
) -> Study:
    """Make or update the study in `out`, and run it, or run it `until` a stage.

    `changes` are nested like params.yaml.
    """
    files.read_manifest(out)
    params, summary = parameters.resolve_params(out, table, changes or {})
    print(summary, end="\n\n", flush=True)
    out.mkdir(parents=True, exist_ok=True)
    study = Study(out)
    try:
        with FileLock(out / files.LOCK, timeout=0):
            if not files.update(out, table):
                parameters.as_stored(params, out)
            write_yaml(out / "params.yaml", params)
            lock.restore_lockfile(study)
            _clear_dropped_models(study)
            repro(study, scheduler, *([until] if until else []))
    except Timeout:
        raise InputError(f"Another run is at work in {out}. Wait for it to end.") from None
    return study


def _clear_dropped_models(study: Study) -> None:
    """No stage would update their chapters, which would go on showing old results."""
    dropped = sorted(set(models.names()) - set(study.params.all_models))
    with outputs.replacing(study, [path for name in dropped for path in outputs.of_chapter(name)]):
        pass
