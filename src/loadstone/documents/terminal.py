"""Blocks on a terminal. Users' text is never read as markup, and its control characters are spelled out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from loadstone.documents.blocks import (
    LEVELS,
    Block,
    Bullets,
    Cell,
    Code,
    Formula,
    Grid,
    Heading,
    Notice,
    Paragraph,
    cell_text,
)
from loadstone.findings import Finding
from loadstone.tables.labelled import printable

_BAR = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"
_GAP = 2


def write(blocks: Iterable[Block], file: TextIO, lang: str = "en") -> None:
    """Lay out blocks. On a terminal they fit its width; in a file or a pipe no line is broken."""
    console = Console(file=file, highlight=False, markup=False, emoji=False, force_jupyter=False)
    if not console.is_terminal:
        console.width = 10_000

    def words(cell: Cell, style: str = "") -> Text:
        return Text(printable(cell_text(cell, lang)), style)

    previous = None
    for block in blocks:
        if not isinstance(block, Heading | Paragraph | Bullets | Notice | Grid | Formula | Code):
            continue
        if (
            previous
            and not isinstance(previous, Heading)
            and not (type(block) is type(previous) and not isinstance(block, Grid))
        ):
            console.print()
        previous = block
        if isinstance(block, Heading):
            console.print(words(block.text, "bold cyan"))
        elif isinstance(block, Paragraph):
            console.print(words(block.text, {"lead": "bold", "aside": "dim"}.get(block.tone, "")))
        elif isinstance(block, Bullets):
            for item in block.items:
                console.print(Text.assemble("- ", words(item)))
        elif isinstance(block, Notice):
            console.print(_notice(block.finding, lang))
        elif isinstance(block, Formula):
            from loadstone.documents.linear import linear

            for latex in block.step.latex:
                console.print(Text(f"    {linear(latex)}"))
        elif isinstance(block, Code):
            console.print(words(block.text), soft_wrap=True)
        else:
            console.print(words(block.caption, "italic"))
            cells = [[words(heading, "bold") for heading in block.header]]
            for i, row in enumerate(block.rows):
                cells.append([words(cell, "bold" * ((i, j) in block.strong)) for j, cell in enumerate(row)])
            _print_grid(console, block, cells)
            if block.note:
                console.print(words(block.note, "dim"))


def _notice(finding: Finding, lang: str) -> Text:
    level = Text(f"{cell_text(LEVELS[finding.level], lang)}: ", "bold yellow" if finding.level == "warning" else "bold")
    return Text.assemble(level, printable(cell_text(finding.text, lang)))


def _print_grid(console: Console, grid: Grid, cells: list[list[Text]]) -> None:
    """A table too wide for the terminal continues below, with its first column repeated. No number is ever cut."""
    numeric = [grid.numeric(j) for j in range(len(grid.header))]
    widths = [max(cell_len(row[j].plain) for row in cells) for j in range(len(numeric))]
    if sum(widths) + _GAP * len(widths) > console.width:  # headings and prose may wrap
        for j, column in enumerate(zip(*cells, strict=True)):
            longest_word = max(map(cell_len, column[0].plain.split()), default=1)
            body = max((cell_len(cell.plain) for cell in column[1:]), default=1)
            widths[j] = min(widths[j], max(body if numeric[j] else min(body, 22), min(longest_word, 14)))
    parts, used = [[0]], widths[0]
    for j in range(1, len(widths)):
        if used + _GAP + widths[j] > console.width and len(parts[-1]) > 1:
            parts.append([0])
            used = widths[0]
        parts[-1].append(j)
        used += _GAP + widths[j]
    room = min(_BAR, console.width - used - _GAP) if grid.bars is not None else 0
    bars = [Text(""), *(Text(_bar(length * room, console), "cyan") for length in grid.bar_lengths())]
    for part in parts:
        table = Table.grid(padding=(0, _GAP))
        for j in part:
            table.add_column(justify="right" if numeric[j] else "left", width=widths[j], overflow="fold")
        for i, row in enumerate(cells):
            table.add_row(*(row[j] for j in part), *([bars[i]] if room > 4 and part is parts[-1] else []))
        if part is not parts[0]:
            console.print()
        console.print(table)


def _bar(length: float, console: Console) -> str:
    if console.options.ascii_only:
        return "#" * round(length)
    whole, eighths = divmod(round(length * 8), 8)
    return "█" * whole + _EIGHTHS[eighths].strip()
