"""The words that give a row, a column or a cell its meaning, in English, Turkish, Bosnian and Russian."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from loadstone.tables.detect.spelling import without_footnote
from loadstone.tables.names import fold

Statistic = Literal["sum", "mean", "least", "greatest", "deviation", "weights", "other"]
NameKind = Literal["id", "key", "entity", "year", "date part"]


def words_in(text: str) -> frozenset[str]:
    """Entries are parted by spaces; an underscore stands for a space inside one."""
    return frozenset(word.replace("_", " ") for word in fold(text).split())


def bare(text: str) -> str:
    """A folded text without its punctuation and without anything in brackets."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"\(.*?\)|\[.*?\]", " ", text))))


MISSING = words_in(
    """. .. ... .... … : - -- ? * ** x / na n/a n.a. n.a n/d n.d. nd nan -nan <na> nat null none nil missing \\n #n/a
    #null! no_data not_available unknown yok veri_yok bilinmiyor #yok n/p n.p. nema nema_podataka nepoznato #n/d н/д
    н.д. нд нет_данных #н/д х"""
)
TRUTH = dict.fromkeys(words_in("true doğru tačno istina истина"), 1.0) | dict.fromkeys(
    words_in("false yanlış netačno laž ложь"), 0.0
)
CURRENCY_SIGNS = "$€£₺₽¥₹₴₸"
CURRENCY_CODES = "TL|TRY|KM|BAM|USD|EUR|GBP|RUB|RSD|CHF"
_SAME_UNITS = """₺ tl try lira; km bam; $ usd us$ dolar dollar dollars долл; € eur euro avro eura евро; £ gbp;
    ₽ rub руб р рубль рубля рублей; rsd din; % pct percent yüzde posto; day days; hour hours h hr hrs; week weeks;
    month months; year years yr yrs; point points pt pts; dan dana dani; sat sata sati; mjesec mjeseca mjeseci;
    godina godine god; bod boda bodova bodovi; день дня дней дни дн; час часа часов часы ч; год года лет годы;
    месяц месяца месяцев месяцы мес; балл балла баллов баллы"""
_UNIT_OF = {word: group.split()[0] for group in fold(_SAME_UNITS).split(";") for word in group.split()}
CURRENCIES = frozenset(CURRENCY_SIGNS) | {"km", "rsd", "chf"}
_UNITS = frozenset(_UNIT_OF) | words_in(
    """kg g mg t ton tons tonnes m cm mm m2 m3 km2 ha l ml s sec ms kw kwh mw w gb mb ghz mah °c ‰ pcs unit units score
    ratio share count index thousand million billion mln mil bn k gün saat ay yıl dk adet puan kişi oran bin milyon kom
    komada ocjena udio hiljada кг г т м см мм км л с шт ед чел доля тыс млн млрд"""
)
_UNIT_HEADS = words_in(
    """unit units measure uom birim birimi birimler ölçü ölçüm jedinica jedinice jed jm mjera ед единица единицы
    einheit unité unidad unidade unità satuan jednostka 单位 単位"""
)

_COSTS = words_in(
    """min minimum minimise minimize minimisation minimization cost costs nonbeneficial non_beneficial non_benefit
    negative lower lower_is_better less_is_better smaller_is_better maliyet enk enaz en_az en_küçük minimizasyon negatif
    trošak troškovi troškovni rashod rashodni minimizacija negativan мин минимум минимизация затраты издержки затратный
    дестимулятор мін minimasi biaya costo coste custo coût kosten koszt destymulanta minimizar
    negativo 成本型 负向"""
)
_BENEFITS = words_in(
    """max maximum maximise maximize maximisation maximization benefit benefits beneficial profit positive higher
    higher_is_better more_is_better larger_is_better maks mak maksimum fayda yarar kazanç enb ençok en_çok en_büyük
    maksimizasyon pozitif korist koristi korisni benefitni prihod prihodni dobit maksimizacija pozitivan макс максимум
    максимизация выгода польза эффект стимулятор maksimasi keuntungan beneficio bénéfice nutzen zysk stymulanta
    maximizar positif positivo 效益型 正向"""
)
_DIRECTION_SIGNS = {"+": 1, "↑": 1, "▲": 1, "-": -1, "−": -1, "–": -1, "—": -1, "↓": -1, "▼": -1}
_DIRECTION_FILLER = words_in("criterion criteria type kriter kriteri yönlü kriterij kriterijum критерий")
_DIRECTION_HEADS = words_in(
    """direction directions type objective goal impact sense polarity yön yönü tür türü tip tipi amaç smjer cilj vrsta
    направление тип цель"""
)

