"""Tables in long format, which have a row for each alternative and criterion: notice them, and find their keys."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from loadstone.errors import DataError
from loadstone.locale import quoted, say
from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import TEXT, TypedNumber, numbers_among, scan
from loadstone.tables.detect.factors import Factor, distinct, filled_down, year_columns
from loadstone.tables.detect.header import Layout
from loadstone.tables.detect.keys import is_padded
from loadstone.tables.detect.vocabulary import names_criteria
from loadstone.tables.grid import CellGrid, Row, cell_at
from loadstone.tables.names import named
from loadstone.tables.source import TableOptions

if TYPE_CHECKING:
    from loadstone.tables.formats.frames import Frame

Cells = Callable[[int], Sequence[Any]]
"""Gives the cells of a column."""

JUDGED_ROWS = 4000
"""A table is judged by so many rows from each end."""
REPEATS = 1.2
"""Two columns cross if, on average, a value of each meets at least so many values of the other."""
CROSSED = 0.15
"""Criteria have values for this share of the areas, where a national source has them for one."""
OWN_SCALE = 0.6
SCALES_APART = 3.0
"""Groups have scales of their own if they explain that share of the variance of the logarithms, and if the largest is
so many times the smallest."""
MOSTLY, NAMED_AREAS = 0.9, 0.75
"""A label has a text in the first share of the rows. A column of areas may be blank for their totals."""
FEW_SETTINGS = 6
"""Beside a column of values, one with so few different numbers gives their multiplier or their decimals."""
MOST_VALUES, FEWEST_CROSSED = 4, 200
"""In so many rows with few labels, two that cross may leave so many values to a cell, for a third to tell apart."""
MOST_KEYS = 6
MOST_NUMERIC = 8
"""A long table has at most so many columns of numbers, with its codes, years and multipliers. Unless its values are
called so, it has at most `MOST_KEYS` others that vary."""

_WRITTEN_ROWS = 8
_VALUE_WORDS = re.compile(
    r"(obs |observation |data |fact ?)?(values?|(value ?)?numeric( ?value)?|estimate|deger|vrijednost|vrednost|значение"
    r"|valeur|valore?|wert|wartosc|hodnota|nilai|waarde)"
)
_BESIDE_VALUES = re.compile(r"display value|(fact ?value ?numeric ?)?(low|high)|(lower|upper)( bound)?|std ?(err|dev)")
"""Such a column only qualifies the one that holds the values."""
_BOUND = re.compile(r"(?i)\b(lower|upper)\b(?!.*(second|middle|income))")
_FLAGS = vocabulary.words_in("flag flags") | vocabulary.REMARKS
_PLACES = vocabulary.words_in(
    """area geo location economy country countries region province state territory regija regione регион bölge provinsi
    provincia territorio prefecture municipality district county city"""
)
_PLACES_FIRST = vocabulary.words_in("comunidad comunidades provincias municipios países régions départements regioni")


def every_name(grid: CellGrid, layout: Layout) -> list[str]:
    """The names of a grid's columns, with one made up for each that has none."""
    return [name or grid.unnamed(j) for j, name in enumerate(layout.names)]


def _holds_measurements(cells: Sequence[Any]) -> bool:
    """Whether a column has more different fractions than any list of indicators has numbers."""
    return len({number for number in numbers_among(cells[:JUDGED_ROWS]) if number % 1}) > FEWEST_CROSSED


def _codes_text(j: int, names: Sequence[str], cells: Cells) -> bool:
    """Whether a column's numbers stand one for one for the texts of another."""
    own = Factor.of(cells(j)[:JUDGED_ROWS])
    others = (Factor.of(cells(k)[:JUDGED_ROWS]) for k in range(len(names)) if k != j)
    return any(np.array_equal(own.codes, other.codes) and scan(other.texts[0]) is TEXT for other in others)


def measures(names: Sequence[str], numeric: Collection[int], cells: Cells) -> list[int]:
    """The columns of numbers that are neither keys, years nor constants. One that is called "Value" stands first."""
    found = [j for j in numeric if not vocabulary.name_kind(names[j])]
    if called := [j for j in found if names_criteria(names[j]) and _holds_measurements(cells(j))]:
        return called if len(called) == 1 and all(j in called or _codes_text(j, names, cells) for j in found) else found
    found = [j for j in found if not names_criteria(names[j])]
    if any(names_values(names[j]) for j in found):
        found = [j for j in found if not vocabulary.heads_units(names[j])]
        found = [j for j in found if not _BESIDE_VALUES.fullmatch(vocabulary.bare(names[j]))]
    factors = {j: Factor.of(cells(j)[:JUDGED_ROWS]) for j in found}
    found = [j for j in found if len(set(factors[j].texts) - {""}) > 1 and not factors[j].holds_periods]
    found = [j for j in found if not any(map(is_padded, factors[j].texts)) and not factors[j].counts_rows]
    if valued := [j for j in found if names_values(names[j]) and len(factors[j].texts) > FEW_SETTINGS]:
        found = [j for j in found if j in valued or len(factors[j].texts) > FEW_SETTINGS]
    return sorted(found, key=lambda j: not names_values(names[j]))


