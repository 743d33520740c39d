"""Rows at an end of a decision matrix that are no alternatives, under a name that says nothing."""

import numpy as np
import pandas as pd
import pytest

from loadstone import rank

RNG = np.random.default_rng(1)
OFFERS = pd.DataFrame(
    (RNG.lognormal(0, 0.2, (7, 5)) * [900, 7, 12, 55, 0.7]).round(2),
    pd.Index(["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Ivy"], name="Name"),
    ["Price", "Quality", "Delivery", "Distance", "Uptime"],
)
ROWS = {
    "latest years": [2019, 2020, 2020, 2018, 2021],
    "numbering": [1, 2, 3, 4, 5],
    "codes": [101, 102, 103, 104, 105],
    "count": [7] * 5,
    "signed weights": [-0.3, 0.25, -0.2, -0.15, 0.1],
    "optimum": OFFERS.min().where([True, False, True, True, False], OFFERS.max()).tolist(),
}


def with_row(cells, first):
    row = pd.DataFrame([cells], ["Xyz"], OFFERS.columns)
    return pd.concat([row, OFFERS] if first else [OFFERS, row]).rename_axis("Name")


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("kind", ROWS)
def test_a_row_of_another_kind_is_asked_about(kind, first, refusal):
    assert refusal(with_row(ROWS[kind], first).to_csv()).choices == ("Xyz",)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("initials", ["C B C C B", "nb b nb nb b"])
def test_the_initials_of_benefit_and_cost(initials, first):
    expected = rank(OFFERS, cost=["Price", "Delivery", "Distance"])
    assert np.allclose(rank(with_row(initials.split(), first)).scores, expected.scores)


def test_a_wide_table_of_nothing_but_a_total(refusal):
    assert (
        refusal(pd.DataFrame([np.arange(80) + 0.5], ["Jobless, total"]).add_prefix("Month ").to_csv()).code
        == "summary-row"
    )
