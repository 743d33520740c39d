"""Convert the manifest's LaTeX with pandoc, and cut the maths font down to the characters that it uses.

    python scripts/formulas.py [--font latinmodern-math.otf]

Run it after changing a formula. The font is needed only for a new symbol (Debian: fonts-lmodern; pip: brotli).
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

import pypandoc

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
        re.findall(r"<m:oMath>(.*?)</m:oMath>", word, re.DOTALL),
        re.findall(r"^\$ (.*) \$$", typst, re.MULTILINE),
        strict=True,
    )
    return {
        latex: dict(zip(("mathml", "omml", "typst"), found, strict=True))
        for latex, found in zip(formulas, forms, strict=True)
    }


def _for_browsers(mathml: str) -> str:
    """Browsers misplace combining accents, so these become spacing ones."""
    return mathml.replace("\u0302", "ˆ").replace("‾", "¯")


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
    from fontTools import subset

    options = subset.Options(layout_features=["ssty", "flac", "dtls"], flavor="woff2", hinting=False)
    font = subset.load_font(path, options)
    cutter = subset.Subsetter(options)
    cutter.populate(text="".join(wanted))
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = "LoadstoneMath"
    font["CFF "].cff.fontNames = ["LoadstoneMath"]
    subset.save_font(font, TEMPLATES / "math.woff2", options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--font", type=Path, help="Latin Modern Math, as an OpenType file")
    font_path, converted = parser.parse_args().font, convert()
    (TEMPLATES / "formulas.json").write_text(json.dumps(converted, indent=1, ensure_ascii=False) + "\n", "utf-8")
    if font_path:
        cut_font(font_path, characters(converted))
