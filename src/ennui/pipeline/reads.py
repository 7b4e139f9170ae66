"""What a chapter read when it last ran, and so whether it has to run again."""

import hashlib
import os
import sys
from collections.abc import Iterable
from importlib.util import source_from_cache
from pathlib import Path

from ennui.core.study import read_json, write_json
from ennui.core.template import PACKAGE
from ennui.pipeline.written import md5

# Beyond the study, only these count: libraries also read fonts, zones and the system's files.
DATA = {".csv", ".tsv", ".txt", ".json", ".parquet", ".xlsx", ".npy", ".npz", ".db", ".py"}
INSTALLED = (Path(sys.prefix), Path(sys.base_prefix, sys.platlibdir), PACKAGE)


def record(path: Path, code: str, read: Iterable[Path], root: Path) -> None:
    names = sorted({name for each in read if (name := _name(each, root))})
    write_json(path, {"code": code, "read": {name: _state(root / name) for name in names}})


def is_current(path: Path, code: str, root: Path) -> bool:
    if not path.exists() or (recorded := read_json(path))["code"] != code:
        return False
    return all(_state(root / name) == state for name, state in recorded["read"].items())


def _name(path: Path, root: Path) -> str | None:
    """From the study's folder, or in full if it lies elsewhere. None if it is no input."""
    if path.suffix == ".pyc" and path.parent.name == "__pycache__":
        path = Path(source_from_cache(path))
    path, root = Path(os.path.normpath(path)), root.absolute()
    if any(path.is_relative_to(folder) for folder in INSTALLED) or "site-packages" in path.parts:
        return None
    inside = path.is_relative_to(root)
    name = path.relative_to(root) if inside else path
    hidden = any(part.startswith(".") for part in name.parts)
    if hidden or name.parts[:2] == ("results", "chapters") or not (inside or name.suffix in DATA):
        return None
    return name.as_posix()


def _state(path: Path) -> str | None:
    if path.is_dir():
        names = sorted(each.name for each in path.glob("[!._]*"))
        return hashlib.md5(repr(names).encode()).hexdigest()
    return md5(path) if path.is_file() else None
