"""Headers, titles, units, directions, footnotes and totals."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

HEADER = "Firm;Price;Quality;Time\n"
ROWS = "Alfa;120;7,5;12\nBeta;95;6,5;18\nGama;140;9;9\nDelta;105;8;15\n"
VALUES = [[120, 7.5, 12], [95, 6.5, 18], [140, 9, 9], [105, 8, 15]]
NAMES = ["Price", "Quality", "Time"]


@pytest.mark.parametrize(
    ("above", "between", "below"),
    [
        ("Table 3. Suppliers, 2024\n\n", "", ""),
        ("Exported;2024-03-01\nBy;Amra\nYear:;2024\nRows;4\n", "", ""),
        ("Report;for the board;;\n;;;\n", ";;;\n", ";;;\n \n"),
        (";Economy;Service;\n", "", ""),
        ("Who;Economy;Service;Service\n", "", ""),
        (";C1;C2;C3\n", "", ""),
        (";;(in euros);\n", "", ""),
        ("", ";EUR;points;days\n", ""),
        ("", "Unit;€;1-10;working days\n", ""),
        ("", "Ölçü birimi;TL;puan;gün\n", ""),
        ("", "-;(1000 KM);-;dana\n", ""),
        ("", ";;-;\n", ""),
        ("", ";C1;C2;C3\n", ""),
        ("", "1;2;3;4\n", ""),
        ("", "", "\nSource: own calculation;2024\n* provisional\n1) without tax\n"),
        ("", "", "Kaynak TÜİK\n"),
        ("", "", ";Note: prices are net of tax;;\n"),
        ("", "", "Unit;EUR;points;days\n"),
        ("```\n", "", "```\n"),
        ("# exported by the survey tool\n", "", "# end\n"),
        ("", "", "Total;460;31;54\n"),
        ("", "", "GENEL TOPLAM;460;7,75;x\n"),
        ("", "", "Ukupno:;460;;54\nProsjek;115;7,8;14\n"),
        ("", "", "Min;95;6,5;9\nMax;140;9;18\nStd. dev.;19,58;1,04;3,87\nMean;115;7,75;13,5\n"),
        ("", "", "В среднем;115;7,75;13,5\n"),
        ("", "", "Total of all firms;460;31;54\n"),
        ("", "", ";460;31;54\n"),
        ("", "", ";115;7,75;13,5\n"),
        ("", "", "World;460;31;54\n"),
        ("", "Всего;460;31;54\n", ""),
        ("", "Türkiye;460;31;54\n", ""),
        ("", "Weights;0,5;0,3;0,2\n", ""),
        ("", "", "Ağırlık;%50;%30;%20\n"),
        ("Weights;0,5;0,3;0,2\n", "", ""),
        (";min;max;min\nw;0,5;0,3;0,2\n", "", ""),
        ("", "", "\n:;not available\n"),
        ("", "", "wj;0,5;0,3;0,2\n"),
        ("", "", "All of the prices are net of tax\n"),
    ],
)
def test_what_surrounds_the_data_is_set_aside_and_said(above, between, below, read):
    table = read(above + HEADER + between + ROWS + below)
    assert (table.columns, table.rows, table.findings) == (NAMES, ["Alfa", "Beta", "Gama", "Delta"], [])
    assert_array_equal(table.values, VALUES)
    assert table.left_out


@pytest.mark.parametrize(
    "row",
    ["Type;min;max;min", ";Cost;Benefit;Cost", "Yön;Maliyet;Fayda;Maliyet", "Smjer;trošak;korist;trošak", ";-;+;−",
     "Критерий;мин.;макс.;мин.", ";MİN;MAKS;MİN", "Direction;-1;1;-1", ";(-);(+);(-)", ";↓;↑;↓",
     "Min/Max;Non-beneficial;Beneficial;Non-beneficial"],
)  # fmt: skip
@pytest.mark.parametrize(
    "shape",
    ["{0}{1}\n{2}", "{1}\n{0}{2}", "{0}{2}{1}\n", "{1}\nw;0,5;0,3;0,2\n{0}{2}", "{0};EUR;points;days\n{1}\n\n{2}"],
)
def test_directions_above_or_below(row, shape, read):
    table = read(shape.format(HEADER, row, ROWS))
    assert (table.columns, dict(table.source.directions)) == (NAMES, {"Price": -1, "Quality": 1, "Time": -1})
    assert_array_equal(table.values, VALUES)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Country;2019;2020;2021\n", ["2019", "2020", "2021"]),
        ("GDP by year\n;2019;2020;2021\n", ["2019", "2020", "2021"]),
        ("Country;GDP;;\n;2019;2020;2021\n", ["2019", "2020", "2021"]),
        ("Land;Area;2020;2021\n", ["Area", "2020", "2021"]),
        ("Country;GDP;;Debt\n;2019;2020;2020\n", ["GDP 2019", "GDP 2020", "Debt 2020"]),
        ("Firm;Price;Service;\n;;Quality;Time\n", NAMES),
        (";Men;;Women\nFirm;n;share;n\n", ["Men n", "Men share", "Women n"]),
        ("Sample;900;902;904\n", ["900", "902", "904"]),
        (";0;1;2\n", ["0", "1", "2"]),
        ("Athlete;100m;400m;1500m\n", ["100m", "400m", "1500m"]),
        ("Firm;Cost;Benefit;Profit\n", ["Cost", "Benefit", "Profit"]),
        ("Point;x;y;z\n", ["x", "y", "z"]),
        ("Firm;Weight;Min;Total\n", ["Weight", "Min", "Total"]),
        ("Soil;N;P;K\n", ["N", "P", "K"]),
        ("Ion;Na;K;Ca\n", ["Na", "K", "Ca"]),
        ('Firm;"Price\n(EUR)"; Quality ;Time\n', ["Price (EUR)", "Quality", "Time"]),
        ("Price;Quality;Time\n", NAMES),
    ],
)
def test_headers(header, names, read):
    table = read(header + ROWS)
    assert (table.columns, table.findings) == (names, [])
    assert_array_equal(table.values, VALUES)


def test_a_table_without_a_header_keeps_its_first_row(read):
    for text in (ROWS, "120 7.5 12\n95 6.5 18\n140 9 9\n105 8 15\n", "A title\n" + ROWS):
        table = read(text)
        assert (table.columns, table.findings) == (["x1", "x2", "x3"], ["no-header"])
        assert_array_equal(table.values, VALUES)


@pytest.mark.parametrize("first", ["2000;19;2010", "1;2;3", ";;4", "n/a;n/a;7", "90;1;1"])
def test_an_unusual_first_row_stays_data(first, read):
    assert read(f"{HEADER}Omega;{first}\n{ROWS}").rows[0] == "Omega"


@pytest.mark.parametrize("first", ["high;7;low", "high;good;high", "12x;;"])
def test_a_first_row_of_bad_cells_is_not_taken_for_a_header(first, refusal):
    assert '"Omega"' in refusal(f"{HEADER}Omega;{first}\n{ROWS}").message()


def test_two_rows_that_could_be_the_header_are_warned_of(read):
    table = read(f"{HEADER}Your firm?;What price?;How good?;How long?\n{ROWS}")
    assert (table.columns[0], table.findings) == ("What price?", ["two-headers"])


def test_directions_merged_over_groups_and_directions_with_a_slip(read, refusal):
    table = read(f";Cost criteria;;Benefit criteria\n{HEADER}{ROWS}")
    assert list(table.source.directions.values()) == [-1, -1, 1]
    error = refusal(f"{HEADER};min;mx;min\n{ROWS}")
    assert (error.code, error.cells) == ("bad-cell", ((1, 2),))
    assert '"mx" stands in a row of directions' in error.message()


@pytest.mark.parametrize("name", ["Total", "OECD average", "Toplam", "Итого по округу", "Median", "Weights"])
def test_a_summary_by_name_only_is_refused_until_the_user_says(name, read, refusal):
    text = f"{HEADER}{ROWS}{name};300;5;40\n"
    error = refusal(text)
    assert (error.option, error.choices, error.cells) == ("keep_row", (name,), ((5, 0),))
    assert "--keep-row" in error.message() and "--drop-row" in error.message()
    assert read(text, keep_row=[name]).rows[-1] == name
    assert_array_equal(read(text, drop_row=[name.upper()]).values, VALUES)


@pytest.mark.parametrize("name", ["Total S.A.", "Max", "Minnesota", "Sumatra", "Izvor", "Source One", "Средний Урал"])
def test_a_name_that_resembles_a_summary_is_kept(name, read):
    table = read(f"{HEADER}{name};300;5;40\n{ROWS}Total;760;36;94\n")
    assert (table.rows[0], len(table.rows), table.findings) == (name, 5, [])
    assert read(f"{HEADER}{ROWS}{name};300;5;40\n").rows[-1] == name


def test_a_confirmed_total_can_be_kept(read):
    assert len(read(f"{HEADER}{ROWS}World;460;31;54\n", keep_row=["World"]).rows) == 5


def test_subtotals_and_section_headings(read):
    lines = ROWS.splitlines()
    text = [HEADER + "North", *lines[:2], "Subtotal;215;14;30", "South;;;", *lines[2:], "Total South;245;17;24"]
    table = read("\n".join([*text, "Grand total;460;31;54"]))
    assert_array_equal(table.values, VALUES)
    assert table.findings == ["empty-row"]


def test_a_row_with_only_a_name_is_warned_of_and_can_be_kept(read):
    text = f"{HEADER}{ROWS}Omega;;;\n"
    assert '"Omega"' in read(text).source.reading.findings[0].message
    assert np.isnan(read(text, keep_row=["Omega"]).values[-1]).all()


def test_a_long_name_within_the_table_is_no_footnote(read):
    name = "The First National Bank of Tuzla"
    assert read(f"{HEADER}{name};2000;;\n{ROWS}").rows[0] == name
    assert read(f"{HEADER}{name};;;\n{ROWS}").findings == ["empty-row"]


def test_a_signature_below_the_table_is_left_out_with_a_warning(read):
    table = read(f"{HEADER}{ROWS}Директор;;Иванов И.И.;\n")
    assert (table.values.tolist(), table.findings) == (VALUES, ["empty-row"])


def test_in_a_table_of_shares_a_row_that_adds_up_is_no_row_of_weights(read):
    assert read("Region,a,b\nN,0.2,0.8\nE,0.4,0.6\nS,0.9,0.1\nW,0.7,0.3\n").rows == list("NESW")


def test_a_transposed_header_of_years_names_the_rows(read):
    table = read("Indicator;2019;2020;2021\nGDP;1;2;4\nDebt;4;6;5\n", transpose=True)
    assert (table.columns, table.rows) == (["GDP", "Debt"], ["2019", "2020", "2021"])


def test_a_header_written_as_a_comment(read):
    assert read("# a b\n1.5 2\n3 4\n").columns == ["a", "b"]


def test_a_total_under_numeric_labels(read):
    assert read("Year,a,b\n2020,1,5\n2021,2,7\n2022,4,9\nTotal,7,21\n").rows == ["2020", "2021", "2022"]


def test_rows_are_dropped_by_label_or_by_number(read, refusal):
    assert read(HEADER + ROWS + "Omega;bad;1;1\n", drop_row=["beta,Omega"]).rows == ["Alfa", "Gama", "Delta"]
    assert read("a,b\n1.5,2\n3,4\n\n5,7\n", drop_row=["2"]).rows == ["1", "3"]
    assert 'Did you mean "Beta"' in refusal(HEADER + ROWS, drop_row=["Betta"]).message()


def test_a_second_table_is_refused(read, refusal):
    text = HEADER + ROWS + "\nNormalised\n" + HEADER + ROWS
    assert refusal(text).code == "second-table"
    assert len(read(text, drop_row=["Firm"]).rows) == 8


def test_a_row_with_a_field_too_many_is_refused(refusal):
    error = refusal("Firm,a,b\nAlfa,1,2\nBeta,1,250,3\nGama,4,5\n")
    assert (error.code, error.cells) == ("ragged-row", ((2, 3),))
    assert refusal("Firm,a,b,\nAlfa,1,2,\nBeta,1,250,3\nGama,4,5,\n").code == "unnamed-column"


def test_criteria_in_rows(read, refusal):
    text = (
        "Table 2\nCriterion;Unit;Type;Alfa;Beta;Gama;Delta;Total\nPrice;EUR;min;120;95;140;105;460\n"
        "Quality;points;max;7,5;6,5;9;8;31\nTime;days;min;12;18;9;15;54\n\nSource: a textbook\n"
    )
    error = refusal(text)
    assert error.option == "transpose" and "--transpose" in error.message()
    table = read(text, transpose=True)
    assert (table.columns, table.rows[0], table.source.directions["Time"]) == (NAMES, "Alfa", -1)
    assert_array_equal(table.values, VALUES)
    assert refusal(text.replace("6,5", "?!"), transpose=True).cells == ((3, 4),)


def test_labels_that_are_named_under_the_years(read, refusal):
    lines = ["Time frequency,,Annual", "Sector,,Government", "", "TIME,TIME,2019,2020,2021,", "GEO,UNIT,,,,"]
    for k, country in enumerate(["Belgium", "Denmark", "Estonia", "Greece"]):
        lines += [
            f"{country},Million euro,{9000 + k * k},{9100 + k},{9900 - k},p",
            f"{country},Share,5{k},4{k},4{k * k},",
        ]
    assert refusal("\n".join(lines)).choices[0] == "UNIT"
    found = read("\n".join(lines), where=[("UNIT", ("Share",))])
    assert (found.columns, found.source.label_names, found.findings) == (["2019", "2020", "2021"], ("GEO",), [])


def test_one_year_over_the_only_column_of_numbers(read):
    lines = [
        f"{country},{kind},{k * 7 % 11}.5" for k, (country, kind) in enumerate(zip("AABBCCDD", "xyxyxyxy", strict=True))
    ]
    text = "\n".join(["Downloaded today", "", "Country,Kind,2015", *lines]).replace("x", "Full").replace(",y", ",Part")
    assert read(text, names_from="Kind", values_from="2015").columns == ["Full", "Part"]
