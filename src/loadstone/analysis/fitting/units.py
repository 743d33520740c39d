"""The units of a panel, whose rows are not independent. Tests and resampling count units, and not rows."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from loadstone.analysis.fitting.moments import Summary
from loadstone.analysis.fitting.panel import coded, label_columns, read_panel, units_among
from loadstone.analysis.fitting.sample import Sample
from loadstone.findings import Finding, note
from loadstone.locale import Words, joined, quoted, say
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.periods import shared_part
from loadstone.tables.detect.vocabulary import name_kind, words_of
from loadstone.tables.source import label_texts

GLANCED_ROWS = 200
LEAST_REPEATING = 0.5
"""In a panel that nobody declared, at least this share of the rows belongs to units that have several."""
MOST_DOUBLED = 0.05
"""And at most this share repeats both the unit and the period of another row. More makes the units mere classes."""
_DATED = re.compile(r"(1[89]|2[01])\d\d([-/. _]?[A-Za-z]?\d\d?|[-/]\d{4}|-\d\d-\d\d.*)?|(\d\d?[./]){1,2}(19|20)\d\d\.?")
_WAVES = frozenset(["t", "wave", "period", "date", "round", "visit", "dönem", "donem", "tarih", "datum", "период"])


class Units(NamedTuple):
    """Each table row's unit, as a place in `names`.

    `periods` names the columns that hold the time, and `times` has a code for each row's period.
    """

    codes: Ints
    names: list[str]
    periods: tuple[str, ...]
    declared: bool
    times: Ints

    def among(self, positions: Ints) -> tuple[Ints, list[str]]:
        """The units of some rows, numbered from 0 without gaps, and their names."""
        present, codes = np.unique(self.codes[positions], return_inverse=True)
        return codes, [self.names[code] for code in present.tolist()]

    def means(self, positions: Ints, values: Floats, weights: Floats | None = None) -> Floats:
        """Each unit's mean of the `values` of some rows, in the order of `among`. NaN where it has only gaps."""
        codes, present = self.among(positions)[0], ~np.isnan(values)
        masses = present * (1.0 if weights is None else weights[:, None])
        sums, totals = np.zeros((2, codes.max() + 1, values.shape[1]))
        np.add.at(sums, codes, np.where(present, values, 0.0) * masses)
        np.add.at(totals, codes, masses)
        means: Floats = np.divide(sums, totals, out=np.full_like(sums, np.nan), where=totals > 0)
        return means

    def apart(self, positions: Ints, values: Floats) -> Floats:
        """The `values` of some rows without the trend or the shocks that all units share."""
        codes, times = self.codes[positions], self.times[positions]
        return values - np.column_stack([shared_part(column, codes, times) for column in values.T])

    def count_in(self, summary: Summary) -> int:
        """How many have a row in a fit."""
        if summary.moments.count == len(self.codes):
            return len(self.names)
        positions = np.concatenate([block.positions for block in summary.sample.fitted_blocks()])
        return len(np.unique(self.codes[positions]))

    def finding(self, summary: Summary, effect: Words) -> Finding:
        """The note that the table was treated as a panel. `effect` says what that changed."""
        text = say(
            "The rows are a panel of {k:,} units, repeated over {columns}, so they are not independent.",
            k=self.count_in(summary),
            columns=quoted(self.periods),
        )
        return note("panel-units", joined([text, effect]))


def names_time(name: str) -> bool:
    """Whether a column is called a year, a date or a wave."""
    return name_kind(name) in ("year", "date part") or not _WAVES.isdisjoint(words_of(name))


def hides_panel(sample: Sample) -> bool:
    """Whether the labels of a table on a cluster suggest a panel. Its units cannot be followed there."""
    labels = sample.source.label_names
    return sample.source.kind == "cluster" and 0 < sum(map(names_time, labels)) < len(labels)


def time_labels(sample: Sample) -> list[int]:
    """Which label columns hold the time, by their names or their first cells."""
    names = sample.source.label_names
    if not names or sample.source.kind == "cluster":
        return []
    heads = [label_texts(column[:GLANCED_ROWS]) for column in next(sample.source.batches()).labels()]
    if named := [j for j, name in enumerate(names) if names_time(name)]:
        return named
    return [j for j, head in enumerate(heads) if any(head) and all(map(_DATED.fullmatch, filter(None, head)))][-1:]


def find_units(sample: Sample, declared: bool) -> Units | None:
    """The units, if there are several and they repeat. With `declared`, the last label column is the period."""
    source = sample.source
    if not source.label_names or (source.kind == "cluster" and not declared):
        return None
    if declared:
        panel = read_panel(sample)
        repeat = 1 < len(panel.units) < len(panel.unit)
        return Units(panel.unit, panel.units, source.label_names[-1:], True, panel.period) if repeat else None
    times = time_labels(sample) if len(source.label_names) > 1 else []
    periods = tuple(source.label_names[j] for j in times) or _unused_years(sample)
    if not periods or len(times) == len(source.label_names):
        return None
    columns = label_columns(sample)
    others = [column for j, column in enumerate(columns) if j not in times]
    if times:
        period = coded([" ".join(parts) for parts in zip(*(columns[j] for j in times), strict=True)])[1]
        names, codes = units_among(others, period)
        if len(np.unique(codes * len(codes) + period)) < (1 - MOST_DOUBLED) * len(codes):
            return None
    else:
        names, codes = coded([" ".join(parts) for parts in zip(*others, strict=True)])
        period = _turns(codes)
    sizes = np.bincount(codes)
    if len(names) < 2 or sizes[sizes > 1].sum() < LEAST_REPEATING * len(codes):
        return None
    if not times and len(names) < sizes.max() / 2:  # with no years to check them by, a few large classes are no units
        return None
    return Units(codes, names, periods, False, period)


def _turns(codes: Ints) -> Ints:
    """Each row's place among those of its unit, which stands in for a period that is no label."""
    order, turns = np.argsort(codes, kind="stable"), np.empty_like(codes)
    turns[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return turns


def _unused_years(sample: Sample) -> tuple[str, ...]:
    """Columns of years that do not name the rows: they were set aside, or are analysed."""
    names = (*sample.source.columns, *sample.source.reading.unused)
    return tuple(name for name in names if name_kind(name) == "year")[:1]
