"""Tables with missing cells: moments for each pair of columns, and filling."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, Mask, diagonal, outer, ratio
from loadstone.numerics.moments import CANCELLED, Moments, moments_of, power_scale, variations
from loadstone.numerics.products import cross_products
from loadstone.numerics.retention import null_cost, null_eigenvalues, parallel
from loadstone.numerics.spectrum import Spectrum, decompose, signs
from loadstone.numerics.threads import spans

MOST_ITERATIONS = 500
_SETTLED = 1e-7
"""Imputation ends when no cell moves by so many standard deviations."""
_CHANCE_OPERATIONS = 2e9


class PairMoments(NamedTuple):
    """Moments over the rows where both columns of a pair are present, in the units of `Moments`.

    ``offset[j, k]`` and ``squares[j, k]`` are column j's mean and centred sum of squares over the rows that it shares
    with column k. `totals` is (rows, Σw, Σw²) over all rows, and `weight_squares` is Σw² for each column. All but
    `merge` also works on a stack.
    """

    totals: Floats
    weight: Floats
    weight_squares: Floats
    origin: Floats
    scale: Floats
    offset: Floats
    squares: Floats
    cross: Floats
    low: Floats
    high: Floats

    def merge(self, other: PairMoments) -> PairMoments:
        scale = np.maximum(self.scale, other.scale)
        origin = np.where(diagonal(self.weight) > 0, self.origin, other.origin)
        weight = self.weight + other.weight
        shrinks = [part.scale / scale for part in (self, other)]
        own, theirs = (
            (part.origin / scale - origin / scale)[:, None] + part.offset * shrink[:, None]
            for part, shrink in zip((self, other), shrinks, strict=True)
        )
        apart, share = theirs - own, ratio(other.weight, weight)
        between = apart * share * self.weight
        squares, cross = between * apart, between * apart.T
        for part, shrink in zip((self, other), shrinks, strict=True):
            squares += part.squares * shrink[:, None] ** 2
            cross += part.cross * outer(shrink, shrink)
        totals, weight_squares = self.totals + other.totals, self.weight_squares + other.weight_squares
        ranges = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return PairMoments(totals, weight, weight_squares, origin, scale, own + apart * share, squares, cross, *ranges)

    def mean_filled(self) -> Moments:
        """The moments of the table with each gap filled by its column's mean."""
        apart = self.offset - diagonal(self.offset)[..., None]
        return self._moments(self.cross + self.weight * apart * apart.mT)

    def undefined(self) -> Mask:
        """The pairs of varying columns that do not both vary over the rows that they share."""
        varying = self._moments(self.cross).varying
        flat = self.squares <= 1e-13 * (self.squares + self.weight * self.offset**2)
        return (flat | flat.mT) & varying[..., None, :] & varying[..., None]

    def with_correlations(self, matrix: Floats) -> Moments:
        """Moments that have each column's own mean and deviation, and these correlations."""
        weight, total, total_squares = diagonal(self.weight), self.totals[..., 1:2], self.totals[..., 2:]
        variances = ratio(diagonal(self.squares), weight - ratio(self.weight_squares, weight))
        lengths = np.sqrt(np.maximum(variances, 0) * (total - total_squares / total))
        return self._moments(matrix * outer(lengths, lengths))

    def _moments(self, cross: Floats) -> Moments:
        rows, weight, weight_squares = self.totals.T
        count = np.rint(rows).astype(np.intp) if rows.ndim else int(rows)
        columns = self.origin, self.scale, diagonal(self.offset), diagonal(cross)
        return Moments(count, weight, weight_squares, *columns, cross, self.low, self.high)


def pairwise_correlations(pairs: PairMoments) -> Floats:
    """Each correlation from the rows that have both of its cells."""
    lengths = np.sqrt(np.maximum(pairs.squares, 0))
    varying = pairs._moments(pairs.cross).varying
    return ratio(pairs.cross, lengths * lengths.mT) * (varying[..., None, :] & varying[..., None])


