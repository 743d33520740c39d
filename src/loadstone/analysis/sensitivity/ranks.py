"""How the ranking moves with the rows: over the bootstrap draws, and without each row or unit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from loadstone import progress
from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.ranking.fitting import fitted_index, fitted_spread, index_of, needs_range, spreads_need_rows
from loadstone.analysis.ranking.index import Index
from loadstone.analysis.sensitivity.bootstrap import Bootstrap
from loadstone.analysis.sensitivity.leave_one_out import LeaveOneOut
from loadstone.analysis.sensitivity.refits import Marker, Refits, shared_out
from loadstone.analysis.sensitivity.rivals import Rivals, prepared_rows
from loadstone.errors import DataError
from loadstone.locale import say
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.resampling import rank_quantiles
from loadstone.numerics.scaling import Spread
from loadstone.numerics.scoring import TIE
from loadstone.numerics.threads import spans
from loadstone.results.labelled import Table

MOST_RANKED_CELLS = 1_500_000
LEAST_RANKED_DRAWS = 100
_SCORED_CELLS = 500_000


class Reversals(NamedTuple):
    """For each row left out: how many pairs among the rest swap, who then comes first, and whether that is new."""

    pairs: Ints
    winners: list[str | None]
    changed: list[bool]


def affordable_draws(rivals: Rivals, draws: int) -> int:
    """In how many of some draws every row is ranked. All, if the user asked for that many."""
    if rivals.ranking.fit.recipe.draws:
        return draws
    return min(draws, max(MOST_RANKED_CELLS // len(rivals.ranking.standing.scored), LEAST_RANKED_DRAWS))


def _stacked(rivals: Rivals, refits: Refits, spread: Spread, own_scaling: bool = True) -> Index:
    """A stack of indices, each with its resample's weights, and with its means and deviations if `own_scaling`."""
    ranking = rivals.ranking
    if own_scaling:
        spread = spread._replace(means=refits.means, deviations=refits.deviations, lengths=refits.lengths)
    return index_of(ranking.fit, ranking.weighting.tree, refits.shares, refits.spreads, ranking.declared.signs, spread)


def rank_intervals(rivals: Rivals, bootstrap: Bootstrap) -> Table:
    """Each row's rank, the middle 95% of its ranks over the draws, and how often it is first."""
    fit, refits = rivals.ranking.fit, bootstrap.drawn.mixed
    draws = 0 if bootstrap.withheld else affordable_draws(rivals, len(refits.q))
    ranks, spread = np.empty((draws, len(rivals.positions)), dtype=np.intp), fitted_spread(fit, ranged=True)

    def rank(run: slice) -> int:
        # A draw may take logarithms where the whole table winsorises, so its means and deviations do not carry over.
        ranks[run] = rivals.ranked(fit, _stacked(rivals, refits.at(run), spread, not fit.recipe.winsorise))
        return int(run.stop)

    for done in shared_out(fit, rank, rivals.runs(draws, rivals.ranking.standing.index.aggregation.folds)):
        progress.advance(say("Ranking in each draw"), done / draws)
    low, high = rank_quantiles(ranks, [0.025, 0.975])
    first = (ranks == 1).mean(axis=0) if draws else low
    return Table.of(rivals.names, {"rank": rivals.ranks, "low": low, "high": high, "first": first}, "label")


def marker_of(rivals: Rivals) -> Marker:
    """What scores the leaders by a fit of fewer rows, as `rank` would on those rows."""
    ranking, leaders = rivals.ranking, rivals.leaders

    def score(fit: Fit, shares: Floats, spreads: Floats) -> Floats:
        try:
            index = fitted_index(fit, ranking.weighting.tree, shares, spreads, ranking.declared.signs)
        except DataError:
            return np.full(len(leaders), np.nan)
        return index.scores(prepared_rows(fit.summary.sample, leaders))

    fit = ranking.fit
    return Marker(
        len(leaders), score, fit.recipe.scaling.needs == "rows" or spreads_need_rows(fit, ranking.standing.index)
    )


