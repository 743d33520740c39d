"""The formula for h under each way to weigh, by its step. Each writes the tables that h comes from."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.weights.levels import Level
from loadstone.documents.writers.workbook.components import Axes
from loadstone.documents.writers.workbook.sheets import Area, Sheet
from loadstone.documents.writers.workbook.statistics import Statistics
from loadstone.locale import Words, say
from loadstone.methods import Step
from loadstone.methods import weight_formulas as steps
from loadstone.methods.correlation import component_names
from loadstone.methods.worked import COMPONENT
from loadstone.numerics.schemes import varimax
from loadstone.numerics.spectrum import TOLERANCE

Merit = Callable[[int], str | None]
"""A member's formula for h, or None where h is a choice and no result."""


class Siblings(NamedTuple):
    """The members of one level, with what the workbook holds of them and their method needs.

    Attributes
    ----------
    columns, deviations
        Each member's values, and a formula for its deviation.
    signs
        A formula for each member's direction.
    """

    level: Level
    corner: Words
    signs: list[str]
    matrix: Area | None = None
    axes: Axes | None = None
    statistics: Statistics | None = None
    columns: tuple[Area, ...] = ()
    deviations: tuple[str, ...] = ()

    def table(self, sheet: Sheet, caption: Words, columns: list[Any], values: Any) -> Area:
        """A table with a row for each member."""
        return sheet.table(caption, self.corner, self.level.members.names, columns, values)

    def directions(self, sheet: Sheet) -> Area:
        table = self.table(sheet, say("Directions"), ["d"], self.level.members.signs)
        return table.fill(lambda j, _: self.signs[j], "+0;-0")


def _terms(sheet: Sheet, group: Siblings, values: Any, term: Callable[[int, int], str]) -> Merit:
    """h is a sum over the components, of which those past q give 0."""
    assert group.axes
    k, q = values.shape[1], group.axes.q
    kept = values * (np.arange(k) < group.level.members.q)
    terms = group.table(sheet, say("Each component's term in h"), component_names(k), kept)
    terms.fill(lambda j, c: f"IF({c + 1}<={q},{term(j, c)},0)")
    return lambda j: f"SUM({terms.row(j)})"


def _powers(a: float, b: float, sheet: Sheet, group: Siblings) -> Merit:
    """A term is λ to the power a, over n, times |v| to the power b."""
    assert group.axes
    (vectors, values, _), n = group.axes, len(group.signs)
    numbers = values.values.T**a / n * np.abs(vectors.values) ** b
    return _terms(sheet, group, numbers, lambda j, c: f"{values.at(c)}^{a}/{n}*ABS({vectors.at(j, c)})^{b}")


def _first_absolute(sheet: Sheet, group: Siblings) -> Merit:
    assert group.axes
    vectors = group.axes.vectors
    return lambda j: f"ABS({vectors.at(j)})"


def _oecd(sheet: Sheet, group: Siblings) -> Merit:
    assert group.axes
    (vectors, values, kept), q = group.axes, int(group.level.members.q)
    plain, before, after = group.level.members.spectrum.loadings(q), component_names(q), component_names(q, "RC")
    rotated = varimax(plain[None])[0]
    loadings = group.table(sheet, say("Loadings"), before, plain)
    loadings.fill(lambda j, c: f"SQRT({values.at(c)})*{vectors.at(j, c)}")
    caption = say("The varimax rotation, a constant for q = {q}", q=q)
    turn = sheet.table(caption, COMPONENT, after, before, np.linalg.lstsq(plain, rotated)[0].T).fill()
    sheet.check(say("q is that of the rotation"), f"({kept}<>{q})")
    squares = group.table(sheet, say("Squared loadings after rotation"), after, rotated**2)
    squares.fill(lambda j, c: f"SUMPRODUCT({loadings.row(j)},{turn.row(c)})^2")
    return lambda j: f"MAX({squares.row(j)})"


def _turns(sheet: Sheet, group: Siblings, vectors: Area) -> Area:
    """A row of the signs with which some eigenvectors agree with the directions."""
    signs = group.directions(sheet)
    agreeing = np.where(signs.values.T @ vectors.values < -TOLERANCE, -1.0, 1.0)[0]
    turns = sheet.rows(say("Signs of the components"), component_names(len(agreeing)), {"t": agreeing})[0]
    return turns.fill(lambda _, c: f"IF(SUMPRODUCT({signs},{vectors.column(c)})<-{TOLERANCE:G},-1,1)", "+0;-0")


def _first_component(sheet: Sheet, group: Siblings) -> Merit:
    assert group.axes
    vector = group.axes.vectors.column(0)
    turn = _turns(sheet, group, vector)
    return lambda j: f"{turn}*{vector.at(j)}"


