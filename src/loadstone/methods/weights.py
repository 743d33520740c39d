"""From a table to criterion weights."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from loadstone.locale import say
from loadstone.methods.step import Chapter, Step
from loadstone.numerics import gaps, moments, retention, schemes, scoring, spectrum

CHAPTER = Chapter(
    "weights",
    say("Criterion weights"),
    assumptions=[
        say("The criteria are numbers on which differences mean something, and their relations are roughly linear."),
        say("The rows are the alternatives that you care about, or a fair sample of them."),
    ],
    limits=[
        say("The weights describe this set of alternatives, not how important the criteria are. New rows move them."),
        say(
            "The formula rewards correlation. It is often said to favour less redundant criteria, but it does the "
            "opposite: entering a criterion twice nearly doubles its total weight."
        ),
        say(
            "Kaiser's rule is a cliff. A criterion unrelated to the rest has an eigenvalue near 1, and chance "
            "decides whether its weight is large or almost zero."
        ),
        say(
            "With two criteria, or when every component is kept, all weights are equal whatever the data. "
            "This is common with few rows."
        ),
        say("A constant criterion gets weight 0. Exactly collinear criteria still get weights."),
    ],
    unsuitable=[
        say("Where judgement should decide what matters, use a subjective method such as AHP or swing weights."),
        say("Codes for unordered categories, such as 1 for north and 2 for south, are not criteria."),
    ],
    mistakes=[
        say("Mixing the divisors m and m − 1, which lifts every eigenvalue and can keep a component too many."),
        say("Reversing cost criteria before weighing. No weight changes: directions matter only for ranking."),
        say("Giving a weight to a row number, a year or a total."),
    ],
)

MEAN_FILL = CHAPTER.step(
    "mean-fill",
    gaps.fill,
    say("Fill gaps with means"),
    [r"x_{ij} = \overline{x}_{j}"],
    say("A missing cell takes the mean of the cells that its criterion has. This weakens correlations a little."),
    ["jolliffe"],
)
IMPUTE = CHAPTER.step(
    "impute",
    gaps.impute,
    say("Impute gaps from components"),
    [r"\hat{z}_{ij} = \sum_{k=1}^{q} {\frac{\lambda_{k} - \sigma^{2}}{\lambda_{k}} f_{ik} v_{jk}}"],
    say(
        "Starting from means, each missing cell is predicted from the components of the filled table, again and "
        "again until nothing moves. The prediction is shrunk by σ², the mean of the eigenvalues not kept by "
        "Kaiser's rule. This strengthens correlations a little."
    ),
    ["josse"],
)
PAIRWISE = CHAPTER.step(
    "pairwise",
    gaps.pairwise_correlations,
    say("Correlate pair by pair"),
    [r"r_{jl} = \frac{s_{jl}}{s_{j} s_{l}}, \quad i \in I_{j} \cap I_{l}"],
    say("Each correlation, with its means and deviations, comes from the rows that have both of its cells."),
    ["jolliffe"],
)
REPAIR = CHAPTER.step(
    "repair",
    spectrum.make_semidefinite,
    say("Make the matrix a possible one"),
    [
        r"C = \sum_{k=1}^{n} {\max\left(\lambda_{k}, 0\right) v_{k} v_{k}^{T}}",
        r"r_{jl} = \frac{c_{jl}}{\sqrt{c_{jj} c_{ll}}}",
    ],
    say(
        "Correlations that were rounded, or taken from different rows, can contradict each other. Negative "
        "eigenvalues, if there are any, are set to zero and the diagonal is scaled back to 1."
    ),
    ["jolliffe"],
)
SPEARMAN = CHAPTER.step(
    "spearman",
    scoring.midranks,
    say("Replace values by ranks"),
    [r"x_{ij} \to L_{ij} + \frac{E_{ij} + 1}{2}"],
    say(
        "Each value becomes its rank within its criterion: L rows have a lower value and E rows the same one. "
        "The correlations of ranks are Spearman's."
    ),
    ["spearman"],
)
MOMENTS = CHAPTER.step(
    "moments",
    moments.moments_of,
    say("Means and standard deviations"),
    [
        r"\overline{x}_{j} = \frac{1}{m} \sum_{i=1}^{m} {x_{ij}}",
        r"s_{j} = \sqrt{\frac{1}{m - 1} \sum_{i=1}^{m} {\left(x_{ij} - \overline{x}_{j}\right)^{2}}}",
    ],
    say("The table has m rows and n criteria. Each criterion has a mean and a sample standard deviation."),
    ["jolliffe"],
)
WEIGHTED_MOMENTS = CHAPTER.step(
    "weighted-moments",
    moments.moments_of,
    say("Means and standard deviations with row weights"),
    [
        r"\overline{x}_{j} = \sum_{i=1}^{m} {p_{i} x_{ij}}",
        r"s_{jl} = \frac{\sum_{i=1}^{m} {p_{i} \left(x_{ij} - \overline{x}_{j}\right) \left(x_{il} - "
        r"\overline{x}_{l}\right)}}{1 - \sum_{i=1}^{m} {p_{i}^{2}}}, \quad s_{j} = \sqrt{s_{jj}}",
    ],
    say(
        "Here p is a row's share of the total row weight. Equal row weights change nothing. Tests use the "
        "effective number of rows, 1 / Σp², in place of m."
    ),
    ["kish"],
)
STANDARDISE = CHAPTER.step(
    "standardise",
    spectrum.standardise,
    say("Standardise"),
    [r"z_{ij} = \frac{x_{ij} - \overline{x}_{j}}{s_{j}}"],
    say("Every criterion now has mean 0 and standard deviation 1, so its unit no longer matters."),
    ["jolliffe"],
)
CORRELATE = CHAPTER.step(
    "correlate",
    moments.correlations,
    say("Correlate"),
    [r"R = \frac{1}{m - 1} Z^{T} Z"],
    say("R holds the correlation of each pair of criteria, from −1 to 1."),
    ["jolliffe"],
)
WEIGHTED_CORRELATE = CHAPTER.step(
    "weighted-correlate",
    moments.correlations,
    say("Correlate with row weights"),
    [r"r_{jl} = \frac{s_{jl}}{s_{j} s_{l}}"],
    say("R holds the weighted correlation of each pair of criteria, from −1 to 1."),
    ["kish"],
)
DECOMPOSE = CHAPTER.step(
    "decompose",
    spectrum.decompose,
    say("Find the components"),
    [r"R v_{k} = \lambda_{k} v_{k}, \quad \lambda_{1} \geq \lambda_{2} \geq \ldots \geq \lambda_{n}"],
    say(
        "Each component is a direction v, an eigenvector of length 1. Its eigenvalue λ is the variance along it. "
        "Each eigenvector is turned so that its entries sum to a positive number."
    ),
    ["hotelling"],
)
KAISER = CHAPTER.step(
    "kaiser",
    retention.kaiser,
    say("Kaiser's rule"),
    [r"q = \max\left\{k : \lambda_{k} \geq \overline{\lambda}\right\}"],
    say(
        "Keep the components that hold at least as much variance as an average criterion. On correlations, "
        "these are the eigenvalues of at least 1."
    ),
    ["kaiser-rule"],
)
VARIANCE = CHAPTER.step(
    "variance",
    retention.variance_share,
    say("Share of variance"),
    [
        r"q = \min\left\{k : \frac{\lambda_{1} + \ldots + \lambda_{k}}{\lambda_{1} + \ldots + \lambda_{n}} \geq "
        r"t\right\}"
    ],
    say("Keep the fewest components that together hold the share t of the variance. The default is 0.85."),
    ["jolliffe"],
)
SCREE = CHAPTER.step(
    "scree",
    retention.scree,
    say("Scree rule"),
    [
        r"e_{k} = \lambda_{1} + \frac{k - 1}{K - 1} \left(\lambda_{K} - \lambda_{1}\right) - \lambda_{k}",
        r"K = \min\left(n, m - 1\right), \quad e_{q} = \max_{k} {e_{k}}",
    ],
    say(
        "Keep components up to and including the one where the flat part of the scree plot starts: the point "
        "furthest below the chord. So k strong factors give k + 1 components."
    ),
    ["cattell"],
)
PARALLEL = CHAPTER.step(
    "parallel",
    retention.parallel,
    say("Parallel analysis"),
    [r"q = \min\left\{k : \lambda_{k} \leq \tau_{k}\right\} - 1"],
    say(
        "Keep components until one fails to exceed τ, the 95th percentile of the same eigenvalue in simulated "
        "tables of uncorrelated normal data of the same size."
    ),
    ["horn"],
)
BROKEN_STICK = CHAPTER.step(
    "broken-stick",
    retention.broken_stick,
    say("Broken stick"),
    [
        r"b_{k} = \frac{1}{n} \sum_{l=k}^{n} {\frac{1}{l}}, \quad "
        r"q = \min\left\{k : \frac{\lambda_{k}}{\lambda_{1} + \ldots + \lambda_{n}} \leq b_{k}\right\} - 1"
    ],
    say("Keep components until a share fails to exceed the matching piece of a stick broken at random into n."),
    ["jolliffe"],
)
MAP = CHAPTER.step(
    "map",
    retention.minimum_average_partial,
    say("Minimum average partial"),
    [r"M_{k} = \frac{1}{n \left(n - 1\right)} \sum_{j \neq l} {r_{jl \cdot k}^{2}}, \quad M_{q} = \min_{k} {M_{k}}"],
    say("Keep the number of components whose removal leaves the least mean squared partial correlation."),
    ["velicer"],
)
_UNIT_SUM = r", \quad w_{j} = \frac{h_{j}}{h_{1} + \ldots + h_{n}}"
COMMUNALITY = CHAPTER.step(
    "communality",
    schemes.communality,
    say("Weights from communalities"),
    [r"h_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{\lambda_{1} + \ldots + \lambda_{n}} v_{jk}^{2}}" + _UNIT_SUM],
    say(
        "A criterion's weight follows its communality: the share of its variance that the q kept components "
        "hold. The weights are scaled to sum to 1."
    ),
    ["jolliffe"],
)
PC1_ABSOLUTE = CHAPTER.step(
    "pc1-absolute",
    schemes.pc1_absolute,
    say("Weights from the first component"),
    [r"h_{j} = \left|v_{j1}\right|" + _UNIT_SUM],
    say("A criterion's weight follows the size of its loading on the first component."),
    ["filmer"],
)
SHARE_LOADINGS = CHAPTER.step(
    "share-absolute-loadings",
    schemes.share_absolute_loadings,
    say("Weights from absolute loadings"),
    [r"h_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{n} \sqrt{\lambda_{k}} \left|v_{jk}\right|}" + _UNIT_SUM],
    say("The sizes of a criterion's loadings are added, each counted by its component's share of the variance."),
    ["jolliffe"],
)
SHARE_EIGENVECTORS = CHAPTER.step(
    "share-absolute-eigenvectors",
    schemes.share_absolute_eigenvectors,
    say("Weights from absolute eigenvectors"),
    [r"h_{j} = \sum_{k=1}^{q} {\frac{\lambda_{k}}{n} \left|v_{jk}\right|}" + _UNIT_SUM],
    say("The sizes of a criterion's eigenvector entries are added, each counted by its component's share."),
    ["jolliffe"],
)
OECD = CHAPTER.step(
    "oecd",
    schemes.oecd,
    say("Weights of the OECD Handbook"),
    [r"h_{j} = \max_{k \leq q} {b_{jk}^{2}}" + _UNIT_SUM],
    say("The kept loadings are rotated by varimax to give b. A criterion's weight follows its largest squared one."),
    ["oecd", "kaiser-varimax"],
)

RULES: Mapping[str, Step[..., Any]] = {
    step.key: step for step in (KAISER, VARIANCE, SCREE, PARALLEL, BROKEN_STICK, MAP)
}
SCHEMES = {step.key: step for step in (COMMUNALITY, PC1_ABSOLUTE, SHARE_LOADINGS, SHARE_EIGENVECTORS, OECD)}
