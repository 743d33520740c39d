"""Resamples of which only the leading components are computed."""

import numpy as np
import pytest
from support import close

from loadstone import bootstrap, leave_one_out, weigh
from loadstone.analysis.sensitivity import refits
from loadstone.numerics import leading
from loadstone.numerics.retention import kaiser


def factored(m, n, factors, seed, strength=1.0):
    random = np.random.default_rng(seed)
    common = random.standard_normal((m, factors)) @ random.standard_normal((factors, n))
    return random.standard_normal((m, n)) + strength * common


@pytest.fixture
def solved(monkeypatch):
    """Whether each resample was spared its full decomposition."""
    found = []

    def watched(*arguments):
        result = leading.leading(*arguments)
        found.extend(result[0])
        return result

    monkeypatch.setattr(refits, "leading", watched)
    return found


TABLES = {
    "apart": factored(900, 30, 3, 1),
    "crowded at 1": factored(400, 90, 3, 2),
    "nearly singular": factored(300, 36, 2, 3, strength=30),
    "with an outlier": factored(500, 32, 3, 4) * np.where(np.arange(500) == 7, 12, 1)[:, None],
}


@pytest.mark.parametrize("options", [{}, {"n_components": 2}, {"scheme": "share-absolute-loadings"}], ids=str)
@pytest.mark.parametrize("kind", TABLES)
def test_draws_equal_refitting(kind, options, solved):
    values = TABLES[kind]
    result = bootstrap(values, draws=30, **options)
    assert sum(solved) >= 10 or (kind, options) == ("nearly singular", {"n_components": 2})
    assert kind != "crowded at 1" or "n_components" in options or len(set(result.refits.q)) > 1
    for draw in range(30):
        expected = weigh(np.repeat(values, result.counts(draw), axis=0), **options)
        close(result.samples[draw], np.asarray(expected.weights), rtol=1e-9, atol=0)
        assert result.refits.q[draw] == expected.n_components


@pytest.mark.parametrize("missing", ["mean", "pairwise"])
def test_tables_with_gaps_equal_refitting(missing, solved):
    values = factored(300, 32, 2, 5)
    values[np.random.default_rng(0).random(values.shape) < 0.03] = np.nan
    drawn, left_out = bootstrap(values, draws=25, missing=missing), leave_one_out(values, missing=missing)
    assert np.mean(solved) > 0.8
    for k in range(25):
        resample, rest = np.repeat(values, drawn.counts(k), axis=0), np.delete(values, k, axis=0)
        close(drawn.samples[k], np.asarray(weigh(resample, missing=missing).weights), rtol=1e-9, atol=0)
        close(left_out.table.values[k], np.asarray(weigh(rest, missing=missing).weights), rtol=1e-9, atol=0)


def test_intervals_are_those_of_full_decompositions(solved, monkeypatch):
    values = TABLES["crowded at 1"]
    quick = bootstrap(values, draws=50)
    assert any(solved)
    assert len(quick.drawn.sets) > 1
    monkeypatch.setattr(leading, "_MOST_COLUMNS", 0)
    close(quick.intervals.values, bootstrap(values, draws=50).intervals.values, rtol=1e-9, atol=0)


def planted(leaders, random, vectors):
    """A matrix with these leading eigenvalues, whose eigenvectors lie near `vectors`."""
    turned = np.linalg.qr(vectors + 0.02 * random.standard_normal(vectors.shape)).Q
    values = np.concatenate([leaders, np.linspace(0.5, 0.1, len(vectors) - len(leaders))])
    return (turned * values) @ turned.T, turned**2 @ (values * (values > 1 - 1e-10))


@pytest.mark.parametrize("apart", [1e-2, 1e-4, 1e-6])
@pytest.mark.parametrize(
    "pattern", [(1, -1), (2, 1), (-1, -2), (0, -1), (1, 1)], ids=["across", "above", "below", "at 1", "equal"]
)
def test_eigenvalues_that_nearly_tie_at_1_are_told_apart(pattern, apart):
    random = np.random.default_rng(6)
    vectors, near = np.linalg.qr(random.standard_normal((60, 60))).Q, 1 + apart * np.array(pattern)
    matrices, communalities = map(
        np.array, zip(*(planted([9, 9, *near], random, vectors) for _ in range(8)), strict=True)
    )
    found, spectrum = leading.leading(matrices, vectors, 2, kaiser=True)
    assert found.all()
    assert (kaiser(spectrum) == 2 + (near >= 1).sum()).all()
    kept = spectrum.values * (spectrum.values > 1 - 1e-10)
    close((spectrum.basis**2 @ kept[..., None])[..., 0], communalities, atol=1e-9)


def test_a_component_that_the_start_cannot_reach_is_noticed():
    """The last two criteria are unrelated to the rest, so no product ever leads to them."""
    matrices = np.tile(np.eye(40), (6, 1, 1))
    matrices[:, :38, :38] = np.corrcoef(factored(2000, 38, 2, 7).T)
    matrices[:, 38:, 38:] *= 0.2
    start = np.linalg.eigh(matrices[0])[1][:, ::-1]
    matrices[4, 38:, 38:] = [[0.6, 0.41], [0.41, 0.6]]
    assert leading.leading(matrices, start, 2, kaiser=True)[0].tolist() == [True] * 4 + [False, True]


def test_an_iteration_that_has_not_settled_is_not_used():
    random = np.random.default_rng(8)
    vectors = np.linalg.qr(random.standard_normal((60, 60))).Q
    matrices = np.array([planted(leaders, random, vectors)[0] for leaders in ([9, 8], [9, 1.1], [9, 8])])
    assert leading.leading(matrices, vectors, 2, kaiser=True)[0].tolist() == [True, False, True]


@pytest.mark.parametrize("draws", [1, 2, 41, 100])
def test_a_single_set_of_draws_gives_its_percentiles(draws):
    result = bootstrap(factored(40, 5, 1, 9), draws=draws, n_components=1)
    close(result.intervals.values.T, np.quantile(result.samples, [0.025, 0.975], axis=0), rtol=1e-14, atol=0)
