"""A publisher's marks in and around numbers: dashes for zero, brackets for doubt, and words for a gap."""

import numpy as np
import pandas as pd
import pytest

from loadstone import weigh
from loadstone.errors import DataError

RNG = np.random.default_rng(5)
SITES = pd.Index([f"Site {i}" for i in range(40)], name="Site")
CROPS = pd.DataFrame(RNG.integers(0, 4, (40, 3)) * RNG.integers(50, 900, (40, 3)), SITES, ["Rice", "Soy", "Maize"])
CROPS.iloc[7] = 0
RATES = pd.DataFrame(RNG.uniform(50, 95, (40, 4)).round(1), SITES, ["Fed", "Weighed", "Vaccinated", "Enrolled"])
FEW_CASES = RNG.random((40, 4)) < 0.15


@pytest.mark.parametrize("dash", ["-", "–", "—"])
def test_a_dash_for_zero(dash, read, read_streamed):
    written = CROPS.astype(object).mask(CROPS == 0, dash)
    written.iloc[20, 1] = "..."
    expected = CROPS.astype(float)
    expected.iloc[20, 1] = np.nan
    long = written.reset_index().melt("Site", var_name="Crop", value_name="Value").to_csv(index=False)
    for found in (
        read(written, zeros=["-"]),
        read(written.to_csv(), zeros=["-"]),
        read_streamed(written.to_csv(), zeros=["-"]),
        read(long, zeros=["-"], names_from="Crop"),
    ):
        np.testing.assert_array_equal(found.values, expected)


def test_gaps_that_are_dashes_name_the_option():
    written = CROPS.astype(object).mask(CROPS == 0, "-")
    with pytest.raises(DataError, match='--zeros "-"'):
        weigh(written)
    filled = next(own for own in weigh(written, missing="mean").findings if own.code == "cells-filled")
    assert '--zeros "-"' in filled.message
    assert np.allclose(weigh(written, zeros="-").weights, weigh(CROPS).weights)
    with pytest.raises(DataError) as caught:
        weigh(written.replace("-", ".."))
    assert "--zeros" not in caught.value.message()


def test_estimates_in_brackets_are_no_negative_numbers(read, read_streamed, refusal):
    bracketed = RATES.astype(object).mask(FEW_CASES, RATES.map("({})".format))
    stored = RATES.mask(FEW_CASES, -RATES)
    for data in (bracketed.to_csv(), stored, pd.concat([stored] * 600).reset_index(drop=True)):
        assert refusal(data).choices == (",".join(RATES), "none")
        assert np.array_equal(read(data, unsigned=["*"]).values[:40], RATES)
        assert np.array_equal(read(data, unsigned=["none"]).values[:40], stored)
    assert np.array_equal(read_streamed(bracketed.to_csv(), unsigned=["*"]).values, RATES)
    assert np.array_equal(read(stored.to_numpy(), unsigned=["x2"]).values, stored.assign(Weighed=RATES["Weighed"]))
    assert refusal(stored, unsigned=["Feed"]).code == "unknown-name"


def test_a_code_for_missing_keeps_its_sign(read, refusal):
    stored = RATES.mask(FEW_CASES, -RATES)
    stored.iloc[9, 2] = -999
    assert refusal(stored, unsigned=["*"]).choices[0] == "-999"
    assert np.isnan(read(stored, unsigned=["*"], missing_values=["-999"]).values[9, 2])


@pytest.mark.parametrize("seed", range(20))
def test_profits_and_losses_are_asked_nothing(seed, read):
    rng = np.random.default_rng(seed)
    profits = (rng.normal(1, 1, (int(rng.choice([15, 20, 60])), 1)) + rng.normal(0, 0.3, (1, 5))) * rng.lognormal(
        4, 1, 5
    )
    profits += rng.normal(0, 9, profits.shape)
    assert np.array_equal(read(pd.DataFrame(profits.round(1), columns=list("VWXYZ"))).values, profits.round(1))


@pytest.mark.parametrize("word", ["no estimate", "withheld", "No responde"])
def test_a_word_that_recurs_among_numbers_is_offered_as_a_gap(word, read, refusal):
    written = RATES.astype(object).mask(FEW_CASES, word).to_csv()
    error = refusal(written)
    assert (error.option, error.choices) == ("missing_values", (word,))
    assert np.array_equal(np.isnan(read(written, missing_values=[word]).values), FEW_CASES)


def test_many_stars_are_flags_and_one_needs_a_look(read, refusal):
    found = read(RATES.astype(object).mask(FEW_CASES, RATES.map("{}*".format)).to_csv())
    assert np.array_equal(found.values, RATES)
    assert found.findings == ["flagged-numbers"]
    lone = RATES.astype(object)
    lone.iloc[3, 1] = "61.5*"
    assert refusal(lone.to_csv()).code == "bad-cell"
