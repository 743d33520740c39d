"""A source together with its screen: the rows of an analysis, which can be gone through any number of times."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from loadstone.analysis.fitting.rows import RowBlock, Screen
from loadstone.errors import DataError
from loadstone.locale import Words, say
from loadstone.numerics.arrays import Floats, Ints, Matrix, floats
from loadstone.numerics.threads import own_threads, thread_map
from loadstone.tables.reading.stream import StreamSource
from loadstone.tables.reservoir import Reservoir
from loadstone.tables.source import PIECE_CELLS, Batch, LabelColumn, MemorySource, Source, label_texts, piece_spans

T = TypeVar("T")

MOST_CELLS_LOADED = 200_000_000
MOST_DECOMPOSED = 10_000
"""The largest matrix that is decomposed has this many rows and columns."""
_COPIED_CELLS = 100_000
_TESTED_CELLS, _TESTED_PANEL_CELLS, _LEAST_TESTED_ROWS = 2_000_000, 12_000_000, 2000


def most_tested_rows(criteria: int, panel: bool = False) -> int:
    """Tests that need rows take a sample of about so many."""
    return max((_TESTED_PANEL_CELLS if panel else _TESTED_CELLS) // criteria, _LEAST_TESTED_ROWS)


class Rows(NamedTuple):
    """Some rows held in memory: their places in the table, names, criteria and row weights."""

    positions: Ints
    names: list[str]
    values: Floats
    weights: Floats

    @classmethod
    def joined(cls, parts: Sequence[Rows]) -> Rows:
        positions, names, values, weights = zip(*parts, strict=True)
        every = [name for part in names for name in part]
        return cls(np.concatenate(positions), every, np.concatenate(values), np.concatenate(weights))

    def only(self, places: Ints) -> Rows:
        names = [self.names[place] for place in places.tolist()]
        return Rows(self.positions[places], names, self.values[places], self.weights[places])


class Sample(NamedTuple):
    """A source, and the screen that turns its batches into rows that can be used."""

    source: Source
    screen: Screen

    @property
    def criteria(self) -> tuple[str, ...]:
        return self.screen.columns[: self.screen.n_criteria]

    @property
    def shift(self) -> Floats:
        """What must be added to the criteria to give the values as they were written."""
        shift = self.source.shift[: self.screen.n_criteria]
        return shift if self.screen.correction is None else shift - self.screen.correction

    def threads(self) -> AbstractContextManager[Any]:
        """The use of threads that suits a table of this size."""
        m = len(self.source.batch.values) if isinstance(self.source, MemorySource) else 10**9
        return own_threads(m, self.screen.n_criteria)

    def keep_tested_rows(self, seed: int) -> None:
        """Have a streamed file's next pass draw the rows for its tests, which spares them a pass of their own."""
        if isinstance(self.source, StreamSource) and self.criteria:
            self.source.reservoir = Reservoir(most_tested_rows(len(self.criteria)), seed)

    def reduce_spans(
        self,
        work: Callable[[Batch, slice], T],
        merge: Callable[[T, T], T],
        positions: bool = False,
        cells: int = PIECE_CELLS,
    ) -> T:
        """`work` on runs of rows, on all cores, merged in order. `work` must not hold the sample itself."""

        def batch_work(batch: Batch) -> T:
            batch = replace(batch, labels=functools.cache(batch.labels))
            return functools.reduce(merge, thread_map(functools.partial(work, batch), piece_spans(batch, cells)))

        return self.source.reduce(batch_work, merge, positions or self.screen.needs_positions)

    def reduce(
        self,
        work: Callable[[RowBlock], T],
        merge: Callable[[T, T], T],
        positions: bool = False,
        cells: int = PIECE_CELLS,
    ) -> T:
        """`work` on blocks of the rows that can be scored. A block may be empty."""
        screen = self.screen
        return self.reduce_spans(
            lambda batch, span: work(screen.scorable(screen.raw(batch, span))), merge, positions, cells
        )

    def fitted_blocks(self) -> Iterator[RowBlock]:
        """The rows that entered the fit, in order, with the gaps that they had."""
        for batch in self.source.batches():
            batch = replace(batch, labels=functools.cache(batch.labels))
            for span in piece_spans(batch):
                yield self.screen.fitted(self.screen.raw(batch, span))[0]

    def names(self, positions: Ints) -> list[str]:
        """What some rows are called, in the order asked for."""
        order = np.argsort(positions)
        wanted = positions[order]

        def find(batch: Batch) -> list[str]:
            first, last = np.searchsorted(wanted, [batch.start, batch.start + len(batch.values)])
            return batch.names(wanted[first:last] - batch.start) if last > first else []

        found = self.source.reduce(find, operator.add, positions=True)
        return [found[place] for place in np.argsort(order).tolist()]

    def rows(self, positions: Ints, named: bool = True) -> Rows:
        """Those of some rows that can be scored, in the table's order."""
        wanted, screen = np.unique(positions), self.screen
        blocks = []
        for batch in self.source.batches():
            first, last = np.searchsorted(wanted, [batch.start, batch.start + len(batch.values)])
            block = screen.scorable(screen.raw(batch, wanted[first:last] - batch.start))
            names = block.names() if named and last > first else []
            blocks.append(Rows(block.positions, names, block.values, block.masses))
            if last == len(wanted):
                break
        return Rows.joined(blocks)

    def screened(self, **changes: Any) -> Sample:
        """The same rows under another screen."""
        return self._replace(screen=self.screen._replace(**changes))

    def without_response(self) -> Sample:
        """The same rows, for an analysis of the criteria alone."""
        return self.screened(columns=self.criteria, response=None)

    def whole(self, purpose: Words) -> RowBlock:
        """All rows that enter the fit, treated, for work that needs them at once."""
        return self.screen.for_fit(next(self.loaded(purpose).source.batches()))[0]

    def loaded(self, purpose: Words) -> Sample:
        """The same sample in memory, for work that needs the whole table at once."""
        if self.source.kind == "cluster":
            raise needs_rows(purpose)
        most = MOST_CELLS_LOADED // len(self.source.columns)
        source = None if self.source.is_longer(most) else load_source(self.source, most)
        if source is None:
            text = say(
                "{purpose} needs the whole table in memory, and this one has more than {most:,} cells.",
                purpose=purpose,
                most=MOST_CELLS_LOADED,
            )
            raise DataError("too-large", text)
        return self._replace(source=source)


