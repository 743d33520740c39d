"""One Python thread per core with BLAS held to one thread, which beats threaded BLAS on small matrices."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

THREADED_BLAS_COLUMNS = 600
"""From this width on, BLAS shares out one product better than threads share out blocks."""


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Limit:
    """The limit is process-wide, and only the thread that set it can restore it.

    So one caller at a time owns it. Others work under that caller's limit, and never wait for it.
    """

    def __init__(self) -> None:
        self.owner = threading.Lock()
        self.allowed = 1

    @contextmanager
    def held(self) -> Iterator[int]:
        if not self.owner.acquire(blocking=False):
            yield self.allowed
            return
        try:
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
            self.allowed = min([cores, *(library.num_threads for library in _blas().lib_controllers)])
            with _blas().limit(limits=1):
                yield self.allowed
        finally:
            self.owner.release()


_limit = _Limit()
_worker = threading.local()


def own_threads(m: int, n: int) -> AbstractContextManager[Any]:
    """Hold BLAS to one thread for all the work on an m × n table, unless it is tiny or its matrix is large.

    After one threaded call, BLAS's idle threads spin for a tenth of a second, and take cores from `thread_map`.
    """
    return _limit.held() if m * n > 2000 and min(m, n) < THREADED_BLAS_COLUMNS else nullcontext()


def thread_map(work: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    """`work` of each item, in order, on as many threads as BLAS was allowed.

    The caller splits the work, and not by the number of threads, so that results repeat on any machine.
    """
    if len(items) < 2 or getattr(_worker, "busy", False):
        yield from map(work, items)
        return
    with _limit.held() as threads:
        yield from _pool(threads).map(work, items)


def _pool(threads: int) -> Any:
    """The calling thread's own workers, so that one long call never holds up another. They outlive the call."""
    from concurrent.futures import ThreadPoolExecutor

    if getattr(_worker, "key", None) != (key := (os.getpid(), threads)):
        _worker.key, _worker.pool = (
            key,
            ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "busy", True)),
        )
    return _worker.pool


def spans(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
