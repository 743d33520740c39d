"""The section on robustness: how far the results depend on the sample and on the choices of method."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from loadstone.analysis.ranking.compared import Compared
from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.regression.result import Regression
from loadstone.analysis.sensitivity.rank_checks import RankChecks
from loadstone.analysis.sensitivity.result import Sensitivity
from loadstone.analysis.sensitivity.verdict import Winner
from loadstone.analysis.study import Study
from loadstone.documents.blocks import Block, Cell, Chart, Grid, Heading, Number, Paragraph
from loadstone.documents.grids import View, notes, part_note, table_grid
from loadstone.documents.report import record
from loadstone.documents.report.components import firmness
from loadstone.documents.report.editing import nested, of_group
from loadstone.documents.report.record import supplemented
from loadstone.documents.report.results import as_in_a_paper, compares_fits, for_further_lists, regression_blocks
from loadstone.documents.sections import blocks_of, sensitivity
from loadstone.documents.sections.audit import audit_blocks
from loadstone.documents.sections.compared import compared_blocks
from loadstone.locale import Words, joined, say
from loadstone.methods.mcdm import OTHER_METHODS
from loadstone.methods.weighting import WEIGHTINGS
from loadstone.methods.worked import ALTERNATIVE
from loadstone.recipe.reports import COMPONENTS, INDEX, REGRESSION
from loadstone.results.labelled import Table


def robustness_section(study: Study, view: View) -> list[Block]:
    found: list[Block] = []
    if study.classifies and study.ranking:
        found += nested([Paragraph(_resolution(study.ranking))], say("Resolution of the index"))
    if study.audit:
        text = say("The audit asks whether the members of each aggregate agree, and what each does to the ranks.")
        audit = [Paragraph(text), *audit_blocks(study.audit, view)[1:]]
        found += nested(supplemented(audit, record.AUDIT), say("Audit of the index"))
    if checks := study.checks:
        stability = as_in_a_paper(_stability(study, checks, view))
        found += nested(supplemented(stability, record.SENSITIVITY), say("Stability"))
        others = (
            _agreement(checks.ranks, checks) if checks.ranks and study.kind is INDEX else _comparisons(checks, view)
        )
        if checks.ranking and checks.ranking.compared:
            others += _compared(checks.ranking.compared, checks, view)
        found += nested(supplemented(others, record.SENSITIVITY), say("Other methods"))
        if asked := study.further_checks:
            tables = [own for own in blocks_of(checks, view, asked) if isinstance(own, Grid | Chart)]
            found += nested(supplemented(tables, record.SENSITIVITY), say("Further checks"))
    if study.kind is COMPONENTS:
        found += supplemented(firmness(study.components, view, study.details), record.COMPONENTS)
    if study.kind is REGRESSION and study.regression:
        found += _least_squares(study.regression, [own for own in regression_blocks(study, view) if compares_fits(own)])
    if study.by:
        scope = say(
            "These checks were made for the group {group} alone, and may not hold in the others.", group=study.group
        )
        found = [Paragraph(scope), *of_group(study, found)]
    groups = nested(_schemes_in_groups(study, view), say("Other schemes in every group"))
    return [Heading(say("Robustness")), *found, *groups]


def _schemes_in_groups(study: Study, view: View) -> list[Block]:
    found: list[Block] = []
    for key, groups in study.by_other_schemes.items():
        label = WEIGHTINGS[key].label
        if groups.weights:
            found.append(table_grid(say("Weights in each group: {scheme}", scheme=label), groups.weights, view))
        if groups.ranks:
            caption = say("Ranks in each group: {scheme}", scheme=label)
            found.append(table_grid(caption, groups.ranks, view, ",.0f", ALTERNATIVE))
    return [Paragraph(say("Every group was also weighed by other schemes.")), *found] if found else []


def _least_squares(result: Regression, tables: list[Block]) -> list[Block]:
    if not tables:
        return [Paragraph(say("Ordinary least squares has no single solution here, so it cannot be compared."))]
    if result.n_components == len(result.fit.names):
        text = say("No component was left out, so the collinearity remains in the errors of the coefficients.")
    else:
        text = say("Ordinary least squares keeps every component, and so shows what the reduction changes.")
    return [Paragraph(text), *tables]


def _resolution(result: Ranking) -> Words:
    """Whether one dimension stands out, and whether the scores clump."""
    scores, spectrum = result.scores[result.standing.scored], result.fit.spectrum
    _, sizes = np.unique(scores.round(10), return_counts=True)
    clumps = say(
        "The scores take {k:,} different values, and the most common one is shared by {share:.1%} of the sample.",
        k=len(sizes),
        share=float(sizes.max() / len(scores)),
    )
    if not result.coefficients:
        return clumps
    first = say(
        "The first component accounts for {share:.1%} of the variance, against {second:.1%} for the second.",
        share=float(spectrum.shares[0]),
        second=float(spectrum.shares[1:2].sum()),
    )
    return joined([first, clumps])


def _verdict(winner: Winner) -> list[Block]:
    found: list[Block] = [Paragraph(joined(winner.prose))]
    if winner.upsets:
        rows = [[upset.winner, upset.case] for upset in winner.upsets]
        caption = say('Checks in which "{name}" loses or shares first place', name=winner.label)
        found.append(Grid(caption, [sensitivity.FIRST, say("Case")], rows))
    return found


def _compared(compared: Compared, result: Sensitivity, view: View) -> list[Block]:
    """The ranks under the methods that were asked for, and under them how closely each follows the ranking in use."""
    grid, sentence = compared_blocks(compared, view)
    assert isinstance(grid, Grid)
    if result.ranks:
        agreement = dict(result.ranks.correlations[result.fit.recipe.aggregation.key].items())
        grid = _with_agreement(grid, [*(agreement.get(key) for key in compared.ranks), None])
    return [sentence, grid]


def _with_agreement(grid: Grid, correlations: Sequence[float | None]) -> Grid:
    last: list[Cell] = [say("Spearman's ρ"), *(Number(r, ".2f") for r in correlations)]
    explanation = say("The last line is the rank correlation with the ranking in use.")
    return grid._replace(rows=[*grid.rows, last], explanation=notes(grid.explanation, explanation))


def _stability(study: Study, result: Sensitivity, view: View) -> list[Block]:
    *verdict, weights = sensitivity.verdict_blocks(result, view)
    if result.ranks is None:
        intervals = sensitivity.interval_blocks(result.bootstrap, view)
        return [
            *verdict,
            weights,
            *intervals,
            Chart(result, "weights"),
            *sensitivity.component_blocks(result, view)[:1],
        ]
    found = _verdict(result.ranks.winner)
    ranks, chart = sensitivity.rank_blocks(result, for_further_lists(study, view))
    found.append(ranks)
    if study.kind is INDEX:
        found += [chart, *sensitivity.choice_blocks(result, view)]
    if any(result.ranks.reversals.changed):
        found += sensitivity.row_blocks(result.leave_one_out, view, result.ranks)
    if not result.weighting.method.reads_data:
        return found
    return [*found, weights, *sensitivity.interval_blocks(result.bootstrap, view)]


def _comparisons(result: Sensitivity, view: View) -> list[Block]:
    found: list[Block] = []
    for grid in sensitivity.scheme_blocks(result, view):
        assert isinstance(grid, Grid)
        weights = grid._replace(rows=grid.rows[:-1], strong=()) if result.ranks else grid  # the ranks follow
        found += [Paragraph(say("The weights were also computed by other schemes.")), weights]
    if ranks := result.ranks:
        text = say("The ranking was repeated with one choice changed at a time.")
        tables = [_rank_table(result, ranks, ["scheme"], say("Ranks under each weighting scheme"), view)]
        methods = _rank_table(result, ranks, ["method", "outliers"], say("Ranks under each method"), view)
        tables.append(methods._replace(note=notes(methods.note, *ranks.remarks)))
        found += [Paragraph(text), *(table for table in tables if len(table.header) > 2)]
        found.append(Chart(result, "ranks-by-method"))
    return found


def _agreement(ranks: RankChecks, result: Sensitivity) -> list[Block]:
    """For the many units of an index, a line for each variant takes the place of their ranks."""
    used, skipped = result.fit.recipe.aggregation.key, {*result.variants.twins, *OTHER_METHODS}
    variants = [own for kind in ("scheme", "method", "outliers") for own in ranks.outcomes[kind]]
    rows: list[list[Cell]] = []
    for own in variants:
        if own.name in ranks.ranks.columns and own.name not in {*skipped, used, result.weighting.method.key}:
            shifts = np.abs(ranks.ranks[own.name].array - ranks.ranks[used].array)
            numbers = [Number(ranks.correlations[used][own.name], ".3f"), Number(float(shifts.max()), ",.0f")]
            rows.append([own.label, *numbers, own.winner or "–"])
    header = [say("Variant"), say("Spearman's ρ"), say("Largest shift"), sensitivity.FIRST]
    text = say(
        "The index was computed again with one choice changed at a time, and its ranks compared with those above."
    )
    grid = Grid(say("Agreement with other schemes and methods"), header, rows, note=notes(*ranks.remarks))
    return [Paragraph(text), grid] if rows else []


def _rank_table(result: Sensitivity, ranks: RankChecks, kinds: Sequence[str], caption: Words, view: View) -> Grid:
    """Each row's rank under some variants, and under them how closely each follows the ranking in use."""
    labels = {own.name: own.label for kind in kinds for own in ranks.outcomes[kind]}
    used, compared = result.fit.recipe.aggregation.key, result.ranking.compared if result.ranking else None
    elsewhere = compared.ranks.keys() - {used} if compared else ()
    skipped, every = {*result.variants.twins, *OTHER_METHODS, *elsewhere}, ranks.ranks
    names = [name for name in every.columns if name in labels and name not in skipped]
    table = Table(every.rows, names, every.values[:, [every.columns.index(name) for name in names]])
    grid = table_grid(caption, table, view, ",.0f", ALTERNATIVE, labels)
    grid = grid._replace(note=part_note(len(grid.rows), ranks.competing))
    return _with_agreement(grid, [ranks.correlations[used][name] for name in names])
