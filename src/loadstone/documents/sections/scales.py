"""What a paper on a scale reports: sorted loadings, the rotation's variance, and reliability."""

from __future__ import annotations

import numpy as np

from loadstone.analysis.components.meaning import BLANKED, LOADS, SALIENT, sort_items
from loadstone.analysis.components.reliability import Scale
from loadstone.analysis.components.result import Components
from loadstone.documents.blocks import SIGNIFICANT, Block, Cell, Grid, Heading, Number, Paragraph
from loadstone.documents.grids import LABEL, View, columns_grid, notes, part_note, shown_labels, table_grid
from loadstone.locale import Words, joined, say, unquoted
from loadstone.methods.components import ROTATIONS
from loadstone.methods.worked import COMPONENT, CRITERION
from loadstone.numerics.arrays import ratio

MOST_UNSORTED = 14
"""So many unrotated loadings are taken in at a glance, and stay in the table's order with none left blank."""
MOST_ITEMS, MOST_SCALES = 1000, 200
"""No questionnaire has more. Beyond these, and for more criteria than rows, only the largest loadings are shown."""
_BESIDE_SENTENCES, _SHORT_LABEL = 5, 30
"""So many components leave room for labels that have more letters than this, on average."""
ITEM = say("Item")


def _whole(result: Components, view: View) -> View:
    """A view that cuts off no item and no component."""
    n = len(result.criteria)
    if view.whole:
        return view
    if n > MOST_ITEMS or (n > view.rows and n >= result.n_rows):
        return view._replace(rows=MOST_UNSORTED if view.brief else min(view.rows, view.part), columns=view.columns - 1)
    return view._replace(rows=MOST_ITEMS, columns=MOST_SCALES)


def crowds_labels(result: Components) -> bool:
    """Whether a page has too little room for the labels beside the loadings, so that a report lists them apart."""
    titles = [result.titles.get(name, "") for name in result.criteria]
    return result.n_components > _BESIDE_SENTENCES and sum(map(len, titles)) > _SHORT_LABEL * len(titles)


def loading_grid(result: Components, view: View, rotated: bool = True) -> Grid:
    """The loadings. Those of a rotation or of many criteria are sorted by component, and small ones are left blank."""
    rotation, covariance, view = (
        result.rotation if rotated else None,
        result.fit.recipe.covariance,
        _whole(result, view),
    )
    table, spec = rotation.loadings if rotation else result.loadings, SIGNIFICANT if covariance else ".3f"
    names, values = table.columns[: view.columns], table.values[:, : view.columns]
    sizes = np.abs(ratio(values, result.fit.moments.deviations[:, None]) if covariance else values)
    order, blank = np.arange(len(table)), np.zeros(values.shape, dtype=bool)
    if rotation or len(table) > MOST_UNSORTED:
        places = {name: j for j, name in enumerate(table.rows)}
        order = np.array([places[name] for name in sort_items(table.rows, names, sizes).order])
        order = order[np.isin(order, np.argsort(-sizes.max(axis=1), kind="stable")[: view.rows])]
        if not view.whole:
            blank = (sizes < BLANKED) & (sizes < sizes.max(axis=1, keepdims=True))
    titles, communalities = shown_labels(result.titles, view), result.communalities.array
    labelled = any(name in titles for name in table.rows) and (view.brief or view.full or not crowds_labels(result))
    rows: list[list[Cell]] = [
        [
            table.rows[j],
            *([titles.get(table.rows[j], "")] if labelled else []),
            *("" if small else Number(value, spec) for value, small in zip(values[j].tolist(), blank[j], strict=True)),
            Number(float(communalities[j]), spec),
        ]
        for j in order.tolist()
    ]
    header: list[Words] = [CRITERION, *([LABEL] if labelled else []), *names, say("Communality")]
    first = len(header) - len(names) - 1
    cut = say("The first {shown:,} of {total:,} columns are shown.", shown=len(names), total=len(table.columns))
    blanked = say(
        "Sorted by component. Loadings below {size:.1f} are left blank, but for a row's largest.", size=BLANKED
    )
    return Grid(
        say("Loadings: {rotation}", rotation=ROTATIONS[rotation.method].title) if rotation else say("Loadings"),
        header,
        rows,
        say(
            "A loading says how closely a criterion follows a component. The communality is how much of the "
            "criterion's variance the kept components hold."
        ),
        notes(
            blanked if blank.any() else None,
            cut if len(names) < len(table.columns) else None,
            part_note(len(rows), len(table), by_size=True),
        ),
        strong={(i, first + k) for i, k in np.argwhere(sizes[order] >= SALIENT).tolist()},
    )


