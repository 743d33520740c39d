"""The shell command and the Python lines that repeat a run."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from loadstone.locale import Flag
from loadstone.recipe.options import OPTIONS

_SPECIAL_ON_POSIX = re.compile(r"""`|\$[\w({\[@*#?$!-]|![^ =]|\\[\\$"\n]""")
"""What a POSIX shell acts on even between double quotes."""
_VERBS = {"weights": "weigh"}
RECIPE = "study.toml"
LONGEST_COMMAND = 200
"""Past so many characters of options, a recipe is shown in their place."""
LONGEST_IN_PDF = 80
"""A PDF's lines are copied as they wrap, so there a command must fit on one."""


def _given(options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in options.items():
        unset = value is None or value is False or (isinstance(value, tuple | list) and not value)
        if key not in OPTIONS and not unset and (key, value) != ("lang", "en"):
            yield key, value
        elif key in OPTIONS and not unset and OPTIONS[key].saved:
            yield key, OPTIONS[key].kind.check(value, OPTIONS[key].flag)


def needs_recipe(options: Mapping[str, Any], longest: int = LONGEST_COMMAND) -> bool:
    """Whether the options are too many for a line."""
    return not isinstance(options.get("structure"), str | None) or len(command_line("", "", options)) > longest


def _quoted(word: str) -> str:
    """Double quotes serve every shell. The rare word that they do not is quoted for this system's own."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if sys.platform != "win32" and _SPECIAL_ON_POSIX.search(word):
        return shlex.quote(word)
    escaped = re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + (found[2] and '\\"'), word)
    return f'"{escaped}"'


def command_line(verb: str, file_name: str, options: Mapping[str, Any]) -> str:
    """The command. `options` are those of a recipe, to which ``recipe``, ``output`` and ``lang`` may be added.

    Examples
    --------
    >>> command_line("rank", "offers.csv", {"cost": ("Price", "Lead time"), "n_components": 2})
    'loadstone rank offers.csv --cost Price --cost "Lead time" --components 2'
    """
    words = ["loadstone", verb, _quoted(f"./{file_name}" if re.match("-.|~", file_name) else file_name)]
    for key, value in _given(options):
        name = "-o" if key == "output" else str(Flag(key))
        typed = OPTIONS[key].kind.typed(value) if key in OPTIONS else [str(value)]
        words += [word for item in typed for word in (name, _quoted(item))] or [name]
    return " ".join(words)


def python_lines(verb: str, file_name: str | None, options: Mapping[str, Any]) -> str:
    """The same in Python. A table in memory is called ``data``, and a vector is called by its keyword.

    Examples
    --------
    >>> print(python_lines("weights", "offers.csv", {"exclude": ("Age",)}))
    import loadstone
    result = loadstone.weigh('offers.csv', exclude=['Age'])
    """
    arguments = ["data" if file_name is None else repr(file_name)]
    for key, value in _given(options):
        if key == "output":
            arguments.insert(1, repr(value))
        elif key in ("response", "row_weights") and not isinstance(value, str):
            arguments.append(f"{key}={key}")
        else:
            arguments.append(f"{key}={OPTIONS[key].kind.plain(value) if key in OPTIONS else value!r}")
    return f"import loadstone\nresult = loadstone.{_VERBS.get(verb, verb)}({', '.join(arguments)})"
