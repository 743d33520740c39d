"""Parse a large text file block by block. Polars casts the plain cells, and the one cell parser gets all others."""

from __future__ import annotations

import codecs
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BufferedReader
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl

from loadstone.errors import DataError
from loadstone.numerics.arrays import Floats, Matrix
from loadstone.tables.detect.cells import MISSING, TypedNumber, scan
from loadstone.tables.detect.styles import Fault, Style, value_of
from loadstone.tables.formats.text import LONGEST_LINE, decode, text_grid, too_long, undecodable
from loadstone.tables.formats.text_count import filled_rows
from loadstone.tables.grid import CellGrid
from loadstone.tables.reading.plan import Chunk, Plan, doubtful_rows, parse
from loadstone.tables.reading.stream import ahead
from loadstone.tables.source import Batch
from loadstone.tables.storage import File

BLOCK_BYTES = 6 << 20
_AFFIXES = re.compile(r"([^\d(.,+-]*)-?\d(?:[\d.,\s]*\d)?([^\d().,+-]*\.?)")
_GROUP_MARKS = {".": (",", " ", "\xa0", "\u202f"), ",": (".", " ", "\xa0", "\u202f")}


class _Parsed(NamedTuple):
    """A block in which every line is one row. `odd` has the rows with a fault, or with a value where none belongs."""

    values: Matrix
    labels: list[pl.Series]
    clues: list[pl.Series]
    carried: list[pl.Series]
    odd: list[int]


class _UndecodableError(Exception):
    """Raised with the count of lines of a block before its first bad byte."""


