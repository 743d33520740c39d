"""What publishers, survey tools and hand-worked sheets put among the data. Every table here is made up."""

import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(27)
OFFERS = pd.DataFrame(
    [[250, 16.5, 6, 41], [200, 18.2, 8, 37], [300, 32.4, 7, 52], [275, 30.9, 9, 30], [225, 12.1, 5, 47]],
    index=pd.Index(["Alder", "Birch", "Cedar", "Elm", "Fir"], name="Offer"),
    columns=["Price", "Range", "Comfort", "Noise"],
)
TOWNS = [a + b for a in ("Ash", "Bel", "Cor", "Dun", "Eld") for b in ("ford", "mouth", "wick", "by", "ton", "ham")]
RATES = pd.DataFrame(RNG.normal(70, 5, (30, 3)).round(2), index=pd.Index(TOWNS, name="Town"), columns=list("ABC"))
ITEMS = pd.DataFrame(RNG.integers(1, 6, (60, 12)), columns=[f"item{j}" for j in range(12)])
COUNTRIES = ["Chad", "Cuba", "Fiji", "Iran", "Iraq", "Laos", "Mali", "Oman", "Peru", "Togo", "Chile", "China", "Egypt"]
COUNTRIES += ["Ghana", "India", "Italy", "Japan", "Kenya"]
SCALE = ["never", "rarely", "sometimes", "often", "always"]


def under(table, **rows):
    return pd.concat([table, pd.DataFrame(rows).T]).to_csv(index_label="Name")


@pytest.mark.parametrize(
    "rows",
    [
        {"Pembagi": np.sqrt((OFFERS**2).sum()).round(3)},
        {"Kareler": (OFFERS**2).sum().round(2), "Kök": np.sqrt((OFFERS**2).sum()).round(4)},
        {"σ": OFFERS.std().round(3)},
    ],
    ids=lambda rows: next(iter(rows)),
)
def test_statistics_of_any_name_under_a_matrix_are_left_out(rows, read):
    table = read(under(OFFERS, **rows))
    assert table.rows == list(OFFERS.index) and all(name in table.left_out for name in rows)


def test_ideal_solutions_are_asked_about(read, refusal):
    best, worst = OFFERS.max().mask(lambda s: s.index == "Price", 200), OFFERS.min().replace(200, 300)
    assert refusal(under(OFFERS, Mejor=best, Peor=worst)).choices == ("Mejor", "Peor")
    assert len(read(under(OFFERS, Twin=OFFERS.loc["Cedar"])).rows) == 6


def test_the_proposed_range_ends_above_the_workings(refusal):
    norms = np.sqrt((OFFERS**2).sum())
    content = under(OFFERS, Divisor=norms) + "\n" + (OFFERS / norms).to_csv()
    assert refusal(content).choices[0] == "A1:E6"


def test_a_block_of_another_scale_does_not_lengthen_the_range(refusal):
    pairs = "".join(f"pair {i},{i % 2},1,0,{i // 3}\n" for i in range(5))
    assert refusal(OFFERS.to_csv() + "\n" + pairs + "\n" + (OFFERS / 400).to_csv()).choices[0] == "A1:E6"


def test_the_same_rows_again_under_a_title_are_another_table(refusal):
    content = OFFERS.to_csv() + ",Men,,,\n" + (OFFERS + RNG.integers(9, size=(5, 4))).to_csv(header=False)
    assert refusal(content).choices[0] == "A1:E6"


def test_regions_whose_only_sum_is_their_population(read, refusal):
    towns, parts = RATES.assign(People=RNG.integers(20_000, 900_000, 30)), []
    for k in range(5):
        own = towns[6 * k : 6 * k + 6]
        parts += [own.mean().round(1).to_frame(f"Shire {k}").T.assign(People=own.People.sum()), own]
    assert read(pd.concat(parts).to_csv(index_label="Name")).rows == TOWNS
    assert refusal(under(towns, Realm=towns.median().mask(towns.columns == "People", towns.People.sum()))).choices == (
        "Realm",
    )


