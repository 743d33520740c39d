"""Studies that between them use every option of a report, and a way to run the programs that open its formats."""

from __future__ import annotations

import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from loadstone.documents.blocks import Chart
from loadstone.documents.outline import document
from loadstone.documents.study import Study

DATA = Path(__file__).parents[1] / "data"
HOSTILE = [
    "<script>alert(1)</script>", "=1+1", "$x_%", r"\input{x}", "#panic()", "Цена", "a--b ``c'' ~^&", "[*_b_*]",
    "<r>&amp;</r>", "@ref{{ 7*7 }}", "İğşčđ",
]  # fmt: skip


def table(rows=24, holes=False, **more):
    """Six criteria on two factors, as columns."""
    random = np.random.default_rng(5)
    values = random.normal(size=(rows, 2))[:, [0, 0, 0, 1, 1, 1]] + 0.6 * random.normal(size=(rows, 6))
    values = (values * [1, 20, -3, 500, 1, 0.1] + [9, 100, 40, 4000, 7, 1]).round(2)
    if holes:
        values[[0, 3, 7], [1, 4, 1]] = np.nan
    return {"name": [f"row {i}" for i in range(rows)], **dict(zip("ABCDEF", values.T, strict=True)), **more}


SIZES = np.array([0.0, *np.arange(1, 24) % 5 + 1])
PILLARS = {"One": ["A", "B", "C"], "Two": ["D", "E"], "Three": ["F"]}
CASES = {
    "default": (table(), {"cost": "C"}),
    "no-directions": (table(), {"retain": "variance", "rotate": "varimax", "intervals": "anderson"}),
    "oecd-topsis": (table(), {"scheme": "oecd", "method": "topsis", "cost": "C", "rotate": "promax"}),
    "pc1": (table(), {"method": "pc1", "cost": "A,B,D,E", "retain": "parallel", "rotate": "oblimin"}),
    "weighted": (table(size=SIZES), {"row_weights": "size", "cost": "C", "normalize": "minmax", "quantiles": 3}),
    "weighted-topsis": (table(holes=True), {"row_weights": SIZES, "cost": "C", "method": "topsis", "missing": "mean"}),
    "mean": (table(holes=True), {"missing": "mean", "scheme": "share-absolute-loadings", "n_components": 3}),
    "impute": (table(holes=True), {"missing": "impute", "scheme": "share-absolute-eigenvectors", "retain": "map"}),
    "drop": (table(holes=True), {"missing": "drop", "all_benefit": True, "normalize": "vector", "rotate": "quartimax"}),
    "pairwise": (table(holes=True), {"missing": "pairwise", "cost": "C", "method": "topsis", "normalize": "zscore"}),
    "spearman": (table(holes=True), {"spearman": True, "missing": "mean", "cost": "C", "retain": "scree"}),
    "weighted-spearman": (table(size=SIZES), {"spearman": True, "row_weights": "size", "cost": "C"}),
    "pillars": (table(), {"pillar": PILLARS, "cost": "C", "method": "topsis", "normalize": "minmax"}),
    "pillars-fixed": (table(), {"pillar": PILLARS, "cost": "C", "n_components": 1, "scheme": "oecd"}),
    "constant": ({"name": table()["name"], "same": [0.1] * 24, **table()}, {"cost": "C", "normalize": "vector"}),
    "panel": (table(name=sorted("abcdefghijkl" * 2), year=[2020, 2021] * 12), {"period": "year", "cost": "C"}),
    "response": (table(size=SIZES), {"response": "B", "row_weights": "size", "cost": "C", "retain": "broken-stick"}),
    "wide": (table(rows=5), {"all_benefit": True}),
    "matrix": (DATA / "reference" / "harman74.csv", {"matrix": True, "n_rows": 145}),
    "tall": (table(rows=30_000), {"cost": "C", "response": "F"}),
}  # fmt: skip


@cache
def _study(name):
    data, options = CASES[name]
    return Study.of(data, draws=20, **options)


@pytest.fixture(scope="session")
def cases():
    return CASES


@pytest.fixture(scope="session")
def study():
    """Gives the study of a case, by its name."""
    return _study


@pytest.fixture(params=CASES)
def case(request):
    return request.param


@pytest.fixture(scope="session")
def hostile():
    """A study whose rows and criteria have labels that are markup in some format, and how they must be shown."""
    values = np.random.default_rng(1).normal(size=(len(HOSTILE), 6))
    values += values[:, :1]
    columns = {"label": HOSTILE, **dict(zip(HOSTILE[:6], values.T, strict=True))}
    found = Study.of(columns, all_benefit=True, draws=20, n_components=2, component_names="bell\x07")
    return found, [*HOSTILE, r"bell\x07"]


@pytest.fixture(scope="session")
def lean():
    """Gives a study's document with only the charts named, since drawing takes most of a report's time."""

    def make(study, *charts, lang="en"):
        whole = document(study, lang=lang)
        return whole._replace(blocks=[b for b in whole.blocks if not isinstance(b, Chart) or b.name in charts])

    return make


@pytest.fixture(scope="session")
def run():
    """Runs a program and gives its output, or skips the test if it is not installed."""

    def run(program, *arguments, folder=None):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        done = subprocess.run(
            [program, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8", errors="replace",
            timeout=300, check=False,
        )  # fmt: skip
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    return run


@pytest.fixture(scope="session")
def office(run, tmp_path_factory):
    """Converts files with LibreOffice, in a profile of its own, and gives the folder of the results."""
    profile = tmp_path_factory.mktemp("profile").as_uri()

    def convert(ending, *paths):
        folder = tmp_path_factory.mktemp("converted")
        run(
            "soffice",
            f"-env:UserInstallation={profile}",
            "--headless",
            "--convert-to",
            ending,
            "--outdir",
            folder,
            *paths,
        )
        return folder

    return convert
