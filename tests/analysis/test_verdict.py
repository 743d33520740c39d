"""Each comparison is a run of that choice by itself, and the verdict agrees with all of them."""

import json
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from support import DATA, close, finding

from loadstone import LoadstoneError, OptionError, example, rank, sensitivity
from loadstone.cli.commands import main

FAULTS = DATA / "cases" / "faults"
SUPPLIERS = {"cost": "Price,Lead time,Distance", "method": "topsis"}
PILLARS = {"One": "A,B,C", "Two": "D,E"}
OPTIONS = [
    {},
    {"spearman": True, "method": "topsis"},
    {"method": "pc1"},
    {"method": "components", "retain": "parallel"},
    {"missing": "mean", "normalize": "minmax"},
    {"missing": "mean", "log": "B"},
    {"missing": "median", "method": "geometric"},
    {"missing": "drop", "method": "topsis"},
    {"missing": "pairwise", "method": "topsis"},
    {"missing": "available", "pillar": PILLARS},
    {"missing": "impute"},
    {"winsorise": True},
    {"normalize": "rank"},
    {"normalize": "rank", "pillar": PILLARS, "scheme": "equal"},
    {"pillar": PILLARS, "missing": "mean"},
    {"pillar": PILLARS, "method": "topsis", "spearman": True},
    {"scheme": "entropy", "method": "topsis"},
    {"scheme": "critic", "row_weights": "Size"},
    {"weights": "A=3,B=1,C=2,D=2,E=1", "missing": "median"},
    {"period": "Year"},
    {"period": "Year", "missing": "mean", "method": "topsis"},
]


def made(seed, options):
    """Twelve rows, close enough together for the winner to change often."""
    random = np.random.default_rng(seed)
    values = 20 + random.normal(size=(12, 2))[:, [0, 0, 0, 1, 1]] + 1.2 * random.normal(size=(12, 5))
    if "winsorise" in options:
        values[2, 0] += 30
    if "missing" in options:
        values[[0, 3, 7], [1, 4, 1]] = np.nan
    table = {"Name": [f"R{i}" for i in range(12)], **dict(zip("ABCDE", values.T, strict=True))}
    if "period" in options:
        table |= {"Name": [f"R{i // 2}" for i in range(12)], "Year": [2020, 2021] * 6}
    return table | ({"Size": random.uniform(1, 3, 12)} if "row_weights" in options else {})


def alone(table, options, **changes):
    """The winner and the ranks of one run, or None twice if it is refused."""
    try:
        result = rank(table, **{**options, **changes})
    except LoadstoneError:
        return None, None
    return result.top(1).rows[0], {place.label: place.rank for place in result.ranking}


@pytest.mark.parametrize("place", range(len(OPTIONS)), ids=[str(options) for options in OPTIONS])
def test_each_comparison_equals_running_that_choice(place):
    options = {"cost": "C", "draws": 30, **OPTIONS[place]}
    table = made(place, options)
    found, before = sensitivity(table, **options).to_dict(), alone(table, options)[1]
    for record in found["leave_one_out"]:
        keep = np.array([name != record["label"] for name in table["Name"]])
        first, after = alone({key: np.array(cells)[keep] for key, cells in table.items()}, options)
        rivals = [name for name in after if not name.endswith("2020")]
        assert record["winner"] == first
        assert record["reversals"] == sum(before[a] < before[b] and after[a] > after[b] for a in rivals for b in rivals)
    for record in found["leave_criterion_out"]:
        assert record["winner"] == alone(table, options, exclude=record["criterion"])[0]
    for record in found["by_components"]:
        assert record["winner"] == alone(table, options, n_components=record["components"], retain=None)[0]
    plain = {"method": None} if options.get("method") in ("pc1", "components") else {}
    runs = [(own["scheme"], own["winner"], {"scheme": own["scheme"], **plain}) for own in found["schemes"]]
    for own in found["methods"]:
        signed = own["method"] in ("pc1", "components")
        reset = ["normalize"] if signed or own["method"] == "geometric" else []
        reset += ["scheme", "weights"] if signed else []
        runs.append((own["method"], own["winner"], {"method": own["method"], **dict.fromkeys(reset)}))
    toggled = (own for own in found["treatments"] if own["treatment"] != "extreme-cells")
    runs += [(own["treatment"], own["winner"], {"winsorise": own["treatment"] == "winsorise"}) for own in toggled]
    for key, winner, changes in runs:
        first, ranks = alone(table, options, **changes)
        assert winner == first, key
        assert not ranks or all(ranks[own["label"]] == own[key] for own in found["ranks_compared"]), key
    agrees_with_its_tables(found)


