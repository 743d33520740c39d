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
FEWEST_ORDERED = 8
"""So many different values fall into one order by chance in one table of 20,000."""
EXPLAINED = 0.75
"""The other columns explain this share of a score that was made from them, by whatever formula."""
SCORES = words_in(
    """score index overall total composite average mean result puan puanı skor skoru endeks endeksi toplam ortalama
    indeks ukupno rezultat балл индекс итог итого indice puntaje punteggio pontuação gesamt nilai"""
)
_OF_ANYTHING = words_in("total average mean toplam ortalama ukupno gesamt nilai")
"""These also stand in the names of measurements."""
_OVERALL = words_in("total overall final weighted composite toplam ukupni ukupna итоговый общий akhir")
_MARKS = words_in("score sum puan skor ocjena балл nilai puntaje")
_DIFFERENCES = words_in("difference diff differenz change gap net fark razlika разница diferencia différence")
_EARLIER = words_in("previous prev prior last change minus önceki prethodni предыдущий anterior")
_SAVED_BY_SPSS = re.compile(r"(Z?PRE?|[ZS]?RES?|MAH|COO|LEV|FAC\d+)_\d")
_CLUSTER = re.compile(r"CLU\d+_\d|QCL_\d|TSC_\d+")
_COMPONENT = re.compile(r"(PCA?|Dim\.|Comp\.|Prin)_?\d")
_MARGIN = re.compile(
    r"(?i)standard.error|std\.?.?err|whisker|margin.of.error|(lower|upper).(ci|bound|confidence)\b|\bci.(low|upp|high)"
    r"|\bci\d*_?[lu]b|\bnum(ber.of.)?(src|sources)$"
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
    """Whether a column only rises or only falls as another rises."""
    known = np.isfinite(column + order)
    steps = np.diff(column[known][np.argsort(order[known], kind="stable")])
    return bool(np.count_nonzero(steps) >= fewest - 1 and ((steps >= 0).all() or (steps <= 0).all()))


def _is_explained(values: Floats, j: int, apart: Iterable[int]) -> bool:
    """Whether a column follows from those not `apart`. In too few rows to tell, a weighted score is unrounded."""
    block = np.column_stack([values[:, j], np.delete(values, [j, *apart], axis=1)])
    block = block[np.isfinite(block).all(axis=1)]
    if len(block) < block.shape[1] + derived.SPARE_ROWS:
        return bool(len(block) and (block[:, 0] % 1).any() and np.abs(block[:, 0]).max() <= 1)
    block = block - block.mean(axis=0)
    left = block[:, 0] - block[:, 1:] @ np.linalg.lstsq(block[:, 1:], block[:, 0], rcond=None)[0]
    return bool(left @ left / (len(block) - block.shape[1]) < (1 - EXPLAINED) * block[:, 0].var())


def _ranked_scores(words: Sequence[set[str]], values: Floats, ranked: bool) -> Doubts:
    """Published ranks, and the score that they follow. A table is `ranked` if its rows are numbered as ranks."""
    ranks = [k for k, own in enumerate(words) if own & RANKS and not (values[:, k] % 1 > 0).any()]
    if 2 * len(ranks) > len(words):
        return
    scores = [k for k, own in enumerate(words) if own & SCORES and k not in ranks]
    results: set[int] = set()
    for k in ranks:
        followed = [j for j in range(len(words)) if j not in ranks and _follows(values[:, j], values[:, k])]
        if len(values) < FEWEST_ORDERED and sorted(values[:, k]) == list(range(1, len(values) + 1)):
            followed = [j for j in scores if _follows(values[:, j], values[:, k], len(values))]
        if ranked or followed or words[k] & _EARLIER:
            yield k, Doubt("rank", bool(followed or (ranked and words[k] & _EARLIER)))
        results.update(j for j in followed if j in scores)
    if len(results) <= MOST_SCORES:  # else each indicator is called a score, and has its rank
        yield from ((j, Doubt("score", _is_explained(values, j, ranks))) for j in sorted(results))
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


def nested(names: Sequence[str], words: Sequence[set[str]], values: Floats, rest: Sequence[int]) -> Doubts:
    """Among the columns in `rest`, classes that were cut from another, and composites at any depth."""
    classes = [rest[at] for at in derived.binned(values[:, rest])]
    yield from ((k, Doubt("copy")) for k in classes)
    rest = [k for k in rest if k not in classes]
    scores = [at for at, k in enumerate(rest) if words[k] & (SCORES - _OF_ANYTHING)]
    for found in composites([names[k] for k in rest], values[:, rest], scores) if len(rest) > 2 else ():
        change = _difference(words, [rest[at] for at in found.parts])
        yield rest[found.column] if change is None else change, Doubt("score")
