"""Columns that were worked out from the others: totals, weighted scores and rescaled copies."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import cache

import numpy as np

from loadstone.numerics.arrays import Floats, Ints, Mask
from loadstone.tables.detect.missing_codes import TOP_OF_SCALE
from loadstone.tables.detect.subtotals import SURE, last_digits

FEWEST_ROWS = 4
MOSTLY = 0.85
"""A total must agree in this share of the rows, since some may hold weights, or parts that were withheld."""
ROUNDED = 0.05
"""Rounding explains at most this share of a total: small whole numbers must add up exactly."""
MOST_COMBINED = 10
"""Among so many smaller columns every set is tried as the parts of a total, and among more every run."""
MOST_TRIED = 20
SPARE_ROWS = 4
"""A weighted score needs so many more rows than columns: with fewer, any column fits the others."""
EXACT, NEARLY_EXACT = 1e-4, 5e-3
"""The shares of a column's variance that rounding may leave unexplained, and that a score's curved formula may."""
FEWEST_WEIGHTED = 3
SLIGHT = 0.02
"""A column with less than this share of a score's spread has no part in it."""
FEWEST_COPIED, FEWEST_ANSWERS, FEWEST_PAIRS = 6, 15, 3
FEWEST_LOGGED, LOG_SLACK = 5, 0.0051
"""A logarithm has so many clearly different values, and rounding takes none further than this from the exact one."""
FEWEST_BINNED, FEWEST_CLASSES, FEWEST_IN_CLASS = 30, 3, 5
"""Classes of another column show in so many rows, if so many of them each have so many members."""
WHOLES = (1, 2, 100, 200)
FAR_CLOSER = 3
MOST_PAIRS = 100
LONGEST_RUN, PROBED_ROWS, CLEAR_SPREAD = 24, 3, 8
"""A mean is sought over so many columns, at first in so many rows. Its parts stray so many times its rounding."""
WIDE_RANGE = 20
"""The largest of a column of skewed amounts is so many times its least."""
STANDS_OUT, NEAR_TWIN = 25, 0.985
"""Without a name, a score leaves so many times less unexplained than any other relation among the columns does,
and correlates less than so with each of its parts."""


@cache
def _sets(n: int) -> Floats:
    """A row of 0 and 1 for each set of two or more among `n` columns."""
    masks = (np.arange(1 << n)[:, None] >> np.arange(n)) & 1
    sets: Floats = masks[masks.sum(axis=1) > 1].astype(np.float64)
    return sets


@cache
def _runs(n: int) -> tuple[Ints, Ints]:
    """Where each run of three or more among `n` columns starts and stops, up to the longest that is tried."""
    starts, stops = np.triu_indices(n + 1, FEWEST_WEIGHTED)
    return starts[stops - starts <= LONGEST_RUN], stops[stops - starts <= LONGEST_RUN]


def _candidates(parts: Floats, total: Floats, slack: float) -> list[Ints]:
    """The sets of columns that come close to a total in at least two of three rows."""
    if (n := parts.shape[1]) <= MOST_COMBINED:
        near = (np.abs(_sets(n) @ parts.T - total) <= slack).sum(axis=1) > 1
        return list(map(np.flatnonzero, _sets(n)[near][:MOST_TRIED]))
    sums = np.vstack([np.zeros(len(parts)), parts.T.cumsum(axis=0)])
    near = (np.abs(sums - sums[:, None] - total) <= slack).sum(axis=2) > 1
    return [np.arange(start, stop) for start, stop in np.argwhere(near) if stop > start + 1][:MOST_TRIED]


def _items_summed(items: Floats, total: Floats) -> Ints:
    """The items of a questionnaire that least squares would add up to a scale's total, wherever they stand."""
    if len(items) < items.shape[1] + SPARE_ROWS:
        return np.arange(0)
    return np.flatnonzero(np.linalg.lstsq(items, total, rcond=None)[0] > 0.5)