def agrees_with_its_tables(found):
    winner, q = found["winner"], found["n_components"] or 0
    rows = [own for own in found["leave_one_out"] if own["label"] not in (winner["label"], winner["label"].split()[0])]
    near = [own for own in found["by_components"] if abs(own["components"] - q) <= 1]
    schemes = [own for own in found["schemes"] if "same_as" not in own]
    records = [*rows, *near, *schemes, *found["methods"], *found["treatments"]]
    others = Counter(own["winner"] for own in records if own["winner"] not in (None, winner["label"]))
    assert others == Counter(own["winner"] for own in winner["upsets"] if own["kind"] not in ("draws", "choices"))
    assert winner["holds"] == (not winner["upsets"]) == found["verdict"].startswith("The winner holds")
    assert winner["holds"] == (winner["rival"] is None)
    if winner["holds"]:
        assert found["choices"]["ranks"][0]["first"] >= 0.75
    rivals = {own["label"] for own in found["rank_intervals"]} - {winner["label"]}
    needed = {own["criterion"] for own in found["leave_criterion_out"] if own["winner"] in rivals}
    assert needed <= set(winner["rests_on"])


def test_a_left_out_row_names_the_right_winner_under_spearman():
    path, options = FAULTS / "spearman_upset.csv", {**SUPPLIERS, "spearman": True}
    found = sensitivity(path, draws=30, **options).to_dict()
    for record in found["leave_one_out"]:
        assert record["winner"] == rank(path, drop_row=record["label"], **options).ranking[0].label


def test_topsis_beside_the_first_component_is_topsis_by_itself():
    result = sensitivity(FAULTS / "pc1_comparison.csv", draws=30, **{**SUPPLIERS, "method": "pc1"})
    assert result.ranks.winners["method"]["topsis"] == "Hazel"


def test_a_row_that_changes_the_winner_heads_its_table():
    result = sensitivity(FAULTS / "upset_not_listed.csv", draws=30, **SUPPLIERS)
    lines = repr(result).splitlines()
    assert lines[1 + next(i for i, line in enumerate(lines) if line.startswith("Without"))].startswith("Pine")
    assert 'without "Pine"' in result.verdict
    assert not result.winner.holds


def test_the_first_sentence_names_the_rival_and_what_decides():
    result = sensitivity(example("suppliers"), draws=200)
    first = str(result.winner.sentences[0])
    assert first.startswith('The winner does not hold: "Elm" gives way to "Alder" with 1 component and with entropy')
    assert 'what decides is "Capacity"' in first
    assert 'rests on one criterion, "Capacity"' in first
    assert "pc1" not in result.ranks.ranks.columns  # it would reward a high price


def test_a_win_on_one_extreme_cell_does_not_hold():
    values = 10 + np.random.default_rng(2).normal(size=(30, 1)) + np.random.default_rng(3).normal(size=(30, 4))
    values[4] = np.median(values, axis=0) + np.array([90, 0.8, 0.8, 0.8])
    winner = sensitivity(values, all_benefit=True, draws=50, scheme="equal").winner
    assert (winner.label, winner.holds) == ("5", False)
    assert "outliers" in {upset.kind for upset in winner.upsets}
    assert "rests on one extreme cell" in str(winner.sentences[0])


def test_a_shared_first_place_does_not_hold():
    values = np.random.default_rng(0).uniform(1, 2, (10, 3))
    values[[2, 6]] = 2.2
    winner = sensitivity(values, all_benefit=True, draws=20).winner
    assert (winner.label, winner.holds, winner.rival) == ("3", False, "7")


def run(*arguments):
    result = CliRunner().invoke(main, ["sensitivity", *map(str, arguments), "--draws", "40"])
    return result.exit_code, result.stdout


def test_the_terminal_opens_with_one_screen_and_shows_coinciding_schemes_once():
    path = example("suppliers")
    assert len(run(path)[1].splitlines()) <= 30
    shown = run(path, "--components", "1", "--show", "schemes,methods")[1]
    assert "the weights are those under Communalities: OECD Handbook." in shown
    assert shown.count("Absolute loadings") == 2  # in the note under each table
    assert run(path, "--show", "nothing")[0] != 0


