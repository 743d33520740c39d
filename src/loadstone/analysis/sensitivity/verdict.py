"""Whether the winner holds: one verdict, drawn from the same checks that the tables show."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from loadstone.analysis.ranking.result import Ranking
from loadstone.analysis.sensitivity.bootstrap import SURE
from loadstone.analysis.sensitivity.choices import SPREAD, Choices
from loadstone.analysis.sensitivity.comparison import Outcome
from loadstone.analysis.sensitivity.leave_one_out import LeaveOneOut
from loadstone.analysis.sensitivity.ranks import Reversals
from loadstone.analysis.sensitivity.rivals import Rivals
from loadstone.locale import Words, count, joined, listed, quoted, render, say
from loadstone.methods.aggregation import AGGREGATIONS
from loadstone.results.labelled import Table

MOST_CHOICES = 0.75
"""A winner that holds is first in at least this share of the draws over choices, which move all of them at once."""
_NAMED = 3


class Upset(NamedTuple):
    """A `case`, in words, in which another alternative is the `winner`.

    Its `kind` is tie, row, outliers, components, scheme, method, draws or choices.
    """

    kind: str
    case: Words
    winner: str


class Winner(NamedTuple):
    """Who is first, and whether that `holds`, which it does if there are no `upsets`.

    Attributes
    ----------
    rival
        The alternative that is first in most of the upsets.
    rests_on
        The criteria without any one of which another ranked row is first, and that of an extreme cell which decides.
    sentences
        The verdict. The first says whether the winner holds.
    prose
        The verdict as a paper gives it, beside a table of the upsets.
    holds_as_weighed
        Where the weights are set and not estimated: whether nothing upsets the winner but other weights in their place.
    """

    label: str
    holds: bool
    rival: str | None
    upsets: list[Upset]
    rests_on: list[str]
    sentences: list[Words]
    prose: list[Words]
    holds_as_weighed: bool | None = None

    def to_dict(self, lang: str = "en") -> dict[str, Any]:
        upsets = [{**upset._asdict(), "case": render(upset.case, lang)} for upset in self.upsets]
        return {
            "label": self.label,
            "holds": self.holds,
            "holds_as_weighed": self.holds_as_weighed,
            "rival": self.rival,
            "upsets": upsets,
            "rests_on": self.rests_on,
        }


class Claim(NamedTuple):
    """One point, as a `clause` of the verdict's first sentence and as a `sentence` of a paper."""

    clause: Words
    sentence: Words


class Checks(NamedTuple):
    """All that bears on first place. `twins` are the schemes that coincide with another."""

    rivals: Rivals
    left_out: LeaveOneOut
    reversals: Reversals
    outcomes: dict[str, list[Outcome]]
    twins: dict[str, str]
    intervals: Table | None
    choices: Choices

    @property
    def ranking(self) -> Ranking:
        return self.rivals.ranking

    @property
    def label(self) -> str:
        return self.rivals.names[0]

    def lost(self, kind: str) -> list[Outcome]:
        """The choices of one kind under which another is first."""
        return [
            own
            for own in self.outcomes[kind]
            if own.upsets and own.name not in (self.twins if kind == "scheme" else ())
        ]

    @property
    def needed(self) -> dict[str, str]:
        """For each criterion without which another of the ranked rows is first, that row."""
        firsts = {own.name: own.among_ranked or own.winner for own in self.lost("criterion")}
        return {name: str(first) for name, first in firsts.items() if first != self.label}

    def is_near(self, outcome: Outcome) -> bool:
        return abs(int(outcome.name) - (self.ranking.n_components or 0)) <= 1


def _upsets(checks: Checks) -> list[Upset]:
    rivals, decisive = checks.rivals, checks.ranking.decisive
    tied = np.flatnonzero(rivals.ranks[rivals.periods[0]] == 1)[1:]
    found = [Upset("tie", say("with an equal score"), rivals.names[place]) for place in tied[:8].tolist()]
    found += [
        Upset("row", say('without "{name}"', name=label), str(winner))
        for label, winner, changed in zip(checks.left_out.labels, *checks.reversals[1:], strict=True)
        if changed
    ]
    found += [Upset("outliers", own.case, str(own.winner)) for own in checks.lost("outliers")]
    if decisive and decisive.cell and not checks.lost("outliers"):
        found.append(Upset("outliers", say("with its extreme cell set to the next value"), rivals.names[1]))
    for kind in ("components", "scheme", "method"):
        lost = (own for own in checks.lost(kind) if kind != "components" or checks.is_near(own))
        found += [Upset(kind, own.case, str(own.winner)) for own in lost]
    for kind, table, least in (("draws", checks.intervals, SURE), ("choices", checks.choices.ranks, MOST_CHOICES)):
        if table is not None and (shares := table["first"].array[rivals.periods[0]])[0] < least and len(shares) > 1:
            other = 1 + int(shares[1:].argmax())
            if kind == "draws":
                case = say("in {share:.0%} of the bootstrap draws", share=float(shares[other]))
            else:
                case = say("in {share:.0%} of the draws over choices", share=float(shares[other]))
            found.append(Upset(kind, case, rivals.names[other]))
    return found


