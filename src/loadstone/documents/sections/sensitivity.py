"""How far the weights and ranks can be trusted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from loadstone.analysis.sensitivity.bootstrap import Bootstrap
from loadstone.analysis.sensitivity.leave_one_out import LeaveOneOut
from loadstone.analysis.sensitivity.rank_checks import RankChecks
from loadstone.analysis.sensitivity.result import DETAILS, Sensitivity
from loadstone.analysis.sensitivity.variants import Variant
from loadstone.documents.blocks import Block, Chart, Grid, Heading, Number, Paragraph
from loadstone.documents.grids import HIGH, LOW, View, columns_grid, exhibit_grid, notes, part_note, table_grid
from loadstone.documents.sections.audit import audit_blocks
from loadstone.documents.sections.compared import compared_blocks
from loadstone.documents.sections.weights import weight_spec
from loadstone.locale import Words, count, joined, quoted, say
from loadstone.methods.mcdm import OTHER_METHODS
from loadstone.methods.worked import ALTERNATIVE, COMPONENT, CRITERION, WEIGHT
from loadstone.results.labelled import Table

FIRST, RANK = say("First"), say("Rank")
_WEIGHTS_ON_SCREEN, _RANKS_ON_SCREEN, _SHORT_LIST = 8, 5, 10
_NO_CELL_ERRORS = say("The intervals leave out errors in the cells.")
_NO_INTERVALS = say("Ranges over choices are no confidence intervals.")
_Column = tuple[Words, Any, str | None]


def interval_blocks(result: Bootstrap, view: View) -> list[Block]:
    """The weights with their intervals, where they have any."""
    if result.withheld or result.fixed:
        return []
    weights, (low, high) = result.weights.array, result.intervals.values.T
    spec = weight_spec(len(weights))
    grid = columns_grid(
        say("Weights with 95% intervals, from {draws:,} bootstrap draws", draws=result.draws),
        CRITERION,
        result.criteria,
        [(WEIGHT, weights, spec), (LOW, low, spec), (HIGH, high, spec)],
        view,
        weights,
        explanation=say(
            "Each draw resamples the table and fits the weights again. The intervals also allow for doubt about the "
            "number of components."
        ),
    )
    return [grid]


def eigenvalue_blocks(result: Bootstrap, view: View) -> list[Block]:
    """The eigenvalues near the cut, and how many components the draws kept."""
    if not result.component_shares:
        return []
    table, q = result.eigenvalue_intervals, result.n_components or 1
    low, high = table.values.T
    grid = columns_grid(
        say("Eigenvalues with 95% intervals"),
        COMPONENT,
        table.rows,
        [(say("Eigenvalue"), result.eigenvalues, ".3f"), (LOW, low, ".3f"), (HIGH, high, ".3f")],
        view._replace(rows=min(q + 2, view.rows)) if view.brief else view,
        explanation=say(
            "An interval that holds 1 means that Kaiser's rule could have kept another number of components."
        ),
    )
    chosen = (say("{q} (in {share:.1%} of them)", q=q, share=share) for q, share in result.component_shares.items())
    shares = Paragraph(say("Components kept in the draws: {shares}.", shares=joined(chosen, "; ")))
    return [shares] if np.isnan(low).all() else [grid, shares]


def row_blocks(result: LeaveOneOut, view: View, ranks: RankChecks | None = None) -> list[Block]:
    """The rows whose absence changes the winner, and then those that move a weight or the order most."""
    (change, which), q = result.changes, result.refits.q
    pairs, winners, changed = ranks.reversals if ranks else (np.zeros(len(q)), [], [False] * len(q))
    rows = np.lexsort((-pairs, -np.abs(change).round(12), np.logical_not(changed)))
    rows = rows if view.whole else rows[: max(5 if view.brief else _SHORT_LIST, min(sum(changed), view.rows))]
    columns: list[_Column] = []
    parts: list[Words] = []
    if result.weighting.method.reads_data:
        columns += [(say("Weight most moved"), [result.criteria[j] for j in which[rows]], None)]
        columns += [(say("Change"), change[rows], "+.4f")]
    if result.n_components:
        columns.append((say("Components"), np.where(q > 0, q, np.nan)[rows], ".0f"))
        other_q = int(((q > 0) & (q != result.n_components)).sum())
        parts.append(say("Those whose absence changes the number of components: {n:,}.", n=other_q))
    if ranks:
        columns += [(say("Reversals"), pairs[rows], ",.0f"), (FIRST, [winners[i] or "–" for i in rows], None)]
        parts.append(say("Those whose absence reverses the order of two others: {n:,}.", n=int((pairs > 0).sum())))
    if result.cases.units:
        caption = count(
            "The unit that matters most",
            "The {n} units that matter most, of {total:,} left out in turn",
            len(rows),
            total=len(q),
        )
    else:
        caption = count(
            "The row that matters most",
            "The {n} rows that matter most, of {total:,} left out in turn",
            len(rows),
            total=len(q),
        )
    grid = columns_grid(
        caption,
        say("Without"),
        [result.labels[i] for i in rows],
        columns,
        view,
        explanation=say(
            "Everything is fitted again without each. A reversal is a pair of other rows that swap places. Those that "
            "change the winner come first."
        ),
        note=notes(*parts),
    )
    return [grid] if columns else []


def _variant_grid(
    result: Sensitivity, kind: str, variants: list[Variant], caption: Words, view: View, **more: Any
) -> Grid:
    """The weights of some variants, and who is first under each."""
    table = Table.of(result.criteria, {variant.name: variant.weights for variant in variants})
    spec, headings = ".3f" if len(table) < 100 else "#.2g", {variant.name: variant.label for variant in variants}
    view = view._replace(columns=len(variants))
    grid = table_grid(caption, table, view, spec, headings=headings, by=result.weights.array, **more)
    if result.ranks is None:
        return grid
    last: list[Words] = [FIRST, *(result.ranks.winners[kind][name] or "–" for name in table.columns)]
    return grid._replace(rows=[*grid.rows, last], strong={(len(grid.rows), 0)})


def component_blocks(result: Sensitivity, view: View) -> list[Block]:
    """The weights for the numbers of components nearest the one in use."""
    if not (every := result.variants.by_components):
        return []
    own = [variant.name for variant in every].index(str(result.n_components))
    start = max(0, min(own - view.columns // 2, len(every) - view.columns))
    near = every[start : start + view.columns]
    grid = _variant_grid(
        result,
        "components",
        near,
        say("Weights for each number of components"),
        view,
        explanation=say("The column in bold is the one in use."),
        note=say("The numbers nearest the one in use are shown.") if len(near) < len(every) else None,
    )
    strong = {*grid.strong, *((i, 1 + own - start) for i in range(len(grid.rows)))}
    return [grid._replace(strong=strong), Chart(result, "weights-by-q")]


def _twin_note(result: Sensitivity) -> Words | None:
    labels, twins = {variant.name: variant.label for variant in result.variants.by_scheme}, result.variants.twins
    return notes(
        *(
            say(
                "Not shown, since the weights are those under {shown}: {others}.",
                shown=labels[shown],
                others=[labels[key] for key in twins if twins[key] == shown],
            )
            for shown in dict.fromkeys(twins.values())
        )
    )


def scheme_blocks(result: Sensitivity, view: View) -> list[Block]:
    """The weights under each scheme. Schemes that coincide are shown once."""
    variants = [own for own in result.variants.by_scheme if own.weighed and own.name not in result.variants.twins]
    if not variants:
        return []
    explanation = say("Each scheme weighs the same table in its own way. Equal weights are the baseline.")
    caption = say("Weights under each scheme")
    return [_variant_grid(result, "scheme", variants, caption, view, explanation=explanation, note=_twin_note(result))]


def criterion_blocks(result: Sensitivity, view: View) -> list[Block]:
    """What happens without each criterion. Those whose absence changes the winner come first."""
    variants, weights = result.variants.by_criterion, result.weights
    if not variants:
        return []
    names = [variant.name for variant in variants]
    moved = np.array([v.weights - weights.array / ((1 - weights[v.name]) or 1) for v in variants])
    moved[np.arange(len(names)), [result.criteria.index(name) for name in names]] = 0
    which = np.abs(np.nan_to_num(moved)).argmax(axis=1)
    change = moved[np.arange(len(names)), which]
    upsets = [own.upsets for own in result.ranks.outcomes["criterion"]] if result.ranks else [False] * len(names)
    rows = np.lexsort((-np.abs(change).round(12), np.logical_not(upsets)))[
        : 2 * _SHORT_LIST if view.brief else view.rows
    ]
    columns: list[_Column] = []
    if estimated := result.weighting.method.reads_data:
        columns += [(say("Weight most moved"), [result.criteria[j] for j in which[rows]], None)]
        columns += [(say("Change"), change[rows], "+.4f")]
    if result.n_components:
        columns.append((say("Components"), [variants[i].q or None for i in rows], ".0f"))
    if result.ranks:
        columns.append((FIRST, [result.ranks.outcomes["criterion"][i].winner or "–" for i in rows], None))
    beyond = say("The other weights always grow to fill the gap. A change is what happens beyond that.")
    widened = [own.name for own in result.ranks.outcomes["criterion"] if own.added] if result.ranks else []
    more = say("Without any one of {names}, rows that now have no score are ranked too.", names=quoted(widened))
    grid = columns_grid(
        say("Leaving out each criterion"),
        say("Without"),
        [names[i] for i in rows],
        columns,
        view,
        explanation=say("The weights are fitted again without one criterion."),
        note=notes(beyond if estimated else None, more if widened else None, part_note(len(rows), len(names))),
    )
    return [grid] if columns else []


def _ranges(table: Table, shown: int) -> list[Words]:
    ends = zip(table["low"].array[:shown].tolist(), table["high"].array[:shown].tolist(), strict=True)
    return [say("{low:,.0f} to {high:,.0f}", low=low, high=high) for low, high in ends]


def with_rank_ranges(grid: Grid, ranks: RankChecks) -> Grid:
    """A grid of the best rows, in their order, with each one's ranges of ranks after its rank."""
    tables = [(say("95% interval"), ranks.intervals)] if ranks.resampled else []
    tables.append((say("Over choices"), ranks.choices.ranks))
    ranges = zip(*(_ranges(table, len(grid.rows)) for _, table in tables), strict=True)
    return grid._replace(
        header=[*grid.header[:2], *(heading for heading, _ in tables), *grid.header[2:]],
        rows=[[*row[:2], *own, *row[2:]] for row, own in zip(grid.rows, ranges, strict=True)],
        note=notes(grid.note, say("The section on robustness explains the ranges of the ranks.")),
    )


