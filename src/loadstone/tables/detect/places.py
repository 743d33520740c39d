"""Regions, income groups and the world among countries, and a country among its own regions.

The names of countries and of UN M49 regions come from CLDR, through Babel. They are loaded only for a column in which
a quick search has found something.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats, Mask
from loadstone.tables.detect.vocabulary import bare, is_unit, words_in
from loadstone.tables.names import fold

FEWEST_COUNTRIES = 3
MANY_COUNTRIES = 5
"""Among so many countries, which also outnumber them two to one, groups are left out without a question."""
FEWEST_REGIONS = 6
LARGE = 0.9
"""A group's amounts exceed those of this share of the countries."""
HEADER_OF_COUNTRIES = 10
"""So many countries in a header are the alternatives, unless the rows are periods."""
FEWEST_STATES = 15
"""So many pairs of capitals in a header may be the codes of a country's states."""
MOST_NATIONS = 4
"""So many rows may name the country, or most of it, as England and the United Kingdom do."""

_CODES = frozenset(
    code.upper()
    for code in words_in(
        """afe afw arb ceb css eap ear eas eca ecs emu euu fcs hic hpc ibd ibt ida idb idx inx lac lcn ldc lic lmc lmy
        lte mea mic mna nac oed oss pre pss pst sas ssa ssf sst tea tec tla tmn tsa tss umc wld oavg afr amr emr eur
        sear wpr"""
    )
) | {"OWID_WRL", "WB_LI", "WB_LMI", "WB_UMI", "WB_HI"}
"""The codes of the World Bank, the WHO and two other publishers for groups. ISO 3166 gives none to a country."""
_LARGE_CODES = frozenset({"USA", "DEU", "FRA", "GBR", "BRA", "CHN", "IND", "NGA", "ZAF", "ARG", "ESP", "ITA", "POL"})
_BLOC = r"(?:EU|UE|EA|EEA|EFTA|AB|ЕС|G|OECD|OCDE|OECDE|BRICS|ASEAN)(?:[-_ ]?\d\d?(?:_\d{4})?)"
_BLOCS = re.compile(rf"{_BLOC}|EU|UE|EA|EEA|EFTA|ЕС|BRICS|ASEAN|CIS|СНГ|OPEC|APEC|NAFTA|MERCOSUR|GCC|MENA|SADC|ECOWAS")
_WORLD = words_in(
    """world global worldwide whole_world dünya svijet svet мир весь_мир світ welt monde mundo mondo wereld świat dunia
    世界 全球 세계 العالم"""
)
_GROUPS = words_in(
    """world income countries economies members oecd ocde ida ibrd dividend developing developed development eurozone
    euro european fragile emerging ldc ldcs lldcs sids ülkeleri ülkeler zemlje страны länder países paesi"""
)
_CONTINENTS = words_in(
    """africa asia europe america americas oceania pacific caribbean east arab mediterranean baltics eurasia small"""
)
_PARTS = words_in(
    """north south east west northern southern eastern western central middle latin sub saharan and the of other rest
    total excluding excl region area states afghanistan pakistan island islands southeast"""
)
_OTHER_GROUPS = words_in("australia_and_new_zealand australia_new_zealand not_classified micronesia amérique")
_OTHER_COUNTRIES = words_in(
    """usa us u_s united_states_of_america uk turkey russian_federation korea czech_republic slovak_republic viet_nam
    america"""
)
_WITH_REGIONS = words_in(
    """united_states usa u_s us canada brazil brasil argentina colombia chile perú méxico united_kingdom england france
    germany deutschland italy italia spain españa portugal poland polska nederland netherlands österreich austria
    schweiz switzerland sverige sweden norge norway danmark denmark suomi finland česko česká_republika slovensko
    slovenija hrvatska republika_hrvatska srbija republika_srbija србија република_србија bosna_i_hercegovina bih
    românia magyarország türkiye turkey россия российская_федерация russia russian_federation україна ukraine india
    all_india indonesia malaysia philippines pakistan china japan australia south_africa nigeria kenya 中国 全国 全國
    日本 전국"""
)
"""Countries as their own statistical offices name them over their regions."""
_NATIONS = words_in(
    """great_britain england_and_wales uk nacional national nationwide nasional nationale riket hele_landet koko_maa
    whole_country whole_kingdom all_denmark belgique belgië ireland new_zealand suisse eesti latvija lietuva българия
    казахстан республика_казахстан беларусь республика_беларусь crna_gora ecuador việt_nam cả_nước afghanistan albania
    algeria algérie armenia azerbaijan bangladesh belarus belgium bolivia bulgaria cambodia cameroon cameroun costa_rica
    croatia czechia czech_republic egypt el_salvador estonia ethiopia ghana greece guatemala honduras hungary
    iceland iran iraq kazakhstan korea kyrgyzstan latvia lithuania malawi maroc moldova mongolia morocco mozambique
    moçambique myanmar nepal nicaragua panamá paraguay república_dominicana rwanda saudi_arabia sénégal serbia slovakia
    slovenia south_korea sri_lanka taiwan tanzania thailand tunisia tunisie uganda uruguay uzbekistan venezuela vietnam
    zambia zimbabwe azərbaycan ísland shqipëri shqipëria oʻzbekiston ελλάδα кыргызстан кыргызская_республика македонија
    северна_македонија узбекистан республика_узбекистан հայաստան საქართველო 대한민국 台灣 臺灣 ไทย ایران مصر"""
)
_ALSO_STATES = words_in("georgia luxembourg méxico niger")
_WHOLES = (_WITH_REGIONS | _NATIONS) - _ALSO_STATES
_WITH_NUTS = re.compile(r"[^\W\d_]{3}-(TR|DE|FR|IT|ES|PL|UK|RO|EL)[A-Z\d]{1,3}$")
_NATIONWIDE = re.compile(r"\b(\d+|total|metropolitaine|entiere|hors \w+|geneli|insgesamt)\b")
_HINT = re.compile(
    r"(?i:world|global|d[uü]n[yi]a|svi?j?et|мир|світ|welt|mond[eo]|mundo|wereld|świat|世界|全球|세계|العالم|euro|avrupa"
    r"|evrop|[еє]вро|[aá]fri(?:[ck]a\b|que)|африк|\b[aá][sz][iy]j?[ae]|ази[яи]|am[eé]ri(?:[ck]as?\b|que)|америк|oceani"
    r"|income|countries|economies|oecd|ocde|develop|arab states|洲)"
    rf"|\b(?:{'|'.join(sorted(_CODES))}|{_BLOCS.pattern})\b"
)
_LATIN = ("en", "es", "fr", "de", "pt", "tr", "bs", "it", "id", "pl", "nl", "cs")
_OTHER_SCRIPTS = ("en", "ru", "zh", "ja", "uk", "sr", "ko", "ar")