_STATISTICS: dict[Statistic, frozenset[str]] = {
    "sum": words_in(
        """total totals subtotal sum sums toplam toplamı toplamlar ukupno ukupan ukupna svega zbir zbroj suma итого итог
        всего сумма укупно insgesamt gesamt summe totale totaal totalt razem ogółem celkem spolu skupaj jumlah 合计 总计
        合計 総数"""
    ),
    "mean": words_in(
        """mean means average averages avg overall ortalama ortalaması ort prosjek prosek prosječno prosječna sredina
        srednja среднее средняя средний средние среднем просјек durchschnitt mittelwert moyenne promedio 平均"""
    ),
    "least": words_in("min minimum minimal en_küçük мин минимум"),
    "greatest": words_in("max maximum maks maksimum en_büyük макс максимум"),
    "deviation": words_in("sd std stdev stddev deviation sapma devijacija отклонение ско st_dev std_dev"),
    "weights": words_in(
        """w wj wi w_j weight weights importance ağırlık ağırlığı ağırlıklar ağırlıkları önem težina težine ponder
        ponderi važnost вес веса важность bobot kepentingan pesos poids gewichtung gewichte wagi 权重"""
    ),
    "other": words_in(
        """median variance skewness kurtosis count medyan ortanca varyans medijan medijana varijansa медиана
        дисперсия threshold thresholds veto eşik eşiği порог seuil umbral limiar divisor pembagi"""
    ),
}
_STATISTIC_OF = {word: statistic for statistic, words in _STATISTICS.items() for word in words}
_EVERYTHING = words_in(
    """all overall combined aggregate country nation republic countrywide statewide nationwide ensemble tous toutes
    todos todas tutti tutte alle zusammen bundesgebiet media média tümü genel hepsi svi sve все всі yhteensä összesen
    σύνολο общо всього усього разом iš_viso kokku kopā i_alt alls sammanlagt samtliga celkom вкупно gjithsej totali
    tổng_số tổng_cộng รวม 합계 계 전체 총계 평균 計 總計 全体 المجموع الإجمالي مجموع کل میانگین कुल סך_הכל rata_rata
    gemiddelde średnia průměr átlag keskiarvo"""
)
_OF_EVERYTHING = re.compile(
    fold(
        r"(all|все|alle) (\w+ )?(\w+[^s]s|\w+[ыи]|\w+e[nr])|(total|media) (general|geral|nacional|nazionale|del? .+)"
        r"|ensemble d.+|tod[oa]s (l?[oa]s) \w+|tou(te)?s les \w+"
    )
)
_ONLY_WEIGHTS = words_in(
    "weights wj w_j ağırlıklar ağırlıkları težine ponder ponderi веса bobot pesos gewichtung gewichte wagi 权重"
)
"""No mass is called so."""
_ALSO_NAMES = words_in("min max maks мин макс sd std ort overall средний srednja w wj wi w_j")
_ALSO_FIRST_NAMES = words_in("total sum suma mean means median count weight средняя средние среднее вес")
_QUALIFIERS = words_in("all of for value values score row criteria vrijednost значение")
_OF_SUMS = words_in("grand sub general genel ara общии")
_AFTER_TOTAL = re.compile(r"[-_ ](19|20)\d\d$|(,|:| [-–]) (?!S\.?A).*")
SUMMARY_BREAKS = "([*./_:,|-"
SUMMARY_STEMS = (
    r"(?:total|subtotal|sum|mean|av[eg]|med[iİy]|m[iİ]n|ma[xk]|sd|st ?d|dev[iİ]|weight|var[iy]"
    r"|skew|kurto|count(?:$|[^rya])|w_?[ij]?(?:$|[\n :])|toplam|ort|sapma|en [kb]|a[gğ][ıi]rl|ukup|svega|zb[ir]|pros"
    r"|sred|te[zž]in|ponder|итог|всего|сумм|средн|мин|макс|откл|ско|медиан|диспер|вес|укуп|просј"
    r"|overall|importance|[oö]nem|va[zž]nost|важност|(?:ins)?gesamt|totaal|razem|og[oó][lł]em|celkem|spolu|skupaj"
    r"|jumlah|合计|总计|合計|総数|durchschn|mittelw|moyenne|promedio|平均|bobot|kepenting|pesos|poids|gewicht|wagi|权重"
    r"|threshold|veto|e[sş]i[kgğ]|порог|seuil|umbral|limiar|divisor|pembagi)"
)
SUMMARY_HINT = rf"(?i)(?:^|[\s(\[*./_:,|-]){SUMMARY_STEMS}"
"""Matches every label that `summary` accepts. Both Python and Polars can run it."""

