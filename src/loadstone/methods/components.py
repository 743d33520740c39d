"""The full component analysis."""

from __future__ import annotations

from loadstone.locale import say
from loadstone.methods.step import Chapter
from loadstone.numerics import gaps, geometry, inference, permutation, reliability, rotation, spectrum

CHAPTER = Chapter(
    "components",
    say("Component analysis"),
    assumptions=[
        say("The tests take the rows, or the units of a panel, to be independent draws from one population."),
        say(
            "The χ² figures assume many rows of normal data. The verdicts rest on a robust p, which assumes normal "
            "data only where there are no rows, as for a typed matrix."
        ),
    ],
    limits=[
        say("Components see linear relations only, and a few outlying rows can turn them."),
        say("Components whose eigenvalues are close can swap or mix in another sample."),
        say("On correlations, the test of equal eigenvalues is approximate."),
    ],
    unsuitable=[
        say("To model hidden causes apart from measurement error, use factor analysis."),
        say("If the criteria are barely correlated, there is nothing to summarise."),
    ],
    mistakes=[
        say(
            "Analysing covariances of criteria in different units: the one with the largest numbers becomes the first "
            "component."
        ),
        say("Calling eigenvectors loadings. Loadings are eigenvectors times the square root of the eigenvalue."),
        say("Reading meaning into the sign of a whole component, which is a convention."),
    ],
)

