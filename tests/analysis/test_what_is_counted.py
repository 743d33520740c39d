"""Counts, changes and verdicts speak of the rows that were analysed, and advice can be followed."""

import numpy as np
import pandas as pd
import pytest
from support import close, codes, finding, made_up, run

import loadstone
from loadstone import DataError, pca, rank, regress, sensitivity


def thinning_panel():
    """Twenty units over four years. Five never have an "a", and only six of the others have one in the last year."""
    table = pd.DataFrame(made_up(80, 4) + 10, columns=list("abcd"))
    unit, year = np.repeat(np.arange(20), 4), np.tile(np.arange(2018, 2022), 20)
    table.loc[(unit >= 15) | ((year == 2021) & (unit >= 6)), "a"] = np.nan
    return table.assign(Unit=[f"U{i}" for i in unit], Year=year)


PANEL = {"missing": "drop", "period": "Year", "label": "Unit"}


@pytest.fixture
def html(tmp_path):
    def written(table, **options):
        loadstone.report(table, tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text("utf-8")

    return written


def test_units_without_a_row_in_the_fit_are_not_counted(html):
    table = thinning_panel()
    for result in (
        pca(table, **PANEL),
        loadstone.leave_one_out(table, **PANEL),
        regress(table, response="d", **PANEL),
        regress(table, response="d", differences=True, **PANEL),
    ):
        assert "a panel of 15 units" in finding(result, "panel-units")
    table.loc[table.Year == 2018, "b"] = np.nan
    text = html(table, all_benefit=True, draws=20, **PANEL)
    assert "covers 15 units" in text
    assert "3 periods, from 2019 to 2021" in text
    assert "from 2018" not in text
    assert "20 units" not in text


def test_places_are_gained_only_from_units_that_are_in_both_periods():
    table = thinning_panel().drop(index=[5, 30])  # and two units skip a year
    table["gained"] = (result := rank(table, all_benefit=True, **PANEL)).rows["rank_change"]
    scores = table.assign(score=result.scores).pivot(index="Unit", columns="Year", values="score")
    table["before"] = table.groupby("Unit").Year.shift()
    for row in table.dropna(subset=["a", "before"]).itertuples():
        places = scores[[row.before, row.Year]].dropna().rank(ascending=False)
        assert row.gained == places.loc[row.Unit, row.before] - places.loc[row.Unit, row.Year]
    assert table.gained[table.Year == 2021].sum() == 0


def test_a_last_period_that_has_shrunk_is_named():
    result = rank(thinning_panel(), all_benefit=True, **PANEL)
    assert "2021, has scores for only 6 of the units, against 15 in 2020" in finding(result, "last-period-shrunk")
    assert "Only 6 of the 15 units have a score in 2021." in repr(result)
    assert "last-period-shrunk" not in codes(rank(thinning_panel(), all_benefit=True, where="Year=2018:2020", **PANEL))


def test_the_rows_read_are_those_before_any_is_dropped(tmp_path):
    thinning_panel().to_csv(path := tmp_path / "t.csv", index=False)
    fitted = run("rank", path, "--missing", "drop", "--all-benefit", "--save", tmp_path / "m.json").stdout
    assert fitted.startswith("Read 80 rows")
    assert "Only 51 rows are analysed." in fitted
    assert run("apply", tmp_path / "m.json", path).stdout.startswith("Read 80 rows")


def test_a_row_that_returns_without_a_criterion_is_no_rival():
    values = made_up(14, 1, factors=1) + 0.3 * made_up(14, 4, seed=1) + 20
    values[0], values[1] = values.max() + 2, [np.nan, 40, 40, 40]
    winner = sensitivity(values, all_benefit=True, missing="drop", draws=20).winner
    first, *rest = map(str, winner.sentences)
    assert (winner.label, winner.rests_on) == ("1", [])
    assert '"2"' not in first
    assert 'Leaving out "x1" also changes the sample: 1 row that lacks it is then ranked.' in rest
    assert 'First place then goes to "2", which has no score here.' in rest


PHONES = {
    "Phone": ["Strong", "Cheap", "Plain", "Old", "Slow"],
    "Price": [9.0, 1.0, 5.0, 6.0, 7.0],
    "Memory": [24.0, 16.0, 16.0, 16.0, 16.0],
    "Cores": [8.0, 6.0, 5.0, 4.0, 3.0],
    "Battery": [3.0, 9.0, 4.0, 3.5, 3.2],
}


def test_a_winner_that_only_other_weights_unseat_holds_as_weighed():
    result = sensitivity(PHONES, cost="Price", weights="Price=1,Memory=6,Cores=8,Battery=1", draws=100)
    assert (result.winner.holds, result.winner.holds_as_weighed) == (False, True)
    assert result.verdict.startswith("With the given weights the winner holds, but not if they are replaced")
    assert "depend most on" not in result.verdict
    assert "rests-on-one-row" not in codes(result)
    narrow = sensitivity(PHONES, cost="Price", weights="Price=2,Memory=3,Cores=3,Battery=2", draws=100)
    assert narrow.winner.holds_as_weighed is False
    assert sensitivity(PHONES, cost="Price", draws=20).winner.holds_as_weighed is None


def test_a_near_tie_is_printed_with_the_digits_that_part_it():
    table = {"Name": list("ABCD"), "x": [10.0, 9.0, 0.0, 5.0], "y": [8.996, 10.0, 0.0, 4.0]}
    shown = repr(rank(table, all_benefit=True, scheme="equal", normalize="minmax"))
    assert 'with a score of 0.9500, ahead of "A" with 0.9498. That is nearly a tie' in shown
    assert "nearly a tie" not in repr(rank(table | {"y": [5.0, 10.0, 0.0, 4.0]}, all_benefit=True, scheme="equal"))


def test_a_low_kmo_on_few_rows_is_not_called_strong_enough(html):
    values = made_up(21, 20, factors=3)
    result = pca(values)
    assert result.adequacy.worthwhile
    assert result.adequacy.kmo < 0.5
    assert "only 21 rows for 20 criteria" in finding(result, "few-rows")
    text = html(values, kind="components")
    assert "strong enough" not in text
    assert "measure is below 0.5" in text
    assert "few-rows" not in codes(pca(made_up(60, 20)))


def test_a_criterion_that_is_largely_filled_is_named():
    table = thinning_panel()
    assert '"a" (up to 36%)' in finding(pca(table, missing="median"), "much-filled")
    assert "much-filled" not in codes(pca(table.iloc[:60], missing="median"))


def test_a_regression_on_differences_calls_them_changes(html):
    table = thinning_panel().drop(columns="a")
    options = {"response": "d", "differences": True, "period": "Year"}
    assert regress(table, **options).figure("observed-fitted").axes[0].get_xlabel() == "Δ(d), fitted"
    assert "Descriptive statistics of the changes" in html(table, **options)


def test_many_thinly_covered_rows_get_advice_that_covers_them_all():
    values = made_up(30, 4)
    values[:8, :3] = values[8, 0] = np.nan
    result = rank(values, all_benefit=True, scheme="equal", missing="available")
    message = finding(result, "rows-thinly-covered")
    assert "--drop-row" not in message
    assert 'they lack "x1" and "x2"' in message
    close(result.score_rows["coverage"], [0.25] * 8 + [0.75] + [1] * 21)


def test_the_question_on_many_gaps_counts_them_by_column():
    table = thinning_panel()
    table.loc[:2, "c"] = np.nan
    with pytest.raises(DataError, match=r'32 cells are missing, in "a" \(29\) and "c" \(3\).* 80 rows.* leave 48\.'):
        pca(table)
    with pytest.raises(DataError, match=r'missing in "d" \(80\), "a" \(29\)'):
        pca(table.assign(d=np.nan), criteria="a,b,c,d", missing="drop")


def test_names_that_repeat_an_instruction_lose_their_middle(tmp_path):
    names = [f"Q[{j}]. {'Please think of the course and tick one box. ' * 9}[Statement {j}]" for j in range(12)]
    table = pd.DataFrame(made_up(40, 12), columns=names).mask(np.eye(40, 12, dtype=bool) | np.eye(40, 12, -9, bool))
    table.to_csv(path := tmp_path / "t.csv", index=False)
    assert len(run("pca", path, code=1).output) < 1300
    shown = run("pca", path, "--missing", "mean", "--rotate", "varimax").output
    assert max(map(len, shown.splitlines())) < 1000
    assert all(f"Q[{j}]. Please" in shown and f"[Statement {j}]" in shown for j in range(12))


def test_a_saved_models_weights_have_their_labels(tmp_path):
    structure = [{"name": "Price", "title": "Price in euros"}, {"name": "Cores"}, {"name": "Battery"}]
    loadstone.weigh(PHONES, structure=structure).save(tmp_path / "m.json")
    assert "Price in euros" in repr(loadstone.load(tmp_path / "m.json").apply(PHONES))
