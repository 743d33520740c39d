"""Sift parsed rows: set aside those that are no alternatives, and account for each of them.

`sift` needs nothing but one chunk, and its ledgers merge. So a table in memory, a streamed file and the partitions
on a cluster all go through the same rules.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from loadstone.locale import Flag
from loadstone.numerics.arrays import Columns, Floats, Matrix, floats, select
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import text_of
from loadstone.tables.detect.missing_codes import suspect_codes
from loadstone.tables.detect.row_roles import directions_in, opening, roles_below
from loadstone.tables.detect.rows import NamedSummary, named_summaries, verdicts
from loadstone.tables.detect.signs import mirrored
from loadstone.tables.detect.summaries import (
    Suspect,
    Tally,
    pooled,
    tally,
)
from loadstone.tables.detect.verdicts import Verdict
from loadstone.tables.grid import Row, cell_at
from loadstone.tables.names import fold, is_none, resolve
from loadstone.tables.reading import account
from loadstone.tables.reading.account import SHOWN, FoundCode
from loadstone.tables.reading.faults import place_in, refuse_faults
from loadstone.tables.reading.ledger import Ledger, by_name, close
from loadstone.tables.reading.plan import Chunk, Plan, vectors_of, with_declared_gaps
from loadstone.tables.reading.row_names import SUGGESTED_NAMES, rows_named, with_exact_names
from loadstone.tables.source import Batch, MemorySource, Reading, TableOptions, label_texts

THOROUGH_CELLS = 100_000
MOST_SUMMARIES = 5000
"""More rows than this in one chunk with a summary's name are a category, and the user is asked."""
_KINDS = {"years": "units", "subtotal": "summary", "worked": "summary", "country": "summary", "stray": "note"}


def without(batch: Batch, gone: Collection[int]) -> Batch:
    """A batch without some rows. Nothing is copied if they lie at its ends."""
    if not gone:
        return batch
    kept = np.delete(np.arange(len(batch.values)), list(gone))
    return batch.take(slice(int(kept[0]), int(kept[-1]) + 1) if len(kept) and kept[-1] - kept[0] < len(kept) else kept)


def _named(batch: Batch, typed: Sequence[str], ledger: Ledger) -> dict[int, str]:
    hits = rows_named(batch, typed)
    if typed:
        ledger.matched.update(dict.fromkeys(hits.values()))
        ledger.first_names = ledger.first_names or batch.names(np.arange(min(len(batch.values), SUGGESTED_NAMES)))
    return hits


def _data_rows(chunk: Chunk, plan: Plan, options: TableOptions, ledger: Ledger) -> tuple[list[int], dict[int, Row]]:
    """The empty rows, notes, units and directions of a chunk, and the odd rows that are left without them."""
    batch, numeric = chunk.batch, sorted(plan.roles.numeric)
    named = bool(chunk.odd and plan.roles.labels)
    chosen = rows_named(batch, options.keep_row) | rows_named(batch, options.drop_row) if named else {}
    gone: list[int] = []
    odd = {}
    for i, row, role in roles_below(chunk.odd, len(batch.values), numeric, plan.roles.labels, top=not batch.start):
        if (
            role is None
            or (i in chosen and any(text_of(cell_at(row, j)) for j in plan.roles.labels))
            or _has_category(row, role, plan)
            or (role in ("bare", "blank") and options.applying)
        ):
            odd[i - len(gone)] = row
            if len(odd) == MOST_SUMMARIES and not options.drop_row:  # spare the rest of a spoilt chunk
                ordinary = {k: cells for k, cells in odd.items() if not vocabulary.summary(opening(cells))}
                refuse_faults(without(batch, gone), ordinary, plan)
            continue
        if role == "directions":
            ledger.directions |= {plan.names[j]: sign for j, sign in directions_in(row, numeric).items()}
        ledger.set_aside("empty" if role == "blank" else role, batch, [i], None if named else opening(row))
        gone.append(i)
    return gone, odd


