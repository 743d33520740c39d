"""Tell the labelled variables of a survey file that are ordered scales from those that are unordered categories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.scales import is_no_answer
from loadstone.tables.names import fold

LABELLED_SHARE = 0.8
"""A variable holds codes if so many of its different values have a label. A scale labelled at its ends has fewer."""
BATTERY = 3
"""So many variables with the same labels are the items of one rating scale."""
ANSWERED = 0.25
"""An item of a battery has a value in at least this share of the rows."""
LONGEST_SCALE = 11
"""The steps from 0 to 10."""

_DEGREE = re.compile(
    fold(
        r"agree|satisf|\b(very|quite|fairly|somewhat|slightly|extremely|not at all|never|rarely|seldom|sometimes|often"
        r"|always|daily|weekly|monthly|none|little|a lot|low|medium|moderate|high|poor|good|bad|excellent|more|less"
        r"|rich|better|worse|mild|severe|small|large)|katıl|memnun|\b(çok|hiç|az|bazen|nadiren|sık|her zaman|düşük"
        r"|yüksek|iyi|kötü)\b|slažem|zadovolj|\b(veoma|vrlo|nikad|rijetko|ponekad|često|uvijek|nizak|visok|dobr|loš)"
        r"|соглас|удовлетв|\b(очень|скорее|никогда|редко|иногда|часто|всегда|низк|высок|хорош|плох)|acuerdo|accord"
        r"|concordo|discordo|zufrieden|\b(stimme|trifft|muy|mucho|poco|nada|nunca|siempre|sehr|nie|immer|tres|jamais"
        r"|toujours|molto|mai|spesso|raramente|abbastanza|muito|sempre|sangat|setuju|bardzo|raczej|ottimo|buono|\w*sufficiente"
        r"|times|once|volt[ae]|veces|vezes|fois|kez|раза?)\b|^\W*\d|\d\s*(-|–|to|a|bis|до|do)\s*\d|\d\+"
    )
)
"""Matches a folded label that names a degree or an amount."""
_NO = vocabulary.words_in("no hayır ne нет")
OFTEN = 0.25
"""An unlabelled 0 in this share of the rows, below a labelled scale, marks those who were not asked."""
_CODE_IN_FRONT = re.compile(r" *[(\[]?(\d+) ?[-–=:.)\]] *(?=[^\W\d])")
_YEAR = re.compile(r"(19|20)\d\d")


def non_answers(vector: NDArray[Any], codes: Mapping[Any, str]) -> list[float]:
    """The codes that are labelled "Don't know", "Refused" or the like, and lie outside a variable's other values."""
    found = [code for code, label in codes.items() if not isinstance(code, str) and is_no_answer(str(label))]
    if not found or vector.dtype.kind != "f":
        return []
    answers = vector[~np.isnan(vector) & ~np.isin(vector, found)]
    return [code for code in found if not (len(answers) and answers.min() < code < answers.max())]


def _without_code(code: Any, label: Any) -> str:
    """A label less its own code in front, as in "2) South". In "2 times" and "2-3" the number is an amount."""
    found = _CODE_IN_FRONT.match(str(label))
    return str(label)[found.end() :] if found and int(found[1]) == code else str(label)


def _says_yes(label: Any) -> bool:
    return vocabulary.bare(str(label)) in vocabulary.YES


def _is_ordered(values: Collection[Any], codes: Mapping[Any, str], measure: str | None, sharing: int) -> bool:
    """Whether the codes of a variable stand in an order.

    Its level of measurement is weak evidence: SPSS calls any variable with few values nominal until it is told, and
    other programs call every number a scale.
    """
    labels = [_without_code(value, codes[value]) for value in values if value in codes]
    if all(map(_YEAR.fullmatch, labels)):  # of birth, or of a wave
        return False
    if len(values) <= 2 and any(_says_yes(_without_code(*own)) for own in codes.items()):
        return (set(values) <= {0, 1} and _says_yes(_without_code(1, codes.get(1)))) or measure in ("scale", "ordinal")
    if len(labels) == 3 and _says_yes(labels[0]) and vocabulary.bare(labels[1]) in _NO:  # and then "Maybe"
        return False
    if 2 * sum(_DEGREE.search(fold(label)) is not None for label in labels) >= max(len(labels), 3):
        return True
    if len(codes) <= 2:
        return sharing >= BATTERY and measure in ("scale", "ordinal")
    return measure == "ordinal" or (sharing >= BATTERY and max(values) - min(values) < LONGEST_SCALE)


def _has_unasked(answers: NDArray[Any], codes: Mapping[Any, str]) -> bool:
    """Whether many rows hold a 0 that is no step of the variable's scale."""
    steps = 0 not in codes and {1, 2, 3} <= codes.keys() and not str(codes[1]).isdigit()
    return steps and int((answers == 0).sum()) > OFTEN * len(answers)


def categories(
    variables: Mapping[str, NDArray[Any]], labels: Mapping[str, Mapping[Any, str]], measures: Mapping[str, str]
) -> list[str]:
    """The labelled variables that hold codes in no order.

    The slots of a question with several answers share their labels as a battery does, but most of them are empty.
    """
    answers = {name: variables[name] for name in labels if variables[name].dtype.kind == "f"}
    answers = {name: vector[~np.isnan(vector)] for name, vector in answers.items()}
    values = {name: np.unique(vector).tolist() for name, vector in answers.items()}
    scales = {name: tuple(sorted(map(str, codes.items()))) for name, codes in labels.items()}
    sharing = Counter(scales[name] for name in answers if len(answers[name]) > ANSWERED * len(variables[name]))
    return [
        name
        for name, codes in labels.items()
        if name not in values
        or _has_unasked(answers[name], codes)
        or (
            sum(value in codes for value in values[name]) >= LABELLED_SHARE * len(values[name]) > 0
            and not _is_ordered(values[name], codes, measures.get(name), sharing[scales[name]])
        )
    ]


def marked_nominal(variables: Mapping[str, NDArray[Any]], measures: Mapping[str, str]) -> list[str]:
    """The variables of a few codes that are marked nominal, in a file whose author marked another as ordinal.

    SPSS marks none as ordinal by itself. Several with the same codes are items that kept its default.
    """
    if "ordinal" not in measures.values():
        return []
    own = {name: vector for name, vector in variables.items() if measures.get(name) == "nominal"}
    codes = {
        name: frozenset(np.unique(vector[~np.isnan(vector)]).tolist())
        for name, vector in own.items()
        if vector.dtype.kind == "f"
    }
    codes = {
        name: found for name, found in codes.items() if 2 < len(found) <= LONGEST_SCALE and max(found) <= LONGEST_SCALE
    }
    sharing = Counter(map(max, codes.values()))
    return (
        [name for name, found in codes.items() if sharing[max(found)] < BATTERY]
        if 4 * len(codes) < len(variables)
        else []
    )
