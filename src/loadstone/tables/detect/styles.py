"""How a column writes its numbers, and how its cells become numbers."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import (
    BLANK,
    MISSING,
    TEXT,
    CellKind,
    TypedNumber,
    declines,
    is_bracketed_step,
    is_truth,
    mark_of,
    numbered_answer,
    scan,
    scans,
    text_of,
)
from loadstone.tables.detect.vocabulary import CURRENCIES
from loadstone.tables.names import fold

EXACT_INTEGERS = 2**52
"""Beyond this, a column of integers is shifted before it becomes float64."""
SHIFT_ROWS = 8
FEWEST_STARRED = 10
"""So many numbers with stars follow a convention. Fewer may each need a look."""
_STARRED = re.compile(r"(-?[\d.,]+) ?([*†‡]{1,3})")
_ONLY_PLAIN = re.compile(r"[-+0-9.eE \n]*")
_SURELY_DECIMAL = re.compile(r"\.(?![0-9]{3}\b)")
"""A point that marks no thousands."""


class Style(NamedTuple):
    """How one column writes its numbers.

    Attributes
    ----------
    mark
        The decimal mark, or None if nothing has settled it.
    strict
        Whether a cell that fits only the other mark is a fault. It is where thousands are marked too.
    levels
        The folded answers that stand for 1, 2 and so on.
    numbered
        Whether an answer such as "3 - Fair" stands for its number.
    missing
        Further folded words that mark a missing cell.
    zeros
        The marks that stand for zero, as `mark_of` spells them.
    truths
        Whether TRUE and FALSE stand for 1 and 0. Among other numbers they are what a formula or an export left.
    declines
        Whether a numbered answer such as "Don't know (8)" is missing.
    starred
        Whether stars and daggers after a number are a publisher's flags.
    """

    mark: str | None = "."
    unit: str = ""
    shift: int = 0
    strict: bool = False
    levels: tuple[str, ...] = ()
    numbered: bool = False
    missing: frozenset[str] = frozenset()
    zeros: frozenset[str] = frozenset()
    truths: bool = True
    declines: bool = False
    starred: bool = False

    @property
    def takes_bare(self) -> bool:
        """Whether a number without a unit stands for itself."""
        return not self.shift and not self.levels and (not self.unit or self.unit in CURRENCIES)


class Fault(Enum):
    """Why a cell gives no number."""

    TEXT = 0
    AMBIGUOUS = 1
    MARK = 2
    UNIT = 3
    LEVEL = 4
    TRUTH = 5


def styles_of(columns: Sequence[Sequence[Any]], decimal: str | None, presumed: str | None) -> list[Style]:
    """How each column writes its numbers, from a sample of its cells.

    A cell such as 1.234 is settled by the rest of its column, then by the other columns, then by `presumed`.
    """
    found = [[number for number in map(scan, cells) if isinstance(number, TypedNumber)] for cells in columns]
    votes = [Counter("," if n.point is None else "." for n in column if None in n[:2]) for column in found]
    table = Counter(vote.most_common(1)[0][0] for vote in votes if vote)
    styles, pads = [], cache(partial(_pads, columns))
    for cells, column, vote in zip(columns, found, votes, strict=True):
        doubtful = sum(number.ambiguous for number in column)
        mark = vote.most_common(1)[0][0] if vote else None
        if mark is None and len(table) < 2:
            mark = next(iter(table), presumed)
            mark = None if mark and doubtful and _looks_grouped(cells, mark) and not pads(mark) else mark
        elif mark is not None and doubtful > 2 * vote[mark] and table[mark] == 1 and table.total() > 2:
            mark = table.most_common(1)[0][0]  # a stray cell does not outvote the whole table
        grouped = len(vote) > 1 and any(abs(number.either) >= 1000 for number in column)
        shift = shift_of([number.either for number in column[:SHIFT_ROWS]])
        strict, truths = bool(decimal or doubtful or grouped), all(number.either in (0, 1) for number in column)
        styles.append(Style(decimal or mark, usual_unit(column), shift, strict, truths=truths))
    return styles


def stars_in(columns: Sequence[Sequence[Any]]) -> set[str]:
    """The stars and daggers that follow numbers, if they are many."""
    found = [own[2] for cells in columns for cell in cells if (own := _STARRED.fullmatch(text_of(cell)))]
    return set(found) if len(found) >= FEWEST_STARRED else set()


def shift_of(head: Sequence[Any]) -> int:
    """What to take from a column that starts with these numbers, so that float64 keeps their differences.

    Only large integers that lie close together gain by it: a small number would lose its digits.
    """
    if not (head and isinstance(first := head[0], int) and abs(first) > EXACT_INTEGERS):
        return 0
    return 0 if any(abs(number) < abs(first) // 2 for number in head) else int(float(first))


def _looks_grouped(cells: Sequence[Any], mark: str) -> bool:
    """15.200 beside 980: no format writes fractions so, since it would show 15.2 or else 980.000."""
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    padded = any(re.search(rf"[{mark}]\d\d0$", text) for text in texts)
    return padded and any(text.isdigit() and text != "0" for text in texts)


def _pads(columns: Sequence[Sequence[Any]], mark: str) -> bool:
    """Whether a table has a cell such as 0.720, and so does write fractions that way."""
    padded = re.compile(rf"-?0[{mark}]\d\d0")
    return any(isinstance(cell, str) and padded.fullmatch(cell.strip()) for cells in columns for cell in cells)


def usual_unit(column: Sequence[TypedNumber]) -> str:
    """The unit of a column. A currency counts even if it is written only once."""
    units = [unit for unit, _ in Counter(n.unit for n in column if n.unit or n.either).most_common()]
    return (units[0] or next((unit for unit in units if unit in CURRENCIES), "")) if units else ""


def value_of(cell: Any, style: Style) -> float | Fault:
    """A cell's number less the column's shift, NaN if it is missing, or why it has none."""
    number = scan(cell)
    if style.starred and number is TEXT and (starred := _STARRED.fullmatch(text_of(cell))):
        number = scan(starred[1])
    if style.zeros and mark_of(cell) in style.zeros:
        return float(-style.shift)
    if style.levels or style.missing:
        word = fold(text_of(cell))
        if word in style.levels:
            return style.levels.index(word) + 1.0
        if word in style.missing:
            return math.nan
    if style.levels and number not in (BLANK, MISSING):
        return Fault.LEVEL
    if (
        style.numbered
        and (number is TEXT or is_bracketed_step(cell))
        and (answer := numbered_answer(text_of(cell))) is not None
    ):
        return math.nan if style.declines and declines(text_of(cell)) else float(answer)
    if isinstance(number, CellKind):
        return Fault.TEXT if number is TEXT else math.nan
    if not style.truths and number.point in (0, 1) and is_truth(cell):
        return Fault.TRUTH
    if number.unit != style.unit:
        if number.unit and not style.unit and number.unit not in CURRENCIES:
            return Fault.UNIT if vocabulary.is_unit(number.unit) else Fault.TEXT
        if (number.unit and style.unit) or (style.unit and style.unit not in CURRENCIES and number.either):
            return Fault.UNIT
    if style.mark is None and number.ambiguous:
        return Fault.AMBIGUOUS
    value = number.comma if style.mark == "," else number.point
    if value is None:
        if style.strict and style.mark:
            return Fault.MARK
        value = number.either
    return float((int(value) if style.shift and value % 1 == 0 else value) - style.shift)


def _plain_numbers(cells: Sequence[str], mark: str | None) -> Floats | None:
    """A column of texts all at once, if each is empty or bare digits with that decimal mark."""
    text = "\n".join(cells)
    if mark == "." or "." not in text:
        text = text.replace(",", ".") if mark == "," else text
        if _ONLY_PLAIN.fullmatch(text) and text.count("\n") == len(cells) - 1:
            with suppress(ValueError):
                return np.array([float(cell or "nan") for cell in text.split("\n")])
    return None


def values_of(cells: Sequence[Any], style: Style) -> tuple[Floats, list[int]]:
    """The numbers of a column, and the positions of the cells at fault, which are NaN among them."""
    if style.takes_bare:
        kinds = set(map(type, cells))
        if kinds == {float}:
            return np.array(cells), []
        if kinds == {str} and (plain := _plain_numbers(cells, style.mark)) is not None:
            return plain, []
    bare = style.takes_bare
    if set(map(type, cells)) == {str}:
        known = {cell: value_of(cell, style) for cell in set(cells)}
        values = list(map(known.__getitem__, cells))
    else:
        values = [cell if bare and type(cell) is float else value_of(cell, style) for cell in cells]
    faults = [row for row, value in enumerate(values) if isinstance(value, Fault)]
    for row in faults:
        values[row] = math.nan
    return np.array(values, dtype=np.float64), faults


def _either_way(cells: Sequence[Any]) -> tuple[ArrayLike, ArrayLike]:
    """A column's numbers if the decimal mark is a point, and if it is a comma."""
    kinds = set(map(type, cells))
    if kinds <= {float, int} and max(cells) < 1e300:
        return cells, cells
    if kinds == {str} and (plain := _plain_numbers(cells, ".")) is not None:
        written = "\n".join(cells)
        if "." not in written or _SURELY_DECIMAL.search(written):
            return plain, plain
    numbers = [kind if isinstance(kind, TypedNumber) else None for kind in scans(cells)]
    point = [np.nan if n is None else n.point or n.either for n in numbers]
    return point, [np.nan if n is None else n.comma or n.either for n in numbers]


def readings(columns: Sequence[Sequence[Any]]) -> list[Floats]:
    """Columns as numbers, under each decimal mark that they allow."""
    both = list(map(_either_way, columns))
    point, comma = (np.array([own[k] for own in both], dtype=np.float64).T for k in (0, 1))
    return [point] if np.array_equal(point, comma, equal_nan=True) else [point, comma]
