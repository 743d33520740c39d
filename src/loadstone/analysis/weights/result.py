"""`weigh`: objective criterion weights."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from loadstone.analysis.fitting.fit import Fit, fit_table
from loadstone.analysis.fitting.retention import worked_rule
from loadstone.analysis.result import Fitted, Savable
from loadstone.analysis.verbs import verb
from loadstone.analysis.weights.declared import directions_of, titles_of
from loadstone.analysis.weights.findings import by_kind, duplicate_findings, level_findings
from loadstone.analysis.weights.levels import Level, Weighed, Weigher
from loadstone.errors import DataError
from loadstone.findings import Finding
from loadstone.locale import Words, joined, quoted, say
from loadstone.methods.correlation import DECOMPOSE, component_names, shown_matrix, shown_spectrum
from loadstone.methods.weight_formulas import EFFECTIVE, HIERARCHY
from loadstone.methods.weighting import WeightingMethod
from loadstone.methods.worked import CRITERION, Exhibit, Role, Shown, Worked
from loadstone.numerics.arrays import Floats
from loadstone.numerics.moments import correlations
from loadstone.recipe.columns import Tree
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import Table, Vector, plain, read_only

if TYPE_CHECKING:
    from loadstone.recipe.keywords import WeighOptions


class Pillar(NamedTuple):
    """An aggregate: its weight among its parent's members, and the weights of its own members."""

    weight: float
    weights: Vector
    n_components: int | None


