"""The weights fitted again on resampled rows: by a shortcut on the moments where that is exact, or from the rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from loadstone.analysis.fitting.fit import Fit, fit_summary
from loadstone.analysis.fitting.moments import summarise
from loadstone.analysis.fitting.retention import DRAWS
from loadstone.analysis.sensitivity.cases import Cases
from loadstone.analysis.sensitivity.doubts import Doubts
from loadstone.analysis.sensitivity.shortcut import Shortcut, Stack
from loadstone.analysis.weights.levels import Weigher
from loadstone.errors import DataError
from loadstone.methods.correlation import DECOMPOSE
from loadstone.methods.retention import KAISER
from loadstone.methods.weight_formulas import OECD
from loadstone.numerics import nearby
from loadstone.numerics.arrays import Floats, Ints, Mask
from loadstone.numerics.leading import leading
from loadstone.numerics.moments import Moments, correlations
from loadstone.numerics.moments import stack as stack_of
from loadstone.numerics.resampling import GROUP
from loadstone.numerics.scaling import spread_of
from loadstone.numerics.spectrum import Spectrum
from loadstone.numerics.threads import thread_map

BUDGET_SECONDS = 4.0
"""For the draws, and again for the rows left out, by `Refitter.seconds_each`. Past it, the default takes fewer."""
MOST_KEPT_CELLS = 25_000_000
_STACK_CELLS, _LEAST_STACK = 320_000, 5
AT_ONCE = 24
"""So many refits from the rows are made between reports of progress. It divides evenly among the cores."""
_SHARED_CELLS = 20_000

T = TypeVar("T")
U = TypeVar("U")


class Refits(NamedTuple):
    """One entry for each resample, over all the criteria. One that gave no weights is not `usable`, and has NaN.

    Attributes
    ----------
    q
        0 where no components were counted.
    shares, spreads
        As in `Weighed`.
    other_shares, other_spreads
        (resamples, ways, …): the same under each of `Refitter.doubts`.
    means, deviations, lengths
        What the resample's scaling would use.
    marks
        What `Marker.score` gave, if the resample was refitted from its rows; otherwise NaN.
    """

    usable: Mask
    q: Ints
    lost_criterion: Mask
    weights: Floats
    shares: Floats
    spreads: Floats
    other_shares: Floats
    other_spreads: Floats
    means: Floats
    deviations: Floats
    lengths: Floats
    marks: Floats

    @classmethod
    def join(cls, parts: Sequence[Refits]) -> Refits:
        return cls._make(np.concatenate(own) for own in zip(*parts, strict=True))

    @classmethod
    def gathered(cls, parts: Iterator[Refits], size: int) -> Refits:
        """`join` for so many resamples that they should not be held twice."""
        first, end = next(parts), 0
        whole = cls._make(np.empty((size, *own.shape[1:]), own.dtype) for own in first)
        for part in chain([first], parts):
            start, end = end, end + len(part.q)
            for own, values in zip(whole, part, strict=True):
                own[start:end] = values
        return whole

    def at(self, index: Any) -> Refits:
        if isinstance(index, np.ndarray) and index.dtype == bool and index.all():
            return self
        return Refits._make(own[index] for own in self)

    def among(self, places: Mask, *others: Refits) -> Refits:
        """These at some places, and the others at the rest."""
        return Refits.join([self, *others]).at(np.argsort(np.argsort(~places, kind="stable")))


class Marker(NamedTuple):
    """Scores so many `rows` by a refit, its shares and spreads. It `needs_rows` unless moments give its index."""

    rows: int
    score: Callable[[Fit, Floats, Floats], Floats]
    needs_rows: bool


@dataclass(frozen=True)
class Refitter:
    """Refits the weights of `fit` as its settings say, q included unless the user fixed it.

    Attributes
    ----------
    doubts
        The other ways in which every resample is weighed.
    held
        Whether the resamples keep the cells as they were prepared in the whole table.
    same_chance
        Whether parallel analysis keeps the thresholds of the whole table, as it may for resamples of its size.
    """

    fit: Fit
    cases: Cases
    doubts: Doubts = field(default_factory=Doubts)
    marker: Marker | None = None
    held: bool = False
    same_chance: bool = False

    @cached_property
    def shortcut(self) -> Shortcut | None:
        """What gives a resample's moments from those of the whole, where they follow from them."""
        fit, recipe, screen = self.fit, self.fit.recipe, self.fit.original.screen
        if fit.core.cross is None:
            return None
        if self.held:
            return Shortcut(fit, fit.keeps_gaps)
        policy = screen.policy if fit.summary.gaps.holed and screen.policy and not screen.policy.drops else None
        refilled = policy and policy.fill and (screen.transforms or not policy.by_means)
        recounted = bool(self.weigher.thresholds) and not self.same_chance
        by_rows = recipe.winsorise or recipe.weighting.reads_rows or (self.marker and self.marker.needs_rows)
        by_sums = fit.estimator.resamples_by_moments or (fit.estimator.pearson and fit.keeps_gaps)
        return Shortcut(fit, policy is not None) if by_sums and not (refilled or recounted or by_rows) else None

    @cached_property
    def seconds_each(self) -> float:
        """A fixed estimate of one refit's cost, from sizes alone, so that the same input always gets the same plan."""
        weighing = seconds_to_weigh(self.weigher, self.fit, self.doubts.ways, stacked=self.shortcut is not None)
        if self.shortcut:
            return weighing + 4e-9 * self.shortcut.width * (1 + self.shortcut.gaps)
        if self.weigher.thresholds and not self.same_chance:
            weighing *= self.fit.recipe.draws or DRAWS
        return weighing + 2e-4 + seconds_to_fit(self.fit)

    def from_moments(self, stack: Stack, counts: Callable[[int], Ints]) -> Refits:
        """Refit a stack. A member whose moments cancelled is refitted from its rows, with ``counts(member)``."""
        moments, cancelled = stack.moments, stack.cancelled
        m = self.fit.m - (len(self.cases.positions) - int(moments.count[0]))
        if not cancelled.any():
            return self._weighed(moments, m, stack.lost)
        by_rows = self.from_rows(np.flatnonzero(cancelled).tolist(), counts)
        return by_rows if cancelled.all() else by_rows.among(cancelled, self._weighed(moments.at(~cancelled), m))

    def _weighed(self, moments: Moments, m: float, lost: Floats | None = None) -> Refits:
        """Only the members whose leading components cannot be had alone are decomposed in full."""
        fit, weigher = self.fit, self.weigher
        solved, spectrum = self._leading(moments, lost)
        if spectrum is None:
            return self._record(fit, weigher, moments, DECOMPOSE(moments) if weigher.reads_spectrum else None, m)
        if solved.all():
            return self._record(fit, weigher, moments, spectrum, m)
        found, rest = self._record(fit, weigher, moments.at(solved), spectrum, m), moments.at(~solved)
        return found.among(solved, self._record(fit, weigher, rest, DECOMPOSE(rest), m))

    def _leading(self, moments: Moments, lost: Floats | None) -> tuple[Mask, Spectrum | None]:
        known, kaiser, q = self.fit.spectrum, not self.fit.recipe.n_components, leading_count(self.fit, self.weigher)
        if not q or moments.count.min() <= known.size:
            return np.zeros(len(moments.count), dtype=bool), None
        if lost is not None and known.size >= nearby.LEAST_DOWNDATED:
            return nearby.downdated(lost * self.fit.core.inverse_lengths, known, q, kaiser)
        return leading(correlations(moments), known.axes(), q, kaiser)

    def on_pairs(self, stack: Stack) -> Refits:
        """Refit a stack of tables with filled gaps on their pairwise correlations, where those are defined."""
        assert stack.paired is not None
        moments, defined = stack.paired()
        if not defined.any():
            return self._nothing(0)
        return self._weighed(moments if defined.all() else moments.at(defined), self.fit.m)

    def from_rows(self, members: Sequence[int], counts: Callable[[int], Ints]) -> Refits:
        """Refit from scratch, with each of the fitted rows taken ``counts(member)`` times."""
        sample, positions, recipe = self.fit.original, self.cases.positions, self.fit.recipe

        def refit(member: int) -> Fit | Refits:
            every = np.zeros(self.fit.summary.gaps.rows, dtype=np.intp)
            every[positions] = counts(member)
            resample = sample.screened(counts=every)
            try:
                fit = fit_summary(resample, summarise(resample, recipe.estimator), recipe)
                if self._stacks(fit):
                    return fit
                return self._marked(self._record(fit, self._weigher_of(fit), fit.core, fit.spectrum, fit.m), [fit])
            except DataError as error:
                if error.code == "input-changed":
                    raise
                return self._nothing()

        found = list(shared_out(self.fit, refit, members))
        weighed = [own for own in found if isinstance(own, Refits)]
        if not (fits := [own for own in found if isinstance(own, Fit)]):
            return Refits.join(weighed)
        together = self._marked(self._weighed(stack_of([fit.core for fit in fits]), self.fit.m), fits)
        return together.among(np.array([isinstance(own, Fit) for own in found]), *weighed)

    def _stacks(self, refit: Fit) -> bool:
        """Whether it waits to be weighed with others, which spares a hierarchy many small steps."""
        recipe = refit.recipe
        by_moments = not recipe.weighting.reads_rows and recipe.rule.needs not in ("chance", "full rank")
        alike = refit.core.cross is not None and np.array_equal(refit.varying, self.fit.varying)
        return bool(self.weigher.tree.inner) and by_moments and alike

    def _marked(self, refits: Refits, fits: Sequence[Fit]) -> Refits:
        """With the `marks` that their fits give."""
        if marker := self.marker:

            def mark(k: int) -> None:
                refits.marks[k] = marker.score(fits[k], refits.shares[k], refits.spreads[k])

            list(shared_out(self.fit, mark, np.flatnonzero(refits.usable).tolist()))
        return refits

    @cached_property
    def weigher(self) -> Weigher:
        return Weigher.of(self.fit)

    def _weigher_of(self, refit: Fit) -> Weigher:
        if not (self.same_chance and self.weigher.thresholds and len(refit.varying) == len(self.fit.varying)):
            return Weigher.of(refit)
        return self.weigher

    def _nothing(self, size: int = 1) -> Refits:
        tree, n, no = self.weigher.whole, len(self.fit.criteria), np.zeros(size, dtype=bool)
        marks = self.marker.rows if self.marker else 0
        nodes, inner, ways = len(tree.names), len(tree.inner), self.doubts.ways
        shapes = [n], [nodes], [inner], [ways, nodes], [ways, inner], [n], [n], [n], [marks]
        return Refits(no, np.zeros(size, dtype=np.intp), no, *(np.full((size, *shape), np.nan) for shape in shapes))

    def _record(self, fit: Fit, weigher: Weigher, moments: Moments, spectrum: Any, m: float) -> Refits:
        """Weigh a single refit or a stack, whose columns are those that vary in `fit`."""
        weighed, stack = weigher(moments, spectrum, m), moments.origin.shape[:-1]
        usable = np.atleast_1d(np.broadcast_to(weighed.usable, stack))
        found = self._nothing(len(usable))._replace(usable=usable, q=usable * (0 if weighed.q is None else weighed.q))
        found.lost_criterion[:] = len(fit.varying) < len(self.fit.varying)
        for own, values in zip((found.weights, found.shares, found.spreads), weighed[:3], strict=True):
            np.copyto(own, values, where=usable[:, None])
        zeros = np.zeros(len(fit.varying))
        spread = spread_of(moments, fit.summary.sample.shift[fit.varying], zeros, zeros)
        found.means[:], found.deviations[:], found.lengths[:] = (
            fit.expand(np.atleast_2d(own), axis=1) for own in (spread.means, spread.deviations, spread.lengths)
        )
        others = self.doubts.weighed(weigher, weighed, moments, spectrum, m, whole=not found.lost_criterion.any())
        for way, other in enumerate(others):
            for own, values in ((found.other_shares, other.shares), (found.other_spreads, other.spreads)):
                np.copyto(own[:, way], values, where=np.reshape(other.usable, (-1, 1)))
        return found


