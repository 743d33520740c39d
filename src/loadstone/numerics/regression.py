"""Regression on components, from moments whose last column is the response."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, ratio
from loadstone.numerics.inference import LEVEL
from loadstone.numerics.moments import Moments
from loadstone.numerics.spectrum import Spectrum

FACTORS = slice(None, -1)
_RUNS = 1021


def component_slopes(moments: Moments, spectrum: Spectrum) -> Floats:
    """(…, k): the slope of the standardised response on each component's scores. A null component gets 0."""
    inverse, vectors = moments.inverse_lengths, spectrum.vectors()
    if moments.root is not None:
        unit = moments.root * inverse
        along = unit[:, -1] @ (unit[:, :-1] @ vectors)
    else:
        assert moments.cross is not None
        along = ((moments.cross[..., -1, :-1] * inverse[..., :-1] * inverse[..., -1:])[..., None, :] @ vectors)[
            ..., 0, :
        ]
    return ratio(along, spectrum.values)


def slope_path(spectrum: Spectrum, slopes: Floats) -> Floats:
    """(…, n, k): the standardised coefficients for every q, by one cumulative sum."""
    return np.cumsum(spectrum.vectors() * slopes[..., None, :], axis=-1)


def unexplained(moments: Moments, spectrum: Spectrum, slopes: Floats) -> Floats:
    """(k,): 1 − R² for every q, summed from the small end so that a close fit keeps its digits."""
    parts = slopes**2 * spectrum.values
    if moments.root is None:
        left = max(1 - parts.sum(), 0.0)
    else:
        unit = moments.root * moments.inverse_lengths
        left = ((unit[:, -1] - unit[:, :-1] @ (spectrum.vectors() @ slopes)) ** 2).sum()
    later: Floats = np.append(np.cumsum(parts[:0:-1])[::-1], 0.0) + left
    return later


def held_out_errors(train: Moments, spectrum: Spectrum, test: Moments, unit: float) -> Floats:
    """(…, k): the weighted sum of squared errors on `test` for every q, with the response measured in `unit`."""
    path = slope_path(spectrum, component_slopes(train, spectrum))
    path *= (train.inverse_lengths[..., :-1] * np.sqrt(train.squares[..., -1:]))[..., None]
    scale = np.where(train.varying, train.scale, np.maximum(train.scale, test.scale))  # a constant's scale says nothing
    contrast = np.concatenate([-path, np.ones_like(path[..., :1, :])], axis=-2) * (scale[..., -1:, None] / unit)
    shrink = test.scale / scale
    apart = (test.origin - train.origin) / scale + test.offset * shrink - train.offset * (train.scale / scale)
    bias = (apart[..., None, :] @ contrast)[..., 0, :]
    contrast *= shrink[..., None]
    if test.cross is None:
        assert test.root is not None
        spread = ((test.root @ contrast) ** 2).sum(axis=-2)
    else:
        spread = np.maximum((contrast * (test.cross @ contrast)).sum(axis=-2), 0)
    errors: Floats = spread + np.asarray(test.weight)[..., None] * bias**2
    return errors


@lru_cache(maxsize=4)
def _fold_pattern(folds: int, seed: int) -> Ints:
    runs = np.tile(np.arange(folds), (_RUNS if folds <= 1000 else 1, 1))
    return np.random.default_rng(seed).permuted(runs, axis=1).ravel()


def fold_of(positions: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold, from its position alone: every run of K rows is dealt to the K folds in a seeded order."""
    pattern = _fold_pattern(folds, seed)
    return pattern[positions % len(pattern)]  # `take` would wrap by subtracting again and again


class Estimates(NamedTuple):
    """Each coefficient's t, two-sided p and 95% interval."""

    t: Floats
    p: Floats
    low: Floats
    high: Floats


def t_quantile(df: Floats | float, tries: Floats | float = 1) -> Floats:
    """The multiplier of a two-sided 95% interval, for the most striking of so many `tries`."""
    from scipy.special import stdtrit

    return np.asarray(stdtrit(df, 1 - (1 - LEVEL) / 2 / tries), dtype=np.float64)


def t_tests(values: Floats, errors: Floats, df: Floats | float, tries: Floats | float = 1) -> Estimates:
    """Student's tests and intervals, with Bonferroni's allowance for `tries`. They are NaN where `df` is."""
    from scipy.special import stdtr

    t, half = np.where(np.isnan(df), np.nan, ratio(values, errors, np.nan)), t_quantile(df, tries) * errors
    return Estimates(t, np.minimum(2 * tries * stdtr(df, -np.abs(t)), 1.0), values - half, values + half)


def f_statistic(left: float, q: int, df: float) -> float:
    """F, from 1 − R²."""
    return float(ratio((1 - left) * df, left * q, np.nan))


def f_tail(statistic: float, first: float, second: float) -> float:
    """The p of F with these degrees of freedom."""
    from scipy.special import fdtrc

    return float(fdtrc(first, second, statistic))


def digits_needed(coefficients: Floats, reach: Floats, tolerance: float) -> Ints:
    """Significant digits at which rounding all the coefficients moves no fitted value by more than `tolerance`.

    `reach` is the greatest size of what each coefficient multiplies.
    """
    terms = np.maximum(np.abs(coefficients) * reach * len(coefficients) / 2 / tolerance, 1)
    return np.array(np.minimum(np.ceil(np.log10(terms)) + 1, 17), dtype=np.intp)


def prediction_margin(t_squared: Floats, residual_deviation: float, m: float, df: float) -> Floats:
    """Half the width of the 95% interval for a new row, given its T² in the kept components."""
    return t_quantile(df) * residual_deviation * np.sqrt(1 + 1 / m + t_squared / (m - 1))
