"""Batches become rows that can be used: bad cells are refused, and gaps are treated as the user chose."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loadstone.errors import Cell, DataError
from loadstone.locale import Words, joined, listed, quoted, say, shortened
from loadstone.methods.preparation import DIVIDE, POLICIES, GapPolicy, Stage, Transformed
from loadstone.numerics.arrays import Floats, Ints, Mask, floats, take_rows
from loadstone.numerics.gaps import Filler, fill
from loadstone.tables.reading.faults import MOST_CELLS
from loadstone.tables.source import Batch, Variable, piece_spans

NAMED = 12
_EXAMPLES, _EMPTIEST = 2, 5
"""Of more than `NAMED` missing cells, so many are named, and so many columns are counted."""
LARGEST_ROW_WEIGHT = 1e100


class Gaps(NamedTuple):
    """A tally of rows read, and of missing cells by column. `names` are the first rows that have one.

    `blank` counts the rows that were kept without a value in any criterion.
    """

    rows: int
    cells: Ints | int = 0
    holed: int = 0
    dropped: int = 0
    names: tuple[str, ...] = ()
    weightless: int = 0
    blank: int = 0

    def merge(self, other: Gaps) -> Gaps:
        merged = Gaps._make(own + theirs for own, theirs in zip(self, other, strict=True))  # type: ignore[operator]
        return merged._replace(names=merged.names[:NAMED])


class RowBlock(NamedTuple):
    """Some rows of a batch: where they are in it, their cells and their row weights."""

    batch: Batch
    rows: Ints
    values: Floats
    weights: Floats | None

    @property
    def positions(self) -> Ints:
        """The rows' places in the whole table, from 0."""
        return self.batch.start + self.rows

    @property
    def masses(self) -> Floats:
        """The row weights, or ones if there are none."""
        return np.ones(len(self.rows)) if self.weights is None else self.weights

    def names(self, some: Ints | slice = slice(None)) -> list[str]:
        return self.batch.names(self.rows[some])

    def only(self, keep: Mask | Ints) -> RowBlock:
        if keep.dtype == bool and keep.all():
            return self
        some = np.flatnonzero(keep) if keep.dtype == bool else keep.astype(np.intp, copy=False)
        weights = None if self.weights is None else self.weights[some]
        return RowBlock(self.batch, self.rows[some], take_rows(self.values, some), weights)

    def complete(self) -> RowBlock:
        """The rows that have no gap."""
        return self.only(~_holed(self.values))


def _holed(values: Floats) -> Mask:
    """Which rows have a cell that is not finite. One product finds them faster than a test of each cell."""
    with np.errstate(all="ignore"):
        holed: Mask = ~np.isfinite(values @ np.full(values.shape[1], 2.0**-40))
    return holed