def rank_grid(ranks: RankChecks, most: int) -> Grid:
    """The best rows' ranks, with their intervals over the draws and their ranges over choices."""
    drawn, chosen, shown = ranks.intervals, ranks.choices.ranks, min(most, ranks.competing)
    columns: list[_Column] = [(RANK, drawn["rank"].array, ",.0f")]
    if ranks.resampled:
        columns += [
            (say("95% interval"), _ranges(drawn, shown), None),
            (say("First in draws"), drawn["first"].array, ".1%"),
        ]
    columns += [
        (say("Over choices"), _ranges(chosen, shown), None),
        (say("First over choices"), chosen["first"].array, ".1%"),
    ]
    return columns_grid(
        say("Ranks, over the bootstrap draws and over choices") if ranks.resampled else say("Ranks over choices"),
        ALTERNATIVE,
        drawn.rows[:shown],
        columns,
        View(shown, len(columns)),
        explanation=say(
            "Each draw's weights rank all the alternatives again. The range over choices holds the middle 90% of the "
            "ranks when the method's own choices are drawn at random."
        ),
        note=notes(part_note(shown, ranks.competing), _NO_CELL_ERRORS if ranks.resampled else _NO_INTERVALS),
    )


def rank_blocks(result: Sensitivity, view: View) -> list[Block]:
    return [rank_grid(result.ranks, view.rows), Chart(result, "rank-intervals")] if result.ranks else []


