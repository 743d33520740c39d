"""The one cell parser: what a cell holds, and how the cells of a column become numbers."""

from __future__ import annotations

import datetime
import math
import numbers
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.scales import is_no_answer
from loadstone.tables.detect.vocabulary import CURRENCIES
from loadstone.tables.names import fold

EXACT_INTEGERS = 2**52
"""Beyond this, a column of integers is shifted before it becomes float64."""
SHIFT_ROWS = 8
YEARS = range(1800, 2201)
"""The whole numbers that may be years."""


class CellKind(Enum):
    """A cell that holds no number."""

    BLANK = 0
    MISSING = 1
    TEXT = 2


BLANK, MISSING, TEXT = CellKind.BLANK, CellKind.MISSING, CellKind.TEXT


class TypedNumber(NamedTuple):
    """A cell's value if the decimal mark is a point, its value if that is a comma, its unit and any flag after it."""

    point: float | None
    comma: float | None
    unit: str = ""
    flag: str = ""

    @property
    def either(self) -> float:
        return self.point if self.point is not None else self.comma or 0

    @property
    def ambiguous(self) -> bool:
        return self.point is not None and self.comma is not None and self.point != self.comma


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


_PLAIN_FORMS = str.maketrans(
    "\xa0\u202f\u2009\u2007−–—‐‑‒－＋．，％’０１２３４５６７８９",
    "    -------+.,%'0123456789",
    "\0\x1a\u200b\u200e\u200f\ufeff",
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]|_x000D_")
_SIMPLE = re.compile(r"-?[0-9]{1,15}(?:([.,])(?:[0-9]{1,2}|[0-9]{4,}))?")
_FORMATTED = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>[%{vocabulary.CURRENCY_SIGNS}]|US\$|(?:{vocabulary.CURRENCY_CODES}) )? *"
    r"(?P<inner>[-+(]?)(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<power>[eE][-+]?[0-9]+)?(?P<end>[-)]?) *"
    rf"(?P<after>[%‰{vocabulary.CURRENCY_SIGNS}]|(?:°|(?![²³¹])[^\W\d_])(?:[^\W\d]|[/. $]){{0,14}}"
    r"(?:(?<=m)[23]|(?<=/)100 ?km)?)?"
    r"(?P<close>\)?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other}' ])[0-9]{{3}}(?:\1[0-9]{{3}})*|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_MONTHS = re.compile(
    r"(jan|feb|mar|apr|ma[yj]|jun|jul|a[uv]g|sep|o[ck]t|nov|dec|oca|sub|nis|haz|tem|agu|eyl|eki|kas|ara"
    r"|янв|фев|мар|апр|ма[ия]|июн|июл|авг|сен|окт|ноя|дек)"
)
_FLAGGED = re.compile(r"(:|-?[0-9][0-9., ]*(?= )) ?([bcdefnprsuz]{1,3}|@[A-Z])")
"""A number or a gap with the flags of a statistical office: b for a break, e for an estimate, p for provisional."""
_NEGLIGIBLE = re.compile(r"-?~0([.,]0+)?")
"""The United Nations' mark for an amount that rounds to zero."""
_NUMBERED = re.compile(
    r"(?:\((-?\d\d?)\)|(-?\d\d?) ?(?:[-–=:.)]|(?=\())) ?\(?[^\W\d_].*|[^\W\d_]\D*\((-?\d\d?)\)|(\d\d?)\)"
    r"|\([^\W\d_][^\d()]{2,}\) (\d\d?)"
)
_ONLY_PLAIN = re.compile(r"[-+0-9.eE \n]*")


def scan(cell: Any) -> TypedNumber | CellKind:
    """What a cell holds. It is text, or a value from a workbook or a frame."""
    if isinstance(cell, str):
        return _scan_text(cell)
    if cell is None:
        return BLANK
    if isinstance(cell, float | Decimal | np.floating):
        with suppress(ValueError):
            return MISSING if math.isnan(cell) else TypedNumber(float(cell), float(cell))
    elif isinstance(cell, int | np.integer | np.bool_) and not isinstance(cell, np.timedelta64):
        return TypedNumber(int(cell), int(cell)) if abs(int(cell)) < 1e300 else TEXT
    elif isinstance(cell, numbers.Rational):
        return TypedNumber(float(cell), float(cell))
    return MISSING if type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant") else TEXT


def scans(cells: Sequence[Any]) -> list[TypedNumber | CellKind]:
    """What each cell of a column holds."""
    return list(map(_scan_text if set(map(type, cells)) == {str} else scan, cells))


def numbers_among(cells: Sequence[Any]) -> list[float]:
    """The values of those cells that hold numbers, under whichever decimal mark reads them."""
    return [kind.either for kind in scans(cells) if isinstance(kind, TypedNumber)]


@lru_cache(maxsize=1 << 15)
def _scan_text(text: str) -> TypedNumber | CellKind:
    if simple := _SIMPLE.fullmatch(text):
        value = float(text.replace(",", "."))
        return TypedNumber(None if simple[1] == "," else value, None if simple[1] == "." else value)
    text = text.translate(_PLAIN_FORMS).strip().removeprefix("'")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if len(text) > 400:
        return TEXT
    if not text or ("--" in text and not text.strip("-:")):
        return BLANK
    flagged = _FLAGGED.fullmatch(text)
    if flagged and (text in ("0 bn", ": bn") or not (vocabulary.is_word_unit(flagged[2]) or is_month(flagged[2]))):
        number = _scan_text(flagged[1].strip() or ":")
        return number._replace(flag=flagged[2]) if isinstance(number, TypedNumber) else number
    if _NEGLIGIBLE.fullmatch(text):
        return TypedNumber(0.0, 0.0)
    if parts := _FORMATTED.fullmatch(text):
        answer = parts["end"] == ")" and parts["after"] and not vocabulary.is_unit(parts["after"])  # "(1) Never"
        return TEXT if answer else _formatted(parts)
    word = fold(text)
    if (
        word in vocabulary.MISSING
        or word.rstrip("*†") in ("n/a", "na", "n.a.", "..")
        or word.strip(vocabulary.CURRENCY_SIGNS + " ") == "-"
    ):
        return MISSING
    if word.lstrip("+-") in ("inf", "infinity", "∞"):
        value = -math.inf if word[0] == "-" else math.inf
        return TypedNumber(value, value)
    return TypedNumber(vocabulary.TRUTH[word], vocabulary.TRUTH[word]) if word in vocabulary.TRUTH else TEXT


