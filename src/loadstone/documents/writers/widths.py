"""How wide a table's columns are on paper, for the formats that cannot scroll."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font

from loadstone.documents.blocks import Grid, Number, shown
from loadstone.locale import Words, say
from loadstone.numerics.arrays import Floats

TEXT_WIDTH = 470.0
"""Points between the margins of an A4 page."""
PADDING = 4.0
"""Points on each side of a cell."""
LONG_WORD = 16
"""A word with more letters than this may be broken."""
FIGURE_SCALE = 0.8
"""Charts are drawn for a screen, and are reduced by this much on paper."""
FIGURE_HEIGHT = 560.0
_SIZES = (9.0, 8.5, 8.0, 7.5, 7.0)
_LEAST_WIDTH = 260.0
_NAME_EMS = 14.0
"""Names and other words get up to this width, before a table is split, so that few of them wrap."""
_PROSE_EMS = 26.0
"""A column of sentences, such as a questionnaire's items, gets up to this width before the type stops shrinking."""
_SLACK = 0.3
_SHORT_LINES = 26


class TableWidths(NamedTuple):
    """A table's text, header first, with its type size and column widths in points, without their padding.

    A `short` table is kept on one page. `strong` are the (row, column) places of `cells` to stress.
    """

    cells: list[list[str]]
    size: float
    widths: list[float]
    numeric: list[bool]
    short: bool
    strong: set[tuple[int, int]]


def ems(text: str, bold: bool = False) -> float:
    """The width of some text in DejaVu Serif, the widest type that a reader's machine is likely to fall back on."""
    return sum(_advance(letter, bold) for letter in text)


@cache
def _font(bold: bool) -> FT2Font:
    font = FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSerif{'-Bold' * bold}.ttf")))
    font.set_size(100, 72)
    return font


@cache
def _advance(letter: str, bold: bool) -> float:
    font = _font(bold)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100 if font.get_char_index(ord(letter)) else 1.0


def continued(grid: Grid) -> Words:
    """The caption of a table's later parts."""
    return say("Table {number}, continued", number=grid.number or "")


def lay_out(grid: Grid, lang: str, breadth: float = 1.0) -> list[TableWidths]:
    """A table in as few parts as fit the page, each with the first column. `breadth` is the type's, against `ems`.

    Text wraps before the type shrinks, the type shrinks before the table is split, and a number is never broken.
    """
    cells = [[shown(cell, lang) for cell in row] for row in (grid.header, *grid.rows)]
    strong = {(i + 1, j) for i, j in grid.strong}
    numeric = [grid.numeric(j) for j in range(len(grid.header))]
    needs = []
    for j, column in enumerate(zip(*cells, strict=True)):
        texts = [(text, i == 0 or (i, j) in strong) for i, text in enumerate(column)]
        heading, *body = (ems(text, bold) for text, bold in texts)
        word = max((ems(word[:LONG_WORD], bold) for text, bold in texts for word in text.split()), default=1.0)
        numbers = [width for width, row in zip(body, grid.rows, strict=True) if isinstance(row[j], Number)]
        prose = sum(body) > _PROSE_EMS * len(body)
        unwrapped = 0.0 if numeric[j] else _PROSE_EMS if prose else _NAME_EMS
        tight = max([word, *numbers])
        least = max(tight, min(max(body, default=0.0), unwrapped))
        needs.append((tight, least, max(least, heading, *body)))
    tight_ems, least_ems, full_ems = (np.array(needs).T + _SLACK) * breadth
    room = _room(range(len(needs))) / _SIZES[-1]
    if tight_ems.sum() < room < least_ems.sum():  # names wrap if that keeps the table in one piece
        least_ems = (
            tight_ems + (least_ems - tight_ems) * 0.999 * (room - tight_ems.sum()) / (least_ems - tight_ems).sum()
        )
    parts = _split(least_ems * _SIZES[-1] + 2 * PADDING)
    fitting = (size for size in _SIZES if all(least_ems[own].sum() * size <= _room(own) for own in parts))
    size, found = next(fitting, _SIZES[-1]), []
    for own in parts:
        widths = least_ems[own] * min(size, _room(own) / least_ems[own].sum())
        if (wanted := full_ems[own] * size - widths).sum() > 1e-6:
            widths += wanted * min(1.0, (_room(own) - widths.sum()) / wanted.sum())
        widths += max(0.0, min(_LEAST_WIDTH, _room(own)) - widths.sum()) / len(own)
        part = [[row[j] for j in own] for row in cells]
        short = len(part) <= _SHORT_LINES and _lines(part, widths / size / breadth) <= _SHORT_LINES
        stressed = {(i, own.index(j)) for i, j in strong if j in own}
        found.append(TableWidths(part, size, widths.round(1).tolist(), [numeric[j] for j in own], short, stressed))
    return found


def _room(columns: Sequence[int]) -> float:
    return TEXT_WIDTH - 2 * PADDING * len(columns)


def _lines(cells: list[list[str]], widths: Floats) -> int:
    return int(sum(np.ceil([ems(text) for text in row] / widths).max() for row in cells))


def _split(points: Floats) -> list[list[int]]:
    """The columns of each part. The parts are as few as the page allows, and then as even as they can be."""

    def filled(room: float) -> list[list[int]]:
        parts = [[0]]
        for j in range(1, len(points)):
            if len(parts[-1]) > 1 and points[[*parts[-1], j]].sum() > room:
                parts.append([0])
            parts[-1].append(j)
        return parts

    fewest = len(filled(TEXT_WIDTH))
    return next(own for room in np.linspace(0.5, 1, 11) * TEXT_WIDTH if len(own := filled(room)) == fewest)
