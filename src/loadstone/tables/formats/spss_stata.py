"""SPSS and Stata files."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone import progress, stopping
from loadstone.errors import DataError, import_extra
from loadstone.findings import note, warning
from loadstone.locale import count, joined, quoted, say
from loadstone.numerics.threads import spans
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.categories import categories, marked_nominal, non_answers
from loadstone.tables.detect.cells import text_of
from loadstone.tables.detect.factors import Factor, distinct
from loadstone.tables.formats.frames import Vectors, vector_of
from loadstone.tables.formats.text import checked_encoding, encoding_of
from loadstone.tables.names import fold, is_none, named
from loadstone.tables.reading.held import open_typed
from loadstone.tables.source import Reading, Source, TableOptions
from loadstone.tables.storage import File, damaged

FILTER = "filter_$"
"""The variable in which SPSS marks the selected cases."""
_IMPUTATIONS = ("_mi_m", "Imputation_")
"""The variables in which Stata and SPSS number multiple imputations."""
_EVERY_BYTE = "iso-8859-1"
_FIRST_UNICODE_RELEASE = b"118"
_HEADER_BYTES, _LAYOUT_AT, _WEIGHT_AT = 176, 64, 76
_VARIABLE_RECORD = 2
_BLOCK_ROWS = 1024
_REPORT_SECONDS = 0.1

Variables = dict[str, NDArray[Any]]


class _Yielding(BytesIO):
    """pyreadstat holds the interpreter's lock until it ends, but for the moments in which it calls Python code."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size)


def _texts(columns: Mapping[str, Sequence[Any]], meta: Any) -> Iterator[str]:
    yield from filter(None, (*meta.column_names, *meta.column_labels))
    for codes in meta.variable_value_labels.values():
        yield from map(str, codes.values())
    for name, kind in meta.readstat_variable_types.items():
        if kind == "string":
            yield from filter(None, dict.fromkeys(columns[name]))


def _read(file: File, content: bytes, spss: bool, options: TableOptions, reading: Reading) -> tuple[Any, Any]:
    """The variables and their description. Up to Stata 13, a file does not say how its text is encoded."""
    readstat = import_extra("pyreadstat", "stats")

    def read(encoding: str | None) -> tuple[Any, Any]:
        """In a thread, since pyreadstat would take Ctrl-C for a damaged file. Closing the stream ends it."""
        reader = readstat.read_sav if spss else readstat.read_dta
        task = say("Reading {name}", name=file.name)
        stream = _Yielding(content)
        with ThreadPoolExecutor(1) as thread:
            work: Future[tuple[Any, Any]] = thread.submit(reader, stream, output_format="dict", encoding=encoding)
            try:
                while not wait([work], _REPORT_SECONDS).done:
                    progress.advance(task, stream.tell() / len(content))
            finally:
                if not stopping.asked():  # a process that is ending need not wait for every cell to be freed
                    stream.close()
        progress.advance(task, 1.0)
        if isinstance(error := work.exception(), UnicodeError) or "encoding" in str(error):
            text = say(
                '"{name}" has text that does not fit its encoding. Name another, such as {--encoding} cp1252.',
                name=file.name,
            )
            raise DataError("bad-encoding", text, "encoding") from error
        if error:  # it raises built-in errors of many kinds beside its own
            raise damaged(file.name) from error
        return work.result()

    release = content.partition(b"<release>")[2][:3] if content.startswith(b"<") else b""
    if options.encoding or spss or release >= _FIRST_UNICODE_RELEASE:
        return read(options.encoding and checked_encoding(options.encoding))
    columns, meta = read(_EVERY_BYTE)
    text = "\n".join(_texts(columns, meta))
    return (columns, meta) if text.isascii() else read(encoding_of(text.encode(_EVERY_BYTE), None, reading))


def _variables(columns: Mapping[str, list[Any]], meta: Any) -> Variables:
    """Each variable as an array, with NaN for a missing number. Dates stay objects. The lists of numbers are emptied.

    pyreadstat makes its objects row by row, so they are taken and freed in the reverse order, in one sweep of memory.
    """
    numbers = {
        name: np.empty(len(cells))
        for name, cells in columns.items()
        if meta.readstat_variable_types[name] != "string"
        and isinstance(next((cell for cell in cells if cell is not None), 0), int | float)
    }
    lists = [columns[name] for name in reversed(numbers)]
    for rows in reversed(spans(max(map(len, lists), default=0), _BLOCK_ROWS)):
        height = rows.stop - rows.start
        cells = np.fromiter(map(list.pop, lists * height), np.float64, height * len(lists))
        for vector, column in zip(numbers.values(), cells[::-1].reshape(height, -1).T, strict=True):
            vector[rows] = column
    return {name: numbers[name] if name in numbers else vector_of(cells) for name, cells in columns.items()}


