"""The library's messages name the command's flags. On the page they name its controls instead."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from loadstone.analysis.settings import flag
from loadstone.locale import Joined, Text, Words, render, say
from loadstone.web.controls import LABELS, ROLES, VALUES

_FLAG = re.compile(r'(?<![\w"-])(--[a-z]+(?:-[a-z]+)*)(?: (\d+|[a-z][a-z\d]*(?:-[a-z]+)*)\b)?')
_KEYS = {flag(key): key for key in LABELS}
_NAMES: Mapping[str, Words] = {
    **{name: LABELS[key] for name, key in _KEYS.items()},
    "--transpose": VALUES["transpose"]["yes"],
    "--component-names": say("Names"),
    "--drop-row": LABELS["without"],
    "--keep-row": say("Keep"),
}
_ROLES = {
    "--criteria": "criterion",
    "--all-benefit": "benefit",
    "--cost": "cost",
    "--label": "label",
    "--row-weights": "weight",
    "--exclude": "ignored",
}


def without_flags(words: Any, lang: str) -> str:
    """Render a message, with "--components 3" as “Components kept: 3” and "--scheme" as “Scheme”."""

    def name(match: re.Match[str]) -> str:
        found, after = match[1], match[2] or ""
        if found in _ROLES:
            return render(say("the role “{role}”", role=ROLES[_ROLES[found]]), lang) + match[0][len(found) :]
        if found not in _NAMES:
            return match[0]
        value = after if after.isdecimal() else VALUES.get(_KEYS.get(found, ""), {}).get(after) if after else None
        if value:
            return render(say("“{control}: {value}”", control=_NAMES[found], value=value), lang)
        return render(say("“{control}”", control=_NAMES[found]), lang) + match[0][len(found) :]

    return _FLAG.sub(name, render(words, lang)) if isinstance(words, Text | Joined) else render(words, lang)
