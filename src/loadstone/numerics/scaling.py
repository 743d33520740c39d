"""Scalings, which turn a cell into a merit: a number without a unit, of which more is better."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, ratio
from loadstone.numerics.moments import Moments
from loadstone.numerics.scoring import middle_places

FLOOR = 0.01
"""The merit of the worst observed value, where a 0 would wipe out a product."""


class Scaling(NamedTuple):
    """A merit is ``base + slope * (x - centre)``. The three may be stacks.

    Attributes
    ----------
    bounds
        (2, n): the least and the greatest merit, if there are any.
    knots
        For each criterion (2, k): values, and what x stands for at each. It is interpolated between them.
    """

    centre: Floats
    slope: Floats
    base: Floats
    bounds: Floats | None = None
    knots: tuple[Floats, ...] | None = None

    def merits(self, rows: Floats) -> Floats:
        """(…, rows, n). A gap stays NaN."""
        if self.knots is not None:
            columns = [_interpolated(rows[..., j], knots) for j, knots in enumerate(self.knots)]
            rows = np.where(np.isnan(rows), np.nan, np.stack(columns, axis=-1))
        merits: Floats = (rows - self.centre[..., None, :]) * self.slope[..., None, :]
        if self.base.any():
            merits += self.base[..., None, :]
        return merits if self.bounds is None else np.clip(merits, self.bounds[0], self.bounds[1], out=merits)


def _interpolated(values: Floats, knots: Floats) -> Floats:
    """Among many knots, values are found far sooner in order."""
    order, found = np.argsort(values, axis=None), np.empty(values.size)
    found[order] = np.interp(values.take(order), *knots)
    return found.reshape(values.shape)


class Spread(NamedTuple):
    """What scalings need to know of each column.

    Attributes
    ----------
    zero, lengths
        Where the columns' true zero lies, and their Euclidean lengths about it.
    goalposts
        (2, n): the fixed low and high ends, NaN where there is none.
    table
        The rows and their weights, for a scaling that needs them.
    """

    means: Floats
    deviations: Floats
    low: Floats
    high: Floats
    zero: Floats
    lengths: Floats
    goalposts: Floats | None = None
    table: tuple[Floats, Floats | None] | None = None

    @property
    def ends(self) -> tuple[Floats, Floats]:
        """The low and the high end: goalposts, or else the observed range."""
        if self.goalposts is None:
            return self.low, self.high
        low, high = self.goalposts
        return np.where(np.isnan(low), self.low, low), np.where(np.isnan(high), self.high, high)


def spread_of(moments: Moments, shift: Floats, low: Floats, high: Floats) -> Spread:
    """What the scalings need, from the moments of one fit or a stack."""
    about_mean = np.sqrt(np.maximum(moments.squares, 0) / np.asarray(moments.weight)[..., None]) * moments.scale
    lengths = np.hypot(about_mean, moments.means + shift) * np.sqrt(np.asarray(moments.count))[..., None]
    return Spread(moments.means, moments.deviations, low, high, -shift, lengths)


def zscore(spread: Spread, directions: Floats) -> Scaling:
    """d z."""
    return Scaling(spread.means, ratio(directions, spread.deviations), np.zeros_like(directions))


def plain_z(spread: Spread, directions: Floats) -> Scaling:
    """z, whatever the directions."""
    return zscore(spread, np.ones_like(directions))


def _fixed(spread: Spread, directions: Floats) -> Floats:
    """(2, n): whether a goalpost is each criterion's worst value, and its best."""
    fixed = np.zeros((2, len(directions)), dtype=bool) if spread.goalposts is None else ~np.isnan(spread.goalposts)
    return np.where(directions > 0, fixed, fixed[::-1])


def minmax(spread: Spread, directions: Floats) -> Scaling:
    """0 at the worst value and 1 at the best. No merit passes a goalpost."""
    low, high = spread.ends
    varies = spread.deviations > 0 if spread.deviations.ndim == low.ndim else spread.deviations.max(axis=0) > 0
    slope = ratio(directions * varies, high - low)
    bounds = (
        None if spread.goalposts is None else np.where(_fixed(spread, directions), [[0], [1]], [[-np.inf], [np.inf]])
    )
    return Scaling(np.where(directions > 0, low, high), slope, np.zeros_like(directions), bounds)


def floors(spread: Spread, directions: Floats) -> Floats:
    """The merit of each criterion's worst value under `raised_minmax`."""
    return np.where(_fixed(spread, directions)[0], 0.0, FLOOR)


def raised_minmax(spread: Spread, directions: Floats) -> Scaling:
    """`minmax` from `FLOOR`, or from 0 at a goalpost. No merit falls below that."""
    plain, floor = minmax(spread, directions), floors(spread, directions)
    ceiling = np.where(_fixed(spread, directions)[1], 1.0, np.inf)
    return Scaling(plain.centre, plain.slope * (1 - floor), floor, np.array([floor, ceiling]))


def vector(spread: Spread, directions: Floats) -> Scaling:
    """x / ‖x‖ for a benefit, and 1 less that for a cost."""
    slope = ratio(directions, spread.lengths)
    return Scaling(spread.means, slope, (directions < 0) + slope * (spread.means - spread.zero))


def ranked(spread: Spread, directions: Floats) -> Scaling:
    """d z of each column's ranks, among the cells that it has."""
    assert spread.table is not None
    (values, weights), knots, means, deviations = spread.table, [], [], []
    for column in values.T:
        present = ~np.isnan(column)
        masses: Floats | Ints
        if weights is None:  # which spares finding where each cell went
            (distinct, masses), squares = np.unique(column[present], return_counts=True), float(present.sum())
        else:
            distinct, inverse = np.unique(column[present], return_inverse=True)
            own = weights[present] / weights[present].mean()
            masses, squares = np.bincount(inverse, own), own @ own
        ranks, total = middle_places(masses), masses.sum()
        knots.append(np.array([distinct, ranks]))
        means.append(masses @ ranks / total)
        deviations.append(np.sqrt(ratio(masses @ (ranks - means[-1]) ** 2, total - squares / total)))
    slope = ratio(directions * (np.atleast_2d(spread.deviations).max(axis=0) > 0), np.array(deviations))
    return Scaling(np.array(means), slope, np.zeros_like(directions), knots=tuple(knots))
