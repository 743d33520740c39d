"""Choose the columns that name the rows, among those that are no criteria."""

from __future__ import annotations

import re
from collections.abc import Sequence

from loadstone.tables.detect.cells import text_of, texts_of
from loadstone.tables.detect.columns import ColumnEvidence
from loadstone.tables.detect.vocabulary import RESPONSE_IDS, name_kind

MOST_JOINED = 3
"""Up to so many labels are all joined into a row's name."""
GLANCE = 20
_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}(\(.*\))?|[^@ ]+@[^@ ]+\.\w+")
"""Where a respondent can be found, on the network or by e-mail."""


def _is_date(columns: ColumnEvidence, j: int) -> bool:
    return name_kind(columns.header.names[j]) in ("year", "date part")


def _is_private(columns: ColumnEvidence, j: int) -> bool:
    """Whether a column holds addresses, which would find their way into reports. 1.2.1.4 may number a list."""
    texts = list(filter(None, map(text_of, columns.sample(j)[:GLANCE])))
    return 2 * sum(len(text) > len("1.2.1.4 ") and bool(_ADDRESS.fullmatch(text)) for text in texts) > len(texts)


def _is_caption(columns: ColumnEvidence, j: int) -> bool:
    """Whether a column is one cell, merged from the header down."""
    return {columns.header.names[j]} == set(map(text_of, columns.sample(j)[:GLANCE]))


def choose_labels(columns: ColumnEvidence, period: list[int]) -> list[int]:
    """The leading label columns, and as many later ones as it takes to tell the rows apart.

    A numbering is left out of the names where the words beside it are enough. A survey tool's own id needs no other.
    """
    names = columns.header.names
    if ids := [j for j in (*columns.leading, *columns.later) if names[j] in RESPONSE_IDS and columns.distinct([j])]:
        return ids[:1]
    private = [j for j in columns.leading if _is_private(columns, j)]
    labels = [j for j in columns.leading if j not in private and not _is_caption(columns, j)]
    if len(labels) > 1 and not private:
        dates = [j for j in labels if _is_date(columns, j)]
        worded = [j for j in labels if j in dates or columns.is_mostly_text(j)]
        labels = worded if len(worded) > len(dates) and columns.distinct(worded + period) else labels
    for j in sorted(
        columns.later, key=lambda j: (-len(set(map(text_of, columns.sample(j)))), not columns.is_mostly_text(j))
    ):
        if labels and columns.distinct(labels + period):
            break
        if 2 * sum(map(bool, map(text_of, columns.sample(j)))) > len(columns.sample(j)) and not _is_private(columns, j):
            labels.append(j)
    return sorted(labels)


def choose_naming(columns: ColumnEvidence, labels: Sequence[int], period: list[int]) -> list[int]:
    """Those of the labels that make a row's name, if not all do.

    Among many, it is the first text or id that tells the rows apart, alone or with the period or the years. Among a
    few, a year is not repeated after a quarter or a date that has it.
    """
    years = [j for j in labels if j not in period and _is_date(columns, j)]
    if len(labels) <= MOST_JOINED:
        said = [j for j in years if any(_lies_within(columns, j, k) for k in labels if k not in years)]
        return [j for j in labels if j not in said] if said else []
    worded = [j for j in labels if j not in years + period and columns.is_mostly_text(j)]
    ids = [j for j in labels if name_kind(columns.header.names[j]) == "id"]
    choices = ([j, *times] for own in (worded, ids) for times in (period, years + period) for j in own)
    return next(filter(columns.distinct, choices), [])


def _lies_within(columns: ColumnEvidence, j: int, k: int) -> bool:
    pairs = zip(texts_of(columns.sample(j)), texts_of(columns.sample(k)), strict=True)
    return all(len(year) == len("2020") and year in text for year, text in pairs)
