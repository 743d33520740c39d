"""Tell apart the tables that Python code hands over."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone.errors import DataError
from loadstone.locale import say
from loadstone.tables.formats.arrays import check_shape, names_for, open_array
from loadstone.tables.formats.frames import (
    Frame,
    PandasFrame,
    PolarsFrame,
    Vectors,
    frame_chunk,
    settle_frame,
    vector_of,
)
from loadstone.tables.grid import CellGrid
from loadstone.tables.reading.cropping import no_cell_addresses
from loadstone.tables.reading.held import open_grid, open_typed
from loadstone.tables.reading.reshape import is_reshaped, not_on_cluster
from loadstone.tables.reading.sift import description, in_memory
from loadstone.tables.source import MemorySource, Reading, Source, TableOptions


def open_object(data: Any, options: TableOptions, reading: Reading) -> Source:
    """The source for anything that is not a file."""
    if isinstance(data, np.ndarray):
        return _open_numpy(data, options, reading)
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(data, pandas.DataFrame):
        return _open_pandas(data, options, reading)
    if polars and isinstance(data, polars.DataFrame):
        return open_unindexed(PolarsFrame(data), options, reading)
    if polars and isinstance(data, polars.LazyFrame):
        from loadstone.tables.formats.lazy import open_lazy

        return open_lazy(data, options, reading)
    if hasattr(data, "__dask_graph__"):
        from loadstone.tables.reading.cluster import open_collection

        if is_reshaped(options) or options.range:
            raise not_on_cluster()
        return open_collection(data, options)
    if isinstance(data, Mapping):
        return _own_labels(open_unindexed(_from_mapping(data), options, reading))
    if isinstance(data, Sequence) and not isinstance(data, bytes | bytearray):
        return _open_rows(data, options, reading)
    if hasattr(data, "__arrow_c_stream__") and len(getattr(data, "shape", "mn")) == 2:
        import polars as pl

        arrow = sys.modules.get("pyarrow")
        table = pl.from_arrow(data, rechunk=False) if arrow and isinstance(data, arrow.Table) else pl.DataFrame(data)
        return open_unindexed(PolarsFrame(table), options, reading)
    if hasattr(data, "__array__"):
        return _open_numpy(np.asarray(data), options, reading)
    text = say(
        "A {kind} is not a table. Give a file's path, a NumPy array, or a pandas, Polars, Arrow or Dask table.",
        kind=type(data).__name__,
    )
    raise DataError("not-a-table", text)


def _open_pandas(data: Any, options: TableOptions, reading: Reading) -> Source:
    """A shallow copy keeps its rows and their order, whatever is done to the caller's frame in place."""
    frame = PandasFrame(data.copy(deep=False))
    source = open_typed(frame, options, reading)
    if source.label_names and not (options.transpose or options.names_from):
        frame.record_labels(source.label_names, source.reading)
    copies_on_write = int(sys.modules["pandas"].__version__.partition(".")[0]) >= 3
    return source if copies_on_write else _own_labels(source)


def open_unindexed(frame: Frame, options: TableOptions, reading: Reading) -> Source:
    """The source for a frame that has no index. Its rows are known by their labels, or else by their positions."""
    frame.index = np.arange(frame.height)
    source = open_typed(frame, options, reading)
    if isinstance(source, MemorySource) and set(source.label_names) & set(frame.header.names):
        source.batch = replace(source.batch, index=None)
    return source


def _own_labels(source: Source) -> Source:
    """Copy labels that lie in the caller's arrays, since nothing else would notice if they were changed."""
    if isinstance(source, MemorySource) and source.label_names:
        labels = [np.array(column) if isinstance(column, np.ndarray) else column for column in source.batch.labels()]
        source.batch = replace(source.batch, labels=lambda: labels)
    return source


def _vector(values: Any) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray):
        return _unmasked(values)
    return np.asarray(values) if hasattr(values, "__array__") else vector_of(list(values))


def _from_mapping(data: Mapping[Any, Any]) -> Vectors:
    sized = all(hasattr(values, "__len__") and not isinstance(values, str | Mapping) for values in data.values())
    vectors = [_vector(values) for values in data.values()] if sized else []
    if not sized or len({vector.shape for vector in vectors}) > 1 or any(vector.ndim != 1 for vector in vectors):
        raise DataError("not-a-table", say("Each entry of a dictionary must be a column, and all of one length."))
    return Vectors(list(data), vectors)


