"""Every fit runs on one thread: sums differ in their last digit with the number of threads."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

# For the environment of a process that has not yet imported NumPy.
ONE_THREAD_ENV = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def one_thread() -> AbstractContextManager[Any]:
    """Limit the libraries that are already loaded, for the length of a `with` block."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools is slow, and only an import can add one."""
    return ThreadpoolController()
