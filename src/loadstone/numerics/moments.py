"""Means and centred cross-products that merge: the one summary behind every method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from loadstone.numerics.arrays import (
    EPSILON,
    Columns,
    Floats,
    Ints,
    Mask,
    Matrix,
    diagonal,
    floats,
    in_bulk,
    outer,
    ratio,
    select,
)
from loadstone.numerics.products import cross_products
from loadstone.numerics.threads import THREADED_BLAS_COLUMNS, spans, thread_map

BLOCK_CELLS = 400_000
"""A block of rows stays in cache, yet is long enough to hide the interpreter."""
_UNMEASURED = np.array([[1], [-np.inf], [np.inf]])
"""The scale, least cell and greatest cell of a column that needed no second look."""
CONSTANT_ULPS = 4
CANCELLED = 1e-6
"""A variance below this share of the sum of squares that it came from has too few digits left."""


class NotFiniteError(Exception):
    """A cell is NaN or infinite. The caller knows the names, and finds it."""


class Moments(NamedTuple):
    """The first and second moments of some rows. Every field may have leading axes, for a stack of them.

    A cell x is held as ``(x - origin) / scale``. The origin keeps the digits that a large offset would take, and the
    scale, a power of two, keeps squares from overflowing.

    Attributes
    ----------
    count, weight, weight_squares
        The number of rows, Σw and Σw².
    offset, squares, cross
        Each column's mean, its centred sum of squares, and the centred cross-products. A wide table has no `cross`.
    low, high
        Each column's range. It is measured where a column may be constant; elsewhere it may be −∞ to ∞.
    root
        Optionally a matrix whose own cross-products are `cross`: the centred rows, or their triangular factor.
    """

    count: Any
    weight: Any
    weight_squares: Any
    origin: Floats
    scale: Floats
    offset: Floats
    squares: Floats
    cross: Floats | None
    low: Floats
    high: Floats
    root: Floats | None = None

    @property
    def effective_count(self) -> Any:
        """(Σw)² / Σw², which is the number of rows when the weights are equal."""
        return self.weight**2 / self.weight_squares

    @property
    def divisor(self) -> Floats:
        """Σw − Σw²/Σw, which is m − 1 without row weights."""
        return np.asarray(self.weight - self.weight_squares / self.weight)[..., None]

    @property
    def means(self) -> Floats:
        return self.origin + self.offset * self.scale

    @property
    def deviations(self) -> Floats:
        """Sample standard deviations, 0 for a constant column."""
        return np.sqrt(ratio(self.squares * self.varying, self.divisor)) * self.scale

    @property
    def varying(self) -> Mask:
        """Whether each column's range is more than a few units in the last place."""
        varies: Mask = self.high - CONSTANT_ULPS * EPSILON * np.abs(self.origin) > self.low
        return varies

    @property
    def inverse_lengths(self) -> Floats:
        """What turns each centred column into a unit vector, or a constant one into zeros."""
        return ratio(self.varying, np.sqrt(np.maximum(self.squares, 0.0)))

    def take(self, columns: Ints | slice) -> Moments:
        """The moments of some columns."""
        return Moments(
            *self[:3],
            self.origin[..., columns],
            self.scale[..., columns],
            self.offset[..., columns],
            self.squares[..., columns],
            None if self.cross is None else self.cross[..., columns, :][..., columns],
            self.low[..., columns],
            self.high[..., columns],
            None if self.root is None else self.root[..., columns],
        )

    def at(self, index: Any) -> Moments:
        """One member of a stack, or some of them."""
        return Moments._make(None if field is None else field[index] for field in self)

    def centre(self, rows: Floats) -> Floats:
        """Rows less the means, in the units of `scale`."""
        centred: Floats = (rows - self.origin) / self.scale - self.offset
        return centred

    def correlated_as(self, other: Moments) -> Moments:
        """These means and deviations, with the correlations of `other`."""
        stretch = np.sqrt(np.maximum(self.squares, 0.0)) * other.inverse_lengths
        cross = None if other.cross is None else other.cross * outer(stretch, stretch)
        return self._replace(cross=cross, root=None if other.root is None else other.root * stretch)

    def merge(self, other: Moments) -> Moments:
        """The moments of both sets of rows together."""
        return together([self, other])


