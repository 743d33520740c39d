"""The library, on tables in memory. Findings are always read, so that every check runs."""

import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import loadstone
from benchmarks import peers
from benchmarks.timing import compare, duration, judged, line, race, table

COINR_SECONDS = 0.16
"""What COINr took for one draw of the ASEM index. It needs R, and is not run here."""


def weigh(data, **options):
    result = loadstone.weigh(data, **options)
    return np.asarray(result.weights), result.findings


def extra_memory(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def tall_peers(data):
    found = {"scikit-learn": partial(peers.scikit_learn, data), "NumPy": partial(peers.numpy, data)}
    return {**found, "oneDAL": partial(peers.onedal, data)} if peers.daal4py else found


def weights(seed):
    """weigh on the shapes that have targets."""
    ratios = []
    for m, n in ((2_000_000, 10), (1_000_000, 50), (200_000, 200)):
        data = table(m, n, seed)
        np.testing.assert_allclose(weigh(data)[0], peers.numpy(data), rtol=1e-7)
        floor = partial(peers.products, data)
        ratios.append(compare(f"weigh, {m:,} × {n}", partial(weigh, data), tall_peers(data), floor=floor, seconds=3))
        share = extra_memory(partial(weigh, data)) / data.nbytes
        line("  extra memory, as a share of the table", "", judged("extra memory", f"{share:.3f}", share, most=0.1))
    targets = {"scikit-learn": 5.5, "NumPy": 2.2, "oneDAL": 2}
    means = {name: np.prod([found[name] for found in ratios]) ** (1 / 3) for name in ratios[0]}
    line("weigh, geometric mean", "", *(judged("weigh", f"{k} {r:.2f}×", r, targets[k]) for k, r in means.items()))
    small, wide = table(20, 6, seed), table(100, 20_000, seed, factors=5)
    compare(
        "weigh, 20 × 6",
        partial(weigh, small),
        {"scikit-learn": partial(peers.scikit_learn, small)},
        {"scikit-learn": 5},
    )
    compare(
        "weigh, 100 × 20,000, five components",
        partial(weigh, wide, n_components=5),
        {"scikit-learn": partial(peers.scikit_learn, wide, 5)},
        {"scikit-learn": 12},
        floor=partial(peers.wide_products, wide, 5),
    )


def shapes(seed):
    """weigh on other tall shapes, beside oneDAL."""
    for m, n in ((4_000_000, 7), (1_000_000, 20), (300_000, 100), (50_000, 500)) if peers.daal4py else ():
        data = table(m, n, seed)
        rival = {"oneDAL": partial(peers.onedal, data)}
        compare(f"weigh, {m:,} × {n}", partial(weigh, data), rival, {"oneDAL": 1.7}, partial(peers.products, data))


def inputs(seed):
    """weigh on other shapes and kinds of input. The shapes come from the seed."""
    random = np.random.default_rng(seed)
    for cells in (3e4, 1e6, 3e7):
        n = int(np.exp(random.uniform(np.log(4), np.log(min(400, cells**0.5 / 3)))))
        data = table(int(cells / n), n, seed)
        compare(f"weigh, {len(data):,} × {n}", partial(weigh, data), tall_peers(data))
    m, n = int(random.integers(500_000, 900_000)), int(random.integers(20, 45))
    data, names = table(m, n, seed), [f"c{j}" for j in range(n)]
    kinds = {
        "column-major": np.asfortranarray,
        "float32": lambda x: x.astype(np.float32),
        "int64": lambda x: (x * 100).astype(np.int64),
        "pandas": lambda x: pd.DataFrame(x, columns=names),
        "Polars": lambda x: pl.DataFrame(x, schema=names),
    }
    for name, convert in kinds.items():
        given = convert(data)
        compare(
            f"weigh, {m:,} × {n}, {name}",
            partial(weigh, given),
            tall_peers(given.to_numpy() if name == "Polars" else given),
        )
    row_weights = random.uniform(0.5, 3, m)
    compare(
        f"weigh, {m:,} × {n}, row weights",
        partial(weigh, data, row_weights=row_weights),
        {"NumPy": partial(peers.weighted, data, row_weights)},
    )
    data[random.random((m, n)) < 0.005] = np.nan
    frame = pd.DataFrame(data)
    rivals = {
        "drop": lambda: peers.numpy(frame.dropna().to_numpy()),
        "mean": lambda: peers.numpy(frame.fillna(frame.mean()).to_numpy()),
        "pairwise": lambda: np.linalg.eigh(frame.corr()),
    }
    for policy in ("drop", "mean", "pairwise", "impute"):
        rival = {"pandas": rivals[policy]} if policy in rivals else {}
        compare(f"weigh, {m:,} × {n}, 0.5% missing, {policy}", partial(weigh, data, missing=policy), rival, least=2)
    frame = pd.DataFrame(table(40, 7, seed), columns=names[:7])
    compare("weigh, 40 × 7, pandas", partial(weigh, frame), {"scikit-learn": partial(peers.scikit_learn, frame)})


def large_tables(seed):
    """The default pca as far as its JSON, rank, sensitivity and regress, on long and wide tables."""
    for m, n in ((1_000_000, 50), (2_000, 500), (100, 20_000)):
        data, seeds = table(m, n, seed), iter(range(100))  # a new seed each time, since simulations are remembered
        compare(
            f"pca, {m:,} × {n:,}",
            lambda data=data, seeds=seeds: loadstone.pca(data, seed=next(seeds)).to_dict(),
            least=2,
        )
    data = table(1_000_000, 20, seed)
    rival = {"scikit-learn": partial(peers.ranking, data)}
    compare("rank, 1,000,000 × 20", lambda: loadstone.rank(data, all_benefit=True).ranks, rival)
    compare("sensitivity, 1,000,000 × 20", lambda: loadstone.sensitivity(data, all_benefit=True).to_dict(), least=1)
    large = problem(1_000_000, 50, seed)
    compare("regress, 1,000,000 × 50", partial(regress, *large), {"weigh": partial(weigh, large[0])}, seconds=3)


def polychoric(seed):
    """Weights from polychoric correlations of five-point items. The larger peer takes about half a minute."""
    import ordinalcorr

    for m, n in ((2_800, 25), (30_000, 100)):
        values = table(m, n, seed)
        answers = np.searchsorted([-1.3, -0.5, 0.3, 1.1], (values - values.mean(axis=0)) / values.std(axis=0))
        data = pd.DataFrame(answers + 1, columns=[f"q{j}" for j in range(n)])
        ours = np.asarray(loadstone.pca(data.iloc[:, :5], polychoric=True).correlations)
        np.testing.assert_allclose(ours, ordinalcorr.hetcor(data.iloc[:, :5]), atol=1e-3)
        compare(
            f"weigh, polychoric, {m:,} × {n}",
            partial(weigh, data, polychoric=True),
            {"ordinalcorr": partial(ordinalcorr.hetcor, data)},
            {"ordinalcorr": 30},
            least=1,
        )


def resampling(seed):
    """parallel_analysis, bootstrap and leave_one_out."""
    compare(
        "parallel_analysis, 5,000 × 30, 1,000 draws",
        partial(loadstone.parallel_analysis, 5000, 30, draws=1000, seed=seed),
        {"NumPy loop": partial(peers.parallel_analysis, 5000, 30, 1000)},
        {"NumPy loop": 50},
        least=1,
    )
    data = table(5000, 30, seed)
    compare(
        "bootstrap, 5,000 × 30, 1,000 draws",
        lambda: loadstone.bootstrap(data, draws=1000, seed=seed).intervals,
        {"NumPy loop": partial(peers.bootstrap, data, 1000)},
        {"NumPy loop": 6},
        peers.drawn_products(data, 1000),
        seconds=3,
    )
    compare(
        "leave_one_out, 5,000 × 30",
        lambda: loadstone.leave_one_out(data).table,
        {"NumPy loop": partial(peers.leave_one_out, data)},
        {"NumPy loop": 20},
        seconds=4,
        least=1,
    )


def sensitivity(seed):
    """sensitivity with its ranks and choices, on wide tables, tables with gaps and the ASEM index."""

    def holed(m, n, share):
        return np.where(np.random.default_rng(seed).random((m, n)) < share, np.nan, table(m, n, seed))

    def checks(data, **options):
        return lambda: loadstone.sensitivity(data, all_benefit=True, **options).verdict

    wide, gapped = table(1000, 200, seed), holed(4000, 50, 0.07)
    for work, data, missing, target in (
        ("1,000 × 200", wide, None, 6),
        ("4,000 × 50, 7% gaps, mean", gapped, "mean", 10),
        ("4,000 × 50, 7% gaps, impute", gapped, "impute", 3),
    ):
        loop = {"NumPy loop": partial(peers.sensitivity, data)}
        floor = None if missing else peers.drawn_eigenvalues(data, 1000)
        compare(f"sensitivity, {work}", checks(data, missing=missing), loop, {"NumPy loop": target}, floor, least=1)
    asem = Path(__file__).parents[1] / "tests/data/reference/asem.csv"
    index = {"structure": asem.with_name("asem-structure.csv"), "label": "uCode", "missing": "median"}
    work = "sensitivity, ASEM, with 1,000 draws over choices"
    seconds = race({"ours": lambda: loadstone.sensitivity(asem, **index).verdict})["ours"]
    ratio = 1000 * COINR_SECONDS / seconds
    line(work, duration(seconds), judged(work, f"COINr's recorded time {ratio:.0f}×", ratio, 200))


def problem(m, n, seed):
    factors, random = table(m, n, seed), np.random.default_rng(seed)
    return factors, factors @ (random.standard_normal(n) / factors[:999].std(axis=0)) + 3 * random.standard_normal(m)


def regress(factors, response):
    result = loadstone.regress(factors, response, folds=10)
    return result.coefficients, result.intercept, result.findings


def regression(seed):
    """regress, with ten folds and every q."""
    small = problem(5000, 30, seed)
    rival = {"GridSearchCV": partial(peers.grid_search, *small)}
    compare("regress, 5,000 × 30", partial(regress, *small), rival, {"GridSearchCV": 500}, least=1)


SUITES = [weights, shapes, inputs, large_tables, polychoric, resampling, sensitivity, regression]
