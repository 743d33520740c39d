"""Rankings, quantile groups and panels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.ranking.standings import Standing
from loadstone.documents.blocks import SIGNIFICANT, Block, Grid, Heading, Paragraph
from loadstone.documents.grids import View, columns_grid, labelled, notes, table_grid
from loadstone.documents.sections import weights
from loadstone.documents.sections.compared import compared_blocks
from loadstone.locale import Words, joined, quoted, say
from loadstone.methods.aggregation import AGGREGATIONS
from loadstone.methods.scaling import SCALINGS
from loadstone.methods.worked import ALTERNATIVE, CRITERION
from loadstone.recipe.columns import Tree
from loadstone.results.labelled import Table, Vector

_COLUMNS = {
    "rank": (say("Rank"), ",.0f"),
    "score": (say("Score"), ".4f"),
    "score_change": (say("Score change"), "+.4f"),
    "rank_change": (say("Places gained"), "+.0f"),
    "group": (say("Group"), ".0f"),
}
NEAR_TIE = 0.01
"""A lead under this share of the range of the scores is called nearly a tie."""
_MOST_DECIMALS = 12
_EXPLAINED = 10
_HEADING_LETTERS = 80
"""Criteria whose names together are longer than this do not fit side by side on a screen."""
_BESIDE_RANKS = 4
"""The scores of up to so many aggregates at the top level stand in the table of ranks."""
_SURVEY_ROWS, _SURVEY_BEST = 300, 5
"""Where more rows than this are cut into groups, the groups are the result, and a screen shows only so many rows."""


def method_sentence(method: str, normalize: str, directions: Mapping[str, str]) -> Words:
    """The method, the scaling and the directions."""
    costs = [name for name, direction in directions.items() if direction == "cost"]
    parts = [
        say("Method: {method} ({key}).", method=AGGREGATIONS[method].label, key=method),
        say("Scaling: {scaling} ({key}).", scaling=SCALINGS[normalize].label, key=normalize),
    ]
    if costs:
        parts.append(say("Less is better for {names}.", names=quoted(costs, 10)))
    elif "none" not in directions.values():
        parts.append(say("More is better for every criterion."))
    return joined(parts)


def winner_sentence(standing: Standing, top: Table | None = None) -> Words:
    """Who is first; in a panel, in the last period."""
    top = top or standing.table(standing.best(8))
    firsts = [name for name, place in zip(top.rows, top["rank"].array, strict=True) if place == 1]
    if len(firsts) > 1:
        return say("First place is shared by {names}.", names=quoted(firsts))
    if len(top) < 2:
        return say("There are too few rows with a score to compare.")
    score, other = top["score"].array[:2].tolist()
    places = next((k for k in range(3, _MOST_DECIMALS) if round(score, k) != round(other, k)), _MOST_DECIMALS)
    parts: list[Words] = [
        say(
            '"{first}" comes first, with a score of {score:.{places}f}, ahead of "{second}" with {other:.{places}f}.',
            first=top.rows[0],
            score=score,
            second=top.rows[1],
            other=other,
            places=places,
        )
    ]
    if score - other < NEAR_TIE * np.ptp(standing.scores[standing.latest]):
        parts.append(say("That is nearly a tie: the lead is under {share:.0%} of the scores' range.", share=NEAR_TIE))
    if standing.has_shrunk:
        text = say(
            "Only {n:,} of the {all:,} units have a score in {period}.",
            n=len(standing.latest),
            all=standing.n_units,
            period=standing.scored_periods[-1],
        )
        parts.append(text)
    return joined(parts)


def quantile_grid(table: Table, view: View) -> Grid:
    columns = [(say("Scores up to"), "up_to", ".4f"), (say("Rows"), "rows", ",.0f"), (say("Share"), "share", ".1%")]
    return columns_grid(
        say("Quantile groups"),
        say("Group"),
        table.rows,
        [(heading, table[key].array, spec) for heading, key, spec in columns],
        view,
        explanation=say("Group 1 has the lowest scores. With row weights, the shares are shares of the total weight."),
    )


def group_means_grid(
    standing: Standing, view: View, coefficients: Vector | None = None, titles: Mapping[str, str] | None = None
) -> Grid:
    """Each criterion's mean in each quantile group, after its coefficient if that is given."""
    means, titles = standing.group_means, titles or standing.sample.source.titles
    assert means is not None
    spec, groups = (
        ".3f" if np.nanmax(np.abs(means.values)) < 1000 else SIGNIFICANT,
        means.columns[: max(view.columns, 10)],
    )
    columns: list[tuple[Words, Any, str | None]] = [(group, means[group].array, spec) for group in groups]
    caption, by = say("Means in each quantile group"), None
    if coefficients is not None:
        columns.insert(0, (say("Coefficient"), coefficients.array, "+.4f"))
        caption, by = say("Coefficients, and means in each quantile group"), np.abs(coefficients.array)
    cut = say("The first {shown:,} of {total:,} columns are shown.", shown=len(groups), total=len(means.columns))
    grid = columns_grid(
        caption,
        CRITERION,
        means.rows,
        columns,
        view,
        by,
        explanation=say(
            "Group 1 has the lowest scores. The mean of a 0/1 column is the share that has it. Row weights count, and "
            "filled cells do not."
        ),
        note=cut if len(groups) < len(means.columns) else None,
    )
    return labelled(grid, titles, view)


