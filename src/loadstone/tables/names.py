"""Match the names that a user typed to the columns or rows that exist."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import groupby

from loadstone.errors import DataError, UnknownNameError
from loadstone.locale import Words, joined, quoted, say

LONG_LIST, FEWEST_ABRIDGED, MOST_PATTERNS = 200, 4, 20
"""In a list of more letters than the first, a pattern or a range stands for at least so many names."""


def fold(name: str) -> str:
    """A name without its letter case, accents and spacing, so that "ÜRÜN  kodu" meets "urun kodu"."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name.replace("ı", "i"))
        name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(name.casefold().split())


def is_none(typed: Sequence[str]) -> bool:
    """Whether a list is just the word "none", which answers a question with no."""
    return [*map(fold, typed)] == ["none"]


def resolve(typed: Iterable[str], available: Sequence[str], option: Words, spans: bool = True) -> list[str]:
    """The available names that `typed` means, in the order typed and without repeats.

    An entry may list several names with commas. The longest run of pieces that is itself a name wins, so a name that
    holds a comma needs no escape. Letter case and accents are forgiven where that leaves one match.

    With `spans`, a piece that is no name may be a range, ``Q1:Q9``, or a pattern, ``Q1_*``.
    """

    def refuse(name: str) -> None:
        raise _unknown(name, available, option)

    return _matches(typed, available, spans, refuse)


def _matches(typed: Iterable[str], available: Sequence[str], spans: bool, unknown: Callable[[str], None]) -> list[str]:
    exact = set(available)
    folded: dict[str, str | None] = {}

    def match(name: str) -> str | None:
        if name in exact:
            return name
        if not folded:
            for known in available:
                folded[fold(known)] = None if fold(known) in folded else known
        return folded.get(fold(name))

    longest = 1 + max((name.count(",") for name in available), default=0)
    found: dict[str, None] = {}
    for entry in typed:
        pieces = entry.split(",")
        while pieces:
            for length in range(min(longest, len(pieces)), 0, -1):
                if (name := match(",".join(pieces[:length]))) is not None:
                    found[name] = None
                    break
            else:
                if piece := pieces[0].strip():
                    names = _spanned(piece, available, match) if spans else []
                    if not names:
                        unknown(piece)
                    found.update(dict.fromkeys(names))
            pieces = pieces[length:]
    return list(found)


def named(typed: Iterable[str], available: Sequence[str], spans: bool = True) -> set[str]:
    """The available names that `typed` means. What it lists besides them is for another step to judge."""
    entries = [entry for entry in typed if entry]
    return set(_matches(entries, available, spans, lambda _: None)) if entries else set()


def spelt_out(typed: Iterable[str], available: Sequence[str]) -> list[str]:
    """`typed` with one name to each entry. An entry that holds any other than the available names stays as it is."""
    found: list[str] = []
    for entry in typed:
        unknown: list[str] = []
        names = _matches([entry], available, True, unknown.append)
        found += [entry] if unknown else names
    return list(dict.fromkeys(found))


def _spanned(piece: str, available: Sequence[str], match: Callable[[str], str | None]) -> list[str]:
    """The names from one to another, or those that fit a pattern in which a star stands for any text."""
    for colon in re.finditer(":", piece):
        first, last = match(piece[: colon.start()].strip()), match(piece[colon.end() :].strip())
        if first is not None and last is not None:
            start, end = sorted((available.index(first), available.index(last)))
            return list(available[start : end + 1])
    if "*" not in piece:
        return []
    pattern = re.sub(r"[\[?]", r"[\g<0>]", fold(piece))
    return [name for name in available if fnmatchcase(fold(name), pattern)]


def _unknown(name: str, available: Sequence[str], option: Words) -> DataError:
    from difflib import get_close_matches

    if not available:
        text = say(
            '{option} names "{name}", but the table has no such names at all. Check its header.',
            option=option,
            name=name,
        )
        return UnknownNameError("unknown-name", text, choices=available)
    close = get_close_matches(name, available[:2000], n=1)
    parts = [say('{option} names "{name}", which is not among {names}.', option=option, name=name,
                 names=quoted(available, 20))]  # fmt: skip
    if close:
        parts.append(say('Did you mean "{name}"?', name=close[0]))
    return UnknownNameError("unknown-name", joined(parts), choices=available)


def abridged(chosen: Sequence[str], available: Sequence[str]) -> str:
    """A list to type that means the `chosen` names. A long one is shortened with patterns and ranges."""
    if len(whole := ",".join(chosen)) <= LONG_LIST:
        return whole
    left, entries = set(chosen), []
    folded = {name: fold(name) for name in available}
    words = Counter(word for name in chosen for word in dict.fromkeys(re.findall(r"[^\W\d_]{3,}", name)))
    for word, _ in words.most_common(MOST_PATTERNS):
        fitting = {name for name in available if fold(word) in folded[name]}
        if fitting <= set(chosen) and len(fitting & left) >= FEWEST_ABRIDGED:
            entries.append(f"*{word}*")
            left -= fitting
    for is_chosen, names in groupby(available, set(chosen).__contains__):
        run = [name for name in names if is_chosen and name in left]
        spanned = len(run) >= FEWEST_ABRIDGED and "," not in run[0] + run[-1]
        entries += [f"{run[0]}:{run[-1]}"] if spanned else run
    short = ",".join(entries)
    return short if named([short], available) == set(chosen) else whole
