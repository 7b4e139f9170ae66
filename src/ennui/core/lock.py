"""Protect checkpoints and dvc.lock if a run is killed.

Until DVC has recorded a finished stage, it would run the stage again, so the checkpoints must stay.
DVC rewrites dvc.lock in place, so a spare copy must stand by.
"""

import os
import re
import shutil
from pathlib import Path

from ennui.core.study import Study
from ennui.core.writing import write_whole

NAME, ENDED = "dvc.lock", "ended"
LAST_LINE = re.compile(rb"(size|nfiles): \d+\r?\n\Z")


def start_stage(study: Study) -> None:
    _sweep(study)
    if (lock := study.root / NAME).exists():
        spare, written = study.unfinished / NAME, lock.stat().st_mtime_ns
        write_whole(spare, lock.read_bytes())
        os.utime(spare, ns=(written, written))  # so that a restored file does not look new


def release(study: Study, checkpoints: Path) -> None:
    """Have a finished stage's checkpoints deleted once DVC has recorded it."""
    write_whole(checkpoints / ENDED, _written_at(study))
    _sweep(study)


def restore_lockfile(study: Study) -> None:
    """Put the spare copy back if the file was cut short."""
    lock, spare = study.root / NAME, study.unfinished / NAME
    if lock.exists() and spare.exists():
        found, kept = lock.read_bytes(), spare.read_bytes()
        if not LAST_LINE.search(found) or found.count(b" cmd: ") < kept.count(b" cmd: "):
            shutil.copy2(spare, lock)
    spare.unlink(missing_ok=True)
    # DVC's list of the paths in use is written in place too, and cut short it stops every run.
    in_use = study.root / ".dvc" / "tmp" / "rwlock"
    if in_use.exists() and not in_use.read_bytes().endswith(b"}"):
        in_use.unlink()


def _sweep(study: Study) -> None:
    now = _written_at(study)
    for mark in list(study.unfinished.glob(f"*/{ENDED}")):
        if not now or mark.read_bytes() != now:
            shutil.rmtree(mark.parent)


def _written_at(study: Study) -> bytes:
    """DVC writes the file after every stage, even if nothing in it has changed."""
    lock = study.root / NAME
    return str(lock.stat().st_mtime_ns).encode() if lock.exists() else b""


if __name__ == "__main__":
    restore_lockfile(Study(Path.cwd()))
