"""DVC runs one stage at a time, so each stage spreads its own tasks over cores or a cluster."""

import os
import pickle
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import joblib
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from threadpoolctl import threadpool_limits

from ennui.core.checkpoint import Checkpoint, code_fingerprint, steps
from ennui.core.errors import InputError
from ennui.core.study import Study

T = TypeVar("T")
Tasks = dict[int, tuple[Any, ...]]

SCHEDULER = "ENNUI_SCHEDULER"  # the variable that holds a Dask scheduler's address


def run_all(
    study: Study, label: str, function: Callable[..., T], tasks: Sequence[tuple[Any, ...]]
) -> list[T]:
    """Call `function` with each task's arguments, under a progress bar.

    A task reads no file: its arguments are all that it knows, and so they key its checkpoint.
    Checkpoints go when the last task ends, so a forced rerun of a finished stage really reruns.
    """
    home = study.results / "unfinished" / joblib.hash(label)
    folder = home / joblib.hash([code_fingerprint(), *map(joblib.hash, tasks)])
    saved = Checkpoint(folder)
    if folder.exists():
        print("Resuming an interrupted run. To start afresh, delete results/unfinished.")
    pending = {number: task for number, task in enumerate(tasks) if not saved.has(str(number))}
    if address := os.environ.get(SCHEDULER):
        finished = _on_cluster(address, function, pending)
    else:
        own = {number: Checkpoint(folder / str(number)) for number in pending}
        parallel = joblib.Parallel(
            study.params.jobs or -1, batch_size=1, return_as="generator_unordered"
        )
        finished = parallel(joblib.delayed(_call)(function, n, pending[n], own[n]) for n in pending)

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns) as progress:
        bar = progress.add_task(label, total=len(tasks), completed=len(tasks) - len(pending))
        for number, result in finished:
            saved.save(str(number), result)
            progress.advance(bar)
    results = [saved.load(str(number)) for number in range(len(tasks))]
    shutil.rmtree(home, ignore_errors=True)
    return results


def _call(
    function: Callable[..., T], number: int, task: tuple[Any, ...], own: Checkpoint | None
) -> tuple[int, T]:
    token = steps.set(own)
    try:
        with threadpool_limits(1):  # sums differ in their last digit with the number of threads
            return number, function(*task)
    finally:
        steps.reset(token)


def _on_cluster(address: str, function: Callable[..., T], tasks: Tasks) -> Iterator[tuple[int, T]]:
    """Dask gives the tasks of a worker that dies to another."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install ennui with its `cluster` extra."
        ) from None
    try:
        client = Client(address)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from None

    with client:
        call = partial(_call_same_code, code_fingerprint(), function)
        futures = [client.submit(call, n, pickle.dumps(t), pure=False) for n, t in tasks.items()]
        for future in as_completed(futures):
            yield future.result()


def _call_same_code(
    fingerprint: str, function: Callable[..., T], number: int, task: bytes
) -> tuple[int, T]:
    """The task comes as bytes, because Dask would search its dataclasses and tuples for futures."""
    if fingerprint != code_fingerprint():
        raise InputError(
            "A Dask worker has other code or libraries than this study. Install the same versions, "
            "and start it with the study's src folder on PYTHONPATH."
        )
    return _call(function, number, pickle.loads(task), None)
