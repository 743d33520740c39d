"""Worked steps around a matrix, hidden cells, formulas without results, merged labels and blank space."""

import io
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

from loadstone.tables import TableOptions, Upload, preview

VALUES = np.array([[250, 16, 12.5], [200, 18, 8.1], [300, 32, 16.4], [275, 30, 9.9], [225, 12, 14.2], [260, 20, 7.7]])
HEADER = ["Phone", "Price", "Storage", "Camera"]
LABELS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel"]


def block(values, header=HEADER, labels=LABELS):
    rows = [[label, *row] if label else row for label, row in zip(labels or [""] * 6, values.tolist(), strict=True)]
    return [header, *rows] if header else rows


MATRIX = block(VALUES)
SCALED = VALUES / np.linalg.norm(VALUES, axis=0)
SCORES = np.c_[[0.41, 0.33, 0.72, 0.64, 0.25, 0.38], [3, 5, 1, 2, 6, 4]]


def sheet(*placed, prepare=None):
    """A workbook with blocks of rows at the given cells."""
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        made = book.add_worksheet()
        for top, left, rows in placed:
            for i, row in enumerate(rows):
                made.write_row(top + i, left, row)
        if prepare:
            prepare(made)
    return content.getvalue()


def text(*placed):
    cells = {(top + i, left + j): c for top, left, rows in placed for i, r in enumerate(rows) for j, c in enumerate(r)}
    height, width = np.max(list(cells), axis=0) + 1
    return "".join(",".join(str(cells.get((i, j), "")) for j in range(width)) + "\n" for i in range(height))


@pytest.mark.parametrize("saved", [sheet, text])
@pytest.mark.parametrize(
    "steps",
    [
        [(11, 1, [["Normalised"], *block(SCALED)])],
        [(9, 1, block(SCALED))],
        [(11, 1, [["Normalised"], *block(SCALED, None)])],
        [(11, 2, block(SCALED, None, None))],
        [(9, 1, [["Sum", *VALUES.sum(axis=0)], ["", 1, 2, 3]]), (13, 1, block(SCORES, ["", "Score", "Rank"]))],
        [(2, 6, block(SCALED))],
        [(2, 6, block(SCALED, ["r1", "r2", "r3"], None))],
        [(2, 6, block(SCORES, ["Score", "Rank"], None))],
        [(2, 5, block(SCALED, HEADER[1:], None))],
        [(2, 5, block(SCORES, ["Vi", "Place"], None))],
        [(2, 5, block(np.c_[SCALED[:, :2] ** 0.3, SCORES], ["S+", "S-", "C", "Rank"], None))],
        [(2, 7, block(SCALED)), (12, 1, block(SCALED / 3)), (12, 7, block(SCORES, ["", "Score", "Rank"]))],
    ],
)
def test_worked_steps_are_met_with_the_range_of_the_matrix(saved, steps, read, refusal):
    content = saved((0, 1, [["Choosing a phone"]]), (2, 1, MATRIX), *steps)
    error = refusal(content)
    assert (error.option, error.choices[0]) == ("range", "B3:E9") and "--range B3:E9" in error.message()
    table = read(content, range="b3:e9")
    assert (table.columns, table.rows) == (HEADER[1:], LABELS)
    assert_array_equal(table.values, VALUES)


def test_steps_beside_the_matrix_are_no_question_once_the_criteria_are_named(read):
    content = sheet((0, 0, MATRIX), (0, 5, block(SCORES, ["Score", "Rank"], None)))
    assert_array_equal(read(content, criteria=["Price:Camera"]).values, VALUES)


def test_a_list_of_weights_above_is_not_the_matrix(refusal):
    weights = [["C1", 2, 0.2], ["C2", 3, 0.3], ["C3", 5, 0.5]]
    assert refusal(sheet((0, 0, weights), (5, 0, MATRIX), (14, 0, block(SCALED)))).choices[0] == "A6:D12"


def test_a_range_takes_in_the_directions_below(read, refusal):
    content = sheet((0, 0, [*MATRIX, ["", "min", "max", "max"]]), (10, 0, block(SCALED)))
    assert read(content, range=refusal(content).choices[0]).source.directions["Price"] == -1


