"""The recipe of a result: what was chosen, and what the reader and the automatic choices came to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from loadstone.analysis.fitting.sample import Sample
from loadstone.recipe.columns import leaves_of
from loadstone.recipe.options import OPTIONS
from loadstone.recipe.recipe import Recipe
from loadstone.tables.names import named, spelt_out
from loadstone.tables.source import undummied

_METHODS = ("retain", "variance", "scheme", "method", "normalize")


def pinned(recipe: Recipe, sample: Sample, verb: str, in_force: Mapping[str, Any]) -> Recipe:
    """A recipe that leaves nothing to be guessed, also in next year's file."""
    source, criteria = sample.source, sample.criteria
    found = {key: value for key, value in source.reading.settled.items() if key in OPTIONS and key not in recipe.chosen}
    if recipe.correct:  # with the text that each replaced
        found["correct"] = source.reading.settled.get("correct", recipe.correct)
    found |= {key: in_force[key] for key in _METHODS if in_force.get(key) is not None}
    if verb in ("weights", "rank") and not (recipe.weighting.spectral or recipe.retain):
        found.pop("retain", None)
    found |= {key: spelt_out(recipe.chosen[key], criteria) for key in ("cost", "log") if key in recipe.chosen}
    if recipe.pillar:
        found["pillar"] = {name: spelt_out(members, criteria) for name, members in recipe.pillar}
    if recipe.exclude:
        found["exclude"] = spelt_out(recipe.exclude, source.reading.unused)
    if not recipe.matrix:
        numbered = recipe.drop_row and not recipe.label and source.label_names == ("row",)  # which is no column
        own_columns = undummied(criteria, source.variables)
        described = tuple(leaf.name for leaf in leaves_of(recipe.columns)) == own_columns
        found |= {key: source.reading.settled.get(key) for key in ("categorical", "supplementary")}
        found |= {
            "criteria": None if described else own_columns,
            "label": None if numbered else source.label_names[: -1 if recipe.period else None],
        }
        if not any(recipe.chosen.get(key) for key in ("cost", "log", "weights", "pillar", "names_from")):
            found["exclude"] = None
    undirected = not (recipe.cost or recipe.all_benefit or any(column.direction for column in recipe.columns))
    if undirected and source.directions.keys() >= set(criteria):
        costs = [name for name in criteria if source.directions[name] < 0]
        found |= {"cost": costs} if costs else {"all_benefit": True}
    elif recipe.columns and source.directions and not (recipe.cost or recipe.all_benefit):
        found["structure"] = [
            column._replace(direction=column.direction or source.directions.get(column.name))
            for column in recipe.columns
        ]
    if source.weights and found.get("scheme") == "given":
        given = dict(recipe.weights)
        if not named([*given, *(column.name for column in recipe.columns if column.weight is not None)], criteria):
            found["weights"] = {name: source.weights[name] for name in criteria if name in source.weights} | given
    own = {key: value for key, value in found.items() if verb in OPTIONS[key].verbs}
    return recipe.replace(**own).protecting(source.reading.paths)
