"""The summary that opens a report: the answer, how firm it is, and what could not be done."""

from __future__ import annotations

import numpy as np

from loadstone.analysis.grouped.result import Grouped
from loadstone.analysis.regression.result import Regression
from loadstone.analysis.sensitivity.verdict import Winner
from loadstone.analysis.study import Study
from loadstone.documents.blocks import Block, Paragraph
from loadstone.documents.report.components import first_share, reliability_sentence, suitability
from loadstone.documents.report.data import size_sentences
from loadstone.documents.report.limits import reported_findings
from loadstone.documents.sections.details import p_value
from loadstone.documents.sections.ranking import winner_sentence
from loadstone.documents.sections.weights import extremes_sentence
from loadstone.locale import Words, count, joined, quoted, say

_OMITTED = {
    "ranking": say("There is no ranking."),
    "sensitivity": say("There is no sensitivity analysis."),
    "regression": say("There is no regression."),
}


def answer(study: Study) -> list[Block]:
    parts = size_sentences(study)
    parts += _groups(study.by) if study.by else []
    parts += _decision(study) if study.kind.weighs else []
    parts += _equation(study.regression) if study.regression else []
    parts += _components(study) if study.shows_components else []
    if any(finding.level == "warning" for finding in reported_findings(study)):
        parts.append(say("These conclusions are subject to warnings about the data or the method."))
    omitted = (Paragraph(joined([_OMITTED[part], why])) for part, why in study.omitted.items())
    return [Paragraph(joined(parts)), *omitted]


def _groups(result: Grouped) -> list[Words]:
    parts: list[Words] = [say('The analysis was repeated for each value of "{column}".', column=result.column)]
    if means := result.mean_ranks:
        best = [name for name, mean in means.items() if mean == means.array[0]]
        parts.append(
            say("The best mean rank, {mean:.1f}, is that of {names}.", mean=float(means.array[0]), names=quoted(best))
        )
    scope = say(
        "The worked steps, the checks of robustness and the rest of this summary cover only the last group, {group}.",
        group=[*result.by][-1],
    )
    return [*parts, scope]


def _decision(study: Study) -> list[Words]:
    ranking, checks, weighting = study.ranking, study.checks, study.weighting
    scheme, method = weighting.method.name, study.fit.recipe.aggregation.name
    if ranking and not weighting.coefficients:
        parts: list[Words] = [
            say("The scores were computed with {method} and {weights}.", method=method, weights=scheme)
        ]
    else:
        parts = [say("The analysis was made with {weights}.", weights=scheme)]
    if weighting.method.reads_data and not weighting.coefficients:
        parts += checks.weight_sentences[:1] if checks and not ranking else [extremes_sentence(weighting.weights)]
    if ranking and ranking.quantiles and study.classifies:
        parts += [first_share(ranking.fit)] if ranking.coefficients else []
        return [*parts, say("The index divides the sample into {k} groups.", k=len(ranking.quantiles))]
    parts += [winner_sentence(ranking.standing)] if ranking else []
    return [*parts, _verdict(checks.winner)] if checks and checks.winner else parts


def _verdict(winner: Winner) -> Words:
    if winner.holds:
        return say("The winner holds in the checks of robustness.")
    if winner.holds_as_weighed:
        return say('The winner holds with these weights. With others, its main rival is "{name}".', name=winner.rival)
    if winner.rival:
        return say('The winner does not hold in every check, and its main rival is "{name}".', name=winner.rival)
    return say("The winner does not hold in every check.")


def _components(study: Study) -> list[Words]:
    result = study.components
    q = result.n_components
    kept = count(
        "Principal component analysis retained {n} component, which accounts for {share:.1%} of the variance.",
        "Principal component analysis retained {n:,} components, which account for {share:.1%} of the variance.",
        q,
        share=float(result.spectrum.shares[:q].sum()),
    )
    scales = reliability_sentence(result) if "reliability" in study.details else []
    doubt = [suitability(result)] if result.adequacy.worthwhile is False or result.adequacy.shares_little else []
    return [kept, *scales, *doubt]


def _equation(result: Regression) -> list[Words]:
    about = {"share": result.quality.r_squared, "response": result.response}
    if result.fit.recipe.differences:
        text: Words = count(
            'A regression on {n} component explains {share:.1%} of the variance of the changes in "{response}".',
            'A regression on {n:,} components explains {share:.1%} of the variance of the changes in "{response}".',
            result.n_components,
            **about,
        )
    else:
        text = count(
            'A regression on {n} component explains {share:.1%} of the variance of "{response}".',
            'A regression on {n:,} components explains {share:.1%} of the variance of "{response}".',
            result.n_components,
            **about,
        )
    if result.n_components == len(result.fit.names):
        text = joined([text, say("With every component kept, it is the same as ordinary least squares.")])
    if result.significance.withheld:
        return [say("No valid test can be given for these data, so the fit is not evidence of a relation."), text]
    error = say("Its typical error on observations left out of the fit is {error:,.5g}.", error=result.error)
    parts: list[Words] = [text] if np.isnan(result.error) else [text, error]
    if test := result.headline:
        relation = say("The relation is significant at the 5% level ({p}).", p=p_value(test.p))
        chance = say("The relation is not significant at the 5% level ({p}).", p=p_value(test.p))
        parts.append(relation if test.p <= 0.05 else chance)
    return parts
