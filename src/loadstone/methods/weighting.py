"""The ways to weigh criteria, or the members of one aggregate in a hierarchy."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from loadstone.locale import Words, joined, say
from loadstone.methods.step import Step
from loadstone.methods.weight_formulas import (
    COMMUNALITY,
    CRITIC,
    ENTROPY,
    EQUAL,
    GIVEN,
    KEPT_COMPONENTS,
    OECD,
    PC1,
    PC1_ABSOLUTE,
    SHARE_EIGENVECTORS,
    SHARE_LOADINGS,
)
from loadstone.methods.worked import CRITERION, WEIGHT, Exhibit, Shown
from loadstone.numerics import schemes
from loadstone.numerics.arrays import Floats
from loadstone.numerics.moments import Moments


class Members(NamedTuple):
    """What is known of the things to weigh, in one fit or a stack of resamples. A method reads what it `needs`.

    Attributes
    ----------
    spectrum, q
        Of their correlations, and the number of components kept.
    signs
        +1 for a benefit and −1 for a cost, or None if that is not known.
    given
        The analyst's own weights.
    low, high
        Each member's range.
    reduce
        ``reduce(work, merge)`` applies ``work(values, row_weights)`` to runs of rows, and merges the results. A value
        is NaN where a gap was kept.
    """

    names: Sequence[str]
    moments: Moments
    signs: Any = None
    given: Any = None
    spectrum: Any = None
    q: Any = None
    low: Any = None
    high: Any = None
    reduce: Any = None


@dataclass(frozen=True)
class WeightingMethod:
    """A way to weigh. Adding one to `WEIGHTINGS` makes it a choice of ``scheme`` everywhere.

    Attributes
    ----------
    label, name
        What it is called in a list of choices or a table's heading, and in a sentence after "with".
    merits
        Gives (…, n) numbers h that the weights follow. It calls `step`. Where they are all 0 or one is NaN, the data
        do not define weights.
    needs
        Only a method that needs ranges or rows is refitted from the rows in each resample. Both get `Members.low`,
        `high` and `reduce`.
    ties
        Which equal eigenvalues make its result arbitrary: those at the cut, any that are kept, or the first two. A
        method that reads only the first component has no use for q.
    signed
        Whether h are signed coefficients, to be used as they are. The weights then only say how large they are.
    numbers
        More of its worked numbers, beside h and the weights.
    """

    key: str
    label: Words
    name: Words
    step: Step[..., Any]
    merits: Callable[[Members], Floats]
    needs: Literal["spectrum", "moments", "ranges", "rows", "given", "nothing"] = "spectrum"
    ties: Literal["cut", "kept", "first"] = "cut"
    directed: bool = False
    signed: bool = False
    numbers: Callable[[Members, Floats], Shown] | None = None

    @property
    def spectral(self) -> bool:
        return self.needs == "spectrum"

    @property
    def counts_components(self) -> bool:
        """Whether its weights depend on q."""
        return self.spectral and self.ties != "first"

    @property
    def reads_data(self) -> bool:
        return self.needs not in ("given", "nothing")

    @property
    def reads_correlations(self) -> bool:
        return self.needs in ("spectrum", "moments", "ranges")

    @property
    def reads_rows(self) -> bool:
        return self.needs in ("ranges", "rows")

    def shown(self, members: Members, merits: Floats, weights: Floats) -> Shown:
        """Its worked numbers for one fit."""
        if self.signed:
            return [Exhibit(say("Coefficients"), CRITERION, members.names, [(say("Coefficient"), merits, "+.4f")])]
        table = Exhibit(say("Weights"), CRITERION, members.names, [("h", merits, "#.5g"), (WEIGHT, weights, "#.4g")])
        return [*(self.numbers(members, merits) if self.numbers else ()), table]


def _of_spectrum(step: Step[..., Floats], members: Members) -> Floats:
    return step(members.spectrum, members.q)


def _turned(step: Step[..., Floats], members: Members) -> Floats:
    return step(members.spectrum, members.q, members.signs)


def _communality_example(members: Members, h: Floats) -> Shown:
    q = int(members.q)
    axes, shares = members.spectrum.axes(q), members.spectrum.shares
    terms = [say("{share:.4f} × {entry:.4f}²", share=shares[k], entry=abs(axes[0, k])) for k in range(min(q, 3))]
    example = say(
        'For "{name}", h = {terms} = {h:.4g}, and w = {h:.4g} / {total:.4g} = {weight:.4g}.',
        name=members.names[0],
        terms=joined([*terms, "…"] if q > len(terms) else terms, " + "),
        h=float(h[0]),
        total=float(h.sum()),
        weight=float(h[0] / h.sum()),
    )
    return [example]


def _rotated_loadings(members: Members, h: Floats) -> Shown:
    rotated = schemes.varimax(members.spectrum.loadings(int(members.q))[None])[0]
    columns = [(f"RC{k}", column, ".4f") for k, column in enumerate(rotated.T, 1)]
    return [Exhibit(say("Loadings after varimax, b"), CRITERION, members.names, columns)]


def _equal(members: Members) -> Floats:
    ones: Floats = EQUAL(members.moments.origin)
    return ones


def _given(members: Members) -> Floats:
    return np.broadcast_to(GIVEN(members.given), members.moments.origin.shape)


def _entropy(members: Members) -> Floats:
    zero, unit = np.zeros_like(members.high), members.high
    if (members.low < 0).any():
        cost = members.signs is not None and members.signs < 0
        zero, unit = np.where(cost, members.high, members.low), np.where(cost, -1, 1) * (members.high - members.low)
    return ENTROPY(members.reduce(partial(schemes.entropy_sums, zero=zero, unit=unit), operator.add))


def _entropies(members: Members, h: Floats) -> Shown:
    table = Exhibit(say("Entropies"), CRITERION, members.names, [("e", 1 - h, ".6f")])
    return [ON_MINMAX, table] if (members.low < 0).any() else [table]


ON_MINMAX = say("Some values are negative, so the entropy weights come from values scaled from 0 to 1.")


def _critic(members: Members) -> Floats:
    return CRITIC(members.moments, members.high - members.low, members.signs)


def _critic_terms(members: Members, h: Floats) -> Shown:
    spread = members.moments.deviations / (members.high - members.low)
    columns: list[tuple[Words, Any, str | None]] = [
        ("d", members.signs, "+.0f"),
        (say("Spread"), spread, ".4f"),
        (say("Conflict"), h / spread, ".4f"),
    ]
    return [Exhibit(say("Spread and conflict"), CRITERION, members.names, columns)]


_WEIGHTINGS = (
    WeightingMethod(
        "communality",
        say("Communalities"),
        say("weights from communalities"),
        COMMUNALITY,
        partial(_of_spectrum, COMMUNALITY),
        numbers=_communality_example,
    ),
    WeightingMethod(
        "pc1-absolute",
        say("First component"),
        say("weights from the first component"),
        PC1_ABSOLUTE,
        partial(_of_spectrum, PC1_ABSOLUTE),
        ties="first",
    ),
    WeightingMethod(
        "share-absolute-loadings",
        say("Absolute loadings"),
        say("weights from absolute loadings"),
        SHARE_LOADINGS,
        partial(_of_spectrum, SHARE_LOADINGS),
        ties="kept",
    ),
    WeightingMethod(
        "share-absolute-eigenvectors",
        say("Absolute eigenvectors"),
        say("weights from absolute eigenvectors"),
        SHARE_EIGENVECTORS,
        partial(_of_spectrum, SHARE_EIGENVECTORS),
        ties="kept",
    ),
    WeightingMethod(
        "oecd",
        say("OECD Handbook"),
        say("the weights of the OECD Handbook"),
        OECD,
        partial(_of_spectrum, OECD),
        numbers=_rotated_loadings,
    ),
    WeightingMethod("equal", say("Equal"), say("equal weights"), EQUAL, _equal, "nothing"),
    WeightingMethod("given", say("Own weights"), say("the given weights"), GIVEN, _given, "given"),
    WeightingMethod("entropy", say("Entropy"), say("entropy weights"), ENTROPY, _entropy, "rows", numbers=_entropies),
    WeightingMethod(
        "critic", "CRITIC", say("CRITIC weights"), CRITIC, _critic, "ranges", directed=True, numbers=_critic_terms
    ),
)
WEIGHTINGS = {method.key: method for method in _WEIGHTINGS}

FIRST_COMPONENT = WeightingMethod(
    "pc1-absolute",
    say("First component"),
    say("the coefficients of the first component"),
    PC1,
    partial(_turned, PC1),
    ties="first",
    directed=True,
    signed=True,
)
AVERAGED_COMPONENTS = WeightingMethod(
    "components",
    say("Kept components"),
    say("the coefficients of the kept components"),
    KEPT_COMPONENTS,
    partial(_turned, KEPT_COMPONENTS),
    ties="kept",
    directed=True,
    signed=True,
)
