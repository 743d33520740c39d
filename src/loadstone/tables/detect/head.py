"""The first rows of a grid, and what each of them looks like."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import BLANK, MISSING, TEXT, CellKind, TypedNumber, scan, text_of
from loadstone.tables.detect.row_roles import (
    holds_series_codes,
    is_units,
    is_year,
)
from loadstone.tables.detect.styles import usual_unit
from loadstone.tables.grid import Row, cell_at

HEAD_ROWS = 200
HEAD_CELLS = 2000
"""The header is sought among so many rows that are not empty, or so many cells."""
MOSTLY_NAMED = 0.75
FEWEST_ANSWERS = 3
"""A row of which so many words recur below it holds answers, and is no header."""
FEWEST_NUMBERED = 12
"""No row of ratings counts up to so many."""


def head_rows(width: int, rows: int, cells: int) -> int:
    """How many rows to look at: within both limits, but never too few to judge by."""
    return max(30 if width <= 2000 else 8, min(rows, cells // max(width, 1)))


class Head:
    """The first rows of a grid that are not empty, with what each cell holds."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.kinds: dict[int, list[TypedNumber | CellKind]] = {}
        for i, row in enumerate(rows):
            kinds = list(map(scan, row))
            if kinds.count(BLANK) < len(kinds):
                self.kinds[i] = kinds
                if len(self.kinds) >= head_rows(len(kinds), HEAD_ROWS, HEAD_CELLS):
                    break
        self.width = max(map(len, self.kinds.values()), default=0)
        columns = list(
            zip(*(kinds + [BLANK] * (self.width - len(kinds)) for kinds in self.kinds.values()), strict=True)
        )
        for j, column in enumerate(columns):  # "100m" over bare numbers is a name
            unit = usual_unit([kind for kind in reversed(column) if isinstance(kind, TypedNumber)])
            for i, kind in zip(self.kinds, column, strict=True):
                if isinstance(kind, TypedNumber) and kind.unit not in ("", "%", unit, *vocabulary.CURRENCIES):
                    self.kinds[i][j] = TEXT
        counts = {i: sum(isinstance(kind, TypedNumber) for kind in kinds) for i, kinds in self.kinds.items()}
        weighted = sorted(n for n in counts.values() for _ in range(min(n, 3)))
        usual = weighted[len(weighted) // 2] if weighted else 0
        self.full = [i for i, n in counts.items() if 2 * n > usual]
        self.numeric, self.textual = [], []
        for j in range(self.width):
            held = [self.kind(i, j) for i in self.full]
            texts, numbers = held.count(TEXT), sum(isinstance(kind, TypedNumber) for kind in held)
            if numbers and numbers >= texts:
                self.numeric.append(j)
            elif texts:
                self.textual.append(j)
        self.left = min(self.numeric + self.textual, default=0)

    def kind(self, i: int, j: int) -> TypedNumber | CellKind:
        kinds = self.kinds[i]
        return kinds[j] if j < len(kinds) else BLANK

    def numbers(self, i: int) -> list[TypedNumber]:
        return [kind for j in self.numeric if isinstance(kind := self.kind(i, j), TypedNumber)]

    def texts(self, i: int) -> int:
        return sum(self.kind(i, j) is TEXT for j in self.numeric)

    def is_heading(self, i: int) -> bool:
        """Whether a row has words over the numbers, and not just a title at its left edge."""
        if holds_series_codes(self.rows[i], self.numeric):
            return True
        words = [j for j in self.numeric if self.kind(i, j) is TEXT or text_of(cell_at(self.rows[i], j)).isalpha()]
        gaps = {text_of(cell_at(self.rows[i], j)) for j in words if self.kind(i, j) is MISSING}
        if len(gaps) == 1 < len(words) and not self.texts(i):  # one mark throughout, such as "x"
            return False
        if TEXT not in self.kinds[i] or (words == [self.left] and len(self.numeric) > 1):
            return False
        if self.textual and not self.is_labelled(i) and is_units(self.rows[i], self.numeric):
            return True
        return len(words) > sum(not is_year(number) for number in self.numbers(i))

    def first_answers(self, stop: int) -> int | None:
        """The first row before `stop`, and under another, whose words are mostly repeated down their columns."""
        worded = [j for j in range(self.width) if j not in self.numeric]
        rows = [i for i, kinds in self.kinds.items() if i < stop and len(kinds) - kinds.count(BLANK) > 1][1:]
        if not rows or len(worded) < max(FEWEST_ANSWERS, len(self.numeric)):
            return None
        times = Counter((j, self.rows[i][j]) for i in self.kinds for j in worded if self.kind(i, j) is TEXT)
        for i in rows:
            own = [times[j, self.rows[i][j]] > 2 for j in worded if self.kind(i, j) is TEXT]
            if sum(own) >= max(FEWEST_ANSWERS, len(own) / 2):
                return i
        return None

    def dates_groups(self, i: int) -> bool:
        """Whether a row has a few years, each merged or repeated across a group of columns."""
        numbers = self.numbers(i)
        few = len(numbers) > 1 and len(set(numbers)) <= len(self.numeric) / 2
        dated = (j for j in self.numeric if j != self.left)  # the first column may hold codes, under a name
        return few and all(map(is_year, numbers)) and not any(self.kind(i, j) is TEXT for j in dated)

    def spans_groups(self, i: int) -> bool:
        """Whether a row has a few different texts, each merged across a group of columns."""
        texts = [text for j in self.numeric if (text := text_of(cell_at(self.rows[i], j)))]
        return 1 < len(set(texts)) == len(texts) <= len(self.numeric) / 2

    def names_columns(self, i: int) -> bool:
        """Whether a row has a different name for each column of numbers."""
        names = [text_of(cell_at(self.rows[i], j)) for j in self.numeric if j != self.left or len(self.numeric) == 1]
        return all(names) and len(set(names)) == len(names)

    def names_most(self, i: int) -> bool:
        """Whether a row has no numbers, and a different name for all their columns but a few at the side or a slip."""
        names = {cell_at(self.rows[i], j) for j in self.numeric if self.kind(i, j) is TEXT}
        return self.texts(i) - 1 <= len(names) >= MOSTLY_NAMED * len(self.numeric) and not self.numbers(i)

    def names_the_rest(self, i: int, above: int) -> bool:
        """Whether a row names several columns of words that the row above leaves blank, as items under a question."""
        named = [j for j in range(self.width) if self.kind(above, j) is TEXT][:1]
        if self.numbers(i) or not named or self.kind(i, named[0]) is not BLANK:
            return False
        blank = [j for j in self.textual if j > named[0] and self.kind(above, j) is BLANK and self.kind(i, j) is TEXT]
        return sum(len(text_of(self.rows[i][j])) > 2 for j in blank) >= FEWEST_ANSWERS  # and no marks of footnotes

    def names_labels(self, i: int, header: int) -> bool:
        """Whether a row names only the columns of labels, under a header that says "Time" over each of them."""
        leading = [j for j in self.textual if j < self.numeric[0]] if self.numeric else []
        alone = [j for j, kind in enumerate(self.kinds[i]) if kind is not BLANK] == leading
        timed = all(vocabulary.name_kind(text) == "year" for text in self.labels(header)[: len(leading)])
        return alone and timed and any(map(is_year, self.numbers(header)))

    def is_labelled(self, i: int) -> bool:
        return any(text.strip("-–—") for text in self.labels(i))

    def labels(self, i: int) -> list[str]:
        return [text_of(cell_at(self.rows[i], j)) for j in self.textual or [self.left]]

    def numbers_are_names(self, i: int, headed: bool) -> bool:
        """Whether a row of numbers is a header: years, 0 to n, or anything under the name of a label column."""
        numbers = self.numbers(i)
        values = [number.either for number in numbers]
        if all(map(is_year, numbers)) and (len(set(values)) > 1 or (headed and len(values) > 1)):
            following = [number for k in self.full if k > i for number in self.numbers(k)]
            return not headed or not (self.is_labelled(i) or all(map(is_year, following)))
        if not headed and len(self.numeric) == len(values) == 1 and len(self.textual) > 1 and is_year(numbers[0]):
            return not any(is_year(number) for k in self.full[:FEWEST_NUMBERED] if k > i for number in self.numbers(k))
        if headed or len(set(values)) < len(values) or len(values) < 2:
            return False
        if not self.is_labelled(i):
            named = values in (sorted(values), sorted(values, reverse=True)) or not any(value % 1 for value in values)
            return named and all(self.is_labelled(k) for k in self.full if k > i)
        corner = text_of(cell_at(self.rows[i], self.left))
        steps = {round(b - a, 9) for a, b in pairwise(values)}
        counted = len(steps) == 1 and (len(values) > 4 or (len(values) > 2 and values[:2] == [0, 1]))
        return (
            counted
            or self._is_axis(i, values)
            or (self.kind(i, self.left) is TEXT and len(corner) > 1 and bool(vocabulary.name_kind(corner)))
        )

    def _is_axis(self, i: int, values: Sequence[float]) -> bool:
        """Whether many numbers go one way and lie beyond all the cells below them, as the wavelengths of spectra do."""
        if len(values) < FEWEST_NUMBERED or list(values) not in (sorted(values), sorted(values, reverse=True)):
            return False
        below = [number.either for k in self.full if k > i for number in self.numbers(k)[1:]]
        return len(below) > 2 * len(values) and max(below) < min(values) / 2

    def is_numbering(self, i: int) -> bool:
        """Whether a row counts the columns, label columns included, as official tables do under their header."""
        texts = [text_of(cell_at(self.rows[i], j)) for j in sorted(self.numeric + self.textual)]
        counted = [text.strip("()") for text in texts] == [str(k + 1) for k in range(len(texts))]
        if counted and len(texts) > 2 and (bool(self.textual) or texts[0] == "(1)"):
            return True
        # The labels may be lettered or left blank, and the count may start at any column.
        cells = [text.strip("()") for cell in self.rows[i] if (text := text_of(cell))]
        numbers = [int(text) for text in cells if text.isdecimal()]
        lettered = all(len(text) == 1 for text in cells if not text.isdecimal())
        below = [text_of(cell_at(self.rows[k], self.left)) for k in self.full if k > i][:1]
        unlike = len(numbers) >= FEWEST_NUMBERED or (len(numbers) > 3 and all(len(text) > 2 for text in below))
        return (
            lettered
            and unlike
            and len(cells) > len(self.numeric) - 2
            and numbers == [*range(1, len(numbers) + 1)]
            and (bool(self.textual) or len(numbers) >= FEWEST_NUMBERED)
        )
