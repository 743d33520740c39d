"""Parquet files and lazy Polars frames."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from urllib.parse import unquote

import polars as pl

from loadstone.errors import DataError
from loadstone.locale import say
from loadstone.tables.frames import PolarsFrame, frame_chunk, numbered, settle_frame
from loadstone.tables.gridded import WHOLE_BYTES, needs_whole_table, open_typed, outline_frame
from loadstone.tables.plan import Chunk, Plan, no_rows
from loadstone.tables.source import Reading, Source, TableOptions
from loadstone.tables.storage import File, damaged
from loadstone.tables.stream import different_columns, open_parts

SMALL_CELLS = 2_000_000
BATCH_CELLS = 1_000_000
PART_CELLS = 30_000_000
"""On a cluster, a file is shared out in slices of about so many cells."""


@contextmanager
def _guarded(file: File | None) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        if file is None:
            raise DataError("bad-frame", say("The lazy frame fails: {reason}", reason=str(error))) from error
        file.check_unchanged()
        raise damaged(file.name) from error


def _scan(file: File) -> tuple[pl.LazyFrame, int]:
    """A file's query, and how many columns in front of it are labels: folders such as year=2020, or a pandas index."""

    def where() -> BytesIO | str:
        return BytesIO(file.where) if isinstance(file.where, bytes) else str(file.where.absolute())

    query = pl.scan_parquet(where(), glob=False, hive_partitioning=False)
    names = query.collect_schema().names()
    index: list[str] = []
    with suppress(KeyError, ValueError, TypeError):
        stored = json.loads(pl.read_parquet_metadata(where())["pandas"])["index_columns"]
        index = [name for name in stored if name in names and not name.startswith("__")]
    folders = dict(unquote(folder).split("=", 1) for folder in file.name.split("/")[:-1] if "=" in folder)
    keys = [pl.lit(value).alias(key) for key, value in folders.items() if key not in names]
    order = sorted(range(len(names)), key=lambda j: names[j] not in index)
    return query.select(*keys, *(pl.nth(j) for j in order)) if keys or index else query, len(keys) + len(index)


@dataclass
class FramePart:
    """Some rows of a Parquet file, or all of a lazy frame. `height` is None where it would take a pass to know."""

    origin: File | pl.LazyFrame
    plan: Plan
    order: Sequence[str]
    start: int = 0
    height: int | None = None
    name: str | None = None

    def __call__(self) -> Iterator[tuple[Chunk, float]]:
        file = self.origin if isinstance(self.origin, File) else None
        used = {j for columns in self.plan.roles for j in columns}
        with _guarded(file):
            if file:
                file.check_unchanged()
            query = _scan(self.origin)[0] if isinstance(self.origin, File) else self.origin
            columns = [
                pl.selectors.by_name(n) if j in used else pl.lit(None).alias(n) for j, n in enumerate(self.order)
            ]
            query = query.slice(self.start, self.height).select(columns)
            done = 0
            for batch in query.collect_batches(chunk_size=max(1024, BATCH_CELLS // len(used))):
                if batch.height:
                    chunk = frame_chunk(
                        PolarsFrame(batch), self.plan, numbered(self.plan, self.start + done, self.name)
                    )
                    done += batch.height
                    yield chunk, done / self.height if self.height else 0.0
        if file:
            file.check_unchanged()


def _frame(query: pl.LazyFrame, rows: int, labels: int = 0) -> PolarsFrame:
    frame = PolarsFrame(query.head(rows).collect())
    frame.header = frame.header._replace(coded={*frame.header.coded, *range(labels)})
    return frame


def _rows_to_hold(query: pl.LazyFrame, options: TableOptions) -> int:
    cells = WHOLE_BYTES // 8 if options.matrix or options.transpose else SMALL_CELLS
    return max(20, cells // max(1, query.collect_schema().len()))


def open_lazy(query: pl.LazyFrame, options: TableOptions) -> Source:
    """The source for a lazy frame. One that proves short is held in memory."""
    reading = Reading()
    with _guarded(None):
        most = _rows_to_hold(query, options)
        frame = _frame(query, most + 1)
    if frame.height <= most:
        return open_typed(frame, options, reading)
    if options.matrix or options.transpose:
        raise needs_whole_table()
    plan = settle_frame(frame, options, reading)
    return open_parts([FramePart(query, plan, query.collect_schema().names())], plan, options, reading)


def open_parquet(files: Sequence[File], options: TableOptions, reading: Reading) -> Source:
    """The source for Parquet files that have the same columns, in any order."""
    filled = []
    for file in files:
        with _guarded(file):
            query, labels = _scan(file)
            if height := query.select(pl.len()).collect().item():
                filled.append((file, query, labels, height, query.collect_schema().names()))
    if not filled:
        raise no_rows()
    first, query, labels, height, order = filled[0]
    small = len(files) == 1 and height <= _rows_to_hold(query, options) and not options.scheduler
    with _guarded(first):
        frame = _frame(query, height if small else 1000, labels)
    if small:
        return open_typed(frame, options, reading, first.edits)
    if options.matrix or options.transpose or first.edits:
        raise needs_whole_table()
    outline_frame(frame, reading)
    plan = settle_frame(frame, options, reading)
    parts = []
    for file, _, _, height, names in filled:
        if set(names) != set(order):
            raise different_columns(first, file)
        name = file.name if len(files) > 1 or options.scheduler else None
        step = max(1, PART_CELLS // len(order)) if options.scheduler else height
        parts += [FramePart(file, plan, order, at, min(step, height - at), name) for at in range(0, height, step)]
    return open_parts(parts, plan, options, reading)
