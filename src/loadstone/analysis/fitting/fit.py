"""A table's moments and spectrum: what every result is derived from."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from loadstone.analysis.fitting.categories import not_implied, variable_codes
from loadstone.analysis.fitting.matrix import summarise_matrix
from loadstone.analysis.fitting.moments import Summary, estimated_block, summarise, weight_findings
from loadstone.analysis.fitting.opening import open_sample
from loadstone.analysis.fitting.rows import RowBlock
from loadstone.analysis.fitting.sample import Rows, Sample, needs_rows
from loadstone.analysis.fitting.treatment import Treated, treated_outliers, treatment_findings, worked_preparation
from loadstone.analysis.fitting.units import Units, find_units
from loadstone.errors import DataError
from loadstone.findings import Finding, warning
from loadstone.locale import Words, count, joined, quoted, say
from loadstone.methods import correlation as steps
from loadstone.methods.correlation import Estimated, Estimator
from loadstone.methods.worked import Excerpt, Worked
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.moments import Moments, column_ranges, correlations, triangular_root
from loadstone.numerics.redundancy import dependent_columns
from loadstone.numerics.spectrum import Spectrum, ill_conditioned
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import Table

_HELD_CELLS = 12_000_000
MOST_SQUARE = 2000
"""A wide table with more criteria than this gives no table of criteria by criteria."""


@dataclass(frozen=True, repr=False)
class Fit:
    """The decomposed correlations of a table.

    Attributes
    ----------
    original
        The sample before its preparation was fitted, from which a resample starts.
    moments, core
        The moments of all criteria, and of those that vary. The spectrum is that of the second.
    varying
        Which criteria vary.
    """

    recipe: Recipe
    original: Sample
    summary: Summary
    moments: Moments
    varying: Ints
    core: Moments
    spectrum: Spectrum

    @property
    def criteria(self) -> tuple[str, ...]:
        return self.original.criteria

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The criteria that vary."""
        criteria = self.criteria
        return criteria if self.core is self.moments else tuple(criteria[j] for j in self.varying)

    @property
    def n_rows(self) -> int:
        """The rows analysed."""
        return self.summary.gaps.rows - self.summary.gaps.dropped

    @property
    def m(self) -> float:
        """The number of rows that tests count on."""
        return self.summary.m

    @property
    def has_rows(self) -> bool:
        """Whether rows can be looked at: not those of a typed matrix, nor of a cluster."""
        return not self.recipe.matrix and self.original.source.kind != "cluster"

    @property
    def has_scores(self) -> bool:
        """Whether there are rows to compare by their scores. A row that keeps a gap has none."""
        gaps = self.summary.gaps
        return self.has_rows and (not self.keeps_gaps or gaps.rows - gaps.holed > 1)

    @property
    def estimator(self) -> Estimator:
        """The way in which R was found."""
        return self.summary.estimator

    @property
    def keeps_gaps(self) -> bool:
        """Whether rows entered the fit with cells missing."""
        policy = self.original.screen.policy
        return bool(policy and policy.keeps_gaps and self.summary.gaps.holed)

    @property
    def weighted(self) -> bool:
        """Whether the rows have weights."""
        return self.original.screen.weights is not None

    @cached_property
    def units(self) -> Units | None:
        """The units of a panel, which is declared or plain from the labels. None for rows that are independent."""
        return None if self.recipe.matrix else find_units(self.original, bool(self.recipe.period))

    @property
    def singular(self) -> bool:
        return bool(self.spectrum.rank < len(self.varying))

    @property
    def too_wide(self) -> bool:
        """Whether there are too many criteria for a table of all of them by all."""
        return self.core.cross is None and len(self.varying) > MOST_SQUARE

    def sample(self, purpose: Words, gathers: bool = False) -> Sample:
        """The rows again, for some `purpose`, which may need to bring them to this machine."""
        if self.recipe.matrix:
            text = say("{purpose} needs the rows of a table, and a matrix has none.", purpose=purpose)
            raise DataError("needs-rows", text)
        if gathers and not self.has_rows:
            raise needs_rows(purpose)
        return self.summary.sample

    def estimated_block(self) -> RowBlock:
        """All rows and criteria, as the estimator took them."""
        return estimated_block(self.sample(say("Looking at single rows"), gathers=True), self.estimator)

    @property
    def variables(self) -> Ints | None:
        """For each of `names`, a code that it shares only with other categories of its variable. None without any."""
        variables = self.original.screen.variables
        return variable_codes(variables, len(self.criteria))[self.varying] if variables else None

    @cached_property
    def _free(self) -> tuple[Sequence[str], Spectrum]:
        """The criteria and their spectrum, without the one category of each variable that the others imply."""
        if self.variables is None:
            return self.names, self.spectrum
        free = np.flatnonzero(not_implied(self.variables))
        return [self.names[j] for j in free], steps.DECOMPOSE(self.core.take(free))

    def held(self) -> Fit:
        """The same fit with a streamed table in memory if it is small, for work that reads the rows many times."""
        source = self.summary.sample.source
        if source.kind != "stream" or self.summary.gaps.rows * len(source.columns) > _HELD_CELLS:
            return self
        sample = self.summary.sample.loaded(say("Resampling"))
        original = self.original._replace(source=sample.source)
        return replace(self, original=original, summary=self.summary._replace(sample=sample))

    def with_recipe(self, recipe: Recipe) -> Fit:
        """The same fit under choices that do not change it. What has been found of its rows is not sought again."""
        other = replace(self, recipe=recipe)
        other.__dict__.update({key: found for key, found in self.__dict__.items() if key in ("ranges", "units")})
        return other

    def some_rows(self, most: int, named: bool = True) -> Rows:
        """All rows that can be scored or, if the table has more than `most`, a seeded sample."""
        total = self.summary.gaps.rows
        random = np.random.default_rng(self.recipe.seed)
        chosen = np.arange(total) if total <= most else random.choice(total, most, replace=False)
        return self.sample(say("Looking at single rows"), gathers=True).rows(chosen, named)

    def expand(self, values: Floats, axis: int = 0, otherwise: float = 0.0) -> Floats:
        """Values for the criteria that vary, with `otherwise` put in for the constant ones."""
        if self.core is self.moments:
            return values
        shape = list(values.shape)
        shape[axis] = len(self.criteria)
        full = np.full(shape, otherwise)
        np.moveaxis(full, axis, 0)[self.varying] = np.moveaxis(values, axis, 0)
        return full

    @cached_property
    def ranges(self) -> tuple[Floats, Floats]:
        """Each criterion's least and greatest value."""
        n, moments = len(self.criteria), self.moments
        if np.isfinite(moments.low).all():
            return moments.low, moments.high

        def extremes(block: RowBlock) -> Any:
            block = block if block.weights is None else block.only(block.weights > 0)
            return column_ranges(block.values[:, :n]) if len(block.rows) else (np.full(n, np.inf), np.full(n, -np.inf))

        found: tuple[Floats, Floats] = self.sample(say("Finding the range")).reduce(
            extremes, lambda a, b: (np.minimum(a[0], b[0]), np.maximum(a[1], b[1]))
        )
        return found

    def describe(self) -> Table:
        """Each criterion's mean and standard deviation."""
        means = self.moments.means + self.summary.sample.shift
        return Table.of(self.criteria, {"mean": means, "deviation": self.moments.deviations})

    def excerpt(self, most: int, sample: Sample | None = None) -> Excerpt | None:
        """The first rows that can be scored, as prepared, in the criteria that vary. None if they are not at hand."""
        if not self.has_rows:
            return None
        sample = sample or self.summary.sample.screened(partial=self.keeps_gaps)
        rows = sample.rows(np.arange(min(most + self.summary.gaps.dropped, self.summary.gaps.rows, 10 * most)))
        values = (rows.values[:most, : len(self.criteria)] + sample.shift)[:, self.varying]
        return Excerpt(rows.names[:most], self.names, values, self.n_rows)

    def correlations(self, columns: Ints | slice = slice(None)) -> Floats:
        """R among the criteria that vary, or some of them."""
        moments = self.core.take(columns)
        if moments.cross is None and moments.root is not None:
            if moments.root.shape[1] > MOST_SQUARE:
                text = say("A table of criteria by criteria is made for at most {most:,} criteria.", most=MOST_SQUARE)
                raise DataError("too-large", text)
            moments = moments._replace(cross=moments.root.T @ moments.root)
        return correlations(moments)

    @cached_property
    def treated(self) -> list[Treated]:
        """The criteria whose outliers were treated."""
        return treated_outliers(self.summary)

    @property
    def worked_preparation(self) -> list[Worked]:
        """The steps that changed cells."""
        return worked_preparation(self.summary, self.treated)

    @property
    def worked_correlations(self) -> list[Worked]:
        """The estimator's steps to R."""
        return self.estimator.worked(self._estimated)

    @property
    def _estimated(self) -> Estimated:
        means = self.core.means + self.summary.sample.shift[self.varying]
        return Estimated(
            self.names,
            means,
            self.core.deviations,
            self.n_rows,
            self.weighted,
            self.summary.least,
            self.excerpt,
            lambda most: self.correlations(slice(most)),
            self.summary.latent,
        )

    def worked(self, kept: int) -> list[Worked]:
        """Every step from the table to the spectrum of all criteria, showing `kept` eigenvectors."""
        spectrum = functools.partial(steps.shown_spectrum, self.names, self.spectrum, kept)
        found = [*self.worked_preparation, *self.worked_correlations, Worked(steps.DECOMPOSE, spectrum)]
        if not self.recipe.matrix and all(worked.step is not steps.STANDARDISE for worked in found):
            found.append(steps.worked_z(self._estimated))  # R did not need Z, but the scores do
        return found

    @cached_property
    def table_findings(self) -> tuple[Finding, ...]:
        found = [*self.original.source.reading.findings, *self.summary.findings, *weight_findings(self.summary)]
        if self.summary.sample.screen.changes_cells:
            found += treatment_findings(self.summary, self.treated)
        if self.core is not self.moments:
            constant = np.flatnonzero(~self.moments.varying)
            text = count(
                "{names} is constant: it has the same value in every row, so it cannot tell them apart. Its weight "
                "is 0, and the rest is as it would be without it.",
                "{names} are constant: each has the same value in every row, so they cannot tell them apart. Their "
                "weight is 0, and the rest is as it would be without them.",
                len(constant),
                names=quoted((self.criteria[j] for j in constant[:8]), total=len(constant)),
            )
            found.append(warning("constant-criterion", text))
        return tuple(found)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those of the table, and of the matrix of all its criteria."""
        if not self.singular or self._free[1].rank == len(self._free[0]):
            return self.table_findings
        if self.summary.latent and self.summary.least < 0:  # the repair has its own finding
            return self.table_findings
        effect = say("Weights and components are still well defined; only what needs the matrix's inverse is not.")
        return (*self.table_findings, warning("singular", joined([self.why_singular, effect])))

    @cached_property
    def why_singular(self) -> Words:
        n = len(self.varying)
        if self.core.count <= n:
            return say(
                "With {m:,} rows and {n:,} criteria the correlation matrix is singular: {names} all depend on each "
                "other, as they must without more rows than criteria.",
                m=int(self.core.count),
                n=n,
                names=quoted(self.names[:8], total=n),
            )
        names, spectrum = self._free
        dependent = [names[j] for j in dependent_columns(spectrum)]
        if not dependent:
            return say("The correlation matrix is singular, since the 0/1 columns of each variable add up to 1.")
        return say(
            "The correlation matrix is singular: {names} are linearly dependent, so one follows exactly from the rest.",
            names=quoted(dependent, 12),
        )


def fit_table(data: Any, recipe: Recipe, precise: bool = False) -> Fit:
    """Read and decompose a table. With `precise`, small eigenvalues keep their digits, at the cost of a second pass."""
    return fit_sample(*open_sample(data, recipe), precise)


def fit_sample(sample: Sample, recipe: Recipe, precise: bool = False) -> Fit:
    """Prepare, correlate and decompose the criteria of a sample."""
    if recipe.n_rows:
        return fit_summary(sample, summarise_matrix(sample, recipe.n_rows), recipe)
    with sample.threads():
        return fit_summary(sample, summarise(sample, recipe.estimator), recipe, precise)


def fit_summary(original: Sample, summary: Summary, recipe: Recipe, precise: bool = False) -> Fit:
    """Decompose a summary, leaving constant criteria aside."""
    n = original.screen.n_criteria
    moments = summary.moments if original.screen.response is None else summary.moments.take(slice(n))
    varying = moments.varying.nonzero()[0]
    if len(varying) < 2:
        raise _too_few_criteria(original.criteria, varying)
    core = moments if len(varying) == n else moments.take(varying)
    spectrum = steps.DECOMPOSE(core, precise)
    if precise and core.root is None and summary.estimator.resamples_by_moments and ill_conditioned(spectrum):
        return fit_summary(original, with_root(summary), recipe, precise)
    return Fit(recipe, original, summary, moments, varying, core, spectrum)


def with_root(summary: Summary) -> Summary:
    """Factorise the centred rows in another pass, which keeps digits that their cross-products lost."""
    moments = summary.moments

    def factor(block: RowBlock) -> Floats:
        centred = moments.centre(block.values)
        if block.weights is not None:
            centred *= np.sqrt(block.weights)[:, None]
        size = max(2048, 4 * centred.shape[1])  # so that each factorisation works in cache
        parts = [triangular_root(centred[start : start + size]) for start in range(0, len(centred), size)]
        return functools.reduce(merge, parts) if parts else centred

    def merge(first: Floats, second: Floats) -> Floats:
        return triangular_root(np.vstack([first, second]))

    return summary._replace(moments=moments._replace(root=summary.sample.reduce(factor, merge)))


def _too_few_criteria(criteria: tuple[str, ...], varying: Ints) -> DataError:
    if len(criteria) < 2:
        text = say(
            "At least two criteria are needed, and the table has only {names}. If others were taken for labels, "
            "name them with {--criteria}. If a column names the criteria, give it in {--names-from}.",
            names=quoted(criteria) or "0",
        )
    else:
        text = say(
            "At least two criteria must vary, but these are constant: {names}. Add criteria or rows that differ.",
            names=quoted(np.delete(np.array(criteria, dtype=object), varying)),
        )
    return DataError("too-few-criteria", text)
