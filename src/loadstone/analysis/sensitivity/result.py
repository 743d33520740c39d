"""`sensitivity`: how far the weights and the ranks can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.ranking.audit import Audit
from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.sensitivity.bootstrap import Bootstrap
from loadstone.analysis.sensitivity.cases import Cases, resampled_fit
from loadstone.analysis.sensitivity.choices import Choices
from loadstone.analysis.sensitivity.leave_one_out import LeaveOneOut
from loadstone.analysis.sensitivity.rank_checks import RankChecks, check_ranks
from loadstone.analysis.sensitivity.ranks import marker_of
from loadstone.analysis.sensitivity.rivals import Rivals
from loadstone.analysis.sensitivity.variants import Variant, Variants, find_variants
from loadstone.analysis.sensitivity.verdict import Winner
from loadstone.analysis.verbs import verb
from loadstone.analysis.weights.declared import directions_of, has_directions
from loadstone.analysis.weights.result import OnWeights, Weighting
from loadstone.errors import OptionError
from loadstone.findings import Finding, merged
from loadstone.locale import Flag, Words, joined, render, say
from loadstone.methods.worked import Worked
from loadstone.recipe.keywords import SensitivityOptions
from loadstone.recipe.kinds import not_a_choice
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import RowTable, Table, Vector, plain

DETAILS = (
    "weights",
    "ranks",
    "rows",
    "criteria",
    "components",
    "schemes",
    "methods",
    "choices",
    "eigenvalues",
    "audit",
)
"""The tables that ``--show`` adds to the first screen."""
_MOVED = 1e-9


@dataclass(frozen=True, repr=False)
class Sensitivity(OnWeights):
    """The result of `sensitivity`. Without directions, `ranking`, `ranks`, `winner` and `choices` are None."""

    kind = verb = "sensitivity"
    bootstrap: Bootstrap
    leave_one_out: LeaveOneOut
    variants: Variants
    ranking: Ranking | None
    ranks: RankChecks | None

    @classmethod
    def of(cls, weighting: Weighting, ranking: Ranking | None) -> Sensitivity:
        fit, cases = weighting.fit, Cases.of(weighting.fit)
        rivals = None if ranking is None else Rivals(ranking)
        with fit.original.threads():
            bootstrap = Bootstrap.of(weighting, cases)
            left_out = LeaveOneOut.of(weighting, cases, marker_of(rivals) if rivals else None)
            variants = find_variants(weighting)
            ranks = check_ranks(rivals, bootstrap, left_out, variants) if rivals else None
        return cls(fit, weighting, bootstrap, left_out, variants, ranking, ranks)

    @property
    def intervals(self) -> Table:
        """95% intervals for the weights."""
        return self.bootstrap.intervals

    @property
    def firm(self) -> list[str]:
        """The criteria whose interval stays within a quarter of their weight."""
        return self.bootstrap.firm

    @property
    def largest(self) -> str | None:
        """The criterion with the largest weight, if it has that in at least 90% of the draws."""
        return self.bootstrap.largest

    @property
    def winner(self) -> Winner | None:
        """Who is first, whether that holds, and if not, the rival and the upsets."""
        return self.ranks.winner if self.ranks else None

    @property
    def choices(self) -> Choices | None:
        """The ranks when all the defensible choices are drawn together."""
        return self.ranks.choices if self.ranks else None

    @property
    def rank_ranges(self) -> RowTable:
        """Every row of the table with its rank, its interval over the bootstrap draws and its range over choices."""
        if self.ranks is None:
            directions_of(self.fit)  # raises: they are not known
        assert self.ranks is not None
        drawn, chosen = self.ranks.intervals, self.ranks.choices.ranks
        names = [*drawn.columns, *(f"choices: {name}" for name in chosen.columns[1:])]
        values = np.full((len(names), self.fit.summary.gaps.rows), np.nan)
        values[:, self.ranks.positions] = np.hstack([drawn.values, chosen.values[:, 1:]]).T
        return RowTable(
            self.fit.original.source,
            names,
            lambda batch: values[:, batch.start : batch.start + len(batch.values)],
            whole=[name for name in names if not name.endswith("first")],
        )

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings if self.ranking else {**super().settings, "method": None, "normalize": None}

    def _table(self, variants: list[Variant]) -> Table:
        return Table.of(self.criteria, {variant.name: variant.weights for variant in variants})

    @property
    def by_components(self) -> Table:
        """The weights for every number of components, a column each."""
        return self._table(self.variants.by_components)

    @property
    def by_criterion(self) -> Table:
        """The weights without each criterion, a column each."""
        return self._table(self.variants.by_criterion)

    @property
    def by_scheme(self) -> Table:
        """The weights under each scheme, with equal weights as a baseline."""
        return self._table(self.variants.by_scheme)

    @cached_property
    def weight_sentences(self) -> list[Words]:
        """Which weight is largest and which are firm."""
        return self.bootstrap.sentences

    @cached_property
    def sentences(self) -> list[Words]:
        """The verdict: whether the winner holds, what can be said of the weights, and what moves them most."""
        if self.winner:
            return [*self.winner.sentences, *self.weight_sentences, *self.cause_sentences]
        text = say("Ranks were not examined, since no directions were given ({--cost} or {--all-benefit}).")
        return [text, *self.weight_sentences, *self.cause_sentences]

    @property
    def verdict(self) -> str:
        return render(joined(self.sentences))

    @property
    def cause_sentences(self) -> list[Words]:
        """The row and the choice that move a weight most."""
        weights, left_out, q = self.weights.array, self.leave_one_out, self.n_components or 0
        row = int(np.abs(left_out.changes[0]).argmax())
        near = [variant for variant in self.variants.by_components if abs(int(variant.name) - q) == 1]
        near += [
            v for v in self.variants.by_scheme if v.fit.recipe.weighting.spectral and self.weighting.method.spectral
        ]

        def move(after: Any) -> dict[str, Any]:
            j = int(np.abs(after - weights).argmax())
            return {"name": self.criteria[j], "before": float(weights[j]), "after": float(after[j])}

        found: list[Words] = []
        if abs(left_out.changes[0][row]) > _MOVED and self.weighting.method.reads_data:
            text = say(
                'The weights depend most on "{row}": without it, that of "{name}" goes from {before:#.3g} to '
                "{after:#.3g}.",
                row=left_out.labels[row],
                **move(left_out.refits.weights[row]),
            )
            found.append(text)
        moves = {float(np.abs(v.weights - weights).max()): v for v in reversed(near) if v.weighed}
        if max(moves, default=0.0) > _MOVED:
            text = say(
                'One choice matters most: {choice}, the weight of "{name}" goes from {before:#.3g} to {after:#.3g}.',
                choice=moves[max(moves)].case,
                **move(moves[max(moves)].weights),
            )
            found.append(text)
        return found

    def details(self, show: Sequence[str] = ()) -> tuple[str, ...]:
        """The `DETAILS` that `show` names. ``"all"`` has the audit only for a hierarchy."""
        if unknown := sorted(set(show) - {*DETAILS, "all"}):
            raise OptionError("bad-option", not_a_choice(Flag("show"), unknown[0], [*DETAILS, "all"]))
        every = [part for part in DETAILS if part != "audit" or self.weighting.tree.inner] if "all" in show else []
        return tuple(part for part in DETAILS if part in {*show, *every})

    def audit(self, show: Sequence[str] = ()) -> Audit | None:
        """The audit of an index with a hierarchy; of a flat one, if `show` asks for it."""
        wanted = "audit" in self.details(show) or self.weighting.tree.inner
        return self.ranking.audit if self.ranking and wanted else None

    @property
    def own_worked(self) -> list[Worked]:
        """The steps of the checks."""
        found, audit = [*self.leave_one_out.own_worked, *self.bootstrap.own_worked], self.audit()
        return [*found, *(self.ranks.worked if self.ranks else []), *(audit.worked if audit else [])]

    @property
    def worked(self) -> list[Worked]:
        return [*(self.ranking or self.weighting).worked, *self.own_worked]

    def _records(self, kind: str, variants: list[Variant]) -> list[dict[str, Any]]:
        twins = self.variants.twins if kind == "scheme" else {}
        return [
            {
                kind: int(variant.name) if kind == "components" else variant.name,
                "n_components": variant.q,
                "weights": Vector(self.criteria, variant.weights).to_dict(),
                **({"winner": self.ranks.winners[kind][variant.name]} if self.ranks else {}),
                **({"same_as": twins[variant.name]} if variant.name in twins else {}),
            }
            for variant in variants
        ]

    def _contents(self, lang: str) -> dict[str, Any]:
        left_out, ranks = self.leave_one_out.records(), self.ranks
        contents = {
            "verdict": render(joined(self.sentences), lang),
            "winner": ranks and ranks.winner.to_dict(lang),
            **self.weighting.model_contents(),
            **self.bootstrap.own_contents(),
            "by_components": self._records("components", self.variants.by_components),
            "leave_one_out": left_out,
            "leave_criterion_out": self._records("criterion", self.variants.by_criterion),
            "schemes": self._records("scheme", self.variants.by_scheme),
            "choices": ranks and ranks.choices.to_dict(lang),
        }
        if ranks and self.ranking:
            for record, swaps, first, changed in zip(
                left_out, ranks.reversals.pairs.tolist(), *ranks.reversals[1:], strict=True
            ):
                record.update(reversals=swaps, winner=first, changes_winner=changed)
            contents["directions"] = self.ranking.directions
            contents["methods"] = [{"method": key, "winner": first} for key, first in ranks.winners["method"].items()]
            contents["treatments"] = [
                {"treatment": key, "winner": first} for key, first in ranks.winners["outliers"].items()
            ]
            contents["method_notes"] = [render(remark, lang) for remark in ranks.remarks]
            contents["rank_intervals"] = ranks.intervals.to_records()
            contents["ranks_compared"] = ranks.ranks.to_records()
            contents["rank_correlations"] = {
                "names": list(ranks.correlations.rows),
                "values": plain(ranks.correlations),
            }
        if self.ranking and self.ranking.compared:
            contents["compared"] = self.ranking.compared.to_dict(lang)
        return contents

    def to_dict(self, lang: str = "en", show: Sequence[str] = ()) -> dict[str, Any]:
        """The result as strict JSON. It holds every table, and with ``show=["audit"]`` the audit of a flat index."""
        contents = super().to_dict(lang)
        if audit := self.audit(show):
            contents["audit"] = audit.to_dict()
            contents["findings"] = [finding.to_dict(lang) for finding in self.findings_with(show)]
        return contents

    @property
    def own_findings(self) -> list[Finding]:
        """What the checks themselves have to say, beside the findings of the weights."""
        found = [*self.leave_one_out.own_findings, *self.bootstrap.own_findings, *self.variants.findings]
        audit = self.audit()
        return merged([*found, *(self.ranks.findings if self.ranks else [])]) + (audit.findings if audit else [])

    def _findings(self) -> list[Finding]:
        return [*(self.ranking or self.weighting).findings, *self.own_findings]

    def findings_with(self, show: Sequence[str]) -> tuple[Finding, ...]:
        """The findings, with those of an audit that only `show` asks for."""
        audit = self.audit(show)
        return (*self.findings, *audit.findings) if audit and not self.audit() else self.findings


def wants_ranking(fit: Fit) -> bool:
    """Whether directions, or options that need them, were given."""
    return has_directions(fit) or not fit.recipe.chosen.keys().isdisjoint(
        ("method", "normalize", "quantiles", "compare")
    )


@verb("sensitivity")
def sensitivity(data: Any, **options: Unpack[SensitivityOptions]) -> Sensitivity:
    """Refit the weights without each row and each criterion, on bootstrap draws, and under every other choice.

    Given directions, it also says whether the winner holds, and how far each rank moves. It takes the options of
    `rank`, with ``draws`` and ``seed``.

    Parameters
    ----------
    data
        As for `weigh`.
    {options}

    Examples
    --------
    >>> import loadstone
    >>> winner = loadstone.sensitivity(loadstone.example("suppliers")).winner
    >>> winner.label, winner.holds, winner.rival
    ('Elm', False, 'Alder')
    """
    weighting = Weighting.of(resampled_fit(data, Recipe.for_verb("sensitivity", options)))
    return Sensitivity.of(weighting, Ranking.of(weighting) if wants_ranking(weighting.fit) else None)
