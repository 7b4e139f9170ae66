"""Run a notebook through papermill, so that the same inputs give the same bytes."""

import logging
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import nbformat
import papermill

from ennui.core.errors import InputError
from ennui.pipeline.kernel import WARNING, fresh_kernel

logger = logging.getLogger("ennui")


def run_notebook(
    source: Path, parameters: Mapping[str, object], environment: Mapping[str, str]
) -> tuple[nbformat.NotebookNode, set[Path]]:
    """The executed notebook, and the files and folders that it read."""
    try:
        nbformat.read(source, as_version=4)
    except FileNotFoundError:
        raise InputError(f"there is no notebook {source.name}") from None
    except (ValueError, nbformat.ValidationError):
        raise InputError(f"{source.name} is not a notebook that Jupyter can open") from None
    known = papermill.inspect_notebook(source) if parameters else {}
    if unknown := parameters.keys() - known.keys():
        raise InputError(
            f"{source.name} has no parameter {min(unknown)}. It takes {', '.join(known) or 'none'}"
        )
    with fresh_kernel(source.parent, environment) as kernel:
        try:
            notebook = papermill.execute_notebook(
                source,
                None,
                dict(parameters),
                kernel_name="python3",
                language="python",
                km=kernel,
                progress_bar=False,
            )
        except papermill.PapermillExecutionError as error:
            raise InputError(_failure(error, source, bool(parameters))) from None
        _pass_on_stderr(notebook, source.name)
        return _steady(notebook), kernel.paths_read()


def _failure(error: papermill.PapermillExecutionError, source: Path, injected: bool) -> str:
    """One line. Papermill runs the parameters as a cell of its own, after the tagged one."""
    cells = [c for c in nbformat.read(source, as_version=4).cells if c.cell_type == "code"]
    tagged = [n for n, c in enumerate(cells, 1) if "parameters" in c.metadata.get("tags", [])]
    # An empty cell is not run, so the kernel's own count would skip it.
    numbers = [number for number, cell in enumerate(cells, 1) if cell.source.strip()]
    if injected:
        numbers = sorted([*numbers, tagged[0]])
    where = f"code cell {numbers[error.exec_count - 1]} of {source.name}"
    traceback = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
    if found := re.search(rf"Cell In\[{error.exec_count}\], line (\d+)", traceback):
        where += f", at `{error.source.strip().splitlines()[int(found[1]) - 1].strip()}`"
    return f"{where}: {error.ename}: {' '.join(error.evalue.split())}"


def _pass_on_stderr(notebook: nbformat.NotebookNode, name: str) -> None:
    """Move it from the page to the terminal. `ennui run` shows only what is logged."""
    for cell in notebook.cells:
        errors = [o for o in cell.get("outputs", []) if o.get("name") == "stderr"]
        for output in errors:
            cell.outputs.remove(output)
        for line in "".join(output.text for output in errors).splitlines():
            if line.startswith(WARNING):
                logger.warning("Warning in %s: %s", name, line.removeprefix(WARNING))
            else:
                sys.stderr.write(f"{line}\n")


def as_text(notebook: nbformat.NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def _steady(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Take out times, random ids and paths."""
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if "outputs" in cell:
            cell.outputs = _with_joined_streams(cell.outputs)
    return notebook


def _with_joined_streams(outputs: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """A kernel sends what is printed in pieces, cut by a timer."""
    joined: list[nbformat.NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == joined[-1].output_type == "stream":
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
