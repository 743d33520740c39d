"""A long table becomes a wide one, with a column for each criterion and a row for each alternative and period."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from loadstone.errors import DataError, OptionError
from loadstone.locale import Flag, count, joined, listed, quoted, say
from loadstone.numerics.arrays import Ints
from loadstone.tables.detect import long
from loadstone.tables.detect.cells import BLANK, MISSING, TypedNumber, mark_of, scan
from loadstone.tables.detect.factors import Factor, combined, distinct, filled_down, year_columns
from loadstone.tables.detect.header import Layout
from loadstone.tables.detect.missing_codes import zero_marks
from loadstone.tables.detect.nesting import has_nested_codes, upper_levels
from loadstone.tables.grid import CellGrid, cell_at, check_width
from loadstone.tables.names import fold, named, resolve
from loadstone.tables.reading.choosing import MOST_CHOICES, column_for, values_meant
from loadstone.tables.reading.plan import no_rows
from loadstone.tables.source import Place, Reading, TableOptions

YEAR = "Year"
"""The column that years in the header become."""
MOST_FREQUENCIES = 4
MOST_HELD = 20_000_000
"""The most cells that are held to be chosen from, stacked or reshaped."""


def too_many_cells() -> DataError:
    """The error for a table beyond `MOST_HELD`."""
    text = say(
        "Reshaping, stacking or cutting this table would hold more than {most:,} cells in memory, which is the limit. "
        "Choose fewer rows with {--where}.",
        most=MOST_HELD,
    )
    return DataError("too-large", text, "where")


def not_on_cluster() -> DataError:
    """The error for options that would gather a cluster's rows."""
    text = say(
        "{--where}, {--names-from}, {--range} and {--transpose} work on one machine. Leave out {--scheduler}, or "
        "filter and reshape the table with Dask first."
    )
    return DataError("needs-rows", text)


def is_reshaped(options: TableOptions) -> bool:
    """Whether the options choose rows, or make a long table wide."""
    return bool(options.where or options.names_from or options.values_from)


def split_years(names: Sequence[str], options: TableOptions) -> tuple[TableOptions, list[str]]:
    """The options without the conditions on the column that the header's years will become, and those years."""
    if not options.names_from or named([YEAR], names) or not year_columns(names):
        return options, []
    years = [value for column, values in options.where if fold(column) == fold(YEAR) for value in values]
    return options._replace(where=tuple(pair for pair in options.where if fold(pair[0]) != fold(YEAR))), years