def test_a_row_that_is_written_unlike_the_rest_and_averages_them(read, refusal):
    middle = RATES.median() + 0.4
    assert refusal(under(RATES, WESSEX=middle)).choices == ("WESSEX",)
    assert len(read(under(RATES, WESSEX=RATES.max() - 0.4)).rows) == 31
    districts = RATES.rename(lambda name: f"Kota {name}")
    assert refusal(under(districts, **{"Provinsi Raya": middle})).choices == ("Provinsi Raya",)


def test_headings_in_capitals_that_average_the_rows_under_them(refusal):
    groups = [RATES[start : start + 10] for start in (0, 10, 20)]
    heads = [own.median().to_frame(name).T for own, name in zip(groups, ["UPLAND", "VALE", "COAST"], strict=True)]
    table = pd.concat([part for pair in zip(heads, groups, strict=True) for part in pair])
    assert refusal(table.to_csv(index_label="Name")).choices == ("UPLAND", "VALE", "COAST")


def test_scratch_work_under_a_wide_table_is_a_note(read):
    wide = pd.DataFrame(RNG.normal(size=(30, 9)).round(2), index=RATES.index).add_prefix("c")
    table = read(wide.to_csv() + "\n,,,5,,,,,,\n,,,2,,,,,,\n")
    assert table.rows == TOWNS and "line 33 and line 34 (notes)" in table.left_out


def test_a_nameless_rows_number_does_not_drop_the_row_with_that_code(read):
    content = "id,Town,A,B\n7,Ashby,1.5,2\n5,Ashby,2.5,7\n3,Corby,4.5,1\n9,Dunby,3.5,4\n,,8.5,3\n"
    assert len(read(content, drop_row=["5"]).rows) == 4


def test_lettered_labels_in_a_row_of_column_numbers(read):
    header, body = RATES.assign(D=RATES.A**2).to_csv().split("\n", 1)
    assert read(f"{header}\nА,1,2,3,4\n{body}").rows == TOWNS
    assert read("Name,a,b,c,d\nA,1,2,3,4\nB,2,5,1,3\nC,4,4,2,5\n").rows == list("ABC")


def test_a_name_among_codes_with_leading_zeros(read):
    content = RATES.assign(CVE=["Nacional", *(f"{i * 7 % 31:02}" for i in range(29))]).to_csv()
    assert read(content).columns == list("ABC")


ASKED = {
    "ranks of each indicator": {"A rank": RNG.permutation(30) + 1, "B rank": RNG.permutation(30) + 1},
    "fitted copies": {"A fitted": RATES.A * 0.5 + RNG.normal(35, 1, 30)},
    "copies on any scale": {f"From {name}": 3 * RATES[name] - 40 for name in "ABC"},
}


@pytest.mark.parametrize("kind", ASKED)
def test_columns_that_a_publisher_worked_out(kind, refusal):
    table = RATES.assign(Rent=RNG.uniform(1, 9, 30), Dust=RNG.uniform(1, 9, 30)).add_prefix("x")
    more = {f"x{name}": np.asarray(cells) for name, cells in ASKED[kind].items()}
    assert refusal(table.assign(**more).to_csv()).choices == tuple(more)


def test_a_score_that_the_rows_are_sorted_by(refusal):
    assert refusal(RATES.assign(Score=np.sort(RNG.uniform(0, 9, 30))).to_csv()).choices == ("Score",)


def test_a_total_of_small_whole_numbers(refusal):
    counts = pd.DataFrame(np.random.default_rng(1).integers(0, 4, (12, 4)), index=TOWNS[:12], columns=list("EXRW"))
    assert refusal(counts.assign(CFP=counts.sum(axis=1)).to_csv()).choices == ("CFP",)
    short = ITEMS.assign(part=(ITEMS.item0 + ITEMS.item7))
    assert refusal(short.to_csv(index=False)).choices == ("part",)


