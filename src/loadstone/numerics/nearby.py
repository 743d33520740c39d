"""The leading components of matrices that differ little from one whose spectrum is known.

Leaving one row out of thousands barely moves R. Where the kept components stand well apart from the rest, a few
small products then reach the same digits as a full decomposition, in a third of its time.
"""

from __future__ import annotations

import numpy as np

from loadstone.numerics.arrays import Floats, Mask
from loadstone.numerics.spectrum import TOLERANCE, Spectrum, reproduced, spectrum_of

_CONTRACTION = 0.05
"""The most that a matrix may move, as a share of the gap at the cut. Each round gains a digit or more."""


def steady(matrices: Floats, known: Spectrum, q: int, kaiser: bool) -> Mask:
    """Which of a stack are near enough for `leading`; with `kaiser`, so near that the rule must keep q again.

    No eigenvalue moves further than the Frobenius norm of the change (Weyl's inequality).
    """
    last, following = known.values[q - 1 : q + 1]
    room = _CONTRACTION * (last - following)
    if kaiser:
        room = min(room, last - 1 - TOLERANCE, 1 - 2 * TOLERANCE - following)
    change = matrices - reproduced(known)
    near: Mask = np.sqrt(np.einsum("ijk,ijk->i", change, change)) < room
    return near


def leading(matrices: Floats, known: Spectrum, q: int) -> Spectrum:
    """The first q eigenvalues and eigenvectors of each of a `steady` stack."""
    vectors = np.ascontiguousarray(known.axes())
    turned, gaps = vectors.T @ matrices @ vectors, known.values[:q] - known.values[q:, None]
    span = np.zeros((*matrices.shape[:2], q))
    span[:, :q] = np.eye(q)
    for _ in range(20):  # seek the tilt, in the last rows, at which the span maps into itself
        image = turned @ span
        step = (image[:, q:] - span[:, q:] @ image[:, :q]) / gaps
        span[:, q:] += step
        if np.abs(step).max() < 1e-14:
            break
    basis = np.linalg.qr(span).Q
    inside = spectrum_of(basis.mT @ turned @ basis)
    return Spectrum(inside.values, vectors @ (basis @ inside.basis))