class _Atlas(NamedTuple):
    countries: frozenset[str]
    regions: frozenset[str]


@cache
def _atlas(language: str) -> _Atlas:
    """The names in one language. English comes with the ISO codes, and every other language with English."""
    from babel.core import Locale, get_global

    countries: set[str] = set()
    regions: set[str] = set()
    for code, name in Locale(language).territories.items():
        (regions if code.isdigit() or code in ("EU", "EZ") else countries).add(bare(name))
        if language == "en" and code.isalpha() and code not in ("EU", "EZ", "EA"):
            countries.add(code)
    if language != "en":
        return _Atlas(_atlas("en").countries | countries, _atlas("en").regions | regions)
    countries |= {code for code in get_global("territory_aliases") if len(code) == 3 and code.isalpha()}
    return _Atlas(frozenset(countries | _OTHER_COUNTRIES), frozenset(regions | _WORLD | _OTHER_GROUPS))


@cache
def provinces() -> frozenset[str]:
    """The states and provinces of ISO 3166-2, less those that are named as a country is, such as Georgia."""
    import pycountry

    areas = (area for area in pycountry.subdivisions if not area.parent_code or area.type == "Province")
    names = {bare(area.name.partition(",")[0]) for area in areas}
    return frozenset(names - {bare(country.name) for country in pycountry.countries})


def _is_country(name: str, atlas: _Atlas) -> bool:
    return name in atlas.countries or bare(name) in atlas.countries


def _is_group(name: str, atlas: _Atlas) -> bool:
    if name in _CODES or _BLOCS.fullmatch(name.partition(" (")[0]):
        return True
    if _is_country(name, atlas):
        return False
    if re.search(r"\bG-?(7|8|20)\b|not specified|\bn\.[ei]\.[se]\b", name):
        return True
    words = set(bare(name).split())
    continental = words & _CONTINENTS and words <= _CONTINENTS | _PARTS
    return bool(bare(name) in atlas.regions or words & _GROUPS or continental)


