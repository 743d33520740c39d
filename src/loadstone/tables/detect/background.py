"""What a questionnaire records beside its items: facts about the respondents and the survey, and scale scores."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from loadstone.findings import Finding, warning
from loadstone.locale import count, quoted
from loadstone.numerics.arrays import Floats
from loadstone.tables.detect.cells import numbers_among, text_of
from loadstone.tables.detect.missing_codes import NINE, TOP_OF_SCALE
from loadstone.tables.detect.styles import readings
from loadstone.tables.detect.vocabulary import is_survey_export, words_apart, words_in

FEWEST_ITEMS, FEWEST_RESPONDENTS = 10, 20
"""A questionnaire has so many items on one scale, which are at least two columns in three, and so many rows."""
FEWEST_ON_FORM = 4
"""A survey tool's export is known as one, so it needs only so many items, in half of its columns."""
MOST_COLUMNS = 1000
JUDGED_ANSWERS, ON_SCALE = 100, 2 / 3
"""Among so many first answers to an item, more than this share lie on its scale."""
FEW_FRACTIONS = 0.1
"""A column with a larger share of fractions holds the means of a scale."""
SHORTEST_SCALE, FEW_BEYOND = 3, 0.15
"""So many items make a scale. A column with a larger share of cells above every scale may hold codes."""
ON_ONE_SCALE, FEWEST_SCALES = 0.75, 3
"""More than this share of a battery's items end on one step, or the next. Single questions end on so many."""
LONGEST_FACT = 3
"""A name of more words that has "age" among them is a question."""
FEWEST_STRANGERS = 2
"""So many columns off the scale that do not describe the respondents deserve a question."""

PERSONAL = words_in(
    """age sex gender yaş cinsiyet spol pol dob возраст пол edad sexo género idade âge sexe alter geschlecht usia umur
    kelamin wiek płeć età sesso leeftijd 年龄 性别"""
)
_STANDING = words_in(
    """education educ income eğitim gelir obrazovanje prihod образование доход educación ingresos bildung pendidikan
    收入 学历 教育程度"""
)
"""These may also name items, as in a survey of satisfaction."""
_CIRCUMSTANCES = words_in(
    """district province residence occupation profession marital nationality ethnicity faculty meslek medeni zanimanje
    профессия ocupación profesión pekerjaan"""
)
LONGEST_QUESTION = 10
_CODES = (-99, -9, 97, 98, 99, 998, 999)
_AGE = re.compile(
    r"(?i)how old are you|(your|respondent's|tu|su|sua|votre) (age|edad|idade|âge)\b|^(age|edad|idade|âge|alter|yaş)\b"
    r"|yaşınız|ваш возраст|сколько вам лет|wie alt sind|cuántos años tiene|koliko imate godina"
)
_SEX = re.compile(
    r"(?i)(what is|indicate|select) your (gender|sex)\b|^(gender|sex|sexo|sexe|género|geschlecht|пол|spol)\W*$"
    r"|cinsiyetiniz|ваш пол|(do you|^i) (\w+ )?(consent|agree to (participate|take part))"
)
FEW_CHOICES, MOST_FACTS = 4, 15
_UNSPACED = re.compile("年龄|性别|收入|学历|教育程度")
_ITEM_NUMBER = re.compile(r"\d+[a-zA-Z\]]?$")
_SECTION = re.compile(r"([^_]+)_.*\D$|(Q\d+\.)\d+$")
_QUESTION_CODE = re.compile(r"Q\d|\w+\[[A-Z]{1,2}\d+\]$")
_TIME_OF_ANSWER = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T,]+\d\d?:\d\d:\d\d")


class Background(NamedTuple):
    """The columns that seem to be no items. Age, sex and education alone may be meant, and so are not `doubted`.

    `ticks` say yes or no among ratings. They deserve a word only where a question is asked anyway.
    """

    columns: Sequence[int] = ()
    ticks: Sequence[int] = ()
    doubted: bool = False


def _is_stamped(keys: Iterable[Sequence[Any]]) -> bool:
    """Whether a label gives the second at which each form was sent."""
    stamps = ([_TIME_OF_ANSWER.match(text_of(cell)) for cell in cells[:3]] for cells in keys)
    return any(all(found) and not all(stamp[0].endswith(":00") for stamp in found if stamp) for found in stamps)


def _are_names(cells: Sequence[Any]) -> bool:
    """Whether a label gives each row a name in words, as the alternatives of a decision have and respondents lack."""
    texts = set(map(text_of, cells))
    return len(texts) == len(cells) and not any(letter.isdigit() for text in texts for letter in text)


def _without_nines(values: Floats) -> Floats:
    """Answers less any 8, 9 or 99 that stand apart above their scale, where they say nothing about it."""
    uncoded = np.where(np.isin(values, _CODES), np.nan, values)
    values = np.where(np.fmax.reduce(uncoded) <= TOP_OF_SCALE, uncoded, values)
    apart = (values >= NINE - 1) & (np.fmax.reduce(values) == NINE) & ~(values == NINE - 2).any(axis=0)
    return np.where(apart & (np.fmin.reduce(values) < NINE - 2), np.nan, values)