COVARIANCE = CHAPTER.step(
    "covariance",
    spectrum.covariance_spectrum,
    say("Components of the covariances"),
    [r"s_{jl} = s_{j} s_{l} r_{jl}, \quad S v_{k} = \lambda_{k} v_{k}"],
    say("The criteria keep their units. In the formulas that follow, z is a value less its mean, and S replaces R."),
    ["hotelling"],
)
LOADINGS = CHAPTER.step(
    "loadings",
    spectrum.Spectrum.loadings,
    say("Loadings"),
    [r"a_{jk} = \sqrt{\lambda_{k}} v_{jk}"],
    say(
        "On correlations, a loading is the correlation between a criterion and a component. A criterion's "
        "communality is the sum of its squared loadings."
    ),
    ["hotelling"],
)
SCORES = CHAPTER.step(
    "scores",
    spectrum.project,
    say("Scores"),
    [r"f_{ik} = \sum_{j=1}^{n} {z_{ij} v_{jk}}"],
    say(
        "A score is a row's position along a component. Its variance is λ, or 1 after division by √λ. On correlations "
        "other than Pearson's it is only near λ, and the scores' own standard deviation divides them."
    ),
    ["hotelling"],
)
QUALITY = CHAPTER.step(
    "quality",
    spectrum.quality,
    say("Squared cosines and contributions"),
    [
        r"\cos^{2} \theta_{ik} = \frac{f_{ik}^{2}}{\sum_{j=1}^{n} {z_{ij}^{2}}}, \quad "
        r"c_{ik} = \frac{f_{ik}^{2}}{\left(m - 1\right) \lambda_{k}}"
    ],
    say(
        "A squared cosine is the share of a row that a component shows, and a contribution is the share of a "
        "component that a row makes. For criteria, loadings take the place of scores. Row weights, if there are any, "
        "weight the contributions."
    ),
    ["jolliffe"],
)
OBSERVED = CHAPTER.step(
    "observed-pairs",
    gaps.pairwise_correlations,
    say("Correlations of the observed cells"),
    [r"r_{jl} = \frac{s_{jl}}{s_{j} s_{l}}, \quad i \in I_{j} \cap I_{l}"],
    say(
        "Filled cells are no evidence. For tests, intervals and reliability, each correlation comes from the rows that "
        "have both of its cells, and m is the fewest such rows."
    ),
    ["jolliffe"],
    say("Tests and intervals used only the observed cells, pair by pair."),
)
DETERMINANT = CHAPTER.step(
    "determinant",
    inference.log_determinant,
    say("Determinant"),
    [r"\left|R\right| = \lambda_{1} \lambda_{2} \ldots \lambda_{n}"],
    say("It is 1 when no criteria are correlated, and 0 when one is a linear combination of others."),
    ["jolliffe"],
)
BARTLETT = CHAPTER.step(
    "bartlett",
    inference.bartlett,
    say("Bartlett's test"),
    [
        r"\chi^{2} = -\left(m - 1 - \frac{2n + 5}{6}\right) \ln\left|R\right|, \quad "
        r"\nu = \frac{n \left(n - 1\right)}{2}"
    ],
    say("It tests that R is the identity, which is to say that the covariance matrix is diagonal."),
    ["bartlett"],
)
WILKS = CHAPTER.step(
    "wilks",
    inference.wilks,
    say("Wilks' test"),
    [r"\chi^{2} = -\left(m - \frac{2n + 5}{6}\right) \ln\left|R\right|, \quad \nu = \frac{n \left(n - 1\right)}{2}"],
    say(
        "The same hypothesis. Books that print the multiplier as m − (2n + 11)/6 get exactly Bartlett's statistic. "
        "The likelihood ratio is Wilks'. No source is known for this multiplier, so Bartlett's test is the one to "
        "quote."
    ),
    ["wilks"],
)
SHUFFLE = CHAPTER.step(
    "shuffle",
    permutation.shuffled,
    say("Permutation test"),
    [r"p = \frac{1 + b}{1 + D}"],
    say(
        "Each criterion's values are shuffled on their own, D times, which keeps their distribution and breaks their "
        "correlations. In b of these tables the determinant is as small as in the real one; where it can be 0, the sum "
        "of squared correlations is compared instead. The categories of one variable are shuffled together, and of a "
        "panel, the units' means. For skewed or binary criteria, or with gaps, parallel analysis uses the same tables."
    ),
    ["buja"],
    say("The verdict on the correlations rested on permuting each criterion's values ({works})."),
)
MAUCHLY = CHAPTER.step(
    "mauchly",
    inference.mauchly,
    say("Mauchly's test"),
    [
        r"W = \frac{\left|S\right|}{\left(\frac{s_{11} + \ldots + s_{nn}}{n}\right)^{n}}",
        r"\chi^{2} = -\left(m - 1 - \frac{2n^{2} + n + 2}{6n}\right) \ln W, \quad "
        r"\nu = \frac{n \left(n + 1\right)}{2} - 1",
    ],
    say(
        "It tests that the criteria are uncorrelated and have equal variances, so it depends on their units. W is "
        "Mauchly's. The multiplier is a later correction, listed by Bartlett."
    ),
    ["mauchly", "bartlett-multipliers"],
)
ROBUST = CHAPTER.step(
    "robust-sphericity",
    inference.robust_sphericity,
    say("Robust p for equal eigenvalues"),
    [
        r"\kappa = \frac{r}{r + 2} \cdot \frac{m \sum_{i=1}^{m} {d_{i}^{4}}}"
        r"{\left(\sum_{i=1}^{m} {d_{i}^{2}}\right)^{2}}"
    ],
    say(
        "Heavy tails make χ² far too large. The statistic is therefore compared with a gamma distribution that has its "
        "exact mean and variance for normal data, each raised by the rows' fourth moments. The mean is raised by κ, "
        "where d is a row's length along the r directions tested. The statistic is also divided by 1 + 0.4 (1 − 1/κ), "
        "a margin found by simulation. This correction is Loadstone's own."
    ),
    ["box"],
)
ANTI_IMAGE = CHAPTER.step(
    "anti-image",
    inference.anti_image,
    say("Anti-image correlations"),
    [r"P = R^{-1}, \quad u_{jl} = \frac{p_{jl}}{\sqrt{p_{jj} p_{ll}}}"],
    say("These are the partial correlations, given all other criteria, with their signs reversed."),
    ["kaiser-kmo"],
)
KMO = CHAPTER.step(
    "kmo",
    inference.kmo,
    say("Kaiser-Meyer-Olkin measure"),
    [r"K = \frac{\sum_{j \neq l} {r_{jl}^{2}}}{\sum_{j \neq l} {r_{jl}^{2}} + \sum_{j \neq l} {u_{jl}^{2}}}"],
    say(
        "It compares the correlations r with the partial correlations u. Below 0.5 the criteria share too little; "
        "from 0.7 they share much."
    ),
    ["kaiser-kmo"],
)
VIF = CHAPTER.step(
    "vif",
    inference.inflation,
    say("Variance inflation factors"),
    [r"V_{j} = \frac{1}{1 - R_{j}^{2}} = \sum_{k=1}^{n} {\frac{v_{jk}^{2}}{\lambda_{k}}}"],
    say("Above 10, the other criteria explain more than nine tenths of this one. The limit of 10 is a rule of thumb."),
    ["jolliffe"],
)
DELTA = CHAPTER.step(
    "delta",
    inference.delta_intervals,
    say("Eigenvalue intervals by the delta method"),
    [
        r"h_{k} = \frac{t_{\nu} \sqrt{\max\left(A_{k}, B_{k}\right)}}{\lambda_{k}}, \quad "
        r"\min\left(\lambda_{k}, g_{k}\right) e^{-h_{k}} \leq \lambda \leq "
        r"\max\left(\lambda_{k}, g_{k}\right) e^{h_{k}}",
        r"g_{k} = \frac{\lambda_{k}}{\left|1 + \frac{1}{m - 1} \sum_{l \neq k} {\frac{\lambda_{l}}{\lambda_{k} w - "
        r"\lambda_{l}}}\right|^{2}}, \quad w = 1 + \sqrt{\frac{-1}{m - 1}}",
        r"A_{k} = \frac{2 \lambda_{k}^{2}}{m - 1} \left(1 + \sum_{j,l} {v_{jk}^{2} v_{lk}^{2} r_{jl}^{2}} - "
        r"2 \lambda_{k} \sum_{j} {v_{jk}^{4}}\right)",
        r"B_{k} = \frac{s^{2}\left(u\right)}{m}, \quad "
        r"u_{i} = f_{ik}^{2} - \lambda_{k} \sum_{j} {v_{jk}^{2} z_{ij}^{2}}",
    ],
    say(
        "A is the variance for normal data, and B is estimated from the rows, where there are any. On covariances, "
        "the bracket in A and the sum in u are 1, and B/λ² is at least its mean over the components and at least (2 + "
        "30/m)/(m − 1). For a panel, a table with gaps, or correlations other than "
        "Pearson's, B comes from leaving out 30 groups of units or rows in turn. The t quantile has ν = 2m / "
        "(kurtosis of u − 1) degrees of freedom. A sample pushes eigenvalues apart, so the interval also reaches "
        "around g, the eigenvalue without that push. It is kept within the range that λ can take, and holds 1 if the "
        "correlations could all be chance. On covariances A is "
        "Anderson's and u is Critchley's influence function; on correlations both follow by the delta method. Taking "
        "the larger of A and B, and reaching around g, are Loadstone's own rules."
    ),
    ["anderson", "critchley", "devlin"],
)
ANDERSON = CHAPTER.step(
    "anderson",
    inference.anderson_intervals,
    say("Anderson's eigenvalue intervals"),
    [r"\frac{\lambda_{k}}{1 + h} \leq \lambda \leq \frac{\lambda_{k}}{1 - h}, \quad h = 1.96 \sqrt{\frac{2}{m - 1}}"],
    say("The textbook interval. It holds for covariances of normal data, and has no upper end below nine rows."),
    ["anderson"],
)
EQUAL = CHAPTER.step(
    "equal-eigenvalues",
    inference.equal_eigenvalues,
    say("Tests of equal eigenvalues"),
    [
        r"\chi^{2} = c \left(r \ln \overline{\lambda} - \sum_{l=k+1}^{k+r} {\ln \lambda_{l}}\right), \quad "
        r"\nu = \frac{\left(r + 2\right) \left(r - 1\right)}{2}",
        r"c = m - 1 - k - \frac{2r^{2} + r + 2}{6r}",
    ],
    say(
        "It tests that the r eigenvalues after the first k are equal. The last eigenvalues take Bartlett's "
        "multiplier c; inner neighbours whose intervals overlap take Anderson's, m − 1. Testing neighbours only where "
        "their intervals overlap is Loadstone's own choice."
    ),
    ["bartlett-multipliers", "anderson"],
)
VARIMAX = CHAPTER.step(
    "varimax",
    rotation.varimax,
    say("Varimax rotation"),
    [
        r"B = A T, \quad "
        r"\sum_{k=1}^{q} {\left(\sum_{j=1}^{n} {b_{jk}^{4}} - "
        r"\frac{1}{n} \left(\sum_{j=1}^{n} {b_{jk}^{2}}\right)^{2}\right)} \to \max"
    ],
    say(
        "The components stay uncorrelated and are turned so that each has a few large loadings. Each criterion's "
        "loadings have unit length while they turn."
    ),
    ["kaiser-varimax"],
)
QUARTIMAX = CHAPTER.step(
    "quartimax",
    rotation.quartimax,
    say("Quartimax rotation"),
    [r"B = A T, \quad \sum_{k=1}^{q} {\sum_{j=1}^{n} {b_{jk}^{4}}} \to \max"],
    say(
        "The components stay uncorrelated and are turned so that each criterion loads on few of them. Each "
        "criterion's loadings have unit length while they turn. The criterion is Neuhaus and Wrigley's, and the "
        "scaling to unit length is Kaiser's."
    ),
    ["neuhaus", "kaiser-varimax"],
)
PROMAX = CHAPTER.step(
    "promax",
    rotation.promax,
    say("Promax rotation"),
    [r"g_{jk} = b_{jk} \left|b_{jk}\right|^{3}, \quad T = \left(B^{T} B\right)^{-1} B^{T} G"],
    say(
        "The varimax loadings B are fitted to their own fourth powers, which lets the components correlate. The "
        "target is built as in R's promax, from rows that are not scaled to unit length."
    ),
    ["hendrickson"],
)
OBLIMIN = CHAPTER.step(
    "oblimin",
    rotation.oblimin,
    say("Oblimin rotation"),
    [r"\sum_{k < l} {\sum_{j=1}^{n} {b_{jk}^{2} b_{jl}^{2}}} \to \min"],
    say(
        "The components may correlate, and are turned so that no criterion loads on two of them. Each criterion's "
        "loadings have unit length while they turn. This is direct oblimin with γ = 0, also called quartimin."
    ),
    ["jennrich", "kaiser-varimax"],
)
SALIENCE = CHAPTER.step(
    "salience",
    geometry.salience,
    say("Salient loadings and informativeness"),
    [
        r"I_{k} = \frac{\sum_{j \in J_{k}} {a_{jk}^{2}}}{\sum_{j=1}^{n} {a_{jk}^{2}}}, \quad "
        r"J_{k} = \left\{j : \left|a_{jk}\right| \geq 0.5\right\}"
    ],
    say(
        "A component is read from its salient criteria. Its informativeness is the share of its squared loadings "
        "that they hold. On covariances, correlations with the component take the place of loadings. The cut of 0.5 "
        "is a convention, and no single source is known for this measure."
    ),
    ["jolliffe"],
)
ALPHA = CHAPTER.step(
    "alpha",
    reliability.alpha,
    say("Cronbach's alpha"),
    [
        r"\alpha = \frac{K}{K - 1} \left(1 - \frac{\sum_{j=1}^{K} {s_{jj}}}"
        r"{\sum_{j=1}^{K} {\sum_{l=1}^{K} {s_{jl}}}}\right)"
    ],
    say(
        "A component's K items are those that load on it by at least 0.4, and on no other by more. Items that load "
        "negatively are reversed. The covariances s are those of the answers, each from the rows that have both. An "
        "item's corrected item-total correlation is that with the sum of the others. Items that were chosen on the "
        "same rows give an alpha that is a little too high."
    ),
    ["cronbach"],
    say("The internal consistency of each component's items was measured by alpha ({works})."),
)
BLOCKS = CHAPTER.step(
    "blocks",
    geometry.blocks,
    say("Blocks of criteria"),
    [r"d_{jl} = 1 - \left|r_{jl}\right|"],
    say(
        "Criteria are joined by average linkage on this distance, while their mean absolute correlation is at "
        "least 0.5 (0.7 in a regression), and above what chance gives to any pair in one table of twenty, by "
        "Bonferroni's bound and by permutation. A criterion that joins no block is a loner. Average linkage is a "
        "textbook method. The cuts are Loadstone's own."
    ),
    ["jolliffe"],
)
REPRODUCE = CHAPTER.step(
    "reproduce",
    spectrum.reproduced,
    say("Decomposition by component"),
    [r"R = \sum_{k=1}^{q} {a_{k} a_{k}^{T}} + E"],
    say("Each component holds a part of every variance and correlation. E is what the kept ones leave."),
    ["hotelling"],
)
ANGLES = CHAPTER.step(
    "angles",
    geometry.angles,
    say("Angles between old and new axes"),
    [r"\cos \varphi_{jk} = v_{jk}"],
    say("A small angle means that a component points almost along one criterion."),
    ["jolliffe"],
)
ELLIPSE = CHAPTER.step(
    "ellipse",
    geometry.ellipse,
    say("The ellipse of two criteria"),
    [r"\tan 2 \varphi = \frac{2 r s_{1} s_{2}}{s_{1}^{2} - s_{2}^{2}}"],
    say("The components of two criteria are the axes of their ellipse. On correlations, φ is ±45° and λ is 1 ± r."),
    ["jolliffe"],
)
DISTORTION = CHAPTER.step(
    "distortion",
    geometry.distortion,
    say("Distortion of distances"),
    [r"\sigma = \sqrt{\frac{\sum_{i < l} {\left(d_{il} - \hat{d}_{il}\right)^{2}}}{\sum_{i < l} {d_{il}^{2}}}}"],
    say(
        "Distances between rows shrink when only the kept components are used. The stress σ is 0 if none does. The "
        "formula has the form of Kruskal's stress, with the full distances in place of his fitted ones."
    ),
    ["kruskal"],
)

ROTATIONS = {step.key: step for step in (VARIMAX, QUARTIMAX, PROMAX, OBLIMIN)}