def stack(parts: Sequence[Moments]) -> Moments:
    """Moments of one width as a stack, without their roots."""
    fields = list(zip(*parts, strict=True))[:-1]
    return Moments(*(np.array(field) for field in fields))


def together(parts: Sequence[Moments]) -> Moments:
    """The moments of all the parts' rows."""
    return parts[0] if len(parts) == 1 else pool(stack(parts), np.ones((1, len(parts)), dtype=bool)).at(0)


def pool(parts: Moments, members: Mask) -> Moments:
    """Merge a stack of moments: result g holds the parts p for which ``members[g, p]`` is set.

    Cross-products only ever add here (Chan, Golub and LeVeque 1983), so nothing cancels.
    """
    assert parts.cross is not None
    chosen = members.astype(np.float64)
    scale = parts.scale.max(axis=0)
    shrink = parts.scale / scale
    origin = parts.origin[members.argmax(axis=1)]
    means = (parts.origin / scale - (origin / scale)[:, None]) + parts.offset * shrink
    weights = chosen * parts.weight
    weight = weights.sum(axis=1)
    offset = (weights[:, None] @ means)[:, 0] / weight[:, None]
    apart = (means - offset[:, None]) * np.sqrt(weights)[..., None]
    within = parts.cross if (shrink == 1).all() else parts.cross * outer(shrink, shrink)
    cross = apart.mT @ apart
    cross += (chosen @ within.reshape(len(within), -1)).reshape(cross.shape)
    low = np.where(members[..., None], parts.low, np.inf).min(axis=1)
    high = np.where(members[..., None], parts.high, -np.inf).max(axis=1)
    scales = np.broadcast_to(scale, origin.shape)
    counts = members @ parts.count, weight, chosen @ parts.weight_squares
    return Moments(*counts, origin, scales, offset, diagonal(cross), cross, low, high)


def moments_of(values: Matrix, weights: Floats | None = None, keep_rows: bool = False) -> Moments:
    """The moments of a table of at least one row, in one blocked pass that makes no copy of it.

    Row weights must be positive. With `keep_rows`, which is for wide tables, the centred rows stand in for the
    cross-products. Bad cells, constant columns and extreme scales all show in the sums, and only then cost more.
    """
    n = values.shape[1]
    with np.errstate(all="ignore"):
        moments = _about(values, weights, _provisional_origin(values), None, keep_rows)
        spread = np.sqrt(moments.squares / moments.weight)
        noise = 1e-2 * abs(moments.offset) + 4 * CONSTANT_ULPS * EPSILON * abs(moments.origin)
        sound = (spread > noise + 1e-100) & (spread < 1e100)
        if np.count_nonzero(sound) == n:
            return moments
        doubtful = np.flatnonzero(~sound)
        low, high = column_ranges(select(values, doubtful.tolist()))
        if not (np.isfinite(low).all() and np.isfinite(high).all()):
            raise NotFiniteError
        scale = np.ones(n)
        scale[doubtful] = power_scale(low, high)
        if (low != high).any() or moments.squares[doubtful].any() or moments.offset[doubtful].any():
            origin, means = moments.origin.copy(), moments.means[doubtful]
            usable = (scale[doubtful] == 1) & np.isfinite(means)
            origin[doubtful] = np.clip(np.where(usable, means, low / 2 + high / 2), low, high)
            moments = _about(values, weights, origin, scale if (scale != 1).any() else None, keep_rows)
    moments.low[doubtful], moments.high[doubtful] = low, high
    return moments._replace(scale=scale)


def power_scale(low: Floats, high: Floats) -> Floats:
    """1 for a column of ordinary size; otherwise a power of two near its largest cell."""
    size = np.fmax(np.fmax(np.abs(low), np.abs(high)), 1e-300)
    return np.where((size > 1e-60) & (size < 1e60), 1.0, np.ldexp(0.5, np.frexp(size)[1]))


