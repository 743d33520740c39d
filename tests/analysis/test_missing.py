import numpy as np
import pandas as pd
import pytest
from support import close, codes, finding, frame, made_up, plain_weights, reference, reference_path, streamed

from loadstone import DataError, pca, rank, weigh

AIR = reference_path("airquality")


def holed(m, n, share=0.1, seed=0):
    values = made_up(m, n, seed)
    return np.where(np.random.default_rng(seed + 1).random((m, n)) < share, np.nan, values)


def test_gaps_stop_the_run_by_default():
    with pytest.raises(DataError, match=r'"Ozone" in row "1973-05-05" \(line 6\).*leave 111.*--missing') as caught:
        weigh(AIR)
    assert (caught.value.option, len(caught.value.cells)) == ("missing", 44)


def test_each_policy_matches_r_and_says_what_it_did():
    expected = reference("airquality")["missing"]
    dropped, filled, paired = (weigh(AIR, missing=policy) for policy in ("drop", "mean", "pairwise"))
    assert (dropped.n_rows, filled.n_rows) == (111, 153)
    assert "42 rows of 153" in finding(dropped, "rows-dropped")
    close(filled.eigenvalues, expected["mean_imputed"]["eigenvalues"])
    close(filled.weights, expected["mean_imputed"]["weights"]["communality"][f"q{filled.n_components}"])
    assert '44 cells are missing, in "Ozone" (37) and "Solar.R" (7)' in finding(filled, "cells-filled")
    close(paired.weights, expected["pairwise"]["weights"]["communality"][f"q{paired.n_components}"])
    close(pca(AIR, missing="pairwise").correlations, expected["pairwise"]["correlation_matrix"])
    close(paired.fit.moments.deviations, frame("airquality").std())


@pytest.mark.parametrize("size", [1, 7, 500])
@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e9, 1), (0, 2.0**600), (0, 2.0**-600)])
def test_streamed_policies_match_pandas(size, offset, unit):
    values = np.round(holed(80, 5) * 64) / 64
    values[:10, 2] = np.nan
    table, source = pd.DataFrame(values), streamed((values + offset) * unit, size)
    close(weigh(source, missing="drop").weights, plain_weights(table.dropna()))
    close(weigh(source, missing="mean").weights, plain_weights(table.fillna(table.mean())))
    close(pca(source, missing="pairwise").correlations, table.corr())


def test_a_wide_table_is_filled():
    table = pd.DataFrame(holed(12, 40, 0.05))
    close(weigh(table, missing="mean").weights, plain_weights(table.fillna(table.mean())))
    assert "cells-filled" in codes(weigh(table, missing="impute"))


def test_contradictory_pairs_are_repaired_and_reported():
    x, gap = np.arange(6.0), np.full(6, np.nan)
    values = np.vstack([np.column_stack(part) for part in ((x, x, gap), (gap, x, x), (x, gap, -x))])
    result = weigh(values, missing="pairwise")
    assert "not positive semi-definite" in finding(result, "matrix-repaired")
    assert result.eigenvalues.min() >= 0
    close(result.eigenvalues.sum(), 3)


def test_imputation_is_the_fixed_point_of_the_published_iteration():
    values = holed(120, 6)
    gaps = np.isnan(values)
    filled = np.where(gaps, np.nanmean(values, axis=0), values)
    q = int((np.linalg.eigvalsh(np.corrcoef(filled.T)) >= 1).sum())
    for _ in range(300):
        means, deviations = filled.mean(axis=0), filled.std(axis=0)
        u, s, vt = np.linalg.svd((filled - means) / deviations, full_matrices=False)
        shrunk = s[:q] - (s[q:] ** 2).mean() / s[:q]
        filled = np.where(gaps, (u[:, :q] * shrunk) @ vt[:q] * deviations + means, values)
    close(weigh(values, missing="impute").weights, plain_weights(filled), atol=1e-7)


def test_imputation_recovers_cells_better_than_means():
    truth, values = made_up(400, 8), holed(400, 8, 0.2)
    filled = {p: pca(values, missing=p, n_components=8).reconstruction for p in ("mean", "impute")}
    errors = {policy: ((np.asarray(table) - truth) ** 2).sum() for policy, table in filled.items()}
    assert errors["impute"] < 0.9 * errors["mean"]


@pytest.mark.parametrize(("policy", "scored"), [("drop", 111), ("pairwise", 111), ("mean", 153), ("impute", 153)])
def test_how_rows_with_gaps_are_scored(policy, scored):
    result = rank(AIR, all_benefit=True, missing=policy)
    assert len(result.ranking) == scored
    written = result.rows.to_polars()
    assert (len(written), written["score"].count(), written["Ozone"].null_count()) == (153, scored, 37)
    assert ("rows-unranked" in codes(result)) == (policy == "pairwise")


@pytest.mark.parametrize("policy", ["drop", "mean", "pairwise", "impute"])
def test_no_policy_hides_an_infinity_or_an_empty_column(policy):
    values = holed(30, 4)
    values[5, 1] = -np.inf
    with pytest.raises(DataError, match='"x2" in row "6"'):
        weigh(values, missing=policy)
    values[:, 1] = np.nan
    with pytest.raises(DataError, match="--exclude"):
        weigh(values, missing=policy)


def test_a_pair_that_never_meets_is_named():
    values = made_up(20, 3)
    values[:10, 0] = values[10:, 1] = np.nan
    with pytest.raises(DataError, match='"x1" and "x2" have no correlation'):
        weigh(values, missing="pairwise")
