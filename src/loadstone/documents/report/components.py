"""The results of a component analysis as a paper gives them, from the tables that every other view shows too."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

from loadstone.analysis.components.adequacy import GOOD_KMO, LOW_KMO
from loadstone.analysis.components.meaning import SALIENT
from loadstone.analysis.components.result import Components
from loadstone.analysis.fitting.fit import Fit
from loadstone.documents.blocks import Block, Bullets, Chart, Grid, Heading, Paragraph
from loadstone.documents.grids import View
from loadstone.documents.sections import components, details
from loadstone.documents.sections.scales import item_sentences
from loadstone.documents.sections.supplementary import supplementary_blocks
from loadstone.locale import Words, count, joined, say
from loadstone.methods.retention import RULES
from loadstone.methods.step import citation
from loadstone.methods.worked import Role

_USUAL_ALPHA = 0.7


def suitability(result: Components) -> Words:
    """What the test and KMO support."""
    adequacy = result.adequacy
    if adequacy.worthwhile is None:
        return say("The usual tests of suitability do not apply to these data.")
    if not adequacy.worthwhile:
        return say("The data are not shown to be suitable for a component analysis, so it must be read with caution.")
    if adequacy.shares_little:
        return say(
            "The correlations are beyond chance, but the Kaiser-Meyer-Olkin measure is below {least}, so the "
            "components must be read with caution.",
            least=LOW_KMO,
        )
    if adequacy.kmo is not None and adequacy.kmo >= GOOD_KMO:
        return say("The data are well suited to a component analysis.")
    return say("The correlations are strong enough for a component analysis.")


def _adequacy(result: Components, view: View) -> list[Block]:
    adequacy, parts = result.adequacy, [suitability(result)]
    if adequacy.kmo is not None and not adequacy.pillars:
        parts.append(say("The Kaiser-Meyer-Olkin measure is {kmo:.3f}.", kmo=adequacy.kmo))
    if adequacy.bartlett.p is not None and not adequacy.pillars:
        parts.append(say("Bartlett's test of sphericity gives {result}", result=details.test_result(adequacy.bartlett)))
    tables = [
        block
        for block in details.adequacy_blocks(result, view)
        if not (isinstance(block, Grid) and block.role is Role.CORRELATION_TESTS)
    ]
    return [Heading(say("Suitability of the data")), Paragraph(joined(parts)), *tables]


def first_share(fit: Fit) -> Words:
    return say(
        "The first component alone accounts for {share:.1%} of the variance.", share=float(fit.spectrum.shares[0])
    )


def _retention(result: Components, view: View) -> list[Block]:
    q, shares = result.n_components, result.spectrum.shares
    parts = [first_share(result.fit)]
    if q < len(shares):
        values = result.eigenvalues
        parts.append(
            say(
                "The last one retained has an eigenvalue of {last:,.3f}, and the next one {next:,.3f}.",
                last=float(values[q - 1]),
                next=float(values[q]),
            )
        )
    grid = components.eigenvalue_grid(result, view)
    return [Heading(say("Number of components")), Paragraph(joined(parts)), grid, Chart(result, "scree")]


def _loadings(result: Components, view: View) -> list[Block]:
    communalities = result.communalities.array
    text: Words = say("Loadings of at least {size:.1f} in size are in bold.", size=SALIENT)
    if not result.fit.recipe.covariance:
        low, high = float(communalities.min()), float(communalities.max())
        text = joined([say("The communalities range from {low:.2f} to {high:.2f}.", low=low, high=high), text])
    blocks = [block for block in components.meaning(result, view)[1:] if not isinstance(block, Chart)]
    if result.rotation:  # the sorted loadings show which items belong to each component
        blocks = [Bullets(item_sentences(result)) if isinstance(block, Bullets) else block for block in blocks]
        blocks = [block for block in blocks if not isinstance(block, Bullets) or block.items]
    plotted = [] if result.rotation or result.n_rows > view.rows else [Chart(result, "biplot")]
    return [Heading(say("Loadings and interpretation")), Paragraph(text), *blocks, *plotted]


def component_results(result: Components, view: View, show: Sequence[str]) -> list[Block]:
    found = [*_adequacy(result, view), *_retention(result, view), *_loadings(result, view)]
    found += supplementary_blocks(result.supplementary, view)
    for part in show:
        heading, *blocks = details.DETAIL_BLOCKS[part](result, view)
        found += [heading, *(map(Paragraph, _consistent(result)) if part == "reliability" else ()), *blocks]
    return found


def _alphas(result: Components) -> list[float]:
    return [scale.alpha for scale in result.reliability if scale.alpha is not None and not isnan(scale.alpha)]


def _consistent(result: Components) -> list[Words]:
    alphas = _alphas(result)
    reached = sum(alpha >= _USUAL_ALPHA for alpha in alphas)
    text = say("Alpha is at least {least} for {k} of the {n} scales.", least=_USUAL_ALPHA, k=reached, n=len(alphas))
    return [text] if len(alphas) > 1 else [say("The internal consistency of the items is as follows.")]


def reliability_sentence(result: Components) -> list[Words]:
    """The range of alpha, if any scale has one."""
    if not (alphas := _alphas(result)):
        return []
    text = count(
        "Cronbach's alpha is {low:.2f}.",
        "Cronbach's alpha ranges from {low:.2f} to {high:.2f} over {n:,} scales.",
        len(alphas),
        low=min(alphas),
        high=max(alphas),
    )
    return [text]


def firmness(result: Components, view: View, show: Sequence[str]) -> list[Block]:
    """How far the number and the order of the components can be relied on."""
    counts = [kept for kept in result.retention.counts.values() if kept is not None]
    applied = [RULES[key.replace("_", "-")] for key, kept in result.retention.counts.items() if kept is not None]
    works = citation(dict.fromkeys(source for rule in applied for source in rule.step.sources))
    if min(counts) == max(counts):
        text = say(
            "All the rules for the number of components that apply here ({works}) give {q}.", q=counts[0], works=works
        )
    else:
        text = say(
            "The rules for the number of components ({works}) give from {low} to {high}.",
            works=works,
            low=min(counts),
            high=max(counts),
        )
    rules = [block for block in components.how_many(result, view) if isinstance(block, Grid)][1:]
    if "intervals" in show:
        return [Paragraph(text), *rules]
    error = say("The sampling error of the eigenvalues shows how firmly the components are told apart.")
    return [Paragraph(text), *rules, Paragraph(error), *details.DETAIL_BLOCKS["intervals"](result, view)[1:]]