class Screen(NamedTuple):
    """How a source's columns become criteria, a response and row weights. It travels to a cluster's workers.

    Attributes
    ----------
    columns
        The criteria, then the response if there is one.
    response, weights
        The source's column that holds each, or a vector with a number for each row of the table.
    correction
        Added to the criteria, where a saved model and the source shifted large integers differently.
    counts
        How often each row of the table occurs, in a resample.
    weight_shift
        What the source took from its column of row weights.
    denominators
        For each criterion that is divided: its place, and the source's column and shift of the divisor.
    transforms, winsorise
        The preparation that was asked for. `filler` and `stages` are what fitting it gave.
    partial
        Whether a row that keeps a gap can be scored.
    variables
        The categorical columns. A gap in one is reported once, and not for each of its dummies.
    needs_pairs
        Whether every pair of criteria must have a correlation. It need not where the weights come from none.
    dashed
        Whether some of the missing cells hold a dash.
    """

    columns: tuple[str, ...]
    n_criteria: int
    policy: GapPolicy | None = None
    response: int | Floats | None = None
    weights: int | Floats | None = None
    filler: Filler | None = None
    correction: Floats | None = None
    counts: Ints | None = None
    weight_shift: float = 0.0
    denominators: tuple[tuple[int, int, float], ...] = ()
    transforms: tuple[Transformed, ...] = ()
    winsorise: bool = False
    stages: tuple[Stage, ...] = ()
    partial: bool = False
    needs_pairs: bool = True
    variables: tuple[Variable, ...] = ()
    dashed: bool = False

    def reported(self) -> tuple[list[str], Mask]:
        """What each column is called where its gaps are reported, and whether they are."""
        names, counted = list(self.columns), np.ones(len(self.columns), dtype=bool)
        for variable in self.variables:
            counted[variable.columns] = False
            names[variable.start], counted[variable.start] = variable.name, True
        return names, counted

    @property
    def changes_cells(self) -> bool:
        """Whether any preparation but the filling of gaps was asked for."""
        return bool(self.denominators or self.transforms or self.winsorise or self.stages)

    @property
    def needs_positions(self) -> bool:
        return isinstance(self.response, np.ndarray) or isinstance(self.weights, np.ndarray)

    def raw(self, batch: Batch, rows: slice | Ints = slice(None)) -> RowBlock:
        """Some rows as they are, but for any denominators. Only their row weights are checked."""
        index = np.arange(*rows.indices(len(batch.values))) if isinstance(rows, slice) else rows
        if self.counts is not None:
            rows = index = np.repeat(index, self.counts[batch.start + index])
        cells = floats(batch.values, rows)
        values = cells[:, : self.n_criteria + isinstance(self.response, int)]
        if self.correction is not None:
            values = values + np.pad(self.correction, (0, values.shape[1] - self.n_criteria))
        if self.denominators:
            values = self._divided(np.array(values), cells, batch, index)
        if isinstance(self.response, np.ndarray):
            values = np.concatenate([values, _part(self.response, batch)[rows, None]], axis=1)
        weights = cells[:, self.weights] + self.weight_shift if isinstance(self.weights, int) else self.weights
        if weights is not None:
            weights = weights if isinstance(self.weights, int) else _part(weights, batch)[rows]
            check_row_weights(weights, batch, index, self.weights if isinstance(self.weights, int) else None)
        return RowBlock(batch, index, values, weights)

    def _divided(self, values: Floats, cells: Floats, batch: Batch, rows: Ints) -> Floats:
        for j, column, shift in self.denominators:
            divisors = cells[:, column] + shift
            if (bad := rows[(divisors <= 0) | np.isinf(divisors)]).size:
                text = say(
                    'The denominator of "{name}" must be above 0, and is not in these rows: {rows}. Correct them, or '
                    "leave them empty.",
                    name=self.columns[j],
                    rows=quoted(batch.names(bad[:NAMED]), NAMED, len(bad)),
                )
                raise DataError("bad-denominator", text)
            values[:, j] = DIVIDE(values[:, j], divisors)
        return values

    def treated(self, block: RowBlock) -> RowBlock:
        """The same rows with their gaps filled, if the policy fills, and then staged. Gaps that stay are NaN."""
        holed, n = _holed(block.values), self.n_criteria
        if holed.any() and (self.policy is None or np.isinf(block.values[holed]).any()):
            raise self.refusal(block.batch)
        if not self.stages and (self.filler is None or not holed.any()):
            return block
        values = np.array(block.values)
        if self.filler is not None and holed.any():
            some = slice(None) if 2 * np.count_nonzero(holed) > len(holed) else holed  # gathering most rows costs more
            values[some, :n] = fill(values[some, :n], self.filler)
        for stage in self.stages:
            stage.apply(values[:, :n])
            if isinstance(stage, Transformed) and np.isinf(values[:, stage.columns]).any():
                rows, columns = np.nonzero(np.isinf(values))
                where, cells = self._named(
                    block.batch, list(zip(block.rows[rows[:NAMED]].tolist(), columns.tolist(), strict=False))
                )
                text = say(
                    "The transform {transform} takes only values that are {domain}, unlike {cells}. Correct them, or "
                    "choose another transform.",
                    transform=stage.transform.key,
                    domain=stage.transform.domain,
                    cells=listed(where, NAMED, len(rows)),
                )
                raise DataError("bad-transform", text, "log", cells=cells)
        return block._replace(values=values)

    def scorable(self, block: RowBlock) -> RowBlock:
        """Those of some rows that can be scored, treated."""
        block = self.treated(block)
        return block.only(np.flatnonzero(~np.isnan(block.values).all(axis=1))) if self.partial else block.complete()

    def for_fit(self, batch: Batch, rows: slice | Ints = slice(None)) -> tuple[RowBlock, Gaps]:
        """`fitted`, and treated. Without any preparation, bad cells are left for the sums to show."""
        block, gaps = self.fitted(self.raw(batch, rows))
        return self.treated(block) if self.filler or self.stages else block, gaps

    def cells(self, batch: Batch) -> Floats:
        """The criteria of every row of a small batch, treated."""
        return self.treated(self.raw(batch)).values[:, : self.n_criteria]

    def fitted(self, block: RowBlock) -> tuple[RowBlock, Gaps]:
        """The rows that enter the fit, with any gaps that the policy keeps, and a tally of them all."""
        if self.policy is None and block.weights is None:
            return block, Gaps(len(block.rows))
        gaps, keep = Gaps(len(block.rows)), np.ones(len(block.rows), dtype=bool)
        if self.policy is not None and (holed := np.flatnonzero(_holed(block.values))).size:
            cells = block.values[holed]
            if np.isinf(cells).any():
                raise self.refusal(block.batch)
            absent = np.isnan(cells)
            keep[holed] = False if self.policy.drops else ~absent[:, self.n_criteria :].any(axis=1)
            names = tuple(block.names(holed[:NAMED])) if self.counts is None else ()
            blank = int((absent[:, : self.n_criteria].all(axis=1) & keep[holed]).sum())
            gaps = Gaps(gaps.rows, absent.sum(axis=0), len(holed), int((~keep).sum()), names, 0, blank)
        if block.weights is not None and not block.weights.all():
            gaps = gaps._replace(weightless=int((keep & (block.weights == 0)).sum()))
            keep &= block.weights > 0
        return block.only(keep), gaps

    def refusal(self, batch: Batch) -> DataError:
        """The error that names a batch's infinite cells or, if it has none, its missing ones."""
        text: Words
        where, found, cells = self._find(batch, infinite=True)
        if found.holed:
            text = say(
                "Infinite values cannot be analysed: {cells}. Correct them, or leave them empty.",
                cells=listed(where, NAMED, int(np.sum(found.cells))),
            )
            return DataError("infinite-cells", text, cells=cells)
        where, found, cells = self._find(batch, infinite=False)
        text = say("Some cells are missing: {cells}.", cells=where)
        if (total := int(np.sum(found.cells))) > NAMED:
            text = say(
                "{total:,} cells are missing, in {columns}. The first are {cells}. Of the {all:,} rows that were "
                "checked, dropping those with gaps would leave {complete:,}.",
                total=total,
                columns=self.emptiest(found),
                cells=where[:_EXAMPLES],
                all=found.rows,
                complete=found.rows - found.holed,
            )
        choices = [policy for policy in POLICIES.values() if not policy.keeps_gaps or self.response is None]
        remedy = say(
            "Fill them in, or choose with {--missing}: {choices}.", choices=joined(map(_explained, choices), ", ")
        )
        text = joined([text, *self.on_dashes(), remedy])
        return DataError("missing-cells", text, "missing", [own.key for own in choices], cells)

    def on_dashes(self) -> list[Words]:
        """Many statistical offices write a dash for "none", where others mean "unknown"."""
        return [say('If a dash stands for zero, say so with {--zeros} "-".')] if self.dashed else []

    def emptiest(self, gaps: Gaps) -> list[Words]:
        """The columns that have gaps, each with its count, from the most down."""
        names, counted = self.reported()
        cells = gaps.cells * counted
        most = np.argsort(-cells, kind="stable")[: np.count_nonzero(cells)]
        each = (say('"{name}" ({n:,})', name=shortened(names[j]), n=int(cells[j])) for j in most[:_EMPTIEST])
        return listed(each, total=len(most))

    def _find(self, batch: Batch, infinite: bool) -> tuple[list[Words], Gaps, list[Cell]]:
        found: list[tuple[int, int]] = []
        tally = Gaps(0)
        for span in piece_spans(batch):
            block = self.raw(batch, span)
            bad = (np.isinf(block.values) if infinite else np.isnan(block.values)) & self.reported()[1]
            rows, columns = np.nonzero(bad)
            found += zip(block.rows[rows[:MOST_CELLS]].tolist(), columns[:MOST_CELLS].tolist(), strict=True)
            tally = tally.merge(Gaps(len(bad), bad.sum(axis=0), int(bad.any(axis=1).sum())))
        where, cells = self._named(batch, found[:MOST_CELLS])
        return where, tally, cells

    def _named(self, batch: Batch, found: list[tuple[int, int]]) -> tuple[list[Words], list[Cell]]:
        names = batch.names(np.array([row for row, _ in found], dtype=np.intp))
        where: list[Words] = []
        cells = []
        for name, (row, column) in zip(names, found, strict=True):
            words = say('"{column}" in row "{row}"', column=shortened(self.reported()[0][column]), row=shortened(name))
            if batch.locate and column < self.n_criteria + isinstance(self.response, int):
                place = batch.locate(row, column)
                words = say("{cell} ({place})", cell=words, place=place.words)
                cells += [place.cell] if place.cell else []
            where.append(words)
        return where, cells


