"""Rows of any name at the foot of a matrix that were worked out from it: norms, deviations and ideal solutions."""

from __future__ import annotations

import numpy as np

from loadstone.numerics.arrays import Floats, Ints
from loadstone.tables.detect.subtotals import SURE, last_digits

MOST_ROWS, MOST_WORKED = 300, 8
"""Nobody works a longer matrix by hand, or writes more such rows under it."""
FEWEST_ABOVE = 3
FEW = {0, 1, 2, 3}
CLOSE = 0.02
"""However it was rounded, a statistic lies within this share of the exact one."""
FINE_STEPS, IDEAL_EVIDENCE = 4, 7
"""A pair of ideals needs so many columns that vary. One that spans more steps than the first counts as three."""


def _statistics(values: Floats, tops: Ints) -> Floats:
    """Each statistic that a sheet may give under its columns, of the first so many rows: (statistics, tops, n)."""
    count = tops[:, None]
    total, squares, inverse = np.cumsum([values, values * values, 1 / values], axis=1)[:, tops - 1]
    low, high = np.minimum.accumulate(values)[tops - 1], np.maximum.accumulate(values)[tops - 1]
    scatter = squares - total * total / count
    variances = [scatter / count, scatter / (count - 1)]
    sizes = [total, squares, np.sqrt(squares), inverse, total / count, high - low]
    return np.array([*sizes, *variances, *np.sqrt(variances)])


def _chance_of_statistic(row: Floats, block: Floats, statistics: Floats, steps: Floats) -> float:
    gaps = np.abs(statistics - row)
    slack = np.fmin(0.51 * last_digits(np.vstack([block, row])), CLOSE * np.abs(row)) + 1e-6 * np.abs(row)
    fits = (gaps <= slack).all(axis=1)
    central = np.abs(row - (block.min(axis=0) + block.max(axis=0)) / 2) <= slack  # of a designed experiment
    if not fits.any() or central.all():
        return 1
    room = np.fmax(np.ptp(block, axis=0), np.abs(row - block.mean(axis=0)))
    whole = np.where(np.abs(row / steps - np.rint(row / steps)) < 1e-6, steps, 0)
    each = np.fmin(1, 2 * np.fmax(2 * slack, whole) / room).clip(1e-300)
    # Columns that follow from each other agree in all or none.
    rank = np.linalg.matrix_rank((block - block.mean(axis=0)) / np.where(room > 0, room, 1), tol=1e-9)
    return float(len(statistics) * np.exp(rank * np.log(each).mean()))


def _chance_of_extremes(row: Floats, block: Floats, steps: Floats) -> float:
    low, high = block.min(axis=0), block.max(axis=0)
    if not ((row == low) | (row == high)).all() or (block == row).all(axis=1).any():
        return 1
    if (row == low).all() and set(row.tolist()) <= FEW:
        return 1  # the smallest place in a table of counts
    others_at_ends = ((block == low) | (block == high)).sum(axis=0) - 2
    return float(np.fmin(1, np.fmax(2 * steps / (high - low), others_at_ends / (len(block) - 2))).prod())


def _are_ideals(pair: Floats, block: Floats) -> bool:
    """Whether two rows hold the least and the greatest value of every column between them, and are no rows of it."""
    ends = np.array([block.min(axis=0), block.max(axis=0)])
    repeated = (block[:, None] == pair).all(axis=2).any()
    fine = np.ptp(block, axis=0) > FINE_STEPS * np.fmin(1, last_digits(block))
    evidence = 2 * fine.sum() + (ends[1] > ends[0]).sum()
    return bool(np.array_equal(np.sort(pair, axis=0), ends) and not repeated and evidence >= IDEAL_EVIDENCE)


def worked_rows(values: Floats) -> dict[int, bool]:
    """The last rows, if each is a statistic of those above them, and for each whether the evidence settles it.

    A row of extremes may be a real alternative that is as good as the best, so it settles nothing.
    """
    m, n = values.shape
    if not FEWEST_ABOVE < m <= MOST_ROWS or n < 2 or not (np.abs(values) < 1e100).all():
        return {}
    tops, last = np.arange(max(FEWEST_ABOVE, m - MOST_WORKED), m), values[-1]
    with np.errstate(all="ignore"):
        every = _statistics(values, tops)
        near = (np.abs(every - last) <= CLOSE * np.abs(last)).all(axis=2).any(axis=0)
        for at in np.flatnonzero(near | (values[:-1] == last).any(axis=0).all()).tolist():
            top = int(tops[at])
            block, statistics, steps = values[:top], every[:, at], last_digits(values[:top])
            chances = np.array(
                [
                    (_chance_of_statistic(row, block, statistics, steps), _chance_of_extremes(row, block, steps))
                    for row in values[top:]
                ]
            )
            if (chances.min(axis=1) < 1).all() and MOST_WORKED * chances.min(axis=1).prod() < SURE:
                return {top + k: bool(chance < SURE) for k, chance in enumerate(chances[:, 0])}
        if m >= FEWEST_ABOVE + 2 and _are_ideals(values[-2:], values[:-2]):
            return {m - 2: False, m - 1: False}
    return {}
