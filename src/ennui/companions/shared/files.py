"""Files that a report calls by their names."""

from pathlib import Path

from ennui.core.errors import InputError


def by_name(paths: list[Path]) -> dict[str, Path]:
    """In lower case. A file that lies both in its archive and beside it counts once."""
    found: dict[str, Path] = {}
    for path in paths:
        first = found.setdefault(path.name.lower(), path)
        if first != path and first.read_bytes() != path.read_bytes():
            raise InputError(f"Two different files are called {path.name}. Rename one.")
    return found
