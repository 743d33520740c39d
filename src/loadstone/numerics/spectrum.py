"""Eigenvalues and eigenvectors, from cross-products or by factorising the centred rows."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from loadstone.numerics.arrays import EPSILON, Floats, Mask, diagonal, outer, ratio
from loadstone.numerics.moments import Moments, correlations

TOLERANCE = 1e-10
"""Eigenvalues this close count as equal, so that rounding never decides."""
ILL_CONDITIONED = 1e-4
"""Below this ratio of least to greatest eigenvalue, cross-products have lost digits that the rows still hold."""


class Spectrum(NamedTuple):
    """The decomposition of one n × n matrix, or of each in a stack.

    Attributes
    ----------
    values
        (…, k) eigenvalues, falling, with k = min(n, m − 1). Those that are only rounding are exactly 0.
    basis, rows
        (…, n, k) unit eigenvectors. A wide table keeps its unit-length columns in `rows` and the eigenvectors of
        their m × m products in `basis`, so that only the eigenvectors that are asked for get computed.
    """

    values: Floats
    basis: Floats
    rows: Floats | None = None

    @property
    def size(self) -> int:
        """n, the number of criteria."""
        return int(self.basis.shape[-2] if self.rows is None else self.rows.shape[-1])

    @property
    def rank(self) -> Any:
        return (self.values > 0).sum(axis=-1)

    @property
    def total(self) -> Floats:
        """Σλ, with its axis kept."""
        return self.values.sum(axis=-1, keepdims=True)

    @property
    def shares(self) -> Floats:
        return self.values / self.total

    def axes(self, q: int | None = None) -> Floats:
        """The first q eigenvectors as columns, with whatever signs came out."""
        if self.rows is None:
            return self.basis[..., :q]
        return (self.basis[..., :q] * ratio(1.0, np.sqrt(self.values[:q]))).T.dot(self.rows).T

    def vectors(self, q: int | None = None) -> Floats:
        """The first q eigenvectors as columns, each turned so that it sums to a positive number."""
        axes = self.axes(q)
        return axes * signs(axes)

    def loadings(self, q: int | None = None) -> Floats:
        """The eigenvectors times √λ."""
        return self.vectors(q) * np.sqrt(self.values[..., None, :q])

    def tied(self) -> Mask:
        """(…, k): whether each positive eigenvalue equals the next."""
        values = self.values
        tied = np.zeros(values.shape, dtype=bool)
        tied[..., :-1] = values[..., :-1] - values[..., 1:] < TOLERANCE * values[..., 1:]
        return tied

    def at(self, index: Any) -> Spectrum:
        """One member of a stack, or some of them."""
        return Spectrum(self.values[index], self.basis[index])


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
    k = max(1, min(n, int(np.max(moments.count)) - 1))
    if moments.root is None:
        return spectrum_of(correlations(moments), k)
    rows = moments.root * moments.inverse_lengths
    if len(rows) <= n and moments.cross is None:
        wide = spectrum_of(rows @ rows.T, k)._replace(rows=rows)
        if not (precise and ill_conditioned(wide)):
            return wide
    _, singular, right = np.linalg.svd(rows, full_matrices=False)
    # Cells are rounded at their own size, which may be far above the size of their differences.
    magnified = 1 + np.max(ratio(np.abs(moments.means), moments.deviations))
    floor = min(n * (32 * EPSILON * magnified) ** 2, 1e-13 * singular[0] ** 2)
    values = singular[:k] ** 2
    return Spectrum(np.where(values > floor, values, 0.0), right[:k].T)


def spectrum_of(matrix: Floats, k: int | None = None) -> Spectrum:
    """The k leading eigenvalues and eigenvectors of a symmetric matrix, or of each in a stack."""
    values, vectors = np.linalg.eigh(matrix)
    values = values[..., ::-1][..., :k]
    rounding = (64 + matrix.shape[-1]) * 4 * EPSILON * values[..., :1]
    return Spectrum(np.where(values > rounding, values, 0.0), vectors[..., ::-1][..., :k])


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