def needs_rows(purpose: Words) -> DataError:
    """The refusal of work that would gather a cluster's rows."""
    text = say(
        "{purpose} would gather the rows of a table that is spread over a cluster. Run it on one machine, or on a "
        "sample of the rows.",
        purpose=purpose,
    )
    return DataError("needs-rows", text)


def changed_input() -> DataError:
    """The refusal to read a table again that is no longer the one that was analysed."""
    return DataError("input-changed", say("The table was changed after it was analysed. Analyse it again."))


@dataclass(kw_only=True)
class _Watched(MemorySource):
    """A large table in memory, which is not copied. `stamp` holds a few of its cells, which each pass compares."""

    stamp: bytes

    def batches(self) -> Iterator[Batch]:
        if self.stamp != _stamp(self.batch.values):
            raise changed_input()
        yield self.batch


def guarded(source: Source, screen: Screen) -> Sample:
    """A sample that later changes to the user's table cannot silently reach."""
    if not isinstance(source, MemorySource):
        return Sample(source, screen)
    batch = source.batch
    if batch.values.shape[0] * batch.values.shape[1] > _COPIED_CELLS:
        return Sample(_Watched(batch=batch, stamp=_stamp(batch.values), **source.shared), screen)
    source.batch = batch.with_values(np.array(batch.values[:], dtype=np.float64))
    return Sample(source, screen)


def _stamp(values: Matrix) -> bytes:
    m, n = values.shape
    return floats(values, slice(None, None, max(1, m * n // 4096))).tobytes()


def load_source(source: Source, most_rows: int) -> Source | None:
    """The source in memory, or None as soon as it has more than `most_rows`."""
    if isinstance(source, MemorySource):
        return source if len(source.batch.values) <= most_rows else None
    batches = []
    for batch in source.batches():
        if batch.start + len(batch.values) > most_rows:
            return None
        batches.append(batch)
    starts, parts = [batch.start for batch in batches], [(batch.labels, batch.locate) for batch in batches]

    @functools.cache
    def labels() -> list[Any]:
        return list(map(_joined, zip(*(part() for part, _ in parts), strict=True)))

    def locate(row: int, column: int) -> Any:
        part = int(np.searchsorted(starts, row, "right")) - 1
        find = parts[part][1]
        return find and find(row - starts[part], column)

    values = np.concatenate([floats(batch.values) for batch in batches])
    whole = Batch(values, 0, labels, parts[0][1] and locate, naming=batches[0].naming)
    if source.carried:
        carried = list(map(np.concatenate, zip(*(batch.carried() for batch in batches), strict=True)))
        whole = replace(whole, carried=functools.partial(tuple, carried))
    return in_memory(source, whole)


def _joined(parts: Sequence[LabelColumn]) -> LabelColumn:
    """The parts of a label column as one, which keeps their type if they share it."""
    if len({(type(part), str(part.dtype)) for part in parts}) > 1:
        return np.array([text for part in parts for text in label_texts(part)], dtype=object)
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    import polars as pl

    return pl.concat(parts)


def in_memory(source: Source, batch: Batch) -> MemorySource:
    """A source like `source` that holds `batch`."""
    return MemorySource(batch=batch, **source.shared)
