import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from support import DATA, close, codes, finding, made_up, on_reference, reference, streamed
from threadpoolctl import threadpool_limits

from loadstone import DataError, bootstrap, example, leave_one_out, pca, rank, sensitivity, weigh
from loadstone.analysis.sensitivity import doubts, draws, rivals


def spoiled(kind):
    values = made_up(*{"wide": (9, 14), "many criteria": (70, 52)}.get(kind, (25, 5)))
    if kind == "outlier":
        values[0, 1] = 1e12
    elif kind == "dummy":
        values[:, 2] = np.arange(25) == 7
    elif kind == "gaps":
        values[[3, 8, 9], [0, 4, 4]] = np.nan
    return values


CASES = [
    *((kind, {}) for kind in ("plain", "outlier", "dummy", "wide", "many criteria")),
    *(("plain", {"retain": rule}) for rule in ("variance", "scree", "parallel", "broken-stick", "map")),
    *(("plain", {"scheme": scheme}) for scheme in ("pc1-absolute", "share-absolute-loadings", "oecd")),
    *(("gaps", {"missing": policy}) for policy in ("mean", "median", "pairwise", "impute")),
    ("gaps", {"missing": "mean", "row_weights": np.arange(1.0, 26)}),
    ("gaps", {"missing": "pairwise", "row_weights": np.arange(1.0, 26)}),
    ("plain", {"n_components": 3}),
    ("plain", {"spearman": True}),
    ("dummy", {"row_weights": np.arange(1.0, 26)}),
    ("outlier", {"pillar": {"a": "x1,x2,x3", "b": "x4", "c": "x5"}, "cost": "x2"}),
]


def refit(values, rows, options):
    if "row_weights" in options:
        options = {**options, "row_weights": options["row_weights"][rows]}
    return weigh(values[rows], **options)


@pytest.mark.parametrize(("kind", "options"), CASES)
def test_resamples_equal_refitting_from_scratch(kind, options):
    values, options = spoiled(kind), {**options, "draws": 30}
    everyone = np.arange(len(values))
    left_out, drawn = leave_one_out(values, **options), bootstrap(values, **options)
    for row in everyone:
        expected = refit(values, np.delete(everyone, row), options)
        close(left_out.table.values[row], np.asarray(expected.weights), atol=1e-9)
        assert left_out.refits.q[row] == expected.n_components
    for draw in range(30):
        close(
            drawn.samples[draw],
            np.asarray(refit(values, np.repeat(everyone, drawn.counts(draw)), options).weights),
            atol=1e-9,
        )


def test_dropped_rows_take_no_part():
    values = spoiled("gaps")
    complete = values[~np.isnan(values).any(axis=1)]
    close(bootstrap(values, missing="drop", draws=40).samples, bootstrap(complete, draws=40).samples)
    assert "4" not in leave_one_out(values, missing="drop").labels


def test_draws_repeat_whatever_the_threads_and_batches(monkeypatch):
    monkeypatch.setattr("loadstone.analysis.fitting.fit._HELD_CELLS", 0)
    values = made_up(20_000, 4)
    first = bootstrap(values, draws=60)
    with threadpool_limits(1):
        assert np.array_equal(bootstrap(values, draws=60).samples, first.samples)
    close(bootstrap(streamed(values, 3001), draws=60).samples, first.samples)
    counts = first.counts(53)
    assert counts.sum() == 20_000
    assert (counts == 0).mean() == pytest.approx(np.exp(-1), abs=0.01)
    close(first.samples[53], np.asarray(weigh(np.repeat(values, counts, axis=0)).weights))
    assert not np.array_equal(bootstrap(values, draws=60, seed=1).samples, first.samples)


def test_degenerate_draws_are_counted():
    result = bootstrap(spoiled("dummy"), draws=200)
    missed = sum(result.counts(draw)[7] == 0 for draw in range(200))
    assert result.degenerate == {"constant_criterion": missed, "unusable": 0}
    assert f"In {missed} of 200 draws" in finding(result, "degenerate-draws")
    assert '"8"' in finding(leave_one_out(spoiled("dummy")), "rests-on-one-row")
    assert bootstrap(made_up(5, 6), n_components=3).degenerate["unusable"] > 0


