"""Bring the gettext catalogues in line with the sentences in the code. New ones are left empty, to be translated."""

import ast
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).parent.parent / "src" / "loadstone"
LANGUAGES = ("tr", "bs")


def sentences():
    """Each template that `say` or `count` is given, with the files where it stands. A plural is a pair."""
    found = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda node: node.lineno):
            if forms := {"say": 1, "count": 2}.get(getattr(call.func, "id", None)):
                if not all(isinstance(argument, ast.Constant) for argument in call.args[:forms]):
                    raise ValueError(f"{path}:{call.lineno}: a template must be a literal")
                templates = tuple(argument.value for argument in call.args[:forms])
                files = found.setdefault(templates if forms == 2 else templates[0], {})
                files[path.relative_to(PACKAGE).as_posix()] = None
    return found


def catalogue(lang):
    with (PACKAGE / "locale" / f"{lang}.po").open("rb") as file:
        return read_po(file)


def update(lang, translations=None):
    """Rewrite a catalogue, keeping its translations and adding `translations`."""
    old = catalogue(lang)
    known = {message.id: message.string for message in old} | (translations or {})
    header = "# Loadstone's messages. They are model-translated."
    new = Catalog(lang, header_comment=header, project="Loadstone", creation_date=old.creation_date, fuzzy=False)
    new.version, new.last_translator, new.language_team, new.msgid_bugs_address = "", "model-translated", "none", ""
    new.revision_date = old.creation_date
    for key, files in sentences().items():
        new.add(key, known.get(key, ""), [(name, None) for name in files]).flags.clear()
    with (PACKAGE / "locale" / f"{lang}.po").open("wb") as file:
        write_po(file, new, width=120, include_lineno=False)


if __name__ == "__main__":
    for language in LANGUAGES:
        update(language)
