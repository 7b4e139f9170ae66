"""Writing files so that a kill or another platform changes nothing."""

import os
from pathlib import Path


def ensure_parent(path: Path) -> Path:
    """The same path, with its folder made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_whole(path: Path, content: bytes) -> None:
    """A kill in the middle leaves the old file, and never half of the new one."""
    partial = ensure_parent(path.with_name(f"{path.name}.{os.getpid()}.part"))
    partial.write_bytes(content)
    partial.replace(path)


def write_text(path: Path, text: str) -> None:
    write_whole(path, text.encode())
