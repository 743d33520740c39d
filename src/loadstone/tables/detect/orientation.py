"""Notice a table whose criteria are in its rows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from string import digits
from typing import Any

import numpy as np

from loadstone.errors import DataError
from loadstone.locale import Words, joined, say
from loadstone.numerics.arrays import Floats
from loadstone.tables.detect import places, vocabulary
from loadstone.tables.detect.cells import numbers_among, text_of, texts_of
from loadstone.tables.detect.columns import ColumnEvidence
from loadstone.tables.detect.factors import year_columns
from loadstone.tables.detect.misfits import WEIGHT_SLACK, adds_up, misfits, thresholds
from loadstone.tables.detect.outsiders import MOST_COLUMNS
from loadstone.tables.detect.row_scales import row_scales
from loadstone.tables.detect.styles import readings
from loadstone.tables.detect.vocabulary import names_criteria

LONGEST_HEADING = 3
"""A name of more words that has "indicator" among them is a question or a title."""
MOST_DIRECTED = 2
"""More columns of arrows or signs than this show trends."""
FEW_CRITERIA = 5
"""Among more rows than this, one at the end that is unlike the others says nothing about them."""
MOST_CRITERIA, FEWEST_ALTERNATIVES = 25, 4
_NUMBERED_CRITERION = re.compile(r"(?i)((?:[ck]r[iy]t[eé]r|критер)[^\W\d]*|[CKСК])[ _]?\d+")
_NUMBERED_ALTERNATIVE = re.compile(
    r"(?i)(alt|alternat[^\W\d]+|option|opci[oó]n|opcija|seçenek|supplier|vendor|candidate|tedarikçi|dobavljač"
    r"|proveedor|fornecedor|вариант|альтернатива|поставщик|方案)[ _.]*(\d+|[^\W\d])"
)
_CRITERIA = re.compile(r"(?i)(?:[ck]r[iy]t[eéè]r|критер)[^\W\d]*")
_DATED = re.compile(r"(19|20)\d\d|^[\d\W]+$")
_UNIT = re.compile(
    r"(?i)(?<![\d ]) ?%|\b(per|pro|por|par|na|на) (capita|cápita|km|1 ?0|100|habitant|einwohner|душу)|\bin 1 ?000"
    r"|\b(thousands?|millions?|mln|mio|тыс|млн|usd|eur|km²|tonnes)\b"
)
MOST_LISTED, FEWEST_UNITS = 200, 3
"""A list of indicators has fewer rows than the first, of which at least the second give a unit."""
_USUAL_CRITERIA = vocabulary.words_in(
    """price cost costs quality delivery service reliability performance safety comfort design durability flexibility
    fiyat maliyet kalite teslimat hizmet cijena cena kvalitet kvaliteta цена стоимость качество надежность harga biaya
    kualitas pelayanan precio costo calidad preço custo qualidade prix coût qualité preis kosten qualität koszt jakość
    价格 成本 质量"""
)
_FIRST_LETTER = re.compile(r"[AaА] ?\d+\b")
_VARIABLE = re.compile(r"[^\W\d]{1,3} ?\d+(?<![AaА]\d)")
_BRACKET = re.compile(r"[(\[]([^()\[\]]*[^\W\d_][^()\[\]]*|[%$€£₺₽])[)\]]$")
_WEIGHT_IN_NAME = re.compile(r"[^\W\d_].*?[ :=(\[](0[.,]\d+|\d\d? ?%)[)\]]?$")


def _lie_in_rows(columns: Sequence[Sequence[Any]]) -> bool:
    """Whether a wide table's rows each have a scale of their own, more than its columns do."""
    with np.errstate(all="ignore"):
        sizes = np.ma.log(np.abs(np.ma.masked_invalid(readings(columns)[0])))
        return bool(sizes.mean(axis=1).std() > sizes.mean(axis=0).std())


def _heads_criteria(name: str) -> bool:
    return names_criteria(name) and len(name.split()) <= LONGEST_HEADING and "alternat" not in name.lower()


