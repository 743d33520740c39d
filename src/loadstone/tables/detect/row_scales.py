"""Whether the numbers of a short table are measured row by row, as they are where each row is a criterion.

Rows of very different sizes prove nothing alone: large and small firms have them. Units also show in the digits.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats
from loadstone.tables.detect.missing_codes import TOP_OF_SCALE

SCALES_APART = 1.5
"""Rows have scales of their own if their sizes differ so many times more than the cells within them."""
LEAST_SPAN = 0.5
"""The largest row is then larger than the smallest by at least so many powers of ten."""
MOST_DECIMALS, CHANCE = 3, 0.01
"""A row lacks the decimals of another if its last digits would all be 0 by less than that chance."""
ROUND = 5
FEW_ROWS, RATING_SPAN = 12, 1.3
"""Among so few rows, one of ratings stands out if another is larger by so many powers of ten."""


class RowScales(NamedTuple):
    """`apart`: each row keeps to its own size. `written`: the digits go by row as well."""

    apart: bool = False
    written: bool = False


def _decimals(values: Floats) -> Floats:
    """How many decimals each cell has, or one more than `MOST_DECIMALS`. Zeros and gaps have NaN."""
    scaled = values[..., None] * 10.0 ** np.arange(MOST_DECIMALS + 1)
    return np.where(np.abs(values) > 0, (np.abs(scaled - scaled.round()) > 1e-6).sum(axis=-1), np.nan)


def _has_own_decimals(values: Floats) -> bool:
    """Whether most cells of one row have more decimals than any cell of another."""
    decimals = _decimals(values)
    full = decimals[np.isfinite(decimals).sum(axis=1) >= max(3, values.shape[1] - 1)]
    if len(full) < 2:
        return False
    lacking = np.sort(np.nan_to_num(full), axis=1)[:, (full.shape[1] - 1) // 2].max() - np.nanmax(full, axis=1).min()
    return bool(len(full) * 10.0 ** (-lacking * full.shape[1]) < CHANCE)


def _has_ratings(values: Floats, sizes: Floats) -> bool:
    """Whether a row of small whole numbers stands far below another, and not just as a small town's counts do.

    Some other row must have fractions, or be round throughout as prices are.
    """
    rated = ((values % 1 == 0) & (values > 0) & (values <= TOP_OF_SCALE)).all(axis=1)
    uncounted = (values % 1 > 0).any() or ((values % ROUND == 0) & (values > TOP_OF_SCALE)).all(axis=1).any()
    return bool(
        len(values) <= FEW_ROWS and rated.any() and uncounted and sizes.max() - sizes[rated].min() > RATING_SPAN
    )


def _are_multiples(logs: Floats) -> bool:
    """Whether every row is the first times some number, which gives it that number's decimals."""
    return bool(np.ptp(logs - logs[0], axis=1).max() < 1e-9)


def row_scales(values: Floats) -> RowScales:
    """What a table's numbers say about its rows."""
    with np.errstate(all="ignore"):
        logs = np.log10(np.abs(values))
        known = np.isfinite(logs)
        counts = known.sum(axis=1)
        if (usable := counts > 1).sum() < 3:
            return RowScales()
        sizes = np.where(known, logs, 0).sum(axis=1) / counts
        spreads = np.sqrt((np.where(known, logs - sizes[:, None], 0) ** 2).sum(axis=1) / counts)[usable]
        sizes, values = sizes[usable], values[usable]
        if (
            np.ptp(sizes) < LEAST_SPAN
            or _are_multiples(logs)
            or sizes.std() <= SCALES_APART * np.sort(spreads)[len(spreads) // 2]
        ):
            return RowScales()
        return RowScales(True, _has_own_decimals(values) or _has_ratings(values, sizes))
