"""Run a notebook through papermill, so that the same inputs give the same bytes."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from ennui.core.errors import InputError
from ennui.core.writing import write_text

if TYPE_CHECKING:
    import nbformat

KERNEL_OPTIONS = [
    "--IPKernelApp.exec_lines=import gc; gc.set_threshold(100_000)",
    "--IPKernelApp.exec_lines=import pandas, matplotlib.figure",
    "--HistoryManager.hist_file=:memory:",
]


@contextmanager
def _own_kernel(folder: Path) -> Iterator[KernelManager]:
    """With no folder of kernels to look in, Jupyter starts the interpreter that it runs in."""
    with TemporaryDirectory() as private:
        # Another program can take a port between its choice and its use. Windows has only ports.
        sockets = {} if os.name == "nt" else {"transport": "ipc", "ip": f"{private}/kernel"}
        kernel = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            **(sockets or {"transport_encryption": "auto"}),
        )
        kernel.start_kernel(cwd=str(folder), extra_arguments=KERNEL_OPTIONS)
        try:
            yield kernel
        finally:
            kernel.shutdown_kernel(now=True)


def run_notebook(source: Path, target: Path, parameters: dict[str, str]) -> None:
    with _own_kernel(source.parent) as kernel:
        # Imported only now, while the kernel does its own imports on another core.
        import nbformat
        import papermill

        known = papermill.inspect_notebook(source)
        if unknown := parameters.keys() - known.keys():
            raise InputError(
                f"{source.name} has no parameter {min(unknown)}. It takes {', '.join(known)}."
            )
        values = {name: int(v) if v.isdecimal() else v for name, v in parameters.items()}
        try:
            notebook = papermill.execute_notebook(
                source, None, values, kernel_name="python3", km=kernel, progress_bar=False
            )
        except papermill.PapermillExecutionError as error:
            raise InputError(
                f"The chapter {target.stem} failed in cell {error.exec_count} of {source.name}: "
                f"{error.ename}: {error.evalue}"
            ) from None
    write_text(target, nbformat.writes(_steady(notebook)) + "\n")


def _steady(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Take out times, random ids and paths. Warnings name paths, so they go to the terminal."""
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in [o for o in cell.get("outputs", []) if o.get("name") == "stderr"]:
            sys.stderr.write(output.text)
            cell.outputs.remove(output)
    return notebook
