"""Hand each file to the reader of its format, which its first bytes tell whatever its name."""

from __future__ import annotations

import os
import re
from typing import Any

from loadstone.errors import DataError, UnknownNameError
from loadstone.findings import note
from loadstone.locale import say
from loadstone.tables.corrections import Corrections, in_words, needs_one_file
from loadstone.tables.formats.delimited import open_text
from loadstone.tables.source import Reading, Source, TableOptions
from loadstone.tables.storage import File, Upload, damaged, locate_files, several_formats

_FORMATS = re.compile(
    rb"(?P<parquet>PAR1[\x00-\x1f])|(?P<workbook>PK\x03\x04|\xd0\xcf\x11\xe0)|(?P<spss>\$FL[23])"
    rb"|(?P<stata><stata_dta>|[\x66-\x73][\x01\x02]\x01[^\n])|(?P<early_excel>\x09[\x00\x02\x04][\x04\x06]\x00)"
)


def _format_of(magic: bytes) -> str | None:
    return found.lastgroup if (found := _FORMATS.match(magic)) else "text"


def open_file(data: str | os.PathLike[Any] | Upload, options: TableOptions, reading: Reading) -> Source:
    """The source for a path, a folder, a pattern, standard input or an upload."""
    files = locate_files(data, reading)
    files = [file for file in files if file.size] or files
    if not options.correct:
        return _open_files(files, options, reading)
    if len(files) > 1 or options.scheduler:
        raise needs_one_file()
    files[0].edits = Corrections(options.correct)
    source = _open_files(files, options, reading)
    reading.settled["correct"] = made = files[0].edits.made(whole=source.kind == "memory")
    reading.findings.append(note("corrected-cells", in_words(made)))
    return source


def _open_files(files: list[File], options: TableOptions, reading: Reading) -> Source:
    file = files[0]
    magic = file.read(16)
    if not magic:
        raise DataError("empty-file", say('"{name}" is empty. Save or export the table again.', name=file.name))
    kind = _format_of(magic)
    if kind == "early_excel":
        text = say(
            '"{name}" has the format of Excel 4 or earlier. Open it in LibreOffice and save it as xlsx.', name=file.name
        )
        raise DataError("not-a-table", text)
    for other in files[1:]:
        if _format_of(other.read(16)) != kind:
            raise several_formats(str(reading.name), [file.name, other.name])
    if options.sheet is not None and kind != "workbook":
        why = say('"{name}" is no workbook. Leave out {--sheet}, or delete it from the recipe.', name=file.name)
        raise UnknownNameError("unknown-sheet", why)
    if options.scheduler and (kind not in ("text", "parquet") or not reading.paths):
        raise DataError("needs-rows", say("{--scheduler} takes Parquet or CSV files that the workers can reach."))
    if kind == "text":
        if file.name.lower().endswith((".parquet", ".sav", ".dta", ".xlsx", ".ods")) and len(magic) < 16:
            raise damaged(file.name)
        return open_text(files, options, reading)
    if kind == "parquet":
        from loadstone.tables.formats.parquet import open_parquet

        return open_parquet(files, options, reading)
    if kind == "workbook":
        from loadstone.tables.formats.workbook import open_workbook, open_workbooks

        return open_workbook(file, options, reading) if len(files) == 1 else open_workbooks(files, options, reading)
    if len(files) > 1:
        raise DataError("several-files", say("SPSS and Stata files cannot be read together. Name one file."))
    from loadstone.tables.formats.spss_stata import open_statistical

    return open_statistical(file, kind == "spss", options, reading)