def _explained(policy: GapPolicy) -> Words:
    return joined([f"{policy.key} (", policy.remedy, ")"], "")


def check_row_weights(weights: Floats, batch: Batch, rows: Ints, column: int | None) -> None:
    """Refuse row weights that are negative, missing or beyond all use. They may be a `column` of the batch."""
    if len(weights) and not (weights.min() >= 0 and weights.max() <= LARGEST_ROW_WEIGHT):
        bad = rows[~((weights >= 0) & (weights <= LARGEST_ROW_WEIGHT))]
        text = say(
            "Row weights cannot be negative, missing or infinite, as they are in these rows: {rows}. Correct them, "
            "or give 0 to a row that should not count.",
            rows=quoted(batch.names(bad[:NAMED]), NAMED, len(bad)),
        )
        places = [batch.locate(i, column) for i in bad[:MOST_CELLS].tolist() if batch.locate and column is not None]
        raise DataError("bad-row-weights", text, cells=[place.cell for place in places if place.cell])


def _part(vector: Floats, batch: Batch) -> Floats:
    part = vector[batch.start : batch.start + len(batch.values)]
    if len(part) < len(batch.values):
        raise wrong_length(len(vector))
    return part


def wrong_length(length: int) -> DataError:
    text = say(
        "The vector given has {length:,} values, which is not the table's number of rows. Give one for each row, "
        "or name a column.",
        length=length,
    )
    return DataError("wrong-length", text)
