"""Text that is worded only when it is shown, in English, Turkish or Bosnian.

Every sentence for a user is made with `say` or `count`, whose templates must be literals so that they can be
extracted into the gettext catalogues beside this file. A plain `str` is the user's own text, and is never translated.

A template names an option by a field, ``{--cost}`` or with a value ``{--missing:drop}``, which each front end words in
its own way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from numbers import Number
from string import Formatter
from typing import Any, NamedTuple

LANGUAGES = ("en", "tr", "bs")
LONGEST_NAME, LONGEST_LIST = 80, 480
"""The most letters of one name, and of the names in one list, that a message shows."""


class Text:
    """An English template and its parameters.

    A parameter is a number (localised under its format spec), a user's string, another `Text`, or a list of these.
    """

    __slots__ = ("parameters", "plural", "template")

    def __init__(self, template: str, parameters: Mapping[str, Any], plural: str | None = None) -> None:
        self.template = template
        self.parameters = parameters
        self.plural = plural

    def __str__(self) -> str:
        return render(self)

    def __repr__(self) -> str:
        return f"Text({render(self)!r})"


class Joined(NamedTuple):
    """Pieces of text shown one after another."""

    parts: tuple[Words, ...]
    separator: str

    def __str__(self) -> str:
        return render(self)


class Flag(NamedTuple):
    """An option in a message, by its Python keyword, perhaps with a value. As text it is what the command takes."""

    key: str
    value: str = ""

    @classmethod
    def spelt(cls, flag: str, value: str = "") -> Flag:
        """The option that the command spells so."""
        return cls("n_components" if flag == "--components" else flag[2:].replace("-", "_"), value)

    def __str__(self) -> str:
        flag = "--components" if self.key == "n_components" else "--" + self.key.replace("_", "-")
        return f"{flag} {self.value}" if self.value else flag


Words = Text | Joined | Flag | str
Wording = Callable[[Flag], str]


def say(template: str, /, **parameters: Any) -> Text:
    """Mark a sentence for translation: ``say("{name} has weight {weight:.3f}.", name=name, weight=weight)``."""
    return Text(template, parameters)


def count(singular: str, plural: str, n: int, /, **parameters: Any) -> Text:
    """Mark a sentence whose form depends on `n`: ``count("{n} row", "{n:,} rows", m)``."""
    return Text(singular, {"n": n, **parameters}, plural)


def joined(parts: Iterable[Words], separator: str = " ") -> Joined:
    """Put sentences, or items, one after another."""
    return Joined(tuple(parts), separator)


def listed(items: Iterable[Words], most: int = 8, total: int | None = None) -> list[Words]:
    """Shorten a list to `most` items and a count of the others. `total` is the full length if `items` is a part."""
    shown = list(items)
    rest = (len(shown) if total is None else total) - len(shown[:most])
    return [*shown[:most], say("{n:,} more", n=rest)] if rest > 0 else shown


def shortened(name: str) -> str:
    """A long name without its middle. In a survey's export it starts with a code, and ends with the item itself."""
    head = LONGEST_NAME * 2 // 5
    return name if len(name) <= LONGEST_NAME else f"{name[:head]}…{name[head + 1 - LONGEST_NAME :]}"


def _fitting(names: Iterable[str]) -> list[str]:
    short = [shortened(str(name)) for name in names]
    return [name for name, end in zip(short, accumulate(map(len, short)), strict=True) if end <= LONGEST_LIST]


def unquoted(names: Sequence[str], most: int = 8) -> list[Words]:
    """`quoted`, without the quotation marks."""
    return listed(_fitting(names[:most]), most, len(names))


class Quoted(list[Words]):
    """A list from `quoted`. It keeps the `names` that it shows and their `total`, so that it can be cut further."""

    names: list[str]
    total: int


def quoted(names: Iterable[str], most: int = 8, total: int | None = None) -> list[Words]:
    """`listed`, with each of the user's names in quotation marks."""
    every = list(names)
    total, shown = len(every) if total is None else total, _fitting(every[:most])
    found = Quoted(listed((f'"{name}"' for name in shown), most, total))
    found.names, found.total = every[: len(shown)], total
    return found


def number(value: Any, spec: str = "", lang: str = "en") -> str:
    """Format a number by a Python format spec, with the marks of a language."""
    plain = format(value, spec)
    if plain.startswith(("-", "+")) and not plain.strip("-+0.%"):
        plain = plain[1:]
    if lang == "en":
        return plain
    from loadstone.locale.catalogues import localise

    return localise(plain, lang)


def render(words: Any, lang: str = "en", spec: str = "", minus: str = "-", wording: Wording = str) -> str:
    """Word a `Text`, or anything that can be one of its parameters.

    `minus` is the sign of a negative number, and `wording` names an option.
    """
    if isinstance(words, str):
        return words
    if isinstance(words, Text):
        pieces = []
        for literal, name, field_spec, _ in Formatter().parse(template_in(words, lang)):
            pieces.append(literal)
            own_spec = (field_spec or "").format_map(words.parameters)
            if name is not None and name.startswith("--"):
                pieces.append(wording(Flag.spelt(name, own_spec)))
            elif name is not None:
                pieces.append(render(words.parameters[name], lang, own_spec, minus, wording))
        return "".join(pieces)
    if isinstance(words, Flag):
        return wording(words)
    if isinstance(words, Joined):
        return words.separator.join(render(part, lang, "", minus, wording) for part in words.parts)
    if isinstance(words, list | tuple):
        items = [render(item, lang, spec, minus, wording) for item in words]
        if len(items) < 2:
            return "".join(items)
        between = "; " if lang != "en" and isinstance(words[0], float) else ", "  # apart from the decimal commas
        return render(say("{others} and {last}", others=between.join(items[:-1]), last=items[-1]), lang)
    return number(words, spec, lang).replace("-", minus) if isinstance(words, Number) else str(words)


def options_in(words: Words) -> list[str]:
    """The keywords of the options that a message names."""
    found: dict[str, str] = {}
    render(words, wording=lambda flag: found.setdefault(flag.key, ""))
    return list(found)


def for_python(words: Words) -> str:
    """A message in English, followed by the keywords that stand for its options in Python."""
    keywords = ", ".join("result.save()" if key == "save" else f"{key}=" for key in options_in(words))
    return f"{render(words)} (In Python: {keywords})" if keywords else render(words)


def template_in(text: Text, lang: str) -> str:
    """A text's template in a language, with its fields still open."""
    if lang == "en":
        return text.plural if text.plural and text.parameters["n"] != 1 else text.template
    from loadstone.locale.catalogues import translations

    if text.plural:
        return translations(lang).ngettext(text.template, text.plural, text.parameters["n"])
    return translations(lang).gettext(text.template)
