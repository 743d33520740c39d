"""The component analysis, in the order an analyst thinks: is it worthwhile, how many, and what do they mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from loadstone.analysis.components.meaning import SALIENT, Meaning
from loadstone.analysis.components.result import Components
from loadstone.documents.blocks import SIGNIFICANT, Block, Bullets, Chart, Grid, Heading, Paragraph
from loadstone.documents.grids import View, columns_grid, notes
from loadstone.documents.sections.details import DETAIL_BLOCKS, adequacy_blocks, permutation_sentence, test_result
from loadstone.documents.sections.scales import item_sentences, loading_grid, rotation_blocks
from loadstone.documents.sections.supplementary import supplementary_blocks
from loadstone.documents.sections.weights import kept_sentence
from loadstone.locale import Words, joined, say, unquoted
from loadstone.methods.retention import RULES
from loadstone.methods.worked import COMPONENT


def worthwhile(result: Components, view: View) -> list[Block]:
    adequacy = result.adequacy
    found: list[Block] = [Heading(say("Is PCA worthwhile?")), Paragraph(adequacy.verdict, "lead")]
    if adequacy.pillars or not view.brief:
        return [*found, *adequacy_blocks(result, view), Chart(result, "correlations")]
    if (test := adequacy.bartlett).p is not None:
        found.append(Paragraph(joined([say("Bartlett's test:"), test_result(test)])))
    elif adequacy.p is not None:
        found.append(Paragraph(permutation_sentence(adequacy.p)))
    return found


def eigenvalue_grid(result: Components, view: View) -> Grid:
    table, simulated = result.variance, result.retention.parallel
    columns: list[tuple[Words, Any, str | None]] = [
        (say("Eigenvalue"), table["eigenvalue"].array, SIGNIFICANT if result.fit.recipe.covariance else ".3f"),
        (say("Share"), table["share"].array, ".1%"),
        (say("Cumulative"), table["cumulative"].array, ".1%"),
    ]
    explanation = [say("An eigenvalue is the variance that a component holds. The kept ones are in bold.")]
    if simulated and not result.fit.recipe.covariance and len(simulated.thresholds) >= len(table):
        columns.append((say("By chance"), simulated.thresholds, ".3f"))
        explanation.append(say("“By chance” is what uncorrelated data of this size exceed only one time in twenty."))
    rows = view.rows
    if view.brief:  # with more criteria than rows, Kaiser's rule keeps nearly all
        rows = min(result.n_components + 2, rows if len(table) == result.spectrum.size else 8)
    grid = columns_grid(
        say("Eigenvalues"),
        COMPONENT,
        table.rows,
        columns,
        view._replace(rows=rows, part=rows),
        explanation=joined(explanation),
        bars=1,
    )
    return grid._replace(strong={(i, 1) for i in range(result.n_components)})


def how_many(result: Components, view: View) -> list[Block]:
    counts = result.retention.counts
    found: list[Block] = [
        Heading(say("How many components?")),
        Paragraph(kept_sentence(result.fit, result.n_components, result.spectrum.shares), "lead"),
        eigenvalue_grid(result, view),
    ]
    keys = [key.replace("_", "-") for key in counts]
    if view.brief:
        rules = joined(
            (f"{key} {'–' if kept is None else kept}" for key, kept in zip(keys, counts.values(), strict=True)), ", "
        )
        return [*found, Paragraph(say("By rule: {rules}.", rules=rules))]
    grid = columns_grid(
        say("Components kept by each rule"),
        say("Rule"),
        [RULES[key].label for key in keys],
        [(say("Components"), list(counts.values()), ".0f")],
        view,
        explanation=say(
            "Rules often disagree. Kaiser's tends to keep too many, and parallel analysis is the most reliable."
        ),
    )
    return [*found, grid, Chart(result, "scree"), Chart(result, "cumulative")]


def meaning_sentence(meaning: Meaning) -> Words:
    """A component's salient criteria."""
    about = {
        "name": meaning.name,
        "up": unquoted(meaning.positive, 6),
        "down": unquoted(meaning.negative, 6),
        "share": meaning.informativeness,
    }
    if meaning.positive and meaning.negative:
        return say("{name}: high {up}; low {down} (informativeness {share:.0%})", **about)
    if meaning.positive:
        return say("{name}: high {up} (informativeness {share:.0%})", **about)
    if meaning.negative:
        return say("{name}: low {down} (informativeness {share:.0%})", **about)
    return say("{name}: no criterion stands out", name=meaning.name)


def meaning(result: Components, view: View) -> list[Block]:
    grid = loading_grid(result, view)
    if view.brief:
        cut = say("The list below names the loadings of at least {size:.1f} in size.", size=SALIENT)
        grid = grid._replace(note=notes(grid.note, cut))
    shown = [own for own in result.meanings if own.name in grid.header]
    return [
        Heading(say("What do they mean?")),
        grid,
        Bullets([*map(meaning_sentence, shown), *item_sentences(result)]),
        *rotation_blocks(result, view),
        *(Chart(result, name) for name in ("loadings", "circle", "biplot")),
    ]


def blocks(result: Components, view: View, show: Sequence[str] = ()) -> list[Block]:
    found = [*worthwhile(result, view), *how_many(result, view), *meaning(result, view)]
    found += supplementary_blocks(result.supplementary, view)
    for part in result.details(show):
        found += DETAIL_BLOCKS[part](result, view)
    return found
