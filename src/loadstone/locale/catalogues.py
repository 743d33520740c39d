"""The gettext catalogues and Babel's number formats, loaded only for a language other than English."""

from __future__ import annotations

import io
from functools import cache
from gettext import GNUTranslations
from importlib.resources import files

from babel import Locale
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import get_decimal_symbol, get_group_symbol


@cache
def translations(lang: str) -> GNUTranslations:
    """Compile a language's catalogue in memory, so that no compiled copy can go stale."""
    compiled = io.BytesIO()
    with files("loadstone.locale").joinpath(f"{lang}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)


@cache
def _marks(lang: str) -> tuple[dict[int, str], str, str]:
    percent = Locale.parse(lang).percent_formats[None]
    marks = str.maketrans({".": get_decimal_symbol(lang), ",": get_group_symbol(lang)})
    return marks, percent.prefix[0], percent.suffix[0]


def localise(plain: str, lang: str) -> str:
    """Turn a number formatted in English into the same number in `lang`."""
    marks, before, after = _marks(lang)
    local = plain.translate(marks)
    if not local.endswith("%"):
        return local
    digits = local[:-1].lstrip("+-")
    return f"{local[: -len(digits) - 1]}{before}{digits}{after}"
