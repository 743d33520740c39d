"""A published index holds its pillars and sub-pillars beside the indicators. One question lists them all."""

import re

import numpy as np
import pandas as pd
import pytest

TOPICS = {"Water": ["Wells", "Pipes", "Taps"], "Air": ["Dust", "Ozone"], "Schools": ["Desks", "Books", "Tutors"]}
TOPICS |= {"Clinics": ["Beds", "Nurses", "Drugs"]}
PILLARS = {"Nature": ["Water", "Air"], "People": ["Schools", "Clinics"], "Progress": ["Nature", "People"]}
LEAVES = [name for own in TOPICS.values() for name in own]
MADE = [*TOPICS, *PILLARS]


def indicators(seed, rows=80):
    rng = np.random.default_rng(seed)
    values = 50 + 9 * rng.normal(size=(rows, 1)) + 9 * rng.normal(size=(rows, len(LEAVES)))
    return pd.DataFrame(values.clip(5), pd.Index([f"Site {i}" for i in range(rows)], name="Site"), LEAVES)


def published(seed, mean):
    table = indicators(seed)
    for name, parts in (TOPICS | PILLARS).items():
        table[name] = mean(table[parts])
    return table.round(1).sample(frac=1, axis=1, random_state=seed)


MEANS = {
    "equal": lambda parts: parts.mean(axis=1),
    "weighted": lambda parts: np.average(parts, axis=1, weights=[3, 2, 4][: parts.shape[1]]),
    "geometric": lambda parts: np.exp(np.log(parts).mean(axis=1)) if "Nature" in parts else parts.mean(axis=1),
}


@pytest.mark.parametrize("mean", MEANS)
@pytest.mark.parametrize("seed", range(5))
def test_every_level_is_listed_in_any_order_of_columns(seed, mean, read, refusal):
    table = published(seed, MEANS[mean])
    for data in (table, table.to_csv()):
        assert sorted(refusal(data).choices) == sorted(MADE)
        assert sorted(read(data, exclude=MADE).columns) == sorted(LEAVES)


def test_with_gaps_and_with_indicators_in_their_own_units(refusal):
    table = published(1, MEANS["equal"])
    table[["Dust", "Beds"]] = 900 - 7 * table[["Dust", "Beds"]]
    table.iloc[::9, table.columns.get_indexer(["Wells", "Tutors"])] = np.nan
    assert sorted(refusal(table).choices) == sorted(MADE)


def test_a_sorted_table_is_judged_beyond_its_first_rows(refusal):
    items = np.random.default_rng(0).integers(0, 5, (300, 12))
    items[:60] = 4
    table = pd.DataFrame(items, columns=[f"{letter}{k}" for letter in "ABCD" for k in (1, 2, 3)])
    table = table.assign(**{letter: table.filter(like=letter).sum(axis=1) for letter in "ABCD"})
    assert refusal(table.to_csv(index=False)).choices == tuple("ABCD")


def test_classes_cut_from_another_column(refusal, read):
    table = indicators(2).round(1)
    assert refusal(table.assign(Band=pd.qcut(table["Dust"], 5, labels=False) + 1)).choices == ("Band",)
    series = table.assign(Dust=np.sort(table["Dust"]), Regime=np.repeat([1, 2, 3, 4], 20))
    assert "Dust" in read(series).columns


@pytest.mark.parametrize("seed", range(20))
def test_close_relations_that_nobody_computed_are_asked_nothing(seed, read):
    rng = np.random.default_rng(seed)
    rows, names = int(rng.choice([20, 40, 200])), LEAVES
    factors = (
        100 + rng.normal(size=(rows, 2)) @ rng.uniform(2, 9, (2, 11)) + rng.normal(0, rng.uniform(0.1, 2), (rows, 11))
    )
    curves = 100 + rng.normal(size=(rows, 14)).cumsum(axis=1).cumsum(axis=1)[:, 3:]
    shares = 100 * rng.dirichlet(rng.uniform(1, 9, 11), rows)
    for values in (factors, curves, shares):
        assert read(pd.DataFrame(values.round(2), columns=names)).columns == names


def test_a_long_list_is_proposed_as_patterns_and_ranges(read, refusal):
    table = indicators(3).round(1)
    for name in LEAVES:
        table.insert(table.columns.get_loc(name), f"Rank in {name}", table[name].rank(method="first"))
    table = table.assign(**{f"Mean of {name} and so on": table[own].mean(axis=1) for name, own in TOPICS.items()})
    table = table.assign(Latitude=np.arange(80) * 7 % 80 + 0.5, Longitude=np.arange(80) * 11 % 80 + 0.5)
    typed = re.search(r'--exclude "(.*?)"', refusal(table.to_csv()).message())[1]
    assert typed == "*Rank*,*Mean*,Latitude,Longitude"
    assert read(table.to_csv(), exclude=[typed]).columns == LEAVES


OFFERS = pd.DataFrame(
    [[250, 16, 12, 5], [200, 16, 8, 3], [300, 32, 16, 4], [275, 32, 8, 4], [225, 16, 16, 2]],
    pd.Index(["Alder", "Birch", "Cedar", "Elm", "Fir"], name="Offer"),
    ["Outlay", "Storage", "Camera", "Looks"],
)
TO_BEST, TO_WORST = (
    np.array([0.0862, 0.1094, 0.0513, 0.0847, 0.0921]),
    np.array([0.0991, 0.0487, 0.1153, 0.0829, 0.0617]),
)
CLOSENESS, PLACES = (TO_WORST / (TO_BEST + TO_WORST)).round(4), [2, 5, 1, 3, 4]