def _is_survey(standing: Standing, view: View) -> bool:
    return view.brief and standing.index.cuts is not None and len(standing.latest) > _SURVEY_ROWS


def _period_grid(table: Table, view: View) -> Grid:
    headings = {"rows": say("Rows"), "mean_score": say("Mean score"), "rose": say("Rose"), "fell": say("Fell")}
    cells: dict[str, Any] = {key: table[key].array for key in table.columns}
    cells |= {key: [None, *cells[key][1:]] for key in ("rose", "fell") if key in cells}  # nothing precedes the first
    columns = [(headings[key], own, ".4f" if key == "mean_score" else ",.0f") for key, own in cells.items()]
    explanation = say("All periods share one fit, so scores compare across them. Ranks are within each period.")
    return columns_grid(say("Periods"), say("Period"), table.rows, columns, view, explanation=explanation)


def standing_blocks(
    standing: Standing, view: View, means: bool = True, over_periods: View | None = None
) -> list[Block]:
    """The best rows, what their scores are made of, and any groups, with their `means`, and periods.

    The tables of units by periods may have a view of their own.
    """
    panel, index = standing.panel, standing.index
    crowded = view.brief and bool(index.pillars) and len(standing.sample.criteria) > weights.MOST_BESIDE_RANKING
    total = len(standing.latest)
    most = view.rows if view.full or total <= view.rows else view.part
    survey = _is_survey(standing, view)
    rows = standing.best(_SURVEY_BEST if survey else _EXPLAINED if crowded else 25 if view.brief else most)
    table = standing.table(rows)
    columns = [(heading, table[key].array, spec) for key, (heading, spec) in _COLUMNS.items() if key in table.columns]
    tree = index.tree
    top = [node for node in tree.branches[-1].members.tolist() if node >= len(tree.criteria)]
    beside = crowded or (not view.brief and 0 < len(top) <= _BESIDE_RANKS)
    if beside and len(rows) and standing.sample.source.kind != "cluster":
        scores = standing.parts(rows).values
        columns += [(tree.names[node], scores[:, node], ".3f") for node in top[: view.columns - len(columns)]]
    uneven = "rank_change" in table.columns and len(standing.scored) < standing.n_units * len(standing.scored_periods)
    among = say("Places gained are counted among the units that have a score in both periods.")
    more = say("The best {shown:,} of {total:,} rows are shown.", shown=len(rows), total=total)
    found: list[Block] = [
        Paragraph(winner_sentence(standing, table), "lead"),
        columns_grid(
            say("Ranking in {period}", period=panel.periods[panel.period[rows[0]]])
            if panel and total
            else say("Ranking"),
            ALTERNATIVE,
            table.rows,
            columns,
            view,
            explanation=say("A higher score is better. Equal scores share a rank."),
            note=notes(among if uneven else None, more if len(rows) < total else None),
        ),
    ]
    if len(rows) and standing.sample.source.kind != "cluster" and not crowded:
        parts, n = standing.parts(rows[:_EXPLAINED] if view.brief else rows), len(standing.sample.criteria)
        levels = _aggregate_grids(Table(parts.rows, index.pillars, parts.values[:, n:]), tree, view)
        found += levels[1:] if beside else levels
        if view.full and not survey:
            some = slice(None if view.whole else _EXPLAINED)
            best = Table(parts.rows[some], parts.columns[:n], parts.values[some, :n])
            found.append(_parts_grid(best, view))
    found += [quantile_grid(standing.quantiles, view)] if standing.quantiles else []
    if standing.quantiles and means:
        found.append(group_means_grid(standing, view))
    if standing.periods:
        found += [_period_grid(standing.periods, view), *_across_grids(standing, over_periods or view)]
    return found


