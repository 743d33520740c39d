"""Areas that lie within other areas of the same list, by their names or their codes."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from loadstone.tables.detect.places import FEWEST_REGIONS
from loadstone.tables.detect.vocabulary import bare

FEWEST_QUARTERS, FEWEST_PROVINCES = 3, 40
LONGEST_CODE, IN_ORDER = 14, 0.9
"""Codes of areas have at most so many digits, and this share of them follow in the order of their digits."""
_QUARTER = re.compile(
    r"(?i)(?:(?:north|south|east|west|mid|norte?|nord|sul|sud|sur|o?este?|ovest|centro|isole|mezzogiorno)[- ]?)+"
)
_UPPER_LEVEL = re.compile(r"(?i)\b(r[eé]gi[oó]n[e]?|regi[aã]o|bölgesi|федеральный\s+округ|federal\s+district)\b")
_WITHOUT = re.compile(r"(?i)[ ,(]+(без|кроме|excl\w*\.?|without|ohne|hors|sin|bez)\b")
_MAIN_PART = re.compile(r"(?m)^(?:(\w+),? \(?(?:[Mm]ainland|m[eé]tropolita|Fed)|Federated States of (\w+))")
_CODED_TWICE = (("DE", "DE_TOT"), ("FR", "FX"))
"""Eurostat gives Germany and France a second time, within other borders."""
_BRITISH_CODE, _BRITISH_UPPER = re.compile(r"[EWSNK]\d{8}"), re.compile(r"K|[EWSN]92|E1[1-3]")
"""The codes of the Office for National Statistics, and how those of nations, regions and their like start."""
_NUTS_CODE = re.compile(r"[A-Z]{2}[A-Z\d]{0,3}")


def upper_levels(labels: Sequence[str], summed: bool) -> list[str]:
    """The distinct labels that name or code larger areas than the rest do.

    A word such as "region" tells only in a table that is known to be `summed` at some level.
    """
    if len(labels) <= FEWEST_REGIONS:
        return []
    found: list[str] = []
    if all(map(_BRITISH_CODE.fullmatch, labels[:FEWEST_REGIONS])):
        found = [label for label in labels if _BRITISH_UPPER.match(label)]
    elif 2 * sum(map(bool, map(_NUTS_CODE.fullmatch, labels[:20]))) > len(labels[:20]):
        # TR10 follows TR1 in any numbering, but no numbering starts with the bare letters.
        parents = {label[:-1] for label in labels} & set(labels)
        nested = any(label[:-1] in parents and len(label) == 3 and label[2].isdigit() for label in parents)
        return [label for label in labels if label in parents] if nested else []
    elif summed or "едеральн" in "".join(labels):
        found = [label for label in labels if _UPPER_LEVEL.search(label)]
        found += _given_twice(labels) + (_over_provinces(labels) if summed and len(labels) >= FEWEST_PROVINCES else [])
        quarters = list(filter(_QUARTER.fullmatch, labels))  # "Nordeste" and "Midwest" among states
        found += quarters if FEWEST_QUARTERS <= len(quarters) < len(labels) / 4 else []
    return found if 2 * len(found) < len(labels) and (len(found) > 1 or not summed) else []


def _over_provinces(labels: Sequence[str]) -> list[str]:
    """The regions of ISO 3166-2 in a list that is mostly their provinces. A name of both kinds is the province's."""
    import pycountry

    names = {bare(label) for label in labels}
    lower = [area for area in pycountry.subdivisions if area.parent_code and bare(area.name) in names]
    for country, times in Counter(area.country_code for area in lower).most_common(1):
        if 2 * times > len(labels):
            own = [area for area in lower if area.country_code == country]
            upper = {bare(area.parent.name) for area in own} - {bare(area.name) for area in own}
            return [label for label in labels if bare(label) in upper]
    return []


def _given_twice(labels: Sequence[str]) -> list[str]:
    """The areas that follow again without one of their parts, which has a row of its own."""
    lessened = {label[: found.start()] for label in labels if (found := _WITHOUT.search(label))}
    return [label for label in labels if label in lessened]


def beside_their_part(labels: Sequence[str]) -> list[str]:
    """The areas whose name returns with a word such as "mainland", for a part that has a row of its own."""
    wholes = {found[1] or found[2] for found in _MAIN_PART.finditer("\n".join(labels))}
    return [label for label in labels if label in wholes]


def coded_twice(labels: Sequence[str]) -> list[str]:
    """The codes under which a country appears a second time."""
    return [again for first, again in _CODED_TWICE if again in labels and first in labels]


def parent_codes(codes: Sequence[str]) -> list[str]:
    """The codes that end in zeros and head those that share their start, as 0200 does 0201 and 0202.

    A mere numbering also has such codes, but no gap before them.
    """
    if len(codes) <= FEWEST_REGIONS or not all(map(str.isdecimal, codes)) or max(map(len, codes)) > LONGEST_CODE:
        return []
    numbers = list(dict.fromkeys(map(int, codes)))
    steps = zip([-math.inf, *numbers], numbers, numbers[1:], strict=False)
    parents = {own for before, own, after in steps if 0 < after - own < min(_round_part(own), own - before)}
    parents = {own for own in parents if not own % 100}
    if not FEWEST_QUARTERS <= len(parents) <= len(numbers) / 2 or numbers[0] not in parents:
        return []
    usual = Counter(map(_round_part, parents)).most_common(1)[0][0]  # a county may end in 100 where states end in 000
    parents = {own for own in parents if _round_part(own) >= usual}
    return [code for code in dict.fromkeys(codes) if int(code) in parents]


def has_nested_codes(head: Sequence[str]) -> bool:
    """Whether the first codes of a column show areas within areas."""
    prefixed = any(code != after and after.startswith(code) for code, after in pairwise(head[:FEWEST_REGIONS]))
    return bool((head[0].endswith("0") and parent_codes(head)) or (prefixed and prefix_codes(head)))


def prefix_codes(codes: Sequence[str]) -> list[str]:
    """The codes that are the start of the next one, as 031 is of 03101. A mere numbering has none."""
    own = [code for code in dict.fromkeys(codes) if code.isdecimal()]
    parents = [
        code for code, after in pairwise(own) if after.startswith(code) and len(code) < len(after) <= LONGEST_CODE
    ]
    nested = FEWEST_QUARTERS <= len(parents) <= len(own) / 2 and np.mean([a < b for a, b in pairwise(own)]) > IN_ORDER
    return parents if nested and not _is_numbering(own) else []


def _is_numbering(codes: Sequence[str]) -> bool:
    """Whether numbers leave few gaps, as those do that were sorted as text: 1, 10, 11, 2."""
    return max(map(int, codes)) < 2 * len(codes)


def _round_part(code: int) -> float:
    """The largest power of ten that divides a code."""
    return 10.0 ** (len(str(code)) - len(str(code).rstrip("0"))) if code else math.inf