def _has_category(row: Row, role: str, plan: Plan) -> bool:
    """Whether a row without numbers is data all the same. A footnote may lie in a column of categories."""
    answered = any(text_of(cell_at(row, j)) for j in plan.roles.categorical)
    return answered and (role in ("bare", "blank") or (role == "note" and sum(map(bool, map(text_of, row))) > 1))


def _unanswered(batch: Batch, options: TableOptions, ledger: Ledger, columns: int) -> list[int]:
    """In a table without numbers: the footnotes, and the rows that are empty in its first carried `columns`."""
    rows = np.arange(len(batch.values))
    for column in batch.carried()[:columns]:
        rows = rows[[not text for text in label_texts(column[rows])]] if len(rows) else rows
    named = np.zeros(len(rows), dtype=bool)
    for column in batch.labels():
        named |= np.array(list(map(bool, label_texts(column[rows]))), dtype=bool)
    chosen = rows_named(batch, options.keep_row) | rows_named(batch, options.drop_row) if named.any() else {}
    bare = [] if options.applying else [i for i in rows[named].tolist() if i not in chosen]
    tail = [label_texts(column[-SHOWN:]) for column in batch.carried()[:columns]]
    notes = [
        i
        for i, (first, *rest) in enumerate(zip(*tail, strict=True), len(batch.values) - len(tail[0]))
        if rest and not any(rest) and vocabulary.NOTE.match(fold(first))
    ]
    ledger.set_aside("note", batch, notes)
    ledger.set_aside("bare", batch, bare)
    ledger.set_aside("empty", batch, empty := rows[~named].tolist())
    return sorted(bare + empty + notes)


def _take_out(batch: Batch, plan: Plan, drop: Mapping[int, str], sure: Mapping[int, Verdict], ledger: Ledger) -> None:
    """Enter the rows that the user dropped, and those that the evidence settles."""
    ledger.set_aside("dropped", batch, order := sorted(drop))
    whole = batch.names(np.array(order, dtype=np.intp)) if order else []
    ledger.namesakes.update(name for i, name in zip(order, whole, strict=True) if name == drop[i])
    for i, verdict in sorted(sure.items()):
        nameless = not any(label_texts(column[i : i + 1])[0] for column in batch.labels())
        ledger.set_aside(
            _KINDS.get(verdict.sign, verdict.sign), batch, [i], verdict.label or ("" if nameless else None)
        )
        if verdict.sign in ("directions", "weights"):
            row = by_name(plan.columns, floats(batch.values, np.array([i]))[0])
            if verdict.sign == "weights":
                ledger.weights |= row
            else:
                ledger.directions |= {name: int(sign) for name, sign in row.items()}


