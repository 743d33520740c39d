"""Cells, columns and layouts that look like something else: each was misread in a public file, or could be."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from loadstone import rank
from loadstone.errors import DataError
from loadstone.tables.detect.nesting import parent_codes
from loadstone.tables.detect.scales import order_of

RNG = np.random.default_rng(8)
SITES = [f"Site {i}" for i in range(30)]
RATES = pd.DataFrame(RNG.lognormal(3, 1, (30, 3)).round(2), index=pd.Index(SITES, name="Site"), columns=list("ABC"))


@pytest.mark.parametrize("cell", ["false", "FALSE", False])
def test_false_among_other_numbers_is_no_zero(cell, read, read_streamed, refusal):
    table = RATES.astype(object)
    table.iloc[[3, 28], 1], table.iloc[5, 1] = cell, 0
    for data in (table, table.to_csv()):
        error = refusal(data)
        assert (error.option, error.choices) == ("missing_values", (str(cell),))
        values = read(data, missing_values=list(error.choices)).values[:, 1]
        assert np.flatnonzero(np.isnan(values)).tolist() == [3, 28] and values[5] == 0
    with pytest.raises(ValueError, match="other than 0 and 1"):
        read_streamed(table.to_csv())
    assert read("Name,A,B\nx,1.5,true\ny,2.5,0\nz,4,false\n").values[:, 1].tolist() == [1, 0, 0]


@pytest.mark.parametrize("name", ["COD", "COD (mg/l)", "COD mg/L", "Rb", "Sn", "Br"])
def test_substances_that_are_spelt_like_keys(name, read):
    assert name in read(RATES.assign(**{name: RNG.integers(12, 400, 30)})).columns
    assert name not in read(RATES.assign(**{name: np.arange(30) + 1})).columns


def test_codes_under_cod_stay_codes(read, refusal):
    assert read(RATES.assign(cod_mun=RNG.integers(1100000, 5300000, 30))).columns == list("ABC")
    assert refusal(RATES.assign(cod_uf=RNG.integers(11, 54, 30))).choices == ("cod_uf",)


def test_codes_with_parts(read):
    codes = [f"0{a}.{b}" for a, b in RNG.integers(1, 9, (30, 2))]
    assert read(RATES.assign(**{"class.code": codes}).to_csv()).columns == list("ABC")


def test_a_category_beside_years_is_no_long_table(read):
    table = RATES.set_axis(["2019", "2020", "2021"], axis=1).rename_axis("Country").reset_index()
    table.insert(0, "Zone", np.repeat(["North", "South", "East", "West", "Middle"], 6))
    table.insert(2, "Regime", ["Open", "Mixed", "Closed"] * 10)
    assert len(read(table).rows) == 30


def test_one_measure_in_a_cross_of_ids(read, refusal):
    table = {"user_id": np.repeat(np.arange(12), 4), "item_id": [1, 2, 3, 4] * 12, "rating": RNG.integers(1, 6, 48)}
    assert refusal(table).choices[0] == "item_id"
    assert read(table, names_from="item_id").values.shape == (12, 4)


def test_a_written_value_beside_the_numeric_one(read, refusal):
    values = RNG.uniform(50, 80, 90).round(2)
    table = {"Place": np.repeat(SITES, 3), "Sex": ["F", "M", "Both"] * 30, "NumericValue": values}
    table["Value"] = [f"{value:.0f} [{value - 1:.0f}-{value + 1:.0f}]" for value in values]
    assert refusal(table).choices[0] == "Sex"
    assert read(table, names_from="Sex").rows == SITES


def rows_under(*header, width=4):
    cells = RNG.uniform(1, 9, (8, width)).round(2)
    return "\n".join([*header, *(",".join([site, *map(str, row)]) for site, row in zip(SITES, cells, strict=False))])


def test_a_year_over_every_column_of_a_header(read):
    content = rows_under("Town,2022,2022,2022,2022", "Town,Local,Local,Foreign,Foreign", "Town,Men,Women,Men,Women")
    assert read(content).columns == ["Local Men", "Local Women", "Foreign Men", "Foreign Women"]


def test_groups_that_name_their_unit(read):
    content = rows_under(",Income,,,", ",2019 year,,2020 year,", ",Spring,Autumn,Spring,Autumn")
    assert read(content).columns == ["2019 year Spring", "2019 year Autumn", "2020 year Spring", "2020 year Autumn"]


def test_wavelengths_as_a_header_over_numbered_samples(read):
    waves = (1e7 / np.arange(10000, 9800, -10)).round(3)
    table = pd.DataFrame(RNG.normal(size=(9, 20)), index=pd.Index(range(1, 10), name="Num of sample"), columns=waves)
    assert read(table.to_csv()).columns == list(map(str, waves))


def test_answers_with_counts_are_no_worked_steps(refusal):
    trips = RNG.choice(["never", "1 trip/week", "2 trips/week", "3 trips/week"], (60, 4))
    views = RNG.choice(["Agree", "Disagree", "Neutral"], (60, 8))
    content = pd.DataFrame(np.c_[trips, views]).add_prefix("q").to_csv(index=False)
    assert refusal(content).code == "answers-in-words"


@pytest.mark.parametrize(
    ("corner", "columns", "rows"),
    [
        ("", ["Alder", "Birch", "Cedar"], ["Price", "Quality", "Range", "Noise"]),
        ("", ["Option A", "Option B", "Option C"], ["Range", "Noise", "Seats", "Looks"]),
        ("Kriterien", ["Gewichtung", "Birch", "Cedar"], ["Range", "Noise", "Seats", "Looks"]),
    ],
)
def test_criteria_in_rows_on_one_scale(corner, columns, rows, read, refusal):
    table = pd.DataFrame(
        [[2, 5, 3], [4, 1, 3], [5, 4, 2], [3, 3, 5]], index=pd.Index(rows, name=corner), columns=columns
    )
    assert refusal(table.to_csv()).option == "transpose"
    assert read(table.T.rename(index={"Gewichtung": "Alder"}).to_csv()).columns == rows


def test_alternatives_that_are_named_like_criteria(read):
    assert len(read("Hotel,Price,Size\nComfort Inn,3,4\nQuality Inn,5,2\nLodge,1,3\n").rows) == 3
    assert len(read("Team,Staff,Age\nQuality control,3,4\nService desk,5,2\nSales,1,3\n").rows) == 3


def test_codes_beyond_the_scale_of_the_items(refusal):
    items = pd.DataFrame(RNG.integers(1, 6, (80, 14))).add_prefix("v")
    assert refusal(items.assign(prof=RNG.integers(1, 11, 80), src=RNG.integers(1, 12, 80))).choices == ("prof", "src")


def test_small_codes_beside_named_categories(refusal):
    table = pd.DataFrame(RNG.normal(50, 9, (60, 5)).round(1)).add_prefix("test")
    codes = {"SEX": RNG.integers(1, 3, 60), "RACE": RNG.integers(1, 5, 60), "HSP": RNG.integers(1, 4, 60)}
    assert refusal(table.assign(**codes)).choices == tuple(codes)


@pytest.mark.parametrize(
    "order",
    [
        "Not at all important,Slightly important,Moderately important,Very important,Extremely important",
        "Strongly Disagree,Disagree,Neither Agree/Disagree,Agree,Strongly Agree",
        "Very unlikely,Somewhat unlikely,Somewhat likely,Very likely",
        "Nicht wichtig,Kaum wichtig,Mäßig wichtig,Wichtig,Sehr wichtig",
        "NADA SATISFECHO,POCO SATISFECHO,NEUTRAL,MUY SATISFECHO,TOTALMENTE SATISFECHO",
        "Discordo totalmente,Discordo parcialmente,Não concordo nem discordo,Concordo parcialmente",
        "Hiç memnun değilim,Memnun değilim,Memnunum,Çok memnunum",
        "完全不同意,不同意,一般,同意,完全同意",
    ],
)
def test_the_order_of_degrees_is_proposed(order):
    assert order_of([*sorted(order.split(",")), "Not applicable"]) == order.split(",")


@pytest.mark.parametrize(
    "answers", ["North,South,Very far", "Answer 1,Answer 2,Answer 3", "Employed,Unemployed,Retired"]
)
def test_categories_have_no_order(answers):
    assert order_of(answers.split(",")) == []


def test_one_question_gives_every_scale_and_the_answers_that_are_none(read, refusal):
    agree, often = ["Disagree", "Neutral", "Agree", "Don't know"], ["Never", "Sometimes", "Always"]
    table = {f"a{j}": RNG.choice(agree, 40) for j in range(4)} | {f"b{j}": RNG.choice(often, 40) for j in range(3)}
    message = refusal(table).message()
    assert '"Disagree,Neutral,Agree"' in message and '--levels "Never,Sometimes,Always"' in message
    levels = ["Disagree,Neutral,Agree", "Never,Sometimes,Always"]
    assert '--missing-values "Don\'t know"' in message and refusal(table, levels=levels).choices == ("Don't know",)
    assert read(table, levels=levels, missing_values=["Don't know"]).columns == list(table)


def test_tallies_under_the_answers_are_met_with_a_range(read, refusal):
    answers = pd.DataFrame(RNG.choice(["No", "Yes"], (40, 3))).add_prefix("q").to_csv(index=False)
    content = answers + ",,\n18,20,23\n22,20,17\n40,40,40\n"
    assert refusal(content, levels=["No,Yes"]).choices == ("1:41",)
    assert len(read(content, levels=["No,Yes"], range="1:41").rows) == 40


def test_an_area_that_follows_again_without_a_part(refusal):
    areas = ["Южный федеральный округ", "Лесная область", "Горный округ", "Лесная область (без округа)"]
    names = [*areas, *(f"{site}-я область" for site in range(26))]
    assert refusal(RATES.set_axis(names)).choices == tuple(areas[:2])


def test_counts_that_end_in_no(read):
    counts = {f"{kind} No.": RNG.integers(100, 9000, 30) for kind in ("Art", "History", "Science")}
    assert read(pd.DataFrame({"Year": range(1990, 2020)} | counts)).columns == list(counts)
    assert read(rows_under("Site,Art,History,Science,Other", ",No.,No.,No.,No.")).columns[0] == "Art"


@pytest.mark.parametrize("name", ["HONESTID", "Madrid", "Hospital", "IL"])
def test_a_weak_name_drops_no_column_whose_cells_look_measured(name, refusal):
    table = RATES.reset_index(drop=True).assign(**{name: RNG.integers(2, 400, 30)})
    assert refusal(table).choices == (name,)


def test_numbers_too_distinct_for_measurements(read, refusal):
    codes = RNG.choice(45, 30, replace=False) + 7
    assert refusal(RATES.assign(ref=codes)).choices == ("ref",)
    assert "Size rank" in read(RATES.assign(**{"Size rank": RNG.permutation(30) + 1})).columns
    assert len(read(RATES.assign(**{name: RNG.permutation(30) + 1 for name in "ABC"})).columns) == 3


def test_clusters_of_any_size_and_years_of_birth_with_a_slip(refusal):
    clusters = np.repeat(np.arange(1, 41), RNG.integers(2, 6, 40))
    births = np.r_[1893, RNG.integers(1940, 1996, len(clusters) - 1)]
    table = pd.DataFrame(RNG.normal(size=(len(clusters), 3))).add_prefix("x").assign(V001=clusters, Year_Birth=births)
    assert refusal(table).choices == ("V001", "Year_Birth")


def test_a_groups_number_and_a_code_of_something(read, refusal):
    assert refusal(RATES.assign(**{"Group Number": [1, 2] * 15})).choices == ("Group Number",)
    more = {"Code of locality": RNG.integers(10, 9000, 30), "Lines of code": RNG.integers(10, 9000, 30)}
    assert read(RATES.assign(**more)).columns == [*"ABC", "Lines of code"]


def test_a_named_total_of_a_few_ratings(read, refusal):
    ratings = pd.DataFrame([[3, 2, 4], [4, 3, 4], [4, 4, 4], [3, 3, 2]], index=list("wxyz"), columns=list("ABC"))
    assert read(ratings.assign(Totals=ratings.sum(axis=1))).columns == list("ABC")
    assert refusal(ratings.assign(**{"Total score": [30, 52, 47, 18]})).choices == ("Total score",)


@pytest.mark.parametrize("at", [0, 29])
def test_an_end_row_without_the_code_that_the_others_have(at, read, refusal):
    codes = [str(100 + 7 * i) * (i != at) for i in range(30)]
    content = RATES.reset_index().set_index(pd.Index(codes, name="Code")).to_csv()
    assert refusal(content).choices == (SITES[at],)
    assert len(read(content, drop_row=[SITES[at]]).rows) == 29


def test_a_nameless_row_keeps_its_number_when_others_are_dropped(read, refusal):
    content = rows_under("Site,A,B,C,D") + "\n,2.5,3.5,1.25,7.5\n"
    (number,) = refusal(content, drop_row=["Site 2"]).choices
    assert len(read(content, drop_row=["Site 2", number]).rows) == 7


def test_directions_and_weights_over_a_header_with_their_sum_beside(read):
    content = rows_under("type,cost,benefit,benefit,cost,", "p,0.2,0.3,0.4,0.1,1", "Site,Price,Size,Age,Noise,")
    table = read(content)
    assert table.columns == ["Price", "Size", "Age", "Noise"] and table.source.directions["Noise"] == -1


def test_a_sections_title_under_a_header_of_years(read):
    assert read(rows_under(",2000,2001,2002,2003", ",In thousands,,,")).columns == ["2000", "2001", "2002", "2003"]


def test_single_questions_with_scales_of_their_own_beside_batteries(read, refusal):
    items = {f"{stem}_{j}": RNG.integers(1, 6, 80) for stem in ("PSS", "MDI") for j in range(1, 7)}
    singles = {f"Q{j}": RNG.integers(1, top + 1, 80) for j, top in enumerate([2, 3, 5, 6, 4, 2, 6], 1)}
    table = items | singles | {"Overall": RNG.integers(1, 6, 80)}
    assert refusal(table).choices == tuple(singles)
    exported = (
        items | {f"Q{j}": RNG.integers(1, 6, 80) for j in range(12)} | {"ResponseId": [f"R_{i}" for i in range(80)]}
    )
    assert len(read(exported).columns) == 24


def test_notes_right_under_a_long_table(read):
    content = "Indicator,2019,2020,2021\nRoads,1.5,2.5,4\nSchools,30,20,45\nPort,7,9,8\nFigures are provisional,,,\n"
    assert read(content, names_from="Indicator").columns == ["Roads", "Schools", "Port"]


def test_no_order_is_proposed_where_a_degree_is_unknown():
    assert order_of(["Not agree", "Agree more than not", "Partwise agree", "Fully agree"]) == []


def test_a_multiplier_and_decimals_beside_the_values_of_a_long_table(read, refusal):
    table = {"Area": np.repeat(SITES, 3), "Policy": ["Tax", "Ban", "Aid"] * 30, "OBS_VALUE": RNG.uniform(0, 9, 90)}
    table |= {"POWER": [0, 0, 3] * 30, "DECIMALS": [2, 1, 2] * 30}
    assert refusal(table).choices[0] == "Policy"
    assert read(table, names_from="Policy").columns == ["Tax", "Ban", "Aid"]


def test_large_rows_among_countries_that_are_called_as_no_country_is(read, refusal):
    countries = [
        "Peru",
        "Chad",
        "Mali",
        "Cuba",
        "Iraq",
        "Oman",
        "Fiji",
        "Togo",
        "Laos",
        "Niger",
        "Spain",
        "Italy",
        "Japan",
        "Kenya",
        "Ghana",
        "Nepal",
    ]
    names = [*countries, "World", "Iran (Islamic Republic of)", "Low SDI", "Middle SDI"]
    counts = RNG.integers(100, 900, (20, 3)) * np.r_[[1] * 16, 90, 9, 20, 30][:, None]
    assert refusal(pd.DataFrame(counts, index=names, columns=list("ABC"))).choices == ("Low SDI", "Middle SDI")


def test_a_row_of_letters_in_a_table_without_names(read, refusal):
    content = "K1,K2,K3,K4,K5\nM,F,M,M,M\n" + "\n".join(",".join(map(str, row)) for row in RNG.integers(1, 99, (8, 5)))
    assert (refusal(content).option, refusal(content).choices) == ("drop_row", ("1",))
    assert len(read(content, drop_row=["1"]).rows) == 8


def test_units_in_full_under_a_header_without_a_corner(read):
    content = rows_under(",Supply,Per head,Renewable", ",Petajoules,Gigajoules,%", width=3)
    assert read(content).columns == ["Supply", "Per head", "Renewable"]


def test_grades_as_weights_and_a_total_under_criteria_in_rows(read, refusal):
    rows = [
        "Kriterien,Gewichtung,Alder,Birch,Cedar",
        "Range,3,5,3,2",
        "Noise,2,4,1,5",
        "Seats,5,3,4,4",
        "Gesamt,,38,31,36",
    ]
    content = "\n".join(rows)
    assert refusal(content, transpose=True).choices == ("Gesamt",)
    table = read(content, transpose=True, exclude=["Gesamt"])
    assert (table.rows, table.source.weights) == (["Alder", "Birch", "Cedar"], {"Range": 3, "Noise": 2, "Seats": 5})


def test_an_item_that_is_called_like_a_label(refusal):
    items = pd.DataFrame(RNG.integers(1, 6, (80, 12)), columns=["Country", *(f"Genre {j}" for j in range(11))])
    assert refusal(items).choices == ("Country",)


def test_an_id_names_the_rows_where_no_text_does(read):
    answers = {name: RNG.choice(["North", "South", name], 30) for name in ("Home", "Work", "Birth")}
    table = pd.DataFrame({"RespondentID": range(500, 530)} | answers).join(RATES.reset_index(drop=True))
    assert read(table).rows[:2] == ["500", "501"]


def test_steps_of_grades_that_take_few_values(read, refusal):
    matrix = ",K1,K2,K3\nP1,1050000,3,3\nP2,300000,1,1\nP3,250000,1,1\nP4,985000,3,3\n"
    steps = ",,,\nr1,0.24,1,1\nr2,0.83,0.33,0.33\nr3,1,0.33,0.33\nr4,0.25,1,1\n"
    assert refusal(matrix + steps).choices[0] == "A1:D5"


def test_years_with_a_decimal_point_head_a_long_table(refusal):
    table = pd.concat([RATES, 100 * RATES], keys=["Sprays", "Seeds"], names=["Kind", "Site"])
    assert refusal(table.set_axis(["2011.0", "2012.0", "2013.0"], axis=1).to_csv()).choices[0] == "Kind"


def test_codes_that_start_with_those_of_larger_areas(read, refusal):
    codes = [f"{state:02}{town}" for state in range(1, 7) for town in ("", "001", "002", "051", "053")]
    table = RATES.reset_index().set_index(pd.Index(codes, name="Key"))
    asked = refusal(table.to_csv()).choices
    assert asked == tuple(SITES[::5]) and len(read(table.to_csv(), drop_row=list(asked)).rows) == 24
    assert len(read(table.set_axis(pd.Index(sorted(map(str, range(1, 31))), name="Id")).to_csv()).rows) == 30


def test_one_word_over_every_column_under_merged_labels(read):
    content = rows_under("Site,White,Black,Asian", "Site,Total,Total,Total", width=3)
    assert read(content).columns == ["White", "Black", "Asian"]


def test_dropping_every_row_says_why(refusal):
    error = refusal("Town,Age,A,B\nx,Total,1,2\ny,Total,3,5\nz,Total,4,1\n", drop_row=["Total"])
    assert error.option == "where" and "leaves out every row" in error.message()


def test_nines_above_the_scale_of_several_items(read, refusal):
    items = pd.DataFrame(RNG.choice([1, 2, 4, 5, 9], (80, 12))).add_prefix("q")
    assert (refusal(items).option, refusal(items).choices) == ("missing_values", ("9", "none"))
    assert refusal(pd.concat([items] * 300, ignore_index=True)).choices == ("9", "none")
    assert np.nanmax(read(items, missing_values=["9"]).values) == 5
    for scale in ([0, 1, 3, 9], range(1, 10)):
        assert read(pd.DataFrame(RNG.choice(scale, (40, 12))).add_prefix("q")).values.max() == 9


def test_years_of_two_digits(read, refusal):
    table = RATES.reset_index(drop=True)
    assert refusal(table.assign(annee=[16, 17, 18] * 10)).choices == ("annee",)
    assert "Years" in read(table.assign(Years=[16, 17, 18] * 10)).columns


def test_clusters_that_spss_saved(read):
    assert read(RATES.assign(CLU3_1=RNG.integers(1, 4, 30), QCL_1=RNG.integers(1, 3, 30))).columns == list("ABC")


def test_unlabelled_codes_that_the_author_left_nominal(read, refusal, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    table = RATES.reset_index(drop=True).assign(Mode=RNG.integers(1, 5, 30), Grade=RNG.integers(1, 4, 30))
    pyreadstat.write_sav(table, tmp_path / "set.sav", variable_measure={"Mode": "nominal", "Grade": "ordinal"})
    assert refusal(tmp_path / "set.sav").choices == ("Mode",)
    pyreadstat.write_sav(table, tmp_path / "default.sav", variable_measure={"Mode": "nominal", "Grade": "nominal"})
    assert len(read(tmp_path / "default.sav").columns) == 5


def test_shares_under_any_name_beside_criteria(refusal):
    assert refusal("Kriterium,Faktor,Alder,Birch\nRange,0.5,5,3\nNoise,0.3,4,1\nSeats,0.2,3,4\n").option == "transpose"


def test_an_area_whose_name_starts_those_of_its_parts(read, refusal):
    names = ["Vale", "Vale - east", "Vale - west", "Moor", "Fen", "Down"]
    table = pd.DataFrame([[9, 7], [4, 3], [5, 4], [8, 2], [3, 6], [2, 8]], index=names, columns=["A", "B"])
    assert refusal(table).choices == ("Vale",)
    assert len(read(table.replace(9, 6)).rows) == 6


def test_large_rows_without_a_code_amid_the_others(read, refusal):
    table = RATES.reset_index().set_index(pd.Index([f"K{i}" * (i % 10 != 5) for i in range(30)], name="Key"))
    assert len(read(table.to_csv()).rows) == 30
    table.iloc[5::10, 1:] += 500
    assert refusal(table.to_csv()).choices == tuple(SITES[5::10])


def test_a_nameless_row_over_three_alternatives(refusal):
    assert refusal(",C1,C2\n,1.9,0.8\nA1,1.4,2.3\nA2,0.7,0.9\nA3,0.4,0.2\n").choices == ("1",)


def test_a_column_that_an_option_treats_as_a_criterion_is_one():
    table = RATES.assign(Year=RNG.integers(2005, 2024, 30), Total=RATES.sum(axis=1))
    assert list(rank(table, cost="A").criteria) == list("ABC")
    assert list(rank(table, cost="year").criteria) == [*"ABC", "Year"]
    assert list(rank(table, cost="A", log="Total").criteria) == [*"ABC", "Total"]
    assert list(rank(table, cost="*").criteria) == list("ABC")


def test_larger_areas_of_a_long_table_show_in_their_codes(read, refusal):
    codes = [f"E0900{i:04}" for i in range(27)] + ["E12000001", "E12000002", "W92000004"]
    table = RATES.assign(Code=codes).reset_index().melt(["Code", "Site"], var_name="Fuel", value_name="Value")
    assert refusal(table, names_from="Fuel").choices == tuple(f"{codes[i]} {SITES[i]}" for i in range(27, 30))
    assert read(table[table.Code < "E1"], names_from="Fuel").rows == SITES[:27]


@pytest.mark.parametrize("mark", ["-999", "withheld"])
def test_a_row_of_declared_gaps_is_a_row_without_numbers(mark, read, read_streamed):
    table = RATES.astype(object)
    table.iloc[[4, 27]] = mark
    frame = table.astype(float) if mark == "-999" else table
    for reader, data in ((read, frame), (read, table.to_csv()), (read_streamed, table.to_csv())):
        found = reader(data, missing_values=[mark])
        assert found.rows == [site for site in SITES if site not in ("Site 4", "Site 27")]
        assert "empty-row" in found.findings
        kept = reader(data, missing_values=[mark], keep_row=["Site 4"])
        assert len(kept.rows) == 29 and np.isnan(kept.values[4]).all()


def _years_by_indicator(years):
    rows = [
        [site, name, *(size * RNG.uniform(1, 2, len(years))).round(2)]
        for site in SITES
        for name, size in (("Births", 1), ("Wages", 100), ("Output", 1e4))
    ]
    return pd.DataFrame(rows, columns=["Place", "Indicator", *years])


@pytest.mark.parametrize(
    "marked", ["2021*", "2021 1)", "20213)", "2021¹⁾", "2021 (p)", "2021e", "2021 г.2)", "2021[a]"]
)
def test_a_year_with_a_footnote_is_that_year(marked, read, refusal):
    table = _years_by_indicator(["2020", marked])
    assert refusal(table.to_csv(index=False)).option == "names_from"
    assert read(table, names_from="Indicator").rows[:2] == ["Site 0 2020", "Site 0 2021"]


@pytest.mark.parametrize("years", [["2019/20", "2020/21"], ["2010–2015", "2015–2020"], ["2020", "2020 1)"]])
def test_periods_that_keep_their_whole_names(years, read):
    assert read(_years_by_indicator(years), names_from="Indicator").rows[:2] == [f"Site 0 {year}" for year in years]


def _with_whole(names, whole, seed=3):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(50, 10, (len(names), 6)).round(1), index=pd.Index(names, name="Area"))
    table.loc[whole] = np.average(table, axis=0, weights=rng.uniform(1, 2, len(names))).round(1)
    return table.add_prefix("Rate ").sort_index()


def test_a_country_that_the_alphabet_put_amid_its_regions(read, refusal):
    states = ["Alabama", "Alaska", "Iowa", "Maine", "Ohio", "Texas", "Utah", "Vermont", "Virginia", "Wyoming"]
    assert refusal(_with_whole(states, "United States")).choices == ("United States",)
    districts = [f"{letter}stown" for letter in "ABCDEFHIJKLMNOPQ"]
    assert refusal(_with_whole(districts, "Ghana")).choices == ("Ghana",)
    assert len(read(_with_whole(states, "Georgia")).rows) == len(states) + 1


def test_a_team_is_not_the_least_of_the_rows(read):
    table = RATES.assign(Team=["MIN", "NYC", "BOS"] * 10).set_index("Team", append=True)
    table.iloc[[0, 4]] = 0
    assert len(read(table).rows) == 30


def test_one_sum_amid_many_rows_is_asked_about(refusal):
    table = pd.DataFrame(
        np.random.default_rng(2).lognormal(6, 1, (40, 6)).round(), index=[f"Dish {i}" for i in range(40)]
    )
    table.iloc[20] = table.iloc[18] + table.iloc[19]
    assert refusal(table.add_prefix("Nutrient ")).choices == ("Dish 20",)


def test_a_column_that_starts_far_down(read):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(100, 900, (300, 3)), columns=list("ABC"), index=[f"Bird {i}" for i in range(300)])
    table["D"] = table["A"].where(np.arange(300) > 250)
    table.iloc[280] = table.iloc[278] + table.iloc[279]
    assert len(read(table, keep_row=["Bird 280"]).rows) == 300


def test_thresholds_under_a_matrix(read, refusal):
    matrix = "Name,A,B,C\na1,0.720,356,13\na2,0.8,394,44\na3,0.46,263,38\na4,0.78,374,25\n"
    assert refusal(matrix + "q,0.02,5,2\np,0.05,10,5\nv,0.2,60,15\n").choices == ("q", "p", "v")
    assert len(read(matrix + "p,0.02,5,2\nq,0.05,10,5\nr,0.2,60,15\n").rows) == 7


def test_padded_fractions_elsewhere_settle_the_decimal_mark(read):
    assert read("Name,A,B\nx,0.720,44.340\ny,0.8,42\nz,0.66,36.990\n").values[:, 1].tolist() == [44.34, 42, 36.99]


def test_the_end_of_a_dos_file_is_no_part_of_its_last_number(read):
    assert read(RATES.to_csv().rstrip() + "\x1a\n").values[-1, -1] == RATES.iloc[-1, -1]


def _development(rows=40):
    rng = np.random.default_rng(5)
    level = rng.normal(size=(rows, 1)) + 0.6 * rng.normal(size=(rows, 4))
    table = pd.DataFrame(level * [4, 1.5, 1.5, 1] + [70, 12, 8, 9], columns=["Life", "Expected", "Schooling", "Income"])
    parts = [(table.Life - 20) / 65, (table.Expected / 18 + table.Schooling / 15) / 2, (table.Income - 4.6) / 6.6]
    return table.assign(Income=np.exp(table.Income), XYZ=np.prod(parts, axis=0) ** (1 / 3)).round(3)


def test_an_index_under_any_name_among_its_parts(read, refusal):
    table = _development()
    for order in (table.columns, table.columns[::-1]):
        assert refusal(table[order]).choices == ("XYZ",)
    falling = table.assign(XYZ=90 - table.iloc[:, :3] @ [0.3, 1.1, 2.4])
    assert refusal(falling.assign(XYZN=falling.XYZ / 90)).choices == ("XYZ", "XYZN")
    shares = table.iloc[:, :4].div(table.iloc[:, :4].sum(axis=1) / 100, axis=0).round(1)
    assert len(read(shares).columns) == 4


def test_facts_that_repeat_for_a_few_regions_make_no_score(read):
    facts = np.random.default_rng(1).normal(50, 10, (4, 4)).round(2).repeat(8, axis=0)
    table = pd.DataFrame(facts, columns=["Price index", "Income", "Degrees", "Rain"]).assign(Own=RNG.normal(size=32))
    assert len(read(table).columns) == 5


def test_the_mean_and_the_range_of_a_run_of_columns(refusal):
    months = pd.DataFrame(RNG.normal(12, 6, (9, 12)).round(1), columns=[f"M{k}" for k in range(12)])
    table = months.assign(Moye=months.mean(axis=1).round(2), Ampl=np.ptp(months, axis=1).round(1), Rain=RNG.random(9))
    assert refusal(table).choices == ("Moye", "Ampl")


def test_a_count_beside_years_is_a_trend_only_under_such_a_name(read, refusal):
    table = RATES.reset_index(drop=True).assign(Year=np.arange(1990, 2020))
    assert "Trend" in read(table.assign(Trend=np.arange(30) + 1)).columns
    assert read(table.assign(rownames=np.arange(30) + 1)).columns == list("ABC")
    assert refusal(table.assign(X=np.arange(30) + 1)).choices == ("X",)


def test_countries_in_the_header(read, refusal):
    countries = ["Albania", "Brazil", "Canada", "Chad", "Fiji", "France", "Ghana", "India", "Mali", "Nepal", "Peru"]
    table = pd.DataFrame(RNG.uniform(0.2, 0.9, (14, 11)).round(2), columns=countries)
    aspects = table.set_axis(pd.Index([f"Aspect {letter}" for letter in "ABCDEFGHIJKLMN"], name="Name"))
    assert refusal(aspects).option == "transpose"
    assert read(aspects.to_csv(), transpose=True).rows == countries
    assert read(table.set_axis([f"March {year}" for year in range(2001, 2015)])).columns == countries


def test_groups_name_the_years_that_start_again(read):
    body = RATES.assign(D=RNG.normal(size=30).round(2), E=RNG.normal(size=30).round(2)).to_csv(header=False)
    found = read(",Level,,,Growth,\nSite,2000,2010,2020,2000-2010,2010-2020\n" + body)
    assert found.columns[2:4] == ["Level 2020", "Growth 2000-2010"]
    assert read(",Actual,,,Planned,\nSite,2000,2010,2020,2030,2040\n" + body).columns[3] == "2030"


def test_the_matrix_is_proposed_before_a_list_of_weights(refusal):
    weights = "Criterion,Points,Weight\nPrice,20,0.2\nSpeed,50,0.5\nSize,30,0.3\n\n"
    assert refusal(weights + RATES.head(5).to_csv()).choices[0] == "A6:D11"


def test_all_columns_without_a_name_are_listed(refusal):
    assert '"column C" and "column E"' in refusal("Name,A,,B,\nx,1,2,3,9\ny,4,6,1,2\nz,2,2,8,3\n").message()


def test_kinds_that_start_with_a_digit_are_text(read):
    table = RATES.assign(Film=["2D", "3D", "2D", "No preference", "3D"] * 6)
    assert read(table.to_csv()).columns == list("ABC")


def test_middling_ratings_are_no_average(read):
    rng, counts = np.random.default_rng(4), []
    for _ in range(20):
        table = pd.DataFrame(rng.integers(1, 6, (12, 5)), index=[f"{letter}stown" for letter in "ABCDEFHIJKLM"])
        table.iloc[0] = table.iloc[1:].mean().round()
        table = table.rename(index={"Astown": "Jordan"}).add_prefix("Item ")
        with suppress(DataError):  # a question loses nothing
            counts.append(len(read(table).rows))
    assert set(counts) == {12}


def test_nameless_rows_under_a_heading_of_their_own(refusal):
    rows = RATES.head(8).to_csv(index=False, header=False)
    assert refusal(rows + "\nThresholds\n25,10,15\n100,1,0\n200,2,1\n").choices[0] == "A1:C8"


def test_a_setting_between_weights_and_thresholds(refusal):
    settings = "w,0.2,0.3,0.5\nf,5,5,5\np,6,5,3.5\nq,2,1.7,1.2\n"
    assert refusal((RATES + 20).to_csv() + settings).choices == ("f", "p", "q")


def test_a_numbered_answer_that_is_none(read):
    scale = ["Never (1)", "Seldom (2)", "Often (3)", "Always (4)", "Not applicable (8)"]
    table = pd.DataFrame({"A": scale * 4, "B": scale[::-1] * 4, "Mood": ["1) Bad", "2)", "3)", "4) Fine"] * 5})
    for data in (table, table.to_csv()):
        found = read(data)
        assert np.isnan(found.values[:5]).sum(axis=0).tolist() == [1, 1, 0] and "non-answers" in found.findings
        assert found.values[:4, 2].tolist() == [1, 2, 3, 4]
        assert read(data, missing_values=["none"]).values[4, 0] == 8
    midway = table.replace({"Often (3)": "Don't know (3)", "Not applicable (8)": "Ever (5)"})
    assert read(midway).values[:5, 0].tolist() == [1, 2, 3, 4, 5]
    assert read(RATES.assign(F=["1)", "2)", ""] * 10, G=["2)", "", "1)"] * 10)).columns == list("ABC")


def test_items_under_their_question_beside_a_column_of_ids(read):
    answers = RNG.choice(["low", "mid", "high"], (12, 5))
    body = "".join(f"{7000 + 3 * i},{','.join(row)}\n" for i, row in enumerate(answers))
    found = read("Respondent ID,Staff,,,Rooms,\n,Speed,Care,Skill,Speed,Size\n" + body, levels=["low,mid,high"])
    assert found.columns == ["Staff Speed", "Care", "Skill", "Rooms Speed", "Size"] and len(found.rows) == 12


def test_rows_whose_names_give_their_units(read, refusal):
    names = ["People in 1000", "Growth in %", "Output per capita", "Doctors", "Area (km²)"]
    table = pd.DataFrame(RNG.uniform(1, 3, (5, 6)) * [[900], [2], [4e4], [30], [300]], names, list("UVWXYZ")).round(2)
    assert refusal(table).option == "transpose"
    assert len(read(table.set_axis(["Milk 2%", "Milk 3%", "Cream 30%", "Whey", "Curd"])).rows) == 5


def test_a_province_that_is_called_so(refusal):
    table = _with_whole([f"{letter}stown" for letter in "BCDEFHIJKLMNOPQ"], "A Province").iloc[:, :2]
    assert refusal(table).choices == ("A Province",)


def test_a_whole_beside_its_main_part(read, refusal):
    countries = ["Albania", "Brazil", "Chad", "Fiji", "India", "Mali", "Nepal", "Peru"]
    assert refusal(RATES[:10].set_axis([*countries, "China", "China, mainland"])).choices == ("China",)
    islands = RATES[:11].set_axis([*countries, "Micronesia", "Oceania", "Micronesia (Fed. States of)"])
    assert read(islands).rows == [*countries, "Micronesia (Fed. States of)"]
    assert "Micronesia" in read(islands[:10]).rows


def test_notes_and_national_sources_name_no_criteria(refusal):
    rows = [
        [site, f"Survey of {site}", area, f"Currency {i % 7}", year, round(RNG.uniform(1, 2) * 10 ** (i % 7), 2)]
        for i, site in enumerate(SITES)
        for area in ("Rural", "Urban", "Mixed")
        for year in (2019, 2020)
    ]
    names = ["ref_area.label", "source.label", "classif1.label", "note_indicator.label", "time", "obs_value"]
    choices = refusal(pd.DataFrame(rows, columns=names)).choices
    assert choices[0] == "classif1.label" and "note_indicator.label" not in choices


@pytest.mark.parametrize("periods", [[2018, 2019, 2020], ["2021T1", "2021T2", "2021T3"]])
def test_one_series_has_its_periods_for_criteria(periods, refusal):
    table = {"GeoAreaName": np.repeat(SITES, 3), "TimePeriod": periods * 30, "Value": RATES.to_numpy().ravel()}
    assert refusal(table).choices[0] == "TimePeriod"
    assert refusal(table | {"Nature": ["C", "E"] * 45}).choices[0] == "TimePeriod"


def test_numbers_of_footnotes_are_no_criterion(read):
    assert read(RATES.assign(Notes=["", "", "4", "", "12"] * 6).to_csv()).columns == list("ABC")
    assert read(RATES.assign(Note=RNG.integers(5, 20, 30)).to_csv()).columns[-1] == "Note"


def test_zero_with_the_flags_b_and_n(read):
    assert read("Name,A,B\nx,7 b,4.5\ny,0 bn,2\nz,2,6.2\n").values[:, 0].tolist() == [7, 0, 2]


def test_a_first_row_with_few_numbers_is_no_second_header(read):
    more = RATES[::-1].set_axis(RATES.index).add_suffix("2").assign(y=SITES, z=SITES)
    table = pd.concat([RATES.assign(x=SITES), more], axis=1).astype(object)
    table.iloc[0, [0, 1, 2, 4, 5]] = "N/A"
    found = read(table.rename(columns=dict.fromkeys("xyz", "")).to_csv())
    assert found.columns == ["A", "B", "C", "A2", "B2", "C2"] and len(found.rows) == 30


def test_units_tell_equal_names_apart_and_a_labels_name_spans_nothing(read):
    head = ",Wealth,,Births,\n,(EUR),(%),(per 1000),\nSite,,,Girls,Boys\n,2021,2021,2019,2019\n"
    columns = read(head + RATES.assign(D=RNG.random(30)).to_csv(header=False)).columns
    assert columns == ["Wealth 2021 (EUR)", "Wealth 2021 (%)", "Births Girls 2019", "Births Boys 2019"]


def test_a_country_with_a_unit_after_its_name(refusal):
    states = ["Alabama", "Alaska", "Iowa", "Maine", "Ohio", "Texas", "Utah"]
    assert refusal(_with_whole(states, "USA, million t").sort_index(key=lambda i: i.str.len())).choices == (
        "USA, million t",
    )


def test_minus_one_in_a_table_without_other_negatives(read, refusal):
    table = (RATES + 10).round()
    table.iloc[4, 0] = table.iloc[9, 2] = -1
    assert refusal(table).choices == ("-1", "none")
    assert len(read(table.assign(B=RNG.normal(0, 4, 30).round())).rows) == 30


def test_a_servings_weight_is_a_criterion(read):
    table = pd.DataFrame(RNG.lognormal(3, 1, (30, 10)).round(1), index=SITES).add_prefix("Nutrient ")
    assert "weight" in read(table.assign(weight=[1, 1, 1, 1.33, 1, 0.5] * 5)).columns


def test_items_given_in_words_and_again_in_numbers(refusal):
    numbers = pd.DataFrame(RNG.integers(1, 6, (40, 4)), columns=list("ABCD"))
    words = numbers.replace(
        {k + 1: f"{k + 1} - {word}" for k, word in enumerate(["never", "seldom", "some", "often", "ever"])}
    )
    assert refusal(pd.concat([words.add_prefix("Item "), numbers], axis=1)).choices == tuple("ABCD")


def test_a_proposed_range_has_the_weights_over_the_header(refusal):
    matrix = RATES.head(5)
    assert refusal(",0.2,0.5,0.3\n" + matrix.to_csv() + "\n" + (matrix / matrix.sum()).to_csv()).choices[0] == "A1:D7"


def test_a_short_header_keeps_its_names_when_turned(read):
    found = read("Ash;Elm;Fir;Oak\nRange;9;6;10;8\nSeats;7;10;10;6\nFuel;8;7;9;9\n", transpose=True)
    assert found.rows == ["Ash", "Elm", "Fir", "Oak"] and found.values[:, 0].tolist() == [9, 6, 10, 8]


def test_a_long_list_without_a_header_beside_the_matrix(refusal):
    lines = RATES.head(6).to_csv().splitlines() + [",,,"] * 12
    side = [""] + [f",,Pair {i},{i % 3},{i % 2}" for i in range(18)]
    assert refusal("\n".join(map(str.__add__, lines, side)) + "\n").choices[0] == "A1:D7"


def test_a_proposed_range_has_the_directions_over_weights_of_any_name(refusal):
    matrix, head = RATES.head(5), "Kind,cost,benefit,benefit\nNeed,4,5,3\n"
    assert refusal(head + matrix.to_csv() + "\n" + (matrix / matrix.sum()).to_csv()).choices[0] == "A1:D8"


def test_a_title_that_starts_like_a_statistic(read):
    assert len(read(RATES.rename(index={"Site 7": "Maximum Risk"})).rows) == 30


def test_every_scale_of_a_form_is_named(refusal):
    first, second = (RNG.choice(words.split(), (30, n)) for words, n in (("ba be bi bo", 4), ("ka ke ki ko", 3)))
    message = refusal(pd.DataFrame(np.hstack([first, second])).add_prefix("Item ")).message()
    assert all(f'"{word}"' in message for word in ("ba", "bo", "ka", "ko"))


def test_codes_of_regions_over_their_towns(read):
    table = pd.DataFrame(RNG.lognormal(3, 1, (300, 3)).round(2), [f"Town {i}" for i in range(300)], list("ABC"))
    found = read(table.assign(Région=np.repeat([84, 32, 93], 100)).rename(index={"Town 250": "Seuil"}))
    assert found.columns == list("ABC") and len(found.rows) == 300


def test_a_range_without_the_header_has_no_names(refusal):
    assert "no such names" in refusal(RATES.to_csv(), range="A3:D9", where=[("Site", ("Site 4",))]).message()


def test_a_corner_of_a_square_is_not_surely_a_total(refusal):
    assert refusal("Robot,X,Y\nAda,0,0\nBob,40,0\nCy,0,40\nDan,40,40\n").choices == ("Dan",)


def test_a_province_in_a_panel_of_its_districts(refusal):
    table = _with_whole([f"{letter}stown" for letter in "BCDEFHIJKLMNOPQ"], "A Province")
    assert refusal(pd.concat({2019: table, 2020: table + 1}, names=["Year"])).choices == ("A Province",)


def test_bounds_and_dated_codes(refusal):
    table = RATES.assign(Size_Code_2013=RNG.integers(1, 9, 30), CI90LBA=RNG.random(30), CI90UBA=RNG.random(30) + 1)
    assert refusal(table).choices == ("CI90LBA", "CI90UBA")


def test_a_county_whose_code_is_round():
    codes = [str(state + county) for state in (1000, 2000, 4000, 5000) for county in (0, 1, 3, 5)] + ["5100", "5105"]
    assert parent_codes(codes) == ["1000", "2000", "4000", "5000"]


def test_years_over_groups_beside_a_column_of_codes(read):
    head = "Code,Town,2017,,2018,\nCode,Town,Rice,Maize,Rice,Maize\n"
    table = RATES.assign(D=RNG.random(30)).reset_index().set_axis(range(4300, 4390, 3))
    assert read(head + table.to_csv(header=False)).columns == ["2017 Rice", "2017 Maize", "2018 Rice", "2018 Maize"]


def test_lettered_answers_are_proposed_in_their_order():
    assert order_of(["b) Easy", "c) Hard", "a)Very easy"]) == ["a)Very easy", "b) Easy", "c) Hard"]
