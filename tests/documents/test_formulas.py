"""No step runs without its formula, and the stored forms of the formulas are current."""

import runpy
from pathlib import Path

import pytest

import loadstone
from loadstone.analysis.study import Study
from loadstone.documents.blocks import Chart, Formula
from loadstone.documents.grids import PAPER
from loadstone.documents.report import worked
from loadstone.documents.report.outline import document
from loadstone.documents.writers import formulas
from loadstone.documents.writers.html import fragment
from loadstone.methods import STEPS, Step, aggregation, preparation, scaling, weight_formulas

COMPARED = {
    step.key
    for module in (aggregation, preparation, scaling, weight_formulas)
    for step in vars(module).values()
    if isinstance(step, Step)
} | {"pairwise"}
"""The other ways to fill gaps, weigh and score that a sensitivity analysis tries are named there, without formulas."""


@pytest.fixture(scope="module")
def script():
    pytest.importorskip("pypandoc")
    return runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "formulas.py"))


def test_numbers_are_kept_only_for_steps_that_exist():
    assert worked.NUMBERS.keys() <= STEPS.keys()


def test_each_step_that_runs_is_shown_with_its_numbers(case, cases, monkeypatch):
    ran, call = set(), Step.__call__

    def traced(step, *args, **kwargs):
        ran.add(step.key)
        return call(step, *args, **kwargs)

    monkeypatch.setattr(Step, "__call__", traced)
    data, options = cases[case]
    found = Study.of(data, draws=20, full=True, **options)
    blocks = document(found).blocks
    fragment(block for block in blocks if not isinstance(block, Chart))
    places = {block.step.key: i for i, block in enumerate(blocks) if isinstance(block, Formula)}
    assert "decompose" in ran
    assert ran - COMPARED - places.keys() <= {"repair"}  # which is shown only if it changed the matrix
    ran.clear()
    if found.kind.weighs:
        (loadstone.rank if found.ranking else loadstone.weigh)(data, recipe=found.recipe)
    assert ran - places.keys() <= {"repair"}
    for own in worked.steps_of(found.shown, found.details):
        assert any(worked.numbers_of(own, PAPER)), own.worked.step


def test_only_the_options_in_use_are_shown(study):
    keys = {block.step.key for block in document(study("weighted")).blocks if isinstance(block, Formula)}
    assert {"weighted-moments", "minmax", "quantiles"} <= keys
    assert not {"moments", "correlate", "impute", "pillars", "varimax", "cross-validation"} & keys


def test_stored_forms_are_current(script):
    assert formulas.stored() == script["convert"](), "run scripts/formulas.py"


def test_the_maths_font_has_every_character(script):
    from fontTools.ttLib import TTFont

    known = TTFont(formulas.TEMPLATES / "math.woff").getBestCmap()
    absent = {letter for letter in script["characters"](formulas.stored()) if ord(letter) not in known}
    assert absent == set(), "run scripts/formulas.py --font"
