"""The labels of rows on their way out: with their own type where a format has it, and otherwise as text."""

from __future__ import annotations

import datetime
import numbers
from typing import Any

import numpy as np
import polars as pl

from loadstone.tables.detect.cells import BLANK, MISSING, scan, text_of
from loadstone.tables.detect.styles import EXACT_INTEGERS
from loadstone.tables.source import LabelColumn


def label_series(name: str, column: LabelColumn) -> pl.Series:
    """A label column as numbers, truth values, dates or text."""
    if isinstance(column, pl.Series):
        kept = column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean, pl.Date, pl.Datetime)
        if kept:
            return column.alias(name)
        if column.dtype in (pl.Categorical, pl.Enum):
            return column.cast(pl.String).alias(name)
        return _texts(name, column.to_list())
    if column.dtype.kind == "f":
        return _whole_if_possible(pl.Series(name, column, nan_to_null=True))
    if column.dtype.kind in "iubM":
        return pl.Series(name, column)
    return _of_objects(name, column.tolist())


def _whole_if_possible(series: pl.Series) -> pl.Series:
    """SPSS and workbooks keep every number as a float, and so does pandas where one is missing."""
    whole = ((series == series.round()) & (series.abs() <= 2 * EXACT_INTEGERS)).all()
    return series.cast(pl.Int64) if whole else series


def _of_objects(name: str, cells: list[Any]) -> pl.Series:
    if set(map(type, cells)) == {str}:
        return pl.Series(name, cells, pl.String)
    cells = [None if not isinstance(cell, str) and scan(cell) in (BLANK, MISSING) else cell for cell in cells]
    present = [cell for cell in cells if cell is not None]
    kinds = set(map(type, present))
    if kinds in ({bool}, {datetime.date}):
        return pl.Series(name, cells)
    if kinds and all(issubclass(kind, datetime.datetime) for kind in kinds):
        if len({str(cell.tzinfo) for cell in present}) == 1:
            return pl.Series(name, cells)
    elif kinds and np.timedelta64 not in kinds and all(issubclass(kind, numbers.Integral) for kind in kinds):
        if all(abs(int(cell)) < 2**63 for cell in present):
            return pl.Series(name, [None if cell is None else int(cell) for cell in cells], pl.Int64)
    elif kinds == {float}:
        return _whole_if_possible(pl.Series(name, cells, pl.Float64))
    return _texts(name, cells)


def _texts(name: str, cells: list[Any]) -> pl.Series:
    return pl.Series(name, [c if c is None or isinstance(c, str) else text_of(c) for c in cells], pl.String)


def as_text(labels: pl.Series) -> pl.Series:
    """Labels as people write them: 1001 and not 1001.0, and a date without its midnight."""
    if labels.dtype.is_float() or labels.dtype == pl.Datetime:
        return _texts(labels.name, labels.to_list())
    return labels.cast(pl.String)


def as_numbers(labels: pl.Series) -> pl.Series:
    """Labels from a text file, as whole numbers if they would be written the same again. So 007 stays text."""
    if labels.dtype != pl.String:
        return labels
    texts = labels.replace("", None)
    whole = texts.cast(pl.Int64, strict=False)
    return whole if texts.count() and whole.cast(pl.String).equals(texts) else labels


def as_pandas(labels: pl.Series) -> Any:
    """The values of a series for pandas, without PyArrow. Whole numbers with a gap keep their digits."""
    import pandas as pd

    if labels.dtype.is_integer() and labels.has_nulls():
        return pd.array(labels.to_list())
    if labels.dtype == pl.Date or getattr(labels.dtype, "time_zone", None):
        return pd.Series(labels.to_list()).array
    return labels.to_numpy()
