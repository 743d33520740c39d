"""Columns of labels as codes, and the periods that labels and headers name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from loadstone.numerics.arrays import Ints
from loadstone.tables.detect.cells import TEXT, scan, text_of

_COUNTED_ROWS, LONGEST_NAME = 8, 3
_FOOTNOTE = r" ?(?:\*+|[¹²³⁴-⁹ᵃ-ᶻ⁽⁾]+\)?|(?:\d\)[,;]? ?)+|[(\[](?:\w\w?|(?:YR|est|pr[eo])\w*\.?)[)\]]|[per]\.?)"
_PERIOD = re.compile(
    r"(?:[XYF]|YR|FY)?((?:[QS]\d[- ])?(?:18|19|20)\d\d(?:-?[QMST]\d\d?|[-–/](?:19|20)?\d\d|\.5)?)"
    rf"(?:\.0|年| ?г\.?| год)?(?:{_FOOTNOTE})?"
)
_WORDED_PERIOD = re.compile(r"(\D*)((?:19|20)\d\d(?:[QM]\d\d?)?)(\D*)")


class Factor(NamedTuple):
    """A column as its different texts, in order of appearance, and the number of each row's text."""

    codes: Ints
    texts: list[str]

    @classmethod
    def of(cls, cells: Sequence[Any]) -> Factor:
        if not set(map(type, cells)) <= {str, int, type(None)}:
            cells = list(map(text_of, cells))
        texts: dict[str, int] = {}
        number = {cell: texts.setdefault(text_of(cell), len(texts)) for cell in dict.fromkeys(cells)}
        return cls(np.fromiter(map(number.__getitem__, cells), np.intp, len(cells)), list(texts))

    @property
    def filled(self) -> float:
        """The share of the rows that have a text."""
        return float(np.mean(self.codes != self.texts.index(""))) if "" in self.texts else 1.0

    @property
    def wordiness(self) -> float:
        """Greater for names than for the codes that stand for them."""
        return float(np.mean([sum(letter.isalpha() and not letter.isupper() for letter in t) for t in self.texts[:50]]))

    @property
    def names_rows(self) -> bool:
        """Whether each row has its own text, which is short and has no digits, unlike a code or a description."""
        short = (0 < len(text.split()) <= LONGEST_NAME and not re.search(r"[\d_]", text) for text in self.texts[:50])
        return len(self.texts) == len(self.codes) and all(short)

    def follows(self, periods: Ints) -> bool:
        """Whether each of many periods has one text alone, as "annual" and "quarterly" divide them."""
        return distinct(self.codes, periods) == periods.max() + 1 > len(self.texts) > 1

    @property
    def mixes_frequencies(self) -> bool:
        """Whether some periods are years and others are parts of those years."""
        years = {text for text in self.texts if len(text) == len("2020")}
        return any(text[:4] in years or text[-4:] in years for text in self.texts if text not in years)

    @property
    def counts_rows(self) -> bool:
        """Whether the texts are the numbers of the rows, which R and pandas write in front."""
        head = self.texts[:_COUNTED_ROWS]
        counted = any(head == [str(k + start) for k in range(_COUNTED_ROWS)] for start in (0, 1))
        return counted and len(self.texts) == len(self.codes)

    @property
    def holds_periods(self) -> bool:
        return all(_PERIOD.fullmatch(text) or re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in self.texts)


def filled_down(cells: Sequence[Any]) -> Sequence[Any]:
    """A column of labels with its blanks filled, if each label is written once, over the rows that it names."""
    if not cells or cells[0] == "" or 2 * cells.count("") < len(cells) or scan(cells[0]) is not TEXT:
        return cells
    written = [cell for cell in cells if cell != ""]
    if any(a == b for a, b in pairwise(written)):
        return cells
    return list(accumulate(cells, lambda above, cell: above if cell == "" else cell))


def combined(codes: Sequence[Ints], height: int) -> Ints:
    """A number for each row that is the same where all the codes are, counting in order of appearance."""
    key = np.zeros(height, dtype=np.intp)
    for column in codes:
        _, first, key = np.unique(key * (column.max() + 1) + column, return_index=True, return_inverse=True)
        key = np.argsort(np.argsort(first))[key]
    return key


def distinct(*codes: Ints) -> int:
    """How many different rows some columns make."""
    return int(combined(codes, len(codes[0])).max()) + 1


def year_columns(names: Sequence[str]) -> dict[int, str]:
    """The columns that are named for a year or a part of one, and that period. All may share some other words.

    A footnote's mark is no part of a period, unless it tells two columns apart, as at a break in a series.
    """
    if plain := {j: found[1] for j, name in enumerate(names) if (found := _PERIOD.fullmatch(name))}:
        times = Counter(plain.values())
        return {j: period if times[period] == 1 else names[j] for j, period in plain.items()}
    worded = {j: found for j, name in enumerate(names) if (found := _WORDED_PERIOD.fullmatch(name))}
    alike = len(worded) > 2 and len({(found[1], found[3]) for found in worded.values()}) == 1
    return {j: found[2] for j, found in worded.items() if alike}
