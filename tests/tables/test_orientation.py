"""Criteria in rows are noticed from the numbers, and alternatives of very different sizes are not taken for them."""

import numpy as np
import pandas as pd
import pytest

MAKES = ["Heron", "Kestrel", "Plover", "Swift", "Tern"]


def turned(rows, header=MAKES):
    return "\n".join([",".join(["", *header]), *(",".join(map(str, [name, *own])) for name, own in rows.items()), ""])


TURNED = {
    "decimals": {
        "Doseg": [410, 520, 380, 610, 455],
        "Masa": [1.35, 1.62, 1.18, 1.91, 1.44],
        "Snaga": [66, 81, 59, 96, 70],
    },
    "ratings": {"Iznos": [250, 200, 300, 275, 225], "Prostor": [16, 16, 32, 32, 16], "Izgled": [5, 3, 4, 4, 2]},
    "unit": {
        "Masa (kg)": [135, 162, 118, 191, 144],
        "Doseg": [4100, 5200, 3800, 6100, 4550],
        "Snaga": [66, 81, 59, 96, 70],
    },
    "weights": {"Doseg:0.5": [9, 6, 10, 8, 7], "Mjesta:0.2": [7, 10, 10, 6, 8], "Brzina:0.3": [8, 7, 9, 9, 8]},
}


@pytest.mark.parametrize("sign", TURNED)
def test_criteria_in_rows(sign, read, refusal):
    text = turned(TURNED[sign])
    assert refusal(text).option == "transpose"
    assert (read(text, transpose=True).columns, read(text, transpose=True).rows) == (list(TURNED[sign]), MAKES)
    assert read(text, label=["column A"]).columns == MAKES


def test_numbered_criteria_under_a_series_of_alternatives(read, refusal):
    rows = {"C1": [3, 4, 2, 5], "C2": [4, 4, 3, 1], "C3": [5, 2, 3, 3]}
    assert refusal(turned(rows, [f"Laptop {k}" for k in range(1, 5)])).option == "transpose"
    assert read(turned(rows, ["x1", "x2", "x3", "x4"])).rows == list(rows)


def test_without_any_names(read, refusal):
    rows = list(TURNED["decimals"].values())
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    assert refusal(text).option == "transpose"
    assert read(text, criteria=["*"]).values.tolist() == read(np.array(rows)).values.tolist() == rows


@pytest.mark.parametrize("decimals", [0, 1, 2])
@pytest.mark.parametrize("seed", range(20))
def test_large_and_small_firms_are_asked_nothing(seed, decimals, read):
    rng = np.random.default_rng(seed)
    values = (rng.lognormal(9, 1.5, (12, 1)) * rng.lognormal(0, 0.3, (12, 4))).round(decimals)
    names = pd.Index([f"Firm {letter}" for letter in "ABCDEFGHIJKL"], name="Firm")
    assert read(pd.DataFrame(values, names, ["Sales", "Assets", "Debt", "Equity"])).values.shape == (12, 4)


def test_settings_of_a_method_are_no_sign(refusal):
    rows = "A,a1,75,67,85,82\nA,a2,28,35,70,90\nA,a3,45,60,55,68\nB,b,70,75,80,75\nT,q,5,5,5,5\nT,p,10,10,10,10\n"
    assert refusal("type,profile,g1,g2,g3,g4\n" + rows).choices == ("B b", "T q", "T p")


def test_arrows_of_trends_are_no_directions(read):
    rows = [f"Site {i},{40 + i * i % 7},↑,{i % 4 + 0.5},{'↑↓'[i % 2]},{9 - i},↓" for i in range(8)]
    assert read("Site,Water,Water trend,Air,Air trend,Soil,Soil trend\n" + "\n".join(rows)).columns == [
        "Water",
        "Air",
        "Soil",
    ]


def test_rows_under_the_heading_criteria(read, refusal):
    body = ",Heron,Swift,Tern\n{},4,5,3\n{},2,4,4\n{},5,3,1\n"
    assert refusal("Критерии" + body.format("Риск", "Срок", "Спрос")).option == "transpose"
    assert read("Criteria" + body.format("Plan A", "Plan B", "Plan C")).columns == ["Heron", "Swift", "Tern"]


@pytest.mark.parametrize("towns", [8, 12, 60])
@pytest.mark.parametrize("seed", range(10))
def test_counts_for_large_and_small_towns_are_asked_nothing(seed, towns, read):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(np.geomspace(300, 0.7, towns)[:, None] * rng.lognormal(0, 0.3, (towns, 5)))
    names = pd.Index([a + b for a in "BCDFGH" for b in ("am", "el", "in", "or", "ut", "ay", "ew", "ix", "og", "up")])
    table = pd.DataFrame(counts, names[:towns].rename("Town"), ["Schools", "Clinics", "Shops", "Banks", "Inns"])
    assert np.array_equal(read(table).values, counts)


def test_the_results_of_a_medical_test_are_no_directions(read):
    rows = [f"{40 + i * i % 31},{i % 7 + 0.5},{['Positive', 'Negative'][i % 3 > 0]}" for i in range(40)]
    assert read("Pulse,Sugar,Test\n" + "\n".join(rows)).columns == ["Pulse", "Sugar"]