def test_every_row_has_ranges_that_can_be_written(tmp_path):
    values = np.random.default_rng(0).normal(size=(400, 4)) + np.random.default_rng(1).normal(size=(400, 1))
    np.savetxt(tmp_path / "t.csv", values, delimiter=",", header="a,b,c,d", comments="")
    assert run(tmp_path / "t.csv", "--all-benefit", "--ranks", "-o", tmp_path / "ranges.csv")[0] == 0
    lines = (tmp_path / "ranges.csv").read_text("utf-8-sig").splitlines()
    assert lines[0] == "row,rank,low,high,first,choices: median,choices: low,choices: high,choices: first"
    assert [int(line.split(",")[1]) for line in lines[1:]] == rank(values, all_benefit=True).ranks.tolist()


def test_each_choices_shift_is_that_of_running_it():
    options = {"cost": "C", "missing": "mean", "pillar": PILLARS, "winsorise": True}
    table = made(1, options)
    choices, before = sensitivity(table, draws=100, **options).choices, rank(table, **options).ranks
    shifts = {shift.choice: shift.places for shift in choices.shifts}
    for choice, runs in {
        "gaps": [{"missing": "median"}, {"missing": "available"}],
        "outliers": [{"winsorise": False}],
        "scaling": [{"normalize": "minmax"}, {"normalize": "rank"}],
        "method": [{"method": "topsis"}, {"method": "geometric"}],
    }.items():
        close(shifts[choice], np.mean([np.abs(rank(table, **{**options, **own}).ranks - before) for own in runs]))
    assert choices.ranks["first"].array.sum() == pytest.approx(1)


def test_a_row_that_is_best_in_everything_is_first_under_every_choice():
    table = made(4, {})
    for name in "ABCDE":
        table[name][5] = table[name].max() + 0.5
    result = sensitivity(table, all_benefit=True, draws=100)
    assert json.loads(result.to_json())["choices"]["ranks"][0] == {
        "label": "R5", "rank": 1, "median": 1, "low": 1, "high": 1, "first": 1,
    }  # fmt: skip
    assert result.winner.holds


def test_a_files_own_weights_are_among_the_comparisons(tmp_path):
    lines = example("suppliers").read_text("utf-8").splitlines()
    (tmp_path / "own.csv").write_text("\n".join([*lines[:2], "Weights,0.3,0.2,0.1,0.2,0.1,0.1", *lines[2:]]))
    result = sensitivity(tmp_path / "own.csv", draws=20)
    close(result.by_scheme["given"], [0.3, 0.2, 0.1, 0.2, 0.1, 0.1])
    assert "given" in result.ranks.ranks.columns


def test_other_methods_are_pymcdms():
    from pymcdm import methods

    table = made(0, {})
    values, signs = np.column_stack([table[name] for name in "ABCDE"]), np.array([1, 1, -1, 1, 1])
    result = rank(table, cost="C", compare="all")
    for key in ("marcos", "mabac", "edas", "cocoso", "aras", "waspas", "vikor"):
        method = getattr(methods, key.upper())()
        close(result.compared.ranks[key], method.rank(method(values, result.weights.array, signs, validation=False)))
    close(result.compared.ranks["topsis"], rank(table, cost="C", method="topsis").ranks)
    mean = np.mean(list(result.compared.ranks.values()), axis=0)
    close(result.compared.consensus, [1 + (mean < own).sum() for own in mean])
    close(result.score_rows["rank: consensus"], result.compared.consensus)
    assert "vikor" in sensitivity(table, cost="C", compare="vikor", draws=20).ranks.ranks.columns


def test_copras_prefers_the_cheaper_of_two_equal_offers():
    table = {"Offer": ["dear", "cheap", "fair"], "Price": [9.0, 3.0, 5.0], "Quality": [5.0, 5.0, 5.1]}
    close(rank(table, cost="Price", compare="copras").compared.ranks["copras"], [3, 1, 2])


def test_a_method_that_cannot_handle_the_table_is_left_out_with_the_reason():
    table = made(0, {})
    table["C"][0] = 0
    assert '"C"' in rank(table, cost="C", compare="marcos,vikor").to_dict()["compared"]["left_out"]["marcos"]
    table["A"][0] = -1
    result = rank(table, all_benefit=True, compare="all")
    assert set(result.compared.left_out) == {"marcos", "edas", "copras", "aras", "waspas"}
    assert 'negative values in "A"' in finding(result, "method-left-out")
    with pytest.raises(OptionError, match="marcos"):
        rank(table, all_benefit=True, compare="markos")
