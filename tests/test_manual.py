"""The manual's examples run, and print what it says.

In a `console` block, a line after `$` is run, and each other line must be in its output; `…` stands for anything.
A page's blocks share one folder, which holds a copy of docs/data, and its `python` blocks share their variables.
"""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import loadstone

TOP = Path(__file__).parent.parent
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
EXAMPLES = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLES.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(TOP / "docs" / "data", tmp_path / "docs" / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    variables = {}
    for kind, text in EXAMPLES.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(text, variables)
            continue
        for example in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *expected = example.splitlines()
            done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
            assert bool(done.returncode) == any(line.startswith("Error:") for line in expected), done.stderr
            for piece in "…".join(expected).split("…"):
                assert squeezed(piece) in squeezed(done.stdout + done.stderr), command


def test_docstring_examples_run():
    tried = 0
    for found in pkgutil.walk_packages(loadstone.__path__, "loadstone."):
        failed, attempted = doctest.testmod(importlib.import_module(found.name))
        assert not failed, found.name
        tried += attempted
    assert tried > 20


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text("utf-8")


def test_generated_pages_are_current():
    for name, make in runpy.run_path(str(TOP / "scripts" / "manual.py"))["PAGES"].items():
        assert (TOP / "docs" / name).read_text("utf-8") == make(), "run python scripts/manual.py"
