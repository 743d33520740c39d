"""Rows at the ends of a table whose numbers are of another kind than their columns: directions, years and weights."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from string import digits
from typing import Literal

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, Mask
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import YEARS
from loadstone.tables.detect.keys import TOP_GRADE

Misfit = Literal["directions", "years", "weights", "apart"]
"""A row that is "apart" is unlike the others, but nothing settles what it is."""

FIRST_ROWS, LAST_ROWS = 4, 8
"""Such rows are sought among so many at the top and at the bottom."""
FEWEST_OTHERS = 2
"""It takes so many ordinary rows to tell what a column holds."""
FAR = 0.25
"""A number is far from a column if it lies outside by this share of the column's range, or of its least value."""
TINY, MINUTE = 0.2, 0.005
"""Shares of a column's least value. The second tells even in a skewed column."""
MOST_ALIKE = 2
"""More rows of one kind than this are the table's ordinary rows."""
RECENT = range(1970, 2041)
"""A row of these, under an ordinary name, deserves a question."""
LATEST_YEARS = 15
"""The latest years of some indicators lie within so many."""
FEWEST_PATTERNED, OFF_SCALE = 4, 3
"""A pattern shows in so many cells. A cell is off its column's scale if it is so many times beyond its range."""
SIZES_APART = 5
"""Rows of whole numbers whose sums lie so many times apart are counts."""
MOSTLY_FRACTIONS = 0.7
WEIGHT_SLACK = 0.011
"""Weights that were rounded add up to their whole within this share."""


def adds_up(numbers: Sequence[float]) -> bool:
    """Whether some numbers make 1 or 100, as weights do."""
    return any(abs(sum(numbers) / whole - 1) <= WEIGHT_SLACK for whole in (1, 100))


def end_rows(m: int) -> Ints:
    """The positions of the first and last rows of a table."""
    return np.arange(m) if m <= FIRST_ROWS + LAST_ROWS else np.r_[:FIRST_ROWS, m - LAST_ROWS : m]


def _kinds(rows: Floats) -> tuple[Mask, Mask, Mask, Mask]:
    """Which rows hold only 1 and −1, which only years, which add up to 1 or 100, and which are grades up to 10."""
    gaps = np.isnan(rows)
    filled = 2 * gaps.sum(axis=1) <= min(rows.shape[1], 2 * rows.shape[1] - 4)
    with np.errstate(all="ignore"):
        signs = ((np.abs(rows) == 1) | gaps).all(axis=1)
        years = (((rows >= YEARS.start) & (rows < YEARS.stop) & (rows % 1 == 0)) | gaps).all(axis=1)
        sums = np.where(gaps, 0, rows).sum(axis=1)
        whole = (np.abs(sums - 1) <= WEIGHT_SLACK) | (np.abs(sums / 100 - 1) <= WEIGHT_SLACK)
        grades = (((rows <= TOP_GRADE) & (rows % 1 == 0)) | gaps).all(axis=1) & (sums > 0)
    positive = filled & ~(rows < 0).any(axis=1)
    return signs & filled, years & filled, whole & positive, grades & positive


def _most(holds: Mask, row: Floats) -> bool:
    return bool(2 * holds.sum() > (~np.isnan(row)).sum())


def _is_far(row: Floats, others: Floats) -> bool:
    """Whether most cells of a row lie far outside their columns."""
    if len(others) < FEWEST_OTHERS:
        return False
    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        return _most((np.fmax(low - row, row - high) > FAR * (high - low)) | ((row > 0) & (row < FAR * low)), row)


def _signs(row: Floats, others: Floats) -> Misfit | None:
    """What a row of 1 and −1 is, given the rows that hold other values."""
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    with np.errstate(all="ignore"):
        fractions = (others % 1 > 0).any(axis=0)
    if not (row < 0).any():
        graded = ~fractions & (high <= TOP_GRADE)  # 1 throughout is an ordinary answer on a scale
        return "apart" if _is_tiny(row, others) and _most(~graded, row) else None
    if (low[row < 0] >= 0).all() and _most(high > 2, row):
        return "directions"
    scaled = (low < 0) & (np.fmax(-low, high) <= 1)  # to the range from −1 to 1
    return "directions" if _most((fractions & ~scaled) | (np.fmax(-low, high) > 10), row) else None