def test_scale_means_bring_up_all_of_a_questionnaires_background(read, refusal):
    more = {"Age": RNG.integers(18, 70, 60), "member": RNG.integers(0, 2, 60)}
    more |= {"Warmth": ITEMS.iloc[:, :3].mean(axis=1).round(2), "Trust": ITEMS.iloc[:, 3:6].mean(axis=1).round(2)}
    error = refusal(ITEMS.assign(**more))
    assert error.choices == tuple(more)
    assert read(ITEMS.assign(**more), exclude=list(error.choices)).columns == list(ITEMS)


def test_a_forms_export_is_asked_about_age_beside_a_few_items(read, refusal):
    form = ITEMS.iloc[:, :5].assign(Age=RNG.integers(18, 70, 60))
    stamps = [f"2024/03/05 10:{i:02}:{i * 7 % 59 + 1:02}" for i in range(60)]
    assert refusal(form.assign(Sent=stamps)).choices == ("Age",)
    assert read(form).findings == []


def test_one_series_in_long_format_gets_its_years_as_criteria(read, refusal):
    wide = RATES.set_axis([2019, 2020, 2021], axis=1)
    content = wide.reset_index().melt("Town", var_name="tahun", value_name="share").to_csv(index=False)
    assert '--names-from "tahun" --values-from "share"' in refusal(content).message()
    assert np.array_equal(read(content, names_from="tahun").values, wide)


def test_a_second_dimension_under_years_is_asked_about_on_any_scale(read, refusal):
    wide = RATES.set_axis(["2019", "2020", "2021"], axis=1).reset_index()
    content = wide.assign(Town=np.repeat(TOWNS[:10], 3), Bound=["Lower", "Median", "Upper"] * 10).to_csv(index=False)
    assert '--where "Bound=Median"' in refusal(content).message()
    assert read(content, where=(("Bound", ("Median",)),)).rows == TOWNS[:10]


def test_years_among_quarters_without_a_column_for_the_frequency(read, refusal):
    keys = pd.MultiIndex.from_product([TOWNS[:3], ["Rent", "Dust"], ["2020", "Q1-2020", "2021", "Q1-2021"]])
    content = pd.Series(RNG.uniform(1, 9, 24), keys, name="Value").to_csv(index_label=["Town", "Indicator", "Time"])
    assert refusal(content, names_from="Indicator").choices == ("Time=2020:2021",)
    assert len(read(content, names_from="Indicator", where=(("Time", ("2020:2021",)),)).rows) == 6


def test_each_indicators_score_stays_beside_its_rank(refusal):
    scores = RATES.assign(D=RNG.normal(70, 5, 30)).round(1)
    scores = scores.assign(All=scores.mean(axis=1).round()).add_suffix(" score")
    ranks = scores.rank(ascending=False, method="min").rename(columns=lambda name: name.replace("score", "rank"))
    assert set(refusal(scores.join(ranks).to_csv()).choices) == {"All score", *ranks}


