"""Dask collections, and files that the workers of a cluster read. No row ever comes to the client."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from loadstone.errors import DataError, LoadstoneError, import_extra
from loadstone.locale import say
from loadstone.numerics.arrays import select
from loadstone.tables.detect.roles import Roles, carried_positions
from loadstone.tables.detect.styles import Style
from loadstone.tables.formats.arrays import array_columns, check_shape, less_shifts, names_for, shifts_of
from loadstone.tables.formats.frames import PandasFrame, frame_chunk, settle_frame
from loadstone.tables.inputs import files_named, protect
from loadstone.tables.names import named
from loadstone.tables.reading.held import needs_whole_table
from loadstone.tables.reading.ledger import Ledger, close
from loadstone.tables.reading.order import MARKED_EVERY, row_marks
from loadstone.tables.reading.plan import Chunk, Plan, fitted_shifts, no_rows
from loadstone.tables.reading.sift import description, sift
from loadstone.tables.reading.stream import Part
from loadstone.tables.source import Batch, Place, Reading, Source, TableOptions

T = TypeVar("T")
FAN_IN = 8
CONNECT_SECONDS = 10

Read = Callable[[Any, int], Iterator[Chunk]]
"""Gives the chunks of a partition, from its content and its index."""
Outcome = tuple[list[Any], Ledger, list[int]] | LoadstoneError
"""The merged result of some partitions (none if they are empty), their ledger and a mark of each one's rows in their
order; or the first refusal in them."""


@dataclass(frozen=True)
class _Reader:
    """All that a worker needs to turn a partition into batches. Without `options`, every row is data.

    The order of the rows is checked in every `stride`th row, or not at all if that is 0.
    """

    read: Read
    plan: Plan
    options: TableOptions | None
    stride: int = 0
    change: Callable[[Batch], Batch] | None = None

    def batches(self, content: Any, index: int, start: int) -> Iterator[tuple[Batch, Ledger]]:
        for chunk in self.read(content, index):
            m = len(chunk.batch.values)
            seen = start or min(index, 1)  # only the first partition can begin with more of the header
            batch, ledger = sift(chunk, self.plan, self.options, seen) if self.options else (chunk.batch, Ledger(m, m))
            batch = replace(batch, start=start)
            yield self.change(batch) if self.change and ledger.kept else batch, ledger
            start += ledger.kept

    def mark(self, batch: Batch, before: int) -> int:
        return zlib.crc32(row_marks(batch.values, slice(None, None, self.stride)).data, before) if self.stride else 0


def _fold(
    content: Any, index: int, start: int, reader: _Reader, work: Callable[[Batch], T], merge: Callable[[T, T], T]
) -> Outcome:
    results: list[T] = []
    whole, mark = Ledger(), 0
    try:
        for batch, ledger in reader.batches(content, index, start):
            if ledger.kept:
                results = [functools.reduce(merge, [*results, work(batch)])]
            whole, mark = whole.merge(ledger), reader.mark(batch, mark)
    except LoadstoneError as refusal:
        return refusal  # as a value, so that the first in the table wins and no worker logs a traceback
    return results, whole, [mark]


def _join(merge: Callable[[T, T], T], *outcomes: Outcome) -> Outcome:
    results, ledger, marks = [], Ledger(), []
    for outcome in outcomes:
        if isinstance(outcome, LoadstoneError):
            return outcome
        results += outcome[0]
        ledger = ledger.merge(outcome[1])
        marks += outcome[2]
    return [functools.reduce(merge, results)] if results else [], ledger, marks


def _frame_of(
    content: Any,
    index: int,
    start: int,
    reader: _Reader,
    work: Callable[[Batch], Mapping[str, Any]],
    meta: Any,
    marks: Sequence[int],
) -> Any:
    import pandas as pd

    frames, mark = [], 0
    for batch, ledger in reader.batches(content, index, start):
        mark = reader.mark(batch, mark)
        if ledger.kept:
            rows = pd.RangeIndex(batch.start, batch.start + ledger.kept) if batch.index is None else batch.index
            frames.append(pd.DataFrame(dict(work(batch)), index=rows))
    if mark != marks[index]:
        raise _unsteady()
    return pd.concat(frames)[list(meta)].astype(meta.dtypes.to_dict()) if frames else meta


def _unsteady() -> DataError:
    text = say(
        "The rows of the Dask table changed, or came in another order, when it was computed again. That is usual "
        "after merge() and shuffle(). Call persist() on it first, or write it to Parquet."
    )
    return DataError("unsteady-rows", text)


@dataclass(kw_only=True)
class ClusterSource(Source):
    """A table in partitions, on whichever scheduler Dask is set to use."""

    partitions: Sequence[Any] = field(repr=False)
    reader: _Reader = field(repr=False)
    client: Any = field(default=None, repr=False)
    starts: list[int] | None = None
    closed: bool = False
    marks: Sequence[int] = ()
    index: Any = None
    """An empty index like that of a Dask frame."""
    divisions: Sequence[Any] | None = None

    def batches(self) -> Iterator[Batch]:
        text = say(
            "This needs all the rows on one machine, and a table on a cluster is never gathered. Leave out "
            "{--scheduler}, or compute() the collection first."
        )
        raise DataError("needs-rows", text)

    def reduce(self, work: Callable[[Batch], T], merge: Callable[[T, T], T], positions: bool = False) -> T:
        delayed = _dask().delayed
        level = self._tasks(functools.partial(_fold, work=work, merge=merge), self._starts() if positions else None)
        join = delayed(functools.partial(_join, merge), name=None)
        while len(level) > 1:
            level = [join(*level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
        result: T = self._accept(self._compute(level)[0])[0]
        return result

    def changed(self, change: Callable[[Batch], Batch], **own: Any) -> Source:
        return replace(self, reader=replace(self.reader, change=change), marks=(), starts=None, **own)

    def map_frames(self, work: Callable[[Batch], Mapping[str, Any]], meta: Mapping[str, Any]) -> Any:
        """A lazy Dask frame of what `work` makes of each batch: one value a row in each column that `meta` types.

        Its index is that of a Dask frame, or else each row's position in the whole table.
        """
        import pandas as pd

        empty = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in meta.items()})
        if self.index is not None:
            empty.index = self.index
        starts = self._starts()
        tasks = self._tasks(functools.partial(_frame_of, work=work, meta=empty, marks=self.marks), starts)
        return import_extra("dask.dataframe", "dask").from_delayed(tasks, empty, self.divisions, verify_meta=False)

    def _tasks(self, task: Callable[..., Any], starts: Sequence[int] | None) -> list[Any]:
        call = _dask().delayed(functools.partial(task, reader=self.reader))
        return [call(content, index, starts[index] if starts else 0) for index, content in enumerate(self.partitions)]

    def _compute(self, tasks: Sequence[Any]) -> Sequence[Any]:
        results: Sequence[Any] = _dask().compute(*tasks, scheduler=self.client)
        return results

    def _starts(self) -> list[int]:
        if self.starts is None:
            outcomes = self._compute(self._tasks(functools.partial(_fold, work=bool, merge=max), None))
            self._accept(_join(max, *outcomes))
            self.starts = [0, *accumulate(ledger.kept for _, ledger, _ in outcomes)]
        return self.starts

    def _accept(self, outcome: Outcome) -> list[Any]:
        """The result of a pass, once the rules for rows have passed the whole table."""
        if isinstance(outcome, LoadstoneError):
            raise outcome
        results, ledger, marks = outcome
        if self.marks and marks != self.marks:
            raise _unsteady()
        self.marks = marks
        if not self.closed:
            close(ledger, self.reader.options or TableOptions(), self.reading, recallable=ledger.kept)
            self.directions, self.closed = {**self.directions, **ledger.directions}, True
            self.weights = {**self.weights, **ledger.weights}
        return results


def _dask() -> Any:
    return import_extra("dask", "dask")


def _connect(address: str | None) -> Any:
    """A client of the scheduler at an address. Like any Dask client it becomes the default, for the lazy results."""
    if not address:
        return None
    distributed = import_extra("distributed", "dask")
    try:
        return distributed.get_client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        text = say('No Dask scheduler answers at "{address}". Check {--scheduler}.', address=address)
        raise DataError("no-scheduler", text) from error


def on_workers(tasks: Sequence[Callable[[], T]], address: str) -> Sequence[T]:
    """What each task gives."""
    dask = _dask()
    results: Sequence[T] = dask.compute(*(dask.delayed(task)() for task in tasks), scheduler=_connect(address))
    return results


def _source(
    partitions: Sequence[Any], reader: _Reader, options: TableOptions, reading: Reading, client: Any
) -> ClusterSource:
    if (options.drop_row or options.keep_row) and not reader.plan.roles.labels:
        text = say("On a cluster, {--drop-row} and {--keep-row} name rows by their labels, and this table has none.")
        raise DataError("needs-rows", text)
    described = description(reader.plan, options, reading)
    return ClusterSource(partitions=partitions, reader=reader, client=client, kind="cluster", **described)


def _read_part(part: Part, index: int) -> Iterator[Chunk]:
    return (chunk for chunk, _ in part())


def open_on_cluster(parts: Sequence[Part], plan: Plan, options: TableOptions, reading: Reading) -> ClusterSource:
    """The source for files that the workers read under the same paths."""
    # Wrapped, since Dask would take a dataclass among the arguments apart.
    partitions = [functools.partial(part) for part in parts]
    return _source(partitions, _Reader(_read_part, plan, options), options, reading, _connect(options.scheduler))


def _in_partition(index: int) -> Callable[[int, int], Place]:
    return lambda row, _: Place(say("row {row} of partition {index}", row=str(row + 1), index=str(index)))


def _read_frame(frame: Any, index: int, plan: Plan, indexed: bool) -> Iterator[Chunk]:
    if len(frame):
        yield frame_chunk(PandasFrame(frame, indexed), plan, _in_partition(index))


def _read_array(block: Any, index: int, plan: Plan) -> Iterator[Chunk]:
    if len(block):
        array = block.astype(np.float64).filled(np.nan) if np.ma.is_masked(block) else np.asarray(block)
        numeric, carried = plan.roles.numeric, [array[:, j] for j in plan.roles.carried]
        values = less_shifts(select(array, numeric) if numeric else array[:, :0], [own.shift for own in plan.styles])
        yield Chunk(Batch(values, locate=_in_partition(index), carried=lambda: carried), {})


def _frame_plan(frame: Any, options: TableOptions) -> tuple[Plan, Reading, bool] | LoadstoneError | None:
    if not len(frame):
        return None
    typed, reading = PandasFrame(frame), Reading()
    try:
        plan = settle_frame(typed, options, reading)
    except LoadstoneError as refusal:
        return refusal
    typed.record_labels([plan.names[j] for j in plan.roles.labels], reading)
    return plan, reading, typed.levels > 0


def _array_shifts(block: Any) -> list[int] | None:
    return shifts_of(np.asarray(block)) if len(block) else None


def _from_first(partitions: Sequence[Any], look: Callable[[Any], Any], client: Any) -> Any:
    """What `look` makes of the first partition that has rows."""
    for partition in partitions:
        found = _dask().delayed(look)(partition).compute(scheduler=client)
        if isinstance(found, LoadstoneError):
            raise found
        if found is not None:
            return found
    raise no_rows()


def _files_under(frame: Any) -> tuple[Path, ...]:
    """The files that a Dask frame reads. Its first steps hold them as a path, or as open files inside tasks."""
    names: set[str] = set()
    waiting = []
    for step in frame.expr.walk():
        if "path" in step._parameters:
            names.update(map(str, step.path if isinstance(step.path, list | tuple) else [step.path]))
        elif not step.dependencies():
            waiting += step.operands
    while waiting:
        item = waiting.pop()
        if isinstance(item, list | tuple):
            waiting += item
        elif type(item).__name__ == "OpenFile":
            names.add(item.path)
        elif type(item).__module__.startswith("dask._task_spec"):
            waiting += [getattr(item, "args", None), getattr(item, "value", None)]
    return tuple([path for name in names for path in files_named(name)])


def open_collection(data: Any, options: TableOptions) -> ClusterSource:
    """The source for a Dask frame or array."""
    if options.matrix or options.transpose:
        raise needs_whole_table()
    check_shape([None] * getattr(data, "ndim", 0))
    client = _connect(options.scheduler)
    if hasattr(data, "columns"):
        partitions = data.to_delayed()
        plan, reading, indexed = _from_first(partitions, functools.partial(_frame_plan, options=options), client)
        reader = _Reader(functools.partial(_read_frame, plan=plan, indexed=indexed), plan, options, stride=1)
        reading.paths = _files_under(data)
        protect(reading, reading.paths)
        source = _source(partitions, reader, options, reading, client)
        source.index = data._meta.index
        if data.known_divisions and data.npartitions == len(partitions):
            source.divisions = data.divisions
        return source
    check_shape(data.shape)
    if data.dtype.kind not in "fiub" or np.isnan(data.shape[1]) or options.label or options.period:
        text = say("A Dask array must hold real numbers in a known number of columns. For labels, use a Dask frame.")
        raise DataError("not-a-table", text)
    names = names_for(data.shape[1], options)
    columns, reading = array_columns(names, options), Reading()
    excluded = [names.index(name) for name in named(options.exclude, names)]
    carried, categorical = carried_positions(names, options, reading, excluded)
    columns = [j for j in columns if j not in carried]
    partitions = (data if data.numblocks[1] == 1 else data.rechunk({1: -1})).to_delayed().ravel().tolist()
    wide = data.dtype.kind in "iu" and data.dtype.itemsize == 8
    shifts = _from_first(partitions, _array_shifts, client) if wide else [0] * len(names)
    styles = [Style(shift=shifts[j]) for j in columns]
    plan = Plan(
        names,
        Roles(columns, [], [], carried=carried, categorical=categorical),
        fitted_shifts(styles, options) if wide else styles,
        {},
    )
    return _source(
        partitions,
        _Reader(functools.partial(_read_array, plan=plan), plan, None, MARKED_EVERY),
        options,
        reading,
        client,
    )
