"""A refusal from the library becomes a question, with the buttons that answer it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from loadstone.errors import Cell, LoadstoneError
from loadstone.locale import Joined, Text, Words, count, joined, options_in, quoted, say
from loadstone.recipe.options import OPTIONS
from loadstone.tables import Preview
from loadstone.tables.corrections import address_of
from loadstone.web import controls
from loadstone.web.controls import Button, Control
from loadstone.web.work import Work

_MOST_BUTTONS = 12
_TYPE_IN = say("Type the right values into the marked cells, or choose what to do.")
_TITLES: Mapping[str, Words] = {
    "ambiguous-decimal": say("Which is the decimal mark?"),
    "missing-cells": say("What about the missing cells?"),
    "several-sheets": say("Which sheet should be read?"),
    "bad-encoding": say("Which encoding does the file have?"),
    "criteria-in-rows": say("Are the criteria in rows?"),
    "turned-table": say("Are the criteria in rows?"),
    "hidden-cells": say("What about the hidden rows and columns?"),
    "missing-code": say("Is this a code for missing?"),
    "bracketed-estimates": say("Are these numbers really negative?"),
    "answers-in-words": say("In which order do the answers stand?"),
    "misnumbered-answers": say("In which order do the answers stand?"),
    "long-format": say("Is the table in long format?"),
    "key-or-criterion": say("Criterion or code?"),
    "doubtful-column": say("Is this a criterion?"),
    "unnamed-column": say("A column has no name"),
    "second-table": say("Which cells hold the table?"),
}
_TEXTS: Mapping[str, Words] = {
    "ambiguous-decimal": say("The marked cells can be read in two ways, and no other cell settles which is meant."),
    "several-sheets": say("Several sheets of this workbook hold tables. You can change to another later."),
    "bad-encoding": say("Some letters could not be read. Choose the language in which the file was saved."),
    "criteria-in-rows": say("One column holds directions such as min and max, so each row seems to be a criterion."),
    "bracketed-estimates": say(
        "In several columns the negative numbers mirror the positive ones, with nothing between. Some publishers put "
        "brackets round an estimate from few cases, which reads as a minus. If only some columns have those, tick them."
    ),
    "long-format": say(
        "One column seems to name the criteria, so that each alternative takes several rows. Choose that column, and "
        "each of its names becomes a column."
    ),
    "unnamed-column": say("It holds numbers. Type a name into the marked cell, or say what the column is."),
}
"""The page's own wording, where the library's is about flags."""
_NONE = {
    "missing_values": say("They are real values"),
    "unsigned": say("They are really negative"),
    "levels": say("Use only the columns of numbers"),
}
_TRANSPOSE = Button(say("Transpose the table"), [("transpose", "yes")])


class Question(NamedTuple):
    """`cells` are marked in the table, and can be corrected there. `either` are controls shown as pairs."""

    title: Words
    text: Words
    buttons: Sequence[Button] = ()
    cells: Sequence[Cell] = ()
    controls: Sequence[Control] = ()
    either: Sequence[Control] = ()


def _answer(key: str, value: str) -> Button:
    option = OPTIONS[key]
    label: Words = option.labels.get(value, value)
    if value not in option.labels or option.group == "ranking":
        label = joined([option.label, label], ": ")
    if key == "sheet":
        label = say("All sheets as one table") if value == "all" else value
    if key == "unsigned":
        label = say("No number is negative")
    if value == "none" and key in _NONE:
        label = _NONE[key]
    return Button(label, [(f"add:{key}" if "=" in option.kind.metavar else key, value)])


def _by_option(error: LoadstoneError, work: Work, question: Question) -> Question:
    """A button for each choice that the error lists; and the option's own control, if those may not be all."""
    key = error.option or ""
    if error.code == "turned-table":
        as_it_is = Button(say("No, each row is an alternative"), [("pin", "")])
        return question._replace(text=_without_advice(error), buttons=[_TRANSPOSE, as_it_is])
    if key == "transpose":
        return question._replace(buttons=[_TRANSPOSE])
    if not controls.is_offered(key):
        return question
    choices = error.choices
    if key == "missing" and not choices:
        choices = tuple(value for value in OPTIONS[key].labels if value != work.choices.recipe.missing)
    buttons = [_answer(key, value) for value in choices[:_MOST_BUTTONS]]
    open_ended = not (OPTIONS[key].labels or key == "sheet") or not buttons
    if error.code == "misnumbered-answers":
        buttons[-1] = Button(say("Keep their numbers"), [(key, "none")])
    own = controls.option_controls(work, key) if open_ended and OPTIONS[key].group == "table" else []
    if error.code == "long-format":
        buttons.append(Button(say("No, each row is an alternative"), [("not-long", choices[0])]))
    return question._replace(buttons=buttons, controls=own)


def _leave_out(rows: int) -> Words:
    return count("Leave it out", "Leave them all out", rows)


def _without_advice(error: LoadstoneError) -> Words:
    """A question less its last sentence, which names the options that the buttons stand for."""
    return joined(error.text.parts[:-1]) if isinstance(error.text, Joined) else error.text


