"""`regress`: regression on principal components, in the user's own units."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np

from loadstone.analysis.components.adequacy import Adequacy
from loadstone.analysis.components.meaning import Blocks, find_blocks
from loadstone.analysis.fitting.evidence import Evidence
from loadstone.analysis.fitting.fit import Fit, fit_summary, with_root
from loadstone.analysis.fitting.moments import prepared
from loadstone.analysis.fitting.new_rows import Intake
from loadstone.analysis.fitting.opening import open_sample
from loadstone.analysis.fitting.pinning import pinned
from loadstone.analysis.fitting.retention import Kept, check_requested, keep
from loadstone.analysis.fitting.sample import Sample
from loadstone.analysis.fitting.units import Units, find_units
from loadstone.analysis.regression.contents import regression_contents
from loadstone.analysis.regression.cross_validation import CrossValidation, cross_validate, summarise_folds
from loadstone.analysis.regression.equation import Equation, written_terms
from loadstone.analysis.regression.findings import regression_findings
from loadstone.analysis.regression.series import differenced
from loadstone.analysis.regression.significance import COLUMNS, HeadlineTest, Significance
from loadstone.analysis.regression.worked import worked_regression
from loadstone.analysis.result import Savable
from loadstone.analysis.verbs import verb
from loadstone.errors import DataError, OptionError
from loadstone.findings import Finding
from loadstone.locale import Flag, say
from loadstone.methods import regression as steps
from loadstone.methods.correlation import component_names
from loadstone.methods.worked import Worked
from loadstone.numerics import regression
from loadstone.numerics.arrays import Floats, Ints
from loadstone.recipe.keywords import ApplyOptions, RegressOptions
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import RowTable, Table, Vector
from loadstone.tables.source import Batch, Source

EQUATION_TOLERANCE = 1e-3
"""The equation as printed misses no fitted value by more than this share of the residual standard deviation."""


class Quality(NamedTuple):
    """How well an equation fits. What needs degrees of freedom is NaN when none are left.

    `f` and `df` describe this equation, and `p` is that of the regression's `headline` test.
    """

    r_squared: float
    adjusted_r_squared: float
    residual_deviation: float
    f: float
    df: float
    p: float


@dataclass(frozen=True, repr=False)
class Regression(Savable):
    """The result of `regress`.

    `slopes` are those of the standardised response on every component, and `unexplained` is 1 − R² for every q.
    `levels` is the table as it was read. Under ``differences``, the changes in its `changed` rows were fitted.
    """

    kind = verb = "regress"
    fit: Fit
    slopes: Floats
    unexplained: Floats
    cross_validation: CrossValidation
    kept: Kept
    levels: Sample
    changed: Ints | None
    units: Units | None

    @classmethod
    def of(cls, sample: Sample, recipe: Recipe) -> Regression:
        if sample.screen.response is None:
            raise OptionError("bad-option", say("Name the column to explain with {--response}."), "response")
        if recipe.policy and recipe.policy.keeps_gaps:
            text = say(
                "{option} gives no complete rows to predict or to cross-validate on, so a regression cannot use it. "
                "Choose drop, mean, median or impute.",
                option=Flag("missing", recipe.policy.key),
            )
            raise OptionError("conflicting-options", text, "missing")
        with sample.threads():
            return cls._fitted(sample, recipe)

    @classmethod
    def _fitted(cls, levels: Sample, recipe: Recipe) -> Regression:
        original, units, changed = levels, find_units(levels, bool(recipe.period)), None
        if recipe.differences:
            original, changed = differenced(levels, bool(recipe.period), units)
            units = units and find_units(original, units.declared)
        sample = prepared(original)
        summary, parts = summarise_folds(sample, recipe.folds, recipe.seed, units)
        if not summary.moments.varying[-1]:
            text = say(
                'The response "{name}" is constant, so there is nothing to explain.', name=sample.screen.columns[-1]
            )
            raise DataError("constant-response", text)
        if summary.moments.count < 3:
            raise DataError("too-few-rows", say("A regression needs at least three rows."))
        fit = fit_summary(original, summary, recipe, precise=True)
        slopes, left = _solve(fit)
        if left[-1] < 1e-6 and fit.summary.moments.root is None:
            fit = fit_summary(original, with_root(summary), recipe, precise=True)
            slopes, left = _solve(fit)
        if recipe.n_components:
            check_requested(fit.spectrum, recipe.n_components)
        validation = cross_validate(fit.summary, parts, recipe.folds, recipe.seed, int(fit.spectrum.rank), units)
        if _by_error(recipe):
            errors = np.where(fit.spectrum.tied[: len(validation.rmse)], np.inf, validation.rmse)
            best = np.flatnonzero(errors <= errors.min() + 1e-10 * fit.summary.moments.deviations[-1])[0] + 1
            kept = Kept(*[int(best if np.isfinite(errors).any() else fit.spectrum.rank)] * 2)
        else:
            kept = keep(fit.spectrum, recipe, fit.m, None, Evidence(fit).thresholds)
        return cls(fit, slopes, left, validation, kept, levels, changed, units)

    @property
    def source(self) -> Source:
        return self.levels.source

    @property
    def rows_read(self) -> int:
        if not self.fit.recipe.differences:
            return super().rows_read
        return sum(len(batch.values) for batch in self.source.batches())

    @cached_property
    def recipe(self) -> Recipe:
        return pinned(self.fit.recipe, self.levels, self.verb, self.settings)

    @property
    def response(self) -> str:
        return self.fit.original.screen.columns[-1]

    @property
    def n_components(self) -> int:
        return int(self.kept.q)

    @property
    def by_error(self) -> bool:
        """Whether cross-validation chose the number of components."""
        return _by_error(self.fit.recipe)

    @property
    def settings(self) -> dict[str, Any]:
        chosen = {"retain": None} if self.by_error else {}
        return {**super().settings, **chosen, "response": self.response, "folds": self.cross_validation.folds}

    @property
    def _deviation(self) -> float:
        return float(self.fit.summary.moments.deviations[-1])

    @property
    def _shift(self) -> float:
        column = self.fit.original.screen.response
        return float(self.fit.original.source.shift[column]) if isinstance(column, int) else 0.0

    @property
    def response_mean(self) -> float:
        return float(self.fit.summary.moments.means[-1]) + self._shift

    @cached_property
    def _path(self) -> Floats:
        return steps.ORIGINAL_UNITS(self.fit.spectrum, self.slopes)

    def _in_units(self, standardised: Floats) -> Floats:
        return self.fit.expand(standardised * (self._deviation / self.fit.core.deviations))

    def _intercept(self, coefficients: Floats) -> float:
        return self.response_mean - float(coefficients @ (self.fit.moments.means + self.fit.original.shift))

    @cached_property
    def coefficients(self) -> Vector:
        """The change in the response for one unit of each factor. A constant factor has 0."""
        return Vector(self.criteria, self._in_units(self._path[:, self.n_components - 1]), "coefficient")

    @property
    def intercept(self) -> float:
        return self._intercept(self.coefficients.array)

    @property
    def standardised_coefficients(self) -> Vector:
        """The same in standard deviations of each factor and of the response."""
        return Vector(self.criteria, self.fit.expand(self._path[:, self.n_components - 1]), "standardised")

    @cached_property
    def significance(self) -> Significance:
        return Significance(self.fit, self.slopes, self.unexplained, self.n_components, self.by_error, self.units)

    @property
    def headline(self) -> HeadlineTest | None:
        """The F test that no factor matters, which is that of least squares. None where tests are withheld."""
        return self.significance.headline

    def _residual_deviation(self, q: int) -> float:
        return float(self._deviation * (self.significance.variance(q) * (self.fit.m - 1)) ** 0.5)

    def _quality(self, q: int) -> Quality:
        left, df, test = float(self.unexplained[q - 1]), self.significance.df(q), self.headline
        adjusted, p = 1 - left * (self.fit.m - 1) / df, test.p if test else np.nan
        return Quality(1 - left, adjusted, self._residual_deviation(q), steps.F_TEST(left, q, df), df, p)

    @cached_property
    def quality(self) -> Quality:
        """R², adjusted R², the residual standard deviation, F with its degrees of freedom, and the headline p."""
        return self._quality(self.n_components)

    @property
    def error(self) -> float:
        """The cross-validated error at the q in use; NaN if a fold has too few rows for that q."""
        rmse = self.cross_validation.rmse
        return float(rmse[self.n_components - 1]) if self.n_components <= len(rmse) else np.nan

    def _contrasts(self, q: int) -> Floats:
        """What turns the slopes on q orthonormal scores into the coefficients of the factors that vary."""
        return self.significance.contrasts(q) * (self._deviation / self.fit.core.deviations)[:, None]

    @cached_property
    def standard_errors(self) -> Vector:
        """Of the coefficients. They leave out the bias from the dropped components, so no test rests on them."""
        classical, robust = self.significance.errors(self.n_components, self._contrasts(self.n_components), False)
        errors = np.maximum(classical, robust) if self.units else classical
        return Vector(self.criteria, self.fit.expand(errors), "standard_error")

    @cached_property
    def components(self) -> Table:
        """The equation in components: each slope γ with its standard error, t, p, 95% interval and robust error."""
        q = self.n_components
        contrasts = np.diag(self._deviation / np.sqrt(self.fit.spectrum.values[:q]))
        tests = self.significance.tests(self.slopes[:q] * self._deviation, contrasts, of_factors=False)
        return Table(component_names(q), COLUMNS, tests, "component")

    @cached_property
    def explained(self) -> Vector:
        """Each component's share of the response's variance."""
        shares = self.slopes**2 * self.fit.spectrum.values
        return Vector(component_names(len(shares)), shares, "explained", "component")

    @cached_property
    def least_squares(self) -> Table | None:
        """Ordinary least squares on the factors that vary, with its tests. None if the factors are singular."""
        if self.fit.singular:
            return None
        values, significance = self._in_units(self._path[:, -1])[self.fit.varying], self.significance
        if significance.largest < len(values):
            return Table.of(self.fit.names, {**dict.fromkeys(COLUMNS, values * np.nan), "coefficient": values})
        return Table(self.fit.names, COLUMNS, significance.tests(values, self._contrasts(len(values)), of_factors=True))

    @property
    def least_squares_intercept(self) -> float | None:
        return None if self.fit.singular else self._intercept(self._in_units(self._path[:, -1]))

    @property
    def least_squares_quality(self) -> Quality | None:
        return None if self.fit.singular else self._quality(len(self.fit.names))

    @cached_property
    def sign_changes(self) -> list[str]:
        """The factors whose coefficient has the other sign in least squares."""
        opposed = self._path[:, -1] * self._path[:, self.n_components - 1] < -1e-20
        return [] if self.fit.singular else [self.fit.names[j] for j in np.flatnonzero(opposed)]

    @cached_property
    def vif(self) -> Vector | None:
        """Variance inflation factors. None if the factors are singular."""
        return Adequacy(self.fit).vif

    @cached_property
    def condition_indices(self) -> Vector:
        """Of the standardised factors; ∞ for a null component."""
        return Vector(self.explained.names, steps.CONDITION(self.fit.spectrum), "condition_index", "component")

    @cached_property
    def blocks(self) -> Blocks:
        """Factors that move together."""
        return find_blocks(self.fit, 0.7)

    @cached_property
    def equation(self) -> Equation:
        fit, q, significance = self.fit, self.n_components, self.significance
        whitening = fit.expand(significance.contrasts(q) / fit.core.deviations[:, None])
        deviation = np.nan if significance.withheld else float(np.fmax(self._residual_deviation(q), self.error))
        df = float(np.minimum(significance.df(q), significance.n_units - 1 if self.units else np.inf))
        return Equation(self.response_mean, fit.moments.means, self.coefficients.array, whitening, deviation, fit.m, df)

    @cached_property
    def terms(self) -> dict[str, str]:
        """What each coefficient multiplies, such as ``ln(GDP / Population)``."""
        return dict(zip(self.criteria, written_terms(self.levels, self.fit), strict=True))

    def digits(self, intercept: float, coefficients: Floats) -> Ints:
        """The significant digits that an intercept and each coefficient need, to give the fitted values."""
        moments, deviation = self.fit.moments, self._deviation
        reach = np.abs(moments.means + self.fit.original.shift) + moments.deviations * min(self.fit.m**0.5, 10)
        tolerance = EQUATION_TOLERANCE * deviation * max(float(self.unexplained[self.n_components - 1]) ** 0.5, 1e-4)
        return regression.digits_needed(np.append(intercept, coefficients), np.append(1, reach), tolerance)

    @property
    def coefficient_table(self) -> Table:
        """The whole equation: the intercept and each term's coefficient, with those of least squares."""
        columns = {
            "coefficient": np.append(self.intercept, self.coefficients),
            "standard_error": np.append(np.nan, self.standard_errors),
            "standardised": np.append(np.nan, self.standardised_coefficients),
        }
        if self.least_squares:
            columns["least_squares"] = np.append(self.least_squares_intercept or 0, self._in_units(self._path[:, -1]))
        return Table.of(["(intercept)", *self.terms.values()], columns, "term")

    def _refuse_differences(self) -> None:
        if self.fit.recipe.differences:
            text = say(
                "An equation fitted with {--differences} gives changes, so it cannot be saved or applied to single "
                "rows. {--coefficients} writes it as a table."
            )
            raise OptionError("conflicting-options", text, "differences")

    def predict(self, data: Any, **options: Unpack[ApplyOptions]) -> RowTable:
        """For new rows, whose columns are matched by name: the columns prediction, low and high (95%)."""
        self._refuse_differences()
        return self.equation.table(Intake.of(self.fit).open(data, Recipe.for_verb("apply", options)))

    @property
    def residuals(self) -> RowTable:
        """Each row's observed and fitted response, and their difference."""
        sample, equation, shift = self.fit.summary.sample, self.equation, self._shift
        screen = sample.screen

        def work(batch: Batch) -> list[Any]:
            values = screen.treated(screen.raw(batch)).values
            observed, fitted = values[:, -1] + shift, equation.predict(values[:, :-1])
            return [observed, fitted, observed - fitted]

        table = RowTable(sample.source, ["observed", "fitted", "residual"], work)
        if self.changed is None:
            return table
        source = self.levels.source
        values = np.full((sum(len(batch.values) for batch in source.batches()), 3), np.nan)
        values[self.changed] = np.asarray(table)
        return RowTable(source, table.columns, lambda batch: values[batch.start : batch.start + len(batch.values)].T)

    @property
    def worked(self) -> list[Worked]:
        return worked_regression(self)

    def model_contents(self, lang: str = "en") -> dict[str, Any]:
        self._refuse_differences()
        return self._contents(lang)

    def _contents(self, lang: str) -> dict[str, Any]:
        return regression_contents(self)

    def _findings(self) -> list[Finding]:
        return regression_findings(self)


