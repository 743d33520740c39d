"""Find the header in a grid, among the titles, groups, units and directions around it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import BLANK, TEXT, TypedNumber, scan, text_of
from loadstone.tables.detect.head import Head
from loadstone.tables.detect.misfits import adds_up
from loadstone.tables.detect.row_roles import (
    RowRole,
    directions_in,
    holds_series_codes,
    is_import_id,
    is_units,
    opening,
    role_of,
)
from loadstone.tables.grid import Row, cell_at, check_width

MOST_OVER_HEADER = 3
_FROM_YEAR = re.compile(r"(19|20)\d\d([-–/]\d+)?")


class Layout(NamedTuple):
    """Where the table lies in a grid.

    Attributes
    ----------
    names
        A name for every column, empty where the header has none. There are none without a header.
    body
        The first row under the header and its units.
    above
        The role of each row before `body`.
    numeric
        The columns that hold mostly numbers.
    rival
        A row above the header that would have made as good a header.
    """

    names: list[str]
    body: int
    above: dict[int, RowRole]
    numeric: list[int]
    rival: int | None = None


def directions_above(rows: Sequence[Row], layout: Layout) -> dict[int, int]:
    """The directions given around the header. Over it, "Cost" and "Benefit" may each be merged across a group."""
    found: dict[int, int] = {}
    for i in (i for i, role in layout.above.items() if role == "directions"):
        signs = directions_in(rows[i], layout.numeric, announced=True)
        over = any(role == "header" and k > i for k, role in layout.above.items())
        if over and all(a != b for a, b in pairwise(signs.values())):
            signs = {j: signs[max(k for k in signs if k <= j)] for j in layout.numeric if j >= min(signs)}
        found |= signs
    return found


def weights_above(rows: Sequence[Row], layout: Layout) -> dict[int, float]:
    """The weights given over the header."""
    found = (rows[i] for i, role in layout.above.items() if role == "weights")
    cells = ((j, scan(cell_at(row, j))) for row in found for j in layout.numeric)
    return {j: kind.either for j, kind in cells if isinstance(kind, TypedNumber)}


def _spells_out(codes: Row, questions: Row) -> bool:
    """Whether a row has the questions under a survey tool's codes, as in its workbooks, which have no third row."""
    return ("ResponseId", "Response ID") in zip(codes, questions, strict=False)


def questions_in(rows: Sequence[Row]) -> dict[int, str]:
    """The questions of a survey export with several header rows. An item of a grid loses the words that all share."""
    if len(rows) < 3 or not (is_import_id(cell_at(rows[2], 0)) or _spells_out(rows[0], rows[1])):
        return {}
    questions = [text_of(cell).rpartition(" - ") for cell in rows[1]]
    stems = Counter(stem for stem, _, _ in questions)
    return {j: item if stems[stem] > 1 else stem + dash + item for j, (stem, dash, item) in enumerate(questions)}


def find_layout(rows: Sequence[Row]) -> Layout:
    """Find the first row of numbers, and read upwards from it."""
    check_width(max(map(len, rows), default=0))
    head = Head(rows)
    numeric = head.numeric
    if not numeric and (first := head.first_answers(len(rows))):
        return _over_answers(head, first)
    if not numeric:
        top = max(head.kinds, key=lambda i: len(head.kinds[i]) - head.kinds[i].count(BLANK), default=0)
        return Layout([text_of(cell) for cell in rows[top]] if rows else [], top + 1, {top: "header"}, [])
    starts = [i for i in head.full if not head.is_heading(i) and role_of(rows[i], numeric) is None]
    starts = [i for i in starts if not (i + 1 in head.kinds and head.is_heading(i + 1) and head.dates_groups(i))]
    plain = [i for i in starts if not vocabulary.summary(opening(rows[i]))]
    start = (plain or starts or head.full)[0]
    if first := head.first_answers(start):
        return _over_answers(head, first)
    block = _headings_above(head, start)
    if all(
        directions_in(rows[i], numeric) for i in block
    ):  # directions or weights may stand over the header, under any name
        near = [i for i in head.kinds if i > start][:MOST_OVER_HEADER]
        header = next((i for i in near if head.names_most(i)), None)
        if header is not None and len(later := [i for i in starts if i > header]) > 1:
            start, block = later[0], block + [i for i in head.kinds if header <= i < later[0] and head.is_heading(i)]
    worded = [i for i in block if not directions_in(rows[i], numeric)]
    if len(head.full) > 1 and head.numbers_are_names(start, any(map(head.names_columns, worded))):
        following = next((i for i in starts if i > start), start + 1)
        if block and block[-1] + 1 not in head.kinds and not any(map(head.spans_groups, block)):
            block = [i for i in block if i not in worded or head.texts(i) > 1]  # what the whole table is about
        block += [start] + [i for i in head.kinds if start < i < following and head.is_heading(i)]
        start = following
    above = _roles_in(head, block)
    for i in [i for i, role in above.items() if role == "header" and i + 1 < start and i + 1 in head.kinds]:
        if above.get(i + 1, "units") == "units" and head.names_the_rest(i + 1, i):
            above |= {i: "groups", i + 1: "header"}
    for i in [i for i, role in above.items() if role == "header" and i + 1 in head.kinds]:
        if head.names_labels(i + 1, i):
            above[i + 1] = "units"
    if start in head.kinds and above and head.is_numbering(start):
        above[start] = "numbering"
    titles = [i for i in head.kinds if i < start and TEXT in head.kinds[i] and not head.numbers(i)]
    body = max(above or titles, default=-1) + 1
    for i in range(body):
        if i in head.full and i not in above:
            above[i] = _role_over_header(rows[i], [number.either for number in head.numbers(i)])
        above.setdefault(i, "title" if i in head.kinds else "empty")
    complete = [i for i in block if above.get(i) == "groups" and head.is_labelled(i) and head.names_columns(i)]
    rival = complete[-1] if complete and head.textual else None
    return Layout(_names(head, above), body, dict(sorted(above.items())), numeric, rival)


