"""Rows that are scored on the cells they have: which of them have too few to be compared."""

from __future__ import annotations

import operator

import numpy as np

from loadstone.analysis.fitting.sample import Sample
from loadstone.analysis.ranking.index import Index
from loadstone.findings import Finding, warning
from loadstone.locale import Words, count, listed, quoted, say
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.scoring import TIE
from loadstone.tables.source import Batch

LEAST_COVERED = 0.5
"""With less than this share of the weight, most of what a score stands for was not measured."""
_NAMED = 3


def covered(index: Index, rows: Floats) -> Floats:
    """For each of some rows, the share of the weight that its cells hold."""
    weights = np.abs(index.tree.effective(index.shares))
    shares: Floats = 1 - np.isnan(rows) @ weights / weights.sum()
    return shares.clip(0)


def _tallied(sample: Sample, index: Index) -> tuple[Floats, Ints]:
    """Each row's coverage, and each criterion's number of gaps in the scored rows that have too little."""
    screen = sample.screen

    def work(batch: Batch, span: slice) -> list[tuple[Floats, Ints]]:
        rows = screen.treated(screen.raw(batch, span)).values
        shares = covered(index, rows)
        return [(shares, np.isnan(rows[(shares > TIE) & (shares < LEAST_COVERED - TIE)]).sum(axis=0))]

    shares, gaps = zip(*sample.reduce_spans(work, operator.add), strict=True)
    return np.concatenate(shares), np.sum(gaps, axis=0)


def coverage_findings(sample: Sample, index: Index, ranks: Floats, latest: Ints) -> list[Finding]:
    """Names the best placed of such rows, and first those among `latest`, which compete for first place."""
    shares, gaps = _tallied(sample, index)
    if not (thin := np.flatnonzero((shares < LEAST_COVERED - TIE) & ~np.isnan(ranks))).size:
        return []
    best = thin[np.lexsort((ranks[thin], ~np.isin(thin, latest)))[:_NAMED]]
    each = (
        say('"{row}" (rank {rank:,.0f}, on {share:.0%})', row=name, rank=float(ranks[i]), share=float(shares[i]))
        for name, i in zip(sample.names(best), best, strict=True)
    )
    rows = listed(each, _NAMED, len(thin))
    if len(thin) <= _NAMED:
        text: Words = count(
            "{n} row is scored on less than half of the weight, so its rank says little: {rows}. Consider leaving it "
            "out with {--drop-row}.",
            "{n:,} rows are scored on less than half of the weight, so their ranks say little: {rows}. Consider "
            "leaving them out with {--drop-row}.",
            len(thin),
            rows=rows,
        )
    else:
        text = say(
            "{n:,} rows are scored on less than half of the weight, so their ranks say little: {rows}. Most often they "
            "lack {names}. Rank only the complete rows with {--missing:drop}, or fit without such a criterion with "
            '{--exclude}. In the file of results, the column "coverage" has each row\'s share of the weight.',
            n=len(thin),
            rows=rows,
            names=quoted(sample.criteria[j] for j in np.argsort(-gaps, kind="stable")[:2] if gaps[j]),
        )
    return [warning("rows-thinly-covered", text)]
