"""What tests may count on: independent rows, with nothing filled in, and what chance alone would make of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.moments import by_pairs
from loadstone.analysis.fitting.retention import DRAWS, ParallelAnalysis, chance
from loadstone.analysis.fitting.rows import RowBlock
from loadstone.analysis.fitting.sample import most_tested_rows
from loadstone.analysis.fitting.units import hides_panel
from loadstone.errors import DataError
from loadstone.findings import Finding, note, warning
from loadstone.locale import say
from loadstone.methods import components as steps
from loadstone.methods.correlation import DECOMPOSE, ESTIMATORS, SPEARMAN, STANDARDISE
from loadstone.methods.preparation import POLICIES
from loadstone.methods.weight_formulas import HIERARCHY
from loadstone.numerics import permutation
from loadstone.numerics.arrays import Floats, Ints, ratio
from loadstone.numerics.gaps import pair_moments, present_means
from loadstone.numerics.inference import LEVEL, simulated_independence
from loadstone.numerics.moments import Moments, correlations, moments_of
from loadstone.numerics.permutation import Shuffled
from loadstone.numerics.retention import null_cost
from loadstone.numerics.spectrum import TOLERANCE, Spectrum, make_semidefinite
from loadstone.results.labelled import read_only
from loadstone.tables.reading.stream import StreamSource
from loadstone.tables.source import Batch

FEWEST_DRAWS = 40
"""Fewer draws do not give a 95th percentile."""
_CHEAP, _AFFORDABLE, _TOO_COSTLY = 4e9, 4e10, 4e11
"""In floating-point operations, of which a second has some 1e10."""
_LATENT_SECONDS, _MOST_LATENT_SECONDS, _MOST_LATENT_DRAWS = 1.0, 8.0, 200
"""For estimating latent correlations afresh in each shuffle."""


class Observed(NamedTuple):
    """Rows as they were observed: standardised, with NaN in the gaps, and with each one's place in the table."""

    positions: Ints
    z: Floats
    weights: Floats | None

    def only(self, rows: Ints) -> Observed:
        return Observed(self.positions[rows], self.z[rows], None if self.weights is None else self.weights[rows])

    @property
    def filled(self) -> Floats:
        """Centred and scaled afresh, with 0 in the gaps and in a column that does not vary here."""
        centred = np.nan_to_num(self.z - present_means(self.z, None))
        deviations = np.sqrt((centred * centred).mean(axis=0))
        return centred * ratio(deviations > 1e-9, deviations)


class Tested(NamedTuple):
    """The moments that the classical tests read, their spectrum, and the number of rows that they count as."""

    moments: Moments
    spectrum: Spectrum
    m: float


def _most_rows(fit: Fit) -> int:
    return most_tested_rows(len(fit.criteria), bool(fit.units))


def _drawn_blocks(fit: Fit) -> Iterator[tuple[Ints, RowBlock]]:
    """The rows of `observed_rows`, with their places in the table."""
    (source, screen), units = fit.summary.sample, fit.units
    kept = source.reservoir if isinstance(source, StreamSource) else None
    if kept and (kept.seen, kept.size) == (fit.n_rows, _most_rows(fit)) and not (units or screen.needs_positions):
        positions, _, values = kept.rows
        yield positions, screen.raw(Batch(values))
        return
    random, share = np.random.default_rng(fit.recipe.seed), _most_rows(fit) / fit.n_rows
    taken = np.argsort(random.random(len(units.names))) < max(share * len(units.names), 2) if units else None
    for block in fit.summary.sample.fitted_blocks():
        if units and taken is not None:
            block = block.only(taken[units.codes[block.positions]])
        elif share < 1:
            block = block.only(random.random(len(block.rows)) < share)
        yield block.positions, block


def observed_rows(fit: Fit) -> Observed:
    """The rows that entered the fit. Of a large table it is a seeded sample, which takes a panel's units whole."""
    screen, parts = fit.summary.sample.screen, []
    for places, block in _drawn_blocks(fit):
        values = np.where(np.isnan(block.values), np.nan, screen.treated(block).values)[:, fit.varying]
        parts.append((places, STANDARDISE(values, fit.core.means, fit.core.deviations), block.masses))
    positions, z, weights = map(np.concatenate, zip(*parts, strict=True))
    return Observed(positions, z, weights / weights.mean() if fit.weighted else None)


def _pairwise(z: Floats, weights: Floats | None) -> tuple[Moments, float]:
    """Moments with Pearson's correlations, each from the rows that have both cells, and the fewest such rows."""
    if len(z) <= z.shape[1] or not np.isnan(z).any():
        moments = moments_of(np.nan_to_num(z), weights, keep_rows=len(z) <= z.shape[1])
        return moments, float(moments.effective_count)
    pairs = pair_moments(z, weights)
    moments = pairs.with_correlations(make_semidefinite(steps.OBSERVED(pairs))[0])
    return moments, max(2.0, float(moments.effective_count * pairs.weight.min() / pairs.totals[1]))


