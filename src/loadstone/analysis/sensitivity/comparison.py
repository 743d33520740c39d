"""The ranking under each other choice, one at a time. Each is what a run with that choice alone would give."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.reruns import with_cells_drawn_in
from loadstone.analysis.ranking.compared import method_options, opposes_directions
from loadstone.analysis.ranking.fitting import fitted_index
from loadstone.analysis.ranking.index import Index
from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.sensitivity.refits import shared_out
from loadstone.analysis.sensitivity.rivals import Rivals
from loadstone.analysis.sensitivity.variants import Variant, Variants, variant_of, with_choice
from loadstone.analysis.weights.declared import directions_of, tree_of
from loadstone.analysis.weights.result import Weighting
from loadstone.errors import LoadstoneError
from loadstone.findings import Finding, note
from loadstone.locale import Words, say
from loadstone.methods.aggregation import AGGREGATIONS
from loadstone.methods.mcdm import OTHER_METHODS
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.outliers import treatment

MOST_REPREPARED_CELLS = 2_000_000
"""A larger table is not prepared again in other ways."""


class Outcome(NamedTuple):
    """Who is first under one choice, and whether that `upsets` the winner. All is None where the choice gives no ranks.

    Attributes
    ----------
    ranks, order
        The ranks of the rows that are followed, and numbers that order the rows on which rankings are correlated.
    added, among_ranked
        How many rows have a score only under this choice, and who is first if those are passed over.
    """

    name: str
    label: Words
    case: Words
    winner: str | None = None
    upsets: bool = False
    ranks: Ints | None = None
    order: Floats | None = None
    added: int = 0
    among_ranked: str | None = None


class Comparison(NamedTuple):
    """The outcomes by kind of choice: components, criterion, scheme, method and outliers.

    `methods` are the ranking methods that apply, and `retreated` is the fit with the other treatment of outliers.
    `remarks` say which methods were left out or adapted.
    """

    outcomes: dict[str, list[Outcome]]
    methods: list[Variant]
    retreated: Fit | None
    remarks: list[Words]
    findings: list[Finding]


def index_with(fit: Fit, shares: Floats, spreads: Floats | None) -> Index:
    """The index of a fit's recipe for one set of shares, or a stack."""
    return fitted_index(fit, tree_of(fit), shares, spreads, directions_of(fit).signs)


def can_prepare_again(fit: Fit) -> bool:
    return fit.original.source.kind == "memory" and fit.n_rows * len(fit.criteria) <= MOST_REPREPARED_CELLS


def _with_winner(rivals: Rivals, outcome: Outcome, ranks: Floats) -> Outcome:
    """From a rank for every row of the table."""
    first, standing = rivals.positions[0], rivals.ranking.standing
    among = standing.panel.period == standing.panel.period[first] if standing.panel else True
    if added := int((np.isnan(standing.scores) & ~np.isnan(ranks)).sum()):
        places = np.nan_to_num(ranks[standing.latest], nan=np.inf)
        best = first if ranks[first] == places.min() else standing.latest[places.argmin()]
        outcome = outcome._replace(added=added, among_ranked=standing.names(np.array([best]))[0])
    if ranks[first] == 1:
        return outcome._replace(winner=rivals.names[0])
    firsts = np.flatnonzero((ranks == 1) & among)
    return outcome._replace(winner=standing.sample.names(firsts[:1])[0], upsets=True)


def _outcomes(rivals: Rivals, variants: Sequence[Variant], fit: Fit | None = None) -> list[Outcome]:
    """Variants that share the rows and scaling of `fit` are scored together."""
    found = {own.name: Outcome(own.name, own.label, own.case) for own in variants}
    alike = [own for own in variants if own.weighed and fit and own.fit.summary is fit.summary]
    groups = [alike[run] for run in rivals.runs(len(alike))]
    groups += [[own] for own in variants if own.weighed and not (fit and own.fit.summary is fit.summary)]

    def scored(group: list[Variant]) -> None:
        own, weighed = group[0].fit, [variant.weighed for variant in group if variant.weighed]
        with suppress(LoadstoneError):
            if own.criteria != rivals.ranking.criteria:  # other rows may have a score now
                found[group[0].name] = _with_winner(rivals, found[group[0].name], Ranking.of(Weighting.of(own)).ranks)
                return
            index = index_with(own, np.array([w.shares for w in weighed]), np.array([w.spreads for w in weighed]))
            ranks = rivals.ranked(own, index)
            entries = zip(group, rivals.firsts(own, index, ranks), ranks, rivals.orders(index, ranks), strict=True)
            for variant, winner, places, order in entries:
                found[variant.name] = Outcome(*variant[:3], winner, bool(places[0] > 1), places, order)

    list(shared_out(rivals.ranking.fit, scored, groups))
    return list(found.values())


