"""The tests and intervals of a regression: which errors they rest on, and when none is given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.rows import RowBlock
from loadstone.analysis.fitting.units import Units, hides_panel
from loadstone.analysis.regression.series import SMOOTH, dated_order, may_be_series
from loadstone.findings import Finding, warning
from loadstone.locale import Flag, joined, say
from loadstone.methods import regression as steps
from loadstone.numerics import regression, sandwich
from loadstone.numerics.arrays import Floats, ratio
from loadstone.numerics.inference import LEVEL
from loadstone.numerics.periods import shared_part
from loadstone.numerics.sandwich import Lags, Sandwich, Within
from loadstone.tables.source import CACHED_CELLS, Batch

ONE_SIDED = 1.645
UNDATED = 2.576
"""Rows without dates may only be sorted by region or kind, so their residuals must give stronger evidence."""
SHORT = 50
"""The residuals of a shorter series often hide that it drifts."""
UNEQUAL = 2.0
"""From this many standard errors of excess spread, tests use robust errors. Simulation set it: see the manual."""
LOPSIDED = 1.5
"""Half of it is enough if leverages vary this much more than among normal rows: far rows hide their own errors."""
LEAST_UNITS = 4
EXACT = 1e-20
"""With less than this unexplained, the residuals are rounding."""
COLUMNS = ("coefficient", "standard_error", "t", "p", "low", "high", "robust_error")


class HeadlineTest(NamedTuple):
    """The F test that no factor matters, on `n_components` of the components: all, unless they leave no residual."""

    f: float
    df_model: float
    df: float
    p: float
    n_components: int


class Residuals(NamedTuple):
    """What one pass over the residuals gives, for the equation and for the largest model that leaves any.

    `within` is the largest model within periods, if the units of a panel share a trend or shocks.
    """

    kept: Sandwich
    largest: Sandwich
    lags: Lags
    within: Within | None = None

    def merge(self, other: Residuals) -> Residuals:
        return Residuals(self.kept.merge(other.kept), self.largest.merge(other.largest), self.lags.merge(other.lags))


@dataclass(frozen=True)
class Significance:
    """`slopes` and `unexplained` are as in `Regression`, and `searched` says whether the response chose q."""

    fit: Fit
    slopes: Floats
    unexplained: Floats
    q: int
    searched: bool
    units: Units | None

    def df(self, k: int) -> float:
        """The classical degrees of freedom of k components; NaN if none is left."""
        left = self.fit.m - k - 1
        return left if left > 1e-9 else np.nan

    def variance(self, k: int) -> float:
        """The classical variance of a slope on orthonormal scores, for a response of length 1."""
        return float(self.unexplained[k - 1]) / self.df(k)

    @property
    def rank(self) -> int:
        return int(self.fit.spectrum.rank)

    @property
    def largest(self) -> int:
        """Least squares takes every component. If that fits each row exactly, the equation's own must do."""
        return self.q if np.isnan(self.df(self.rank)) else self.rank

    @property
    def _roots(self) -> Floats:
        return np.sqrt(self.fit.spectrum.values[: self.largest])

    def contrasts(self, k: int) -> Floats:
        """What turns the slopes on k orthonormal scores into standardised coefficients."""
        return self.fit.spectrum.vectors(k) / self._roots[:k]

    @cached_property
    def n_units(self) -> int:
        """The units of a panel that have a row in the fit."""
        assert self.units is not None
        return self.units.count_in(self.fit.summary)

    @cached_property
    def _order(self) -> np.ndarray | slice | None:
        return None if self.units else dated_order(self.fit.summary.sample, bool(self.fit.recipe.period))

    @cached_property
    def _residuals(self) -> Residuals:
        fit, q, k, units = self.fit, self.q, self.largest, self.units
        whole, sample, screen = fit.summary.moments, fit.summary.sample, fit.summary.sample.screen
        whitening, slopes = fit.expand(self.contrasts(k)), self.slopes[:k] * self._roots
        factors = None if fit.singular or k < self.rank else self.contrasts(k)
        short = fit.m < SHORT
        models = [(q, self.variance(q), None), (k, self.variance(k), factors)]

        def examined(block: RowBlock) -> Residuals:
            roots = np.sqrt(block.masses)
            unit = whole.centre(block.values) * whole.inverse_lengths * roots[:, None]
            u, constant, found = unit[:, :-1] @ whitening, roots / np.sqrt(whole.weight), []
            for size, variance, contrasts in models:
                own = u[:, :size], constant, unit[:, -1] - u[:, :size] @ slopes[:size]
                if units is None:
                    found.append(steps.ROBUST_ERRORS(*own, variance, contrasts))
                else:
                    members = units.among(block.positions)[0]
                    found.append(steps.UNIT_ERRORS(*own, members, contrasts))
            lags = sandwich.lags_of(u, own[2], unit[:, -1], short)
            if units and self.unexplained[k - 1] >= EXACT:
                panel = members, units.times[block.positions]
                if any(shared_part(ratio(series, roots), *panel).any() for series in (unit[:, -1], own[2])):
                    kept, largest = (steps.PERIOD_ERRORS(*own, *panel, some) for some in (np.eye(q, k), factors))
                    return Residuals(kept.widened(q), largest.widened(k), lags, largest)
            return Residuals(found[0], found[1], lags)

        def work(batch: Batch, span: slice) -> Residuals:
            return examined(screen.for_fit(batch, span)[0])

        if self.units or isinstance(self._order, np.ndarray):
            batch = next(sample.loaded(Flag("period")).source.batches())
            return examined(screen.for_fit(batch, slice(None) if self._order is None else self._order)[0])
        with sample.threads():
            return sample.reduce_spans(work, Residuals.merge, cells=CACHED_CELLS)

    @property
    def shared(self) -> bool:
        """Whether the response or the residuals of a panel's units move together from period to period."""
        return bool(self.units) and not np.isnan(self.df(self.q)) and self._residuals.within is not None

    @cached_property
    def serial(self) -> tuple[float, float] | None:
        """For rows in time order, the residuals' lag-1 correlation and its mean under independent errors."""
        left, dated = float(self.unexplained[self.largest - 1]), self._order is not None
        if self.units or np.isnan(self.df(self.q)) or left < EXACT:
            return None
        if not (dated or may_be_series(self.fit.summary.sample)):
            return None
        lags = self._residuals.lags
        if not dated and (
            self._smoothness < max(SMOOTH, ONE_SIDED / np.sqrt(self.fit.m)) or not (lags.rises and lags.falls)
        ):
            return None  # a table that is sorted by its response looks smooth too
        return steps.SERIAL(lags, left, self.fit.m)

    @property
    def _smoothness(self) -> float:
        """The factors' mean lag-1 correlation."""
        return float(np.average(self._residuals.lags.columns, weights=self._roots**2))

    def _only_in_levels(self, chance: float) -> bool:
        """Whether the response drifts or seems to follow the factors, while its changes do not follow theirs."""
        lags, k = self._residuals.lags, self.largest

        def related(left: float, df: float) -> bool:
            return df > 0 and regression.f_tail(steps.F_TEST(max(left, EXACT), k, df), k, df) < 1 - LEVEL

        suspect = lags.response > chance or related(float(self.unexplained[k - 1]), self.df(k))
        return suspect and not related(*sandwich.unexplained_changes(lags))

    @cached_property
    def withheld(self) -> Finding | None:
        """Why there are no tests and no intervals."""
        if hides_panel(self.fit.original):
            text = say(
                "The labels suggest a panel, whose units cannot be followed across a cluster, so no tests or "
                "intervals are given. Run it on one machine or, if the rows are independent, name them with {--label}."
            )
            return warning("tests-withheld", text)
        if self.units and self.n_units < LEAST_UNITS:
            text = say(
                "Tests and intervals need at least {least} units, so none are given. {--by} fits each unit by itself.",
                least=LEAST_UNITS,
            )
            return warning("tests-withheld", text)
        if self.shared and np.isnan(self._residuals.largest.covariance).any():
            text = say(
                "The units share a trend or shocks, and a factor is the same for all units in each period. Its effect "
                "cannot be told from theirs, so no tests or intervals are given. Leave it out with {--exclude}."
            )
            return warning("tests-withheld", text)
        if self.serial is None:
            return None
        (r, expected), chance = self.serial, ONE_SIDED / np.sqrt(self.fit.m)
        remedy = [] if self.fit.recipe.differences else [say("{--differences} relates their changes instead.")]
        if r - expected > (UNDATED / np.sqrt(self.fit.m) if self._order is None else chance):
            text = say(
                "The rows form a series, and the residuals carry over from one to the next (r = {r:.2f}). "
                "Such series seem related even when they are not, so no tests or intervals are given, and R² and the "
                "cross-validated error flatter the equation.",
                r=r,
            )
            return warning("serial-correlation", joined([text, *remedy]))
        if self.fit.m < SHORT and self._smoothness > chance / 2 and self._only_in_levels(chance):
            text = say(
                "The series drift, and are too short for their residuals to show whether that alone makes them seem "
                "related. Their changes from one period to the next show no relation, so no tests or intervals are "
                "given."
            )
            return warning("serial-correlation", joined([text, *remedy]))
        if max(r - expected, self._smoothness) < -chance / 2:
            text = say(
                "The factors and the residuals swing back and forth from one period to the next (r = {r:.2f}), as the "
                "differences of steady series do. Tests and intervals would not keep their rates, so none are given.",
                r=r,
            )
            return warning("serial-correlation", text)
        return None

    @cached_property
    def robust(self) -> bool:
        """Whether tests allow for robust errors: in a panel, and where the residuals' variance is unequal."""
        if self.units or np.isnan(self.df(self.q)) or self.unexplained[self.largest - 1] < EXACT:
            return self.units is not None
        found = (self._residuals.kept, self.q), (self._residuals.largest, self.largest)
        rows = self.fit.summary.moments.count
        means = ((own, self.unexplained[k - 1] / (rows - k - 1)) for own, k in found)
        usual = 2 / self.largest - 2 / rows  # the squared coefficient of variation of the leverages
        lopsided = self._residuals.largest.concentration[-1] * rows - 1 > LOPSIDED * usual
        cut = UNEQUAL / 2 if lopsided else UNEQUAL
        return any(sandwich.excess_spread(own, mean, rows) > cut for own, mean in means)

    def _sandwich(self, k: int, of_factors: bool) -> Sandwich:
        return self._residuals.largest if of_factors and k == self.largest else self._residuals.kept

    def errors(self, k: int, contrasts: Floats, of_factors: bool) -> tuple[Floats, Floats]:
        """The classical and the robust errors of some contrasts of the slopes on k orthonormal scores."""
        sizes = np.abs(contrasts).max(axis=1)  # taken out, so that extreme units do not overflow in the squares
        contrasts = ratio(contrasts, sizes[:, None])
        classical = sizes * np.sqrt(self.variance(k) * (contrasts**2).sum(axis=1))
        if np.isnan(self.df(k)) or self.withheld:
            return np.full_like(classical, np.nan), np.full_like(classical, np.nan)
        robust = ((contrasts @ self._sandwich(k, of_factors).covariance) * contrasts).sum(axis=1)
        return classical, sizes * np.sqrt(np.maximum(robust, 0))

    def _robust_df(self, own: Sandwich, k: int) -> Floats:
        df = np.clip(ratio(1.0, own.concentration) - (self.units is not None), 1, self.df(k))
        return np.where(own.alone > 1e-6, np.nan, df)

    def tests(self, values: Floats, contrasts: Floats, of_factors: bool) -> Floats:
        """`COLUMNS` for the slopes on the kept components or, with `of_factors`, for those of least squares."""
        k = contrasts.shape[1]
        classical, robust = self.errors(k, contrasts, of_factors)
        errors, df, tries = classical, np.full(len(values), self.df(k)), np.ones(len(values))
        if self.withheld or np.isnan(self.df(k)) or (of_factors and self.filled):
            df[:] = np.nan
        elif self.robust:
            errors, df = np.maximum(classical, robust), self._robust_df(self._sandwich(k, of_factors), k)[:-1]
        if self.searched and k > 1 and not of_factors:  # a small residual is what chose k, so it flatters too
            tries[1:], df = self.rank - 1, np.minimum(df, self.df(self.largest))
        return np.column_stack([values, classical, *steps.T_TESTS(values, errors, df, tries), robust])

    @property
    def filled(self) -> bool:
        """Whether cells of the factors were filled in."""
        gaps = self.fit.summary.gaps
        return self.fit.summary.sample.screen.filler is not None and gaps.holed > gaps.dropped

    @property
    def untestable(self) -> bool:
        """Whether least squares leaves no residual, and the response chose what stands in for it."""
        return self.largest < self.rank and self.searched

    @cached_property
    def headline(self) -> HeadlineTest | None:
        k, df = self.largest, self.df(self.largest)
        if self.withheld or self.untestable or np.isnan(df):
            return None
        f, first = steps.F_TEST(float(self.unexplained[k - 1]), k, df), float(k)
        if self.robust:
            own, moved = self._residuals.within or (self._residuals.largest, 0.0)
            corrected, first = sandwich.corrected_f(self.slopes[:k] * self._roots + moved, own.covariance)
            f, df = min(f, corrected), float(self._robust_df(own._replace(alone=0 * own.alone), k)[-1])
        return None if np.isnan(f) else HeadlineTest(f, first, df, regression.f_tail(f, first, df), k)
