"""Blocks on a terminal. Users' text is never read as markup, and its control characters are spelled out.

The layout is plain padding, since importing a table library would take a tenth of a small run's time.
"""

from __future__ import annotations

import os
import shutil
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple, TextIO

import click

from loadstone.documents.blocks import (
    Block,
    Bullets,
    Cell,
    Chart,
    Code,
    Formula,
    Grid,
    Heading,
    Notice,
    Paragraph,
    cell_text,
)
from loadstone.locale import shortened
from loadstone.results.labelled import printable

_BAR = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"
_GAP = "  "
_TONES: dict[str, dict[str, Any]] = {"lead": {"bold": True}, "aside": {"dim": True}, "plain": {}}


class _Screen(NamedTuple):
    width: int
    lang: str
    unicode: bool

    def text(self, cell: Cell) -> str:
        return printable(cell_text(cell, self.lang))

    def prose(self, words: Cell, lead: str = "", **style: Any) -> Iterator[str]:
        """Wrapped lines. Only a `lead`, if there is one, takes the style."""
        first, *others = _wrapped(lead + self.text(words), self.width, indent="  " * (lead == "- "))
        if lead:
            return iter([click.style(lead, **style) + first[len(lead) :], *others])
        return (click.style(line, **style) for line in (first, *others))


def write(blocks: Iterable[Block], file: TextIO, lang: str = "en") -> None:
    """Lay out blocks. On a terminal they fit its width; in a file or a pipe no line is broken."""
    width = shutil.get_terminal_size().columns if file.isatty() else 1_000_000
    screen = _Screen(max(width, 30), lang, (file.encoding or "utf").lower().startswith("utf"))
    lines: list[str] = []
    previous: Block | None = None
    for block in blocks:
        if not isinstance(block, Chart):
            runs_on = isinstance(previous, Heading) or (type(block) is type(previous) and not isinstance(block, Grid))
            lines += [*[""] * (previous is not None and not runs_on), *_lines(block, screen)]
            previous = block
    if lines:
        click.echo("\n".join(lines), file, color=False if os.environ.get("NO_COLOR") else None)


def _lines(block: Block, screen: _Screen) -> Iterator[str]:
    if isinstance(block, Heading):
        yield from screen.prose(block.text, bold=True, fg="cyan")
    elif isinstance(block, Paragraph):
        yield from screen.prose(block.text, **_TONES[block.tone])
    elif isinstance(block, Bullets):
        for item in block.items:
            yield from screen.prose(item, "- ")
    elif isinstance(block, Notice):
        level = block.finding.level
        colour = "yellow" if level == "warning" else None
        yield from screen.prose(block.finding.text, f"{screen.text(block.label)}: ", bold=True, fg=colour)
    elif isinstance(block, Formula):
        from loadstone.documents.writers.linear import linear

        yield from (f"    {linear(latex)}" for latex in block.step.latex)
    elif isinstance(block, Code):
        yield from block.lines
    elif isinstance(block, Grid):
        yield from screen.prose(block.caption, italic=True)
        yield from _grid(block, screen)
        yield from screen.prose(block.note, dim=True) if block.note else ()


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    if _width(text) <= width:
        return [text]
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False) or [""]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _grid(grid: Grid, screen: _Screen) -> Iterator[str]:
    """A table too wide for the terminal continues below, with its first column repeated. No number is ever cut."""
    cells = [[screen.text(cell) for cell in row] for row in (grid.header, *grid.rows)]
    cells[0] = [*map(shortened, cells[0])]
    for row in cells:
        row[0] = shortened(row[0])
    numeric = [grid.numeric(j) for j in range(len(grid.header))]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    if sum(widths) + len(_GAP) * len(widths) > screen.width:  # headings and prose may wrap
        for j, (heading, *column) in enumerate(zip(*cells, strict=True)):
            word, body = max(map(_width, heading.split()), default=1), max(map(_width, column), default=1)
            widths[j] = min(widths[j], max(body if numeric[j] else min(body, 22), min(word, 14)))
    parts, used = [[0]], widths[0]
    for j in range(1, len(widths)):
        if used + len(_GAP) + widths[j] > screen.width and len(parts[-1]) > 1:
            parts.append([0])
            used = widths[0]
        parts[-1].append(j)
        used += len(_GAP) + widths[j]
    room = min(_BAR, screen.width - used - len(_GAP))
    bars = {i: _bar(length * room, screen.unicode) for i, length in enumerate(grid.bar_lengths()) if room > 4}

    def padded(text: str, i: int, j: int) -> str:
        spaces = " " * (widths[j] - _width(text))
        text = click.style(text, bold=True) if text and (i < 0 or (i, j) in grid.strong) else text
        return spaces + text if numeric[j] else text + spaces

    for part in parts:
        yield from [""] * (part is not parts[0])
        for i, row in enumerate(cells, -1):
            for depth, texts in enumerate(zip_longest(*(_wrapped(row[j], widths[j]) for j in part), fillvalue="")):
                bar = bars.get(i, "") if depth == 0 and part is parts[-1] else ""
                yield _GAP.join([*(padded(text, i, j) for text, j in zip(texts, part, strict=True)), bar]).rstrip()


def _bar(length: float, unicode: bool) -> str:
    whole, eighths = divmod(round(length * 8), 8)
    bar = "█" * whole + _EIGHTHS[eighths].strip() if unicode else "#" * round(length)
    return bar and click.style(bar, fg="cyan")
