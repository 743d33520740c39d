"""Is PCA worthwhile? Tests and measures for all criteria, or for the members of each aggregate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from loadstone.analysis.components.hypotheses import (
    Test,
    chi_square_obstacle,
    matrix_obstacle,
    rejects,
    sphericity_obstacle,
    tested_rows,
)
from loadstone.analysis.fitting.evidence import Evidence
from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.weights.declared import known_signs, tree_of
from loadstone.analysis.weights.result import Weighting
from loadstone.errors import DataError
from loadstone.findings import Finding, note, warning
from loadstone.locale import Text, Words, count, joined, listed, quoted, render, say
from loadstone.methods import components as steps
from loadstone.methods.weight_formulas import HIERARCHY
from loadstone.numerics.arrays import Floats
from loadstone.numerics.retention import kaiser
from loadstone.results.labelled import Table, Vector
from loadstone.tables.names import resolve

LOW_KMO, GOOD_KMO = 0.5, 0.7
LEAST_ROWS_EACH, MANY_CRITERIA = 2, 10
"""From so many criteria, fewer rows than this for each get a warning. It is the mildest of the usual rules of thumb."""
AMPLE_SHARE = 0.75
"""Kaiser's components summarise well if they hold this share, as that of two criteria with r = 0.5 does."""


