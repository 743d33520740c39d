"""Charts of a regression."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from loadstone.analysis.regression.result import Regression
from loadstone.charts.chart import MOST_MARKED, Drawing, Labels, counting, from_zero, largest, rows_to_draw, span
from loadstone.charts.marking import Colouring, Plotted, row_labels
from loadstone.charts.style import CURVE, CUT, DOT, HOLLOW, THRESHOLD
from loadstone.locale import count, say

if TYPE_CHECKING:
    from loadstone.charts.canvas import Canvas

_NAMED = 5


def _cross_validation(result: Regression, canvas: Canvas) -> None:
    errors, q = result.cross_validation.rmse, result.n_components
    numbers = np.arange(1, len(errors) + 1)
    limits = from_zero(np.minimum(errors, 3 * errors[0]))  # the last components of a small table can be wild
    canvas.height = 170
    canvas.y_axis(say("Root mean squared error"), limits)
    canvas.x_axis(say("Number of components"), counting(max(len(errors), q)), "count")
    canvas.line("errors", (numbers, errors), CURVE)
    inside = errors <= limits[1]
    marked = inside & ((numbers == q) | (len(errors) <= MOST_MARKED))
    for name, members, mark in (("others", marked & (numbers != q), HOLLOW), ("chosen", marked & (numbers == q), DOT)):
        hovers = [f"{k}: {canvas.number(errors[k - 1], '.4g')}" for k in numbers[members]]
        canvas.points(name, (numbers[members], errors[members]), mark, hovers)
    canvas.rule("kept", CUT, x=q)
    canvas.key(count("{n} component kept", "{n:,} components kept", q), stroke=CUT)
    if not inside.all():
        canvas.note(say("Errors too large for this scale lie beyond the top edge."))


def _explained(result: Regression) -> str:
    """The response as the equation takes it."""
    return f"Δ({result.response})" if result.fit.recipe.differences else result.response


def _observed_fitted(result: Regression, canvas: Canvas) -> None:
    rows = rows_to_draw(result.fit, canvas)
    shift = result.response_mean - result.fit.summary.moments.means[-1]
    points = np.column_stack([result.equation.predict(rows.values[:, :-1]), rows.values[:, -1] + shift])
    limits = span(points)
    canvas.height = 250
    canvas.y_axis(say("{name}, observed", name=_explained(result)), limits, grid=False)
    canvas.x_axis(say("{name}, fitted", name=_explained(result)), limits)
    drawn = Plotted(rows.positions, rows.names)
    colouring = Colouring.of(result, drawn, canvas)
    colouring.draw(points, rows.names, canvas)
    canvas.key(say("A row (R² = {share:.3f})", share=result.quality.r_squared), DOT if colouring.plain else None)
    canvas.line("equal", (limits, limits), THRESHOLD)
    canvas.key(say("Perfect fit"), stroke=THRESHOLD)
    misses = np.abs(points[:, 1] - points[:, 0]) / (limits[1] - limits[0])
    order = largest(misses, len(misses))
    worst = [i for i in order[:_NAMED] if misses[i] > 1e-9]
    usual = Labels(points[worst], [rows.names[i] for i in worst])
    canvas.label([row_labels(result, drawn, points, order, usual, canvas)], points, np.c_[limits, limits])
    if canvas.wishes.labels is None and 0 < len(worst) < len(points):
        canvas.note(say("Only points far from the line are named."))


CHARTS = (
    Drawing(
        "cross-validation",
        (Regression,),
        _cross_validation,
        lambda _: say(
            "The error in predicting rows that were left out of the fit, for each number of components. Lower is "
            "better, and where the curve is flat, fewer components do as well."
        ),
        lambda result: len(result.cross_validation.rmse) > 0,
    ),
    Drawing(
        "observed-fitted",
        (Regression,),
        _observed_fitted,
        lambda result: say(
            'Observed against fitted values of "{name}". Points should scatter evenly about the line: a bend or a '
            "fan suggests that a linear equation misses something.",
            name=_explained(result),
        ),
        lambda result: result.fit.has_rows,
        ("color", "labels"),
    ),
)