def sift(
    chunk: Chunk, plan: Plan, options: TableOptions, seen: int = 0, before: Floats | None = None
) -> tuple[Batch, Ledger]:
    """The rows of a chunk that are data, and the ledger of the others.

    `seen` rows of data came before it, and `before` has some of them.
    """
    ledger, labelled = Ledger(columns=plan.columns), bool(plan.roles.labels)
    batch = replace(chunk.batch, start=seen, naming=plan.naming)
    if plan.roles.numeric:
        chunk = with_declared_gaps(chunk._replace(batch=batch), plan, options)
        batch, (gone, odd) = chunk.batch, _data_rows(chunk, plan, options, ledger)
    else:
        gone, odd = _unanswered(batch, options, ledger, len(plan.roles.categorical)), {}
    clues = without(replace(batch, labels=chunk.clues, naming=()), gone).labels() if plan.roles.clues else ()
    batch = without(batch, gone)
    labels = [*batch.labels(), *clues]
    ledger.seen = len(batch.values)
    if (options.drop_row or options.keep_row) and not labelled:
        batch = replace(batch, labels=lambda: [np.arange(seen + 1, seen + ledger.seen + 1)])
    keep, drop = _named(batch, options.keep_row, ledger), _named(batch, options.drop_row, ledger)
    if not (labelled or options.drop_row):
        batch = replace(batch, labels=tuple)
    if not ledger.seen:
        return batch, ledger
    if not plan.roles.numeric:  # nothing could show a row to be a summary
        _take_out(batch, plan, drop, {}, ledger)
        ledger.kept = ledger.seen - len(drop)
        return without(batch, drop), ledger

    guesses = named_summaries(batch.values, labels)
    if not labelled:
        texts = ((i, opening(row)) for i, row in odd.items())
        guesses |= {i: NamedSummary(text, *guess) for i, text in texts if (guess := vocabulary.summary(text))}
    found = verdicts(batch.values, labels, [i for i, guess in guesses.items() if guess.plain], before)
    if ordinary := sorted(drop.keys() - guesses.keys() - found.keys()):
        ledger.dropped = tally(floats(batch.values, np.array(ordinary)), thorough=True)
    for i in (i for i in drop if i in guesses and guesses[i].statistic == "weights"):
        ledger.weights |= by_name(plan.columns, floats(batch.values, np.array([i]))[0])
    sure = {i: verdict for i, verdict in found.items() if verdict.sure and i not in keep and i not in drop}
    _take_out(batch, plan, drop, sure, ledger)

    out = {*drop, *sure}
    order = sorted(out)

    def left(rows: Mapping[int, Any], kept: Collection[int] = ()) -> dict[int, Any]:
        return {i - bisect(order, i): row for i, row in rows.items() if i not in out and i not in kept}

    found |= {i: _addressed(verdict, batch, i) for i, verdict in found.items() if i not in out}
    batch, guesses, doubts = without(batch, order), left(guesses, keep), left(found, keep)
    held = sorted({*doubts, *(i for i, guess in guesses.items() if guess.plain)})
    refuse_faults(batch, {i: row for i, row in left(odd).items() if not _is_plain(guesses, i)}, plan)
    _enter_parts(batch, held, guesses, doubts, left(keep), ledger)
    batch = without(batch, held)
    if ledger.kept:
        _enter_extremes(batch, plan, options, ledger)
    if options.unsigned:
        batch = replace(batch, values=_unsigned(batch.values, plan, options.unsigned))
    return batch, ledger


def _unsigned(values: Matrix, plan: Plan, typed: Sequence[str]) -> Matrix:
    """A table with the sizes of its numbers in some columns."""
    names = set() if is_none(typed) else set(resolve(typed, plan.names, Flag("unsigned")))
    own = zip(plan.columns, plan.styles, vectors_of(values), strict=True)
    return Columns([np.abs(vector) if name in names and not style.shift else vector for name, style, vector in own])


def _addressed(verdict: Verdict, batch: Batch, i: int) -> Verdict:
    """A verdict under a name that `drop_row` knows: no clue, and for a nameless row its number before any row goes."""
    texts = [label_texts(column[i : i + 1])[0] for column in batch.labels()]
    known = verdict.label in texts if verdict.label else any(texts)
    return verdict if known else verdict._replace(label=batch.names(np.array([i]))[0])


def _is_plain(guesses: Mapping[int, NamedSummary], i: int) -> bool:
    return i in guesses and guesses[i].plain


