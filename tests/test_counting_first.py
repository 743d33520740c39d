"""A table that is too long to hold is refused from a count of its rows, and only if it really is too long."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import made_up, run

from loadstone import DataError, weigh
from loadstone.analysis.fitting import sample
from loadstone.tables.formats import delimited, parquet, text_count
from loadstone.tables.reading.stream import StreamSource

ROWS = 600


@pytest.fixture
def frame(monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_BYTES", 400)
    monkeypatch.setattr(parquet, "SMALL_CELLS", 100)
    monkeypatch.setattr(text_count, "_PIECE_BYTES", 1000)
    return pd.DataFrame(made_up(ROWS, 4), columns=list("abcd"))


def saved(frame, folder, kind):
    """With as many empty rows at the end, which do not count."""
    padded, path = frame.reindex(range(2 * ROWS)), folder / f"table.{kind}"
    if kind == "parquet":
        padded.to_parquet(path)
    elif kind == "parts":
        path.mkdir()
        padded[:100].to_csv(path / "1.csv", index=False)
        padded[100:].to_csv(path / "2.csv", index=False)
    else:
        text = padded.to_csv(index=False).encode()
        path.write_bytes(gzip.compress(text) if kind == "csv.gz" else text)
    return path


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "parquet", "parts"])
def test_the_limit_on_loaded_cells(frame, tmp_path, monkeypatch, kind):
    path = saved(frame, tmp_path, kind)
    monkeypatch.setattr(sample, "MOST_CELLS_LOADED", 4 * ROWS)
    assert_allclose(np.asarray(weigh(path, spearman=True).weights), np.asarray(weigh(frame, spearman=True).weights))
    monkeypatch.setattr(sample, "MOST_CELLS_LOADED", 4 * ROWS - 1)
    monkeypatch.delattr(StreamSource, "_sifted")
    with pytest.raises(DataError, match="needs the whole table in memory"):
        weigh(path, spearman=True)


@pytest.mark.parametrize(
    ("choice", "refused"),
    [("--where part=x", True), ("--where part=y", False), ("--range A1:E590", True), ("--range A1:E150", False)],
)
def test_the_limit_on_chosen_cells_of_text(frame, tmp_path, monkeypatch, choice, refused):
    frame.insert(0, "part", np.where(np.arange(ROWS) % 10, "X", "Y"))
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    monkeypatch.setattr(delimited, "MOST_HELD", 2300)
    if refused:
        monkeypatch.delattr(delimited, "text_rows")
    assert ("which is the limit" in run("weights", path, *choice.split(), code=int(refused)).stderr) == refused
