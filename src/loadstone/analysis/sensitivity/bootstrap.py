"""`bootstrap`: the weights on rows drawn with replacement, their intervals, and what those allow one to say."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from loadstone.analysis.fitting.intervals import eigenvalue_bounds
from loadstone.analysis.sensitivity.cases import Cases, resampled_fit
from loadstone.analysis.sensitivity.draws import Drawn, draw
from loadstone.analysis.sensitivity.refits import Refits
from loadstone.analysis.verbs import verb
from loadstone.analysis.weights.result import OnWeights, Weighting
from loadstone.findings import Finding, note, warning
from loadstone.locale import Words, joined, quoted, say
from loadstone.methods import sensitivity as steps
from loadstone.methods.correlation import component_names
from loadstone.methods.worked import CRITERION, WEIGHT, Exhibit, Shown, Worked
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.resampling import Draws, hull
from loadstone.recipe.keywords import WeighOptions
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import Table, plain, read_only

FIRM = 0.25
"""A weight is firm if its 95% interval stays within this share of it on both sides."""
SURE = 0.9
"""What is so in this share of the draws is stated."""
LEAST_CASES = 8
"""In simulation the worst weight was covered in 87% of tables of 8 rows, in 84% of 6, and in 73% of 5."""
_EQUAL = 1e-9


@dataclass(frozen=True, repr=False)
class Bootstrap(OnWeights):
    """The result of `bootstrap`. A draw that gave no weights has NaN in `samples`, and is left out of the intervals."""

    kind, verb = "bootstrap", "weights"
    cases: Cases
    drawn: Drawn

    @classmethod
    def of(cls, weighting: Weighting, cases: Cases) -> Bootstrap:
        return cls(weighting.fit, weighting, cases, draw(weighting, cases))

    @property
    def refits(self) -> Refits:
        return self.drawn.refits

    @property
    def draws(self) -> int:
        return len(self.refits.q)

    @property
    def samples(self) -> Floats:
        """(draws, criteria): each draw's weights."""
        samples: Floats = read_only(self.refits.weights)
        return samples

    def counts(self, draw: int) -> Ints:
        """How often a draw, counted from 0, picked each row that entered the fit."""
        cases = self.drawn.refitter.cases
        counts: Ints = cases.of_rows(Draws(cases.size, self.fit.recipe.seed).one(draw))
        return counts

    @cached_property
    def usable(self) -> Refits:
        return self.refits.at(self.refits.usable)

    @property
    def withheld(self) -> Words | None:
        """Why there are no intervals, if there are none."""
        if not len(self.usable.q):
            return say("No draw gave weights, so there are no intervals.")
        if self.cases.size >= LEAST_CASES:
            return None
        about = {"n": self.cases.size, "least": LEAST_CASES}
        if self.cases.units:
            return say("No intervals are given: from {n} units they would miss too often. They need {least}.", **about)
        return say("No intervals are given: from {n} rows they would miss too often. They need {least}.", **about)

    @cached_property
    def intervals(self) -> Table:
        """95% intervals for the weights: the columns low and high. NaN where they are `withheld`."""
        bounds = np.full((2, len(self.criteria)), np.nan) if self.withheld else hull(self.drawn.sets)
        return Table(self.criteria, ["low", "high"], bounds.T)

    @cached_property
    def firm(self) -> list[str]:
        """The criteria whose interval stays within a quarter of their weight."""
        weights = self.weights.array
        reach = np.abs(self.intervals.values - weights[:, None]).max(axis=1)
        return [self.criteria[j] for j in np.flatnonzero((reach <= FIRM * weights) & (weights > 0))]

    @cached_property
    def _largest_share(self) -> float:
        """How often the largest weight stays the largest, in the set of draws where that is least often."""
        j = int(self.weights.array.argmax())
        ahead = (own[:, j] > np.delete(own, j, axis=1).max(axis=1) + _EQUAL for own in self.drawn.sets)
        return min((float(own.mean()) for own in ahead), default=0.0)

    @property
    def largest(self) -> str | None:
        """The criterion with the largest weight, if it has that in at least 90% of the draws."""
        sure = self._largest_share >= SURE and (self.fixed or not self.withheld)
        return self.criteria[int(self.weights.array.argmax())] if sure else None

    @property
    def fixed(self) -> bool:
        """Whether the weights are a decision, and owe nothing to the rows."""
        return not self.weighting.method.reads_data

    @property
    def sentences(self) -> list[Words]:
        """Which weight is largest and which are firm, as far as the draws allow that to be said."""
        weights = self.weights.array[self.fit.varying]
        about = {"name": self.largest, "least": float(weights.min()), "most": float(weights.max())}
        if np.ptp(weights) < _EQUAL:
            return [say("All criteria have the same weight, {weight:.3g}.", weight=float(weights[0]))]
        if self.fixed:
            return [say("The weights, from {least:#.3g} to {most:#.3g}, are set and not estimated.", **about)]
        if self.withheld:
            return [say("The weights run from {least:#.3g} to {most:#.3g}.", **about), self.withheld]
        if self.largest:
            text = say('"{name}" has the largest weight, {most:#.3g}, and has it in {share:.0%} of the draws.',
                       share=self._largest_share, **about)  # fmt: skip
        else:
            text = say(
                "The weights run from {least:#.3g} to {most:#.3g}, and the largest cannot be told apart.", **about
            )
        return [text, self._about_firmness()]

    def _about_firmness(self) -> Words:
        firm = set(self.firm)
        if not (loose := [name for name in self.fit.names if name not in firm]):
            return say("All weights are firm: each 95% interval stays within a quarter of its weight.")
        if not firm:
            return say("No weight is firm: each 95% interval reaches further than a quarter of its weight.")
        return say(
            "Firm weights, whose 95% interval stays within a quarter of the weight: {firm}. Less certain: {loose}.",
            firm=quoted(self.firm, 5),
            loose=quoted(loose, 5),
        )

    @cached_property
    def eigenvalue_intervals(self) -> Table:
        """Those of `pca`, for `eigenvalues`."""
        low, high = eigenvalue_bounds(
            self.fit, self.weighting.weighed.levels[-1].terms if self.weighting.method.spectral else None
        )
        return Table.of(component_names(len(low)), {"low": low, "high": high}, "component")

    @cached_property
    def component_shares(self) -> dict[int, float]:
        """How often each number of components was chosen."""
        values, times = np.unique(self.usable.q[self.usable.q > 0], return_counts=True)
        return dict(zip(values.tolist(), (times / max(times.sum(), 1)).tolist(), strict=True))

    @property
    def degenerate(self) -> dict[str, int]:
        """How many draws made a criterion constant, and how many gave no weights."""
        return {
            "constant_criterion": int(self.usable.lost_criterion.sum()),
            "unusable": self.draws - len(self.usable.q),
        }

    @property
    def own_worked(self) -> list[Worked]:
        found = [Worked(steps.BOOTSTRAP, self._drawing, {"draws": self.draws})]
        return found if self.withheld or len(self.drawn.sets) < 2 else [*found, Worked(steps.HULL, self._bounds)]

    @property
    def worked(self) -> list[Worked]:
        return [*self.weighting.worked, *self.own_worked]

    def _drawing(self, most: int) -> Shown:
        return [say("It took {draws:,} draws, with seed {seed}.", draws=self.draws, seed=self.fit.recipe.seed)]

    def _bounds(self, most: int) -> Shown:
        low, high = self.intervals.values.T
        columns = [(WEIGHT, self.weights.array, "#.4g"), (say("Low"), low, "#.4g"), (say("High"), high, "#.4g")]
        table = Exhibit(say("Intervals"), CRITERION, self.criteria, columns)
        doubts, found = self.drawn.refitter.doubts, list[Words]()
        if counts := sorted({own[-1] for own in doubts.counts}):
            found.append(say("The draws were also weighed with q fixed at {counts}.", counts=counts))
        if loners := quoted(self.fit.names[j] for j in doubts.loners):
            found.append(say("These may be unrelated to the rest: {names}.", names=loners))
        return [*found, table]

    def own_contents(self) -> dict[str, Any]:
        return {
            "intervals": self.intervals.to_dict(),
            "firm": self.firm,
            "largest": self.largest,
            "bootstrap": {
                "draws": self.draws,
                "degenerate": self.degenerate,
                "eigenvalue_intervals": plain(self.eigenvalue_intervals),
                "component_shares": {str(q): share for q, share in self.component_shares.items()},
            },
        }

    def _contents(self, lang: str) -> dict[str, Any]:
        return {**self.weighting.model_contents(), **self.own_contents()}

    @property
    def own_findings(self) -> list[Finding]:
        found, (constant, unusable) = self.drawn.findings(self.cases), self.degenerate.values()
        if self.fit.units:
            found.append(self.fit.units.finding(self.fit.summary, say("Whole units are resampled and left out.")))
        if self.fixed:
            return found
        if self.withheld:
            return [*found, note("no-intervals", self.withheld)]
        parts: list[Words] = []
        if constant:
            text = say(
                "In {n:,} of {draws:,} draws a criterion turned constant. It has weight 0 in those draws.",
                n=constant,
                draws=self.draws,
            )
            parts.append(text)
        if unusable:
            text = say(
                "{n:,} of {draws:,} draws gave no weights, through a tie at the cut, too few components or too few "
                "criteria that vary. The intervals leave them out.",
                n=unusable,
                draws=self.draws,
            )
            parts.append(text)
        level = warning if unusable > self.draws / 20 else note
        return [*found, level("degenerate-draws", joined(parts))] if parts else found

    def _findings(self) -> list[Finding]:
        return [*self.weighting.findings, *self.own_findings]


@verb("weights")
def bootstrap(data: Any, **options: Unpack[WeighOptions]) -> Bootstrap:
    """Refit the weights on rows drawn with replacement, for their intervals. Of a panel, whole units are drawn.

    It takes the options of `weigh`, with ``draws`` (1,000, or fewer for a very large table) and ``seed`` (0).
    Results do not depend on the number of threads or on how the table is stored.

    Parameters
    ----------
    data
        As for `weigh`.
    {options}

    Examples
    --------
    >>> import loadstone
    >>> loadstone.bootstrap(loadstone.example("states"), draws=200).samples.shape
    (200, 6)
    """
    fit = resampled_fit(data, Recipe.for_verb("weights", options))
    with fit.original.threads():
        return Bootstrap.of(Weighting.of(fit), Cases.of(fit))
