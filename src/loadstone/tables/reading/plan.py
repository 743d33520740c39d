"""The read plan: settled once from the head of a table, then applied to every block of its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone.errors import DataError
from loadstone.findings import note, warning
from loadstone.locale import listed, quoted, say
from loadstone.numerics.arrays import Columns, Floats, Matrix, floats
from loadstone.numerics.threads import own_threads
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.answers import declined, levels_of, numbered_answers, only_steps
from loadstone.tables.detect.cells import (
    BLANK,
    MISSING,
    TEXT,
    YEARS,
    TypedNumber,
    mark_of,
    numbered_answer,
    scan,
    text_of,
)
from loadstone.tables.detect.columns import Header
from loadstone.tables.detect.head import head_rows
from loadstone.tables.detect.header import Layout, directions_above, questions_in, weights_above
from loadstone.tables.detect.missing_codes import blanked, declared, zero_marks
from loadstone.tables.detect.roles import Roles, choose_roles, numbered_repeats
from loadstone.tables.detect.row_roles import opening, role_of
from loadstone.tables.detect.styles import Style, stars_in, styles_of, values_of
from loadstone.tables.detect.transposed import turned
from loadstone.tables.grid import CellGrid, Row, cell_at
from loadstone.tables.names import fold, is_none
from loadstone.tables.source import Batch, LabelColumn, Reading, TableOptions, label_texts

SEARCHED_ROWS = 20_000
"""Dashes, which may mean zero, are sought throughout a table of so many rows."""
SAMPLE_ROWS = 1000
SAMPLE_CELLS = 8000
"""Columns are judged by the first rows: so many rows or cells."""


class Plan(NamedTuple):
    """How to get from the rows under the header to numbers and labels.

    Attributes
    ----------
    names
        A name for every column of the input. `roles` holds positions in it.
    styles
        One for each numeric column.
    fields
        How many fields a line of text may have, or None where the cells have places of their own.
    """

    names: Sequence[str]
    roles: Roles
    styles: Sequence[Style]
    directions: Mapping[str, int]
    fields: int | None = None
    weights: Mapping[str, float] = {}
    titles: Mapping[str, str] = {}

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple([self.names[j] for j in self.roles.numeric])

    @property
    def naming(self) -> list[int]:
        """`Batch.naming` for its rows."""
        return [self.roles.labels.index(j) for j in self.roles.naming]

    @property
    def shift(self) -> Floats:
        return np.array([style.shift for style in self.styles], dtype=np.float64)


class Chunk(NamedTuple):
    """Rows whose cells were parsed. `odd` has the raw cells of those with a fault or without any number.

    `clues` gives the columns of `Roles.clues`.
    """

    batch: Batch
    odd: Mapping[int, Row]
    clues: Callable[[], Sequence[LabelColumn]] = tuple


def vectors_of(values: Matrix) -> Iterable[NDArray[Any]]:
    """The columns of a table, without a copy."""
    return values.vectors if isinstance(values, Columns) else values.T


def sample_rows(width: int) -> int:
    """How many rows of data the columns of a grid are judged by."""
    return head_rows(width, SAMPLE_ROWS, SAMPLE_CELLS)


def no_rows() -> DataError:
    """The error for a table without data."""
    return DataError("no-rows", say("The table has no rows of data. Check that it was saved or exported whole."))


def settle_styles(
    columns: Sequence[Sequence[Any]], options: TableOptions, presumed: str | None, reading: Reading
) -> list[Style]:
    """`styles_of`, and a word in the reading on what it found."""
    missing, zeros = declared(options.missing_values).words, zero_marks(options.zeros)
    styles = styles_of(columns, options.decimal, presumed)
    flags: set[str] = set()
    refusals: set[str] = set()
    worded = []
    for k, cells in enumerate(columns):
        kinds = set(map(scan, cells))
        worded += [cells] if TEXT in kinds else []
        flags.update(kind.flag for kind in kinds if isinstance(kind, TypedNumber) and kind.flag)
        numbered = TEXT in kinds and bool(numbered_answers(cells))
        answers = [cell for cell in cells if fold(text_of(cell)) not in missing] if missing else cells
        styles[k] = styles[k]._replace(levels=levels_of(answers, options.levels), numbered=numbered)
        styles[k] = styles[k]._replace(missing=missing, zeros=zeros)
        if MISSING in kinds and "-" not in zeros | missing and not reading.dashed:
            reading.dashed = "-" in map(mark_of, cells)
        if numbered and not is_none(options.missing_values) and (own := declined(cells)) is not None:
            styles[k], refusals = styles[k]._replace(declines=True), refusals | own
    if any(style.numbered for style in styles):  # nobody may have chosen the worded ends of some item
        styles = [
            s._replace(numbered=s.numbered or only_steps(cells)) for s, cells in zip(styles, columns, strict=True)
        ]
    if stars := stars_in(worded):
        styles, flags = [style._replace(starred=True) for style in styles], flags | stars
    if refusals:
        text = say(
            "Answers such as {answers} count as missing. To keep their numbers, give {--missing-values:none}.",
            answers=quoted(sorted(refusals)),
        )
        reading.findings.append(note("non-answers", text))
    if flags:
        text = say(
            "Some numbers are followed by {flags}. They were read without these marks.", flags=quoted(sorted(flags))
        )
        reading.findings.append(note("flagged-numbers", text))
    if any(style.levels or style.numbered for style in styles):
        reading.details.append(say("answers in words as numbers"))
    if len(marks := {style.mark for style in styles} - {None}) == 1:
        reading.settled["decimal"] = marks.pop()
    if any(style.mark == "," for style in styles):
        reading.details.append(say("decimal comma"))
    if any(style.unit == "%" for style in styles):
        reading.details.append(say("percentages as fractions"))
    return styles


def fitted_shifts(styles: Sequence[Style], options: TableOptions) -> list[Style]:
    """The styles with a fitted model's shifts, in place of those that the first rows suggest."""
    fitted = [style._replace(shift=shift) for style, shift in zip(styles, options.shifts, strict=False)]
    return [*fitted, *styles[len(fitted) :]]