def _weighs_rows(columns: ColumnEvidence, j: int, headed: bool) -> bool:
    """Whether a column is called weights, and its cells fit that or the rows are `headed` "Criteria"."""
    if len(columns.numbers) > MOST_COLUMNS or vocabulary.summary(columns.header.names[j]) != ("weights", True):
        return False
    numbers = numbers_among(columns.sample(j))
    plain = vocabulary.only_weighs(columns.header.names[j]) and (max(numbers, default=0) <= 1 or adds_up(numbers))
    if len(numbers) <= MOST_CRITERIA and (headed or plain):
        return True
    return len(numbers) > 2 and min(numbers) >= 0 and (sum(numbers) == 100 or (sum(numbers) < 2 and adds_up(numbers)))


def _holds_shares(cells: Sequence[Any]) -> bool:
    """Whether a short column adds up to 1, with or without a last row that says so."""
    numbers = numbers_among(cells) if len(cells) <= MOST_CRITERIA else []
    shares = numbers[:-1] if numbers and abs(numbers[-1] - 1) < 1e-6 else numbers
    return len(shares) > 2 and min(shares) > 0 and abs(sum(shares) - 1) < 1e-6


def _may_head_criteria(columns: ColumnEvidence, j: int) -> bool:
    """Whether a column is called "Indicator" or the like, in a wide table whose rows differ in scale."""
    if columns.label or not _heads_criteria(columns.header.names[j]):
        return False
    wide = len(columns.numbers) > len(columns.sample(j)) > 1 and columns.distinct([j])
    return wide and _lie_in_rows(list(map(columns.sample, columns.numbers[:MOST_COLUMNS])))


def _is_headed_criteria(columns: ColumnEvidence, j: int) -> bool:
    """Whether a short label is called just "Criteria", and nothing shows that word to mean the header beside it."""
    name, header = columns.header.names[j], [columns.header.names[k] for k in columns.numbers]
    if columns.label or not _CRITERIA.fullmatch(name):
        return False
    texts = list(dict.fromkeys(filter(None, texts_of(columns.sample(j)))))
    if not 1 < len(texts) <= MOST_CRITERIA or any(map(_is_marked, header)) or places.are_countries(texts):
        return False
    return not _is_series([re.sub(r"\b[A-Z]$", "1", text) for text in texts])


def _numbers_criteria(columns: ColumnEvidence, j: int) -> bool:
    """Whether a label reads "Criterion 1", "Criterion 2" and so on; or C1, C2 under a header of A1, A2."""
    texts, names = texts_of(columns.sample(j)[:MOST_CRITERIA]), columns.header.names
    if columns.label or len(texts) < 2 or not (found := _NUMBERED_CRITERION.fullmatch(texts[0])):
        return False
    spelt_out = len(found[1]) > 1 or all(re.fullmatch(r"[AА]\d+", names[k]) for k in columns.numbers)
    return spelt_out and all(map(_NUMBERED_CRITERION.fullmatch, texts)) and columns.distinct([j])


def _reads_like_criteria(columns: ColumnEvidence, j: int) -> bool:
    """Whether a label reads "Price", "Quality" and so on while no column does, or the header "Option 1", "Option 2"."""
    texts, header = texts_of(columns.sample(j)), [columns.header.names[k] for k in columns.numbers]
    if columns.label or not 1 < len(texts) <= MOST_CRITERIA or len(header) < 2 or not columns.distinct([j]):
        return False
    if sum(map(bool, map(_NUMBERED_ALTERNATIVE.fullmatch, header))) > max(1, len(header) / 2):
        return vocabulary.name_kind(columns.header.names[j]) is None and not texts[0][-1:].isdigit()
    usual = [text for text in texts if not _USUAL_CRITERIA.isdisjoint(vocabulary.words_of(text)[:1])]
    plain = sum(len(vocabulary.words_of(text)) == 1 for text in usual)
    headed = any(not _USUAL_CRITERIA.isdisjoint(vocabulary.words_of(name)) for name in header)
    return plain > 0 and len(usual) >= max(2, len(texts) / 4) and not headed and not year_columns(header)


def _is_series(names: Sequence[str]) -> bool:
    """Whether names differ only in the number that ends them, as "Phone 1" and "Phone 2" do, or start with A1, A2."""
    stems = {name.rstrip(digits) for name in names if name[-1:].isdigit()}
    return all(map(_FIRST_LETTER.match, names)) or (len(stems) == 1 and all(name[-1:].isdigit() for name in names))


