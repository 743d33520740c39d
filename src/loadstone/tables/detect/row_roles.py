"""Tell rows of data from units, directions and footnotes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import BLANK, MISSING, TEXT, YEARS, CellKind, TypedNumber, scan, scans, text_of
from loadstone.tables.grid import Row, cell_at
from loadstone.tables.names import fold

RowRole = Literal[
    "empty", "title", "groups", "header", "units", "directions", "numbering", "note", "bare", "blank", "weights"
]
_UNIT_SIGN = re.compile(r"[-+−]?1([.,]0+)?")
_INITIALS = ({"B", "C"}, {"B", "NB"})
"""Of benefit and cost, or of beneficial and non-beneficial."""
_SERIES_CODE = re.compile(r"0\d{5,}")
FEWEST_FLAGS = 8
"""A row of so many cells of one or two capitals holds flags."""
LONGEST_ANSWER = 5
"""A cell of more words is prose."""


def directions_in(row: Row, numeric: Sequence[int], announced: bool = False) -> dict[int, int]:
    """The direction that a row gives to each column, if it is a row of directions.

    1 and −1 count if that is `announced`, here or by the row's name.
    """
    texts = {j: text for j in numeric if (text := text_of(cell_at(row, j)))}
    if len(texts) == len(numeric) > 2 and set(map(str.upper, texts.values())) in _INITIALS:
        return {j: 1 if text in "Bb" else -1 for j, text in texts.items()}
    if not any(_UNIT_SIGN.fullmatch(text) or vocabulary.direction(text) for text in islice(texts.values(), 2)):
        return {}
    signs = {j: sign for j, text in texts.items() if (sign := vocabulary.direction(text))}
    others = [text for j, cell in enumerate(row) if j not in signs and (text := text_of(cell))]
    announced = announced or any(map(vocabulary.heads_directions, others))
    if announced and texts and all(_UNIT_SIGN.fullmatch(text) for text in texts.values()):
        return {j: -1 if text[0] in "-−" else 1 for j, text in texts.items()}
    strays = [j for j in texts if j not in signs and not (j == numeric[0] and scan(texts[j]) is TEXT)]
    if strays or len(signs) < min(2, len(numeric)):
        return {}
    only_dashes = all(scan(texts[j]) is MISSING for j in signs)
    return {} if only_dashes and not announced else signs


def is_units(row: Row, numeric: Sequence[int]) -> bool:
    texts = [text for j in numeric if scan(text := text_of(cell_at(row, j))) not in (BLANK, MISSING)]
    numbers = sum(isinstance(kind := scan(text), TypedNumber) and not kind.unit for text in texts)
    if not texts or 2 * numbers >= len(texts):
        return False
    first = next(text for cell in row if (text := text_of(cell)))
    lettered = all(len(text) == 1 and text.isalpha() for text in texts)
    return vocabulary.heads_units(first) or (not lettered and 2 * sum(map(vocabulary.is_unit, texts)) > len(texts))


def holds_series_codes(row: Row, numeric: Sequence[int]) -> bool:
    """Whether a row that is named like an id has a long number with a leading zero over each column."""
    return all(_SERIES_CODE.fullmatch(str(cell_at(row, j))) for j in numeric) and vocabulary.says_code(opening(row))


def is_import_id(cell: Any) -> bool:
    """Whether a cell is of the third header row of a survey tool's export, such as {"ImportId":"QID1"}."""
    return text_of(cell).startswith(('{"', "{'"))


