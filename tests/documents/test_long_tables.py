"""Long lists, long labels and the recipe stay usable on a report's page."""

import tomllib
from itertools import chain

import pandas as pd
import pytest
from support import made_up

import loadstone
from loadstone.documents.blocks import Chart, Grid, Number
from loadstone.documents.report.outline import document
from loadstone.documents.writers.widths import TEXT_WIDTH, lay_out

SENTENCE = "I think that this statement about the course is rather long, and it goes on for a while"


def blocks(table, folder, **options):
    return document(loadstone.report(table, folder / "report.html", **options)).blocks


def test_a_long_index_lists_its_units_once_with_their_ranges(tmp_path):
    table = pd.DataFrame(made_up(180, 4) + 10, columns=list("abcd"))
    table = table.assign(Unit=[f"U{i // 2}" for i in range(180)], Year=[2020, 2021] * 90)
    options = {"all_benefit": True, "period": "Year", "draws": 30}
    found = blocks(table, tmp_path, **options)
    (ranking,) = [own for own in found if isinstance(own, Grid) and len(own.rows) >= 90]
    ranges = loadstone.sensitivity(table, **options).ranks.intervals
    assert [str(row[2]) for row in ranking.rows] == [
        f"{ranges['low'][row[0]]:.0f} to {ranges['high'][row[0]]:.0f}" for row in ranking.rows
    ]
    assert {"scores", "scores-by-rank"} & {own.name for own in found if isinstance(own, Chart)} == {"scores-by-rank"}


def test_sentences_beside_numbers_get_a_wide_column():
    header = ["Item", "Label", *(f"RC{k}" for k in range(5)), "Communality"]
    (part,) = lay_out(Grid("Loadings", header, [["Q1", SENTENCE, *[Number(-0.5, ".3f")] * 6]] * 9), "en")
    assert part.widths[1] > 0.37 * TEXT_WIDTH


def test_labels_that_many_components_would_crowd_are_listed_apart(tmp_path):
    structure = [{"name": f"x{j + 1}", "title": f"{SENTENCE} {j}"} for j in range(10)]
    found = blocks(made_up(60, 10), tmp_path, kind="components", structure=structure, n_components=7)
    labelled = [str(own.caption) for own in found if isinstance(own, Grid) and f"{SENTENCE} 0" in chain(*own.rows)]
    assert "Definitions" in labelled
    assert "Loadings" not in labelled


def long_names():
    return pd.DataFrame(
        made_up(12, 4) + 9, columns=[f'{j}. "{SENTENCE}" \\ {SENTENCE}'[: 60 * j] for j in (1, 2, 3, 4)]
    )


def test_a_recipe_keeps_long_names_on_short_lines():
    recipe = loadstone.weigh(long_names()).recipe
    assert max(map(len, recipe.to_toml().splitlines())) <= 88
    assert tomllib.loads(recipe.to_toml())["table"]["criteria"] == list(long_names().columns)


def test_the_recipe_can_be_copied_from_a_pdf(run, tmp_path):
    table = long_names().rename(columns=str.strip)
    weights = {table.columns[0]: 1.0, table.columns[1]: 2.0}
    table = table.rename(columns={table.columns[3]: "d"}).drop(columns=table.columns[2])
    study = loadstone.report(table, tmp_path / "r.pdf", weights=weights | {"d": 3.0}, all_benefit=True, draws=20)
    page = run("pdftotext", tmp_path / "r.pdf", "-")
    copied = page[page.index("# A Loadstone") :].partition('kind = "decision"')
    assert loadstone.Recipe.from_toml("".join(copied[:2])) == study.recipe


@pytest.mark.parametrize("saved", [True, False])
def test_fewer_criteria_may_leave_out_a_recipes_cost(saved):
    table = pd.DataFrame(made_up(12, 4) + 9, columns=["a", "b, c", "d", "e"])
    recipe = loadstone.Recipe(cost="a,b, c", criteria=list(table.columns) if saved else None)
    assert loadstone.rank(table, recipe=recipe).recipe.cost == ("a", "b, c")
    for criteria in (["b, c", "d", "e"], ["a", "d"], ["d", "e"]):
        expected = {name: "cost" if name in ("a", "b, c") else "benefit" for name in criteria}
        assert loadstone.rank(table, recipe=recipe, criteria=criteria).directions == expected
    with pytest.raises(loadstone.DataError, match="aa"):
        loadstone.rank(table, recipe=recipe.replace(cost="aa"), criteria="a,d")