def reversals(rivals: Rivals, left_out: LeaveOneOut) -> Reversals:
    """Rank the leaders again without each row or unit, as if it had never been in the table."""
    fit, leaders, cases = rivals.ranking.fit, rivals.leaders, left_out.cases
    before, spread, places = rivals.ranks[: len(leaders)], fitted_spread(fit), cases.places(left_out.chosen)
    low, high = _ranges_without(fit, places, len(left_out.chosen)) if needs_range(fit.recipe) else (None, None)
    owners = _owners(left_out, places, leaders)
    filler = fit.summary.sample.screen.filler
    values = rivals.values(fit)[: len(leaders)]
    gaps = np.isnan(prepared_rows(fit.original, leaders)) if filler else np.zeros(1, dtype=bool)

    def scored(run: slice) -> Floats:
        refits = left_out.refits.at(run)
        scores = np.array(refits.marks)
        if (by_moments := np.isnan(scores).all(axis=1) & refits.usable).any():
            some = refits.at(by_moments)
            own = (
                spread
                if low is None or high is None
                else spread._replace(low=low[run][by_moments], high=high[run][by_moments])
            )
            rows = np.where(gaps, some.means[:, None], values) if gaps.any() else values
            scores[by_moments] = _stacked(rivals, some, own).scores(rows)
        return scores

    scores = np.concatenate(list(shared_out(fit, scored, spans(len(left_out.chosen), _SCORED_CELLS // values.size))))
    scores[owners == np.arange(len(scores))[:, None]] = np.nan
    pairs, present = _swaps(before, scores), ~np.isnan(scores)
    scores[~present] = -np.inf
    first = (scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
    winners = [rivals.names[i] if known else None for i, known in zip(first, present.any(axis=1), strict=True)]
    return Reversals(pairs, winners, ((before[first] > before[present.argmax(axis=1)]) & present[:, 0]).tolist())


def _swaps(before: Ints, scores: Floats) -> Ints:
    """In each set of scores, how many pairs go against their ranks `before`. Most lie too far apart ever to do so."""
    least, most = np.fmin.reduce(scores), np.fmax.reduce(scores)
    ahead, behind = np.nonzero((before[:, None] < before) & (least[:, None] + TIE < most))
    parts = (scores[run] for run in spans(len(scores), _SCORED_CELLS // max(len(ahead), 1)))
    return np.concatenate([np.count_nonzero(own[:, ahead] + TIE < own[:, behind], axis=1) for own in parts])


def _owners(left_out: LeaveOneOut, places: Ints, rows: Ints) -> Ints:
    """For each of some rows of the table, the place of its case among those left out, or −1."""
    fit, positions = left_out.fit, left_out.cases.positions
    if fit.units:  # a row of weight 0 is not fitted, but goes with its unit
        owners = np.full(len(fit.units.names), -1)
        owners[fit.units.codes[positions]] = places
        return owners[fit.units.codes[rows]]
    found = np.minimum(np.searchsorted(positions, rows), len(positions) - 1)
    return np.where(positions[found] == rows, places[found], -1)


def _ranges_without(fit: Fit, places: Ints, left_out: int) -> tuple[Floats, Floats]:
    """(left_out, n) twice: each criterion's range without each case. A filled cell lies within that of the others."""
    n, screen, start = len(fit.criteria), fit.summary.sample.screen._replace(filler=None), 0
    lows = np.full((left_out + 1, 2 * n), np.inf)  # of the values and their negatives; the last row is for all the rest
    for block in fit.original.fitted_blocks():
        own, start = places[start : start + len(block.rows)], start + len(block.rows)
        values = screen.treated(block).values
        values = np.hstack([values, -values])
        np.fmin.at(lows, own[own >= 0], values[own >= 0])
        np.fmin(lows[-1], np.fmin.reduce(values[own < 0], initial=np.inf), out=lows[-1])
    ordered = np.partition(lows, 1, axis=0)
    ends: Floats = np.where(lows[:-1] == ordered[0], ordered[1], ordered[0])
    return ends[:, :n], -ends[:, n:]
