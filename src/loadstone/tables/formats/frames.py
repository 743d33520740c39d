"""Tables whose columns have types: pandas and Polars frames, and columns of NumPy arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone.numerics.arrays import Columns, Ints, Matrix, floats, select
from loadstone.numerics.threads import own_threads
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import BLANK, MISSING, is_mostly_numbers, scan, text_of
from loadstone.tables.detect.columns import Header
from loadstone.tables.detect.glance import deserves_sifting
from loadstone.tables.detect.misfits import end_rows
from loadstone.tables.detect.roles import choose_roles, numbered_repeats
from loadstone.tables.detect.styles import EXACT_INTEGERS, SHIFT_ROWS, Style, shift_of, values_of
from loadstone.tables.formats.arrays import shifted
from loadstone.tables.grid import CellGrid
from loadstone.tables.reading.plan import (
    SAMPLE_ROWS,
    Chunk,
    Plan,
    doubtful_rows,
    fitted_shifts,
    is_data,
    no_rows,
    settle_styles,
)
from loadstone.tables.reading.sift import description, in_memory
from loadstone.tables.source import Batch, LabelColumn, MemorySource, Place, Reading, TableOptions

_PLAIN = Style()
_SIFTED_ROWS, _SIFTED_CELLS = 20_000, 200_000
"""A larger frame is sifted only if a glance at it finds a reason."""
_MOST_FAULTS = 1000
_FEW_ROWS = 20


class Frame(ABC):
    """What the rules need to know of a table with typed columns."""

    header: Header
    height: int
    index: Any = None
    positions: Ints | None = None
    """Where each row lies in the input, if the frame is a choice of its rows."""

    @abstractmethod
    def column(self, j: int) -> LabelColumn:
        """A column as it is."""

    @abstractmethod
    def vector(self, j: int) -> NDArray[Any]:
        """A typed column as an array of real numbers, with NaN for a missing cell."""

    def cells(self, j: int, rows: slice = slice(None)) -> list[Any]:
        """Some cells of a column as Python objects."""
        column = self.column(j)[rows]
        cells: list[Any] = column.tolist() if isinstance(column, np.ndarray) else column.to_list()
        return cells

    def rows(self, positions: Sequence[int]) -> list[Sequence[Any]]:
        """Some rows as Python objects."""
        columns = range(len(self.header.names))
        if len(positions) <= _FEW_ROWS:
            return [[self.cells(j, slice(i, i + 1))[0] for j in columns] for i in positions]
        picked = (self.column(j)[np.array(positions)] for j in columns)
        return list(zip(*(c.tolist() if isinstance(c, np.ndarray) else c.to_list() for c in picked), strict=True))

    def block(self, columns: Sequence[int]) -> Matrix:
        """Typed columns, without a copy where the library allows."""
        return Columns([self.vector(j) for j in columns])

    def large_integers(self, columns: Sequence[int]) -> dict[int, int]:
        """The shift of each typed column that needs one."""
        heads = ((j, [cell for cell in self.cells(j, slice(SHIFT_ROWS)) if cell is not None]) for j in columns)
        return {j: shift for j, head in heads if (shift := shift_of(head))}

    def grid(self, rows: slice = slice(None)) -> CellGrid:
        """The frame as a grid under its names."""
        names = ["" if j in self.header.unnamed else name for j, name in enumerate(self.header.names)]
        return CellGrid([names, *zip(*(self.cells(j, rows) for j in range(len(names))), strict=True)], presumed=".")


def _header(names: Sequence[Any], typed: Collection[int], coded: Collection[int] = ()) -> Header:
    texts = list(map(text_of, names))
    unnamed = {j for j, name in enumerate(texts) if vocabulary.is_no_name(name)}
    coded = {*coded, *(j for j in unnamed if texts[j].startswith("__") and j not in typed)}
    return Header([name or f"column {j + 1}" for j, name in enumerate(texts)], typed, unnamed, coded)


def vector_of(cells: Sequence[Any]) -> NDArray[Any]:
    """Cells as an array, in which neither a large integer nor a number beside text has been converted."""
    kinds = set(map(type, cells))
    if kinds <= {float, bool} or (kinds <= {int, float} and all(abs(cell) < EXACT_INTEGERS for cell in cells)):
        return np.array(cells)
    return np.fromiter(cells, dtype=object, count=len(cells))


class Vectors(Frame):
    """Named NumPy vectors of one length."""

    def __init__(self, names: Sequence[Any], vectors: Sequence[NDArray[Any]], coded: Collection[int] = ()) -> None:
        self.vectors, self.height = vectors, len(vectors[0]) if vectors else 0
        self.header = _header(names, {j for j, vector in enumerate(vectors) if vector.dtype.kind in "fiub"}, coded)

    @classmethod
    def of_cells(cls, names: Sequence[Any], columns: Sequence[Sequence[Any]], coded: Collection[int] = ()) -> Vectors:
        """The frame for columns of Python objects."""
        return cls(names, list(map(vector_of, columns)), coded)

    def column(self, j: int) -> LabelColumn:
        vector = self.vectors[j]
        return vector.astype("datetime64[us]") if vector.dtype.kind == "M" else vector

    def vector(self, j: int) -> NDArray[Any]:
        return self.vectors[j]


class PandasFrame(Frame):
    """A pandas frame. The levels of an index that means something come first, as label columns."""

    def __init__(self, frame: Any, indexed: bool | None = None) -> None:
        self.frame, self.height = frame, len(frame)
        self.index = index = frame.index
        if indexed is None:
            indexed = index.name is not None or index.dtype.kind not in "iu" or _holds_years(index)
        self.levels = index.nlevels if indexed else 0
        self.dtypes = frame.dtypes.tolist()
        names = frame.columns.tolist()
        typed = {j + self.levels for j, dtype in enumerate(self.dtypes) if dtype.kind in "fiub"}
        coded = [
            j + self.levels
            for j, dtype in enumerate(self.dtypes)
            if dtype.kind == "O" and getattr(dtype, "ordered", None) is False
        ]
        levels = _level_names(index.names, names) if indexed else []
        self.header = _header(levels + names, typed, [*range(self.levels), *coded])
        self.names, self.fetched = names, dict[int, LabelColumn]()
        self.whole = self.objects = None
        if len(typed) == len(names):
            self.whole = _one_array(frame, self.dtypes)
        if self.whole is None and self.height * len(names) <= 2000:
            self.objects = frame.to_numpy(dtype=object)  # pandas takes longer to hand over each column

    def record_labels(self, labels: Sequence[str], reading: Reading) -> None:
        """Note what a table of results needs to give the label columns back as they came."""
        names = self.header.names
        reading.levels = {name: level for level, name in enumerate(names[: self.levels]) if name in labels}
        reading.dtypes = {name: self.dtypes[j] for j, name in enumerate(names[self.levels :]) if name in labels}

    def _series(self, j: int) -> Any:
        if j < self.levels:
            return self.frame.index.get_level_values(j)
        at = j - self.levels
        return self.frame[self.names[at]] if self.frame.columns.is_unique else self.frame.iloc[:, at]

    def column(self, j: int) -> LabelColumn:
        held = self.objects if self.whole is None else self.whole
        if held is not None and j >= self.levels:
            return held[:, j - self.levels]
        if j not in self.fetched:
            self.fetched[j] = _objects(self._series(j))
        return self.fetched[j]

    def cells(self, j: int, rows: slice = slice(None)) -> list[Any]:
        viewed = j >= self.levels and j in self.header.typed and isinstance(self.dtypes[j - self.levels], np.dtype)
        if self.height <= SAMPLE_ROWS or viewed:
            return super().cells(j, rows)
        series = self._series(j)
        cells: list[Any] = (series if j < self.levels else series.iloc)[rows].tolist()
        return cells

    def vector(self, j: int) -> NDArray[Any]:
        if isinstance(dtype := self.dtypes[j - self.levels], np.dtype):
            return np.asarray(self.column(j), dtype=dtype)
        series = self._series(j)
        return np.asarray(series.to_numpy(np.float64, na_value=np.nan) if series.hasnans else series.to_numpy())

    def block(self, columns: Sequence[int]) -> Matrix:
        positions = [j - self.levels for j in columns]
        if self.whole is not None:
            return select(self.whole, positions)
        if self.objects is not None and all(isinstance(self.dtypes[j], np.dtype) for j in positions):
            return np.asarray(self.objects[:, positions], dtype=np.float64)
        if positions == list(range(first := positions[0], first + len(positions))):
            span = slice(first, first + len(positions))
            corner = self.frame.iloc[:2].iloc[:, span].iloc[:, 0].to_numpy()  # before pandas 3, this may be a copy
            viewed = np.may_share_memory(corner, self.vector(columns[0]))
            if viewed and (array := _one_array(self.frame.iloc[:, span], self.dtypes[span])) is not None:
                return array
        return super().block(columns)

    def large_integers(self, columns: Sequence[int]) -> dict[int, int]:
        return super().large_integers([j for j in columns if self.dtypes[j - self.levels].kind in "iu"])


def _level_names(levels: Sequence[Any], columns: Sequence[Any]) -> list[str]:
    """A name for each level of an index, which no other level and no column has."""
    taken, names = set(map(text_of, columns)), []
    for level in levels:
        name = stem = "index" if level is None else text_of(level)
        copy = 1
        while name in taken:
            copy += 1
            name = f"{stem} {copy}"
        taken.add(name)
        names.append(name)
    return names


def _one_array(frame: Any, dtypes: Sequence[Any]) -> NDArray[Any] | None:
    """A pandas frame of numbers as one array, if it is held as one or is small."""
    if len(set(dtypes)) != 1 or not isinstance(dtypes[0], np.dtype):
        return None
    if frame.size > 20_000:
        corner = frame.iloc[:2]
        if not np.may_share_memory(corner.to_numpy(), corner.iloc[:, 0].to_numpy()):
            return None
    return np.asarray(frame.to_numpy())


def _objects(series: Any) -> NDArray[Any]:
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind not in "mM"
    return np.asarray(series.to_numpy() if plain else series.to_numpy(dtype=object))


def _holds_years(index: Any) -> bool:
    return len(index) > 0 and 1800 <= index[0] <= 2200 and 1800 <= index[-1] <= 2200


class PolarsFrame(Frame):
    """A Polars frame."""

    def __init__(self, frame: Any) -> None:
        self.series, self.height = frame.get_columns(), frame.height
        self.dtypes = frame.dtypes
        kinds = [type(dtype).__name__ for dtype in self.dtypes]
        typed = {j for j, kind in enumerate(kinds) if kind.startswith(("Float", "Int", "UInt", "Decimal", "Boolean"))}
        self.header = _header(
            frame.columns, typed, [j for j, kind in enumerate(kinds) if kind in ("Categorical", "Enum")]
        )
        self.kinds = kinds

    def column(self, j: int) -> LabelColumn:
        return self.series[j]

    def cells(self, j: int, rows: slice = slice(None)) -> list[Any]:
        start, stop, step = rows.indices(self.height)  # Polars takes longer to work this out than to hand them over
        cells: list[Any] = self.series[j].slice(start, max(stop - start, 0)).to_list()[::step]
        return cells

    def vector(self, j: int) -> NDArray[Any]:
        series = self.series[j]
        if self.kinds[j] in ("Decimal", "Boolean", "Int128", "UInt128") or series.has_nulls():
            series = series.cast(float)
        return np.asarray(series.to_numpy())

    def large_integers(self, columns: Sequence[int]) -> dict[int, int]:
        return super().large_integers([j for j in columns if self.kinds[j].endswith(("Int64", "Int128"))])


def _unfit_rows(frame: Frame, options: TableOptions) -> set[int]:
    """The rows at the ends of a frame's head that its columns are not to be judged by, as in a file."""
    width, height = len(frame.header.names), min(frame.height, SAMPLE_ROWS)
    if len(frame.header.typed) == width or frame.header.bare or width > SAMPLE_ROWS:
        return set()
    numeric = [j for j in range(width) if j in frame.header.typed or is_mostly_numbers(frame.cells(j, slice(height)))]
    unfit: set[int] = set()
    for order in (range(height), reversed(range(height))):
        unfit.update(takewhile(lambda i: not is_data(frame.rows([i])[0], numeric, options), order))
    return unfit if len(unfit) < height else set()