def names_values(name: str) -> bool:
    """Whether a column is called "Value" or the like."""
    return _VALUE_WORDS.fullmatch(vocabulary.bare(name)) is not None


def _names_places(name: str) -> bool:
    words = [word for word in vocabulary.words_of(name) if word not in ("name", "code", "label")]
    return not (_PLACES.isdisjoint(words[-1:]) and _PLACES_FIRST.isdisjoint(words[:1])) and "parent" not in words


def _holds_flags(name: str) -> bool:
    return not _FLAGS.isdisjoint(vocabulary.words_of(name))


def _qualifies_values(name: str) -> bool:
    return _holds_flags(name) or names_values(name) or _BESIDE_VALUES.fullmatch(vocabulary.bare(name)) is not None


def entity_column(factors: dict[int, Factor], criteria: Factor, names: Sequence[str]) -> int | None:
    """The column that names the alternatives: it crosses the criteria, and makes most cells with them."""
    sizes = {}
    for j, factor in factors.items():
        timed = factor.holds_periods or vocabulary.name_kind(names[j]) == "year"
        filled = factor.filled > (NAMED_AREAS if _names_places(names[j]) else MOSTLY)
        if len(factor.texts) > 1 and filled and not (timed or _qualifies_values(names[j])):
            kinds = list(map(scan, factor.texts[:200]))
            whole = all(kind.either % 1 == 0 for kind in kinds if isinstance(kind, TypedNumber))
            cells, least = distinct(factor.codes, criteria.codes), min(REPEATS, len(criteria.texts))
            if (TEXT in kinds or whole) and cells >= least * len(factor.texts) and cells > len(criteria.texts):
                keyed = TEXT in kinds or vocabulary.name_kind(names[j]) is not None
                sizes[j] = (keyed, _names_places(names[j]), cells, factor.wordiness, -j)
    return max(sizes, key=sizes.__getitem__, default=None)


def _share_between(factor: Factor, sizes: Floats) -> float:
    """The share of the variance of some logarithms that lies between the groups, or 0 if these are not far apart."""
    known = np.isfinite(sizes)
    if known.sum() < 4:
        return 0.0
    codes, sizes = np.unique(factor.codes[known], return_inverse=True)[1], sizes[known]
    means = np.bincount(codes, sizes) / np.bincount(codes)
    return float(means[codes].var() / sizes.var()) if np.ptp(means) >= np.log(SCALES_APART) else 0.0


def _sizes(columns: Sequence[Sequence[Any]]) -> Floats:
    """The mean logarithm of each row's numbers, or NaN if it has none but 0."""
    values = [[abs(n.either) if isinstance(n, TypedNumber) else 0 for n in map(scan, cells)] for cells in columns]
    sizes: Floats = np.ma.log(np.array(values, dtype=np.float64)).mean(axis=0).filled(np.nan)
    return sizes


def numeric_in(frame: Frame) -> list[int]:
    """The columns of a frame that hold numbers, perhaps written as text."""

    def written(j: int) -> bool:
        kinds = list(map(scan, frame.cells(j, slice(_WRITTEN_ROWS))))
        return sum(isinstance(kind, TypedNumber) for kind in kinds) > kinds.count(TEXT)

    header = frame.header
    return [j for j in range(len(header.names)) if j in header.typed or (j not in header.coded and written(j))]


def _judged(height: int) -> list[slice]:
    return [slice(None)] if height <= 2 * JUDGED_ROWS else [slice(JUDGED_ROWS), slice(height - JUDGED_ROWS, None)]


def refuse_long_frame(frame: Frame, options: TableOptions, whole: bool = True) -> None:
    """Ask for `names_from` if a frame is in long format."""
    names = frame.header.names
    numbered = len(names) <= MOST_KEYS and "id" in map(vocabulary.name_kind, names)
    if (len(frame.header.typed) < len(names) or numbered) and not frame.header.bare:
        ends = _judged(frame.height)
        _refuse_long(
            names,
            numeric_in(frame),
            lambda j: [c for e in ends for c in frame.cells(j, e)],
            options,
            whole,
        )


