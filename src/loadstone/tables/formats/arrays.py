"""Arrays of numbers, which have neither labels nor rows to set aside. Nothing here reads or copies their cells."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone.errors import DataError
from loadstone.locale import Flag, joined, say
from loadstone.numerics.arrays import Columns, Floats, Matrix, floats, select
from loadstone.tables.detect.roles import check_distinct, model_positions
from loadstone.tables.detect.styles import EXACT_INTEGERS, SHIFT_ROWS, shift_of
from loadstone.tables.names import resolve
from loadstone.tables.reading.plan import no_rows, vectors_of
from loadstone.tables.source import Batch, MemorySource, TableOptions

_NO_OPTIONS = TableOptions()


@lru_cache(maxsize=16)
def default_names(width: int) -> tuple[str, ...]:
    """x1, x2 and so on."""
    return tuple([f"x{j}" for j in range(1, width + 1)])


def shifts_of(values: Matrix) -> list[int]:
    """The shift of each column of a table of integers."""
    return [shift_of(vector[:SHIFT_ROWS].tolist()) for vector in vectors_of(values)]


def shifted(vector: NDArray[Any], shift: int) -> Floats:
    """64-bit integers less `shift`. They are taken in halves, so that nothing overflows."""
    high = (vector >> 32).astype(np.float64) - (shift >> 32)
    low = (vector & 0xFFFFFFFF).astype(np.float64) - (shift & 0xFFFFFFFF)
    values: Floats = high * 2.0**32 + low
    return values


def less_shifts(values: Matrix, shifts: Sequence[int]) -> Matrix:
    """A table of integers less the shift of each column. Only the columns that have one are copied."""
    if not any(shifts):
        return values
    return Columns([shifted(v, by) if by else v for v, by in zip(vectors_of(values), shifts, strict=True)])


def check_shape(shape: Sequence[Any]) -> None:
    """Refuse what is not rows by columns."""
    if len(shape) != 2:
        text = say("A table has rows and columns, but this array has the shape {shape}.", shape=str(tuple(shape)))
        raise DataError("not-a-table", text)
    if shape[0] == 0:
        raise no_rows()
    if shape[1] == 0:
        raise DataError("no-criteria", say("The table has no columns."))


def names_for(width: int, options: TableOptions) -> tuple[str, ...]:
    """The names of a bare array's columns."""
    given, defaults = options.names, default_names(width)
    if not given and options.applying:
        for wanted in () if options.categorical else (options.criteria + options.extras, options.criteria):
            if len(wanted) == width:
                return wanted
        if not {*options.criteria, *options.categorical} <= set(defaults):
            text = say(
                "The model needs {needed:,} columns, but the array has {width:,}. Give them in the model's order, or "
                "give a table with names.",
                needed=len(options.criteria),
                width=width,
            )
            raise DataError("missing-columns", text)
    elif not given and len(options.criteria) == width and not set(options.criteria) <= set(defaults):
        given = options.criteria
    if given and len(given) != width:
        text = say("There are {n:,} names for {width:,} columns. Give one for each.", n=len(given), width=width)
        raise DataError("wrong-names", text)
    check_distinct(given)
    return tuple(given) or defaults


def array_columns(names: tuple[str, ...], options: TableOptions) -> list[int]:
    """The positions of a bare array's criteria, then of its extras."""
    position = {name: j for j, name in enumerate(names)}
    extras = [
        position[name] for name in resolve(options.extras, names, joined([Flag("response"), Flag("row_weights")], ", "))
    ]
    if options.applying:
        return model_positions(options.criteria, names) + extras
    unwanted = {*extras, *(position[name] for name in resolve(options.exclude, names, Flag("exclude")))}
    chosen = names if options.criteria == names else resolve(options.criteria, names, Flag("criteria")) or names
    criteria = [position[name] for name in chosen if position[name] not in unwanted]
    if criteria or options.categorical:
        return criteria + extras
    raise DataError("no-criteria", say("No column is left to analyse. Check {--criteria} and {--exclude}."))


def open_array(array: NDArray[Any], options: TableOptions) -> MemorySource:
    """The source for a two-dimensional array of real numbers."""
    names = default_names(array.shape[1])
    values: Matrix = array
    if options != _NO_OPTIONS:
        names = names_for(len(names), options)
        if options.criteria or options.exclude or options.extras:
            columns = array_columns(names, options)
            values, names = select(array, columns), tuple([names[j] for j in columns])
    shift = np.zeros(len(names))
    wide = array.dtype.kind in "iu" and array.itemsize == 8
    if wide and (options.shifts or np.abs(floats(values, slice(1))).max() > EXACT_INTEGERS):
        shifts = [*options.shifts, *shifts_of(values)[len(options.shifts) :]]
        values, shift = less_shifts(values, shifts), np.array(shifts, dtype=np.float64)
    return MemorySource(columns=names, shift=shift, batch=Batch(values))