def _is_tiny(row: Floats, others: Floats) -> bool:
    """Whether a row of grades from 0 to 10, or of percentages, lies far below its columns."""
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    below = ((row < TINY * low) & (low - row > FAR * (high - low))) | (np.fmax(row, 1) < MINUTE * low)
    return len(others) > FEWEST_OTHERS and _most(below, row)


def _are_weights(row: Floats, others: Floats, several: bool) -> bool:
    """Whether a row that adds up to 1 lies far below its columns. Two numbers need clearer evidence than `several`."""
    return _most(row < np.fmin.reduce(others), row) and (_is_far(row, others) if several else _is_tiny(row, others))


def _are_percentages(row: Floats, others: Floats) -> bool:
    """Whether a row makes exactly 100, and lies far below its columns, or below some and above others."""
    mixed = (row < TINY * np.fmin.reduce(others)).any() and (row > np.fmax.reduce(others)).any()
    return bool(abs(np.nansum(row) - 100) < 1e-9 and (mixed or _is_tiny(row, others)))


def _is_setting(row: Floats, others: Floats, whole: bool) -> bool:
    """Whether a row holds weights or directions by a sign that shows even where its numbers are not far from the rest.

    It is `whole` as no other row nearly is, or holds only 0 and 1 or small grades in columns that never do.
    """
    if len(others) <= FEWEST_OTHERS or np.isnan(row).any():
        return False
    sums, low, high = np.nansum(others, axis=1), np.fmin.reduce(others), np.fmax.reduce(others)
    if not (others % 1).any() and sums.max() > SIZES_APART * sums.min():
        return False  # counts, for large and small places
    if whole and row.min() > 0 and not (others < 0).any() and (row.sum() < 2 or not (row % 1).any()):
        return bool(row.sum() < (1 - FAR) * sums.min() or row.sum() > sums.max() / (1 - FAR))
    fractional = (others % 1 > 0).mean(axis=0) > MOSTLY_FRACTIONS
    if set(row.tolist()) == {0, 1}:
        return _most(fractional | (low > 2), row)
    graded = not (row % 1).any() and row.min() > 0 and row.max() <= TOP_GRADE
    return graded and fractional.sum() > 2 and _most(fractional & ((row < low) | (row > high)), row)


def _is_patterned(row: list[float]) -> bool:
    """Whether a row counts, repeats one number, holds only grades, or holds signed shares of 1."""
    if len(row) < FEWEST_PATTERNED:
        return False
    sizes = list(map(abs, row))
    if abs(sum(sizes) - 1) <= WEIGHT_SLACK:
        return True
    counts = {b - a for a, b in pairwise(sizes)} in ({0}, {1})
    return all(size % 1 == 0 and (counts or size <= TOP_GRADE) for size in sizes) and min(sizes) > 0


def _ignores_scales(row: Floats, others: Floats) -> bool:
    """Whether a row lies off the scale of several columns, each of which keeps to its own."""
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    gaps = np.fmax(low - row, row - high)
    off = (
        (np.fmax(row, low) > TOP_GRADE)
        & (low > 0)
        & (gaps > FAR * (high - low))
        & ((OFF_SCALE * row < low) | (row > OFF_SCALE * high))
    )
    astray = (row < low) | (row > high)
    return bool(len(others) > FEWEST_OTHERS and off.sum() > 1 and _most(astray, row))


def _are_fractions(ends: Floats) -> Mask:
    """Which rows lie between 0 and 1 throughout, as weights do that need not add up, such as the ends of intervals."""
    fractions: Mask = ((ends > 0) & (ends < 1)).all(axis=1) & (ends.shape[1] > 2)
    return fractions


def _are_recent(years: Floats) -> bool:
    """Whether some numbers could date their columns: they are recent, and lie close, repeat or go in even steps."""
    steps = set(np.diff(years).tolist())
    patterned = len(years) <= 3 or len(steps) <= 2 or len(set(years.tolist())) < len(years) - len(years) // 4
    return years.min() in RECENT and years.max() in RECENT and (patterned or bool(np.ptp(years) <= LATEST_YEARS))