def _across_grids(standing: Standing, view: View) -> list[Grid]:
    """A panel's units by its latest periods. A screen shows only the ranks, of the best few."""
    scores, ranks = standing.across("score"), standing.across("rank")
    if not (scores and ranks) or len(ranks.columns) < 2:
        return []
    tables = [(say("Ranks in each period"), ranks, ".0f")]
    if view.brief:
        view = view._replace(rows=_EXPLAINED)
    else:
        tables.append((say("Scores in each period"), scores, ".3f"))
    latest = slice(-view.columns, None)
    cut = say("The last {shown:,} of {total:,} periods are shown.", shown=view.columns, total=len(ranks.columns))
    note = cut if len(ranks.columns) > view.columns else None
    units = slice(standing.n_units)  # those without any score come last
    return [
        table_grid(
            caption,
            Table(own.rows[units], own.columns[latest], own.values[units, latest]),
            view,
            spec,
            ALTERNATIVE,
            note=note,
        )
        for caption, own, spec in tables
    ]


def _aggregate_grids(scores: Table, tree: Tree, view: View) -> list[Grid]:
    """The scores of the aggregates: on one screen together, and otherwise level by level from the top."""
    explanation = say("A pillar's score comes from its own criteria alone, by the same method.")
    if view.brief:
        tables = [(say("Pillar scores of the best rows"), scores)] if tree.inner else []
    else:
        n, tables, places = len(tree.criteria), [], [-1]
        while places := [node - n for own in places for node in tree.branches[own].members.tolist() if node >= n]:
            caption = say("Scores of the aggregates at level {level} below the index", level=len(tables) + 1)
            tables.append((caption, Table(scores.rows, [scores.columns[j] for j in places], scores.values[:, places])))
        tables = [(say("Scores of the aggregates"), tables[0][1])] if len(tables) == 1 else tables
    return [table_grid(caption, own, view, corner=ALTERNATIVE, explanation=explanation) for caption, own in tables]


def _parts_grid(parts: Table, view: View) -> Grid:
    caption = say("Each criterion's part in the best scores")
    explanation = say("An alternative's parts add up to its score.")
    too_wide = view.brief and sum(map(len, parts.columns)) > _HEADING_LETTERS
    if len(parts.columns) <= view.columns and not too_wide:
        return table_grid(caption, parts, view, corner=ALTERNATIVE, explanation=explanation)
    turned = Table(parts.columns, parts.rows[:5], parts.values[:5].T)
    return table_grid(caption, turned, view, by=np.abs(turned.values[:, 0]), explanation=explanation)


def own_blocks(result: Ranking, view: View, means: bool = True) -> list[Block]:
    """The ranking without the weights."""
    recipe = result.fit.recipe
    found: list[Block] = [] if view.brief else [Heading(say("Ranking"))]
    found.append(Paragraph(method_sentence(recipe.aggregation.key, recipe.scaling.key, result.directions)))
    found += standing_blocks(result.standing, view, means)
    return found + compared_blocks(result.compared, view) if result.compared else found


def blocks(result: Ranking, view: View) -> list[Block]:
    if result.coefficients and _is_survey(result.standing, view):
        table = group_means_grid(result.standing, view, result.coefficients, result.weighting.titles)
        return [Paragraph(weights.origin_sentence(result.weighting)), table, *own_blocks(result, view, means=False)]
    return weights.blocks(result.weighting, view, result.directions, result.influence) + own_blocks(result, view)
