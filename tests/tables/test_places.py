"""Places that must stay, and larger areas that must not. The names come from CLDR and ISO 3166-2."""

import numpy as np
import pandas as pd
import pycountry
import pytest
from babel import Locale


def table_of(names):
    values = np.random.default_rng(1).normal(50, 9, (len(names), 3)).round(1)
    return pd.DataFrame(values, pd.Index(names, name="Area"), ["Air", "Soil", "Water"])


@pytest.mark.parametrize(
    "language", ["en", "es", "fr", "de", "pt", "pt_PT", "tr", "bs", "it", "id", "pl", "nl", "ru", "zh"]
)
def test_no_country_is_taken_for_a_group(language, read):
    names = Locale.parse(language).territories
    countries = list(dict.fromkeys(names[own.alpha_2] for own in pycountry.countries))
    assert read(table_of([*countries, names["001"]])).rows == countries


def test_respondents_who_name_a_continent_as_their_home_stay(read):
    homes = ["United States"] * 14 + [
        "Germany",
        "India",
        "Europe",
        "Canada",
        "Spain",
        "North America",
        "Kenya",
        "Japan",
    ]
    assert read(table_of(homes)).rows == homes


def test_regions_amid_their_provinces(refusal):
    provinces = [own for own in pycountry.subdivisions.get(country_code="IT") if own.parent_code]
    regions = sorted({own.parent.name for own in provinces})
    error = refusal(table_of([*sorted([own.name for own in provinces] + regions), "ITALIA"]))
    assert sorted(error.choices) == sorted([*regions, "ITALIA"])


COUNTRIES = [
    (own.alpha_3, own.numeric, getattr(own, "common_name", own.name)) for own in list(pycountry.countries)[::7]
]
GROUPS = [("WLD", "001", "World"), ("UN_SSA", "202", "Sub-Saharan Africa"), ("HIC", "901", "High income")]
STATES = sorted(own.name for own in pycountry.subdivisions.get(country_code="BR"))


@pytest.mark.parametrize(
    "form", ["{0}: {2}", "{0} - {2}", "{0}|{2}", "{1} {2}", "{1}. {2}", "{2}, {0}", "{2}_2020", "{2} / {2}"]
)
def test_groups_among_countries_that_are_written_with_their_codes(form, read):
    names = [form.format(*own) for own in GROUPS + COUNTRIES]
    assert read(table_of(names)).rows == names[len(GROUPS) :]


@pytest.mark.parametrize("mark", ["1", "¹", " a", " b,c", " 1/", " 2)"])
def test_wholes_with_the_mark_of_a_footnote(mark, read, refusal):
    countries = [name for *_, name in COUNTRIES]
    assert read(table_of([name + mark for *_, name in GROUPS] + countries)).rows == countries
    for whole in ("Brasil", "Total"):
        assert refusal(table_of([whole + mark, *STATES])).choices == (whole + mark,)


@pytest.mark.parametrize(
    "word", ["All", "Overall", "All states", "Média", "Yhteensä", "합계", "المجموع", "कुल", "Nepal"]
)
def test_a_word_for_all_is_doubted_if_its_numbers_could_be_those_of_all(word, read, refusal):
    table = table_of([*STATES, word])
    table.iloc[-1] = table.mean().round() + np.array([4, -4, 5])
    assert refusal(table).choices == (word,)
    table.iloc[-1, 0] = 3
    assert read(table).rows[-1] == word


def test_a_benchmark_after_the_larger_areas(read, refusal):
    table = table_of([f"E090000{i + 10}" for i in range(20)] + ["E92000001", "K02000001", "Comparator"])
    assert refusal(table).choices == ("E92000001", "K02000001", "Comparator")
    countries = sorted(name for *_, name in COUNTRIES if name < "W")
    assert read(table_of([*countries, "Western Europe", "World", "Yemen"])).rows[-1] == "Yemen"


def test_wisconsin_is_no_row_of_weights(read):
    table = table_of(["AL", "CA", "MN", "SD", "TX", "WA", "WY", "WI"]) - 8
    table.loc["WI"] = [41, 21, 38.5]
    assert len(read(table).rows) == 8


def test_regions_in_a_panel_that_name_no_country(read, refusal):
    rows = [(code, "AFR", year) for code, *_ in COUNTRIES for year in (2019, 2020)] + [
        ("", "AFR", 2019),
        ("", "EMR", 2019),
    ]
    table = pd.DataFrame(rows, columns=["Country", "Area", "Year"]).replace({"AFR": "North", "EMR": "South"})
    text = table.join(table_of(range(len(rows))).reset_index(drop=True)).to_csv(index=False)
    assert '--where "Country=*"' in refusal(text).message()
    assert len(read(text, where=[("Country", ("*",))]).rows) == len(rows) - 2


def test_places_in_the_header(read, refusal):
    countries = ["Germany", "France", *(name for *_, name in COUNTRIES[:12])]
    regions = [f"{name}-TR{k}" for k, name in enumerate(STATES[:12])]
    states = sorted(own.code[3:] for own in pycountry.subdivisions.get(country_code="BR"))
    for header, labels in (
        (countries, range(2015, 2021)),
        (states, range(2015, 2021)),
        (regions, ["Births", "Deaths", "Moves"]),
    ):
        values = np.random.default_rng(2).normal(50, 9, (len(labels), len(header))).round(1)
        assert refusal(pd.DataFrame(values, labels, header).to_csv()).option == "transpose"
    series = pd.DataFrame(np.random.default_rng(2).normal(50, 9, (40, 14)).round(1), range(1980, 2020), countries)
    assert read(series.to_csv(index_label="Year")).columns == countries


def test_coded_groups_in_a_streamed_panel(read_streamed):
    names = [f"{code}: {name}" for code, _, name in COUNTRIES + GROUPS] * 70
    assert len(read_streamed(table_of(names).to_csv(), block=200_000).rows) == 70 * len(COUNTRIES)