def _by_error(recipe: Recipe) -> bool:
    return not any(key in recipe.chosen for key in ("n_components", "retain", "variance"))


def _solve(fit: Fit) -> tuple[Floats, Floats]:
    joint = fit.summary.moments
    if fit.core is not fit.moments:
        joint = joint.take(np.append(fit.varying, len(fit.criteria)))
    slopes = steps.COMPONENT_SLOPES(joint, fit.spectrum)
    return slopes, regression.unexplained(joint, fit.spectrum, slopes)


@verb("regress")
def regress(data: Any, response: Any = None, **options: Unpack[RegressOptions]) -> Regression:
    """Regress a response on the first principal components of the other columns, and return to original units.

    The number of components is the one with the least cross-validated error, unless ``n_components``, ``retain`` or
    ``variance`` is given. With all of them it is ordinary least squares.

    Parameters
    ----------
    data
        As for `weigh`.
    response
        A column's name, or a vector with a number for each row.
    {options}

    Examples
    --------
    >>> import loadstone
    >>> result = loadstone.regress(loadstone.example("longley"), "Employed", n_components=3)
    >>> round(result.quality.r_squared, 3)
    0.986
    """
    sample, recipe = open_sample(data, Recipe.for_verb("regress", {**options, "response": response}))
    sample.keep_tested_rows(recipe.seed)
    return Regression.of(sample, recipe)