def _off_scale(words: Sequence[set[str]], values: Floats, exported: bool) -> Background:
    """The columns that are unlike the rest, if the rest are answers on one scale.

    A few cells off the scale are no evidence, since they may be codes for a missing answer.
    """
    known = np.isfinite(values)
    answers = np.where((values % 1 == 0) & (np.abs(values) <= TOP_OF_SCALE), values, np.nan)
    scaled = np.isfinite(answers).sum(axis=0) > ON_SCALE * known.sum(axis=0)
    scaled &= (values % 1 > 0).sum(axis=0) <= FEW_FRACTIONS * known.sum(axis=0)
    fewest, share = (FEWEST_ON_FORM, 1 / 2) if exported else (FEWEST_ITEMS, 2 / 3)
    if scaled.sum() < max(fewest, share * len(words)):
        return Background()
    tops, steps = np.fmax.reduce(answers), np.fmax.reduce(answers) - np.fmin.reduce(answers)
    graded = scaled & (steps > 1)
    top, sharing = Counter(tops[graded].tolist()).most_common(1)[0] if graded.any() else (0, 0)
    if top <= 2 or sharing < max(fewest, graded.sum() / 3) or 2 * graded.sum() < (scaled & (steps > 0)).sum():
        return Background()
    short = [own if len(own) <= LONGEST_FACT else set() for own in words]
    personal = {
        k
        for k, own in enumerate(words)
        if own & PERSONAL and (short[k] or (len(own) <= 2 * LONGEST_FACT and abs(tops[k] - top) > 1))
    }
    highest = max(own for own, times in Counter(tops[graded].tolist()).items() if times >= SHORTEST_SCALE)
    scaled &= (tops <= highest + 1) | ((values > highest).sum(axis=0) <= FEW_BEYOND * known.sum(axis=0))
    strangers = {k for k in range(len(words)) if known[:, k].any() and not scaled[k]} - personal
    standing = {k for k, own in enumerate(short) if own & _STANDING and tops[k] != top and (personal or strangers)}
    found = personal | strangers | standing
    ticks = np.flatnonzero(scaled & ~graded & (2 * np.abs(tops) <= top)).tolist()
    if (steps[ticks] > 0).sum() >= FEWEST_ITEMS:  # a scale of its own, answered with true or false
        ticks = [k for k in ticks if not steps[k]]
    ticks += [k for k, own in enumerate(words) if found and own & _CIRCUMSTANCES and len(own) <= LONGEST_QUESTION]
    asked = {k for k in personal if not short[k]}
    doubted = len((strangers | asked) - standing) >= FEWEST_STRANGERS or (exported and bool(found))
    return Background(sorted(found), ticks, doubted)


def _outside_batteries(names: Sequence[str], words: Sequence[set[str]], values: Floats) -> list[int]:
    """Single questions beside batteries of items, if they have scales of their own, as lists of categories have.

    A battery's names differ only at the end, as Q5_1 and Q5_2 do, and its answers have one highest step.
    """
    coded = np.flatnonzero((np.fmax.reduce(values % 1) == 0) & (np.fmin.reduce(values) >= 0)).tolist()
    tops = np.fmax.reduce(np.where(values <= 2 * TOP_OF_SCALE, values, np.nan))
    families = defaultdict(list)
    for k in (k for k in coded if tops[k] > 0):
        families[_ITEM_NUMBER.sub("#", names[k])].append(k)
    items, single, few = [], [], []
    for family in families.values():
        if len(family) < SHORTEST_SCALE:
            few += family
        elif np.mean(np.abs(tops[family] - np.median(tops[family])) <= 1) > ON_ONE_SCALE:
            items += family
        else:
            single += family
    single += [k for k in few if tops[k] not in tops[items]]
    own = {tops[k] for k in single if not words[k] & (PERSONAL | _STANDING)} - {1}
    rated = sum(tops[items] > 2) >= max(FEWEST_ITEMS, len(single) / 2)
    return single if rated and len(own) >= FEWEST_SCALES and max(own) - min(own) > FEWEST_SCALES else []


def _beside_batteries(names: Sequence[str], words: Sequence[set[str]], values: Floats, doubted: bool) -> list[int]:
    """The single columns of a table that is mostly batteries, if some are `doubted` or give an age or a sex.

    The others may then be facts of the same kind, though they are coded like the items.
    """
    families = Counter(_ITEM_NUMBER.sub("#", name) for name in names)
    single = [k for k, name in enumerate(names) if families[_ITEM_NUMBER.sub("#", name)] < 2]
    tops = np.fmax.reduce(values).tolist()
    # Very many on one scale are items with names of their own.
    top = max((top for top, times in Counter(tops[k] for k in single).items() if times >= MOST_FACTS), default=0)
    single = [k for k in single if not 2 < tops[k] <= top]
    unknown = [k for k in single if not words[k] & (PERSONAL | _STANDING)]
    personal = doubted or any(words[k] & PERSONAL for k in single)
    return single if personal and unknown and len(names) - len(single) >= max(FEWEST_ITEMS, 2 * len(single)) else []


