"""The command's options. Each is defined once, and a command gets those that its Python verb takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import click

from loadstone.analysis.settings import CHOICES, flag
from loadstone.locale import LANGUAGES

_LIST: dict[str, Any] = {"multiple": True, "metavar": "NAMES"}
_SWITCH: dict[str, Any] = {"is_flag": True}

GROUPS: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "The table": {
        "label": ("Columns that name the rows. By default: text columns, and leading id, code or year columns.", _LIST),
        "criteria": ("Use only these columns as criteria.", _LIST),
        "exclude": ("Leave out these columns.", _LIST),
        "sheet": ("The workbook's sheet to read.", {"metavar": "NAME"}),
        "transpose": ("The criteria are in rows, and the alternatives in columns.", _SWITCH),
        "drop_row": ("Leave out these rows.", _LIST),
        "keep_row": ("Keep these rows, although they look like totals.", _LIST),
        "decimal": ("The decimal mark, a point or a comma.", {"metavar": "MARK"}),
        "separator": ("The character between cells.", {"metavar": "CHAR"}),
        "encoding": ("The text encoding, such as utf-8 or cp1254.", {"metavar": "NAME"}),
        "missing": ("What to do about missing cells. By default they stop the run.", {}),
        "row_weights": ("A column of survey or population weights.", {"metavar": "COLUMN"}),
        "matrix": ("The file is a correlation or covariance matrix, full or one triangle.", _SWITCH),
        "n_rows": ("The number of rows that the matrix was computed from.", {"type": int, "metavar": "M"}),
        "scheduler": ("Read a folder or glob on the Dask cluster at this address.", {"metavar": "ADDRESS"}),
    },
    "The method": {
        "response": ("The column to explain.", {"metavar": "COLUMN"}),
        "n_components": ("Keep exactly this many components.", {"type": int, "metavar": "Q"}),
        "retain": ("The rule for how many to keep. Default: kaiser; in a regression, cross-validation.", {}),
        "variance": (
            "Keep the fewest components that hold this share, such as 0.85.",
            {"type": float, "metavar": "SHARE"},
        ),
        "covariance": ("Decompose covariances. Not for weights.", _SWITCH),
        "spearman": ("Use the correlations of ranks.", _SWITCH),
        "scheme": ("How components become weights. Default: communality.", {}),
        "rotate": ("Rotate the kept components.", {}),
        "intervals": ("Show eigenvalue intervals by this method. Default: delta.", {}),
        "component_names": ("Your names for the components.", _LIST),
        "groups": ("Divide the rows into this many groups.", {"type": int, "metavar": "K"}),
        "folds": ("Cross-validation folds. Default: 10, or loo up to 100 rows.", {"metavar": "K|loo"}),
        "draws": ("Draws for the bootstrap and parallel analysis. Default: 1000.", {"type": int, "metavar": "N"}),
        "seed": ("The seed of those draws and of the folds. Default: 0.", {"type": int, "metavar": "N"}),
    },
    "Ranking": {
        "cost": ("The criteria where less is better. The others are benefits.", _LIST),
        "all_benefit": ("More is better for every criterion.", _SWITCH),
        "method": ("How weights and values become a score. Default: sum.", {}),
        "normalize": ("How values are scaled. Default: zscore; for topsis, vector.", {}),
        "pillar": ("A pillar and its criteria. Repeat it for each pillar.", {"multiple": True, "metavar": "NAME=A,B"}),
        "quantiles": ("Divide the scores into this many quantile groups.", {"type": int, "metavar": "K"}),
        "period": ("The column of years or waves, for a panel.", {"metavar": "COLUMN"}),
    },
    "Output": {
        "json": ("Print JSON at full precision.", _SWITCH),
        "output": ("Write to this file.", {"metavar": "FILE"}),
        "show": (
            "Add details: tests, intervals, tables, blocks, decomposition, geometry, outliers, groups or all.",
            {"multiple": True, "metavar": "PARTS"},
        ),
        "steps": ("Show every step, with its formula and its table.", _SWITCH),
        "save": ("Save the fitted model, for loadstone apply.", {"metavar": "MODEL.json"}),
        "ranks": ("Write ranks with -o. Default: only if the table fits in memory.", {"default": None}),
        "lang": ("The language of the output.", {"type": click.Choice(LANGUAGES), "default": "en"}),
    },
}
_SPELLINGS = {"output": ["-o", "--output"], "ranks": ["--ranks/--no-ranks"]}


def options_for(keys: Iterable[str], required: Iterable[str] = (), output: str | None = None) -> list[click.Parameter]:
    """The options for some keywords. `output` says what ``-o`` writes."""
    # These are taken only to say why they do not apply: weights need correlations, and a ranking needs rows.
    hidden = ["covariance"] * ("scheme" in keys) + ["matrix", "n_rows"] * ("method" in keys and "rotate" not in keys)
    found: list[click.Parameter] = []
    for group in GROUPS.values():
        for key, (text, settings) in group.items():
            if key in keys:
                text = output if key == "output" and output else text
                if key in CHOICES:
                    text, settings = f"{text} One of: {', '.join(CHOICES[key])}.", {"metavar": "NAME"}
                names = [*_SPELLINGS.get(key, [flag(key)]), key]
                unlisted = key in hidden
                found.append(click.Option(names, help=text, required=key in required, hidden=unlisted, **settings))
    return found


class GroupedCommand(click.Command):
    """Lists its options under the headings of `GROUPS`."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {param.name: record for param in self.get_params(ctx) if (record := param.get_help_record(ctx))}
        for title, group in GROUPS.items():
            if own := [records.pop(key) for key in group if key in records]:
                with formatter.section(title):
                    formatter.write_dl(own)
        with formatter.section("Other"):
            formatter.write_dl([record for record in records.values() if record[0].startswith("-")])
