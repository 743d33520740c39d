"""Where every row stands under an index: scores, ranks, quantile groups and changes between periods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from loadstone.analysis.fitting.panel import Panel
from loadstone.analysis.fitting.rows import RowBlock
from loadstone.analysis.fitting.sample import Rows, Sample, changed_input
from loadstone.analysis.ranking.coverage import coverage_findings, covered
from loadstone.analysis.ranking.index import Index
from loadstone.analysis.ranking.profile import group_means
from loadstone.findings import Finding, note, warning
from loadstone.locale import count, quoted, say
from loadstone.methods import aggregation as steps
from loadstone.numerics.arrays import Floats, Ints, ratio
from loadstone.numerics.scoring import TIE
from loadstone.results.labelled import RowTable, Table, plain, read_only, unique_names
from loadstone.tables.source import Batch

MOST_ACROSS = 20_000_000
"""The most cells in a table of alternatives by periods or groups."""
CLUSTER_LISTED = 100
"""The labels of a cluster's rows stay there, but for those of the best."""
_LEADERS = 100
"""So many of a streamed file's best rows are kept, to be shown without another pass."""
SHRUNKEN = 0.75
"""A last period with less than this share of the fullest one's scores leaves many rivals out of the race."""
_SAME = 1e-7
"""A score that is computed again differs by rounding alone, which is far less than this."""


class Placed(NamedTuple):
    """One alternative in a ranking."""

    label: str
    score: float
    rank: int


class _Leaders(NamedTuple):
    """The best of some rows, in the table's order."""

    rows: Rows
    scores: Floats

    @classmethod
    def among(cls, block: RowBlock, scores: Floats) -> _Leaders:
        best = np.sort(best_of(scores, _LEADERS))
        return cls(Rows(block.positions[best], block.names(best), block.values[best], block.masses[best]), scores[best])

    def merge(self, other: _Leaders) -> _Leaders:
        best = np.sort(best_of(scores := np.concatenate([self.scores, other.scores]), _LEADERS))
        return _Leaders(Rows.joined([self.rows, other.rows]).only(best), scores[best])


def best_of(scores: Floats, most: int) -> Ints:
    """The places of the highest scores, best first. Of equal ones, the first are taken."""
    places = np.flatnonzero(~np.isnan(scores))
    if len(places) > most:
        places = np.flatnonzero(scores >= np.partition(scores[places], -most)[-most])
    return places[np.argsort(-scores[places], kind="stable")[:most]]


class _Scored(NamedTuple):
    scores: list[Floats]
    weights: list[Any]
    leaders: _Leaders | None

    def merge(self, other: _Scored) -> _Scored:
        leaders = self.leaders and other.leaders and self.leaders.merge(other.leaders)
        return _Scored(self.scores + other.scores, self.weights + other.weights, leaders)


def score_rows(sample: Sample, index: Index) -> tuple[Floats, Floats | None, Rows | None]:
    """A score for every row of the table, NaN if it has none; the row weights; and the best rows of a streamed file."""
    screen, streamed = sample.screen, sample.source.kind == "stream"

    def work(batch: Batch, span: slice) -> _Scored:
        block = screen.treated(screen.raw(batch, span))
        scores = index.scores(block.values)
        return _Scored([scores], [block.weights], _Leaders.among(block, scores) if streamed else None)

    scores, weights, leaders = sample.reduce_spans(work, _Scored.merge)
    row_weights = None if screen.weights is None else np.concatenate(weights)
    return read_only(np.concatenate(scores)), row_weights, leaders.rows if leaders else None


