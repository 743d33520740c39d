"""Numbers as people write them."""

import math

import pytest
from numpy.testing import assert_allclose


def column(*cells, other="1"):
    return "name;a;b\n" + "".join(f"r{i};{cell};{other}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.250,50", "980"], [1250.5, 980]),
        (["1,250.50", "2,500"], [1250.5, 2500]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["0,125", "1,125"], [0.125, 1.125]),
        (["1\xa0250,5", "12\u202f000", "3 000"], [1250.5, 12000, 3000]),
        (["1'250.5", "12,34,567.5"], [1250.5, 1234567.5]),
        (["−1,5", "–2", "+3", "4-", "(5,5)", "- 6"], [-1.5, -2, 3, -4, -5.5, -6]),
        (["$5", "-$6", "$-7", "($8.50)", "$ (9)", "10"], [5, -6, -7, -8.5, -9, 10]),
        (["5 TL", "₺6", "7TL", "TL 8"], [5, 6, 7, 8]),
        (["5 руб.", "6 ₽", "7 р."], [5, 6, 7]),
        (["%3,5", "4 %", "-5%", "-%6", "0"], [0.035, 0.04, -0.05, -0.06, 0]),
        (["1 day", "12 days"], [1, 12]),
        (["21 день", "2 дня", "5 дней"], [21, 2, 5]),
        (["12 m²", "7 m2"], [12, 7]),
        (["3 widgets", "4 widgets"], [3, 4]),
        (["1,5E+03", "2e-2", "1,234E2"], [1500, 0.02, 123.4]),
        ([".5", "5.", "'7", '="8"', "１２"], [0.5, 5, 7, 8, 12]),
        (["7.8", "6,4"], [7.8, 6.4]),
        (["TRUE", "false", "DOĞRU", "ЛОЖЬ"], [1, 0, 1, 0]),
        (["inf", "-Infinity", "1"], [math.inf, -math.inf, 1]),
        (["1", "..", ":", "n/a", "NA", "—", "#N/A", "н/д", "yok", "", "."], [1] + [math.nan] * 10),
    ],
)
def test_spellings(cells, values, read):
    assert_allclose(read(column(*cells)).values[:, 0], values, rtol=1e-15)


@pytest.mark.parametrize(
    "cell",
    ["12o", "1O", "about 5", "5-7", "<5", "1.2.3", "07.08.2024", "7.Ağu", "8-Jul", "#DIV/0!", "12²", "5%", "1.2k", "3*",
     "1_000", "0x10", "12 34", "--5", "(5"],
)  # fmt: skip
def test_one_bad_cell_is_named_and_never_costs_the_column(cell, refusal):
    error = refusal(column("1.5", "2.5", cell, "4.5"))
    assert (error.code, error.cells) == ("bad-cell", ((3, 1),))
    assert all(part in error.message() for part in (f'"{cell}"', '"a"', '"r2"', "line 4"))


@pytest.mark.parametrize(
    "cells", [["5 kg", "6 kg", "700 g"], ["$5", "$6", "7 €"], ["5%", "6%", "7"], ["1k", "2k", "900"]]
)
def test_mixed_units_are_refused(cells, refusal):
    assert refusal(column(*cells)).cells == ((3, 1),)


def test_a_column_that_mostly_turned_into_dates_is_refused(refusal):
    assert refusal(column("7.Ağu", "6.Nis", "8.Eyl", "5.Haz", "7.Oca")).code == "bad-cell"


def test_an_ambiguous_mark_is_settled_by_the_other_columns_or_the_option(read, refusal):
    error = refusal(column("1.234", "5.678"))
    assert (error.option, error.choices, error.cells[0]) == ("decimal", (".", ","), (1, 1))
    assert read(column("1.234", "5.678"), decimal="comma").values[0, 0] == 1234
    assert read(column("1.234", "5.678"), decimal=".").values[0, 0] == 1.234
    assert read(column("1.234", "5.678", other="0,5")).values[0, 0] == 1234
    assert read(column("1.234", "5.678", other="0.5")).values[0, 0] == 1.234
    assert refusal(column("1"), decimal=";").code == "bad-decimal"


def test_commas_between_fields_speak_for_a_decimal_point(read, refusal):
    assert read('n,a,b\nA,1.234,"5,000"\nB,2.345,980\n').values.tolist() == [[1.234, 5000], [2.345, 980]]
    assert refusal("n,a,b\nA,15.200,1\nB,980,2\n").code == "ambiguous-decimal"


def test_a_cell_against_the_decimal_mark_is_refused(refusal):
    assert "--decimal" in refusal(column("1,5", "2.5"), decimal=",").message()
    assert refusal(column("1,250.50", "2,100.25", "1,25")).cells == ((3, 1),)
    text = "n;a;b;c\nA;15.200;1,5;2,5\nB;1.5;2,5;1,5\nC;21.000;1,1;2,2\nD;8.650;1,2;2,3\n"
    assert refusal(text).cells == ((2, 1),)
