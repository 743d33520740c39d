"""Rules for how many components to keep. Each takes a spectrum, or a stack, and may keep none."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from loadstone.numerics.arrays import Floats, Mask, diagonal, outer, ratio
from loadstone.numerics.spectrum import TOLERANCE, Spectrum, reproduced
from loadstone.numerics.threads import spans, thread_map


def _leading(passed: Mask) -> Any:
    return np.logical_and.accumulate(passed, axis=-1).sum(axis=-1)


def kaiser(spectrum: Spectrum) -> Any:
    """The eigenvalues that reach their mean, which is 1 on correlations."""
    return np.add.reduce(spectrum.values >= spectrum.total * ((1 - TOLERANCE) / spectrum.size), axis=-1)


def variance_share(spectrum: Spectrum, share: float) -> Any:
    """The fewest components that hold `share` of the variance."""
    short = (np.cumsum(spectrum.shares, axis=-1) < share - TOLERANCE).sum(axis=-1)
    return np.minimum(short + 1, spectrum.rank)


def scree(spectrum: Spectrum) -> Any:
    """Components up to and including the one that lies furthest below the chord of the scree plot."""
    shares = spectrum.shares
    chord = shares[..., :1] + (shares[..., -1:] - shares[..., :1]) * np.linspace(0, 1, shares.shape[-1])
    below = chord - shares
    elbow = (below >= below.max(axis=-1, keepdims=True) - TOLERANCE).argmax(axis=-1)
    return np.minimum(elbow + 1, spectrum.rank)


def broken_stick(spectrum: Spectrum) -> Any:
    """Components until a share fails to exceed the matching piece of a stick broken at random into n."""
    n = spectrum.size
    pieces = np.cumsum(1 / np.arange(n, 0, -1))[::-1] / n
    return _leading(spectrum.shares > pieces[: spectrum.values.shape[-1]] + TOLERANCE)


def parallel(spectrum: Spectrum, thresholds: Floats) -> Any:
    """Components until an eigenvalue fails to exceed its threshold from random data."""
    k = min(len(thresholds), spectrum.values.shape[-1])
    return _leading(spectrum.values[..., :k] > thresholds[:k] + TOLERANCE)


def average_partials(spectrum: Spectrum) -> Floats:
    """(…, n − 1): the mean squared partial correlation with 0, 1, … components removed; ∞ where it is undefined."""
    n = spectrum.size
    residual, loadings = reproduced(spectrum), spectrum.loadings()
    averages = np.full((*residual.shape[:-2], n - 1), np.inf)
    for removed in range(min(n - 1, loadings.shape[-1])):
        left = diagonal(residual)
        inverse = ratio(1.0, left)
        total = (inverse[..., None, :] @ (residual * residual) @ inverse[..., None])[..., 0, 0]
        averages[..., removed] = np.where(left.min(axis=-1) > TOLERANCE, (total - n) / (n * (n - 1)), np.inf)
        residual -= outer(loadings[..., removed], loadings[..., removed])
    return averages


def minimum_average_partial(spectrum: Spectrum) -> Any:
    """Velicer's MAP: the number of components whose removal leaves the least partial correlation."""
    return average_partials(spectrum).argmin(axis=-1)


def settle(spectrum: Spectrum, kept: Any) -> Any:
    """What a rule's count becomes in use: at least 1, and never a split of equal eigenvalues."""
    if kept.ndim == 0 and kept > 0 and not spectrum.tied[kept - 1]:
        return kept
    may_stop = ~spectrum.tied & (np.arange(1, spectrum.values.shape[-1] + 1) >= kept[..., None])
    return may_stop.argmax(axis=-1) + 1


def null_cost(m: int, n: int) -> float:
    """Roughly the floating-point operations in one draw of `null_eigenvalues`."""
    k = min(m - 1, n)
    return 3.0 * k**3 + k * n * (k + (150.0 if m > n else 300.0))


def null_eigenvalues(m: int, n: int, draws: int, seed: int, done: Callable[[float], None]) -> Floats:
    """(draws, min(m − 1, n)): the correlation eigenvalues of m rows of n uncorrelated normal columns, falling.

    For m > n a draw is Bartlett's triangular factor of a Wishart matrix, so its cost does not depend on m.
    """
    k = min(m - 1, n)
    below = np.tril_indices(n, -1) if m > n else None

    def simulate(span: slice) -> Floats:
        random, size = np.random.default_rng([seed, span.start]), span.stop - span.start
        if below is None:
            factor = random.standard_normal((size, n, k))
        else:
            factor = np.zeros((size, n, n))
            factor[:, *below] = random.standard_normal((size, len(below[0])))
            factor[:, np.arange(n), np.arange(n)] = np.sqrt(random.chisquare(m - np.arange(1, n + 1), (size, n)))
        factor /= np.sqrt(np.einsum("dij,dij->di", factor, factor))[..., None]
        return np.asarray(np.linalg.eigvalsh(factor.mT @ factor)[:, ::-1], dtype=np.float64)

    pieces, simulated = spans(draws, min(125, 2_000_000 // (n * k))), []
    for values in thread_map(simulate, pieces):
        simulated.append(values)
        done(len(simulated) / len(pieces))
    return np.concatenate(simulated)
