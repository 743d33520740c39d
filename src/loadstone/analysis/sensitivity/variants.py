"""The weights under other choices: each number of components, each criterion left out, each scheme."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.reruns import under, without_criterion
from loadstone.analysis.ranking.compared import lacks_directions
from loadstone.analysis.sensitivity.refits import leading_count, seconds_to_fit, seconds_to_weigh, shared_out
from loadstone.analysis.weights.declared import has_own_weights, known_signs
from loadstone.analysis.weights.levels import Weighed, Weigher
from loadstone.analysis.weights.result import Weighting
from loadstone.errors import LoadstoneError
from loadstone.findings import Finding, note
from loadstone.locale import Words, count, joined, listed, say
from loadstone.methods.correlation import DECOMPOSE
from loadstone.methods.retention import KAISER
from loadstone.methods.weight_formulas import OECD
from loadstone.methods.weighting import WEIGHTINGS
from loadstone.numerics import nearby
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.spectrum import Spectrum
from loadstone.numerics.threads import spans

MOST_VARIANTS = 100
_ROTATION_CELLS, _COMPARED_CELLS = 100_000, 25_000
"""The most criteria × q² to rotate: for one other scheme, and for each of a whole series of q."""
_CRITERIA_SECONDS = 1.0
_SOLVED_CELLS = 50_000
_SAME = 1e-9


class Variant(NamedTuple):
    """The weights of all criteria under one choice. Where they are undefined, `weighed` is None and they are NaN.

    Attributes
    ----------
    name, label, case
        Its key, its heading in a table, and its words in a sentence, such as "with 2 components".
    fit, weighed
        Those of the choice. Where a criterion's absence changes the preparation, they lack that criterion.
    """

    name: str
    label: Words
    case: Words
    fit: Fit
    weighed: Weighed | None
    weights: Floats
    q: int | None = None

    def with_weights(self, fit: Fit, weighed: Weighed, weights: Floats) -> Variant:
        """The levels are not kept, since each holds a copy of the moments."""
        q = None if weighed.q is None else int(weighed.q)
        return self._replace(fit=fit, weighed=weighed._replace(levels=()), weights=weights, q=q)


class Variants(NamedTuple):
    """`twins` gives, for each scheme whose weights are those of an earlier one or of the one in use, that one."""

    by_components: list[Variant]
    by_criterion: list[Variant]
    by_scheme: list[Variant]
    twins: dict[str, str]
    findings: list[Finding]


def _twins(schemes: list[Variant], own: str) -> dict[str, str]:
    found, distinct = {}, list[Variant]()
    for variant in sorted(schemes, key=lambda variant: variant.name != own):
        same = (other.name for other in distinct if np.abs(other.weights - variant.weights).max() < _SAME)
        if twin := next(same, None):
            found[variant.name] = twin
        else:
            distinct.append(variant)
    return found


def with_choice(name: Words) -> Words:
    return say("with {choice}", choice=name)


def _undefined(fit: Fit, name: str, label: Words, case: Words) -> Variant:
    return Variant(name, label, case, fit, None, np.full(len(fit.criteria), np.nan))


def variant_of(fit: Fit, name: str, label: Words, case: Words, **choices: Any) -> Variant:
    """Weigh the table under other choices."""
    variant = _undefined(fit, name, label, case)
    try:
        other = under(fit, **choices)
        weighed = Weighting.of(other).weighed
    except LoadstoneError:
        return variant
    return variant.with_weights(other, weighed, weighed.weights)


def _stands_alone(fit: Fit) -> bool:
    """Whether the other criteria's rows, cells and correlations stay as they are when one is left out."""
    screen = fit.summary.sample.screen
    by_column = screen.filler is not None and screen.filler.vectors is None and fit.recipe.missing != "impute"
    return (by_column or not fit.summary.gaps.holed) and fit.summary.least >= 0