def _open_rows(rows: Sequence[Any], options: TableOptions, reading: Reading) -> Source:
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return open_object({name: [row.get(name) for row in rows] for name in names}, options, reading)
    if rows and all(isinstance(row, str | os.PathLike) and os.path.isfile(row) for row in rows):  # noqa: PTH113
        text = say('To read several files, name their folder, or put a pattern in quotes: "years/*.csv".')
        raise DataError("not-a-table", text)
    if not rows or not all(hasattr(row, "__len__") and not isinstance(row, str | Mapping) for row in rows):
        check_shape((len(rows),) if rows else (0, 0))
    ragged = len(set(map(len, rows))) > 1
    if (ragged and options.matrix) or (len(rows[0]) and all(isinstance(cell, str) for cell in rows[0])):
        return open_grid(CellGrid([list(row) for row in rows], presumed="."), options, reading)
    if ragged:
        odd = next(i for i, row in enumerate(rows) if len(row) != len(rows[0]))
        text = say(
            "Row {row} has {found:,} cells, but the first has {expected:,}. Give every row the same length.",
            row=str(odd + 1),
            found=len(rows[odd]),
            expected=len(rows[0]),
        )
        raise DataError("ragged-row", text)
    return _open_numpy(
        _vector([cell for row in rows for cell in row]).reshape(len(rows), len(rows[0])), options, reading
    )


def _unmasked(array: Any) -> NDArray[Any]:
    if not np.ma.is_masked(array):
        return np.asarray(array)
    if array.dtype.kind in "fiub":
        return np.asarray(array.astype(np.float64).filled(np.nan))
    cells = np.asarray(array).astype(object)
    cells[array.mask] = None
    return cells


def _open_numpy(array: NDArray[Any], options: TableOptions, reading: Reading) -> Source:
    if array.dtype.names and array.ndim == 1:
        frame = _from_mapping({name: array[name] for name in array.dtype.names})
        frame.index = np.arange(frame.height)
        return _own_labels(open_typed(frame, options, reading))
    check_shape(array.shape)
    if options.range:
        raise no_cell_addresses()
    if is_reshaped(options):
        vectors = list(_unmasked(array) if options.transpose else _unmasked(array).T)
        frame = Vectors(names_for(len(vectors), options), vectors)
        frame.header = frame.header._replace(bare=True)
        return _own_labels(open_unindexed(frame, options._replace(transpose=False), reading))
    if type(array) is not np.ndarray:
        array = _unmasked(array)
    if options.transpose:
        array = array.T
    real = array.dtype.kind in "fiub"
    if options.matrix:
        return _open_matrix(array, options, reading)
    carries = options.categorical or options.supplementary
    if real and not (carries or options.label or options.period or options.drop_row or options.changes_numbers):
        return open_array(array, options)
    if array.dtype.kind in "cV":
        raise DataError("not-a-table", say("The array holds {kind}, not real numbers.", kind=str(array.dtype)))
    return _own_labels(_open_cells(array, options, reading))


def _open_matrix(array: NDArray[Any], options: TableOptions, reading: Reading) -> Source:
    from loadstone.tables.formats.matrix import check_square, matrix_source

    if array.dtype.kind not in "fiub":
        return open_grid(CellGrid(array.tolist(), presumed="."), options, reading)
    check_square(*array.shape)
    return matrix_source(array, names_for(len(array), options), options, reading)


def _open_cells(array: NDArray[Any], options: TableOptions, reading: Reading) -> Source:
    """An array of objects or text, or one whose rows or labels the options name."""
    frame = Vectors(names_for(array.shape[1], options), list(array.T))
    frame.header, frame.index = frame.header._replace(bare=True), np.arange(frame.height)
    plan = settle_frame(frame, options, reading)
    chunk = frame_chunk(frame, plan)
    if chunk.odd or options.drop_row or options.changes_numbers or (plan.roles.labels and not frame.header.typed):
        return in_memory(chunk, plan, options, reading)
    return MemorySource(batch=chunk.batch, **description(plan, options, reading))
