"""A matplotlib figure that keeps its look, and leaves the user's settings alone."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import Collection
from matplotlib.figure import Figure

from loadstone.charts.style import SETTINGS

_NOT_LOOKS = ("backend", "interactive", "toolbar", "timezone", "date.", "keymap.", "animation.", "webagg.", "_")
_ALL_SETTINGS: Any = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if not key.startswith(_NOT_LOOKS)},
    **matplotlib.RcParams(SETTINGS),
}
_LOCK = threading.Lock()
_IN_FORCE = ContextVar("in_force", default=False)


@contextmanager
def styled() -> Iterator[None]:
    """Put the style in force. matplotlib's settings belong to the whole process, so threads take turns."""
    if _IN_FORCE.get():
        yield
        return
    with _LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        changes = {key: value for key, value in _ALL_SETTINGS.items() if matplotlib.rcParams[key] != value}
        token = _IN_FORCE.set(True)
        try:
            with matplotlib.rc_context(changes):
                yield
        finally:
            _IN_FORCE.reset(token)


class StyledFigure(Figure):
    """`hovers` holds, for some collections of points, bars or cells, a text for each member."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.hovers: list[tuple[Collection, Sequence[str]]] = []

    def draw(self, renderer: RendererBase) -> None:
        with styled():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with styled():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """For a notebook, which knows how to show a figure only once pyplot is in use."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=200)
        return picture.getvalue(), {"width": round(100 * self.get_figwidth())}
