"""The results of a study, and the appendix of side calculations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.ranking.standings import Standing
from loadstone.analysis.result import Result
from loadstone.analysis.study import Study
from loadstone.charts.scores import LONG_RANKING
from loadstone.documents.blocks import Block, Chart, Grid, Heading, Paragraph
from loadstone.documents.grids import View, notes
from loadstone.documents.report import record
from loadstone.documents.report.components import component_results
from loadstone.documents.report.editing import in_group, nested, of_group, sentences_of
from loadstone.documents.report.record import supplemented
from loadstone.documents.sections import blocks_of, ranking, sensitivity, weights
from loadstone.locale import Words, joined, say
from loadstone.methods.worked import ALTERNATIVE, Role
from loadstone.recipe.reports import COMPONENTS, DECISION, INDEX, REGRESSION


def as_in_a_paper(blocks: Iterable[Block]) -> Iterator[Block]:
    """Headings name their subject, where on a screen they ask a question, and no sentence is in bold."""
    for block in blocks:
        if isinstance(block, Heading):
            yield block._replace(text=block.formal or block.text)
        elif isinstance(block, Paragraph):
            yield Paragraph(block.formal or block.text)
        else:
            yield block


def _section(result: Result, view: View, file: record.Supplement, show: Sequence[str] = ()) -> list[Block]:
    return list(as_in_a_paper(supplemented(blocks_of(result, view, show), file)))


def results_section(study: Study, view: View) -> list[Block]:
    found: list[Block] = []
    if study.kind.weighs:
        found += [*_weights(study, view), *(_ranking(study, study.ranking, view) if study.ranking else ())]
    others = [_components(study, view), _regression(study, view)]
    found += [block for part in (others[::-1] if study.kind is REGRESSION else others) for block in part]
    if study.by:
        found = [
            own._replace(text=in_group(study, own.text)) if isinstance(own, Heading) and own.level == 2 else own
            for own in found
        ]
    return [Heading(say("Results")), *_groups(study, view), *of_group(study, found)]


def _groups(study: Study, view: View) -> list[Block]:
    if not study.by:
        return []
    file = next(own for own in record.GROUPS if own.verb == study.by.first.verb)
    return nested(_section(study.by, view, file)[1:], say("Comparison of the groups"))


def _weights(study: Study, view: View) -> list[Block]:
    result, influence = study.weighting, study.ranking.influence if study.ranking else None
    if result.coefficients:
        text: Words = say("A positive coefficient raises the score, and a negative one lowers it.")
        grid = weights.coefficient_grid(result.coefficients, view, None, influence)
    elif result.tree.inner:
        text = say("Each aggregate is listed above its members.")
        grid = weights.pillar_grid(result, view._replace(rows=2 * view.rows), True, influence)
        grid = grid._replace(caption=say("Weights at every level"), role=Role.LEVEL_WEIGHTS)
    else:
        text = say("The weights sum to 1, so that equal ones would be {equal:#.3g}.", equal=1 / len(result.criteria))
        grid = weights.weights_grid(result.weights, view, None, False, influence)
        grid = grid._replace(
            note=notes(*(own for own in sentences_of(grid.note or "") if own is not weights.INFLUENCE_NOTE))
        )
    if influence:
        j = int(influence.array.argmax())
        most = say(
            '"{name}" has the largest influence on the scores, at {share:.1%}.',
            name=influence.names[j],
            share=float(influence.array[j]),
        )
        text = joined([text, most, weights.INFLUENCE_NOTE])
    found: list[Block] = [Heading(say("Coefficients") if result.coefficients else say("Weights"), 2), Paragraph(text)]
    found += supplemented([grid], record.WEIGHTS)
    if not (study.checks or result.coefficients):
        found.append(Chart(result, "weights"))
    return found


def _range_sentence(standing: Standing, named: bool) -> Words:
    rows = standing.latest
    if len(rows) < 2:
        return ranking.winner_sentence(standing)
    scores = standing.scores[rows]
    about = {"high": float(scores.max()), "low": float(scores.min()), "median": float(np.median(scores))}
    if not named:
        return say("The scores run from {low:.3f} to {high:.3f}, with a median of {median:.3f}.", **about)
    last, first = standing.sample.names(rows[[scores.argmin(), scores.argmax()]])
    return say(
        'The scores run from {high:.3f} for "{first}" to {low:.3f} for "{last}", with a median of {median:.3f}.',
        first=first,
        last=last,
        **about,
    )


def for_further_lists(study: Study, view: View) -> View:
    """A long index lists all its units once, in its ranking. Unless the report is full, other tables show the best."""
    listed = study.kind is INDEX and study.ranking and not (study.classifies or study.fit.recipe.full)
    is_long = listed and study.ranking and len(study.ranking.standing.latest) > LONG_RANKING
    return view._replace(rows=view.part) if is_long else view


def _ranking(study: Study, result: Ranking, view: View) -> list[Block]:
    standing = result.standing
    view = view._replace(full=study.fit.recipe.full)
    further = for_further_lists(study, view)
    blocks = ranking.standing_blocks(standing, view, over_periods=further)
    ranks, *others = (block for block in blocks if isinstance(block, Grid))
    text = _range_sentence(standing, named=not study.classifies)
    if study.classifies:
        groups = [own for own in others if own.header[0] is not ALTERNATIVE]
        found: list[Block] = [Paragraph(joined([text, record.all_in(record.RANKING)])), *groups]
    else:
        ranks = ranks if standing.panel else ranks._replace(role=Role.SCORES)  # a panel's is of one period
        if further.rows < view.rows and study.checks and study.checks.ranks:
            ranks = sensitivity.with_rank_ranges(ranks, study.checks.ranks)
        curve = Chart(result, "scores-by-rank")
        found = [Paragraph(text), ranks, curve if curve.available else Chart(result, "scores"), *others]
    if not study.classifies and standing.panel and len(standing.panel.periods) > 1:
        found.append(Chart(result, "ranks-over-periods"))
    heading = (
        say("Ranking") if study.kind is DECISION else say("Scores") if study.classifies else say("Scores and ranks")
    )
    return nested(supplemented(found, record.RANKING), heading)


def _components(study: Study, view: View) -> list[Block]:
    if not study.shows_components:
        return []
    blocks = supplemented(component_results(study.components, view, study.details), record.COMPONENTS)
    return nested(as_in_a_paper(blocks), None if study.kind is COMPONENTS else say("Component analysis"))


def regression_blocks(study: Study, view: View) -> list[Block]:
    return _section(study.regression, view, record.REGRESSION)[1:] if study.regression else []


def _regression(study: Study, view: View) -> list[Block]:
    blocks = regression_blocks(study, view)
    if study.kind is REGRESSION:
        return [block for block in blocks if not compares_fits(block)]
    return nested(blocks, say("Regression on components"))


def compares_fits(block: Block) -> bool:
    return isinstance(block, Grid) and block.role is Role.LEAST_SQUARES


def more_details(study: Study) -> tuple[str, ...]:
    """The details of the component analysis that only a full report holds."""
    return study.components.details(["tests", "intervals", "tables", *(["outliers"] if study.fit.has_scores else [])])


def side_results(study: Study, view: View, body: list[Block]) -> list[Block]:
    """The tables and charts that a full view has beyond those of the `body`."""
    found: list[Block] = []
    parts: list[tuple[Words, list[Block], record.Supplement]] = []
    if study.checks:
        parts.append((say("Further comparisons"), blocks_of(study.checks, view), record.SENSITIVITY))
    if study.regression:
        parts.append((say("Further results of the regression"), blocks_of(study.regression, view), record.REGRESSION))
    own = blocks_of(study.components, view, more_details(study))
    parts.append((say("Further results of the component analysis"), own, record.COMPONENTS))
    known = {_name(block) for block in body}
    for heading, blocks, file in parts:
        fresh = [
            block for block in of_group(study, blocks) if isinstance(block, Grid | Chart) and _name(block) not in known
        ]
        lead = [Paragraph(say("These results supplement the main text."))] if fresh else []
        found += nested(supplemented([*lead, *fresh], file), heading)
    return found


def _name(block: Block) -> object:
    if isinstance(block, Chart):
        return block.result.kind, block.name
    return str(block.caption) if isinstance(block, Grid) else None