def settle_frame(frame: Frame, options: TableOptions, reading: Reading) -> Plan:
    """The plan for a frame, or for all the frames that have the same columns."""
    if not frame.height:
        raise no_rows()
    unfit = _unfit_rows(frame, options)

    def sample(j: int) -> list[Any]:
        cells = frame.cells(j, slice(SAMPLE_ROWS))
        cells = [cell for i, cell in enumerate(cells) if i not in unfit] if unfit else cells
        if frame.height > SAMPLE_ROWS and all(scan(cell) in (BLANK, MISSING) for cell in cells):
            found = [cell for cell in frame.cells(j) if scan(cell) not in (BLANK, MISSING)][:SAMPLE_ROWS]
            return found + cells[len(found) :]
        return cells

    typed = frame.header.typed
    header = numbered_repeats(frame.header, options, reading)
    with own_threads(frame.height, len(header.names)):
        roles = choose_roles(header, sample, options, reading, lambda j, rows: frame.cells(j, slice(rows)))
    styles = dict.fromkeys(roles.numeric, _PLAIN)
    if written := [j for j in roles.numeric if j not in typed]:
        styles.update(zip(written, settle_styles(list(map(sample, written)), options, ".", reading), strict=True))
    shifts = frame.large_integers([j for j in roles.numeric if j in typed])
    styles.update({j: Style(shift=shift) for j, shift in shifts.items()})
    return Plan(header.names, roles, fitted_shifts(list(styles.values()), options), {})


