"""Long tables, chosen rows, stacked sheets and files, and ranges and patterns of names."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from loadstone import rank
from loadstone.errors import DataError
from loadstone.tables import TableOptions, Upload, preview
from loadstone.tables.formats import delimited, parquet
from loadstone.tables.names import resolve
from loadstone.tables.reading import reshape
from loadstone.tables.storage import would_read

PLACES = ["Arvenia", "Borland", "Calmar", "Dorvia", "Estmark", "Fenwick"]
SCALES = {"Lifespan": 70, "Income": 9000, "Doctors": 3}
YEARS = [2020, 2021, 2022]
RANDOM = np.random.default_rng(3)
LONG = pd.DataFrame(
    [
        (place, place[:3].upper(), name, year, round(scale * RANDOM.uniform(0.7, 1.3), 2))
        for name, scale in SCALES.items()
        for place in PLACES
        for year in YEARS
    ],
    columns=["Place", "Iso", "Indicator", "Year", "Value"],
)
PANEL = LONG.pivot(index=["Place", "Year"], columns="Indicator", values="Value")[list(SCALES)]
BY_YEARS = LONG.pivot(index=["Place", "Indicator"], columns="Year", values="Value").rename(columns="{0} [YR{0}]".format)
PANEL_ROWS = [f"{place} {year}" for place, year in PANEL.index]


def workbook(sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


@pytest.fixture(params=["csv", "long csv", "xlsx", "pandas", "polars", "parquet", "long parquet", "lazy"])
def held_as(request, monkeypatch):
    """Put a frame into one of the forms in which a table can come."""
    if request.param == "long csv":
        monkeypatch.setattr(delimited, "SMALL_BYTES", 200)
        monkeypatch.setattr(delimited, "HEAD_ROWS", 2)
    if request.param in ("long parquet", "lazy"):
        monkeypatch.setattr(parquet, "SMALL_CELLS", 1)
    return {
        "csv": lambda frame: frame.to_csv(index=False),
        "xlsx": lambda frame: workbook({"Data": frame}),
        "pandas": lambda frame: frame,
        "polars": pl.from_pandas,
        "parquet": lambda frame: frame.to_parquet(index=False),
        "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    }[request.param.split()[-1]]


def test_a_long_table_is_asked_about_and_then_pivoted(held_as, read, refusal):
    data = held_as(LONG.sort_values(["Place", "Year"], kind="stable"))
    error = refusal(data)
    assert (error.code, error.option, error.choices[0]) == ("long-format", "names_from", "Indicator")
    table = read(data, names_from="Indicator")
    assert (table.columns, table.rows) == (list(SCALES), PANEL_ROWS)
    assert_array_equal(table.values, PANEL)
    assert table.source.reading.settled["values_from"] == "Value"


def test_years_in_the_header_become_periods(held_as, read, refusal):
    data = held_as(BY_YEARS.reset_index())
    table = read(data, names_from="Indicator", criteria=list(SCALES))
    assert (table.source.label_names, table.rows) == (("Place", "Year"), PANEL_ROWS)
    assert table.source.reading.settled["period"] == "Year"
    assert_array_equal(table.values, PANEL)
    for one_year in ({"values_from": "2021"}, {"where": (("Year", ("2021",)),)}):
        table = read(data, names_from="Indicator", criteria=list(SCALES), **one_year)
        assert table.rows == PLACES
        assert_array_equal(table.values, PANEL.xs(2021, level="Year"))


def test_rows_are_chosen_by_any_of_several_values(held_as, read, refusal):
    data = held_as(pd.concat([PANEL, PANEL.rename(index=str.upper, level=0) + 1]).reset_index())
    table = read(data, where=(("year", ("2021",)), ("Place", ("Calmar", "Arvenia,Dorvia"))))
    assert (table.columns, table.rows) == (list(SCALES), ["Arvenia", "Calmar", "Dorvia"])
    assert_array_equal(table.values, PANEL.xs(2021, level="Year").loc[table.rows])
    assert len(read(data, where=(("Year", ("2021:2022",)),)).rows) == 24
    error = refusal(data, where=(("Year", ("2021", "1999")),))
    assert (error.option, error.choices) == ("where", ("Year=2020", "Year=2021", "Year=2022"))


def test_chosen_rows_keep_their_index_and_their_lines(read, refusal):
    frame = PANEL.reset_index().set_axis(range(100, 118))
    assert read(frame, where=(("Year", ("2022",)),)).source.batch.index.tolist() == list(range(102, 118, 3))
    spoilt = frame.astype({"Income": object})
    spoilt.loc[111, "Income"] = "oops"
    assert refusal(spoilt.to_csv(index=False), where=(("Year", ("2022",)),)).cells == ((12, 3),)
    assert "row 12" in refusal(spoilt, where=(("Year", ("2022",)),)).message()


def test_a_bad_value_is_named_where_it_stands_in_the_long_table(refusal):
    spoilt = LONG.astype({"Value": object})
    spoilt.loc[40, "Value"] = "oops"
    error = refusal(workbook({"Data": spoilt}), names_from="Indicator", values_from="Value")
    assert "cell E42" in error.message() and error.cells == ((41, 4),)


def test_two_values_for_one_cell_name_the_column_that_tells_them_apart(read, refusal):
    both = pd.concat([LONG.assign(Sex="Women"), LONG.assign(Sex="Men", Value=LONG.Value + 1)], ignore_index=True)
    error = refusal(both, names_from="Indicator")
    assert (error.code, error.option, error.choices) == ("two-values", "where", ("Sex=Women", "Sex=Men"))
    assert_array_equal(read(both, names_from="Indicator", where=(("Sex", ("Men",)),)).values, PANEL + 1)
    assert len(read(both, names_from="Indicator", label=["Place,Year,Sex"]).rows) == 36
    assert '"Year" tells' in refusal(LONG, names_from="Indicator", label=["Place"]).message()
    assert "No column" in refusal(pd.concat([LONG, LONG[:1]], ignore_index=True), names_from="Indicator").message()


def test_a_year_of_reference_for_each_criterion_makes_no_panel(read):
    latest = LONG[LONG.Year == LONG.Indicator.map(dict(zip(SCALES, YEARS, strict=True)))]
    table = read(latest, names_from="Indicator")
    assert table.rows == PLACES and not np.isnan(table.values).any()


def test_labels_that_are_written_once_and_notes_below(read):
    once = LONG.drop(columns="Iso").astype(object)
    for name in ("Place", "Indicator"):
        once[name] = once[name].where(once[name] != once[name].shift())
    table = read(once.to_csv(index=False) + "\nSource: made up\n", names_from="Indicator")
    assert (table.rows, "notes" in table.left_out) == (PANEL_ROWS, True)
    assert_array_equal(table.values, PANEL)


def test_eurostat_packs_its_keys_into_one_column(read, refusal):
    lines = [f"A,{name},{place}\t" + " \t".join(map(str, row)) for (place, name), *row in BY_YEARS.itertuples()]
    text = "freq,unit,geo\\TIME_PERIOD\t2020 \t2021 \t2022 \n" + "\n".join(lines)
    assert refusal(text).choices[0] == "unit"
    assert_array_equal(read(text, names_from="unit", criteria=list(SCALES)).values, PANEL)


@pytest.mark.parametrize("seed", range(12))
def test_wide_panels_are_not_taken_for_long_tables(seed, read):
    random = np.random.default_rng(seed)
    sizes = np.repeat(10 ** random.uniform(0, 3, len(PLACES)), 3)[:, None]
    values = (sizes * random.uniform(1, 2, (18, 3))).round(2)
    keys = {"Place": np.repeat(PLACES, 3), "Season": ["Spring", "Summer", "Winter"] * 6}
    names = ["Value", "Cost", "Staff"]
    frame = pd.DataFrame(keys | dict(zip(names, values.T, strict=True)))
    assert read(frame).columns == read(frame.to_csv(index=False)).columns == names


def test_naming_the_column_as_a_label_keeps_the_rows_as_they_are(read):
    assert len(read(BY_YEARS.reset_index(), label=["Place", "Indicator"]).rows) == 18


def test_a_pivot_beyond_the_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(reshape, "MOST_HELD", 50)
    assert refusal(LONG.to_csv(index=False), names_from="Indicator").code == "too-large"


def by_year(year):
    return PANEL.xs(year, level="Year").reset_index()


def test_a_sheet_for_each_year(read, refusal):
    sheets = {str(year): by_year(year) for year in YEARS}
    sheets["2021"] = sheets["2021"][["Place", "Doctors", "Lifespan", "Income"]]
    table = read(workbook({"Notes": pd.DataFrame({"About": ["Made up"]}), **sheets}), sheet="all", period="Sheet")
    assert (table.source.label_names, table.rows[5:7]) == (("Place", "Sheet"), ["Fenwick 2020", "Arvenia 2021"])
    assert_array_equal(table.values, PANEL.sort_index(level="Year"))
    assert len(read(workbook(sheets), sheet="2020,2022").rows) == 12
    sheets["2022"] = sheets["2022"].rename(columns={"Income": "Wage"})
    error = refusal(workbook(sheets), sheet="all")
    assert error.code == "different-columns" and "Wage" in error.message()


def save(frame, path):
    writers = {".csv": frame.to_csv, ".parquet": frame.to_parquet, ".xlsx": frame.to_excel}
    writers[path.suffix](path, index=False)


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_a_file_for_each_year_or_each_criterion(ending, tmp_path, read):
    for folder in ("years", "criteria"):
        (tmp_path / folder).mkdir()
    for year in YEARS:
        save(by_year(year), tmp_path / "years" / f"{year}.{ending}")
    for name in SCALES:
        save(PANEL[name].reset_index(), tmp_path / "criteria" / f"{name}.{ending}")
    table = read(tmp_path / "years")
    assert (table.source.label_names, table.rows[6]) == (("Place", "File"), "Arvenia 2021")
    assert_array_equal(table.values, PANEL.sort_index(level="Year"))
    assert read(tmp_path / "years", where=(("File", ("2022",)),)).rows == PLACES
    table = read(tmp_path / "criteria", names_from="File", criteria=list(SCALES))
    assert table.rows == PANEL_ROWS
    assert_array_equal(table.values, PANEL)


def test_a_folder_skips_no_table_silently(tmp_path, read, refusal):
    save(by_year(2020), tmp_path / "a.csv")
    save(by_year(2021), tmp_path / "b.xlsx")
    table = read(tmp_path)
    assert table.findings == ["unread-files"] and "b.xlsx" in table.left_out
    save(by_year(2022), tmp_path / "c.parquet")
    for place in (tmp_path, tmp_path / "[ac].*"):
        error = refusal(place)
        assert error.code == "several-formats" and "a.csv" in error.message() and "c.parquet" in error.message()


@pytest.mark.parametrize(
    ("given", "target", "taken"),
    [
        (".", "out.csv", True),
        (".", "inner/out.parquet", True),
        (".", "report.html", False),
        (".", "_out/out.csv", False),
        ("*.csv", "out.csv", True),
        ("*.csv", "inner/out.csv", False),
        ("part*.csv", "out.csv", False),
        ("**/*.csv", "inner/out.csv", True),
    ],
)
def test_an_output_that_the_input_would_take_in(given, target, taken, tmp_path):
    assert would_read(tmp_path / given, (tmp_path / target).resolve()) is taken


def test_a_preview_of_a_long_table_shows_it_as_saved():
    shown = preview(Upload("t.csv", LONG.to_csv(index=False).encode()), TableOptions(names_from="Indicator"))
    assert (shown.error, shown.height, shown.column_roles[4], shown.column_roles[1]) == (None, 55, "criterion", "aside")


def test_ranges_and_patterns_of_columns():
    names = ["id", "Q1_1", "Q1_2", "Q10_1", "Q2 [a]", "a:b", "a", "x", "b", "R*"]
    assert resolve(["q1_*,x"], names, "") == ["Q1_1", "Q1_2", "x"]
    assert resolve(["Q1_2:Q2 [a]"], names, "") == ["Q1_2", "Q10_1", "Q2 [a]"]
    assert resolve(["*[a]", "a:b", "R*"], names, "") == ["Q2 [a]", "a:b", "R*"]
    for typed in ("Z*", "Q1_1:Q9"):
        with pytest.raises(DataError, match="not among"):
            resolve([typed], names, "")


def test_each_stacked_table_may_give_the_directions(tmp_path, read, refusal):
    for year in YEARS:
        (tmp_path / f"{year}.csv").write_text(by_year(year).to_csv(index=False) + "Direction,1,1,-1\nSource: made up\n")
    table = read(tmp_path)
    assert (len(table.rows), table.source.directions) == (18, {"Lifespan": 1, "Income": 1, "Doctors": -1})
    (tmp_path / "2022.csv").write_text(by_year(2022).to_csv(index=False) + "Direction,1,-1,-1\n")
    assert refusal(tmp_path).code == "different-directions"


def test_the_head_of_a_long_file_may_hold_one_criterion_alone(read_streamed):
    rows = [f"place {i},{name},{i % 97 + 0.5}\n" for name in SCALES for i in range(2000)]
    with pytest.raises(DataError) as caught:
        read_streamed("Place,Indicator,Value\n" + "".join(rows))
    assert (caught.value.option, caught.value.choices) == ("names_from", ("Indicator",))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (LONG, {"names_from": "Indicator", "period": "Year"}),
        (LONG.set_index(["Place", "Year"]), {"names_from": "Indicator", "where": "Year=2020,2022"}),
        (BY_YEARS, {"names_from": "Indicator"}),
        (BY_YEARS, {"names_from": "Indicator", "where": "Year=2021"}),
        (PANEL, {"where": "Year=2021"}),
        (Upload("t.xlsx", workbook({str(year): by_year(year) for year in YEARS})), {"sheet": "all"}),
        (
            Upload("t.xlsx", workbook({name: PANEL[name].reset_index() for name in SCALES})),
            {"sheet": "all", "names_from": "Sheet"},
        ),
        (
            Upload("t.xlsx", workbook({str(year): PANEL.xs(year, level="Year").T.reset_index() for year in YEARS})),
            {"sheet": "all", "transpose": True},
        ),
    ],
)
def test_a_recipe_repeats_the_reading(data, options):
    result = rank(data, all_benefit=True, **options)
    again = rank(data, recipe=result.recipe)
    assert sorted(result.criteria) == sorted(SCALES)
    pd.testing.assert_frame_equal(again.rows.to_pandas(), result.rows.to_pandas())


def test_values_under_the_name_indicator_beside_a_numbered_goal(refusal):
    cross = pd.MultiIndex.from_product(
        [range(1, 9), range(2010, 2020), PLACES], names=["Goal", "Year", "Area"]
    ).to_frame()
    values = np.random.default_rng(0).lognormal(cross["Goal"] / 2, 0.2).round(3)
    table = cross.assign(Title=cross["Goal"].map("Aim {}".format), Indicator=values)
    assert '--names-from "Title" --values-from "Indicator"' in refusal(table.to_csv(index=False)).message()