def upright(grid: CellGrid) -> CellGrid:
    """A grid with criteria in rows, turned so that they are in columns. Its titles and footnotes stay behind."""
    if (table := turned(grid)) is None:
        raise no_rows()
    return table


def settle(grid: CellGrid, layout: Layout, options: TableOptions, reading: Reading) -> Plan:
    """The plan for a grid."""
    rows = grid.rows
    width = max(map(len, rows), default=0)
    _report(grid, layout, reading)
    data = (row for row in islice(rows, layout.body, None) if is_data(row, layout.numeric, options))
    head = list(islice(data, sample_rows(width)))
    if not head:
        head = [row for row in rows[layout.body :][:SAMPLE_ROWS] if any(map(text_of, row))]
    if not head:
        raise no_rows()

    fields = None
    if grid.origin == "text" and grid.turned is None:
        width = fields = len(layout.names) or max(len(head[0]), 1 + max(layout.numeric, default=0))

    @cache
    def sample(j: int) -> list[Any]:
        cells = [cell_at(row, j) for row in head]
        if len(rows) - layout.body > len(head) and all(scan(cell) in (BLANK, MISSING) for cell in cells):
            late = (row[j] for row in islice(rows, layout.body, None) if j < len(row) and row[j] != "")
            found = list(islice((cell for cell in late if scan(cell) not in (BLANK, MISSING)), len(head)))
            return found + cells[len(found) :]
        return cells

    judged = list(head)

    def first_cells(j: int, wanted: int) -> list[Any]:
        judged.extend(islice(data, max(0, wanted - len(judged))))
        return sample(j) + [cell_at(row, j) for row in judged[len(head) : wanted]]

    header = _header(grid, layout, width, sample, options, reading)
    questions = questions_in(rows)
    header = header._replace(coded=range(grid.headed) or grid.coded, titles=questions)
    header = numbered_repeats(header, options, reading)
    if lines := [i for i, role in layout.above.items() if role == "header"]:
        header = header._replace(cell_of=lambda j: grid.place(lines[0], j).cell)
    with own_threads(len(rows), width):
        roles = choose_roles(header, sample, options, reading, first_cells)
    styles = settle_styles([sample(j) for j in roles.numeric], options, grid.presumed, reading)
    if len(head) < len(rows) - layout.body <= SEARCHED_ROWS and not (options.zeros or options.missing_values):
        reading.dashed = reading.dashed or any("-" in row for row in islice(rows, layout.body, None))
    directions = {header.names[j]: sign for j, sign in directions_above(rows, layout).items() if j in roles.numeric}
    weights = {header.names[j]: weight for j, weight in weights_above(rows, layout).items() if j in roles.numeric}
    titles = {header.names[j]: questions[j] for j in (*roles.numeric, *roles.carried) if questions.get(j)}
    return Plan(header.names, roles, fitted_shifts(styles, options), directions, fields, weights, titles)


