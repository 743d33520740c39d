"""A correlation or covariance matrix as it is printed: whole or one triangle, with or without its names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone.errors import DataError
from loadstone.locale import listed, say
from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import BLANK, TEXT, TypedNumber, scan, text_of
from loadstone.tables.detect.roles import check_distinct
from loadstone.tables.detect.styles import Fault, styles_of, value_of
from loadstone.tables.formats.arrays import array_columns, default_names, names_for
from loadstone.tables.grid import CellGrid, cell_at
from loadstone.tables.names import fold
from loadstone.tables.reading.plan import no_rows
from loadstone.tables.source import Batch, MemorySource, Reading, TableOptions

_STARRED = re.compile(r"(.*\d)\s*[*†‡]+\s*")
_NUMBERED = re.compile(r"\(?\d+[.)]\s*(?=\D)")
_DESCRIPTIVES = ("m", "mean", "sd", "s d", "std dev", "std deviation", "ort", "ortalama", "ss", "as", "м")


class _Line(NamedTuple):
    """A row of the matrix: where it is in the grid, its name, and its cells after the name."""

    row: int
    name: str
    cells: list[Any]

    @property
    def filled(self) -> list[int]:
        return [j for j, cell in enumerate(self.cells) if scan(cell) is not BLANK]


def check_square(rows: int, columns: int) -> None:
    """Refuse a matrix that is not square."""
    if rows != columns:
        text = say(
            "{--matrix} takes a square matrix or one triangle of it, but this has {rows:,} rows and {columns:,} "
            "columns. "
            "For a table of data, leave {--matrix} out.",
            rows=rows,
            columns=columns,
        )
        raise DataError("not-square", text)


def matrix_source(
    values: NDArray[Any], names: tuple[str, ...], options: TableOptions, reading: Reading
) -> MemorySource:
    """The source for a square array, cut down to the criteria that the options choose."""
    check_distinct(names)
    if options.criteria or options.exclude or options.extras:
        chosen = array_columns(names, options)
        values, names = values[np.ix_(chosen, chosen)], tuple([names[j] for j in chosen])
    return MemorySource(columns=names, shift=np.zeros(len(names)), batch=Batch(values), reading=reading)


def _unstarred(cell: Any) -> Any:
    return starred[1] if isinstance(cell, str) and (starred := _STARRED.fullmatch(cell)) else cell


def _is_note(row: Sequence[Any]) -> bool:
    text = fold(" ".join(map(text_of, row)))
    return bool(vocabulary.NOTE.match(text) or vocabulary.PROSE.match(text))


def _counts(cells: Sequence[Any]) -> bool:
    """Whether cells are 1, 2, 3 or 0, 1, 2 and so on, as the columns of a printed matrix are often headed."""
    texts = [text.strip("().") for cell in cells if (text := text_of(cell)) and scan(text) is not TEXT]
    return len(texts) > 1 and any(texts == [str(k + first) for k in range(len(texts))] for first in (0, 1))


def _find_header(rows: list[list[Any]]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row after it and after any title."""
    numbers = [i for i, row in enumerate(rows) if any(isinstance(scan(cell), TypedNumber) for cell in row)]
    if not numbers:
        raise no_rows()
    first = numbers[0]
    if len(numbers) > 1 and (_counts(rows[first]) or sum(scan(cell) is TEXT for cell in rows[first]) > 2):
        return first, first + 1
    for i in range(first - 1, -1, -1):
        if any(scan(cell) is TEXT for cell in rows[i][1:]) and sum(scan(cell) is TEXT for cell in rows[i]) > 1:
            return i, i + 1
    named = first > 0 and any(scan(cell) is TEXT for cell in rows[first]) and any(map(text_of, rows[first - 1]))
    title = named and _is_note(rows[first - 1])
    return None, first - (named and not title)


def _split(rows: list[list[Any]], header: int | None, body: int) -> tuple[list[str], list[_Line], int]:
    """The names over the columns, the rows of the matrix, and the column of the grid at which its cells start."""
    below = {i: rows[i] for i in range(body, len(rows)) if any(scan(cell) is not BLANK for cell in rows[i])}
    full = [row for row in below.values() if any(isinstance(scan(cell), TypedNumber) for cell in row)]
    start = min(next(j for j, cell in enumerate(row) if scan(cell) is not BLANK) for row in full)
    left = start + _counts([cell_at(row, start) for row in full])
    if 2 * sum(scan(cell_at(row, left)) is TEXT for row in full) > len(full):
        left += 1
    heads = [] if header is None else [text_of(cell) for cell in rows[header]]
    if left > start and heads and len(heads) == max(map(len, full)) - 1 == len(full) and heads[start]:
        heads.insert(start, "")  # R writes no name over the row names
    heads = heads[left:]
    while heads and not heads[-1]:
        heads.pop()
    extra = 0
    if len(heads) > len(full):  # means and deviations are often printed in front
        while extra < len(heads) and vocabulary.bare(heads[extra]) in _DESCRIPTIVES:
            extra += 1
    lines: list[_Line] = []
    for i, row in below.items():
        name = _NUMBERED.sub("", text_of(cell_at(row, left - 1)), count=1) if left > start else ""
        numbers = any(isinstance(scan(cell), TypedNumber) for cell in row[left:])
        if not numbers and _is_note(row) and i > body:
            continue
        if len(lines) < 2 or name in heads or vocabulary.bare(name) not in (*_DESCRIPTIVES, "n"):
            lines.append(_Line(i, name, row[left + extra :]))
    return [_NUMBERED.sub("", head, count=1) for head in heads[extra:]], lines, left + extra


