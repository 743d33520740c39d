"""Scores of alternatives, their ranks and their quantile groups."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, outer, ratio

TIE = 1e-12
"""Scores closer than this are equal. Every method's scores are of order 1."""


class Ideals(NamedTuple):
    """The best and the worst scaled value of each criterion. In a stack they are shared, or (…, 1, n)."""

    best: Floats
    worst: Floats


def _totals(terms: Floats, weights: Floats) -> Floats:
    """(…, rows): each row's terms summed with each set of weights."""
    return weights @ terms.T if terms.ndim == 2 else (terms @ weights[..., None])[..., 0]


def weighted_sum(merits: Floats, weights: Floats, ideals: Ideals | None = None) -> Floats:
    """(…, rows): Σ w u."""
    return _totals(merits, weights)


def available_sum(merits: Floats, weights: Floats, ideals: Ideals | None = None) -> Floats:
    """(…, rows): Σ w u / Σ w over the values that a row has; NaN if those have no weight."""
    present = ~np.isnan(merits)
    return ratio(_totals(np.where(present, merits, 0.0), weights), _totals(present.astype(np.float64), weights), np.nan)


def _geometric(mean: Callable[[Floats, Floats], Floats], merits: Floats, weights: Floats) -> Floats:
    zero = merits <= 0
    scores = np.exp(mean(np.log(np.where(zero, 1.0, merits)), weights))
    return scores * (_totals(zero.astype(np.float64), weights) == 0) if zero.any() else scores


def geometric_mean(merits: Floats, weights: Floats, ideals: Ideals | None = None) -> Floats:
    """(…, rows): Π uʷ, which is 0 if a value with any weight is."""
    return _geometric(weighted_sum, merits, weights)


def available_geometric_mean(merits: Floats, weights: Floats, ideals: Ideals | None = None) -> Floats:
    """`geometric_mean` over the values that a row has."""
    return _geometric(available_sum, merits, weights)


def restandardise(scores: Floats, centre: Floats, spread: Floats) -> Floats:
    """(…, rows): an aggregate's scores less their mean, over their deviation."""
    return (scores - centre[..., None]) * ratio(1.0, spread)[..., None]


def _inwards(way: Floats) -> Floats:
    """The squared way from one ideal point towards the other. To be better than the best is no shortfall."""
    return np.square(np.maximum(way, 0.0, out=way), out=way)


def ideal_distances(merits: Floats, weights: Floats, ideals: Ideals) -> tuple[Floats, Floats]:
    """(…, rows) twice: the distances from the best and from the worst point."""
    squares = weights * weights
    return np.sqrt(_totals(_inwards(ideals.best - merits), squares)), np.sqrt(
        _totals(_inwards(merits - ideals.worst), squares)
    )


def topsis(merits: Floats, weights: Floats, ideals: Ideals) -> Floats:
    """(…, rows): the distance from the worst point, over the sum of the distances from the best and the worst."""
    from_best, from_worst = ideal_distances(merits, weights, ideals)
    return ratio(from_worst, from_best + from_worst, 0.5)


def topsis_parts(merits: Floats, weights: Floats, ideals: Ideals) -> Floats:
    """(rows, n): the score, shared out as the criteria share the squared distance from the worst point."""
    squares = _inwards(merits - ideals.worst) * (weights * weights)
    return ratio(squares, squares.sum(axis=1, keepdims=True)) * topsis(merits, weights, ideals)[:, None]


def ranks(scores: Floats) -> Ints:
    """1 for the highest score. Equal scores share a rank and the next ranks are skipped (1, 2, 2, 4)."""
    m, order = scores.shape[-1], np.argsort(-scores, axis=-1)
    order += m * np.arange(np.prod(scores.shape[:-1], dtype=int)).reshape(*scores.shape[:-1], 1)
    ordered, places = scores.take(order), np.arange(1, m + 1)
    fresh = np.ones(scores.shape, dtype=bool)
    np.less(np.diff(ordered), -TIE, out=fresh[..., 1:])
    found = np.empty(scores.size, dtype=np.intp)
    found[order] = places if fresh.all() else np.maximum.accumulate(fresh * places, axis=-1)
    return found.reshape(scores.shape)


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
        ranked[:, j] = middle_places(np.bincount(inverse, weights))[inverse]
    return ranked


def middle_places(masses: Floats | Ints) -> Floats:
    """The rank that the rows of each distinct value share, from how many rows each has."""
    return np.cumsum(masses, dtype=np.float64) - (masses - 1) / 2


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
