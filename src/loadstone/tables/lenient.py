"""Read a table in spite of the questions that would stop an analysis, so that it can be looked at.

Each question is noted and given the answer that changes least. Where there is none, the cells are taken as they stand.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from loadstone.errors import DataError
from loadstone.locale import Flag, Words, say
from loadstone.tables.detect.cells import TEXT, TypedNumber, scan, text_of
from loadstone.tables.detect.header import find_layout
from loadstone.tables.detect.styles import styles_of, values_of
from loadstone.tables.grid import cell_at, letters
from loadstone.tables.opening import open_table
from loadstone.tables.reading.faults import noting_faults
from loadstone.tables.reading.plan import SAMPLE_ROWS
from loadstone.tables.source import Batch, MemorySource, Outline, Reading, Source, TableOptions
from loadstone.tables.storage import Upload

T = TypeVar("T")
MOST_QUESTIONS = 12
_WRONG_CALLS = ("unknown-name", "unknown-sheet", "unknown-value", "bad-range", "label-and-criterion", "needs-rows")
"""These are faults of the options, and no questions about the table."""


@dataclass(frozen=True)
class Look(Generic[T]):
    """A source and what some work made of it, each column's name and role, the questions, and what was assumed.

    With `true_gaps`, every gap is an empty cell, and none stands for a cell that could not be read.
    """

    source: Source
    outcome: T
    columns: list[tuple[str, str]]
    questions: list[DataError]
    assumed: list[Words]
    true_gaps: bool


def look_at(data: Any, options: TableOptions, work: Callable[[Source], T]) -> Look[T]:
    """Open a table and do `work` on it, which takes a full pass: a streamed file may ask its question at the end."""
    questions: list[DataError] = []
    assumed: list[Words] = []
    while True:
        outline = Outline()
        reading = Reading(outline=outline)
        try:
            with noting_faults() as faults:
                source = open_table(data, options, reading)
                outcome = work(source)
            if faults:
                assumed.append(
                    say("Here, cells that give no number count as gaps, and cells beyond the columns are passed over.")
                )
            return Look(source, outcome, _columns_of(source, outline), questions + faults, assumed, not faults)
        except DataError as question:
            if question.code in _WRONG_CALLS and not questions:
                raise
            questions.append(question)
            answered, answer = _answered(options, question)
            if answered == options or len(questions) == MOST_QUESTIONS:
                break
            options = answered
            if reading.files and not reading.paths and not isinstance(data, Upload):  # a pipe can be read only once
                data = Upload(reading.files[0].name, reading.files[0].read())
            assumed.append(say("Here, the table is read as with {option}.", option=answer))
        finally:
            reading.outline = None
    if not (found := _as_it_stands(outline, reading)):
        raise questions[0]
    source, columns = found
    outcome = work(source)
    rows = len(source.batch.values)
    assumed = [] if options.names_from else assumed  # the cells stand as they were before reshaping
    assumed.append(say("Here, {rows:,} rows under the header are taken as they stand, by no rule.", rows=rows))
    return Look(source, outcome, columns, questions, assumed, False)


def _columns_of(source: Source, outline: Outline) -> list[tuple[str, str]]:
    """The columns as the input has them, unless reshaping made others."""
    seen = [(name, role) for name, role in outline.columns if name]
    if {name for name, role in seen if role in ("criterion", "extra")} == set(source.columns):
        return seen
    used = [(name, "label") for name in source.label_names] + [(name, "criterion") for name in source.columns]
    names = {name for name, _ in used}
    return used + [(name, role) for name, role in seen if role == "aside" and name not in names]


def _answered(options: TableOptions, question: DataError) -> tuple[TableOptions, Flag]:
    """The options with an answer to a question, if it has one, and that answer."""
    key, choices = question.option or "", question.choices
    fixed: dict[str, Any] = {"transpose": True, "hidden": "keep", "missing_values": ("none",), "unsigned": ("none",)}
    value: Any
    if key in fixed:
        value, shown = fixed[key], {"transpose": "", "hidden": "keep"}.get(key, "none")
    elif key in ("keep_row", "drop_row", "exclude", "label") and choices:
        value = tuple(dict.fromkeys([*getattr(options, key), *choices]))
        shown = ",".join(f'"{choice}"' for choice in choices[:3]) + ("…" if len(choices) > 3 else "")
    elif key in ("levels", "where") and choices:
        column, _, wanted = choices[0].partition("=")
        value, shown = (
            (*getattr(options, key), choices[0] if key == "levels" else (column, (wanted,))),
            f'"{choices[0]}"',
        )
    elif key in ("sheet", "range", "decimal", "names_from", "values_from") and choices:
        value, shown = choices[0], f'"{choices[0]}"'
    else:
        return options, Flag(key)
    return options._replace(**{key: value}), Flag(key, shown)


def _as_it_stands(outline: Outline, reading: Reading) -> tuple[MemorySource, list[tuple[str, str]]] | None:
    """The columns that are mostly numbers, from the rows that the reader got to see."""
    if not outline.grid:
        return None
    layout = find_layout(outline.grid)
    rows = [row for row in outline.grid[layout.body :] if any(map(text_of, row))]
    columns, numbers = [], []
    for j in range(max(map(len, [layout.names, *rows]))):
        cells = [cell_at(row, j) for row in rows]
        kinds = list(map(scan, cells[:SAMPLE_ROWS]))
        numeric = sum(isinstance(kind, TypedNumber) for kind in kinds) > kinds.count(TEXT)
        name = text_of(cell_at(layout.names, j))
        if name or any(map(text_of, cells)):
            columns.append((name or f"column {letters(j)}", "numbers" if numeric else "text"))
        if numeric:
            numbers.append(cells)
    if not rows:
        return None
    styles = styles_of([cells[:SAMPLE_ROWS] for cells in numbers], None, ".")
    values = np.empty((len(rows), len(numbers)), order="F")
    for k, (cells, style) in enumerate(zip(numbers, styles, strict=True)):
        values[:, k] = values_of(cells, style)[0]
    source = MemorySource(
        columns=tuple([name for name, role in columns if role == "numbers"]),
        shift=np.array([style.shift for style in styles], dtype=np.float64),
        reading=Reading(reading.name, reading.paths, reading.details, files=reading.files),
        batch=Batch(values),
    )
    return source, columns