class LongTable:
    """The rows of a long table that name a criterion.

    Attributes
    ----------
    rows
        Their positions in the grid.
    values
        The columns that hold the values, and the period of each if they are years.
    factors
        Every other column but that of the criteria.
    """

    def __init__(
        self, grid: CellGrid, layout: Layout, options: TableOptions, years: Sequence[str], reading: Reading
    ) -> None:
        if not options.names_from:
            text = say("{--values-from} needs {--names-from}, the column that names the criteria.")
            raise OptionError("conflicting-options", text, "names_from", layout.names[:MOST_CHOICES])
        self.grid, self.names, self.options, self.reading = grid, long.every_name(grid, layout), options, reading
        self.rows: Sequence[int] = range(layout.body, len(grid.rows))
        self.named_by = column_for(options.names_from, self.names, "names_from")
        self.values = self._value_columns(layout.numeric, years)
        self.rows = self._observations()
        self.criteria = self._factor(self.named_by)
        skipped = {self.named_by, *self.values, *year_columns(self.names)}
        self.factors = {j: self._factor(j) for j in range(len(self.names)) if j not in skipped}

    def cells(self, j: int) -> list[Any]:
        return [row[j] if j < len(row) else "" for row in map(self.grid.rows.__getitem__, self.rows)]

    def _factor(self, j: int) -> Factor:
        cells = self.cells(j)
        return Factor.of(filled_down(cells) if j < min(self.values) else cells)

    def _value_columns(self, numeric: Sequence[int], wanted: Sequence[str]) -> dict[int, str]:
        names, typed = self.names, self.options.values_from
        years = {} if named([YEAR], names) else year_columns(names)
        if typed:
            j = next((j for j in years if years[j] == typed), None)
            j = column_for(typed, names, "values_from") if j is None else j
            if j == self.named_by:
                raise OptionError("conflicting-options", say("{--names-from} and {--values-from} name one column."))
            return {j: ""}
        if years:
            meant = values_meant(YEAR, wanted, list(years.values())) if wanted else years.values()
            return {j: year for j, year in years.items() if year in meant}
        found = long.measures(names, [j for j in numeric if j != self.named_by], self.cells)
        found = [j for j, name in enumerate(names) if long.names_values(name) and j in found] or found
        if len(found) != 1:
            choices = [names[j] for j in found] or [name for name in names if name != names[self.named_by]]
            text = say("Name the column that holds the values with {--values-from}: {names}.", names=quoted(choices))
            raise DataError("which-values", text, "values_from", choices[:MOST_CHOICES])
        self.reading.settled["values_from"] = names[found[0]]
        return {found[0]: ""}

    def _has_number(self, i: int) -> bool:
        return any(isinstance(scan(cell_at(self.grid.rows[i], j)), TypedNumber) for j in self.values)

    def _observations(self) -> list[int]:
        """The rows less the empty ones and the notes below them."""
        names, rows = self._factor(self.named_by), np.asarray(self.rows)
        last = next((k for k in reversed(range(len(rows))) if self._has_number(rows[k])), None)
        if last is None:
            raise no_rows()
        nameless = names.codes == (names.texts.index("") if "" in names.texts else -1)
        for i in filter(self._has_number, rows[nameless].tolist()):
            place = self.grid.place(i, self.named_by)
            text = say(
                'Column "{column}", {place}: a value has no criterion. Fill in its name, or leave the row out with '
                "{--where} or {--range}.",
                column=self.names[self.named_by],
                place=place.words,
            )
            raise DataError("bad-cell", text, cells=[place.cell] if place.cell else [])
        below = np.arange(len(rows)) > last
        unnamed = np.array(self.cells(self.named_by), dtype=object) == ""
        alone = [len(row) - row.count("") == 1 for row in map(self.grid.rows.__getitem__, rows[below].tolist())]
        unnamed[below] |= np.array(alone, dtype=bool) & (len(self.values) > 1)
        aside = nameless | np.logical_or.accumulate((nameless | unnamed) & below)
        if notes := [i for i in rows[aside].tolist() if any(self.grid.rows[i])]:
            places = listed((self.grid.place(i).words for i in notes[:4]), 4, len(notes))
            self.reading.left_out.append(say("{places} (notes)", places=places))
        kept: list[int] = rows[~aside].tolist()
        return kept

    def keys(self) -> list[int]:
        """The columns that name a row of the wide table: those given, or else the alternative and perhaps the year."""
        options, names = self.options, self.names
        others = [names[j] for j in self.factors] + [YEAR]
        given = resolve(options.label, others, Flag("label")) + sorted(named([options.period or ""], others))
        keys = [j for name in dict.fromkeys(given) for j in self.factors if names[j] == name]
        if options.label:
            return keys
        excluded = named(options.exclude, names)
        free = {j: factor for j, factor in self.factors.items() if names[j] not in excluded and j not in keys}
        usual = [j for j in free if names[j] in options.usual_labels]
        entity = long.entity_column(free, self.criteria, names)
        keys = (usual or ([] if entity is None else [entity])) + keys
        times = [j for j, factor in free.items() if len(factor.texts) > 1 and factor.holds_periods and j not in keys]
        if times and self._cells_made(keys) < self._cells_made([*keys, times[0]]):
            keys.insert(len(keys) - bool(options.period), times[0])
        return self._area_codes(free, entity) + keys if entity is not None and not usual else keys

    def _area_codes(self, free: Mapping[int, Factor], entity: int) -> list[int]:
        """The column with the alternatives' codes, if only these show that some are larger areas than others."""
        own = (j for j, factor in free.items() if j != entity and np.array_equal(factor.codes, free[entity].codes))
        return [j for j in own if has_nested_codes(free[j].texts) or upper_levels(free[j].texts, summed=False)][:1]

    def refuse_mixed_periods(self, keys: Sequence[int]) -> None:
        """Ask for one frequency if years would stand among their own quarters or months."""
        for key in (j for j in keys if self.factors[j].holds_periods):
            periods = self.factors[key]
            for j, factor in self.factors.items() if periods.mixes_frequencies else ():
                if j not in keys and len(factor.texts) <= MOST_FREQUENCIES and factor.follows(periods.codes):
                    text = say(
                        'Years stand among their own quarters or months. Column "{column}" tells them apart: {values}. '
                        'Choose one, as in {--where} "{column}={value}".',
                        column=self.names[j],
                        values=quoted(factor.texts),
                        value=factor.texts[0],
                    )
                    raise DataError("mixed-periods", text, "where", [f"{self.names[j]}={own}" for own in factor.texts])
            if periods.mixes_frequencies:
                years = sorted(filter(str.isdecimal, periods.texts))
                choice = f"{self.names[key]}={years[0]}:{years[-1]}"
                text = say(
                    'Years stand among their own quarters or months. Keep the years with {--where} "{years}".',
                    years=choice,
                )
                raise DataError("mixed-periods", text, "where", [choice])

    def _cells_made(self, keys: Sequence[int]) -> int:
        return distinct(self.criteria.codes, *(self.factors[j].codes for j in keys))

    def sources(self, keys: Sequence[int], key: Ints, cells: Sequence[Any]) -> Ints:
        """For each key and criterion, which of `cells` is its value, or −1."""
        width = len(self.criteria.texts)
        filled = np.flatnonzero([scan(cell) not in (BLANK, MISSING) for cell in cells])
        targets = key[filled] * width + self.criteria.codes[filled]
        found = np.full((int(key.max()) + 1) * width, -1)
        found[targets] = filled
        if len(clashes := np.flatnonzero(found[targets] != filled)):
            raise self._two_values(keys, int(filled[clashes[0]]), int(found[targets[clashes[0]]]))
        return found.reshape(-1, width)

    def _two_values(self, keys: Sequence[int], first: int, second: int) -> DataError:
        places = [self.grid.place(self.rows[k]) for k in (first, second)]
        cells = [place.cell for place in places if place.cell]
        labels = [self.factors[j].texts[self.factors[j].codes[first]] for j in keys]
        found = say(
            'There are two values of "{criterion}" for "{row}", at {places}.',
            criterion=self.criteria.texts[self.criteria.codes[first]],
            row=" ".join(labels),
            places=[place.words for place in places],
        )
        differing = [j for j, factor in self.factors.items() if factor.codes[first] != factor.codes[second]]
        if not differing:
            advice = say("No column tells them apart. Delete one of the rows.")
            return DataError("two-values", joined([found, advice]), cells=cells)
        repeating = [j for j in differing if 2 * len(self.factors[j].texts) <= len(self.rows)] or differing
        j = max(
            repeating,
            key=lambda j: (self._cells_made([*keys, j]), -len(self.factors[j].texts), self.factors[j].wordiness),
        )
        name, texts = self.names[j], self.factors[j].texts
        advice = say(
            'Column "{column}" tells them apart: {values}. Choose one, as in {--where} "{column}={value}", or give '
            'each its own row with {--label} "{labels}".',
            column=name,
            values=quoted(texts, 5),
            value=texts[0],
            labels=",".join(self.names[k] for k in (*keys, j)),
        )
        choices = [f"{name}={text}" for text in texts[:MOST_CHOICES]]
        return DataError("two-values", joined([found, advice]), "where", choices, cells)

    def carried(self, keys: Sequence[int], key: Ints) -> list[int]:
        """The other columns that have one value for each key and that an option names, such as a row weight."""
        options = self.options
        asked = named((*options.beside, *options.criteria), self.names)
        wanted = [j for j in self.factors if j not in keys and self.names[j] in asked]
        return [j for j in wanted if distinct(key, self.factors[j].codes) == key.max() + 1]


