"""What is done to the cells before they are correlated: denominators, gaps, transforms and outliers, in that order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from loadstone.locale import Words, say
from loadstone.methods.chapters import WEIGHTS
from loadstone.methods.step import Step
from loadstone.numerics import gaps, outliers
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.gaps import Filler

DUMMIES: Step[..., Any] = WEIGHTS.step(
    "dummies",
    np.equal,
    say("Give each category a column"),
    [r"x_{ij} = 1, \quad c_{i} = a_{j}", r"x_{ij} = 0, \quad c_{i} \neq a_{j}"],
    say(
        "Each category a of a variable c becomes a criterion that is 1 in the rows that have it and 0 in the others. "
        "None is left out. A row with no category has a gap in them all, and a new row with an unknown one takes "
        "their fitted means."
    ),
    ["filmer"],
    say("Each category of {names} entered as a 0/1 variable ({works})."),
)
DIVIDE: Step[..., Any] = WEIGHTS.step(
    "divide",
    np.divide,
    say("Divide by a denominator"),
    [r"x_{ij} \to \frac{x_{ij}}{y_{ij}}"],
    say("A criterion is divided by another column y, such as population, so that size alone does not decide."),
    ["oecd"],
    say("Before the analysis, {names} were divided by their denominators."),
)
MEAN_FILL = WEIGHTS.step(
    "mean-fill",
    gaps.mean_filler,
    say("Fill gaps with means"),
    [r"x_{ij} = \overline{x}_{j}"],
    say(
        "A missing cell takes the mean of the cells that its criterion has. The more cells are filled, the more this "
        "weakens its correlations."
    ),
    ["jolliffe"],
    say("Missing cells were replaced by the mean of their criterion."),
)
MEDIAN_FILL = WEIGHTS.step(
    "median-fill",
    gaps.median_filler,
    say("Fill gaps with medians"),
    [r"x_{ij} = M_{j}"],
    say(
        "A missing cell takes M, the median of the cells that its criterion has. The more cells are filled, the more "
        "this weakens its correlations."
    ),
    ["oecd"],
    say("Missing cells were replaced by the median of their criterion."),
)
IMPUTE = WEIGHTS.step(
    "impute",
    gaps.impute,
    say("Impute gaps from components"),
    [r"\hat{z}_{ij} = \sum_{k=1}^{q} {\frac{\lambda_{k} - \sigma^{2}}{\lambda_{k}} f_{ik} v_{jk}}"],
    say(
        "Starting from means, each missing cell is predicted from the components of the filled table, again and "
        "again until nothing moves. The prediction is shrunk by σ², the mean of the eigenvalues not kept. Parallel "
        "analysis of the mean-filled table chooses q, and if it keeps no component the means stay. The way of "
        "choosing the number of components is Loadstone's own."
    ),
    ["josse"],
    say("Missing cells were imputed by regularised iterative PCA ({works})."),
)


@dataclass(frozen=True)
class GapPolicy:
    """What is done about missing cells.

    Attributes
    ----------
    remedy, done
        The policy in a list of remedies, and what a finding says that it did.
    fill
        Learns from the rows what to put in the gaps. Without it, rows with gaps are dropped or kept as they are.
    by_means
        Whether the gaps take the columns' means, which a pass over a streamed table finds.
    scores_gaps
        Whether a row that keeps its gaps gets a score from the cells that it has.
    """

    key: str
    label: Words
    remedy: Words
    done: Words = ""
    fill: Step[[Floats, Floats | None], Filler] | None = None
    drops: bool = False
    by_means: bool = False
    scores_gaps: bool = False

    @property
    def keeps_gaps(self) -> bool:
        return self.fill is None and not self.drops


DROP = GapPolicy("drop", say("Leave out those rows"), say("leave out those rows"), drops=True)
_POLICIES = (
    DROP,
    GapPolicy(
        "mean",
        say("Use the column's mean"),
        say("use the column's mean"),
        say("Each was filled with its column's mean."),
        MEAN_FILL,
        by_means=True,
    ),
    GapPolicy(
        "median",
        say("Use the column's median"),
        say("use the column's median"),
        say("Each was filled with its column's median."),
        MEDIAN_FILL,
    ),
    GapPolicy(
        "pairwise",
        say("Use the rows that each pair has"),
        say("use the rows that each pair of criteria has"),
        say(
            "Each correlation uses the rows that have both of its cells, and tests count on the fewest such rows. "
            "A row with a missing cell gets no score."
        ),
    ),
    GapPolicy(
        "available",
        say("Use what each row has"),
        say("score each row on the cells that it has"),
        say(
            "Each correlation uses the rows that have both of its cells. In a ranking, a row is scored on the cells "
            "that it has, with their weights rescaled."
        ),
        scores_gaps=True,
    ),
    GapPolicy(
        "impute",
        say("Estimate them"),
        say("estimate them"),
        say("Each was estimated from the rest of its row by regularised iterative PCA."),
        IMPUTE,
    ),
)
POLICIES = {policy.key: policy for policy in _POLICIES}

LOG = WEIGHTS.step(
    "log",
    np.log,
    say("Take logarithms"),
    [r"x_{ij} \to \ln x_{ij}"],
    say("Equal ratios become equal differences, which suits incomes and sizes. Every value must be above 0."),
    ["oecd"],
    say("Natural logarithms were taken of {names}."),
)
LOG1P = WEIGHTS.step(
    "log1p",
    np.log1p,
    say("Take logarithms of one more"),
    [r"x_{ij} \to \ln\left(1 + x_{ij}\right)"],
    say("A logarithm for counts that may be 0. Unlike the plain logarithm, it depends on the unit."),
    ["oecd"],
    say("The transform ln(1 + x) was applied to {names}."),
)
ROOT = WEIGHTS.step(
    "sqrt",
    np.sqrt,
    say("Take square roots"),
    [r"x_{ij} \to \sqrt{x_{ij}}"],
    say("Large values are drawn in, less strongly than by a logarithm. No value may be negative."),
    ["oecd"],
    say("Square roots were taken of {names}."),
)


@dataclass(frozen=True)
class Transform:
    """A rising function of each cell. `cell` is the same in a spreadsheet, with ``{}`` for the cell."""

    key: str
    label: Words
    step: Step[..., Any]
    domain: Words
    cell: str


_TRANSFORMS = (
    Transform("log", say("Logarithm"), LOG, say("above 0"), "LN({})"),
    Transform("log1p", say("Logarithm of one more"), LOG1P, say("above −1"), "LN(1+{})"),
    Transform("sqrt", say("Square root"), ROOT, say("0 or more"), "SQRT({})"),
)
TRANSFORMS = {transform.key: transform for transform in _TRANSFORMS}

WINSORISE = WEIGHTS.step(
    "winsorise",
    outliers.treatment,
    say("Treat outliers"),
    [
        r"x_{ij} \to \min\left(\max\left(x_{ij}, a_{j}\right), b_{j}\right)",
        r"x_{ij} \to \ln\left(x_{ij} - o_{j}\right), \quad o_{j} = \min_{i} {x_{ij}} - 0.01 \left(\max_{i} {x_{ij}} - "
        r"\min_{i} {x_{ij}}\right)",
    ],
    say(
        "A criterion is treated if its skewness is at least 2 in size and its excess kurtosis at least 3.5. Its most "
        "extreme values are set to the next one, until it passes or five have moved, which gives the bounds a and b. "
        "If it still fails, no value is moved and it takes the logarithm instead. New rows keep to the same bounds."
    ),
    ["coinr"],
    say(
        "In criteria with a skewness of at least 2 in size and an excess kurtosis of at least 3.5, up to five values "
        "were winsorised, and a logarithm was taken where that was not enough ({works})."
    ),
)


class Transformed(NamedTuple):
    """A stage that transforms some criteria. A cell outside the transform's domain becomes infinite."""

    transform: Transform
    columns: Ints

    def apply(self, values: Floats) -> None:
        """Change some rows in place."""
        cells = values[:, self.columns]
        with np.errstate(all="ignore"):
            changed = self.transform.step(cells)
        values[:, self.columns] = np.where(np.isnan(changed) & ~np.isnan(cells), -np.inf, changed)

    def carry(self, goalposts: Floats) -> None:
        """Change goalposts in place, so that they keep their meaning."""
        self.apply(goalposts)

    def body(self) -> dict[str, Any]:
        """The stage in a saved model."""
        return {"stage": "transform", "transform": self.transform.key, "columns": self.columns.tolist()}

    @classmethod
    def read(cls, body: Any, n: int) -> Transformed:
        return cls(TRANSFORMS[body["transform"]], np.arange(n)[body["columns"]])