def role_of(row: Row, numeric: Sequence[int], below: bool = False) -> RowRole | None:
    """What a row under the header is, or None if it is data.

    A "bare" row has a name and no numbers, and a "blank" one only marks for missing cells. `below` says that no
    ordinary row of data follows.
    """
    kinds = scans([row[j] if j < len(row) else "" for j in numeric])
    numbers = list(map(type, kinds)).count(TypedNumber)
    if 2 * numbers > len(kinds):
        return "directions" if all(_is_sign(kind) for kind in kinds) and directions_in(row, numeric) else None
    filled = [(j, cell) for j, cell in enumerate(row) if scan(cell) is not BLANK and text_of(cell)]
    if not filled:
        return "blank" if MISSING in kinds else "empty"
    if directions_in(row, numeric):
        return "directions"
    if all(cell in ("-", "–", "—") for _, cell in filled):
        return "empty"
    start, opening = filled[0][0], fold(text_of(filled[0][1]))
    if below and opening == ":" and start < numeric[0]:
        return "note"  # the legend of a statistical office
    if all(scan(cell) is MISSING and j in numeric for j, cell in filled):
        return "blank"
    marked = any(scan(cell) is MISSING and j in numeric for j, cell in filled)
    # A footnote may have been cut at its commas, but the only numbers in it are years.
    dated = start < numeric[0] and all(is_year(kind) for kind in kinds if isinstance(kind, TypedNumber))
    short = not numbers and start <= numeric[0] + 1 and len(filled) < len(kinds)
    prose = below and (not numbers or len(row) <= numeric[-1]) and vocabulary.PROSE.match(opening)
    if (dated or short) and not marked and (prose or vocabulary.NOTE.match(opening)):
        return "note"
    if numbers:
        return None
    if len(filled) > 1 and (is_units(row, numeric) or vocabulary.heads_units(opening)):
        return "units"
    if all(is_import_id(cell) for _, cell in filled):
        return "units"  # the import ids of a survey tool
    flags = [text_of(cell) for j, cell in filled if j >= numeric[0]]
    if len(flags) >= FEWEST_FLAGS and all(len(flag) <= 2 and flag.isupper() for flag in flags):
        return "note"  # the status of each number in the row above
    heading = len(filled) == 1 < len(kinds) and start == numeric[0] == 0
    remark = below and not marked and 2 * kinds.count(TEXT) < len(kinds)
    return "bare" if TEXT not in kinds or heading or remark else None


def roles_below(
    odd: Mapping[int, Row], height: int, numeric: Sequence[int], labels: Sequence[int], top: bool
) -> Iterator[tuple[int, Row, RowRole | None]]:
    """Each of the odd rows among `height` rows under the header, with its role.

    Rows of words are notes once the table has ended in an empty row or a note. At the `top` of a frame they are more
    of its header, if they have no name or stand over units.
    """
    ended = False
    for k, (i, row) in enumerate(odd.items()):
        below = i + len(odd) - k == height and (i > k or not top)
        role = role_of(row, numeric, below)
        if role == "bare" and (ended or not any(text_of(cell_at(row, j)) for j in (*numeric, *labels))):
            role = "note"  # something below or beside the table
        elif role is None and (below or (top and i == k)):
            kinds = [scan(cell_at(row, j)) for j in numeric]
            numbers = sum(isinstance(kind, TypedNumber) and not is_year(kind) for kind in kinds)
            if below and kinds.count(TEXT) > 2 * numbers and (ended or (not numbers and _has_prose(row, numeric))):
                role = "note"
            elif not below and not numbers and TEXT in kinds and not any(map(vocabulary.direction, map(text_of, row))):
                nameless = bool(labels) and not any(text_of(cell_at(row, j)) for j in labels)
                role = "units" if nameless or (i + 1 in odd and role_of(odd[i + 1], numeric) == "units") else None
        ended = below and (ended or role in ("empty", "blank", "note"))
        yield i, row, role


def _has_prose(row: Row, numeric: Sequence[int]) -> bool:
    return any(len(text_of(cell_at(row, j)).split()) > LONGEST_ANSWER for j in numeric)


def _is_sign(kind: TypedNumber | CellKind) -> bool:
    return isinstance(kind, CellKind) or abs(kind.either) == 1


def is_year(kind: TypedNumber | CellKind) -> bool:
    return isinstance(kind, TypedNumber) and kind.either % 1 == 0 and int(kind.either) in YEARS and not kind.unit


def opening(row: Row) -> str:
    """The first text of a row, sought near its ends."""
    return next((text_of(cell) for cell in (*row[:12], *row[-3:]) if scan(cell) is TEXT), "")
