"""Columns and rows that stand among the data and are of another kind."""

import numpy as np
import pandas as pd
import pytest

from loadstone import DataError, weigh

RNG = np.random.default_rng(3)
ITEMS = pd.DataFrame(RNG.integers(1, 7, size=(60, 12)), columns=[f"Q{j}" for j in range(1, 13)])
RATES = pd.DataFrame(RNG.lognormal(3, 1, size=(30, 4)).round(2), columns=["Rent", "Noise", "Dust", "Cars"])


def pointed_out(table, **options):
    return [finding.message for finding in weigh(table, **options).findings if finding.code == "beside-items"]


def asked(table):
    with pytest.raises(DataError) as caught:
        weigh(table)
    return list(caught.value.choices)


def test_background_among_items_is_pointed_out_and_not_asked_about():
    people = {"gender": [1, 2] * 30, "education": RNG.integers(1, 5, 60), "age": RNG.integers(20, 90, 60)}
    (message,) = pointed_out(ITEMS.assign(**people))
    assert '"gender,education,age"' in message
    assert not pointed_out(ITEMS.assign(**people), exclude=list(people))
    assert not pointed_out(ITEMS.assign(**people), criteria=[*ITEMS, *people])


def test_items_on_age_or_income_and_missing_answers_are_no_background():
    table = ITEMS.rename(columns={"Q1": "I feel fit for my age", "Q2": "Income"})
    table.loc[[5, 9, 20], "Q3"] = 99
    assert not pointed_out(table, missing_values=["99"], missing="mean")


def test_fields_beside_an_exports_questions():
    sliders = pd.DataFrame(RNG.integers(0, 101, size=ITEMS.shape), columns=ITEMS.columns).assign(arm=[0, 1] * 30)
    assert asked(sliders.assign(ResponseId=[f"R_{i}" for i in range(60)])) == ["arm"]
    assert not pointed_out(sliders)


def test_a_rank_beside_years():
    ranked = RATES.assign(**{"Wealth rank": RNG.permutation(30) + 1})
    assert "Wealth rank" in weigh(ranked).criteria
    years = ["2000", "2005", "2010", "2015"]
    assert list(weigh(ranked.set_axis([*years, "Wealth rank"], axis=1)).criteria) == years


def test_logarithms_and_lags():
    more = {"Size": np.log(RATES.Rent).round(2), "Level": np.log10(RATES.Noise), "Dust_lag1": RATES.Dust.shift()}
    assert asked(RATES.assign(**more)) == list(more)
    assert "Time lag" in weigh(RATES.rename(columns={"Dust": "Time lag"})).criteria


@pytest.mark.parametrize(("periods", "scale"), [(12, 100), (4, 10)])
def test_months_and_quarters_written_as_fractions(periods, scale, tmp_path):
    table = RATES.assign(When=[2012 + i // periods + (i % periods + 1) / scale for i in range(30)])
    table.to_csv(tmp_path / "series.csv", index=False, float_format="%.2f")
    assert list(weigh(table).criteria) == list(weigh(tmp_path / "series.csv").criteria) == list(RATES)
    assert "When" in weigh(RATES.assign(When=2000 + np.arange(30) / 10)).criteria


def test_a_last_row_of_fractions_under_whole_numbers():
    rows = [[420, 36, 9], [180, 12, 7], [77, 24, 8], [0.2, 0.35, 0.55]]
    assert asked(pd.DataFrame(rows, index=["Road", "Park", "Tram", "p"], columns=["A", "B", "C"])) == ["p"]


def test_an_amount_that_rounds_to_zero(read, refusal):
    table = "Name,Growth,Trade\nAa,1.5,~0\nBb,-~0.0,7\nCc,2.5,4\n"
    assert read(table).values.tolist() == [[1.5, 0], [0, 7], [2.5, 4]]
    assert refusal(table.replace("~0.0", "~0.5")).code == "bad-cell"


def test_rare_events_are_no_count_that_starts_again():
    assert "Floods" in weigh(RATES.assign(Floods=[0, 0, 1, 0, 0, 0, 1, 2, 3, 0] + [0, 1, 1, 0] * 5)).criteria


TOWNS = [start + end for start in ("Ash", "Bel", "Cor", "Dun", "Eld") for end in ("wick", "by", "mouth", "stead")]


def under_their_average(name, columns, seed=0):
    """Rates of towns, and before them their average by population, which the table does not give."""
    rng = np.random.default_rng(seed)
    rates = rng.normal(20, 3, (len(TOWNS), 1)) + rng.normal(size=(len(TOWNS), columns))
    whole = np.average(rates, axis=0, weights=rng.uniform(1, 3, len(TOWNS)))
    return pd.DataFrame([whole, *rates], index=[name, *TOWNS], columns=[f"Rate {j}" for j in range(columns)]).round(2)


@pytest.mark.parametrize("order", [1, -1])
def test_an_average_with_unknown_weights_under_any_name(order, read):
    table = under_their_average("Wolds", 8)[::order]
    assert asked(table) == ["Wolds"]
    assert len(read(table, keep_row=["Wolds"]).rows) == 21
    assert len(read(table.drop("Wolds")).rows) == 20


def test_a_province_among_its_districts(read):
    assert asked(under_their_average("Sulawesi Selatan", 2)) == ["Sulawesi Selatan"]
    assert len(read(under_their_average("Wolds", 2)).rows) == 21
    assert len(read(under_their_average("Georgia", 2)).rows) == 21


def test_a_country_whose_cells_average_its_regions_needs_no_question(read):
    table = read(under_their_average("Indonesia", 8))
    assert table.rows == TOWNS and '"Indonesia"' in table.left_out
    assert asked(under_their_average("Indonesia", 2, seed=3)) == ["Indonesia"]


def test_a_name_is_preferred_to_a_rank_as_the_label(read):
    towns = ["Ashford", "Belmouth", "Corwick", "Dunby", "Eldton", "Farham"]
    table = pd.DataFrame({"Air": [9, 7, 8, 3, 5, 4], "Rank": range(1, 7), "Town": towns, "Soil": [2, 8, 3, 9, 1, 6]})
    assert read(table).rows == towns
