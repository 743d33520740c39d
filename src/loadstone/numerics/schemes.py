"""Weighting schemes. Each takes a spectrum of correlations, or a stack, with q, and gives weights that sum to 1."""

from __future__ import annotations

from typing import Any

import numpy as np

from loadstone.numerics.arrays import Floats
from loadstone.numerics.moments import Moments, correlations
from loadstone.numerics.rotation import orthomax
from loadstone.numerics.spectrum import Spectrum


def unit_sum(values: Floats) -> Floats:
    """Scale the last axis to sum to 1."""
    scaled: Floats = values / values.sum(axis=-1, keepdims=True)
    return scaled


def _kept(spectrum: Spectrum, q: Any) -> tuple[Floats, Floats]:
    """The eigenvectors up to the largest q, and the eigenvalues as a column with zeros past each member's own q."""
    q = np.asarray(q)
    if q.ndim == 0:
        return spectrum.axes(int(q)), spectrum.values[..., : int(q), None]
    most = int(q.max())
    return spectrum.axes(most), (spectrum.values[..., :most] * (np.arange(most) < q[..., None]))[..., None]


def communality(spectrum: Spectrum, q: Any) -> Floats:
    """Σ λ_k v_jk²."""
    axes, values = _kept(spectrum, q)
    return unit_sum(((axes * axes) @ values)[..., 0])


def pc1_absolute(spectrum: Spectrum, q: Any) -> Floats:
    """|v_j1|, whatever q is."""
    return unit_sum(np.abs(spectrum.axes(1)[..., 0]))


def share_absolute_loadings(spectrum: Spectrum, q: Any) -> Floats:
    """Σ λ_k |a_jk|."""
    axes, values = _kept(spectrum, q)
    return unit_sum((np.abs(axes) @ values**1.5)[..., 0])


def share_absolute_eigenvectors(spectrum: Spectrum, q: Any) -> Floats:
    """Σ λ_k |v_jk|."""
    axes, values = _kept(spectrum, q)
    return unit_sum((np.abs(axes) @ values)[..., 0])


def oecd(spectrum: Spectrum, q: Any) -> Floats:
    """Each criterion's largest squared loading after varimax."""
    counts = np.broadcast_to(q, spectrum.values.shape[:-1]).reshape(-1)
    loadings = spectrum.loadings(int(counts.max())).reshape(len(counts), spectrum.size, -1)
    largest = np.empty(loadings.shape[:2])
    for count in np.unique(counts):
        largest[counts == count] = (orthomax(loadings[counts == count, :, :count], 1.0) ** 2).max(axis=-1)
    return unit_sum(largest).reshape(*spectrum.values.shape[:-1], -1)


def pillar_covariances(moments: Moments, coefficients: Floats) -> Floats:
    """The covariances of the pillar scores, from the (…, pillars, n) signed weights inside each pillar."""
    if moments.root is None:
        return coefficients @ correlations(moments) @ coefficients.mT
    scores = moments.root @ (coefficients * moments.inverse_lengths).T
    return scores.T @ scores
