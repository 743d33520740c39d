"""Convert the manifest's LaTeX with pandoc, and cut the maths font down to the characters that it uses.

    python scripts/formulas.py [--font latinmodern-math.otf]

Run it after changing a formula. The font is needed only for a new symbol (Debian: fonts-lmodern).
"""

from __future__ import annotations

import argparse
import json
import re
import string
import tempfile
import unicodedata
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pypandoc  # type: ignore[import-untyped]

from loadstone.methods import STEPS

TEMPLATES = Path(__file__).parents[1] / "src" / "loadstone" / "documents" / "templates"


def convert() -> dict[str, dict[str, str]]:
    """Each formula's MathML, OMML and Typst, by its LaTeX."""
    formulas = list(dict.fromkeys(latex for step in STEPS.values() for latex in step.latex))
    source = "\n\n".join(rf"\[{latex}\]" for latex in formulas)
    strict = ["--wrap=none", "--fail-if-warnings"]
    html = pypandoc.convert_text(source, "html", "latex", ["--mathml", *strict])
    typst = pypandoc.convert_text(source, "typst", "latex", strict)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "formulas.docx")
        pypandoc.convert_text(source, "docx", "latex", strict, outputfile=path)
        with zipfile.ZipFile(path) as archive:
            word = archive.read("word/document.xml").decode()
    forms = zip(
        map(_for_browsers, re.findall(r"<semantics>(.*?)<annotation", html, re.DOTALL)),
        map(_for_libreoffice, re.findall(r"<m:oMath>(.*?)</m:oMath>", word, re.DOTALL)),
        re.findall(r"^\$ (.*) \$$", typst.replace(" sect ", " ∩ "), re.MULTILINE),  # Typst has dropped that name
        strict=True,
    )
    return {
        latex: dict(zip(("mathml", "omml", "typst"), found, strict=True))
        for latex, found in zip(formulas, forms, strict=True)
    }


def _for_browsers(mathml: str) -> str:
    """Browsers misplace combining accents, and pad a bracket that may stretch even when it does not."""
    root = ElementTree.fromstring(mathml.replace("\u0302", "ˆ").replace("‾", "¯"))
    for row in root.iter("mrow"):
        if not any(part.tag in ("mfrac", "munder", "munderover") for part in row.iter()):
            for bracket in row.findall("mo[@stretchy]"):
                bracket.set("stretchy", "false")
    return ElementTree.tostring(root, "unicode", short_empty_elements=False)


def _for_libreoffice(omml: str) -> str:
    """It breaks on a sign that is a whole superscript, drops spaces, and slants max and min, unless they are text."""
    upright, text = '<m:rPr><m:sty m:val="p" /></m:rPr>', "<m:rPr><m:nor /></m:rPr>"
    omml = re.sub(f"(?<=<m:sup><m:r>){upright}(?=<m:t>[+−±]</m:t></m:r></m:sup>)", text, omml)
    omml = re.sub(f"{upright}(?=<m:t>(max|min)<)", text, omml)
    return omml.replace("<m:t>\u2001<", f'{text}<m:t xml:space="preserve">    <')


def characters(forms: dict[str, dict[str, str]]) -> set[str]:
    """What a browser draws for these formulas. It shows a lone letter in its mathematical italic form."""
    found = set("√" + string.digits)
    for form in forms.values():
        found.update(re.sub(r"<[^>]*>", "", form["mathml"]).replace("&lt;", "<").replace("&gt;", ">"))
        for letter in re.findall(r"<mi>(\w)</mi>", form["mathml"]):
            name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter))
            found.add("ℎ" if letter == "h" else unicodedata.lookup(f"MATHEMATICAL ITALIC {name}"))
    return {character for character in found if character.isprintable() and not character.isspace()}


def cut_font(path: Path, wanted: set[str]) -> None:
    """The licence asks that a changed font be given another name."""
    from fontTools import subset  # type: ignore[import-untyped]

    options = subset.Options(layout_features=["ssty", "flac", "dtls"], flavor="woff", hinting=False)
    font = subset.load_font(path, options)
    cutter = subset.Subsetter(options)
    cutter.populate(text="".join(wanted))
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = "LoadstoneMath"
    font["CFF "].cff.fontNames = ["LoadstoneMath"]
    subset.save_font(font, TEMPLATES / "math.woff", options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--font", type=Path, help="Latin Modern Math, as an OpenType file")
    font_path, converted = parser.parse_args().font, convert()
    (TEMPLATES / "formulas.json").write_text(json.dumps(converted, indent=1, ensure_ascii=False) + "\n", "utf-8")
    if font_path:
        cut_font(font_path, characters(converted))
