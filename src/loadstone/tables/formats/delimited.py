"""Open text files: a small one is held as a grid, and larger ones are streamed by a plan made from their head."""

from __future__ import annotations

import re
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

from loadstone.tables.detect.cells import TEXT, scan, text_of
from loadstone.tables.detect.head import HEAD_ROWS
from loadstone.tables.detect.header import find_layout
from loadstone.tables.detect.long import every_name, refuse_long_grid
from loadstone.tables.formats.text import (
    LONGEST_LINE,
    can_be_counted,
    decode,
    encoding_of,
    separator_of,
    text_grid,
    text_rows,
    too_long,
)
from loadstone.tables.grid import CellGrid, Row, cell_at
from loadstone.tables.names import fold
from loadstone.tables.reading.choosing import conditions
from loadstone.tables.reading.cropping import crop, has_packed_keys, parse_range
from loadstone.tables.reading.held import WHOLE_BYTES, needs_whole_table, open_grid, open_stacked
from loadstone.tables.reading.plan import no_rows, sample_rows, settle
from loadstone.tables.reading.reshape import MOST_HELD, is_reshaped, not_on_cluster, split_years, too_many_cells
from loadstone.tables.reading.stacking import FILE, Layer, is_asked_for, layer_of, need_label, short_name
from loadstone.tables.source import Reading, Source, TableOptions
from loadstone.tables.storage import File

SMALL_BYTES = 2 << 20
"""Up to this size, parsing in Python takes less time than importing Polars."""
HEAD_BYTES = 256 << 10
_BLANK_BYTES = b"\r\n,;\t "
_FILES_COMPARED = 3
_TEXTS_OFFERED = 2000


def _head(file: File, encoding: str, separator: str, name: str | None) -> tuple[CellGrid, bool]:
    """The first rows of a file, and whether its lines end in a line feed with at most one carriage return."""
    size = HEAD_BYTES
    while True:
        content = file.read(size)
        text = decode(content, encoding, whole=len(content) < size)
        grid = text_grid(text, separator, file=name, whole=len(content) < size)
        enough = 2 if size > LONGEST_LINE else 10 + sample_rows(max(map(len, grid.rows), default=0))
        if len(grid.rows) >= enough or len(content) < size:
            return grid.edited(file.edits), re.search(r"\r[^\n]", text) is None
        if size > 2 * LONGEST_LINE:
            raise too_long(grid.lines[-1])
        size *= 2


def _small(content: bytes, encoding: str | None, separator: str | None) -> tuple[CellGrid, Reading]:
    found = Reading()
    text = decode(content, encoding_of(content, encoding, found))
    grid = text_grid(text, separator_of(text, separator, found))
    if not any(any(row[1:]) for row in grid.rows) and text.startswith('"') and len(grid.rows) > 1:
        # Excel opened the file with the wrong separator, and saved each line as one cell.
        text = "\n".join(row[0] if row else "" for row in grid.rows)
        found.details.clear()
        grid = text_grid(text, separator_of(text, separator, found))
    return grid, found


_uploaded = lru_cache(maxsize=2)(_small)


def _ends_blank(content: bytes) -> bool:
    return not content[-HEAD_BYTES:].translate(None, _BLANK_BYTES)


class _Sieve:
    """A quick test that passes every row that some conditions may mean.

    It also passes the first row with each other text, so that the exact test can tell which values there are.
    """

    def __init__(self, typed: Mapping[int, Sequence[str]]) -> None:
        self.typed = typed
        self.known: dict[int, dict[str, bool]] = {j: {} for j in typed}

    def may_be_meant(self, j: int, cell: str) -> bool:
        wanted, kind = fold(",".join(self.typed[j])), scan(cell)
        if ":" in wanted or "*" in wanted or fold(text_of(cell)) in wanted:
            return True
        return kind is not TEXT and kind in map(scan, self.typed[j])

    def passes(self, row: Row) -> bool:
        meant, new = True, False
        for j, known in self.known.items():
            if (cell := cell_at(row, j)) not in known:
                known[cell] = self.may_be_meant(j, cell)
                new = new or known[cell] or len(known) <= _TEXTS_OFFERED
            meant = meant and known[cell]
        return meant or new


def _has_too_many_cells(file: File, encoding: str, separator: str) -> bool:
    """Whether the separators outside quotation marks already show it. Counting them is far quicker than parsing."""
    if not can_be_counted(encoding, separator):
        return False
    cells = quotes = 0
    with file.unpacked() as (stream, _):
        while cells <= MOST_HELD and (block := stream.read(SMALL_BYTES)):
            pieces = block.split(b'"')
            cells += b"".join(pieces[quotes % 2 :: 2]).count(separator.encode())
            quotes += len(pieces) - 1
    return cells > MOST_HELD


