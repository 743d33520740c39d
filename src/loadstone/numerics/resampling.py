"""Bootstrap draws as vectors of counts, and the influence of single rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.threads import spans

BLOCK_ROWS = 8192
"""Counts are drawn for so many rows at a time, so that no draws × m array exists."""
GROUP = 25
"""So many draws share a random stream."""
_PRODUCT_COLUMNS = 48


class Draws(NamedTuple):
    """Seeded resamples of m rows with replacement. Any block of any group can be drawn again alone."""

    m: int
    seed: int

    def block_totals(self, group: int) -> Ints:
        """(GROUP, blocks): how many of each draw's m picks fall in each block."""
        sizes = np.array([span.stop - span.start for span in spans(self.m, BLOCK_ROWS)])
        if len(sizes) == 1:
            return np.full((GROUP, 1), self.m)
        return np.random.default_rng([self.seed, group, 0]).multinomial(self.m, sizes / self.m, GROUP)

    def counts(self, group: int, block: int, totals: Ints, out: Floats) -> None:
        """Fill `out`, (draws in the group, rows in the block), with how often each row is picked."""
        random, size = np.random.default_rng([self.seed, group, 1, block]), out.shape[1]
        ends = np.cumsum(totals[: len(out), block]).tolist()
        picks = random.integers(size, size=ends[-1])
        for row, start, end in zip(out, [0, *ends], ends, strict=False):
            row[:] = np.bincount(picks[start:end], minlength=size)

    def one(self, draw: int) -> Ints:
        """(m,): the counts of a single draw."""
        group, member = divmod(draw, GROUP)
        totals, counts = self.block_totals(group), np.empty(self.m, dtype=np.intp)
        for block, span in enumerate(spans(self.m, BLOCK_ROWS)):
            out = np.empty((member + 1, span.stop - span.start))
            self.counts(group, block, totals, out)
            counts[span] = out[-1]
        return counts


def row_terms(centred: Floats, weights: Floats | None) -> Floats:
    """(terms, rows): w², w, w d and, for a narrow table, the upper triangle of w d dᵀ. Draws sum these by counts."""
    m, n = centred.shape
    columns = np.ascontiguousarray(centred.T)
    terms = np.empty((2 + n + (n * (n + 1) // 2 if n <= _PRODUCT_COLUMNS else 0), m))
    terms[1] = 1.0 if weights is None else weights
    terms[0] = terms[1] ** 2
    weighted = np.multiply(columns, terms[1], out=terms[2 : 2 + n])
    start = 2 + n
    for j in range(n if n <= _PRODUCT_COLUMNS else 0):
        np.multiply(weighted[j], columns[j:], out=terms[start : start + n - j])
        start += n - j
    return terms


def drawn_sums(counts: Floats, terms: Floats, centred: Floats) -> Floats:
    """(draws, 2 + n + n(n + 1)/2): each draw's sums over a block of rows."""
    sums, n = counts @ terms.T, centred.shape[1]
    if n <= _PRODUCT_COLUMNS:
        return sums
    upper, products = np.triu_indices(n), []
    for picked in counts * terms[1]:
        rows = centred[picked > 0] * np.sqrt(picked[picked > 0])[:, None]
        products.append((rows.T @ rows)[upper])
    return np.hstack([sums, products])


def unpack(sums: Floats, n: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Σw, Σw², Σ w d and Σ w d dᵀ from `drawn_sums`."""
    place = np.zeros((n, n), dtype=np.intp)
    place[np.triu_indices(n)] = 2 + n + np.arange(n * (n + 1) // 2)
    return sums[:, 1], sums[:, 0], sums[:, 2 : 2 + n], sums.take(np.maximum(place, place.T), axis=1)


def influence(z: Floats, matrix: Floats | None) -> Floats:
    """For each standardised row, the size of the first-order change that it makes in R: ‖zzᵀ − (DR + RD)/2‖.

    A wide table has no R at hand, and the first term stands alone.
    """
    if matrix is None:
        return (z * z).sum(axis=1)
    squares, paired = z * z, matrix * matrix
    size = squares.sum(axis=1) ** 2 - 2 * np.einsum("ij,ij->i", (squares * z) @ matrix, z)
    size += (squares * squares) @ paired.sum(axis=1) / 2 + np.einsum("ij,ij->i", squares @ paired, squares) / 2
    found: Floats = np.sqrt(np.maximum(size, 0))
    return found
