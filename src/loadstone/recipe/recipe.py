"""`Recipe`: every choice of a study, checked once and frozen, and the methods that those choices name."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from loadstone.errors import OptionError
from loadstone.locale import Flag, Words, joined, say
from loadstone.methods.aggregation import AGGREGATIONS, Aggregation
from loadstone.methods.correlation import ESTIMATORS, Estimator
from loadstone.methods.preparation import POLICIES, GapPolicy
from loadstone.methods.retention import RULES, Rule
from loadstone.methods.scaling import ScalingMethod
from loadstone.methods.weighting import WEIGHTINGS, WeightingMethod
from loadstone.recipe.columns import Column
from loadstone.recipe.options import OPTIONS, WEIGHING, Options, options_of
from loadstone.recipe.reports import COMPONENTS
from loadstone.tables.names import named, spelt_out

USUAL_SHARE = 0.85
_EXCLUSIVE = (
    ("n_components", "retain"),
    ("n_components", "variance"),
    ("covariance", "spearman"),
    *(("matrix", key) for key in ("categorical", "supplementary")),
    *(("polychoric", key) for key in ("covariance", "spearman", "matrix")),
    ("cost", "all_benefit"),
    ("matrix", "by"),
    *(("matrix", key) for key in ("spearman", "row_weights", "missing", "response", "log", "winsorise", "period")),
)
_UNSET = {key: option.kind.unset for key, option in OPTIONS.items()}
"""Each recipe holds these too, since a plain attribute is read many times faster than an `Option`."""


class Recipe(Options):
    """Every choice of a study. Its attributes are the options, and it holds data only.

    Examples
    --------
    >>> recipe = Recipe(cost="Price", method="topsis")
    >>> recipe.replace(normalize="minmax")
    Recipe(cost=['Price'], method='topsis', normalize='minmax')
    """

    chosen: Mapping[str, Any]
    """The options that are set."""
    inputs: tuple[Path, ...]
    """The files behind it, which `save` does not replace."""
    verb: str | None
    """The command that it was made for, if any."""

    def __init__(self, **options: Any) -> None:
        self._hold(_checked(options, None))
        self._refuse_conflicts()

    def _hold(self, options: Mapping[str, Any], inputs: Sequence[Path] = (), verb: str | None = None) -> None:
        chosen = {key: value for key, value in options.items() if _is_set(key, value)}
        self.__dict__.update(_UNSET | chosen, chosen=chosen, inputs=tuple(inputs), verb=verb)

    @classmethod
    def _of(cls, options: Mapping[str, Any], inputs: Sequence[Path] = (), verb: str | None = None) -> Recipe:
        recipe = cls.__new__(cls)
        recipe._hold(options, inputs, verb)
        return recipe

    @classmethod
    def for_verb(cls, verb: str, options: Mapping[str, Any]) -> Recipe:
        """From a verb's keywords. They overrule the recipe under ``recipe``, of which the verb takes its own part."""
        if not options:
            return _AUTOMATIC
        own = _checked({key: value for key, value in options.items() if key != "recipe"}, verb)
        base = options.get("recipe")
        if base is not None and not isinstance(base, Recipe | str | os.PathLike):
            raise OptionError("bad-option", say("{--recipe} takes a file or a Recipe."), "recipe")
        if base is None:
            recipe = cls._of(own, (), verb)
        else:
            recipe = (base if isinstance(base, Recipe) else cls.load(base)).only_for(verb)
            recipe = recipe._narrowed(own.get("criteria", ()))
            recipe = recipe._overruled(own)._excluding(recipe._unlisted(own.get("criteria", ())))
        recipe._refuse_conflicts()
        if recipe.covariance and verb in WEIGHING and recipe.kind != COMPONENTS.key:
            text = say(
                "Weights come from correlations, so that units cannot decide them. Leave out {--covariance}, "
                "which is for the component analysis alone."
            )
            raise OptionError("conflicting-options", text)
        return recipe

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Recipe:
        """Open a file that `save` or ``--save-recipe`` wrote. Nothing in it is executed."""
        from loadstone.recipe.file import read_recipe

        return cls(**read_recipe(Path(path))).protecting([Path(path).resolve()])

    @classmethod
    def from_toml(cls, text: str | bytes, name: str = "recipe.toml") -> Recipe:
        """From the contents of such a file, which messages call `name`."""
        from loadstone.recipe.file import parse_recipe

        return cls(**parse_recipe(text.encode() if isinstance(text, str) else text, name))

    def to_toml(self) -> str:
        """The text of its file."""
        from loadstone.recipe.file import recipe_text

        return recipe_text(self.chosen)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as TOML. A failed write leaves any earlier file whole."""
        from loadstone.results.writing import replacing

        text = self.to_toml()
        with replacing(path, self.inputs) as scratch:
            scratch.write_text(text, encoding="utf-8")

    def to_dict(self) -> dict[str, Any]:
        """The options that are set, as JSON."""
        return {key: option.kind.plain(self.chosen[key]) for key, option in OPTIONS.items() if key in self.chosen}

    def replace(self, **options: Any) -> Recipe:
        """A recipe with other values. None unsets an option, and whatever conflicts with a new value gives way."""
        recipe = self._overruled(_checked(options, None))
        recipe._refuse_conflicts()
        return recipe

    def protecting(self, paths: Sequence[Path]) -> Recipe:
        return self._of(self.chosen, (*self.inputs, *paths), self.verb)

    def only_for(self, verb: str) -> Recipe:
        """The part that a verb takes. Columns with a role that it does not know are still no criteria."""
        own = {key: value for key, value in self.chosen.items() if verb in OPTIONS[key].verbs}
        if verb in WEIGHING and own.get("kind") != COMPONENTS.key:
            own.pop("covariance", None)
        if isinstance(self.response, str) and "response" not in own and verb in OPTIONS["exclude"].verbs:
            own["exclude"] = (*self.exclude, self.response)
        for key in ("supplementary", "categorical"):
            if key in self.chosen and key not in own and verb in OPTIONS["exclude"].verbs:
                own["exclude"] = (*own.get("exclude", ()), *self.chosen[key])
        return self._of(own, self.inputs, verb)

    def _narrowed(self, criteria: Sequence[str]) -> Recipe:
        """Without what it says of those of its criteria that a shorter list leaves out."""
        kept = named(criteria, self.criteria)
        if self._has_range(criteria) or not kept or not (gone := set(self.criteria) - kept):
            return self
        cost, log = (
            tuple(name for name in spelt_out(typed, self.criteria) if name not in gone)
            for typed in (self.cost, self.log)
        )
        left = {
            "cost": cost,
            "all_benefit": self.all_benefit or bool(self.cost and not cost),
            "log": log,
            "weights": tuple(pair for pair in self.weights if pair[0] not in gone),
        }
        return self._of({**self.chosen, **left}, self.inputs, self.verb)

    def _has_range(self, criteria: Sequence[str]) -> bool:
        """Only the table can tell what a range holds."""
        return any(":" in entry and entry not in self.criteria for entry in criteria)

    def _unlisted(self, criteria: Sequence[str]) -> list[str]:
        """The columns that it still speaks of, and that a new list of criteria lacks. Only the table can check them."""
        if not criteria or self._has_range(criteria):
            return []
        found = []
        for entry in (*self.cost, *self.log, *(name for _, members in self.pillar for name in members)):
            names = [name for name in entry.split(",") if name.strip() and not {"*", ":"} & set(name)]
            if not named(criteria, [entry]) and (gone := [name for name in names if not named(criteria, [name])]):
                found.append(",".join(gone))
        return found

    def _excluding(self, names: Sequence[str]) -> Recipe:
        return self._of({**self.chosen, "exclude": (*self.exclude, *names)}, self.inputs, self.verb)

    def _overruled(self, own: Mapping[str, Any]) -> Recipe:
        """`own` may hold unset values, which unset this recipe's."""
        automatic = self._of({**self.chosen, "scheme": None, "normalize": None})
        stale = {
            key: None
            for key, value in (("scheme", automatic.weighting.key), ("normalize", automatic.scaling.key))
            if self.chosen.get(key) == value and own.keys() & OPTIONS[key].follows
        }
        recipe = self._of({**self.chosen, **stale, **own}, self.inputs, self.verb)
        for first, second in list(recipe._clashes()):
            if (first.key in own) != (second.key in own):
                recipe = self._of(
                    {**recipe.chosen, (second if first.key in own else first).key: None}, self.inputs, self.verb
                )
        return recipe

    def _clashes(self) -> Iterator[tuple[Flag, Flag]]:
        chosen, policy, gaps = self.chosen, self.policy, Flag("missing", str(self.missing))
        yield from ((Flag(first), Flag(second)) for first, second in _EXCLUSIVE if first in chosen and second in chosen)
        if self.variance and self.retain not in (None, "variance"):
            yield Flag("variance"), Flag("retain", str(self.retain))
        if policy and policy.keeps_gaps and self.estimator.correlate and not self.estimator.takes_gaps:
            yield Flag(self.estimator.key), gaps
        if self.method:
            method, flag = AGGREGATIONS[self.method], Flag("method", self.method)
            if method.weighting and self.scheme not in (None, method.weighting.key):
                yield flag, Flag("scheme")
            if method.weighting and self.pillar:
                yield flag, Flag("pillar")
            if self.normalize and self.normalize not in method.usable_scalings:
                yield flag, Flag("normalize", self.normalize)
            if policy and policy.scores_gaps and not method.with_gaps:
                yield flag, gaps

    def _refuse_conflicts(self) -> None:
        for first, second in self._clashes():
            raise conflict(first, second)
        if self.matrix != bool(self.n_rows):
            text = say(
                "{--matrix} and {--n-rows} go together: give the number of rows that the matrix was computed from."
            )
            raise OptionError("conflicting-options", text, "n_rows")

    @property
    def columns(self) -> tuple[Column, ...]:
        """The rows of the structure, once it has been read."""
        return self.structure if isinstance(self.structure, tuple) else ()

    @property
    def policy(self) -> GapPolicy | None:
        """What is done about missing cells. Without one, they are refused."""
        return POLICIES[self.missing] if self.missing else None

    @property
    def estimator(self) -> Estimator:
        for key in self.chosen:
            if key in ESTIMATORS:
                return ESTIMATORS[key]
        return ESTIMATORS["pairwise" if self.policy and self.policy.keeps_gaps else "pearson"]

    @property
    def rule(self) -> Rule:
        """The rule for q, unless ``n_components`` is set."""
        return RULES[self.retain or ("variance" if self.variance else "kaiser")]

    @property
    def share(self) -> float:
        """The share of variance for the rule that needs one."""
        return self.variance or USUAL_SHARE

    @property
    def aggregation(self) -> Aggregation:
        method = AGGREGATIONS[self.method or "sum"]
        return method.on_gaps() if self.policy and self.policy.scores_gaps and method.with_gaps else method

    @property
    def weighting(self) -> WeightingMethod:
        if self.method and (own := AGGREGATIONS[self.method].weighting):
            return own
        columns = self.columns
        given = self.weights or (columns and any(column.weight is not None for column in columns))
        return WEIGHTINGS[self.scheme or ("given" if given else "communality")]

    @property
    def has_goalposts(self) -> bool:
        return any(column.low is not None or column.high is not None for column in self.columns)

    @property
    def scaling(self) -> ScalingMethod:
        method = self.aggregation
        usual = "minmax" if self.has_goalposts and "minmax" in method.usable_scalings else method.scaling
        return method.usable_scalings[self.normalize or usual]

    def in_force(self, verb: str) -> dict[str, Any]:
        """Every option of its own verb, or else of `verb`, with what the automatic ones came to, as JSON."""
        resolved = {
            "retain": None if self.n_components else self.rule.key,
            "variance": self.share if self.rule.needs == "share" else None,
            "scheme": self.weighting.key if self.weighting.key in WEIGHTINGS else None,
            "method": self.aggregation.key,
            "normalize": self.scaling.key,
            "intervals": self.intervals or "delta",
        }
        own = sorted(
            (option for option in options_of(self.verb or verb) if option.saved), key=lambda option: option.key
        )
        return {o.key: resolved[o.key] if o.key in resolved else o.kind.plain(getattr(self, o.key)) for o in own}

    def __setattr__(self, key: str, value: Any) -> NoReturn:
        raise AttributeError("a Recipe is frozen: use replace()")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"Recipe({', '.join(f'{key}={value!r}' for key, value in self.to_dict().items())})"

    def __dir__(self) -> list[str]:
        return [*OPTIONS, "from_toml", "load", "replace", "save", "to_dict", "to_toml"]