def refuse_long_grid(grid: CellGrid, layout: Layout, options: TableOptions, whole: bool = True) -> None:
    """Ask for `names_from` if a grid is in long format."""

    @cache
    def rows() -> list[Row]:
        body = grid.rows[layout.body :]
        return [row for end in _judged(len(body)) for row in body[end] if len(row) - row.count("") > 1]

    numeric = [j for j in layout.numeric if j < len(layout.names) and j not in grid.coded]
    _refuse_long(every_name(grid, layout), numeric, lambda j: [cell_at(row, j) for row in rows()], options, whole)


def _value_columns(names: Sequence[str], numeric: Collection[int], cells: Cells) -> tuple[list[int], list[int]]:
    """The columns that would hold the values of a long table, if the header allows one, and its other measures."""
    years = year_columns(names)
    others = [j for j in numeric if j not in years]
    if len(years) > 1 and len(others) <= MOST_NUMERIC and len(found := measures(names, others, cells)) < len(years):
        return list(years), found
    if len(numeric) > MOST_NUMERIC or (2 * len(numeric) > MOST_NUMERIC and not any(map(names_values, names))):
        return [], []
    keys = sum(vocabulary.name_kind(names[j]) in ("year", "id") or vocabulary.mentions_year(names[j]) for j in numeric)
    if len(names) - len(numeric) + keys < 2 and not any(map(names_criteria, names)):
        return [], []
    found = measures(names, numeric, cells)
    return (found[:1], found[1:]) if len(found) == 1 or (found and names_values(names[found[0]])) else ([], [])