def _methods(ranking: Ranking, remarks: list[Words]) -> list[Variant]:
    """Each ranking method that the table allows, with its usual scaling unless another was chosen."""
    fit, found, opposed = ranking.fit, [], []
    for key, method in AGGREGATIONS.items():
        options, remark = method_options(fit, key)
        if options is None or (method.weighting and ranking.weighting.tree.inner):
            continue
        label = method.weighting.step.title if method.weighting else method.label
        variant = variant_of(fit, key, label, with_choice(method.name), **options)
        if options and variant.weighed and opposes_directions(variant.fit, variant.weighed.shares):
            opposed.append(method.name)
        elif variant.weighed:
            found.append(variant)
            remarks += [remark] if remark else []
    if opposed:
        remarks.append(
            say("There is no comparison with {method}, which would work against the directions.", method=opposed)
        )
    return found


def _treatments(rivals: Rivals) -> list[Variant]:
    """The other treatment of outliers, and the extreme cells drawn in, where they change anything."""
    ranking, fit, found = rivals.ranking, rivals.ranking.fit, []
    if fit.recipe.winsorise and fit.treated:
        found.append(
            variant_of(fit, "untreated", say("Outliers untreated"), say("with the outliers untreated"), winsorise=None)
        )
    elif not fit.recipe.winsorise and np.isfinite(treatment(rivals.values(fit))[:2]).any():
        found.append(
            variant_of(fit, "winsorise", say("Outliers treated"), say("with the outliers treated"), winsorise=True)
        )
    if cells := ranking.extreme_cells:
        places = np.array([(cell.position, fit.criteria.index(cell.criterion)) for cell in cells]).T
        with suppress(LoadstoneError):
            case = say("with the extreme cells set to the next value")
            found.append(variant_of(with_cells_drawn_in(fit, *places), "extreme-cells", say("Cells drawn in"), case))
    return found


def _of_other_libraries(rivals: Rivals) -> list[Outcome]:
    compared, found = rivals.ranking.compared, []
    for key, method in OTHER_METHODS.items():
        if compared and (ranks := compared.ranks.get(key)) is not None:
            outcome = _with_winner(rivals, Outcome(key, method.label, with_choice(method.label)), ranks)
            found.append(
                outcome._replace(ranks=ranks[rivals.positions].astype(np.intp), order=-ranks[rivals.correlated])
            )
    return found


def compare(rivals: Rivals, variants: Variants) -> Comparison:
    """Rank the rows under every variant, method and treatment of outliers."""
    fit, remarks = rivals.ranking.fit, list[Words]()
    methods = _methods(rivals.ranking, remarks)
    treatments = _treatments(rivals) if rivals.everyone and can_prepare_again(fit) else None
    outcomes = {
        "components": _outcomes(rivals, variants.by_components, fit),
        "criterion": _outcomes(rivals, variants.by_criterion, fit),
        "scheme": _outcomes(rivals, variants.by_scheme, fit),
        "method": _outcomes(rivals, methods) + _of_other_libraries(rivals),
        "outliers": _outcomes(rivals, treatments or []),
    }
    untried = say("For a table of this size, other treatments of outliers and gaps were not tried.")
    found = [note("sampled", untried)] if treatments is None else []
    retreated = next((own.fit for own in treatments or [] if own.weighed and own.name != "extreme-cells"), None)
    ranked = {own.name for own in outcomes["method"] if own.winner is not None}
    return Comparison(outcomes, [own for own in methods if own.name in ranked], retreated, remarks, found)
