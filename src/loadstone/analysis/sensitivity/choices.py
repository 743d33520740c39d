"""Sensitivity over choices: the ranks when all the defensible choices are drawn together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from loadstone import progress
from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.reruns import under
from loadstone.analysis.fitting.retention import DRAWS
from loadstone.analysis.ranking.fitting import negative_criteria
from loadstone.analysis.sensitivity.comparison import Comparison, can_prepare_again, index_with
from loadstone.analysis.sensitivity.ranks import affordable_draws
from loadstone.analysis.sensitivity.refits import shared_out
from loadstone.analysis.sensitivity.rivals import Rivals
from loadstone.analysis.sensitivity.variants import Variants
from loadstone.analysis.weights.levels import Weighed, Weigher
from loadstone.errors import LoadstoneError
from loadstone.findings import Finding, note
from loadstone.locale import Words, render, say
from loadstone.methods import sensitivity as steps
from loadstone.methods.aggregation import AGGREGATIONS
from loadstone.methods.preparation import POLICIES
from loadstone.methods.scaling import SCALINGS
from loadstone.methods.weighting import WEIGHTINGS
from loadstone.methods.worked import Exhibit, Shown, Worked
from loadstone.numerics.arrays import Floats, Ints
from loadstone.numerics.resampling import rank_quantiles
from loadstone.results.labelled import Table

SPREAD = 0.25
"""Each weight is multiplied by a number drawn evenly from 1 less this to 1 plus this."""
_NOISE_DRAWS, _KEPT_DRAWS = 100, 400
_FILLINGS = ("mean", "median", "available")
_SHIFTS = {-1: say("one fewer"), 1: say("one more")}


class Setting(NamedTuple):
    """One value of every choice. `components` is added to the number kept at each level."""

    outliers: bool
    gaps: str | None
    method: str
    scaling: str
    scheme: str
    components: int = 0


class Shift(NamedTuple):
    """How many places a row moves on average, when one choice alone takes each of its other `options`."""

    choice: str
    label: Words
    options: list[Words]
    places: float


class Choices(NamedTuple):
    """Ranges over choices, which are no confidence intervals.

    Attributes
    ----------
    ranks
        Each row's rank, its median rank, the low and high ends of the middle 90%, and its share of first places.
    shifts
        The choices, with the one that moves the ranks most first.
    first_as_weighed
        Where the weights are set and not estimated: the winner's share of first places if their scheme is kept.
    """

    draws: int
    ranks: Table
    shifts: list[Shift]
    findings: list[Finding]
    first_as_weighed: float | None = None

    @property
    def exhibit(self) -> Exhibit:
        columns: list[tuple[Words, Any, str | None]] = [
            (say("Mean shift in rank"), [shift.places for shift in self.shifts], ",.2f"),
            (say("Other options"), [say("{options}", options=shift.options) for shift in self.shifts], None),
        ]
        return Exhibit(say("What each choice changes"), say("Choice"), [shift.label for shift in self.shifts], columns)

    @property
    def worked(self) -> Worked:
        def shown(most: int) -> Shown:
            return [self.exhibit]

        return Worked(steps.CHOICES, shown, {"draws": self.draws})

    def to_dict(self, lang: str = "en") -> dict[str, Any]:
        shifts = [
            {"choice": own.choice, "options": [render(o, lang) for o in own.options], "mean_shift": own.places}
            for own in self.shifts
        ]
        ranks = self.ranks.to_records()
        return {"draws": self.draws, "ranks": ranks, "shifts": shifts, "first_as_weighed": self.first_as_weighed}


@dataclass
class _Runs:
    """Ranks the rows under any setting, and remembers the fits and weights that settings share."""

    rivals: Rivals
    own: Setting
    fits: dict[tuple[bool, str | None], Fit | None]
    weighed: dict[tuple[Any, ...], Weighed | None] = field(default_factory=dict)

    def prepared(self, outliers: bool, gaps: str | None) -> Fit | None:
        if (outliers, gaps) not in self.fits:
            try:
                self.fits[outliers, gaps] = under(self.rivals.ranking.fit, winsorise=outliers, missing=gaps)
            except LoadstoneError:
                self.fits[outliers, gaps] = None
        return self.fits[outliers, gaps]

    def scalings(self, outliers: bool, gaps: str | None, key: str) -> list[str]:
        """Those that suit a method on the table so prepared. Goalposts are a decision, and stay."""
        fit, method = self.prepared(outliers, gaps), AGGREGATIONS[key]
        if fit is None or (gaps and POLICIES[gaps].scores_gaps and not method.with_gaps):
            return []
        own = [self.own.scaling] if key == self.own.method else []
        return own + [
            name
            for name, scaling in method.usable_scalings.items()
            if name not in own
            and (scaling.with_goalposts or not fit.recipe.has_goalposts)
            and (scaling.needs != "rows" or can_prepare_again(fit))
            and (not scaling.needs_zero or (name == method.scaling and not negative_criteria(fit)))
        ]

    def _weighed(self, setting: Setting) -> Weighed | None:
        fit, signed = self.prepared(setting.outliers, setting.gaps), AGGREGATIONS[setting.method].weighting
        method = signed or WEIGHTINGS[setting.scheme]
        shift = setting.components if method.counts_components else 0
        key = setting.outliers, setting.gaps, method.step.key, shift
        if key not in self.weighed and fit:
            try:
                fit = fit if signed else under(fit, method="sum", scheme=setting.scheme)
                weigher = Weigher.of(fit)
                if shift and (usual := self._weighed(setting._replace(components=0))):
                    counts = [
                        np.clip(level.members.q + shift, 1, level.members.spectrum.rank) for level in usual.levels
                    ]
                    weigher = weigher._replace(counts=tuple(map(int, counts)))
                self.weighed[key] = weigher.checked(fit.core, fit.spectrum, fit.m)
            except LoadstoneError:
                self.weighed[key] = None
        return self.weighed[key]

    def shares(self, setting: Setting) -> Floats | None:
        """Where a shift of q gives no weights, those at the usual q."""
        weighed = self._weighed(setting) or self._weighed(setting._replace(components=0))
        return weighed.shares if weighed else None

    def ranks(self, settings: Sequence[Setting], factors: Floats) -> Ints:
        """(settings, followed rows), with each weight times its factor. Every setting must have `shares`."""
        rivals, groups = self.rivals, dict[tuple[Any, ...], list[int]]()
        ranks, branches = (
            np.empty((len(settings), len(rivals.positions)), np.intp),
            rivals.ranking.weighting.tree.branches,
        )
        shares = steps.CHOICES(np.array([*map(self.shares, settings)]), factors, [own.members for own in branches])
        for place, setting in enumerate(settings):
            groups.setdefault(setting[:4], []).append(place)

        def rank(task: tuple[Fit, list[int]]) -> None:
            fit, places = task
            ranks[places] = rivals.ranked(fit, index_with(fit, shares[places], None))

        tasks = []
        for (outliers, gaps, method, scaling), places in groups.items():
            prepared = self.prepared(outliers, gaps)
            assert prepared is not None
            fit = under(prepared, method=method, normalize=scaling)
            tasks += [(fit, places[run]) for run in rivals.runs(len(places))]
        for done, _ in enumerate(shared_out(rivals.ranking.fit, rank, tasks), 1):
            progress.advance(say("Ranking under other choices"), done / len(tasks))
        return ranks


class _Options(NamedTuple):
    """The values that each choice is drawn from, with the one in use first."""

    outliers: list[bool]
    gaps: list[str | None]
    methods: list[str]
    schemes: list[str]
    components: list[int]


def _options(own: Setting, fit: Fit, variants: Variants, comparison: Comparison) -> _Options:
    schemes = [v.name for v in variants.by_scheme if v.weighed and v.name not in variants.twins]
    methods = [v.name for v in comparison.methods if not v.fit.recipe.weighting.signed]
    refilled = fit.summary.gaps.holed and can_prepare_again(fit)
    gaps = [key for key in _FILLINGS if refilled and (POLICIES[key].fill or fit.estimator.pearson)]
    return _Options(
        [own.outliers, not own.outliers] if comparison.retreated else [own.outliers],
        list(dict.fromkeys([own.gaps, *gaps])),
        list(dict.fromkeys([own.method, *methods])),
        list(dict.fromkeys([own.scheme, *schemes])),
        [0, *_SHIFTS],
    )


def _drawn(runs: _Runs, options: _Options, draws: int, random: np.random.Generator) -> list[Setting]:
    """Each choice evenly among its options, but for the combinations that the table does not allow."""
    settings, chances = list[Setting](), list[float]()
    list(shared_out(runs.rivals.ranking.fit, lambda own: runs.prepared(*own), list(product(*options[:2]))))
    for outliers, gaps, method in product(*options[:3]):
        for scaling in (scalings := runs.scalings(outliers, gaps, method)):
            settings += [Setting(outliers, gaps, method, scaling, *rest) for rest in product(*options[3:])]
            chances += [1 / len(scalings)] * (len(settings) - len(chances))
    drawn: list[Setting] = []
    while len(drawn) < draws:
        picks = random.choice(len(settings), draws - len(drawn), p=np.divide(chances, sum(chances)))
        drawn += [settings[pick] for pick in picks.tolist() if runs.shares(settings[pick]) is not None]
    return drawn


def _shifts(runs: _Runs, options: _Options, factors: Floats) -> list[Shift]:
    own, recipe = runs.own, runs.rivals.ranking.fit.recipe

    def with_method(key: str) -> Setting:
        usable = runs.scalings(own.outliers, own.gaps, key)
        usual = recipe.replace(method=key).scaling.key
        return own._replace(method=key, scaling=usual if usual in usable else "minmax")

    treated = say("untreated") if own.outliers else say("treated")
    counted = _SHIFTS if recipe.weighting.counts_components else {}
    weighed = [] if recipe.weighting.signed else options.schemes[1:]
    others: list[tuple[str, Words, list[tuple[Words, Setting]]]] = [
        (
            "components",
            say("Number of components"),
            [(name, own._replace(components=k)) for k, name in counted.items()],
        ),
        ("scheme", say("Weighting scheme"), [(WEIGHTINGS[key].label, own._replace(scheme=key)) for key in weighed]),
        (
            "scaling",
            say("Scaling"),
            [(SCALINGS[key].label, own._replace(scaling=key)) for key in runs.scalings(*own[:3])[1:]],
        ),
        ("method", say("Ranking method"), [(AGGREGATIONS[key].label, with_method(key)) for key in options.methods[1:]]),
        ("outliers", say("Outliers"), [(treated, own._replace(outliers=other)) for other in options.outliers[1:]]),
        (
            "gaps",
            say("Missing cells"),
            [(POLICIES[str(key)].label, own._replace(gaps=key)) for key in options.gaps[1:]],
        ),
    ]
    shown, settings = [], list[Setting]()
    for choice, label, entries in others:
        allowed = [
            (name, s) for name, s in entries if s.scaling in runs.scalings(*s[:3]) and runs.shares(s) is not None
        ]
        if choice == "components":
            allowed = [(name, s) for name, s in allowed if not np.array_equal(runs.shares(s), runs.shares(own))]  # type: ignore[arg-type]
        if allowed:
            shown.append(
                (choice, label, [name for name, _ in allowed], slice(len(settings), len(settings) + len(allowed)))
            )
            settings += [setting for _, setting in allowed]
    shown.append(
        ("weights", say("Weights"), [say("each within ±{share:.0%}", share=SPREAD)], slice(len(settings), None))
    )
    every = np.vstack([np.ones((len(settings), factors.shape[1])), factors])
    moved = np.abs(runs.ranks([*settings, *[own] * len(factors)], every) - runs.rivals.ranks)
    found = [Shift(choice, label, names, float(moved[run].mean())) for choice, label, names, run in shown]
    return sorted(found, key=lambda shift: -shift.places)


def over_choices(rivals: Rivals, variants: Variants, comparison: Comparison) -> Choices:
    """Draw the choices together, and then vary each alone."""
    ranking, fit, recipe = rivals.ranking, rivals.ranking.fit, rivals.ranking.fit.recipe
    scheme = "communality" if recipe.weighting.signed else recipe.weighting.key
    own = Setting(recipe.winsorise, recipe.missing, recipe.aggregation.key, recipe.scaling.key, scheme)
    fits: dict[tuple[bool, str | None], Fit | None] = {own[:2]: fit, (not own.outliers, own.gaps): comparison.retreated}
    runs, options = _Runs(rivals, own, fits), _options(own, fit, variants, comparison)
    draws, random = affordable_draws(rivals, recipe.draws or DRAWS), np.random.default_rng([recipe.seed, 1])
    factors = random.uniform(1 - SPREAD, 1 + SPREAD, (draws, len(ranking.weighting.tree.names)))
    ranks = runs.ranks(_drawn(runs, options, draws, random), factors)
    median, low, high = rank_quantiles(ranks, [0.5, 0.05, 0.95])
    columns = {"rank": rivals.ranks, "median": median, "low": low, "high": high, "first": (ranks == 1).mean(axis=0)}
    text = say("For a table of this size the rows are ranked in {n} draws. Set more with {--draws}.", n=draws)
    found = [note("fewer-draws", text)] if draws < (recipe.draws or DRAWS) else []
    shifts = _shifts(runs, options, factors[: min(_NOISE_DRAWS, draws // 4 + 1)])
    choices = Choices(draws, Table.of(rivals.names, columns, "label"), shifts, found)
    if recipe.weighting.reads_data:
        return choices
    kept = _drawn(runs, options._replace(schemes=[own.scheme]), min(draws, _KEPT_DRAWS), random)
    return choices._replace(first_as_weighed=float((runs.ranks(kept, factors[: len(kept)])[:, 0] == 1).mean()))
