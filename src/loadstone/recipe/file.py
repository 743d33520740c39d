"""A recipe's file: versioned TOML, with a section for each group of options. It holds data only."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from loadstone.errors import DataError, OptionError
from loadstone.locale import Words, joined, say
from loadstone.recipe import kinds
from loadstone.recipe.options import GROUPS, OPTIONS

VERSION = 1
LARGEST_FILE = 20_000_000
_WIDTH = 88
"""A line of this length fits a report's page, from which it is copied."""
_HEAD = "# A Loadstone recipe, for --recipe. A choice that is absent is automatic.\n"
_STORED = {kinds.VECTOR: str, kinds.STRUCTURE: tuple}
"""The one form in which a file holds these kinds. So it holds no rows of data, and names no other file."""


def recipe_text(chosen: Mapping[str, Any]) -> str:
    """The file for the options that are set."""
    sections: dict[str, list[str]] = {}
    for key, option in OPTIONS.items():
        if key not in chosen or not option.saved:
            continue
        if not isinstance(chosen[key], _STORED.get(option.kind, object)):
            text = say(
                "A recipe's file cannot hold {option} as it was given. Make a vector a column of the table and give "
                "its name, and save a structure through the recipe of a result.",
                option=option.flag,
            )
            raise OptionError("cannot-save-recipe", text, key)
        sections.setdefault(option.group, []).append(_entry(key, option.kind.plain(chosen[key])))
    body = "".join(f"\n[{group}]\n" + "".join(f"{entry}\n" for entry in entries) for group, entries in sections.items())
    return f"{_HEAD}version = {VERSION}\n{body}"


def _entry(key: str, value: Any) -> str:
    """An option on one line, or else on several, with one for each row of the structure."""
    if len(line := f"{key} = {_inline(value)}") <= _WIDTH or not isinstance(value, list | dict):
        return line
    if isinstance(value, dict):
        return "\n".join(f"{key}.{_pair(name, own)}" for name, own in value.items())
    lines: list[str] = []
    for item in value:
        if lines and isinstance(item, str) and len(longer := f"{lines[-1]} {_inline(item)},") <= _WIDTH:
            lines[-1] = longer
        else:
            lines += _folded(_inline(item)) if isinstance(item, str) else [f"  {_inline(item)},"]
    return "\n".join([f"{key} = [", *lines, "]"])


def _folded(string: str) -> list[str]:
    """A string of an array. A long one goes on after a backslash, which joins the next line without its indent."""
    if len(string) + len("  ,") <= _WIDTH:
        return [f"  {string},"]
    lines = ['  """']
    for word in re.findall(r"[^ ]* *", string[1:-1]):
        if lines[-1].endswith(" ") and word and len(lines[-1] + word + '""",') > _WIDTH and lines[-1].strip(' "'):
            lines[-1:] = [lines[-1] + "\\", "  "]
        lines[-1] += word
    return [*lines[:-1], lines[-1] + '""",']


def _pair(key: str, value: Any) -> str:
    import tomli_w

    return tomli_w.dumps({key: 0}).removesuffix("0\n") + _inline(value)


def _inline(value: Any) -> str:
    """tomli-w spells each key and scalar. Its own layout would give a structure several lines for each row."""
    import tomli_w

    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair(key, own) for key, own in value.items())} }}"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def read_recipe(path: Path) -> dict[str, Any]:
    """The options in a file."""
    try:
        with path.open("rb") as file:
            return parse_recipe(file.read(LARGEST_FILE + 1), path.name)
    except OSError as error:
        about = {"name": os.fspath(path), "reason": error.strerror or ""}
        raise DataError("unreadable", say('The recipe "{name}" could not be read: {reason}.', **about)) from error


def parse_recipe(content: bytes, name: str) -> dict[str, Any]:
    """The options in a file's bytes, each checked."""

    def fault(text: Words, code: str = "bad-recipe") -> OptionError:
        return OptionError(code, joined([say('In the recipe "{name}":', name=name), text]))

    if len(content) > LARGEST_FILE:
        raise fault(say("The file is larger than {most} MB, the limit for a recipe.", most=LARGEST_FILE // 10**6))
    try:
        contents = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise fault(say("The text is not TOML in UTF-8 ({reason}).", reason=str(error))) from error
    version = contents.pop("version", None)
    if type(version) is not int or version < 1:
        raise fault(say("The first line must be version = {version}.", version=VERSION))
    if version > VERSION:
        text = say(
            "It has version {version}, from a newer Loadstone. This one reads up to version {known}: upgrade it.",
            version=version,
            known=VERSION,
        )
        raise fault(text, "newer-recipe")
    known, options = [key for key, option in OPTIONS.items() if option.saved], dict[str, Any]()
    for section, entries in contents.items():
        for key, value in entries.items() if section in GROUPS and isinstance(entries, dict) else [(section, entries)]:
            if key not in known:
                hint = [
                    say('Did you mean "{name}"?', name=word) for word in get_close_matches(key, [*known, *GROUPS], 1)
                ]
                raise fault(joined([say('There is no option "{name}" here.', name=key), *hint]), "unknown-option")
            if key in options:
                raise fault(say('"{name}" is set twice.', name=key))
            option = OPTIONS[key]
            try:
                options[key] = option.kind.check(value, option.flag)
            except (OptionError, DataError) as error:
                raise fault(error.text, error.code) from error
            if options[key] is not None and not isinstance(options[key], _STORED.get(option.kind, object)):
                raise fault(say('"{name}" must be written as {--save-recipe} writes it.', name=key))
    return options
