"""What a reader must know of some weights: where they are equal by construction, on a cliff, or counted twice."""

from __future__ import annotations

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.retention import Kept
from loadstone.analysis.weights.levels import Level, level_at
from loadstone.findings import Finding, merged, note, warning
from loadstone.locale import Words, joined, listed, say
from loadstone.methods.retention import KAISER
from loadstone.methods.weight_formulas import COMMUNALITY, ENTROPY
from loadstone.methods.weighting import ON_MINMAX, WeightingMethod
from loadstone.numerics.redundancy import NEAR_DUPLICATE, near_duplicates

NEAR_ONE = 0.1
"""An eigenvalue this close to 1 could fall on the other side of Kaiser's cut in another sample."""


def by_kind(levels: list[tuple[Words | None, list[Finding]]]) -> list[Finding]:
    """One finding of each kind for all levels. What is so in several places is said once, after them all."""
    said: dict[tuple[str, str], tuple[Finding, list[Words]]] = {}
    for place, findings in levels:
        for finding in findings:
            said.setdefault((finding.code, finding.message), (finding, []))[1].extend(filter(None, [place]))
    if not said:
        return []
    return merged(own._replace(text=joined([*places, own.text])) if places else own for own, places in said.values())


def level_findings(fit: Fit, level: Level) -> list[Finding]:
    """About the weights among the members of one aggregate, or of a flat table."""
    recipe, method = fit.recipe, fit.recipe.weighting
    if method.step is ENTROPY and (level.members.low < 0).any():
        return [note("entropy-on-minmax", ON_MINMAX)]
    if level.kept is None:
        return []
    spectrum, q = level.members.spectrum, int(level.kept.q)
    if (size := spectrum.size) == 1:
        return []
    if size == 2:
        text = say(
            "With two members the weights are equal by construction, whatever the data: each is as correlated with "
            "the other as the other is with it."
        )
        return [warning("equal-weights", text)]
    found = level.kept.findings() if method.counts_components or q == 1 else []
    if q == spectrum.rank and (method.step is COMMUNALITY or q == 1):
        text = say(
            "All weights are equal by construction, whatever the data. Every component that exists was kept ({q}), "
            "so all of each criterion is explained. This is common with few rows: add rows, or keep fewer "
            "components with {--components}.",
            q=q,
        )
        found.append(warning("equal-weights", text))
    if not recipe.n_components and recipe.rule.step is KAISER and method.counts_components:
        found += _cliff_findings(level, method, q)
    return found


def _cliff_findings(level: Level, method: WeightingMethod, q: int) -> list[Finding]:
    spectrum, names, found = level.members.spectrum, level.members.names, []
    for component, other in ((q, q - 1), (q + 1, q + 1)):
        if not 1 <= other <= spectrum.rank or abs(spectrum.values.item(component - 1) - 1) > NEAR_ONE:
            continue
        moved = level_at(method, level.members, Kept(other, other))
        if not moved.usable:
            continue
        j = int(np.abs(moved.weights - level.weights).argmax())
        text = say(
            "Component {component} has an eigenvalue of {value:.3f}, near the cut at 1, so slightly different data "
            "could change the number kept. With {--components:{other}} in place of {q}, the largest change is in the "
            'weight of "{name}", from {before:#.3g} to {after:#.3g}.',
            component=component,
            value=float(spectrum.values[component - 1]),
            other=other,
            q=q,
            name=names[j],
            before=float(level.weights[j]),
            after=float(moved.weights[j]),
        )
        found.append(warning("near-cut", text))
    return found


def duplicate_findings(fit: Fit) -> list[Finding]:
    if fit.core.count < 4:  # so few points lie near a line by chance
        return []
    if not fit.singular and fit.spectrum.values[-1] > 1 - NEAR_DUPLICATE:  # no 1 − |r| is below the least eigenvalue
        return []
    with fit.original.threads():
        first, second, r = near_duplicates(fit.core)
    if (codes := fit.variables) is not None:
        first, second, r = (own[codes[first] != codes[second]] for own in (first, second, r))
    if not len(r):
        return []
    pairs = (
        say('"{first}" with "{second}" (r = {r:.3f})', first=fit.names[j], second=fit.names[k], r=float(value))
        for j, k, value in zip(first[:6], second[:6], r[:6], strict=True)
    )
    text = say(
        "Some criteria are near duplicates: {pairs}. The formula rewards correlation, so what they measure gets "
        "weight once for each of them. If they are the same thing, leave one out with {--exclude}.",
        pairs=listed(pairs, 6, len(r)),
    )
    return [warning("near-duplicates", text)]
