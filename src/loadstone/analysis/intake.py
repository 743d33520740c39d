"""How new rows meet a fitted model: matched by name, and treated as the fitted rows were."""

from __future__ import annotations

from typing import Any, NamedTuple

from loadstone.analysis.fit import Fit
from loadstone.analysis.sample import Sample, guarded
from loadstone.analysis.screen import Screen
from loadstone.analysis.settings import Settings
from loadstone.errors import DataError, OptionError
from loadstone.locale import say
from loadstone.numerics.arrays import Floats
from loadstone.numerics.gaps import Filler
from loadstone.tables import open_table


class Intake(NamedTuple):
    """The fitted criteria with their shifts and means, and what was done about gaps."""

    criteria: tuple[str, ...]
    shift: Floats
    means: Floats
    policy: str | None
    filler: Filler | None

    @classmethod
    def of(cls, fit: Fit) -> Intake:
        sample = fit.sample(say("A model for new rows"))
        if fit.settings.spearman:
            text = say("A Spearman analysis ranks its own rows, so it cannot be saved or applied to new ones.")
            raise OptionError("spearman-model", text)
        return cls(fit.criteria, sample.shift, fit.moments.means, fit.settings.missing, sample.screen.filler)

    def open(self, data: Any, settings: Settings) -> Sample:
        """A new table's rows. Its gaps are treated as the fitted ones were, unless ``missing`` says otherwise."""
        policy = settings.missing or self.policy
        if policy == "impute" and self.policy != "impute":
            text = say("The model was not fitted with --missing impute, so it cannot impute. Choose mean or drop.")
            raise DataError("cannot-impute", text, "missing")
        filler = {"mean": Filler(self.means), "impute": self.filler}.get(str(policy))
        source = open_table(data, settings.table._replace(criteria=self.criteria, applying=True))
        correction = source.shift - self.shift
        screen = Screen(self.criteria, len(self.criteria), policy, filler=filler)
        return guarded(source, screen._replace(correction=correction) if correction.any() else screen)
