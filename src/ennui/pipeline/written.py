"""The record of what ennui wrote in reports/. It goes into git with them."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ennui.core.params import read_yaml
from ennui.core.study import Study, input_files, write_json

MOST_TRIES = 200_000


class Record(BaseModel):
    """Names are relative to reports/."""

    hashes: dict[str, str] = {}
    # Outputs that may hold unrecorded files of ennui's from this time on, as after a kill.
    doubtful_since: dict[str, int] = {}

    def forget(self, output: str) -> None:
        self.hashes = {n: h for n, h in self.hashes.items() if not Path(n).is_relative_to(output)}


def path(study: Study) -> Path:
    return study.reports / ".written.json"


def load(study: Study) -> Record:
    try:
        return Record.model_validate_json(path(study).read_bytes())
    except FileNotFoundError:
        return _from_locks(study)
    except ValidationError:  # as after a conflict in git. No file is then taken for ennui's.
        return Record()


def save(study: Study, record: Record) -> None:
    write_json(path(study), {key: dict(sorted(value.items())) for key, value in record})


def files(study: Study, output: str) -> dict[str, Path]:
    found = filter(Path.is_file, input_files(study.reports / output))
    return {file.relative_to(study.reports).as_posix(): file for file in found}


def md5(file: Path) -> str:
    """The hash that DVC uses, so that the record can start from dvc.lock."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "md5").hexdigest()


def _from_locks(study: Study) -> Record:
    """For a study of format 1, in which DVC emptied every output before its stage."""
    record = Record()
    for entry in _locked_outputs(study):
        output = entry["path"].removeprefix("reports/")
        if not (found := files(study, output)):
            continue
        if "nfiles" not in entry:
            record.hashes[output] = entry["md5"]
        elif (own := _without_added(study.reports / output, found, entry)) is None:
            record.doubtful_since[output] = 0
        else:
            record.hashes |= own
    return record


def _locked_outputs(study: Study) -> Iterator[Mapping[str, Any]]:
    """Those of format 1. Since then, a folder's hash takes in the files that a user added."""
    lock = study.root / "dvc.lock"
    for stage in ((lock.exists() and read_yaml(lock)) or {}).get("stages", {}).values():
        if "src/stage.py" in stage["cmd"]:
            yield from (out for out in stage.get("outs", []) if out["path"].startswith("reports/"))


def _without_added(
    folder: Path, found: Mapping[str, Path], entry: Mapping[str, Any]
) -> dict[str, str] | None:
    """The files that give the folder's one hash in dvc.lock. None do if one of them was edited."""
    hashes, stats = {n: md5(f) for n, f in found.items()}, {n: f.stat() for n, f in found.items()}
    oldest_first = sorted(found, key=lambda name: stats[name].st_mtime_ns)
    for names in islice(combinations(oldest_first, entry["nfiles"]), MOST_TRIES):
        if sum(stats[name].st_size for name in names) == entry["size"]:
            listing = [
                {"md5": hashes[name], "relpath": found[name].relative_to(folder).as_posix()}
                for name in sorted(names)
            ]
            if f"{hashlib.md5(json.dumps(listing).encode()).hexdigest()}.dir" == entry["md5"]:
                return {name: hashes[name] for name in names}
    return None
