"""Delimited text becomes a grid."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import IO, Any

from loadstone.errors import DataError, OptionError
from loadstone.findings import note
from loadstone.locale import Words, say
from loadstone.tables.detect.cells import TypedNumber, scan
from loadstone.tables.grid import CellGrid
from loadstone.tables.source import Reading

ENCODINGS = ("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp1254", "gb18030", "cp932", "cp949")
SEPARATORS = ("\t", ";", "|", ",", " ")
LONGEST_LINE = 16 << 20
_EXPANSE_LETTERS = 1000
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|"}
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


def checked_encoding(given: str) -> str:
    """Python's name for an encoding that the user named."""
    try:
        b"0000".decode(given, errors="ignore")
    except (LookupError, ValueError) as error:
        text = say('{--encoding} names "{name}", which is no encoding. Try {names}.', name=given, names=ENCODINGS)
        raise OptionError("unknown-encoding", text, "encoding", ENCODINGS) from error
    return codecs.lookup(given).name


def encoding_of(head: bytes, given: str | None, reading: Reading) -> str:
    """The codec for a file that starts with `head`."""
    if given:
        return checked_encoding(given)
    import chardet

    known = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be")
    found = chardet.detect(head, include_encodings=known, max_bytes=len(head) + 1)["encoding"]
    if found is None:
        raise not_a_table()
    name = codecs.lookup(found).name.replace("ascii", "utf-8")
    reading.settled["encoding"] = name
    if not name.startswith("utf"):
        text = say(
            "The text was read as {name}. If letters look wrong, name the encoding with {--encoding}.", name=found
        )
        reading.findings.append(note("encoding", text))
    return name


def can_be_counted(encoding: str, separator: str) -> bool:
    """Whether single bytes mark the cells and the lines, so that counting them needs no decoding."""
    return separator in ",;\t" and not encoding.startswith(("utf-16", "utf-32"))


def not_a_table() -> DataError:
    """The error for a file in no format that can be read."""
    text = say(
        "The file is not a table that Loadstone can read. Save it as CSV, xlsx, xls, ods, Parquet, sav or dta. If it "
        "is text, name its encoding with {--encoding}."
    )
    return DataError("unknown-format", text, "encoding", ENCODINGS)


def undecodable(encoding: str, line: int) -> DataError:
    """The error for bytes that are no text in the encoding."""
    text = say(
        "The text near line {line} is not valid {encoding}. Name the file's encoding with {--encoding}, for example "
        "cp1254 for Turkish, cp1250 for Bosnian or cp1251 for Russian.",
        line=str(line),
        encoding=encoding,
    )
    return DataError("bad-encoding", text, "encoding", ENCODINGS)


