"""Columns that hold what someone worked out from the criteria: totals, scores, ranks and their margins.

Where a column's name says so and its cells bear that out, the matter is settled. Either alone raises a question.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import derived
from loadstone.tables.detect.composites import composites
from loadstone.tables.detect.keys import LIVING_MEMORY
from loadstone.tables.detect.vocabulary import RANKS, summary, words_in, words_of

Reason = Literal[
    "key", "total", "score", "copy", "rank", "group", "position", "margin", "background", "weight", "sample"
]

FEWEST_YEARS = 3
MOST_SCORES = 2
MOSTLY_UNTIED, RATIO_SLACK = 0.9, 0.02
FEWEST_ORDERED = 8
"""So many different values fall into one order by chance in one table of 20,000."""
EXPLAINED, WEIGHED = 0.75, 0.9999
"""The other columns explain this share of a score that was made from them by whatever formula, or by weights."""
SCORES = words_in(
    """score index overall total composite average mean result puan puanı skor skoru endeks endeksi toplam ortalama
    indeks ukupno rezultat балл индекс итог итого indice puntaje punteggio pontuação
    gesamt nilai hasil jumlah rerata wynik resultado resultados"""
)
_INDICES = words_in("index indice indeks endeks endeksi индекс")
_PRICES = words_in("price prices prix precios preços prezzi fiyat cijena цен")
FEW_INDICATORS, CURVED = range(4, 16), 0.93
"""So few columns explain that share of an index that was made of them, by a product or the like."""
_OF_ANYTHING = words_in("total average mean toplam ortalama ukupno gesamt nilai jumlah rerata")
"""These also stand in the names of measurements."""
_OVERALL = words_in("total overall final weighted composite toplam ukupni ukupna итоговый общий akhir")
_MARKS = words_in("score sum puan skor ocjena балл nilai puntaje")
_DIFFERENCES = words_in("difference diff differenz change gap net fark razlika разница diferencia différence")
_EARLIER = words_in("previous prev prior last change minus önceki prethodni предыдущий anterior")
_METHODS = words_in(
    """topsis vikor moora multimoora waspas copras edas codas mabac marcos promethee electre cocoso closeness preferensi
    yakınlık 贴近度 综合得分"""
)
_BARE_SCORE = words_in("score result final akhir hasil nilai puan skor sonuç балл результат puntaje resultado wynik")
_SYMBOL = re.compile(r"[CPQVY]_?i\*?|CC_?i?|C\*")
_DISTANCE = re.compile(r"(?i)[sd]_?i?_?[\^ ]?\(?([-+−*⁺⁻]|plus|minus|best|worst|pos|neg)\)?")
FINE_DECIMALS = 3
"""A computed score keeps at least so many decimals."""
_OUTLINE = re.compile(r"(\d\d?(?:\.\d\d?)*[a-z]?)[.):]?[ _]+[^\W\d].*[^?]$")
_QUARTER = re.compile(r"(?i)\d{4}\W?Q[1-4]\b|\bQ[1-4]\W?\d{4}|quarter|квартал|kvartal|quartal|trimestre|çeyrek")
_WHOLE_YEAR = re.compile(r"(?i)(^\d{4}|\b(year|annual|год|godina|jahr|año|anual|année|yıllık))$")
_SAVED_BY_SPSS = re.compile(r"(Z?PRE?|[ZS]?RES?|MAH|COO|LEV|FAC\d+)_\d")
_CLUSTER = re.compile(r"CLU\d+_\d|QCL_\d|TSC_\d+")
_COMPONENT = re.compile(r"(PCA?|Dim\.|Comp\.|Prin)_?\d")
_MARGIN = re.compile(
    r"(?i)standard.error|std\.?.?err|whisker|margin.of.error|(lower|upper).(ci|bound|confidence)\b|\bci.(low|upp|high)"
    r"|\bci\d*_?[lu]b|\bnum(ber.of.)?(src|sources)$|^sources( \d{4})?$"
)
_SAMPLE = re.compile(
    r"(?i)sample[ _.]?(size|n\b)|unweighted[ _](n|base|count|cases|sample)\b"
    r"|\b(number|no\.?) of\b.*\b(surveyed|interviewed|sampled)$"
    r"|^(n|no\.?|num|number)[ _.]?(of[ _])?(respondents|interviews)$|stichprobe|tamaño de (la )?muestra|örneklem"
    r"|объ[её]м выборки|veličina uzorka"
)


class Doubt(NamedTuple):
    """Why a column may be no criterion, and whether the evidence settles it."""

    reason: Reason
    sure: bool = False


Doubts = Iterator[tuple[int, Doubt]]


def _follows(column: Floats, order: Floats, fewest: int = FEWEST_ORDERED) -> bool:
    """Whether a column only rises or only falls as another rises, whatever it does within that one's ties."""
    known = np.isfinite(column + order)
    for own in (column[known], -column[known]):
        rising = np.lexsort((own, order[known]))
        steps, moves = np.diff(own[rising]), np.diff(order[known][rising])
        if (steps >= 0).all() and np.count_nonzero(steps * moves) >= fewest - 1:
            return True
    return False