def _atlases(names: Collection[str]) -> Iterator[_Atlas]:
    latin = 2 * sum(name[:1] < "ɐ" for name in names) > len(names)
    return map(_atlas, _LATIN if latin else _OTHER_SCRIPTS)


def _own_parts(labels: Collection[str]) -> dict[str, str]:
    """Each label without the codes that all have in front, as in Eurostat's "A,PC,DE"."""
    shared = {label.replace(";", ",").rpartition(",")[0] for label in labels}
    cut = len(front) + 1 if len(shared) == 1 and (front := shared.pop()) else 0
    return {label: label[cut:] for label in labels}


def groups_among(labels: Collection[str]) -> tuple[set[str], bool]:
    """The distinct labels of a column that name groups of countries, and whether the others settle that."""
    unnumbered = [label for label in labels if not label[-1:].isdigit()]  # no country's name ends in a digit
    searched = labels if len(unnumbered) >= FEWEST_COUNTRIES else unnumbered
    if len(labels) <= FEWEST_COUNTRIES or not _HINT.search("\n".join(searched)):
        return set(), False
    names = _own_parts(labels)
    for atlas in _atlases(labels):
        countries = sum(_is_country(name, atlas) for name in names.values())
        groups = {label for label, name in names.items() if _is_group(name, atlas)}
        if countries >= FEWEST_COUNTRIES and 2 * countries > len(labels) - len(groups):
            if atlas is not _atlas("en"):  # kindred languages share enough names to pass for each other
                groups = {
                    label for label in groups if not any(_is_country(names[label], own) for own in _atlases(labels))
                }
            settled = countries >= max(MANY_COUNTRIES, 2 * len(groups)) or all(map(is_world, groups))
            return groups | _among_groups(names, groups, atlas), settled
    return set(filter(is_world, labels)), False


def _among_groups(names: Mapping[str, str], groups: Collection[str], atlas: _Atlas) -> set[str]:
    """The unknown names within a list of groups that stands before or after all the countries."""
    found: set[str] = set()
    for order in (list(names), list(names)[::-1]):
        run = list(takewhile(lambda label: not _is_country(names[label], atlas), order))
        known = [at for at, label in enumerate(run) if label in groups]
        if len(known) >= MANY_COUNTRIES:
            found.update(run[known[0] : known[-1]])
    return found


def beyond_groups(labels: Sequence[str], groups: Collection[str]) -> list[str]:
    """The unknown names that follow a few groups at the end of a list of countries, as a memorandum's items do."""
    run = list(takewhile(lambda label: not _is_country(label.partition(",")[0], _atlas("en")), reversed(labels)))
    known = [at for at, label in enumerate(run) if label in groups]
    return run[: known[0]] if len(known) >= FEWEST_COUNTRIES and len(run) < len(labels) / 4 else []


def large_strangers(labels: Sequence[str], groups: Collection[str], values: Floats) -> list[int]:
    """Rows among countries and their groups that share no word with any country, and exceed nearly all countries."""
    atlas = _atlas("en")
    countries = np.array([_is_country(label, atlas) for label in labels])
    if countries.mean() < 1 / 2:
        return []
    large = np.mean(values > np.quantile(np.nan_to_num(values[countries]), LARGE, axis=0), axis=1) > 1 / 2
    known = {word for name in atlas.countries for word in name.split() if len(word) > 3} - _PARTS
    found = [i for i in np.flatnonzero(large & ~countries).tolist() if labels[i] not in groups]
    found = [i for i in found if known.isdisjoint(bare(labels[i]).split()) and not labels[i].isupper()]
    return found if len({labels[i] for i in found}) > 1 else []


def is_own_code(code: str, labels: Iterable[str]) -> bool:
    """Whether a group's code is a publisher's own for the country that another of the row's labels names."""
    return code in _CODES and any(bare(label) in _atlas("en").countries for label in labels)


def is_region(label: str) -> bool:
    """Whether a label is the English name of a region of UN M49, which a country may share."""
    return bare(label) in _atlas("en").regions


def is_world(label: str) -> bool:
    """Whether a label is the word for the world."""
    return bare(label) in _WORLD


def is_stranger(label: str, labels: Collection[str]) -> bool:
    """Whether a label is no country's English name or code, while most of the others are."""
    atlas = _atlas("en")
    return not _is_country(label, atlas) and 2 * sum(_is_country(name, atlas) for name in labels) > len(labels)


