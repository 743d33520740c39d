"""The decision matrix of data/cases/files as people save it, and the reference tables."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import loadstone

DATA = Path(__file__).parents[1] / "data"
FILES = DATA / "cases" / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "same_as" in case])
def test_every_spelling_gives_the_clean_numbers(name, read):
    table = read(FILES / name)
    if "criteria" in EXPECTED[name]:
        assert table.columns == EXPECTED[name]["criteria"]
    else:
        assert (table.columns[1], table.columns[4], table.findings) == ("Quality 1", "Quality 2", ["numbered-columns"])
    assert_allclose(
        table.values, np.loadtxt(FILES / "clean.csv", delimiter=",", skiprows=1, usecols=range(1, 7)), 1e-14
    )


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "error" in case])
def test_faulty_files_are_refused_in_the_expected_words(name):
    with pytest.raises(loadstone.DataError) as caught:
        loadstone.weigh(FILES / name)
    assert [word for word in EXPECTED[name]["error"] if word.lower() not in caught.value.message().lower()] == []


@pytest.mark.parametrize("name", ["turkish_cp1254.csv", "report_workbook.xlsx"])
def test_directions_are_read(name, read):
    assert list(read(FILES / name).source.directions.values()) == [-1, 1, -1, -1, 1, 1]


def test_the_reading_says_what_was_left_out(read):
    table = read(FILES / "bosnian_cp1250.csv")
    assert table.rows[:2] == ["Alfa", "Beta"]
    assert all(part in table.left_out for part in ("line 1", "R.br.", "Ukupno", "line 16"))
    assert "--encoding" in table.source.reading.findings[0].message
    assert read(FILES / "unicode_text_utf16.txt").findings == []


REFERENCE = [path for path in sorted((DATA / "reference").glob("*.csv")) if "structure" not in path.name]
NO_CRITERIA = {"uCode", "GDP_group", "GDPpc_group", "Pop_group", "EurAsia_group", "Time", "Competition"}


@pytest.mark.parametrize("path", REFERENCE, ids=lambda path: path.stem)
def test_reference_tables_lose_no_row_and_no_column(path, read):
    lines = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
    header, *rows = zip(*(column for column in zip(*lines, strict=True) if column[0] not in NO_CRITERIA), strict=True)
    table = read(path)
    assert (table.columns, table.rows) == (list(header[1:]), [row[0] for row in rows])
    background = {"bfi": ["beside-items"], "decathlon-supplementary": ["named-results", "text-column"]}.get(
        path.stem, []
    )
    assert table.findings == background
    assert_array_equal(table.values, [[float(cell.replace("NA", "") or "nan") for cell in row[1:]] for row in rows])


def test_integers_beyond_float64_keep_their_differences(read):
    path = DATA / "cases" / "numeric" / "integers_beyond_2_53.csv"
    table = read(path)
    written = [int(line.split(",")[1]) for line in path.read_text().splitlines()[1:]]
    assert [int(table.source.shift[0]) + int(value) for value in table.values[:, 0]] == written


def test_a_small_csv_imports_no_heavy_library():
    script = "import sys; from loadstone.tables import open_table; open_table(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, FILES / "clean.csv"], capture_output=True, text=True, check=True
    )
    assert not {"polars", "scipy", "pandas", "narwhals", "matplotlib"} & set(done.stdout.split())
