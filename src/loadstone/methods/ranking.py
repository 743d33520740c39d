"""Rankings and indices, and how far they can be trusted."""

from __future__ import annotations

from loadstone.locale import say
from loadstone.methods.step import Chapter
from loadstone.numerics import moments, resampling, schemes, scoring

CHAPTER = Chapter(
    "ranking",
    say("Ranking and indices"),
    assumptions=[
        say("Each criterion is a benefit or a cost over its whole range, and you have said which."),
        say("A poor value on one criterion can be made up by a good value on another."),
    ],
    limits=[
        say("Scores compare only within one fit. Adding or removing an alternative can reverse two others."),
        say("The method and the scaling can change the winner."),
    ],
    unsuitable=[say("If some value is unacceptable whatever the rest, remove those alternatives first.")],
    mistakes=[
        say("Ranking a price as a benefit."),
        say("Refitting an index each year and comparing the scores. Fit the years together, or apply a saved model."),
        say("Ignoring survey weights, which moves households between quantiles."),
    ],
)

PILLARS = CHAPTER.step(
    "pillars",
    schemes.pillar_covariances,
    say("Pillars"),
    [r"P_{ig} = \sum_{j \in g} {\omega_{j} d_{j} z_{ij}}, \quad w_{j} = W_{g} \omega_{j}"],
    say(
        "The criteria of each pillar g are weighed on their own, giving ω. The pillar scores P are then weighed in "
        "the same way, giving W. A criterion's effective weight is the product."
    ),
    ["oecd"],
)
ZSCORE = CHAPTER.step(
    "zscore",
    scoring.zscore,
    say("Z-score scaling"),
    [r"u_{ij} = d_{j} z_{ij}"],
    say("The direction d is +1 for a benefit and −1 for a cost. Neither units nor origins matter."),
    ["oecd"],
)
MINMAX = CHAPTER.step(
    "minmax",
    scoring.minmax,
    say("Min-max scaling"),
    [r"u_{ij} = \frac{x_{ij} - x_{j}^{-}}{x_{j}^{+} - x_{j}^{-}}"],
    say("A criterion's worst value becomes 0 and its best becomes 1. For a cost, the best is the lowest."),
    ["oecd"],
)
VECTOR = CHAPTER.step(
    "vector",
    scoring.vector,
    say("Vector scaling"),
    [r"u_{ij} = \frac{1 - d_{j}}{2} + d_{j} \frac{x_{ij}}{\sqrt{\sum_{l=1}^{m} {x_{lj}^{2}}}}"],
    say(
        "Each criterion is divided by its length. The direction d is +1 for a benefit and −1 for a cost. Units do "
        "not matter, but the zero point does."
    ),
    ["hwang"],
)
WEIGHTED_VECTOR = CHAPTER.step(
    "weighted-vector",
    scoring.vector,
    say("Vector scaling with row weights"),
    [r"u_{ij} = \frac{1 - d_{j}}{2} + d_{j} \frac{x_{ij}}{\sqrt{m \sum_{l=1}^{m} {p_{l} x_{lj}^{2}}}}"],
    say(
        "Each criterion is divided by its length, in which each row counts by p, its share of the row weight. The "
        "direction d is +1 for a benefit and −1 for a cost."
    ),
    ["hwang"],
)
SUM = CHAPTER.step(
    "sum",
    scoring.weighted_sum,
    say("Weighted sum"),
    [r"S_{i} = \sum_{j=1}^{n} {w_{j} u_{ij}}"],
    say("An alternative's score is the sum of its scaled values, each times its weight. Higher is better."),
    ["oecd"],
)
TOPSIS = CHAPTER.step(
    "topsis",
    scoring.topsis,
    say("TOPSIS"),
    [
        r"D_{i}^{+} = \sqrt{\sum_{j=1}^{n} {w_{j}^{2} \max\left(0, u_{j}^{+} - u_{ij}\right)^{2}}}",
        r"D_{i}^{-} = \sqrt{\sum_{j=1}^{n} {w_{j}^{2} \max\left(0, u_{ij} - u_{j}^{-}\right)^{2}}}",
        r"S_{i} = \frac{D_{i}^{-}}{D_{i}^{+} + D_{i}^{-}}",
    ],
    say(
        "The score runs from 0, at the point that is worst on every criterion, to 1 at the point that is best on "
        "all. A criterion's part in it is its share of the squared distance from the worst point. The "
        "bound at 0 matters only for a row outside the fitted range, which is not punished for beating the best."
    ),
    ["hwang"],
)
PC1 = CHAPTER.step(
    "pc1",
    scoring.first_component,
    say("First component as the index"),
    [r"S_{i} = \pm \sum_{j=1}^{n} {v_{j1} z_{ij}}, \quad \pm \sum_{j=1}^{n} {d_{j} v_{j1}} \geq 0"],
    say("The score is that of the first component, with the sign that agrees better with the directions d."),
    ["filmer"],
)
RANKS = CHAPTER.step(
    "ranks",
    scoring.ranks,
    say("Ranks"),
    [r"\rho_{i} = 1 + \left|\left\{l : S_{l} > S_{i}\right\}\right|"],
    say("The highest score has rank 1. Equal scores share a rank, and the next ranks are skipped."),
    ["oecd"],
)
QUANTILES = CHAPTER.step(
    "quantiles",
    scoring.cut_points,
    say("Quantile groups"),
    [r"c_{g} = \min\left\{S : F\left(S\right) \geq \frac{g}{K}\right\}"],
    say(
        "F is the share of rows, or of row weight, with a score up to S. Group 1 has the lowest scores. A score on "
        "a cut point falls below it, so ties stay together and the shares can be uneven."
    ),
    ["filmer"],
)

