"""The section on the data: their source, what was set aside or corrected, and the table itself or its description."""

from __future__ import annotations

from typing import Any

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.regression.result import Regression
from loadstone.analysis.study import Study
from loadstone.analysis.weights.declared import titles_of
from loadstone.documents.blocks import SIGNIFICANT, Block, Cell, Chart, Grid, Heading, Number, Paragraph
from loadstone.documents.grids import View, columns_grid
from loadstone.documents.report.editing import MOST_NAMED
from loadstone.documents.report.terms import terms_of
from loadstone.documents.sections.scales import crowds_labels
from loadstone.documents.sections.weights import DIRECTIONS
from loadstone.locale import Words, count, joined, say
from loadstone.methods.worked import ALTERNATIVE, CRITERION, OWN_UNITS
from loadstone.numerics.arrays import Floats
from loadstone.recipe.reports import COMPONENTS, DECISION, INDEX, MOST_COLUMNS, MOST_ROWS
from loadstone.tables.corrections import address_of

Column = tuple[Words, Any, str | None]
MOST_LEFT_OUT = 2
"""A sentence can tell of so many kinds of row or column that were set aside."""
_MOST_DECIMALS = 6
_DIRECTION = say("Direction")


def shows_matrix(study: Study) -> bool:
    """Whether the report prints the data, and every matrix that is made from them."""
    fit = study.fit
    small = fit.has_rows and fit.summary.gaps.rows <= MOST_ROWS and len(fit.criteria) <= MOST_COLUMNS
    return small and (study.kind is DECISION or fit.recipe.full)


def size_sentences(study: Study) -> list[Words]:
    """How many rows and columns were analysed."""
    terms, fit = terms_of(study), study.shown[0].fit
    columns = terms.columns.counted(len(fit.criteria))
    if study.by:
        ranks = study.by.ranks
        return [terms.ranked.counted(len(ranks) if ranks else study.by.n_rows), columns]
    standing = study.ranking.standing if study.kind.weighs and study.ranking else None
    if not (standing and standing.n_units):
        return [terms.rows.counted(fit.n_rows), columns]
    periods = count(
        "There is {n} period, {first}.",
        "There are {n:,} periods, from {first} to {last}.",
        len(standing.scored_periods),
        first=standing.scored_periods[0],
        last=standing.scored_periods[-1],
    )
    return [terms.ranked.counted(standing.n_units), columns, periods]


def data_section(study: Study, view: View) -> list[Block]:
    found: list[Block] = [Heading(say("Data")), Paragraph(joined(_origin(study)))]
    if shows_matrix(study):
        found.append(_matrix(study))
    found += _description(study, view)
    if study.kind is INDEX and study.weighting.tree.inner:
        text = say("The index is built level by level, from indicators and their aggregates.")
        found += [Paragraph(text), Chart(study.ranking or study.weighting, "structure")]
    return [*found, *_incomplete(study), *_corrections(study)]


def _origin(study: Study) -> list[Words]:
    reading, fit, parts = study.source.reading, study.shown[0].fit, list[Words]()
    if reading.name in (None, "stdin"):
        parts.append(say("The data were supplied directly, and not as a file."))
    else:
        parts.append(say('The data come from the file "{name}".', name=reading.name))
    if len(reading.left_out) > MOST_LEFT_OUT:
        parts.append(say("The last section lists the parts of the input that were not analysed."))
    elif reading.left_out:
        parts.append(say("The following were not analysed: {parts}.", parts=joined(reading.left_out, "; ")))
    if isinstance(weights := fit.recipe.row_weights, str):
        parts.append(say('The sampling weights are those of the column "{name}".', name=weights))
    if study.regression:
        parts.append(_response(study.regression))
    if study.kind.weighs and study.ranking:
        costs = "cost" in study.ranking.directions.values()
        if costs:
            parts.append(say("A higher value is better for a benefit, and a lower one for a cost."))
        elif not study.ranking.coefficients:
            parts.append(say("A higher value is better throughout."))
    return parts


def _response(result: Regression) -> Words:
    if result.fit.recipe.differences:
        return say('The response is the change in "{name}" from one period to the next.', name=result.response)
    return say(
        'The response is "{name}", with a mean of {mean:,.5g} and a standard deviation of {deviation:,.5g}.',
        name=result.response,
        mean=result.response_mean,
        deviation=float(result.fit.summary.moments.deviations[-1]),
    )


def _directions(study: Study) -> list[Words]:
    directions = [*study.ranking.directions.values()] if study.kind.weighs and study.ranking else []
    return [DIRECTIONS[way] for way in directions] if "cost" in directions else []


def _titles(study: Study) -> list[str]:
    titles = titles_of(study.fit)
    found = ["" if titles.get(name, name) == name else titles[name] for name in study.fit.criteria]
    return found if any(found) else []