def _holds_as_weighed(checks: Checks, upsets: list[Upset]) -> bool | None:
    """A method that scores by components brings its own weights, as another scheme does."""
    if (share := checks.choices.first_as_weighed) is None:
        return None
    kept = [own for own in checks.lost("method") if not (own.name in AGGREGATIONS and AGGREGATIONS[own.name].weighting)]
    reweighed = all(upset.kind in ("scheme", "method", "choices") for upset in upsets)
    return not upsets or (reweighed and not kept and share >= MOST_CHOICES)


def _decides(checks: Checks, rival: str) -> Claim | None:
    """The criteria in which each of the two gains most on the other."""
    rivals = checks.rivals
    if rival not in rivals.names[1:]:
        return None
    pair = rivals.values(checks.ranking.fit)[[0, rivals.names.index(rival, 1)]]
    lead, criteria = np.subtract(*checks.ranking.standing.index.parts(pair)), checks.ranking.criteria
    about = {"name": checks.label, "rival": rival, "own": criteria[lead.argmax()], "theirs": criteria[lead.argmin()]}
    if lead.max() <= 0:
        return None
    if lead.min() >= 0:
        return Claim(
            say('what decides between them is above all "{own}"', **about),
            say('The two differ above all in "{own}".', **about),
        )
    return Claim(
        say('what decides is "{own}", where "{name}" is stronger, against "{theirs}", where "{rival}" is', **about),
        say('The main advantage of "{name}" lies in "{own}", and that of "{rival}" in "{theirs}".', **about),
    )


def _foundation(checks: Checks) -> tuple[list[str], Claim | None]:
    """What the win rests on, and a claim that says so. Of two criteria, none can be left out to see."""
    decisive, lost = checks.ranking.decisive, checks.needed
    names = list(dict.fromkeys([*([decisive.criterion] if decisive else []), *lost]))
    about: dict[str, Any] = {"winner": checks.label, "name": names[0] if names else ""}
    if decisive and decisive.cell:
        about["value"] = decisive.cell.value
        return names, Claim(
            say('the win rests on one extreme cell, its {value:,.5g} in "{name}"', **about),
            say('The lead of "{winner}" rests on one extreme value, {value:,.5g} in "{name}".', **about),
        )
    if len(lost) == 1 == len(names):
        about["other"] = lost[names[0]]
        return names, Claim(
            say('the win rests on one criterion, "{name}", without which "{other}" is first', **about),
            say('Without the criterion "{name}", first place would go to "{other}".', **about),
        )
    if decisive:
        about["share"] = min(decisive.share, 1.0)
        return names, Claim(
            say(
                'the win rests on one criterion, "{name}", which gives {share:.0%} of its lead over the average',
                **about,
            ),
            say(
                'A single criterion, "{name}", accounts for {share:.0%} of the lead of "{winner}" over the average '
                "score.",
                **about,
            ),
        )
    if lost:
        about["names"] = quoted(names, _NAMED + 1)
        return names, Claim(
            say("the win needs each of the criteria {names}", **about),
            say('"{winner}" would lose first place without any one of the criteria {names}.', **about),
        )
    if not checks.outcomes["criterion"]:
        return names, None
    if checks.lost("criterion"):
        return names, Claim(
            say("among the rows that have a score, the win rests on no single criterion or cell"),
            say("Among the rows that have a score, the lead does not rest on any single criterion or value."),
        )
    return names, Claim(
        say("the win rests on no single criterion or cell"),
        say('The lead of "{winner}" does not rest on any single criterion or value.', **about),
    )


def _widened(checks: Checks) -> list[Words]:
    """Rows with a gap in a criterion return without it, so that check is made on another sample."""
    found: list[Words] = []
    for own in [own for own in checks.lost("criterion") if own.added][: _NAMED - 1]:
        text = count(
            'Leaving out "{name}" also changes the sample: {n} row that lacks it is then ranked.',
            'Leaving out "{name}" also changes the sample: {n:,} rows that lack it are then ranked.',
            own.added,
            name=own.name,
        )
        found.append(text)
        if own.winner != own.among_ranked:
            found.append(say('First place then goes to "{name}", which has no score here.', name=own.winner))
    return found


def _cases(upsets: list[Upset]) -> list[Words]:
    return listed((upset.case for upset in upsets), _NAMED)


