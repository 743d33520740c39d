"""The alternatives that are followed through other fits, and their scores and ranks there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.rows import RowBlock
from loadstone.analysis.fitting.sample import Sample
from loadstone.analysis.ranking.fitting import scored_sample
from loadstone.analysis.ranking.index import Index
from loadstone.analysis.ranking.result import Ranking
from loadstone.findings import Finding, note
from loadstone.locale import say
from loadstone.methods.aggregation import RANKS
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.scoring import count_above
from loadstone.numerics.threads import spans

MOST_FOLLOWED, MOST_HELD_CELLS = 100_000, 12_000_000
"""Every row of a table up to this size gets its ranges of ranks. Of a larger one, the best `LEADERS` do."""
MOST_PAIRED, LEADERS = 300, 100
"""Up to the first number, the order of every pair of alternatives is watched; of more, that of the best."""
_LEAST_STACK_CELLS, _STACK_CELLS = 400_000, 2_000_000
_CORRELATED_ROWS = 10_000


def prepared_rows(sample: Sample, positions: Ints) -> Floats:
    """The criteria of some rows in the order asked for, as `sample` prepares them. Gaps that stay are NaN."""
    rows = sample.screened(counts=None, partial=True).rows(positions, named=False)
    values, order = np.full((len(positions), len(sample.criteria)), np.nan), np.argsort(positions)
    values[order[np.searchsorted(positions[order], rows.positions)]] = rows.values
    return values


@dataclass(frozen=True)
class Rivals:
    """The rows of a ranking. In a panel, first place is that of the last period, and ranks are within periods."""

    ranking: Ranking
    _values: dict[int, tuple[Fit, Floats]] = field(default_factory=dict)

    @cached_property
    def everyone(self) -> bool:
        """Whether every row that has a score is followed."""
        m = len(self.ranking.standing.scored)
        return m <= MOST_PAIRED or (m <= MOST_FOLLOWED and m * len(self.ranking.criteria) <= MOST_HELD_CELLS)

    @cached_property
    def positions(self) -> Ints:
        """The rows that are followed, best first; in a panel, period by period from the last."""
        standing = self.ranking.standing
        if not self.everyone:
            return standing.best(LEADERS)
        rows = standing.scored
        period = standing.panel.period[rows] if standing.panel else np.zeros_like(rows)
        return rows[np.lexsort((standing.ranks[rows], -period))]

    @cached_property
    def periods(self) -> list[slice]:
        """The runs of followed rows that are ranked together. The first competes for first place."""
        panel, m = self.ranking.standing.panel, len(self.positions)
        cuts = (np.flatnonzero(np.diff(panel.period[self.positions])) + 1).tolist() if panel else []
        return list(map(slice, [0, *cuts], [*cuts, m]))

    @property
    def leaders(self) -> Ints:
        """The rows whose order among themselves is watched."""
        latest = self.positions[self.periods[0]]
        return latest if len(latest) <= MOST_PAIRED else latest[:LEADERS]

    @cached_property
    def names(self) -> list[str]:
        return self.ranking.standing.sample.names(self.positions)

    @cached_property
    def ranks(self) -> Ints:
        """Their ranks in the ranking itself."""
        return self.ranking.ranks[self.positions].astype(np.intp)

    def values(self, fit: Fit) -> Floats:
        """Their criteria, as a fit prepares them."""
        key = id(fit.summary)
        if key not in self._values:
            self._values[key] = fit, prepared_rows(fit.summary.sample, self.positions)
        return self._values[key][1]

    def runs(self, indices: int, plain: bool = True) -> list[slice]:
        """How a stack of indices is split for scoring. One that is not `plain` lays out every row's values for each."""
        rows = len(self.positions) if self.everyone else 8192
        size = (
            _STACK_CELLS // rows // (len(self.ranking.weighting.tree.branches) if plain else len(self.ranking.criteria))
        )
        return spans(indices, min(size, max(-(-indices // 2), _LEAST_STACK_CELLS // rows)))

    def ranked(self, fit: Fit, index: Index) -> Ints:
        """(…, followed): their ranks among all rows, under an index or a stack of them."""
        marks = np.nan_to_num(index.scores(self.values(fit)), nan=-1e300)
        if self.everyone:
            return np.concatenate([RANKS(marks[..., period]) for period in self.periods], axis=-1)
        stack = np.atleast_2d(marks)

        def above(block: RowBlock) -> Any:
            return sum(count_above(np.atleast_2d(index.scores(rows)), stack) for rows in self._competing(block))

        beaten = scored_sample(fit).reduce(above, np.add) + np.zeros(stack.shape, dtype=np.intp)
        ranks: Ints = 1 + beaten.reshape(marks.shape)
        return ranks

    @cached_property
    def correlated(self) -> Ints:
        """The rows on which rankings are correlated: those that compete or, if not all are followed, a sample."""
        if self.everyone:
            return self.positions[self.periods[0]]
        latest, random = self.ranking.standing.latest, np.random.default_rng(self.ranking.fit.recipe.seed)
        return random.choice(latest, min(len(latest), _CORRELATED_ROWS), replace=False)

    @cached_property
    def _correlated_values(self) -> Floats:
        return prepared_rows(self.ranking.standing.sample, self.correlated)

    def orders(self, index: Index, ranks: Ints) -> Floats:
        """Numbers that order the `correlated` rows, best highest, as each of a stack of indices does."""
        if self.everyone:
            return -ranks[:, self.periods[0]].astype(np.float64)
        return index.scores(self._correlated_values)

    def _competing(self, block: RowBlock) -> Iterator[Floats]:
        standing = self.ranking.standing
        values = block.only(np.isin(block.positions, standing.latest)).values if standing.panel else block.values
        return (values[rows] for rows in spans(len(values), 8192))

    def firsts(self, fit: Fit, index: Index, ranks: Ints) -> list[str]:
        """Who is first in each set of `ranked`. In a tie, whoever stood higher before keeps the place."""
        ranks = np.atleast_2d(ranks)[:, self.periods[0]]
        names = [self.names[place] for place in ranks.argmin(axis=1).tolist()]
        if (outsiders := np.flatnonzero(ranks.min(axis=1) > 1)).size:
            sample, latest = scored_sample(fit), self.ranking.standing.latest

            def best(block: RowBlock) -> Floats:
                block = block.only(np.isin(block.positions, latest))
                if not len(block.rows):
                    return np.full((len(outsiders), 2), -np.inf)
                scores = np.atleast_2d(index.scores(block.values))[outsiders]
                return np.column_stack([scores.max(axis=1), block.positions[scores.argmax(axis=1)]])

            found = sample.reduce(best, lambda a, b: np.where(b[:, :1] > a[:, :1], b, a))
            for place, name in zip(outsiders.tolist(), sample.names(found[:, 1].astype(np.intp)), strict=True):
                names[place] = name
        return names

    @property
    def findings(self) -> list[Finding]:
        standing, found = self.ranking.standing, []
        if not self.everyone:
            text = say(
                "Of {m:,} alternatives the best {n} are followed. Their ranks count all alternatives; reversals are "
                "counted among those {n}, and rank correlations come from a sample of {k:,}.",
                k=len(self.correlated),
                m=len(standing.latest),
                n=LEADERS,
            )
            found.append(note("sampled", text))
        elif len(self.leaders) < len(standing.latest):
            found.append(note("sampled", say("Reversals are counted among the best {n} alternatives.", n=LEADERS)))
        if standing.panel and len(standing.panel.periods) > 1:
            found.append(note("last-period", say("The winner is that of the last period.")))
        return found
