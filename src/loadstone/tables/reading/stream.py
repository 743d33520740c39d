"""A table that is too large to hold: its chunks go through the same rules, one after another."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Protocol, TypeVar, runtime_checkable

from loadstone import progress
from loadstone.errors import DataError
from loadstone.locale import say
from loadstone.tables.reading.ledger import Ledger, close
from loadstone.tables.reading.plan import Chunk, Plan
from loadstone.tables.reading.row_names import with_exact_names
from loadstone.tables.reading.sift import description, sift, without
from loadstone.tables.reservoir import Reservoir
from loadstone.tables.source import Batch, Reading, Source, TableOptions
from loadstone.tables.storage import File

T = TypeVar("T")
U = TypeVar("U")
Part = Callable[[], Iterator[tuple[Chunk, float]]]
"""Reads one file or partition, and gives each chunk with the share of the part that is done."""

HELD_ROWS = 50
"""So many rows are held back, so that a total among the last can still be taken out."""


@runtime_checkable
class Counted(Protocol):
    """A part whose rows can be counted far more quickly than they can be read."""

    @property
    def most_rows(self) -> int:
        """A generous guess from its size, which only decides whether counting is worth while."""

    def fewest_rows(self, most: int) -> int:
        """At least so many are not empty. The count may stop once it is past `most`."""


def ahead(work: Callable[[T], U], items: Iterable[T], depth: int) -> Iterator[U]:
    """`work` of each item, in order, with so many being worked on while the caller uses one.

    If `items` raises, the results before that come first.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    futures: deque[Future[U]] = deque()
    source = iter(items)
    with ThreadPoolExecutor(depth) as pool:
        while True:
            try:
                futures.append(pool.submit(work, next(source)))
            except Exception as error:
                failure = error
                break
            if len(futures) > depth:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
    if not isinstance(failure, StopIteration):
        raise failure


@dataclass(kw_only=True)
class StreamSource(Source):
    """A table that is read anew for every pass. If it is given a `reservoir`, the first pass fills that."""

    parts: Sequence[Part]
    plan: Plan
    options: TableOptions
    passes: int = 0
    height: int | None = None
    reservoir: Reservoir | None = None

    def batches(self) -> Iterator[Batch]:
        return map(self._noted, self._sifted())  # a loop would keep each batch alive while the next is read

    def is_longer(self, most: int) -> bool:
        if self.height is not None:
            return self.height > most
        every: Sequence[object] = self.parts
        parts = [part for part in every if isinstance(part, Counted)]
        if sum(part.most_rows for part in parts) <= most:
            return False
        return any(rows > most for rows in accumulate(part.fewest_rows(most) for part in parts))

    def _noted(self, batch: Batch) -> Batch:
        if self.reservoir:
            self.reservoir.add(batch.values, batch.start)
        return batch

    def _sifted(self) -> Iterator[Batch]:
        task = say("Reading {name}", name=self.reading.name) if self.reading.name else say("Reading the table")
        if self.plan.roles.labels and not self.passes:
            self.options = with_exact_names(
                self.options, (chunk.batch for part in self.parts for chunk, _ in part()), self.plan.naming
            )
        ledger = Ledger()
        held: deque[Batch] = deque()
        for done, part in enumerate(self.parts):
            for chunk, share in part():
                batch, entry = sift(chunk, self.plan, self.options, ledger.seen, ledger.sample)
                if entry.kept:
                    held.append(replace(batch, start=ledger.kept))
                ledger = ledger.merge(entry)
                progress.advance(task, min(0.999, (done + share) / len(self.parts)))
                while len(held) > 1 and ledger.kept - held[1].start >= HELD_ROWS:
                    yield held.popleft()
        start = held[0].start if held else 0
        summaries = close(ledger, self.options, Reading() if self.passes else self.reading, start)
        self.directions = {**self.directions, **ledger.directions}
        self.weights = {**self.weights, **ledger.weights}
        self.passes, self.height = self.passes + 1, ledger.kept - len(summaries)
        progress.advance(task, 1.0)
        for batch in held:
            gone = [row - batch.start for row in summaries if 0 <= row - batch.start < len(batch.values)]
            if len(gone) < len(batch.values):
                yield replace(without(batch, gone), start=start)
                start += len(batch.values) - len(gone)


def different_columns(first: File, other: File) -> DataError:
    """The error for files that are no parts of one table."""
    text = say(
        '"{other}" has other columns than "{first}". Files that are read together need the same header.',
        other=other.name,
        first=first.name,
    )
    return DataError("different-columns", text)


def open_parts(parts: Sequence[Part], plan: Plan, options: TableOptions, reading: Reading) -> Source:
    """The source for some files, read here or on the cluster that the options name."""
    if options.scheduler:
        from loadstone.tables.reading.cluster import open_on_cluster

        return open_on_cluster(parts, plan, options, reading)
    return StreamSource(parts=parts, plan=plan, options=options, **description(plan, options, reading))
