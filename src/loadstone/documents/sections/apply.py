"""A saved model applied to a table."""

from __future__ import annotations

from loadstone.analysis.models.applied import Applied
from loadstone.documents.blocks import SIGNIFICANT, Block, Paragraph
from loadstone.documents.grids import HIGH, LOW, View, labelled, part_note, table_grid
from loadstone.documents.sections.ranking import method_sentence, standing_blocks
from loadstone.documents.sections.weights import weights_grid
from loadstone.locale import say
from loadstone.methods.worked import ALTERNATIVE


def model_paragraph(result: Applied) -> Paragraph:
    body = result.model.body
    text = say(
        "The model was saved by {kind}, from {m:,} rows. Nothing was refitted.", kind=body["kind"], m=body["n_rows"]
    )
    return Paragraph(text)


def _titles(result: Applied) -> dict[str, str]:
    """The labels of the new table, and before them those of the model's structure."""
    structure = result.model.body["settings"].get("structure")
    saved = {own["name"]: own["title"] for own in structure if own.get("title")} if isinstance(structure, list) else {}
    return {**result.source.titles, **saved}


def blocks(result: Applied, view: View) -> list[Block]:
    kind, saved = result.model.kind, result.model.body["result"]
    found: list[Block] = [model_paragraph(result)]
    if kind == "weights":
        return [*found, labelled(weights_grid(result.weights, view), _titles(result), view)]
    if kind == "rank":
        found.append(Paragraph(method_sentence(saved["method"], saved["normalize"], saved["directions"])))
        return found + standing_blocks(result.standing, view)
    if result.source.kind == "cluster":
        return found
    table = result.rows.to_table(view.rows // 2)
    note = part_note(len(table), result.n_rows)
    if kind == "pca":
        return [*found, table_grid(say("Scores"), table, view, ".4f", ALTERNATIVE, note=note)]
    caption = say('Predictions of "{response}", with 95% intervals', response=saved["response"])
    headings = {"prediction": say("Prediction"), "low": LOW, "high": HIGH}
    return [*found, table_grid(caption, table, view, SIGNIFICANT, ALTERNATIVE, headings, note=note)]
