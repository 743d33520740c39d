"""A grid of cells as it was saved, and the places in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from loadstone.errors import Cell, DataError
from loadstone.locale import say
from loadstone.tables.source import Place

if TYPE_CHECKING:
    from loadstone.tables.corrections import Corrections

Row = Sequence[Any]
MOST_COLUMNS = 100_000


def letters(column: int) -> str:
    """A column's letters in a spreadsheet: A for 0, AA for 26."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def column_number(name: str) -> int:
    """The column that some capital letters stand for: 0 for A."""
    return (26 * (column_number(name[:-1]) + 1) if name[:-1] else 0) + ord(name[-1]) - 65


def cell_at(row: Row, column: int) -> Any:
    """A cell of a row that may be short."""
    return row[column] if column < len(row) else ""


def check_width(width: int) -> None:
    """Refuse a file with more columns than the stated limit."""
    if width > MOST_COLUMNS:
        text = say(
            "The table has {width:,} columns, and the limit is {most:,}. Check {--separator} and the line ends.",
            width=width,
            most=MOST_COLUMNS,
        )
        raise DataError("too-many-columns", text)


class Markup(NamedTuple):
    """What a sheet says of its cells beyond their values. A merged cell is given by its top cell and its last row."""

    hidden_rows: Sequence[range] = ()
    hidden_columns: Sequence[range] = ()
    uncalculated: Sequence[Cell] = ()
    merged: Sequence[tuple[Cell, int]] = ()


@dataclass(frozen=True)
class CellGrid:
    """Rows of cells, which may differ in length.

    Attributes
    ----------
    origin
        Whether the cells come from delimited text, a sheet or a table in memory.
    presumed
        The decimal mark to take when no cell settles it.
    first
        How many rows of the file come before these.
    lines
        The line on which each row starts, for text.
    turned
        For a transposed grid, the saved row that each of its columns was.
    file
        The file's name, if the table has several.
    headed
        How many of the first columns were header rows before the grid was transposed, and so hold labels.
    coded
        The columns that the reader made to hold labels, such as the name of a sheet.
    saved
        For a grid that was made from others, gives the place that a cell or a row came from.
    """

    rows: Sequence[Row]
    origin: Literal["text", "sheet", "memory"] = "memory"
    presumed: str | None = None
    first: int = 0
    lines: Sequence[int] = field(default=(), repr=False)
    turned: Sequence[int] | None = None
    file: str | None = None
    headed: int = 0
    coded: Collection[int] = ()
    saved: Callable[[int, int | None], Place] | None = field(default=None, repr=False)

    def place(self, row: int, column: int | None = None) -> Place:
        """Where a cell lies in the saved file; or a whole row, without `column`."""
        if self.turned is not None:
            if column is None:
                top = self.place(row, 0).cell or Cell(0, row)
                return Place(say("column {letters}", letters=letters(top.column)), top)
            row, column = self.turned[column], row
        if self.saved is not None:
            return self.saved(row, column)
        cell = Cell(self.first + row, column or 0)
        if self.origin == "text":
            words = say("line {line}", line=str(self.lines[row]))
        elif self.origin == "sheet" and column is not None:
            words = say("cell {address}", address=f"{letters(column)}{cell.row + 1}")
        else:
            words = say("row {row}", row=str(cell.row + (self.origin == "sheet")))
        return Place(say("{place} of {file}", place=words, file=self.file) if self.file else words, cell)

    def unnamed(self, column: int) -> str:
        """What to call a column without a name: by its letters in the saved file, also under a range."""
        cell = self.place(0, column).cell if self.saved and self.turned is None and self.rows else None
        return f"column {letters(cell.column if cell else column)}"

    def edited(self, edits: Corrections | None) -> CellGrid:
        """The grid with some cells replaced. Edits that lie outside its rows are for another part of the file."""
        if not edits:
            return self
        rows = list(self.rows)
        for row, column in edits:
            if 0 <= row - self.first < len(rows) and 0 <= column < MOST_COLUMNS:
                cells = list(rows[row - self.first])
                cells += [""] * (column + 1 - len(cells))
                cells[column] = edits.replacing(Cell(row, column), cells[column])
                rows[row - self.first] = cells
        return replace(self, rows=rows)

    def places(self) -> CellGrid:
        """The grid without its cells, which are not needed to tell a place."""
        return replace(self, rows=())

    def part(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> CellGrid:
        """Some rows, and perhaps only some columns, in rising order. Every cell keeps its place."""
        cells, whole = [self.rows[i] for i in rows], self.places()
        if columns is None:
            return replace(self, rows=cells, turned=None, saved=lambda i, j: whole.place(rows[i], j))

        def saved(i: int, j: int | None) -> Place:
            return whole.place(rows[i], j if j is None or j >= len(columns) else columns[j])

        coded = [k for k, j in enumerate(columns) if j in self.coded]
        cells = [[row[j] for j in columns if j < len(row)] for row in cells]
        return replace(self, rows=cells, turned=None, coded=coded, saved=saved)

    def transposed(self, rows: Sequence[int]) -> CellGrid:
        """Some rows as the columns of a new grid."""
        cells = list(zip_longest(*(self.rows[row] for row in rows), fillvalue=""))
        return replace(self, rows=cells, turned=rows, coded=())
