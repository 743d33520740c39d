"""A table is opened as a recipe says, and each of its columns gets its part."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.fitting.categories import rare_findings, unseen_findings
from loadstone.analysis.fitting.rows import Screen
from loadstone.analysis.fitting.sample import MOST_CELLS_LOADED, MOST_DECOMPOSED, Sample, guarded, load_source
from loadstone.errors import DataError, OptionError
from loadstone.locale import Flag, joined, options_in, say
from loadstone.methods.preparation import TRANSFORMS, Transformed
from loadstone.numerics.arrays import Floats
from loadstone.recipe.columns import Column, leaves_of
from loadstone.recipe.options import WEIGHING
from loadstone.recipe.recipe import Recipe
from loadstone.recipe.structure import with_structure
from loadstone.results.writing import check_room
from loadstone.tables import open_table
from loadstone.tables.dummies import with_dummies
from loadstone.tables.inputs import also_read
from loadstone.tables.names import fold, resolve
from loadstone.tables.names import named as names_in
from loadstone.tables.reading.choosing import column_for
from loadstone.tables.source import MemorySource, Source, TableOptions, Variable

_READER = frozenset(TableOptions._fields)
_PLAIN = TableOptions()


class Opened(NamedTuple):
    """Rows that have been read already, with their recipe. A verb takes them in place of a table and its options."""

    sample: Sample
    recipe: Recipe


def table_options(recipe: Recipe, **more: Any) -> TableOptions:
    """The reader's part of a recipe."""
    own = {key: value for key, value in recipe.chosen.items() if key in _READER}
    if recipe.by and not recipe.period:  # every reader then keeps it as the last label
        own["period"] = recipe.by
    return TableOptions(**{**own, **more}) if own or more else _PLAIN


def open_sample(
    data: Any,
    recipe: Recipe,
    denominators: Sequence[tuple[str, str]] = (),
    variables: Sequence[Variable] = (),
    means: Floats | None = None,
    **more: Any,
) -> tuple[Sample, Recipe]:
    """The table's rows, and the recipe with its structure read and with what the file itself declares.

    A fitted model gives `more` options for the reader, its criteria that have `denominators`, its categorical
    `variables` and its `means`.
    """
    if isinstance(data, Opened):
        return data
    if recipe.by and recipe.period and fold(recipe.by) == fold(recipe.period):
        recipe = recipe.replace(period=None)
    if not (recipe.chosen or more):
        check_room(source := open_table(data))
        if not source.reading.settled:
            return guarded(
                _shaped(source, n := len(source.columns)), Screen(source.columns, n, dashed=source.reading.dashed)
            ), recipe
        return _sampled(source, recipe, {}, (), (), False)
    sheet, recipe = recipe.structure, with_structure(recipe, data)
    roles = {
        key: role for key, role in (("response", recipe.response), ("weights", recipe.row_weights)) if role is not None
    }
    roles = {key: _own_column(role, data) for key, role in roles.items()}
    named = [role for role in roles.values() if isinstance(role, str)]
    if len(set(named)) < len(named):
        raise OptionError("conflicting-options", say("One column cannot be both the response and the row weights."))
    leaves = _table_columns(recipe)
    if leaves and not recipe.criteria:
        more["criteria"] = tuple(dict.fromkeys(leaf.name for leaf in leaves))
    denominators = denominators or [(leaf.name, leaf.per) for leaf in leaves if leaf.per]
    if denominators:
        read = _folded(more.get("criteria", recipe.criteria)) - _folded(recipe.exclude) | _folded(named)
        named += {fold(per): per for _, per in denominators if fold(per) not in read}.values()
    meant = (*recipe.cost, *recipe.log, *dict(recipe.weights), *chain(*dict(recipe.pillar).values()))
    try:
        source = open_table(data, table_options(recipe, extras=tuple(named), meant=meant, **more))
    except DataError as error:
        if error.code == "several-sheets" and isinstance(sheet, str):
            others = [name for name in error.choices if fold(name) != fold(sheet)]
            if len(others) == 1:
                return open_sample(data, recipe.replace(sheet=others[0]))
        if error.code == "unknown-name" and error.choices:
            _refuse_unknown(leaves, error.choices)
            if "response" in options_in(error.text):  # the reader cannot tell which of the two options it was
                _check_roles(roles, error.choices)
        raise
    _check_roles(roles, source.columns)
    check_room(source)
    if source.carried:
        n = len(source.columns) - len(named) - ("row_weights" in source.reading.settled)
        source, unseen = with_dummies(source, n, recipe.missing_values, variables, means)
        source.reading.findings += unseen_findings(unseen) if variables else rare_findings(source.variables)
        if source.variables and recipe.polychoric:
            text = say(
                "The categories of one variable exclude each other, so they have no polychoric correlations. Leave out "
                "{--polychoric}, or number the categories from worst to best and leave out {--categorical}."
            )
            raise OptionError("conflicting-options", text)
    return _sampled(source, recipe, roles, named, denominators, bool(more.get("applying")))


