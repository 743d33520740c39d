"""The cross-products of a block of rows, in the form that BLAS multiplies fastest."""

from __future__ import annotations

import numpy as np

from loadstone.numerics.arrays import Floats
from loadstone.numerics.threads import has_small_kernels

_ROWS_ABREAST = {2: 2, 3: 4, 5: 2, 6: 2, 7: 2}
"""At these widths, BLAS multiplies faster with so many rows side by side, although some products are wasted."""
_SHORT_RUN = 128
_SHORT_ROW_MAJOR, _SHORT_COLUMN_MAJOR = range(6, 101), range(3, 41)
"""The widths at which the kernels for small matrices take about a third less time."""


def cross_products(block: Floats) -> Floats:
    """``block.T @ block``, for a block that is contiguous in either order."""
    m, n = block.shape
    by_rows = block.flags.c_contiguous
    if n in (_SHORT_ROW_MAJOR if by_rows else _SHORT_COLUMN_MAJOR) and has_small_kernels():
        whole = m - m % _SHORT_RUN
        cross = _by_short_runs(block[:whole])
    elif by_rows and (abreast := _ROWS_ABREAST.get(n)):
        whole = m - m % abreast
        wider = block[:whole].reshape(-1, n * abreast)
        cross = np.einsum("aiaj->ij", np.dot(wider.T, wider).reshape(abreast, n, abreast, n))
    else:
        whole, cross = m, np.dot(block.T, block)
    if whole < m:
        cross += np.dot(block[whole:].T, block[whole:])
    return cross


def _by_short_runs(block: Floats) -> Floats:
    """The upper triangle from two oblong products. A square one would go to `syrk`, which has no small kernel."""
    n = block.shape[1]
    runs, half, upper = block.reshape(-1, _SHORT_RUN, n), n // 2, np.zeros((n, n))
    upper[:half] = (runs[..., :half].mT @ runs).sum(axis=0)
    upper[half:, half - 1 :] = (runs[..., half:].mT @ runs[..., half - 1 :]).sum(axis=0)
    return np.where(np.tri(n, dtype=bool), upper.T, upper)
