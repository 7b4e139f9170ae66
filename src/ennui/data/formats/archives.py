"""The files of a data set, whether they lie in a folder or still in their makers' archives."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from ennui.core.errors import InputError
from ennui.core.study import input_files
from ennui.core.writing import ensure_parent
from ennui.data.formats.files import BROKEN, damaged

MOST_BYTES = 20 * 10**9  # unpacked from one archive
TAR = ["*.tar", "*.tar.*", "*.tgz"]


@contextmanager
def found_in(folder: Path, *globs: str) -> Iterator[list[Path]]:
    """The files with such names, by name. Those from archives last as long as the context."""
    with TemporaryDirectory() as scratch:
        paths = input_files(folder)
        for number, path in enumerate(paths):
            try:
                _unpack(path, Path(scratch, str(number)), globs)
            except (*BROKEN, tarfile.TarError) as error:
                raise damaged(path, error) from None
        found = [p for p in [*paths, *input_files(Path(scratch))] if _wanted(p.name, globs)]
        yield sorted(found, key=lambda path: path.name)


def by_name(paths: list[Path]) -> dict[str, Path]:
    """Files by lower-case name. One that lies both in its archive and beside it counts once."""
    found: dict[str, Path] = {}
    for path in paths:
        first = found.setdefault(path.name.lower(), path)
        if first != path and first.read_bytes() != path.read_bytes():
            raise InputError(f"Two different files are called {path.name}. Rename one.")
    return found


def _wanted(path: str, globs: tuple[str, ...] | list[str]) -> bool:
    """Hidden files are the litter of macOS."""
    name = PurePosixPath(path).name.lower()
    return not name.startswith(".") and any(fnmatch(name, glob) for glob in globs)


def _unpack(path: Path, target: Path, globs: tuple[str, ...]) -> None:
    if _wanted(path.name, ["*.zip"]):
        with zipfile.ZipFile(path) as packed:
            entries = [
                e for e in packed.infolist() if not e.is_dir() and _wanted(e.filename, globs)
            ]
            _copy(path, [(e.filename, e.file_size, e) for e in entries], packed.open, target)
    elif _wanted(path.name, TAR):
        with tarfile.open(path) as tape:
            members = [m for m in tape if m.isfile() and _wanted(m.name, globs)]
            _copy(path, [(m.name, m.size, m) for m in members], tape.extractfile, target)


def _copy(path: Path, members: list[tuple[str, int, Any]], read: Callable, target: Path) -> None:
    """Files that lay together still do, in a numbered folder, and so none lands outside."""
    if sum(size for _, size, _ in members) > MOST_BYTES:
        raise InputError(f"{path} unpacks to over {MOST_BYTES / 1e9:g} GB, which is the limit.")
    folders: dict[Path, int] = {}
    for name, _, member in members:
        number = folders.setdefault(Path(name).parent, len(folders))
        with ensure_parent(target / str(number) / Path(name).name).open("wb") as copy:
            shutil.copyfileobj(read(member), copy)
