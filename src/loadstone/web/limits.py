"""How much the page takes on. The command has none of these limits."""

from __future__ import annotations

import zipfile
from io import BytesIO

from loadstone.errors import DataError, OptionError
from loadstone.locale import Words, say
from loadstone.tables import Upload
from loadstone.tables.storage import File, damaged
from loadstone.web.choices import Draft

MEGABYTE = 1_000_000
UPLOAD_BYTES = 20 * MEGABYTE
UNPACKED_BYTES = 100 * MEGABYTE
CHANGE_BYTES = MEGABYTE
COLUMNS = 1_000
CELLS = 5_000_000
DRAWS = 10_000
TABLES_PER_BROWSER = 8
TABLES = 24
MARKS = 2_000
"""Corrected cells, described columns, component names and marked rows, of one table together."""
TEXT_LENGTH = 1_000


def stated() -> Words:
    """The limits, as the start page gives them."""
    return say(
        "The page takes files of up to {size} MB and {columns:,} columns, and makes up to {draws:,} draws. It holds "
        "up to {tables} tables until Loadstone is closed. To keep your work longer, download its recipe.",
        size=UPLOAD_BYTES // MEGABYTE,
        columns=COLUMNS,
        draws=DRAWS,
        tables=TABLES_PER_BROWSER,
    )


def too_large() -> DataError:
    """The refusal of a file beyond `UPLOAD_BYTES`."""
    text = say(
        "The page takes files of up to {size} MB, and this one is larger. Keep only the sheet that you need, or use "
        "the loadstone command, which has no such limit.",
        size=UPLOAD_BYTES // MEGABYTE,
    )
    return DataError("upload-too-large", text)


def check_upload(upload: Upload) -> None:
    """Refuse a file that is too large as it is, or once gzip and a workbook's zip are undone."""
    if len(upload.content) > UPLOAD_BYTES:
        raise too_large()
    content = File(upload.name, upload.content).read(UNPACKED_BYTES + 1)
    size = len(content)
    if size <= UNPACKED_BYTES and content.startswith(b"PK\x03\x04"):
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(BytesIO(content)).infolist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise damaged(upload.name) from error
    if size > UNPACKED_BYTES:
        text = say(
            "This file unpacks to more than {size} MB, which is the page's limit. Keep only the sheet that you need, "
            "or use the loadstone command, which has no such limit.",
            size=UNPACKED_BYTES // MEGABYTE,
        )
        raise DataError("upload-too-large", text)


def check_text(upload: Upload, separator: str) -> None:
    """Refuse a long text by its separators, before its cells are parsed. Spaces may only pad, so they do not count."""
    if separator != " ":
        check_shape(File(upload.name, upload.content).read().count(separator.encode()), 1)


def check_choices(choices: Draft) -> None:
    """Refuse too many draws or marks."""
    if (choices.recipe.draws or 0) > DRAWS:
        text = say("The page makes up to {n:,} draws. The loadstone command makes more.", n=DRAWS)
        raise OptionError("too-many-draws", text)
    if _marks(choices) > MARKS or len(choices.sheets) > MARKS:
        text = say("The page holds up to {n:,} changes to a table. Make these in the file itself.", n=MARKS)
        raise OptionError("too-many-changes", text)


def _marks(choices: Draft) -> int:
    lists = (own for key, own in choices.recipe.chosen.items() if isinstance(own, tuple) and key != "criteria")
    waiting = filter(None, (choices.turned, *choices.sheets.values()))
    return sum(map(len, lists)) + len(choices.columns) + len(choices.names) + sum(map(_marks, waiting))


def check_shape(rows: int, columns: int, analysed: int | None = None) -> None:
    """Refuse a table with too many cells or columns. Of a transposed one, the `analysed` columns count."""
    if (analysed or columns) > COLUMNS or rows * columns > CELLS:
        text = say(
            "The page takes up to {columns:,} columns and {cells:,} cells, and this table has more. The loadstone "
            "command has no such limit.",
            columns=COLUMNS,
            cells=CELLS,
        )
        raise DataError("table-too-large", text)