def filled_downdate(whole: Moments, pairs: PairMoments, rows: Floats, weights: Floats) -> tuple[Moments, Mask]:
    """`variations` of a mean-filled table without each of `rows` in turn, whose gaps the new means then fill.

    `whole` has the moments of the filled table, and `pairs` those of its cells, in the same units.
    """
    assert whole.cross is not None
    present, means = ~np.isnan(rows), diagonal(pairs.offset)[:, None]
    apart, left = np.where(present, whole.centre(rows), 0.0), diagonal(pairs.weight) - present * weights[:, None]
    shift = apart * -ratio(weights[:, None], left)
    lost = (apart - shift) * np.sqrt(weights)[:, None]
    half = pairs.weight / 2 * shift[..., None]  # half of the change in the products, as each column's mean moves
    half -= pairs.weight * (pairs.offset - means)
    half *= shift[:, None]
    cross = np.einsum("ij,ik->ijk", lost, -lost)
    for term in (whole.cross, half, half.mT):
        cross += term
    counts = whole.count - 1, whole.weight - weights, whole.weight_squares - weights * weights
    moments, cancelled = variations(whole, counts, shift, cross, whole.squares)
    return moments, cancelled | (left <= CANCELLED**0.5 * diagonal(pairs.weight)).any(axis=1)


