"""Brackets that mark an estimate from few cases, as in health surveys, and that read as a minus sign."""

from __future__ import annotations

import numpy as np

from loadstone.numerics.arrays import Floats, Matrix, floats, select

JUDGED_ROWS, MOST_JUDGED = 1000, 300
FEWEST_VALUES, FEWEST_MIRRORED = 15, 3
"""It takes so many different sizes in a column, so many such columns, and so many rows with a negative number."""
CLEAR_OF_ZERO = 0.4
"""No number of a mirrored column is smaller in size than this share of the median."""
MOST_NEGATIVE = 0.4


def mirrored(values: Matrix, low: Floats) -> list[int]:
    """The columns with negative numbers, if in several these mirror the positive ones and nothing lies near zero.

    `low` is each column's least value.
    """
    signed = np.flatnonzero(low < 0).tolist()
    if len(signed) < FEWEST_MIRRORED or len(values) < FEWEST_VALUES:
        return []
    block = floats(select(values, signed[:MOST_JUDGED]), slice(JUDGED_ROWS))
    negative, found = block < 0, []
    for k in np.flatnonzero(negative.sum(axis=0) < MOST_NEGATIVE * np.isfinite(block).sum(axis=0)).tolist():
        sizes = np.sort(np.abs(block[np.isfinite(block[:, k]), k]))
        middle, minus = sizes[len(sizes) // 2], -block[negative[:, k], k]
        if sizes[0] > CLEAR_OF_ZERO * middle and len(set(sizes.tolist())) >= FEWEST_VALUES:
            found += [k] if len(set(minus.tolist())) > 1 and minus.max() < 2 * middle else []
    return signed if min(len(found), negative[:, found].any(axis=1).sum()) >= FEWEST_MIRRORED else []
