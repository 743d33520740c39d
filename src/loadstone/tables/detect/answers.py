"""Answers in words: those that start with their number, such as "3 - Fair", and those that `levels` puts in order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from loadstone.errors import Cell, DataError
from loadstone.locale import count, joined, quoted, say
from loadstone.tables.detect import vocabulary
from loadstone.tables.detect.cells import (
    TEXT,
    TypedNumber,
    declines,
    is_bracketed_step,
    numbered_answer,
    numbers_among,
    scan,
    text_of,
)
from loadstone.tables.detect.scales import SCALES, is_no_answer, order_of
from loadstone.tables.names import fold

MOST_STEPS = 11
"""A scale has at most so many answers."""
FEWEST_ITEMS, MANY_ITEMS = 3, 8
"""So many columns that share their answers are a questionnaire's items, and so many are that beside any others."""
MOST_SCALES = 5
FEWEST_GRADES = 4
"""So many answers that items share are ratings, in any language."""


def _words_in(cells: Sequence[Any]) -> Counter[str]:
    return Counter(text_of(cell) for cell in cells if scan(cell) is TEXT)


def _has_few_words(cells: Sequence[Any]) -> bool:
    """A quick look at the first cells, which spares a column of names the count of its answers."""
    return len(_words_in(cells[: 3 * MOST_STEPS])) <= MOST_STEPS


def _levels_in(entry: str) -> list[str]:
    """The folded levels of a list. Semicolons part them if it has any, so that an answer may hold a comma."""
    return [fold(piece) for piece in entry.split(";" if ";" in entry else ",") if piece.strip()]


def _as_list(levels: Sequence[str]) -> str:
    return (";" if any("," in level for level in levels) else ",").join(levels)


def levels_of(cells: Sequence[Any], typed: Sequence[str]) -> tuple[str, ...]:
    """The folded levels that cover most answers in a column, if any do.

    Each entry of `typed` is a level, or a list of them. Several lists are several scales.
    """
    if not typed:
        return ()
    answers = Counter(fold(text_of(cell)) for cell in cells)
    lists = list(map(_levels_in, typed))
    scales = [list(map(fold, typed)), *(scale for scale in lists if len(scale) > 1), [w for s in lists for w in s]]

    def covered(scale: Sequence[str]) -> int:
        return sum(answers[level] for level in set(scale))

    best = max(scales, key=covered)
    others = sum(times for text, times in _words_in(cells).items() if fold(text) not in best)
    numbers = sum(isinstance(scan(cell), TypedNumber) for cell in cells if fold(text_of(cell)) not in best)
    if others > 1 and sum(level in answers for level in set(best)) == 1:
        return ()  # another question, which shares one answer
    if others and not all(declines(text) or fold(text) in best for text in numbered_answers(cells)):
        return ()  # the same words under other numbers
    return tuple(best) if covered(best) > others + numbers else ()


def _has_no_words(answer: str) -> bool:
    """Whether a numbered answer is only its number, as "4)" is."""
    return answer[:-1].isdigit()


def numbered_answers(cells: Sequence[Any]) -> set[str]:
    """The distinct answers of a column in which each has its own number, such as "3 - Fair"."""
    if not _has_few_words(cells):
        return set()
    words = _words_in(cells)
    numbers = {numbered_answer(text) for text in words} - {None} if len(words) <= MOST_STEPS else set()
    found = {text for text in words if numbered_answer(text) is not None}
    if all(map(_has_no_words, found)):
        return set()  # marks of footnotes
    return found if len(numbers) == len(found) and 2 * sum(words[text] for text in found) > words.total() else set()


def only_steps(cells: Sequence[Any]) -> bool:
    """Whether all the numbers of a column are written as "(4)" is."""
    return all(is_bracketed_step(cell) for cell in cells if isinstance(scan(cell), TypedNumber))


def misnumbered(cells: Sequence[Any]) -> list[str]:
    """A column's answers in the order of their words, if their numbers go neither up nor down in it.

    A survey tool numbers the choices as they were added, so a step that came later may have any number.
    """
    answers = {re.sub(r"^\W*\d+\W*|\W*\d+\W*$", "", text): text for text in numbered_answers(cells)}
    order = [answers[words] for words in order_of(list(answers))]
    steps = [numbered_answer(text) or 0 for text in order]
    return [] if sorted(steps) in (steps, steps[::-1]) else order


def refuse_misnumbered(columns: Mapping[int, Sequence[Any]], names: Sequence[str], levels: Sequence[str]) -> None:
    """Ask for levels where the numbers of some answers contradict their words, and the given `levels` do not apply."""
    if found := {
        j: own for j, cells in columns.items() if (own := misnumbered(cells)) and not levels_of(cells, levels)
    }:
        order = _as_list(max(found.values(), key=len))
        text = say(
            "In {names}, the numbers of the answers do not follow their words. To number them afresh from 1, give "
            'them lowest first: {--levels} "{order}". To keep their numbers, give {--levels:none}.',
            names=quoted([names[j] for j in found], 3),
            order=order,
        )
        raise DataError("misnumbered-answers", text, "levels", [order, "none"])