def _with_siblings(names: Sequence[str], odd: Collection[int]) -> list[int]:
    """Some columns, and the few others whose names start as theirs do, as in "home_cars", or Q1.2 in a block."""
    starts = [found[1] or found[2] if (found := _SECTION.match(name)) else name for name in names]
    times, listed = Counter(starts), Counter(starts[k] for k in odd)
    return [k for k, start in enumerate(starts) if k in odd or listed[start] >= ON_ONE_SCALE * times[start]]


def _among_no_items(names: Sequence[str], ticks: Sequence[int], odd: set[int]) -> list[int]:
    """The `ticks` with their siblings. A lone one in a battery is an item that few agreed with."""
    stems = [_ITEM_NUMBER.sub("", name) for name in names]
    times, doubted = Counter(stems), Counter(stems[k] for k in {*ticks, *odd})
    kept = [k for k in ticks if stems[k] == "Q" or SHORTEST_SCALE * doubted[stems[k]] >= times[stems[k]]]
    return _with_siblings(names, {*odd, *kept}) if kept else []


def background(
    names: Mapping[int, str], keys: Collection[int], header: Sequence[str], head: Callable[[int, int], Sequence[Any]]
) -> Background:
    """The columns among `names` that would be analysed with a questionnaire's items, and seem to be none.

    `keys` are the columns that label the rows, and `head` gives at least so many of a column's first cells.
    """
    columns, texts = list(names), list(names.values())
    if not FEWEST_ON_FORM < len(texts) <= MOST_COLUMNS:
        return Background()
    exported = is_survey_export(header) or _is_stamped(head(j, 3) for j in keys)
    if not exported and len(texts) <= FEWEST_ITEMS:
        return Background()
    stems = Counter(_ITEM_NUMBER.sub("", name) for name in texts)  # a scale's items may have been named, as in PSS_1
    uncoded = [k for k, name in enumerate(texts) if not _QUESTION_CODE.match(name)]
    uncoded = [k for k in uncoded if stems[_ITEM_NUMBER.sub("", texts[k])] < SHORTEST_SCALE]
    starts = Counter(texts[k].partition(" ")[0] for k in uncoded)  # or after their stimuli, as in "Sound 0344_2"
    uncoded = [k for k in uncoded if starts[texts[k].partition(" ")[0]] < FEWEST_ITEMS]
    fields = uncoded if is_survey_export(header) and len(texts) - len(uncoded) >= FEWEST_ITEMS else []
    words = [own.union(_UNSPACED.findall(name)) for own, name in zip(words_apart(texts), texts, strict=True)]
    found = Background()
    with np.errstate(all="ignore"):
        values = readings([head(j, JUDGED_ANSWERS)[:JUDGED_ANSWERS] for j in names])[0]
        if len(values) >= FEWEST_RESPONDENTS:
            values = _without_nines(values)
            found = _off_scale(words, values, exported)
            single = _beside_batteries(texts, words, values, found.doubted) if found.columns else []
            if single := single + _outside_batteries(texts, words, values):
                found = found._replace(columns=[*found.columns, *single], doubted=True)
    if not exported and any(_are_names(head(j, FEWEST_RESPONDENTS)[:FEWEST_RESPONDENTS]) for j in keys):
        found = found._replace(doubted=False)
    odd = [columns[k] for k in _with_siblings(texts, {*fields, *found.columns})]
    ticks = _among_no_items(texts, found.ticks, {*fields, *found.columns})
    return Background(odd, [columns[k] for k in ticks], found.doubted or bool(fields))


def about_respondents(
    titles: Mapping[int, str], columns: Sequence[int], head: Callable[[int, int], Sequence[Any]]
) -> list[int]:
    """The columns that ask for age, sex or consent under a coded name, among many that lie on one other scale."""
    asking = [j for j in columns if _AGE.search(title := titles.get(j, "")) or _SEX.search(title)] if titles else []
    if not asking or not FEWEST_ITEMS < len(columns) <= MOST_COLUMNS:
        return []
    answers = {j: own for j in columns if (own := set(numbers_among(head(j, JUDGED_ANSWERS))))}
    tops = Counter(max(own) for own in answers.values() if len(own) > 2)
    usual, times = tops.most_common(1)[0] if tops else (0, 0)
    ages = [j for j, own in answers.items() if j in asking and min(own) > TOP_OF_SCALE and max(own) != usual]
    few = [
        j for j, own in answers.items() if j in asking and len(own) <= FEW_CHOICES < usual and _SEX.search(titles[j])
    ]
    return ages + few if times >= FEWEST_ITEMS else []


def beside_items(names: Sequence[str]) -> Finding:
    """The warning on columns that are analysed with a questionnaire's items."""
    text = count(
        "Most columns look like a questionnaire's items, but {names} does not, and it is analysed with them. If it "
        'describes the respondents or the survey, leave it out with {--exclude} "{all}".',
        "Most columns look like a questionnaire's items, but {names} do not, and they are analysed with them. If they "
        'describe the respondents or the survey, leave them out with {--exclude} "{all}".',
        len(names),
        names=quoted(names),
        all=",".join(names),
    )
    return warning("beside-items", text)