def _about_rows(error: LoadstoneError, work: Work, question: Question) -> Question:
    names = error.choices
    title = count('What about the row "{name}"?', "What about these {n:,} rows?", len(names), name=names[0])
    buttons = [Button(_leave_out(len(names)), [(f"row:{name}", "drop_row") for name in names])]
    if error.option == "drop_row":
        return question._replace(title=title, buttons=buttons)
    kept = count("Keep it as an alternative", "Keep them all as alternatives", len(names))
    buttons.append(Button(kept, [(f"row:{name}", "keep_row") for name in names]))
    values = {"drop_row": _leave_out(1), "keep_row": say("Keep")}
    return Question(
        title,
        _without_advice(error),
        buttons,
        question.cells,
        either=[Control(f"row:{name}", name, "", values) for name in names if len(names) > 1],
    )


def _ignoring(names: Sequence[str]) -> Button:
    label = count('Ignore the column "{name}"', "Ignore these {n:,} columns", len(names), name=names[0])
    return Button(label, [(f"role:{name}", "ignored") for name in names])


def _header_cells(table: Preview, names: Sequence[str]) -> list[Cell]:
    roles = table.column_roles if table.transposed else table.row_roles
    header = max((at for at, role in roles.items() if role == "header"), default=0)
    places = [at for at, name in table.names.items() if name in names]
    return [Cell(at, header) if table.transposed else Cell(header, at) for at in places]


def _about_columns(error: LoadstoneError, work: Work, question: Question) -> Question:
    names = error.choices
    buttons = [_ignoring(names)]
    if error.code not in ("uncalculated", "doubtful-column"):
        label = count("Use it to name the rows", "Use them to name the rows", len(names))
        buttons.append(Button(label, [(f"role:{name}", "label") for name in names]))
    if error.code in ("key-or-criterion", "doubtful-column"):
        buttons.append(Button(count("It is a criterion", "They are criteria", len(names)), [("pin", "")]))
    if error.code == "doubtful-column":
        question = question._replace(text=_without_advice(error))
    return question._replace(buttons=buttons, cells=question.cells or _header_cells(work.table, names))


def _about_cells(error: LoadstoneError, work: Work) -> Question:
    table, cells = work.table, error.cells
    first, *more = error.text.parts if isinstance(error.text, Joined) else [error.text]
    if isinstance(first, Text) and "exclude" in options_in(first) and "cell" in first.parameters:
        first = say('{where}: "{cell}" is not a number.', **first.parameters)
    label = count("Treat the marked cell as missing", "Treat the marked cells as missing", len(cells))
    buttons = [Button(label, [(f"cell:{address_of(cell)}", "") for cell in cells])]
    if error.code == "bad-row-weights":
        label = count("Give this row the weight 0", "Give these rows the weight 0", len(cells))
        buttons = [Button(label, [(f"cell:{address_of(cell)}", "0") for cell in cells])]
    names = dict.fromkeys(table.names.get(cell.row if table.transposed else cell.column) for cell in cells)
    buttons += [_ignoring([name]) for name in list(names)[:3] if name in work.roles and not work.desk.model]
    title = count("A cell needs correcting", "Some cells need correcting", len(cells))
    return Question(title, joined([first, *more, _TYPE_IN]), buttons, cells)


_ANSWERS: Mapping[str, Callable[[LoadstoneError, Work, Question], Question]] = {
    "drop_row": _about_rows,
    "keep_row": _about_rows,
    "exclude": _about_columns,
}


def question_of(error: LoadstoneError, work: Work) -> Question:
    """The answers come from the error's `option`, `choices` and `cells`, so a new question needs no code here."""
    code = error.code
    if code == "no-directions" and work.undirected:
        return about_directions(work)
    if code in ("bad-cell", "infinite-cells", "bad-row-weights") and error.cells and not error.option:
        return _about_cells(error, work)
    title = say("The table cannot be analysed yet") if work.question else say("These choices give no result")
    question = Question(_TITLES.get(code, title), _TEXTS.get(code, error.text), cells=error.cells)
    if code == "table-too-large" and work.table.height <= work.table.width and not work.choices.recipe.transpose:
        return question._replace(buttons=[_TRANSPOSE])
    if code == "missing-cells" and isinstance(error.text, Joined):
        advice = say("Type the values into the marked cells, or choose what to do.")
        question = _by_option(error, work, question._replace(text=joined([error.text.parts[0], advice])))
        zeros = [Button(say("A dash stands for zero"), [("zeros", "-")])] if "zeros" in options_in(error.text) else []
        return question._replace(buttons=[*zeros, *question.buttons])
    answer = _ANSWERS.get(error.option or "", _by_option) if error.choices else _by_option
    return answer(error, work, question)


def about_directions(work: Work) -> Question:
    """Asked until every criterion has a direction."""
    text: Words = say("Loadstone never guesses this: ranking a price as if more were better would give a wrong answer.")
    label = say("More is better for all")
    if len(work.undirected) < len(work.directed):
        label = say("More is better for all the rest")
        text = joined([say("There is no direction yet for {names}.", names=quoted(work.undirected, 20)), text])
    rest = [(f"role:{name}", "benefit") for name in work.undirected]
    buttons = [Button(label, rest)]
    if set(work.undirected) & set(work.categories):
        buttons.insert(0, _answer("method", "pc1"))
    return Question(say("Is more better, or less?"), text, buttons, either=controls.directions(work))


def about_response(work: Work) -> Question:
    """Asked until a regression has its response."""
    text = say(
        "A regression explains one column, the response, by the others. That column is then no criterion in the "
        "other views."
    )
    return Question(say("Which column should be explained?"), text, controls=controls.option_controls(work, "response"))
