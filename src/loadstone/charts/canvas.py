"""The marks that charts are made of. Many of a kind are always one artist, which keeps drawing fast."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from loadstone.charts.chart import Labels
from loadstone.charts.frame import Frame
from loadstone.charts.lettering import shortened, width
from loadstone.charts.style import DIVERGING, GREY, GUIDE, INK, PAPER, SMALL, Mark, Stroke
from loadstone.locale import Words, say
from loadstone.numerics.arrays import Floats

_SHADES = LinearSegmentedColormap.from_list("signed", DIVERGING, 201)
_LONGEST_LABEL = 105.0
_MOST_AVOIDED = 300
"""Among more points than this there is no free room, so labels lie on top of them."""


def _corners(left: Any, bottom: Any, right: Any, top: Any) -> Any:
    """Rectangles as polygons."""
    left, bottom, right, top = np.broadcast_arrays(left, bottom, right, top)
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]]).transpose(2, 0, 1)


def _marker(mark: Mark) -> dict[str, Any]:
    face = PAPER if mark.hollow else to_rgba(mark.colour, mark.opacity)
    return {"marker": mark.shape, "ms": mark.size, "mfc": face, "mec": mark.colour, "mew": 0.9 * mark.hollow}


def _pen(stroke: Stroke) -> dict[str, Any]:
    return {"color": stroke.colour, "linewidth": stroke.width, "linestyle": stroke.dashes}


class Canvas(Frame):
    """A frame to draw in, once its axes are set. Each mark takes a `name`, which becomes its artist's gid."""

    def _add(self, name: str, marks: Collection, hovers: Sequence[Words] = ()) -> None:
        marks.set_gid(name)
        if marks.axes is None:
            self.axes.add_collection(marks, autolim=False)
        marks.set_clip_on(False)
        if len(hovers):
            self.figure.hovers.append((marks, [self.words(words) for words in hovers]))

    @property
    def _corner_and_scale(self) -> tuple[Floats, Floats]:
        """The data at the lower left corner, and the points per unit along each axis."""
        limits = np.array([self.axes.get_xlim(), self.axes.get_ylim()])
        return limits[:, 0], np.array([self.width, self.height]) / (limits[:, 1] - limits[:, 0])

    def key(self, words: Words, mark: Mark | None = None, stroke: Stroke | None = None) -> None:
        """Explain a mark, a line or both, above the plot."""
        look = {**(_pen(stroke) if stroke else {"linestyle": "none"}), **(_marker(mark) if mark else {})}
        self._key(Line2D([], [], **look), words)

    def swatch(self, words: Words, colour: Any) -> None:
        """Explain a filled area."""
        self._key(Patch(facecolor=colour, linewidth=0), words)

    def points(self, name: str, x: Any, y: Any, mark: Mark, hovers: Sequence[Words] = ()) -> None:
        look = _marker(mark)
        dots = self.axes.scatter(
            x, y, mark.size**2, marker=mark.shape, facecolors=[look["mfc"]], edgecolors=mark.colour,
            linewidths=look["mew"], zorder=3,
        )  # fmt: skip
        self._add(name, dots, hovers)

    def line(self, name: str, x: Any, y: Any, stroke: Stroke) -> None:
        self.axes.add_line(Line2D(x, y, gid=name, **_pen(stroke)))

    def rule(self, name: str, stroke: Stroke, x: float | None = None, y: float | None = None) -> None:
        """A line right through the plot, at `x` or at `y`."""
        if x is not None:
            self.line(name, [x, x], self.axes.get_ylim(), stroke)
        if y is not None:
            self.line(name, self.axes.get_xlim(), [y, y], stroke)

    def lines(self, name: str, paths: Any, stroke: Stroke, hovers: Sequence[Words] = ()) -> None:
        """Several lines, as (lines, vertices, 2)."""
        self._add(name, LineCollection(paths, zorder=1.9, **_pen(stroke)), hovers)

    def bars(self, name: str, lengths: Floats, colour: str, hovers: Sequence[Words]) -> None:
        """A bar in each of the rows."""
        rows = np.arange(len(lengths))
        shapes = _corners(0, rows - 0.33, lengths, rows + 0.33)
        self._add(name, PolyCollection(shapes, facecolors=colour, linewidths=0), hovers)

    def arrows(self, name: str, tips: Floats, stroke: Stroke, hovers: Sequence[Words]) -> None:
        """Arrows from the origin of a `plane`."""
        lengths = np.hypot(*tips.T)[:, None]
        head = np.minimum(5.5 / self._corner_and_scale[1][0], lengths)
        back = np.divide(tips * head, lengths, out=np.zeros_like(tips), where=lengths > 0)
        side = 0.33 * back[:, ::-1] * [1, -1]
        self.lines(f"{name}-shafts", np.stack([0 * tips, tips - 0.9 * back], axis=1), stroke, hovers)
        self.axes.collections[-1].set_zorder(3.5)
        heads: Any = np.stack([tips, tips - back + side, tips - back - side], axis=1)
        self._add(name, PolyCollection(heads, facecolors=stroke.colour, linewidths=0, zorder=3.5), hovers)

    def cells(self, name: str, values: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
        """A heat map of values from −1 to 1, without those that are NaN.

        Shade alone would lose the sign in grey print, so each cell holds its value or, if it is too small, its sign.
        """
        self.rows(rows)
        self.columns(columns)
        y, x = np.nonzero(~np.isnan(values))
        shown, each = values[y, x], self.width / len(columns)
        hovers = [f"{rows[i]}, {columns[j]}: {self.number(values[i, j], '.3f')}" for i, j in zip(y, x, strict=True)]
        shapes = _corners(x - 0.5, y - 0.5, x + 0.5, y + 0.5)
        shades = _SHADES((shown + 1) / 2)
        self._add(name, PolyCollection(shapes, facecolors=shades, edgecolors=PAPER, linewidths=0.8), hovers)
        inks = np.where(np.abs(shown) > 0.78, PAPER, INK).tolist()
        if each >= width("−0.00", SMALL) + 3:
            for column, row, value, ink in zip(x, y, shown, inks, strict=True):
                text = self.number(value, ".2f")
                self.axes.text(column, row, text, size=SMALL, color=ink, ha="center", va="center_baseline")
            return
        negative = np.flatnonzero(shown <= -0.005)
        dashes = [[(x[i] - 2 / each, y[i]), (x[i] + 2 / each, y[i])] for i in negative]
        self._add("signs", LineCollection(dashes, colors=[inks[i] for i in negative], linewidths=0.7))
        for value in (-1, -0.5, 0, 0.5, 1):
            self.swatch(self.number(value, "g"), _SHADES((value + 1) / 2))
        self.note(say("A dash marks a negative value."))

    def label(self, sets: Sequence[Labels], points: Floats, tips: Floats | None = None) -> list[int]:
        """Name points, clear of `points` and of the arrows to `tips`. Returns how many of each set found room."""
        from loadstone.charts.placing import place

        owners = [k for k, labels in enumerate(sets) for _ in labels.names]
        if not owners:
            return [0] * len(sets)
        corner, scale = self._corner_and_scale
        texts = [shortened(name, SMALL, _LONGEST_LABEL) for labels in sets for name in labels.names]
        anchors = (np.vstack([labels.at for labels in sets]) - corner) * scale
        weights = ["bold" if sets[k].bold else "normal" for k in owners]
        sizes = np.array([(width(t, SMALL, w) + 1, SMALL * 1.15) for t, w in zip(texts, weights, strict=True)])
        crowded = len(points) > _MOST_AVOIDED
        avoided = anchors if crowded else np.vstack([anchors, (points - corner) * scale])
        ends = np.empty((0, 2)) if tips is None else tips
        shafts = np.hstack([(0 * ends - corner) * scale, (ends - corner) * scale])
        spots = place(anchors, sizes, (self.width, self.height), avoided, shafts)
        boxes = np.array([spot[1:5] for spot in spots]).reshape(-1, 2, 2) / scale + corner
        backing = PolyCollection(_corners(*boxes.reshape(-1, 4).T), facecolors=to_rgba(PAPER, 0.8), linewidths=0)
        backing.set_zorder(3.2)
        self._add("backing", backing)
        leaders = [np.array([anchors[s.label], s.leader]) / scale + corner for s in spots if s.leader]
        self.lines("leaders", leaders, GUIDE._replace(colour=INK if crowded else GREY, width=0.4))
        for spot, (x, y) in zip(spots, boxes.mean(axis=1), strict=True):
            look = {"size": SMALL, "color": sets[owners[spot.label]].colour, "weight": weights[spot.label]}
            self.axes.text(x, y, texts[spot.label], look, ha="center", va="center", zorder=4)
        return [sum(owners[spot.label] == k for spot in spots) for k in range(len(sets))]