def item_sentences(result: Components) -> list[Words]:
    """The items that load on several components or on none. Before a rotation, most load on several."""
    items, found = result.items, list[Words]()
    if result.rotation and items.cross_loading:
        names = unquoted(items.cross_loading, 40)
        found.append(say("Cross-loading, with {size:.1f} or more on several: {names}", size=LOADS, names=names))
    if items.weak and not result.evidence.has_dummies:  # a rare category cannot load much
        found.append(
            say("Weak, with no loading of {size:.1f} or more: {names}", size=LOADS, names=unquoted(items.weak, 40))
        )
    return found


def rotation_blocks(result: Components, view: View) -> list[Block]:
    """The variance after rotation, and the correlations of oblique components."""
    if (rotation := result.rotation) is None or result.n_components == 1:
        return []
    variances, view = rotation.variances.array, _whole(result, view)
    shares = variances / result.eigenvalues.sum()
    columns = [
        (say("Variance"), variances, SIGNIFICANT if result.fit.recipe.covariance else ".3f"),
        (say("Share"), shares, ".1%"),
        (say("Cumulative"), np.cumsum(shares), ".1%"),
    ]
    explanation = say("Rotation shares out the same total more evenly.")
    overlap = say("What correlated components hold in common is divided between them, so the shares still add up.")
    found: list[Block] = [
        columns_grid(
            say("Variance after rotation"),
            COMPONENT,
            rotation.variances.names,
            columns,
            view,
            explanation=joined([explanation, overlap]) if rotation.oblique else explanation,
        )
    ]
    if rotation.oblique:
        caption = say("Correlations of the rotated components")
        explanation = say("This rotation lets components correlate. Near 0, they describe separate things.")
        found.append(table_grid(caption, rotation.correlations, view, corner=COMPONENT, explanation=explanation))
    return found


def alpha_grid(result: Components, view: View) -> Grid:
    scales = result.reliability
    return columns_grid(
        say("Cronbach's alpha"),
        COMPONENT,
        [scale.component for scale in scales],
        [
            (say("Items"), [len(scale.items) for scale in scales], ",.0f"),
            (say("Alpha"), [scale.alpha for scale in scales], ".3f"),
            (say("Standardised alpha"), [scale.standardised_alpha for scale in scales], ".3f"),
        ],
        _whole(result, view),
        explanation=say(
            "Alpha says how consistently a component's items measure one thing; 0.7 is commonly asked for. Quote the "
            "standardised alpha if the items have different ranges."
        ),
        note=say(
            "An item belongs to the component that it loads on most, if by {size:.1f} or more. Alpha needs two items.",
            size=LOADS,
        ),
    )


def _item_grid(result: Components, scale: Scale, view: View) -> Grid:
    titles, (without, total) = shown_labels(result.titles, view), scale.table.values.T
    labels = [titles.get(name, "") for name in scale.items]
    grid = columns_grid(
        say("The items of {name}", name=scale.component),
        ITEM,
        [say("{name} (reversed)", name=name) if name in scale.reversed else name for name in scale.items],
        [
            *([(LABEL, labels, None)] if any(labels) else []),
            (say("Item-total r"), total, ".3f"),
            (say("Alpha without it"), without, ".3f"),
        ],
        _whole(result, view),
        explanation=say(
            "Item-total r is an item's correlation with the sum of the others. An alpha in bold is higher than the "
            "scale's own, so that item weakens the scale."
        ),
    )
    return grid._replace(strong={(i, len(grid.header) - 1) for i in np.flatnonzero(without > scale.alpha).tolist()})


def reliability(result: Components, view: View) -> list[Block]:
    found: list[Block] = [Heading(say("Reliability")), alpha_grid(result, view)]
    if result.n_components > 1 and not result.rotation:
        found.append(Paragraph(say("Without a rotation, most items fall to the first component."), "aside"))
    return [*found, *(_item_grid(result, scale, view) for scale in result.reliability if len(scale.items) > 1)]
