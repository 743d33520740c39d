"""What the checks on rows say of one, and the limits that they share."""

from __future__ import annotations

from typing import Literal, NamedTuple

from loadstone.tables.detect.misfits import Misfit

Sign = (
    Misfit
    | Literal[
        "subtotal",
        "worked",
        "group",
        "country",
        "area",
        "twice",
        "unlike",
        "average",
        "nameless",
        "uncoded",
        "large",
        "summary",
        "stateless",
        "stray",
        "straggler",
        "dwarfs",
    ]
)
SAMPLE_ROWS = 200
HEAD_ROWS = 2000
"""A longer batch is searched whole for subtotals if its head has some, and for groups if its head repeats names."""
SUM_FACTOR = 1.5
"""A sum is at least so many times the largest of its neighbours."""
FEWEST_CODED, MOSTLY_CODED = 15, 0.75


class Verdict(NamedTuple):
    """Why a row is no alternative, and whether that is sure. `label` is the one among its labels that shows it."""

    sign: Sign
    sure: bool
    label: str = ""