@pytest.mark.parametrize("seed", range(10))
def test_sections_spacers_and_gaps_make_no_second_table(seed, read):
    random = np.random.default_rng(seed)
    values = (random.lognormal(0, 1.5, (12, 6)) * 10.0 ** random.integers(0, 4, 6)).round(3)
    values[random.random(values.shape) < 0.15] = np.nan
    rows = [["Town", "a", "b", "c", "", "d", "e", "f"]]
    for i, row in enumerate(values.tolist()):
        cells = [cell if cell == cell else "" for cell in row]
        rows += [[], [f"Zone {i}"]][random.integers(2) :] if i % 4 == 0 else []
        rows.append([f"Town {i}", *cells[:3], "", *cells[3:]])
    assert_array_equal(read(sheet((0, 0, rows))).values, values)


def test_cells_in_a_range_keep_their_addresses(refusal):
    content = sheet((4, 2, MATRIX), (7, 4, [["oops"]]), (0, 0, [[1, 2], [3, 4]]))
    error = refusal(content, range="C5:F")
    assert "cell E8" in error.message() and error.cells == ((7, 4),)
    shown = preview(Upload("t.xlsx", content), TableOptions(range="C5:F11"))
    assert (shown.row_roles[4], shown.names[3], shown.column_roles[2]) == ("header", "Price", "label")
    assert {refusal(content, range=typed).code for typed in ("F9:C5", "C5", "A90:C99")} == {"bad-range"}
    assert refusal(VALUES, range="A1:B2").code == refusal({"a": [1, 2]}, range="A1:B2").code == "bad-range"


def ods(rows, columns=""):
    """An OpenDocument file. A row or cell that is a tuple starts with the attributes of its tag."""

    def cell(value, attributes=""):
        if value is None:
            return "<table:covered-table-cell/>"
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell {attributes} office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    def row(cells, attributes=""):
        cells = (cell(*value[::-1]) if isinstance(value, tuple) else cell(value) for value in cells)
        return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"

    body = columns + "".join(row(*cells[::-1]) if isinstance(cells, tuple) else row(cells) for cells in rows)
    body = f'<office:body><office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as made:
        made.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        made.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        made.writestr("content.xml", f"<office:document-content>{body}</office:body></office:document-content>")
    return content.getvalue()


def hide(made):
    made.set_row(2, options={"hidden": True})
    made.set_column(2, 2, options={"hidden": True})


@pytest.mark.parametrize(
    "content",
    [
        sheet((0, 0, MATRIX), prepare=hide),
        ods(
            [*MATRIX[:2], ('table:visibility="filter"', MATRIX[2]), *MATRIX[3:]],
            '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>',
        ),
        Path(__file__).with_name("hidden.xls").read_bytes(),  # the xlsx above, saved again by LibreOffice
        Path(__file__).with_name("hidden.xlsb").read_bytes(),  # the same as a second sheet, written by SheetJS
    ],
    ids=["xlsx", "ods", "xls", "xlsb"],
)
def test_hidden_numbers_are_asked_about(content, read, refusal):
    error = refusal(content)
    assert (error.option, error.choices) == ("hidden", ("drop", "keep")) and "row 3; column C" in error.message()
    assert_array_equal(read(content, hidden="keep").values, VALUES)
    shown = read(content, hidden="drop")
    assert_array_equal(shown.values, np.delete(VALUES, 1, axis=0)[:, [0, 2]])
    assert "hidden" in shown.left_out
    assert len(read(content, range="A4:B7").rows) == 4


def test_hidden_blank_space_is_no_question(read):
    assert read(sheet((0, 0, MATRIX), prepare=lambda made: made.set_column("F:XFD", options={"hidden": True}))).rows


def test_a_label_merged_in_ods_names_each_of_its_rows(read):
    spanned = 'table:number-rows-spanned="3" table:number-columns-spanned="1"'
    rows = [[None if i % 3 else (spanned, LABELS[i]), 2020 + i % 3, *row] for i, row in enumerate(VALUES.tolist())]
    assert read(ods([["Firm", "Year", *HEADER[1:]], *rows])).rows[2:5] == ["Alder 2022", "Elm 2020", "Elm 2021"]