def _spec(column: Floats) -> str:
    """The fewest decimals that show a whole column as it is."""
    known = column[np.isfinite(column)]
    exact = (places for places in range(_MOST_DECIMALS + 1) if (known.round(places) == known).all())
    places = next(exact, None) if np.abs(known).max(initial=0) < 1e15 else None
    return OWN_UNITS if places is None else f",.{places}f"


def _matrix(study: Study) -> Grid:
    """The cells as they were read, before any was filled or transformed."""
    sample = study.fit.original
    screen, batches = sample.screen._replace(denominators=()), list(sample.source.batches())
    values = np.vstack([screen.raw(batch).values for batch in batches]) + sample.shift
    names = [name for batch in batches for name in batch.names(np.arange(len(batch.values)))]
    specs = [_spec(column) for column in values.T]
    rows: list[list[Cell]] = [
        [name, *map(Number, row, specs)] for name, row in zip(names, values.tolist(), strict=True)
    ]
    if directions := _directions(study):
        rows.append([_DIRECTION, *directions])
    return Grid(
        say("Decision matrix") if study.kind is DECISION else say("Data"),
        [ALTERNATIVE, *sample.criteria],
        rows,
        note=say("A dash marks a missing value.") if study.fit.summary.gaps.holed else None,
    )


def _description(study: Study, view: View) -> list[Block]:
    """What the columns are, and their statistics. The categories of a variable have a table in the method."""
    fit, titles, columns, found = study.shown[0].fit, _titles(study), list[Column](), list[Block]()
    categories = {name for name, size in zip(fit.names, _variable_sizes(fit), strict=True) if size > 1}
    kept = [j for j, name in enumerate(fit.criteria) if name not in categories]

    def grid(caption: Words, own: list[Column], note: Words | None = None) -> Grid:
        part = [(heading, [cells[j] for j in kept], spec) for heading, cells, spec in own]
        return columns_grid(caption, CRITERION, [fit.criteria[j] for j in kept], part, view, note=note)

    if not kept:
        return []
    if directions := _directions(study):
        columns.append((_DIRECTION, directions, None))
    if titles and (study.kind is not COMPONENTS or crowds_labels(study.components)):  # or the loadings have them
        found, columns = [grid(say("Definitions"), [(say("Description"), titles, None), *columns])], []
    if fit.recipe.matrix or (study.kind is DECISION and shows_matrix(study)):
        return found
    prepared = say("The statistics are those of the values after their treatment, which the method describes.")
    note = prepared if fit.worked_preparation else None
    changes = say("Descriptive statistics of the changes from one period to the next")
    caption = changes if study.regression and fit is study.regression.fit and fit.recipe.differences else None
    return [*found, grid(caption or say("Descriptive statistics"), [*columns, *_statistics(fit)], note)]


def _variable_sizes(fit: Fit) -> Any:
    """For each criterion that varies, how many belong to the same variable."""
    if fit.variables is None:
        return np.ones(len(fit.names))
    _, places, sizes = np.unique(fit.variables, return_inverse=True, return_counts=True)
    return sizes[places]


def _statistics(fit: Fit) -> list[Column]:
    n, described = len(fit.criteria), fit.describe()
    low, high = (end[:n] + fit.summary.sample.shift[:n] for end in fit.ranges)
    deviations, ends = described["deviation"].array, np.r_[low, high]
    spec = ",.3f" if deviations[fit.varying].min() >= 0.1 and np.abs(ends).max() < 1e7 else SIGNIFICANT
    whole = ",.0f" if (ends % 1 == 0).all() and spec != SIGNIFICANT else spec
    columns: list[Column] = [
        (say("Mean"), described["mean"].array, spec),
        (say("Standard deviation"), deviations, spec),
        (say("Minimum"), low, whole),
        (say("Maximum"), high, whole),
    ]
    gaps = fit.summary.gaps
    return [*columns, (say("Missing"), np.asarray(gaps.cells)[:n], ",.0f")] if gaps.holed else columns


def _incomplete(study: Study) -> list[Block]:
    """The rows that were dropped, if they are too many for a sentence and all their names were kept."""
    gaps = study.shown[0].fit.summary.gaps
    if not MOST_NAMED < gaps.dropped == len(gaps.names):
        return []
    rows = [[name] for name in gaps.names]
    text = say("Only complete rows were analysed.")
    return [Paragraph(text), Grid(say("Rows left out for missing values"), [ALTERNATIVE], rows)]


def _corrections(study: Study) -> list[Block]:
    edits = study.source.reading.settled.get("correct")
    if not edits:
        return []
    text = count(
        "{n} cell was corrected after loading, and differs from the file.",
        "{n:,} cells were corrected after loading, and differ from the file.",
        len(edits),
    )
    rows = [[address_of(cell), was or "–", now or "–"] for cell, now, was in edits]
    return [Paragraph(text), Grid(say("Corrected cells"), [say("Cell"), say("In the file"), say("Value used")], rows)]