@pytest.mark.parametrize("path", sorted((DATA / "cases/numeric").glob("*.csv")), ids=lambda path: path.stem)
def test_hard_cases_never_crash(path):
    try:
        weights = weigh(path, missing="mean").weights
    except DataError:
        return
    result = sensitivity(path, all_benefit=True, missing="mean", draws=50, method="topsis", normalize="vector")
    assert json.loads(result.to_json())["weights"] == dict(weights)
    assert result.verdict in " ".join(repr(result).split())


def test_weights_for_every_q_and_scheme_match_r():
    result, expected = on_reference(sensitivity, "decathlon", draws=20), reference("decathlon")["weights"]
    assert result.by_components.columns == tuple(map(str, range(1, 11)))
    close(result.by_components["3"], expected["communality"]["q3"])
    close(result.by_scheme["oecd"], expected["oecd"]["q4"], atol=1e-6)
    close(result.by_scheme["equal"], [0.1] * 10)
    assert result.ranks is None


def test_leaving_out_a_criterion_equals_excluding_it():
    result = sensitivity(example("suppliers"), draws=20)
    for name in result.criteria:
        without = rank(example("suppliers"), exclude=name)
        assert {**without.weights, name: 0} == pytest.approx(dict(result.by_criterion[name]))
        assert result.ranks.winners["criterion"][name] == without.ranking[0].label


@pytest.mark.parametrize("kind", ["plain", "outlier", "dummy"])
@pytest.mark.parametrize(
    "options", [{}, {"method": "topsis", "normalize": "vector"}, {"normalize": "minmax"}, {"method": "pc1"}]
)
def test_reversals_equal_ranking_from_scratch(kind, options):
    values, options = spoiled(kind), {"cost": "x3", **options}
    result, before = sensitivity(values, draws=20, **options), rank(values, **options).ranks
    for row in range(25):
        rest, after = np.delete(np.arange(25), row), rank(np.delete(values, row, axis=0), **options).ranks
        swaps = sum(
            (before[rest[i]] - before[rest[j]]) * (after[i] - after[j]) < 0 for i, j in combinations(range(24), 2)
        )
        assert result.ranks.reversals.pairs[row] == swaps
        assert result.ranks.reversals.winners[row] == str(rest[after.argmin()] + 1)


@pytest.mark.parametrize("followed", [300, 10])
def test_rank_intervals_come_from_each_draws_own_fit(followed, monkeypatch):
    for name in ("MOST_FOLLOWED", "MOST_PAIRED", "LEADERS"):
        monkeypatch.setattr(rivals, name, followed)
    values = made_up(40, 5)
    result = sensitivity(values, all_benefit=True, draws=200, n_components=2)
    ranks = []
    for draw, weights in enumerate(result.bootstrap.samples):
        resample = np.repeat(values, result.bootstrap.counts(draw), axis=0)
        ranks.append(stats.rankdata(-(values / resample.std(axis=0)) @ weights))
    table = result.ranks.intervals
    ranks = np.array(ranks)[:, [int(label) - 1 for label in table.rows]]
    close(table.values[:, 1:3].T, np.quantile(ranks, [0.025, 0.975], axis=0, method="inverted_cdf"))
    close(table["first"], (ranks == 1).mean(axis=0))
    assert (len(table), "sampled" in codes(result)) == (min(followed, 40), followed == 10)
    other = rank(values, all_benefit=True, n_components=2, method="geometric")
    close(result.ranks.correlations["sum"]["geometric"], stats.spearmanr(result.ranking.scores, other.scores).statistic)
    close(result.ranks.ranks["geometric"], other.ranks[[int(label) - 1 for label in table.rows]])


def test_screening_finds_the_rows_that_matter(monkeypatch):
    values = made_up(3000, 6)
    exact = leave_one_out(values)
    monkeypatch.setattr("loadstone.analysis.sensitivity.leave_one_out.MOST_LEFT_OUT", 150)
    screened = leave_one_out(values)
    assert "150 most influential" in finding(screened, "screened")
    assert set(np.argsort(-np.abs(exact.changes[0]))[:10]) <= set(screened.positions)
    close(screened.table, exact.table.values[screened.positions])


