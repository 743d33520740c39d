"""The last check on columns of numbers: each that is analysed must look like a criterion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from loadstone.errors import Cell, DataError
from loadstone.findings import Finding, warning
from loadstone.locale import count, joined, quoted, say
from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import derived, places
from loadstone.tables.detect.background import FEWEST_ITEMS, FEWEST_RESPONDENTS, PERSONAL
from loadstone.tables.detect.cells import readings
from loadstone.tables.detect.keys import LIVING_MEMORY
from loadstone.tables.detect.missing_codes import TOP_OF_SCALE
from loadstone.tables.detect.vocabulary import words_apart, words_in, words_of

Reason = Literal["key", "total", "score", "copy", "rank", "group", "position", "margin", "background", "weight"]

MOST_COLUMNS, MOST_NAMED = 300, 3000
"""A wider table holds readings, not criteria that someone chose. Up to the second width, its names are still read."""
JUDGED_ROWS, SPARE_ROWS = 30, 10
"""Columns are compared in so many rows, or in so many more than there are columns."""
FEWEST_PERIODS = 3
MOST_RESULTS = 2
FEWEST_BESIDE_WEIGHT, MEAN_WEIGHT = 10, (0.7, 1.3)
"""Among so many columns, a "weight" whose mean lies between these is a survey's, and nobody's mass."""
LONGEST_CATEGORY = 2
"""A name of more words that has "religion" among them is a question."""
REPEATING = 0.75
"""Codes of categories repeat: at most this share of them differ."""
FEWEST_ORDERED = 8
"""So many different values fall into one order by chance in one table of 20,000."""
_SCORES = words_in(
    """score index overall total composite average mean result puan puanı skor skoru endeks endeksi toplam ortalama
    indeks ukupno rezultat балл индекс итог итого indice puntaje punteggio pontuação gesamt nilai"""
)
_RANKS = words_in("rank ranking rang sıra sırası sıralama sıralaması ранг место peringkat puesto posición classement")
_DIFFERENCES = words_in("difference diff change gap fark razlika разница diferencia différence")
_EARLIER = words_in("previous prev prior last change minus önceki prethodni предыдущий anterior")
_LATITUDES = words_in("lat latitude latitud latitudine enlem широта breitengrad lintang 纬度 緯度")
_LONGITUDES = words_in("lon lng long longitude longitud longitudine boylam долгота längengrad bujur 经度 経度")
_UNORDERED = words_in("language race ethnicity religion marital nationality occupation county province zygosity")
_KINDS = words_in(
    """origin region sector cluster class type category group segment channel species variety cultivar target grup grupo
    groupe gruppe grupa группа bölge sektör küme tipo categoría catégorie kategori класс тип"""
)
"""Under a name that ends in one of these, a few small whole numbers are codes."""
_SAVED_BY_SPSS = re.compile(r"(Z?PRE?|[ZS]?RES?|MAH|COO|LEV|FAC\d+)_\d")
_VARIANT = re.compile(
    r"(?:z|zscore|std|norm|normalized|normalised|scaled|predicted|fitted)(.+)"
    r"|(.+?)(?:fitted|predicted|zscore|norm|normalized|normalised|standardized|standardised|scaled|(?:re)?coded|reversed)"
)
_SAMPLING = re.compile(r"(?i)weight|wght|wgt|(^|_)wt($|_)|gewicht|ponder|ağırlık")
_COMPONENT = re.compile(r"(PCA?|Dim\.|Comp\.|Prin)_?\d")
_MARGIN = re.compile(
    r"(?i)standard.error|std\.?.?err|whisker|margin.of.error|(lower|upper).(ci|bound|confidence)\b|\bci.(low|upp|high)"
)


def _follows(column: Floats, order: Floats) -> bool:
    """Whether a column only rises or only falls as another rises."""
    known = np.isfinite(column + order)
    steps = np.diff(column[known][np.argsort(order[known], kind="stable")])
    return bool(np.count_nonzero(steps) >= FEWEST_ORDERED - 1 and ((steps >= 0).all() or (steps <= 0).all()))


def _results(
    words: Sequence[set[str]], values: Floats, scores: Sequence[int], ranked: bool
) -> Iterator[tuple[int, Reason]]:
    """Published ranks, and the score that they follow. A table is `ranked` if its rows are numbered as ranks."""
    ranks = [k for k, own in enumerate(words) if own & _RANKS and not (values[:, k] % 1 > 0).any()]
    if 2 * len(ranks) > len(words):
        return
    results: set[int] = set()
    for k in ranks:
        followed = [j for j in range(len(words)) if j not in ranks and _follows(values[:, j], values[:, k])]
        if ranked or followed or words[k] & _EARLIER:
            yield k, "rank"
        results.update(j for j in followed if j in scores)
    if len(results) <= MOST_RESULTS:  # else each indicator is called a score, and has its rank
        yield from ((j, "score") for j in sorted(results))
    for j in scores if len(words) > derived.FEWEST_WEIGHTED else ():
        plain = words[j] <= _SCORES | {"final"}
        if (ranked or plain) and _follows(values[:, j], np.arange(len(values), dtype=np.float64)):
            yield j, "score"


def _beside_years(names: Sequence[str], words: Sequence[set[str]]) -> Iterator[tuple[int, Reason]]:
    """A rank, a change or a mean in a table whose other columns are the years of one indicator."""
    others = [k for k, name in enumerate(names) if not (name.isdecimal() and int(name[:5]) in LIVING_MEMORY)]
    for k in others if len(names) - len(others) >= max(FEWEST_PERIODS, 2 * len(others)) else ():
        if words[k] & _RANKS:
            yield k, "rank"
        elif words[k] & (_SCORES | _DIFFERENCES):
            yield k, "score"


def _by_name(names: Sequence[str], words: Sequence[set[str]]) -> Iterator[tuple[int, Reason]]:
    """What names alone tell, since other columns are named otherwise: ranks, margins and new forms of a column."""
    yield from _beside_years(names, words)
    ranks = [k for k, own in enumerate(words) if own & _RANKS]
    if 1 < len(ranks) <= len(names) / 2:
        yield from ((k, "rank") for k in ranks)
    if 2 * len(margins := [k for k, name in enumerate(names) if _MARGIN.search(name)]) < len(names):
        yield from ((k, "margin") for k in margins)
    if 2 * len(components := [k for k, name in enumerate(names) if _COMPONENT.fullmatch(name)]) < len(names):
        yield from ((k, "score") for k in components)
    yield from ((k, "copy") for k in _variants(names))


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
    for k, own in enumerate(map(words_of, names)) if len(values) >= FEWEST_RESPONDENTS else ():
        if own and own[-1] in _KINDS and len(own) <= LONGEST_CATEGORY and own[0] not in ("age", "income"):
            codes = set(values[np.isfinite(values[:, k]), k].tolist())
            if codes and codes <= set(range(TOP_OF_SCALE + 1)) and codes != {0, 1}:
                yield k


def _sampling_weights(names: Sequence[str], values: Floats) -> Iterator[int]:
    """Fractions around 1 that are called weights."""
    for k, name in enumerate(names) if len(names) >= FEWEST_BESIDE_WEIGHT and len(values) >= JUDGED_ROWS else ():
        own = values[np.isfinite(values[:, k]), k] if _SAMPLING.search(name) and "kg" not in words_of(name) else ()
        if len(own) and min(own) >= 0 and np.mod(own, 1).any() and MEAN_WEIGHT[0] < np.mean(own) < MEAN_WEIGHT[1]:
            yield k


def _variants(names: Sequence[str]) -> list[int]:
    """Columns that are named as another is, with a word such as "fitted" or "std" added."""
    known = {"".join(words_of(name)) for name in names}
    forms = (_VARIANT.fullmatch("".join(words_of(name))) for name in names)
    return [k for k, form in enumerate(forms) if form and len(stem := form[1] or form[2]) > 1 and stem in known]


def _bounds(names: Sequence[str], values: Floats) -> Iterator[int]:
    """Pairs of columns whose names end in "lower" and "upper", and whose cells are in that order."""
    at = {tuple(words_of(name)): k for k, name in enumerate(names)}
    for own, low in at.items():
        high = at.get((*own[:-1], "upper")) if own[-1:] == ("lower",) else None
        if high is not None and not (values[:, low] > values[:, high]).any():
            yield from (low, high)


def _sums(words: Sequence[set[str]], values: Floats) -> Iterator[tuple[int, Reason]]:
    """Each total, or else its part that is called a difference and so was worked out from it."""
    for total, parts in derived.totals(values).items():
        changes = [k for k in parts if words[k] & _DIFFERENCES]
        yield (changes[0], "score") if changes and len(parts) == 2 else (total, "total")


def outsiders(
    names: Mapping[int, str], keys: Mapping[int, str], head: Callable[[int, int], Sequence[Any]]
) -> dict[int, Reason]:
    """The columns among `names` that may be no criteria.

    `keys` are the columns that number or label the rows, and `head` gives at least so many of a column's first cells.
    """
    columns, texts = list(names), list(names.values())
    if not 2 < len(columns) <= MOST_NAMED:
        return {}
    words = words_apart(texts)
    if len(columns) > MOST_COLUMNS:
        return {columns[k]: reason for k, reason in _by_name(texts, words)}
    scores = [k for k, own in enumerate(words) if own & _SCORES]
    ranked = any(_RANKS.intersection(words_of(name)) - {"sira"} for name in keys.values())  # Sıra may just count
    rows = max(JUDGED_ROWS, len(columns) + SPARE_ROWS)
    found = dict(_by_name(texts, words))
    with np.errstate(all="ignore"):
        for values in readings([head(j, rows)[:rows] for j in columns]):
            found |= _results(words, values, scores, ranked)
            found |= _sums(words, values)
            found |= dict.fromkeys(derived.logarithms(values), "copy")
            found |= dict.fromkeys(derived.lags(values, [k for k, own in enumerate(words) if "lag" in own]), "score")
            rest = [k for k in range(len(columns)) if k not in found]
            remaining, suspects = values[:, rest], [at for at, k in enumerate(rest) if k in scores]
            blended, copies = derived.blends(remaining, suspects)
            blended = blended or derived.means(remaining, suspects)
            found |= {rest[at]: "score" for at in blended}
            found |= {rest[at]: "copy" for at in copies}
        found |= dict.fromkeys(_period_dummies(values, (head(j, rows)[:rows] for j in keys)), "key")
        found |= dict.fromkeys([*_categories(words, values), *_kinds(texts, values)], "key")
        found |= {
            k: "score"
            for k, name in enumerate(texts)
            if _SAVED_BY_SPSS.fullmatch(name) and (values[:, k] % 1 > 0).any()
        }
        found |= dict.fromkeys(_sampling_weights(texts, values), "weight")
        found |= dict.fromkeys(_positions(words, values), "position")
        found |= dict.fromkeys(places.groups_in_header(texts, values), "group")
        if 2 * len(bounds := list(_bounds(texts, values))) < len(texts):
            found |= dict.fromkeys(bounds, "margin")
    return {columns[k]: reason for k, reason in found.items()}


def named_results(names: Sequence[str]) -> list[Finding]:
    """A warning on a column that is called just "Rank", and on a score beside it, where the cells show nothing."""
    words = words_apart(names) if len(names) <= MOST_COLUMNS else []
    if not any(own and own <= _RANKS for own in words):
        return []
    found = [name for name, own in zip(names, words, strict=True) if own and own <= _RANKS | _SCORES | {"points"}]
    text = count(
        '{names} is analysed as a criterion. If it is a result, leave it out with {--exclude} "{all}".',
        '{names} are analysed as criteria. If they are results, leave them out with {--exclude} "{all}".',
        len(found),
        names=quoted(found),
        all=",".join(found),
    )
    return [warning("named-results", text)]


def ask_about_columns(doubts: Mapping[str, Reason], cells: Sequence[Cell]) -> DataError:
    """The one question on all the columns that may be no criteria."""
    names = list(doubts)
    if set(doubts.values()) == {"key"}:
        text = count(
            'Column {names} may hold codes, a numbering or years. If so, leave it out with {--exclude} "{all}", '
            "or name it in {--label}. If it is a criterion, list the criteria in {--criteria}.",
            'Columns {names} may hold codes, a numbering or years. If so, leave them out with {--exclude} "{all}", '
            "or name them in {--label}. If they are criteria, list the criteria in {--criteria}.",
            len(names),
            names=quoted(names),
            all=",".join(names),
        )
        return DataError("key-or-criterion", text, "exclude", names, cells)
    reasons = {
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
        "margin": say("the uncertainty of another column"),
    }
    parts = [
        count("One column may be no criterion.", "{n:,} columns may be no criteria.", len(names)),
        *(
            say("{columns}: {reason}.", columns=quoted(n for n in names if doubts[n] == key), reason=reasons[key])
            for key in dict.fromkeys(doubts.values())
        ),
        count(
            'Leave it out with {--exclude} "{all}". To analyse it, list the criteria in {--criteria}.',
            'Leave them out with {--exclude} "{all}". To analyse any of them, list the criteria in {--criteria}.',
            len(names),
            all=",".join(names),
        ),
    ]
    return DataError("doubtful-column", joined(parts), "exclude", names, cells)
