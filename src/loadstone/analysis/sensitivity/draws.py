"""The draws of a bootstrap: how many, of what, and at which numbers of components they are weighed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from loadstone import progress
from loadstone.analysis.fitting.retention import DRAWS
from loadstone.analysis.sensitivity.cases import Cases
from loadstone.analysis.sensitivity.doubts import doubts_of
from loadstone.analysis.sensitivity.refits import AT_ONCE, BUDGET_SECONDS, MOST_KEPT_CELLS, Refits, Refitter, stack_size
from loadstone.analysis.sensitivity.shortcut import Shortcut
from loadstone.analysis.weights.result import Weighting
from loadstone.errors import DataError
from loadstone.findings import Finding, note
from loadstone.locale import say
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.resampling import BLOCK_ROWS, GROUP, Draws
from loadstone.numerics.schemes import unit_sum
from loadstone.numerics.threads import spans, thread_map
from loadstone.recipe.recipe import Recipe

LEAST_DRAWS = 100
LEAST_BUNDLES, MOST_BUNDLES = 200, 1000
"""A very long table is drawn in bundles of rows. From 200, the standard errors are within 5% of those from rows."""
_SUMMED_CELLS = 20_000_000
_PART_CELLS, _PASS_CELLS = 2_400_000, 8_000_000
"""The most sums that a thread takes at a time, and that are kept through a pass over the rows."""

T = TypeVar("T")


class Drawn(NamedTuple):
    """The refits, and what made them. `paired` are the same draws on the pairwise correlations, if gaps were filled."""

    refitter: Refitter
    refits: Refits
    paired: Refits | None

    @property
    def sets(self) -> list[Floats]:
        """Every set of (draws, criteria) weights that the intervals span, without the draws that gave none."""
        tree, sets = self.refitter.weigher.whole, list[Floats]()
        for refits in filter(None, (self.refits, self.paired)):
            others = (unit_sum(np.abs(tree.effective(shares))) for shares in refits.other_shares.swapaxes(0, 1))
            sets += [refits.weights, *others]
        usable = (own[~np.isnan(own[:, 0])] if np.isnan(own[:, 0]).any() else own for own in sets)
        return [weights for weights in usable if len(weights)]

    @property
    def mixed(self) -> Refits:
        """The usable draws, of which every other one is weighed in one of the doubtful ways, in turn."""
        refits = self.refits.at(self.refits.usable)
        if ways := refits.other_shares.shape[1]:
            refits = refits._replace(shares=refits.shares.copy(), spreads=refits.spreads.copy())
            draws = np.arange(1, len(refits.q), 2)
            draws = draws[~np.isnan(refits.other_shares[draws, draws // 2 % ways, 0])]
            refits.shares[draws] = refits.other_shares[draws, draws // 2 % ways]
            refits.spreads[draws] = refits.other_spreads[draws, draws // 2 % ways]
        return refits

    def findings(self, cases: Cases) -> list[Finding]:
        refitter, draws, found = self.refitter, len(self.refits.q), []
        if not refitter.fit.recipe.draws and draws < DRAWS:
            text = say("For a table of this size the bootstrap took {n} draws. Set more with {--draws}.", n=draws)
            found.append(note("fewer-draws", text))
        if refitter.cases.size < cases.size:
            text = say("The rows were dealt at random into {n:,} bundles, which were drawn.", n=refitter.cases.size)
            found.append(note("sampled", text))
        if refitter.held and refitter.fit.recipe.weighting.reads_data:
            text = say(
                "For a table of this size the draws keep the cells as they were filled and treated in the whole "
                "table. Give {--draws} to prepare each draw afresh."
            )
            found.append(note("sampled", text))
        return found


def check_draws(recipe: Recipe, criteria: int) -> None:
    """Refuse more draws than can be kept."""
    if (recipe.draws or LEAST_DRAWS) * criteria > MOST_KEPT_CELLS:
        text = say("Draws times criteria may be at most {most:,}. Lower {--draws}.", most=MOST_KEPT_CELLS)
        raise DataError("too-large", text, "draws")


def _planned(weighting: Weighting, cases: Cases) -> tuple[Refitter, Shortcut | None, int]:
    """What refits the draws, what gives their pairwise correlations if those are wanted, and how many they are."""
    fit, recipe = weighting.fit, weighting.fit.recipe
    check_draws(recipe, len(fit.criteria))
    refitter = Refitter(fit, cases, doubts_of(weighting, cases.size), same_chance=True)
    by_sums = fit.estimator.pearson and not recipe.weighting.reads_rows
    too_slow = by_sums and not recipe.draws and refitter.seconds_each > BUDGET_SECONDS / LEAST_DRAWS
    if not refitter.shortcut and fit.core.cross is not None and (too_slow or not recipe.weighting.reads_data):
        refitter = replace(refitter, held=True)
    filled = fit.summary.gaps.holed and fit.summary.sample.screen.filler and fit.core.cross is not None
    wanted = filled and fit.estimator.pearson and recipe.weighting.spectral
    pairs = Shortcut(fit, gaps=True) if wanted else None
    each = refitter.seconds_each + (replace(refitter, held=True).seconds_each + 2e-8 * pairs.width if pairs else 0.0)
    if shortcut := pairs or refitter.shortcut:
        summing = len(cases.positions) * (1e-8 + 2e-11 * len(fit.names) ** 2)
        bundles = int(np.clip(_SUMMED_CELLS // shortcut.width, LEAST_BUNDLES, MOST_BUNDLES))
        long = summing * DRAWS > BUDGET_SECONDS and cases.size > 10 * bundles
        if (long or cases.units) and bundles < cases.size and bundles * shortcut.width <= 2 * _SUMMED_CELLS:
            refitter = replace(refitter, cases=cases.bundled(bundles, recipe.seed))
        each += 4e-11 * refitter.cases.size * shortcut.width if _by_units(refitter.cases, shortcut) else summing
    budget = BUDGET_SECONDS / 2 if too_slow else BUDGET_SECONDS  # the other checks of such a table cost more
    draws = recipe.draws or int(np.clip(budget / each // 100 * 100, LEAST_DRAWS, DRAWS))
    return refitter, pairs, draws


def _by_units(cases: Cases, shortcut: Shortcut) -> bool:
    """Whether the sums of every case can be kept."""
    return cases.codes is not None and cases.size * shortcut.width <= 2 * _SUMMED_CELLS


def _summed(
    shortcut: Shortcut, cases: Cases, draws: int, work: Callable[[slice, Floats], T], done: Callable[[float], None]
) -> Iterator[T]:
    """The `work` on each part of the draws, given its sums. Each pass over the rows serves as many as can be kept."""
    plan = Draws(cases.size, shortcut.fit.recipe.seed)
    table = None if cases.codes is None else shortcut.of_units(cases.codes, cases.size)
    cells = _PART_CELLS if table is None else max(_PART_CELLS, table.size // 4)  # each part reads the whole table
    size = GROUP * int(np.clip(min(cells // shortcut.width, draws // 4) // GROUP, 1, 10))
    parts, blocks = spans(draws, size), -(-cases.size // BLOCK_ROWS) if table is None else 1
    kept = len(parts) if blocks == 1 else max(_PASS_CELLS // (size * shortcut.width), 2)

    def one_pass(some: list[slice]) -> Iterator[T]:
        def passed(share: float) -> None:
            done((some[0].start + share * (some[-1].stop - some[0].start)) / draws)

        sums = shortcut.drawn(plan, some, passed) if table is None else lambda part: plan.many(part) @ table
        for place, found in enumerate(thread_map(lambda part: work(part, sums(part)), some), 1):
            yield found
            passed((blocks - 1 + place / len(some)) / blocks)

    return chain.from_iterable(one_pass(parts[run]) for run in spans(len(parts), kept))


def draw(weighting: Weighting, cases: Cases) -> Drawn:
    """Refit the weights on each draw."""
    refitter, pairs, draws = _planned(weighting, cases)
    cases, shortcut = refitter.cases, refitter.shortcut
    plan = Draws(cases.size, weighting.fit.recipe.seed)
    if cases.codes is not None:
        shortcut, pairs = (own if own and _by_units(cases, own) else None for own in (shortcut, pairs))
    summers, paired = list({own.gaps: own for own in (pairs, shortcut) if own}.values()), list[Refits]()

    def done(stage: int, share: float) -> None:
        progress.advance(say("Bootstrap"), (stage + share) / (len(summers) if shortcut else len(summers) + 1))

    def counts(first: int, member: int) -> Ints:
        picked: Ints = cases.of_rows(plan.one(first + member))
        return picked

    def refit(summer: Shortcut, part: slice, sums: Floats) -> tuple[list[Refits], list[Refits]]:
        own, on_pairs = [], []
        for run in spans(len(sums), stack_size(len(weighting.fit.names))):
            stack = summer.stack(sums[run])
            if shortcut and summer.gaps == shortcut.gaps:
                own.append(refitter.from_moments(stack, partial(counts, part.start + run.start)))
            if pairs and summer.gaps:
                on_pairs.append(refitter.on_pairs(stack))
        return own, on_pairs

    def parts() -> Iterator[Refits]:
        for stage, summer in enumerate(summers):
            for own, on_pairs in _summed(summer, cases, draws, partial(refit, summer), partial(done, stage)):
                paired.extend(on_pairs)
                yield from own
        for span in [] if shortcut else spans(draws, AT_ONCE):
            yield refitter.from_rows(range(span.stop - span.start), partial(counts, span.start))
            done(len(summers), span.stop / draws)

    refits = Refits.gathered(parts(), draws)
    return Drawn(refitter, refits, Refits.join(paired) if paired else None)
