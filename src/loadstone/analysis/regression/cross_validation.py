"""Cross-validation of a regression: every fold is standardised and decomposed afresh."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from loadstone import progress
from loadstone.analysis.fitting.moments import (
    Summary,
    block_moments,
    is_wide,
    summarise_prepared,
    summary_of,
)
from loadstone.analysis.fitting.rows import Gaps
from loadstone.analysis.fitting.sample import Sample
from loadstone.analysis.fitting.units import Units
from loadstone.errors import DataError
from loadstone.locale import say
from loadstone.methods.correlation import DECOMPOSE
from loadstone.methods.regression import CROSS_VALIDATE
from loadstone.numerics.arrays import Floats, Mask
from loadstone.numerics.moments import Moments, downdate, moments_of, pool, single_rows, stack, together
from loadstone.numerics.regression import FACTORS, fold_of
from loadstone.numerics.threads import spans, thread_map
from loadstone.tables.source import Batch, MemorySource

FOLDS = 10
SMALL = 100
"""Up to this many rows, the default leaves out one row at a time."""
MOST_LEFT_OUT = 20_000
_STACK_CELLS = 2_000_000
_MOST_FOLD_CELLS = 200_000_000
_REFITTED_CELLS = 30_000_000
"""Where small eigenvalues matter, folds are refitted from their rows if that reads no more cells than this."""


Job = Callable[[], tuple[Floats, int]]
"""Gives the `_errors` of some folds."""


class CrossValidation(NamedTuple):
    """The root mean squared error of prediction for q = 1, 2, …, and the number of folds or ``"loo"``."""

    rmse: Floats
    folds: int | str


def summarise_folds(
    sample: Sample, folds: int | str | None, seed: int, units: Units | None
) -> tuple[Summary, list[Moments]]:
    """The moments of the whole and, from the same pass, of each fold. A table with few rows gets no folds here."""
    source, screen = sample.source, sample.screen
    few = isinstance(source, MemorySource) and len(source.batch.values) <= SMALL
    if few or folds == "loo" or is_wide(sample):
        return summarise_prepared(sample), []
    k, codes = int(folds or FOLDS), None if units is None else units.codes
    if k > FOLDS and k * screen.n_criteria**2 > _MOST_FOLD_CELLS:
        raise DataError(
            "too-large", say("So many folds of so many factors would not fit in memory. Lower {--folds}."), "folds"
        )

    def work(batch: Batch, span: slice) -> tuple[list[Any], Gaps]:
        block, gaps = screen.for_fit(batch, span)
        dealt = fold_of(block.positions if codes is None else codes[block.positions], k, seed)
        block = block.only(np.argsort(dealt.astype(np.int16), kind="stable"))  # one sweep, not one for each fold
        ends = np.bincount(dealt, minlength=k).cumsum()[:-1]
        weights = [None] * k if block.weights is None else np.split(block.weights, ends)
        parts = zip(np.split(block.values, ends), weights, strict=True)
        return [[block_moments(screen, batch, *part)] if len(part[0]) else [] for part in parts], gaps

    def merge(first: tuple[list[Any], Gaps], second: tuple[list[Any], Gaps]) -> tuple[list[Any], Gaps]:
        waiting = (own + more for own, more in zip(first[0], second[0], strict=True))
        most = min(30, _STACK_CELLS // (k * screen.n_criteria**2))  # many merge at once as cheaply as two
        return [[together(fold)] if len(fold) > most else fold for fold in waiting], first[1].merge(second[1])

    found, gaps = sample.reduce_spans(work, merge, positions=True, cells=1_600_000)
    parts = [together(fold) for fold in found if fold]
    return summary_of(sample, together(parts) if parts else None, gaps), parts


def cross_validate(
    summary: Summary, parts: list[Moments], folds: int | str | None, seed: int, rank: int, units: Units | None
) -> CrossValidation:
    """The error for each q up to the rank, or as far as the smallest training set allows. No unit is split."""
    sample, whole = summary.sample, summary.moments
    m = int(whole.count)
    local = sample.source.kind != "cluster"
    most_folds = m if units is None else max(units.count_in(summary), 2)
    folds = folds or ("loo" if m <= SMALL else min(FOLDS, most_folds))
    if units and folds != "loo" and int(folds) > most_folds:
        text = say("{--folds} cannot be more than the panel's {k:,} units, since none is split.", k=most_folds)
        raise DataError("too-many-folds", text, "folds")
    if folds != "loo" and int(folds) > m:
        raise DataError("too-many-folds", say("{--folds} cannot be more than the {m:,} rows.", m=m), "folds")
    if folds == "loo" and m > MOST_LEFT_OUT:
        text = say("{--folds:loo} takes at most {most:,} rows. Give a number of folds.", most=MOST_LEFT_OUT)
        raise DataError("too-large", text, "folds")
    cells = m * len(whole.origin) * (most_folds if folds == "loo" else int(folds))
    precise = whole.root is not None and local and cells <= _REFITTED_CELLS
    if folds == "loo" and not local:
        jobs: list[Job] = [functools.partial(_on_workers, summary)]
    elif folds == "loo" or precise or len(parts) < 2:
        jobs = _by_rows(summary, folds, seed, precise or whole.cross is None, units)
    else:
        jobs = _by_moments(parts)
    total, most = np.zeros(rank), rank
    results = thread_map(lambda job: job(), jobs) if m > SMALL else (job() for job in jobs)
    for done, (errors, rows) in enumerate(results, 1):
        total += errors.take(np.arange(rank), mode="clip")  # a fold with fewer components uses all that it has
        most = min(most, rows - 1)
        if len(jobs) > 1:
            progress.advance(say("Cross-validation"), done / len(jobs))
    return CrossValidation(np.sqrt(total[: max(most, 1)] / whole.weight) * whole.scale[-1], folds)


def _errors(train: Moments, test: Moments, scale: float) -> tuple[Floats, int]:
    """The squared errors of one fold or a stack, summed, and the fewest rows that any was trained on."""
    errors = CROSS_VALIDATE(train, DECOMPOSE(train.take(FACTORS), precise=True), test, scale)
    return errors.reshape(-1, errors.shape[-1]).sum(axis=0), int(np.min(train.count))


def _by_moments(parts: list[Moments]) -> list[Job]:
    """A fold's training moments are those of the other folds, merged."""
    folds, k = stack(parts), len(parts)
    scale, others = folds.scale[:, -1].max(), ~np.eye(k, dtype=bool)
    runs = spans(k, _STACK_CELLS // (folds.origin.shape[1] * max(k, folds.origin.shape[1])))

    def errors(run: slice) -> tuple[Floats, int]:
        return _errors(pool(folds, others[run]), folds.at(run), scale)

    return [functools.partial(errors, run) for run in runs]


def _by_rows(summary: Summary, folds: int | str, seed: int, refit: bool, units: Units | None) -> list[Job]:
    """Folds of a table in memory. Single rows are taken out of the moments, unless `refit` is set or that cancels."""
    whole, sample = summary.moments, summary.sample.loaded(say("Leaving out each row"))
    screen = sample.screen
    block = screen.treated(screen.fitted(screen.raw(next(sample.source.batches())))[0])
    values, weights, m = block.values, block.weights, len(block.rows)
    places = block.positions if units is None else units.codes[block.positions]
    dealt = places if folds == "loo" else fold_of(places, int(folds), seed)
    if len(np.unique(dealt)) < 2:
        dealt = np.arange(m)

    def from_rows(fold: int) -> tuple[Floats, int]:
        train, test = (
            moments_of(values[rows], None if weights is None else weights[rows], keep_rows=True)
            for rows in (dealt != fold, dealt == fold)
        )
        return _errors(train, test, whole.scale[-1])

    def from_downdate(run: slice) -> tuple[Floats, int]:
        found, cancelled = _downdated(whole, values[run], block.masses[run])
        return np.sum(found + [from_rows(fold)[0] for fold in dealt[run][cancelled].tolist()], axis=0), m - 1

    if refit or units or folds != "loo":
        return [functools.partial(from_rows, fold) for fold in np.unique(dealt).tolist()]
    return [functools.partial(from_downdate, run) for run in spans(m, _rows_at_once(whole))]


def _rows_at_once(whole: Moments) -> int:
    return max(1, _STACK_CELLS // 8 // len(whole.origin) ** 2)


def _downdated(whole: Moments, rows: Floats, weights: Floats) -> tuple[list[Floats], Mask]:
    """The errors of the rows that can be taken out of the moments, if any, and which of the rows cannot."""
    train, cancelled = downdate(whole, rows, weights)
    if cancelled.all():
        return [], cancelled
    test = single_rows(whole, rows, weights).at(~cancelled)
    return [_errors(train.at(~cancelled), test, whole.scale[-1])[0]], cancelled


def _on_workers(summary: Summary) -> tuple[Floats, int]:
    """Each row is left out where it lies. One that cancels costs a pass of its own."""
    whole, sample = summary.moments._replace(root=None), summary.sample
    screen = sample.screen

    def each(batch: Batch, span: slice) -> list[tuple[list[Floats], list[int]]]:
        block = screen.for_fit(batch, span)[0]
        if not len(block.rows):
            return []
        found, cancelled = _downdated(whole, block.values, block.masses)
        return [(found, block.positions[cancelled].tolist())]

    def apart(position: int) -> Floats:
        def split(batch: Batch, span: slice) -> list[list[Any]]:
            block = screen.for_fit(batch, span)[0]
            sides = (block.only(rows) for rows in (block.positions != position, block.positions == position))
            return [[block_moments(screen, batch, side.values, side.weights) for side in sides]]

        sides = zip(*sample.reduce_spans(split, operator.add, positions=True), strict=True)
        train, test = (together([part for part in side if part is not None]) for side in sides)
        return _errors(train, test, whole.scale[-1])[0]

    parts = sample.reduce_spans(each, operator.add, positions=True, cells=_rows_at_once(whole) * len(whole.origin))
    errors = [own for found, cancelled in parts for own in (*found, *map(apart, cancelled))]
    return np.sum(errors, axis=0), int(whole.count) - 1
