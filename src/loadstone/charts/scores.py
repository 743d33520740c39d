"""The charts of a ranking's scores."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.ranking.standings import Standing
from loadstone.charts.chart import Drawing, Labels, Slot, decimals, span
from loadstone.charts.marking import Colouring, Plotted
from loadstone.charts.style import CURVE, DOT, GUIDE, MUTED, PALE_BLUE
from loadstone.locale import Words, joined, say
from loadstone.numerics.arrays import Floats, Ints

if TYPE_CHECKING:
    from loadstone.charts.canvas import Canvas

MOST_SCORES = 300
MOST_IN_ONE_COLUMN, MOST_IN_COLUMN = 40, 75
"""A longer ranking is set in columns, so that it stays on one page."""
LONG_RANKING = 80
"""Beyond so many rows, the shape of the scores says more than a bar for each."""
_CURVE_POINTS, _NAMED_ENDS = 1000, 3


def short_names(standing: Standing, rows: Ints) -> list[str]:
    """Rows of one period go by their units."""
    panel = standing.panel
    if panel and panel.units:
        return [panel.units[unit] for unit in panel.unit[rows].tolist()]
    return standing.sample.names(rows)


def in_last_period(ranking: Ranking | None, caption: Words) -> Words:
    """A caption that, in a panel, says which period is shown."""
    if ranking is None or (panel := ranking.standing.panel) is None:
        return caption
    last = panel.periods[panel.period[ranking.standing.latest[0]]]
    return joined([caption, say("The last period, {period}, is shown.", period=last)])


def _scores(result: Ranking, canvas: Canvas) -> None:
    standing = result.standing
    rows = standing.best(MOST_SCORES)
    names, scores = short_names(standing, rows), standing.scores[rows]
    spec = decimals(scores)
    texts = [canvas.number(score, spec) for score in scores]
    hovers = [f"{name}: {text}" for name, text in zip(names, texts, strict=True)]
    colours = Colouring.of(result, Plotted(rows, names), canvas).colours(len(rows), PALE_BLUE, canvas)
    if len(rows) <= MOST_IN_ONE_COLUMN:
        canvas.rows(names)
        canvas.figures(texts)
        low, high = span(np.append(scores, 0), 0.04)
        canvas.x_axis(say("Score"), (low if scores.min() < 0 else 0.0, high), grid=True)
        canvas.bars("scores", scores, colours, hovers)
        canvas.rule("zero", GUIDE, x=0)
    else:
        ranks = [f"{rank:.0f}" for rank in standing.ranks[rows]]
        canvas.boxes("scores", _in_columns(ranks, names, texts, scores, canvas), colours, hovers)
    if len(standing.latest) > len(rows):
        text = say(
            "The best {shown:,} of {total:,} alternatives are shown.", shown=len(rows), total=len(standing.latest)
        )
        canvas.note(text)


def _in_columns(ranks: list[str], names: list[str], texts: list[str], scores: Floats, canvas: Canvas) -> list[Floats]:
    """Write each row's rank, name and score. Returns the sides of the bars, which share one scale."""
    columns = max(2, math.ceil(len(names) / MOST_IN_COLUMN))
    each = math.ceil(len(names) / columns)
    canvas.lanes(each, least=9)
    canvas.no_scale(x=(0, columns))
    size = canvas.small * (1 if columns < 4 else 0.85)
    to_column = size * columns / canvas.room[0]
    gap = 0.4 * to_column
    rank, figure, name = (
        max(canvas.face.width(text, to_column) for text in own) + gap for own in (ranks, texts, names)
    )
    bar_end = 1 - 3 * gap
    name_end = rank + min(name + gap, 0.75 * (bar_end - rank - figure))
    bar_start = name_end + figure + gap
    column, row = np.divmod(np.arange(len(names)), each)
    for gid, own, left, right, look in (
        ("rank", ranks, -gap, rank - gap, {"align": "right", "color": MUTED}),
        ("row", names, rank, name_end, {"align": "left"}),
        ("score", texts, name_end, name_end + figure, {"align": "right"}),
    ):
        slots = [Slot(text, x + left, x + right, y) for text, x, y in zip(own, column, row, strict=True)]
        canvas.slots(gid, slots, whole=own is not names, size=size, **look)
    starts = np.arange(0, len(scores), each)
    lows, highs = np.minimum.reduceat(scores, starts).clip(max=0), np.maximum.reduceat(scores, starts).clip(min=0)
    scale = (bar_end - bar_start) / ((highs - lows).max() or 1)
    zeros = np.arange(columns) + bar_start - lows * scale
    canvas.lines("zero", [[(x, -0.5), (x, each - 0.5)] for x in zeros], GUIDE)
    return [zeros[column], row - 0.33, zeros[column] + scores * scale, row + 0.33]


def _by_rank(result: Ranking, canvas: Canvas) -> None:
    standing = result.standing
    rows = standing.best(len(standing.latest))
    ends = np.r_[rows[:_NAMED_ENDS], rows[-_NAMED_ENDS:]]
    drawn = rows[np.linspace(0, len(rows) - 1, min(len(rows), _CURVE_POINTS)).round().astype(np.intp)]
    curve, named = (np.column_stack([standing.ranks[own], standing.scores[own]]) for own in (drawn, ends))
    names = short_names(standing, ends)
    canvas.height = 220
    canvas.y_axis(say("Score"), span(curve[:, 1], 0.1))
    canvas.x_axis(say("Rank"), span(curve[:, 0], 0.03), "count")
    canvas.line("scores", curve.T, CURVE)
    canvas.points("ends", named.T, DOT, names)
    canvas.label([Labels(named, names)], named, np.stack([curve[:-1], curve[1:]], axis=1))


CHARTS = (
    Drawing(
        "scores",
        (Ranking,),
        _scores,
        lambda result: in_last_period(result, say("The scores, from the best to the worst.")),
        takes=("color",),
    ),
    Drawing(
        "scores-by-rank",
        (Ranking,),
        _by_rank,
        lambda result: in_last_period(
            result, say("The score at each rank. Where the curve is flat, a small change in score moves a rank far.")
        ),
        lambda result: result.fit.has_rows and len(result.standing.latest) > LONG_RANKING,
    ),
)
