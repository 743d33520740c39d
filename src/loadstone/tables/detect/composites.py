"""Columns that are made of others, where a table may have many: an index, its pillars and their sub-pillars.

Each part of a composite has a weight with the sign of its correlation. Solved for one of the parts, the same relation
has weights that do not. So a stepwise regression that keeps those signs tells a whole from its parts, at any depth.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loadstone.numerics.arrays import Floats

FEWEST_ROWS, SPARE_ROWS = 20, 12
"""A fit needs so many more different rows than twice its parts."""
MOST_PARTS = 30
EXACT, CLOSE, LOOSE = 2e-3, 0.02, 0.06
"""The shares of a composite's variance that rounding may leave unexplained, that a curved formula may, and that a
geometric mean of very unequal parts may."""
COMPUTED = 1e-6
"""With less unexplained, a column of many parts is a composite whatever its weights."""
LEAST_GAIN = 6
"""A step must explain so many times what one more column does by chance."""
NEEDED = 0.3
"""Without any one of its parts, a composite's unexplained variance grows by at least this share."""
STANDS_OUT, FAR_OUT, LEAST_OWN = 8, 150, 0.03
"""The parts leave so many times more of each other unexplained than of a composite, or of an exact one, and at least
that share."""
TWIN, VARIANT = 0.995, 0.95
"""A column that shares so much of its variance with another is a copy, and no part. Less will do for two scores."""
BROAD = 0.5
"""An index of many parts gives none a larger standardised weight, as near duplicates do each other."""
LEAST_SECOND = 0.1
"""A second part has at least this standardised weight. Otherwise the column is a near copy of the first."""
FEW_COLUMNS, COLLINEAR = 5, 0.7
"""If that share of more than a few columns follow from others, all move together, and only a name tells."""
MEAN_SLACK, SUM_SLACK = 0.15, 0.02
SEVERAL = 3
"""So many composites make a table that of an index."""
_NUMBER = re.compile(r"\d+")


class Composite(NamedTuple):
    """A column, its parts and the share of its variance that they leave.

    It is `exact` but for rounding, `plain` if it is their sum or a mean, and `broad` if none of many parts prevails.
    """

    column: int
    parts: list[int]
    unexplained: float
    exact: bool
    plain: bool
    broad: bool


def _correlations(block: Floats) -> Floats:
    centred = block - block.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=0)
    r: Floats = np.nan_to_num(unit.T @ unit)
    return r