def _opening(checks: Checks, upsets: list[Upset], rival: str | None) -> list[Words]:
    """The clauses of the first sentence, but for what the win rests on."""
    name = checks.label
    if rival is None:
        if checks.left_out.screened:
            return [
                say(
                    'The winner holds: "{name}" stays first under each other scheme and method, and without any of '
                    "the most influential rows",
                    name=name,
                )
            ]
        if checks.left_out.cases.units:
            return [
                say(
                    'The winner holds: "{name}" stays first under each other scheme and method, and without any other '
                    "unit",
                    name=name,
                )
            ]
        return [
            say(
                'The winner holds: "{name}" stays first under each other scheme and method, and without any other row',
                name=name,
            )
        ]
    cases = _cases([upset for upset in upsets if upset.winner == rival])
    if upsets[0].kind == "tie":
        text = say('No winner holds: "{name}" shares first place with "{rival}"', name=name, rival=rival)
    elif _holds_as_weighed(checks, upsets):
        text = say(
            'With {weights} the winner holds, but not if they are replaced: "{name}" gives way to "{rival}" {cases}',
            weights=checks.ranking.weighting.method.name,
            name=name,
            rival=rival,
            cases=cases,
        )
    else:
        text = say(
            'The winner does not hold: "{name}" gives way to "{rival}" {cases}', name=name, rival=rival, cases=cases
        )
    return [text, claim.clause] if (claim := _decides(checks, rival)) else [text]


def _standing(checks: Checks, upsets: list[Upset], rival: str | None) -> list[Words]:
    """`_opening`, in the sentences of a paper."""
    about = {"name": checks.label, "rival": rival}
    if rival is None:
        return [
            say(
                '"{name}" remains first under the other weighting schemes and ranking methods, and in every '
                "leave-one-out analysis.",
                **about,
            )
        ]
    if upsets[0].kind == "tie":
        text = say('"{name}" shares first place with "{rival}".', **about)
    elif _holds_as_weighed(checks, upsets):
        text = say(
            'With {weights}, "{name}" remains first under the other ranking methods and in every leave-one-out '
            'analysis. It can lose if those weights are replaced, and its main rival is then "{rival}".',
            weights=checks.ranking.weighting.method.name,
            **about,
        )
    else:
        text = say('The first place of "{name}" is not robust, and its main rival is "{rival}".', **about)
    return [text, claim.sentence] if (claim := _decides(checks, rival)) else [text]


def _shares(checks: Checks) -> Words:
    choices = checks.choices.ranks.values[0]
    about = {"name": checks.label, "low": choices[2], "high": choices[3], "choices": choices[4]}
    if checks.intervals is None:
        return say('"{name}" is first in {choices:.1%} of the draws over choices.', **about)
    return say(
        '"{name}" is first in {draws:.1%} of the bootstrap draws, and in {choices:.1%} of the draws over choices.',
        draws=checks.intervals["first"].array[0],
        **about,
    )


def _share_as_weighed(checks: Checks) -> list[Words]:
    if (share := checks.choices.first_as_weighed) is None:
        return []
    text = say(
        "Those draws include other weighting schemes. With {weights} kept, each within ±{spread:.0%}, it is first in "
        "{share:.1%}.",
        weights=checks.ranking.weighting.method.name,
        spread=SPREAD,
        share=share,
    )
    return [text]


def judge(checks: Checks) -> Winner:
    """The winner holds only if nothing upsets it. To lack a criterion, or to be far from the rule's q, is no upset."""
    upsets, (rests_on, foundation) = _upsets(checks), _foundation(checks)
    rival = Counter(upset.winner for upset in upsets).most_common(1)[0][0] if upsets else None
    if upsets and upsets[0].kind == "tie":
        rival, foundation = upsets[0].winner, None
    clauses, prose = _opening(checks, upsets, rival), _standing(checks, upsets, rival)
    if foundation:
        clauses.append(foundation.clause)
        prose.append(foundation.sentence)
    sentences: list[Words] = [joined([joined(clauses, "; "), "."], "")]
    others = Counter(upset.winner for upset in upsets if upset.winner != rival and upset.kind != "tie")
    for other, _ in others.most_common(_NAMED - 1):
        cases = _cases([upset for upset in upsets if upset.winner == other])
        sentences.append(say('"{name}" is first {cases}.', name=other, cases=cases))
    if (more := len(others) - (_NAMED - 1)) > 0:
        sentences.append(
            count(
                "{n} more alternative is first in some case.", "{n:,} more alternatives are first in some case.", more
            )
        )
    if far := [int(own.name) for own in checks.lost("components") if not checks.is_near(own)]:
        text = say(
            "Further from the number of components in use, another is first at q = {counts}.",
            counts=listed(map(str, far), _NAMED + 1),
        )
        sentences.append(text)
        prose.append(text)
    both, kept = [*_widened(checks), _shares(checks), *_share_as_weighed(checks)], _holds_as_weighed(checks, upsets)
    return Winner(checks.label, not upsets, rival, upsets, rests_on, [*sentences, *both], [*prose, *both], kept)