@dataclass(frozen=True, repr=False)
class Adequacy:
    """Tests and measures of whether the criteria have enough in common. Constant criteria are left aside.

    Attributes
    ----------
    part, members
        The evidence on what is judged, and its names. By default, all criteria of the fit.
    pillars
        In a hierarchy, the same for the members of each aggregate, which is what `verdict` then speaks of. The top of
        the hierarchy is called "" if it has no name.
    """

    fit: Fit
    part: Evidence | None = None
    members: tuple[str, ...] = ()
    pillars: Mapping[str, Adequacy] = field(default_factory=dict)

    @classmethod
    def of(cls, evidence: Evidence, weighting: Weighting | None = None) -> Adequacy:
        """For all criteria and each aggregate. `weighting` says how the aggregates are made, if that is known."""
        return cls(evidence.fit, evidence, (), _pillars(evidence, weighting))

    @cached_property
    def evidence(self) -> Evidence:
        return self.part or Evidence(self.fit)

    @property
    def names(self) -> tuple[str, ...]:
        return self.members or self.fit.names

    def among(self, names: Sequence[str]) -> Adequacy:
        """For some of the criteria alone."""
        chosen = tuple(dict.fromkeys(resolve(names, self.names, "among")))
        if len(chosen) < 2:
            raise DataError("too-few-criteria", say("At least two criteria are needed."))
        whole = self.evidence.whole or self.evidence
        places = np.array([self.names.index(name) for name in chosen])
        if self.evidence.terms is not None:
            return Adequacy(self.fit, whole.combined(self.evidence.terms[places]), chosen)
        return Adequacy(self.fit, whole.among(np.array([whole.fit.names.index(name) for name in chosen])), chosen)

    @property
    def exemplar(self) -> Adequacy:
        """What worked numbers are taken from: the first aggregate of a hierarchy, or else all criteria."""
        return next(iter(self.pillars.values()), self)

    @cached_property
    def obstacle(self) -> Words | None:
        """Why the measures are None, if they are."""
        return matrix_obstacle(self.evidence)

    def __repr__(self) -> str:
        return f"Adequacy({render(self.verdict)!r}, kmo={self.kmo}, bartlett.p={self.bartlett.p})"

    def _independence(self, name: Text, step: Any) -> Test:
        evidence, hypothesis = self.evidence, say("No criteria are correlated.")
        verdicts = say("Rejected: the criteria are correlated."), say("Not rejected: the correlations could be chance.")
        if not (obstacle := chi_square_obstacle(evidence)):
            found = step(evidence.tested.spectrum, evidence.tested.m)
            return Test.of(name, hypothesis, found, evidence.p, verdicts, evidence)
        if (evidence.has_dummies or evidence.latent) and evidence.p is not None:
            return Test(name, hypothesis, verdicts[0] if rejects(evidence.p) else verdicts[1], robust_p=evidence.p)
        return Test.withheld(name, hypothesis, obstacle)

    @cached_property
    def bartlett(self) -> Test:
        return self._independence(say("Bartlett"), steps.BARTLETT)

    @cached_property
    def wilks(self) -> Test:
        return self._independence(say("Wilks"), steps.WILKS)

    @cached_property
    def mauchly(self) -> Test:
        evidence, obstacle = self.evidence, sphericity_obstacle(self.evidence)
        about = say("Mauchly"), say("No criteria are correlated, and all have the same variance.")
        if evidence.fit.recipe.matrix and np.allclose(evidence.moments.deviations, 1):
            obstacle = obstacle or say("A correlation matrix does not hold the variances.")
        if obstacle:
            return Test.withheld(*about, obstacle)
        moments, spectrum, m = evidence.tested
        found = steps.MAUCHLY(spectrum, moments.deviations, m)
        verdicts = (
            say("Rejected: some directions hold more variance than others."),
            say("Not rejected: no direction stands out."),
        )
        return Test.of(*about, found.chi_square, steps.ROBUST(found, tested_rows(evidence, True)), verdicts, evidence)

    @property
    def tests(self) -> tuple[Test, ...]:
        return self.bartlett, self.wilks, self.mauchly

    @cached_property
    def _kmo(self) -> tuple[float, Floats] | None:
        return None if self.obstacle else steps.KMO(self.evidence.spectrum)

    @property
    def kmo(self) -> float | None:
        """The Kaiser-Meyer-Olkin measure."""
        return self._kmo[0] if self._kmo and np.isfinite(self._kmo[0]) else None

    @property
    def kmo_by_criterion(self) -> Vector | None:
        return Vector(self.names, self._kmo[1], "kmo") if self._kmo else None

    @cached_property
    def vif(self) -> Vector | None:
        """Variance inflation factors."""
        return None if self._singular else Vector(self.names, steps.VIF(self.evidence.spectrum), "vif")

    @cached_property
    def anti_image(self) -> Table | None:
        """The anti-image correlations, with each criterion's KMO on the diagonal."""
        if not self._kmo:
            return None
        matrix = steps.ANTI_IMAGE(self.evidence.spectrum)
        np.fill_diagonal(matrix, self._kmo[1])
        return Table(self.names, self.names, matrix)

    @property
    def log_determinant(self) -> float | None:
        return None if self._singular else steps.DETERMINANT(self.evidence.spectrum)

    @property
    def determinant(self) -> float:
        """det R, which is 0 for a singular matrix."""
        return 0.0 if self.log_determinant is None else float(np.exp(self.log_determinant))

    @property
    def _singular(self) -> bool:
        return bool(self.evidence.spectrum.rank < len(self.names))

    @property
    def first_share(self) -> float:
        """The first component's share of the variance."""
        return float(self.evidence.spectrum.shares[0])

    @property
    def p(self) -> float | None:
        """How often chance alone would correlate the criteria so much. The verdict rests on this."""
        return self.evidence.p

    @property
    def worthwhile(self) -> bool | None:
        """Whether `verdict` says yes: in a hierarchy, of every aggregate. None if it cannot be told."""
        answers = {own.worthwhile for own in self.pillars.values()} or {self._answer[0]}
        return False if False in answers else None if None in answers else True

    @cached_property
    def _answer(self) -> tuple[bool | None, Words]:
        spectrum, kmo = self.evidence.spectrum, self.kmo
        if self.p is None:
            return None, say("The usual tests do not apply to this table, but its components are well defined.")
        if not rejects(self.p):
            return False, say("Doubtful: the correlations are no larger than chance could make them.")
        if kmo is None:
            text = say(
                "Yes: the criteria are correlated beyond chance, and the first component holds {share:.0%} of the "
                "variance.",
                share=self.first_share,
            )
            return True, text
        if kmo >= GOOD_KMO:
            return True, say("Yes: the criteria are correlated and share much (KMO {kmo:.2f}).", kmo=kmo)
        q, pair = int(kaiser(spectrum)), spectrum.size == 2
        share = float(spectrum.shares[:q].sum())
        if pair:  # KMO is 0.5 whatever the correlation
            if share >= AMPLE_SHARE:
                return True, say("Yes: one component holds {share:.0%} of the variance of both criteria.", share=share)
            return False, say("Doubtful: the two criteria are only weakly correlated (|r| = {r:.2f}).", r=2 * share - 1)
        if not self.shares_little:
            text = say("Yes, with care: the criteria are correlated and share a fair part (KMO {kmo:.2f}).", kmo=kmo)
            return True, text
        if share >= AMPLE_SHARE and 3 * q <= 2 * spectrum.size:
            text = count(
                "Yes, with care: {n} component holds {share:.0%} of the variance, although KMO is only {kmo:.2f}.",
                "Yes, with care: {n:,} components hold {share:.0%} of the variance, although KMO is only {kmo:.2f}.",
                q,
                share=share,
                kmo=kmo,
            )
            return True, text
        return False, say(
            "Doubtful: criteria are correlated, but they share little (KMO {kmo:.2f}, below 0.5).", kmo=kmo
        )

    @property
    def verdict(self) -> Words:
        """The answer in a sentence."""
        if not self.pillars:
            return self._answer[1]
        doubtful = [aggregate_name(name) for name, own in self.pillars.items() if not own.worthwhile]
        if not doubtful:
            return say("Yes: within each aggregate, the members are correlated.")
        return say(
            "Doubtful for {n:,} of {all:,} aggregates, whose members are not shown to share much: {names}.",
            n=len(doubtful),
            all=len(self.pillars),
            names=listed(doubtful, 8),
        )

    @property
    def shares_little(self) -> bool:
        """Whether KMO is below its usual floor, whatever the verdict."""
        return not self.pillars and self.kmo is not None and round(self.kmo, 2) < LOW_KMO

    @property
    def findings(self) -> list[Finding]:
        found = self.evidence.findings
        if self.pillars or self.evidence.has_dummies:
            return found
        m, n = self.fit.n_rows, len(self.names)
        if MANY_CRITERIA <= n < m < LEAST_ROWS_EACH * n:  # with fewer still, the matrix is reported as singular
            few = say(
                "There are only {m:,} rows for {n:,} criteria. With so few, chance alone inflates the first "
                "eigenvalues and lowers KMO, and another sample may give other components. Five rows or more for "
                "each criterion are commonly asked for.",
                m=m,
                n=n,
            )
            found.append(warning("few-rows", few))
        if self.obstacle:
            text: Words = joined([say("KMO and the tests of Bartlett, Wilks and Mauchly do not apply."), self.obstacle])
        elif self._kmo and (alone := [self.names[j] for j in np.flatnonzero(np.isnan(self._kmo[1]))]):
            text = say(
                "KMO is undefined for a criterion that is correlated with no other: {names}.", names=quoted(alone)
            )
        elif self.bartlett.robust_p is None:
            text = joined([say("Bartlett's test:"), self.bartlett.verdict])
        else:
            return found
        return [*found, note("not-applicable", text)]

    def to_dict(self, lang: str = "en") -> dict[str, Any]:
        return {
            "verdict": render(self.verdict, lang),
            "worthwhile": self.worthwhile,
            "robust_p": self.p,
            "kmo": self.kmo,
            "kmo_by_criterion": self.kmo_by_criterion and self.kmo_by_criterion.to_dict(),
            **{key: test.to_dict(lang) for key, test in zip(("bartlett", "wilks", "mauchly"), self.tests, strict=True)},
            "determinant": self.determinant,
            "log_determinant": self.log_determinant,
            "vif": self.vif and self.vif.to_dict(),
            "pillars": {name: own.to_dict(lang) for name, own in self.pillars.items()},
        }


