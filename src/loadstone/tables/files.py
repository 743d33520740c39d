"""Find the files that an input names, and hand each format to its reader."""

from __future__ import annotations

import os
from typing import Any

from loadstone.tables.gridded import open_grid
from loadstone.tables.source import Reading, Source, TableOptions
from loadstone.tables.storage import Upload, locate_files
from loadstone.tables.text import decode, encoding_of, separator_of, text_grid


def open_file(data: str | os.PathLike[Any] | Upload, options: TableOptions, reading: Reading) -> Source:
    """The source for a path, a folder, a pattern, standard input or an upload."""
    file = locate_files(data, reading)[0]
    content = file.read()
    text = decode(content, encoding_of(content, options.encoding, reading))
    return open_grid(text_grid(text, separator_of(text, options.separator, reading)), options, reading)