def test_the_verdict_follows_the_numbers():
    values = made_up(200, 5)
    values[17] = values.max(axis=0)
    assert sensitivity(values, all_benefit=True).verdict.startswith('The winner holds: "18" stays first')
    shaky = on_reference(sensitivity, "usarrests")
    assert 'matters most: with 2 components, the weight of "UrbanPop"' in shaky.verdict
    assert "UrbanPop" not in shaky.firm


def as_panel(values, sizes):
    unit = np.repeat(np.arange(len(sizes)), sizes)
    years = np.concatenate([2020 - np.arange(size) for size in sizes])
    columns = {f"x{j + 1}": column for j, column in enumerate(values.T)}
    return unit, {"Country": [f"Land {own}" for own in unit], "Year": years, **columns}


@pytest.mark.parametrize(
    ("kind", "options"),
    [("plain", {}), ("outlier", {"period": "Year"}), ("gaps", {"missing": "mean"}), ("plain", {"spearman": True})],
)
def test_a_panel_is_resampled_by_whole_units(kind, options):
    values = spoiled(kind)
    unit, table = as_panel(values, [3, 3, 2, 3, 1, 3, 3, 2, 2, 3])
    drawn, left_out = bootstrap(table, draws=30, **options), leave_one_out(table, **options)
    plain = {key: value for key, value in options.items() if key != "period"}
    assert left_out.labels == [f"Land {own}" for own in range(10)]
    for own in range(10):
        close(left_out.table.values[own], np.asarray(weigh(values[unit != own], **plain).weights), atol=1e-9)
    for draw in range(30):
        counts = drawn.counts(draw)
        assert all(np.ptp(counts[unit == own]) == 0 for own in range(10))
        close(drawn.samples[draw], np.asarray(weigh(np.repeat(values, counts, axis=0), **plain).weights), atol=1e-9)
    assert "10 units" in finding(drawn, "panel-units")


@pytest.mark.parametrize("missing", [None, "mean"])
def test_a_long_table_is_drawn_in_bundles_that_equal_refitting(missing, monkeypatch):
    values = made_up(4000, 5)
    values[::7, 2] = np.nan if missing else 0
    by_rows = bootstrap(values, missing=missing, draws=400)
    monkeypatch.setattr(draws, "BUDGET_SECONDS", 1e-3)
    monkeypatch.setattr(draws, "MOST_BUNDLES", 300)
    result = bootstrap(values, missing=missing, draws=400)
    assert "300 bundles" in finding(result, "sampled")
    close(result.samples[31], np.asarray(weigh(np.repeat(values, result.counts(31), axis=0), missing=missing).weights))
    close(result.samples.std(axis=0), by_rows.samples.std(axis=0), rtol=0.2)


def test_an_interval_spans_those_at_each_doubtful_number_of_components(monkeypatch):
    values = np.random.default_rng(3).standard_normal((15, 6))
    monkeypatch.setattr(doubts, "MOST_LONERS", 0)
    result = bootstrap(values, draws=200)
    assert result.n_components == 3
    runs = [result, *(bootstrap(values, draws=200, n_components=q) for q in (1, 2, 3))]
    ends = np.array([np.nanquantile(own.samples, [0.025, 0.975], axis=0) for own in runs])
    close(result.intervals.values.T, [ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])
    close(runs[2].intervals.values.T, ends[2])
    assert result.largest is None


def test_the_largest_weight_is_named_only_when_the_draws_agree():
    random = np.random.default_rng(0)
    values = random.standard_normal((400, 1)) * [3, 0.8, 0.8, 0.8, 0.8] + random.standard_normal((400, 5))
    assert '"x1" has the largest weight' in sensitivity(values, draws=100).verdict
    assert "cannot be told apart" in sensitivity(values[:, 1:], draws=100).verdict


def test_too_few_rows_get_no_intervals():
    result = sensitivity(made_up(5, 3), all_benefit=True, draws=50)
    contents = result.to_dict()
    assert contents["intervals"]["x1"] == [None, None]
    assert contents["rank_intervals"][0]["low"] is None
    assert (result.firm, result.largest) == ([], None)
    assert "5 rows" in finding(result, "no-intervals")
    assert "95%" not in repr(result)


def test_eigenvalue_intervals_are_those_of_pca():
    states = example("states")
    close(bootstrap(states, draws=10).eigenvalue_intervals, pca(states).intervals.table.values[:, 1:])