def _is_explained(values: Floats, j: int, apart: Iterable[int], share: float = EXPLAINED) -> bool:
    """Whether a column follows from those not `apart`. In too few rows to tell, a weighted score is unrounded."""
    block = np.column_stack([values[:, j], np.delete(values, [j, *apart], axis=1)])
    block = block[np.isfinite(block).all(axis=1)]
    if len(block) < block.shape[1] + derived.SPARE_ROWS:
        return share <= EXPLAINED and bool(len(block) and (block[:, 0] % 1).any() and np.abs(block[:, 0]).max() <= 1)
    block = block - block.mean(axis=0)
    left = block[:, 0] - block[:, 1:] @ np.linalg.lstsq(block[:, 1:], block[:, 0], rcond=None)[0]
    return bool(left @ left / (len(block) - block.shape[1]) < (1 - share) * block[:, 0].var())


def _are_places(column: Floats) -> bool:
    """Whether a column ranks these very rows, with ties. Of a longer table, its different numbers must do."""
    places = np.sort(column)
    if len(column) >= derived.FEWEST_BINNED:
        return len(set(places.tolist())) > MOSTLY_UNTIED * len(column)
    return bool(
        ((places == np.arange(1, len(places) + 1)) | (np.diff(places, prepend=0) == 0)).all() and places[-1] > 2
    )


def _like_scores(values: Floats) -> list[int]:
    """The columns of fractions between 0 and 1 with many decimals, if few are written so."""
    scaled = values * 10.0 ** (FINE_DECIMALS - 1)
    fine = (np.abs(scaled - scaled.round()) > 1e-6).mean(axis=0) > 0.5
    found: list[int] = np.flatnonzero(fine & (np.fmax.reduce(np.abs(values)) <= 1)).tolist()
    return found if 2 * len(found) < values.shape[1] else []


def _by_method(names: Sequence[str], words: Sequence[set[str]], values: Floats) -> Doubts:
    """What a ranking method left: a score under its name or symbol, or distances to the ideals and their ratio."""
    named = [k for k, own in enumerate(words) if own & _METHODS]
    named += [k for k in _like_scores(values) if _SYMBOL.fullmatch(names[k]) or set() < words[k] <= _BARE_SCORE]
    if len(distances := [k for k, name in enumerate(names) if _DISTANCE.fullmatch(name)]) == 2:
        first, second = values[:, distances].T
        ratios = (
            np.abs(values - (first / (first + second))[:, None]),
            np.abs(values - (second / (first + second))[:, None]),
        )
        named += distances + np.flatnonzero(np.fmin(*(own.max(axis=0) for own in ratios)) < RATIO_SLACK).tolist()
    yield from ((k, Doubt("score")) for k in named if len(named) < len(names) - 1)


