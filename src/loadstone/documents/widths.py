"""How wide a table's columns are on paper, for the formats that cannot scroll."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

import numpy as np

from loadstone.documents.blocks import Grid, shown

TEXT_WIDTH = 470.0
"""Points between the margins of an A4 page."""
PADDING = 4.0
"""Points on each side of a cell."""
LONG_WORD = 16
"""A word with more letters than this may be broken."""
_SIZES = (9.0, 8.5, 8.0, 7.5, 7.0, 6.5, 6.0)
_LEAST_WIDTH = 260.0


class Layout(NamedTuple):
    """A table's text, header first, with its type size and column widths in points, without their padding."""

    cells: list[list[str]]
    size: float
    widths: list[float]
    numeric: list[bool]


def ems(text: str) -> float:
    """A generous guess at the width of some text in a serif type, bold or not."""
    return sum(map(_ems, text))


def _ems(letter: str) -> float:
    if letter in " .,:;'|!()[]ijlıft":
        return 0.36
    if letter in "MWmw%@ЖШЩЮжшщю" or unicodedata.east_asian_width(letter) == "W":
        return 1.0
    if letter.isupper() or letter in "−+<>=#&_":
        return 0.85
    return 0.6 if letter.isascii() else 0.66


def lay_out(grid: Grid, lang: str) -> Layout:
    """Text wraps before the type shrinks, and a number is never broken."""
    cells = [[shown(cell, lang) for cell in row] for row in (grid.header, *grid.rows)]
    numeric = [grid.numeric(j) for j in range(len(grid.header))]
    room = TEXT_WIDTH - 2 * PADDING * len(numeric)
    needs = []
    for (heading, *body), numbers in zip(zip(*cells, strict=True), numeric, strict=True):
        whole = max(map(ems, body), default=0.0)
        word = max((ems(word[:LONG_WORD]) for text in (heading, *body) for word in text.split()), default=1.0)
        least = max(word, min(whole, 10.0 if numbers else 6.0))
        needs.append((least, max(least, whole, ems(heading))))
    least_ems, full_ems = np.array(needs).T
    size = next((size for size in _SIZES if least_ems.sum() * size <= room), _SIZES[-1])
    widths = least_ems * min(size, room / least_ems.sum())
    if (wanted := full_ems * size - widths).sum() > 0:
        widths += wanted * min(1.0, (room - widths.sum()) / wanted.sum())
    widths += max(0.0, _LEAST_WIDTH - widths.sum()) / len(widths)
    return Layout(cells, size, np.minimum(widths, room).round(1).tolist(), numeric)
