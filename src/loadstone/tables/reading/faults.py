"""The errors for cells that give no number."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from loadstone.errors import Cell, DataError
from loadstone.locale import Words, count, joined, quoted, say, shortened
from loadstone.tables.detect.cells import text_of
from loadstone.tables.detect.scales import is_no_answer
from loadstone.tables.detect.styles import Fault, value_of
from loadstone.tables.detect.vocabulary import direction
from loadstone.tables.grid import Row, cell_at
from loadstone.tables.names import abridged, fold
from loadstone.tables.reading.plan import Plan, has_strays
from loadstone.tables.source import Batch, Place, label_texts

MOST_CELLS = 200
"""An error lists the coordinates of at most so many cells."""
LONGEST_MARK, FEWEST_MARKS = 3, 5
"""So short a text in so many cells may be a publisher's mark for a withheld value."""
_noted: ContextVar[list[DataError] | None] = ContextVar("noted", default=None)


def place_in(batch: Batch, row: int, column: int = -1) -> Place:
    """The place of a cell, or of a whole row, also in a table that is no file."""
    return batch.locate(row, column) if batch.locate else Place(say("row {row}", row=str(batch.start + row + 1)))


def faults_in(row: Row, plan: Plan) -> list[tuple[int, Fault]]:
    """The numeric columns in which a row's cell gives no number, and why."""
    values = (value_of(cell_at(row, j), style) for j, style in zip(plan.roles.numeric, plan.styles, strict=True))
    return [(k, value) for k, value in enumerate(values) if isinstance(value, Fault)]


@contextmanager
def noting_faults() -> Iterator[list[DataError]]:
    """Let faults that no option settles pass as gaps in this thread, and keep the error for the first."""
    noted: list[DataError] = []
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def refuse_faults(batch: Batch, rows: Mapping[int, Row], plan: Plan) -> None:
    """Raise for the first fault in some rows of a batch, if they have one."""
    try:
        _raise_first(batch, rows, plan)
    except DataError as error:
        if (noted := _noted.get()) is None or error.option == "decimal":
            raise
        noted[:] = noted or [error]


def _raise_first(batch: Batch, rows: Mapping[int, Row], plan: Plan) -> None:
    found: list[tuple[int, int, Fault]] = []
    for i, row in rows.items():
        faults = faults_in(row, plan)
        if not found:
            _check_shape(batch, i, row, plan)
            _check_directions(batch, i, {k: text_of(cell_at(row, plan.roles.numeric[k])) for k, _ in faults}, plan)
        found += [(i, k, fault) for k, fault in faults]
        if len(found) > MOST_CELLS:
            break
    if not found:
        return
    i, k, fault = found[0]
    j = plan.roles.numeric[k]
    place = place_in(batch, i, k).words
    where: Words = say('Column "{column}", {place}', column=plan.names[j], place=place)
    if plan.roles.labels:
        name = shortened(batch.names(np.array([i]))[0])
        where = say('Column "{column}", row "{row}" ({place})', column=plan.names[j], row=name, place=place)
    cell = text_of(cell_at(rows[i], j))[:80]
    cells = [at for i, k, _ in found[:MOST_CELLS] if (at := place_in(batch, i, k).cell)]
    if fault is Fault.AMBIGUOUS:
        text = say(
            '{where}: "{cell}" may hold a decimal mark or a thousands mark, and no other cell settles which. '
            'Name the decimal mark with {--decimal} "." or {--decimal} ",".',
            where=where,
            cell=cell,
        )
        raise DataError("ambiguous-decimal", text, "decimal", (".", ","), cells)
    if fault is Fault.TRUTH:
        text = say(
            '{where}: "{cell}" stands among numbers other than 0 and 1. If it marks a missing value, say so with '
            '{--missing-values} "{cell}". Otherwise write the number.',
            where=where,
            cell=cell,
        )
        raise DataError("bad-cell", text, "missing_values", [cell], cells)
    if fault is Fault.MARK:
        text = say(
            '{where}: "{cell}" is no number when the decimal mark is "{mark}". Correct the cell, or name the other '
            "mark with {--decimal}.",
            where=where,
            cell=cell,
            mark=plan.styles[k].mark,
        )
    elif fault is Fault.LEVEL:
        text = say(
            '{where}: "{cell}" is not among the answers in {--levels}. Add it there, or name it in {--missing-values}.',
            where=where,
            cell=cell,
        )
    elif fault is Fault.UNIT:
        text = say(
            '{where}: "{cell}" is not in the same unit as the rest of the column. Write every cell of it alike.',
            where=where,
            cell=cell,
        )
    else:
        text = say(
            '{where}: "{cell}" is not a number. Correct the cell, or empty it if the value is missing. If the column '
            "is no criterion, name it in {--exclude} or {--label}.",
            where=where,
            cell=cell,
        )
    cells_at_fault = Counter(row for row, _, fault in found if fault is Fault.UNIT)
    if fault is Fault.UNIT and sum(2 * n > max(len(plan.styles), 2) for n in cells_at_fault.values()) > 1:
        advice = say("If each row is a criterion with a unit of its own, read the table with {--transpose}.")
        raise DataError("bad-cell", joined([text, advice]), "transpose", cells=cells)
    own = [value_of(cell_at(rows[i], j), style) for j, style in zip(plan.roles.numeric, plan.styles, strict=True)]
    worded = {text_of(cell_at(rows[i], plan.roles.numeric[k])) for row, k, _ in found if row == i}
    faulty = [isinstance(value, Fault) for value in own]
    if len(own) > 1 and (all(faulty) or (len(worded) > 2 and all(isinstance(v, Fault) or v != v for v in own))):
        name = _short_name(batch, i)
        advice = say(
            'No cell of that row fits. If it is no alternative, leave it out with {--drop-row} "{name}".', name=name
        )
        raise DataError("bad-cell", joined([text, advice]), "drop_row", [name], cells)
    texts = [text_of(cell_at(rows[row], plan.roles.numeric[k])) for row, k, _ in found]
    if fault is Fault.LEVEL and is_no_answer(cell):
        raise DataError(
            "bad-cell", text, "missing_values", [",".join(dict.fromkeys(filter(is_no_answer, texts)))], cells
        )
    columns = dict.fromkeys(plan.names[plan.roles.numeric[k]] for _, k, _ in found)
    if fault is Fault.TEXT and cell in (gaps := _marks_of_gaps(texts)):
        marks = ",".join(gaps)
        advice = say(
            'If such words mark missing values, say so with {--missing-values} "{marks}". If they mean 0, name them '
            "in {--zeros}.",
            marks=marks,
        )
        raise DataError("bad-cell", joined([text, advice]), "missing_values", [marks], cells)
    others = min(len(found) - 1, MOST_CELLS)
    more: Words = count("At least {n} more cell is at fault.", "At least {n} more cells are at fault.", others)
    if len(columns) > 1:
        more = joined([more, say("They lie in the columns {names}.", names=quoted(columns))])
    raise DataError("bad-cell", joined([text, more]) if others else text, cells=cells)