def _dependent(block: Floats) -> Mask:
    """Which columns follow exactly from others, if there are rows enough to tell."""
    if len(block) < block.shape[1] + SPARE_ROWS:
        return np.zeros(block.shape[1], dtype=bool)
    unit = block / np.linalg.norm(block, axis=0)
    unexplained, vectors = np.linalg.eigh(unit.T @ unit)
    dependent: Mask = (vectors[:, unexplained < 1e-12] ** 2).sum(axis=1) > 1e-6
    return dependent


def _chance(parts: Floats, total: Floats, steps: Floats, step: float) -> float:
    """How likely unrelated columns are to add up as well as these do, given the last digit of each."""
    gaps = np.abs(parts.sum(axis=1) - total)
    agrees = gaps <= np.fmin(0.51 * (steps.sum() + step), ROUNDED * np.abs(total) + 0.01 * steps.min())
    if agrees.mean() < MOSTLY:
        return 1
    rows = np.unique(parts[agrees], axis=0)
    largest = rows[:, rows.sum(axis=0).argmax()]
    lesser = rows.sum(axis=1) - largest
    # Columns that are all multiples of one add up in every row if they do in any.
    own = lesser - largest * (lesser @ largest) / (largest @ largest)
    window = min(step, steps.min()) + 2 * gaps[agrees].max()
    room = np.fmin(np.abs(lesser), 2 * min(lesser.std(), total.std(), own.std()))
    each = np.fmin(1, window / room)
    if not gaps.any() and own.std() > step / 4:  # exact sums of few values: how often does another row's total fit?
        each = np.fmin(each, np.where(lesser > 0, (rows.sum(axis=1)[:, None] == total).mean(axis=1), 1))
    return float(each.prod()) * math.comb(len(total), int(agrees.sum()))


