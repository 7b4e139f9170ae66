"""A fresh Jupyter kernel for each notebook, which notes the files that the notebook reads.

Importing the libraries takes longer than most chapters do. So one process imports them, and each
kernel is a fork of it. Windows cannot fork, and starts each kernel from nothing.
"""

import gc
import multiprocessing
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from multiprocessing import forkserver
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from jupyter_client.manager import KernelManager

PRELOADED = [
    __name__,
    "ipykernel.kernelapp",
    "matplotlib.backends.backend_pdf",
    "fontTools.subset",
    "numba",
    "pyarrow.parquet",
    "pyarrow.dataset",
    "seaborn",
    "sklearn.ensemble",
    "sklearn.model_selection",
    "ennui.pipeline.results",
    "ennui.report.page",
]
READS = "reads"
WARNING = "Warning: "  # starts the one line in which a kernel gives a warning


class ForkedKernel(KernelManager):
    """What papermill needs of a manager, for a kernel that `multiprocessing` runs."""

    process: Any

    @property
    def has_kernel(self) -> bool:
        return True

    def is_alive(self) -> bool:
        return self.process.is_alive()

    async def _async_is_alive(self) -> bool:
        return self.process.is_alive()

    def paths_read(self) -> set[Path]:
        noted = Path(self.connection_file).with_name(READS).read_bytes()
        return {Path(os.fsdecode(path)) for path in noted.split(b"\0") if path}


def preload() -> None:
    """Start the process that imports the libraries, unless it runs, and do not wait for it."""
    if os.name != "nt":
        forkserver.set_forkserver_preload(PRELOADED)
        forkserver.ensure_running()


@contextmanager
def fresh_kernel(folder: Path, environment: Mapping[str, str]) -> Iterator[ForkedKernel]:
    preload()
    context: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
    with TemporaryDirectory() as private:
        # Another program can take a port between its choice and its use. Windows has only ports.
        sockets = {} if os.name == "nt" else {"transport": "ipc", "ip": f"{private}/kernel"}
        kernel = ForkedKernel(
            connection_file=f"{private}/connection.json",
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            **sockets,
        )
        kernel.write_connection_file()
        arguments = (Path(kernel.connection_file), folder, {**os.environ, **environment})
        kernel.process = context.Process(target=_serve, args=arguments)
        kernel.process.start()
        try:
            yield kernel
        finally:
            kernel.process.kill()
            kernel.process.join()


def _serve(connection: Path, folder: Path, environment: Mapping[str, str]) -> None:
    import matplotlib
    from ipykernel.kernelapp import IPKernelApp

    sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and of no use here
    gc.freeze()  # or each collection would search the libraries, and copy their memory
    gc.set_threshold(100_000)
    os.chdir(folder)
    os.environ.update(environment)
    matplotlib.rcParams["backend"] = "module://matplotlib_inline.backend_inline"
    app = IPKernelApp.instance()
    app.initialize(["-f", str(connection), "--quiet", "--HistoryManager.hist_file=:memory:"])
    Thread(target=_end_with_the_stage, daemon=True).start()
    _note_reads(connection.with_name(READS))
    warnings.formatwarning = _without_path
    app.start()


def _end_with_the_stage() -> None:
    """Also if that is killed, and cannot end its kernels itself."""
    if stage := multiprocessing.parent_process():
        stage.join()
        os._exit(1)


def _without_path(message: Warning | str, *_: Any, **__: Any) -> str:
    return f"{WARNING}{' '.join(str(message).split())}\n"


def _note_reads(log: Path) -> None:
    """Python reports each file that it opens. Arrow opens Parquet files by itself."""
    import pyarrow.parquet

    file, read_table = log.open("wb", buffering=0), pyarrow.parquet.read_table

    def note(path: object) -> None:
        if isinstance(path, str | os.PathLike):
            file.write(os.fsencode(Path(path).absolute()) + b"\0")

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if reads or event in ("os.scandir", "sqlite3.connect"):
            note(arguments[0])

    @wraps(read_table)
    def read_noted(source: object, *arguments: Any, **options: Any) -> Any:
        note(source)
        return read_table(source, *arguments, **options)

    sys.addaudithook(on_event)
    pyarrow.parquet.read_table = read_noted
