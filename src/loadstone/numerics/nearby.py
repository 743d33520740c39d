"""The leading components of a table without one of its rows or criteria, from the spectrum of the whole.

The form of that change allows a few small products to reach the digits of a full decomposition, even where the
eigenvalues crowd at the cut.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, Mask
from loadstone.numerics.leading import Leading
from loadstone.numerics.spectrum import TOLERANCE, Spectrum, spectrum_of

LEAST_DOWNDATED = 40
"""From this width on, `downdated` is quicker than a full decomposition even where the cut is crowded."""
_SPARE = 6
"""So many components past the kept ones may be followed too, to end at a wider gap."""
_ROUNDS, _TURNED_ROUNDS, _SETTLED = 20, 2, 1e-11
_HALVINGS = 54
"""So many take any interval between two eigenvalues down to rounding."""


def downdated(lost: Floats, known: Spectrum, q: int, kaiser: bool) -> tuple[Mask, Leading | None]:
    """For R − uuᵀ scaled to a unit diagonal, with each u in `lost`: which were solved, and their components.

    With `kaiser`, they include all that reach 1. Losing uuᵀ raises no eigenvalue, and scaling raises none by more than
    its largest factor (Ostrowski's theorem). So p eigenvalues above that `ceiling` for the next are the first p.
    """
    values, squares = known.values, lost * lost
    tops = np.minimum(values, 1.0) if kaiser else values
    p = q + int(np.argmax((tops[:-1] - values[1:])[q - 1 : q + _SPARE]))
    ceiling = (values[p] + TOLERANCE) / (1 - squares.max(axis=1))
    solved = ceiling < tops[p - 1] * (1 - 2 * TOLERANCE)
    if not solved.any():
        return solved, None
    vectors, squares = np.ascontiguousarray(known.axes()), squares[solved, None]
    along = (lost[solved] @ vectors)[:, None]
    span, settled = _downdated_span(values, vectors, along, squares, p)
    solved[solved] = settled
    span, along = span[settled], along[settled]
    axes = span @ vectors.T * np.sqrt(1 - squares[settled])
    unit = np.linalg.inv(np.linalg.cholesky(axes @ axes.mT))
    span, axes = unit @ span, unit @ axes
    inside = spectrum_of((span * values - span @ along.mT * along) @ span.mT)
    first = (inside.values[:, -1] > ceiling[solved]) & ~inside.tied.any(axis=1)
    solved[solved] = first
    found = Leading(inside.values[first], axes[first].mT @ inside.basis[first])
    return solved, found if first.any() else None


def _downdated_span(values: Floats, vectors: Floats, along: Floats, squares: Floats, p: int) -> tuple[Floats, Mask]:
    """p rows that span solutions of (R − uuᵀ)x = λ(I − diag u²)x in R's eigenvectors, and whether they settled.

    `along` is u in those coordinates. Each round solves for uuᵀ exactly, by the Sherman–Morrison formula.
    """
    size, n, outside = len(along), len(values), along[..., p:]
    span = np.tile(np.eye(p, n), (size, 1, 1))
    stays = 1 - squares @ vectors[:, p:] ** 2  # the diagonal of I − diag u² in those coordinates
    with np.errstate(all="ignore"):  # one that diverges does not settle
        for round_ in range(_ROUNDS):
            image = span * values - span @ along.mT * along
            shrunk = (span.reshape(-1, n) @ vectors.T).reshape(span.shape) * squares
            scaled = span - (shrunk.reshape(-1, n) @ vectors).reshape(span.shape)
            inside: Any = np.linalg.solve(scaled[..., :p].mT, image[..., :p].mT).mT
            if round_ < _TURNED_ROUNDS:  # later rounds barely move the eigenvectors inside the span
                roots, turn = np.linalg.eigh(np.nan_to_num(inside + inside.mT) / 2)
                inverse = 1 / (roots[..., None] * stays - values[p:])
                pull = outside * inverse
            step = turn.mT @ (image - inside @ scaled)[..., p:] * inverse
            step -= pull * (step @ outside.mT / (1 + pull @ outside.mT))
            span[..., p:] += np.clip(turn @ step, -0.1, 0.1)
            settled: Mask = np.abs(step).max(axis=(1, 2)) < _SETTLED
            if settled.all():
                break
    return span, settled


def without_criteria(known: Spectrum, criteria: Ints, p: int) -> list[Leading | None]:
    """The first p components of R without each of some criteria; None where they could not be found in this way.

    Between any two eigenvalues of R lies one μ without criterion j: the root of Σ v_jk² / (λ_k − μ).
    """
    values, vectors = known.values, np.ascontiguousarray(known.axes())
    along = vectors[criteria, None]
    low, high = np.tile(values[1 : p + 1], (len(along), 1)), np.tile(values[:p], (len(along), 1))
    with np.errstate(all="ignore"):  # a root that falls on an eigenvalue fails the check
        for _ in range(_HALVINGS):
            roots = (low + high) / 2
            past = (1 / (values - roots[..., None]) @ (along * along).mT)[..., 0] > 0
            low, high = np.where(past, low, roots), np.where(past, roots, high)
        axes = along / (values - roots[..., None]) @ vectors.T
        axes /= np.linalg.norm(axes, axis=2, keepdims=True)
    return [
        Leading(own, np.delete(rows, j, axis=1).T) if np.abs(rows[:, j]).max() < _SETTLED else None
        for j, own, rows in zip(criteria.tolist(), roots, axes, strict=True)
    ]
