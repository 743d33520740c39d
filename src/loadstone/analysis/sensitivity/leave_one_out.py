"""`leave_one_out`: the weights without each row or, in a panel, without each unit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from loadstone import progress
from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.rows import RowBlock
from loadstone.analysis.sensitivity.cases import Cases, resampled_fit
from loadstone.analysis.sensitivity.refits import (
    AT_ONCE,
    BUDGET_SECONDS,
    MOST_KEPT_CELLS,
    Marker,
    Refits,
    Refitter,
    stack_size,
)
from loadstone.analysis.verbs import verb
from loadstone.analysis.weights.result import OnWeights, Weighting
from loadstone.findings import Finding, note, warning
from loadstone.locale import Words, count, quoted, say
from loadstone.methods import sensitivity as steps
from loadstone.methods.correlation import STANDARDISE
from loadstone.methods.worked import Shown, Worked
from loadstone.numerics import retention
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.threads import spans, thread_map
from loadstone.recipe.keywords import WeighOptions
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import Table, plain

MOST_LEFT_OUT = 20_000
ALWAYS_LEFT_OUT = 50
"""Up to this many cases are all left out, whatever it costs."""


@dataclass(frozen=True, repr=False)
class LeaveOneOut(OnWeights):
    """The result of `leave_one_out`. `chosen` are the `cases` that were left out."""

    kind, verb = "leave_one_out", "weights"
    cases: Cases
    chosen: Ints
    refits: Refits

    @classmethod
    def of(cls, weighting: Weighting, cases: Cases, marker: Marker | None = None) -> LeaveOneOut:
        fit = weighting.fit
        refitter = Refitter(fit, cases, marker=marker)
        affordable = int(BUDGET_SECONDS / refitter.seconds_each)
        if cases.size <= max(min(affordable, MOST_LEFT_OUT, MOST_KEPT_CELLS // len(fit.criteria)), ALWAYS_LEFT_OUT):
            chosen = np.arange(cases.size)
        else:
            most = int(np.clip(affordable // 4, 3, min(1000, MOST_LEFT_OUT)))
            chosen = _most_influential(fit, cases, weighting.n_components or 1, most)
        places = cases.places(chosen)
        stack = refitter.shortcut and refitter.shortcut.without(places)

        def refit(run: slice) -> Refits:
            def counts(member: int) -> Ints:
                return np.where(places == run.start + member, 0, 1)

            if stack is None:
                return refitter.from_rows(range(run.stop - run.start), counts)
            return refitter.from_moments(stack(run), counts)

        runs, parts = spans(len(chosen), stack_size(len(fit.names)) if stack else AT_ONCE), []
        for part in thread_map(refit, runs) if stack else map(refit, runs):
            parts.append(part)
            progress.advance(say("Leaving out each row"), len(parts) / len(runs))
        return cls(fit, weighting, cases, chosen, Refits.join(parts))

    @property
    def screened(self) -> bool:
        """Whether only the most influential were left out."""
        return len(self.chosen) < self.cases.size

    @cached_property
    def positions(self) -> Ints:
        """The places in the table of the rows that were left out; of a unit, that of its first row."""
        firsts = (
            self.chosen if self.cases.codes is None else np.unique(self.cases.codes, return_index=True)[1][self.chosen]
        )
        found: Ints = self.cases.positions[firsts]
        return found

    @cached_property
    def labels(self) -> list[str]:
        units = self.cases.units
        return [units[case] for case in self.chosen.tolist()] if units else self.fit.original.names(self.positions)

    @cached_property
    def table(self) -> Table:
        """The weights without each row, or each unit."""
        return Table(self.labels, self.criteria, self.refits.weights, "label")

    @cached_property
    def changes(self) -> tuple[Floats, Ints]:
        """For each one left out, the largest change of a weight, and whose it is. It is 0 if there were no weights."""
        moved = np.nan_to_num(self.refits.weights - self.weights.array)
        largest = np.abs(moved).argmax(axis=1)
        return moved[np.arange(len(moved)), largest], largest

    @property
    def own_worked(self) -> list[Worked]:
        case = say("unit of the panel") if self.cases.units else say("row")
        left_out = Worked(steps.LEAVE_ONE_OUT, self._largest_change, {"n": len(self.chosen), "case": case})
        return [Worked(steps.INFLUENCE, lambda most: [self._screening]), left_out] if self.screened else [left_out]

    @property
    def worked(self) -> list[Worked]:
        return [*self.weighting.worked, *self.own_worked]

    @property
    def _screening(self) -> Words:
        return say(
            "There are too many to leave out each. All {m:,} were screened by their first-order influence, and the "
            "{n:,} most influential were left out in turn and refitted exactly.",
            m=self.cases.size,
            n=len(self.chosen),
        )

    def _largest_change(self, most: int) -> Shown:
        row = int(np.abs(self.changes[0]).argmax())
        text = say(
            "{n:,} of {m:,} were left out in turn. The largest change of a weight, {change:+.4f}, came without "
            '"{row}".',
            n=len(self.chosen),
            m=self.cases.size,
            change=float(self.changes[0][row]),
            row=self.labels[row],
        )
        return [text]

    def records(self) -> list[dict[str, Any]]:
        """Each one left out, as JSON."""
        entries = zip(
            self.labels,
            plain(self.refits.weights),
            self.refits.q.tolist(),
            self.refits.usable,
            *self.changes,
            strict=True,
        )
        return [
            {
                "label": label,
                "weights": dict(zip(self.criteria, weights, strict=True)),
                "n_components": q or None,
                "largest_change": {"criterion": self.criteria[j], "change": float(change)} if usable else None,
            }
            for label, weights, q, usable, change, j in entries
        ]

    def _contents(self, lang: str) -> dict[str, Any]:
        return {**self.weighting.model_contents(), "leave_one_out": self.records()}

    @property
    def own_findings(self) -> list[Finding]:
        found = [note("screened", self._screening)] if self.screened else []
        if (failed := np.flatnonzero(~self.refits.usable)).size:
            text = say(
                "Without {rows} there are no weights: too few rows, components or varying criteria are left, or "
                "eigenvalues tie at the cut.",
                rows=quoted((self.labels[i] for i in failed[:8]), total=len(failed)),
            )
            found.append(warning("degenerate-refits", text))
        if (lost := np.flatnonzero(self.refits.lost_criterion)).size and self.weighting.method.reads_data:
            text = count(
                "A criterion is constant but for the row {rows}, so its weight rests on that row alone.",
                "Some criteria are constant but for one of the rows {rows}, so their weights rest on single rows.",
                len(lost),
                rows=quoted((self.labels[i] for i in lost[:8]), total=len(lost)),
            )
            found.append(warning("rests-on-one-row", text))
        return found

    def _findings(self) -> list[Finding]:
        units = self.fit.units
        panel = [units.finding(self.fit.summary, say("Whole units were left out."))] if units else []
        return [*self.weighting.findings, *panel, *self.own_findings]


def _most_influential(fit: Fit, cases: Cases, q: int, most: int) -> Ints:
    """A unit's influence is bounded by the sum of its rows'. A gap counts as an average value."""
    spectrum, q = fit.spectrum, int(retention.settle(fit.spectrum, np.minimum(q, fit.spectrum.rank)))
    means, deviations, columns = fit.core.means, fit.core.deviations, fit.varying
    sizes = np.zeros(fit.summary.gaps.rows)

    def work(block: RowBlock) -> None:
        z = STANDARDISE(block.values[:, columns], means, deviations)
        sizes[block.positions] = steps.INFLUENCE(np.nan_to_num(z) if fit.keeps_gaps else z, spectrum, q) * block.masses

    fit.sample(say("Resampling")).screened(partial=fit.keeps_gaps).reduce(work, lambda *_: None)
    own = sizes[cases.positions] if cases.codes is None else np.bincount(cases.codes, sizes[cases.positions])
    return np.sort(np.argpartition(-own, most)[:most])


@verb("weights")
def leave_one_out(data: Any, **options: Unpack[WeighOptions]) -> LeaveOneOut:
    """Refit the weights without each row in turn; on a very large table, without each of the most influential.

    It takes the options of `weigh`. Of a panel, whole units are left out.

    Parameters
    ----------
    data
        As for `weigh`.
    {options}

    Examples
    --------
    >>> import loadstone
    >>> loadstone.leave_one_out(loadstone.example("states")).table.shape
    (51, 6)
    """
    fit = resampled_fit(data, Recipe.for_verb("weights", options))
    with fit.original.threads():
        return LeaveOneOut.of(Weighting.of(fit), Cases.of(fit))
