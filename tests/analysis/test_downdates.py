"""Rows left out of a table with many criteria, where only the leading components are computed."""

import numpy as np
import pytest
from support import close

from loadstone import leave_one_out, weigh
from loadstone.analysis.sensitivity.variants import find_variants
from loadstone.numerics import nearby


def crowded(m=160, n=48):
    """Three strong components, and noise whose largest eigenvalue is so near 1 that single rows change q."""
    random = np.random.default_rng(5)
    noise, common = random.standard_normal((m, n)), random.standard_normal((m, 3)) @ random.standard_normal((3, n))
    tables = [noise + strength * common for strength in np.linspace(0.5, 1.2, 120)]
    return min(tables, key=lambda table: abs(np.linalg.eigvalsh(np.corrcoef(table.T))[-4] - 1))


@pytest.mark.parametrize(
    "options",
    [{}, {"n_components": 2}, {"scheme": "share-absolute-loadings"}, {"row_weights": np.linspace(1, 1.5, 160)}],
)
def test_downdating_equals_refitting(options, monkeypatch):
    values, solved, downdated = crowded(), [], nearby.downdated

    def watched(*arguments):
        found = downdated(*arguments)
        solved.extend(found[0])
        return found

    monkeypatch.setattr(nearby, "downdated", watched)
    result = leave_one_out(values, **options)
    assert sum(solved) > 30
    assert options or set(result.refits.q) == {3, 4}
    for row in range(len(values)):
        own = {key: np.delete(value, row) if key == "row_weights" else value for key, value in options.items()}
        expected = weigh(np.delete(values, row, axis=0), **own)
        close(result.table.values[row], np.asarray(expected.weights), rtol=1e-10, atol=0)
        assert result.refits.q[row] == expected.n_components


@pytest.mark.parametrize("rounds", [1, 20])
def test_outliers_copies_and_unsettled_rows_get_the_weights_of_a_refit(rounds, monkeypatch):
    monkeypatch.setattr(nearby, "_ROUNDS", rounds)
    values = crowded()
    values[7] *= 8
    values[9, 3] = 300
    values[:, 5] = values[:, 6]
    result = leave_one_out(values)
    for row in range(40):
        close(result.table.values[row], np.asarray(weigh(np.delete(values, row, axis=0)).weights), rtol=1e-10, atol=0)


def blocks():
    """Two groups of criteria that are exactly unrelated, so that some components owe nothing to some criteria."""
    values = crowded()
    values -= values.mean(axis=0)
    values[:, 30:] -= values[:, :30] @ np.linalg.lstsq(values[:, :30], values[:, 30:])[0]
    return values


@pytest.mark.parametrize("options", [{}, {"n_components": 2}, {"scheme": "share-absolute-loadings"}], ids=str)
@pytest.mark.parametrize(("table", "least"), [(crowded, 40), (blocks, 0)])
def test_leaving_out_a_criterion_equals_refitting(table, least, options, monkeypatch):
    values, found, solve = table(), [], nearby.without_criteria
    monkeypatch.setattr(nearby, "without_criteria", lambda *given: found.extend(own := solve(*given)) or own)
    variants = find_variants(weigh(values, **options)).by_criterion
    assert len(found) == 48
    assert sum(map(bool, found)) >= least
    for j, variant in enumerate(variants):
        expected = weigh(np.delete(values, j, axis=1), **options)
        close(np.delete(variant.weights, j), np.asarray(expected.weights), rtol=1e-9, atol=1e-13)
        assert variant.q == expected.n_components


@pytest.mark.parametrize("weighted", [False, True])
def test_a_row_left_out_no_longer_fills_gaps(weighted):
    random = np.random.default_rng(3)
    values = np.where(random.random((30, 6)) < 0.25, np.nan, crowded()[:30, :6] + 1e6)
    values[4], values[:, 5] = np.nan, np.where(np.arange(30) < 2, np.arange(30), np.nan)
    weights = random.uniform(0.1, 5, 30) if weighted else np.ones(30)
    result = leave_one_out(values, missing="mean", row_weights=weights)
    assert result.refits.lost_criterion.tolist() == [True] * 2 + [False] * 28
    for row in range(30):
        expected = weigh(np.delete(values, row, axis=0), missing="mean", row_weights=np.delete(weights, row))
        close(result.table.values[row], np.asarray(expected.weights), atol=1e-9)
        close(result.refits.means[row, :5], expected.fit.moments.means[:5], rtol=1e-13)