def leading_count(fit: Fit, weigher: Weigher) -> int:
    """The fit's q, if tables like it can be weighed by their first components and those are few. Otherwise 0."""
    recipe = fit.recipe
    q = recipe.n_components or (int(KAISER(fit.spectrum)) if recipe.rule.step is KAISER else 0)
    return q if weigher.reads_spectrum and 4 * q <= len(fit.names) == len(fit.spectrum.values) else 0


def stack_size(n: int) -> int:
    """How many resamples of n criteria are weighed at once: as many as stay in cache, yet enough to share a plan."""
    return max(_STACK_CELLS // n**2, int(np.clip(5 * _STACK_CELLS // n**2, _LEAST_STACK, GROUP)))


def shared_out(fit: Fit, work: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    """The `work` on each item: on all cores, if it is done on a table in memory that is large enough to repay them."""
    large = fit.n_rows * len(fit.criteria) > _SHARED_CELLS and fit.original.source.kind == "memory"
    return thread_map(work, items) if large else map(work, items)


def seconds_to_weigh(weigher: Weigher, fit: Fit, ways: int = 0, stacked: bool = False) -> float:
    """A fixed estimate of the cost of weighing moments like the fit's, and again in so many other `ways`.

    One of a stack shares the interpreter's time with the others.
    """
    sizes = [min(int(fit.moments.count), len(branch.members)) for branch in weigher.tree.branches]
    cost = (1e-5 if stacked else 1e-4) * len(sizes)
    if weigher.method.spectral:
        cost += sum(4e-8 * k * k + 7e-11 * k**3 for k in sizes)
    cost *= 1 + ways if weigher.tree.inner else 1
    if weigher.method.step is OECD:
        q = fit.recipe.n_components or (3 if weigher.tree.inner else int(KAISER(fit.spectrum)))
        cost += (1 + ways) * (5e-6 * len(weigher.tree.names) * q * q + (0 if stacked else 2e-3 * len(sizes)))
    return cost + (2e-9 * sum(k**3 for k in sizes) if fit.recipe.retain == "map" else 0.0)


def seconds_to_fit(fit: Fit) -> float:
    """A fixed estimate of the cost of preparing, correlating and decomposing a table like this one."""
    recipe, m, n = fit.recipe, int(fit.moments.count), len(fit.names)
    k = min(m, n)
    passes = 1.0 + 4 * recipe.winsorise + 3 * recipe.weighting.reads_rows
    if fit.summary.gaps.holed and recipe.policy and not recipe.policy.drops:
        passes += 24 if recipe.missing == "impute" else 4
    return passes * (1e-4 + m * n * (3e-9 + 2e-11 * k)) + 4e-8 * k * k + 7e-11 * k**3 + fit.estimator.seconds(m, n)
