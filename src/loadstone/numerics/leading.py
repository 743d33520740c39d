"""The leading components of a stack of like correlation matrices, without decomposing each in full.

Subspace iteration with a Chebyshev filter finds them. Its plan is a guess from the first matrix,
so nothing rests on it: each answer is checked, and a matrix that fails is left for a full decomposition.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Mask, diagonal
from loadstone.numerics.spectrum import Spectrum, spectrum_of

_RESIDUAL = 1e-10
"""The most that |Rv − λv| may be, as a share of the cut. The weights then err by less."""
_MARGIN = 0.98
"""Eigenvalues down to this share of the cut are found too, so that a near tie across it is resolved."""
_DRIFT = 1.05
"""The plan allows for eigenvalues that differ by this factor from those of the first matrix."""
_WIDE_GAP = 3.0
"""Components so many times larger than the next are found first and removed, lest they swamp the others."""
_MOST_RANGE = 1e5
"""One wanted component may outgrow another by this factor before they are made orthogonal again."""
_LEAST_MATRICES = 3
"""The plan costs half a full decomposition, which fewer would not repay."""
_MOST_COLUMNS = 6.0
"""A full decomposition takes as long as products with well over this many times n vectors."""


class Leading(Spectrum):
    """The first components of correlation matrices, whose eigenvalues add up to n whether they were found or not."""

    __slots__ = ()

    @property
    def total(self) -> Floats:
        return np.full((*self.values.shape[:-1], 1), float(self.size))


class _Filter(NamedTuple):
    """A Chebyshev polynomial of degree 2^`squarings`, which is small for eigenvalues from 0 to `rest`.

    It is applied so many `times` to some `columns` of a start, and at most `run` times in a row. `cost` counts the
    products of a matrix with a vector.
    """

    cost: float
    columns: slice
    rest: float
    squarings: int
    times: int
    run: int

    def span(self, matrices: Floats, start: Floats) -> Floats:
        """(stack, columns, n): orthonormal rows. The matrices are shifted for a while, which spares a copy."""
        half, span, diagonals = self.rest / 2, start[:, self.columns].T.copy(), diagonal(matrices).copy()
        filters = _shifted(matrices, -half)
        for _ in range(self.squarings):
            half *= half / 2
            filters = _shifted(filters @ filters.mT, -half)
        for left in reversed(range(self.times)):
            span = span @ filters
            if left % self.run == 0:
                span = np.linalg.qr(span.mT).Q.mT
        np.einsum("ijj->ij", matrices)[...] = diagonals
        return span


def _shifted(matrices: Floats, by: Floats | float) -> Floats:
    """Add to the diagonals, in place."""
    np.einsum("ijj->ij", matrices)[...] += by
    return matrices


def _cheapest(values: Floats, first: int, least: float, ends: range) -> _Filter:
    """The filter for the eigenvalues from place `first` down to `least`, with a block that has one of some `ends`."""
    n, found = len(values), [_Filter(math.inf, slice(0), 0.0, 0, 0, 0)]
    for end in ends:
        rest = max(values[end] * _DRIFT, least / 1000)
        if rest >= least:
            continue
        top, low = (math.acosh(2 * value / rest - 1) for value in (values[first] * _DRIFT, least))
        for squarings in range(4):
            gain = math.log(math.cosh(low * 2**squarings))
            spread = math.log(math.cosh(top * 2**squarings)) - gain
            if run := min(int(math.log(_MOST_RANGE) / spread), 8):
                times = math.ceil(-math.log(_RESIDUAL / 4) / gain)
                cost = 0.7 * n * squarings + (end - first + 2) * (times + 1.5 * math.ceil(times / run) + 3)
                found.append(_Filter(cost, slice(first, end), rest, squarings, times, run))
    return min(found, key=lambda own: own.cost)


def _plan(values: Floats, cut: float) -> list[_Filter]:
    """A filter for the components before the last wide gap, and one for any others that may be near the cut."""
    least = cut * _MARGIN
    wanted = int(np.count_nonzero(values * _DRIFT > least))
    if 4 * wanted > len(values):
        return []
    gaps = np.flatnonzero(values[:wanted] > _WIDE_GAP * values[1 : wanted + 1])
    strong = int(gaps[-1]) + 1 if len(gaps) else 0
    plan = [_cheapest(values, 0, values[strong - 1] / _DRIFT, range(strong, strong + 1))] if strong else []
    if strong < wanted:
        plan.append(_cheapest(values, strong, least, range(wanted + 1, len(values) // 2, 1 + wanted // 4)))
    return plan if sum(own.cost for own in plan) < _MOST_COLUMNS * len(values) else []


def positive_definite(matrices: Floats) -> Mask:
    """Which of a stack of symmetric matrices have no eigenvalue of 0 or less."""
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.zeros(1, dtype=bool)
        return np.concatenate([positive_definite(part) for part in np.array_split(matrices, min(len(matrices), 8))])
    return np.ones(len(matrices), dtype=bool)


def _all_near(matrices: Floats, reach: Floats) -> bool:
    """Whether no eigenvalue can lie `reach` above that of the first matrix, by Weyl's inequality."""
    if np.linalg.norm(matrices[-1] - matrices[0]) >= reach[-1]:  # as in most draws, which spares measuring them all
        return False
    apart = (matrices - matrices[0]).reshape(len(matrices), -1)
    return bool((np.sqrt(np.vecdot(apart, apart)) < reach).all())


def leading(matrices: Floats, start: Floats, q: int, kaiser: bool) -> tuple[Mask, Leading | None]:
    """Which of a stack were solved, and their first q components; with `kaiser`, also all others that reach 1.

    `start` has the eigenvectors of a like matrix. Any further components in the result are only rough.
    """
    none = np.zeros(len(matrices), dtype=bool), None
    if len(matrices) < _LEAST_MATRICES:
        return none
    highest, typical = 1.0 if kaiser else np.inf, np.linalg.eigvalsh(matrices[0])[::-1]
    cut = min(typical[q - 1], highest)
    if cut * _MOST_RANGE < typical[0] or not (plan := _plan(typical, cut)):
        return none
    span = plan[0].span(matrices, start)
    for later in plan[1:]:
        rest = span.mT @ (span @ matrices)
        others = later.span(np.subtract(matrices, rest, out=rest), start)
        span = np.linalg.qr(np.concatenate([span, others], axis=1).mT).Q.mT
    image = span @ matrices
    inside = spectrum_of(image @ span.mT)
    ceiling = _MARGIN * np.minimum(inside.values[:, q - 1, None], highest)
    k = int((inside.values > ceiling).sum(axis=1).max())
    values, turn = inside.values[:, :k], inside.basis[..., :k].mT.copy()
    axes, above = turn @ span, values > ceiling
    scaled = axes * (values * above)[..., None]
    residuals = np.linalg.norm(turn @ image - scaled, axis=2) * above
    solved: Mask = (residuals < _RESIDUAL * ceiling).all(axis=1)
    if not _all_near(matrices, ceiling[:, 0] - typical[above.sum(axis=1)]):
        room = axes.mT @ scaled
        room -= matrices  # with the ceiling added, this is positive definite only if no other eigenvalue reaches it
        solved &= positive_definite(_shifted(room, ceiling))
    return solved, Leading(values[solved], axes[solved].mT) if solved.any() else None