def _over_answers(head: Head, first: int) -> Layout:
    """The layout of a table of words, in which the row `first` surely holds answers.

    Its header is the top row if that names the columns, and otherwise the next, with the top row's questions as groups.
    """
    above: dict[int, RowRole] = dict.fromkeys(range(first), "empty")
    filled = {
        i: {j for j, kind in enumerate(kinds) if kind is not BLANK} for i, kinds in head.kinds.items() if i <= first
    }
    top, *rest = [i for i in filled if len(filled[i]) > 1]
    above |= {i: "title" for i in filled if i < top}
    if len(rest) > 1 and len(filled[first] - filled[top]) > 1:
        above[top] = "groups"
        top, *rest = rest
    body = top + 1 + bool(rest and _spells_out(head.rows[top], head.rows[rest[0]]))
    body = next((i + 1 for i in rest[:2] if is_import_id(head.rows[i][0])), body)
    above[top] = "header"
    above |= dict.fromkeys(range(top + 1, body), "units")
    above = {i: role for i, role in above.items() if i < body}
    return Layout(_names(head, above), body, above, head.numeric)


def _role_over_header(row: Row, numbers: Sequence[float]) -> RowRole:
    """What a row of numbers above the header is."""
    if len(numbers) > 1 and set(numbers) == {1, -1}:
        return "directions"
    named = (guess := vocabulary.summary(opening(row))) is not None and guess[0] == "weights"
    return "weights" if named or (len(numbers) > 1 and min(numbers) >= 0 and adds_up(numbers)) else "title"


def _headings_above(head: Head, start: int) -> list[int]:
    block: list[int] = []
    for i in reversed([i for i in head.kinds if i < start]):
        named = any(head.names_columns(k) and role_of(head.rows[k], head.numeric) is None for k in block)
        if directions_in(head.rows[i], head.numeric):
            block.insert(0, i)
        elif head.numbers(i) and vocabulary.summary(opening(head.rows[i])):
            continue  # a row of weights between the directions and the header
        elif block and block[0] == i + 1 and head.dates_groups(i):
            block.insert(0, i)
        elif named and (block[0] > i + 1 or not head.is_heading(i)):
            break
        elif head.is_heading(i):
            block.insert(0, i)
    return block


def _roles_in(head: Head, block: list[int]) -> dict[int, RowRole]:
    """Tell apart the rows between the title and the data."""
    roles: dict[int, RowRole] = {}
    worded = [i for i in block if not directions_in(head.rows[i], head.numeric)] or block[:1]
    for i in block:
        row = head.rows[i]
        named_above = [k for k in worded if k < i and head.names_columns(k)]
        under_header = bool(named_above) and head.is_labelled(named_above[-1])
        directions = sum(
            bool(vocabulary.direction(text_of(cell))) for cell in row if named_above and scan(cell) is TEXT
        )
        units = i != worded[0] and is_units(row, head.numeric) and (named_above or not head.names_columns(i))
        units = units or (named_above and "%" in map(text_of, row) and head.names_columns(i))
        units = units and not (i != worded[-1] and head.spans_groups(i))
        units = units or (
            named_above
            and head.texts(i) == 1 < len(head.numeric) // 2
            and not head.numbers(i)
            and not head.is_labelled(i)
        )
        if i != worded[0] and is_import_id(row[-1]):  # a survey tool's codes, questions and import ids
            roles |= dict.fromkeys(worded[1:], "units")
        elif i != worded[0] and _spells_out(head.rows[worded[0]], row):
            roles[i] = "units"
        elif i not in worded:
            roles[i] = "directions"
        elif named_above and 2 * directions > len(head.numeric):
            break  # directions with a slip in them, which is named later
        elif (
            units
            or (under_header and _only_repeats(head, i, named_above[-1]))
            or (under_header and (not head.is_labelled(i) or holds_series_codes(row, head.numeric)))
        ):
            roles[i] = "units"
        elif under_header and (head.numbers(i) or not head.names_columns(i)):
            break  # a first row of data that is full of bad cells, which are named later
        else:
            roles[i] = "groups"
    if candidates := [i for i, role in roles.items() if role == "groups"]:
        roles[candidates[-1]] = "header"
    return roles


