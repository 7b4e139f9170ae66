"""The commit and the data that stored results came from."""

import hashlib
import subprocess
from pathlib import Path

from ennui.core.study import input_files


def commit(root: Path) -> str:
    if not (root / ".git").exists():
        return "unknown"

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, text=True).strip()

    edited = git("status", "--porcelain", "--", "src", "*dvc.yaml", "*params.yaml")
    return git("rev-parse", "--short=12", "HEAD") + (" with edits" if edited else "")


def digest(*sources: Path) -> str:
    """The SHA-256 of files, and of the files in folders."""
    found = hashlib.sha256()
    for path in (path for source in sources for path in input_files(source)):
        found.update(path.read_bytes())
    return found.hexdigest()