METHODS = {step.key: step for step in (SUM, TOPSIS, PC1)}
SCALINGS = {step.key: step for step in (ZSCORE, MINMAX, VECTOR)}

SENSITIVITY = Chapter(
    "sensitivity",
    say("Sensitivity"),
    assumptions=[say("The bootstrap treats the rows as a random sample of the alternatives that might have been.")],
    limits=[
        say("The intervals show the effect of the choice of rows, not of errors in the cells."),
        say("With few rows the intervals are rough, and those of the largest eigenvalues lie too high."),
    ],
    unsuitable=[say("Rows that are tied together, such as one country's years, make the intervals too narrow.")],
    mistakes=[say("Holding the weights fixed while the data change, which hides most of the uncertainty.")],
)

LEAVE_ONE_OUT = SENSITIVITY.step(
    "leave-one-out",
    moments.downdate,
    say("Leaving out each row"),
    [
        r"C_{\left(i\right)} = C - \frac{m}{m - 1} \left(x_{i} - \overline{x}\right) \left(x_{i} - "
        r"\overline{x}\right)^{T}"
    ],
    say(
        "Row i is taken out of the centred cross-products C, and everything is fitted again, including the number "
        "of components unless you fixed it. With row weights, m / (m − 1) becomes wW / (W − w)."
    ),
    ["critchley"],
)
INFLUENCE = SENSITIVITY.step(
    "influence",
    resampling.influence,
    say("Screening rows by influence"),
    [r"\Delta r_{jl} = -\frac{1}{m} \left(z_{ij} z_{il} - r_{jl} \frac{z_{ij}^{2} + z_{il}^{2}}{2}\right)"],
    say(
        "To first order, this is how R moves without row i. When there are too many rows to leave out each, those "
        "that so move a communality weight the most are left out in turn. With very many criteria, the rows "
        "furthest from the mean are."
    ),
    ["critchley"],
)
BOOTSTRAP = SENSITIVITY.step(
    "bootstrap",
    resampling.drawn_sums,
    say("Bootstrap"),
    [
        r"C^{\left(b\right)} = \sum_{i=1}^{m} {c_{i}^{\left(b\right)} \left(x_{i} - "
        r"\overline{x}^{\left(b\right)}\right) \left(x_{i} - \overline{x}^{\left(b\right)}\right)^{T}}"
    ],
    say(
        "Draw b picks m rows with replacement, row i being picked c times, and everything is fitted again. An "
        "interval holds the middle 95% of the draws. Each draw's weights and scaling rank all the alternatives."
    ),
    ["efron"],
)
AGREEMENT = SENSITIVITY.step(
    "agreement",
    scoring.rank_correlations,
    say("Agreement between rankings"),
    [r"r_{s} = \frac{s\left(\rho_{A}, \rho_{B}\right)}{s\left(\rho_{A}\right) s\left(\rho_{B}\right)}"],
    say("Spearman's correlation between two rankings is 1 when they put the alternatives in the same order."),
    ["spearman"],
)