@pytest.mark.parametrize(
    "left",
    [
        {"Topsis Score": CLOSENESS},
        {"Hasil": CLOSENESS},
        {"Ci*": CLOSENESS},
        {"Rank": PLACES},
        {"Blizina": CLOSENESS, "Rank": PLACES},
        {"S+": TO_BEST, "S-": TO_WORST, "Blizina": CLOSENESS},
    ],
    ids=" ".join,
)
def test_what_a_ranking_method_left_beside_a_short_matrix(left, refusal):
    assert refusal(OFFERS.assign(**left).to_csv()).choices == tuple(left)


def test_a_fraction_or_a_place_elsewhere_is_a_criterion(read):
    assert len(read(OFFERS.assign(Efficiency=CLOSENESS, Rank=[12, 3, 40, 7, 19])).columns) == 6


def test_a_weighted_score_of_rescaled_columns_under_any_name(refusal):
    table = indicators(4, rows=18).iloc[:, :4].round(1)
    scaled = (table - table.min()) / (table.max() - table.min())
    assert refusal(table.assign(Blizina=(scaled @ [0.4, -0.3, 0.2, 0.1]).round(5))).choices == ("Blizina",)


@pytest.mark.parametrize("row", [[0.4, 0.3, 0.2, 0.1], [40, 30, 20, 10], [1, 0, 1, 1], [3, 4, 5, 2]], ids=str)
def test_weights_and_directions_under_an_unknown_name_in_a_table_of_small_numbers(row, refusal):
    values = np.random.default_rng(6).lognormal([-2, 0, 0, 2], [0.5, 0.5, 0.5, 0.3], (12, 4)).round(3)
    table = pd.DataFrame([*values, row], [*LEAVES, "Nets", "Painot"], list("WXYZ"))
    assert refusal(table.to_csv(index_label="Name")).choices == ("Painot",)


def test_a_numbered_outline_of_any_width(refusal):
    numbers = [f"{a}.{b}{c}" for a in range(1, 10) for b in range(1, 10) for c in ("", "a", "b", "c")]
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (25, len(numbers))).round(1))
    table.columns = [f"{number}) Topic" for number in numbers]
    assert refusal(table).choices == tuple(name for name in table if name[3] == ")")


def test_a_composite_among_hundreds_of_named_columns(refusal):
    names = [f"{a} {b} {c}" for a in LEAVES for b in TOPICS for c in "qrstuvw"]
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (330, len(names))).round(1), columns=names)
    assert refusal(table.assign(Whole=table[names[::60]].mean(axis=1).round(2))).choices == ("Whole",)


def test_a_lone_index_with_a_curved_formula(read, refusal):
    table = indicators(5).iloc[:, :4].round(1)
    curved = (table["Wells"] * table["Pipes"] / (table["Taps"] + 20)).round(2)
    assert refusal(table.assign(**{"Planet Index": curved})).choices == ("Planet Index",)
    assert len(read(table.assign(**{"Price index": curved})).columns) == 5


def test_a_score_that_a_tied_rank_follows_in_any_order_of_rows(refusal):
    table = indicators(6, rows=15).iloc[:, :4].round(1).assign(Index=np.arange(15) * 7 % 15 / 4 + 0.13)
    table["Final rank"] = (table["Index"] // 0.4).rank(method="min", ascending=False)
    assert "Index" in refusal(table).choices


def test_a_column_under_the_name_of_another_with_one_word_more(read, refusal):
    table = indicators(7).round(1)
    assert refusal(table.assign(**{"Dust capped": table["Dust"].clip(upper=50)})).choices == ("Dust capped",)
    assert "Dust indoors" in read(table.rename(columns={"Ozone": "Dust indoors"})).columns


def test_a_pair_of_ideals_under_three_alternatives(refusal):
    rows = (
        "Name,Outlay,Days,Safety\nElm,1000,45,95\nFir,1200,30,99\nOak,900,60,85\nParas,900,30,99\nHuonoin,1200,60,85\n"
    )
    assert refusal(rows).choices == ("Paras", "Huonoin")


def test_a_column_in_another_unit(refusal):
    table = pd.DataFrame(np.random.default_rng(3).integers(0, 60, (40, 4)), columns=["Fat", "Salt", "Sugar", "Iron"])
    table["Fat (% of a day)"] = (table["Fat"] / 2.65).round()
    table["Iron (added)"] = table["Iron"].to_numpy()[::-1]
    assert refusal(table).choices == ("Fat (% of a day)",)


def test_shares_of_the_columns_totals(refusal):
    table = pd.DataFrame(np.random.default_rng(3).integers(200, 3000, (17, 3)), columns=["Beds", "Nurses", "Vans"])
    table["Part"] = (100 * table["Beds"] / table["Beds"].sum()).round(1)
    assert refusal(table).choices == ("Part",)


def test_years_beside_their_quarters(refusal):
    names = [name for year in (2020, 2021) for name in (*(f"{year} Q{k}" for k in "1234"), f"{year} annual")]
    table = pd.DataFrame(np.random.default_rng(3).normal(50, 9, (30, 10)).round(1), columns=names)
    assert refusal(table).choices == ("2020 annual", "2021 annual")
