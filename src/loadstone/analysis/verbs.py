"""What every public function shares: its keywords in `help`, and ``save_recipe``."""

from __future__ import annotations

import functools
import inspect
import os
import textwrap
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from loadstone.analysis.fitting.opening import open_sample
from loadstone.errors import OptionError
from loadstone.locale import say
from loadstone.recipe.options import FITTING, options_of
from loadstone.recipe.recipe import Recipe
from loadstone.recipe.structure import giving_way

P = ParamSpec("P")
R = TypeVar("R")

FILES = {
    "recipe": "A recipe, or its file. Other options overrule it.",
    "save_recipe": "Write every choice, and how the table was read, to this TOML file.",
}
"""The keywords that every verb takes beside its options."""
_GROUPING = frozenset(FITTING) - {"report"}
"""With ``by``, these give a `Grouped` in place of their own result. A report shows one beside the pooled study."""


def verb(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a function as the Python form of a command. ``{options}`` in its docstring becomes their list."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def run(*args: P.args, **options: P.kwargs) -> R:
            path = options.pop("save_recipe", None)
            if path is not None and not isinstance(path, str | os.PathLike):
                raise OptionError("bad-option", say("{--save-recipe} takes the name of a file."), "save_recipe")
            earlier, structure = options.get("recipe"), options.get("structure")
            if structure is not None and isinstance(earlier, Recipe | str | os.PathLike):
                earlier = earlier if isinstance(earlier, Recipe) else Recipe.load(earlier)
                options["recipe"] = giving_way(earlier, structure, args[0] if args else options.get("data"))
            grouped = None
            if name in _GROUPING and (options.get("by") is not None or options.get("recipe") is not None):
                grouped = _for_each_group(function, name, inspect.signature(function).bind(*args, **options))
            result: Any = grouped or function(*args, **options)
            if path is not None:
                result.recipe.save(path)
            return cast(R, result)

        describe_options(run, name)
        return run

    return decorate


def _for_each_group(function: Callable[..., Any], name: str, call: inspect.BoundArguments) -> Any:
    """A verb's result for each group, or None if the call has no groups."""
    named = dict(call.arguments)
    data, options = named.pop("data"), named.pop("options")
    recipe = Recipe.for_verb(name, options | named)
    if not recipe.by:
        return None
    from loadstone.analysis.grouped.result import Grouped

    return Grouped.of(*open_sample(data, recipe), function, name)


def describe_options(function: Any, name: str) -> None:
    """Put a command's options into a function's signature and docstring."""
    signature = inspect.signature(function)
    own = [parameter for parameter in signature.parameters.values() if parameter.kind is not parameter.VAR_KEYWORD]
    options = [o for o in options_of(name) if name not in o.unlisted and o.key not in signature.parameters]
    entries = [(o.key, None if o.kind.unset == () else o.kind.unset, o.help) for o in options]
    entries += [(key, None, text) for key, text in FILES.items()]
    keywords = [inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default) for key, default, _ in entries]
    function.__signature__ = signature.replace(parameters=[*own, *keywords])
    head, marker, tail = (function.__doc__ or "").partition("{options}")
    if marker:
        lines = "\n".join(f"{key}\n    {text}" for key, _, text in entries)
        function.__doc__ = head + textwrap.indent(lines, head.rpartition("\n")[2]).lstrip() + tail
