"""Finished pieces of an unfinished stage, so that a run that was killed can go on."""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from ennui.core.study import ready

T = TypeVar("T")

PACKAGE = Path(__file__).parents[1]
FITTING = ["core", "data", "evaluation", "models", "search", "stages"]
LIBRARIES = ["keras", "numba", "numpy", "pandas", "scikit-learn", "scipy"]


@dataclass(frozen=True)
class Checkpoint:
    """A folder of results by name."""

    folder: Path

    def has(self, name: str) -> bool:
        return self._path(name).exists()

    def load(self, name: str) -> Any:
        return pickle.loads(self._path(name).read_bytes())

    def save(self, name: str, result: object) -> None:
        """A kill in the middle leaves no half-written result."""
        partial = ready(self._path(name).with_suffix(f".{os.getpid()}"))
        partial.write_bytes(pickle.dumps(result))
        partial.replace(self._path(name))

    def _path(self, name: str) -> Path:
        return self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:32]}.pickle"


# Where the running task may keep its steps, if anywhere.
steps: ContextVar[Checkpoint | None] = ContextVar("steps", default=None)


def step(name: str, compute: Callable[[], T]) -> T:
    """One step of a long task, which an interrupted run may already have taken."""
    if (saved := steps.get()) is None:
        return compute()
    if not saved.has(name):
        saved.save(name, compute())
    return saved.load(name)


def versions() -> dict[str, str]:
    return {library: version(library) for library in LIBRARIES}


def code_fingerprint() -> str:
    """Changes with any of the code that fits models, and with the libraries under it."""
    digest = hashlib.sha256(str(versions()).encode())
    for path in sorted(path for part in FITTING for path in (PACKAGE / part).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
