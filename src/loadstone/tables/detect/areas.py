"""Rows that stand for a larger area than the others: a group among countries, or a country among its regions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from loadstone.numerics.arrays import Floats, Matrix, floats
from loadstone.tables.detect import nesting, places
from loadstone.tables.detect.averages import averages, confirms_average
from loadstone.tables.detect.cells import text_of, texts_of
from loadstone.tables.detect.lettering import heads_of_parts, wholes_by_writing, with_a_province_word
from loadstone.tables.detect.spelling import plain_names
from loadstone.tables.detect.verdicts import FEWEST_CODED, HEAD_ROWS, MOSTLY_CODED, SAMPLE_ROWS, SUM_FACTOR, Verdict
from loadstone.tables.detect.vocabulary import may_mean_all
from loadstone.tables.source import LabelColumn, label_texts

FEWEST_PARTS = 5
"""A word such as "All" is doubted at an end of so many names."""
MOST_NAMES = 600
"""A column with more distinct labels is no list of countries."""
FEWEST_DWARFED, UNEVEN = 8, 5


def by_names(values: Matrix, column: LabelColumn, summed: bool) -> Iterator[tuple[int, Verdict]]:
    """The rows that a column of names shows to be wholes. A table is `summed` if it has totals at some level."""
    if len(distinct := dict.fromkeys(head := _cells(column[:HEAD_ROWS]))) > MOST_NAMES:
        first = text_of(head[0])
        if places.is_nation(first) and _is_sum_somewhere(floats(values, slice(HEAD_ROWS))):
            yield 0, Verdict("country", False, first)
        return
    yield from (written := list(_by_plain_names(values, column, head, summed)))
    spellings = plain_names(_texts_among(distinct))
    if spellings and len(column) > HEAD_ROWS:
        spellings = plain_names(_texts_among(_distinct(column)))
    judged = dict(written)
    for plain in spellings:
        own = _renamed(column, plain)
        if found := [
            new for new in _by_plain_names(values, own, _cells(own[:HEAD_ROWS]), summed) if new[0] not in judged
        ]:
            texts = label_texts(column)
            yield from ((i, verdict._replace(label=verdict.label and texts[i])) for i, verdict in found)


def _texts_among(cells: Iterable[Any]) -> list[str]:
    return [cell for cell in cells if cell and isinstance(cell, str)]


def _by_plain_names(
    values: Matrix, column: LabelColumn, head: list[Any], summed: bool
) -> Iterator[tuple[int, Verdict]]:
    texts, short = texts_of(head), len(column) <= HEAD_ROWS
    names = _texts_among(dict.fromkeys(texts) if short else _distinct(column))
    groups, sure = places.groups_among(names) if len(names) <= MOST_NAMES else (set(), False)
    if groups and len(names) < len(column) and _are_answers(texts if short else label_texts(column)):
        return
    for i, text in enumerate((texts if short else label_texts(column)) if groups else ()):
        if text in groups:
            total = not sure and short and places.is_world(text) and is_largest(values, i)
            yield i, Verdict("subtotal" if total else "group", sure or total, text)
    if sure and (further := places.beyond_groups(names, groups)):
        yield from ((i, Verdict("group", False, text)) for i, text in enumerate(label_texts(column)) if text in further)
    if sure and short:
        yield from (
            (i, Verdict("large", False, texts[i])) for i in places.large_strangers(texts, groups, floats(values))
        )
    if len(names) <= MOST_NAMES and (wholes := nesting.beside_their_part(names)):
        for i, text in ((i, text) for i, text in enumerate(label_texts(column)) if text in wholes):
            yield i, Verdict("group", True, text) if sure and places.is_region(text) else Verdict("area", False, text)
    if again := nesting.coded_twice(names):
        yield from ((i, Verdict("twice", False, text)) for i, text in enumerate(label_texts(column)) if text in again)
    if not groups and len(names) <= MOST_NAMES:
        yield from _areas(values, column, names, summed)
        if short and len(names) == len(texts):
            yield from ((i, Verdict("unlike", False, texts[i])) for i in wholes_by_writing(texts, floats(values)))
            yield from ((i, Verdict("subtotal", False, texts[i])) for i in heads_of_parts(texts, floats(values)))
            yield from ((i, Verdict("average", False, texts[i])) for i in averages(texts, floats(values)))
    for name in filter(may_mean_all, names[:1] + names[-1:]) if len(names) >= FEWEST_PARTS else ():
        rows = [i for i, text in enumerate(label_texts(column)) if text == name]
        block = floats(values)
        confirmed = np.allclose(2 * block[rows[0]], np.nansum(block, axis=0), rtol=1e-9)  # and so needs no question
        if len(rows) <= len(column) / FEWEST_PARTS and not confirmed and _sums_or_averages(block, rows):
            yield from ((i, Verdict("summary", False, name)) for i in rows)
    largest = _dwarfing(floats(values)) if short and len(names) > FEWEST_DWARFED else -1
    if largest >= 0 and places.is_stranger(texts[largest], names):
        yield largest, Verdict("dwarfs", False, texts[largest])


def without_country(labels: Sequence[LabelColumn]) -> Iterator[tuple[int, Verdict]]:
    """The few rows of a panel that are blank in its one column of countries, as those of regions may be."""
    heads = [set(_cells(column[:HEAD_ROWS])) for column in labels]
    cells = [
        _distinct(column) if FEWEST_CODED < len(own) <= MOST_NAMES else ()
        for column, own in zip(labels, heads, strict=True)
    ]
    names = [set(map(text_of, own)) for own in cells]
    if not any("" in own for own in names):
        return
    found = [k for k, own in enumerate(names) if places.are_countries([name for name in own if len(name) > 2])]
    texts = label_texts(labels[found[0]]) if len(found) == 1 else []
    blank = [i for i, text in enumerate(texts) if not text]
    if (
        len(blank) < (1 - MOSTLY_CODED) * len(texts)
        and 2 * len(names[found[0]]) <= len(texts)
        and not _are_answers(texts)
    ):
        yield from ((i, Verdict("stateless", False)) for i in blank)


def _are_answers(texts: Sequence[str]) -> bool:
    """Whether places recur as unevenly as respondents' homes do, and as no countries of a panel do."""
    times = sorted(Counter(filter(None, texts)).values())
    return times[-1] >= UNEVEN * times[len(times) // 2] and times[-1] > UNEVEN


def _cells(column: LabelColumn) -> list[Any]:
    cells: list[Any] = column.tolist() if isinstance(column, np.ndarray) else column.to_list()
    return cells


def _distinct(column: LabelColumn) -> list[Any]:
    """The different cells of a column, as they first appear."""
    return list(dict.fromkeys(_cells(column if isinstance(column, np.ndarray) else column.unique(maintain_order=True))))


def _renamed(column: LabelColumn, names: dict[str, str]) -> LabelColumn:
    if isinstance(column, np.ndarray):
        return np.array([names.get(cell, cell) for cell in _cells(column)], dtype=object)
    return column.cast(str).replace(names)


def _areas(values: Matrix, column: LabelColumn, names: Sequence[str], summed: bool) -> Iterator[tuple[int, Verdict]]:
    """The rows of a country, and of its larger regions, among those of smaller ones."""
    countries = places.countries_over_regions(names)
    upper = nesting.upper_levels(names, summed or bool(countries))
    if not (countries or upper) and FEWEST_CODED <= len(names) <= len(column) / 2:  # a panel of districts
        upper = [names[i] for i in with_a_province_word(names)]
    texts = label_texts(column) if countries or upper else []
    rows = [i for i, text in enumerate(texts) if text in countries]
    if rows and (upper or _sums_or_averages(floats(values), rows)):
        sure = len(rows) == 1 and not upper and confirms_average(floats(values), rows[0])
        yield from ((i, Verdict("country", sure, texts[i])) for i in rows)
    for i in (i for i, text in enumerate(texts) if text in upper):
        coded = texts[i].isupper() and len(texts) == len(names)  # the whole name then says more
        yield i, Verdict("area", False, "" if coded else texts[i])


def _is_sum_somewhere(block: Floats) -> bool:
    """Whether the first row is by far the largest in some column."""
    return bool((block[0] > SUM_FACTOR * np.fmax.reduce(np.abs(block[1:]))).any())


def by_codes(column: LabelColumn) -> Iterator[tuple[int, Verdict]]:
    """The rows whose codes head those of others."""
    if nesting.has_nested_codes(label_texts(column[:SAMPLE_ROWS])):
        codes = label_texts(column)
        parents = set(nesting.parent_codes([code for code in codes if code.isdecimal()]) or nesting.prefix_codes(codes))
        repeated = len(set(codes)) < len(codes) / 2  # in a panel, the code names all its periods
        yield from (
            (i, Verdict("area", False, code if repeated else "")) for i, code in enumerate(codes) if code in parents
        )


def is_largest(values: Matrix, i: int) -> bool:
    """Whether a row is the largest in most columns."""
    block = floats(values)
    return bool(2 * (block[i] >= np.fmax.reduce(block)).sum() > block.shape[1])


def _sums_or_averages(block: Floats, rows: list[int]) -> bool:
    """Whether some rows could stand for all the others: each cell lies among them, or could be their sum."""
    own, others = block[rows], np.delete(block, rows, axis=0)
    share = np.nansum(own, axis=0) / np.nansum(others, axis=0)
    largest = np.fmax.reduce(own) > np.fmax.reduce(others)  # as a sum is when some of its parts are withheld
    return bool((places.lies_among(own, others) | (np.abs(share - 1) < 0.1) | largest).all())


def _dwarfing(block: Floats) -> int:
    """The row that exceeds all the others together in nearly every column, or −1."""
    exceeds = ((2 * block > np.nansum(np.abs(block), axis=0)).sum(axis=1)) >= max(2, 0.8 * block.shape[1])
    return int(exceeds.argmax()) if exceeds.any() else -1
