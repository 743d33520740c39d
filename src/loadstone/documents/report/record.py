"""The closing section: how to repeat the analysis, and how to write the tables that are too long to print."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.study import Study
from loadstone.documents.blocks import Block, Bullets, Code, Grid, Heading, Paragraph
from loadstone.documents.report import repeat
from loadstone.documents.report.data import MOST_LEFT_OUT
from loadstone.documents.report.editing import sentences_of
from loadstone.locale import Text, Words, joined, say
from loadstone.version import __version__


class Supplement(NamedTuple):
    """A file that holds what a table leaves out, and the command that writes it."""

    verb: str
    name: str


DESCRIPTION = Supplement("describe", "description.json")
WEIGHTS = Supplement("weights", "weights.xlsx")
RANKING = Supplement("rank", "ranking.xlsx")
AUDIT = Supplement("rank", "ranking.json")
SENSITIVITY = Supplement("sensitivity", "sensitivity.json")
COMPONENTS = Supplement("pca", "components.json")
REGRESSION = Supplement("regress", "regression.json")
WORKBOOK = Supplement("report", "report.xlsx")
GROUPS = tuple(Supplement(verb, f"groups-{verb}.json") for verb in ("weights", "rank", "pca", "regress"))
_FILES = (WORKBOOK, *GROUPS, DESCRIPTION, WEIGHTS, RANKING, AUDIT, SENSITIVITY, COMPONENTS, REGRESSION)


def _notes(block: Any) -> list[Text]:
    words = block.note if isinstance(block, Grid) else block.text if isinstance(block, Paragraph) else None
    return [own for own in sentences_of(words) if isinstance(own, Text)] if words else []


def whole_in_workbook(study: Study) -> list[Words]:
    """Where the worked matrices are whole, if a workbook can hold them."""
    from loadstone.documents.writers.workbook.rows import obstacle

    text = say(
        'The whole tables are in "{file}", which a command at the end of this report writes.', file=WORKBOOK.name
    )
    return [] if obstacle(study.fit) else [text]


def all_in(file: Supplement) -> Words:
    return say('They are listed in "{file}", which a command at the end of this report writes.', file=file.name)


def supplemented(blocks: Iterable[Block], file: Supplement) -> Iterator[Block]:
    """A table that says how much of its total is shown also names the file that has the rest."""
    rest = say('The rest is in "{file}", which a command at the end of this report writes.', file=file.name)
    for block in blocks:
        cut = any({"shown", "total"} <= note.parameters.keys() for note in _notes(block))
        yield (
            block._replace(note=joined([block.note, rest])) if cut and isinstance(block, Grid) and block.note else block
        )


def record_section(study: Study, ending: str, lang: str, draft: Iterable[Any]) -> list[Block]:
    """`draft` is the rest of the report, whose tables may name files."""
    named = {str(note.parameters.get("file")) for block in draft for note in _notes(block)}
    name, options = study.source.reading.name, dict(study.whole.recipe.chosen)
    files = [file for file in _FILES if file.name in named - {f"report{ending}"}]
    run: Words = say(
        "It was run in Loadstone {version}, with NumPy {numpy}.", version=__version__, numpy=np.__version__
    )
    if details := study.source.reading.details:
        run = joined([run, say("Notes on reading the input: {details}.", details=joined(details, ", "))])
    found: list[Block] = [Heading(say("Repeating this analysis"))]
    vectors = any(not isinstance(options.get(key), str | None) for key in ("response", "row_weights"))
    read = {name, *(file.name for file in study.source.reading.files)}
    beside = [path.name for path in study.whole.recipe.inputs if path.name not in read and path.suffix != ".toml"]
    if "structure" in options and len(beside) == 1:  # its file, which is shorter to name than to print
        options["structure"] = beside[0]
    longest = repeat.LONGEST_IN_PDF if ending == ".pdf" else repeat.LONGEST_COMMAND
    if not vectors and repeat.needs_recipe(options, longest):
        text = joined([run, say('Save this recipe as "{name}":', name=repeat.RECIPE)])
        found += [Paragraph(text), Code(study.recipe.to_toml().rstrip())]
        options = {"recipe": repeat.RECIPE}
    else:
        found.append(Paragraph(joined([run, say("Any setting that is not given below had its default value.")])))
    own = {**options, "output": f"report{ending}", "lang": lang}
    if name and not vectors and "names" not in options:
        file = "-" if name == "stdin" else name
        more = (
            repeat.command_line(verb, file, {**_part_for(study, verb, options), "output": to}) for verb, to in files
        )
        found.append(Code("\n".join([repeat.command_line("report", file, own), *more])))
        files = []
    lines = [repeat.python_lines("report", None if name == "stdin" else name, own), *map(_python_line, files)]
    found.append(Code("\n".join(lines)))
    if len(left_out := study.source.reading.left_out) > MOST_LEFT_OUT:
        found += [Paragraph(say("These parts of the input were not analysed:")), Bullets(left_out)]
    if study.checksum:
        about = say("The SHA-256 checksum of the input file:") if name else say("The SHA-256 checksum of the values:")
        return [*found, Paragraph(about), Code(study.checksum)]
    return [*found, Paragraph(say("A table on a cluster has no checksum."))]


def _part_for(study: Study, verb: str, options: Mapping[str, Any]) -> Mapping[str, Any]:
    own = dict(options if "recipe" in options else study.whole.recipe.only_for(verb).chosen)
    own |= {"structure": options["structure"]} if "structure" in own else {}
    return {**own, "show": study.details} if verb == "pca" else own


def _python_line(file: Supplement) -> str:
    if file is WORKBOOK:
        return f"open({file.name!r}, 'wb').write(result.to_bytes('.xlsx'))"
    if file.name.endswith(".xlsx"):
        return f"result.{'ranking.rows' if file is RANKING else 'weighting.weights'}.write({file.name!r})"
    if file is DESCRIPTION:
        return f"loadstone.describe(data, recipe=result.recipe).write({file.name!r})"
    parts = {"rank": "ranking", "pca": "components", "regress": "regression"}
    part = "by" if file in GROUPS else parts.get(file.verb, file.verb)
    return f"print(result.{part}.to_json(), file=open({file.name!r}, 'w'))"
