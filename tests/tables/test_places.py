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