def _ranked_scores(words: Sequence[set[str]], values: Floats, ranked: bool) -> Doubts:
    """Published ranks, and the score that they follow. A table is `ranked` if its rows are numbered as ranks."""
    ranks = [k for k, own in enumerate(words) if own & RANKS and not (values[:, k] % 1 > 0).any()]
    if 2 * len(ranks) > len(words):
        return
    scores = [k for k, own in enumerate(words) if own & SCORES and k not in ranks]
    results: set[int] = set()
    fine, unnamed = _like_scores(values), []
    for k in ranks:
        followed = [j for j in range(len(words)) if j not in ranks and _follows(values[:, j], values[:, k])]
        whole = words[k] <= RANKS and _are_places(values[:, k])
        if len(values) < FEWEST_ORDERED and _are_places(values[:, k]):
            followed = [j for j in scores + fine if _follows(values[:, j], values[:, k], len(values))]
        unnamed += [j for j in followed if j in fine and words[k] <= RANKS]
        if ranked or followed or whole or words[k] & _EARLIER:
            yield k, Doubt("rank", bool(followed or (ranked and words[k] & _EARLIER)))
        results.update(j for j in followed if j in scores)
    yield from ((j, Doubt("score")) for j in unnamed)
    if len(results) <= MOST_SCORES:  # else each indicator is called a score, and has its rank
        singled = len(results) == 1 or len(ranks) <= MOST_SCORES
        yield from ((j, Doubt("score", singled and _is_explained(values, j, ranks))) for j in sorted(results))
    for j in scores if len(words) > derived.FEWEST_WEIGHTED else ():
        plain = words[j] <= SCORES | {"final"}
        if (ranked or plain) and _follows(values[:, j], np.arange(len(values), dtype=np.float64)):
            yield j, Doubt("score", _is_explained(values, j, ranks))


def _beside_years(names: Sequence[str], words: Sequence[set[str]]) -> Doubts:
    """A rank, a change or a mean in a table whose other columns are the years of one indicator."""
    others = [k for k, name in enumerate(names) if not (name.isdecimal() and int(name[:5]) in LIVING_MEMORY)]
    for k in others if len(names) - len(others) >= max(FEWEST_YEARS, 2 * len(others)) else ():
        if words[k] & RANKS:
            yield k, Doubt("rank", sure=True)
        elif words[k] & (SCORES | _DIFFERENCES):
            yield k, Doubt("score")


def _beside_quarters(names: Sequence[str]) -> list[int]:
    """The columns for whole years in a table of their quarters."""
    others = [k for k, name in enumerate(names) if not _QUARTER.search(name)]
    return [k for k in others if _WHOLE_YEAR.search(names[k])] if 3 * len(others) < len(names) else []


def _outline_heads(names: Sequence[str]) -> list[int]:
    """The columns whose number heads those of others, as 1.2 does 1.2.1 and 1.2.2, if several do."""
    numbers = {
        k: tuple(re.findall(r"\d+|[a-z]", found[1])) for k, name in enumerate(names) if (found := _OUTLINE.match(name))
    }
    parents = {own[:-1] for own in numbers.values()}
    heads = [k for k, own in numbers.items() if own in parents]
    return heads if len(heads) >= derived.FEWEST_WEIGHTED and len(set(numbers.values())) == len(numbers) else []


def by_name(names: Sequence[str], words: Sequence[set[str]]) -> Doubts:
    """What names alone tell, since other columns are named otherwise."""
    ranks = [k for k, own in enumerate(words) if own & RANKS]
    if 1 < len(ranks) <= len(names) / 2:
        yield from ((k, Doubt("rank")) for k in ranks)
    if 3 * len(margins := [k for k, name in enumerate(names) if _MARGIN.search(name)]) <= 2 * len(names):
        yield from ((k, Doubt("margin")) for k in margins)
    if 2 * len(samples := [k for k, name in enumerate(names) if _SAMPLE.search(name)]) < len(names) - 1:
        yield from ((k, Doubt("sample")) for k in samples)
    overall = [k for k, own in enumerate(words) if len(own) > 1 and own & _OVERALL and own <= _OVERALL | _MARKS]
    plain = {
        k: guess[0] for k, name in enumerate(names) if len(words[k]) == 1 and (guess := summary(name)) and guess[1]
    }
    if list(plain.values()).count("sum") == 1:
        overall += [k for k, statistic in plain.items() if statistic in ("sum", "mean")]
    yield from ((k, Doubt("score")) for k in overall if len(names) > derived.FEWEST_WEIGHTED)
    yield from _beside_years(names, words)
    yield from ((k, Doubt("score")) for k in _outline_heads(names) + _beside_quarters(names))