def declined(cells: Sequence[Any]) -> set[str] | None:
    """A column's numbered answers such as "Don't know (8)", or None if one lies amid the scale, as its neutral step."""
    numbers = {text: number for text in _words_in(cells) if (number := numbered_answer(text)) is not None}
    found = set(filter(declines, numbers))
    steps = [number for text, number in numbers.items() if text not in found] + numbers_among(cells)
    return None if steps and any(min(steps) < numbers[text] < max(steps) for text in found) else found


def rated(columns: Mapping[int, Sequence[Any]]) -> set[int]:
    """The columns of numbered answers that are ratings. "1 - North" and "2 - South" in one column alone are not."""
    answers = {j: found for j, cells in columns.items() if (found := numbered_answers(cells))}
    shared = Counter(text for found in answers.values() for text in found)
    graded = vocabulary.RATINGS.union(*SCALES)

    def is_rating(j: int) -> bool:
        bare_numbers = any(isinstance(scan(cell), TypedNumber) for cell in columns[j])
        bare_numbers = bare_numbers or any(map(_has_no_words, answers[j]))
        worded = any(re.sub(r"^\d+ ", "", vocabulary.bare(text)) in graded for text in answers[j])
        return bare_numbers or worded or any(shared[text] > 1 for text in answers[j])

    return set(filter(is_rating, answers))


def items_in_words(columns: Mapping[int, Sequence[Any]]) -> tuple[list[int], list[str]]:
    """The largest set of columns that share a few answers, and those answers. Ratings come before yes and no."""
    answers = {j: _words_in(cells) for j, cells in columns.items() if _has_few_words(cells)}
    answers = {j: words for j, words in answers.items() if 1 < len(words) <= min(MOST_STEPS, words.total() - 1)}

    def merit(found: list[int]) -> tuple[bool, int, list[int]]:
        shared = {text for j in found for text in answers[j]}
        graded = len(shared) >= FEWEST_GRADES or len(order_of(list(shared))) > 2
        return graded and len(found) >= FEWEST_ITEMS, len(found), [-j for j in found]

    items: list[int] = []
    for scale in {frozenset(words) for words in answers.values()}:
        alike = [j for j, others in answers.items() if 3 * len(others.keys() & scale) > 2 * len(others)]
        items = max(items, alike, key=merit)
    return items, list(dict.fromkeys(text for j in items for text in answers[j]))


def further_scales(columns: Mapping[int, Sequence[Any]], taken: Sequence[int]) -> list[list[str]]:
    """The other ratings that several columns share, apart from the `taken` ones."""
    scales = []
    for _ in range(MOST_SCALES):
        columns = {j: cells for j, cells in columns.items() if j not in taken}
        taken, answers = items_in_words(columns)
        graded = len(taken) >= FEWEST_ITEMS and len(answers) >= FEWEST_GRADES
        if graded or (len(taken) > 1 and len(order_of(answers)) > 1):
            scales.append(answers)
    return scales


def is_questionnaire(items: Sequence[int], answers: Sequence[str], criteria: int) -> bool:
    """Whether columns that share their answers are too many, beside so many `criteria`, to set aside unasked."""
    graded = len(items) >= MANY_ITEMS and len(answers) >= FEWEST_GRADES
    return graded or len(items) >= max(FEWEST_ITEMS, criteria / 2) or (len(items) > 1 and len(order_of(answers)) > 2)


def ask_for_levels(
    names: Sequence[str], answers: Sequence[str], cells: Sequence[Cell], others: bool, further: Sequence[Sequence[str]]
) -> DataError:
    """The question on columns of answers in words. `others` says that there are columns of numbers too.

    `further` are the scales of other columns.
    """
    order = _as_list(order_of(answers))
    parts = [
        count(
            "Column {names} holds answers in words: {answers}.",
            "Columns {names} hold answers in words: {answers}.",
            len(names),
            names=quoted(names, 4),
            answers=quoted(answers, MOST_STEPS),
        ),
        say('To number them from 1, give them lowest first: {--levels} "{order}".', order=order)
        if order
        else say("To number them from 1, list them in {--levels}, lowest first and with commas between."),
    ]
    if not order and any("," in answer for answer in answers):
        parts[-1] = say("To number them from 1, list them in {--levels}, lowest first and with semicolons between.")
    if gaps := ",".join(dict.fromkeys(filter(is_no_answer, chain(answers, *further)))):
        parts.append(say('Make gaps of the others with {--missing-values} "{answers}".', answers=gaps))
    if scales := [say('{--levels} "{order}"', order=_as_list(own)) for own in map(order_of, further) if own]:
        parts.append(say("To analyse the columns on other scales too, add {scales}.", scales=scales))
    for own in (quoted(own, MOST_STEPS) for own in further if not order_of(own)):
        parts.append(say("Other columns hold {answers}, which need a {--levels} of their own.", answers=own))
    if others:
        parts.append(say("To analyse only the columns of numbers, give {--levels:none}."))
    choices = [order] if order else []
    return DataError("answers-in-words", joined(parts), "levels", [*choices, "none"] if others else choices, cells)