def _table_columns(recipe: Recipe) -> list[Column]:
    """The structure's criteria as the table has them: a category, such as "floor: earth", is read from its variable."""
    found = []
    for leaf in leaves_of(recipe.columns):
        variable = leaf.name.partition(": ")[0]
        is_category = variable != leaf.name and names_in(recipe.categorical, [variable])
        found.append(Column(variable, row=leaf.row) if is_category else leaf)
    return found


def _check_roles(roles: dict[str, Any], columns: Sequence[str]) -> None:
    """The response and the row weights each name one column, and not none or a list."""
    for flag, role in (("response", roles.get("response")), ("row_weights", roles.get("weights"))):
        if isinstance(role, str):
            column_for(role, columns, flag)


def _folded(typed: Sequence[str]) -> set[str]:
    return {fold(name) for entry in typed for name in (entry, *entry.split(","))}


def _refuse_unknown(leaves: Sequence[Column], available: Sequence[str]) -> None:
    from difflib import get_close_matches

    known = set(map(fold, available))
    for leaf in leaves:
        for name in filter(None, (leaf.name, leaf.per)):
            if fold(name) not in known:
                hint = [say('Did you mean "{name}"?', name=own) for own in get_close_matches(name, available[:2000], 1)]
                raise leaf.fault(joined([say('The table has no column "{name}".', name=name), *hint])) from None


def _sampled(
    source: Source,
    recipe: Recipe,
    roles: dict[str, Any],
    named: Sequence[str],
    denominators: Sequence[tuple[str, str]],
    applying: bool,
) -> tuple[Sample, Recipe]:
    """`named` are the columns that follow the criteria. The file's own row weights follow those."""
    also_read(source.reading, recipe.inputs)
    settled = source.reading.settled
    declared: dict[str, Any] = {
        key: settled[key] for key in ("row_weights", "period") if key in settled and key not in recipe.chosen
    }
    if "row_weights" in settled:
        named = [*named, settled["row_weights"]]
    if "row_weights" in declared:
        roles = {**roles, "weights": declared["row_weights"]}
        source.reading.details.append(say('rows weighted by its weight variable "{name}"', name=named[-1]))
    elif "row_weights" in settled:
        source.reading.left_out.append(say('column "{name}" (the weight variable, overruled)', name=named[-1]))
    n = len(source.columns) - len(named)
    criteria = source.columns[:n]
    places = {key: n + named.index(role) if isinstance(role, str) else _vector(role) for key, role in roles.items()}
    declared |= {
        key: source.columns[place]
        for key, role in (("response", "response"), ("row_weights", "weights"))
        if isinstance(place := places.get(role), int) and not isinstance(recipe.chosen.get(key), str)
    }
    columns = source.columns[: n + isinstance(places.get("response"), int)]
    if isinstance(places.get("response"), np.ndarray):
        name = getattr(roles["response"], "name", None)
        columns += (name if isinstance(name, str) and name else "y",)
    screen = Screen(
        columns,
        n,
        recipe.policy,
        places.get("response"),
        places.get("weights"),
        variables=source.variables,
        dashed=source.reading.dashed,
    )
    if isinstance(screen.weights, int):
        screen = screen._replace(weight_shift=float(source.shift[screen.weights]))
    if recipe.columns:
        declared["structure"] = _respelt(recipe.columns, [*criteria, *(own.name for own in source.variables)])
    recipe = recipe.replace(**declared) if declared else recipe
    if recipe.verb in WEIGHING and not recipe.weighting.reads_correlations:
        screen = screen._replace(needs_pairs=False)
    if recipe.columns or recipe.log or recipe.winsorise or denominators:
        screen = _preparing(screen, source, recipe, denominators)
    return guarded(source if applying else _shaped(source, n), screen), recipe


def _respelt(columns: Sequence[Column], criteria: Sequence[str]) -> list[Column]:
    """The structure with its criteria spelt as the table spells them."""
    leaves = {leaf.name for leaf in leaves_of(columns)}
    spelling = {fold(name): name for name in criteria if name not in leaves}
    return [
        c._replace(name=spelling.get(fold(c.name), c.name)) if c.name in leaves - {*criteria} else c for c in columns
    ]