def choice_blocks(result: Sensitivity, view: View) -> list[Block]:
    """Each row's ranks over choices, and what each choice changes."""
    if result.ranks is None:
        return []
    choices, shown = result.ranks.choices, min(result.ranks.competing, view.rows)
    headings = {"rank": RANK, "median": say("Median"), "low": LOW, "high": HIGH, "first": say("How often first")}
    grid = columns_grid(
        say("Ranks in {draws:,} draws over choices, with the middle 90%", draws=choices.draws),
        ALTERNATIVE,
        choices.ranks.rows[:shown],
        [(heading, choices.ranks[key].array, ".1%" if key == "first" else ",.0f") for key, heading in headings.items()],
        view,
        note=notes(part_note(shown, result.ranks.competing), _NO_INTERVALS),
    )
    explanation = say("The mean number of places by which a row moves, when this choice alone is varied.")
    shifts = exhibit_grid(choices.exhibit, view)._replace(explanation=explanation)
    return [grid, shifts] if view.brief or view.full else [shifts]


def method_blocks(result: Sensitivity, view: View) -> list[Block]:
    """The best rows' ranks under each scheme, method and treatment, each shown once, and how far they agree."""
    if (ranks := result.ranks) is None:
        return []
    recipe = result.fit.recipe
    repeated = {*result.variants.twins, *([] if recipe.weighting.signed else [recipe.aggregation.key])}
    labels = {own.name: own.label for kind in ("scheme", "method", "outliers") for own in ranks.outcomes[kind]}
    names = [name for name in ranks.ranks.columns if name not in repeated]
    shown = len(ranks.ranks) if view.whole else min(len(ranks.ranks), 5 if view.brief else _SHORT_LIST)
    own = [name for name in names if name not in OTHER_METHODS]
    columns: list[_Column] = [
        (label, ranks.ranks.values[i, [ranks.ranks.columns.index(name) for name in own]], ",.0f")
        for i, label in enumerate(ranks.ranks.rows[:shown])
    ]
    columns.append(
        (
            FIRST,
            [(ranks.winners["scheme"] | ranks.winners["method"] | ranks.winners["outliers"])[name] for name in own],
            None,
        )
    )
    grid = columns_grid(
        say("Ranks of the best alternatives under each scheme and method"),
        say("Ranking"),
        [labels[name] for name in own],
        columns,
        view,
        explanation=say("Each line changes one thing: the weighting scheme, the ranking method or the outliers."),
        note=notes(_twin_note(result), *ranks.remarks),
    )
    found: list[Block] = [grid]
    if result.ranking and result.ranking.compared and view.brief:
        found += compared_blocks(result.ranking.compared, view)
    return (
        [*found, _agreement_grid(ranks.correlations, {name: labels[name] for name in names})]
        if view.brief or view.full
        else found
    )


