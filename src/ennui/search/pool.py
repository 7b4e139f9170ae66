"""Workers that outlive a search. Each keeps its own folds, and so the work shared on them."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import pairwise
from uuid import UUID, uuid4

import cloudpickle
from joblib import effective_n_jobs
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from ennui.core.threads import ONE_THREAD_ENV, one_thread
from ennui.models.space import Settings
from ennui.search.cache import FoldEvaluator, FoldResult
from ennui.search.evaluators import Fold, join_folds

_held: dict[UUID, FoldEvaluator] = {}  # in a worker: its share of each search that is under way


@contextmanager
def spread(
    evaluator_for: Callable[[Sequence[Fold]], FoldEvaluator],
    folds: Sequence[Fold],
    n_jobs: int | None,
) -> Iterator[FoldEvaluator]:
    """An evaluator for all folds, which deals them out to workers."""
    count = min(effective_n_jobs(n_jobs), len(folds))
    if count == 1:
        yield partial(_evaluate, evaluator_for(folds))
        return
    search, workers = uuid4(), [_worker(number) for number in range(count)]
    cuts = pairwise(len(folds) * number // count for number in range(count + 1))
    shares = [folds[start:stop] for start, stop in cuts]
    pickled = cloudpickle.dumps(evaluator_for)

    def evaluate(candidates: Sequence[Settings]) -> list[list[FoldResult]]:
        try:
            futures = [
                worker.submit(_evaluate_held, search, pickled, share, candidates)
                for worker, share in zip(workers, shares, strict=True)
            ]
            return join_folds([future.result() for future in futures])
        except (BrokenProcessPool, KeyboardInterrupt):
            # The next search must not inherit a dead worker, or wait for a busy one.
            _worker.cache_clear()
            while workers:
                workers.pop().shutdown(kill_workers=True)
            raise

    try:
        yield evaluate
    finally:
        for worker in workers:
            worker.submit(_release, search)


@cache
def _worker(number: int) -> ProcessPoolExecutor:
    """An executor for each process, because a pool cannot send a task to a chosen one."""
    return ProcessPoolExecutor(max_workers=1, env=ONE_THREAD_ENV)


def _evaluate(evaluator: FoldEvaluator, candidates: Sequence[Settings]) -> list[list[FoldResult]]:
    with one_thread():
        return evaluator(candidates)


def _evaluate_held(
    search: UUID, pickled: bytes, folds: Sequence[Fold], candidates: Sequence[Settings]
) -> list[list[FoldResult]]:
    """Every call brings the data, because loky replaces a worker that has grown by 300 MB."""
    if search not in _held:
        _held[search] = pickle.loads(pickled)(folds)
    return _evaluate(_held[search], candidates)


def _release(search: UUID) -> None:
    _held.pop(search, None)
