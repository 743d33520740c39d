"""Sums over rows that simply add, so that a resample's moments are a product of counts with them.

With d a centred row (0 at a gap) and w its weight, a vector of sums holds Σ1, Σw², Σw, Σwd and the upper triangle of
Σwddᵀ. For a table with gaps there follow, for each column, the sums of `_gap_terms` over the rows that lack it.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, Mask, diagonal, outer, ratio
from loadstone.numerics.gaps import PairMoments
from loadstone.numerics.moments import CANCELLED, Moments, variations

_LEADING = 3
_PRODUCT_COLUMNS = 56
"""Up to this width, each row's products are laid out once and shared by all draws."""


def width(n: int, gaps: bool) -> int:
    """The length of a vector of sums over n columns."""
    return _LEADING + n + n * (n + 1) // 2 + (n * (3 * n + 1) if gaps else 0)


@cache
def _triangle(n: int) -> tuple[Ints, Ints]:
    """Where the upper triangle lies in a flat n × n matrix, and where each entry of the matrix lies in the sums."""
    rows, columns = np.triu_indices(n)
    place = np.zeros((n, n), dtype=np.intp)
    place[rows, columns] = place[columns, rows] = _LEADING + n + np.arange(len(rows))
    return rows * n + columns, place


def _gap_terms(present: Floats, absent: Mask, weights: Floats) -> Floats:
    """d, d², a 1 at each gap, and w: all to be multiplied by w."""
    return np.concatenate([present, present * present, absent, weights[..., None]], axis=-1)


class RowTerms:
    """A block of centred rows, ready to be summed by the counts of many draws. NaN marks a gap."""

    def __init__(self, centred: Floats, weights: Floats, gaps: bool) -> None:
        m, n = centred.shape
        self.weights, self.lacking = weights, list[Ints]()
        if gaps:
            absent = np.isnan(centred)
            centred = np.where(absent, 0.0, centred)
            self.lacking = [np.flatnonzero(column) for column in absent.T]
            self.gap_terms = _gap_terms(centred, absent, weights) * weights[:, None]
        self.centred, columns = centred, np.ascontiguousarray(centred.T)
        self.terms = terms = np.empty((width(n, False) if n <= _PRODUCT_COLUMNS else _LEADING + n, m))
        terms[0], terms[1], terms[2] = 1.0, weights * weights, weights
        start = _LEADING + n
        weighted = np.multiply(columns, weights, out=terms[_LEADING:start])
        for j in range(n if n <= _PRODUCT_COLUMNS else 0):
            np.multiply(weighted[j], columns[j:], out=terms[start : start + n - j])
            start += n - j


def drawn_sums(counts: Floats, block: RowTerms) -> Floats:
    """(draws, width): each draw's sums over a block of rows."""
    n, sums = block.centred.shape[1], np.empty((len(counts), width(block.centred.shape[1], bool(block.lacking))))
    np.matmul(counts, block.terms.T, out=sums[:, : len(block.terms)])
    if n > _PRODUCT_COLUMNS:
        for own, picked in zip(sums[:, len(block.terms) : width(n, False)], counts * block.weights, strict=True):
            chosen = np.flatnonzero(picked)
            rows = block.centred[chosen]
            rows *= np.sqrt(picked[chosen])[:, None]
            rows.T.dot(rows).take(_triangle(n)[0], out=own, mode="clip")
    for j, lacking in enumerate(block.lacking):
        start = width(n, False) + j * (3 * n + 1)
        np.matmul(counts.take(lacking, axis=1), block.gap_terms[lacking], out=sums[:, start : start + 3 * n + 1])
    return sums


def unit_sums(centred: Floats, weights: Floats, codes: Ints, units: int, gaps: bool) -> Floats:
    """(units, width): the sums over each unit's rows. `codes` gives each row's unit."""
    n, sizes, order = centred.shape[1], np.bincount(codes, minlength=units), np.argsort(codes, kind="stable")
    sums, starts, plain = np.zeros((units, width(n, gaps))), np.cumsum(sizes) - sizes, width(n, False)
    for size in np.unique(sizes[sizes > 0]).tolist():
        own = np.flatnonzero(sizes == size)
        rows = order[starts[own, None] + np.arange(size)]
        d, w = centred[rows], weights[rows]
        if gaps:
            absent = np.isnan(d)
            d[absent] = 0.0
            sums[own, plain:] = ((absent * w[..., None]).mT @ _gap_terms(d, absent, w)).reshape(len(own), -1)
        weighted = d * w[..., None]
        products = (weighted.mT @ d).reshape(len(own), -1).take(_triangle(n)[0], axis=1)
        leading = np.full(len(own), size), (w * w).sum(axis=1), w.sum(axis=1)
        sums[own, :plain] = np.column_stack([*leading, weighted.sum(axis=1), products])
    return sums


def summed_moments(whole: Moments, sums: Floats, least: float) -> tuple[Moments, Mask]:
    """A stack of moments from sums about the means of `whole`, and which of them cancelled.

    The sums were computed from at `least` this share of the squares of `whole`.
    """
    n = len(whole.origin)
    counts = np.rint(sums[:, 0]).astype(np.intp), sums[:, 2], sums[:, 1]
    first, cross = sums[:, _LEADING : _LEADING + n], sums.take(_triangle(n)[1], axis=1)
    before, shift = np.maximum(diagonal(cross), whole.squares * least), first / sums[:, 2, None]
    cross -= outer(shift, first)
    return variations(whole, counts, shift, cross, before)


def summed_pairs(whole: Moments, sums: Floats, least: float) -> tuple[PairMoments, Mask]:
    """The same for a table with gaps. The mask is (…, n, n): whether column j cancelled on the rows that have k."""
    n = len(whole.origin)
    cross, total = sums.take(_triangle(n)[1], axis=1), sums[:, 2, None, None]
    lacking = sums[:, width(n, False) :].reshape(len(sums), n, -1)
    absent, before = lacking[..., 2 * n : 3 * n], np.maximum(diagonal(cross), whole.squares * least)
    weight = total - diagonal(absent)[:, None] - diagonal(absent)[..., None] + absent
    weight[weight < CANCELLED**2 * total] = 0.0
    first = sums[:, _LEADING : _LEADING + n, None] - lacking[..., :n].mT
    offset = ratio(first, weight)
    squares = diagonal(cross)[..., None] - lacking[..., n : 2 * n].mT - first * offset
    cross -= first * offset.mT
    offset += whole.offset[:, None]
    origin, scale, low, high = (
        np.broadcast_to(own, before.shape) for own in (whole.origin, whole.scale, whole.low, whole.high)
    )
    weight_squares = sums[:, 1, None] - lacking[..., -1]
    pairs = PairMoments(sums[:, [0, 2, 1]], weight, weight_squares, origin, scale, offset, squares, cross, low, high)
    return pairs, (squares <= CANCELLED * before[..., None]) | (weight == 0)