def _only_repeats(head: Head, i: int, header: int) -> bool:
    """Whether a row has the header's labels, merged down, and one word over all the numbers."""
    return head.labels(i) == head.labels(header) and len({cell_at(head.rows[i], j) for j in head.numeric}) == 1


def _names(head: Head, above: dict[int, RowRole]) -> list[str]:
    """Each column's lowest name, with its group's name in front where that tells equal names apart."""
    tiers: list[list[Any]] = [list(head.rows[i]) for i in sorted(above) if above[i] in ("groups", "header")]
    if not tiers:
        return []
    lengths = {len(head.rows[i]) for i in head.full if i not in above}
    last = len(tiers[-1])
    filled = last in head.numeric or all(head.kind(i, last) is TEXT for i in head.full if i not in above)
    if lengths == {last + 1} and filled and _has_row_names(head, above):
        tiers[-1].insert(0, "")  # R writes no name over the row names
    if lengths == {len(tiers[-1]) - 1} and tiers[-1][0] == "#":
        del tiers[-1][0]  # NumPy writes its header as a comment
    names = [text_of(cell) for cell in tiers.pop()]
    for tier in reversed(tiers):
        groups = [text_of(cell) for cell in tier]
        if sum(map(bool, groups)) == 1 and all(cell_at(names, j) for j in head.numeric[1:]):
            continue
        names += [""] * (len(groups) - len(names))
        repeats = len(set(filter(None, names))) < sum(map(bool, names)) or _years_start_again(names, groups)
        group, times = "", Counter(names)
        for j, name in enumerate(names):
            group = cell_at(groups, j) or group
            if not name:
                names[j] = cell_at(groups, j)
                group = "" if j in head.textual and cell_at(groups, j) else group  # a label's own name spans nothing
            elif repeats and (j in head.numeric or (times[name] > 1 and len(name) > 2)) and group != name:
                names[j] = f"{group} {name}".strip()
    for i in (i for i in above if above.get(i - 1) == "header" and i in head.kinds and head.names_labels(i, i - 1)):
        names = [text_of(cell_at(head.rows[i], j)) or name for j, name in enumerate(names)]
    first = next((j for j, name in enumerate(names) if name), 0)
    for row in (head.rows[i] for i in sorted(above) if above[i] == "units" and first > 1):
        if all(scan(cell_at(row, j)) is TEXT for j in range(first)):  # the labels' names stand beside the units
            names[:first] = map(text_of, row[:first])
            break
    return _told_apart(names, [head.rows[i] for i in above if above[i] == "units"])


def _told_apart(names: list[str], units: Sequence[Row]) -> list[str]:
    """Names that still repeat, each followed by its unit if that differs, as "Value" and "Rank" do under an index."""
    for row in units:
        texts, times = [text_of(cell_at(row, j)) for j in range(len(names))], Counter(names)
        pairs = Counter(zip(names, texts, strict=True))
        for j, (name, text) in enumerate(zip(names, texts, strict=True)):
            if name and times[name] > 1 == pairs[name, text] and len(text.split()) == 1 and not is_import_id(text):
                names[j] = f"{name} {text}"
    return names


def _years_start_again(names: Sequence[str], groups: Sequence[str]) -> bool:
    """Whether a header's years go on within its groups and back where one begins, as for another quantity."""
    years = [(j, name[:4]) for j, name in enumerate(names) if _FROM_YEAR.fullmatch(name)]
    steps = [(after < before, bool(cell_at(groups, j))) for (_, before), (j, after) in pairwise(years)]
    return (True, True) in steps and (False, False) in steps


def _has_row_names(head: Head, above: dict[int, RowRole]) -> bool:
    firsts = [text_of(head.rows[i][0]) for i in head.full if i not in above]
    if 0 in head.textual:
        return not vocabulary.name_kind(opening(head.rows[max(above)]))
    return len(set(firsts)) == len(firsts) and all(map(str.isdigit, firsts))