def is_data(row: Row, numeric: Sequence[int], options: TableOptions) -> bool:
    """Whether a row is fit to judge the columns by."""
    if not numeric:
        return any(map(text_of, row))
    name = opening(row)
    summary = vocabulary.summary(name)
    worded = len(numeric) > 1 and all(scan(cell_at(row, j)) in (TEXT, BLANK) for j in numeric)
    if (
        (worded and not options.levels and not any(numbered_answer(text_of(cell)) for cell in row))
        or (summary and summary[1])
        or (name in options.drop_row and (bool(text_of(row[0])) or TEXT in (scan(cell_at(row, j)) for j in numeric)))
    ):
        return False
    return role_of(row, numeric, below=True) is None


def _header(
    grid: CellGrid,
    layout: Layout,
    width: int,
    sample: Callable[[int], list[Any]],
    options: TableOptions,
    reading: Reading,
) -> Header:
    if layout.names:
        names = [cell_at(layout.names, j) for j in range(width)]
        unnamed = {j for j, name in enumerate(names) if vocabulary.is_no_name(name)}
        return Header([name or grid.unnamed(j) for j, name in enumerate(names)], unnamed=unnamed)
    numbered = {j: f"x{k + 1}" for k, j in enumerate(layout.numeric)}
    text = say("No header was found, so the first row is read as data and the columns are called x1, x2 and so on.")
    reading.findings.append(warning("no-header", text))
    return Header([numbered.get(j) or grid.unnamed(j) for j in range(width)], unnamed=range(width))


def _report(grid: CellGrid, layout: Layout, reading: Reading) -> None:
    if reading.outline is not None:
        for i, role in layout.above.items():
            reading.outline.mark([grid.place(i).cell], role)

    def places(*roles: str) -> list[Any]:
        return [grid.place(i).words for i, role in layout.above.items() if role in roles]

    if titles := places("title", "groups"):
        reading.left_out.append(say("{places} (above the header)", places=listed(titles, 4)))
    if layout.rival is not None:
        text = say(
            "Two rows could be the header. The lower one was taken, and {place} was left out. If the lower one is a "
            "row of data, its cells need to be numbers.",
            place=grid.place(layout.rival).words,
        )
        reading.findings.append(warning("two-headers", text))
    if units := places("units", "numbering"):
        reading.left_out.append(say("{places} (units or a second header)", places=listed(units)))
    if weights := places("weights"):
        reading.left_out.append(say("{rows} (weights, for {--scheme:given})", rows=weights))
    if directions := places("directions"):
        reading.details.append(say("directions from {places}", places=directions))