@dataclass(frozen=True, repr=False)
class Evidence:
    """The evidence on the criteria of a fit that vary or, through `among` and `combined`, on a part of a hierarchy.

    Attributes
    ----------
    whole, columns, terms
        For a part: the evidence on all criteria, and either which of them these are, or what sums of them.
    """

    fit: Fit
    whole: Evidence | None = None
    columns: Ints | None = None
    terms: Floats | None = None

    def among(self, columns: Ints) -> Evidence:
        """For some of the criteria that vary."""
        return replace(self, whole=self, columns=columns)

    def combined(self, terms: Floats) -> Evidence:
        """For sums of the standardised criteria, with a row of coefficients for each."""
        return replace(self, whole=self, terms=terms)

    def _part(self, moments: Moments) -> Moments:
        if self.terms is not None:
            return HIERARCHY(moments, self.terms)
        return moments if self.columns is None else moments.take(self.columns)

    @cached_property
    def moments(self) -> Moments:
        """As they were analysed."""
        return self._part(self.fit.core)

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the correlations that were analysed."""
        return DECOMPOSE(self.moments) if self.whole else self.fit.spectrum

    @cached_property
    def variables(self) -> Ints:
        """For each column a code from 0, which the dummies of one variable share."""
        codes = self.fit.variables
        if codes is None or self.terms is not None:
            return np.arange(self.spectrum.size)
        return np.unique(codes if self.columns is None else codes[self.columns], return_inverse=True)[1]

    @property
    def has_dummies(self) -> bool:
        return bool(self.variables.max() + 1 < len(self.variables))

    @property
    def has_gaps(self) -> bool:
        """Whether cells were missing in the rows that were analysed."""
        return self.fit.summary.gaps.holed > self.fit.summary.gaps.dropped

    @property
    def ranked(self) -> bool:
        return self.fit.estimator is ESTIMATORS["spearman"]

    @property
    def latent(self) -> bool:
        """Whether the correlations are Pearson's neither of the values nor of their ranks."""
        return not (self.fit.estimator.pearson or self.ranked)

    @cached_property
    def observed(self) -> Observed | None:
        """The rows, or a sample of them, as ranks if those are what is correlated. None if they are not at hand."""
        if not self.fit.has_rows:
            return None
        if self.whole and (found := self.whole.observed):
            return found._replace(z=found.z[:, self.columns] if self.terms is None else found.filled @ self.terms.T)
        found = observed_rows(self.fit)
        if self.ranked:
            ranks = np.where(np.isnan(found.z), np.nan, SPEARMAN(found.z, found.weights))
            return found._replace(z=(ranks - present_means(ranks, found.weights)) / len(ranks))
        return found

    @cached_property
    def independent(self) -> Observed | None:
        """The `observed` rows or, for a panel, the means of its units, which owe nothing to the periods each has."""
        rows, units = self.observed, self.fit.units
        if rows is None or units is None:
            return rows
        z = units.means(rows.positions, units.apart(rows.positions, rows.z), rows.weights).round(12)
        weights = None if rows.weights is None else units.means(rows.positions, rows.weights[:, None])[:, 0]
        return Observed(np.arange(len(z)), z, weights)

    @cached_property
    def tested(self) -> Tested:
        """The analysed matrix, unless that counts filled cells or a panel's rows as evidence."""
        fit, filled = self.fit, self.has_gaps and not self.fit.keeps_gaps
        if not (filled or fit.units):
            return Tested(self.moments, self.spectrum, fit.m)
        if self.whole and (self.terms is not None or not self.observed):
            moments, m = self._part(self.whole.tested.moments), self.whole.tested.m
        elif self.independent and (fit.units or self.ranked or fit.n_rows <= _most_rows(fit)):
            moments, m = _pairwise(self.independent.z, self.independent.weights)
            moments = moments._replace(scale=moments.scale * self.moments.deviations)
        else:
            moments, m = self.pairwise()
        return Tested(moments, DECOMPOSE(moments), m)

    def pairwise(self) -> tuple[Moments, float]:
        """Pearson's moments of the observed cells, pair by pair, and the fewest rows of a pair. It takes a pass."""
        try:
            summary = by_pairs(self.fit.summary.sample.screened(filler=None, policy=POLICIES["pairwise"]))
        except DataError:  # some pair has no correlation, so the rows count for nothing in the classical tests
            return self.moments, 2.0
        return self._part(summary.moments.take(self.fit.varying)), summary.m

    def estimate(self, z: Floats, weights: Floats | None) -> Moments:
        """Moments with the correlations that the fit's estimator finds in some rows, which may have gaps."""
        estimator = self.fit.estimator
        if estimator.correlate and self.terms is None and (estimator.takes_gaps or not np.isnan(z).any()):
            return estimator.correlate(z, weights).moments
        return _pairwise(z, weights)[0]

    @cached_property
    def _normal(self) -> bool:
        """Whether chance correlations are as for normal data. Without rows that can only be assumed."""
        if self.independent is None:
            return True
        return not self.has_dummies and permutation.near_normal(self.independent.filled, self.tested.m)

    @property
    def _simulates(self) -> bool:
        """Whether the determinant's distribution for normal data can stand in for shuffling."""
        return self.regular and self._normal and not self.latent

    @cached_property
    def shuffled(self) -> Shuffled | None:
        """Pearson's correlations by chance, if shuffling is cheap, or is needed and can be afforded."""
        if self.independent is None or len(self.independent.z) < 2:
            return None
        cost = permutation.shuffle_cost(*self.independent.z.shape)
        if cost * DRAWS <= _CHEAP:
            return self._shuffle(DRAWS)
        if self._simulates or cost * FEWEST_DRAWS > _TOO_COSTLY:
            return None
        return self._shuffle(int(np.clip(_AFFORDABLE / 2 / cost, FEWEST_DRAWS, DRAWS)))

    def _shuffle(self, draws: int, latent: bool = False) -> Shuffled:
        rows = self.independent
        assert rows is not None
        correlate = (lambda z, weights: correlations(self.estimate(z, weights))) if latent else None
        values = rows.z if latent else rows.filled
        return steps.SHUFFLE(values, rows.weights, self.variables, draws, self.fit.recipe.seed, correlate)

    @property
    def regular(self) -> bool:
        """Whether the tested matrix has an inverse, and more rows than columns behind it."""
        return bool(self.tested.spectrum.rank == self.spectrum.size < self.tested.m)

    @cached_property
    def p(self) -> float | None:
        """How often chance correlates different variables so much. None if that cannot be found."""
        if self.shuffled:
            return self.shuffled.p
        if self._simulates:
            return simulated_independence(self.tested.spectrum, self.tested.m, DRAWS, self.fit.recipe.seed)
        return None

    @cached_property
    def chance(self) -> ParallelAnalysis | None:
        """`parallel`, as the recipe asks for it."""
        recipe = self.fit.recipe
        return self.parallel(recipe.draws, recipe.rule.needs == "chance")

    @property
    def thresholds(self) -> Floats | None:
        """Those of `chance`, if the recipe's rule needs them."""
        return self.chance.thresholds if self.fit.recipe.rule.needs == "chance" and self.chance else None

    def parallel(self, draws: int | None = None, needed: bool = False) -> ParallelAnalysis | None:
        """What chance gives, to be compared with `spectrum`. Unless `draws` are given, a large table takes fewer.

        One that is too large for that gives None, unless the answer is `needed`.
        """
        m, n, seed = max(round(self.tested.m), 2), self.spectrum.size, self.fit.recipe.seed
        rows = self.independent
        if (
            rows is None
            or len(rows.z) < 2
            or (self._normal and not self.latent and not (self.has_gaps and self.shuffled))
        ):
            draws = draws or (DRAWS if needed else min(DRAWS, int(_AFFORDABLE / null_cost(m, n))))
            if draws < FEWEST_DRAWS and not self.fit.recipe.draws:
                return None
            return self._aligned(chance(m, n, draws, seed), self.tested.spectrum.values)
        if self.latent and self.terms is None and not self.fit.units:
            seconds = self.fit.estimator.seconds(*rows.z.shape)
            if not (draws or needed) and seconds * FEWEST_DRAWS > _MOST_LATENT_SECONDS:
                return None
            affordable = int(np.clip(_LATENT_SECONDS / seconds, FEWEST_DRAWS, _MOST_LATENT_DRAWS))
            found = self._shuffle(draws or affordable, latent=True)
        elif self.shuffled and (draws or 0) < len(self.shuffled.values):
            found = self.shuffled
        elif draws or needed:
            found = self._shuffle(draws or FEWEST_DRAWS)
        else:
            return None
        own, others = found.values[0], found.values[1:][:draws]
        thresholds = np.quantile(others, LEVEL, axis=0, method="weibull")
        return self._aligned(ParallelAnalysis(thresholds, others.mean(axis=0), len(others), seed, True), own)

    def _aligned(self, found: ParallelAnalysis, compared: Floats) -> ParallelAnalysis:
        """Where an analysed eigenvalue would fare otherwise than the `compared` one, its threshold moves with it."""
        k = min(len(compared), len(found.means), len(self.spectrum.values))
        analysed, compared, thresholds = self.spectrum.values[:k], compared[:k], found.thresholds[:k]
        agree = (analysed > thresholds + TOLERANCE) == (compared > thresholds + TOLERANCE)
        thresholds = np.where(agree, thresholds, analysed + thresholds - compared)
        return replace(found, thresholds=read_only(thresholds), means=read_only(found.means[:k]))

    @property
    def findings(self) -> list[Finding]:
        """What the tests rest on, where that is not the analysed matrix."""
        found = []
        if self.fit.units:
            effect = say("Tests compare the units' means, and intervals count units.")
            found.append(self.fit.units.finding(self.fit.summary, effect))
        if hides_panel(self.fit.original):
            text = say(
                "The labels suggest a panel, whose units cannot be followed across a cluster. Tests, intervals and "
                "parallel analysis count every row as independent, so for those, run it on one machine."
            )
            found.append(warning("panel-on-cluster", text))
        if self.has_gaps and not self.fit.keeps_gaps:
            text = say("Filled cells are no evidence, so tests and intervals use only the cells that were observed.")
            found.append(note("observed-cells", text))
        return found
