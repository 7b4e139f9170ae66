"""Lay out a study folder and run DVC in it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ennui.core import lock
from ennui.core.errors import InputError
from ennui.core.params import write_yaml
from ennui.core.study import Study
from ennui.core.writing import write_whole
from ennui.pipeline import files, parameters
from ennui.pipeline.migrate import migrate
from ennui.pipeline.repro import repro
from ennui.pipeline.summary import Summary


def run(
    out: Path,
    table: Path | None = None,
    changes: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    until: str | None = None,
    show: Callable[[Summary], None] = lambda summary: None,
) -> Study:
    """Make or update the study in `out`, and run it, or run it `until` a stage.

    `changes` are nested like params.yaml. `show` gets what was read, before any long work.
    """
    files.read_manifest(out)
    if files.format_of(out) < files.FORMAT:
        with locked(out):
            migrate(Study(out))
    params, summary = parameters.resolve_params(out, table, changes or {})
    show(summary)
    out.mkdir(parents=True, exist_ok=True)
    study = Study(out)
    with locked(out):
        files.update(out, table)
        for path, content in parameters.estimator_files(changes or {}).items():
            write_whole(out / path, content)
        write_yaml(out / "params.yaml", params)
        lock.restore_lockfile(study)
        repro(study, scheduler, *([until] if until else []))
    return study


@contextmanager
def locked(out: Path) -> Iterator[None]:
    try:
        with FileLock(out / files.LOCK, timeout=0):
            yield
    except Timeout:
        raise InputError(f"Another run is at work in {out}. Wait for it to end.") from None