def has_strays(row: Row, plan: Plan) -> list[int]:
    """The columns in which a row has a value where none belongs."""
    beyond = range(len(row) if plan.fields is None else plan.fields, len(row))
    return [j for j in (*plan.roles.vacant, *beyond) if scan(cell_at(row, j)) not in (BLANK, MISSING)]


def parse(grid: CellGrid, body: int, plan: Plan) -> Chunk:
    """Apply a plan to the rows of a grid from `body` on."""
    rows, roles = grid.rows[body:], plan.roles
    columns = list(zip_longest(*rows, fillvalue=""))
    columns += [("",) * len(rows)] * (len(plan.names) - len(columns))
    values = np.empty((len(rows), len(roles.numeric)), order="F")
    odd: set[int] = set()
    for k, (j, style) in enumerate(zip(roles.numeric, plan.styles, strict=True)):
        values[:, k], faults = values_of(columns[j], style)
        odd.update(faults)
    odd.update(doubtful_rows(values))
    for j in (*roles.vacant, *range(plan.fields or len(columns), len(columns))):
        odd.update(i for i, cell in enumerate(columns[j]) if cell != "" and has_strays(rows[i], plan))
    labels = [_label_column(columns[j]) for j in roles.labels]
    places = grid.places()
    batch = Batch(values, 0, lambda: labels, lambda i, k: places.place(body + i, roles.numeric[k] if k >= 0 else None))
    if roles.carried:
        batch = replace(batch, carried=partial(tuple, [_label_column(columns[j]) for j in roles.carried]))
    return Chunk(batch, {i: rows[i] for i in sorted(odd)}, lambda: [_label_column(columns[j]) for j in roles.clues])


def _label_column(cells: Sequence[Any]) -> NDArray[Any]:
    """Labels as text, unless they are a workbook's numbers, which a lookup would not match with text."""
    if all(type(cell) is float or cell == "" for cell in cells) and any(cells):
        return np.array([np.nan if cell == "" else cell for cell in cells])
    return np.array([text_of(cell) for cell in cells], dtype=object)


def doubtful_rows(values: Matrix) -> list[int]:
    """The rows that may be no data although their cells parse: they have no number but perhaps a footnote's year."""
    m, n = values.shape
    if not n:
        return []
    if isinstance(values, Columns):
        missing = np.zeros(m, dtype=np.int32)
        for vector in values.vectors:
            missing += np.isnan(vector)
    else:
        missing = np.isnan(values).sum(axis=1)
    sparse = np.flatnonzero(2 * missing >= n)
    if not len(sparse):
        return []
    cells = floats(values, sparse)
    found: list[int] = sparse[~((cells < YEARS.start) | (cells >= YEARS.stop)).any(axis=1)].tolist()
    return found


def with_declared_gaps(chunk: Chunk, plan: Plan, options: TableOptions) -> Chunk:
    """A chunk in which the user's codes and words for a gap read as "NA" does, also where they fill a whole row."""
    (codes, words), batch, roles = declared(options.missing_values), chunk.batch, plan.roles
    numeric, odd = set(roles.numeric), dict(chunk.odd)
    for i, row in chunk.odd.items() if words else ():
        odd[i] = ["NA" if j in numeric and fold(text_of(cell)) in words else cell for j, cell in enumerate(row)]
    if codes:
        batch = replace(batch, values=blanked(batch.values, codes, plan.shift))
        rows = np.array([i for i in doubtful_rows(batch.values) if i not in odd], dtype=np.intp)
        if len(rows := rows[np.isnan(floats(batch.values, rows)).all(axis=1)]):
            columns = zip((*roles.labels, *roles.carried), (*batch.labels(), *batch.carried()), strict=False)
            texts = {j: label_texts(column[rows]) for j, column in columns}
            for k, i in enumerate(rows.tolist()):
                odd[i] = [texts[j][k] if j in texts else "NA" if j in numeric else "" for j in range(len(plan.names))]
    return Chunk(batch, dict(sorted(odd.items())), chunk.clues) if codes or words else chunk
