"""Tests of whether PCA is worthwhile, tests of equal eigenvalues, and intervals for eigenvalues."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, diagonal, ratio
from loadstone.numerics.spectrum import Spectrum, reproduced, to_correlations

LEVEL = 0.95
Z = 1.959963984540054
"""The normal quantile for a two-sided interval at `LEVEL`."""


class ChiSquare(NamedTuple):
    """A statistic with its degrees of freedom."""

    statistic: float
    df: int

    @property
    def p(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.df, max(self.statistic, 0)))

    @property
    def critical(self) -> float:
        from scipy.special import chdtri

        return float(chdtri(self.df, 1 - LEVEL))


def log_determinant(spectrum: Spectrum) -> float:
    return float(np.log(spectrum.values).sum())


def bartlett(spectrum: Spectrum, m: float) -> ChiSquare:
    """Bartlett's test that R is the identity."""
    n = spectrum.size
    return ChiSquare(-(m - 1 - (2 * n + 5) / 6) * log_determinant(spectrum), n * (n - 1) // 2)


def wilks(spectrum: Spectrum, m: float) -> ChiSquare:
    """Wilks' form of that test. The multiplier m − (2n + 11)/6 that some books print is Bartlett's own."""
    return bartlett(spectrum, m + 1)


def mauchly(spectrum: Spectrum, deviations: Floats, m: float) -> ChiSquare:
    """Mauchly's test that the covariance matrix is a multiple of the identity."""
    n = spectrum.size
    logs = 2 * (np.log(deviations) - np.log(deviations.max()))
    log_w = log_determinant(spectrum) + logs.sum() - n * np.log(np.exp(logs).mean())
    return ChiSquare(float(-(m - 1 - (2 * n * n + n + 2) / (6 * n)) * log_w), n * (n + 1) // 2 - 1)


def inflation(spectrum: Spectrum) -> Floats:
    """Variance inflation factors: the diagonal of R⁻¹."""
    return spectrum.axes() ** 2 @ (1 / spectrum.values)


def condition_indices(spectrum: Spectrum) -> Floats:
    """√(λ₁/λ) for each component; ∞ for a null one."""
    return np.sqrt(ratio(spectrum.values[0], spectrum.values, np.inf))


def anti_image(spectrum: Spectrum) -> Floats:
    """R⁻¹ scaled to a unit diagonal: the partial correlations with their signs reversed."""
    return to_correlations(reproduced(Spectrum(1 / spectrum.values, spectrum.axes())))


def kmo(spectrum: Spectrum) -> tuple[float, Floats]:
    """The Kaiser-Meyer-Olkin measure, overall and for each criterion; NaN where nothing is correlated."""
    plain, partial = (
        (matrix**2).sum(axis=1) - diagonal(matrix) ** 2 for matrix in (reproduced(spectrum), anti_image(spectrum))
    )
    plain, partial = (np.where(plain > 1e-14, sums, 0.0) for sums in (plain, partial))
    return float(ratio(plain.sum(), plain.sum() + partial.sum(), np.nan)), ratio(plain, plain + partial, np.nan)


def equal_eigenvalues(values: Floats, first: int, last: int, m: float) -> ChiSquare:
    """The test that ``values[first:last]`` are equal. A trailing run takes Bartlett's multiplier, others Anderson's."""
    run, r = values[first:last], last - first
    spread = r * np.log(run.mean()) - np.log(run).sum()
    multiplier = m - 1 - first - (2 * r * r + r + 2) / (6 * r) if last == len(values) else m - 1
    return ChiSquare(float(multiplier * spread), (r + 2) * (r - 1) // 2)


def anderson_intervals(values: Floats, m: float) -> tuple[Floats, Floats]:
    """Anderson's intervals, unbounded above when m is small."""
    half = Z * np.sqrt(2 / (m - 1))
    return values / (1 + half), values / (1 - half) if half < 1 else np.full_like(values, np.inf)


def influences(z: Floats, vectors: Floats, values: Floats, correlation: bool) -> Floats:
    """Each row's influence on each eigenvalue, as a share of that eigenvalue. Its mean is zero."""
    own = (z * z) @ (vectors * vectors) if correlation else 1.0
    relative: Floats = ratio((z @ vectors) ** 2, values) - own
    return relative


def delta_intervals(spectrum: Spectrum, m: float, correlation: bool, spread: Floats | None) -> tuple[Floats, Floats]:
    """Delta-method intervals from the larger of the normal-theory variance and the `spread` of `influences`."""
    values, n = spectrum.values, spectrum.size
    relative: Any = np.full_like(values, 2 / (m - 1))
    if correlation:
        squares = spectrum.axes() ** 2
        if len(values) == n:
            paired = (squares * (reproduced(spectrum) ** 2 @ squares)).sum(axis=0)
        else:
            loadings = spectrum.loadings()
            scaled = (loadings * axis[:, None] for axis in spectrum.axes().T)
            paired = np.array([((part.T @ part) ** 2).sum() for part in scaled])
        relative *= np.maximum(1 + paired - 2 * values * (squares**2).sum(axis=0), 0)
    if spread is not None:
        relative = np.maximum(relative, spread / m)
    half = Z * values * np.sqrt(relative)
    low, high = np.maximum(values - half, 0), values + half
    if correlation:
        low[0] = max(low[0], min(1.0, values[0]))
        high = np.maximum(np.minimum(high, n / np.arange(1, len(values) + 1)), values)
    return low, high
