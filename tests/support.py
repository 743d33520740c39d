"""What many tests share: reference data, made-up tables, and ways to call the product."""

import json
import os
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from loadstone import example
from loadstone.cli import main
from loadstone.tables import Batch, Source

DATA = Path(__file__).parent / "data"
TABLES = ["usarrests", "decathlon", "longley", "swiss", "mtcars", "gasoline", "airquality", "state-x77", "oecd-tai"]
TALL = [name for name in TABLES if name != "gasoline"]


def reference_path(name, ending="csv"):
    path = DATA / "reference" / f"{name}.{ending}"
    if name == "oecd-tai" and not path.exists():
        path = Path(os.environ.get("LOADSTONE_OECD", ".")) / path.name
        if not path.exists():
            pytest.skip("the OECD table is not here")
    return path


@cache
def reference(name):
    return json.loads(reference_path(name, "json").read_text())


def frame(name):
    return pd.read_csv(reference_path(name), index_col=0).rename(index=str)


def example_rows():
    """The suppliers, without their row of directions."""
    return pd.read_csv(example("suppliers"), index_col=0, skiprows=[1])


def on_reference(verb, name, **options):
    """A verb on a reference file, with the columns and rows that R used."""
    if name == "harman74":
        return verb(reference_path(name), matrix=True, n_rows=145, **options)
    options = {"missing": "drop", **options} if name == "airquality" else options
    return verb(reference_path(name), criteria=reference(name)["variables"], **options)


def close(actual, expected, rtol=1e-8, atol=1e-10):
    """The tolerance of the reference values, which may be stored as a matrix with names."""
    expected = expected["values"] if isinstance(expected, dict) else expected
    assert_allclose(np.asarray(actual, dtype=float), np.asarray(expected, dtype=float), rtol=rtol, atol=atol)


def made_up(m, n, seed=0, factors=2):
    random = np.random.default_rng(seed)
    return random.standard_normal((m, factors)) @ random.standard_normal((factors, n)) + random.standard_normal((m, n))


def plain_weights(values, q=None):
    """The three steps of the method, written as a textbook would."""
    eigenvalues, vectors = np.linalg.eigh(np.corrcoef(values, rowvar=False))
    kept = eigenvalues >= 1 if q is None else np.arange(len(eigenvalues))[::-1] < q
    communalities = vectors[:, kept] ** 2 @ eigenvalues[kept]
    return communalities / communalities.sum()


@dataclass(kw_only=True)
class Streamed(Source):
    """An array that arrives in batches, as a large file does."""

    values: np.ndarray
    cuts: list

    def batches(self):
        for start, stop in pairwise([0, *self.cuts, len(self.values)]):
            yield Batch(self.values[start:stop], start)


def streamed(values, size):
    names = tuple(f"x{j + 1}" for j in range(values.shape[1]))
    return Streamed(columns=names, shift=np.zeros(len(names)), values=values, cuts=list(range(size, len(values), size)))


def finding(result, code):
    """The message of the one finding with this code."""
    (found,) = [each.message for each in result.findings if each.code == code]
    return found


def codes(result):
    return {each.code for each in result.findings}


def run(*arguments, code=0, stdin=None):
    """The command, which must end with `code` and never with a traceback."""
    outcome = CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)
    assert outcome.exit_code == code, outcome.output
    return outcome


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))
