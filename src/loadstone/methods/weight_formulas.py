"""The formulas that give weights, each with its explanation and source."""

from __future__ import annotations

import numpy as np

from loadstone.locale import say
from loadstone.methods.chapters import WEIGHTS
from loadstone.numerics import schemes

_UNIT_SUM = r", \quad w_{j} = \frac{h_{j}}{h_{1} + \ldots + h_{n}}"
COMMUNALITY = WEIGHTS.step(
    "communality",
    schemes.communality,
    say("Weights from communalities"),
    [r"h_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{\lambda_{1} + \ldots + \lambda_{n}} v_{jk}^{2}}" + _UNIT_SUM],
    say(
        "A criterion's weight follows its communality: the share of its variance that the q kept components "
        "hold. The weights are scaled to sum to 1. Communalities are a textbook quantity. There is no single source "
        "for using them as weights."
    ),
    ["jolliffe"],
    say("Each criterion was weighted in proportion to its communality."),
)
PC1_ABSOLUTE = WEIGHTS.step(
    "pc1-absolute",
    schemes.pc1_absolute,
    say("Weights from the first component"),
    [r"h_{j} = \left|v_{j1}\right|" + _UNIT_SUM],
    say(
        "A criterion's weight follows the size of its loading on the first component. This is common practice with no "
        "single source. Filmer and Pritchett's wealth index keeps the signs, and so differs from it."
    ),
    ["jolliffe"],
    say("Each criterion was weighted in proportion to its absolute loading on the first component."),
)
SHARE_LOADINGS = WEIGHTS.step(
    "share-absolute-loadings",
    schemes.share_absolute_loadings,
    say("Weights from absolute loadings"),
    [r"h_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{n} \sqrt{\lambda_{k}} \left|v_{jk}\right|}" + _UNIT_SUM],
    say(
        "The sizes of a criterion's loadings are added, each counted by its component's share of the variance. This "
        "is common practice with no single source."
    ),
    ["jolliffe"],
    say(
        "Each criterion was weighted in proportion to the sum of its absolute loadings, each multiplied by its "
        "component's share of the variance."
    ),
)
SHARE_EIGENVECTORS = WEIGHTS.step(
    "share-absolute-eigenvectors",
    schemes.share_absolute_eigenvectors,
    say("Weights from absolute eigenvectors"),
    [r"h_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{n} \left|v_{jk}\right|}" + _UNIT_SUM],
    say(
        "The sizes of a criterion's eigenvector entries are added, each counted by its component's share. This is "
        "common practice with no single source."
    ),
    ["jolliffe"],
    say(
        "Each criterion was weighted in proportion to the sum of its absolute eigenvector entries, each multiplied by "
        "its component's share of the variance."
    ),
)
OECD = WEIGHTS.step(
    "oecd",
    schemes.oecd,
    say("Weights of the OECD Handbook"),
    [r"h_{j} = \max_{k \leq q} {b_{jk}^{2}}" + _UNIT_SUM],
    say(
        "The kept loadings are rotated by varimax to give b. A criterion's weight follows its largest squared one. "
        "This is Loadstone's reduction of the Handbook's worked example, whose weights it reproduces."
    ),
    ["oecd", "kaiser-varimax"],
    say("Each criterion was weighted in proportion to its largest squared loading after varimax rotation ({works})."),
)
EQUAL = WEIGHTS.step(
    "equal",
    np.ones_like,
    say("Equal weights"),
    [r"h_{j} = 1" + _UNIT_SUM],
    say("Every criterion has the same weight. That is a choice too: what is measured twice counts twice."),
    ["oecd"],
    say("The weights were equal."),
)
GIVEN = WEIGHTS.step(
    "given",
    np.asarray,
    say("Given weights"),
    [r"w_{j} = \frac{h_{j}}{h_{1} + \ldots + h_{n}}"],
    say("The analyst's own numbers h are scaled to sum to 1."),
    ["oecd"],
    say("The weights were set by the analyst, and scaled to sum to 1."),
)
ENTROPY = WEIGHTS.step(
    "entropy",
    schemes.entropy_divergence,
    say("Entropy weights"),
    [
        r"p_{ij} = \frac{x_{ij}}{\sum_{l=1}^{m} {x_{lj}}}",
        r"e_{j} = -\frac{1}{\ln m} \sum_{i=1}^{m} {p_{ij} \ln p_{ij}}",
        r"h_{j} = 1 - e_{j}" + _UNIT_SUM,
    ],
    say(
        "The less evenly a criterion is shared among the rows, the lower its entropy e and the larger its weight. "
        "The zero point matters, and directions do not. If any value is negative, x is first scaled from 0 for the "
        "worst to 1 for the best. Row weights count as repeated rows."
    ),
    ["shannon"],
    say("The criteria were weighted by the entropy method ({works})."),
)
CRITIC = WEIGHTS.step(
    "critic",
    schemes.critic_information,
    say("CRITIC weights"),
    [
        r"h_{j} = \frac{s_{j}}{\max_{i} {x_{ij}} - \min_{i} {x_{ij}}} \sum_{l=1}^{n} {\left(1 - d_{j} d_{l} "
        r"r_{jl}\right)}",
        r"w_{j} = \frac{h_{j}}{h_{1} + \ldots + h_{n}}",
    ],
    say(
        "A criterion's weight grows with its spread on a scale from 0 to 1, and with its conflict with the others. "
        "The direction d is +1 for a benefit and −1 for a cost."
    ),
    ["critic"],
    say("The criteria were weighted by the CRITIC method ({works})."),
)
PC1 = WEIGHTS.step(
    "pc1",
    schemes.first_component,
    say("First component as the index"),
    [r"w_{j} = \pm v_{j1}, \quad \sum_{j=1}^{n} {d_{j} w_{j}} \geq 0"],
    say(
        "The coefficients are the first eigenvector, with the sign that agrees better with the directions d. They "
        "keep their own signs, and do not sum to 1. A category has d = −1 if it is named as a cost. If none is, "
        "one that says yes has d = 1. All others have d = 0. The rule for the sign is Loadstone's own."
    ),
    ["filmer"],
    say("The index was the score on the first component ({works})."),
)
KEPT_COMPONENTS = WEIGHTS.step(
    "components",
    schemes.kept_components,
    say("Kept components as the index"),
    [
        r"w_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{\lambda_{1} + \ldots + \lambda_{q}} t_{k} v_{jk}}, \quad "
        r"t_{k} = \pm 1, \quad t_{k} \sum_{j=1}^{n} {d_{j} v_{jk}} \geq 0"
    ],
    say(
        "The scores on the kept components are averaged by their shares of variance, each with the sign t that "
        "agrees better with the directions d. That gives each criterion a signed coefficient. They do not sum to 1."
    ),
    ["jolliffe"],
    say("The index was the mean of the kept component scores, weighted by their shares of the variance."),
)
HIERARCHY = WEIGHTS.step(
    "pillars",
    schemes.combined_moments,
    say("Pillars"),
    [r"P_{ig} = \sum_{j \in g} {\omega_{j} d_{j} z_{ij}}, \quad w_{j} = W_{g} \omega_{j}"],
    say(
        "The criteria of each pillar g are weighed on their own, giving ω. The pillar scores P are then standardised "
        "and weighed in the same way, giving W, and so on up to the top. A criterion's effective weight is the "
        "product. The Handbook describes such hierarchies. Weighing every level by their components is Loadstone's "
        "choice."
    ),
    ["oecd"],
    say("This was done within each aggregate, level by level."),
)
EFFECTIVE = WEIGHTS.step(
    "effective-weights",
    np.prod,
    say("Effective weights"),
    [r"w_{j} = W_{g} \omega_{j}"],
    say(
        "A criterion has the weight ω within its aggregate g, which has the weight W in the whole. Its effective "
        "weight is the product, taken over all levels."
    ),
    ["oecd"],
    say("This was done within each aggregate, level by level."),
)
