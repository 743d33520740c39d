"""From moments to weights, level by level up a tree, for one fit or a stack of resamples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.fitting.evidence import Evidence
from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.retention import Kept, check_requested, keep
from loadstone.analysis.fitting.sample import Sample
from loadstone.analysis.weights.declared import directions_of, known_signs, own_weights, tree_of
from loadstone.errors import DataError
from loadstone.locale import Flag, quoted, say
from loadstone.methods.correlation import DECOMPOSE
from loadstone.methods.weight_formulas import HIERARCHY
from loadstone.methods.weighting import Members, WeightingMethod
from loadstone.numerics.arrays import Floats, Ints, ratio
from loadstone.numerics.moments import Moments
from loadstone.numerics.schemes import unit_sum
from loadstone.numerics.spectrum import Spectrum
from loadstone.recipe.columns import Tree
from loadstone.recipe.recipe import Recipe, conflict


class Level(NamedTuple):
    """The members of one branch, weighed. `usable` says whether the data define those weights.

    `merits` are the numbers h that the weights follow, and `kept` is None for a method without components.
    Where some members are aggregates, `terms` gives each member as a sum of the standardised criteria.
    """

    members: Members
    kept: Kept | None
    merits: Floats
    weights: Floats
    usable: Any
    terms: Floats | None = None


class Weighed(NamedTuple):
    """The weights over a whole tree, with 0 for what was not weighed.

    Attributes
    ----------
    weights
        (…, criteria): the effective weights, which sum to 1.
    shares
        (…, nodes): each node's weight among its parent's members, or the signed coefficients of a method that has them.
    spreads
        (…, aggregates): the standard deviation of each aggregate of standardised members.
    levels
        One for each branch that was weighed. The last is the top.
    """

    weights: Floats
    shares: Floats
    spreads: Floats
    levels: tuple[Level, ...]
    usable: Any

    @property
    def q(self) -> Any:
        """The number of components kept at the top, or None."""
        kept = self.levels[-1].kept
        return kept and kept.q


def level_at(method: WeightingMethod, members: Members, kept: Kept | None) -> Level:
    """Apply a method, at a given q if it reads components."""
    usable: Any = True
    if kept is not None:
        spectrum = members.spectrum
        q = np.minimum(kept.q, spectrum.rank)
        members, usable = members._replace(q=q), kept.q <= q
        if np.count_nonzero(spectrum.tied):  # equal eigenvalues do not fix their eigenvectors
            places = np.arange(1, spectrum.values.shape[-1] + 1)
            last = np.asarray(1 if method.ties == "first" else q)[..., None]
            usable = usable & ~(spectrum.tied & (places == last if method.ties == "cut" else places <= last)).any(
                axis=-1
            )
    merits = method.merits(members) if len(members.names) > 1 else np.ones(members.moments.origin.shape)
    weights = unit_sum(np.abs(merits) if method.signed else merits)
    return Level(members, kept, merits, weights, usable & (weights[..., 0] >= 0))


class Weigher(NamedTuple):
    """What weighs some of a fit's criteria, by a recipe.

    Attributes
    ----------
    whole, tree, nodes
        The tree of all criteria, that of the criteria weighed, and where the nodes of the second are in the first.
    signs, given
        For the criteria and the nodes of `tree`, if they are known.
    sample
        The prepared rows, for a method that reads them.
    thresholds
        Those of parallel analysis, if that is the rule, for each branch whose members are all criteria.
    counts
        The number of components for each branch, in place of the recipe's choice.
    """

    recipe: Recipe
    method: WeightingMethod
    whole: Tree
    tree: Tree
    nodes: Ints
    signs: Floats | None
    given: Floats | None
    sample: Sample | None
    thresholds: Mapping[int, Floats | None]
    counts: tuple[int, ...] = ()

    @classmethod
    def of(cls, fit: Fit, criteria: Ints | None = None) -> Weigher:
        """For the criteria that vary, or for others by their places among all."""
        recipe, whole = fit.recipe, tree_of(fit)
        method, criteria = recipe.weighting, fit.varying if criteria is None else criteria
        if method.signed and whole.inner:
            raise conflict(Flag("method", str(recipe.method)), say("a structure with aggregates"))
        everything = len(criteria) == len(whole.criteria) and not whole.inner
        tree, nodes = (whole, criteria) if everything else whole.among(criteria)
        signs = None
        if method.directed or whole.inner:
            signs = directions_of(fit).signs
        elif recipe.cost or not method.spectral:
            signs = known_signs(fit)
        given = own_weights(fit, whole)[nodes] if method.needs == "given" or recipe.weights else None
        sample = fit.sample(method.label).screened(partial=fit.keeps_gaps) if method.reads_rows else None
        thresholds = _thresholds(fit, tree, criteria) if method.spectral and recipe.retain == "parallel" else {}
        signs = None if signs is None else signs[criteria]
        return cls(recipe, method, whole, tree, nodes, signs, given, sample, thresholds)

    @property
    def reads_spectrum(self) -> bool:
        """Whether it needs the spectrum of all the criteria that it weighs."""
        return self.method.spectral and not self.tree.inner

    def __call__(self, moments: Moments, spectrum: Spectrum, m: float) -> Weighed:
        """`moments` and `spectrum` are of the criteria that are weighed."""
        tree, n = self.tree, len(self.tree.criteria)
        stack = moments.origin.shape[:-1]
        if tree.inner:
            levels, shares, spreads = self._climb(moments, m)
            usable = np.all([np.broadcast_to(level.usable, stack) for level in levels], axis=0) & spreads.all(axis=-1)
        else:
            members = Members(tree.criteria, moments, self.signs, self.given, spectrum)
            level = self._level(self._with_rows(members, self.nodes, None), m, 0)
            levels, spreads, usable = (level,), np.empty((*stack, 0)), level.usable
            shares = level.merits if self.method.signed else level.weights
        if tree is self.whole:
            return Weighed(levels[0].weights, shares, spreads, levels, usable)
        every, wide = np.zeros((*stack, len(self.whole.names))), np.ones((*stack, len(self.whole.inner)))
        every[..., self.nodes], wide[..., self.nodes[n:] - len(self.whole.criteria)] = shares, spreads
        weights = unit_sum(np.abs(every)) if self.method.signed else self.whole.effective(every)
        return Weighed(weights, every, wide, levels, usable)

    def _climb(self, moments: Moments, m: float) -> tuple[tuple[Level, ...], Floats, Floats]:
        """Each aggregate is a sum of standardised criteria, so its moments follow from theirs."""
        assert self.signs is not None
        tree, n, stack = self.tree, len(self.tree.criteria), moments.origin.shape[:-1]
        names, levels = tree.names, []
        shares, spreads = np.zeros((*stack, len(names))), np.ones((*stack, len(tree.inner)))
        sums = np.zeros((*stack, len(tree.inner), n))  # each aggregate, standardised, in terms of z
        for place, (_, nodes) in enumerate(tree.branches):
            given, own = None if self.given is None else self.given[nodes], [names[node] for node in nodes.tolist()]
            plain = nodes < n
            if plain.all():
                members = self._with_rows(
                    Members(own, moments.take(nodes), self.signs[nodes], given), self.nodes[nodes], None
                )
            else:
                terms = np.zeros((*stack, len(nodes), n))
                terms[..., np.flatnonzero(plain), nodes[plain]] = self.signs[nodes[plain]]
                terms[..., ~plain, :] = sums[..., nodes[~plain] - n, :]
                members = Members(own, HIERARCHY(moments, terms), np.ones(len(nodes)), given)
                members = self._with_rows(members, self.nodes[:n], (moments, terms))
            level = self._level(
                members._replace(spectrum=DECOMPOSE(members.moments)) if self.method.spectral else members, m, place
            )
            levels.append(level if plain.all() else level._replace(terms=terms))
            shares[..., nodes] = weights = np.nan_to_num(level.weights)
            if place < len(tree.inner):
                total = sums[..., place, :]
                total[..., nodes[plain]] = weights[..., plain] * self.signs[nodes[plain]]
                total += (weights[..., None, ~plain] @ sums[..., nodes[~plain] - n, :])[..., 0, :]
                spreads[..., place] = HIERARCHY(moments, total[..., None, :]).deviations[..., 0]
                total *= ratio(1.0, spreads[..., place, None])
        return tuple(levels), shares, spreads

    def _level(self, members: Members, m: float, place: int) -> Level:
        """In a hierarchy, a level may have fewer components than were asked for."""
        if not self.method.spectral:
            return level_at(self.method, members, None)
        spectrum = members.spectrum
        if self.counts or len(members.names) == 1:
            kept = Kept(*[self.counts[place] if self.counts else 1] * 2)
        else:
            kept = keep(spectrum, self.recipe, m, None, self.thresholds.get(place))
        if self.tree.inner:
            q = np.maximum(np.minimum(kept.q, spectrum.rank), 1)
            kept = Kept(q, np.minimum(kept.asked, q))
        return level_at(self.method, members, kept)

    def _with_rows(self, members: Members, columns: Ints, sums: tuple[Moments, Floats] | None) -> Members:
        """Give the members their rows and ranges, if the method reads those. They are `columns`, or `sums` of them."""
        if self.sample is None:
            return members
        sample = self.sample
        values = partial(_member_values, columns, sample.shift[columns], sums)

        def reduce(work: Callable[[Floats, Floats | None], Any], merge: Callable[[Any, Any], Any]) -> Any:
            def counted(block: Any) -> Any:
                block = block if block.weights is None else block.only(block.weights > 0)
                return work(values(block.values), block.weights)

            return sample.reduce(counted, merge)

        low, high = reduce(_extremes, lambda a, b: (np.fmin(a[0], b[0]), np.fmax(a[1], b[1])))
        return members._replace(low=low, high=high, reduce=reduce)

    def checked(self, moments: Moments, spectrum: Spectrum, m: float) -> Weighed:
        """Weigh a single fit, refusing weights that would be arbitrary."""
        if self.recipe.n_components and self.method.spectral and not self.tree.inner:
            check_requested(spectrum, self.recipe.n_components)
        weighed = self(moments, spectrum, m)
        if weighed.usable:
            return weighed
        if empty := [level.members.names for level in weighed.levels if np.isnan(level.weights).any()]:
            text = say(
                "This scheme gives no weight to any of {names}. Check them, or choose another with {--scheme}.",
                names=quoted(empty[0]),
            )
            raise DataError("bad-weights", text, "scheme")
        if self.tree.inner:
            text = say(
                "The pillars cannot be weighed: the criteria of one cancel each other out, or eigenvalues tie where "
                "the components are cut. Check the directions, or change {--pillar} or {--components}."
            )
        else:
            text = say(
                "The leading eigenvalues tie, so their eigenvectors, which this scheme reads one by one, are "
                "arbitrary. Use {--scheme:communality}."
            )
        raise DataError("tie-at-cut", text)


def _thresholds(fit: Fit, tree: Tree, criteria: Ints) -> dict[int, Floats | None]:
    if not np.isin(criteria, fit.varying).all():
        return {}
    evidence, columns = Evidence(fit), np.searchsorted(fit.varying, criteria)
    return {
        place: evidence.among(columns[members]).thresholds
        for place, (_, members) in enumerate(tree.branches)
        if len(members) > 1 and (members < len(columns)).all()
    }


def _member_values(columns: Ints, shift: Floats, sums: tuple[Moments, Floats] | None, rows: Floats) -> Floats:
    if sums is None:
        return rows[:, columns] + shift
    moments, terms = sums
    z = np.nan_to_num((rows[:, columns] - moments.means) / moments.deviations)
    return z @ terms.T


def _extremes(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
