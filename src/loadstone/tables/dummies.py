"""Columns that the reader carried as they were: categories become 0/1 columns, and supplementary ones numbers."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from loadstone.errors import DataError
from loadstone.locale import Flag, say
from loadstone.numerics.arrays import Columns, Floats, Ints
from loadstone.tables.detect.cells import is_mostly_numbers, text_of
from loadstone.tables.detect.factors import Factor
from loadstone.tables.detect.missing_codes import is_no_category
from loadstone.tables.detect.roles import check_distinct
from loadstone.tables.detect.styles import Style, styles_of, values_of
from loadstone.tables.names import fold
from loadstone.tables.reading.faults import place_in
from loadstone.tables.reading.plan import SAMPLE_ROWS, vectors_of
from loadstone.tables.source import Batch, LabelColumn, Place, Source, Variable

MOST_CATEGORIES = 200
_WHOLE = re.compile(r"(-?\d+)[.,]0")
"""A code as a column with gaps is often saved."""


def _cells(column: LabelColumn) -> list[Any]:
    cells: list[Any] = column.tolist() if isinstance(column, np.ndarray) else column.to_list()
    return cells


def _numbers(column: LabelColumn) -> Any:
    """A column that is typed as numbers, as an array; otherwise None."""
    if isinstance(column, np.ndarray):
        return column if column.dtype.kind in "fiub" else None
    return column.to_numpy() if column.dtype.is_float() else None


def categories_in(column: LabelColumn, missing: tuple[str, ...]) -> Factor:
    """A column by its categories, of which several may have one text. That of a gap is empty."""
    if (numbers := _numbers(column)) is None:
        codes, texts = Factor.of(_cells(column))
    else:
        values, codes = np.unique(numbers, return_inverse=True)
        texts = list(map(text_of, values.tolist()))
    texts = [whole[1] if (whole := _WHOLE.fullmatch(text)) else text for text in texts]
    return Factor(codes, ["" if is_no_category(text, missing) else text for text in texts])


def _in_order(labels: Sequence[str]) -> tuple[str, ...]:
    """Alphabetical, with numbers by their size."""
    return tuple(sorted(labels, key=lambda label: (re.sub(r"\d+", lambda n: n[0].zfill(20), fold(label)), label)))


class _Census(NamedTuple):
    """How often each category occurs in the carried columns, until they are too many, and their first cells."""

    counts: list[Counter[str]]
    heads: list[list[Any]]

    @classmethod
    def of(cls, missing: tuple[str, ...], categorical: Sequence[bool], batch: Batch) -> _Census:
        census = cls([], [])
        for column, sure in zip(batch.carried(), categorical, strict=True):
            counts, head = Counter[str](), []
            if not sure:
                head = [cell for cell in _cells(column[:SAMPLE_ROWS]) if not is_no_category(text_of(cell), missing)]
            if len(set(map(text_of, head))) <= MOST_CATEGORIES or not is_mostly_numbers(head):
                codes, texts = categories_in(column, missing)
                for text, rows in zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True):
                    counts[text] += rows
                del counts[""]
            census.counts.append(counts)
            census.heads.append(head)
        return census

    def merge(self, other: _Census) -> _Census:
        counts = [
            own if len(own) > SAMPLE_ROWS else own + theirs
            for own, theirs in zip(self.counts, other.counts, strict=True)
        ]
        return _Census(counts, [own or theirs for own, theirs in zip(self.heads, other.heads, strict=True)])


def _places(labels: Sequence[str], texts: Sequence[str]) -> Ints:
    """Each text's place among the labels: −1 for a gap, and −2 for another. Letter case and accents are forgiven."""
    known = {fold(label): place for place, label in enumerate(labels)}
    exact = {"": -1, **{label: place for place, label in enumerate(labels)}}
    return np.array([exact[text] if text in exact else known.get(fold(text), -2) for text in texts], dtype=np.intp)


