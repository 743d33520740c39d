"""Look at the name and the cells of each column, to tell measurements from labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from loadstone.errors import Cell, DataError
from loadstone.findings import note, warning
from loadstone.locale import count, quoted, say
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.answers import levels_of, rated
from loadstone.tables.detect.background import FEWEST_ITEMS, about_respondents, background, beside_items
from loadstone.tables.detect.background import MOST_COLUMNS as MOST_QUESTIONS
from loadstone.tables.detect.cells import (
    TEXT,
    CellKind,
    TypedNumber,
    is_month,
    numbers_among,
    scan,
    scans,
    text_of,
    texts_of,
)
from loadstone.tables.detect.keys import (
    Surroundings,
    Use,
    are_years,
    doubted_together,
    is_in_another_era,
    is_padded,
    is_plainly_measured,
    is_run,
    numbers_groups,
    use_of,
    whole_numbers,
)
from loadstone.tables.detect.missing_codes import TOP_OF_SCALE
from loadstone.tables.detect.nesting import has_nested_codes
from loadstone.tables.detect.outsiders import ask_about_columns, left_out_results, named_results, outsiders
from loadstone.tables.detect.results import Doubt
from loadstone.tables.detect.styles import Style, values_of
from loadstone.tables.detect.verdicts import SAMPLE_ROWS
from loadstone.tables.detect.vocabulary import name_kind
from loadstone.tables.names import fold, named
from loadstone.tables.source import Reading, TableOptions

Holding = Literal["numbers", "text", "nothing"]
_DAY_AND_MONTH = re.compile(r"\d{1,2}[-. ]([^\W\d]+)\.?|([^\W\d]+)[-. ]\d{1,2}")
MOST_NAMING = 6
"""Whether text tells the rows apart is judged by so many columns."""
MOST_ROUNDS, FEW_KINDS = 3, 3
FEW_NOTES = 20
"""At most one row in so many is a note below the table."""
_SPOILT_NUMBER = re.compile(
    r"#[^ ]*|[<>≤≥~≈] ?-?[\d.,]+ ?%?|-?[\d.,]+ ?(\*+|(±|\+/-) ?[\d.,]+|\([\d.,]+\))"
    r"|-?[\d.,]+ ?([†‡¹²³ᵃ-ᶻ]+|\(\w{1,3}\)|\[[^]]*\]|\([\d.,%–-]+\))"
)


class Header(NamedTuple):
    """What is known of a table's columns before their cells are looked at.

    Attributes
    ----------
    names
        A name for each column.
    typed
        The columns that the input itself declares to be numbers.
    unnamed
        The columns whose names were made up.
    coded
        The columns that the input declares to be categories or an index.
    bare
        Whether the table is an array, in which no column of numbers is taken for a label.
    whole
        Whether the sample speaks for every row, so that a typed column may prove empty.
    cell_of
        Gives the cell of a column's name in a file.
    doubted
        The columns that the input marks as categories, on evidence too weak to act on.
    titles
        The questions or labels that a survey's file has for its columns.
    """

    names: Sequence[str]
    typed: Collection[int] = ()
    unnamed: Collection[int] = ()
    coded: Collection[int] = ()
    bare: bool = False
    whole: bool = False
    cell_of: Callable[[int], Cell | None] | None = None
    doubted: Collection[int] = ()
    titles: Mapping[int, str] = {}

    def cells(self, columns: Sequence[int]) -> list[Cell]:
        """Where the names of some columns stand."""
        return list(filter(None, map(self.cell_of or (lambda j: Cell(0, j)), columns)))


class ColumnEvidence:
    """Sorts the columns that the options leave open.

    Where a column stands decides only whether it names the rows: those before the first criterion are `leading`.
    """

    def __init__(
        self,
        header: Header,
        sample: Callable[[int], Sequence[Any]],
        reading: Reading,
        numeric: set[int],
        decided: set[int],
        label: Sequence[int],
    ) -> None:
        self.header, self.sample, self.reading = header, sample, reading
        self.given_numeric, self.decided, self.label = numeric, decided, label
        self.numbers: list[int] = []
        self.leading: list[int] = []
        self.later: list[int] = []
        self.empty: list[int] = []
        self.texts: list[int] = []
        self.results: list[int] = []
        self.meant: set[int] = set()
        self.uses: dict[int, Use] = {}
        self.answers: dict[int, Style] = {}

    def run(self, options: TableOptions, head: Callable[[int], Sequence[Any]]) -> None:
        """Sort the columns. `head` gives a few cells of one at little cost."""
        names, coded = self.header.names, self.header.coded
        undecided = [j for j in range(len(names)) if j not in self.decided]
        holdings = self._holdings([j for j in undecided if j not in coded or options.levels], options, head)
        self.texts = [j for j in undecided if holdings.get(j, "text") == "text"]
        numeric = [j for j, holding in holdings.items() if holding == "numbers"]
        if not self.header.bare:
            self.uses = self._uses([j for j in numeric if not is_plainly_measured(names[j], head(j), j == 0)])
        self.uses |= dict.fromkeys(set(numeric) & vocabulary.survey_records(names), Use.KEY)
        if options.meant:
            meant = named(options.meant, names, spans=False)
            self.meant = {j for j in numeric if names[j] in meant}
            self.uses = {j: use for j, use in self.uses.items() if j not in self.meant}
        started = False
        for j in range(len(names)):
            if j in self.decided:
                started = started or j in self.given_numeric
            elif holdings.get(j) == "nothing":
                self.empty.append(j)
            elif holdings.get(j) != "numbers" or self.uses.get(j) in (Use.KEY, Use.INFERRED_KEY):
                (self.later if started else self.leading).append(j)
            elif started and j in self.header.unnamed and self._is_beside_table(j):
                self.later.append(j)
                self.uses.pop(j, None)
            else:
                self.numbers.append(j)
                started = True

    def report(self) -> None:
        """Tell the reading of the columns that were left out although they are empty or hold numbers."""
        names, findings = self.header.names, self.reading.findings
        for j in self.later:
            if j not in self.texts and j not in self.uses:
                text = say("{name} holds numbers beside the table and has no name, so it was left out.", name=names[j])
                findings.append(warning("stray-column", text))
        inferred = [j for j, use in self.uses.items() if use is Use.INFERRED_KEY]
        if ranks := [names[j] for j in inferred if vocabulary.names_rank(names[j])]:
            findings.append(left_out_results(dict.fromkeys(ranks, "rank")))
        for j in (j for j in inferred if names[j] not in ranks):
            text = say(
                '"{name}" looks like a numbering or a year, so it is not analysed. If it is a criterion, list it in '
                "{--criteria}.",
                name=names[j],
            )
            findings.append((note if vocabulary.name_kind(names[j]) == "year" else warning)("numbers-as-label", text))
        if empty := [names[j] for j in self.empty if j not in self.header.unnamed]:
            text = count(
                "Column {names} has no values, so it was left out.",
                "Columns {names} have no values, so they were left out.",
                len(empty),
                names=quoted(empty),
            )
            findings.append(warning("empty-column", text))

    def refuse_doubts(self, head: Callable[[int, int], Sequence[Any]]) -> None:
        """Ask about the columns that nothing settles, set aside plain results, and warn of lesser doubts.

        `head` gives the first so many cells of one.
        """
        names, unnamed = self.header.names, self.header.unnamed
        nameless = [names[j] for j in self.numbers if j in unnamed] if unnamed else []
        if nameless and len(unnamed) < len(names):
            text = count(
                "The header has no name for {names}, which holds numbers. Give it a name, leave it out with "
                "{--exclude}, or make it the label with {--label}.",
                "The header has no names for {names}, which hold numbers. Give each a name of its own, also where one "
                "name spans several columns, leave them out with {--exclude}, or make them labels with {--label}.",
                len(nameless),
                names=quoted(nameless),
            )
            raise DataError("unnamed-column", text, option="exclude", choices=nameless)
        if not self.header.bare:
            self._refuse_outsiders(head)

    def _numbered(self, head: Callable[[int, int], Sequence[Any]], j: int, rows: int) -> Sequence[Any]:
        """The first cells of a column, with answers in words as their numbers."""
        return values_of(head(j, rows)[:rows], self.answers[j])[0].tolist() if j in self.answers else head(j, rows)

    def _refuse_outsiders(self, head: Callable[[int, int], Sequence[Any]]) -> None:
        """Ask once about every column of numbers that may be no criterion, also one that shows only without others."""
        names = self.header.names
        keys = {j: names[j] for j in (*self.leading, *self.later, *self.label)}
        doubted = {j for j, use in self.uses.items() if use is Use.DOUBTFUL}.union(self.header.doubted) - self.meant
        doubts = {j: Doubt("key") for j in self.numbers if j in doubted}
        personal = about_respondents(self.header.titles, [j for j in self.numbers if j not in self.meant], head)
        doubts |= dict.fromkeys(personal, Doubt("background"))
        ranks = {j for j in doubts if vocabulary.names_rank(names[j])}  # which may show a score to be one
        numbered = partial(self._numbered, head)
        for _ in range(MOST_ROUNDS):
            rest = {j: names[j] for j in self.numbers if j not in doubts or j in ranks}
            ranks = set()
            found, beside = outsiders(rest, keys, numbered), background(rest, keys, names, numbered)
            unlike = [j for j in beside.columns if not self.answers.get(j, Style()).levels]
            if beside.doubted or not all(own.sure for own in (doubts | found).values()):
                ticks = (j for j in beside.ticks if j not in self.answers)
                found = dict.fromkeys((*unlike, *ticks), Doubt("background")) | found
            if not (found := {j: own for j, own in found.items() if j not in self.meant}):
                break
            doubts |= found
        reasons = {names[j]: doubts[j].reason for j in sorted(doubts)}
        if doubts and (len(self.numbers) - len(doubts) < 2 or not all(own.sure for own in doubts.values())):
            raise ask_about_columns(reasons, names, self.header.cells(sorted(doubts)))
        if doubts:
            self.results = sorted(doubts)
            self.reading.findings.append(left_out_results(reasons))
        self.reading.findings += named_results(list(rest.values()))
        if unlike:
            self.reading.findings.append(beside_items([names[j] for j in unlike]))

    def is_worded(self, j: int) -> bool:
        """Whether a column has a name of its own over text."""
        name = self.header.names[j]
        own = j not in self.header.unnamed and j not in self.uses and not vocabulary.name_kind(name)
        return own and TEXT in map(scan, self.sample(j))

    def is_graded(self, j: int) -> bool:
        """Whether a column of text reads like a criterion: "high" and "low", "1/3", "2:45", or some numbers."""
        texts = [fold(text) for text in map(text_of, self.sample(j)[:30]) if text]
        graded = (text in vocabulary.RATINGS or re.fullmatch(r"[\d.,]+([/:]\d+|\W)?", text) for text in texts)
        return 2 * sum(map(bool, graded)) > len(texts) and not all(text.count(".") == 2 for text in texts)

    def holds_names(self, j: int) -> bool:
        """Whether a column has a different text for most rows."""
        texts = set(texts_of(self.sample(j))) if j not in self.header.typed else ()
        return 2 * len(texts) > len(self.sample(j)) and self.is_mostly_text(j)

    def holds_nested_codes(self, j: int) -> bool:
        """Whether a column has codes of areas, some of which lie within others."""
        return has_nested_codes(texts_of(self.sample(j)[:SAMPLE_ROWS]))

    def lacks_an_end(self, j: int) -> bool:
        """Whether a column of codes has none for its first or its last row."""
        cells = self.sample(j)
        return j in self.uses and not (text_of(cells[0]) and text_of(cells[-1]))

    def is_mostly_text(self, j: int) -> bool:
        """Whether a column has text in most rows."""
        return 2 * scans(self.sample(j)).count(TEXT) > len(self.sample(j))

    def distinct(self, columns: list[int]) -> bool:
        """Whether some columns together tell the rows apart, less a few at the end in which they are all empty."""
        rows = list(zip(*(texts_of(self.sample(j)) for j in columns), strict=True))
        most = len(rows) - len(rows) // FEW_NOTES
        while len(rows) > most and not any(rows[-1]):
            rows.pop()
        return bool(rows) and len(set(rows)) == len(rows)

    def _holdings(
        self, columns: Sequence[int], options: TableOptions, head: Callable[[int], Sequence[Any]]
    ) -> dict[int, Holding]:
        typed, unnamed = self.header.typed, self.header.unnamed
        gapped = {j for j in columns if j in typed and self.header.whole and not any(map(_is_filled, head(j)))}
        written = {j: self.sample(j) for j in columns if j not in typed or j in unnamed or j in gapped}
        kinds = {j: scans(cells) for j, cells in written.items()}
        worded = {j: written[j] for j in kinds if TEXT in kinds[j]}
        answers = self.answers = dict.fromkeys(rated(worded), Style(numbered=True))
        answers |= {j: Style(levels=own) for j, cells in written.items() if (own := levels_of(cells, options.levels))}
        has_names = bool(self.label or self.header.coded) or any(
            TypedNumber not in map(type, kinds[j]) for j in worded if j not in answers
        )
        found: dict[int, Holding] = dict.fromkeys(columns, "numbers")
        found |= {j: self._holding(j, kinds[j], has_names) for j in written if j not in answers}
        return found | {j: "text" for j in columns if j in self.header.coded and j not in answers}

    def _holding(self, j: int, kinds: Sequence[TypedNumber | CellKind], has_names: bool) -> Holding:
        """What a column holds. With `has_names`, the rows are named by another, so a doubt counts for numbers."""
        texts = kinds.count(TEXT)
        if texts == len(kinds) > 0 and not (has_names and any(map(_is_spoilt_number, self.sample(j)[:50]))):
            return "text"
        numbers = [kind for kind in kinds if isinstance(kind, TypedNumber)]
        if not texts and not numbers:
            return "nothing"
        if fold(self.header.names[j]) in vocabulary.REMARKS and 2 * (len(numbers) + texts) < len(kinds):
            return "text"  # the numbers of footnotes. A French "note" is a mark, which most rows have
        units = Counter(number.unit for number in numbers)
        # "5A" and "1st" are names, unless a column beside the names has one such ending throughout.
        named = sum(
            times
            for unit, times in units.items()
            if unit not in ("", "%", *vocabulary.CURRENCIES) and not (vocabulary.is_unit(unit) and len(unit) > 1)
        )
        if has_names and 2 * sum(number.either % 1 > 0 for number in numbers) > len(numbers):
            named = 0  # fractions are no names, whatever follows them
        few = texts > 0 and len(set(numbers)) <= FEW_KINDS  # "2D", "3D" and "No preference"
        if named and (len(units) > 1 or ((few or not has_names) and not vocabulary.is_unit(*units))):
            texts, numbers = texts + named, numbers[named:]
        if not texts:
            return "numbers"
        name = self.header.names[j]
        kind = vocabulary.name_kind(name)
        if kind == "id" or vocabulary.says_code(name) or vocabulary.only_names(name):
            return "text"
        if sum(map(is_padded, self.sample(j))) > texts and not any(number.either % 1 for number in numbers):
            return "text"
        if kind == "year" and are_years([int(number.either) for number in numbers if abs(number.either) < 1e9]):
            return "text"
        if len(numbers) >= texts:
            return "text" if kind in ("key", "entity") and not has_names else "numbers"
        if kind or not has_names:
            return "text"
        cells = zip(self.sample(j), kinds, strict=True)
        spoilt = sum(_is_spoilt_number(cell) for cell, kind in cells if kind is TEXT)
        return "numbers" if 3 * len(numbers) >= texts or 2 * (len(numbers) + spoilt) > texts else "text"

    def _uses(self, columns: Sequence[int]) -> dict[int, Use]:
        """What each of some columns of numbers is."""
        names, unnamed = self.header.names, self.header.unnamed
        if not columns:
            return {}
        wholes = {j: whole_numbers(names[j], self.sample(j)) for j in (*columns, *self.label, *self.texts[:1])}
        years = [j for j, values in wholes.items() if are_years(values) and (j not in columns or name_kind(names[j]))]
        timeline = [j for j in sorted(years) if is_run(wholes[j])][:1]
        texts = [j for j in self.texts if j not in unnamed or self.is_mostly_text(j)][:MOST_NAMING]
        first_named = next((j for j in range(len(names)) if j not in unnamed), 0)
        named = bool(self.label) or self.distinct(texts)
        first = next((j for j in range(len(names)) if j not in unnamed or any(map(text_of, self.sample(j)))), 0)
        strays = unnamed if len(unnamed) < len(names) else ()
        found = {}
        for j in columns:
            values = wholes[j]
            around = Surroundings(
                named=named,
                completes=bool(values and texts) and not named and self.distinct([*texts, j]),
                before_names=j == first and j + 1 in texts and len(names) > j + 2 and self.holds_names(j + 1),
                dated=any(k != j for k in years),
                trend=timeline not in ([], [j]) and is_run(values),
            )
            index = j in strays and j < first_named
            if (index and values and len(set(values)) == len(values)) or (j in strays and are_years(values)):
                found[j] = Use.KEY
            elif len(unnamed) < len(names) or j == first:
                found[j] = use_of(names[j], self.sample(j), values, around)
        counts = [wholes[j] for j, use in found.items() if use in (Use.KEY, Use.INFERRED_KEY)]
        for j in (j for j in found if found[j] is Use.CRITERION and not named):
            if any(numbers_groups(wholes[j], within) for within in counts):
                found[j] = Use.INFERRED_KEY
        calendars = [wholes[j] for j, values in wholes.items() if are_years(values)]
        for j in (j for j in found if found[j] is Use.CRITERION and vocabulary.mentions_year(names[j])):
            if any(is_in_another_era(wholes[j], calendar) for calendar in calendars):
                found[j] = Use.INFERRED_KEY
        items = [
            j for j in found if found[j] is Use.KEY and name_kind(names[j]) == "entity" and self._is_item(j, wholes[j])
        ]
        return found | doubted_together(names, wholes, found) | dict.fromkeys(items, Use.DOUBTFUL)

    def _is_item(self, j: int, values: Sequence[int]) -> bool:
        """Whether a column's numbers are those of many others, as the ratings of "Country" are among kinds of music."""
        scale = set(values)
        if len(scale) > TOP_OF_SCALE or list(values) == sorted(values) or len(self.header.names) > MOST_QUESTIONS:
            return False
        others = (k for k in range(len(self.header.names)) if k != j)
        return sum(set(numbers_among(self.sample(k))) == scale for k in others) >= FEWEST_ITEMS

    def _is_beside_table(self, j: int) -> bool:
        """Whether a column without a name is parted from the table by an empty one."""
        return len(self.header.unnamed) < len(self.header.names) and any(self.numbers[-1:] < [k] for k in self.empty)


def _is_filled(cell: Any) -> bool:
    return cell == cell if isinstance(cell, float) else isinstance(scan(cell), TypedNumber)


def _is_spoilt_number(cell: Any) -> bool:
    """Whether a text was a number once: one that a spreadsheet made a date or an error, or one with a remark."""
    text = text_of(cell)
    date = _DAY_AND_MONTH.fullmatch(text)
    return is_month(date[1] or date[2]) if date else _SPOILT_NUMBER.fullmatch(text) is not None