def pair_moments(values: Floats, weights: Floats | None) -> PairMoments:
    """The pair moments of rows in which NaN marks a gap."""
    m = len(values)
    w = np.ones(m) if weights is None else weights
    values = np.asfortranarray(values)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    scale, absent = power_scale(low, high), np.isnan(values)
    origin = np.nan_to_num(np.clip(present_means(values[:: max(1, m // 128)], None, low), low, high))
    apart = (values - origin) / scale
    np.copyto(apart, 0.0, where=absent)
    weighted = apart if weights is None else apart * w[:, None]
    # A complete row adds the same to every pair, so only the rows with gaps need products with the mask.
    holed = absent.any(axis=1)
    whole, some, present = w * ~holed, apart[holed], 1.0 - absent[holed]
    kept = present * w[holed, None]
    weight = whole.sum() + kept.T @ present
    sums = (whole @ apart)[:, None] + some.T @ kept
    squares = (whole @ (apart * apart))[:, None] + (some * some).T @ kept
    offset = ratio(sums, weight)
    totals, weight_squares = np.array([m, w.sum(), w @ w]), whole @ whole + w[holed] @ kept
    centred = squares - sums * offset, weighted.T @ apart - sums * offset.T
    return PairMoments(totals, weight, weight_squares, origin, scale, offset, *centred, low, high)


def present_means(values: Floats, weights: Floats | None, otherwise: Floats | float = np.nan) -> Floats:
    """Each column's mean over the cells that it has."""
    w = np.ones(len(values)) if weights is None else weights
    present = ~np.isnan(values)
    first = values[present.argmax(axis=0), np.arange(values.shape[1])]
    weight = w @ present
    return np.where(weight > 0, first + ratio(w @ np.where(present, values - first, 0.0), weight), otherwise)


class Filler(NamedTuple):
    """What fills a gap: the column's number in `means` or, given components, what the rest of the row predicts.

    `vectors` are eigenvectors, and `shrinkage` is (λ − σ²) / λ for each, with σ² the mean of the eigenvalues left.
    `settled` is false if the iteration that found them was cut short.
    """

    means: Floats
    deviations: Floats | None = None
    vectors: Floats | None = None
    shrinkage: Floats | None = None
    settled: bool = True


def mean_filler(values: Floats, weights: Floats | None) -> Filler:
    """Fills with the mean of the cells that each column has."""
    return Filler(present_means(values, weights))


def median_filler(values: Floats, weights: Floats | None) -> Filler:
    """Fills with the median of the cells that each column has. A row of weight w counts as w rows."""
    medians = np.full(values.shape[1], np.nan)
    for j, column in enumerate(values.T):
        order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
        if len(order):
            reached = np.cumsum(np.ones(len(order)) if weights is None else weights[order])
            middle = np.searchsorted(reached, reached[-1] * np.array([0.5 - 1e-12, 0.5 + 1e-12]))
            medians[j] = (column[order[middle]] / 2).sum()
    return Filler(medians)


class _Holed:
    """Rows with gaps, laid out once for any number of predictions. `cells` are the gaps' places, row by row."""

    def __init__(self, rows: Floats, origin: Floats) -> None:
        self.origin, self.apart = origin, np.subtract(rows, origin, order="C")
        absent = np.isnan(self.apart)
        self.cells, self.absent = np.flatnonzero(absent), absent.astype(np.float64)
        self.rows, self.columns = np.divmod(self.cells, rows.shape[1])
        self.apart.reshape(-1)[self.cells] = 0.0

    def predicted(self, filler: Filler) -> Floats:
        """The filled cells are their own shrunken reconstruction: a q × q system for each row."""
        assert filler.vectors is not None and filler.deviations is not None and filler.shrinkage is not None
        vectors = np.ascontiguousarray((filler.vectors * np.sqrt(filler.shrinkage)).T)
        q, scaled = len(vectors), ratio(vectors, filler.deviations)
        moved = scaled * (filler.means - self.origin)
        scores = scaled @ self.apart.T - moved.sum(axis=1)[:, None]
        first, second, rows = _upper_triangle(q)
        runs = spans(len(first), 100_000 // vectors.shape[1])
        for span in spans(len(self.apart), 2_000_000 // (q * q)):
            terms = (vectors[first[run]] * -vectors[second[run]] for run in runs)
            summed = [own @ self.absent[span].T for own in chain([np.concatenate([moved, next(terms)])], terms)]
            every = np.concatenate(summed) if len(runs) > 1 else summed[0]
            scores[:, span] += every[:q]
            system = every[q:]
            system[first == second] += 1.0
            _solve([system[row] for row in rows], scores[:, span])
        guess = (scores.T @ (vectors * filler.deviations)).take(self.cells)
        return np.asarray(filler.means.take(self.columns) + guess)


@lru_cache(maxsize=8)
def _upper_triangle(q: int) -> tuple[Ints, Ints, list[slice]]:
    """The row and the column of each entry, and which entries make each row."""
    (first, second), ends = np.triu_indices(q), np.cumsum(np.arange(q, 0, -1)).tolist()
    return first, second, list(map(slice, [0, *ends], ends))


def _solve(upper: list[Floats], sides: Floats) -> None:
    """Eliminate in place, in many positive definite systems at once. LAPACK takes them one by one.

    ``upper[k]`` is (q − k, systems): row k of each, from the diagonal on.
    """
    for k, row in enumerate(upper[:-1]):
        factors = row[1:] / row[0]
        for step, factor in enumerate(factors, 1):
            upper[k + step] -= factor * row[step:]
        sides[k + 1 :] -= factors * sides[k]
    sides[-1] /= upper[-1][0]
    for k in reversed(range(len(upper) - 1)):
        sides[k] = (sides[k] - np.einsum("ij,ij->j", upper[k][1:], sides[k + 1 :])) / upper[k][0]


def fill(values: Floats, filler: Filler) -> Floats:
    """A copy of the rows with every NaN filled."""
    if filler.vectors is None:
        return np.where(np.isnan(values), filler.means, values)
    filled, holed = np.array(values), _Holed(values, filler.means)
    filled.put(holed.cells, holed.predicted(filler))
    return filled


@lru_cache(maxsize=64)
def _chance_eigenvalues(m: int, n: int) -> Floats:
    draws = int(np.clip(_CHANCE_OPERATIONS / null_cost(m, n), 5, 200))
    return np.quantile(null_eigenvalues(m, n, draws, 0, lambda share: None), 0.95, axis=0)


def imputing_components(filled: Spectrum, m: float) -> int:
    """The components of a mean-filled table that parallel analysis keeps: perhaps none, and never all."""
    rows = int(float(f"{m:.2g}")) if m > 100 else max(round(m), 2)  # so that resamples share one simulation
    return min(int(parallel(filled, _chance_eigenvalues(rows, filled.size))), int(filled.rank) - 1)


def _distinct(values: Floats, weights: Floats | None) -> tuple[Ints, Floats]:
    """The rows with gaps, and their weights. A run of equal rows, such as a resample has, counts as its first."""
    bits, fresh = values.view(np.int64), np.ones(len(values), dtype=bool)
    alike = np.flatnonzero(bits[1:, 0] == bits[:-1, 0])
    fresh[alike + 1] = (bits[alike] != bits[alike + 1]).any(axis=1)
    firsts, masses = np.flatnonzero(fresh), np.bincount(np.cumsum(fresh) - 1, weights)
    holed = np.asarray(np.isnan(values).any(axis=1))[firsts]
    return firsts[holed], masses[holed].astype(np.float64)


def _refiller(
    values: Floats, weights: Floats | None, start: Moments, means: Floats
) -> tuple[_Holed, Callable[[Floats], Moments]]:
    """A table's gaps, and what gives its moments with any numbers in them. With `means`, those are `start`."""
    if start.cross is None:
        gaps, table = _Holed(values, means), np.array(values)

        def afresh(cells: Floats) -> Moments:
            table.put(gaps.cells, cells)
            return moments_of(table, weights, keep_rows=True)

        return gaps, afresh
    holed, masses = _distinct(values, weights)
    gaps, roots = _Holed(values[holed], means), np.sqrt(masses)
    rows = gaps.apart * (1 / start.scale)
    rows += start.centre(means)
    rows *= roots[:, None]
    others, first = start.cross - cross_products(rows), rows.take(gaps.cells)
    means, roots = means[gaps.columns], roots[gaps.rows]
    gains = roots / start.scale[gaps.columns]

    def updated(cells: Floats) -> Moments:
        moved = (cells - means) * gains
        rows.reshape(-1)[gaps.cells] = first + moved
        shift = np.bincount(gaps.columns, moved * roots, len(others)) / start.weight
        cross = others + cross_products(rows) - outer(shift, shift * start.weight)
        return start._replace(offset=start.offset + shift, squares=diagonal(cross), cross=cross)

    return gaps, updated


def impute(values: Floats, weights: Floats | None) -> Filler:
    """Regularised iterative PCA (Josse and Husson 2012).

    Parallel analysis of the mean-filled table sets the number of components. If it keeps none, the means stay:
    imputing from noise would make up correlations.
    """
    filler = mean_filler(values, weights)
    moments = moments_of(fill(values, filler), weights, keep_rows=len(values) <= values.shape[1])
    spectrum = decompose(moments)
    length = min(len(spectrum.values), int(moments.varying.sum()))
    if length < 2 or (q := imputing_components(spectrum, moments.effective_count)) < 1:
        return filler
    gaps, moments_with = _refiller(values, weights, moments, filler.means)
    after = filler.means[gaps.columns]
    for _ in range(MOST_ITERATIONS):
        shrinkage = np.clip(1 - ratio(spectrum.values[q:length].mean(), spectrum.values[:q], 1.0), 0, 1 - 1e-9)
        deviations, axes = moments.deviations, spectrum.axes(q)
        filler = Filler(moments.means, deviations, axes, shrinkage)
        before, after = after, gaps.predicted(filler)
        if settled := (np.abs(after - before) * ratio(1.0, deviations).take(gaps.columns)).max(initial=0) < _SETTLED:
            break
        moments = moments_with(after)
        spectrum = decompose(moments)
    return filler._replace(vectors=axes * signs(axes), settled=bool(settled))
