"""Dask collections and files, on a real cluster of two worker processes."""

import operator
import os
from itertools import pairwise

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

from loadstone.errors import DataError
from loadstone.tables import TableOptions, open_table

VALUES = np.random.default_rng(0).normal(size=(60, 3)).round(4)
FRAME = pd.DataFrame(VALUES, columns=list("abc")).assign(firm=[f"firm {i}" for i in range(60)])
CUTS = [0, 0, 1, 1, 5, 9, 10, 20, 21, 22, 45, 60, 60]
PARTS = [FRAME[start:stop] for start, stop in pairwise(CUTS)]


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as connected:
        yield connected


def check_passes(source, labelled=True):
    """The batches are the table's rows, in order and with their positions, and they were read by the workers."""

    def look(batch):
        return [(batch.start, batch.values[:], batch.names(np.arange(1))[0], os.getpid())]

    starts, values, names, processes = zip(*source.reduce(look, operator.add, positions=True), strict=True)
    assert source.kind == "cluster" and os.getpid() not in processes
    assert_array_equal(np.vstack(values), VALUES)
    assert list(starts) == sorted(set(CUTS))[:-1]
    assert list(names) == [f"firm {start}" if labelled else str(start + 1) for start in starts]


def test_frames_with_empty_and_uneven_partitions(client):
    source = open_table(dd.from_map(lambda part: part, PARTS, meta=FRAME[:0]))
    check_passes(source)
    lazy = source.map_frames(lambda batch: {"first": batch.values[:][:, 0]}, {"first": float})
    assert isinstance(lazy, dd.DataFrame)
    pd.testing.assert_series_equal(lazy.compute()["first"], FRAME["a"], check_names=False, check_index_type=False)
    with pytest.raises(DataError, match="never gathered"):
        source.batches()


def test_arrays_in_blocks_of_rows_and_columns(client):
    check_passes(open_table(da.from_array(VALUES, chunks=(tuple(np.diff(CUTS).tolist()), 2))), labelled=False)
    source = open_table(da.from_array(np.array([[2**60 + 1, 1], [2**60 + 4000, 2]]), chunks=1))
    assert source.reduce(lambda batch: batch.values[:].tolist(), operator.add) == [[1, 1], [4000, 2]]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_files_are_read_on_the_workers(ending, client, tmp_path):
    total = pd.DataFrame([[*VALUES.sum(axis=0), "Total"]], columns=FRAME.columns)
    for at, part in enumerate([*PARTS, total]):
        getattr(part, f"to_{ending}")(tmp_path / f"part{at}.{ending}", index=False)
    source = open_table(tmp_path, TableOptions(scheduler=client.scheduler.address))
    check_passes(source)
    assert "Total" in str(source.reading.left_out[0])


def test_a_bad_cell_is_named_by_file_and_line(client, tmp_path):
    for at, last in enumerate(["6", "6", "six", "6x"]):
        (tmp_path / f"part{at}.csv").write_text(f"a,b\n1.5,2\n3,4\n5,{last}\n")
    source = open_table(tmp_path / "*.csv", TableOptions(scheduler=client.scheduler.address))
    with pytest.raises(DataError, match=r'line 4 of part2\.csv: "six"'):
        source.reduce(lambda batch: len(batch.values), operator.add)


def test_what_needs_the_rows_is_refused(client, refusal):
    assert refusal(da.ones((4, 4)), transpose=True).code == "needs-rows"
    assert refusal(da.ones((4, 4)), drop_row=["1"]).code == "needs-rows"
    assert refusal(da.ones(4)).code == "not-a-table"