NOTE = re.compile(
    r"[*†‡#`]|\(?[\da-z]\)|\(\d+ rows|not ?[:.]|(data )?(sources?|notes?|notlar|kaynak|kaynakca|aciklama|izvor|izvori"
    r"|napomena|napomene|источник|источники|примечание|примечания|table|tablo|tabela|таблица)\b"
)
"""Matches the start of a folded footnote, source line or title."""
PROSE = re.compile(r".*:(\s|$)|(\S+\s+){5}")
"""Matches what is a note below a table, but may be a long name within it."""
YES = words_in("yes y true has have evet var da ima да есть")
RATINGS = words_in(
    """yes no y n high medium low good fair poor bad excellent evet hayır var yok yüksek orta düşük iyi kötü da ne visok
    srednji nizak dobar loš да нет высокий средний низкий хорошо плохо"""
)

_IDS = words_in(
    """id ids uid uuid pk rowid rowname rownames row_names idx sn s_n s_no r_br rbr r_b rb red_br redni_broj sıra
    sıra_no п_п no_п_п ид"""
)
_KEYS = words_in(
    """no nr num number n code key index row label name case obs observation record zip postcode fips phone date period
    time_period wave serial kod kodu numara numarası plaka tarih dönem br broj šifra oznaka datum номер код индекс инн
    дата период nomor nummer numero 序号"""
)
_ALSO_MEASURES = words_in(
    "n no num number index period time_period obs observation record wave broj dönem индекс период"
)
_ONLY_NAMES = words_in(
    "id label name code date nr nomor nummer kod kodu tarih šifra oznaka datum код дата r_br rbr r_b rb no_п_п"
)
_ALSO_SUBSTANCES = words_in("sn rb br pk cod")
"""Tin, rubidium, bromine, an acid's strength and chemical oxygen demand are spelt as some keys are."""
_ORDINARY_ID = re.compile(r"([aou]|ac|b|gr|br|lip|rap|sol|val|hum|cov|ox|lor|sulf|am|pt|cer)id$")
_MADE_UP = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")
_CODE_WORDS = words_in("id code cod codigo codice kod kodu kode šifra код zip postcode fips m49 uid")
_AFTER_CODE = words_in("du de des d postal insee commune département région géographique")
"""French puts "code" first, where English would start the name of a measure, such as "Code quality"."""
RESPONSE_IDS = frozenset({"ResponseId", "ResponseID", "Response ID", "id. Response ID"})
_SURVEY_RECORDS = words_in(
    """status progress duration finished locationlatitude locationlongitude lastpage seed totaltime interviewtime
    qrecaptchascore ipaddress ipaddr"""
)
_SURVEY_CHECK = re.compile(
    r"^(grouptime|questiontime|consent|attentioncheck|ipaddress|sc\d$)|(firstclick|lastclick|pagesubmit|clickcount)\d*$"
)
_KEY_ENDS = words_in("no nr code kod kodu numarası šifra код")
_KEY_STARTS = words_in("šifra kod код номер id")
_ENTITIES = words_in(
    """alternative alternatives option supplier vendor company firm country region city district student respondent
    participant subject patient customer employee candidate project product item sample model site plant store branch
    school hospital bank dmu alternatif alternatifler seçenek tedarikçi firma şirket ülke il ilçe bölge öğrenci
    katılımcı aday proje ürün örnek şube alternativa alternative dobavljač preduzeće država zemlja opština općina
    ispitanik kandidat projekat proizvod uzorak альтернатива вариант поставщик компания предприятие страна регион
    респондент проект объект образец"""
)
_CRITERIA_WORDS = re.compile(
    r"\b(indi[ck]a[dt]\w*|indic|series?|descriptor|element|variables?|criteri\w+|kriter\w*|metric|gosterge\w*|degisken|pokazatelj"
    r"|varijabla|критери\w+|показатель|индикатор|переменная|merkmal)\b|指标|指標"
)
_YEARS = words_in(
    "year years yr fy fiscal_year time yıl yılı yıllar sene godina godine god год годы года jahr année annee año anno "
    "ano rok év leto tahun 年 年份 年度"
)
_TRENDS = words_in("t trend time period zaman eğilim vrijeme тренд время tendencia tendance")
REMARKS = words_in("note notes footnote footnotes comment comments remark remarks")
RANKS = words_in("rank ranking rang sıra sırası sıralama sıralaması ранг место peringkat puesto posición classement")
_DATE_PARTS = words_in(
    "quarter month week day çeyrek ay hafta gün kvartal mjesec sedmica dan квартал месяц неделя день"
)