def _numbers(grid: CellGrid, lines: list[_Line], left: int, options: TableOptions) -> Floats:
    cells = [cell for line in lines for cell in line.cells]
    style = styles_of([cells[:20_000]], options.decimal, grid.presumed)[0]._replace(shift=0)
    if style.mark is None and (unit := next((cell for cell in cells if cell in ("1.000", "1,000")), None)):
        style = style._replace(mark=unit[1])
    values = np.full((len(lines), 1 + max(j for line in lines for j in line.filled)), np.nan)
    for i, line in enumerate(lines):
        for j in line.filled:
            value = value_of(line.cells[j], style)
            if isinstance(value, Fault):
                place = grid.place(line.row, left + j)
                text = say(
                    'The matrix has "{cell}" at {place}, which is no plain number. Correct it, or name the decimal '
                    "mark with {--decimal}.",
                    cell=text_of(line.cells[j])[:80],
                    place=place.words,
                )
                raise DataError("bad-cell", text, cells=[place.cell] if place.cell else [])
            values[i, j] = value
    return values


def _lacks_diagonal(values: Floats, heads: list[str], rows: list[str]) -> bool:
    """Whether a triangle with as many rows as columns leaves out the diagonal of its matrix."""
    diagonal = values.diagonal()
    if (np.isnan(diagonal) | (diagonal == 1)).all():
        return False
    if heads and all(rows) and not _counts(heads) and not set(map(fold, heads)).isdisjoint(map(fold, rows)):
        return fold(heads[0]) != fold(rows[0]) or len(heads) > len(rows)
    if heads or all(rows):
        return len(heads) > len(values)
    with np.errstate(all="ignore"):
        covariances = (diagonal > 0).all() and not (values**2 > np.outer(diagonal, diagonal)).any()
    if covariances and np.nanmax(np.abs(values)) <= 1:
        text = say(
            "This triangle may be covariances, or correlations without their diagonal. Add a header with the names."
        )
        raise DataError("ambiguous-matrix", text)
    return not covariances and bool(np.nanmax(np.abs(values)) <= 1)


def open_matrix(grid: CellGrid, options: TableOptions, reading: Reading) -> MemorySource:
    """The source for a grid that holds a matrix. The cells that it omits are NaN."""
    rows = [list(map(_unstarred, row)) for row in grid.rows]
    header, body = _find_header(rows)
    heads, lines, left = _split(rows, header, body)
    if not any(line.filled for line in lines):
        raise no_rows()
    values = _numbers(grid, lines, left, options)
    m, width = values.shape
    names = [line.name for line in lines]
    spans = [line.filled for line in lines]
    if m > 1 and all(
        span == list(range(width - i)) for i, span in enumerate(spans)
    ):  # an upper triangle, set flush left
        values = np.array([np.roll(row, i) for i, row in enumerate(values)])
    lower, upper = (
        np.isnan(values[part(m, k, width)]).all() for part, k in ((np.triu_indices, 1), (np.tril_indices, -1))
    )
    first_empty, last_empty = np.isnan(values[0]).all(), np.isnan(values[-1]).all()
    size, top, edge = m, 0, 0
    if m == width and (lower or upper) and not (first_empty or last_empty) and _lacks_diagonal(values, heads, names):
        size, top, edge = m + 1, int(lower), int(not lower)
    elif width == m - 1 and not first_empty and last_empty:
        edge = 1
    elif (width == m + 1 and np.isnan(values[np.tril_indices(m, 0, width)]).all()) or (
        width == m + 1 and upper and (values.diagonal() == 1).all()
    ):
        size = width
    elif not (width == m - 1 and lower):
        check_square(m, width)
    square = np.full((size, size), np.nan)
    square[top : top + m, edge : edge + width] = values

    used = {header, *(line.row for line in lines)}
    if skipped := [grid.place(i).words for i, row in enumerate(rows) if i not in used and any(map(text_of, row))]:
        reading.left_out.append(say("{places} (notes)", places=listed(skipped, 4)))
    chosen = _names(size, heads, names, top, edge) or names_for(size, options)
    if all(names) and len(heads) == m == size and heads != names and sorted(heads) == sorted(names):
        square = square[[names.index(head) for head in heads]]
    if reading.outline is not None:
        reading.outline.rows.update({} if header is None else {header: "header"})
        reading.outline.columns = [("", "label")] * left + [(name, "criterion") for name in chosen[edge:]]
    return matrix_source(square, tuple(chosen), options, reading)


def _names(size: int, heads: list[str], rows: list[str], top: int, edge: int) -> list[str]:
    """The criteria's names from the header and the rows, each of which may lack the first or the last."""
    heads = [] if _counts(heads) else heads
    if len(heads) > size:
        check_square(size, len(heads))
    if len(heads) == size and all(heads):
        return heads
    if not any(heads) and not any(rows):
        return []
    across, down = [""] * edge + heads, [""] * top + rows
    return [cell_at(down, j) or cell_at(across, j) or default_names(size)[j] for j in range(size)]
