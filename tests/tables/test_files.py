"""Formats, encodings, separators and what can be wrong with a file."""

import datetime
import gzip
import hashlib
import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from loadstone.errors import LoadstoneError
from loadstone.tables import TableOptions, Upload, checksum, grid, open_table, preview
from loadstone.tables.formats import parquet, workbook

ROWS = [["Firm", "Price", "Quality"], ["Alfa Ltd", 120.5, 7], ["Beta", 95, 6], ["Gama", 140, 9]]
VALUES = [row[1:] for row in ROWS[1:]]
CSV = "".join(",".join(map(str, row)) + "\n" for row in ROWS)


def book(sheets, prepare=None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "d-mmm"}) as made:
        for name, rows in sheets.items():
            sheet = made.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
            if prepare:
                prepare(sheet)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(CSV.replace(",", separator) for separator in (";", "\t", "|", ", ", " ; ")),
        *(CSV.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", ",\n")),
        *(CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        CSV.rstrip(),
        CSV + "\n" * 50 + "\x1a",
        CSV.replace("Ltd", "Ltd\0") + " " * 100,
        CSV.replace("Beta", "\x1b[1mBeta\x1b[0m") + "\n" * 200,
        CSV.replace("Beta", 'Beta 5" disks'),
        "sep=;\n" + CSV.replace(",", ";"),
        CSV.replace("Alfa Ltd", '"Alfa Ltd"').replace(",", "   ").replace("\n", " \n"),
        "|Firm|Price|Quality|\n|:---|---:|---|\n" + "".join(f"| {a} | {b} | {c} |\n" for a, b, c in ROWS[1:]),
        "".join(f'"{line}"\n' for line in CSV.splitlines()),
        gzip.compress(CSV.encode(), mtime=0),
        book({"Data": ROWS}),
    ],
    ids=lambda content: repr(content[:30]),
)
def test_one_table_in_many_forms(content, read):
    table = read(content.encode() if isinstance(content, str) else content)
    assert (table.columns, table.rows[0], table.values.tolist()) == (["Price", "Quality"], "Alfa Ltd", VALUES)


def test_separator_and_encoding_can_be_named(read, refusal):
    assert read(CSV.replace(",", ":"), separator=":").values.tolist() == VALUES
    assert read(CSV.replace("Firm", "Фирма").encode("koi8-r"), encoding="koi8-r").source.label_names == ("Фирма",)
    assert refusal(CSV.replace("Beta", "Beća").encode("cp1250"), encoding="utf-8").option == "encoding"
    assert refusal(CSV, encoding="base64").code == "unknown-encoding"
    assert refusal(CSV, separator=";;").code == "bad-separator"


def test_standard_input(monkeypatch, read):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    table = read("-")
    assert table.values.tolist() == VALUES
    assert checksum(table.source) == hashlib.sha256(CSV.encode()).hexdigest()


def test_an_upload_never_opens_its_name(tmp_path, read):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n3,5\n")
    table = read(Upload(str(tmp_path / "other.csv"), CSV.encode()))
    assert (table.values.tolist(), table.source.reading.name, table.source.reading.paths) == (VALUES, "other.csv", ())


