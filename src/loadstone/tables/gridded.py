"""A whole grid becomes a source."""

from __future__ import annotations

from loadstone.locale import say
from loadstone.tables.grid import Grid
from loadstone.tables.plan import parse, settle, upright
from loadstone.tables.rows import in_memory
from loadstone.tables.source import Reading, Source, TableOptions


def open_grid(grid: Grid, options: TableOptions, reading: Reading) -> Source:
    """The source for a grid, in any layout."""
    if reading.outline is not None:
        reading.outline.grid = grid.rows
    if options.matrix:
        from loadstone.tables.matrix import open_matrix

        return open_matrix(grid, options, reading)
    if options.transpose:
        grid = upright(grid)
        reading.details.append(say("criteria in rows"))
        if reading.outline is not None:
            reading.outline.turned = grid.turned
    plan, body = settle(grid, options, reading)
    return in_memory(parse(grid, body, plan), plan, options, reading)
