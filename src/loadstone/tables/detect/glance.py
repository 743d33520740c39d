"""A quick look at a large frame, which spares nearly every one the passes and copies that sifting takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from loadstone.numerics.arrays import Columns, Matrix, floats
from loadstone.tables.detect.misfits import end_rows, misfits
from loadstone.tables.detect.missing_codes import CODES, nines_among_ratings
from loadstone.tables.detect.rows import named_summaries, verdicts
from loadstone.tables.detect.signs import mirrored
from loadstone.tables.detect.verdicts import SAMPLE_ROWS

END_ROWS = 500
"""The rules for rows see so many at each end."""
SEARCHED_CELLS, SPREAD_CELLS = 2_000_000, 10_000
"""Codes for missing cells are sought in all cells of a labelled table of that size, or in so many, evenly spread."""
MEAN_ERRORS = 5
"""A row of means lies within so many standard errors of the means of the spread rows."""


def deserves_sifting(values: Matrix, labels: Callable[[slice], Sequence[Sequence[Any]]]) -> bool:
    """Whether a table shows any sign of a row or a number that is no data. `labels` gives some rows' label cells."""
    m, n = values.shape
    if misfits(floats(values, end_rows(m)), floats(values, slice(SAMPLE_ROWS)), lambda _: ""):
        return True
    for rows in (slice(END_ROWS), slice(max(0, m - END_ROWS), m)):
        columns = [np.fromiter(cells, dtype=object, count=len(cells)) for cells in labels(rows)]
        if columns and (named_summaries(end := floats(values, rows), columns) or verdicts(end, columns, ())):
            return True
    spread = floats(values, slice(1, m - 1, max(1, min(m // 8, m * n // SPREAD_CELLS))))
    if len(spread) < 3:
        return False
    with np.errstate(all="ignore"):
        if columns and m * n <= SEARCHED_CELLS:
            vectors = values.vectors if isinstance(values, Columns) else values.T
            extremes = np.array([(np.fmin.reduce(vector), np.fmax.reduce(vector)) for vector in vectors])
        else:
            extremes = np.array([np.fmin.reduce(spread), np.fmax.reduce(spread)])
        ends, known = floats(values, np.array([0, m - 1])), np.nan_to_num(spread)
        sums = 2 * (np.abs(ends) > m / 4 * np.abs(known).mean(axis=0)).sum(axis=1) > n
        slack = MEAN_ERRORS * known.std(axis=0) / np.sqrt(len(spread))
        means = (np.abs(ends - known.mean(axis=0)) <= slack).all(axis=1)
    if nines_among_ratings(values, np.fmax.reduce(spread)) or mirrored(spread, np.fmin.reduce(spread)):
        return True
    return bool(sums.any() or means.any() or np.isin(extremes, list(CODES)).any())