def _is_numbered_like(name: str, neighbour: str) -> bool:
    """Whether two names differ only in their number, as "A1" and "A2" do."""
    stem = name.rstrip(digits)
    return stem not in ("", name) and name != neighbour and stem == neighbour.rstrip(digits)


def thresholds(ends: Floats, sample: Floats, name_of: Callable[[int], str]) -> list[int]:
    """The rows with the letters of an outranking method's settings, if there are small thresholds q and p.

    Where a label gives each row's kind, every row of another kind than the first goes with them.
    """
    with np.errstate(all="ignore"):
        small = (ends < np.fmax.reduce(sample) - np.fmin.reduce(sample)).all(axis=1) & (ends >= 0).all(axis=1)
    if small.sum() < 2:
        return []
    letters = {name_of(i).rpartition(" ")[2].lower().removesuffix("j"): i for i in range(len(ends))}
    if "o" in letters or "r" in letters or not all(own in letters and small[letters[own]] for own in "qp"):
        return []
    settings = [letters[own] for own in "qpvswf" if own in letters]
    kinds = [name_of(i).rpartition(" ")[0] for i in range(len(ends))]
    if kinds[0] and kinds[letters["q"]] == kinds[letters["p"]] != kinds[0] == kinds[1]:
        settings += [i for i, kind in enumerate(kinds) if kind and kind != kinds[0]]  # profiles of classes
    return settings


def misfits(ends: Floats, sample: Floats, name_of: Callable[[int], str]) -> dict[int, Misfit]:
    """What some rows at the ends of a table are, if they are no data. `sample` has rows to compare them with."""
    kinds = _kinds(ends)
    fractions = _are_fractions(ends)
    patterned = [i for i in {0, len(ends) - 1} if _is_patterned(ends[i].tolist())]
    if not (patterned or fractions.any() or any(kind.any() for kind in kinds)):
        return {}
    usual = _kinds(sample)
    signs, years, whole, grades = (kind & (among.sum() <= MOST_ALIKE) for kind, among in zip(kinds, usual, strict=True))
    rare = np.array(usual) & (np.sum(usual, axis=1, keepdims=True) <= MOST_ALIKE)
    others = sample[~rare.any(axis=0)]
    any_signs, _, _, any_grades = kinds  # however many rows are like them
    found: dict[int, Misfit | None] = {}
    for i in np.flatnonzero(any_signs | years | whole | grades).tolist():
        row, name = ends[i], name_of(i)
        several = np.isfinite(row).sum() > 2
        outermost = several and i in (0, len(ends) - 1)
        if any_signs[i] and vocabulary.heads_directions(name):
            found[i] = "directions"
        elif len(others) < FEWEST_OTHERS:
            continue
        elif signs[i]:
            found[i] = _signs(row, others)
        elif years[i] and _is_far(row, others):
            if not name or vocabulary.mentions_year(name) or (outermost and np.nanmin(row) == np.nanmax(row)):
                found[i] = "years"
            elif outermost and _are_recent(row[np.isfinite(row)]):
                found[i] = "apart"
        elif _is_numbered_like(name, name_of(i - 1 if i > 1 else min(i + 1, len(ends) - 1))):
            continue
        elif whole[i] and np.nansum(row) < 2 and not any_grades[i] and _are_weights(row, others, several):
            found[i] = "weights"
        elif outermost and (
            (grades[i] and (row.all() or np.nanmax(row) == 1) and _is_tiny(row, others))
            or _are_percentages(row, others)
            or _is_setting(row, others, whole[i])
        ):
            found[i] = "apart"
    for i in (i for i in (0, len(ends) - 1) if fractions[i] and not found.get(i)):
        rest = sample[~_are_fractions(sample)]
        if len(rest) >= max(FEWEST_OTHERS, len(sample) - 1) and (rest >= 1).all() and (rest == rest.round()).all():
            found[i] = "apart"
    for i in (i for i in patterned if not found.get(i) and len(sample) > 1):
        rest = sample[(sample != ends[i]).any(axis=1)]
        if len(rest) and _ignores_scales(ends[i], rest) and not _is_numbered_like(name_of(i), name_of(abs(i - 1))):
            found[i] = "apart"
    return {i: kind for i, kind in found.items() if kind}