def decode(content: bytes, encoding: str, whole: bool = True, line: int = 1) -> str:
    """Bytes as text. Unless they are `whole`, they may end in the middle of a character."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(content, whole).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(encoding, line + content.count(b"\n", 0, getattr(error, "start", 0))) from error


def _reader(text: str | IO[str], separator: str) -> Any:
    if csv.field_size_limit() < LONGEST_LINE:
        csv.field_size_limit(LONGEST_LINE)
    lines = io.StringIO(text, newline=None) if isinstance(text, str) else text
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def separator_of(text: str, given: str | None, reading: Reading) -> str:
    """The separator that was given or declared, or else the likeliest."""
    if re.match(r"\s*(<[?!a-zA-Z][^\n]*>|\{\s*\"|\[\s*[{\[]|\{\\rtf|%PDF)", text[:2000]):
        raise not_a_table()
    if given:
        separator = _SEPARATOR_NAMES.get(given.lower(), given)
        if len(separator) != 1 or separator in '"\r\n':
            words = say('{--separator} takes one character, or "tab" or "space", not "{given}".', given=given)
            raise OptionError("bad-separator", words, "separator", SEPARATORS)
    elif (declared := _DECLARED.match(text)) and declared[1] not in '"\r':
        separator = declared[1]
    else:
        separator = _likeliest(text[: max(100_000, min(4 * text.find("\n"), 2_000_000))])
    names: dict[str, Words] = {
        "\t": say("separated by tabs"),
        ";": say("separated by semicolons"),
        " ": say("separated by spaces"),
    }
    reading.settled["separator"] = separator
    if separator != ",":
        reading.details.append(names.get(separator) or say('separated by "{separator}"', separator=separator))
    return separator


def _likeliest(sample: str) -> str:
    """The separator that leaves most digits in cells that are numbers. Spaces also part words, and count less."""

    @cache
    def head(candidate: str) -> list[list[str]]:
        return list(islice(_reader(sample, candidate), 60))

    def is_steady(candidate: str) -> bool:
        """Whether it gives every whole line as many cells as the first, and more than two."""
        widths = [len(row) for row in head(candidate)[:-1] if row]
        return len(widths) > 2 and min(widths) == max(widths) > 2

    def score(candidate: str) -> tuple[float, bool]:
        rows = head(candidate)
        split = [row for row in rows if len(row) > 1]
        numbers = "".join(cell for row in split for cell in row[:200] if isinstance(scan(cell), TypedNumber))
        digits = sum(map(str.isdigit, numbers))
        cut = any('","' in cell or '";"' in cell for row in rows for cell in row)  # through quoted cells
        if (cut or candidate == " ") and not is_steady(candidate) and any(map(is_steady, present)):
            return -1, False
        if candidate == " ":
            return (-1 if cut else digits * 0.45), False
        return digits, 2 * len(split) > len(rows)

    present = [candidate for candidate in SEPARATORS if candidate in sample] or [","]
    return max(present, key=score) if len(present) > 1 else present[0]


def too_long(line: int) -> DataError:
    """The error for a line beyond the stated limit."""
    text = say(
        "Line {line} is longer than the limit of {most} MB. Check the file's line ends and quotation marks.",
        line=str(line),
        most=LONGEST_LINE >> 20,
    )
    return DataError("long-line", text)


def text_rows(stream: IO[bytes], encoding: str, separator: str) -> Iterator[tuple[list[str], int]]:
    """The rows of a file of any size, each with the line that follows it."""
    text = io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding)
    reader = _reader(text, separator)
    try:
        for row in reader:
            yield row, reader.line_num + 1
    except UnicodeError as error:
        raise undecodable(encoding, reader.line_num + 1) from error
    except csv.Error as error:
        raise too_long(reader.line_num) from error


def _between_expanses(text: str, separator: str) -> Iterator[tuple[str, int]]:
    """The pieces of a text, each with the count of the empty lines that follow it, which need no parsing."""
    start = searched = quotes = 0
    for blank in re.finditer(rf"\n[\r\n{re.escape(separator)}]{{{_EXPANSE_LETTERS},}}\n", text):
        quotes, searched = quotes + text.count('"', searched, blank.start()), blank.start()
        if quotes % 2 == 0:
            yield text[start : blank.start() + 1], text.count("\n", *blank.span()) - 1
            start = blank.end()
    yield text[start:], 0


def _unwrapped(row: list[str], separator: str) -> list[str]:
    """The cells of a line of data that a spreadsheet saved as one cell, since it held quotation marks."""
    cells: list[str] = next(_reader(row[0], separator), row) if "\n" not in row[0] else row
    return cells if 2 * sum(isinstance(scan(cell), TypedNumber) for cell in cells) > max(len(cells), 2) else row


def text_grid(
    text: str, separator: str, first: int = 0, line: int = 1, file: str | None = None, whole: bool = True
) -> CellGrid:
    """The cells of some text that starts at row `first` and line `line` of its file.

    Unless the text is `whole`, its last row may be cut short and is dropped.
    """
    rows: list[list[str]] = []
    lines = [line]
    try:
        for piece, blank in _between_expanses(text.removesuffix("\x1a").replace("\r\r\n", "\n"), separator):
            reader, start = _reader(piece + "\n\x1a" if whole and not blank else piece, separator), lines[-1]
            for row in reader:
                rows.append(row)
                lines.append(start + reader.line_num)
            rows += [[]] * blank
            lines += range(lines[-1] + 1, lines[-1] + 1 + blank)
    except csv.Error as error:
        raise too_long(lines[-1]) from error
    # A quotation that is never closed swallows the end mark that was put after the text.
    if rows and rows.pop() != ["\x1a"] and whole:
        words = say(
            "A quotation mark opens at line {line} and never closes. Correct it, or check that the file is whole.",
            line=str(lines[-2]),
        )
        raise DataError("open-quote", words)
    if whole and rows and not rows[-1] and text.removesuffix("\x1a").endswith("\n"):
        rows.pop()
    if separator != " " and '""' in text:
        rows = [_unwrapped(row, separator) if len(row) == 1 else row for row in rows]
    if separator == " ":
        rows = [row[:-1] if row[-1:] == [""] else row for row in rows]
    return CellGrid(rows, "text", "." if separator == "," else None, first, lines[: len(rows) + 1], file=file)