def index_table(
    sample: Sample,
    index: Index,
    standing: Standing | None,
    value_names: Sequence[str] = (),
    other_ranks: Mapping[str, Floats] = {},
) -> RowTable:
    """Each row's score, its rank and changes in a `standing`, any `other_ranks`, its group and its pillar scores.

    With `value_names`, its values under those names and each criterion's part in its score follow.
    """
    screen, shift = sample.screen, sample.shift
    known, ranked = ({**standing.columns, **other_ranks}, standing.scores) if standing else ({}, None)
    own = ["score", *known] if index.cuts is None else ["score", *known, "group"]
    own += [f"pillar: {name}" for name in index.pillars]
    own += ["coverage"] if index.partial else []
    parts = [f"part: {name}" for name in sample.criteria]
    columns = [*own, *unique_names(value_names, own + parts), *parts] if value_names else own

    def work(batch: Batch) -> list[Any]:
        rows = screen.treated(screen.raw(batch)).values
        scores = index.scores(rows)
        span = slice(batch.start, batch.start + len(rows))
        if ranked is not None and not np.allclose(scores, ranked[span], _SAME, _SAME, equal_nan=True):
            raise changed_input()  # these rows would get the ranks of others
        found = [scores, *(column[span] for column in known.values())]
        found += [index.groups(scores)] if index.cuts is not None else []
        found += [*index.pillar_scores(rows).T] if index.pillars else []
        found += [covered(index, rows)] if index.partial else []
        if value_names:
            found += [
                *(screen._replace(denominators=()).raw(batch).values + shift).T,
                *np.where(np.isnan(scores), np.nan, index.parts(rows).T),
            ]
        return found

    return RowTable(sample.source, columns, work, whole=["rank", "rank_change", "group", *other_ranks])


