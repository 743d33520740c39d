"""Bootstrap draws as vectors of counts, intervals from them, and the influence of single rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from loadstone.numerics.arrays import Floats, Ints, ratio
from loadstone.numerics.schemes import communality, unit_sum
from loadstone.numerics.spectrum import Spectrum
from loadstone.numerics.threads import spans

BLOCK_ROWS = 8192
"""Counts are drawn for so many rows at a time, so that no draws × m array exists."""
GROUP = 25
"""So many draws share a random stream."""
_INFLUENCE_OPERATIONS = 200_000


@dataclass(frozen=True)
class Draws:
    """Seeded resamples of m rows with replacement. Any block of any group can be drawn again alone."""

    m: int
    seed: int
    _dealt: dict[int, Ints] = field(default_factory=dict)

    @cached_property
    def _sizes(self) -> Ints:
        return np.array([span.stop - span.start for span in spans(self.m, BLOCK_ROWS)])

    def _totals(self, group: int) -> Ints:
        """(GROUP, blocks): how many of each draw's m picks fall in each block."""
        if len(self._sizes) == 1:
            return np.full((GROUP, 1), self.m)
        if group not in self._dealt:
            random = np.random.default_rng([self.seed, group, 0])
            self._dealt[group] = random.multinomial(self.m, self._sizes / self.m, GROUP)
        return self._dealt[group]

    def _picks(self, group: int, block: int, draws: int) -> tuple[Ints, Ints]:
        """The rows of a block that a group's first draws pick, one draw after another, and how many each picks."""
        totals, random = self._totals(group)[:draws, block], np.random.default_rng([self.seed, group, 1, block])
        return random.integers(self._sizes[block], size=totals.sum()), totals

    def counts(self, draws: slice, block: int) -> Floats:
        """(draws, rows in the block): how often each row is picked in some draws, of which the first starts a group."""
        size = self._sizes[block]
        counts = np.empty((draws.stop - draws.start, size))
        for some in spans(len(counts), GROUP):
            picks, totals = self._picks((draws.start + some.start) // GROUP, block, some.stop - some.start)
            picks += np.repeat(size * np.arange(len(totals)), totals)  # so that one call counts for the whole group
            counts[some] = 0.0
            np.add.at(counts[some].reshape(-1), picks, 1.0)
        return counts

    def many(self, draws: slice) -> Floats:
        """(draws, m): the `counts` of all blocks."""
        return np.hstack([self.counts(draws, block) for block in range(len(self._sizes))])

    def one(self, draw: int) -> Ints:
        """(m,): the counts of a single draw."""
        group, member = divmod(draw, GROUP)
        counts = []
        for block, size in enumerate(self._sizes):
            picks, totals = self._picks(group, block, member + 1)
            counts.append(np.bincount(picks[totals[:-1].sum() :], minlength=size))
        return np.concatenate(counts)


def _middle(weights: Floats) -> Floats:
    """(2, n): what `np.quantile` gives for 2.5% and 97.5%, several times sooner."""
    ordered, places = np.sort(np.ascontiguousarray(weights.T)).T, np.array([0.025, 0.975]) * (len(weights) - 1)
    below, above = ordered[np.floor(places).astype(np.intp)], ordered[np.ceil(places).astype(np.intp)]
    return np.asarray(below + (above - below) * (places % 1)[:, None])


def hull(sets: Sequence[Floats]) -> Floats:
    """(2, n): the least 2.5th and the greatest 97.5th percentile among some sets of (draws, n) weights."""
    ends = np.array([_middle(weights) for weights in sets])
    return np.array([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])


def rank_quantiles(ranks: NDArray[np.integer], shares: Sequence[float]) -> Floats:
    """(shares, rows): the least rank that so many of the draws reach. NaN without any draws."""
    if not len(ranks):
        return np.full((len(shares), ranks.shape[1]), np.nan)
    places = np.maximum(np.ceil(np.multiply(shares, len(ranks)) - 1e-9).astype(np.intp) - 1, 0)
    return np.sort(np.ascontiguousarray(ranks.T))[:, places].T.astype(np.float64)


def perturbed(shares: Floats, factors: Floats, groups: Sequence[Ints]) -> Floats:
    """Each share times its factor, scaled so that the sizes in each group add up as they did."""
    moved = shares * factors
    for members in groups:
        before, after = (np.abs(own[..., members]).sum(axis=-1, keepdims=True) for own in (shares, moved))
        moved[..., members] *= ratio(before, after)
    return moved


def influence(z: Floats, spectrum: Spectrum, q: int) -> Floats:
    """For each standardised row, the largest first-order change that it makes in a communality weight, up to a factor.

    Where that would cost too much for each row, the row's squared length stands in for it.
    """
    values, n = spectrum.values, spectrum.size
    if len(values) < n or n * n * q > _INFLUENCE_OPERATIONS:
        return np.asarray((z * z).sum(axis=1))
    vectors = spectrum.axes()
    gains = np.ones((q, n))
    gains[:, q:] = 2 * values[:q, None] / (values[:q, None] - values[q:])

    def change(scores: Floats, factors: Floats) -> Floats:
        """In the communalities, when R gains a row's outer product."""
        total = np.zeros_like(scores)
        for k in range(q):
            total += scores[:, k, None] * (scores @ (vectors * factors[k] * vectors[:, k, None]).T)
        return total

    moved = change(z @ vectors, gains) - (z * z) @ change(vectors, gains * (values[:q, None] + values) / 2)
    moved -= moved.sum(axis=1, keepdims=True) * unit_sum(communality(spectrum, q))
    return np.asarray(np.abs(moved).max(axis=1))
