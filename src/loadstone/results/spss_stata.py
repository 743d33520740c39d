"""A table as an SPSS or Stata file. Each variable gets a name that the program allows, and its full name as label."""

from __future__ import annotations

import errno
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from loadstone.errors import import_extra
from loadstone.results.labels import as_text
from loadstone.tables.detect.styles import EXACT_INTEGERS

_LONGEST_INTEGER = 2_147_483_620
"""Stata keeps larger values of its type long for missing ones."""


class Program(NamedTuple):
    """What a program allows. Lengths are in bytes of UTF-8."""

    ending: str
    name_bytes: int
    label_bytes: int
    forbidden: str
    first: str
    reserved: str

    def variable_names(self, names: Sequence[str]) -> list[str]:
        """Names that are valid already stay, so that an id merges back. No two differ only in letter case."""
        found: dict[int, str] = {}
        used: set[str] = set()
        stems = [self._valid(name) for name in names]
        for j in sorted(range(len(names)), key=lambda j: stems[j] != names[j]):
            name, copy = stems[j], 1
            while name.casefold() in used:
                copy += 1
                name = f"{_cut(stems[j], self.name_bytes - len(str(copy)) - 1)}_{copy}"
            used.add(name.casefold())
            found[j] = name
        return [found[j] for j in range(len(names))]

    def _valid(self, name: str) -> str:
        letters = "".join(c if c.isascii() or c.isalpha() else " " for c in unicodedata.normalize("NFC", name))
        name = "_".join(filter(None, re.split(self.forbidden, letters)))
        if not re.match(self.first, name) or re.fullmatch(self.reserved, name):
            name = f"v_{name}"
        return _cut(name, self.name_bytes).rstrip(".")

    def write(self, frame: pl.DataFrame, path: Path) -> None:
        readstat = import_extra("pyreadstat", "stats")
        names = self.variable_names(frame.columns)
        variables = pl.DataFrame([_storable(column).alias(name) for column, name in zip(frame, names, strict=True)])
        labels = [_cut(name, self.label_bytes) for name in frame.columns]
        try:
            getattr(readstat, f"write_{self.ending}")(variables, str(path), column_labels=labels)
        except (readstat.ReadstatError, readstat.PyreadstatError) as error:
            raise OSError(str(error)) from error
        # The library does not notice a full disk, so the last row is read back.
        with suppress(readstat.ReadstatError, readstat.PyreadstatError):
            read = getattr(readstat, f"read_{self.ending}")
            last = read(str(path), row_offset=frame.height - 1, usecols=names[-1:], output_format="dict")[0]
            if len(last[names[-1]]) == 1:
                return
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


PROGRAMS = {
    ".sav": Program("sav", 64, 255, r"[^\w.@#$]", r"[^\W\d_]", "(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with"),
    ".dta": Program(
        "dta",
        32,
        80,
        r"\W",
        r"[^\W\d]",
        r"_(all|b|coef|cons|n|N|pi|pred|rc|se|skip)|byte|double|float|if|in|int|long|using|with|str.*\d|strL",
    ),
}


def _cut(text: str, most: int) -> str:
    return text.encode()[:most].decode(errors="ignore")


def _storable(column: pl.Series) -> pl.Series:
    """Both programs hold numbers as doubles at best, so a longer id becomes text rather than another id."""
    if column.dtype.is_float() or column.dtype.is_decimal():
        return column.cast(pl.Float64).replace([float("inf"), -float("inf")], None)
    if column.dtype.is_integer() or column.dtype == pl.Boolean:
        size = column.cast(pl.Float64).abs()
        if (size >= 2 * EXACT_INTEGERS).any():
            return as_text(column).fill_null("")
        return column.cast(pl.Int32 if (size <= _LONGEST_INTEGER).all() else pl.Float64)
    return column.fill_null("") if column.dtype == pl.String else column
