"""The result of any verb with ``by``."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from loadstone import progress
from loadstone.analysis.fitting.opening import Opened
from loadstone.analysis.fitting.panel import unit_heading
from loadstone.analysis.fitting.pinning import pinned
from loadstone.analysis.fitting.sample import Sample, load_source
from loadstone.analysis.fitting.units import names_time
from loadstone.analysis.grouped import splitting
from loadstone.analysis.grouped.alignment import ALIKE, Alignment, aligned
from loadstone.analysis.result import Result
from loadstone.errors import DataError, OptionError
from loadstone.findings import Finding, note, warning
from loadstone.locale import Flag, joined, listed, say
from loadstone.numerics.arrays import Floats, Ints
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import RowTable, Table, Vector, plain
from loadstone.tables.source import Batch, MemorySource, Source

MOST_RANK_CELLS = 20_000_000
_HELD_CELLS = 12_000_000
"""A component analysis reads its rows several times, so a streamed table of up to this size is brought into memory."""

Columns = Mapping[str, tuple[str, int]]
"""For each column of a table of all groups, a group's own column and the sign that it takes."""

_ROW_TABLES = {"pca": "scores", "regress": "residuals", "sensitivity": "rank_ranges"}


@dataclass(frozen=True, repr=False)
class Grouped(Result):
    """A fit for each value of a column. ``result.by[value]`` is what those rows give by themselves."""

    kind = "by"
    sample: Sample
    options: Recipe
    by: dict[str, Any]

    @classmethod
    def of(cls, sample: Sample, recipe: Recipe, analyse: Callable[..., Any], command: str) -> Grouped:
        """`analyse` gives the result of a `command` on one group of a sample that was opened with ``by``."""
        column, source, found = splitting.group_column(sample, recipe), sample.source, {}
        name = source.label_names[column]
        alone = recipe.replace(by=None, label=None)
        if source.kind == "stream" and command == "pca":
            sample = sample._replace(source=load_source(source, _HELD_CELLS // len(source.columns)) or source)

        def fitted(group: Sample, key: Callable[[], str | None]) -> Any:
            try:
                return analyse(Opened(group, alone))
            except DataError as error:
                if key() is not None:
                    place = say('Where "{column}" is {value}:', column=name, value=key() or "")
                    raise DataError(
                        error.code, joined([place, error.text]), error.option, error.choices, error.cells
                    ) from None
                raise

        if sample.source.kind != "memory" and command in ("weights", "pca") and splitting.merges(sample, recipe):
            for own, group in splitting.streamed_groups(sample, column):
                result = fitted(group, functools.partial(getattr, own, "key"))
                found[str(own.key)] = result
        else:
            sample = sample.loaded(Flag("by"))
            for key, group in (groups := splitting.held_groups(sample, column)).items():
                found[key] = fitted(group, functools.partial(str, key))
                progress.advance(say("Fitting each group"), len(found) / len(groups))
        return cls(sample, recipe, {key: found[key] for key in splitting.in_order(list(found))})

    @property
    def first(self) -> Any:
        """The result of the first group."""
        return next(iter(self.by.values()))

    @property
    def column(self) -> str:
        """The column that holds the groups."""
        return self.source.label_names[splitting.group_column(self.sample, self.options)]

    @property
    def source(self) -> Source:
        return self.sample.source

    @property
    def criteria(self) -> tuple[str, ...]:
        return self.sample.criteria

    @property
    def n_rows(self) -> int:
        return sum(own.n_rows for own in self.by.values())

    @property
    def rows_read(self) -> int:
        return sum(own.rows_read for own in self.by.values())

    @property
    def n_components(self) -> int | None:
        """The number of components kept, if it is the same in every group."""
        counts = {own.n_components for own in self.by.values()}
        return counts.pop() if len(counts) == 1 else None

    @property
    def settings(self) -> dict[str, Any]:
        given = self.options.in_force(self.first.verb)
        return {
            **self.first.settings,
            **{key: given[key] for key in ("label", "folds") if key in given},
            "by": self.column,
        }

    @cached_property
    def recipe(self) -> Recipe:
        return pinned(self.options, self.sample, self.first.verb, self.settings)

    def _side_by_side(self, vectors: Sequence[Vector]) -> Table:
        return Table(self.criteria, list(self.by), np.array([own.array for own in vectors]).T)

    @cached_property
    def weights(self) -> Table | None:
        """Each criterion's weight in each group, if the verb gives weights."""
        return self._side_by_side([own.weights for own in self.by.values()]) if hasattr(self.first, "weights") else None

    @cached_property
    def coefficients(self) -> Table | None:
        """For a regression: each factor's coefficient in each group."""
        regression = self.first.kind == "regress"
        return self._side_by_side([own.coefficients for own in self.by.values()]) if regression else None

    @cached_property
    def components(self) -> Alignment | None:
        """For a component analysis: the components matched across groups, after rotation if there is one."""
        if self.first.kind != "pca":
            return None
        return aligned({key: (own.rotation or own).loadings for key, own in self.by.items()})

    @cached_property
    def standings(self) -> dict[str, Any]:
        """Each group's ranking, if the verb gives one."""
        rankings = {key: own if own.kind == "rank" else getattr(own, "ranking", None) for key, own in self.by.items()}
        return {key: own.standing for key, own in rankings.items() if own is not None}

    @cached_property
    def ranks(self) -> Table | None:
        """Each alternative's rank in each group, best `mean_ranks` first. None unless the same alternatives recur."""
        places: dict[str, int] = {}
        found = []
        for standing in self.standings.values():
            rows = standing.latest
            names = standing.sample.names(rows)
            if len(set(names)) < len(names):
                return None
            found.append(([places.setdefault(name, len(places)) for name in names], standing.ranks[rows]))
        if len(places) == sum(len(own) for own, _ in found) or len(places) * len(found) > MOST_RANK_CELLS:
            return None
        ranks = np.full((len(places), len(found)), np.nan)
        for j, (own, values) in enumerate(found):
            ranks[own, j] = values
        order = np.argsort(np.nanmean(ranks, axis=1), kind="stable")
        return Table(np.array(list(places), dtype=object)[order].tolist(), list(self.by), ranks[order], "label")

    @property
    def mean_ranks(self) -> Vector | None:
        """Each alternative's mean rank, over the groups that it is in."""
        if self.ranks is None:
            return None
        return Vector(self.ranks.rows, np.nanmean(self.ranks.values, axis=1), "mean_rank", "label")

    @property
    def rank_table(self) -> Table:
        """`ranks` with `mean_ranks` as its last column."""
        if not (self.ranks and self.mean_ranks):
            raise DataError("no-units", say("The groups do not rank the same alternatives, so there is no such table."))
        values = np.column_stack([self.ranks, self.mean_ranks])
        return Table(
            self.ranks.rows, [*self.ranks.columns, "mean_rank"], values, unit_heading(self.source, self.column)
        )

    @property
    def rows(self) -> Table | RowTable:
        """Every row with its result inside its group, in the order of the input: its score and rank, its component
        scores, its residual or its ranges of ranks."""
        return self.table(attrgetter(_ROW_TABLES.get(self.first.kind, "rows")))

    def table(self, part: Callable[[Any], Any]) -> Table | RowTable:
        """A table of every group's result, such as ``lambda own: own.scores``, as one table.

        Results for each row keep the order of the input, and scores are aligned. Of other tables, each column comes
        once for each group.
        """
        tables = {key: part(own) for key, own in self.by.items()}
        if isinstance(first := next(iter(tables.values())), Vector):
            return self._side_by_side(list(tables.values()))
        if isinstance(first, RowTable):
            return self._interleaved(tables, {key: self._columns(key, own) for key, own in tables.items()})
        rows = list(dict.fromkeys(row for own in tables.values() for row in own.rows))
        columns = {
            f"{key}: {name}": [own[name].get(row, np.nan) for row in rows]
            for key, own in tables.items()
            for name in own.columns
        }
        return Table.of(rows, columns, first.index)

    def _columns(self, key: str, table: RowTable) -> Columns:
        matches = self.components.matches if self.components else {}
        matched = {name: found[key][:2] for name, found in matches.items() if key in found}
        if not {own for own, _ in matched.values()} <= set(table.columns):
            matched = {}
        scores = self.by[key].projection.columns if matched else ()
        return matched | {name: (name, 1) for name in table.columns if name not in scores}

    def _interleaved(self, tables: Mapping[str, RowTable], columns: Mapping[str, Columns]) -> RowTable:
        names = list(dict.fromkeys(name for own in sorted(columns.values(), key=len, reverse=True) for name in own))
        column, source = splitting.group_column(self.sample, self.options), self.sample.source
        places: Mapping[str, Ints] = splitting.members(source.batch, column) if isinstance(source, MemorySource) else {}
        works = {key: (own.columns, own.work) for key, own in tables.items()}

        def work(batch: Batch) -> Floats:
            found = np.full((len(names), len(batch.values)), np.nan)
            for key, rows in splitting.members(batch, column).items():
                start = int(np.searchsorted(places.get(key, ()), batch.start))
                own = dict(
                    zip(works[key][0], works[key][1](splitting.group_batch(batch, rows, column, start)), strict=True)
                )
                for name, (theirs, sign) in columns[key].items():
                    found[names.index(name), rows] = sign * own[theirs]
            return found

        return RowTable(source, names, work, [name for own in tables.values() for name in own.whole])

    def save(self, path: str | os.PathLike[str]) -> None:
        """A model holds one fit, so this is refused for several groups. Save one of `by`."""
        if len(self.by) == 1:
            self.first.save(path)
            return
        text = say(
            "A saved model holds one fit, and {--by} makes {k:,}. Save one of them with {--where} {example}, or "
            "pool the years with {--period}.",
            k=len(self.by),
            example=f'"{self.column}={list(self.by)[-1]}"',
        )
        raise OptionError("conflicting-options", text, "by")

    def to_dict(self, lang: str = "en", show: Sequence[str] = ()) -> dict[str, Any]:
        """As for any result. `show` names the details of each component analysis."""
        details = (show,) if self.components else ()
        return {"by": {key: own.to_dict(lang, *details) for key, own in self.by.items()}, **super().to_dict(lang)}

    def _contents(self, lang: str) -> dict[str, Any]:
        contents: dict[str, Any] = {"groups": list(self.by)}
        if self.ranks and self.mean_ranks:
            rows = zip(self.ranks.rows, plain(self.ranks), self.mean_ranks.array.tolist(), strict=True)
            contents["ranks"] = [
                {
                    "label": name,
                    "mean_rank": mean,
                    "ranks": {k: r and int(r) for k, r in zip(self.by, own, strict=True)},
                }
                for name, own, mean in rows
            ]
        return {**contents, "aligned": self.components.to_dict()} if self.components else contents

    def findings_with(self, show: Sequence[str] = ()) -> tuple[Finding, ...]:
        """`findings`, once it is known that a component analysis has the details that `show` names."""
        self.first.details(show)
        return self.findings

    def _findings(self) -> list[Finding]:
        found = _merged({key: own.findings for key, own in self.by.items()})
        unlike = [
            say("{component} in {group}", component=name, group=key)
            for name, matches in (self.components.matches.items() if self.components else ())
            for key, own in matches.items()
            if own.congruence < ALIKE
        ]
        if self.components and unlike:
            text = say(
                "Some components differ from their match in {reference}, so they do not mean the same there: {which}.",
                reference=self.components.reference,
                which=listed(unlike, 6),
            )
            found.append(warning("components-differ", text))
        if self.first.kind != "regress" and (self.ranks or names_time(self.column)):
            text = say(
                "Each group has its own scale and its own weights, so ranks compare across groups and scores do not. "
                'To measure change on one scale, pool the rows with {--period} "{column}" in place of {--by}.',
                column=self.column,
            )
            found.append(note("by-or-period", text))
        return found


def _merged(findings: Mapping[str, Sequence[Finding]]) -> list[Finding]:
    """What every group says is said once. Of the rest, one of each kind is shown, with the groups that have more."""
    kinds: dict[str, dict[str, tuple[Finding, list[str]]]] = {}
    for key, own in findings.items():
        for finding in own:
            kinds.setdefault(finding.code, {}).setdefault(finding.message, (finding, []))[1].append(key)
    found = []
    for messages in kinds.values():
        found += [finding for finding, keys in messages.values() if len(keys) == len(findings)]
        if some := [(finding, keys) for finding, keys in messages.values() if len(keys) < len(findings)]:
            (finding, keys), others = some[0], dict.fromkeys(key for _, more in some[1:] for key in more)
            parts = [say("In {groups}:", groups=listed(keys, 8)), finding.text]
            if others:
                parts.append(say("Similar findings apply to {groups}.", groups=listed(list(others), 8)))
            found.append(finding._replace(text=joined(parts)))
    return found
