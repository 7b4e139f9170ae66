"""Workers that outlive a search. Each keeps its own folds, and so the work shared on them."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain, pairwise
from typing import Any
from uuid import UUID, uuid4

from joblib import effective_n_jobs
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor
from threadpoolctl import ThreadpoolController

from ennui.models.space import Settings
from ennui.search.judges import Judge, Result

Judging = Callable[[Sequence[Settings]], list[list[Result]]]

_held: dict[UUID, Judge] = {}  # in a worker: its share of each search that is under way


@contextmanager
def spread(judge: Judge, n_jobs: int | None) -> Iterator[Judging]:
    """The same judge, with its folds dealt out to workers."""
    folds = judge.folds
    count = min(effective_n_jobs(n_jobs), len(folds))
    if count == 1:
        yield partial(_judge, judge)
        return
    search, workers = uuid4(), [_worker(number) for number in range(count)]
    cuts = pairwise(len(folds) * number // count for number in range(count + 1))

    def call(function: Callable[..., Any], arguments: Sequence[Any]) -> list[Any]:
        try:
            tasks = zip(workers, arguments, strict=True)
            futures = [worker.submit(function, search, argument) for worker, argument in tasks]
            return [future.result() for future in futures]
        except (BrokenProcessPool, KeyboardInterrupt):
            # The next search must not inherit a dead worker, or wait for a busy one.
            _worker.cache_clear()
            while workers:
                workers.pop().shutdown(kill_workers=True)
            raise

    def judge_all(candidates: Sequence[Settings]) -> list[list[Result]]:
        shares = call(_judge_held, [candidates] * count)
        return [list(chain(*results)) for results in zip(*shares, strict=True)]

    try:
        call(_hold, [replace(judge, folds=folds[start:stop]) for start, stop in cuts])
        yield judge_all
    finally:
        for worker in workers:
            worker.submit(_release, search)


def one_thread() -> AbstractContextManager[Any]:
    """Sums differ in their last digit with the number of threads, and scores must not."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools is slow, and only an import can add one."""
    return ThreadpoolController()


@cache
def _worker(number: int) -> ProcessPoolExecutor:
    """An executor for each process, because a pool cannot send a task to a chosen one."""
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    return ProcessPoolExecutor(max_workers=1, env=threads, initializer=_allow_growth)


def _allow_growth() -> None:
    """Loky replaces a worker that grows by 300 MB, which would lose the folds that it holds."""
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize


def _judge(judge: Judge, candidates: Sequence[Settings]) -> list[list[Result]]:
    with one_thread():
        return judge(candidates)


def _hold(search: UUID, judge: Judge) -> None:
    _held[search] = judge


def _judge_held(search: UUID, candidates: Sequence[Settings]) -> list[list[Result]]:
    return _judge(_held[search], candidates)


def _release(search: UUID) -> None:
    _held.pop(search, None)