@dataclass
class TextPart:
    """The rows of one text file.

    Attributes
    ----------
    row, line
        Where the data start: the row of the grid, from 0, and the line, from 1.
    tidy
        Whether the head of the file ends its lines in a way that Polars knows.
    start, stop
        The bytes of a piece of the file. One that starts at 0 includes the header, and one without a `stop` the end.
    written
        The numeric columns that were found to hold more than plain numbers, and are fetched as text.
    markers
        The marker of missing cells that each column was found to use.
    """

    file: File
    encoding: str
    separator: str
    plan: Plan
    row: int
    line: int
    tidy: bool
    name: str | None
    start: int = 0
    stop: int | None = None
    written: set[int] = field(default_factory=set)
    markers: dict[int, str] = field(default_factory=dict)

    def __call__(self) -> Iterator[tuple[Chunk, float]]:
        row, line = self.row, self.line
        try:
            for block, parsed, share in self._parsed_ahead():
                chunk = parsed and self._chunk(block, parsed, row, line)
                if chunk:
                    line += len(chunk.batch.values)
                else:
                    text = decode(block, "utf-8", line=line)
                    grid = text_grid(text, self.separator, row, line, self.name).edited(self.file.edits)
                    chunk, line = parse(grid, 0, self.plan), grid.lines[-1]
                row += len(chunk.batch.values)
                yield chunk, share
        except _UndecodableError as error:
            raise undecodable(self.encoding, line + error.args[0]) from None
        except OverflowError:
            raise too_long(line) from None

    @property
    def most_rows(self) -> int:
        """Twice as many as if the whole file were like its head."""
        with self.file.unpacked() as (stream, stored):
            lines = count_in(stream.read(BLOCK_BYTES // 8), "\n")
            return 2 * lines * self.file.size // stored.tell()

    def fewest_rows(self, most: int) -> int:
        first = [*self.plan.roles.numeric, *self.plan.roles.carried][0]
        return filled_rows(self.file, self.encoding, self.separator, range(self.row, sys.maxsize), first, most)

    def fetch(self, rows: set[int]) -> dict[int, Sequence[Any]]:
        """The raw cells of some rows, as far as the file can be read."""
        found: dict[int, Sequence[Any]] = {}
        start = self.row
        with suppress(DataError, _UndecodableError, OverflowError), self.file.unpacked() as (stream, _):
            for block in self._blocks(stream):
                if start > max(rows, default=-1):
                    break
                height = count_in(block, "\n")
                if b'"' in block or any(start <= row <= start + height for row in rows):
                    grid = text_grid(block.decode(errors="replace"), self.separator, start).edited(self.file.edits)
                    height = len(grid.rows)
                    found |= {row: grid.rows[row - start] for row in rows if start <= row < start + height}
                start += height
        return found

    def _parsed_ahead(self) -> Iterator[tuple[bytes, _Parsed | None, float]]:
        with self.file.unpacked() as (stream, stored):
            blocks = ((block, stored.tell() / self.file.size) for block in self._blocks(stream))
            yield from ahead(lambda item: (item[0], self._parse(item[0]), item[1]), blocks, 2)

    def _pieces(self, stream: IO[bytes]) -> Iterator[bytes]:
        """The file as UTF-8 with line ends that Polars knows."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        as_it_is = self.encoding in ("utf-8", "utf-8-sig")
        returns = b""
        stream.seek(self.start)
        while piece := stream.read(self._piece_size(stream)):
            if not (as_it_is or (self.encoding.startswith("cp125") and piece.isascii())):
                try:
                    piece = decoder.decode(piece).encode()
                except UnicodeError as error:
                    raise _UndecodableError(piece.count(b"\n", 0, getattr(error, "start", 0))) from error
            if not self.tidy:
                piece = returns + piece
                returns = piece[len(piece.rstrip(b"\r")) :]
                piece = piece.removesuffix(returns).replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
                piece = piece.replace(b"\r", b"\n")
            yield piece
        if decoder.getstate()[0]:
            raise _UndecodableError(0)

    def _piece_size(self, stream: IO[bytes]) -> int:
        """Up to the end of a line where that is cheap to find, which spares a copy of the piece."""
        at, size = stream.tell(), BLOCK_BYTES
        if isinstance(stream, BufferedReader):
            stream.seek(at + size)
            size += len(stream.readline(BLOCK_BYTES // 8))
            stream.seek(at)
        return size if self.stop is None else min(size, self.stop - at)

    def _blocks(self, stream: IO[bytes]) -> Iterator[bytes]:
        """Whole rows from the first row of data on."""
        rest, skip = b"", 0 if self.start else self.line - 1
        for piece in self._pieces(stream):
            while skip and (end := piece.find(b"\n") + 1):
                piece, skip = piece[end:], skip - 1
            if skip:
                continue
            end = piece.rfind(b"\n") + 1
            block = piece if end else b""
            if end and (rest or end < len(piece)):
                block = b"".join((rest, memoryview(piece)[:end]))
            if b'"' in block and count_in(block, '"') % 2 and (whole := self._whole_rows(block)) < len(block):
                block, rest = block[:whole], block[whole:] + piece[end:]
            else:
                rest = piece[end:] if end else rest + piece
            if len(rest) > LONGEST_LINE:
                raise OverflowError
            if block:
                yield block
        if rest:
            yield rest

    def _whole_rows(self, block: bytes) -> int:
        """The length of a block without a last row that stops inside quotation marks."""
        lines = text_grid(block.decode(errors="replace") + "\x1a\x1a", self.separator, whole=False).lines
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        return int(ends[min(lines[-1] - 2, len(ends) - 1)]) + 1 if lines[-1] > 1 else 0

    def _chunk(self, block: bytes, parsed: _Parsed, row: int, line: int) -> Chunk | None:
        m, numeric = len(parsed.values), self.plan.roles.numeric
        if any(row <= cell.row < row + m for cell in self.file.edits):
            return None
        odd = []
        if parsed.odd:
            lines = block.split(b"\n")
            odd = list(text_grid(b"".join(lines[i] + b"\n" for i in parsed.odd).decode(), self.separator).rows)
            wrapped = (lines[i].count(b'"') > 2 and lines[i].startswith(b'"') for i in parsed.odd)
            if len(odd) != len(parsed.odd) or any(wrapped):  # a line that was saved as one cell has its numbers yet
                return None
        places = CellGrid((), "text", None, row, range(line, line + m), file=self.name)
        labels = parsed.labels
        batch = Batch(parsed.values, 0, lambda: labels, lambda i, k: places.place(i, numeric[k] if k >= 0 else None))
        batch = replace(batch, carried=lambda: parsed.carried)
        return Chunk(batch, dict(zip(parsed.odd, odd, strict=True)), lambda: parsed.clues)

    def _parse(self, block: bytes) -> _Parsed | None:
        """None leaves the block to the parser of small files, which also finds what is wrong with it."""
        plan, quoted = self.plan, b'"' in block
        if not self.separator.isascii() or (self.separator == " " and b"  " in block) or block.endswith(b"\x1a"):
            return None
        if quoted and (count_in(block, '"') % 2 or f'{self.separator} "'.encode() in block):
            return None
        styles = dict(zip(plan.roles.numeric, plan.styles, strict=True))
        mark = next((style.mark for style in plan.styles if style.mark), None)
        plain = {j for j, style in styles.items() if style.takes_bare and style.mark == mark} - self.written
        frame = self._read(block, quoted, plain, mark)
        if plain and (frame is None or (mark != "." and _has_point_in_numbers(block, frame))):
            frame, failed, plain = self._read(block, quoted, set(), mark), plain, set()
        else:
            failed = set()
        if frame is None or (quoted and frame.height != count_in(block, "\n") + (not block.endswith(b"\n"))):
            return None
        columns = frame.get_columns()
        numbers, odd = {j: columns[j] for j in styles}, set()
        for j in styles.keys() - plain:
            vector, faults, others = _numbers(columns[j], styles[j])
            numbers[j] = pl.Series(columns[j].name, vector)
            odd.update(faults)
            if j in failed:
                self._learn(j, columns[j], others, styles[j])
        values = pl.DataFrame(list(numbers.values())).to_numpy() if numbers else np.empty((frame.height, 0))
        if any(j not in plain or columns[j].has_nulls() for j in styles):
            odd.update(doubtful_rows(values))
        for j in (*plan.roles.vacant, *range(len(plan.names), len(columns))):
            odd.update((columns[j].str.strip_chars() != "").arg_true().to_list())
        labels, clues, carried = (
            [columns[j] for j in own] for own in (plan.roles.labels, plan.roles.clues, plan.roles.carried)
        )
        return _Parsed(values, labels, clues, carried, sorted(odd))

    def _learn(self, j: int, cells: pl.Series, others: set[str], style: Style) -> None:
        """Spare later blocks a cast that is bound to fail."""
        if len(others) == 1 and scan(marker := next(iter(others))) is MISSING and not style.zeros:
            self.markers = self.markers | {j: marker}
        formatted = cells.str.contains(r"[^-+0-9eE" + (style.mark or "") + "]").sum()
        if formatted > (cells == self.markers.get(j, "")).sum() + 2:
            self.written = self.written | {j}

    def _read(self, block: bytes, quoted: bool, plain: set[int], mark: str | None) -> pl.DataFrame | None:
        first = block[: block.find(b"\n") + 1] or block
        width = len(self.plan.names) + (first.count(self.separator.encode()) >= len(self.plan.names))
        try:
            return pl.read_csv(
                block,
                has_header=False,
                separator=self.separator,
                quote_char='"' if quoted else None,
                schema={f"c{j}": pl.Float64 if j in plain else pl.String for j in range(width)},
                decimal_comma=mark == "," and bool(plain),
                null_values={f"c{j}": marker for j, marker in self.markers.items() if j in plain} or None,
                missing_columns="insert",
            )
        except pl.exceptions.PolarsError:
            return None


def count_in(block: bytes, character: str) -> int:
    """How often a character occurs, many times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _has_point_in_numbers(block: bytes, frame: pl.DataFrame) -> bool:
    """Polars reads 1.234 as a fraction whatever the decimal mark, so every point must lie in a cell of text."""
    if b"." not in block:
        return False
    texts = (column for column in frame.get_columns() if column.dtype == pl.String)
    return count_in(block, ".") != sum(column.str.count_matches(".", literal=True).sum() for column in texts)


def _bare(cells: pl.Series, style: Style) -> pl.Series:
    """The cells without the unit that the first of them shows. One that needs the unit and lacks it becomes null."""
    examples = map(_AFFIXES.fullmatch, cells.head(20).drop_nulls()) if style.unit else ()
    for parts in filter(None, examples):
        if isinstance(number := scan(parts[0]), TypedNumber) and number.unit == style.unit:
            text = cells.str.strip_prefix(parts[1]) if parts[1] else cells
            text = text.str.strip_suffix(parts[2]) if parts[2] else text
            shorter = cells.str.len_bytes() - text.str.len_bytes()
            return _where(text, (shorter == len((parts[1] + parts[2]).encode())) & text.str.contains(r"^[-+0-9.,]"))
    return cells if style.takes_bare else cells.clear(len(cells))


def _where(cells: pl.Series, fits: pl.Series) -> pl.Series:
    return cells if fits.all() else cells.zip_with(fits, cells.clear(len(cells)))


def _cast(cells: pl.Series, style: Style) -> pl.Series:
    """The cells that are plain but for their unit and thousands marks, as numbers; null for all others."""
    text = _bare(cells, style)
    plain = text if style.mark == "." else _where(text, ~text.str.contains(".", literal=True))
    plain = plain.str.replace(",", ".", literal=True) if style.mark == "," else plain
    numbers = plain.cast(pl.Float64, strict=False)
    if style.mark and numbers.null_count() > text.null_count() + 100:
        marks = _GROUP_MARKS[style.mark]
        groups = "|".join(rf"(?:[{mark}][0-9]{{3}})+" for mark in marks)
        grouped = _where(text, text.str.contains(rf"^-?[1-9][0-9]{{0,2}}(?:{groups})(?:[{style.mark}][0-9]+)?$"))
        grouped = grouped.str.replace_many([*marks, style.mark], [""] * len(marks) + ["."])
        numbers = numbers.fill_null(grouped.cast(pl.Float64, strict=False))
    return numbers


def _numbers(cells: pl.Series, style: Style) -> tuple[Floats, list[int], set[str]]:
    """A column of text as numbers, the rows at fault, and the texts that were left to the cell parser."""
    cast = cells.clear(len(cells)).cast(pl.Float64) if style.shift else _cast(cells, style)
    values = cast.to_numpy() / (100 if style.unit == "%" else 1)
    rest = (cast.is_null() & cells.is_not_null()).arg_true()
    texts = cells.gather(rest).to_list()
    known = {text: value_of(text, style) for text in set(texts)}
    bad = {text for text, value in known.items() if isinstance(value, Fault)}
    values[rest.to_numpy()] = [np.nan if text in bad else known[text] for text in texts]
    return values, [i for i, text in zip(rest, texts, strict=True) if text in bad] if bad else [], set(known)
