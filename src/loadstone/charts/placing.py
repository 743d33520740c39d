"""Where the labels of points go, so that they cover neither each other nor what they label."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from textalloc.non_overlapping_boxes import find_nearest_point_on_box, get_non_overlapping_boxes

from loadstone.numerics.arrays import Floats

_MARGIN, _NEAR, _FAR, _POINT = 0.8, 3.8, 48.0, 2.0
_CANDIDATES = 80


class Spot(NamedTuple):
    """A label's box, and where a line from its point meets it if it lies too far away to do without one."""

    label: int
    left: float
    bottom: float
    right: float
    top: float
    leader: tuple[float, float] | None


def place(anchors: Floats, sizes: Floats, area: tuple[float, float], points: Floats, lines: Floats) -> list[Spot]:
    """Find room for labels of these `sizes`, first come first served. One that finds none is left out.

    All is in points from the corner of the `area`. Labels keep clear of `points` (k, 2) and `lines` (k, 4).
    textalloc's `allocate` is passed over, since it draws the whole figure first and prints when it fails.
    """
    across, up = area
    boxes, _ = get_non_overlapping_boxes(
        original_boxes=[(*anchor, *size, "") for anchor, size in zip(anchors, sizes, strict=True)],
        xlims=(0, across),
        ylims=(0, up),
        aspect_ratio=across / up,
        margin=_MARGIN / across,
        min_distance=_NEAR / across,
        max_distance=_FAR / across,
        verbose=False,
        nbr_candidates=_CANDIDATES,
        draw_all=False,
        scatter_xy=None,
        lines_xyxy=lines if len(lines) else None,
        scatter_sizes=None,
        scatter_plot_bbs=np.hstack([points - _POINT, points + _POINT]),
        text_scatter_sizes=None,
        direction=None,
        draw_lines=True,
        avoid_label_lines_overlap=True,
        avoid_crossing_label_lines=False,
        priority_strategy=None,
    )
    spots = []
    for left, bottom, wide, high, _, label in boxes:
        nearest = find_nearest_point_on_box(left, bottom, wide, high, *anchors[label])
        far = nearest[0] is not None and np.hypot(*(anchors[label] - nearest)) > 1.5 * _NEAR
        spots.append(Spot(int(label), left, bottom, left + wide, bottom + high, nearest if far else None))
    return spots
