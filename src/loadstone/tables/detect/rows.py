"""The last check on rows: each that is analysed must look like an alternative.

Evidence in the cells comes first, and names second. It needs only one batch, so every kind of input gets it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, Matrix, floats, select
from loadstone.tables.detect import places, vocabulary
from loadstone.tables.detect.areas import by_codes, by_names, is_largest, without_country
from loadstone.tables.detect.misfits import end_rows, misfits, thresholds
from loadstone.tables.detect.subtotals import MOST_COLUMNS, likely_amounts, subtotals
from loadstone.tables.detect.verdicts import FEWEST_CODED, HEAD_ROWS, MOSTLY_CODED, SAMPLE_ROWS, SUM_FACTOR, Verdict
from loadstone.tables.detect.vocabulary import Statistic
from loadstone.tables.detect.workings import MOST_ROWS, worked_rows
from loadstone.tables.source import LabelColumn, label_texts

MOST_SEARCHED = 300
"""Amounts are sought among so many columns, evenly spread."""
FEWEST_NAMED = 4
"""A row without a name stands out among so many, if the others all have one."""
MOST_UNCODED, LARGE_IN = 3, 0.2
"""More rows without a code than the first, or any amid the others, must be large in the second share of the columns."""
STRAY_AMONG = 8
"""A row without a name is scratch work if it fills no more than one in so many cells."""
SKEWED = 20
"""The largest of a column of amounts is so many times its median."""
END_ROWS, MOST_NAMESAKES = 10, 2
MOST_STRAGGLERS = 3
_GRADES = vocabulary.RATINGS | {"высшее", "бакалавриат", "высокая", "высокое", "visoka", "viša", "osnovna"}
_MIDDLING = re.compile(r"average|ortalama|(средн|srednj).*")
HINT = re.compile(vocabulary.SUMMARY_HINT)
_STEMS = re.compile("\n(?=" + vocabulary.SUMMARY_STEMS.replace(" ", "\n") + ")")


class NamedSummary(NamedTuple):
    """A label that suggests a summary, and whether it says so plainly."""

    label: str
    statistic: Statistic
    plain: bool


def hinted(column: LabelColumn) -> list[int]:
    """The rows whose label may name a summary."""
    if not _is_worded(column):
        return []
    if isinstance(column, np.ndarray):
        return _hinted_texts(column.tolist())
    rows: list[int] = column.cast(str, strict=False).str.contains(vocabulary.SUMMARY_HINT).arg_true().to_list()
    return rows


def _hinted_texts(cells: list[Any]) -> list[int]:
    """One search through all the texts, in which every word starts a line, is far quicker than one for each."""
    texts = cells if set(map(type, cells)) == {str} else [cell if isinstance(cell, str) else "" for cell in cells]
    lines = "\n".join(["", *texts, ""]).replace("İ", "i").lower()
    for mark in vocabulary.SUMMARY_BREAKS + " \t\r\xa0\u3000":
        lines = lines.replace(mark, "\n")
    if not (starts := [found.start() for found in _STEMS.finditer(lines)]):
        return []
    ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
    return [i for i in dict.fromkeys(np.searchsorted(ends, starts, side="right").tolist()) if HINT.search(texts[i])]


def _is_worded(column: LabelColumn) -> bool:
    kind = column.dtype
    if isinstance(column, np.ndarray):
        return kind.kind in "OUT"
    return not (kind.is_numeric() or kind.is_temporal() or kind.is_nested() or kind.is_object())


def named_summaries(values: Matrix, labels: Sequence[LabelColumn]) -> dict[int, NamedSummary]:
    """The rows with a label that suggests a summary."""
    found: dict[int, NamedSummary] = {}
    m = len(values)
    for column in labels:
        rows = hinted(column)
        texts = label_texts(column[np.array(rows, dtype=np.intp)]) if rows else []
        guesses = {text: guess for text in set(texts) if (guess := vocabulary.summary(text))}
        if not guesses:
            continue
        times = Counter(text for text in texts if text in guesses)
        # "Total" in nearly every row, or "average" among "good" and "poor", is a category.
        sample = label_texts(column[:SAMPLE_ROWS])
        graded = any(text.casefold() in _GRADES for text in sample)
        if 2 * sum(len(text) == 2 and text.isalpha() and text.isupper() for text in sample) > len(sample):
            guesses.pop("WI", None)  # Wisconsin, and no row of weights
        if m > 2 and (times.total() > 0.9 * m or 2 * max(times.values()) > m):
            continue
        for i, text in zip(rows, texts, strict=True):
            if text in guesses and not guesses[text][1] and times[text] > MOST_NAMESAKES:
                continue  # "MIN" is a team, and "SD" a state
            if text in guesses and not (graded and _MIDDLING.fullmatch(vocabulary.bare(text))):
                found[i] = NamedSummary(text, *guesses[text])
    # Far from the end, "Unexplained variance" is an answer and "Maximum Risk" a title.
    answers = {
        row.label for i, row in found.items() if row.statistic in ("other", "least", "greatest") and i < m - END_ROWS
    }
    answers = set(filter(vocabulary.may_be_name, answers))
    deep = [row for i, row in found.items() if SAMPLE_ROWS < i < m - END_ROWS and row.statistic in ("other", "weights")]
    answers |= {label for label, n in Counter(row.label for row in deep).items() if n == 1}  # a village called Seuil
    found |= {i: row._replace(plain=False) for i, row in found.items() if row.label in answers}
    # "Colgate Total" is a name, unless it ends the table or its numbers are large enough for a sum.
    doubted = [i for i, row in found.items() if row.plain and row.statistic == "sum" and 0 < i < m - 1]
    for i in doubted[:SAMPLE_ROWS]:
        if not vocabulary.may_be_name(found[i].label):
            found[i] = found[i]._replace(plain=not _is_small(values, i))
            continue
        near = np.array([k for k in range(max(0, i - 3), min(m, i + 4)) if k not in found], dtype=np.intp)
        row = floats(values, np.array([i]))[0]
        if len(near) and 2 * (row > SUM_FACTOR * np.fmax.reduce(floats(values, near))).sum() <= np.isfinite(row).sum():
            found[i] = found[i]._replace(plain=False)
    return found


def _is_small(values: Matrix, i: int) -> bool:
    """Whether a row deep in a long table lies below the middle in a column of amounts, as a town called Suma may."""
    if not SAMPLE_ROWS < i < len(values) - END_ROWS:
        return False
    near = floats(values, slice(i - SAMPLE_ROWS, i + 1))
    middle = np.median(near, axis=0)
    amounts = (near > 0).all(axis=0) & (near % 1 == 0).all(axis=0) & (near.max(axis=0) > SKEWED * middle)
    return bool(amounts.any() and (near[-1] < middle)[amounts].all())


def _labels_of(labels: Sequence[LabelColumn], i: int) -> Iterator[str]:
    return (label_texts(column[i : i + 1])[0] for column in labels)


def _name(labels: Sequence[LabelColumn], i: int) -> str:
    return " ".join(filter(None, _labels_of(labels, i)))


def _misfits(values: Matrix, labels: Sequence[LabelColumn], before: Floats | None) -> Iterator[tuple[int, Verdict]]:
    ends = end_rows(len(values))
    sample = floats(values, slice(SAMPLE_ROWS))
    sample = sample if before is None else np.vstack([before, sample])
    block = floats(values, ends)

    def name_of(k: int) -> str:
        return _name(labels, int(ends[k]))

    found = {int(ends[k]): sign for k, sign in misfits(block, sample, name_of).items()}
    for k in thresholds(block, sample, name_of) if labels and len(values) <= MOST_ROWS else ():
        found.setdefault(int(ends[k]), "apart")
    for i, sign in found.items():
        yield i, Verdict(sign, sign != "apart")
        if sign == "directions" and i >= max(FEWEST_NAMED, len(values) - FEWEST_NAMED):  # the alternatives end here
            yield from ((k, Verdict("apart", False)) for k in range(i + 1, len(values)) if k not in found)


def _subtotals(values: Matrix, labels: Sequence[LabelColumn], rows: Ints) -> Iterator[tuple[int, Verdict]]:
    n = values.shape[1]
    narrow = select(values, range(0, n, -(-n // MOST_SEARCHED)))
    if n > MOST_COLUMNS and len(rows):
        narrow = select(narrow, likely_amounts(floats(narrow, rows[:SAMPLE_ROWS])))
    found = subtotals(floats(narrow, rows[:HEAD_ROWS]))
    if found and len(rows) > HEAD_ROWS:
        found = subtotals(floats(narrow, rows))
    found = {int(rows[k]): sure for k, sure in found.items()}
    if len(found) == 1 and END_ROWS < min(found) < len(values) - END_ROWS and not is_largest(narrow, min(found)):
        found = dict.fromkeys(found, False)  # a table has no subtotal for just one of its parts, but a menu may
    columns = map(label_texts, filter(_is_worded, labels)) if len(found) > 1 else ()
    for texts in sorted(columns, key=lambda texts: any(map(str.isdigit, texts[min(found)]))):  # names before codes
        # In a panel, a name that is a sum in most of its periods is one in all.
        times, sums = Counter(texts), Counter(texts[i] for i in found)
        settled = {texts[i] for i, sure in found.items() if sure}
        names = {text for text, n in sums.items() if text and n > 1 and 2 * n > times[text]}
        yield from ((i, Verdict("subtotal", text in settled, text)) for i, text in enumerate(texts) if text in names)
    yield from ((i, Verdict("subtotal", sure)) for i, sure in found.items())


def _nameless(labels: Sequence[LabelColumn], rows: Ints) -> Iterator[tuple[int, Verdict]]:
    ends = [int(i) for i in (*rows[:1], *rows[-1:]) if not _name(labels, i)]
    inner = rows[1:-1][:SAMPLE_ROWS]
    if ends and len(inner) >= FEWEST_NAMED - 2:
        unnamed = np.logical_and.reduce([[not text for text in label_texts(column[inner])] for column in labels])
        if not unnamed[: max(2, len(unnamed) - 3)].any():
            blank = [*ends, *inner[unnamed].tolist()]
            yield from ((i, Verdict("nameless", False)) for i in blank)


def _uncoded(values: Matrix, column: LabelColumn, rows: Ints) -> Iterator[tuple[int, Verdict]]:
    """A few rows without the code that every other row has of its own, if they stand at the ends or are large."""
    if not FEWEST_CODED <= len(rows) <= HEAD_ROWS or all(codes := label_texts(column[rows])):
        return
    coded = np.flatnonzero(list(map(bool, codes)))
    if len(coded) < MOSTLY_CODED * len(rows) or len(set(codes) - {""}) < len(coded):
        return
    uncoded = np.delete(rows, coded)
    if len(uncoded) > MOST_UNCODED or coded[-1] - coded[0] + 1 > len(coded):
        tops = np.quantile(np.nan_to_num(floats(values, rows[coded])), places.LARGE, axis=0)
        large = (floats(values, uncoded) > tops).sum(axis=1) >= max(2, LARGE_IN * len(tops))
        uncoded = uncoded[large] if large.sum() >= max(MOST_UNCODED, len(large) / 2) else uncoded[:0]
    yield from ((i, Verdict("uncoded", False)) for i in uncoded.tolist())


def _strays(values: Matrix, labels: Sequence[LabelColumn]) -> Iterator[tuple[int, Verdict]]:
    """The last rows, if they have no name and hardly a number, as scratch work under a wide table has."""
    m, n = values.shape
    if n < STRAY_AMONG or not _name(labels, 0):
        return
    for i in reversed(range(m // 2, m)):
        if STRAY_AMONG * np.isfinite(floats(values, np.array([i]))).sum() > n or _name(labels, i):
            break
        yield i, Verdict("stray", True)


def _stragglers(labels: Sequence[LabelColumn], m: int, wholes: Collection[int]) -> Iterator[tuple[int, Verdict]]:
    """The last few rows, if they follow a run of `wholes` and the table has no others, as a benchmark may."""
    first, last = min(wholes, default=0), max(wholes, default=0)
    if first >= FEWEST_CODED and 1 < len(wholes) == last - first + 1 and m - last <= MOST_STRAGGLERS + 1:
        for i in range(last + 1, m):
            if not any(map(places.is_whole_country, _labels_of(labels, i))):
                yield i, Verdict("straggler", False)


def _worked(values: Matrix, rows: Ints, named: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
    """The end rows that are statistics of the rest, and a `named` one whose name does not say which."""
    yield from ((int(rows[k]), Verdict("worked", sure)) for k, sure in worked_rows(floats(values, rows)).items())
    yield from ((int(rows[-1 - k]), Verdict("worked", False)) for k in worked_rows(floats(values, rows)[::-1]))
    if list(named) == [len(values) - 1]:
        rows = np.append(rows, named)
        settled = (k for k, sure in worked_rows(floats(values, rows)).items() if sure)
        yield from ((int(rows[k]), Verdict("worked", True)) for k in settled)


def verdicts(
    values: Matrix, labels: Sequence[LabelColumn], named: Sequence[int], before: Floats | None = None
) -> dict[int, Verdict]:
    """The rows that do not look like alternatives.

    Parameters
    ----------
    named
        The rows that are plainly named as summaries, which are judged against the whole table.
    before
        Some rows that came before this batch, in case it is too short to judge by.
    """
    found = dict(_misfits(values, labels, before))

    def add(more: Iterator[tuple[int, Verdict]]) -> None:
        for i, new in more:
            if i not in found or new.sure > found[i].sure:
                found[i] = new

    if labels:
        with np.errstate(all="ignore"):
            add(_strays(values, labels))
            rows = np.delete(np.arange(len(values)), [*named, *found])
            sums = list(_subtotals(values, labels, rows))
            for column in filter(_is_worded, labels):
                areas = by_names(values, column, bool(named or sums))
                add((i, own) for i, own in areas if not places.is_own_code(own.label, _labels_of(labels, i)))
            add(iter(sums))
            if len(labels) > 1:
                add(without_country(list(filter(_is_worded, labels))))
            for column in labels:
                add(by_codes(column))
            wholes = {i for i, own in found.items() if own.sign in ("group", "country", "area", "subtotal")}
            if any(found[i].sign != "subtotal" for i in wholes):
                add(own for own in _stragglers(labels, len(values), wholes) if own[0] not in named)
            add(_nameless(labels, rows))
            for column in labels:
                add(_uncoded(values, column, rows))
            if len(rows) <= MOST_ROWS:
                rows = np.array([i for i in rows.tolist() if i not in found or not found[i].sure], dtype=np.intp)
                add(_worked(values, rows, named))
    return found
