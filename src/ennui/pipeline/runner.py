"""Run a notebook through papermill, so that the same inputs give the same bytes."""

import sys
from collections.abc import Mapping
from pathlib import Path

import nbformat
import papermill

from ennui.core.errors import InputError
from ennui.pipeline.kernel import fresh_kernel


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
            raise InputError(
                f"cell {error.exec_count} of {source.name}: {error.ename}: {error.evalue}"
            ) from None
        return _steady(notebook), kernel.paths_read()


def as_text(notebook: nbformat.NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def _steady(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Take out times, random ids and paths. Warnings name paths, so they go to the terminal."""
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in [o for o in cell.get("outputs", []) if o.get("name") == "stderr"]:
            sys.stderr.write(output.text)
            cell.outputs.remove(output)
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