def test_codes_that_head_other_codes(read, refusal):
    codes = [100 * (i // 6 + 1) + i % 6 for i in range(30)]
    assert refusal(RATES.reset_index().set_axis(codes).to_csv(index_label="Code")).choices == tuple(TOWNS[::6])
    assert read(RATES.reset_index().set_axis(range(100, 3100, 100)).to_csv(index_label="Code")).rows == TOWNS


def test_sums_in_a_few_of_many_columns(read):
    counts = pd.DataFrame(RNG.integers(100, 900, (30, 3)), index=TOWNS, columns=["Farms", "Mills", "Shops"])
    towns = pd.DataFrame(RNG.normal(50, 5, (30, 40)).round(1), index=TOWNS).add_prefix("rate ").join(counts)
    parts = []
    for k in range(3):
        own = towns[10 * k : 10 * k + 10]
        parts += [own, own.mean().round(1).to_frame("Shire total").T.assign(**own[list(counts)].sum())]
    assert read(pd.concat(parts).to_csv(index_label="Name")).rows == TOWNS


def test_a_row_after_the_directions_is_asked_about(refusal):
    ratings = ITEMS.iloc[:8, :4].set_axis(TOWNS[:8]) + 1
    assert refusal(under(ratings, Signs=ratings.iloc[0] * 0 + [1, -1, 1, 1], Even=ratings.iloc[0] * 0 + 1)).choices == (
        "Even",
    )


def test_a_column_of_weights_shows_the_criteria_to_be_in_rows(read, refusal):
    content = OFFERS.T.assign(Bobot=[0.4, 0.3, 0.2, 0.1]).to_csv()
    assert refusal(content).option == "transpose"
    assert read(content, transpose=True).rows == list(OFFERS.index)
    assert "Weight" in read(OFFERS.assign(Weight=[1.2, 1.4, 0.9, 2.1, 1.7])).columns


def test_rows_with_units_of_their_own_ask_to_be_turned(read, refusal):
    facts = {"People": [812, 455, 390], "Young": ["6%", "7%", "5%"], "Old": ["14%", "9%", "12%"], "Homes": [40, 31, 22]}
    content = pd.DataFrame(facts | {"Firms": [9, 4, 7]}, index=TOWNS[:3]).T.to_csv(index_label="Fact")
    assert refusal(content).option == "transpose"
    assert read(content, transpose=True).rows == TOWNS[:3]


def test_the_range_passes_over_pairwise_comparisons_and_work_far_to_the_right(refusal):
    pairs = pd.DataFrame(np.outer([1, 2, 4, 5], [1, 0.5, 0.25, 0.2]), OFFERS.columns, OFFERS.columns).to_csv()
    far = "".join("," * 12 + line + "\n" for line in (OFFERS / 400).to_csv().splitlines())
    for above in (pairs + "\n\n", far + "\n"):
        error = refusal(above + OFFERS.to_csv())
        assert error.choices[0] == "A8:E13" and 'Its columns are "Price"' in error.message()


def test_years_merged_over_groups_of_columns_go_into_their_names(read):
    content = ",2019,,2020,\nOffer,Rice,Soy,Rice,Soy\n" + OFFERS.to_csv(header=False)
    assert read(content).columns == ["2019 Rice", "2019 Soy", "2020 Rice", "2020 Soy"]


def test_a_short_header_over_a_last_column_of_text(read):
    content = OFFERS.assign(Kind=list("ababa")).to_csv(sep=" ", index_label=False)
    assert np.array_equal(read(content).values, OFFERS) and read(content).columns == list(OFFERS)


def test_a_surveys_weights_are_no_criterion(read, refusal):
    wide = pd.DataFrame(RNG.normal(size=(40, 10))).add_prefix("x")
    assert refusal(wide.assign(pspwght=RNG.uniform(0.4, 1.6, 40))).choices == ("pspwght",)
    assert "weight" in read(wide.assign(weight=RNG.uniform(55, 95, 40))).columns


def test_stacked_imputations_ask_for_the_original_rows(read, refusal, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    pyreadstat.write_sav(ITEMS.assign(Imputation_=np.repeat([0, 1, 2], 20)), path := tmp_path / "survey.sav")
    assert refusal(path).choices == ("Imputation_=0",)
    assert np.array_equal(read(path, where=(("Imputation_", ("0",)),)).values, ITEMS[:20])


@pytest.mark.parametrize(
    ("header", "beside"),
    [(["Area", "Item", "Value"], {}), (["Area", "indicator", "estimate"], {"pctrank": RNG.uniform(0, 100, 18)})],
)
def test_places_are_the_rows_of_a_long_table_however_few(header, beside, refusal):
    keys = pd.MultiIndex.from_product([TOWNS[:3], [f"use {name}" for name in TOWNS[3:9]]], names=header[:2])
    content = pd.DataFrame({header[2]: RNG.uniform(1, 9, 18), **beside}, keys).to_csv()
    assert f'--names-from "{header[1]}" --values-from "{header[2]}"' in refusal(content).message()


def test_ratings_in_any_language_come_before_yes_and_no(refusal):
    ticks = {f"t{j}": RNG.choice(["kyllä", "ei"], 30) for j in range(6)}
    ratings = {f"r{j}": RNG.choice(["huono", "välttävä", "hyvä", "erinomainen"], 30) for j in range(3)}
    assert '"r0", "r1" and "r2"' in refusal(ticks | ratings).message()


def test_a_nameless_rows_number_does_not_count_the_empty_row_above_it(read, refusal):
    header, body = RATES.to_csv().split("\n", 1)
    content = f"{header}\n,,,\n,99.5,88.25,77.1\n{body}"
    assert read(content, drop_row=list(refusal(content).choices)).rows == TOWNS


def test_unknown_names_within_a_list_of_groups(read):
    groups = ["Africa", "East Asia", "The Caucasus", "Europe", "Western Hemisphere", "Euro area", "World"]
    assert read(RATES[:25].set_axis(COUNTRIES + groups).to_csv()).rows == COUNTRIES


def test_small_codes_under_the_name_of_a_kind(read, refusal):
    assert refusal(RATES.assign(Customer_Segment=RNG.integers(1, 4, 30)).to_csv()).choices == ("Customer_Segment",)
    assert "Target" in read(RATES.assign(Target=RNG.integers(40, 90, 30)).to_csv()).columns


def test_a_small_town_called_like_a_sum_deep_in_a_long_table(read):
    towns = pd.DataFrame({"People": RNG.lognormal(9, 2, 300).round() + 1, "Rate": RNG.uniform(1, 9, 300).round(2)})
    towns = towns.rename(lambda i: "Suma" if i == 250 else f"Town {i}")
    towns.loc["Suma", "People"] = 900
    assert len(read(towns.to_csv()).rows) == 300


def test_a_gap_in_a_long_table_has_its_own_cell_or_none(read):
    content = "Town,Series,2019,2020\nAshby,Rent,1,2\nAshby,Dust,..,4\nCorby,Rent,5,6\nDunby,Rent,7,8\nDunby,Dust,9,3\n"
    locate = read(content, names_from="Series").source.batch.locate
    assert (locate(0, 1).cell, locate(2, 1).cell) == ((2, 2), None)


def export(**more):
    """Three header rows, as Qualtrics writes them, over five items in words."""
    table = (ITEMS.iloc[:, :5] - 1).map(SCALE.__getitem__).rename(columns=lambda name: name.replace("item", "Q1_"))
    table = pd.DataFrame({"IPAddress": "10.20.30.40", "ResponseId": [f"R_{i}" for i in range(60)], **table, **more})
    questions = [f"Do you agree? - Claim {name[-1]}" if "_" in name else name for name in table]
    return pd.concat([pd.DataFrame([questions, ['{"ImportId":"x"}'] * len(questions)], columns=table.columns), table])


def test_an_exports_rows_go_by_their_id_and_its_items_keep_their_questions(read):
    source = read(export().to_csv(index=False), levels=SCALE).source
    assert (source.label_names, source.titles["Q1_3"]) == (("ResponseId",), "Claim 3")


def test_age_is_asked_about_beside_answers_in_words(refusal):
    assert refusal(export(Q2=RNG.integers(18, 70, 60)).to_csv(index=False), levels=SCALE).choices == ("Q2",)


@pytest.mark.parametrize("address", ["10.20.30.{}(Town)", "someone{}@example.org"])
def test_addresses_do_not_name_the_rows_unasked(address, read):
    table = pd.DataFrame({"No": range(1, 31), "From": map(address.format, range(30)), **RATES.reset_index(drop=True)})
    assert read(table).source.label_names == ("No",)
    assert read(table, label=["From"]).rows[0] == address.format(0)


def test_names_lose_a_merged_caption_and_a_year_that_they_have_already(read):
    assert (
        read(OFFERS.set_index(pd.Index(["Step 1"] * 5, name="Step 1"), append=True).swaplevel().to_csv()).rows[0]
        == "Alder"
    )
    quarters = [f"{2005 + i // 4}Q{i % 4 + 1}" for i in range(30)]
    table = pd.DataFrame({"Period": quarters, "year": [int(own[:4]) for own in quarters]})
    assert read(table.join(RATES.reset_index(drop=True))).rows[0] == "2005Q1"


def test_the_last_runs_of_a_designed_experiment_are_no_extremes(read):
    design = pd.DataFrame(2 * ((np.arange(16)[:, None] >> np.arange(4)) & 1) - 1, index=TOWNS[:16]).add_prefix("x")
    assert len(read((10 * design + 50).to_csv()).rows) == 16


def test_semicolons_part_answers_that_hold_numbers_between_spaces(read):
    lines = "".join(
        f"Name {i};{i % 3}00.000 - {i % 4}00.000 IDR{' a' * (i % 3)};{i % 5};{i * i % 7}\n" for i in range(9)
    )
    assert read("Who;Income a month;Meals;Trips\n" + lines).columns == ["Meals", "Trips"]


def test_a_publishers_mark_for_withheld_values(read, refusal):
    content = RATES.astype(object).mask(RATES > 75, "z").to_csv()
    assert (refusal(content).option, refusal(content).choices) == ("missing_values", ("z",))
    assert np.array_equal(np.isnan(read(content, missing_values=["z"]).values), RATES > 75)


def test_korean_text(read):
    table = RATES.set_axis(["인구 증가율", "고용률", "주택 보급률"], axis=1).rename(lambda name: f"서울특별시 {name}")
    assert read(table.to_csv().encode("cp949")).columns == list(table)


@pytest.mark.parametrize("remark", ["", "7"])
def test_no_row_of_answers_in_words_is_taken_for_the_header(remark, read):
    table = (ITEMS - 1).map(SCALE.__getitem__).assign(More=["", "", "", remark] * 15)
    table.iloc[0, :12] = "never"
    assert np.array_equal(read(table.to_csv(index=False), levels=SCALE, exclude=["More"]).values[1:], ITEMS[1:])


def test_questions_over_their_items_in_a_table_of_words(read):
    body = (ITEMS.iloc[:, :5] - 1).map(SCALE.__getitem__).to_csv(index=False, header=False)
    table = read("Sleep,How often?,,,\n,walk,swim,ride,run\n" + body, levels=SCALE)
    assert (table.columns, len(table.rows)) == (["Sleep", "walk", "swim", "ride", "run"], 60)


def test_a_memorandum_after_the_groups_is_asked_about(refusal):
    groups = ["Africa", "Middle East", "European Union", "Fuel exporters"]
    assert refusal(RATES[:22].set_axis(COUNTRIES + groups).to_csv()).choices == ("Fuel exporters",)


def test_groups_at_the_end_of_keys_with_semicolons(read):
    keys = [f"Q;GDP;{code}" for code in ["AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EA19", "EE", "EU28", "ES", "FI"]]
    assert len(read(RATES[:12].set_axis(keys).to_csv()).rows) == 10


def test_years_that_share_their_other_words(read, refusal):
    wide = RATES.set_axis([f"{year} Head" for year in (2019, 2020, 2021)], axis=1).reset_index()
    content = wide.assign(Town=np.repeat(TOWNS[:10], 3), Kind=["Cows", "Pigs", "Hens"] * 10).to_csv(index=False)
    assert refusal(content).option == "names_from"
    assert read(content, names_from="Kind").rows[:2] == ["Ashford 2019", "Ashford 2020"]


def test_import_ids_in_single_quotes(read):
    content = export().replace('{"ImportId":"x"}', "{'ImportId': 'x'}").to_csv(index=False)
    assert read(content, levels=SCALE).columns == [f"Q1_{j}" for j in range(5)]


def test_a_few_ancient_years_among_modern_ones(read):
    assert read(RATES.assign(year=[1, 1000, *RNG.integers(1820, 2019, 28)])).columns == list("ABC")


def test_rows_with_scales_and_decimals_of_their_own_ask_to_be_turned(read, refusal):
    content = OFFERS.T.to_csv(index_label="Feature")
    assert refusal(content).option == "transpose"
    assert read(content, transpose=True).columns == read(content, label=["Feature"]).rows == list(OFFERS)


def test_a_line_that_was_saved_as_one_cell_is_no_note(read, read_streamed):
    table = RATES.rename({"Corby": "Corby, Republic of"})
    lines = table.to_csv().splitlines()
    content = "".join('"' + line.replace('"', '""') + '"\n' if '"' in line else line + "\n" for line in lines)
    for own in (read(content), read_streamed(content)):
        assert own.rows == list(table.index) and np.array_equal(own.values, table)


def test_simple_fractions_add_up_by_chance(read):
    random = np.random.default_rng(4)
    shares = (1 + random.poisson(0.3, (1500, 7))) / (7 * random.choice([6, 12, 18, 24, 36, 48], (1500, 1)))
    assert len(read(pd.DataFrame(shares).add_prefix("c").rename("word {}".format).to_csv()).rows) == 1500


@pytest.mark.parametrize(("down", "across"), [("Kriter {}", "Firm {}"), ("C{}", "A{}")])
def test_rows_that_are_numbered_as_criteria_ask_to_be_turned(down, across, read, refusal):
    table = ITEMS.iloc[1:7, :4].rename(down.format).set_axis(map(across.format, range(1, 5)), axis=1)
    assert refusal(table.to_csv()).option == "transpose"
    assert len(read(table.rename(lambda name: f"C{name[-1]}").set_axis(list("wxyz"), axis=1).to_csv()).rows) == 6


def test_the_same_years_again_under_a_title_are_another_table(refusal):
    new, used = (RATES[rows].set_axis(range(2011, 2021)).to_csv(header=False) for rows in (slice(10), slice(10, 20)))
    assert refusal(f"Year,A,B,C\nNew,,,\n{new}Used,,,\n{used}").choices[0] == "A1:D12"


def test_a_country_whose_own_code_is_a_groups_elsewhere(read):
    codes = {"ALB": "Albania", "AUT": "Austria", "BEL": "Belgium", "ECA": "Ecuador", "FRA": "France", "ITA": "Italy"}
    keys = pd.MultiIndex.from_tuples([*codes.items(), ("PER", "Peru"), ("HPC", "Poor and indebted")])
    assert read(RATES[:8].set_axis(keys).to_csv(index_label=["Code", "Name"])).rows[3::3] == ["ECA Ecuador", "PER Peru"]


def test_multiples_of_one_column_are_no_evidence_of_a_worked_row(read):
    table = pd.DataFrame(np.outer([110, 325, 470, 360], [1, 2, 3, 5, 7]), TOWNS[:4], list("vwxyz"))  # 470 − 110
    assert len(read(table.to_csv()).rows) == 4


@pytest.mark.parametrize("name", ["Sample size", "Number of women interviewed", "n_respondents", "Unweighted base"])
def test_the_size_of_a_sample(name, refusal):
    assert refusal(RATES.assign(**{name: np.arange(30) * 37 % 101 + 400})).choices == (name,)


def test_a_country_under_two_codes(read, refusal):
    codes = ["AT", "BE", "DE", "DE_TOT", "DK", "ES", "FI", "FR", "FX", "IT"]
    assert refusal(RATES[:10].set_axis(codes).to_csv(index_label="geo")).choices == ("DE_TOT", "FX")
    assert "FX" in read(RATES[:10].set_axis(codes).drop(["FR", "DE"]).to_csv(index_label="geo")).rows


def test_the_advice_on_a_row_holds_when_the_names_follow_other_columns(read, refusal):
    table = RATES.reset_index().assign(Status=[99, 0] * 15, Code=np.arange(30) * 7 + 470)[
        ["Status", "Code", "Town", *"ABC"]
    ]
    text = table.to_csv(index=False).replace("\n", "\n,,Typical,71.5,69.2,70.4\n,,Whole land,73.5,66.2,72.4\n", 1)
    assert refusal(text, criteria=["A:C"]).choices == ("Typical", "Whole land")
    assert refusal(text, criteria=["A:C"], drop_row=["Typical"]).choices == ("Whole land",)
    assert np.array_equal(read(text, criteria=["A:C"], drop_row=["Typical,Whole land"]).values, RATES)


def test_named_rows_with_two_columns_of_words_are_no_long_table(read):
    words = {"Body": ["worn", "fair", "good", "worn", "good", "fair"], "Engine": ["loud"] * 3 + ["calm"] * 3}
    table = pd.DataFrame({"Make": TOWNS[:6], **words, "Distance": [35400, 39880, 17660, 19700, 49000, 36777]})
    assert read(table.to_csv(index=False)).rows[0].startswith("Ashford")


def test_a_cross_of_three_labels_whose_areas_are_blank_for_totals(read, refusal):
    areas, rates = ["", *TOWNS[:7]], ["Active", "Employed", "Idle"]
    cross = pd.MultiIndex.from_product(
        [areas, [f"Field {k}" for k in range(20)], rates], names=["Region", "Field", "Rate"]
    )
    text = pd.DataFrame({"Total": np.random.default_rng(1).uniform(60, 90, len(cross)).round(1)}, cross).to_csv()
    assert refusal(text).choices == ("Rate", "Field", "Region")
    assert read(text, names_from="Rate", where=[("Field", ("Field 3",)), ("Region", ("*",))]).rows == TOWNS[:7]


def test_items_that_only_look_unlike_the_rest(refusal):
    few = ITEMS.assign(item7=ITEMS["item7"] % 2 + 1, Extra=lambda items: items.sum(axis=1))
    assert refusal(few).choices == ("Extra",)
    blocks = {f"P1[A{k}]": ITEMS[name] for k, name in enumerate(ITEMS)} | {"P2[A1]": ITEMS["item0"][::-1].to_numpy()}
    export = pd.DataFrame({"submitdate": "2024-03-05", **blocks, "household": ITEMS["item3"] % 3 + 1})
    assert refusal(export).choices == ("household",)


def test_answers_with_an_anchor_first_and_in_two_languages(read, refusal):
    anchored = ITEMS.replace({1: "(Not at all) 1", 5: "(Very much) 5"})
    assert np.array_equal(read(anchored.to_csv(index=False)).values, ITEMS)
    both = ["Jamais / Never", "Rarement/Rarely", "Parfois /Sometimes", "Souvent / Often", "Sans avis / I don't know"]
    error = refusal(ITEMS.replace(dict(enumerate(both, 1))))
    assert error.choices == (",".join(both[:4]),) and f'--missing-values "{both[4]}"' in error.message()


def test_a_row_of_questions_gets_a_name_that_can_be_typed(read, refusal):
    rows = [f"{town},note {k},{k % 5},{k * k % 7},{k * 3 % 4},{k % 3}" for k, town in enumerate(TOWNS)]
    asked = f"Where do you live?,{'Say more about it. ' * 30},How clear?,How full?,How fair?,x"
    text = "\n".join(["Town,Remark,A,B,C,D", *rows[:3], asked, *rows[3:]])
    error = refusal(text, range="A1:F32")
    assert error.choices == ("Where do you live?",) and len(error.message()) < 500
    assert len(read(text, drop_row=list(error.choices)).rows) == 30


def test_facts_that_are_coded_like_the_items(read, refusal):
    facts = {"Q1AGE": np.arange(60) * 7 % 40 + 18, "Q2SEX": ITEMS["item1"] % 2 + 1}
    assert "beside-items" in read(ITEMS.assign(**facts)).findings
    coded = ITEMS.assign(**facts, Q3LANG=ITEMS["item2"].to_numpy()[::-1])
    assert refusal(coded).choices == ("Q1AGE", "Q2SEX", "Q3LANG")
    home = {f"home_{name}": np.arange(60) * step % 47 + 20 for name, step in zip("abcd", (3, 7, 11, 13), strict=True)}
    assert refusal(ITEMS.assign(**home, home_cars=ITEMS["item4"].to_numpy()[::-1])).choices == (*home, "home_cars")


def test_a_rare_answer_among_declared_gaps_and_ratings_without_levels(read):
    table = ITEMS.replace(dict(enumerate(SCALE, 1))).assign(item3=["skipped"] * 59 + ["often"])
    assert read(table, levels=SCALE, missing_values=["skipped"]).values[-1, 3] == 4
    other = ITEMS[["item0", "item1", "item2", "item4"]].replace(dict(enumerate("vwxyz", 1))).add_prefix("other ") + "a"
    found = read(other.join(table), levels=SCALE, missing_values=["skipped"])
    assert "text-column" in found.findings
