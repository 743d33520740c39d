"""The one type that every input becomes: a labelled source of batches of rows."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

import numpy as np

from loadstone.errors import Cell
from loadstone.findings import Finding
from loadstone.locale import Words
from loadstone.numerics.arrays import Columns, Floats, Ints, Matrix
from loadstone.numerics.threads import spans
from loadstone.tables.detect.cells import texts_of

if TYPE_CHECKING:
    from loadstone.tables.corrections import Correction
    from loadstone.tables.storage import File

T = TypeVar("T")

PIECE_CELLS = 1_000_000
CACHED_CELLS = 250_000
"""For work that goes over its rows many times, which should then stay in the processor's cache."""

LabelColumn = Any
"""A NumPy array or a Polars series. Both take an array of positions as an index."""


class TableOptions(NamedTuple):
    """How to get from an input to a table. Lists of names are as the user typed them: see `names.resolve`."""

    label: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    supplementary: tuple[str, ...] = ()
    """The columns of these two are carried beside the numbers, with their cells as they are."""
    sheet: str | None = None
    range: str | None = None
    correct: tuple[Correction, ...] = ()
    transpose: bool = False
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Columns, each with the values of the rows to use."""
    names_from: str | None = None
    values_from: str | None = None
    levels: tuple[str, ...] = ()
    missing_values: tuple[str, ...] = ()
    zeros: tuple[str, ...] = ()
    unsigned: tuple[str, ...] = ()
    hidden: str | None = None
    drop_row: tuple[str, ...] = ()
    keep_row: tuple[str, ...] = ()
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None
    matrix: bool = False
    """The input is a correlation or covariance matrix. The cells of an omitted triangle arrive as NaN."""
    names: tuple[str, ...] = ()
    """Names for the columns of a bare array."""
    extras: tuple[str, ...] = ()
    """Numeric columns that are no criteria, such as the response. They follow the criteria, in this order."""
    meant: tuple[str, ...] = ()
    """Columns that other options treat as criteria, such as the costs. None of them is taken for a key or a result."""
    period: str | None = None
    """A column that is read as a label whatever it holds, and becomes the last label column.

    With `applying`, the table may lack it.
    """
    by: str | None = None
    """Another such column, which comes just before the period."""
    usual_labels: tuple[str, ...] = ()
    """The label columns of a fitted model. They serve as `label` if that is not given and the table has them all."""
    applying: bool = False
    """`criteria` are the exact names that a fitted model needs, in its order. One row is enough."""
    shifts: tuple[int, ...] = ()
    """What a fitted model took from each criterion. New rows keep their digits only if the same is taken from them."""
    scheduler: str | None = None

    @property
    def changes_numbers(self) -> bool:
        """Whether even a cell that holds a plain number may be read as something else."""
        return bool(self.missing_values or self.unsigned)

    @property
    def beside(self) -> tuple[str, ...]:
        """The columns that are read for their values, beside the numeric criteria."""
        return (*self.extras, *self.categorical, *self.supplementary)


class Variable(NamedTuple):
    """A categorical column. Its dummies are a source's columns from `start` on, and `rows` counts each category."""

    name: str
    labels: tuple[str, ...]
    start: int
    rows: tuple[int, ...] = ()

    @property
    def dummies(self) -> list[str]:
        return [f"{self.name}: {label}" for label in self.labels]

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.labels))


def undummied(criteria: Sequence[str], variables: Sequence[Variable]) -> tuple[str, ...]:
    """Criteria by the table's own columns. Dummies come last among them."""
    return (*criteria[: variables[0].start], *(own.name for own in variables)) if variables else tuple(criteria)


class Place(NamedTuple):
    """Where a cell lies in the user's input."""

    words: Words
    cell: Cell | None = None