def totals(values: Floats) -> dict[int, list[int]]:
    """The columns that are the sum of other columns of amounts, each with those parts. A gap counts as nothing."""
    amounts = np.flatnonzero(((values < 0).mean(axis=0) < 1 - MOSTLY) & (values > 0).any(axis=0))
    if len(values) < FEWEST_ROWS or len(amounts) < 3:
        return {}
    known = np.isfinite(values[:, amounts])
    block = np.where(known, values[:, amounts], 0)
    within = ((block[:, :, None] >= block[:, None, :]) | ~known[:, :, None]).mean(axis=0) >= MOSTLY
    sizes = block.sum(axis=0)
    within &= sizes[:, None] > sizes
    possible = np.flatnonzero((within @ sizes > MOSTLY * sizes) & (known.sum(axis=0) >= FEWEST_ROWS))
    if not len(possible):
        return {}
    steps, fullest = last_digits(block), np.argsort((block > 0).sum(axis=1), kind="stable")
    whole = (block % 1).max(axis=0) == 0
    answers = whole & (block.max(axis=0) <= TOP_OF_SCALE)
    dependent = cache(lambda: _dependent(block))
    found: dict[int, Ints] = {}
    for j in possible[np.argsort(sizes[possible])].tolist():
        within[j, list(found)] = False  # a grand total is the sum of the parts of its subtotals too
        smaller, rows = np.flatnonzero(within[j]), block[fullest[known[fullest, j]]]
        if answers[j] and len(smaller) > MOST_COMBINED and not dependent()[j]:
            continue  # an item among many, and no total
        probes = rows[[len(rows) // 2, -2, -1]]
        tries = len(sizes) * min(2 ** len(smaller), max(2**MOST_COMBINED, len(smaller) ** 2))
        slack = steps[smaller].sum() + steps[j]
        candidates = _candidates(probes[:, smaller], probes[:, j], slack)
        if len(smaller) > max(MOST_COMBINED, len(alike := np.flatnonzero(whole[smaller] == whole[j]))):
            # Percentages may stand between the counts.
            candidates += [alike[own] for own in _candidates(probes[:, smaller[alike]], probes[:, j], slack)]
        if len(items := np.flatnonzero(answers[smaller])) > MOST_COMBINED:
            candidates.append(items[_items_summed(rows[:, smaller[items]], rows[:, j])])
        for chosen in (chosen for chosen in candidates if len(chosen) > 1):
            parts = smaller[chosen]
            if tries * _chance(rows[:, parts], rows[:, j], steps[parts], steps[j]) < SURE:
                found[j] = parts
                break
    return {int(amounts[j]): amounts[parts].tolist() for j, parts in found.items()}


def _correlations(block: Floats) -> tuple[Floats, Floats]:
    centred = block - block.mean(axis=0)
    spread = np.sqrt((centred * centred).sum(axis=0))
    return (centred / spread).T @ (centred / spread), spread


def _blend(block: Floats, correlations: Floats, spread: Floats, named: Mask) -> int | None:
    """The column that follows from several others, if it is the only one."""
    m, n = block.shape
    if m < n + SPARE_ROWS or n <= FEWEST_WEIGHTED or not np.isfinite(correlations).all():
        return None
    unexplained = np.linalg.eigvalsh(correlations)
    if unexplained[0] >= min(NEARLY_EXACT, unexplained[1] / 10):
        return None
    vectors = np.linalg.eigh(correlations)[1]
    central = int(np.abs(vectors[:, 0]).argmax())
    shares = vectors[:, 0] / -vectors[central, 0]
    parts = np.abs(shares) > 0.1
    involved = block[:, np.abs(shares) > SLIGHT]
    if len(np.unique(involved, axis=0)) < involved.shape[1] + SPARE_ROWS:
        return None  # facts about a few regions, repeated for their members, fit each other
    if exact := unexplained[0] < EXACT < unexplained[1] / 100:
        relation = np.where(np.abs(shares) > SLIGHT, shares / spread, 0)
        for j in np.flatnonzero(relation).tolist() if np.count_nonzero(relation) > FEWEST_WEIGHTED else ():
            weights = np.delete(relation, j) / -relation[j]
            if named[j] or (weights.min() >= 0 and abs(weights.sum() - 1) < SLIGHT):
                return j
    if parts.sum() <= FEWEST_WEIGHTED or (not exact and m < 2 * n):
        return None
    # Shares of a whole depend on each other too, but none is made of the others, and their units are alike.
    signs, units = np.delete(np.sign(shares) * parts, central), np.abs(shares / spread)[parts]
    made = (signs >= 0).all() or (exact and (signs <= 0).all() and units.max() > 2 * units.min())
    plain = m >= FEWEST_ANSWERS and unexplained[1] > max(STANDS_OUT * unexplained[0], NEARLY_EXACT)
    mixed = np.delete(correlations[central], central).max() < NEAR_TWIN
    return central if named[central] or (made and plain and mixed) else None


def blends(values: Floats, named: Collection[int]) -> tuple[list[int], list[int]]:
    """A column that is a weighted score of several others, and columns that are others rescaled.

    One that is `named` like a score needs less evidence. Skewed amounts may have entered it by their logarithms.
    """
    varying = np.flatnonzero(
        (np.fmax.reduce(values) > np.fmin.reduce(values)) & (np.isfinite(values).mean(axis=0) > MOSTLY)
    )
    block = values[:, varying]
    block = block[np.isfinite(block).all(axis=1)]
    if len(block) < FEWEST_COPIED or len(varying) <= FEWEST_WEIGHTED:
        return [], []
    correlations, spread = _correlations(block)
    called, twins = np.isin(varying, list(named)), correlations**2 > 1 - EXACT
    if twins.sum() > len(twins):
        own = np.flatnonzero(~np.triu(twins, 1).any(axis=0))
        j = _blend(block[:, own], correlations[np.ix_(own, own)], spread[own], (twins[own] @ called))
        return [] if j is None else varying[twins[own[j]]].tolist(), varying[_copies(block, correlations**2)].tolist()
    j = _blend(block, correlations, spread, called)
    if j is None and (skewed := (block.min(axis=0) > 0) & (block.max(axis=0) > WIDE_RANGE * block.min(axis=0))).any():
        block[:, skewed] = np.log(block[:, skewed])
        j = _blend(block, *_correlations(block), called)
        j = None if j is None or skewed[j] else j  # a product is no score
    return [] if j is None else [int(varying[j])], []


def means(values: Floats, named: Collection[int]) -> list[int]:
    """A column `named` like a score that is far closer to the mean of the others than any of them, if not exactly."""
    block = values[np.isfinite(values).all(axis=1)]
    if not named or len(block) < FEWEST_ANSWERS or block.shape[1] <= FEWEST_WEIGHTED:
        return []
    gaps = np.abs(block - block.mean(axis=1, keepdims=True)).mean(axis=0)
    closest, runner_up = np.argsort(gaps)[:2].tolist()
    return [closest] if closest in named and FAR_CLOSER * gaps[closest] < gaps[runner_up] else []


def run_means(values: Floats) -> list[int]:
    """The columns that are the mean of a run of others, as a scale's score is, and other statistics of such a run."""
    kept = np.flatnonzero(np.isfinite(values).mean(axis=0) > MOSTLY)
    block = values[:, kept]
    block = block[(np.abs(block) < 1e100).all(axis=1)]
    if len(block) < FEWEST_COPIED or len(kept) <= FEWEST_WEIGHTED or not (fractions := (block % 1).any(axis=0)).any():
        return []
    starts, stops = _runs(len(kept))
    sums = np.column_stack([np.zeros(len(block)), block.cumsum(axis=1)])
    slack, found = 0.51 * last_digits(block), []
    probes = (sums[:PROBED_ROWS, stops] - sums[:PROBED_ROWS, starts]) / (stops - starts)
    order = np.argsort(probes[0])
    first, last = np.searchsorted(probes[0, order], [block[0] - slack, block[0] + slack]) * fractions
    runs = np.concatenate([order[a:b] for a, b in zip(first.tolist(), last.tolist(), strict=True)])
    columns = np.repeat(np.arange(len(kept)), last - first)
    near = (np.abs(probes[:, runs] - block[:PROBED_ROWS, columns]) <= slack[columns]).all(axis=0)
    near &= (columns < starts[runs]) | (columns >= stops[runs])
    for run, j in list(zip(runs[near].tolist(), columns[near].tolist(), strict=True))[:MOST_PAIRS]:
        parts = block[:, starts[run] : stops[run]]
        spread = (parts - parts.mean(axis=1, keepdims=True)).std(axis=0).min()  # of parts that do not move as one
        if spread > CLEAR_SPREAD * slack[j] and (np.abs(parts.mean(axis=1) - block[:, j]) <= slack[j]).all():
            others = np.array([np.ptp(parts, axis=1), parts.std(axis=1, ddof=1)])
            found += [j, *np.flatnonzero((np.abs(others[:, :, None] - block) <= slack).all(axis=1).any(axis=0))]
    return [int(kept[j]) for j in found]


def logarithms(values: Floats) -> list[int]:
    """The columns that are the natural or common logarithm of another, to two decimals or better."""
    found = []
    for logs in (np.log(values), np.log10(values)) if len(values) >= FEWEST_LOGGED else ():
        logs[~np.isfinite(logs)] = np.nan
        for row in (np.isfinite(values).sum(axis=1).argmax(), -1):  # a quick look at the fullest row and the last
            for copy, source in np.argwhere(np.abs(values[row, :, None] - logs[row]) < LOG_SLACK)[:MOST_PAIRS].tolist():
                gaps = np.abs(values[:, copy] - logs[:, source])
                levels = np.unique(values[np.isfinite(gaps), copy].round(1))
                if len(levels) >= FEWEST_LOGGED and np.nanmax(gaps) < LOG_SLACK:
                    found.append(copy)
    return found


def lags(values: Floats, named: Collection[int]) -> list[int]:
    """Those of the columns `named` like lags that repeat another's row before. A table made of lags is meant so."""
    found = []
    for k in named if 3 * len(named) <= values.shape[1] else ():
        repeats = values[1:, k, None] == values[:-1]
        repeats[:, k] = False
        if repeats.sum(axis=0).max() >= max(FEWEST_COPIED, MOSTLY * np.isfinite(values[1:, k]).sum()):
            found.append(k)
    return found


def _copies(block: Floats, shared: Floats) -> list[int]:
    """The smaller of each two columns that agree but for their unit, if several lie between 0 and 1.

    Where there are more such pairs, and no third column comes near them, the later is the copy on any scale. Of an
    answer and the same answer reversed, either will do. `shared` has the squared correlations.
    """
    sizes, found = np.abs(block).max(axis=0), {}
    pairs = np.argwhere(np.triu(shared > 1 - EXACT, 1))
    apart = ((shared > 1 - NEARLY_EXACT).sum(axis=0) == 2)[pairs].all()
    if len(pairs) >= FEWEST_PAIRS and apart and len(block) >= FEWEST_ANSWERS:
        return [copy for _, copy in pairs.tolist()]
    if (
        len(pairs) == 1
        and (block[:, pairs[0]] > 0).all()
        and np.isclose(block[:, pairs[0]].sum(axis=0), 1, atol=1e-3).sum() == 1
    ):
        return list(map(int, pairs[0]))  # a score, and each row's share of all scores
    for pair in pairs.tolist():
        copy, source = sorted(pair, key=sizes.__getitem__)
        steps = np.diff(block[np.argsort(block[:, source]), copy])
        ordered = (steps >= 0).all() or (steps <= 0).all()
        rescaled = sizes[copy] <= 1 < sizes[source] and ordered and np.count_nonzero(steps) >= FEWEST_COPIED - 2
        ends = block[:, copy] + block[:, source]
        turned = (
            len(block) >= FEWEST_ANSWERS
            and np.count_nonzero(steps) > 1
            and not np.ptp(ends)
            and ends[0] <= TOP_OF_SCALE
        )
        if rescaled or turned:
            found[copy] = source
    return list(found) if len(set(found.values())) > 1 else []


def shares_of_totals(values: Floats) -> list[int]:
    """The columns that give each row's share of another's total, which may have a row among them."""
    block = np.nan_to_num(values)
    sums = block.sum(axis=0)
    fractions = (block.min(axis=0) >= 0) & (block % 1).any(axis=0)
    whole = np.flatnonzero((np.abs(sums[:, None] / WHOLES - 1) < SLIGHT / 2).any(axis=1) & fractions)
    if len(block) < FEWEST_COPIED or not len(whole):
        return []
    slack, found = 0.51 * last_digits(block), []
    for k in (k for k in whole.tolist() if len(set(block[:, k].tolist())) >= FEWEST_COPIED):
        gaps = np.abs(block * (sums[k] / sums) - block[:, [k]]).max(axis=0)
        near = gaps <= min(2 * slack[k], SLIGHT * np.ptp(block[:, k]))
        found += [k] if (near & (sums > 2 * sums[k])).any() else []
    return found


def binned(values: Floats) -> list[int]:
    """The columns of a few steps that cut another into classes, as its deciles or age groups do.

    Two columns that both rise from row to row, as series do, are no evidence.
    """
    if len(values) < FEWEST_BINNED:
        return []
    stepped = (np.fmax.reduce(values % 1) == 0) & (np.fmax.reduce(np.abs(values)) <= TOP_OF_SCALE)
    sources, found = values[:, ~stepped], []
    for j in np.flatnonzero(stepped).tolist() if sources.size else ():
        order = np.argsort(values[:, j])[: np.isfinite(values[:, j]).sum()]
        starts = np.flatnonzero(np.diff(values[order, j], prepend=-np.inf))
        sizes, turns = np.diff(starts, append=len(order)), np.count_nonzero(np.diff(values[:, j]))
        if np.count_nonzero(sizes >= FEWEST_IN_CLASS) >= FEWEST_CLASSES and turns >= len(starts):
            block = sources[order]
            low, high = np.fmin.reduceat(block, starts), np.fmax.reduceat(block, starts)
            apart = (low[1:] >= high[:-1]).all(axis=0) | (high[1:] <= low[:-1]).all(axis=0)
            finer = 2 * (high > low).sum(axis=0) > len(starts)
            if (apart & finer & (np.isfinite(block).mean(axis=0) > MOSTLY)).any():
                found.append(j)
    return found
