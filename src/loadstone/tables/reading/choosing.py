"""Choose rows by their value in some columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone.errors import DataError, UnknownNameError
from loadstone.locale import Flag, joined, say
from loadstone.numerics.arrays import Ints
from loadstone.tables.detect.cells import TypedNumber, scan
from loadstone.tables.detect.factors import Factor
from loadstone.tables.detect.header import Layout
from loadstone.tables.detect.long import Cells, every_name
from loadstone.tables.detect.row_roles import directions_in
from loadstone.tables.formats.frames import Frame
from loadstone.tables.grid import CellGrid, cell_at
from loadstone.tables.names import named, resolve
from loadstone.tables.source import LabelColumn, Reading, TableOptions

END_ROWS = 5
"""A row of directions lies among so many rows at either end."""
MOST_CHOICES = 50
"""A question offers at most so many answers."""


def column_for(typed: str, names: Sequence[str], key: str) -> int:
    """The one column that an option names."""
    try:
        found = resolve([typed], names, Flag(key), spans=False)
    except DataError as error:
        raise UnknownNameError(error.code, error.text, key, () if key == "where" else names[:MOST_CHOICES]) from None
    if len(found) != 1:
        raise UnknownNameError("unknown-name", say("{option} takes one column.", option=Flag(key)), key, found)
    return names.index(found[0])


def conditions(options: TableOptions, names: Sequence[str]) -> dict[int, list[str]]:
    """The values that were typed for each column."""
    typed: dict[int, list[str]] = {}
    for column, values in options.where:
        typed.setdefault(column_for(column, names, "where"), []).extend(values)
    return typed


def _order(text: str) -> tuple[bool, float, str]:
    number = scan(text)
    return (False, number.either, text) if isinstance(number, TypedNumber) else (True, 0, text)


def values_meant(column: str, typed: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Those of a column's texts that were asked for. As in lists of columns, 2015:2020 and EU* stand for several.

    No pattern stands for a blank.
    """
    texts = sorted(texts, key=_order)
    filled = list(filter(None, texts))
    found: list[str] = []
    for value in typed:
        number = scan(value)
        equal = [text for text in texts if isinstance(number, TypedNumber) and scan(text) == number]
        try:
            found += [value] if value in texts else equal or resolve([value], filled, Flag("where"))
        except DataError as error:
            text = joined([say('No row has that value in "{column}".', column=column), error.text])
            raise UnknownNameError(
                "unknown-value", text, "where", [f"{column}={t}" for t in texts[:MOST_CHOICES] if t]
            ) from None
    if not found:
        raise none_chosen()
    return list(dict.fromkeys(found))


def settle_conditions(
    names: Sequence[str], texts_of: Callable[[int], Sequence[str]], options: TableOptions, reading: Reading
) -> tuple[dict[int, list[str]], TableOptions]:
    """The texts that each column may hold, and the options for the chosen rows, less the columns of one value."""
    meant = {j: values_meant(names[j], typed, texts_of(j)) for j, typed in conditions(options, names).items()}
    phrases = [f"{names[j]}={','.join(texts[:8])}{',…' if texts[8:] else ''}" for j, texts in meant.items()]
    reading.details.append(say("only the rows with {conditions}", conditions=phrases))
    used = named((*options.label, *options.beside, *options.criteria, options.period or ""), names)
    single = [names[j] for j, texts in meant.items() if len(texts) == 1 and names[j] not in used]
    return meant, options._replace(where=(), exclude=(*options.exclude, *single))


def none_chosen() -> DataError:
    """The error for conditions that exclude each other."""
    return DataError("no-rows", say("No row meets all the conditions of {--where} at once."), "where")


def _chosen(names: Sequence[str], cells: Cells, options: TableOptions, reading: Reading) -> tuple[Ints, TableOptions]:
    factor = cache(lambda j: Factor.of(cells(j)))
    meant, options = settle_conditions(names, lambda j: factor(j).texts, options, reading)
    masks = [
        np.array([text in wanted for text in factor(j).texts])[factor(j).codes]
        for j, wanted in zip(meant, map(set, meant.values()), strict=True)
    ]
    rows = np.flatnonzero(np.logical_and.reduce(masks))
    if not len(rows):
        raise none_chosen()
    return rows, options


def chosen_in_grid(
    grid: CellGrid, layout: Layout, options: TableOptions, reading: Reading
) -> tuple[CellGrid, TableOptions]:
    """A grid with its header, its directions and the rows that meet every condition."""
    body = range(layout.body, len(grid.rows))
    rows, options = _chosen(
        every_name(grid, layout), lambda j: [cell_at(grid.rows[i], j) for i in body], options, reading
    )
    ends = [i for i in (*body[:END_ROWS], *body[-END_ROWS:]) if directions_in(grid.rows[i], layout.numeric)]
    return grid.part(sorted({*range(layout.body), *ends, *(rows + layout.body).tolist()})), options


class _ChosenRows(Frame):
    """Some rows of a frame."""

    def __init__(self, frame: Frame, rows: Ints) -> None:
        self.frame, self.positions, self.header, self.height = frame, rows, frame.header, len(rows)
        self.index = None if frame.index is None else frame.index[rows]
        self.taken: dict[int, LabelColumn] = {}

    def column(self, j: int) -> LabelColumn:
        if j not in self.taken:
            self.taken[j] = self.frame.column(j)[self.positions]
        return self.taken[j]

    def vector(self, j: int) -> NDArray[Any]:
        return self.frame.vector(j)[self.positions]


def chosen_in_frame(frame: Frame, options: TableOptions, reading: Reading) -> tuple[Frame, TableOptions]:
    """The rows of a frame that meet every condition."""
    rows, options = _chosen(frame.header.names, frame.cells, options, reading)
    return _ChosenRows(frame, rows), options
