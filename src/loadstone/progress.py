"""Long work reports how far it is. An entry point that can show this listens; by default nobody does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from loadstone.locale import Words

Listener = Callable[[Words, float], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's progress to `listener`, as the name of the task and the share of it that is done."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def advance(task: Words, share: float) -> None:
    """Report that `share`, from 0 to 1, of a task is done."""
    if listener := _listener.get():
        listener(task, share)