def _is_empty(vector: NDArray[Any]) -> bool:
    return vector.dtype.kind == "f" and bool(np.isnan(vector[:1]).all() and np.isnan(vector).all())


def _weight_variable(content: bytes, meta: Any) -> str | None:
    """The variable that weights the cases of a sav file, which its header points to and pyreadstat does not report."""
    order = "<" if struct.unpack_from("<i", content, _LAYOUT_AT)[0] in (2, 3) else ">"
    (place,) = struct.unpack_from(f"{order}i", content, _WEIGHT_AT)
    at, numbers, width = _HEADER_BYTES, 0, -1
    for _ in range(place):
        record, width, labelled, missing = struct.unpack_from(f"{order}4i", content, at)
        if record != _VARIABLE_RECORD:
            return None
        at, numbers = at + 32, numbers + (width == 0)
        if labelled:
            at += 4 + -(-struct.unpack_from(f"{order}i", content, at)[0] // 4) * 4
        at += 8 * abs(missing)
    numeric: list[str] = [name for name in meta.column_names if meta.readstat_variable_types[name] != "string"]
    return numeric[numbers - 1] if width == 0 else None


def _factor(vector: NDArray[Any]) -> Factor:
    if vector.dtype.kind != "f":
        return Factor.of(vector.tolist())
    values, positions = np.unique(vector, return_inverse=True)
    return Factor(positions, list(map(text_of, values.tolist())))


def _worded(vector: NDArray[Any], codes: Mapping[Any, str]) -> NDArray[Any]:
    """A variable with each code as its value label."""
    factor, words = _factor(vector), {text_of(code): label for code, label in codes.items()}
    return np.array([words.get(text, text) for text in factor.texts], dtype=object)[factor.codes]


def _blank_non_answers(variables: Variables, labels: Mapping[str, dict[Any, str]]) -> dict[str, str]:
    """Make missing the codes that stand for no answer. Returns one of them for each variable that had any."""
    found = {}
    for name, codes in labels.items():
        for code in non_answers(variables[name], codes):
            label, cells = codes.pop(code), variables[name] == code
            if cells.any():
                variables[name][cells] = np.nan
                found[name] = f"{text_of(code)} = {label}"
    return found


def _naming_rows(variables: Variables, found: Sequence[str]) -> list[str]:
    """The category that gives each row a name of its own, alone or with the year, as an encoded country does."""
    years = [_factor(variables[name]).codes for name in variables if vocabulary.name_kind(name) == "year"]
    periods = years[0].max() + 1 if years else 1
    for name in found:
        codes = _factor(variables[name]).codes
        if (codes.max() + 1) * periods >= len(codes) and distinct(codes, *years[:1]) == len(codes):
            return [name]
    return []


def _by_value_labels(options: TableOptions, labels: Mapping[str, Mapping[Any, str]], worded: Sequence[str]) -> Any:
    """The conditions of `where`, which may give a code or its label, in the form that each variable is read in."""
    where = []
    for column, values in options.where:
        name = next(iter(named([column], list(labels))), "")
        pairs = [(text_of(code), str(label)) for code, label in labels.get(name, {}).items()]
        other = dict(pairs) if name in worded else {fold(label): code for code, label in pairs}
        where.append((column, tuple(other.get(fold(value), value) for value in values)))
    return tuple(where)


def _filtered(variables: Variables, options: TableOptions, reading: Reading) -> TableOptions:
    """The options for a file in which cases were selected. SPSS does not save whether that selection is in force."""
    selected, height = int(np.sum(variables[FILTER] == 1)), len(variables[FILTER])
    if options.hidden == "drop":
        return options._replace(where=(*options.where, (FILTER, ("1",))))
    if options.hidden is None and selected < height and not named([column for column, _ in options.where], [FILTER]):
        text = say(
            '"{name}" selects {selected:,} of the {height:,} rows, but all of them are analysed. Analyse only the '
            "selected ones with {--hidden:drop}.",
            name=FILTER,
            selected=selected,
            height=height,
        )
        reading.findings.append(warning("filter-not-applied", text))
    return options


def _refuse_imputations(variables: Variables, options: TableOptions) -> list[str]:
    """Ask for one copy of rows that were imputed several times. Returns the variables that keep track of them."""
    chosen = named([*(column for column, _ in options.where), options.by or ""], list(variables))
    for name in (name for name in _IMPUTATIONS if name in variables and name not in chosen):
        if np.any(variables[name] != variables[name][:1]):
            text = say(
                'The file holds each row several times, once for each imputation that "{name}" numbers. Read the '
                'original rows with {--where} "{name}=0".',
                name=name,
            )
            raise DataError("imputations", text, "where", [f"{name}=0"])
    return [name for name in variables if name.startswith("_mi_") and name not in chosen]


def open_statistical(file: File, spss: bool, options: TableOptions, reading: Reading) -> Source:
    """The source for a sav or dta file. Its declared missing values are missing."""
    content = file.read()
    columns, meta = _read(file, content, spss, options, reading)
    variables = _variables(columns, meta)
    names = list(variables)
    labels = {name: dict(codes) for name, codes in meta.variable_value_labels.items()}
    unanswered = {} if is_none(options.missing_values) else _blank_non_answers(variables, labels)
    analysed = named((*options.criteria, *options.extras, options.values_from or ""), names)
    naming = named((*options.label, *options.usual_labels, options.period or "", options.names_from or ""), names)
    coded, beside = named(options.categorical, names), named(options.supplementary, names)
    analysed -= coded | beside
    aside = _refuse_imputations(variables, options)
    if FILTER in variables and FILTER not in analysed | naming:
        options, aside = _filtered(variables, options, reading), [*aside, FILTER]
    found = [name for name in categories(variables, labels, meta.variable_measure) if name not in (*analysed, *aside)]
    naming |= set(() if options.label else _naming_rows(variables, found))
    worded = [name for name in labels if name in found or name in coded or (name in naming and name != options.period)]
    variables |= {name: _worded(variables[name], labels[name]) for name in worded}
    excluded = named(options.exclude, names)
    unused = [name for name in found if name not in naming | excluded | coded | beside and not options.names_from]

    weight = _weight_variable(content, meta) if spss and not (options.applying or options.matrix) else None
    if weight and weight not in analysed | naming | excluded and not options.transpose:
        options = options._replace(extras=(*options.extras, weight))
        reading.settled["row_weights"] = weight
    options = options._replace(
        exclude=(*options.exclude, *aside, *unused), where=_by_value_labels(options, labels, worded)
    )
    vectors = [np.full(len(vector), None) if _is_empty(vector) else vector for vector in variables.values()]
    frame = Vectors(names, vectors, [names.index(name) for name in worded])
    unlabelled = {name: vector for name, vector in variables.items() if name not in labels}
    titles = {name: text_of(title) for name, title in meta.column_names_to_labels.items() if title}
    frame.header = frame.header._replace(
        doubted=list(map(names.index, marked_nominal(unlabelled, meta.variable_measure))),
        titles={j: titles[name] for j, name in enumerate(names) if name in titles},
    )
    source = open_typed(frame, options, reading, file.edits)
    read = (*source.columns, *source.carried)
    source.titles = {name: titles[name] for name in read if titles.get(name, name) != name}
    if blanked := [name for name in read if name in unanswered]:
        text = say(
            'In {names}, codes that are labelled as no answer, such as "{example}", count as missing. To analyse them '
            "as numbers, give {--missing-values:none}.",
            names=quoted(blanked),
            example=unanswered[blanked[0]],
        )
        reading.findings.append(note("non-answers", text))
    if unused and not options.criteria:
        text = count(
            "{names} holds codes for categories, so it is not analysed. To give each category a 0/1 column, name it "
            "in {--categorical}.",
            "{names} hold codes for categories, so they are not analysed. To give each category a 0/1 column, name "
            "them in {--categorical}.",
            len(unused),
            names=quoted(unused),
        )
        advice = say("Codes that stand in an order can be listed in {--criteria}.")
        reading.findings.append(note("categories", joined([text, advice])))
    return source
