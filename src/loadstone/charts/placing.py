"""Where the labels of points go, so that they cover neither each other nor what they label."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from textalloc.non_overlapping_boxes import find_nearest_point_on_box, get_non_overlapping_boxes

from loadstone.numerics.arrays import Floats

_MARGIN, _NEAR, _FAR, _POINT = 0.8, 3.8, 48.0, 1.8
_CANDIDATES = 80
_SEARCH: dict[str, Any] = {
    **dict.fromkeys(("scatter_xy", "scatter_sizes", "text_scatter_sizes", "direction", "priority_strategy")),
    **dict.fromkeys(("verbose", "draw_all", "avoid_crossing_label_lines"), False),
    **dict.fromkeys(("draw_lines", "avoid_label_lines_overlap"), True),
    "nbr_candidates": _CANDIDATES,
}


class Spot(NamedTuple):
    """A label's box (left, bottom, right, top), and the line from its point if it would be unclear without one."""

    label: int
    box: Floats
    leader: Floats | None


class Room:
    """A plot's area, with its `points` (k, 2) and `lines` (k, 4), as labels fill it. All is in points from its corner.

    textalloc's `allocate` is passed over for its search, since it draws the whole figure and prints when it fails.
    """

    def __init__(self, area: tuple[float, float], points: Floats, lines: Floats) -> None:
        self._area, self._points, self._lines = area, points, lines
        self._taken = np.empty((0, 4))

    def place(self, anchors: Floats, sizes: Floats, insist: bool) -> list[Spot]:
        """Find room for labels of these sizes, first come first served.

        One that finds none is left out or, to `insist`, may cover points other than the anchors.
        """
        labels = np.arange(len(anchors))
        spots = self._search(labels, anchors, sizes, np.vstack([anchors, self._points]))
        left = np.setdiff1d(labels, [spot.label for spot in spots])
        return spots + self._search(left, anchors, sizes, anchors) if insist and len(left) else spots

    def _search(self, labels: Any, anchors: Floats, sizes: Floats, avoided: Floats) -> list[Spot]:
        across, up = self._area
        boxes, _ = get_non_overlapping_boxes(
            [(*anchors[label], *sizes[label], "") for label in labels],
            xlims=(0, across),
            ylims=(0, up),
            aspect_ratio=across / up,
            margin=_MARGIN / across,
            min_distance=_NEAR / across,
            max_distance=_FAR / across,
            lines_xyxy=self._lines,
            scatter_plot_bbs=np.vstack([self._taken, np.hstack([avoided - _POINT, avoided + _POINT])]),
            **_SEARCH,
        )
        spots = []
        for left, bottom, wide, high, _, i in boxes:
            box, anchor = np.array([left, bottom, left + wide, bottom + high]), anchors[labels[i]]
            leader = np.array([anchor, find_nearest_point_on_box(left, bottom, wide, high, *anchor)], dtype=np.float64)
            gap = float(np.hypot(*(leader[1] - anchor)))
            rivals = np.vstack([anchors, self._points])
            rivals = rivals[np.hypot(*(rivals - anchor).T) > _POINT]
            unclear = gap > 1.5 * _NEAR or (np.hypot(*(rivals - rivals.clip(box[:2], box[2:])).T) < gap + _NEAR).any()
            spots.append(Spot(int(labels[i]), box, leader if unclear else None))
            self._taken = np.vstack([self._taken, box])
            if unclear:
                self._lines = np.vstack([self._lines, leader.ravel()])
        return spots
