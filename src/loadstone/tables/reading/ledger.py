"""What sifting found in some rows, and the judgement of it once the whole table has been seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from loadstone.numerics.arrays import Floats
from loadstone.tables.detect.summaries import (
    Suspect,
    Tally,
    averages_the_rest,
    confirms,
    is_coarse,
    move_as_one,
    nearly_sums_the_rest,
    pooled,
    sums_the_rest,
    tally,
)
from loadstone.tables.reading import account
from loadstone.tables.reading.account import SHOWN, FoundCode
from loadstone.tables.reading.faults import place_in
from loadstone.tables.reading.plan import no_rows
from loadstone.tables.reading.row_names import check_matches
from loadstone.tables.source import Batch, Place, Reading, TableOptions


@dataclass
class Ledger:
    """What sifting found in some consecutive rows.

    Attributes
    ----------
    seen, kept
        How many rows of data there were, and how many of them were delivered.
    parts
        Runs of ordinary rows, and the suspects between them, in order.
    ends, peaks
        The first and the last row that was delivered, and any that outweighed the rest of its chunk.
    aside, counts
        The first rows of each kind that were set aside, and how many there were.
    matched, first_names
        The names in `drop_row` and `keep_row` that were met, and some others to suggest for one that was not.
    namesakes
        How many rows were dropped under each whole name.
    signed
        The columns whose negative numbers may be estimates in brackets.
    dropped
        The ordinary rows that the user dropped, which the table's totals still count.
    sample
        The first rows that were delivered.
    """

    seen: int = 0
    kept: int = 0
    parts: list[Tally | Suspect] = field(default_factory=list)
    ends: list[Suspect] = field(default_factory=list)
    peaks: list[Suspect] = field(default_factory=list)
    aside: dict[str, list[tuple[str, Place]]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    matched: dict[str, None] = field(default_factory=dict)
    first_names: list[str] = field(default_factory=list)
    namesakes: Counter[str] = field(default_factory=Counter)
    directions: dict[str, int] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    codes: list[FoundCode] = field(default_factory=list)
    signed: Sequence[str] = ()
    dropped: Tally | None = None
    sample: Floats | None = None
    columns: Sequence[str] = ()

    def set_aside(self, kind: str, batch: Batch, rows: Sequence[int], name: str | None = None) -> None:
        shown = self.aside.get(kind, [])
        repeated = kind in ("group", "summary") and name and any(name == called for called, _ in shown)
        for i in () if repeated else rows[: max(0, SHOWN - len(shown))]:
            called = batch.names(np.array([i]))[0] if name is None else name
            self.aside.setdefault(kind, []).append((called, place_in(batch, i)))
        self.counts[kind] += len(rows)

    def merge(self, other: Ledger) -> Ledger:
        def moved(row: Suspect) -> Suspect:
            return row if row.position is None else row._replace(position=row.position + self.kept)

        parts = self.parts + [moved(part) if isinstance(part, Suspect) else part for part in other.parts]
        joint = len(self.parts)
        if 0 < joint < len(parts) and isinstance(a := parts[joint - 1], Tally) and isinstance(b := parts[joint], Tally):
            parts[joint - 1 : joint + 1] = [a.merge(b)]
        ends = self.ends + [moved(row) for row in other.ends]
        kinds = {**self.aside, **other.aside}
        known = {entry[:2] for entry in self.codes}
        return Ledger(
            seen=self.seen + other.seen,
            kept=self.kept + other.kept,
            parts=parts,
            ends=ends[:1] + ends[1:][-1:],
            peaks=(self.peaks + [moved(row) for row in other.peaks])[-SHOWN:],
            aside={kind: (self.aside.get(kind, []) + other.aside.get(kind, []))[:SHOWN] for kind in kinds},
            counts=self.counts + other.counts,
            matched=self.matched | other.matched,
            first_names=self.first_names or other.first_names,
            namesakes=self.namesakes + other.namesakes,
            directions=self.directions | other.directions,
            weights=self.weights | other.weights,
            codes=self.codes + [entry for entry in other.codes if entry[:2] not in known],
            signed=list(dict.fromkeys([*self.signed, *other.signed])),
            dropped=pooled([part for part in (self.dropped, other.dropped) if part]),
            sample=other.sample if self.sample is None else self.sample,
            columns=self.columns or other.columns,
        )


def by_name(names: Sequence[str], row: Floats) -> dict[str, float]:
    return {name: value for name, value in zip(names, row.tolist(), strict=True) if value == value}


def _summaries(ledger: Ledger, reading: Reading) -> tuple[list[Suspect], list[Suspect]]:
    """The suspects that the arithmetic confirms, and those that the user must be asked about."""
    parts = list(ledger.parts)
    found, doubted = [], []
    whole = None

    def readings(*runs: Tally | None) -> list[Tally]:
        """Some runs of rows as they are, and with the dropped rows put back."""
        present = [run for run in runs if run]
        return present + [run.merge(ledger.dropped) for run in present if ledger.dropped]

    for plain in (False, True):  # a doubtful name that proves ordinary counts towards the plain totals
        whole = pooled([part for part in parts if isinstance(part, Tally)])
        for at, row in enumerate(parts):
            if isinstance(row, Tally) or (row.position is None) != plain:
                continue
            neighbours = [_run(parts, range(at - 1, -1, -1)), _run(parts, range(at + 1, len(parts)))]
            if any(confirms(row, others) for others in readings(whole, *neighbours)):
                found.append(row)
            elif row.position is None:
                doubted.append(row)
            else:
                parts[at] = tally(row.values[None], thorough=True)
                if row.position >= ledger.kept - 3 and row.statistic != "weights":
                    reading.findings.append(account.kept_summary(row))
    taken = {row.position for row in found}
    ends = [row for row in reversed(ledger.ends) if row.position not in taken]
    others = ends + [row for row in ledger.peaks if row.position not in taken]
    sums = [row for row in others if any(sums_the_rest(row, run) for run in readings(whole))]
    means = [row for row in ends if any(averages_the_rest(row, run, ledger.sample) for run in readings(whole))]
    near = [row for row in others if any(nearly_sums_the_rest(row, run) for run in readings(whole))]
    if sums or means:
        row = (sums or means)[0]
        if row.nameless or not (move_as_one(ledger.sample) or (sums and is_coarse(row, ledger.sample))):
            return [*found, row], doubted
        return found, [*doubted, row._replace(doubt="subtotal" if sums else "worked")]
    return found, doubted + [row._replace(doubt="subtotal") for row in near[:1]]


def _run(parts: Sequence[Tally | Suspect], order: range) -> Tally | None:
    """The nearest unbroken run of ordinary rows in one direction, which a subtotal would sum."""
    run: list[Tally] = []
    for part in (parts[at] for at in order):
        if isinstance(part, Tally):
            run.append(part)
        elif run:
            break
    return pooled(run)


def close(ledger: Ledger, options: TableOptions, reading: Reading, recallable: int = 0) -> list[int]:
    """Judge a whole table's ledger, and write it into the reading and into the ledger's weights.

    Returns the positions of the delivered rows that proved to be summaries. One before `recallable` is refused.
    """
    check_matches(options, ledger.matched, ledger.first_names)
    if reading.outline is not None:
        for kind, rows in ledger.aside.items():
            reading.outline.mark([place.cell for _, place in rows], "summary" if kind in ("group", "weights") else kind)
    if not ledger.kept and not ledger.parts:
        raise account.all_dropped() if ledger.counts["dropped"] else no_rows()
    summaries, doubted = _summaries(ledger, reading)
    late = [row._replace(doubt="late") for row in summaries if row.position is not None and row.position < recallable]
    if doubted or late:
        raise account.ask_about_rows(doubted + late)
    if ledger.codes:
        raise account.ask_about_codes(ledger.codes)
    if ledger.signed:
        raise account.ask_about_signs(ledger.signed, ledger.columns)
    if reading.outline is not None:
        reading.outline.mark([row.place.cell for row in summaries], "summary")
    aside, counts = {kind: list(rows) for kind, rows in ledger.aside.items()}, ledger.counts.copy()
    for row in summaries:
        kind = "weights" if row.statistic == "weights" else "summary"
        aside.setdefault(kind, []).append(("" if row.nameless else row.name, row.place))
        counts[kind] += 1
        if kind == "weights":
            ledger.weights |= by_name(ledger.columns, row.values)
    account.write_account(aside, counts, reading)
    for name, times in ledger.namesakes.items():
        if times > 1:
            places = [place for called, place in aside["dropped"] if called == name]
            reading.findings.append(account.namesakes(name, places, times))
    return [row.position for row in summaries if row.position is not None]
