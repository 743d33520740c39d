"""Say which rows were left out and why, and ask about those that nothing settles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from loadstone.errors import DataError
from loadstone.findings import Finding, note, warning
from loadstone.locale import Words, count, joined, listed, quoted, say
from loadstone.tables.detect.summaries import Suspect
from loadstone.tables.names import abridged
from loadstone.tables.reading.faults import MOST_CELLS
from loadstone.tables.source import Place, Reading

SHOWN = 50
"""So many rows of each kind are remembered by name."""
FEWEST_REPEATED = 5
"""A summary's name in so many rows may mark the whole of each alternative."""
MOST_ASKED = 60
"""A question lists at most so many rows."""


class FoundCode(NamedTuple):
    """A number that may stand for a missing cell, with the first places where it is."""

    column: str
    code: float
    places: Sequence[Place]


def _reason(row: Suspect) -> tuple[str, Words]:
    """What speaks against a row, and a key that is the same for the same reason."""
    reasons = {
        "weights": say("named like weights, but they add up to neither 1 nor 100"),
        "summary": say("named like a total, an average or another summary, but the numbers do not confirm that"),
        "late": say("a summary of the other rows, which showed only after it was read"),
        "apart": say("numbers of another kind than the rest, such as years or directions"),
        "subtotal": say("the sum of other rows, or nearly so"),
        "worked": say("the extremes or another statistic of the other rows"),
        "unlike": say("written unlike the other names, with numbers that could be their average"),
        "average": say("numbers that seem to be an average of the other rows, as a province's are of its districts"),
        "group": say("named like a group of countries"),
        "country": say("a country among what may be its regions"),
        "area": say("named or coded like a larger area than the other rows"),
        "twice": say("a country that has another row, within other borders"),
        "nameless": say("no name, while the other rows have one"),
        "uncoded": say("no code or label in a column where every other row has its own"),
        "large": say("no known country, and larger than nearly all of them"),
        "straggler": say("placed after the totals and larger areas that end the table"),
        "stateless": say("no country, while the other rows have one"),
        "dwarfs": say("larger than all the other rows together"),
    }
    key = row.doubt or ("weights" if row.statistic == "weights" else "summary")
    return key, reasons[key]


def _ways_by_where(rows: Sequence[Suspect], names: int) -> Iterator[Words]:
    """Where the rows in doubt are a whole class, choosing by a column may serve better than naming them."""
    for name, times in Counter(row.name for row in rows if row.statistic).most_common(1):
        if times >= FEWEST_REPEATED:
            yield say(
                'To analyse only the rows called "{name}", give their column and that value in {--where}.', name=name
            )
    if any(row.doubt == "stateless" for row in rows):
        yield say('To keep the rows that have a country, give its column and a star, as in {--where} "Country=*".')
    if names > MOST_ASKED:
        yield say(
            "Only the first {n} are named here. {--where} can choose the rows of one level by their codes.",
            n=MOST_ASKED,
        )


def ask_about_rows(rows: Sequence[Suspect]) -> DataError:
    """The one question on all the rows that may be no alternatives."""
    first: dict[str, Suspect] = {}
    for row in rows:
        first.setdefault(row.name, row)
    names = list(first)[:MOST_ASKED]
    groups: dict[str, tuple[Words, list[Words]]] = {}
    for name in names:
        key, reason = _reason(first[name])
        shown = say('"{name}" ({place})', name=name, place=first[name].place.words)
        groups.setdefault(key, (reason, []))[1].append(shown)
    parts = [
        count("One row may be no alternative.", "{n:,} rows may be no alternatives.", len(rows)),
        *(say("{rows}: {reason}.", rows=shown, reason=reason) for reason, shown in groups.values()),
        *_ways_by_where(rows, len(first)),
        count(
            'Leave it out with {--drop-row} "{names}", or keep it with {--keep-row} "{names}".',
            'Leave them out with {--drop-row} "{names}", or name those to keep in {--keep-row}.',
            len(rows),
            names=",".join(names),
        ),
    ]
    cells = [row.place.cell for row in rows[:MOST_CELLS] if row.place.cell]
    return DataError("summary-row", joined(parts), "keep_row", names, cells)