def _kept_components(sheet: Sheet, group: Siblings) -> Merit:
    assert group.axes
    vectors, values, q = group.axes
    turns, total = _turns(sheet, group, vectors), f"SUM({values.at(0)}:INDEX({values},{q}))"
    numbers = values.values.T / values.values[: int(group.level.members.q)].sum() * turns.values * vectors.values
    return _terms(sheet, group, numbers, lambda j, c: f"{values.at(c)}/{total}*{turns.at(0, c)}*{vectors.at(j, c)}")


def _chosen(sheet: Sheet, group: Siblings) -> Merit:
    return lambda j: None


def _ranges(sheet: Sheet, group: Siblings, statistics: Statistics) -> tuple[Area, Area]:
    members, headings = group.level.members, [say("Least"), say("Greatest")]
    table = group.table(sheet, say("Range"), headings, np.column_stack([members.low, members.high]))
    low, high = table.fill(lambda j, end: statistics.extreme(("MIN", "MAX")[end], group.columns[j]), None).columns()
    return low, high


def _entropy(sheet: Sheet, group: Siblings) -> Merit | None:
    if (statistics := group.statistics) is None:
        return None
    members, columns = group.level.members, list(group.columns)
    statistics.mention_weights(sheet)
    values, (low, high) = np.hstack([column.values for column in columns]), _ranges(sheet, group, statistics)
    negative = bool((members.low < 0).any())
    sheet.check(say("the same scale suits the values"), f"(MIN({low}){'>=' if negative else '<'}0)")
    if negative:
        cost = members.signs is not None and members.signs < 0
        values = np.where(cost, members.high - values, values - members.low) / (members.high - members.low)
        columns = statistics.table(sheet, say("Values from 0 to 1"), members.names, values).fill(
            lambda i, j: (
                f"IF({group.signs[j]}>0,{group.columns[j].at(i)}-{low.at(j)},{high.at(j)}-{group.columns[j].at(i)})"
                f"/({high.at(j)}-{low.at(j)})"
            )
        ).columns()  # fmt: skip
    counts = statistics.sizes(values)
    sums = counts * statistics.means(values)
    numbers = np.column_stack([counts, sums, 1 - group.level.merits])
    m, total, entropies = group.table(sheet, say("Entropies"), ["m", "Σx", "e"], numbers).columns()
    p = values / sums
    terms = statistics.table(sheet, "p ln p", members.names, p * np.log(np.where(p > 0, p, 1.0)))

    def term(i: int, j: int) -> str:
        share = f"{columns[j].at(i)}/{total.at(j)}"
        return f"IF({share}>0,{share}*LN({share}),0)"

    terms.fill(term, "0.000000")
    m.fill(lambda j, _: statistics.size(columns[j]), "0")
    total.fill(lambda j, _: f"{m.at(j)}*{statistics.mean(columns[j])}", None)
    entropies.fill(lambda j, _: f"-{m.at(j)}*{statistics.mean(terms.column(j))}/LN({m.at(j)})", "0.000000")
    return lambda j: f"1-{entropies.at(j)}"


def _critic(sheet: Sheet, group: Siblings) -> Merit | None:
    if group.statistics is None or (matrix := group.matrix) is None:
        return None
    members, signs, (low, high) = group.level.members, group.directions(sheet), _ranges(sheet, group, group.statistics)
    spreads = members.moments.deviations / (members.high - members.low)
    numbers, headings = np.column_stack([spreads, group.level.merits / spreads]), [say("Spread"), say("Conflict")]
    spread, conflict = group.table(sheet, say("Spread and conflict"), headings, numbers).columns()
    spread.fill(lambda j, _: f"{group.deviations[j]}/({high.at(j)}-{low.at(j)})")
    conflict.fill(lambda j, _: f"SUMPRODUCT(1-{signs.at(j)}*{signs}*{matrix.column(j)})")
    return lambda j: f"{spread.at(j)}*{conflict.at(j)}"


MERITS: dict[Step[..., Any], Callable[[Sheet, Siblings], Merit | None]] = {
    steps.COMMUNALITY: partial(_powers, 1, 2),
    steps.SHARE_LOADINGS: partial(_powers, 1.5, 1),
    steps.SHARE_EIGENVECTORS: partial(_powers, 1, 1),
    steps.PC1_ABSOLUTE: _first_absolute,
    steps.OECD: _oecd,
    steps.PC1: _first_component,
    steps.KEPT_COMPONENTS: _kept_components,
    steps.EQUAL: _chosen,
    steps.GIVEN: _chosen,
    steps.ENTROPY: _entropy,
    steps.CRITIC: _critic,
}
"""One that gives None lacks something that it needs, such as the rows."""
