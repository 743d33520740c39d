"""A study in sentences: the methods paragraph of a paper."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.panel import read_panel
from loadstone.analysis.fitting.retention import Kept, worked_rule
from loadstone.analysis.regression.result import Regression
from loadstone.documents.report.editing import MOST_NAMED
from loadstone.locale import Words, count, joined, quoted, say
from loadstone.methods import STEPS
from loadstone.methods.retention import RULES
from loadstone.methods.sensitivity import BOOTSTRAP
from loadstone.methods.step import citation
from loadstone.methods.worked import Worked
from loadstone.numerics.arrays import Floats
from loadstone.recipe.recipe import Recipe
from loadstone.version import __version__

if TYPE_CHECKING:
    from loadstone.analysis.study import Study


_FOR_MANY = {
    "divide": say("Before the analysis, several columns were divided by denominators, which are listed below."),
    "log": say("Natural logarithms were taken of several columns, which are listed below."),
    "dummies": say("Each category of the categorical variables entered as a 0/1 variable."),
}
"""What is said of a step whose table names more columns than a sentence should."""


def methods_paragraph(study: Study) -> Words:
    """What was done, with citations."""
    subject = study.shown[0].fit
    parts = [*_sample(study, subject), *_sentences(subject.worked_preparation)]
    if study.kind.weighs:
        parts += _weights(study)
    if study.shows_components:
        parts += _components(study)
    if study.regression:
        parts += _regression(study.regression)
    distinct = {str(part): part for part in parts}
    return joined([*distinct.values(), say("The analysis was run in Loadstone {version}.", version=__version__)])


def _cited(*keys: str) -> Words:
    return citation(dict.fromkeys(source for key in keys for source in STEPS[key].sources))


def _sentences(steps: Iterable[Worked]) -> list[Words]:
    found = []
    for worked in steps:
        many = len(worked.about.get("names", ())) > MOST_NAMED
        found.append(_FOR_MANY[worked.step.key] if many and worked.step.key in _FOR_MANY else worked.sentence)
    return [sentence for sentence in found if sentence]


def _sample(study: Study, fit: Fit) -> list[Words]:
    gaps, n = fit.summary.gaps, len(fit.criteria)
    if fit.recipe.matrix:
        text = say(
            "The analysis started from the correlation matrix of {n:,} criteria, which had been computed from {m:,} "
            "rows.",
            n=n,
            m=fit.n_rows,
        )
        return [text]
    parts: list[Words] = [say("The data matrix had {m:,} rows and {n:,} columns.", n=n, m=fit.n_rows - gaps.weightless)]
    if study.by:
        text = say(
            'Each of the {k:,} groups in "{column}" was analysed separately. The figures in this section are for '
            "the group {value}.",
            k=len(study.by.by),
            column=study.by.column,
            value=study.group,
        )
        parts.insert(0, text)
    for column, values in fit.recipe.where:
        parts.append(
            say(
                'Only the rows were used where "{column}" is one of: {values}.', column=column, values=", ".join(values)
            )
            if len(values) > 1
            else say('Only the rows where "{column}" is {value} were used.', column=column, value=values[0])
        )
    if gaps.dropped:
        parts.append(
            count(
                "Besides these, {n} incomplete row was left out.",
                "Besides these, {n:,} incomplete rows were left out.",
                gaps.dropped,
            )
        )
    if dropped := fit.recipe.drop_row:
        parts.append(say("These rows were excluded by the analyst: {names}.", names=quoted(dropped, MOST_NAMED)))
    if gaps.weightless:
        parts.append(
            count(
                "{n} row has weight 0 and did not enter the fit.",
                "{n:,} rows have weight 0 and did not enter the fit.",
                gaps.weightless,
            )
        )
    return [*parts, *_periods(study)] if fit.recipe.period and fit.has_rows else parts


def _periods(study: Study) -> list[Words]:
    sample = study.shown[0].fit.original
    panel = read_panel(sample)
    fitted = np.concatenate([panel.period[block.positions] for block in sample.fitted_blocks()])
    periods = [panel.periods[code] for code in np.unique(fitted).tolist()]
    pooled = say(
        "All {k:,} periods, from {first} to {last}, were pooled in one fit.",
        k=len(periods),
        first=periods[0],
        last=periods[-1],
    )
    return [pooled, say("Ranks are within each period.")] if study.kind.weighs and study.ranking else [pooled]


def _decomposed(fit: Fit, by_levels: bool = False) -> list[Words]:
    works = _cited("decompose", "correlate")
    if by_levels:
        text = say(
            "Principal component analysis ({works}) was applied to the correlations among the members of each "
            "aggregate.",
            works=works,
        )
    elif fit.recipe.covariance:
        text = say("Principal component analysis ({works}) was applied to the covariance matrix.", works=works)
    else:
        text = say("Principal component analysis ({works}) was applied to the correlation matrix.", works=works)
    return [text, *_sentences(fit.worked_correlations)]


def _retained(recipe: Recipe, kept: Kept, shares: Floats) -> list[Words]:
    parts = _sentences([worked_rule(recipe, [])])
    if kept.asked == 0:
        return [*parts, say("The rule retained no component, so the first alone was used.")]
    text = count(
        "This gave {n} component, with {share:.1%} of the variance.",
        "This gave {n:,} components, with {share:.1%} of the variance.",
        int(kept.q),
        share=float(shares[: int(kept.q)].sum()),
    )
    return [*parts, text]


def _components(study: Study) -> list[Words]:
    result = study.components
    recipe, adequacy, parts = result.fit.recipe, result.adequacy, _decomposed(result.fit)
    if adequacy.kmo is not None and adequacy.bartlett.p is not None:
        text = say(
            "Its suitability was judged by the Kaiser-Meyer-Olkin measure ({kmo_works}) and the test of sphericity "
            "({works}).",
            kmo_works=_cited("kmo"),
            works=_cited("bartlett"),
        )
        parts.append(text)
    parts += _retained(recipe, result.kept, result.spectrum.shares)
    if recipe.rotate and result.n_components > 1:
        text = say(
            "For interpretation the components were rotated by {method} with Kaiser normalisation ({works}).",
            method=recipe.rotate,
            works=_cited(recipe.rotate),
        )
        parts.append(text)
    return parts + _sentences(own for own in result.worked_with(study.details) if own.step.key not in RULES)


def _weights(study: Study) -> list[Words]:
    weighting, fit, parts = study.weighting, study.fit, list[Words]()
    if weighting.method.spectral:
        parts += _decomposed(fit, bool(weighting.tree.inner))
    if (kept := weighting.weighed.levels[0].kept) and weighting.method.counts_components and not weighting.tree.inner:
        parts += _retained(fit.recipe, kept, fit.spectrum.shares)
    implied = fit.recipe.aggregation.step if weighting.coefficients else None  # a component's score is such a sum
    parts += _sentences(own for own in (study.ranking or weighting).worked if own.step is not implied)
    if weighting.tree.inner and weighting.method.counts_components and fit.recipe.n_components:
        parts.append(say("At each level, the number of components was at most {q}.", q=fit.recipe.n_components))
    parts += _sentences(study.audit.worked) if study.audit else []
    if not (checks := study.checks):
        return parts
    resampled = not checks.ranks or checks.ranks.resampled or weighting.method.reads_data  # or no interval is shown
    return parts + _sentences(own for own in checks.worked if resampled or own.step is not BOOTSTRAP)


def _regression(result: Regression) -> list[Words]:
    folds, works = result.cross_validation.folds, _cited("cross-validation")
    regressed = count(
        '"{response}" was regressed on {n} principal component ({works}).',
        '"{response}" was regressed on {n:,} principal components ({works}).',
        result.n_components,
        response=result.response,
        works=_cited("component-slopes"),
    )
    if folds == "loo":
        validated = say("The prediction error was estimated by leave-one-out cross-validation ({works}).", works=works)
    else:
        validated = say(
            "The prediction error was estimated by {k}-fold cross-validation ({works}).", k=folds, works=works
        )
    if result.by_error:
        chosen: list[Words] = [say("The number of components with the least error was used.")]
    else:
        chosen = _sentences([worked_rule(result.fit.recipe, [])])
    first = _sentences(own for own in result.worked if own.step.key == "differences")
    return [*first, *_decomposed(result.fit), regressed, validated, *chosen, *_sentences(result.worked)]
