"""Files, frames, arrays and Dask collections become one labelled source of batches."""

from loadstone.tables.opening import checksum, open_table
from loadstone.tables.previews import Preview, preview
from loadstone.tables.source import Batch, MemorySource, Place, Reading, Source, TableOptions
from loadstone.tables.storage import Upload

__all__ = [
    "Batch",
    "MemorySource",
    "Place",
    "Preview",
    "Reading",
    "Source",
    "TableOptions",
    "Upload",
    "checksum",
    "open_table",
    "preview",
]