def among_criteria(typed: Sequence[str], recipe: Recipe, criteria: Sequence[str], option: Flag) -> list[str]:
    """The criteria that a list names. It may also name columns that the recipe leaves out."""
    own = set(criteria)
    absent = [name for entry in (*recipe.exclude, *recipe.criteria) for name in (entry, *entry.split(","))]
    absent += [column.name for column in recipe.columns]
    known = set(map(fold, criteria)) if absent else own
    others = dict.fromkeys(name for name in absent if fold(name) not in known and "," not in name)
    spans = [name for name in others if "*" in name or ":" in name]
    left_out = ",".join([*recipe.exclude, *(column.name for column in recipe.columns)])
    for span in spans:  # one that chose criteria is no name of something left out
        if names_in([span], criteria) or span not in left_out:
            del others[span]
    found = [name for name in resolve(typed, [*criteria, *others], option) if name in own]
    # A range that ends in a column left out has lost its place among the criteria, and is refused.
    return found if not others or set(found) == names_in(typed, criteria) else resolve(typed, criteria, option)


def _preparing(screen: Screen, source: Source, recipe: Recipe, denominators: Sequence[tuple[str, str]]) -> Screen:
    criteria = screen.columns[: screen.n_criteria]
    places, divided = {fold(name): j for j, name in enumerate(source.columns)}, []
    places |= {name: j for j, name in enumerate(source.columns)}
    for name, per in denominators:
        if (j := places.get(name, places.get(fold(name), len(criteria)))) < len(criteria):
            column = places.get(per, places.get(fold(per), 0))
            divided.append((j, column, float(source.shift[column])))
    wanted = {column.name: column.transform for column in recipe.columns}
    wanted |= dict.fromkeys(among_criteria(recipe.log, recipe, criteria, Flag("log")), "log")
    transforms = tuple(
        Transformed(transform, np.array(own, dtype=np.intp))
        for key, transform in TRANSFORMS.items()
        if (own := [j for j, name in enumerate(criteria) if wanted.get(name) == key])
    )
    screen = screen._replace(denominators=tuple(divided), transforms=transforms, winsorise=recipe.winsorise)
    if screen.changes_cells and recipe.matrix:
        raise DataError(
            "needs-rows", say("Denominators and transforms need the rows of a table, and a matrix has none.")
        )
    if screen.changes_cells and source.shift[: len(criteria)].any():  # a ratio or a logarithm needs the true zero
        screen = screen._replace(correction=source.shift[: len(criteria)])
    return screen


def _own_column(given: Any, data: Any) -> Any:
    """A series that is one of the frame's columns stands for its name. Another is put in the order of the frame."""
    if not (hasattr(given, "equals") and hasattr(data, "equals") and hasattr(data, "columns")):
        return given
    if hasattr(given, "reindex") and hasattr(data, "index") and not given.index.equals(data.index):
        same_rows = given.index.is_unique and len(given) == len(data) and data.index.isin(given.index).all()
        given = given.reindex(data.index) if same_rows else given
    name = getattr(given, "name", None)
    ours = (
        name in list(getattr(data, "column_names", data.columns))
        and type(data[name]) is type(given)
        and data[name].equals(given)
    )
    return str(name) if ours else given


def _vector(given: Any) -> Floats:
    if hasattr(given, "dask"):
        text = say("A Dask vector would have to be gathered. Make it a column of the table, and give its name.")
        raise DataError("needs-rows", text)
    try:
        vector = np.ma.filled(np.ma.array(given, dtype=np.float64, copy=True), np.nan)
    except (TypeError, ValueError):
        vector = np.empty(())
    if vector.ndim not in (1, 2) or vector.size != len(vector):
        raise DataError("bad-vector", say("Give a column's name, or a vector with one number for each row."))
    flat: Floats = vector.ravel()
    return flat


def _shaped(source: Source, n: int) -> Source:
    """Load a streamed table if it turns out wide, and refuse at once a matrix too large to decompose."""
    if source.kind == "stream" and n > 200:
        source = load_source(source, min(n, MOST_DECOMPOSED, MOST_CELLS_LOADED // n)) or source
    if n > MOST_DECOMPOSED and not (isinstance(source, MemorySource) and len(source.batch.values) <= MOST_DECOMPOSED):
        text = say(
            "The table has {n:,} criteria and too many rows for that. One of the two must be at most {most:,}, the "
            "limit on the size of the matrix to decompose. Choose fewer criteria with {--criteria}.",
            n=n,
            most=MOST_DECOMPOSED,
        )
        raise DataError("too-large", text)
    return source
