"""Array types, and a table held as separate columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
EPSILON = float(np.finfo(np.float64).eps)
_BUFFERED_CELLS = 256
"""NumPy copies rows that are shorter than its buffer before it broadcasts over them, which takes half as long again."""


class Columns:
    """Numeric vectors of one length, read a few rows at a time so that the table is never copied whole."""

    def __init__(self, vectors: Sequence[NDArray[Any]]) -> None:
        self.vectors = tuple(vectors)
        self.shape = (len(self.vectors[0]), len(self.vectors))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | Ints) -> Floats:
        return self.gather(rows)

    def gather(self, rows: slice | Ints, buffer: Floats | None = None) -> Floats:
        """Some rows in column-major order, at the start of a flat `buffer` if there is one."""
        pieces = [vector[rows] for vector in self.vectors]
        size = len(pieces) * len(pieces[0])
        out = np.empty(size) if buffer is None else buffer[:size]
        return np.concatenate(pieces, out=out).reshape(len(pieces), -1).T


Matrix = NDArray[Any] | Columns
"""Rows by columns, of any real type and layout. ``matrix[rows]`` is an array."""


@contextmanager
def in_bulk() -> Iterator[None]:
    """For a thread's arithmetic on long rows. Bad cells are left to show in the results."""
    with np.errstate(all="ignore"):  # which also restores the buffer's size
        np.setbufsize(_BUFFERED_CELLS)
        yield


def floats(matrix: Matrix, rows: slice | Ints = slice(None)) -> Floats:
    """Some rows as float64. This may be a view of the user's data: never write to it."""
    return np.asarray(matrix[rows], dtype=np.float64)


def take_rows(values: Floats, rows: Ints) -> Floats:
    """A copy of some rows, gathered in the order in which the array lies in memory."""
    return values.T.take(rows, axis=1).T if values.flags.f_contiguous else values[rows]


def select(matrix: Matrix, columns: Sequence[int]) -> Matrix:
    """Some columns, without a copy of a tall table."""
    first = columns[0]
    if isinstance(matrix, Columns):
        return Columns([matrix.vectors[j] for j in columns])
    if list(columns) == list(range(first, first + len(columns))):
        return matrix[:, first : first + len(columns)]
    if len(matrix) <= len(columns):
        return matrix[:, columns]
    return Columns([matrix[:, j] for j in columns])


def ratio(top: Any, bottom: Any, otherwise: float = 0.0) -> Floats:
    """``top / bottom``, with `otherwise` where the divisor is zero."""
    if np.count_nonzero(bottom) == np.size(bottom):
        quotient: Floats = np.divide(top, bottom)
        return quotient
    out = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=out, where=bottom != 0)
    return out


def outer(left: Floats, right: Floats) -> Floats:
    """The outer product of the last axes, for one pair of vectors or a stack of them."""
    return left[..., :, None] * right[..., None, :]


def diagonal(matrix: Floats) -> Floats:
    """The diagonal of one matrix or of each in a stack."""
    return matrix.diagonal(axis1=-2, axis2=-1)
