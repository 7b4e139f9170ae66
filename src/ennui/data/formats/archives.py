"""The files of a data set, whether they lie in a folder or still in their makers' archives."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ennui.core.errors import InputError
from ennui.core.study import input_files
from ennui.data.formats.files import damaged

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
            except (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
                raise damaged(path, error) from None
        found = [p for p in [*paths, *input_files(Path(scratch))] if _wanted(p.name, globs)]
        yield sorted(found, key=lambda path: path.name)


def _wanted(path: str, globs: tuple[str, ...] | list[str]) -> bool:
    """Hidden files are the litter of macOS."""
    name = PurePosixPath(path).name.lower()
    return not name.startswith(".") and any(fnmatch(name, glob) for glob in globs)


def _unpack(path: Path, target: Path, globs: tuple[str, ...]) -> None:
    if _wanted(path.name, ["*.zip"]):
        with zipfile.ZipFile(path) as packed:
            entries = [entry for entry in packed.infolist() if _wanted(entry.filename, globs)]
            _check_size(path, sum(entry.file_size for entry in entries))
            packed.extractall(target, entries)
    elif _wanted(path.name, TAR):
        with tarfile.open(path) as tape:
            members = [member for member in tape if _wanted(member.name, globs)]
            _check_size(path, sum(member.size for member in members))
            tape.extractall(target, members, filter="data")


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path} unpacks to over {MOST_BYTES / 1e9:g} GB, which is the limit.")
