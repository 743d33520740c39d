"""Large input files, and the scripts that people would otherwise run on them."""

from __future__ import annotations

import gzip
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

BLOCK_ROWS = 100_000
CSV_KINDS = ("plain", "labelled", "semicolon", "cp1254", "gaps", "formatted", "gzip")

PANDAS_SCRIPT = """
import sys
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

path = sys.argv[1]
read = {"parquet": pd.read_parquet, "xlsx": pd.read_excel}.get(path.rsplit(".", 1)[-1], pd.read_csv)
table = read(path).select_dtypes("number")
pca = PCA().fit(StandardScaler().fit_transform(table))
kept = pca.explained_variance_ >= 1
weights = pca.explained_variance_[kept] @ pca.components_[kept] ** 2
print(weights / weights.sum())
"""

POLARS_SCRIPT = """
import sys
import numpy as np
import polars as pl

path = sys.argv[1]
table = (pl.read_parquet if path.endswith(".parquet") else pl.read_csv)(path).select(pl.selectors.numeric())
values, vectors = np.linalg.eigh(np.corrcoef(table.to_numpy(), rowvar=False))
weights = vectors[:, values >= 1] ** 2 @ values[values >= 1]
print(weights / weights.sum())
"""

PARSING_SCRIPT = """
import sys
import numpy
import polars as pl

path = sys.argv[1]
print((pl.scan_parquet if path.endswith(".parquet") else pl.scan_csv)(path).sum().collect(engine="streaming"))
"""
"""No rival, but a floor: it imports the two libraries, streams the file and sums its columns."""

PRODUCTS_SCRIPT = """
import os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import polars as pl

path = sys.argv[1]
frames = (pl.scan_parquet if path.endswith(".parquet") else pl.scan_csv)(path).collect_batches()
print(sum(block.T @ block for block in map(pl.DataFrame.to_numpy, frames)))
"""
"""The floor with the cross-products, which no weights can do without. Nothing is centred or checked."""

PEERS = {
    "pandas + scikit-learn": PANDAS_SCRIPT,
    "Polars + NumPy": POLARS_SCRIPT,
    "parsing alone": PARSING_SCRIPT,
    "parsing and products": PRODUCTS_SCRIPT,
}


class Run(NamedTuple):
    """The wall time, the processor time and the peak resident memory of a process."""

    seconds: float
    cpu: float
    megabytes: float


def blocks(rows: int, criteria: int, labelled: bool, seed: int = 0) -> Iterator[pl.DataFrame]:
    """A table with three planted factors and five decimals, a block at a time."""
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(3, criteria))
    for start in range(0, rows, BLOCK_ROWS):
        m = min(BLOCK_ROWS, rows - start)
        values = 50 + 5 * (rng.normal(size=(m, 3)) @ mixing + rng.normal(size=(m, criteria)))
        block = pl.DataFrame(values.round(5), schema=[f"c{j + 1}" for j in range(criteria)], orient="row")
        names = pl.format("Şirket {} A.Ş.", pl.int_range(start, start + m)).alias("firm")
        yield block.select(names, pl.all()) if labelled else block


def write_csv(folder: Path, rows: int = 2_000_000, criteria: int = 30, kind: str = "plain") -> Path:
    """Write one of `CSV_KINDS`, unless it is there already.

    "semicolon" and "cp1254" have decimal commas and a label; "gaps" has NA in one cell of a hundred; "formatted" has
    a currency sign in every cell.
    """
    path = folder / f"{kind}-{rows}x{criteria}.csv{'.gz' * (kind == 'gzip')}"
    if path.exists():
        return path
    european = kind in ("semicolon", "cp1254")
    numbers = pl.selectors.float()
    with gzip.open(path, "wb", compresslevel=1) if kind == "gzip" else path.open("wb") as out:
        for at, block in enumerate(blocks(rows, criteria, labelled=european or kind == "labelled")):
            if kind == "gaps":
                block = block.with_columns(pl.when(numbers.hash() % 100 > 0).then(numbers))
            if kind == "formatted":
                block = block.with_columns(("$" + numbers.cast(pl.String)).name.keep())
            separator = ";" if european else ","
            text = block.write_csv(include_header=at == 0, separator=separator, decimal_comma=european, null_value="NA")
            out.write(text.encode("cp1254" if kind == "cp1254" else "utf-8"))
    return path


def write_parquet(folder: Path, rows: int = 2_000_000, criteria: int = 30) -> Path:
    """Write a Parquet file with a row group for each block, unless it is there already."""
    import pyarrow.parquet as pq

    path = folder / f"plain-{rows}x{criteria}.parquet"
    if not path.exists():
        schema = next(blocks(1, criteria, labelled=False)).to_arrow().schema
        with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
            for block in blocks(rows, criteria, labelled=False):
                writer.write_table(block.to_arrow())
    return path


def write_workbook(folder: Path, rows: int = 100_000, criteria: int = 10) -> Path:
    """Write a workbook with a label column, unless it is there already."""
    import xlsxwriter

    path = folder / f"labelled-{rows}x{criteria}.xlsx"
    if not path.exists():
        table = pl.concat(blocks(rows, criteria, labelled=True))
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for at, row in enumerate([table.columns, *table.iter_rows()]):
                sheet.write_row(at, 0, row)
    return path


_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measure(command: list[str], repeats: int = 3) -> Run:
    """The best of some runs. A small process starts each, since a child inherits its parent's peak memory."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    runs = []
    if hasattr(os, "sync"):
        os.sync()  # a file that was just written would still be going to disk
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-c", _WATCHER, *command], capture_output=True, text=True, env=environment
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, cpu, peak = map(float, done.stdout.split())
        runs.append(Run(seconds, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(runs)


def peer(name: str, path: Path) -> list[str]:
    """The command that weighs a file with one of `PEERS`."""
    return [sys.executable, "-c", PEERS[name], str(path)]