def _bounds(names: Sequence[str], values: Floats) -> Doubts:
    """Pairs of columns that are called lower and upper, and are in that order. It is sure if a third lies between."""
    at = {"".join(words_of(name)): k for k, name in enumerate(names)}
    pairs = [(low, at.get(name.replace("lower", "upper"))) for name, low in at.items() if "lower" in name]
    for low, high in pairs if 4 * len(pairs) < len(names) else ():
        named = words_of(names[low])[-1] == "lower" or _MARGIN.search(names[low])
        if high is not None and named and not (values[:, low] > values[:, high]).any():
            between = ~((values < values[:, [low]]) | (values > values[:, [high]])).any(axis=0)
            yield from ((k, Doubt("margin", between.sum() > 2)) for k in (low, high))


def _difference(words: Sequence[set[str]], parts: Sequence[int]) -> int | None:
    """The one of two parts that is called a difference."""
    return next((k for k in parts if words[k] & _DIFFERENCES), None) if len(parts) == 2 else None


def _sums(names: Sequence[str], words: Sequence[set[str]], values: Floats) -> Doubts:
    """Each total, or else its part that is called a difference and so was worked out from it."""
    named = [k for k, own in enumerate(words) if own & SCORES or (summary(names[k]) or ("",))[0] == "sum"]
    for total, parts in derived.totals(values).items():
        change = _difference(words, parts)
        yield (total, Doubt("total", total in named)) if change is None else (change, Doubt("score"))
    for k in named if len(values) > 2 else ():  # in a few rows of small numbers, the name makes up for the evidence
        if np.ptp(values[:, k]) and np.allclose(2 * values[:, k], values.sum(axis=1), rtol=1e-9, atol=0):
            yield k, Doubt("total", sure=True)


def _means(words: Sequence[set[str]], values: Floats) -> Doubts:
    yield from ((k, Doubt("score", bool(words[k] & SCORES))) for k in derived.run_means(values))


def _saved_scores(names: Sequence[str], values: Floats) -> Doubts:
    """Clusters, components and residuals that a program added. Whole numbers under "PC1" answer an item."""
    yield from ((k, Doubt("score", sure=True)) for k, name in enumerate(names) if _CLUSTER.fullmatch(name))
    saved = [k for k, name in enumerate(names) if _SAVED_BY_SPSS.fullmatch(name)]
    if 2 * len(components := [k for k, name in enumerate(names) if _COMPONENT.fullmatch(name)]) < len(names):
        saved += components
    yield from ((k, Doubt("score", bool((values[:, k] < 0).any()))) for k in saved if (values[:, k] % 1 > 0).any())


def by_cells(names: Sequence[str], words: Sequence[set[str]], values: Floats, keys: Iterable[str]) -> Doubts:
    """What the cells tell, with the names. `keys` are the names of the columns that number or label the rows."""
    ranked = any(RANKS.intersection(words_of(name)) - {"sira"} for name in keys)  # Sıra may just count
    yield from _by_method(names, words, values)
    yield from _ranked_scores(words, values, ranked)
    yield from _sums(names, words, values)
    yield from _means(words, values)
    yield from _bounds(names, values)
    yield from _saved_scores(names, values)