def ask_about_codes(found: Sequence[FoundCode]) -> DataError:
    """The one question on all the numbers that may stand for missing cells."""
    codes = [f"{code:.10g}" for code in sorted({entry.code for entry in found})]
    text = count(
        "{codes} lies far outside the other values of {columns}, first at {place}, so it may stand for a missing "
        "cell. If it does, say so with {--missing-values:{all}}. If it is a real value, give {--missing-values:none}.",
        "{codes} lie far outside the other values of {columns}, first at {place}, so they may stand for missing "
        "cells. If they do, say so with {--missing-values:{all}}. If they are real values, give "
        "{--missing-values:none}.",
        len(codes),
        codes=codes,
        columns=quoted(dict.fromkeys(entry.column for entry in found)),
        place=found[0].places[0].words,
        all=",".join(codes),
    )
    cells = [place.cell for entry in found for place in entry.places if place.cell]
    return DataError("missing-code", text, "missing_values", (",".join(codes), "none"), cells[:MOST_CELLS])


def ask_about_signs(names: Sequence[str], columns: Sequence[str]) -> DataError:
    """The question on negative numbers that may be estimates in brackets."""
    typed = (
        abridged(names, columns) if len(names) <= FEWEST_REPEATED else "*"
    )  # the other columns have no signs to lose
    text = say(
        "There are negative numbers in {columns}. In several of these they mirror the positive ones, with nothing "
        "between. Some publishers put brackets round an estimate from few cases, which reads as a minus. If no number "
        'is really negative, give {--unsigned} "{all}". Otherwise list only the columns with brackets, or give '
        "{--unsigned:none}.",
        columns=quoted(names, 3),
        all=typed,
    )
    return DataError("bracketed-estimates", text, "unsigned", (typed, "none"))


def all_dropped() -> DataError:
    """The error for names in `drop_row` that leave nothing."""
    text = say(
        "{--drop-row} leaves out every row, since it takes a name in any label. Choose rows by one column with "
        "{--where}."
    )
    return DataError("no-rows", text, "where")


def kept_summary(row: Suspect) -> Finding:
    """The warning for a row near the end whose name may mean a summary."""
    text = say(
        'Row "{name}" is analysed like any other. If it is a summary, leave it out with {--drop-row}.', name=row.name
    )
    return warning("summary-row-kept", text)


def namesakes(name: str, places: Sequence[Place], times: int) -> Finding:
    """The warning for a name in `drop_row` that several rows have."""
    text = say(
        '{n:,} rows are called "{name}" ({places}), and {--drop-row} left out all of them.',
        n=times,
        name=name,
        places=listed((place.words for place in places), 4, times),
    )
    return warning("rows-of-one-name", text)


def write_account(
    aside: Mapping[str, Sequence[tuple[str, Place]]], counts: Mapping[str, int], reading: Reading
) -> None:
    """Tell a reading of the rows that were set aside: the first of each kind, and how many there were."""

    def places(kind: str) -> list[Words]:
        return listed((place.words for _, place in aside[kind]), 4, counts[kind])

    def names(kind: str) -> list[Words]:
        shown = dict.fromkeys(f'"{name}"' if name else place.words for name, place in aside[kind])
        total = counts[kind] if len(shown) == SHOWN else None
        if all(name for name, _ in aside[kind]):
            return quoted(dict.fromkeys(name for name, _ in aside[kind]), total=total)
        return listed(shown, total=total)

    left_out = reading.left_out
    if counts["summary"]:
        left_out.append(say("{rows} (a summary of the other rows)", rows=names("summary")))
    if counts["group"]:
        left_out.append(say("{rows} (groups of countries)", rows=names("group")))
        text = count(
            "{n} row stands for a group of countries, so it was left out. To analyse it, name it in {--keep-row}.",
            "{n:,} rows stand for groups of countries, so they were left out. To analyse one, name it in {--keep-row}.",
            counts["group"],
        )
        reading.findings.append(note("aggregates", text))
    if counts["weights"]:
        left_out.append(say("{rows} (weights, for {--scheme:given})", rows=names("weights")))
    if counts["dropped"]:
        left_out.append(
            count("row {names} (as asked)", "rows {names} (as asked)", counts["dropped"], names=names("dropped"))
        )
    if counts["note"]:
        left_out.append(say("{places} (notes)", places=places("note")))
    if counts["units"]:
        left_out.append(say("{places} (units or a second header)", places=places("units")))
    if counts["directions"]:
        reading.details.append(say("directions from {places}", places=places("directions")))
    if counts["empty"]:
        left_out.append(count("{n} empty row", "{n:,} empty rows", counts["empty"]))
    if counts["bare"]:
        left_out.append(say("{places} (no numbers)", places=places("bare")))
        text = count(
            "Row {names} has no numbers, so it was left out. To treat its cells as missing, name it in {--keep-row}.",
            "Rows {names} have no numbers, so they were left out. To treat their cells as missing, name them in "
            "{--keep-row}.",
            counts["bare"],
            names=names("bare"),
        )
        reading.findings.append(warning("empty-row", text))
