"""Eigenvalues and eigenvectors, from cross-products or by factorising the centred rows."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from loadstone.numerics.arrays import EPSILON, Floats, Mask, diagonal, in_bulk, outer, ratio
from loadstone.numerics.moments import Moments, column_spans, correlations
from loadstone.numerics.threads import THREADED_BLAS_COLUMNS, spans, thread_map

TOLERANCE = 1e-10
"""Eigenvalues this close count as equal, so that rounding never decides."""
ILL_CONDITIONED = 1e-4
"""Below this ratio of least to greatest eigenvalue, cross-products have lost digits that the rows still hold."""


class Spectrum:
    """The decomposition of one n × n matrix, or of each in a stack.

    Attributes
    ----------
    values
        (…, k) eigenvalues, falling, with k = min(n, m − 1). Those that are only rounding are exactly 0.
    rank, tied
        How many are positive, and (…, k) whether each positive one equals the next.
    basis, rows
        (…, n, k) unit eigenvectors. A wide table keeps in `rows` its centred rows and what scales their columns to
        unit length, and in `basis` the eigenvectors of their m × m products. Then only the eigenvectors that are
        asked for get computed.
    """

    __slots__ = ("basis", "rank", "rows", "tied", "values")

    def __init__(self, values: Floats, basis: Floats, rows: tuple[Floats, Floats] | None = None) -> None:
        self.values = values
        self.basis = basis
        self.rows = rows
        self.rank: Any = np.add.reduce(values > 0, axis=-1)
        self.tied: Mask = np.zeros(values.shape, dtype=bool)
        np.less(values[..., :-1], (1 + TOLERANCE) * values[..., 1:], out=self.tied[..., :-1])

    @property
    def size(self) -> int:
        """n, the number of criteria."""
        return int(self.basis.shape[-2] if self.rows is None else len(self.rows[1]))

    @property
    def total(self) -> Floats:
        """Σλ, with its axis kept."""
        total: Floats = np.add.reduce(self.values, axis=-1, keepdims=True)
        return total

    @property
    def shares(self) -> Floats:
        return self.values / self.total

    def axes(self, q: int | None = None) -> Floats:
        """The first q eigenvectors as columns, with whatever signs came out."""
        if self.rows is None:
            return self.basis[..., :q]
        root, inverse = self.rows
        left = np.ascontiguousarray((self.basis[:, :q] * ratio(1.0, np.sqrt(self.values[:q]))).T)
        parts = thread_map(lambda columns: left @ root[:, columns] * inverse[columns], column_spans(*root.shape))
        return np.hstack(list(parts)).T

    def vectors(self, q: int | None = None) -> Floats:
        """The first q eigenvectors as columns, each turned so that it sums to a positive number."""
        axes = self.axes(q)
        return axes * signs(axes)

    def loadings(self, q: int | None = None) -> Floats:
        """The eigenvectors times √λ."""
        return self.vectors(q) * np.sqrt(self.values[..., None, :q])


def signs(columns: Floats) -> Floats:
    """(…, 1, k): ±1 that makes each column's sum positive or, if the sum is zero, its first non-zero entry."""
    small = TOLERANCE * np.abs(columns).max(axis=-2, keepdims=True)
    sums = columns.sum(axis=-2, keepdims=True)
    first = np.take_along_axis(columns, (np.abs(columns) > small).argmax(axis=-2, keepdims=True), axis=-2)
    return np.where(np.where(np.abs(sums) > small, sums, first) < 0, -1.0, 1.0)