def _short_name(batch: Batch, i: int) -> str:
    """What to call a row in `drop_row`: its name, or its first label if the name is too long to type."""
    name, labels = batch.names(np.array([i]))[0], (label_texts(column[i : i + 1])[0] for column in batch.labels())
    return name if shortened(name) == name else next(filter(None, labels))


def _marks_of_gaps(texts: Sequence[str]) -> list[str]:
    """Those of the texts at fault that may mark gaps: "No answer", or a word that recurs."""
    times = Counter(text for text in texts if not any(letter.isdigit() or letter == "," for letter in text))
    short = [text for text in times if len(text) <= LONGEST_MARK and text.isalpha()]
    recurring = any(times[text] >= FEWEST_MARKS for text in short)
    alone = len(times) == 1 and times.total() >= max(FEWEST_MARKS, len(texts))
    return [text for text in times if alone or is_no_answer(text) or (recurring and text in short)]


def _check_directions(batch: Batch, i: int, texts: Mapping[int, str], plan: Plan) -> None:
    """In a row of directions with a slip, blame the slip and not the first word. `texts` are its cells at fault."""
    slips = [k for k, text in texts.items() if not direction(text)]
    if not slips or len(texts) <= 2 * len(slips):
        return
    place = place_in(batch, i, slips[0])
    text = say(
        'Column "{column}", {place}: "{cell}" stands in a row of directions, but is none. Write min or max.',
        column=plan.names[plan.roles.numeric[slips[0]]],
        place=place.words,
        cell=texts[slips[0]][:80],
    )
    raise DataError("bad-cell", text, cells=[place.cell] if place.cell else [])


def _check_shape(batch: Batch, i: int, row: Row, plan: Plan) -> None:
    place = place_in(batch, i)
    if all(fold(text_of(cell_at(row, j))) == fold(plan.names[j]) for j in plan.roles.numeric):
        text = say(
            "The header appears again at {place}, so a second table seems to start there. Keep one table in the file "
            "or sheet. If the rows belong together, delete that header or name it in {--drop-row}.",
            place=place.words,
        )
        raise DataError("second-table", text, "drop_row", [_short_name(batch, i)], [place.cell] if place.cell else [])
    if not (strays := has_strays(row, plan)):
        return
    j = strays[0]
    cells = [Cell(place.cell.row, j)] if place.cell else []
    if j < len(plan.names):
        vacant = [plan.names[k] for k in plan.roles.vacant]
        text = count(
            'Column "{column}" is empty at the top of the table, but holds "{cell}" at {place}. Leave it out with '
            '{--exclude} "{vacant}", or analyse it with {--criteria} "{all}".',
            'Column "{column}" is empty at the top of the table, but holds "{cell}" at {place}. Leave out all {n:,} '
            'columns that start empty with {--exclude} "{vacant}", or analyse them with {--criteria} "{all}".',
            len(vacant),
            column=plan.names[j],
            cell=text_of(row[j])[:80],
            place=place.words,
            vacant=abridged(vacant, plan.names),
            all=abridged([plan.names[k] for k in sorted(plan.roles.numeric + plan.roles.vacant)], plan.names),
        )
        raise DataError("late-column", text, cells=cells)
    text = say(
        "There are {found:,} fields at {place}, but the header has {expected:,}. Put quotation marks around a cell "
        "that holds the separator, or check {--separator}.",
        found=len(row),
        place=place.words,
        expected=len(plan.names),
    )
    if plan.roles.labels:
        name = batch.names(np.array([i]))[0]
        advice = say(
            'If a field is one too many, delete it, or leave the row out with {--drop-row} "{name}".', name=name
        )
        raise DataError("ragged-row", joined([text, advice]), "drop_row", [name], cells)
    raise DataError("ragged-row", text, cells=cells)