def numbered(
    plan: Plan, start: int = 0, file: str | None = None, positions: Ints | None = None
) -> Callable[[int, int], Place]:
    """The places in a frame that follows `start` rows. Its names are row 0 of the grid."""
    places, numeric = CellGrid((), first=start + 1, file=file), plan.roles.numeric
    return lambda i, k: places.place(i if positions is None else int(positions[i]), numeric[k] if k >= 0 else None)


def frame_chunk(frame: Frame, plan: Plan, locate: Callable[[int, int], Place] | None = None) -> Chunk:
    """Apply a plan to a frame."""
    typed, numeric = frame.header.typed, plan.roles.numeric
    odd: set[int] = set()
    values: Matrix
    if not numeric:
        values = np.empty((frame.height, 0))
    elif all(j in typed for j in numeric) and not any(style.shift for style in plan.styles):
        values = frame.block(numeric)
    else:
        vectors = []
        for j, style in zip(numeric, plan.styles, strict=True):
            vector = frame.vector(j) if j in typed else None
            if vector is not None and style.shift and vector.dtype.kind in "iu" and vector.itemsize == 8:
                vector = shifted(vector, style.shift)
            elif vector is None or style.shift:
                vector, faults = values_of(frame.cells(j), style)
                odd.update(faults)
            vectors.append(vector)
        values = Columns(vectors)
    for j in plan.roles.vacant:
        odd.update(i for i, cell in enumerate(frame.cells(j)) if scan(cell) not in (BLANK, MISSING))
    labels = cache(lambda: [frame.column(j) for j in plan.roles.labels])
    rows = sorted({*sorted(odd)[:_MOST_FAULTS], *([] if frame.header.bare else _empty_rows(values))})
    batch = Batch(values, 0, labels, locate, frame.index, plan.naming)
    if plan.roles.carried:
        batch = replace(batch, carried=cache(lambda: list(map(frame.column, plan.roles.carried))))
    return Chunk(
        batch, dict(zip(rows, frame.rows(rows), strict=True)), lambda: list(map(frame.column, plan.roles.clues))
    )


