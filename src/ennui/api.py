"""`ennui run` and `ennui check` from Python, on a DataFrame or a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import pandas as pd

from ennui.cli.progress import showing
from ennui.core.errors import InputError
from ennui.core.writing import write_text
from ennui.data.formats.typed import as_cells, declared_order
from ennui.pipeline import parameters, project

Table: TypeAlias = pd.DataFrame | str | PathLike[str] | None


def run(
    table: Table = None,
    *,
    out: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Run a study, and return its scores in long form.

    Args:
        table: A DataFrame or a file, with a row for each answer. None is the simulated cohort,
            or the table that the study in `out` already has.
        out: The study's folder. Without one, only the scores are computed, and nothing is kept.
        scheduler: The address of a Dask scheduler.
        **options: Those of `ennui run`, such as `person="id"`, `rating="stress"`, `time="at"`,
            `scale=(1, 7)`, `drop=["ema_*"]`, `models=["logistic"]` and `profile="quick"`.
    """
    changes = _changes(table, options)
    with _on_disk(table) as path, TemporaryDirectory() as scratch, showing():
        until = "scores" if out is None else None
        study = project.run(
            Path(out or scratch).expanduser(), path, changes, scheduler, until, print
        )
        return pd.read_csv(study.reports / "scores.csv", dtype={"approach": "Int64"})


def check(table: Table, **options: Any) -> dict[str, Any]:
    """What `ennui check --json` prints. Raises the `InputError` that `run` would."""
    with _on_disk(table) as path:
        return parameters.resolve_params(None, path, _changes(table, options))[1].facts()


def _changes(table: Table, options: dict[str, Any]) -> dict[str, Any]:
    if isinstance(table, pd.DataFrame) and options.get("positive") is None:
        options = {"order": declared_order(table, options.get("rating", "")) or None} | options
    return parameters.as_changes(options)


@contextmanager
def _on_disk(table: Table) -> Iterator[Path | None]:
    """A study must hold its input as a file."""
    if table is None or isinstance(table, str | PathLike):
        yield None if table is None else Path(table).expanduser()
    elif isinstance(table, pd.DataFrame):
        with TemporaryDirectory() as folder:
            text = as_cells(table).to_csv(index=False)
            write_text(path := Path(folder, "table.csv"), text)
            yield path
    else:
        raise InputError(f"Give a pandas DataFrame or a path, not a {type(table).__name__}.")