def aggregate_name(name: str) -> Words:
    """What one of `Adequacy.pillars` is called."""
    return name or say("the index")


def _pillars(evidence: Evidence, weighting: Weighting | None) -> dict[str, Adequacy]:
    """Each aggregate that has several members. Without directions, only those whose members are all criteria."""
    fit = evidence.fit
    tree = tree_of(fit).among(fit.varying)[0]
    if not tree.inner:
        return {}
    if weighting is None and known_signs(fit) is not None:
        with suppress(DataError):  # weights that are arbitrary make no aggregates
            weighting = Weighting.of(fit)
    n, found = len(tree.criteria), {}
    terms = _terms(weighting) if weighting else None
    for name, members in tree.branches:
        names = tuple(tree.names[member] for member in members.tolist())
        if len(members) > 1 and (members < n).all():
            found[name] = Adequacy(fit, evidence.among(members), names)
        elif len(members) > 1 and terms is not None:
            found[name] = Adequacy(fit, evidence.combined(terms[members]), names)
    return found


def _terms(weighting: Weighting) -> Floats:
    """(nodes, criteria): each criterion and each aggregate, standardised, as a sum of the standardised criteria."""
    tree, signs = weighting.weigher.tree, weighting.weigher.signs
    assert signs is not None
    terms = np.zeros((len(tree.names), len(signs)))
    np.fill_diagonal(terms, signs)
    for node, (branch, level) in enumerate(zip(tree.inner, weighting.weighed.levels, strict=False), len(signs)):
        total = level.weights @ terms[branch.members]
        terms[node] = total / HIERARCHY(weighting.fit.core, total[None]).deviations
    return terms