def conflict(first: Words, second: Words) -> OptionError:
    """The refusal of two options that cannot go together."""
    text = say("{first} and {second} conflict. Leave one of them out.", first=first, second=second)
    return OptionError("conflicting-options", text)


def _is_set(key: str, value: Any) -> bool:
    unset = OPTIONS[key].kind.unset
    return value is not None and not (type(value) is type(unset) and value == unset)


def _checked(options: Mapping[str, Any], verb: str | None) -> dict[str, Any]:
    """Each value in its one form. For a verb None says nothing; otherwise it unsets an option."""
    found = {}
    for key, value in options.items():
        option = OPTIONS.get(key)
        if option is None or (verb and verb not in option.verbs):
            raise _unknown_option(key, [own.key for own in options_of(verb)] if verb else list(OPTIONS))
        if value is not None or not verb:
            found[key] = None if value is None else option.kind.check(value, option.flag)
    return found


def _unknown_option(key: str, known: list[str]) -> OptionError:
    from difflib import get_close_matches

    parts = [say('There is no option "{name}" here. The options are {names}.', name=key, names=sorted(known))]
    if close := get_close_matches(key, known, n=1):
        parts = [say('There is no option "{name}" here.', name=key), say('Did you mean "{name}"?', name=close[0])]
    return OptionError("unknown-option", joined(parts))


_AUTOMATIC = Recipe()