def are_countries(labels: Collection[str], atlas: _Atlas | None = None) -> bool:
    """Whether more of some labels name countries than happens among regions, which may have a Georgia or a Belize."""
    return sum(_is_country(name, atlas or _atlas("en")) for name in labels) > 1 + len(labels) / 5


def is_whole_country(label: str) -> bool:
    """Whether a label is a country's name in English or at home, and no province's."""
    return bare(label) not in _ALSO_STATES and (is_nation(label) or bare(label) in _atlas("en").countries)


def heads_countries(names: Sequence[str]) -> bool:
    """Whether a header is a list of countries. A few large ones are sought first, which spares loading the rest."""
    if len(names) < HEADER_OF_COUNTRIES or sum(fold(name) in _WHOLES or name in _LARGE_CODES for name in names) < 2:
        return False
    return 2 * sum(_is_country(name, _atlas("en")) for name in names) > len(names)


def heads_regions(names: Sequence[str]) -> bool:
    """Whether a header lists the regions of a country: by their codes, or as provinces beside its name."""
    if len(names) < HEADER_OF_COUNTRIES:
        return False
    if 2 * len(coded := [found[1] for name in names if (found := _WITH_NUTS.search(name))]) > len(names):
        return len(set(coded)) == 1
    if len(codes := {name for name in names if re.fullmatch("[A-Z]{2}", name)}) >= FEWEST_STATES:
        import pycountry

        own = Counter(area.country_code for area in pycountry.subdivisions if area.code[3:] in codes)
        return max(own.values(), default=0) >= len(names) - 2
    return any(fold(name) in _WHOLES for name in names) and 2 * sum(bare(n) in provinces() for n in names) > len(names)


def is_nation(label: str) -> bool:
    """Whether a label, or its last part, names a whole country: "Türkiye-TR", "Rate - France entière"."""
    name, _, remark = label.partition(", ")
    label = name if is_unit(remark.partition(" ")[0]) else label  # "Россия, млн т"
    own = _NATIONWIDE.sub("", bare(re.sub(r"-[A-Z]{2}$", "", label).rpartition(" - ")[2])).strip()
    return own in _WITH_REGIONS or own in _NATIONS


def _nation_amid_provinces(labels: Sequence[str]) -> list[str]:
    """The one country in a list of provinces, where the alphabet may have put it."""
    found = [label for label in labels if fold(label) in _WHOLES]
    return found if len(found) == 1 and 2 * sum(bare(label) in provinces() for label in labels) > len(labels) else []


def countries_over_regions(labels: Sequence[str]) -> list[str]:
    """The few among some distinct labels that name a whole country, where the others name no countries.

    One of them stands near an end of the list, or else the others are known as provinces.
    """
    if len(labels) <= FEWEST_REGIONS:
        return []
    if any(map(is_nation, {*labels[:2], *labels[-2:]})):
        found = list(filter(is_nation, labels))
    elif not (found := _nation_amid_provinces(labels)):
        return []
    if len(found) > min(MOST_NATIONS, len(labels) / FEWEST_REGIONS):
        return []
    names = [label.rpartition(" - ")[2] for label in labels]
    return [] if any(are_countries(names, atlas) for atlas in _atlases(labels)) else found


def lies_among(own: Floats, others: Floats) -> Mask:
    """Which cells of some rows lie strictly within the range of the other rows, as their average would."""
    among: Mask = (own > np.fmin.reduce(others)) & (own < np.fmax.reduce(others))
    return among | np.isnan(own)


def groups_in_header(names: Sequence[str], values: Floats) -> list[int]:
    """The columns that stand for groups of the countries, or for the country of the regions, that the others name."""
    nations = [k for k, name in enumerate(names) if is_nation(name)]
    if len(nations) > 1 or sum(len(name) <= 3 and name.isupper() and name.isalpha() for name in names) > MANY_COUNTRIES:
        groups, settled = groups_among(names)
        return [k for k, name in enumerate(names) if settled and name in groups]
    if len(nations) == 1 and len(names) > FEWEST_REGIONS < len(values):
        own, others = values.T[nations], np.delete(values.T, nations, axis=0)
        if lies_among(own, others).all() and countries_over_regions([names[nations[0]], *np.delete(names, nations)]):
            return nations
    return []
