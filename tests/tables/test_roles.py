"""Which columns are criteria, and which name the rows."""

import csv
import io

import pytest

A, B = [1.5, 2.5, 4.5, 3.5, 9.5, 7.5], [9, 7, 8, 3, 5, 4]
FIRMS = ["Alfa", "Beta", "Gama", "Delta", "Omega", "Sigma"]
RUN, SCATTERED = [1, 2, 3, 4, 5, 6], [120, 95, 140, 105, 230, 80]


def text(columns):
    out = io.StringIO()
    csv.writer(out).writerows([columns, *zip(*columns.values(), strict=True)])
    return out.getvalue()


@pytest.fixture(params=["csv", "frame"])
def table(request):
    """Frames and files follow the same rules."""
    return text if request.param == "csv" else dict


@pytest.mark.parametrize(
    ("name", "cells"),
    [("id", SCATTERED), ("Firm ID", SCATTERED), ("customerId", SCATTERED), ("Ürün kodu", SCATTERED), ("Sıra No", RUN),
     ("№ п/п", RUN), ("#", RUN), ("R.br.", [f"{k}." for k in RUN]), ("Supplier", RUN), ("Šifra", SCATTERED),
     ("Yıl", [2001, 2005, 2007, 2010, 2015, 2020]), ("Год", range(2019, 2025)), ("", range(6)),
     ("Unnamed: 0", range(6)),
     ("Branch office", ["007", "012", "030", "031", "044", "100"]), ("Code", [1.1, 1.2, 2.1, 2.2, 2.3, 3.1]),
     ("Class", ["5A", "5B", "6A", "6B", "7A", "7B"]), ("Car", ["Golf", "911", "Clio", "500", "Astra", "Polo"]),
     ("When", [f"2024-0{k}-01" for k in RUN]), ("Group", [f"{k}. grup" for k in RUN]),
     ("Month", [202011, 202012, 202101, 202102, 202103, 202104]), ("Dönem", [f"2020.0{k}" for k in RUN]),
     ("Year", [2019, 2020, 2021, 2022, 2023, "2024*"])],
)  # fmt: skip
def test_leading_labels(name, cells, table, read):
    result = read(table({name: cells, "a": A, "b": B}))
    assert (result.columns, result.rows[0], result.findings) == (["a", "b"], str(cells[0]), [])


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Price", SCATTERED), ("Price", sorted(SCATTERED)), ("Price", [1950, 2010, 1990, 2020, 1980, 2000]),
     ("No. of employees", SCATTERED), ("Broj zaposlenih", SCATTERED), ("Years", B), ("Yıl", B), ("Time", SCATTERED),
     ("Code quality", B), ("Price index", SCATTERED), ("Index", A), ("NO", A), ("Area", SCATTERED), ("Day", B),
     ("Paid", B), ("Humidity", SCATTERED)],
)  # fmt: skip
@pytest.mark.parametrize("labels", [{}, {"Firm": FIRMS}])
def test_a_leading_criterion_stays_one(name, cells, labels, table, read):
    result = read(table({**labels, name: cells, "a": A, "b": B}))
    assert (result.columns, result.findings) == ([name, "a", "b"], [])


def test_a_doubtful_numbering_is_never_settled_silently(table, read):
    alone = read(table({"Lot": RUN, "a": A, "b": B}))
    assert (alone.columns, alone.findings) == (["a", "b"], ["numbers-as-label"])
    beside = read(table({"Firm": FIRMS, "Rank": RUN, "a": A}))
    assert (beside.columns, beside.findings) == (["a"], ["results-left-out"])
    asked = read(table({"Lot": RUN, "a": A, "b": B}), criteria=["Lot", "a"])
    assert (asked.columns, asked.findings) == (["Lot", "a"], [])


def test_several_labels_name_a_row_together(table, read):
    panel = table({"Country": ["TR", "TR", "NA", "NA", "RU", "RU"], "Year": [2020, 2021] * 3, "a": A, "b": B})
    assert read(panel).rows[2] == "NA 2020"
    assert read(panel, period="Country").source.label_names == ("Year", "Country")


def test_later_text_names_the_rows_only_if_needed(table, read):
    assert read(table({"a": A, "b": B, "Firm": FIRMS, "id": SCATTERED})).columns == ["a", "b"]
    assert read(table({"a": A, "b": B, "Firm": FIRMS})).rows == FIRMS
    result = read(table({"Firm": FIRMS, "a": A, "Remark": ["good", "", "bad", "", "", ""], "b": B}))
    assert result.rows == FIRMS and '"Remark"' in result.left_out and result.findings == ["text-column"]


def test_a_criterion_in_words_is_pointed_out(table, read):
    assert read(table({"Firm": FIRMS, "Garanti": ["Var", "Yok"] * 3, "a": A, "b": B})).findings == ["text-column"]
    assert read(table({"Firm": FIRMS, "Town": ["Tuzla", "Bursa"] * 3, "a": A, "b": B})).findings == []


def test_a_word_for_a_key_may_be_a_count(table, read):
    banks = read(table({"Banka": FIRMS, "Şube": SCATTERED, "a": A}))
    assert (banks.columns, banks.findings) == (["Şube", "a"], [])
    assert read(table({"N": [90, 85, 90, 74, 78, 69], "a": A})).columns == ["N", "a"]
    students = read(table({"Ad": FIRMS, "Öğrenci no": [4021, 3310, 5120, 4877, 3902, 4455], "a": A}))
    assert (students.columns, students.findings) == (["a"], ["numbers-as-label"])
    assert read(table({"Firm": FIRMS, "a": A, "Zip code": SCATTERED})).columns == ["a"]


def test_options_overrule_the_rules(table, read, refusal):
    columns = table({"Firm": FIRMS, "Year": range(2019, 2025), "Price": SCATTERED, "a": A, "b, net": B})
    result = read(columns, label=["price"])
    assert (result.columns, result.rows[0]) == (["a", "b, net"], "120") and '"Firm"' in result.left_out
    assert read(columns, criteria=["b, net,Year"], extras=["a"]).columns == ["b, net", "Year", "a"]
    assert read(columns, exclude=["a"], extras=["Price"]).columns == ["b, net", "Price"]
    assert refusal(columns, criteria=["Firm", "a"]).code == "bad-cell"
    assert refusal(columns, criteria=["a"], label=["a"]).code == "label-and-criterion"
    assert refusal(columns, exclude=["c"]).code == "unknown-name"


def test_applying_takes_the_columns_of_the_model(table, read, refusal):
    columns = table({"Firm": FIRMS[:1], "B": B[:1], "other": ["1.2.3"], "a": A[:1]})
    result = read(columns, criteria=["a", "b"], applying=True)
    assert (result.values.tolist(), result.rows, result.columns) == ([[1.5, 9]], ["Alfa"], ["a", "b"])
    assert '"c"' in refusal(columns, criteria=["a", "c"], applying=True).message()


def test_an_empty_column_is_set_aside_with_a_warning(read):
    result = read(text({"Firm": FIRMS, "a": A, "Cost": [""] * 6, "b": B}))
    assert (result.columns, result.findings) == (["a", "b"], ["empty-column"])


def test_a_column_whose_values_start_late_is_a_criterion(read):
    assert read(text({"a": A * 500, "b": B * 500, "c": [""] * 2998 + [1, 2]})).columns == ["a", "b", "c"]


def test_tables_without_numbers_or_rows(table, refusal):
    assert refusal(table({"Firm": FIRMS, "Town": FIRMS})).code == "no-criteria"
    assert refusal(table({"a": [], "b": []})).code == "no-rows"
