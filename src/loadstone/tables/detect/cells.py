"""The one cell parser: what a cell holds."""

from __future__ import annotations

import datetime
import math
import numbers
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.scales import is_no_answer
from loadstone.tables.names import fold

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


_PLAIN_FORMS = str.maketrans(
    "\xa0\u202f\u2009\u2007−–—‐‑‒－＋．，％’０１２３４５６７８９",
    "    -------+.,%'0123456789",
    "\0\x1a\u200b\u200e\u200f\ufeff",
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]|_x000D_")
_SIMPLE = re.compile(r"-?[0-9]{1,15}(?:([.,])(?:[0-9]{1,2}|[0-9]{4,}))?")
_THOUSANDTHS = re.compile(r"-?(?:([1-9][0-9]{0,2})|0|[1-9][0-9]{3,11})([.,])[0-9]{3}")
"""Three decimals. After one to three digits they may also be a group of thousands."""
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
_BRACKETED_STEP = re.compile(r" ?\(\d\d?\) ?")
_NUMBERED = re.compile(
    r"(?:\((-?\d\d?)\)|(-?\d\d?) ?(?:[-–=:.)]|(?=\())) ?\(?[^\W\d_].*|[^\W\d_]\D*\((-?\d\d?)\)|\(?(\d\d?)\)"
    r"|\([^\W\d_][^\d()]{2,}\) (\d\d?)"
)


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
    if three := _THOUSANDTHS.fullmatch(text):
        value, grouped = float(text.replace(",", ".")), float(text.replace(three[2], "")) if three[1] else None
        return TypedNumber(value, grouped) if three[2] == "." else TypedNumber(grouped, value)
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


def numbered_answer(text: str) -> int | None:
    """The number that an answer carries, as "3 - Fair", "(3) Fair" and "Fair (3)" do."""
    parts = _NUMBERED.fullmatch(text)
    return None if parts is None or is_month(text.lstrip("0123456789-. ")) else int(parts[parts.lastindex or 0])


def is_bracketed_step(cell: Any) -> bool:
    """Whether a cell is written as "(4)", which among numbered answers is a step without words, and no negative."""
    return isinstance(cell, str) and _BRACKETED_STEP.fullmatch(cell) is not None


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