def blended(words: Sequence[set[str]], values: Floats, rest: Sequence[int]) -> Doubts:
    """A weighted mean of the columns in `rest`, and rescaled copies among them."""
    remaining, named = values[:, rest], [at for at, k in enumerate(rest) if words[k] & SCORES]
    scores, copies = derived.blends(remaining, named)
    # If several are called scores, the names cannot confirm which of them is the result.
    yield from ((rest[at], Doubt("score", named == [at])) for at in scores or derived.means(remaining, named))
    yield from ((rest[at], Doubt("copy")) for at in copies)
    if not scores and len(fine := _like_scores(remaining)) == 1 and _is_explained(remaining, fine[0], (), WEIGHED):
        untied = len(set(remaining[:, fine[0]].tolist())) > MOSTLY_UNTIED * len(remaining)
        if untied and (np.abs(np.atleast_2d(np.corrcoef(remaining.T))[fine[0]]) > derived.NEAR_TWIN).sum() == 1:
            yield rest[fine[0]], Doubt("score")


def _is_trend(column: Floats) -> bool:
    """Whether a column mostly rises from row to row. Series that do, such as prices, all explain each other."""
    return bool((np.diff(column[np.isfinite(column)]) > 0).mean() > EXPLAINED)


def _renamed(words: Sequence[set[str]], values: Floats, rest: Sequence[int]) -> list[int]:
    """The columns that have another's name and one word more, such as "capped", and that keep its order."""
    plain = {frozenset(words[k]): k for k in rest if words[k]}
    pairs = [(k, plain.get(frozenset(words[k] - {word}))) for k in rest for word in words[k]]
    return [
        k
        for k, source in pairs
        if source is not None
        and _follows(values[:, k], values[:, source], FEWEST_YEARS)
        and np.isfinite(values[:, k] + values[:, source]).sum() >= derived.FEWEST_ANSWERS
        and not _is_trend(values[:, source])
    ]


def _in_other_units(names: Sequence[str], values: Floats, rest: Sequence[int]) -> Iterator[int]:
    """The columns that have another's name and a unit in brackets, and agree with it but for rounding."""
    plain = {names[k]: k for k in rest}
    for k in rest:
        if (source := plain.get(names[k].partition(" (")[0], k)) != k and not _is_trend(values[:, source]):
            pair = values[np.isfinite(values[:, k] + values[:, source])][:, [k, source]]
            if len(pair) >= derived.FEWEST_ANSWERS and np.atleast_2d(np.corrcoef(pair.T))[0, 1] > derived.NEAR_TWIN:
                yield k


def _curved_indices(words: Sequence[set[str]], values: Floats, rest: Sequence[int]) -> Iterator[int]:
    """The one column called an index among a few, if they explain it well, with skewed amounts as logarithms."""
    if (
        len(named := [at for at, k in enumerate(rest) if words[k] & _INDICES and not words[k] & _PRICES]) == 1
        and len(rest) in FEW_INDICATORS
    ):
        block = values[:, rest]
        skewed = (low := np.fmin.reduce(block)) * derived.WIDE_RANGE < np.fmax.reduce(block)
        block = np.where(skewed & (low > 0), np.log(block), block)
        if _is_explained(block, named[0], (), CURVED) and not _is_trend(block[:, named[0]]):
            yield rest[named[0]]


def nested(names: Sequence[str], words: Sequence[set[str]], values: Floats, rest: Sequence[int]) -> Doubts:
    """Among the columns in `rest`, classes that were cut from another, and composites at any depth."""
    converted = list(_in_other_units(names, values, rest))
    yield from ((k, Doubt("copy")) for k in converted)
    rest = [k for k in rest if k not in converted]
    classes = [rest[at] for at in derived.binned(values[:, rest])]
    yield from ((k, Doubt("copy")) for k in classes + _renamed(words, values, rest))
    rest = [k for k in rest if k not in classes]
    yield from ((k, Doubt("score")) for k in _curved_indices(words, values, rest))
    scores = [at for at, k in enumerate(rest) if words[k] & (SCORES - _OF_ANYTHING)]
    for found in composites([names[k] for k in rest], values[:, rest], scores) if len(rest) > 2 else ():
        change = _difference(words, [rest[at] for at in found.parts])
        yield rest[found.column] if change is None else change, Doubt("score")