def _enter_parts(
    batch: Batch,
    held: Sequence[int],
    guesses: Mapping[int, NamedSummary],
    doubts: Mapping[int, Verdict],
    keep: Collection[int],
    ledger: Ledger,
) -> None:
    """Enter the runs of ordinary rows and the suspects between them. The rows in `held` are not delivered."""
    (m, n), is_held = batch.values.shape, set(held)

    def suspect(i: int) -> Suspect:
        at = np.array([i])
        verdict, guess = doubts.get(i), guesses.get(i)
        name = (verdict and verdict.label) or batch.names(at)[0]
        texts = [label_texts(column[at])[0] for column in batch.labels()]
        return Suspect(
            name=guess.label if guess and (guess.label in texts or not texts) else name,
            values=np.full(n, np.nan) if i in keep else np.array(floats(batch.values, at)[0]),
            place=place_in(batch, i),
            position=None if i in is_held else i - bisect(held, i),
            statistic=guess.statistic if guess else None,
            nameless=bool(texts) and not any(texts),
            doubt=verdict.sign if verdict else None,
        )

    if len(held) > MOST_SUMMARIES:
        raise account.ask_about_rows(list(map(suspect, held[:SHOWN])))
    thorough = m * n <= THOROUGH_CELLS * (100 if guesses else 1)
    cuts = sorted({*held, *sorted(guesses.keys() - is_held)[-SHOWN:]})
    for start, stop in zip([-1, *cuts], [*cuts, m], strict=True):
        if stop > start + 1:
            ledger.parts.append(tally(batch.take(slice(start + 1, stop)).values, thorough))
        if stop < m:
            ledger.parts.append(suspect(stop))
    ledger.kept = m - len(held)
    if not ledger.kept:
        return
    ends = (next(i for i in order if i not in is_held) for order in (range(m), reversed(range(m))))
    ledger.ends = [suspect(i) for i in dict.fromkeys(ends)]
    if whole := pooled([part for part in ledger.parts if isinstance(part, Tally)]):
        with np.errstate(all="ignore"):
            outweighs = np.flatnonzero(2.1 * whole.high > whole.total)
        if len(outweighs) > 1:
            column = floats(select(batch.values, [int(outweighs[-1])]))[:, 0]
            peaks = np.flatnonzero(column == whole.high[outweighs[-1]])[:1].tolist()
            ledger.peaks = [suspect(i) for i in peaks if i not in is_held]


def _enter_extremes(batch: Batch, plan: Plan, options: TableOptions, ledger: Ledger) -> None:
    """Enter a sample of the delivered rows, and the numbers among them that may be codes for a missing cell."""
    ledger.sample = np.array(floats(batch.values, slice(SHOWN)))
    whole = pooled([part for part in ledger.parts if isinstance(part, Tally)])
    if whole and not options.missing_values:
        for j, code, rows in suspect_codes(batch.values, whole.low, whole.high):
            places = [place_in(batch, i, j) for i in rows[:SHOWN].tolist()]
            ledger.codes.append(FoundCode(plan.columns[j], code, places))
    if whole and not options.unsigned and (signed := mirrored(batch.values, whole.low)):
        ledger.signed = [plan.columns[j] for j in signed]


def description(plan: Plan, options: TableOptions, reading: Reading) -> dict[str, Any]:
    """The fields that every `Source` takes from its plan. Rows that are dropped by number keep their numbers."""
    labels = tuple([plan.names[j] for j in plan.roles.labels]) or (("row",) if options.drop_row else ())
    directions, columns = dict(plan.directions), plan.columns
    if options.applying:
        columns = (*options.criteria, *columns[len(options.criteria) :])
    return {"columns": columns, "shift": plan.shift, "label_names": labels, "directions": directions,
            "weights": dict(plan.weights), "carried": tuple([plan.names[j] for j in plan.roles.carried]),
            "titles": dict(plan.titles), "reading": reading}  # fmt: skip


def in_memory(chunk: Chunk, plan: Plan, options: TableOptions, reading: Reading) -> MemorySource:
    """The source for a table that is one chunk."""
    if plan.roles.labels:
        options = with_exact_names(options, [chunk.batch], plan.naming)
    batch, ledger = sift(chunk, plan, options)
    batch = without(batch, close(ledger, options, reading))
    plan = plan._replace(
        directions={**plan.directions, **ledger.directions}, weights={**plan.weights, **ledger.weights}
    )
    return MemorySource(batch=batch, **description(plan, options, reading))
