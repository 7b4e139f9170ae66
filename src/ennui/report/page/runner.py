"""Run a notebook through papermill, so that the same inputs give the same bytes."""

import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from ennui.core.errors import InputError
from ennui.core.writing import write_text


class OwnKernel(AsyncKernelManager):
    """With no folder of kernels to look in, Jupyter starts the interpreter that it runs in."""

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(**options, kernel_spec_manager=specs, transport_encryption="auto")


def run_notebook(source: Path, target: Path, parameters: dict[str, str]) -> None:
    known = papermill.inspect_notebook(source)
    if unknown := parameters.keys() - known.keys():
        raise InputError(
            f"{source.name} has no parameter {min(unknown)}. It takes {', '.join(known)}."
        )
    try:
        notebook = papermill.execute_notebook(
            source,
            None,
            {name: int(text) if text.isdecimal() else text for name, text in parameters.items()},
            cwd=source.parent,
            kernel_name="python3",
            kernel_manager_class=OwnKernel,
            progress_bar=False,
            shutdown_kernel="immediate",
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