def _without(fit: Fit, j: int, found: Spectrum | None) -> Variant:
    """`j` is a place among the criteria that vary. The leading components without it may have been `found`."""
    name, others = fit.names[j], np.delete(np.arange(len(fit.names)), j)
    variant = _undefined(fit, name, name, say('without "{name}"', name=name))
    try:
        if _stands_alone(fit):
            weigher, moments = Weigher.of(fit, fit.varying[others]), fit.core.take(others)
            spectrum: Any = (found or DECOMPOSE(moments)) if weigher.reads_spectrum else None
            weighed = weigher.checked(moments, spectrum, fit.m)
            return variant.with_weights(fit, weighed, weighed.weights)
        other = without_criterion(fit, int(fit.varying[j]))
        weighed = Weighting.of(other).weighed
        return variant.with_weights(other, weighed, np.insert(weighed.weights, fit.varying[j], 0.0))
    except LoadstoneError:
        return variant


def _by_components(weighting: Weighting, sampled: list[Words]) -> list[Variant]:
    fit, tree, q = weighting.fit, weighting.weigher.tree, weighting.n_components
    if not q:
        return []
    rank = max(len(branch.members) for branch in tree.branches) if tree.inner else int(fit.spectrum.rank)
    most = max(2, int((_COMPARED_CELLS / len(fit.names)) ** 0.5)) if weighting.method.step is OECD else MOST_VARIANTS
    counts = sorted({*range(1, min(rank, most) + 1), *range(max(q - 1, 1), min(q + 1, rank) + 1)})
    if len(counts) < rank:
        sampled.append(say("Weights are compared for {n} of the {k:,} numbers of components.", n=len(counts), k=rank))
    cases = (count("with {n} component", "with {n:,} components", k) for k in counts)
    return [variant_of(fit, str(k), f"q = {k}", case, n_components=k) for k, case in zip(counts, cases, strict=True)]


def _by_criterion(weighting: Weighting, sampled: list[Words]) -> list[Variant]:
    fit, n = weighting.fit, len(weighting.fit.names)
    each = seconds_to_weigh(weighting.weigher, fit) + (0.0 if _stands_alone(fit) else seconds_to_fit(fit))
    most = 0 if n < 3 else int(np.clip(_CRITERIA_SECONDS / each, 2, 5 * MOST_VARIANTS))
    heaviest = np.sort(np.argsort(-weighting.weights.array[fit.varying], kind="stable")[:most])
    if 0 < len(heaviest) < n:
        sampled.append(say("Only the {n} criteria with most weight were left out in turn.", n=most))
    q = leading_count(fit, weighting.weigher) if n >= nearby.LEAST_DOWNDATED and _stands_alone(fit) else 0

    def without(some: Ints) -> list[Variant]:
        found = nearby.without_criteria(fit.spectrum, some, q + 1) if q else [None] * len(some)
        return [_without(fit, j, own) for j, own in zip(some.tolist(), found, strict=True)]

    runs = [heaviest[run] for run in spans(len(heaviest), _SOLVED_CELLS // (n * q) if q else 1)]
    return [variant for run in shared_out(fit, without, runs) for variant in run]


def _by_scheme(weighting: Weighting, sampled: list[Words]) -> list[Variant]:
    fit, n = weighting.fit, len(weighting.fit.names)
    if lacks_directions(fit):
        return []
    q = weighting.n_components or int(KAISER(fit.spectrum))
    slow = n * q * q > _ROTATION_CELLS and weighting.method.step is not OECD and not weighting.tree.inner
    if slow:
        sampled.append(say("The weights of the OECD Handbook are slow with so many components, and were not compared."))
    lacking = {"given": not has_own_weights(fit), "critic": known_signs(fit) is None, "oecd": slow}
    plain: dict[str, Any] = {"method": "sum"} if fit.recipe.aggregation.weighting else {}
    return [
        variant_of(fit, key, method.label, with_choice(method.name), scheme=key, **plain)
        for key, method in WEIGHTINGS.items()
        if not lacking.get(key)
    ]


def find_variants(weighting: Weighting) -> Variants:
    """All three kinds, as far as the table's size allows."""
    sampled: list[Words] = []
    kinds = _by_components(weighting, sampled), _by_criterion(weighting, sampled), _by_scheme(weighting, sampled)
    found = [note("sampled", joined(sampled))] if sampled else []
    if undefined := [variant.case for kind in kinds for variant in kind if not variant.weighed]:
        text = say(
            "There are no weights {cases}: eigenvalues tie at the cut, or the table lacks what they need.",
            cases=listed(undefined),
        )
        found.append(note("not-applicable", text))
    return Variants(*kinds, _twins(kinds[2], weighting.method.key), found)
