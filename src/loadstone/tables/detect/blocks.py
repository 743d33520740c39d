"""The blocks of numbers in a sheet, each with its headings and the names of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import BLANK, TEXT, TypedNumber, scan, text_of
from loadstone.tables.detect.factors import year_columns
from loadstone.tables.detect.misfits import WEIGHT_SLACK, adds_up
from loadstone.tables.detect.row_roles import directions_in, opening
from loadstone.tables.detect.workings import worked_rows
from loadstone.tables.grid import CellGrid, cell_at, letters

LEAST_ROWS = 3
"""A shorter block holds weights or ideal values, and is no matrix."""
HEADING_ROWS = 5
"""A block's header, directions and weights lie within so many rows above its numbers."""
LONGEST_PREAMBLE = 20
"""A block without a header that comes before the matrix, such as a list of weights, has at most so many rows."""
FAR_RIGHT = 3
"""Work that starts more than so many columns beyond the leftmost matrix was done after it, even if higher up."""


class NumberBlock(NamedTuple):
    """A rectangle of numbers with their row names. Its headings start at the row `top`."""

    top: int
    rows: range
    columns: range


class SheetCells:
    """What each cell of a grid holds."""

    def __init__(self, grid: CellGrid) -> None:
        self.grid, self.height, self.width = grid, len(grid.rows), max(map(len, grid.rows))
        kinds = [[*map(scan, row), *[BLANK] * (self.width - len(row))] for row in grid.rows]
        self.values = np.array([[k.either if isinstance(k, TypedNumber) else np.nan for k in r] for r in kinds], float)
        self.number = ~np.isnan(self.values)
        self.text = np.array([[kind is TEXT for kind in row] for row in kinds])
        self.filled = np.array([[kind is not BLANK for kind in row] for row in kinds])

    def holds_answers(self) -> bool:
        """Whether the sheet is one long table, mostly of words, in which a few numbers may form blocks by chance."""
        unbroken = self.filled.any(axis=1).all() and self.height > LONGEST_PREAMBLE
        return bool(unbroken and self.text.sum() > 2 * self.number.sum())

    def regions(self) -> Iterator[tuple[range, range]]:
        """The rectangles that empty rows and columns part from each other."""
        waiting = [(range(self.height), range(self.width))]
        while waiting:
            rows, columns = waiting.pop()
            filled = self.filled[rows.start : rows.stop, columns.start : columns.stop]
            down, across = _runs(filled.any(axis=1), rows.start), _runs(filled.any(axis=0), columns.start)
            if down == [rows] and across == [columns]:
                yield rows, columns
            else:
                waiting += product(down, across)

    def blocks(self) -> list[NumberBlock]:
        """The blocks that could be a matrix, from the top left on. Those far to the right come last."""
        found = []
        for rows, columns in self.regions():
            window = np.s_[rows.start : rows.stop, columns.start : columns.stop]
            number, text = self.filled[window] & ~self.text[window], self.text[window]
            numeric = number.sum(axis=0) > text.sum(axis=0) / 2
            numbers, words = number[:, numeric].sum(axis=1), text[:, numeric].sum(axis=1)
            for run in _runs(2 * numbers >= words, rows.start):
                block = self._trimmed(NumberBlock(run.start, run, columns)) if len(run) >= LEAST_ROWS else None
                if block and self.number[block.rows, :][:, self.numeric(block)].any(axis=1).sum() >= LEAST_ROWS:
                    found.append(self._headed(block))
        edge = (
            min((block.columns.stop for block in found if len(self.numeric(block)) > 2), default=self.width) + FAR_RIGHT
        )
        return sorted(found, key=lambda block: (block.columns.start > edge, block.rows.start, block.columns.start))

    def _trimmed(self, block: NumberBlock) -> NumberBlock:
        """A block less the sums, weights and other rows without a name of their own at its ends."""
        labels, rows = self.labels(block), block.rows
        labelled = 2 * sum(map(bool, labels)) > len(labels)
        span = np.s_[rows.start : rows.stop, block.columns.start : block.columns.stop]
        filled = (self.filled[span] & ~self.text[span]).any(axis=1)
        data = [i for i, label in zip(rows, labels, strict=True) if (label or not labelled) and not _is_step(label)]
        data = [i for i in data if filled[i - rows.start]]
        block = block._replace(rows=range(data[0], data[-1] + 1) if data else rows[:0])
        return block._replace(rows=block.rows[: min(worked_rows(self.matrix(block)), default=len(block.rows))])

    def _headed(self, block: NumberBlock) -> NumberBlock:
        """A block with the headings above it, and with its rows' names if an empty column parts them from it."""
        top, numeric, rows = block.top, self.numeric(block), np.s_[block.rows.start : block.rows.stop]
        for k in range(top - 1, max(top - 1 - HEADING_ROWS, -1), -1):
            worded = self.text[top : block.rows.start, numeric].sum() > (len(numeric) > 3)
            numbers = self.values[k, numeric][self.number[k, numeric]]
            years = len(year_columns(list(map(text_of, numbers.tolist()))))
            if len(numbers) > years and (worded or k < top - 1) and not self._sets_criteria(k, top, numeric):
                break
            if self.filled[k, numeric].sum() >= min(2, len(numeric)):
                top = k
            elif worded:
                break
        used = np.flatnonzero(self.filled[rows].any(axis=0))
        left, right = block.columns.start, int(used[used < block.columns.stop][-1]) + 1
        names = np.flatnonzero(self.text[rows, :left].all(axis=0))
        if len(names) and not any(self.labels(block)) and not self.number[rows, names[0] : left].any():
            left = int(np.flatnonzero(self.filled[rows, :left].all(axis=0))[0])
        named = [j for j in numeric if top < block.rows.start and self.text[block.rows.start - 1, j]]
        if len(named) > 2 and named[-1] < numeric[-1] and self.number[block.rows.start - 1, numeric[-1]]:
            right = named[-1] + 1  # a list beside it, such as a legend, that starts higher up
        label = next((j for j in range(left, right) if self.text[rows, j].all()), left)
        if 0 < top < block.rows.start and not self.filled[top : block.rows.start, label].any():
            top -= int(self.text[top - 1, label] and self.text[top - 1, left:right].sum() > 1)
        return NumberBlock(top, block.rows, range(left, right))

    def _sets_criteria(self, k: int, top: int, numeric: list[int]) -> bool:
        """Whether a row of numbers over a header holds weights: by its name, its sum, or the directions above it."""
        name = opening(self.grid.rows[k])
        whole = not name and abs(self.values[k, numeric].sum() - 1) <= WEIGHT_SLACK
        return _is_step(name) or (k == top - 1 and bool(whole or (k and directions_in(self.grid.rows[k - 1], numeric))))

    def numeric(self, block: NumberBlock) -> list[int]:
        counts, texts = (kind[block.rows.start : block.rows.stop].sum(axis=0) for kind in (self.number, self.text))
        return [j for j in block.columns if counts[j] > texts[j]]

    def labels(self, block: NumberBlock) -> list[str]:
        texts = self.text[block.rows.start : block.rows.stop].sum(axis=0)
        for j in (j for j in block.columns if 2 * texts[j] > len(block.rows)):
            labels = [text_of(cell_at(self.grid.rows[i], j)) for i in block.rows]
            if 2 * len(set(labels)) > len(labels) or not "".join(labels).islower():  # else they are footnote marks
                return labels
        return [""] * len(block.rows)

    def names(self, block: NumberBlock) -> list[str]:
        """The fullest row of words over a block's numbers."""
        numeric, above = self.numeric(block), range(block.top, block.rows.start)
        rows = [[text_of(cell_at(self.grid.rows[i], j)) if self.text[i, j] else "" for j in numeric] for i in above]
        best = max(reversed(rows), key=lambda row: len(set(row) - {""}) + sum(map(bool, row)), default=[])
        marks = len(numeric) > 2 and len(set(best) - {""}) == 1  # one word throughout stands for missing cells
        return best if 2 * sum(map(bool, best)) > len(numeric) and not marks else []

    def compares_pairs(self, block: NumberBlock) -> bool:
        """Whether a block has the same names down and across, as the comparisons that give weights have."""
        down = {text_of(cell) for i in block.rows for cell in self.grid.rows[i][block.columns.start :][:2]}
        return len(set(self.names(block)) & down - {""}) >= LEAST_ROWS

    def lists_weights(self, block: NumberBlock) -> bool:
        """Whether a block has a column of weights and few others, as a list of the criteria beside the matrix has."""
        named = zip(self.names(block), self.matrix(block).T, strict=False)
        return len(self.numeric(block)) <= LEAST_ROWS and any(
            vocabulary.summary(name) == ("weights", True) and adds_up(column.tolist()) for name, column in named
        )

    def is_list(self, block: NumberBlock) -> bool:
        """Whether a block has only one column of numbers besides its numbering, as the steps of a scale have."""
        return sum(not vocabulary.name_kind(name) for name in self.names(block)) == 1

    def matrix(self, block: NumberBlock, rows: range | None = None) -> Floats:
        rows = rows or block.rows
        return self.values[rows.start : rows.stop, self.numeric(block)]

    def address(self, block: NumberBlock) -> str:
        """A block as a range of the saved sheet, with a row of directions that follows it."""
        last, numeric = block.rows[-1], self.numeric(block)
        following = range(last + 1, min(last + LEAST_ROWS, self.height))
        last = next((i for i in following if directions_in(self.grid.rows[i][: block.columns.stop], numeric)), last)
        corners = self.grid.place(block.top, block.columns[0]).cell, self.grid.place(last, block.columns[-1]).cell
        return ":".join(f"{letters(cell.column)}{cell.row + 1}" for cell in corners if cell)


def _runs(marked: ArrayLike, start: int) -> list[range]:
    """The unbroken runs of marks, counted from `start`."""
    edges = (start + np.flatnonzero(np.diff(marked, prepend=False, append=False))).tolist()
    return [range(first, stop) for first, stop in zip(edges[::2], edges[1::2], strict=True)]


def _is_step(label: str) -> bool:
    """Whether a row's name is that of a summary or of an ideal solution, such as "Sum" or "A+"."""
    return vocabulary.summary(label) is not None or (len(label) == 2 and label[0] in "AVv" and label[1] in "+-−*⁺⁻")