def label_texts(column: LabelColumn) -> list[str]:
    """The cells of a label column as text."""
    return texts_of(column.tolist() if isinstance(column, np.ndarray) else column.to_list())


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a table.

    Attributes
    ----------
    values
        Rows by `Source.columns`, less `Source.shift`. A missing cell is NaN; an infinite one stays infinite.
    start
        How many rows of the table come before these.
    labels
        Gives one column for each of `Source.label_names`. It is called only when names are needed.
    locate
        Gives the place of ``values[row, column]`` in a file, such as "line 12" or "cell C7". Column −1 stands for
        the whole row.
    index
        What the caller's own table calls these rows: a pandas index, or positions from 0. A file has none.
    carried
        Gives one column for each of `Source.carried`.
    naming
        Which of the labels make up a row's name, if not all of them do.
    """

    values: Matrix
    start: int = 0
    labels: Callable[[], Sequence[LabelColumn]] = tuple
    locate: Callable[[int, int], Place] | None = None
    index: Any = None
    naming: Sequence[int] = ()
    carried: Callable[[], Sequence[LabelColumn]] = tuple

    def __reduce__(self) -> tuple[Any, ...]:
        """So that a result on a table in memory can be pickled."""
        labels, carried = (functools.partial(tuple, columns()) for columns in (self.labels, self.carried))
        return Batch, (self.values, self.start, labels, None, self.index, self.naming, carried)

    def with_values(self, values: Matrix) -> Batch:
        """The same rows with other numbers, in a third of the time that `replace` takes."""
        return Batch(values, self.start, self.labels, self.locate, self.index, self.naming, self.carried)

    def take(self, rows: slice | Ints) -> Batch:
        """Some rows with all that belongs to them, under the same `start`. A slice copies nothing."""
        values, labels, locate, carried = self.values, self.labels, self.locate, self.carried
        kept = range(len(values))[rows] if isinstance(rows, slice) else rows
        return Batch(
            Columns([vector[rows] for vector in values.vectors]) if isinstance(values, Columns) else values[rows],
            self.start,
            functools.cache(lambda: [column[rows] for column in labels()]),
            locate and (lambda row, column: locate(int(kept[row]), column)),
            None if self.index is None else self.index[rows],
            self.naming,
            functools.cache(lambda: [column[rows] for column in carried()]),
        )

    def names(self, rows: Ints) -> list[str]:
        """What some rows are called: their labels joined, or else their number, counted from 1."""
        labels = self.labels()
        cells = [label_texts(labels[k][rows]) for k in self.naming or range(len(labels))]
        names = [" ".join(filter(None, parts)) for parts in zip(*cells, strict=True)] if cells else [""] * len(rows)
        return [name or str(self.start + row + 1) for name, row in zip(names, rows.tolist(), strict=True)]


def piece_spans(batch: Batch, cells: int = PIECE_CELLS) -> list[slice]:
    """Runs of a batch's rows that are small enough to copy."""
    return spans(len(batch.values), cells // batch.values.shape[1])


@dataclass
class Outline:
    """How far the reading of a grid got, for a preview. It is filled in step by step, so it outlasts an error.

    Attributes
    ----------
    rows, columns
        The role of each row that is no data, and the name and role of each column, after any transposing.
    turned
        For a transposed grid, the saved row that each of its columns was.
    fetch
        For a streamed file, whose `grid` is only the head, gives later rows.
    """

    grid: Sequence[Sequence[Any]] = ()
    sheets: Sequence[str] = ()
    sheet: str | None = None
    rows: dict[int, str] = field(default_factory=dict)
    columns: Sequence[tuple[str, str]] = ()
    turned: Sequence[int] | None = None
    fetch: Callable[[set[int]], dict[int, Sequence[Any]]] | None = None

    def mark(self, cells: Sequence[Cell | None], role: str) -> None:
        """Give a role to the rows in which some cells lie."""
        self.rows.update({cell.row if self.turned is None else cell.column: role for cell in cells if cell})


@dataclass
class Reading:
    """What was read and what was left out. For a streamed file it is complete after the first full pass.

    Attributes
    ----------
    name
        The file's name without its folder, or None for a table in memory.
    paths
        The files that were read, which no output may overwrite.
    details
        Short phrases on how it was read, such as 'sheet "Data"' or "decimal comma".
    left_out
        A phrase for each kind of row or column that was set aside, with the reason.
    findings
        Doubts about the reading. A healthy table has none.
    settled
        The options that the reader worked out for itself, such as the separator, which a recipe then fixes.
    unused
        The names of the columns that neither name the rows nor are analysed.
    dashed
        Whether some cells hold a dash and count as missing.
    levels, dtypes
        For a pandas or Dask frame: the level of its index that a label is, and the type of each other label.
    """

    name: str | None = None
    paths: tuple[Path, ...] = ()
    details: list[Words] = field(default_factory=list)
    left_out: list[Words] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    settled: dict[str, Any] = field(default_factory=dict)
    unused: Sequence[str] = ()
    dashed: bool = False
    levels: Mapping[str, int] = field(default_factory=dict)
    dtypes: Mapping[str, Any] = field(default_factory=dict, repr=False)
    files: Sequence[File] = field(default=(), repr=False)
    outline: Outline | None = field(default=None, repr=False)


@dataclass(kw_only=True)
class Source(ABC):
    """A table that can be read any number of times.

    Attributes
    ----------
    columns
        The criteria, then `TableOptions.extras`.
    shift
        What was taken from each column before it became float64. It is 0 but for integers beyond 2⁵².
    directions
        +1 for a benefit and −1 for a cost, where the input declares them. A streamed file may do so in its last
        row, so they are complete after the first full pass.
    weights, titles
        The criteria's own weights and their longer names, where the input gives them.
    carried
        The columns that travel beside the numbers. Once the `variables` among them have become dummies, they are the
        supplementary ones, as numbers. Those of a column in `categories` are places among its labels.
    """

    columns: tuple[str, ...]
    shift: Floats
    label_names: tuple[str, ...] = ()
    directions: Mapping[str, int] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)
    carried: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    kind: Literal["memory", "stream", "cluster"] = "stream"

    @property
    def shared(self) -> dict[str, Any]:
        """The fields that another source of the same table takes over."""
        return dict(zip(_SHARED, _shared_values(self), strict=True))

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The rows in order, in batches that are never empty and stay valid after the next is read."""

    def count_rows(self, most: int) -> int:
        """The number of rows, or the first count beyond `most`."""
        rows = 0
        for batch in self.batches():
            if (rows := rows + len(batch.values)) > most:
                break
        return rows

    def is_longer(self, most: int) -> bool:
        """Whether it surely has more than `most` rows, as far as that can be told without a pass."""
        return False

    def reduce(self, work: Callable[[Batch], T], merge: Callable[[T, T], T], positions: bool = False) -> T:
        """Apply `work` to every batch, and merge neighbouring results in order.

        On a cluster both run on the workers, and `Batch.start` counts from the top of the whole table only when
        `positions` is set, since that takes a pass of its own.
        """
        return functools.reduce(merge, map(work, self.batches()))

    def changed(self, change: Callable[[Batch], Batch], **own: Any) -> Source:
        """The same rows, with each batch changed and with some fields of its `own`."""
        return _Changed(inner=self, change=change, **{**self.shared, **own})


@dataclass(kw_only=True)
class _Changed(Source):
    inner: Source
    change: Callable[[Batch], Batch]

    def batches(self) -> Iterator[Batch]:
        return map(self.change, self.inner.batches())

    def is_longer(self, most: int) -> bool:
        return self.inner.is_longer(most)


_SHARED = tuple(own.name for own in fields(Source) if own.name != "kind")
_shared_values = attrgetter(*_SHARED)


@dataclass(kw_only=True)
class MemorySource(Source):
    """A table in memory: one batch."""

    batch: Batch
    kind: Literal["memory", "stream", "cluster"] = "memory"

    def batches(self) -> Iterator[Batch]:
        yield self.batch

    def changed(self, change: Callable[[Batch], Batch], **own: Any) -> Source:
        batch = change(self.batch)
        batch = replace(batch, carried=functools.partial(tuple, batch.carried()))  # before the caller can alter them
        return MemorySource(batch=batch, **{**self.shared, **own})
