"""The names within labels, without the codes, years and footnote marks that publishers write around them."""

from __future__ import annotations

import re
from collections.abc import Sequence

NEARLY_ALL = 0.8
"""A way of writing is the column's own if this share of its different labels follow it."""
PROBED = 4
_CODE = r"[A-Z\d_][A-Z\d_.]*"
_JOINED = (
    re.compile(rf"({_CODE})(?: ?[-–:|] ?|[.)]? |_)([^\W\d_].*[^\W\d_A-Z].*)"),
    re.compile(rf"({_CODE})(?: ?[:|] ?| [-–] |(?<=\d)[-.)]? ?)([^\W\d_]{{3}}.*)"),
    re.compile(rf"(.*[^\W\d_]{{3}}.*?)(?: ?[-–|/] ?|, |_| (?=\d{{4}}$))({_CODE})"),
    re.compile(r"(.{3,}?)(?: ?/ ?| [-–|] )(.{3,})"),
)
"""As in "AFG: Afghanistan", the same in capitals, "Afghanistan, 2020", and a name in two languages."""
_FOOTNOTE = re.compile(
    r"(?m)(?<=[^\W\d_]{3})(?: ?[¹²³⁴⁵⁶⁷⁸⁹⁰ᵃ-ᶻ,⁾]+| ?\d\d?[/)](?: ?\d\d?[/)])*| [a-z][/)]?(?:, ?[a-z])*"
    r"|(?<![A-Z])\d\d?(?:, ?\d\d?)*)$"
)


def without_footnote(label: str) -> str:
    """A label less the marks of footnotes at its end, as in "World¹", "World 1/" and "World a,b"."""
    return _FOOTNOTE.sub("", label)


def plain_names(labels: Sequence[str]) -> list[dict[str, str]]:
    """Some different labels with their plain names. If they join two things, there is a mapping for each of those.

    It is empty for labels that are plain as they stand.
    """
    for form in (form for form in _JOINED if any(map(form.fullmatch, labels[:PROBED]))):
        parts = {label: found for label in labels if (found := form.fullmatch(label))}
        if len(parts) >= NEARLY_ALL * len(labels):
            sides = ({label: without_footnote(found[k]) for label, found in parts.items()} for k in (1, 2))
            return [side for side in sides if len(set(side.values())) > PROBED]
    marks = len(_FOOTNOTE.findall("\n".join(labels)))
    return [{label: without_footnote(label) for label in labels}] if 0 < marks < len(labels) / 2 else []
