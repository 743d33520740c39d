"""Decide which columns are criteria, which name the rows, and which are set aside."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from loadstone.errors import DataError
from loadstone.findings import note
from loadstone.locale import Flag, Words, count, joined, quoted, say
from loadstone.tables.detect.answers import (
    FEWEST_ITEMS,
    ask_for_levels,
    further_scales,
    is_questionnaire,
    items_in_words,
    refuse_misnumbered,
)
from loadstone.tables.detect.cells import mark_of, numbers_among, text_of
from loadstone.tables.detect.columns import ColumnEvidence, Header
from loadstone.tables.detect.labels import choose_labels, choose_naming
from loadstone.tables.detect.missing_codes import declared, zero_marks
from loadstone.tables.detect.orientation import refuse_criteria_in_rows
from loadstone.tables.detect.styles import SHIFT_ROWS
from loadstone.tables.names import fold, is_none, named, resolve
from loadstone.tables.source import Reading, TableOptions

MOST_CLUES = 2


class Roles(NamedTuple):
    """Positions of columns. `vacant` ones are empty so far, and a value in one is a fault.

    `clues` hold names that are not used as labels, which still show a row to be a total. `naming` are the
    labels that are enough for a row's name, where there are many. `carried` columns are categorical or
    supplementary, and `categorical` are those of them that are analysed.
    """

    numeric: list[int]
    labels: list[int]
    vacant: list[int]
    clues: Sequence[int] = ()
    naming: Sequence[int] = ()
    carried: Sequence[int] = ()
    categorical: Sequence[int] = ()


def choose_roles(
    header: Header,
    sample: Callable[[int], Sequence[Any]],
    options: TableOptions,
    reading: Reading,
    head: Callable[[int, int], Sequence[Any]],
) -> Roles:
    """Give each column its role, from the options, its name and `sample`, which gives a column's first cells.

    `head` gives at least so many of them, which may be fewer or more.
    """
    names = header.names
    sample = cache(partial(_as_declared, options, sample))
    usual = options.usual_labels if options.usual_labels and set(options.usual_labels) <= set(names) else ()
    label = _positions(options.label or usual, names, Flag("label"))
    grouping = _positions([options.by] if options.by else (), names, Flag("by"), spans=False)
    has_period = options.period and (not options.applying or fold(options.period) in map(fold, names))
    period = _positions([options.period] if options.period and has_period else (), names, Flag("period"), spans=False)
    period = [j for j in grouping if j not in period] + period
    extras = [
        j
        for extra in options.extras
        for j in _positions([extra], names, joined([Flag("response"), Flag("row_weights")], ", "), spans=False)
    ]
    excluded = _positions(options.exclude, names, Flag("exclude"), several=True)
    if options.applying:
        chosen = model_positions(options.criteria, names)
    else:
        chosen = _positions(options.criteria, names, Flag("criteria"))
    carried, categorical = carried_positions(names, options, reading, [*extras, *excluded])
    choosing = bool(chosen) or options.applying
    chosen, excluded = ([j for j in own if j not in carried] for own in (chosen, excluded))
    if both := [names[j] for j in label + period if j in chosen + extras + categorical]:
        text = say("{names} cannot both name the rows and be analysed. Check {--label}.", names=quoted(both))
        raise DataError("label-and-criterion", text)

    decided = {*label, *period, *extras, *excluded, *chosen, *carried}
    survey = ColumnEvidence(header, sample, reading, set(chosen + extras + categorical), decided, label)
    first = partial(_as_declared, options, head)
    survey.run(options, cache(lambda j: first(j, SHIFT_ROWS)))
    if not choosing:
        survey.report()
    criteria = [
        j
        for j in (chosen if choosing else survey.numbers)
        if j not in extras and (options.applying or j not in excluded)
    ]
    labels = [j for j in label or choose_labels(survey, period) if j not in period] + period
    roles = dict.fromkeys(carried, "supplementary") | dict.fromkeys(categorical, "categorical")
    roles |= dict.fromkeys(extras, "extra") | dict.fromkeys(labels, "label")
    _enter_roles(names, dict.fromkeys(criteria, "criterion") | roles, reading)
    if not (options.applying or is_none(options.levels)):
        written = (j for j in criteria if j in survey.answers or (choosing and j not in header.typed))
        refuse_misnumbered({j: sample(j) for j in written}, names, options.levels)
    unlevelled: list[int] = []
    if not choosing:
        if not options.transpose:
            refuse_criteria_in_rows(survey)
        survey.refuse_doubts(first)
        if survey.results:
            criteria = [j for j in criteria if j not in survey.results]
            _enter_roles(names, dict.fromkeys(criteria, "criterion") | roles, reading)
        worded = {j: sample(j) for j in survey.texts if j not in header.unnamed}
        items, answers = items_in_words(worded)
        if items and (
            not (criteria or categorical) or (is_questionnaire(items, answers, len(criteria)) and not options.levels)
        ):
            further = further_scales(worded, items)
            raise ask_for_levels([names[j] for j in items], answers, header.cells(items), bool(criteria), further)
        unlevelled = items if options.levels and len(items) >= FEWEST_ITEMS else []
    if not (criteria or categorical):
        text = say(
            "No column holds numbers to analyse. The columns are {names}. Check {--separator} and {--exclude}.",
            names=quoted(names),
        )
        raise DataError("no-criteria", text)
    check_distinct([names[j] for j in criteria + extras + categorical])

    lost = [names[j] for j in survey.later if j not in labels and j not in header.coded and survey.is_worded(j)]
    graded = [j for j in survey.leading[1:] if survey.is_worded(j) and (j in unlevelled or survey.is_graded(j))]
    lost = [names[j] for j in graded] + lost
    if lost and not choosing and not label:
        text = count(
            "Column {names} holds text, so it is not analysed. If it is a criterion, write it in numbers, list its "
            "words in order in {--levels}, or name it in {--categorical}.",
            "Columns {names} hold text, so they are not analysed. Write any criteria among them in numbers, list "
            "their words in order in {--levels}, or name them in {--categorical}.",
            len(lost),
            names=quoted(lost),
        )
        reading.findings.append(note("text-column", text))
    unused = [j for j in survey.numbers if choosing and j not in criteria]
    for columns, words in (
        ([j for j in survey.leading + survey.later if j not in labels], _not_measurements),
        ([j for j in survey.empty if j not in header.unnamed], _empty),
        (survey.results, _results),
        (excluded + unused, _unwanted),
    ):
        if columns:
            reading.left_out.append(words([names[j] for j in columns]))
    clues = [j for j in sorted(survey.leading + excluded) if j not in labels and survey.holds_names(j)][:MOST_CLUES]
    clues += [
        j
        for j in survey.leading + [j for j in survey.later if j < max(labels, default=0)]
        if j not in labels + clues and (survey.holds_nested_codes(j) or survey.lacks_an_end(j))
    ]
    vacant = [] if choosing else survey.empty
    return Roles(criteria + extras, labels, vacant, clues, choose_naming(survey, labels, period), carried, categorical)


def _enter_roles(names: Sequence[str], roles: Mapping[int, str], reading: Reading) -> None:
    reading.unused = [name for j, name in enumerate(names) if j not in roles]
    if reading.outline is not None:
        reading.outline.columns = [(name, roles.get(j, "aside")) for j, name in enumerate(names)]


def carried_positions(
    names: Sequence[str], options: TableOptions, reading: Reading, taken: Sequence[int]
) -> tuple[list[int], list[int]]:
    """The categorical and supplementary columns, and those of them that are analysed, which none of `taken` is."""
    if not (options.categorical or options.supplementary):
        return [], []
    if options.applying:
        coded, beside = model_positions(options.categorical, names), []
    else:
        beside = _positions(options.supplementary, names, Flag("supplementary"))
        coded = [
            j for j in _positions(options.categorical, names, Flag("categorical")) if j in beside or j not in taken
        ]
    reading.settled |= {"categorical": [names[j] for j in coded], "supplementary": [names[j] for j in beside]}
    analysed = [j for j in coded if j not in beside]
    return analysed + beside, analysed


def _as_declared(options: TableOptions, cells_of: Callable[..., Sequence[Any]], *which: int) -> Sequence[Any]:
    """Some cells of a column, with blanks for the words that the user calls missing and 0 for the marks of zero."""
    cells = cells_of(*which)
    if missing := declared(options.missing_values).words:
        cells = ["" if fold(text_of(cell)) in missing else cell for cell in cells]
    if options.zeros and (zeros := zero_marks(options.zeros)) and numbers_among(cells):
        cells = [0 if mark_of(cell) in zeros else cell for cell in cells]
    return cells


def numbered_repeats(header: Header, options: TableOptions, reading: Reading) -> Header:
    """The header with a number after each name that several columns share, unless all of them are excluded."""
    names = list(header.names)
    if len(set(names)) == len(names) or header.bare:
        return header
    times = Counter(names)
    excluded = named([entry for entry in options.exclude if "*" not in entry and ":" not in entry], list(times))
    repeated = [name for name in times if times[name] > 1 and name not in excluded]
    seen: Counter[str] = Counter()
    for j, name in enumerate(header.names):
        if name in repeated:
            seen[name] += 1
            names[j] = f"{name} {seen[name]}"
    if repeated:
        text = say("Several columns are called {names}, so they were numbered from the left.", names=quoted(repeated))
        reading.findings.append(note("numbered-columns", text))
    return header._replace(names=names)


def _not_measurements(names: list[str]) -> Words:
    return count("column {names} (text or codes)", "columns {names} (text or codes)", len(names), names=quoted(names))


def _empty(names: list[str]) -> Words:
    return count("column {names} (empty)", "columns {names} (empty)", len(names), names=quoted(names))


def _results(names: list[str]) -> Words:
    return count(
        "column {names} (worked out from others)",
        "columns {names} (worked out from others)",
        len(names),
        names=quoted(names),
    )


def _unwanted(names: list[str]) -> Words:
    return count("column {names} (not chosen)", "columns {names} (not chosen)", len(names), names=quoted(names))


def _positions(
    typed: Sequence[str], names: Sequence[str], option: Words, several: bool = False, spans: bool = True
) -> list[int]:
    if not typed:
        return []
    wanted = {name: order for order, name in enumerate(resolve(typed, names, option, spans))}
    found = sorted((j for j, name in enumerate(names) if name in wanted), key=lambda j: wanted[names[j]])
    if not several:
        check_distinct([names[j] for j in found])
    return found


def model_positions(needed: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where the columns that a fitted model needs are. Letter case and accents are forgiven."""
    exact = {name: j for j, name in enumerate(names)}
    folded = {} if exact.keys() >= set(needed) else {fold(name): j for name, j in exact.items() if name not in needed}
    found = [exact.get(name, folded.get(fold(name), -1)) for name in needed]
    if absent := [name for name, j in zip(needed, found, strict=True) if j < 0]:
        text = count(
            "The model needs the column {absent}, which the table lacks. It has {names}.",
            "The model needs the columns {absent}, which the table lacks. It has {names}.",
            len(absent),
            absent=quoted(absent),
            names=quoted(names, 20),
        )
        raise DataError("missing-columns", text)
    used = {names[j] for j in found}
    check_distinct([name for name in names if name in used])
    return found


def check_distinct(names: Sequence[str]) -> None:
    """Refuse columns that share a name."""
    if len(set(names)) < len(names):
        repeated = [name for name, times in Counter(names).items() if times > 1]
        text = say(
            "Duplicate column names: {names}. Their results could not be told apart, so give each its own name.",
            names=quoted(repeated),
        )
        raise DataError("duplicate-names", text)