def _stepwise(r: Floats, signs: Floats, rows: int) -> Iterator[tuple[int, list[int]]]:
    """The columns that others explain closely with weights of the given signs, each with those others.

    All columns take their steps together. `shared` is what each candidate still shares with each target, and `spare`
    what is left of its own variance.
    """
    n = len(r)
    targets, left = np.arange(n), np.ones(n)
    shared, spare = r, np.ones((n, n))
    basis, chosen = np.empty((n, 0, n)), np.empty((n, 0), dtype=np.intp)
    for step in range(1 + (most := min(MOST_PARTS, (rows - SPARE_ROWS) // 2))):
        gains = np.where((shared * signs > 0) & (spare > 1e-6), shared**2 / spare, 0)
        going = (gains.max(axis=1) * (rows - step) > LEAST_GAIN * left) & (left > 1e-8) & (step < most)
        yield from ((int(targets[k]), chosen[k].tolist()) for k in np.flatnonzero(~going & (left < 2 * LOOSE)))
        if not going.any():
            return
        targets, left, signs, shared, spare, basis, chosen = (
            own[going] for own in (targets, left, signs, shared, spare, basis, chosen)
        )
        each, best = np.arange(len(targets)), gains[going].argmax(axis=1)
        new = (r[best] - np.einsum("ts,tsn->tn", basis[each, :, best], basis)) / np.sqrt(spare[each, best, None])
        along = new[each, targets]
        left, shared, spare = left - along**2, shared - along[:, None] * new, spare - new**2
        basis, chosen = np.concatenate([basis, new[:, None]], axis=1), np.column_stack([chosen, best])


def _fit(r: Floats, j: int, parts: list[int]) -> tuple[Floats, Floats, float]:
    """The standardised weights of some parts, what each has that the others lack, and the share that they leave."""
    inverse = np.linalg.inv(r[np.ix_(parts, parts)] + 1e-10 * np.eye(len(parts)))
    weights = inverse @ r[j, parts]
    return weights, 1 / np.diag(inverse), max(1 - float(weights @ r[j, parts]), 1e-7)


def _needed(r: Floats, j: int, parts: list[int], share: float) -> list[int]:
    """The parts less those that add under a `share` to what stays unexplained, such as a pillar's own index."""
    while len(parts) > 1:
        weights, own, left = _fit(r, j, parts)
        if (losses := weights**2 * own).min() > share * left:
            break
        parts = [part for k, part in enumerate(parts) if k != losses.argmin()]
    return parts


def _confirmed(values: Floats, j: int, parts: list[int]) -> Composite | None:
    """A composite, if its complete rows bear it out."""
    block = values[:, [j, *parts]]
    block = block[np.isfinite(block).all(axis=1)]
    if len(block) < FEWEST_ROWS:
        return None
    r, different = _correlations(block), len(np.unique(block, axis=0))
    kept = _needed(r, 0, list(range(1, len(r))), NEEDED)
    weights, own, left = _fit(r, 0, kept)
    left *= different / max(1, different - len(parts) - 1)
    if len(kept) < 2 or left > LOOSE or own.min() < max(LEAST_OWN, STANDS_OUT * left):
        return None
    raw, sizes = weights * block[:, 0].std() / block[:, kept].std(axis=0), np.sort(np.abs(weights))
    exact = left < min(EXACT, own.min() / FAR_OUT)
    found = Composite(j, [parts[k - 1] for k in kept], left, exact, True, sizes[-1] < BROAD and len(kept) > SEVERAL)
    if (np.abs(raw - 1) < SUM_SLACK).all():
        return found if different > 2 * len(kept) + 2 else None
    if different < 2 * len(parts) + SPARE_ROWS or (np.abs(raw + 1) < MEAN_SLACK).all():
        return None  # of the shares of a whole, none is made of the others
    if sizes[-1] >= 1 or sizes[-2] < LEAST_SECOND or (weights * r[0, kept] <= 0).any():
        return None
    return found._replace(plain=bool(raw.min() > 0 and abs(raw.sum() - 1) < MEAN_SLACK))


def _candidates(values: Floats, scores: Sequence[int]) -> Iterator[Composite]:
    """Gaps count as means while parts are sought, so only the fuller rows are used for that."""
    known = np.isfinite(values)
    filled = known.sum(axis=1)
    rows = filled >= np.sort(filled)[-max(FEWEST_ROWS, len(values) // 2)]
    means = np.where(known, values, 0)[rows].sum(axis=0) / known[rows].sum(axis=0)
    r = _correlations(np.where(known, values, np.nan_to_num(means))[rows])
    copies = r**2 > TWIN
    copies[np.ix_(scores, scores)] = r[np.ix_(scores, scores)] ** 2 > VARIANT
    fits = dict(_stepwise(r, np.where(copies, 0, np.sign(r)), int(rows.sum())))
    if len(r) > FEW_COLUMNS and sum(_fit(r, j, own)[2] < CLOSE for j, own in fits.items()) > COLLINEAR * len(r):
        fits = {j: parts for j, parts in fits.items() if j in scores}
    for j, parts in fits.items():
        if len(parts) > 1 and (found := _confirmed(values, j, _needed(r, j, parts, NEEDED / 10))):
            yield found


def _in_order(found: Sequence[Composite]) -> list[Composite]:
    """The composites that rest on plain columns. Along a smooth curve, each point follows from its neighbours."""
    waiting, settled = {own.column: own for own in found}, []
    while ready := [own for own in waiting.values() if waiting.keys().isdisjoint(own.parts)]:
        settled += [waiting.pop(own.column) for own in ready]
    return settled if len(settled) > len(waiting) else []


def composites(names: Sequence[str], values: Floats, scores: Sequence[int]) -> list[Composite]:
    """The columns that are made of others.

    Less evidence will do for those that are named like `scores`, and in a table that has several. Columns whose names
    differ only in their numbers are a series.
    """
    if len(values) < FEWEST_ROWS:
        return []
    stems = [_NUMBER.sub("#", name) for name in names]
    found = list(_candidates(np.where(np.abs(values) < 1e100, values, np.nan), scores))
    ordered = _in_order(found)
    found = [own for own in found if own in ordered or (own.column in scores and set(own.parts).isdisjoint(scores))]
    found = [own for own in found if all(stems[k] != stems[own.column] for k in own.parts)]
    named = [own for own in found if own.unexplained < CLOSE and own.column in scores]
    exact = [own for own in found if own.exact and own.plain and len(values) > len(names)]
    exact += [own for own in found if own.unexplained < COMPUTED and len(own.parts) > SEVERAL and own.exact]
    broad = [own for own in found if own.unexplained < CLOSE / 2 and own.broad]
    if len({own.column for own in named + exact + broad}) < SEVERAL:
        return named + [own for own in exact if not (values[:, own.parts] < 0).any()]
    return [own for own in found if own.plain or own.unexplained < CLOSE]