def unit_of(text: str) -> str:
    """One spelling for a unit, so that "TL" meets "₺" and "day" meets "days"."""
    folded = fold(text).rstrip(".")
    return _UNIT_OF.get(folded, folded)


def is_unit(text: str) -> bool:
    """Whether a cell reads like a unit of measure or a scale: "kg", "(days)", "1000 t", "1-10"."""
    folded = fold(text)
    if re.fullmatch(r"\(.*\)|\[.*\]|\d+ ?[-–] ?\d+|no\.|n\.o|number", folded):
        return True
    words = re.findall(r"[^\s/.,()\d][^\s/.,()]*", folded)
    return bool(words) and all(word in _UNITS for word in words)


def is_word_unit(text: str) -> bool:
    """Whether some letters are a unit that no flag looks like, such as "sec" or "usd"."""
    return len(text) > 1 and fold(text) in _UNITS


def heads_units(text: str) -> bool:
    """Whether a label announces a row of units."""
    return bare(text).partition(" ")[0] in _UNIT_HEADS


def direction(text: str) -> int:
    """+1 for a word or sign of benefit, −1 for one of cost, and otherwise 0."""
    if sign := _DIRECTION_SIGNS.get(text.strip("()'\" ")):
        return sign
    words = " ".join(word for word in bare(text.strip("()[]")).split() if word not in _DIRECTION_FILLER)
    return (words in _BENEFITS) - (words in _COSTS)


def heads_directions(text: str) -> bool:
    """Whether a label announces a row of directions."""
    filler = _DIRECTION_FILLER - _DIRECTION_HEADS | {"of", "optimisation", "optimization", "kriterija", "критерия"}
    words = set(bare(text).split()) - filler
    return bool(words) and (words <= _DIRECTION_HEADS or (len(words) > 1 and words <= _COSTS | _BENEFITS))


@lru_cache(maxsize=4096)
def summary(label: str) -> tuple[Statistic, bool] | None:
    """The statistic that a row's label suggests, and whether it says so plainly.

    "Grand total" and "EU average" say so plainly. "Total S.A." and "Max" may well be names.
    """
    text = bare(label)
    words = [word for word in text.split() if word not in _QUALIFIERS]
    if text in _STATISTIC_OF:
        return _STATISTIC_OF[text], text not in _ALSO_NAMES
    if not words or "w" in words:
        return None
    if bare(_AFTER_TOTAL.sub("", without_footnote(label))) in _STATISTICS["sum"]:
        return "sum", True
    first, last = words[0], words[-1]
    if statistic := _STATISTIC_OF.get(last):
        return statistic, last not in _ALSO_NAMES and (
            len(words) == 1 or last not in ("sum", "means", "count", "weight", "вес")
        )
    if statistic := _STATISTIC_OF.get(first):
        return statistic, first not in _ALSO_NAMES | _ALSO_FIRST_NAMES
    return ("mean", True) if "среднем" in words else None


def may_mean_all(label: str) -> bool:
    """Whether a label may stand for all the rows, though it could also be a name, as "Ensemble" and "Media" can."""
    text = bare(label)
    return text in _EVERYTHING or fold(label) in _EVERYTHING or _OF_EVERYTHING.fullmatch(text) is not None


def only_weighs(label: str) -> bool:
    """Whether a label can mean nothing but the weights of criteria."""
    return bare(label) in _ONLY_WEIGHTS


def may_be_name(label: str) -> bool:
    """Whether a label that suggests a sum has other words too, as a firm or a product may."""
    return len(set(bare(label).split()) - _QUALIFIERS - _OF_SUMS) > 1