def _formatted(parts: re.Match[str]) -> TypedNumber | CellKind:
    signs = parts["sign"] + parts["inner"] + parts["end"] + parts["close"]
    digits, after = parts["digits"], parts["after"]
    if signs not in ("", "+", "-", "()") or (after and (parts["before"] or digits[-1] in ".," or is_month(after))):
        return TEXT
    unit = vocabulary.unit_of(parts["before"] or after or "")
    values: list[float | None] = []
    for mark, pattern in _DIGITS.items():
        plain = re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")
        if not pattern.fullmatch(digits) or plain.count(".") > 1 or (parts["power"] and len(plain) < len(digits)):
            values.append(None)
            continue
        whole = plain.isdigit() and 15 < len(plain) < 300 and not parts["power"]
        value = int(plain) if whole else float(plain + (parts["power"] or ""))
        value = -value if signs in ("-", "()") else value
        values.append(value / 100 if unit == "%" else value)
    point, comma = values
    if digits[-1] == "." and digits[:-1].isdigit():  # an ordinal says nothing about the decimal mark
        comma = point
    return TEXT if point is None and comma is None else TypedNumber(point, comma, unit)


def readings(columns: Sequence[Sequence[Any]]) -> list[Floats]:
    """Columns as numbers, under each decimal mark that they allow."""
    if all(set(map(type, cells)) <= {float, int} for cells in columns) and max(map(max, columns)) < 1e300:
        return [np.array(columns, dtype=np.float64).T]
    numbers = [[kind if isinstance(kind, TypedNumber) else None for kind in map(scan, cells)] for cells in columns]
    point = [[np.nan if n is None else n.point or n.either for n in column] for column in numbers]
    comma = [[np.nan if n is None else n.comma or n.either for n in column] for column in numbers]
    return [np.array(own, dtype=np.float64).T for own in ([point] if point == comma else [point, comma])]


def numbered_answer(text: str) -> int | None:
    """The number that an answer carries, as "3 - Fair", "(3) Fair" and "Fair (3)" do."""
    parts = _NUMBERED.fullmatch(text)
    return None if parts is None or is_month(text.lstrip("0123456789-. ")) else int(parts[parts.lastindex or 0])


def declines(text: str) -> bool:
    """Whether a numbered answer says "Don't know" or the like."""
    return is_no_answer(text.lstrip("0123456789(-–=:.) "))


def is_mostly_numbers(cells: Sequence[Any]) -> bool:
    """Whether a column has numbers, and no more text than numbers."""
    kinds = scans(cells)
    return list(map(type, kinds)).count(TypedNumber) >= max(1, kinds.count(TEXT))


def is_truth(cell: Any) -> bool:
    """Whether a cell says TRUE or FALSE."""
    return fold(cell.strip()) in vocabulary.TRUTH if isinstance(cell, str) else isinstance(cell, bool | np.bool_)


def mark_of(cell: Any) -> str:
    """A cell's text, folded and with any dash as a hyphen."""
    return fold(cell.translate(_PLAIN_FORMS)) if isinstance(cell, str) else ""


def is_month(text: str) -> bool:
    """Whether a word is the short name of a month."""
    return len(text.rstrip(".")) <= 4 and _MONTHS.match(fold(text)) is not None


def texts_of(cells: Sequence[Any]) -> list[str]:
    """`text_of` each cell. Texts that are tidy already are known as such all at once."""
    line = "|".join(["", *cells, ""]) if set(map(type, cells)) == {str} else ""
    if line and line.isascii() and line.isprintable() and not any(flaw in line for flaw in ("  ", "| ", " |", "_x")):
        return list(cells)
    return list(map(text_of, cells))


def text_of(cell: Any) -> str:
    """A cell as a name or a label: on one line, with a whole number and a plain date written as people write them."""
    if isinstance(cell, str):
        if not (cell.isascii() and cell.isprintable()) or "_x" in cell:
            cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
        return " ".join(cell.split())
    if isinstance(cell, bytes):
        return text_of(cell.decode(errors="replace"))
    if scan(cell) in (BLANK, MISSING):
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return " ".join(filter(None, map(text_of, cell))) if isinstance(cell, tuple) else str(cell)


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
    if style.numbered and number is TEXT and (answer := numbered_answer(text_of(cell))) is not None:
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


def values_of(cells: Sequence[Any], style: Style) -> tuple[Floats, list[int]]:
    """The numbers of a column, and the positions of the cells at fault, which are NaN among them."""
    if style.takes_bare:
        kinds = set(map(type, cells))
        if kinds == {float}:
            return np.array(cells), []
        if kinds == {str}:
            text = "\n".join(cells)
            if style.mark == "." or "." not in text:
                text = text.replace(",", ".") if style.mark == "," else text
                if _ONLY_PLAIN.fullmatch(text) and text.count("\n") == len(cells) - 1:
                    with suppress(ValueError):
                        return np.array([float(cell or "nan") for cell in text.split("\n")]), []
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
