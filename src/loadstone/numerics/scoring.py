"""Scores of alternatives, their ranks and their quantile groups."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, outer, ratio

TIE = 1e-12
"""Scores closer than this are equal. Every method's scores are of order 1."""


class Scaling(NamedTuple):
    """Turns a cell into a merit, where more is better: ``base + slope * (x - centre)``. Fields may be stacks."""

    centre: Floats
    slope: Floats
    base: Floats


class Spread(NamedTuple):
    """What scalings need to know of each column. `lengths` are the columns' Euclidean lengths, about `zero`."""

    means: Floats
    deviations: Floats
    low: Floats
    high: Floats
    zero: Floats
    lengths: Floats


def zscore(spread: Spread, directions: Floats) -> Scaling:
    """d z."""
    return Scaling(spread.means, ratio(directions, spread.deviations), np.zeros_like(directions))


def minmax(spread: Spread, directions: Floats) -> Scaling:
    """0 at the worst value and 1 at the best."""
    slope = ratio(directions * (spread.deviations > 0), spread.high - spread.low)
    return Scaling(np.where(directions > 0, spread.low, spread.high), slope, np.zeros_like(directions))


def vector(spread: Spread, directions: Floats) -> Scaling:
    """x / ‖x‖ for a benefit, and 1 less that for a cost."""
    slope = ratio(directions, spread.lengths)
    return Scaling(spread.means, slope, (directions < 0) + slope * (spread.means - spread.zero))


class Scorer(NamedTuple):
    """Weights and scaling together: a cell's weighted merit is ``bases + gains * (x - centre)``.

    `best` and `worst` are the ideal points in the units of the data. In a stack, `gains` and `bases` are (…, n), and
    the ideal points are shared or (…, 1, n).
    """

    centre: Floats
    gains: Floats
    bases: Floats
    best: Floats
    worst: Floats


def make_scorer(scaling: Scaling, weights: Floats, spread: Spread, directions: Floats, centre: Floats) -> Scorer:
    """Join weights to a scaling. `centre` is any point among the rows."""
    bases = weights * (scaling.base + scaling.slope * (centre - scaling.centre))
    best, worst = np.where(directions > 0, spread.high, spread.low), np.where(directions > 0, spread.low, spread.high)
    if best.ndim > 1:
        best, worst = best[:, None], worst[:, None]
    return Scorer(centre, weights * scaling.slope, bases, best, worst)


def _totals(terms: Floats, coefficients: Floats) -> Floats:
    """(…, rows): each row's terms summed with each set of coefficients."""
    return coefficients @ terms.T if terms.ndim == 2 else (terms @ coefficients[..., None])[..., 0]


def weighted_sum(rows: Floats, scorer: Scorer) -> Floats:
    """(…, rows): Σ w u."""
    scores = _totals(rows - scorer.centre, scorer.gains)
    scores += scorer.bases.sum(axis=-1, keepdims=True)
    return scores


def weighted_sum_parts(rows: Floats, scorer: Scorer) -> Floats:
    """(rows, n): each criterion's term of the sum."""
    return (rows - scorer.centre) * scorer.gains + scorer.bases


def _inwards(rows: Floats, start: Floats, end: Floats, size: Floats) -> Floats:
    """How far the rows lie from one ideal point towards the other. To be better than the best is no shortfall."""
    way = (rows - start) * (np.sign(end - start) * size)
    return np.maximum(way, 0.0, out=way)


def ideal_distances(rows: Floats, scorer: Scorer) -> tuple[Floats, Floats]:
    """(…, rows) twice: the distances from the best and from the worst point."""
    size = np.abs(scorer.gains).reshape(-1, rows.shape[1]).max(axis=0)  # taken in before squaring, against overflow
    squares = ratio(scorer.gains, size) ** 2
    from_best, from_worst = (
        np.sqrt(_totals(_inwards(rows, start, end, size) ** 2, squares))
        for start, end in ((scorer.best, scorer.worst), (scorer.worst, scorer.best))
    )
    return from_best, from_worst


def topsis(rows: Floats, scorer: Scorer) -> Floats:
    """(…, rows): the distance from the worst point, over the sum of the distances from the best and the worst."""
    from_best, from_worst = ideal_distances(rows, scorer)
    return ratio(from_worst, from_best + from_worst, 0.5)


def topsis_parts(rows: Floats, scorer: Scorer) -> Floats:
    """(rows, n): the score, shared out as the criteria share the squared distance from the worst point."""
    squares = _inwards(rows, scorer.worst, scorer.best, np.abs(scorer.gains)) ** 2
    return ratio(squares, squares.sum(axis=1, keepdims=True)) * topsis(rows, scorer)[:, None]


def first_component(axis: Floats, directions: Floats) -> Floats:
    """The coefficients of merits d z that give the first component's score, turned to agree with the directions."""
    agreement = axis * directions
    turned: Floats = agreement * np.where(agreement.sum(axis=-1, keepdims=True) < -1e-10, -1.0, 1.0)
    return turned


def ranks(scores: Floats) -> Ints:
    """1 for the highest score. Equal scores share a rank and the next ranks are skipped (1, 2, 2, 4)."""
    order = np.argsort(-scores, axis=-1)
    ordered = np.take_along_axis(scores, order, axis=-1)
    fresh = np.diff(ordered, axis=-1, prepend=np.inf) < -TIE
    places = np.maximum.accumulate(fresh * np.arange(1, scores.shape[-1] + 1), axis=-1)
    found = np.empty_like(places)
    np.put_along_axis(found, order, places, axis=-1)
    return found


def cut_points(scores: Floats, weights: Floats | None, groups: int) -> Floats:
    """The lowest scores at which the weight so far reaches 1/K, 2/K, …"""
    order = np.argsort(scores)
    reached = np.cumsum(np.ones(len(scores)) if weights is None else weights[order])
    targets = reached[-1] * (np.arange(1, groups) / groups - 1e-12)
    cuts: Floats = scores[order[np.searchsorted(reached, targets)]]
    return cuts


def quantile_groups(scores: Floats, cuts: Floats) -> Ints:
    """1 for the lowest group. A score equal to a cut point falls below it, so ties stay together."""
    return np.searchsorted(cuts + TIE, scores) + 1


def midranks(values: Floats, weights: Floats | None) -> Floats:
    """Each column as ranks from 1, with ties averaged. A row of weight w counts as w rows."""
    ranked = np.empty(values.shape, order="F")
    for j in range(values.shape[1]):
        inverse = np.unique(values[:, j], return_inverse=True)[1]
        mass = np.bincount(inverse, weights)
        ranked[:, j] = (np.cumsum(mass) - (mass - 1) / 2)[inverse]
    return ranked


def rank_correlations(scores: Floats) -> Floats:
    """Spearman's correlations between the rows of `scores`; NaN beside a row whose scores are all equal."""
    ranked = midranks(ranks(scores).T.astype(np.float64), None)
    ranked -= ranked.mean(axis=0)
    lengths = np.linalg.norm(ranked, axis=0)
    return ratio(ranked.T @ ranked, outer(lengths, lengths), np.nan)


def count_above(scores: Floats, marks: Floats) -> Ints:
    """(sets, marks): how many of each set's scores beat each of that set's marks."""
    marks = marks + TIE * np.maximum(np.abs(marks), 1)
    counts, rivals = np.zeros(marks.shape, dtype=np.intp), scores > marks.min(axis=1, keepdims=True)
    for row in np.flatnonzero(rivals.any(axis=1)):
        better = np.sort(scores[row, rivals[row]])
        counts[row] = len(better) - better.searchsorted(marks[row], "right")
    return counts