def test_faulty_files(tmp_path, data, refusal, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as made:
        made.writestr("word/document.xml", "<a/>")
    for content, code in [
        (b"", "empty-file"),
        (b" \n\n", "no-rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(200), "unknown-format"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "unknown-format"),
        (b'[{"a": 1, "b": 2}]', "unknown-format"),
        (archive.getvalue(), "unknown-format"),
        (CSV.replace("Beta", '"Beta').encode(), "open-quote"),
        (gzip.compress(CSV.encode())[:-9], "damaged-file"),
    ]:
        assert refusal(content).code == code
    for name in ("report_workbook.xlsx", "typed.parquet", "spss_labels.sav", "stata_id.dta"):
        whole = (data / "cases" / "files" / name).read_bytes()
        assert refusal(whole[: len(whole) // 2]).code == "damaged-file"
    assert refusal(tmp_path / "absent.csv").code == refusal(tmp_path).code == "no-file"
    monkeypatch.setattr(grid, "MOST_COLUMNS", 2)
    assert refusal(CSV).code == "too-many-columns"


def test_sheets(read, refusal):
    content = book({"Notes": [["Year", 2024]], "Raw": ROWS, "Şube": ROWS[:3]})
    error = refusal(content)
    assert (error.option, error.choices) == ("sheet", ("Raw", "Şube", "all")) and "--sheet" in error.message()
    assert len(read(content, sheet="sube").rows) == len(read(content, sheet="3").rows) == 2
    assert refusal(content, sheet="Other").code == refusal(CSV, sheet="Raw").code == "unknown-sheet"
    hidden = book({"Raw": ROWS, "Old": ROWS[:3]}, lambda sheet: sheet.name == "Old" and sheet.hide())
    assert len(read(hidden).rows) == 3


def test_a_bad_cell_in_a_workbook_is_named_by_its_address(refusal):
    dated = refusal(book({"Data": [*ROWS, ["Delta", 99, datetime.date(2024, 8, 7)]]}))
    assert "cell C5" in dated.message() and dated.cells == ((4, 2),)
    failed = book({"Data": ROWS}, lambda sheet: sheet.write_formula("B3", "=1/0", None, "#DIV/0!"))
    assert all(part in refusal(failed).message() for part in ("cell B3", "#DIV/0!"))


def test_a_label_merged_over_rows_names_each(read):
    rows = [["Country", "Year", "a", "b"], ["", 2020, 1.5, 2], ["", 2021, 3, 5], ["Bosnia", 2020, 4, 1]]
    content = book({"Data": rows}, lambda sheet: sheet.merge_range("A2:A3", "Turkey"))
    assert read(content).rows == ["Turkey 2020", "Turkey 2021", "Bosnia 2020"]


def test_a_calculation_beside_the_table_is_left_out_with_a_warning(read):
    table = read(book({"Data": ROWS}, lambda sheet: sheet.write_row("F3", ["rate", 0.18])))
    assert (table.values.tolist(), table.findings) == (VALUES, ["stray-column"])


def test_workbook_limits(refusal, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(workbook, "MOST_CELLS", 100)
        assert refusal(book({"Data": ROWS}, lambda sheet: sheet.write("Z50", 1))).code == "workbook-too-large"
    monkeypatch.setattr(workbook, "MOST_UNPACKED", 12_000)
    assert refusal(book({"Large": ROWS * 100})).code == "workbook-too-large"


def test_the_old_excel_format(read):
    assert read(Path(__file__).with_name("old.xls")).values.tolist() == VALUES


def test_open_document(read):
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    body = f'<office:body><office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as made:
        made.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        made.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        made.writestr("content.xml", f"<office:document-content>{body}</office:body></office:document-content>")
    assert read(content.getvalue()).values.tolist() == VALUES


def test_a_rating_scale_that_spss_calls_nominal_is_analysed(tmp_path, read):
    frame = pd.DataFrame({"sex": [1, 2, 1, 2], "q1": [1, 2, 3, 3], "q2": [3, 2, 1, 1], "q3": [2, 2, 3, 1]})
    labels = {"sex": {1: "f", 2: "m"}} | {name: {1: "no", 2: "maybe", 3: "yes"} for name in ("q1", "q2", "q3")}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, variable_measure=dict.fromkeys(frame, "nominal"))
    assert read(path).columns == ["q1", "q2", "q3"]
    assert read(path, criteria=["sex", "q1"]).values[:, 0].tolist() == [1, 2, 1, 2]


def test_parquet_folders_and_patterns(tmp_path, read, refusal, monkeypatch):
    monkeypatch.setattr(parquet, "SLICE_CELLS", 1)
    values = np.random.default_rng(0).normal(size=(3000, 2))
    frame = pl.DataFrame(values, schema=["a", "b"])
    for year, part in [(9, frame[:1000]), (10, frame[:0]), (11, frame[1000:].select("b", "a"))]:
        (tmp_path / f"year={year}").mkdir()
        part.write_parquet(tmp_path / f"year={year}" / "part [1].parquet", row_group_size=700)
    (tmp_path / "_SUCCESS").touch()
    for place in (tmp_path, tmp_path / "*" / "*.parquet"):
        table = read(place)
        assert (table.source.kind, table.rows[0], table.rows[-1]) == ("stream", "9", "11")
        assert_array_equal(table.values, values)
    last = list(table.source.batches())[-1]
    assert str(last.locate(len(last.values) - 1, 0).words) == "row 2000 of year=11/part [1].parquet"
    frame.rename({"b": "c"}).write_parquet(tmp_path / "year=9" / "more.parquet")
    assert refusal(tmp_path).code == "different-columns"


def test_a_named_pandas_index_in_parquet_is_the_label(tmp_path, read):
    pd.DataFrame({"plot": [7, 3, 9], "a": [1.0, 2, 4], "b": [3, 1, 2]}).set_index("plot").to_parquet(tmp_path / "t")
    table = read(tmp_path / "t")
    assert (table.columns, table.rows) == (["a", "b"], ["7", "3", "9"])


PIECES = [*',;\t"\n\r .-%|()', "\n", "\n", ",", ",", ";", "1", "2.5", "3,5", "1.234", "2020", "Total", "min", "max",
          "id", "A", "n/a", "1e999", "9" * 20, "é", "\0", "sep=", "kg", "Source:", "Weights"]  # fmt: skip
OPTIONS = [{}, {}, {"transpose": True}, {"matrix": True}, {"drop_row": ("A",)}, {"decimal": ","}, {"separator": ","}]


def table_or_refusal(content, options):
    shown = preview(Upload("any", content), TableOptions(**options))
    assert (shown.source is None) == isinstance(shown.error, LoadstoneError)
    if shown.source:
        assert all(batch.values.shape[1] == len(shown.source.columns) for batch in shown.source.batches())
    else:
        assert shown.error.message()


@settings(max_examples=600, deadline=None, derandomize=True, database=None)
@given(
    st.binary(max_size=200) | st.lists(st.sampled_from(PIECES), max_size=60).map(lambda parts: "".join(parts).encode()),
    st.sampled_from(OPTIONS),
)
def test_any_bytes_end_in_a_table_or_in_our_error(content, options):
    table_or_refusal(content, options)


def test_spoilt_files_end_in_a_table_or_in_our_error(data):
    rng = np.random.default_rng(1)
    for path in sorted((data / "cases" / "files").iterdir()):
        for _ in range(8):
            content = bytearray(path.read_bytes())
            content[rng.integers(len(content))] = rng.integers(256)
            table_or_refusal(bytes(content), {})


def test_a_source_is_returned_as_it_is():
    source = open_table(np.eye(3))
    assert open_table(source) is source


def test_the_earliest_excel_formats_are_named(refusal):
    assert "Excel 4 or earlier" in refusal(bytes.fromhex("0900040000001000") + bytes(40)).message()
