"""Parquet files."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any, Literal
from urllib.parse import unquote

import polars as pl

from loadstone.errors import DataError
from loadstone.locale import say
from loadstone.tables.detect.long import refuse_long_frame
from loadstone.tables.formats.frames import PolarsFrame, frame_chunk, numbered, settle_frame
from loadstone.tables.reading.cropping import no_cell_addresses
from loadstone.tables.reading.held import WHOLE_BYTES, needs_whole_table, open_stacked, open_typed, outline_frame
from loadstone.tables.reading.plan import Chunk, Plan, no_rows
from loadstone.tables.reading.reshape import MOST_HELD, is_reshaped, not_on_cluster, too_many_cells
from loadstone.tables.reading.stacking import FILE, Layer, is_asked_for, need_label, short_name
from loadstone.tables.reading.stream import ahead, different_columns, open_parts
from loadstone.tables.source import Reading, Source, TableOptions
from loadstone.tables.storage import File, damaged

SMALL_CELLS = 2_000_000
COMPARED_CELLS = 200_000
"""Files with more cells than this together are taken for parts of one table, without comparing their labels."""
SLICE_CELLS = 2_200_000
PART_SLICES = 8
"""On a cluster, a file is shared out in parts of so many slices."""


@contextmanager
def guarded(file: File | None) -> Iterator[None]:
    """Turn a failure of Polars into a message on the file or, without one, on the lazy frame."""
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
    index: list[str] = []
    with suppress(KeyError, ValueError, TypeError):
        query, index = _as_pandas_saved(query, json.loads(pl.read_parquet_metadata(where())["pandas"]))
    names = query.collect_schema().names()
    folders = dict(unquote(folder).split("=", 1) for folder in file.name.split("/")[:-1] if "=" in folder)
    keys = [pl.lit(value).alias(key) for key, value in folders.items() if key not in names]
    order = sorted(range(len(names)), key=lambda j: names[j] not in index)
    return query.select(*keys, *(pl.nth(j) for j in order)) if keys or index else query, len(keys) + len(index)


def _as_pandas_saved(query: pl.LazyFrame, notes: Mapping[str, Any]) -> tuple[pl.LazyFrame, list[str]]:
    """Restore what pandas keeps in its notes on a file, and give the names of the index's levels."""
    schema, index = query.collect_schema(), []
    for level in notes["index_columns"]:
        if isinstance(level, str):
            index += [level] if level in schema and not level.startswith("__") else []
        elif level["name"] is not None and (name := str(level["name"])) not in schema:  # a RangeIndex has no column
            counted = pl.col(name).cast(pl.Int64) * level["step"] + level["start"]
            query = query.with_row_index(name).with_columns(counted)
            index.append(name)
    for column in notes["columns"]:
        name, kind = column["field_name"], column["numpy_type"]
        if (
            isinstance(schema.get(name), pl.Extension)
            and (text := _spelt(pl.col(name).ext.storage(), kind)) is not None
        ):
            query = query.with_columns(text.alias(name))
    return query, index


