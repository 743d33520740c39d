"""What a regression's reader must be told."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from loadstone.analysis.fitting.treatment import treatment_findings
from loadstone.analysis.regression.series import differences_sentence
from loadstone.findings import Finding, note, warning
from loadstone.locale import quoted, say
from loadstone.numerics.arrays import ratio

if TYPE_CHECKING:
    from loadstone.analysis.regression.result import Regression

MUCH = 0.1
"""A dropped component is reported if it explains this share of the response, or this much of what is unexplained."""


def _copies_of_response(result: Regression) -> list[str]:
    """The factors that have the response's name, or are perfectly correlated with it."""
    spectrum = result.fit.spectrum
    exact = np.abs(spectrum.vectors() @ (result.slopes * spectrum.values)) > 1 - 1e-10
    return [name for name, same in zip(result.fit.names, exact, strict=True) if same or name == result.response]


def regression_findings(result: Regression) -> list[Finding]:
    """Those of the fit, of the equation and of its tests."""
    found, q = [*result.fit.findings, *result.kept.findings()], result.n_components
    dropped = result.explained.array[q:]
    chance = ratio(result.unexplained[q - 1], result.fit.m - q - 1)  # what a useless component explains on average
    if len(dropped) and dropped.max() > max(min(MUCH, 2.5 * MUCH * result.unexplained[q - 1]), 0.01, 4 * chance):
        text = say(
            "Component {k} was dropped, yet it explains {share:.1%} of the response. A component with little "
            "variance can still matter: compare with {--components:{k}}.",
            k=q + 1 + int(dropped.argmax()),
            share=float(dropped.max()),
        )
        found.append(warning("dropped-component", text))
    if copies := _copies_of_response(result):
        text = say(
            "{names} seems to be the response again, so the equation explains it by itself. Leave it out with "
            "{--exclude}.",
            names=quoted(copies),
        )
        found.append(warning("response-among-factors", text))
    if result.sign_changes:
        text = say("Least squares gives the other sign to {names}.", names=quoted(result.sign_changes))
        found.append(note("sign-differs", text))
    if result.fit.singular:
        text = say("With singular factors, least squares has no single solution, and VIF is undefined.")
        found.append(note("not-applicable", text))
    if result.error > result.fit.summary.moments.deviations[-1]:
        text = say("In cross-validation the equation predicts no better than the response's mean.")
        found.append(warning("no-predictive-power", text))
    if result.fit.recipe.differences:
        found += treatment_findings(result.fit.summary._replace(sample=result.levels.screened(winsorise=False)), [])
        found.append(note("differenced", differences_sentence(result.levels, result.fit)))
    return [*found, *_test_findings(result)]


def _test_findings(result: Regression) -> list[Finding]:
    significance, found = result.significance, []
    if result.units:
        effect = say("Errors, tests and cross-validation leave out whole units.")
        found.append(result.units.finding(result.fit.summary, effect))
    if significance.withheld:
        return [*found, significance.withheld]
    if significance.shared:
        text = say(
            "The units share a trend or shocks, which can make unrelated series seem related. Tests and intervals "
            "allow for that, but the coefficients and R² include it."
        )
        found.append(note("shared-periods", text))
    if np.isnan(significance.df(result.n_components)):
        text = say(
            "An equation that fits every row exactly leaves nothing to estimate errors, tests or intervals from."
        )
        found.append(warning("exact-fit", text))
    elif significance.untestable:
        text = say(
            "There are too few rows to test all the factors together, and a test of the components that "
            "cross-validation chose would pass too easily. For a test, fix their number with {--components}."
        )
        found.append(note("no-headline-test", text))
    elif significance.filled and not result.fit.singular:
        text = say(
            "Filled cells bias the least-squares coefficients, so those have no tests or intervals. {--missing:drop} "
            "gives them from the complete rows."
        )
        found.append(note("filled-factors", text))
    return found