def _empty_rows(values: Matrix) -> list[int]:
    """The rows without a number. In a large frame one column tells whether any other needs to be read."""
    m, n = values.shape
    if m * n <= _SIFTED_CELLS:
        return doubtful_rows(values)
    last = values.vectors[-1] if isinstance(values, Columns) else values[:, -1]
    if last.dtype.kind != "f":
        return []
    rows = np.flatnonzero(np.isnan(last)) if last.flags.contiguous else end_rows(m)
    found: list[int] = rows[doubtful_rows(floats(values, rows))].tolist()
    return found


def open_frame(frame: Frame, options: TableOptions, reading: Reading) -> MemorySource:
    """The source for a frame in memory."""
    frame.header = frame.header._replace(whole=True)
    plan = settle_frame(frame, options, reading)
    locate = numbered(plan, positions=frame.positions) if reading.files or frame.positions is not None else None
    chunk = frame_chunk(frame, plan, locate)
    values, named = chunk.batch.values, [*plan.roles.labels, *plan.roles.clues]
    small = frame.height <= _SIFTED_ROWS and frame.height * values.shape[1] <= _SIFTED_CELLS
    asked = not plan.roles.numeric or options.drop_row or options.keep_row or options.changes_numbers
    with own_threads(*values.shape):
        if small or asked or chunk.odd or deserves_sifting(values, lambda rows: [frame.cells(j, rows) for j in named]):
            return in_memory(chunk, plan, options, reading)
    return MemorySource(batch=chunk.batch, **description(plan, options, reading))