@dataclass(frozen=True, repr=False)
class Weighting(Savable):
    """The result of `weigh`."""

    kind = verb = "weights"
    fit: Fit
    weigher: Weigher
    weighed: Weighed

    @classmethod
    def of(cls, fit: Fit) -> Weighting:
        weigher = Weigher.of(fit)
        if len(weigher.tree.branches) < len(weigher.whole.branches):
            empty = {branch.name for branch in weigher.whole.inner} - {branch.name for branch in weigher.tree.inner}
            text = say("No criterion varies in the pillar {names}. Leave it out.", names=quoted(sorted(empty)))
            raise DataError("bad-pillars", text, "pillar")
        with fit.original.threads():
            return cls(fit, weigher, weigher.checked(fit.core, fit.spectrum, fit.m))

    @property
    def method(self) -> WeightingMethod:
        return self.weigher.method

    @property
    def tree(self) -> Tree:
        """The hierarchy of all criteria."""
        return self.weigher.whole

    @property
    def n_components(self) -> int | None:
        """The number of components kept; in a hierarchy, at the top. None for a scheme that reads no components."""
        return None if self.weighed.q is None else int(self.weighed.q)

    @property
    def eigenvalues(self) -> Floats:
        """Of the matrix behind the weights: in a hierarchy, that of the top level."""
        values: Floats = read_only(self._top[1].values)
        return values

    @property
    def _top(self) -> tuple[Any, Any]:
        members = self.weighed.levels[-1].members
        return (members.names, members.spectrum) if self.method.spectral else (self.fit.names, self.fit.spectrum)

    @cached_property
    def weights(self) -> Vector:
        """Each criterion's weight. They sum to 1, and ``np.asarray(result.weights)`` gives them in order."""
        return Vector(self.criteria, self.weighed.weights, "weight")

    @property
    def coefficients(self) -> Vector | None:
        """Where the components themselves are the index: each standardised criterion's signed coefficient."""
        return Vector(self.criteria, self.weighed.shares, "coefficient") if self.method.signed else None

    @cached_property
    def eigenvectors(self) -> Table:
        """The kept eigenvectors of the same matrix as `eigenvalues`."""
        names, spectrum = self._top
        vectors = spectrum.vectors(min(self.n_components or 0, int(spectrum.rank)))
        if self.tree.inner and self.method.spectral:
            return Table(names, component_names(vectors.shape[1]), vectors)
        return Table(self.criteria, component_names(vectors.shape[1]), self.fit.expand(vectors))

    @cached_property
    def pillars(self) -> dict[str, Pillar]:
        """The aggregates below the top, each after its members. `weights` then holds the effective weights."""
        tree, shares, found = self.tree, self.weighed.shares, {}
        for node, ((name, members), level) in enumerate(
            zip(tree.inner, self.weighed.levels, strict=False), len(self.criteria)
        ):
            weights = Vector([tree.names[member] for member in members.tolist()], shares[members], "weight")
            found[name] = Pillar(float(shares[node]), weights, level.kept and int(level.kept.q))
        return found

    @property
    def titles(self) -> dict[str, str]:
        """The longer names of criteria and aggregates, from the structure or the file."""
        return titles_of(self.fit)

    @property
    def _places(self) -> list[tuple[Words | None, Level]]:
        """The levels that had more than one member to weigh, each with where it is."""
        if not self.tree.inner:
            return [(None, self.weighed.levels[0])]
        places = [say('In the pillar "{name}":', name=branch.name) for branch in self.tree.inner]
        levels = zip([*places, say("Across the pillars:")], self.weighed.levels, strict=True)
        return [(place, level) for place, level in levels if len(level.weights) > 1]

    @property
    def worked(self) -> list[Worked]:
        fit, method, found = self.fit, self.method, self.fit.worked_preparation
        if method.reads_correlations or (method.reads_rows and self.tree.inner):  # R standardises the aggregates
            found += fit.worked_correlations
        if method.spectral:
            found.append(Worked(DECOMPOSE, partial(self._at_each_level, self._spectrum)))
        if method.counts_components:
            found.append(worked_rule(fit.recipe, [(place, level.kept) for place, level in self._places if level.kept]))
        found.append(Worked(method.step, partial(self._at_each_level, self._merits)))
        levels = EFFECTIVE if method.needs in ("given", "nothing") else HIERARCHY
        return [*found, Worked(levels, self._products)] if self.tree.inner else found

    def _at_each_level(self, numbers: Any, most: int) -> Shown:
        found: list[Words | Exhibit] = []
        for place, level in self._places:
            for part in numbers(level, most):
                if place and isinstance(part, Exhibit):
                    part = part._replace(caption=joined([place, part.caption]))
                found.append(joined([place, part]) if place and not isinstance(part, Exhibit) else part)
        return found

    def _spectrum(self, level: Level, most: int) -> Shown:
        members = level.members
        own = shown_spectrum(
            members.names, members.spectrum, int(members.q) if self.method.counts_components else 1, most
        )
        if not self.tree.inner or members.moments.cross is None:
            return own
        return [*shown_matrix(members.names, lambda k: correlations(members.moments)[:k, :k], most), *own]

    def _merits(self, level: Level, most: int) -> Shown:
        return self.method.shown(level.members, level.merits, level.weights)

    def _products(self, most: int) -> Shown:
        tree, shares = self.tree, self.weighed.shares
        parents = {member: branch.name or "–" for branch in tree.branches for member in branch.members.tolist()}
        columns: list[tuple[Words, Any, str | None]] = [
            (say("Pillar"), [parents[node] for node in range(len(shares))], None),
            (say("Weight in pillar"), shares, "#.4g"),
            (say("Effective weight"), tree.products(shares), "#.4g"),
        ]
        return [Exhibit(say("Weights at every level"), CRITERION, tree.names, columns, role=Role.LEVEL_WEIGHTS)]

    def model_contents(self, lang: str = "en") -> dict[str, Any]:
        contents = {"weights": self.weights.to_dict(), "eigenvalues": plain(self.eigenvalues)}
        if self.coefficients:
            contents["coefficients"] = self.coefficients.to_dict()
        if self.pillars:
            spectra = [level.members.spectrum for level in self.weighed.levels]
            contents["pillars"] = {
                name: {
                    "weight": weight,
                    "weights": weights.to_dict(),
                    "n_components": q,
                    "eigenvalues": own and plain(own.values),
                }
                for (name, (weight, weights, q)), own in zip(self.pillars.items(), spectra, strict=False)
            }
        return contents

    def _findings(self) -> list[Finding]:
        fit, method, flat = self.fit, self.method, not self.tree.inner
        found = list(fit.findings if flat and method.spectral else fit.table_findings)
        if not method.reads_correlations:
            found = [finding for finding in found if finding.code not in ("matrix-repaired", "pair-undefined")]
        if method.spectral:
            found += duplicate_findings(fit)
        if method.directed or not flat:
            found += directions_of(fit).findings
        return found + by_kind([(place, level_findings(fit, level)) for place, level in self._places])


@dataclass(frozen=True, repr=False)
class OnWeights(Fitted):
    """A result that builds on the weights of a table."""

    fit: Fit
    weighting: Weighting

    @property
    def n_components(self) -> int | None:
        return self.weighting.n_components

    @property
    def eigenvalues(self) -> Floats:
        return self.weighting.eigenvalues

    @property
    def weights(self) -> Vector:
        """The weights of the whole table."""
        return self.weighting.weights


@verb("weights")
def weigh(data: Any, **options: Unpack[WeighOptions]) -> Weighting:
    """Objective weights for the criteria of a table.

    The columns are standardised (divisor m − 1), their correlation matrix is decomposed, and the components with an
    eigenvalue of at least 1 are kept. A criterion's weight is its communality over the sum of communalities.

    Parameters
    ----------
    data
        A path, a NumPy array, or a pandas, Polars, Arrow or Dask table: rows are alternatives, columns are criteria.
        It is never changed.
    {options}

    Examples
    --------
    >>> import loadstone
    >>> result = loadstone.weigh(loadstone.example("suppliers"))
    >>> round(sum(result.weights.values()), 12)
    1.0
    """
    return Weighting.of(fit_table(data, Recipe.for_verb("weights", options)))
