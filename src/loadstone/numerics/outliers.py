"""Skewness, kurtosis, and the treatment of outlying cells that index builders use."""

from __future__ import annotations

import numpy as np

from loadstone.numerics.arrays import Floats, Mask, ratio

MOST_SKEW, MOST_KURTOSIS = 2.0, 3.5
"""A column is treated if it reaches both (Groeneveld and Meeden's thresholds, as the JRC and COINr use them)."""
MOST_MOVED = 5
LOG_MARGIN = 0.01
"""The logarithm starts this share of the range below the least value."""


def shape(values: Floats) -> tuple[Floats, Floats]:
    """Each column's sample skewness and excess kurtosis over the cells that it has; NaN with fewer than four."""
    apart = np.array(values, dtype=np.float64, order="F")
    absent = np.isnan(apart)
    m = len(apart) - np.count_nonzero(absent, axis=0)
    np.copyto(apart, 0.0, where=absent)
    apart -= ratio(apart.sum(axis=0), m)
    np.copyto(apart, 0.0, where=absent)
    size = np.maximum(apart.max(axis=0), -apart.min(axis=0))
    apart /= np.where(size > 0, size, 1.0)
    squares = apart * apart
    pairs = (apart, apart), (squares, apart), (squares, squares)
    second, third, fourth = (ratio(np.einsum("ij,ij->j", *pair), m) for pair in pairs)
    m = np.where(m < 4, np.nan, m)
    skewness = ratio(third, second**1.5, np.nan) * np.sqrt(m * (m - 1)) / (m - 2)
    kurtosis = ((m + 1) * (ratio(fourth, second**2, np.nan) - 3) + 6) * (m - 1) / ((m - 2) * (m - 3))
    return skewness, kurtosis


def _fails(skewness: Floats, kurtosis: Floats) -> Mask:
    return (np.abs(skewness) >= MOST_SKEW) & (kurtosis >= MOST_KURTOSIS)


def treatment(values: Floats, most: int = MOST_MOVED) -> tuple[Floats, Floats, Floats]:
    """For each column the bounds to hold it within, and the origin of its logarithm (NaN for none).

    The extreme value on the side of the skew moves to the next distinct one until the column passes or `most` cells
    have moved. A column that still fails keeps its cells and takes the logarithm. A column of two values, such as a
    rare dummy, has no outliers to treat.
    """
    n = values.shape[1]
    low, high, origin = np.full(n, -np.inf), np.full(n, np.inf), np.full(n, np.nan)
    skewness, kurtosis = shape(values)
    distinct = {j: np.unique(values[~np.isnan(values[:, j]), j]) for j in np.flatnonzero(_fails(skewness, kurtosis))}
    left = {j: own for j, own in distinct.items() if len(own) > 2}  # the values that each failing column still has
    while left:
        for j, own in left.items():
            if skewness[j] >= 0:
                left[j], high[j] = own[:-1], own[-2]
            else:
                left[j], low[j] = own[1:], own[1]
        columns = list(left)
        cells = values.T[columns].T
        held = np.clip(cells, low[columns], high[columns])
        skewness[columns], kurtosis[columns] = shape(held)
        moved, failing = np.count_nonzero(np.abs(held - cells) > 0, axis=0), _fails(skewness, kurtosis)
        for j, count in zip(columns, moved, strict=True):
            if not failing[j]:
                del left[j]
            elif count >= most or len(left[j]) < 3:
                del left[j]
                least, greatest = distinct[j][[0, -1]]
                low[j], high[j], origin[j] = least, np.inf, least - LOG_MARGIN * (greatest - least)
    return low, high, origin
