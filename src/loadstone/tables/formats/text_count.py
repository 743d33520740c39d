"""Count a large text file's rows without parsing its numbers, so that a table past a limit is refused at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

import polars as pl

from loadstone.tables.formats.text import can_be_counted
from loadstone.tables.storage import File

_PIECE_BYTES = 8 << 20


def filled_rows(
    file: File,
    encoding: str,
    separator: str,
    rows: range,
    column: int,
    most: int,
    tests: Mapping[int, Callable[[str], bool]] = {},
) -> int:
    """At least so many of `rows` have a cell in `column`, and pass the `tests` of other columns.

    The count stops once it is past `most`, and where the text needs a more careful reader.
    """
    if not can_be_counted(encoding, separator):
        return 0
    used, found, seen = sorted({column, *tests}), 0, 0
    schema = {str(j): pl.String for j in range(used[-1] + 1)}
    with file.unpacked() as (stream, _), suppress(pl.exceptions.PolarsError):
        while found <= most and seen < rows.stop and (piece := stream.read(_PIECE_BYTES)):
            piece += stream.readline(_PIECE_BYTES)
            if b'"' in piece and piece.count(b'"') % 2:
                break
            frame = pl.read_csv(
                piece,
                columns=used,
                has_header=False,
                separator=separator,
                schema=schema,
                encoding="utf8-lossy",
                truncate_ragged_lines=True,
                extra_columns="ignore",
                missing_columns="insert",
            )
            chosen = frame[max(0, rows.start - seen) : rows.stop - seen]
            for j, test in tests.items():
                cells = chosen[str(j)]
                chosen = chosen.filter(cells.is_in(list(filter(test, cells.unique().drop_nulls()))))
            found, seen = found + chosen[str(column)].count(), seen + frame.height
    return found
