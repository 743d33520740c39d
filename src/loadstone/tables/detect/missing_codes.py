"""Numbers such as −999 that stand for a missing cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Columns, Floats, Ints, Matrix, floats, select
from loadstone.tables.detect.cells import TEXT, TypedNumber, is_truth, mark_of, scan
from loadstone.tables.names import fold, is_none

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_REPEATED = [digit * (10**digits // 9) for digits in range(2, 6) for digit in (7, 8)]
CODES = frozenset(
    [*_NINES, *_REPEATED, 999.9, 9999.9, 999.99, -7, -8, -9, -99.9, -99.99, -999.9, -999.99, -9999.9]
    + [-code for code in _NINES + _REPEATED]
)
FEWEST_OTHERS = 4
FAR_ALONE, FAR_REPEATED = 5, 2
"""A code lies so many times the range of its column outside it. Less will do if the column has it more than once."""
TOP_OF_SCALE = 12
"""Two digits are a code only beside answers up to this, unless they are repeated."""
NINE, FEWEST_NINES, JUDGED_ROWS = 9, 3, 5000
"""One digit is a code only if so many columns each have it so often, among so many first rows."""
FEWEST_ANSWERS = 30
_ANSWERS = frozenset(map(fold, ["none", "nil", "unknown", "yok", "bilinmiyor", "nema", "nepoznato", "x", "х", "nd"]))
"""Marks of a missing number that are also names of categories: a household's toilet may be "none"."""


class Declared(NamedTuple):
    """What the user calls missing."""

    numbers: tuple[float, ...]
    words: frozenset[str]


@lru_cache(maxsize=8)
def declared(typed: tuple[str, ...]) -> Declared:
    """The entries of `missing_values`, each of which may list several with commas. "none" declares nothing."""
    texts = [text.strip() for entry in typed for text in entry.split(",")]
    numbers = {
        text: kind.either for text in texts if isinstance(kind := scan(text), TypedNumber) and not is_truth(text)
    }
    words = {fold(text) for text in texts if text not in numbers} - {"", "none"}
    return Declared(tuple(numbers.values()), frozenset(words))


def zero_marks(typed: Sequence[str]) -> frozenset[str]:
    """The entries of `zeros`, each of which may list several with commas."""
    return frozenset(mark_of(text) for entry in typed for text in entry.split(",")) - {""}


def is_no_category(text: str, typed: tuple[str, ...]) -> bool:
    """Whether a text among categories marks a gap. With "none" for `missing_values`, only an empty one does."""
    kind, (numbers, words) = scan(text), declared(typed)
    if isinstance(kind, TypedNumber):
        return kind.either in numbers or fold(text) in words
    if not text or fold(text) in words:
        return True
    return kind is not TEXT and fold(text) not in _ANSWERS and not is_none(typed)


def blanked(values: Matrix, codes: Sequence[float], shift: Floats) -> Matrix:
    """A table with NaN for the codes. Only the columns that hold one are copied."""
    vectors = list(values.vectors if isinstance(values, Columns) else values.T)
    for j, vector in enumerate(vectors):
        wanted = np.array(codes) - shift[j]
        if (found := np.isin(vector, wanted.astype(vector.dtype) if vector.dtype.kind == "f" else wanted)).any():
            vectors[j] = np.where(found, np.nan, vector)
    return Columns(vectors)


def nines_among_ratings(values: Matrix, high: Floats) -> list[int]:
    """The columns in which 9 recurs above a scale that ends by 6, as "don't know" does, if there are several."""
    columns = np.flatnonzero(high == NINE).tolist()
    found, graded = [], 0
    for j in columns if len(columns) >= FEWEST_NINES and len(values) >= FEWEST_ANSWERS else ():
        column = floats(select(values, [j]), slice(JUDGED_ROWS))[:, 0]
        steps = np.unique(column[column < NINE - 1])
        if NINE - 2 in steps:
            graded += 1
        elif len(steps) >= FEWEST_OTHERS and (np.diff(steps) == 1).sum() > 1 and (column == NINE).sum() >= FEWEST_NINES:
            found.append(j)
    return found if len(found) >= FEWEST_NINES * max(1, graded) else []


def minus_ones(values: Matrix, low: Floats) -> list[int]:
    """The columns in which −1 is the table's only negative number, if it lies apart from the rest in several."""
    columns = np.flatnonzero(low == -1).tolist()
    if len(columns) < 2 or len(values) < FEWEST_ANSWERS or (low[low != -1] < 0).any():
        return []
    steps = [np.unique(floats(select(values, [j]), slice(JUDGED_ROWS))) for j in columns]
    measured = {j: own[1] for j, own in zip(columns, steps, strict=True) if np.isfinite(own).sum() > TOP_OF_SCALE}
    apart = sum(least > 1 for least in measured.values())
    return list(measured) if apart > 1 and min(measured.values()) >= 0 else []


def suspect_codes(values: Matrix, low: Floats, high: Floats) -> Iterator[tuple[int, float, Ints]]:
    """Each column, code and rows in which a code lies far outside the other values. `low` and `high` are the ranges."""
    for j in nines_among_ratings(values, high):
        column = floats(select(values, [j]))[:, 0]
        yield from ((j, code, rows) for code in (NINE - 1, NINE) if len(rows := np.flatnonzero(column == code)))
    for j in minus_ones(values, low):
        yield j, -1, np.flatnonzero(floats(select(values, [j]))[:, 0] == -1)
    for j, ends in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        if CODES.isdisjoint(ends):
            continue
        column = floats(select(values, [j]))[:, 0]
        present = np.unique(column[np.isin(column, list(CODES))]).tolist()
        for end in CODES.intersection(ends):
            # Codes come in families, such as 97, 98 and 99, and none of them vouches for another.
            family = [code for code in present if 0.7 < code / end < 1.5]
            coded = np.isin(column, family)
            others = column[~coded & np.isfinite(column) & ~np.isin(column, list(CODES.intersection(ends)))]
            if len(others) >= FEWEST_OTHERS and _is_far(end, others, np.flatnonzero(coded), values, j, high):
                yield from ((j, code, np.flatnonzero(column == code)) for code in family)


def _is_far(code: float, others: Floats, rows: Ints, values: Matrix, j: int, high: Floats) -> bool:
    least, most = float(others.min()), float(others.max())
    if code < 0 <= least:
        return code < -10 or (most <= TOP_OF_SCALE and bool((others % 1 == 0).all())) or len(rows) > 2
    reach = max(least - code, code - most) / max(most - least, abs(most) / 2, 1e-300)
    if len(rows) > 1:
        return reach > FAR_REPEATED
    row = np.delete(floats(values, rows)[0], j)
    large = 2 * sum(value not in CODES for value in row[row == np.delete(high, j)].tolist()) > len(row)
    on_scale = most <= TOP_OF_SCALE and bool((others % 1 == 0).all())
    return reach > FAR_ALONE and (on_scale or (abs(code) > 100 and not large))