def _is_marked(name: str) -> bool:
    """Whether a name has a criterion's number, its unit or one of the usual words in it."""
    bracket = _BRACKET.search(name)
    if bracket and (vocabulary.is_unit(bracket[1]) or _NUMBERED_CRITERION.fullmatch(bracket[1])):
        return True
    return bool(_NUMBERED_CRITERION.match(name)) or not _USUAL_CRITERIA.isdisjoint(vocabulary.words_of(name)[:1])


def _are_named_by_row(labels: Sequence[str], header: Sequence[str], apart: bool) -> bool:
    """Whether the labels read like criteria and the header does not. Less will do if the rows' scales lie `apart`."""
    marked = sum(map(_is_marked, labels))
    if not (marked or apart) or any(map(_is_marked, header)):
        return False
    if apart:
        return marked > 0 or (all(map(_FIRST_LETTER.match, header)) and not _is_series(labels))
    return marked == len(labels) and _is_series(header) and not _VARIABLE.fullmatch(header[0])


def _ordinary_rows(labels: Sequence[str], values: Floats) -> list[int]:
    """The rows that are neither summaries nor a method's weights, directions and thresholds."""
    named = [i for i, label in enumerate(labels) if (guess := vocabulary.summary(label)) and guess[0] != "weights"]
    odd = misfits(values, values, labels.__getitem__)
    settings = [i for i, kind in odd.items() if kind != "apart" or len(labels) > FEW_CRITERIA]
    settings += [i for i, label in enumerate(labels) if vocabulary.summary(label) and adds_up(values[i].tolist())]
    return sorted(set(range(len(labels))) - {*named, *settings, *thresholds(values, values, labels.__getitem__)})


def _are_written_by_row(columns: ColumnEvidence) -> bool:
    """Whether each row of a short table has a scale of its own, and digits or a name to go with it."""
    if columns.label or columns.header.bare or not 2 < len(columns.numbers) <= MOST_COLUMNS:
        return False
    header = [columns.header.names[j] for j in columns.numbers]
    if not 2 < (height := len(columns.sample(columns.numbers[0]))) <= MOST_CRITERIA or year_columns(header):
        return False
    worded = [texts_of(columns.sample(j)) for j in columns.leading if columns.is_mostly_text(j)]
    if not (worded or columns.numbers[0] in columns.header.unnamed):
        return False
    labels = [" ".join(filter(None, texts)) for texts in zip(*worded, strict=True)] or [""] * height
    if worded and 3 * len(set(labels)) < 2 * height:  # a panel
        return False
    values = readings(list(map(columns.sample, columns.numbers)))[0]
    if (scales := row_scales(values)).apart:
        if _is_series(labels[1:-1]) and len(labels) > 3 and not any(map(_is_marked, labels)):
            return False
        rows = _ordinary_rows(labels, values)
        labels, scales = [labels[i] for i in rows], row_scales(values[rows])
    return (scales.written or _are_named_by_row(labels, header, scales.apart)) and not places.are_countries(labels)


def _carry_weights(columns: ColumnEvidence, j: int) -> bool:
    """Whether each label ends in a fraction, and these add up to 1, as "Price (0.4)" and "Range: 0.6" do."""
    ends = [_WEIGHT_IN_NAME.search(text) for text in texts_of(columns.sample(j)[:MOST_CRITERIA])]
    weights = numbers_among([end[1] for end in ends if end])
    return not columns.label and 2 < len(weights) == len(ends) and abs(sum(weights) - 1) <= WEIGHT_SLACK


def _compares_places(columns: ColumnEvidence) -> bool:
    """Whether the header lists countries or regions, over rows that are no countries and no long series of periods."""
    header = [columns.header.names[j] for j in columns.numbers]
    if columns.label or not columns.leading or not (places.heads_countries(header) or places.heads_regions(header)):
        return False
    labels = [texts_of(columns.sample(j)[:MOST_CRITERIA]) for j in columns.leading]
    dated = [2 * sum(map(bool, map(_DATED.search, texts))) >= len(texts) for texts in labels]
    worded = any(2 * len(set(texts)) > len(texts) for texts, own in zip(labels, dated, strict=True) if not own)
    short = len(columns.sample(columns.leading[0])) < len(header)
    return (worded or short or not any(dated)) and not places.are_countries([text for own in labels for text in own])