def test_formulas_without_results_are_called_that(read, refusal):
    rows = [[*MATRIX[0], "Ratio"], *([*row, f"=B{i}/C{i}"] for i, row in enumerate(MATRIX[1:], 2))]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(empty := io.BytesIO())
    for content in (empty.getvalue(), sheet((0, 0, rows))):  # the second saves 0 for every result
        error = refusal(content)
        assert (error.code, error.choices, error.cells[0]) == ("uncalculated", ("Ratio",), (1, 4))
        assert_array_equal(read(content, exclude=["Ratio"]).values, VALUES)


@pytest.mark.parametrize("stray", [(1_048_575, 0), (1_048_575, 2), (1_048_575, 16_383), (5, 16_383)])
def test_a_stray_cell_far_away_takes_no_memory(stray, read):
    content = sheet((1, 1, MATRIX), (*stray, [[7]]))
    tracemalloc.start()
    table = read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(table.values, VALUES)
    assert table.rows == LABELS and table.findings in (["stray-cell"], ["stray-column"]) and peak < 40e6


@pytest.mark.parametrize("blank", ["\n", "\r\n", ",,,\r\n"])
def test_rows_beyond_a_million_empty_lines_are_read_and_keep_their_lines(blank, read, refusal):
    top, rest = text((0, 0, MATRIX[:4])), text((0, 0, MATRIX[4:]))
    assert_array_equal(read(top + blank * 1_000_000 + rest).values, VALUES)
    assert "line 2006" in refusal(top + blank * 2000 + rest.replace("225", "oops")).message()


def test_rows_beyond_an_expanse_in_ods_keep_their_addresses(read, refusal):
    empty = 'table:number-rows-repeated="1000000"'

    def content(rest):
        whole = zipfile.ZipFile(io.BytesIO(ods([*MATRIX[:4], (empty, ["gone"]), *rest])))
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as made:
            for name in whole.namelist():
                made.writestr(name, whole.read(name).replace(b'office:value-type="string"><text:p>gone</text:p>', b">"))
        return copy.getvalue()

    assert_array_equal(read(content(MATRIX[4:])).values, VALUES)
    assert "cell C1000006" in refusal(content([MATRIX[4], ["Fir", 225, "oops", 14.2]])).message()


def test_a_normalised_copy_right_under_its_divisors(refusal):
    steps = [["Divisor", *VALUES.max(axis=0)], *([f"r{i}", *row] for i, row in enumerate(VALUES / VALUES.max(axis=0)))]
    assert refusal(sheet((0, 0, [["Choosing a phone"]]), (2, 0, MATRIX), (9, 0, steps))).choices[0] == "A3:D9"


def test_weights_over_a_header_and_a_legend_beside_the_matrix(read, refusal):
    rows = [
        ",kind,benefit,cost,benefit,benefit,benefit,,",
        ",kepentingan,5,4,2,3,4,kepentingan,",
        ",Plot,Soil,Rent,Road,Sun,Sun,1,low",
    ]
    rows += [f",Plot {k},{k + 1},{k * k % 5 + 1},{5 - k},{k % 2 + 2},{k * 3 % 4 + 1},{k + 2},high" for k in range(4)]
    steps = [f",Plot {k}," + ",".join(str(round(0.1 + (k + j) % 5 / 7, 4)) for j in range(5)) + ",," for k in range(4)]
    text = "\n".join([*rows, "", ",Normalised,Soil,Rent,Road,Sun,Sun,,", *steps])
    assert refusal(text).choices[0] == "B1:G7"
    found = read(text, range="B1:G7")
    assert (found.columns[:3], len(found.rows), found.source.weights["Rent"]) == (["Soil", "Rent", "Road"], 4, 4)
    assert refusal("x,,A,B,\n" + "x,k,1.5,2,7\nx,l,2.5,9,3\nx,m,4,1,5\n", range="B1:E4").choices == ("column E",)
