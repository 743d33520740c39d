"""What every result can do."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from loadstone.analysis.fitting.fit import Fit
from loadstone.analysis.fitting.pinning import pinned
from loadstone.errors import OptionError
from loadstone.findings import Finding
from loadstone.locale import LANGUAGES, render, say
from loadstone.methods import Step
from loadstone.methods.worked import Worked
from loadstone.numerics.arrays import Floats
from loadstone.recipe.recipe import Recipe
from loadstone.results.labelled import read_only
from loadstone.tables.source import Source

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def check_language(lang: str) -> None:
    if lang not in LANGUAGES:
        raise OptionError("bad-option", say("{--lang} must be one of {choices}.", choices=", ".join(LANGUAGES)), "lang")


_INTERNAL = frozenset({
    "changed", "digits", "evidence", "first", "levels", "significance", "standings", "units",
    "cases", "cause_sentences", "chosen", "drawn", "fixed", "own_worked", "weight_sentences",
    "by_error", "declared", "details", "equation", "findings_with", "fit", "given", "index", "kept", "look", "method",
    "model", "model_contents", "of", "options", "own_contents", "own_findings", "projection", "records", "refits",
    "sample", "sentences", "slopes", "source", "spectrum", "standing", "survey", "tree", "unexplained",
    "by_other_schemes", "checks", "classifies", "further_checks", "group", "shown", "shows_components", "whole",
    "usable", "variants", "verb", "weighed", "weigher", "worked", "worked_with",
})  # fmt: skip


def public_members(result: object) -> list[str]:
    """What completion offers: the members that are not for Loadstone's own use."""
    return [name for name in object.__dir__(result) if not name.startswith("_") and name not in _INTERNAL]


class Result(ABC):
    """A frozen result. What is costly is computed when it is first asked for."""

    kind: ClassVar[str]
    verb: ClassVar[str]
    """The command whose options it takes."""

    def __dir__(self) -> list[str]:
        return public_members(self)

    @property
    @abstractmethod
    def source(self) -> Source:
        """The table as it was read."""

    @property
    @abstractmethod
    def criteria(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def n_rows(self) -> int:
        """The number of rows analysed."""

    @property
    def rows_read(self) -> int:
        """The rows of the table, with those that were dropped."""
        return self.n_rows

    @property
    @abstractmethod
    def n_components(self) -> int | None:
        """The number of components kept; None where the weights come from no components."""

    @property
    @abstractmethod
    def recipe(self) -> Recipe:
        """Every choice, with how the table was read. Given as ``recipe``, it repeats this result with no guessing."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Every option in force, by its Python keyword."""

    @abstractmethod
    def _findings(self) -> list[Finding]: ...

    @abstractmethod
    def _contents(self, lang: str) -> dict[str, Any]: ...

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Doubts and remarks, warnings first. A healthy table gives none."""
        return tuple(sorted(self._findings(), key=lambda finding: finding.level != "warning"))

    def to_dict(self, lang: str = "en") -> dict[str, Any]:
        """The result as strict JSON at full precision. An undefined value is None, and a finding says why."""
        check_language(lang)
        contents, reading = self._contents(lang), self.source.reading
        return {
            **contents,
            "n_rows": self.n_rows,
            "n_components": self.n_components,
            "input": {
                "name": reading.name,
                "criteria": list(self.criteria),
                "labels": list(self.source.label_names),
                "details": [render(words, lang) for words in reading.details],
                "left_out": [render(words, lang) for words in reading.left_out],
            },
            "settings": self.settings,
            "findings": [finding.to_dict(lang) for finding in self.findings],
        }

    def to_json(self, lang: str = "en") -> str:
        """`to_dict` as text, a line for each key."""
        return json_text(self.to_dict(lang))

    @property
    def charts(self) -> tuple[str, ...]:
        """The names that `figure` takes."""
        from loadstone.charts import available

        return available(self)

    def figure(
        self,
        name: str | None = None,
        lang: str = "en",
        *,
        ax: Axes | None = None,
        components: Sequence[int | str] | None = None,
        color: Any = None,
        labels: Any = None,
    ) -> Figure:
        """One of `charts`, by default the first, as a matplotlib figure. Its `savefig` writes SVG, PDF or PNG.

        Parameters
        ----------
        ax
            Your own axes to draw in. The figure that holds them is returned.
        components
            The pair for a biplot or a circle: numbers from 1, or names such as ``("RC1", "RC3")``.
        color
            What colours the rows: the name of a column, a value for each row, or False for nothing.
        labels
            Which rows are named: True, False or a list of names. A column's name or a text for each row renames them.
        """
        from loadstone.charts import draw, draw_into

        wishes = {"components": components, "color": color, "labels": labels}
        return draw(self, name, lang, **wishes) if ax is None else draw_into(ax, self, name, lang, **wishes)

    def __repr__(self) -> str:
        from loadstone.documents.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from loadstone.documents.display import as_html

        return as_html(self)


def json_text(contents: dict[str, Any]) -> str:
    """Strict JSON in ASCII, so that neither a terminal nor its code page can change it."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in contents.items())
    return "{\n" + ",\n".join(lines) + "\n}"


class Fitted(Result):
    """A result of fitting a table."""

    fit: Fit

    def to_dict(self, lang: str = "en") -> dict[str, Any]:
        contents = super().to_dict(lang)
        if self.fit.recipe.winsorise:
            contents["treatment"] = {own.criterion: own.to_dict() for own in self.fit.treated}
        return contents

    @property
    def source(self) -> Source:
        return self.fit.original.source

    @property
    def criteria(self) -> tuple[str, ...]:
        return self.fit.criteria

    @property
    def n_rows(self) -> int:
        return self.fit.n_rows

    @property
    def rows_read(self) -> int:
        return self.fit.summary.gaps.rows

    @property
    def settings(self) -> dict[str, Any]:
        return self.fit.recipe.in_force(self.verb)

    @cached_property
    def recipe(self) -> Recipe:
        return pinned(self.fit.recipe, self.fit.original, self.verb, self.settings)

    @property
    def eigenvalues(self) -> Floats:
        """All eigenvalues, falling: as many as the criteria that vary, or m − 1 if that is fewer."""
        values: Floats = read_only(self.fit.spectrum.values)
        return values

    @property
    @abstractmethod
    def worked(self) -> list[Worked]:
        """The steps that ran, with their numbers."""

    @property
    def steps(self) -> list[Step[..., Any]]:
        """The steps of the manifest that gave this result."""
        return list(dict.fromkeys(own.step for own in self.worked))


class Savable(Fitted):
    """A result that can be applied to new rows later."""

    @abstractmethod
    def model_contents(self, lang: str = "en") -> dict[str, Any]:
        """The part of `to_dict` that says nothing of single rows, and is kept in a saved model."""

    def _contents(self, lang: str) -> dict[str, Any]:
        return self.model_contents(lang)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model as JSON, for `loadstone.load`. It holds no rows of the data."""
        from loadstone.analysis.models.model import Model

        Model.fitted(self).save(path, self.source.reading.paths)
