"""One Python thread per core with BLAS held to one thread, which beats threaded BLAS on small matrices."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import Context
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


@cache
def has_small_kernels() -> bool:
    """Whether BLAS multiplies small matrices without first repacking them, as OpenBLAS does with AVX-512."""
    kernels = {getattr(library, "architecture", None) for library in _blas().lib_controllers}
    return bool(kernels) and kernels <= {"SkylakeX", "Cooperlake", "SapphireRapids"}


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
_AS_IT_IS = nullcontext()


def own_threads(m: int, n: int) -> AbstractContextManager[Any]:
    """Hold BLAS to one thread for all the work on an m × n table, unless it is tiny or its matrix is large.

    After one threaded call, BLAS's idle threads spin for a tenth of a second, and take cores from `thread_map`.
    """
    return _limit.held() if m * n > 2000 and min(m, n) < THREADED_BLAS_COLUMNS else _AS_IT_IS


def thread_map(work: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    """`work` of each item, in order, on as many threads as BLAS was allowed.

    The caller splits the work, and not by the number of threads, so that results repeat on any machine.
    """
    if len(items) < 2 or getattr(_worker, "busy", False):
        yield from map(work, items)
        return
    with _limit.held() as threads:
        yield from _shared(work, items, _pool(threads - 1)) if threads > 1 else map(work, items)


def _shared(work: Callable[[T], U], items: Sequence[T], pool: Any) -> Iterator[U]:
    """The caller takes the next item itself in place of waiting, so no time is lost if the other cores are busy."""
    futures = {place: pool.submit(work, item) for place, item in enumerate(items)}
    untried = iter(range(len(items)))
    try:
        for place in range(len(items)):
            while not futures[place].done() and (own := next(untried, None)) is not None:
                if own in futures and futures[own].cancel():
                    futures[own] = _done_here(work, items[own])
            yield futures.pop(place).result()
    finally:
        for future in futures.values():
            future.cancel()


def _done_here(work: Callable[[T], U], item: T) -> Any:
    from concurrent.futures import Future

    future: Future[U] = Future()
    _worker.busy = True
    try:
        future.set_result(Context().run(work, item))  # as on any other thread, without the caller's settings
    except Exception as error:  # it is raised in its turn
        future.set_exception(error)
    finally:
        _worker.busy = False
    return future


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
