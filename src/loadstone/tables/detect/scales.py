"""The order of answers in words, lowest first. It is only ever proposed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from loadstone.tables.detect.vocabulary import bare, words_in
from loadstone.tables.names import fold

SHORTEST_ROOT = 4
"""Answers are degrees of one thing if they share so many letters, or two Chinese ones."""

SCALES = [
    [fold(level).replace("_", " ") for level in scale.split()]
    for scale in (
        """strongly_disagree disagree somewhat_disagree slightly_disagree neutral neither_agree_nor_disagree undecided
        slightly_agree somewhat_agree agree strongly_agree""",
        "very_dissatisfied dissatisfied somewhat_dissatisfied neutral somewhat_satisfied satisfied very_satisfied",
        "never rarely seldom occasionally sometimes often usually very_often always",
        "very_poor very_bad poor bad fair average good very_good excellent",
        "very_low low medium moderate high very_high",
        """hiç_katılmıyorum kesinlikle_katılmıyorum katılmıyorum kararsızım katılıyorum kesinlikle_katılıyorum
        tamamen_katılıyorum""",
        "çok_düşük düşük orta yüksek çok_yüksek",
        "çok_kötü kötü orta iyi çok_iyi",
        "nizak srednji visok",
        "низкий средний высокий",
        """totalmente_en_desacuerdo muy_en_desacuerdo en_desacuerdo neutral indiferente ni_de_acuerdo_ni_en_desacuerdo
        de_acuerdo muy_de_acuerdo totalmente_de_acuerdo""",
        "nunca casi_nunca raramente a_veces às_vezes frecuentemente frequentemente casi_siempre siempre sempre",
        """discordo_totalmente discordo discordo_parcialmente neutro indiferente concordo_parcialmente concordo
        concordo_totalmente""",
        "sangat_tidak_setuju tidak_setuju kurang_setuju netral ragu-ragu cukup_setuju setuju sangat_setuju",
        "uopće_se_ne_slažem uopšte_se_ne_slažem ne_slažem_se neutralan slažem_se potpuno_se_slažem",
        "полностью_не_согласен не_согласен скорее_не_согласен скорее_согласен согласен полностью_согласен",
        "никогда редко иногда часто всегда",
        "hiçbir_zaman nadiren bazen ara_sıra sık_sık her_zaman",
        "nie gar_nicht selten eher_selten manchmal gelegentlich eher_häufig häufig oft sehr_häufig immer",
        "非常不同意 不同意 一般 同意 非常同意",
        "much_lower lower equal same higher much_higher",
        "much_worse worse same about_the_same better much_better",
        "zdecydowanie_nie raczej_nie trudno_powiedzieć raczej_tak zdecydowanie_tak",
        "mai raramente qualche_volta a_volte talvolta spesso molto_spesso sempre",
        "jamais rarement parfois souvent toujours",
        "no yes",
        "no sí",
        "não sim",
        "non oui",
        "nein ja",
        "nie tak",
        "tidak ya",
        "hayır evet",
        "ne da",
        "нет да",
    )
]
_LETTERED = re.compile(r"[a-k]\)")
_NEUTRAL = re.compile(
    fold(
        r"neutr|netral|neither|\bnor\b|undecided|no change|indiferent|\b(nem|weder|niti|teils|ni)\b|\bne \w+ ne\b"
        r"|kararsız|trudno powiedzie|ragu|нейтрал|一般|中立|보통"
    )
)
_NO_ANSWER = re.compile(
    fold(
        r"(i )?(miss?ing|dk|(do not|don ?t|does not|doesn t) know"
        r"|(no|not) (answer(ed)?|estimate|response|applicable|stated|asked)"
        r"|refus(ed|al)|n a|inconsistent|bilmiyor\w*|(cevap|yanıt|fikrim) yok|ne znam?|bez odgovora|затрудн\w+"
        r"|не знаю|нет ответа|отказ от ответа|пропущено|no (sabe|se|contesta|aplica)|ns nc|nsp|ne sait pas|weiss nicht"
        r"|keine angabe|nao (sabe|sei|se aplica)|prefer not|prefiro nao|prefiero no|no responde|ne souhaite pas"
        r"|non (so|sa|(l[oa] )?conosco|risponde)|no l[oa] conozco|nie wiem|tidak tahu|weet niet)\b"
    )
)
_STRENGTHS = {
    word: strength
    for strength, words in {
        4.0: """extremely completely totally fully strongly strong totalmente completamente plenamente voll völlig
            vollständig vollkommen extremadamente äußerst kesinlikle tamamen potpuno zdecydowanie
            полностью совершенно абсолютно 完全""",
        3.0: "very highly much muy muito très sehr çok veoma vrlo bardzo sangat очень 非常 很",
        1.5: "moderately fairly quite mostly bastante moderadamente mäßig ziemlich cukup oldukça uglavnom 比较",
        1.0: "somewhat rather partly partially algo parcialmente plutôt eher kısmen donekle raczej agak скорее 有点",
        0.5: "slightly biraz etwas",
    }.items()
    for word in words_in(words)
}
PLAIN = 2.0
"""The strength of an answer without such a word."""
_DENIALS = {
    word: strength
    for strength, words in {
        -5.0: "at_all nada gar überhaupt hiç uopće uopšte совсем du_tout",
        -0.25: "poco pouco peu kaum wenig kurang not_very not_so 不太",
    }.items()
    for word in words_in(words)
}
_DENIAL = re.compile(fold(r"\b(not|no|nao|nicht|tidak|nie|ne|pas|less|değil\w*|не)\b"))
_NEGATIVE_FORM = re.compile(fold(r"\b(dis|des|un|ne|nie|не|in(?=sat))\w|m[ıiuü]yor|不"))
_NEGATING = ("in", "im", "ir", "il")
_ANTONYMS = {"difficult": "easy", "hard": "easy", "bad": "good", "negative": "positive", "dificil": "facil"}


def is_no_answer(text: str) -> bool:
    """Whether a text reads "Don't know", "Not applicable" or the like."""
    sides = (text, text.partition("/")[2])
    return any(_NO_ANSWER.match(bare(side)) for side in sides) or text.endswith("(N/A)")


def _has(text: str, word: str) -> bool:
    return word in text if word >= "\u2e80" else f" {word} " in f" {text} "


def _opposed(texts: Sequence[str]) -> set[str]:
    """The bare answers that say the opposite of others. "Very disruptive" does not, beside "Not disruptive"."""
    words = {word for text in texts for word in text.split()}
    found = {text for text in texts if _NEGATIVE_FORM.search(text)}
    if len(found) == len(texts) and any(_degree(text, opposed=False) < 0 for text in texts):
        found = set()
    negated = {word for word in words if word[:2] in _NEGATING and word[2:] in words}
    negated |= {word for word in words if _ANTONYMS.get(word) in words}
    return found | {text for text in texts if not negated.isdisjoint(text.split())}


def _degree(text: str, opposed: bool) -> float:
    """Where a bare answer stands, from the words that strengthen, weaken or deny it."""
    if denials := [strength for word, strength in _DENIALS.items() if _has(text, word)]:
        return denials[0]
    strength = max((own for word, own in _STRENGTHS.items() if _has(text, word)), default=PLAIN)
    return -strength if _DENIAL.search(text) or opposed else strength


def _other_words(text: str) -> int:
    """How many words of a bare answer give no degree."""
    for word in (*_DENIALS, *_STRENGTHS):
        text = f" {text} ".replace(f" {word} ", " ")
    return sum(word != "more" and not _DENIAL.fullmatch(word) for word in text.split())


def _share_root(texts: Sequence[str]) -> bool:
    """Whether some answers say one thing. One with a word more may have a degree that is not known here."""
    if len(set(map(_other_words, texts))) > 1:
        return False
    shortest = min(texts, key=len)
    size = 2 if shortest >= "\u2e80" else SHORTEST_ROOT
    roots = (shortest[at : at + size] for at in range(len(shortest) - size + 1))
    return any(" " not in root and all(root in text for text in texts) for root in roots)


def order_of(answers: Sequence[str]) -> list[str]:
    """The answers in their order, without those that are none; or nothing, if they are no known scale."""
    spelt = {fold(answer): answer for answer in answers if not is_no_answer(answer)}
    if len(spelt) > 1 and all(text.count("/") == 1 for text in spelt):  # in two languages
        for side in ({text.split("/")[k].strip(): answer for text, answer in spelt.items()} for k in (1, 0)):
            if len(order := order_of(list(side))) == len(spelt):
                return [side[text] for text in order]
    if len(spelt) > 2 and all(map(_LETTERED.match, spelt)) and len({text[0] for text in spelt}) == len(spelt):
        return [spelt[text] for text in sorted(spelt)]
    if scale := next((scale for scale in SCALES if spelt.keys() <= set(scale)), None):
        return [spelt[level] for level in scale if level in spelt]
    graded = {answer: text for answer in spelt.values() if not _NEUTRAL.search(text := bare(answer))}
    opposed = _opposed(list(graded.values()))
    degrees = dict.fromkeys(spelt.values(), 0.0) | {own: _degree(text, text in opposed) for own, text in graded.items()}
    texts = [" ".join(_ANTONYMS.get(word, word) for word in text.split()) for text in graded.values()]
    if len(graded) < 2 or len(set(degrees.values())) < len(degrees) or not _share_root(texts):
        return []
    return sorted(degrees, key=degrees.__getitem__) if len(degrees) > 2 else []