def _refuse_long(
    names: Sequence[str], numeric: Collection[int], cells: Cells, options: TableOptions, whole: bool
) -> None:
    """Ask for `names_from` if the rows are in different units: labels repeat in a cycle, each with its own scale.

    Unless the table is `whole`, its head may hold nothing but the first criterion.
    """
    if not names or options.applying or options.transpose or options.levels:
        return
    if named((*options.categorical, *options.supplementary), names):  # whose categories may well repeat in a cycle
        return
    values, others = _value_columns(names, numeric, cells)
    if not values:
        return
    columns = [j for j in range(len(names)) if j not in values and j not in others]
    factors = {j: Factor.of(filled_down(cells(j)) if j < values[0] else cells(j)) for j in columns}
    order = _naming_criteria(
        names, numeric, factors, {j: cells(j) for j in values[:: -max(1, len(values) // 8)]}, others
    )
    if not whole and len(values) == 1 and not others:
        order = order or sorted((j for j in factors if names_criteria(names[j])), key=lambda j: -factors[j].wordiness)
    if whole and len(values) == 1 and not (order or others or options.criteria or options.extras):
        _refuse_one_measure(names, factors, names[values[0]])
    alike = [names[j] for j in order if np.array_equal(factors[j].codes, factors[order[0]].codes)]
    if order and not named(options.label, alike):
        raise _long_format([names[j] for j in order], factors[order[0]], names[values[0]] if len(values) == 1 else None)


def _refuse_one_measure(names: Sequence[str], factors: dict[int, Factor], values: str) -> None:
    """Ask for `names_from` if the one column of values, which is no table by itself, lies in a cross of labels.

    Periods make the likeliest criteria, and any other label must leave few cells with two values.
    """
    if not names_values(values) and any(factor.names_rows for factor in factors.values()):
        return
    likely, times = {}, [factor.codes for factor in factors.values() if factor.holds_periods][:1]
    height = max((len(factor.codes) for factor in factors.values()), default=0)
    filling = 1 / MOST_VALUES if len(factors) <= MOST_KEYS and height >= FEWEST_CROSSED else MOSTLY
    for j, factor in factors.items():
        named = Factor(factor.codes, [text for text in factor.texts if text])
        if not 1 < len(named.texts) <= len(factor.codes) / 2 or _qualifies_values(names[j]):
            continue
        other = entity_column({k: own for k, own in factors.items() if k != j}, factor, names)
        cells = 0 if other is None else distinct(factor.codes, factors[other].codes, *times)
        if cells > (0 if named.holds_periods else filling * height):
            placed = any(
                _names_places(names[k]) and np.array_equal(own.codes, factor.codes) for k, own in factors.items()
            )
            likely[j] = (named.holds_periods, not placed, cells, -len(named.texts), factor.wordiness)
    areas = next((factors[j] for j, (_, unplaced, *_) in likely.items() if not unplaced), None)
    if areas and not any(timed or cells > MOSTLY * height for timed, _, cells, *_ in likely.values()):
        for j, factor in factors.items():  # three or more labels cross, and the shortest list is the likeliest
            if distinct(factor.codes, areas.codes) > MOSTLY * len(areas.texts) * max(2, size := len(factor.texts)):
                likely[j] = (False, True, size > 2, -size, factor.wordiness)
    if order := sorted(likely, key=likely.__getitem__, reverse=True):
        raise _long_format([names[j] for j in order], factors[order[0]], values)


def _naming_criteria(
    names: Sequence[str],
    numeric: Collection[int],
    factors: dict[int, Factor],
    values: dict[int, Sequence[Any]],
    others: Sequence[int],
) -> list[int]:
    """The columns that may name the criteria, the likeliest first. `others` hold measures besides the `values`."""
    factors = {j: factor for j, factor in factors.items() if len(factor.texts) > 1 and factor.filled > MOSTLY}
    factors = {j: factor for j, factor in factors.items() if not _holds_flags(names[j])}
    by_years = len(values) > 1
    valued = not by_years and any(own(names[next(iter(values))]) for own in (names_values, names_criteria))
    if not factors or (len(factors) > MOST_KEYS and not (by_years or valued)):
        return []
    sizes = _sizes(list(values.values()))
    times = [factor.codes for factor in factors.values() if factor.holds_periods][:1]
    placed, likely = [j for j, name in enumerate(names) if _names_places(name)], {}
    single = [j for j, factor in factors.items() if len(factor.texts) == len(sizes)]
    if any(j in placed or vocabulary.name_kind(names[j]) == "entity" for j in single) or (
        not (valued or by_years) and any(factors[j].names_rows for j in single)
    ):
        return []  # each alternative has one row
    for j, factor in factors.items():
        called, entity = names_criteria(names[j]), j in placed if placed else vocabulary.name_kind(names[j]) == "entity"
        if factor.holds_periods or len(factor.texts) > (len(sizes) if called and by_years else len(sizes) / 2):
            continue
        if not called and (j in numeric or (entity and not valued) or (j in placed and times)):
            continue
        if times and factor.follows(times[0]):
            continue
        other = entity_column({k: f for k, f in factors.items() if k != j}, factor, names)
        if times and not called and other is not None and distinct(factors[other].codes, *times) == len(sizes):
            continue  # each alternative has one value for a period, which this column only describes
        share = _share_between(factor, sizes)
        fewer = other is None or len(factor.texts) <= len(factors[other].texts)
        if other is None:
            sure = (
                share >= OWN_SCALE and (by_years or not others) and (called or (valued and bool(times) and not entity))
            )
        elif by_years:
            sure = called or fewer
        elif valued:
            sure = not others or called
        else:
            sure = distinct(factor.codes, factors[other].codes, *times) > MOSTLY * len(sizes)
        if sure:
            naming = not entity and not vocabulary.heads_units(names[j])
            keys = [factor.codes, *times, *([] if other is None else [factors[other].codes])]
            telling = distinct(*keys) > MOSTLY * len(sizes)
            areas = [factors[k] for k in placed if k in factors][:1]
            crossed = all(
                distinct(factor.codes, own.codes) > CROSSED * len(factor.texts) * len(own.texts) for own in areas
            )
            kind = (j not in placed, crossed, telling, called, fewer, naming, len(factor.texts) > 2)
            likely[j] = (*kind, round(share, 1), -len(factor.texts), factor.wordiness)
    return sorted(likely, key=likely.__getitem__, reverse=True)


def _long_format(columns: Sequence[str], criteria: Factor, values: str | None) -> DataError:
    examples = quoted([text for text in criteria.texts if text], 3)
    central = [text for text in criteria.texts if text and not _BOUND.search(text)]
    if len(central) == 1 < len(criteria.texts) - 1:
        text = say(
            'Column "{column}" parts each estimate from its bounds: {examples}. Keep the estimates with {--where} '
            '"{column}={first}".',
            column=columns[0],
            examples=examples,
            first=central[0],
        )
        return DataError("estimates-with-bounds", text, "where", [f"{columns[0]}={central[0]}"])
    if values is None:
        text = say(
            'The rows hold different quantities, which "{column}" names: {examples}. Make them the criteria, and the '
            'years the periods, with {--names-from} "{column}"; add {--values-from} to take one year alone. To make '
            'the years the criteria, choose one quantity, as in {--where} "{column}={first}". If the rows are '
            'comparable as they stand, list "{column}" in {--label}.',
            column=columns[0],
            examples=examples,
            first=next(filter(None, criteria.texts)),
        )
    else:
        text = say(
            'The table is in long format: "{column}" names the criteria, {examples}, and "{values}" holds all their '
            'values. Read it with {--names-from} "{column}" {--values-from} "{values}".',
            column=columns[0],
            examples=examples,
            values=values,
        )
    return DataError("long-format", text, "names_from", columns)
