"""Small tables to try things on."""

from __future__ import annotations

from pathlib import Path

from loadstone.errors import OptionError
from loadstone.locale import say

EXAMPLES = {
    "states": say(
        "Crime and living conditions in the 50 US states and the District of Columbia, 2009. Public domain: "
        "US Census Bureau, as compiled by statsmodels."
    ),
    "suppliers": say("A decision matrix of twelve suppliers, with cost and benefit criteria. The numbers are made up."),
    "longley": say(
        "US employment and six collinear factors, 1947 to 1962, for regression. Public domain: Longley (1967)."
    ),
}


def example(name: str = "states") -> Path:
    """The path of an example's CSV file, which any verb takes as its data.

    The examples are ``"states"`` and ``"longley"`` (real, public domain) and ``"suppliers"`` (made up).
    """
    if name not in EXAMPLES:
        text = say('There is no example "{name}". Choose one of {choices}.', name=name, choices=", ".join(EXAMPLES))
        raise OptionError("unknown-example", text, choices=list(EXAMPLES))
    return Path(__file__).with_name(f"{name}.csv")