def _carry_units(columns: ColumnEvidence, j: int) -> bool:
    """Whether many labels have a unit in them while no column has, and the rows differ in scale."""
    texts, header = texts_of(columns.sample(j)[:MOST_LISTED]), [columns.header.names[k] for k in columns.numbers]
    if columns.label or not FEWEST_ALTERNATIVES <= len(header) <= MOST_COLUMNS or len(texts) == MOST_LISTED:
        return False
    units = [found[0] for text in dict.fromkeys(texts) if (found := _UNIT.search(text))]
    if len(units) < max(FEWEST_UNITS, len(texts) / 10) or len(set(units)) < 2 or any(map(_UNIT.search, header)):
        return False
    return _lie_in_rows(list(map(columns.sample, columns.numbers)))


_SIGNS = (_numbers_criteria, _is_headed_criteria, _reads_like_criteria, _carry_units, _carry_weights)


def _signs_in_labels(columns: ColumnEvidence) -> Iterator[tuple[int | None, Words]]:
    """Each label that may name criteria, and what says so."""
    for j in (j for j in columns.leading if _may_head_criteria(columns, j)):
        name = columns.header.names[j]
        yield j, say('Column "{name}" seems to name criteria, and each row has a scale of its own.', name=name)
    for j in columns.leading:
        if any(sign(columns, j) for sign in _SIGNS):
            first = text_of(columns.sample(j)[0])
            yield j, say('The rows are called "{first}" and so on, so the criteria seem to be in rows.', first=first)
    if _compares_places(columns):
        yield columns.leading[0], say("The columns are countries or regions, so the criteria seem to be in rows.")
    if _are_written_by_row(columns):
        sign = say(
            "The scales, decimals or names of the rows are those of criteria, so the criteria seem to be in rows."
        )
        yield next(iter(columns.leading), None), sign


def _holds_directions(columns: ColumnEvidence, j: int) -> bool:
    texts = list(filter(None, map(text_of, columns.sample(j)[:50])))
    tested = len(texts) > MOST_CRITERIA and set(map(str.lower, texts)) <= {"positive", "negative"}  # patients' results
    return len(texts) > 1 and not tested and all(map(vocabulary.direction, texts))


def refuse_criteria_in_rows(columns: ColumnEvidence) -> None:
    """Ask for `transpose` if a column, or the way in which the rows are written, shows each row to be a criterion."""
    names = columns.header.names
    directed = [j for j in columns.leading + columns.later if _holds_directions(columns, j)]
    for j in directed if len(directed) <= MOST_DIRECTED else ():
        if not any(places.are_countries(texts_of(columns.sample(k)[:50])) for k in columns.leading):
            text = say(
                'Column "{name}" holds directions such as "{example}", so the criteria seem to be in rows. '
                "Read that layout with {--transpose}, or leave the column out with {--exclude}.",
                name=names[j],
                example=next(filter(None, texts_of(columns.sample(j)))),
            )
            raise DataError("criteria-in-rows", text, option="transpose")
    headed = any(_heads_criteria(names[k]) for k in columns.leading) and not columns.label
    shares = [j for j in columns.numbers[:MOST_COLUMNS] if headed and _holds_shares(columns.sample(j))]
    for j in (j for j in columns.numbers if _weighs_rows(columns, j, headed) or shares == [j]):
        text = say('Column "{name}" holds weights, so the criteria seem to be in rows.', name=names[j])
        advice = say("Read that layout with {--transpose}, or leave the column out with {--exclude}.")
        raise DataError("turned-table", joined([text, advice]), option="transpose")
    for label, sign in _signs_in_labels(columns):
        advice = say(
            'Read that layout with {--transpose}. If the columns are the criteria, say so with {--criteria} "*".'
        )
        if label is not None:
            advice = say(
                "Read that layout with {--transpose}. If the rows are the alternatives, say so with {--label} "
                '"{name}".',
                name=names[label],
            )
        raise DataError("turned-table", joined([sign, advice]), option="transpose")