def decompose(moments: Moments, precise: bool = False) -> Spectrum:
    """The spectrum of the correlation matrix.

    With `precise`, a root of the moments is factorised by SVD, which keeps the digits of small eigenvalues.
    """
    n = moments.origin.shape[-1]
    k = max(1, min(n, int(moments.count if moments.origin.ndim == 1 else moments.count.max()) - 1))
    if moments.root is None:
        return spectrum_of(correlations(moments), k)
    root, inverse = moments.root, moments.inverse_lengths
    if len(root) <= n and moments.cross is None:

        @in_bulk()
        def products(columns: slice) -> Floats:
            rows, lengths = root[:, columns], inverse[columns]
            total = np.zeros((len(root), len(root)))
            for block in spans(len(lengths), max(1250, 4 * len(root))):  # scaled in cache, just before it is used
                unit = rows[:, block] * lengths[block]
                total += unit.dot(unit.T)
            return total

        runs = column_spans(*root.shape) if len(root) < THREADED_BLAS_COLUMNS else [slice(None)]
        by_rows = spectrum_of(functools.reduce(np.add, thread_map(products, runs)), k)
        wide = Spectrum(by_rows.values, by_rows.basis, (root, inverse))
        if not (precise and ill_conditioned(wide)):
            return wide
    _, singular, right = np.linalg.svd(root * inverse, full_matrices=False)
    # Cells are rounded at their own size, which may be far above the size of their differences.
    magnified = 1 + np.max(ratio(np.abs(moments.means), moments.deviations))
    floor = min(n * (32 * EPSILON * magnified) ** 2, 1e-13 * singular[0] ** 2)
    values = singular[:k] ** 2
    return Spectrum(np.where(values > floor, values, 0.0), right[:k].T)


def spectrum_of(matrix: Floats, k: int | None = None) -> Spectrum:
    """The k leading eigenvalues and eigenvectors of a symmetric matrix, or of each in a stack."""
    values, vectors = np.linalg.eigh(matrix)
    leading = slice(None, None if k is None else -k - 1, -1)
    values = values[..., leading]
    rounding = (64 + matrix.shape[-1]) * 4 * EPSILON * values[..., :1]
    return Spectrum(np.where(values > rounding, values, 0.0), vectors[..., leading])


def ill_conditioned(spectrum: Spectrum) -> bool:
    """Whether the smallest eigenvalue is too small to trust when it came from cross-products."""
    return bool((spectrum.values[..., -1] < ILL_CONDITIONED * spectrum.values[..., 0]).any())


def covariance_spectrum(correlation: Spectrum, deviations: Floats) -> Spectrum:
    """The spectrum of the covariance matrix, by an SVD of the scaled loadings.

    Decomposing the covariance matrix itself would lose the small eigenvalues when scales are very unequal.
    """
    order = np.argsort(-deviations, kind="stable")
    left, singular, _ = np.linalg.svd((correlation.loadings() * deviations[:, None])[order], full_matrices=False)
    values = singular**2
    values[correlation.rank :] = 0
    return Spectrum(values, left[np.argsort(order)])


def reproduced(spectrum: Spectrum, q: int | None = None) -> Floats:
    """Σ a_k a_kᵀ over the first q components. Over all of them it is the matrix that was decomposed."""
    axes = spectrum.axes(q)
    return (axes * spectrum.values[..., None, :q]) @ axes.mT


def to_correlations(covariances: Floats) -> Floats:
    """Scale a covariance matrix, or a stack of them, to a unit diagonal."""
    inverse = ratio(1.0, np.sqrt(np.maximum(diagonal(covariances), 0)))
    return covariances * outer(inverse, inverse)


def make_semidefinite(matrix: Floats) -> tuple[Floats, float]:
    """A correlation matrix with any negative eigenvalues set to 0, and the least eigenvalue that it had."""
    values, vectors = np.linalg.eigh(matrix)
    if values[0] > -TOLERANCE:
        return matrix, max(float(values[0]), 0.0)
    return to_correlations(reproduced(Spectrum(np.maximum(values, 0), vectors))), float(values[0])


def standardise(rows: Floats, means: Floats, deviations: Floats) -> Floats:
    """Z. A column with no deviation gives zeros."""
    z: Floats = rows - means
    z *= ratio(1.0, deviations)
    return z


def project(z: Floats, vectors: Floats) -> Floats:
    """Scores: the coordinates of rows along the eigenvectors."""
    return z @ vectors


def quality(coordinates: Floats, totals: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """cos² and contributions: squared coordinates over each point's total, and over each component's."""
    squares = coordinates**2
    return ratio(squares, totals[:, None]), ratio(squares, masses)