@dataclass(frozen=True)
class Standing:
    """A number or two for each row of a table. Labels are fetched when they are needed."""

    sample: Sample
    index: Index
    scores: Floats
    row_weights: Floats | None
    leaders: Rows | None
    panel: Panel | None

    def _among_leaders(self, positions: Ints) -> Rows | None:
        if self.leaders is None or len(positions) > _LEADERS or not np.isin(positions, self.leaders.positions).all():
            return None
        return self.leaders.only(np.searchsorted(self.leaders.positions, positions))

    def names(self, positions: Ints) -> list[str]:
        """What some rows are called."""
        found = self._among_leaders(positions)
        return found.names if found else self.sample.names(positions)

    def rows(self, positions: Ints) -> Rows:
        """Some rows that have scores, in the order asked for."""
        if found := self._among_leaders(positions):
            return found
        found = self.sample.rows(positions)
        return found.only(np.searchsorted(found.positions, positions))

    @cached_property
    def scored(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.scores))

    @cached_property
    def ranks(self) -> Floats:
        """Each row's rank, inside its period if there are periods; NaN if it has no score."""
        ranks = np.full(len(self.scores), np.nan)
        for rows in self._by_period.values():
            ranks[rows] = steps.RANKS(self.scores[rows])
        frozen: Floats = read_only(ranks)
        return frozen

    @cached_property
    def columns(self) -> dict[str, Floats]:
        """The rank and, in a panel, the gain in score and in places since the unit's previous period."""
        columns = {"rank": self.ranks}
        if self.panel and self.panel.units and len(self.panel.periods) > 1:
            before = self.panel.previous
            columns["score_change"] = np.where(before < 0, np.nan, self.scores - self.scores[before])
            columns["rank_change"] = self._places_gained(self.panel)
        return columns

    def _places_gained(self, panel: Panel) -> Floats:
        """Among the units that have a score in both periods, so that none gains by another's absence."""
        gained, periods = np.full(len(self.scores), np.nan), self._by_period
        rows = self.scored[panel.previous[self.scored] >= 0]
        rows = rows[~np.isnan(self.scores[panel.previous[rows]])]
        for own in _grouped(rows, panel.period[rows] * len(panel.periods) + panel.period[panel.previous[rows]]):
            now, before = periods[panel.period[own[0]]], periods[panel.period[panel.previous[own[0]]]]
            _, later, earlier = np.intersect1d(panel.unit[now], panel.unit[before], True, return_indices=True)
            gains = steps.RANKS(self.scores[before[earlier]]) - steps.RANKS(self.scores[now[later]])
            gained[own] = gains[np.searchsorted(panel.unit[now[later]], panel.unit[own])]
        return gained

    @cached_property
    def _by_period(self) -> dict[int, Ints]:
        """The scored rows of each period that has any, in time order."""
        if self.panel is None:
            return {0: self.scored}
        period = self.panel.period
        return {int(period[rows[0]]): rows for rows in _grouped(self.scored, period[self.scored])}

    @property
    def scored_periods(self) -> list[str]:
        """The periods of a panel in which any row has a score."""
        return [self.panel.periods[code] for code in self._by_period] if self.panel else []

    @cached_property
    def n_units(self) -> int:
        """The units of a panel that have a score in any period."""
        return len(np.unique(self.panel.unit[self.scored])) if self.panel and self.panel.units else 0

    @property
    def has_shrunk(self) -> bool:
        """Whether a panel's last period has far fewer scores than an earlier one."""
        return bool(self.n_units) and len(self.latest) < SHRUNKEN * max(map(len, self._by_period.values()))

    def table(self, rows: Ints) -> Table:
        """Some rows with their score, rank, changes and group."""
        columns = {"score": self.scores[rows], **{name: values[rows] for name, values in self.columns.items()}}
        if self.index.cuts is not None:
            columns["group"] = self.index.groups(self.scores[rows])
        return Table.of(self.names(rows), columns, "label")

    def parts(self, rows: Ints) -> Table:
        """Each criterion's part in the scores of some rows, and then their pillar scores."""
        _, names, values, _ = self.rows(rows)
        columns = [*self.sample.criteria, *(f"pillar: {name}" for name in self.index.pillars)]
        parts = np.column_stack([self.index.parts(values), self.index.pillar_scores(values)])
        return Table(names, columns, parts, "label")

    @cached_property
    def listed(self) -> Ints:
        """The scored rows, best first; in a panel, period by period."""
        if self.panel:
            return self.scored[np.lexsort((self.ranks[self.scored], self.panel.period[self.scored]))]
        return self.best(CLUSTER_LISTED if self.sample.source.kind == "cluster" else len(self.scored))

    @cached_property
    def ranking(self) -> list[Placed]:
        rows = self.listed
        return list(
            map(Placed, self.sample.names(rows), self.scores[rows].tolist(), self.ranks[rows].astype(int).tolist())
        )

    @cached_property
    def quantiles(self) -> Table | None:
        """Each group's upper cut point, its number of rows and its share of rows, or of row weight."""
        if self.index.cuts is None:
            return None
        groups, k = self.index.groups(self.scores[self.scored]).astype(np.intp) - 1, len(self.index.cuts) + 1
        mass = np.bincount(groups, None if self.row_weights is None else self.row_weights[self.scored], k)
        sizes = np.bincount(groups, minlength=k)
        columns = {"up_to": np.append(self.index.cuts, np.inf), "rows": sizes, "share": mass / (mass.sum() or 1)}
        return Table.of([str(group + 1) for group in range(k)], columns, "group")

    @cached_property
    def group_means(self) -> Table | None:
        """Each criterion's mean in each quantile group."""
        return None if self.index.cuts is None else group_means(self.sample, self.index)

    @cached_property
    def periods(self) -> Table | None:
        """Each period's number of rows, its mean score under the row weights, and how many units rose and fell."""
        if self.panel is None:
            return None
        rows, k = self.scored, len(self.panel.periods)
        period, weights = (
            self.panel.period[rows],
            np.ones(len(rows)) if self.row_weights is None else self.row_weights[rows],
        )
        means = ratio(np.bincount(period, weights * self.scores[rows], k), np.bincount(period, weights, k), np.nan)
        columns: dict[str, Any] = {"rows": np.bincount(period, minlength=k), "mean_score": means}
        if "score_change" in self.columns:
            change = self.columns["score_change"][rows]
            columns |= {"rose": np.bincount(period, change > TIE, k), "fell": np.bincount(period, change < -TIE, k)}
        return Table.of(self.panel.periods, columns, "period")

    def across(self, what: Literal["score", "rank"]) -> Table | None:
        """In a panel with units, a column for each period. The best units of the last period come first."""
        panel = self.panel
        if not (panel and panel.units) or len(panel.units) * len(panel.periods) > MOST_ACROSS:
            return None
        cells = np.full((2, len(panel.units), len(panel.periods)), np.nan)
        cells[:, panel.unit, panel.period] = self.scores, self.ranks
        order = np.lexsort(cells[1].T)
        return Table([panel.units[i] for i in order.tolist()], panel.periods, cells[int(what == "rank")][order], "unit")

    @cached_property
    def latest(self) -> Ints:
        """The rows that compete for first place: all that have a score or, in a panel, those of the last period."""
        if self.panel is None or not len(self.scored):
            return self.scored
        period = self.panel.period[self.scored]
        rows: Ints = self.scored[period == period.max()]
        return rows

    def best(self, most: int) -> Ints:
        """The best of `latest`, best first."""
        rows = self.latest[self.ranks[self.latest] <= most]
        return rows[np.argsort(self.ranks[rows], kind="stable")][:most]

    def contents(self) -> dict[str, Any]:
        """The ranking as JSON."""
        rows, panel = self.listed, self.panel
        columns: dict[str, Any] = {"label": self.sample.names(rows), "score": self.scores[rows].tolist()}
        for name, values in self.columns.items():
            columns[name] = _whole(values[rows]) if "rank" in name else plain(values[rows])
        if self.index.cuts is not None:
            columns["group"] = _whole(self.index.groups(self.scores[rows]))
        if panel:
            columns["period"] = [panel.periods[code] for code in panel.period[rows].tolist()]
        if panel and panel.units:
            columns["unit"] = [panel.units[code] for code in panel.unit[rows].tolist()]
        if self.sample.source.kind != "cluster" and 0 < len(rows) * len(self.sample.criteria) <= 200_000:
            n, parts = len(self.sample.criteria), plain(self.parts(rows))
            columns["parts"] = [dict(zip(self.sample.criteria, row, strict=False)) for row in parts]
            if self.index.pillars:
                columns["pillars"] = [dict(zip(self.index.pillars, row[n:], strict=True)) for row in parts]
        contents: dict[str, Any] = {
            "ranking": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        }
        if self.quantiles and self.index.cuts is not None:
            contents["quantiles"] = {"cut_points": plain(self.index.cuts), "shares": plain(self.quantiles["share"])}
        if self.group_means is not None:
            contents["quantiles"]["means"] = dict(zip(self.sample.criteria, plain(self.group_means), strict=True))
        return {**contents, "periods": panel.periods} if panel else contents

    @property
    def thinly_covered(self) -> list[Finding]:
        """Of rows that are scored on too few cells."""
        return coverage_findings(self.sample, self.index, self.ranks, self.latest) if self.index.partial else []

    @property
    def _shrinking(self) -> Finding:
        sizes = dict(zip(self.scored_periods, map(len, self._by_period.values()), strict=True))
        full = [period for period, size in sizes.items() if size >= SHRUNKEN * max(sizes.values())][-1]
        text = say(
            "The last period, {last}, has scores for only {n:,} of the units, against {more:,} in {full}. Its first "
            "place and its ranks are among those alone. To end at a fuller period, choose the periods with {--where}.",
            last=self.scored_periods[-1],
            n=len(self.latest),
            more=sizes[full],
            full=full,
        )
        return warning("last-period-shrunk", text)

    @property
    def findings(self) -> list[Finding]:
        found = []
        if (unscored := np.flatnonzero(np.isnan(self.scores))).size:
            text = count(
                "{n} row has a missing cell, and so has no score and no rank: {rows}.",
                "{n:,} rows have missing cells, and so have no score and no rank: {rows}.",
                len(unscored),
                rows=quoted(self.sample.names(unscored[:8]), total=len(unscored)),
            )
            found.append(warning("rows-unranked", text))
        found += self.thinly_covered
        found += self.panel.findings if self.panel else []
        found += [self._shrinking] if self.has_shrunk else []
        if self.sample.source.kind == "cluster" and len(self.scored) > CLUSTER_LISTED:
            text = say(
                "Only the best {n} rows are listed. The others stay on the cluster: write them with -o.",
                n=CLUSTER_LISTED,
            )
            found.append(note("ranking-cut", text))
        return found


def _grouped(rows: Ints, keys: Ints) -> list[Ints]:
    """The rows that share each key, from the least key up."""
    order = np.argsort(keys, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(rows) else []


def _whole(values: Floats) -> list[int | None]:
    return [None if value != value else int(value) for value in values.tolist()]