class _Coder(NamedTuple):
    """Turns a batch into one with dummies after its first `n` columns. It travels to a cluster's workers.

    `variables` and `supplementary` are keyed by places among the carried columns. `unseen` has what the dummies of
    each variable are for a category that it lacks.
    """

    names: tuple[str, ...]
    n: int
    variables: Mapping[int, Variable]
    unseen: Mapping[int, Floats]
    supplementary: Mapping[int, Style | tuple[str, ...]]
    missing: tuple[str, ...]

    def code(self, batch: Batch) -> Batch:
        columns, dummies = batch.carried(), []
        for j, variable in self.variables.items():
            places, k = self._coded(columns[j], variable.labels), len(variable.labels)
            table = np.column_stack([np.eye(k), self.unseen.get(j, np.zeros(k)), np.full(k, np.nan)])
            dummies += list((table if places.min() < 0 else table[:, :k].astype(np.uint8))[:, places])
        vectors, locate = list(vectors_of(batch.values)), batch.locate
        return replace(
            batch,
            values=Columns([*vectors[: self.n], *dummies, *vectors[self.n :]]) if dummies else batch.values,
            locate=locate and functools.partial(self._place, locate, len(dummies)),
            carried=functools.cache(lambda: [self._supplement(batch, j) for j in self.supplementary]),
        )

    def _coded(self, column: LabelColumn, labels: Sequence[str]) -> Ints:
        codes, texts = categories_in(column, self.missing)
        return _places(labels, texts)[codes]

    def _place(self, locate: Any, dummies: int, row: int, column: int) -> Place:
        own = column if column < self.n else -1 if column < self.n + dummies else column - dummies
        place: Place = locate(row, own)
        return place

    def _supplement(self, batch: Batch, j: int) -> Floats:
        column, kind = batch.carried()[j], self.supplementary[j]
        if not isinstance(kind, Style):
            places = self._coded(column, kind)
            return np.where(places < 0, np.nan, places)
        if (numbers := _numbers(column)) is not None and not self.missing:
            values, faults = np.array(numbers, dtype=np.float64), []
        else:
            codes, texts = categories_in(column, self.missing)
            values, bad = values_of(texts, kind)
            values, faults = values[codes], np.flatnonzero(np.isin(codes, bad)).tolist()
        if faults := faults or np.flatnonzero(np.isinf(values)).tolist():
            text = say(
                'The supplementary column "{name}" holds numbers, but also "{cell}" ({place}). Correct that cell, or '
                "name the column in {--categorical} too.",
                name=self.names[j],
                cell=text_of(_cells(column[faults[0] : faults[0] + 1])[0]),
                place=place_in(batch, faults[0]).words,
            )
            raise DataError("bad-supplementary", text, "supplementary")
        return values


def _checked_labels(name: str, counts: Counter[str], option: Flag) -> tuple[str, ...]:
    if not counts:
        text = say(
            'There are no values in "{name}". Check the file, or take it out of {option}.', name=name, option=option
        )
        raise DataError("empty-column", text, option.key)
    if len(counts) > MOST_CATEGORIES:
        text = say(
            '"{name}" has more than {most} different values, the limit for categories. Group them, or take it out of '
            "{option}.",
            name=name,
            most=MOST_CATEGORIES,
            option=option,
        )
        raise DataError("too-many-categories", text, option.key)
    return _in_order(list(counts))


def with_dummies(
    source: Source, n: int, missing: tuple[str, ...], fitted: Sequence[Variable] = (), means: Floats | None = None
) -> tuple[Source, dict[str, dict[str, int]]]:
    """The source with dummies after its `n` numeric criteria, which takes a pass to find the categories.

    A model gives its `fitted` variables and the `means` of its criteria. The rows of each category that such a
    variable lacks are counted in the second result, and take those means.
    """
    settled, names = source.reading.settled, source.carried
    categorical, beside = settled.get("categorical", ()), settled.get("supplementary", ())
    work = functools.partial(_Census.of, missing, [name in categorical for name in names])
    census = source.reduce(work, _Census.merge)
    variables, unseen, start = dict[int, Variable](), dict[str, dict[str, int]](), n
    supplementary = dict[int, Style | tuple[str, ...]]()
    for j, (name, counts, head) in enumerate(zip(names, *census, strict=True)):
        if fitted:
            variables[j] = fitted[j]
            places = _places(fitted[j].labels, list(counts)).tolist()
            unseen[fitted[j].name] = {text: counts[text] for text, at in zip(counts, places, strict=True) if at < 0}
        elif name not in beside:
            labels = _checked_labels(name, counts, Flag("categorical"))
            variables[j] = Variable(name, labels, start, tuple(counts[label] for label in labels))
            start += len(labels)
        elif name not in categorical and is_mostly_numbers(head := head or list(counts)):
            style = styles_of([head], settled.get("decimal"), ".")[0]
            supplementary[j] = style._replace(shift=0)
        else:
            supplementary[j] = _checked_labels(name, counts, Flag("supplementary"))
    dummies = [name for variable in variables.values() for name in variable.dummies]
    columns = (*source.columns[:n], *dummies, *source.columns[n:])
    check_distinct(columns[: n + len(dummies)])
    averages = {} if means is None else {j: means[own.columns] for j, own in variables.items()}
    titles = dict(source.titles)
    for variable in variables.values():
        if variable.name in titles:
            titles |= dict.fromkeys(variable.dummies, titles[variable.name])
    coded = source.changed(
        _Coder(names, n, variables, averages, supplementary, missing).code,
        columns=columns,
        shift=np.insert(source.shift, n, np.zeros(len(dummies))),
        titles=titles,
        variables=tuple(variables.values()),
        carried=tuple(names[j] for j in supplementary),
        categories={names[j]: kind for j, kind in supplementary.items() if not isinstance(kind, Style)},
    )
    return coded, {name: counts for name, counts in unseen.items() if counts}
