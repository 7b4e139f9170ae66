"""DVC runs one stage at a time, so each stage spreads its own tasks over the cores."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

T = TypeVar("T")


def run_all(
    label: str, function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], jobs: int
) -> list[T]:
    """Call `function` with each task's arguments, in spawned workers, under a progress bar."""
    parallel = Parallel(jobs or -1, batch_size=1, return_as="generator")
    results = parallel(delayed(function)(*task) for task in tasks)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns) as progress:
        return list(progress.track(results, total=len(tasks), description=label))
