"""The last check on columns of numbers: each that is analysed must look like a criterion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from loadstone.errors import Cell, DataError
from loadstone.findings import Finding, note, warning
from loadstone.locale import Words, count, joined, quoted, say
from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import derived, places, results
from loadstone.tables.detect.background import FEWEST_ITEMS, FEWEST_RESPONDENTS, PERSONAL
from loadstone.tables.detect.composites import FEWEST_ROWS
from loadstone.tables.detect.missing_codes import TOP_OF_SCALE
from loadstone.tables.detect.results import SCORES, Doubt, Reason
from loadstone.tables.detect.styles import readings
from loadstone.tables.detect.vocabulary import RANKS, words_apart, words_in, words_of
from loadstone.tables.names import abridged

MOST_COLUMNS, MOST_NESTED, MOST_NAMED = 300, 500, 3000
"""A wider table holds readings, not criteria that someone chose. Up to the second width, composites are still sought
if it has words for names, and up to the third, its names are read."""
JUDGED_ROWS, SPARE_ROWS = 30, 10
"""Columns are compared in so many rows, or in so many more than there are columns."""
MOST_ROWS, DEEP_CELLS = 1000, 30_000
"""Composites are sought in so many rows or cells, since the first rows of a sorted table are much alike."""
FEWEST_PERIODS = 3
FEWEST_BESIDE_WEIGHT, MEAN_WEIGHT = 10, (0.7, 1.3)
"""Among so many columns, a "weight" whose mean lies between these is a survey's, and nobody's mass."""
LONGEST_CATEGORY = 2
"""A name of more words that has "religion" among them is a question."""
FEW_CATEGORIES = 4
REPEATING = 0.75
"""Codes of categories repeat: at most this share of them differ."""
_LATITUDES = words_in("lat lati latitude latitud latitudine enlem широта breitengrad lintang 纬度 緯度")
_LONGITUDES = words_in("lon lng long longitude longitud longitudine boylam долгота längengrad bujur 经度 経度")
_QUANTILES = words_in("tercile quartile quintile decile cuartil quintil decil")
_UNORDERED = words_in("language race ethnicity religion marital nationality occupation county province zygosity")
_KINDS = words_in(
    """origin region sector cluster class type category group segment channel species variety cultivar target grup grupo
    groupe gruppe grupa группа bölge sektör küme tipo categoría catégorie kategori класс тип"""
)
"""Under a name that ends in one of these, a few small whole numbers are codes."""
_VARIANT = re.compile(
    r"(?:z|zscore|std|norm|normalized|normalised|scaled|predicted|fitted)(.+)"
    r"|(.+?)(?:fitted|predicted|zscore|norm|normalized|normalised|standardized|standardised|scaled|(?:re)?coded|rec|reversed)"
)
_SAMPLING = re.compile(r"(?i)weight|wght|wgt|(^|_)wt($|_)|gewicht|ponder|ağırlık")


def _positions(words: Sequence[set[str]], values: Floats) -> list[int]:
    """Latitude and longitude, if the table has both."""
    found = [
        [k for k, own in enumerate(words) if own & names and not (np.abs(values[:, k]) > degrees).any()]
        for names, degrees in ((_LATITUDES, 90), (_LONGITUDES, 360))
    ]
    return found[0] + found[1] if all(found) and len(words) > 3 else []


def _period_dummies(values: Floats, keys: Iterable[Sequence[Any]]) -> Iterator[int]:
    """Columns of 0 and 1 that each mark one value of a numbered key, as those for the years of a panel do."""
    marks = np.flatnonzero(((values == 0) | (values == 1)).all(axis=0) & (values.sum(axis=0) > 1)).tolist()
    for cells in keys if len(marks) >= FEWEST_PERIODS else ():
        key = readings([cells])[0][:, 0]
        found = [k for k in marks if np.array_equal(key == key[values[:, k].argmax()], values[:, k] == 1)]
        if len({values[:, k].argmax() for k in found}) >= FEWEST_PERIODS and np.diff(key).all():
            yield from found


def _categories(words: Sequence[set[str]], values: Floats) -> list[int]:
    """Small codes under the name of a category in no order, and then also those of sex."""
    named = [k for k, own in enumerate(words) if own & _UNORDERED and len(own) <= LONGEST_CATEGORY]
    if len(values) < FEWEST_RESPONDENTS or not named:
        return []
    whole, low, high = np.fmax.reduce(values % 1) == 0, np.fmin.reduce(values), np.fmax.reduce(values)
    items = (whole & (high <= TOP_OF_SCALE)).sum() >= FEWEST_ITEMS
    coded = [k for k in named if whole[k] and low[k] > 0 and (items or "language" not in words[k])]  # or a mark
    coded = [k for k in coded if len(set(values[:, k].tolist())) <= REPEATING * len(values)]
    coded = [k for k in coded if words[k] <= _UNORDERED | {"q", "status"} or (items and high[k] <= TOP_OF_SCALE)]
    return coded + [k for k, own in enumerate(words) if coded and own & PERSONAL and high[k] == 2]


def _kinds(names: Sequence[str], values: Floats) -> Iterator[int]:
    """Small codes under a name such as "Region" or "Wine class". 0 and 1 say yes or no."""
    for k, words in enumerate(map(words_of, names)) if len(values) >= FEWEST_RESPONDENTS else ():
        own = words[:-1] if words[-1:] in (["number"], ["no"], ["num"], ["nr"]) else words
        if (
            own
            and (own[-1] in _KINDS or own[0] in ("tipo", "jenis"))
            and len(own) <= LONGEST_CATEGORY
            and own[0] not in ("age", "income")
        ):
            codes = set(values[np.isfinite(values[:, k]), k].tolist())
            if codes and codes <= set(range(TOP_OF_SCALE + 1)) and codes != {0, 1}:
                yield k


def _with_other_codes(coded: Sequence[int], values: Floats) -> list[int]:
    """Columns that are named as categories, and those coded 1, 2, 3 as they are, if the rest are measurements."""
    sets = [set(column[np.isfinite(column)].tolist()) for column in values.T] if len(coded) > 1 else []
    alike = [k for k, own in enumerate(sets) if own and own <= set(range(1, FEW_CATEGORIES + 1))]
    measured = sum(len(own) > TOP_OF_SCALE for own in sets)
    return [*coded, *alike] if measured >= len(alike) else list(coded)


def _sampling_weights(names: Sequence[str], values: Floats) -> Iterator[int]:
    """Fractions around 1 that are called weights."""
    for k, name in enumerate(names) if len(names) >= FEWEST_BESIDE_WEIGHT and len(values) >= JUDGED_ROWS else ():
        own = values[np.isfinite(values[:, k]), k] if _SAMPLING.search(name) and "kg" not in words_of(name) else ()
        if (
            len(own)
            and min(own) >= 0
            and np.median(np.mod(own, 1)) > 0
            and MEAN_WEIGHT[0] < np.mean(own) < MEAN_WEIGHT[1]
        ):
            yield k


def _variants(names: Sequence[str]) -> list[int]:
    """Columns that are named as another is, with a word such as "fitted" or "std" added."""
    known = {"".join(words_of(name)) for name in names}
    forms = (_VARIANT.fullmatch("".join(words_of(name))) for name in names)
    return [k for k, form in enumerate(forms) if form and len(stem := form[1] or form[2]) > 1 and stem in known]


def outsiders(
    names: Mapping[int, str], keys: Mapping[int, str], head: Callable[[int, int], Sequence[Any]]
) -> dict[int, Doubt]:
    """The columns among `names` that may be no criteria.

    `keys` are the columns that number or label the rows, and `head` gives at least so many of a column's first cells.
    """
    columns, texts = list(names), list(names.values())
    if not 2 < len(columns) <= MOST_NAMED:
        return {}
    words = words_apart(texts)
    found: dict[int, Doubt] = {}

    def add(more: Iterable[tuple[int, Doubt]]) -> None:
        found.update((k, new) for k, new in more if k not in found or new.sure >= found[k].sure)

    def doubt(reason: Reason, more: Iterable[int]) -> None:
        add((k, Doubt(reason)) for k in more)

    add(results.by_name(texts, words))
    doubt("copy", _variants(texts))
    rows = max(JUDGED_ROWS, len(columns) + SPARE_ROWS)

    def add_nested() -> None:
        deep = max(rows, min(MOST_ROWS, DEEP_CELLS // len(columns)))
        rest = [k for k in range(len(columns)) if k not in found or found[k].reason in ("total", "score")]
        if len(values := readings([head(j, deep)[:deep] for j in columns])[0]) >= FEWEST_ROWS:
            with np.errstate(all="ignore"):
                add((k, own) for k, own in results.nested(texts, words, values, rest) if k not in found)

    if len(columns) > MOST_COLUMNS:
        if len(columns) <= MOST_NESTED and 2 * len(set(map(frozenset, words))) > len(columns):
            add_nested()
        return {columns[k]: own for k, own in found.items()}
    with np.errstate(all="ignore"):
        for values in readings([head(j, rows)[:rows] for j in columns]):
            add(results.by_cells(texts, words, values, keys.values()))
            doubt("copy", derived.logarithms(values) + derived.shares_of_totals(values))
            doubt("score", derived.lags(values, [k for k, own in enumerate(words) if "lag" in own]))
            add(results.blended(words, values, [k for k in range(len(columns)) if k not in found]))
        if len(values) >= FEWEST_ROWS:
            add_nested()
        doubt("key", _period_dummies(values, (head(j, rows)[:rows] for j in keys)))
        doubt("key", _with_other_codes([*_categories(words, values), *_kinds(texts, values)], values))
        doubt("weight", _sampling_weights(texts, values))
        doubt("score", [k for k, name in enumerate(texts) if found and words_of(name)[-1:] == ["residual"]])
        doubt("rank", [k for k, own in enumerate(words) if found and own and own <= _QUANTILES])
        doubt("position", _positions(words, values))
        add((k, Doubt("group", not places.is_nation(texts[k]))) for k in places.groups_in_header(texts, values))
    return {columns[k]: own for k, own in found.items()}


def named_results(names: Sequence[str]) -> list[Finding]:
    """A warning on a column that is called just "Rank", and on a score beside it, where the cells show nothing."""
    words = words_apart(names) if len(names) <= MOST_COLUMNS else []
    if not any(own and own <= RANKS for own in words):
        return []
    found = [name for name, own in zip(names, words, strict=True) if own and own <= RANKS | SCORES | {"points"}]
    text = count(
        '{names} is analysed as a criterion. If it is a result, leave it out with {--exclude} "{all}".',
        '{names} are analysed as criteria. If they are results, leave them out with {--exclude} "{all}".',
        len(found),
        names=quoted(found),
        all=",".join(found),
    )
    return [warning("named-results", text)]


def _reasons() -> dict[Reason, Words]:
    return {
        "key": say("codes, a numbering or years"),
        "total": say("the sum of other columns, which would count twice"),
        "score": say("a result that seems to be worked out from the other columns"),
        "copy": say("other columns on a new scale, which would count twice"),
        "rank": say("a place in a ranking"),
        "group": say("a whole among its parts, such as a group of countries or a country among its regions"),
        "position": say("a position on the map"),
        "background": say(
            "unlike a questionnaire's items, such as facts about the respondents or the scores of scales"
        ),
        "weight": say("a survey's weights, which belong in {--row-weights}"),
        "sample": say("the size of a sample"),
        "margin": say("the uncertainty of another column"),
    }


def _grouped(doubts: Mapping[str, Reason]) -> list[Words]:
    """A sentence for each reason, with its columns."""
    reasons = _reasons()
    return [
        say("{columns}: {reason}.", columns=quoted(name for name in doubts if doubts[name] == key), reason=reasons[key])
        for key in dict.fromkeys(doubts.values())
    ]


def left_out_results(found: Mapping[str, Reason]) -> Finding:
    """The note on the columns that name and cells together show to be no criteria."""
    parts = [
        count("One column of numbers is not analysed.", "{n:,} columns of numbers are not analysed.", len(found)),
        *_grouped(found),
        count(
            "To analyse it, list the criteria in {--criteria}.",
            "To analyse any of them, list the criteria in {--criteria}.",
            len(found),
        ),
    ]
    return note("results-left-out", joined(parts))


def ask_about_columns(doubts: Mapping[str, Reason], header: Sequence[str], cells: Sequence[Cell]) -> DataError:
    """The one question on all the columns that may be no criteria."""
    names, typed = list(doubts), abridged(list(doubts), header)
    if set(doubts.values()) == {"key"}:
        text = count(
            'Column {names} may hold codes, a numbering or years. If so, leave it out with {--exclude} "{all}", '
            "or name it in {--label}. If it is a criterion, list the criteria in {--criteria}.",
            'Columns {names} may hold codes, a numbering or years. If so, leave them out with {--exclude} "{all}", '
            "or name them in {--label}. If they are criteria, list the criteria in {--criteria}.",
            len(names),
            names=quoted(names),
            all=typed,
        )
        return DataError("key-or-criterion", text, "exclude", names, cells)
    parts = [
        count("One column may be no criterion.", "{n:,} columns may be no criteria.", len(names)),
        *_grouped(doubts),
        count(
            'Leave it out with {--exclude} "{all}". To analyse it, list the criteria in {--criteria}.',
            'Leave them out with {--exclude} "{all}". To analyse any of them, list the criteria in {--criteria}.',
            len(names),
            all=typed,
        ),
    ]
    return DataError("doubtful-column", joined(parts), "exclude", names, cells)
