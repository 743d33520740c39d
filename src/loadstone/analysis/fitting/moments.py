"""The pass over the rows that gives their moments, under each policy for missing cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.fitting.categories import not_implied, variable_codes
from loadstone.analysis.fitting.rows import Gaps, RowBlock, Screen, check_row_weights, wrong_length
from loadstone.analysis.fitting.sample import Sample, needs_rows
from loadstone.errors import DataError
from loadstone.findings import Finding, note, warning
from loadstone.locale import Flag, Words, count, joined, quoted, say, shortened
from loadstone.methods import correlation as steps
from loadstone.methods.correlation import ESTIMATORS, Correlated, Estimator
from loadstone.methods.ordinal import latent_findings
from loadstone.methods.preparation import WINSORISE, Winsorised
from loadstone.numerics.arrays import Floats, Ints, Matrix, diagonal, floats, select
from loadstone.numerics.gaps import MOST_ITERATIONS, Filler, PairMoments, pair_moments
from loadstone.numerics.moments import Moments, NotFiniteError
from loadstone.numerics.polychoric import Latent
from loadstone.tables.source import PIECE_CELLS, Batch, MemorySource

MOST_PAIRWISE = 2000
MUCH_FILLED = 1 / 3
PEARSON, PAIRWISE = ESTIMATORS["pearson"], ESTIMATORS["pairwise"]


class Summary(NamedTuple):
    """The moments of a sample's columns, and the sample with its preparation fitted.

    `m` is the number of rows that tests may count on, and `least` is R's least eigenvalue if it had to be repaired.
    """

    sample: Sample
    moments: Moments
    gaps: Gaps
    m: float
    findings: tuple[Finding, ...] = ()
    estimator: Estimator = PEARSON
    least: float = 0.0
    latent: Latent | None = None


Tally = tuple[Any, Gaps]


def merge_tallies(first: Tally, second: Tally) -> Tally:
    """Merge two pairs of moments and gaps. A part with no rows has None for its moments."""
    moments = second[0] if first[0] is None else first[0] if second[0] is None else first[0].merge(second[0])
    return moments, first[1].merge(second[1])


def block_moments(screen: Screen, batch: Batch, values: Matrix, weights: Floats | None, wide: bool = False) -> Any:
    """The moments of some rows of a batch, or None if there are none."""
    if not len(values):
        return None
    try:
        return (steps.MOMENTS if weights is None else steps.WEIGHTED_MOMENTS)(values, weights, wide)
    except NotFiniteError:
        raise screen.refusal(batch) from None


def tally(screen: Screen, batch: Batch, rows: slice | Ints, wide: bool = False) -> Tally:
    """The moments and gaps of some rows of a batch."""
    block, gaps = screen.for_fit(batch, rows)
    return block_moments(screen, batch, block.values, block.weights, wide), gaps


def is_wide(sample: Sample) -> bool:
    """Whether the table is in memory and has no more rows than criteria."""
    return isinstance(sample.source, MemorySource) and len(sample.source.batch.values) <= sample.screen.n_criteria


def summarise(sample: Sample, estimator: Estimator = PEARSON) -> Summary:
    """Fit the preparation and estimate the correlations, in one pass unless either needs more."""
    if estimator.correlate:
        if estimator.takes_gaps and sample.screen.n_criteria > MOST_PAIRWISE:
            text = say("{option} takes at most {most:,} criteria.", option=Flag(estimator.key), most=MOST_PAIRWISE)
            raise DataError("too-large", text)
        stays = estimator.merged and sample.source.kind == "cluster"
        return _correlated(summarise(sample if stays else sample.loaded(Flag(estimator.key))), estimator)
    screen, wide = sample.screen, is_wide(sample)
    policy = screen.policy
    plain = policy is None and screen.response is None and screen.counts is None
    if plain and not (wide or screen.changes_cells or screen.needs_positions):
        return summary_of(sample, *sample.source.reduce(lambda batch: _whole_batch(screen, batch), merge_tallies))
    if policy and policy.by_means and not (wide or screen.transforms or screen.winsorise):
        pairs, gaps = _pairs(sample)
        filled = pairs.mean_filled()
        return summary_of(sample.screened(filler=Filler(filled.means[: screen.n_criteria])), filled, gaps)
    return summarise_prepared(prepared(sample))


def summarise_prepared(sample: Sample) -> Summary:
    """The moments of a sample whose preparation has been fitted."""
    screen, wide, policy = sample.screen, is_wide(sample), sample.screen.policy
    if policy and policy.keeps_gaps and not (wide and np.isfinite(screen.cells(next(sample.source.batches()))).all()):
        return by_pairs(sample)
    if wide:
        return summary_of(sample, *tally(screen, next(sample.source.batches()), slice(None), wide=True))
    return summary_of(sample, *sample.reduce_spans(lambda batch, span: tally(screen, batch, span), merge_tallies))


def summary_of(sample: Sample, moments: Any, gaps: Gaps, findings: tuple[Finding, ...] = ()) -> Summary:
    """Check that there were rows enough, and say what was done about gaps."""
    _check_rows(sample.screen, 0 if moments is None else moments.count, gaps)
    if not (moments.weight_squares > 0 and moments.effective_count > 1 + 1e-9):
        raise DataError(
            "bad-row-weights", say("One row holds all the row weight, so nothing varies. Check the weights.")
        )
    if sample.screen.filler and not sample.screen.filler.settled:
        text = say(
            "The imputed values were still moving after {iterations} rounds. Compare with another {--missing}.",
            iterations=MOST_ITERATIONS,
        )
        findings = (*findings, warning("imputation-unsettled", text))
    if gaps.holed:
        findings = (*gap_findings(sample.screen, gaps), *_much_filled(sample.screen, gaps), *findings)
    return Summary(sample, moments, gaps, float(moments.effective_count), findings)


def _whole_batch(screen: Screen, batch: Batch) -> Tally:
    """The fast path: nothing is looked for until the sums show that something is wrong."""
    n = screen.n_criteria
    values = batch.values if batch.values.shape[1] == n else select(batch.values, range(n))
    if not isinstance(screen.weights, int):
        return block_moments(screen, batch, values, None), Gaps(len(batch.values))
    weights = floats(select(batch.values, [screen.weights]))[:, 0] + screen.weight_shift
    check_row_weights(weights, batch, np.arange(len(weights)), screen.weights)
    if not weights.all():
        alone = Sample(MemorySource(columns=screen.columns, shift=np.zeros(0), batch=batch), screen)
        return alone.reduce_spans(lambda part, span: tally(screen, part, span), merge_tallies)
    return block_moments(screen, batch, values, weights), Gaps(len(weights))


def _check_rows(screen: Screen, used: int, gaps: Gaps) -> None:
    for vector in (screen.response, screen.weights):
        if isinstance(vector, np.ndarray) and screen.counts is None and len(vector) != gaps.rows:
            raise wrong_length(len(vector))
    if used >= 2:
        return
    if gaps.weightless:
        text = say("The row weights are zero in every row, or in all but one. At least two rows must count.")
        raise DataError("bad-row-weights", text)
    if gaps.dropped:
        text = say(
            "Fewer than two of the {all:,} rows are left once those with missing cells are dropped. The cells are "
            "missing in {columns}. Leave out the emptiest criteria with {--exclude}, or make another choice with "
            "{--missing}.",
            all=gaps.rows,
            columns=screen.emptiest(gaps),
        )
        raise DataError("too-few-rows", text, "missing")
    raise DataError("too-few-rows", say("The table has only one row of numbers. At least two rows are needed."))


def _refuse_empty(screen: Screen, present: Any) -> None:
    if empty := [screen.columns[j] for j in np.flatnonzero(~present)]:
        text = say(
            'There are no values in {names}. Check the file, or leave out with {--exclude} "{all}".',
            names=quoted(empty),
            all=",".join(empty),
        )
        raise DataError("empty-column", text)


def prepared(sample: Sample) -> Sample:
    """The sample with its preparation fitted: what fills its gaps, and then its stages."""
    screen, n = sample.screen, sample.screen.n_criteria
    policy = screen.policy
    small = isinstance(source := sample.source, MemorySource) and len(source.batch.values) * n <= PIECE_CELLS
    if policy and policy.by_means and not (small or is_wide(sample)):
        sample = sample.screened(filler=Filler(_pairs(sample)[0].mean_filled().means[:n]))
    elif policy and policy.fill:
        sample = sample.loaded(Flag("missing", policy.key))
        block, gaps = screen.fitted(screen.raw(next(sample.source.batches())))
        _check_rows(screen, len(block.rows), gaps)
        _refuse_empty(screen, ~np.isnan(block.values[:, :n]).all(axis=0))
        sample = sample.screened(filler=policy.fill(block.values[:, :n], block.weights))
    if screen.transforms:
        sample = sample.screened(stages=screen.transforms)
    if screen.winsorise:
        sample = sample.loaded(Flag("winsorise"))
        values = sample.screen.treated(screen.fitted(screen.raw(next(sample.source.batches())))[0]).values[:, :n]
        if len(values):
            sample = sample.screened(stages=(*screen.transforms, Winsorised(*WINSORISE(values))))
    return sample


def _pairs(sample: Sample) -> tuple[PairMoments, Gaps]:
    screen = sample.screen

    def work(batch: Batch, span: slice) -> Tally:
        block, gaps = screen.for_fit(batch, span)
        return pair_moments(block.values, block.weights) if len(block.rows) else None, gaps

    pairs, gaps = sample.reduce_spans(work, merge_tallies)
    _check_rows(screen, 0 if pairs is None else int(pairs.totals[0]), gaps)
    _refuse_empty(screen, diagonal(pairs.weight) > 0)
    return pairs, gaps


def by_pairs(sample: Sample) -> Summary:
    """Each correlation from the rows that have both of its cells. The sample must keep its gaps."""
    screen = sample.screen
    if screen.n_criteria > MOST_PAIRWISE:
        text = say("{--missing:pairwise} takes at most {most:,} criteria. Choose mean or impute.", most=MOST_PAIRWISE)
        raise DataError("too-large", text, "missing")
    pairs, gaps = _pairs(sample)
    findings: tuple[Finding, ...] = ()
    if (undefined := np.argwhere(np.triu(pairs.undefined(), 1))).size:
        first, second = (shortened(screen.columns[j]) for j in undefined[0])
        text = say(
            '"{first}" and "{second}" have no correlation, since they share too few rows or one is constant on '
            "those rows. Leave one out with {--exclude}, or make another choice with {--missing}.",
            first=first,
            second=second,
        )
        if screen.needs_pairs:
            raise DataError("pair-undefined", text, "missing")
        findings = (warning("pair-undefined", joined([text, say("Such a correlation was taken as 0.")])),)
    matrix, least = steps.REPAIR(found := steps.PAIRWISE(pairs))
    free = not_implied(variable_codes(screen.variables, len(found)))
    if free.all() or steps.REPAIR(found[np.ix_(free, free)])[1] < 0:  # dummies lie on the edge of what is possible
        findings += repair_findings(least)
    summary = summary_of(sample, pairs.with_correlations(matrix), gaps, findings)
    m = max(2.0, summary.m * pairs.weight.min() / pairs.totals[1])
    return summary._replace(m=m, estimator=PAIRWISE if gaps.holed else PEARSON, least=min(least, 0.0))


def repair_findings(least: float) -> tuple[Finding, ...]:
    """What to say when a correlation matrix had a negative eigenvalue."""
    if least >= 0:
        return ()
    text = say(
        "These correlations contradict each other: the matrix is not positive semi-definite, and its least "
        "eigenvalue is {least:.3g}. Negative eigenvalues were set to zero and the matrix was rescaled.",
        least=least,
    )
    return (warning("matrix-repaired", text),)


def estimated_block(sample: Sample, estimator: Estimator) -> RowBlock:
    """The rows of a prepared sample, as an estimator that needs the whole table takes them."""
    return _as_estimated(sample, estimator).whole(Flag(estimator.key))


def _as_estimated(sample: Sample, estimator: Estimator) -> Sample:
    return sample if estimator.reads_filled else sample.screened(filler=None)


def _estimate(summary: Summary, estimator: Estimator) -> Correlated:
    sample, varying = _as_estimated(summary.sample, estimator), summary.moments.varying
    screen = sample.screen

    def reduce(work: Callable[[Floats, Floats | None], Any], merge: Callable[[Any, Any], Any]) -> Any:
        def span_work(batch: Batch, span: slice) -> Any:
            block = screen.for_fit(batch, span)[0]
            return work(np.where(varying, block.values, 0.0), block.weights)

        return sample.reduce_spans(span_work, merge)

    if estimator.merged and sample.source.kind == "cluster":
        if (found := estimator.merged(reduce, summary.moments)) is None:
            raise needs_rows(say("{option} with a column of many values", option=Flag(estimator.key)))
        return found
    assert estimator.correlate is not None
    block = sample.whole(Flag(estimator.key))
    return estimator.correlate(np.where(varying, block.values, 0.0), block.weights)


def _correlated(summary: Summary, estimator: Estimator) -> Summary:
    """The same means and deviations, with the correlations of an estimator that needs the whole table."""
    sample, varying = summary.sample, summary.moments.varying
    other, least, latent = _estimate(summary, estimator)
    findings = [*(own for own in summary.findings if own.code != "matrix-repaired"), *repair_findings(least)]
    if latent:
        findings += latent_findings([sample.criteria[j] for j in np.flatnonzero(varying)], latent)
    if sample.screen.filler and summary.gaps.holed and not estimator.reads_filled:
        text = say("Filled cells enter the scores, but not these correlations, which use the answers that were given.")
        findings.append(note("filled-not-correlated", text))
    moments = summary.moments.correlated_as(other)
    return summary._replace(
        moments=moments, findings=tuple(findings), estimator=estimator, least=min(least, 0.0), latent=latent
    )


def gap_findings(screen: Screen, gaps: Gaps) -> list[Finding]:
    """What the policy did about the missing cells."""
    cells = gaps.cells * screen.reported()[1] * (np.arange(len(screen.columns)) < screen.n_criteria)
    where = screen.emptiest(gaps._replace(cells=cells))
    rows, total = quoted(gaps.names, total=gaps.holed), int(cells.sum())
    dashes = screen.on_dashes()
    if screen.policy is None or screen.policy.drops:
        text: Words = count(
            "{n} row of {all:,} has missing cells and was left out: {rows}.",
            "{n:,} rows of {all:,} have missing cells and were left out: {rows}.",
            gaps.dropped, all=gaps.rows, rows=rows,
        )  # fmt: skip
        return [warning("rows-dropped", joined([text, *dashes]))]
    found = []
    if total:
        text = count(
            "{n} cell is missing, in {columns}.", "{n:,} cells are missing, in {columns}.", total, columns=where
        )
        code = screen.policy.key if screen.policy.keeps_gaps else "cells-filled"
        parts = [text, screen.policy.done, say("Rows with gaps: {rows}.", rows=rows), *dashes]
        found.append(warning(code, joined(parts)))
    if gaps.blank and screen.policy.fill:
        text = count(
            "{n} row has no value in any criterion, so it is scored as an average row.",
            "{n:,} rows have no value in any criterion, so they are scored as average rows.",
            gaps.blank,
        )
        found.append(warning("row-all-filled", text))
    if gaps.dropped:
        text = count(
            "{n} row has no response and was left out: a response is never filled.",
            "{n:,} rows have no response and were left out: a response is never filled.",
            gaps.dropped,
        )
        found.append(warning("rows-dropped", text))
    return found


def _much_filled(screen: Screen, gaps: Gaps) -> list[Finding]:
    names, counted = screen.reported()
    shares = (gaps.cells * counted)[: screen.n_criteria] / gaps.rows
    if not (screen.policy and screen.policy.fill and shares.max() > MUCH_FILLED):
        return []
    text = say(
        "More than a third of the cells were filled in {names} (up to {share:.0%}). The correlations of such a "
        "criterion, and its part in the results, come largely from the filling. Compare with leaving it out with "
        "{--exclude}.",
        names=quoted(names[j] for j in np.flatnonzero(shares > MUCH_FILLED)),
        share=float(shares.max()),
    )
    return [warning("much-filled", text)]


def weight_findings(summary: Summary) -> list[Finding]:
    """What row weights did to the number of rows."""
    if summary.sample.screen.weights is None:
        return []
    parts = [say("With the row weights, the rows count as {m:,.1f} rows of equal weight.", m=summary.m)]
    if weightless := summary.gaps.weightless:
        parts.append(
            count(
                "{n} row has weight 0 and did not enter the fit.",
                "{n:,} rows have weight 0 and did not enter the fit.",
                weightless,
            )
        )
    return [note("row-weights", joined(parts))]
