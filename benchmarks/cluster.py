"""A local Dask cluster of two worker processes."""

from functools import partial

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
from distributed import Client, LocalCluster, wait

import loadstone
from benchmarks import peers
from benchmarks.timing import compare, table


def dask_ml(array):
    from dask_ml.decomposition import PCA
    from dask_ml.preprocessing import StandardScaler

    fitted = PCA(array.shape[1], svd_solver="full").fit(StandardScaler().fit_transform(array))
    return peers.communalities(fitted.explained_variance_, fitted.components_.T)


def cluster(seed):
    """weigh, regress and rank on partitions that the workers already hold."""
    rows, n, partitions = 250_000, 30, 16
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers, Client(workers):
        blocks = [
            da.from_delayed(dask.delayed(table)(rows, n, seed, pure=False), (rows, n), float) for _ in range(partitions)
        ]
        array = da.concatenate(blocks).persist()
        frame = dd.from_dask_array(array, columns=[f"c{j}" for j in range(n)]).persist()
        wait([array, frame])
        size = f"{rows * partitions:,} × {n}"
        rivals = {
            "dask-ml": partial(dask_ml, array),
            "da.corrcoef": lambda: np.linalg.eigh(da.corrcoef(array.T).compute()),
        }
        compare(
            f"weigh, Dask array, {size}",
            lambda: loadstone.weigh(array).weights,
            rivals,
            dict.fromkeys(rivals, 2),
            least=2,
        )
        rivals = {"DataFrame.corr": lambda: np.linalg.eigh(frame.corr().compute())}
        compare(
            f"weigh, Dask frame, {size}",
            lambda: loadstone.weigh(frame).weights,
            rivals,
            dict.fromkeys(rivals, 2),
            least=2,
        )
        compare("regress, the same frame", lambda: loadstone.regress(frame, "c7").coefficients, least=2)
        compare("rank, the same frame", lambda: loadstone.rank(frame, all_benefit=True).ranking, least=2)


SUITES = [cluster]