def _agreement_grid(table: Table, labels: dict[str, Words]) -> Grid:
    places = [table.rows.index(name) for name in labels]
    rows = [
        [joined([f"{i + 1}.", label]), *(Number(float(r), ".2f") if j <= i else "" for j, r in enumerate(values))]
        for i, (label, values) in enumerate(zip(labels.values(), table.values[np.ix_(places, places)], strict=True))
    ]
    header: list[Words] = [say("Ranking"), *(str(i + 1) for i in range(len(rows)))]
    return Grid(
        say("Rank correlations"), header, rows, say("At 1, two rankings put the alternatives in the same order.")
    )


def verdict_blocks(result: Sensitivity, view: View) -> list[Block]:
    """Whether the winner holds, and what can be said of the weights."""
    weights = [*result.weight_sentences, *result.cause_sentences]
    if result.winner is None and not view.brief:
        return [Paragraph(joined(result.weight_sentences), "lead"), *map(Paragraph, result.cause_sentences)]
    if result.winner is None:
        return [Paragraph(result.sentences[0]), Paragraph(joined(weights), "lead")]
    first, *rest = result.winner.sentences
    return [Paragraph(first, "lead"), Paragraph(joined(rest)), Paragraph(joined(weights))]


def _audit_blocks(result: Sensitivity, view: View) -> list[Block]:
    audit = result.audit(["audit"])
    return audit_blocks(audit, view) if audit else []


_DETAILS: dict[str, Callable[[Sensitivity, View], list[Block]]] = {
    "weights": lambda result, view: [*interval_blocks(result.bootstrap, view), Chart(result, "weights")],
    "ranks": rank_blocks,
    "rows": lambda result, view: row_blocks(result.leave_one_out, view, result.ranks),
    "criteria": criterion_blocks,
    "components": component_blocks,
    "schemes": scheme_blocks,
    "methods": method_blocks,
    "choices": choice_blocks,
    "eigenvalues": lambda result, view: eigenvalue_blocks(result.bootstrap, view),
    "audit": _audit_blocks,
}


def _first_screen(result: Sensitivity, view: View, details: Sequence[str]) -> list[Block]:
    """The best rows and the largest weights, unless all of them follow."""
    found: list[Block] = []
    if result.ranks and "ranks" not in details:
        found.append(rank_grid(result.ranks, _RANKS_ON_SCREEN))
    if "weights" not in details:
        found += interval_blocks(result.bootstrap, view._replace(rows=_WEIGHTS_ON_SCREEN * (1 if result.ranks else 2)))
    if result.ranks and any(result.ranks.reversals.changed) and "rows" not in details:
        found += row_blocks(result.leave_one_out, view._replace(rows=3), result.ranks)
    if result.ranking and result.ranking.compared and "methods" not in details:
        found += compared_blocks(result.ranking.compared, view)
    return found


def blocks(result: Sensitivity | Bootstrap | LeaveOneOut, view: View, show: Sequence[str] = ()) -> list[Block]:
    """A brief view is one screen and the tables in `show`. Another has those, by default all but the audit."""
    if isinstance(result, Bootstrap):
        return [Paragraph(joined(result.sentences)), *interval_blocks(result, view), *eigenvalue_blocks(result, view)]
    if isinstance(result, LeaveOneOut):
        return row_blocks(result, view)
    details = result.details(show if show or view.brief else [part for part in DETAILS if part != "audit"])
    tables = [block for part in details for block in _DETAILS[part](result, view)]
    if not view.brief:
        return [Heading(say("How far can this be trusted?")), *verdict_blocks(result, view), *tables]
    found = [*verdict_blocks(result, view), *_first_screen(result, view, details), *tables]
    more = say("More with {--show}: {parts} or all.", parts=", ".join(DETAILS))
    return found if details else [*found, Paragraph(more, "aside")]