def _spelt(stored: pl.Expr, kind: str) -> pl.Expr | None:
    """Periods and intervals as pandas shows them. They are stored as a count since 1970, and as a pair of ends."""
    if kind.startswith("interval"):
        opening = "[" if kind.endswith(("left]", "both]")) else "("
        closing = "]" if kind.endswith(("right]", "both]")) else ")"
        return pl.format(f"{opening}{{}}, {{}}{closing}", stored.struct.field("left"), stored.struct.field("right"))
    return {
        "Y": (1970 + stored).cast(pl.String),
        "Q": pl.format("{}Q{}", 1970 + stored // 4, stored % 4 + 1),
        "M": pl.date(1970 + stored // 12, stored % 12 + 1, 1).dt.strftime("%Y-%m"),
        "D": stored.cast(pl.Date).cast(pl.String),
    }.get(kind.removeprefix("period[").rstrip("]").partition("-")[0])


def projected(query: pl.LazyFrame, plan: Plan, order: Sequence[str]) -> pl.LazyFrame:
    """The columns in the plan's order, with those that it does not use left unread."""
    used = {j for columns in plan.roles for j in columns}
    return query.select(pl.selectors.by_name(n) if j in used else pl.lit(None).alias(n) for j, n in enumerate(order))


def _slice_rows(query: pl.LazyFrame, column: int, width: int) -> int:
    """How many rows to read at once: whole row groups, which are then unpacked only once, unless they are large."""
    rows = max(256, SLICE_CELLS // width)
    group: int = query.select(pl.nth(column)).head(2 * rows).collect().to_series().chunk_lengths()[0]
    return group if group == 2 * rows else max(group, rows // group * group)


@dataclass
class ParquetPart:
    """Some rows of a Parquet file. They are read in slices, since Polars would stream a large row group whole."""

    file: File
    plan: Plan
    order: Sequence[str]
    rows: range
    name: str | None

    def __call__(self) -> Iterator[tuple[Chunk, float]]:
        self.file.check_unchanged()
        with guarded(self.file):
            query, rows = projected(_scan(self.file)[0], self.plan, self.order), self.rows

            def read(start: int) -> tuple[Chunk, float]:
                frame = PolarsFrame(query.slice(start, min(rows.step, rows.stop - start)).collect())
                done = (start + frame.height - rows.start) / (rows.stop - rows.start)
                return frame_chunk(frame, self.plan, numbered(self.plan, start, self.name)), done

            yield from ahead(read, rows, 1)
        self.file.check_unchanged()

    @property
    def most_rows(self) -> int:
        return self.rows.stop - self.rows.start

    def fewest_rows(self, most: int) -> int:
        first = pl.selectors.by_name(self.order[[*self.plan.roles.numeric, *self.plan.roles.carried][0]])
        with guarded(self.file):
            query = _scan(self.file)[0].slice(self.rows.start, min(self.most_rows, 2 * most + 1))
            return int(query.select(first.count()).collect(engine="streaming").item())


def first_rows(
    query: pl.LazyFrame, rows: int, labels: int = 0, engine: Literal["auto", "in-memory"] = "auto"
) -> PolarsFrame:
    frame = PolarsFrame(query.head(rows).collect(engine=engine))
    frame.header = frame.header._replace(coded={*frame.header.coded, *range(labels)})
    return frame


def rows_to_hold(query: pl.LazyFrame, options: TableOptions) -> int:
    cells = WHOLE_BYTES // 8 if options.matrix or options.transpose else SMALL_CELLS
    return max(20, cells // max(1, query.collect_schema().len()))


def _layers(filled: Sequence[tuple[File, pl.LazyFrame, int, int, list[str]]], options: TableOptions) -> list[Layer]:
    """The files as tables to stack under their names, or none if they are just parts of one table."""
    cells = sum(height * len(names) for *_, height, names in filled)
    asked = is_asked_for(FILE, options) and FILE not in filled[0][4]
    if not asked and cells > COMPARED_CELLS:
        return []
    if cells > MOST_HELD:
        raise too_many_cells()
    layers = []
    for file, query, _, height, _ in filled:
        with guarded(file):
            layers.append(Layer(short_name(file), replace(first_rows(query, height).grid(), file=file.name)))
    return layers if asked or need_label(layers) else []


def open_parquet(files: Sequence[File], options: TableOptions, reading: Reading) -> Source:
    """The source for Parquet files that have the same columns, in any order."""
    filled = []
    for file in files:
        with guarded(file):
            query, labels = _scan(file)
            if height := query.select(pl.len()).collect().item():
                filled.append((file, query, labels, height, query.collect_schema().names()))
    if not filled:
        raise no_rows()
    first, query, labels, height, order = filled[0]
    small = len(files) == 1 and height <= rows_to_hold(query, options) and not options.scheduler
    with guarded(first):
        frame = first_rows(query, height if small else 1000, labels, "in-memory")  # which reads only the pages it needs
    if small:
        return open_typed(frame, options, reading, first.edits)
    if options.matrix or options.transpose or first.edits:
        raise needs_whole_table()
    if options.range:
        raise no_cell_addresses()
    if not options.scheduler and len(files) > 1 and (layers := _layers(filled, options)):
        return open_stacked(layers, FILE, options, reading)
    for file, _, _, _, names in filled:
        if set(names) != set(order):
            raise different_columns(first, file)
    if is_reshaped(options):
        from loadstone.tables.formats.lazy import open_query

        if options.scheduler:
            raise not_on_cluster()
        whole = pl.concat(
            [part.select(map(pl.selectors.by_name, order)) for _, part, *_ in filled], how="vertical_relaxed"
        )
        return open_query(whole, options, reading, orderly=True, labels=labels)
    outline_frame(frame, reading)
    refuse_long_frame(frame, options, whole=False)
    plan = settle_frame(frame, options, reading)
    with guarded(first):
        numeric, carried = plan.roles.numeric, plan.roles.carried
        step = _slice_rows(
            query, [*numeric, *carried][0], len(numeric) + 3 * len(plan.roles.labels) + 10 * len(carried)
        )
    parts = []
    for file, _, _, height, _ in filled:
        name = file.name if len(files) > 1 or options.scheduler else None
        share = step * PART_SLICES if options.scheduler else height
        slices = (range(start, min(start + share, height), step) for start in range(0, height, share))
        parts += [ParquetPart(file, plan, order, rows, name) for rows in slices]
    return open_parts(parts, plan, options, reading)