class Winsorised(NamedTuple):
    """A stage that holds each criterion within `low` and `high`, and takes ln(x − `origin`) where that is a number."""

    low: Floats
    high: Floats
    origin: Floats

    def apply(self, values: Floats) -> None:
        np.clip(values, self.low, self.high, out=values)
        self._logarithms(values)

    def carry(self, goalposts: Floats) -> None:
        np.maximum(goalposts, np.where(np.isnan(self.origin), -np.inf, self.low), out=goalposts)
        self._logarithms(goalposts)

    def _logarithms(self, values: Floats) -> None:
        logged = np.flatnonzero(~np.isnan(self.origin))
        values[:, logged] = np.log(values[:, logged] - self.origin[logged])

    def body(self) -> dict[str, Any]:
        numbers = {key: [x if np.isfinite(x) else None for x in own.tolist()] for key, own in self._asdict().items()}
        return {"stage": "winsorise", **numbers}

    @classmethod
    def read(cls, body: Any, n: int) -> Winsorised:
        low, high, origin = (np.array(body[key], dtype=np.float64).reshape(n) for key in cls._fields)
        return cls(np.fmax(low, -np.inf), np.fmin(high, np.inf), origin)


Stage = Transformed | Winsorised
"""Fitted once, saved, and replayed on new rows."""
STAGES: dict[str, Callable[[Any, int], Stage]] = {"transform": Transformed.read, "winsorise": Winsorised.read}