def _chooses_too_many(file: File, encoding: str, separator: str, down: range, width: int, sieve: _Sieve) -> bool:
    """Whether the chosen rows that have `width` cells already show it."""
    from loadstone.tables.formats.text_count import filled_rows

    tests = {j: partial(sieve.may_be_meant, j) for j in sieve.typed}
    return filled_rows(file, encoding, separator, down, width - 1, MOST_HELD // width, tests) * width > MOST_HELD


def _needed(file: File, encoding: str, separator: str, name: str | None, options: TableOptions) -> CellGrid:
    """A file of any size as a grid, in which the rows that the options surely leave out are empty."""
    head, down = _head(file, encoding, separator, name)[0], parse_range(options.range)[0]
    layout = find_layout(head.rows)
    where = [pair for pair in split_years(layout.names, options)[0].where if fold(pair[0]) != fold(FILE)]
    typed = (
        {}
        if options.range or options.transpose or has_packed_keys(head)
        else conditions(options._replace(where=tuple(where)), every_name(head, layout))
    )
    sieve, width = _Sieve(typed), max([1, *map(len, head.rows[-HEAD_ROWS:])])
    many = len(down) * width > MOST_HELD and _has_too_many_cells(file, encoding, separator)
    if many and (not (typed or options.range) or _chooses_too_many(file, encoding, separator, down, width, sieve)):
        raise too_many_cells()
    rows: list[Row] = []
    lines, cells = array("q", [1]), 0
    with file.unpacked() as (stream, _):
        for row, line in islice(text_rows(stream, encoding, separator), down.stop):
            wanted = len(rows) >= down.start and (len(rows) < layout.body + HEAD_ROWS or not typed or sieve.passes(row))
            rows.append(tuple(row) if wanted else ())  # the garbage collector passes over tuples of text
            lines.append(line)
            if wanted and (cells := cells + len(row)) > MOST_HELD:
                raise too_many_cells()
    return replace(head, rows=rows, lines=lines).edited(file.edits)


def _held(
    files: Sequence[File], encoding: str, separator: str, options: TableOptions, reading: Reading
) -> Source | None:
    """The source for files that must be held to be cut, reshaped or told apart, or None if they can be streamed."""
    needed = is_reshaped(options) or bool(options.range) or options.transpose
    needed = needed or (separator == "\t" and has_packed_keys(_head(files[0], encoding, separator, None)[0]))
    if len(files) == 1:
        return open_grid(_needed(files[0], encoding, separator, None, options), options, reading) if needed else None
    asked = is_asked_for(FILE, options)
    if not (needed or asked or sum(file.size for file in files) <= SMALL_BYTES):
        return None
    if not (needed or asked):
        heads = [Layer(file.name, _head(file, encoding, separator, None)[0]) for file in files[:_FILES_COMPARED]]
        if not need_label(heads):
            return None
    layers, cells = [], 0
    for file in files:
        grid = crop(_needed(file, encoding, separator, file.name, options), options, reading)
        layers.append(layer_of(short_name(file), grid, options))
        if (cells := cells + sum(map(len, grid.rows))) > MOST_HELD:
            raise too_many_cells()
    return open_stacked(layers, FILE if asked or need_label(layers) else None, options, reading)


def open_text(files: Sequence[File], options: TableOptions, reading: Reading) -> Source:
    """The source for one text file, or for several with the same header."""
    most = WHOLE_BYTES if options.matrix or options.transpose else SMALL_BYTES
    content = files[0].read(most + 1)
    if len(content) > most and len(files) == 1 and _ends_blank(content):
        whole = files[0].read(WHOLE_BYTES + 1)
        if len(whole) <= WHOLE_BYTES and len(whole.translate(None, _BLANK_BYTES)) <= most:
            content, most = whole, len(whole)
    if len(files) == 1 and len(content) <= most and not options.scheduler:
        read = _uploaded if isinstance(files[0].where, bytes) and len(content) <= SMALL_BYTES else _small
        grid, found = read(content, options.encoding, options.separator)
        reading.details += found.details
        reading.findings += found.findings
        reading.settled |= found.settled
        return open_grid(grid.edited(files[0].edits), options, reading)
    if options.matrix or (options.transpose and len(files) == 1):
        raise needs_whole_table()
    encoding = encoding_of(content, options.encoding, reading)
    separator = separator_of(decode(content, encoding, whole=False), options.separator, reading)
    if not options.scheduler and (held := _held(files, encoding, separator, options, reading)):
        return held
    if is_reshaped(options) or options.range or options.transpose:
        raise not_on_cluster()

    from loadstone.tables.formats.large_text import TextPart
    from loadstone.tables.reading.stream import different_columns, open_parts

    names = [file.name if len(files) > 1 or options.scheduler else None for file in files]
    heads = ((file, name, *_head(file, encoding, separator, name)) for file, name in zip(files, names, strict=True))
    parts: list[TextPart] = []
    first: list[str] = []
    for file, name, grid, tidy in heads:
        layout = find_layout(grid.rows)
        if not layout.numeric and len(grid.rows) <= 1:
            continue
        if not parts:
            if reading.outline is not None:
                reading.outline.grid = grid.rows
            refuse_long_grid(grid, layout, options, whole=False)
            plan, first = settle(grid, layout, options, reading), layout.names
        elif layout.names != first and (layout.names or len(grid.rows[layout.body]) != len(first)):
            raise different_columns(parts[0].file, file)
        parts.append(TextPart(file, encoding, separator, plan, layout.body, grid.lines[layout.body], tidy, name))
    if not parts:
        raise no_rows()
    if reading.outline is not None:
        reading.outline.fetch = parts[0].fetch
    if options.scheduler:
        from loadstone.tables.formats.text_cuts import shared_out

        parts = shared_out(parts, options.scheduler)
    return open_parts(parts, plan, options, reading)
