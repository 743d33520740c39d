"""The blocks of each kind of result. The terminal, notebooks, reports and the page all show these."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from loadstone.analysis.result import Result
from loadstone.documents.blocks import Block, Paragraph
from loadstone.documents.grids import View
from loadstone.locale import Words, count, joined, quoted, say

_MODULES = {"pca": "components", "bootstrap": "sensitivity", "leave_one_out": "sensitivity", "rank": "ranking"}


def blocks_of(result: Result, view: View, show: Sequence[str] = ()) -> list[Block]:
    """A result's own sections. `show` names the details of a component or sensitivity analysis."""
    module = import_module(f"{__name__}.{_MODULES.get(result.kind, result.kind)}")
    found: list[Block] = (
        module.blocks(result, view, show)
        if result.kind in ("pca", "sensitivity", "by")
        else module.blocks(result, view)
    )
    return found


def what_was_read(result: Result, tone: Literal["plain", "aside"] = "aside") -> list[Block]:
    """What was read, and what was left out."""
    source, reading = result.source, result.source.reading
    size = {
        "rows": count("{n} row", "{n:,} rows", result.rows_read),
        "criteria": count("{n} criterion", "{n:,} criteria", len(result.criteria)),
    }
    parts: list[Words] = [say("{rows} and {criteria}.", **size)]
    if reading.name:
        details = joined([reading.name, *reading.details], ", ")
        parts = [say("Read {rows} and {criteria} from {file}.", file=details, **size)]
    if result.n_rows < result.rows_read:
        parts.append(say("Only {n:,} rows are analysed.", n=result.n_rows))
    if source.label_names and not result.settings.get("matrix"):
        parts.append(say("Rows are named by {names}.", names=quoted(source.label_names)))
    if reading.left_out:
        parts.append(say("Left out: {parts}.", parts=joined(reading.left_out, "; ")))
    return [Paragraph(joined(parts), tone)]