def column_ranges(values: Matrix) -> tuple[Floats, Floats]:
    """Each column's least and greatest cell. A NaN in a column makes both NaN."""

    def extremes(rows: slice) -> tuple[Floats, Floats]:
        block = floats(values, rows)
        if block.shape[1] < 32:  # NumPy reduces narrow row-major blocks slowly
            block = np.asfortranarray(block)
        return block.min(axis=0), block.max(axis=0)

    lows, highs = zip(*thread_map(extremes, spans(len(values), BLOCK_CELLS // values.shape[1])), strict=True)
    return np.min(lows, axis=0), np.max(highs, axis=0)


def _is_small(values: Matrix) -> bool:
    """Whether a table is centred whole, in two passes over a copy."""
    return len(values) <= max(256, BLOCK_CELLS // 8 // values.shape[1])


def _provisional_origin(values: Matrix) -> Floats:
    """The mean of a few spread-out rows; or 0, which saves the subtraction, if a tall table lies close to it."""
    m = len(values)
    if _is_small(values):
        return np.array(floats(values, slice(1))[0])
    sample = floats(values, slice(None, None, m // 128))
    apart = sample - sample[0]
    origin: Floats = sample[0] + apart.mean(axis=0)
    if not np.isfinite(sample).all():
        raise NotFiniteError
    close = m * len(origin) > BLOCK_CELLS and (np.abs(origin) < 8 * apart.std(axis=0)).all()
    return np.zeros_like(origin) if close else origin


def _about(values: Matrix, weights: Floats | None, origin: Floats, scale: Floats | None, keep_rows: bool) -> Moments:
    m, n = values.shape
    weight, weight_squares = (float(m), float(m)) if weights is None else (weights.sum(), weights @ weights)
    root = cross = None
    if keep_rows or _is_small(values):
        table, centred = floats(values), np.empty((m, n))
        shares = np.array([1 / m]).repeat(m) if weights is None else weights / weight

        def centre(columns: slice) -> tuple[Floats, Floats]:
            block = np.subtract(table[:, columns], origin[columns], out=centred[:, columns])
            if scale is not None:
                block /= scale[columns]
            means = shares.dot(block) if block.flags.c_contiguous else shares @ block
            block -= means
            if weights is not None:
                block *= np.sqrt(weights)[:, None]
            return means, block

        def wide(columns: slice) -> Floats:
            with in_bulk():
                means, block = centre(columns)
                return np.array([means, np.einsum("ij,ij->j", block, block)])

        if keep_rows:
            root, (offset, squares) = centred, np.hstack(list(thread_map(wide, column_spans(m, n))))
        else:
            offset, cross = centre(slice(n))[0], centred.T.dot(centred)
            squares = cross.diagonal()
    else:
        sums, cross = _blocked_sums(values, weights, origin, scale)
        offset = sums / weight
        cross -= outer(offset, offset) * weight
        squares = diagonal(cross)
    plain = _UNMEASURED.repeat(n, axis=1)
    scale = plain[0] if scale is None else scale
    return Moments(m, weight, weight_squares, origin, scale, offset, squares, cross, plain[1], plain[2], root)


def column_spans(m: int, n: int) -> list[slice]:
    """An even number of runs of a wide table's columns, each of which stays in cache; one run if it is small."""
    runs = m * n // BLOCK_CELLS // 2 * 2
    return spans(n, max(-(-n // runs), 2048)) if runs else [slice(n)]


def _blocked_sums(
    values: Matrix, weights: Floats | None, origin: Floats, scale: Floats | None
) -> tuple[Floats, Floats]:
    """Σ w d and Σ w d dᵀ over the rows, with d = (x − origin) / scale."""
    m, n = values.shape
    fold = max(1, 512 // n)  # so many narrow rows are treated as one long row, which vectorises
    size = max(BLOCK_CELLS // n, 2048) // fold * fold
    untouched = weights is None and scale is None and not origin.any()
    origins, ones = np.tile(origin, fold), np.ones(min(size, m))

    buffers: dict[int, Floats] = {}

    def block_sums(rows: slice, buffer: Floats) -> tuple[Floats, Floats]:
        block = values.gather(rows, buffer) if isinstance(values, Columns) else values[rows]
        length = len(block)
        folds = block.flags.c_contiguous and length % fold == 0
        if not (untouched and block.dtype == np.float64 and block.flags.forc):
            order: Any = "C" if abs(block.strides[0]) >= abs(block.strides[1]) else "F"
            out = block if isinstance(values, Columns) else buffer[: length * n].reshape((length, n), order=order)
            if folds and order == "C":
                np.subtract(block.reshape(-1, n * fold), origins, out=out.reshape(-1, n * fold))
            else:
                np.subtract(block, origin, out=out)
            block = out if scale is None else np.divide(out, scale, out=out)
        if weights is not None:
            sums = np.dot(weights[rows], block)
            block *= np.sqrt(weights[rows])[:, None]
        elif folds:
            sums = np.dot(ones[: length // fold], block.reshape(-1, n * fold)).reshape(fold, n).sum(axis=0)
        else:
            sums = np.dot(ones[:length], block)
        return sums, cross_products(block)

    def span_sums(span: slice) -> tuple[Floats, Floats]:
        if (buffer := buffers.get(get_ident())) is None:  # fresh memory costs as much as the arithmetic
            buffer = buffers[get_ident()] = np.empty(len(ones) * n)
        starts = range(span.start, span.stop, size)
        with in_bulk():
            return _added(block_sums(slice(start, min(start + size, span.stop)), buffer) for start in starts)

    pieces = 1 if n >= THREADED_BLAS_COLUMNS else max(1 + (m * n * (n + 30) > 10_000_000), min(16, m // size // 2 * 2))
    return _added(thread_map(span_sums, spans(m, -(-m // (pieces * fold)) * fold)))


def _added(results: Iterator[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    sums, cross = next(results)
    for more_sums, more_cross in results:
        sums += more_sums
        cross += more_cross
    return sums, cross


def correlations(moments: Moments) -> Floats:
    """R, with a row and a column of zeros for each constant column. Not for the moments of a wide table."""
    assert moments.cross is not None
    inverse = moments.inverse_lengths
    matrix: Floats = inverse[:, None] * inverse if inverse.ndim == 1 else np.einsum("ij,ik->ijk", inverse, inverse)
    matrix *= moments.cross
    return matrix


def given_matrix(covariances: Floats, m: int) -> Moments:
    """The moments of m rows that have mean zero and these covariances."""
    n = len(covariances)
    cross, unmeasured = covariances * (m - 1), np.full(n, np.inf)
    zeros = np.zeros(n)
    return Moments(m, float(m), float(m), zeros, np.ones(n), zeros, diagonal(cross), cross, -unmeasured, unmeasured)


def triangular_root(rows: Floats) -> Floats:
    """A triangular matrix with the cross-products of `rows`. Two of them merge when stacked and factorised again."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def variations(
    whole: Moments, counts: tuple[Any, Floats, Floats], shift: Floats, cross: Floats, before: Floats
) -> tuple[Moments, Mask]:
    """A stack of reweightings of `whole`, and which of them cancelled and must be refitted from the rows.

    `shift` is how far their means moved, and `before` the sums of squares that their `cross` was computed from.
    """
    count, weight, weight_squares = counts
    squares = diagonal(cross)
    origin, scale, low, high = (np.broadcast_to(field, shift.shape) for field in (*whole[3:5], whole.low, whole.high))
    count = np.broadcast_to(count, weight.shape)
    moments = Moments(count, weight, weight_squares, origin, scale, whole.offset + shift, squares, cross, low, high)
    return moments, np.asarray(((squares <= CANCELLED * before) & whole.varying).any(axis=1))


def downdate(whole: Moments, rows: Floats, weights: Floats) -> tuple[Moments, Mask]:
    """`variations` without each of `rows` in turn."""
    assert whole.cross is not None
    apart, left = whole.centre(rows), whole.weight - weights
    shift = apart * -ratio(weights, left)[:, None]
    cross = np.einsum("ij,ik->ijk", shift * whole.weight, apart)
    cross += whole.cross
    counts = whole.count - 1, left, whole.weight_squares - weights * weights
    moments, cancelled = variations(whole, counts, shift, cross, whole.squares)
    return moments, cancelled | (left <= CANCELLED**0.5 * whole.weight)


def single_rows(whole: Moments, rows: Floats, weights: Floats) -> Moments:
    """A stack with the moments of each row alone, in the units of `whole`."""
    zeros, ones = np.zeros_like(rows), np.ones(len(rows), dtype=np.intp)
    scale = np.broadcast_to(whole.scale, rows.shape)
    return Moments(ones, weights, weights**2, rows, scale, zeros, zeros, None, rows, rows, zeros[:, None])
