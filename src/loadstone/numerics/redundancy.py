"""Criteria that repeat each other, found without an n × n matrix where the table is wide."""

from __future__ import annotations

import numpy as np

from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.moments import Moments, correlations
from loadstone.numerics.spectrum import Spectrum
from loadstone.numerics.threads import spans

NEAR_DUPLICATE = 0.98
ALL_PAIRS = 2000
"""In a wide table with more criteria than this, only exact duplicates are looked for."""


def near_duplicates(moments: Moments) -> tuple[Ints, Ints, Floats]:
    """The pairs of columns with |r| of at least `NEAR_DUPLICATE`, and r, strongest first."""
    if moments.root is None:
        first, second, r = _strong(correlations(moments), 0)
    elif moments.root.shape[1] <= ALL_PAIRS:
        unit = moments.root * moments.inverse_lengths
        found = [_strong(unit[:, span].T @ unit, span.start) for span in spans(unit.shape[1], len(unit))]
        first, second, r = (np.concatenate(parts) for parts in zip(*found, strict=True))
    else:
        # Twins project to the same length on any direction, so sorting by it brings them together.
        root, inverse = moments.root, moments.inverse_lengths
        key = np.abs(np.sin(np.arange(len(root)) ** 2.0) @ root * inverse)
        ordered = np.sort(key)
        order = np.argsort(key) if (np.diff(ordered) < 1e-11).any() else np.zeros(1, dtype=np.intp)
        close = np.flatnonzero(np.diff(key[order]) < 1e-11)
        first, second = np.sort([order[close], order[close + 1]], axis=0)
        r = (root[:, first] * root[:, second]).sum(axis=0) * inverse[first] * inverse[second]
    order = np.argsort(-np.abs(r), kind="stable")[: np.count_nonzero(np.abs(r) >= NEAR_DUPLICATE)]
    return first[order], second[order], r[order]


def _strong(rows: Floats, start: int) -> tuple[Ints, Ints, Floats]:
    first, second = np.nonzero(np.abs(rows) >= NEAR_DUPLICATE)
    above = first + start < second
    return first[above] + start, second[above], rows[first[above], second[above]]


def dependent_columns(spectrum: Spectrum) -> Ints:
    """The columns that are exact linear combinations of others."""
    return np.flatnonzero((spectrum.axes(int(spectrum.rank)) ** 2).sum(axis=1) < 1 - 1e-8)