def widen(
    grid: CellGrid, layout: Layout, options: TableOptions, years: Sequence[str], reading: Reading
) -> tuple[CellGrid, Layout, TableOptions]:
    """The wide table, its layout, and the options to read it with. Each cell keeps its place in the long one."""
    table = LongTable(grid, layout, options, years, reading)
    names, rows, keys = table.names, table.rows, table.keys()
    table.refuse_mixed_periods(keys)
    key = combined([table.factors[j].codes for j in keys], len(rows))
    check_width(len(table.criteria.texts))
    if (int(key.max()) + 1) * len(table.criteria.texts) * len(table.values) > MOST_HELD:
        raise too_many_cells()
    firsts, carried = np.unique(key, return_index=True)[1].tolist(), table.carried(keys, key)
    cells = {j: table.cells(j) for j in table.values}
    if zeros := zero_marks(options.zeros):
        cells = {j: [0 if mark_of(cell) in zeros else cell for cell in own] for j, own in cells.items()}
    reading.dashed = any("-" in map(mark_of, set(own)) for own in cells.values())
    sources = {j: table.sources(keys, key, cells[j]) for j in table.values}
    dated = len(table.values) > 1 or bool(any(table.values.values()) and named((options.period or "",), [YEAR]))
    pairs = [(k, j) for k in range(len(firsts)) for j in table.values]
    made = [(k, j) for k, j in pairs if sources[j][k].max() >= 0]

    labels = [names[j] for j in keys] + ([YEAR] if dated else [])
    header = [*labels, *table.criteria.texts, *(names[j] for j in carried)]
    wide: list[list[Any]] = [header]
    for k, j in made:
        first = grid.rows[rows[firsts[k]]]
        row: list[Any] = [table.factors[c].texts[table.factors[c].codes[firsts[k]]] for c in keys]
        row += [table.values[j]] if dated else []
        row += [cells[j][at] if at >= 0 else "" for at in sources[j][k].tolist()]
        wide.append(row + [cell_at(first, column) for column in carried])
    places, lines = grid.places(), np.full((len(firsts), len(table.criteria.texts)), -1)
    lines[key, table.criteria.codes] = np.arange(len(rows))

    def saved(i: int, column: int | None) -> Place:
        if i == 0:
            return places.place(max(layout.body - 1, 0))
        k, j = made[i - 1]
        inside = column is not None and 0 <= column - len(labels) < len(table.criteria.texts)
        if not inside or column is None:
            return places.place(rows[firsts[k]])
        at = int(sources[j][k, column - len(labels)])
        at = at if at >= 0 else int(lines[k, column - len(labels)])  # a gap may still have a cell of its own
        return places.place(rows[at], j) if at >= 0 else Place(say("no row in the file"))

    _report(table, [*keys, *carried], len(pairs) - len(made))
    period = options.period
    if dated and not period:
        period = reading.settled["period"] = YEAR
    excluded = resolve(options.exclude, [*header, *names], Flag("exclude"))
    options = options._replace(
        label=tuple(labels), exclude=tuple(name for name in excluded if name in header), period=period
    )
    shape = Layout(header, 1, {0: "header"}, list(range(len(labels), len(header))))
    return replace(grid, rows=wide, turned=None, headed=False, coded=(), saved=saved), shape, options


def _report(table: LongTable, used: Sequence[int], empty: int) -> None:
    reading, names = table.reading, table.names
    years = any(table.values.values())
    reading.details.append(
        say('criteria from "{names}", years from the header', names=names[table.named_by])
        if years
        else say('criteria from "{names}", values from "{values}"', names=names[table.named_by],
                 values=names[next(iter(table.values))])
    )  # fmt: skip
    taken = {table.named_by, *table.values, *used}
    if unused := [
        name for j, name in enumerate(names) if j not in taken and (j not in table.factors or table.factors[j].filled)
    ]:
        words = count("column {names} (not needed)", "columns {names} (not needed)", len(unused), names=quoted(unused))
        reading.left_out.append(words)
    if empty:
        reading.left_out.append(count("{n} row without any value", "{n:,} rows without any value", empty))
    if reading.outline is not None and reading.outline.turned is None:
        roles = dict.fromkeys(used, "label") | dict.fromkeys(table.values, "criterion") | {table.named_by: "label"}
        reading.outline.columns = [(name, roles.get(j, "aside")) for j, name in enumerate(names)]
    reading.outline = None  # the wide table's rows and columns are not those that were saved
