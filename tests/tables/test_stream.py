"""A streamed file follows the rules of a small one."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from loadstone import progress
from loadstone.errors import Cell, DataError
from loadstone.tables.corrections import Correction
from loadstone.tables.formats import large_text as blocks
from loadstone.tables.reading import plan

VALUES = np.random.default_rng(0).integers(100, 900_000, size=(150, 3)) / 100
TEXT = "Firm,a,b,c\n" + "".join(f"firm {i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(VALUES.tolist()))
SPELLINGS = [
    "{:.2f}",
    "{:,.2f}",
    "{:.2f} TL",
    "${:,.2f}",
    "{:.2f}%",
    "{:.4e}",
    " {:.2f} ",
    "{:.0f}",
    "1152921504606{:06.0f}",
]
INTRUDERS = [
    "",
    "n/a",
    "..",
    "oops",
    "1.234",
    "1,234",
    "1,5",
    "1.5",
    "−2",
    "(3)",
    "inf",
    "5%",
    "7 €",
    "1e",
    "+",
    "1\n2",
]
LABELS = ["firm {}", "Şirket {} A.Ş.", 'a, "b"; {}', "two\nlines {}", "Max {}x", " padded {} "]


@st.composite
def files(draw):
    separator = draw(st.sampled_from(",;\t"))
    marks = str.maketrans(".,", draw(st.sampled_from([".,", ",.", ",\xa0"])))
    spellings = draw(st.lists(st.sampled_from(SPELLINGS), min_size=3, max_size=3))
    label = draw(st.sampled_from(LABELS))

    def row(name, values):
        return [name, *(form.format(value).translate(marks) for form, value in zip(spellings, values, strict=True))]

    rows = [row(label.format(i), values) for i, values in enumerate(VALUES)]
    for _ in range(draw(st.integers(0, 2))):
        rows[draw(st.integers(60, 149))][draw(st.integers(1, 3))] = draw(st.sampled_from(INTRUDERS))
    extra = [[], ["", "", "", ""], ["Section"], ["short", "1"], ["long", "1", "2", "3", "4"]]
    for cells in draw(st.lists(st.sampled_from(extra), max_size=1)):
        rows.insert(draw(st.integers(60, 149)), cells)
    endings = [row("Total", VALUES.sum(axis=0)), row("Mean", VALUES.mean(axis=0)), row("Toplam", [1, 2, 3]),
               ["", "min", "max", "min"], ["Source: a survey", "2024"], []]  # fmt: skip
    rows = [["Şube", "a", "b", "c"], *rows, *draw(st.lists(st.sampled_from(endings), max_size=2))]
    out = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer = csv.writer(out, delimiter=separator, lineterminator=draw(st.sampled_from(["\n", "\r\n"])), quoting=quoting)
    writer.writerows(draw(st.sampled_from([[], [["A title"], []]])) + rows)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1254"]))
    return out.getvalue().encode(encoding, errors="replace"), encoding


def outcome(reader, content, **options):
    try:
        table = reader(content, **options)
    except DataError as error:
        return error.code, error.cells[:1], error.message().partition(" At least")[0]
    source = table.source
    return table.values.tobytes(), table.rows, table.left_out, table.findings, source.directions, list(source.shift)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(files(), st.sampled_from([700, 2500, 100_000]))
def test_streamed_and_held_reading_agree(read, read_streamed, file, block):
    content, encoding = file
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "SAMPLE_CELLS", 80)  # as for the streamed one
        held = outcome(read, content, encoding=encoding)
        assert outcome(read_streamed, content, encoding=encoding, block=block) == held


@pytest.mark.parametrize(
    "content",
    [
        TEXT.rstrip(),
        *(TEXT.replace("\n", end) for end in ("\r", "\r\r\n", ",\n")),
        TEXT.replace(",", "  ").replace("firm ", "f"),
        TEXT.replace(",", ", "),
        TEXT.replace("firm 99", 'firm 9"'),
        gzip.compress(TEXT.encode()),
    ],
    ids=range(8),
)
def test_untidy_files_stream(content, read_streamed):
    assert_array_equal(read_streamed(content.encode() if isinstance(content, str) else content).values, VALUES)


@pytest.mark.parametrize("text", [TEXT, TEXT.replace(",", ";").replace(".", ",").replace("firm", "d.o.o.")], ids=".,")
def test_plain_blocks_are_left_to_polars(text, read_streamed, monkeypatch):
    monkeypatch.delattr(blocks, "parse")
    monkeypatch.delattr(blocks, "_numbers")
    assert_array_equal(read_streamed(text).values, VALUES)


@pytest.mark.parametrize("name", ["Total", "World", ""])
def test_a_total_on_the_last_line_is_left_out_of_every_pass(name, read_streamed):
    table = read_streamed(TEXT + ",".join([name, *(f"{total:.2f}" for total in VALUES.sum(axis=0))]))
    assert_array_equal(table.values, VALUES)
    assert sum(len(batch.values) for batch in table.source.batches()) == 150
    assert table.left_out.count("summary") == 1


def test_a_total_under_any_name_on_the_first_line_is_refused(read_streamed):
    text = TEXT.replace("\n", "\nAll," + ",".join(f"{total:.2f}" for total in VALUES.sum(axis=0)) + "\n", 1)
    with pytest.raises(DataError, match='--drop-row "All"'):
        read_streamed(text)
    assert_array_equal(read_streamed(text, drop_row=["All"]).values, VALUES)


def test_a_typo_on_the_last_line_is_named_and_can_be_edited(read_streamed):
    content = (TEXT + "last,1,2..5,3\n").encode()
    with pytest.raises(DataError, match=r'"b", row "last" \(line 152\): "2..5"') as caught:
        read_streamed(content)
    assert caught.value.cells == ((151, 2),)
    assert read_streamed(content, correct=(Correction(Cell(151, 2), "2.5"),)).values[-1].tolist() == [1, 2.5, 3]


def test_late_surprises_are_refused(read_streamed, monkeypatch):
    with pytest.raises(DataError, match="line 152 is not valid utf-8"):
        read_streamed((TEXT + "Şirket,1,2,3\n").encode("cp1254"))
    with pytest.raises(DataError, match='"d" is empty at the top'):
        read_streamed(TEXT.replace("c\n", "c,d\n", 1) + "last,1,2,3,4\n")
    monkeypatch.setattr(blocks, "LONGEST_LINE", 1000)
    with pytest.raises(DataError, match="Line 152 is longer"):
        read_streamed(TEXT + "x" * 2000)


@pytest.mark.parametrize("pad", ["", "x"])
def test_a_head_that_ends_inside_a_letter_is_still_utf8(pad, read_streamed):
    table = read_streamed(f"{pad}Имя,Цена,Вес\n" + "".join(f"{'Я' * 300},{i}.5,{i * i % 7}\n" for i in range(60)), 5001)
    assert (table.columns, table.rows[-1], table.findings) == (["Цена", "Вес"], "Я" * 300, [])


def test_a_file_that_changes_between_passes_is_refused(tmp_path, read_streamed):
    path = tmp_path / "table.csv"
    path.write_text(TEXT)
    source = read_streamed(path).source
    path.write_text(TEXT + "more,1,2,3\n")
    with pytest.raises(DataError, match="changed"):
        list(source.batches())


def test_a_folder_of_csv_files_reports_progress_and_names_the_file(tmp_path, read_streamed):
    header, *lines = TEXT.splitlines(keepends=True)
    for name, part in [("part2", lines[:100]), ("part3", []), ("part10", lines[100:])]:
        (tmp_path / f"{name}.csv").write_text(header + "".join(part))
    shares = []
    with progress.listening(lambda _, share: shares.append(share)):
        assert_array_equal(read_streamed(tmp_path).values, VALUES)
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1
    (tmp_path / "part3.csv").write_text(header + "odd,1,x7,3\nnext,4,5,6\n")
    with pytest.raises(DataError, match=r"line 2 of part3\.csv"):
        read_streamed(tmp_path)


def test_all_columns_that_start_empty_are_named_at_once(read_streamed):
    rows = [f"r{k},{k % 7}.5,{k * k % 11}," + (f"{k % 5},{k % 3}" if k > 1500 else ",") for k in range(1600)]
    text = "\n".join(["name,a,b,c,d", *rows])
    with pytest.raises(ValueError, match='--exclude "c,d", or analyse them with --criteria "a,b,c,d"'):
        read_streamed(text)
    assert read_streamed(text, criteria=["a,b,c,d"]).values.shape == (1600, 4)