def mentions_year(name: str) -> bool:
    """Whether a name has a word for "year" in it."""
    return not _YEARS.isdisjoint(words_of(name)) or "年" in name


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """The folded words of a column's name, also where only capitals part them."""
    return bare(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^ID)(?=[A-Z][a-z])", " ", name)).split()


def words_apart(names: Iterable[str]) -> list[set[str]]:
    """The words of each name, without any digits."""
    return [{part for word in words_of(name) for part in re.split(r"\d+", word) if part} for name in names]


def is_no_name(name: str) -> bool:
    """Whether a column's name is empty, or is one that pandas or R made up for a column that had none."""
    return not name or (name[0] in "U_." and _MADE_UP.fullmatch(name) is not None)


def may_measure(name: str) -> bool:
    """Whether a name that suggests a label is also used for a measurement, as "N", "Index" and "Octane no" are."""
    words = bare(name).split()
    return " ".join(words) in _ALSO_MEASURES or (len(words) > 1 and words[-1] in ("no", "nr", "num", "number", "broj"))


def may_be_trend(name: str) -> bool:
    """Whether a count of the periods is called as a term of a regression is."""
    return not _TRENDS.isdisjoint(words_of(name))


def may_be_substance(name: str) -> bool:
    """Whether a name that suggests a key also starts the name of something that chemists measure."""
    return not _ALSO_SUBSTANCES.isdisjoint(words_of(name)[:1]) and name.isascii() and "." not in name[:4]


def ends_like_id(name: str) -> bool:
    """Whether a name is run together from a word and "id" or "code", as "hhid" is and "paid" and "lipid" are not."""
    text = bare(name)
    return re.fullmatch(r"[a-z]+(id|code|kodu?)\d?", text) is not None and _ORDINARY_ID.search(text) is None


def says_code(name: str) -> bool:
    """Whether a name splits into words of which one says "code" or "id", as "district_code" and "Cód. IBGE" do."""
    words = words_of(name)
    words = words[:-1] if len(words) > 1 and len(words[-1]) == len("2020") and words[-1].isdigit() else words
    if not words or "of" in words:  # "Code of locality" is one, and "Lines of code" is not
        return " code of " in f" {' '.join(words)} " and words[-1] not in ("conduct", "ethics", "practice")
    if words[0] == "code" and not _AFTER_CODE.isdisjoint(words[1:2]):
        return True
    return words[-1] in _CODE_WORDS or words[0] in _CODE_WORDS - {"code"} or name.endswith(("コード", "代码", "编号"))


def is_survey_export(names: Sequence[str]) -> bool:
    """Whether a header is one that a survey tool writes."""
    return "submitdate" in names or not RESPONSE_IDS.isdisjoint(names)


def survey_records(names: Sequence[str]) -> set[int]:
    """The columns in which a survey tool records how each form was filled in, if the names are those of an export."""
    if not is_survey_export(names):
        return set()
    own = ("".join(words_of(name.rpartition(". ")[2])) for name in names)
    return {j for j, name in enumerate(own) if name in _SURVEY_RECORDS or _SURVEY_CHECK.search(name)}


def names_criteria(name: str) -> bool:
    """Whether a column is called "Indicator", "Series" or the like."""
    return _CRITERIA_WORDS.search(bare(name)) is not None


def names_rank(name: str) -> bool:
    """Whether a name has a word for a place in a ranking."""
    return not RANKS.isdisjoint(words_of(name))


def only_names(name: str) -> bool:
    """Whether a column of this name labels the rows even if it holds fractions, such as 1.1 or 2024.03."""
    return bare(name) in _ONLY_NAMES or name.startswith("№")


@lru_cache(maxsize=65536)
def name_kind(name: str) -> NameKind | None:
    """What a column's name says about whole numbers in it, if it says that they are no measurements."""
    words = words_of(name)
    text = " ".join(words)
    if text in _IDS or name.strip() in ("#", "№") or words[-1:] == ["id"] or text.startswith("index level "):
        return "id"
    if text in _YEARS:
        return "year"
    if text in _DATE_PARTS:
        return "date part"
    if text in _ENTITIES or (len(words) == 2 and words[0] in _ENTITIES and words[1] in _KEYS - {"index", "n"}):
        return "entity"
    keyed = len(words) in (2, 3) and "of" not in words and (words[-1] in _KEY_ENDS or words[0] in _KEY_STARTS)
    return "key" if text in _KEYS or keyed or says_code(name) or name.startswith("№") else None
