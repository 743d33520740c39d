"""A resample as a change to the moments, which is exact where the preparation and the estimator allow it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from loadstone.analysis.fitting.fit import Fit
from loadstone.methods import sensitivity as steps
from loadstone.methods.correlation import PAIRWISE, REPAIR
from loadstone.numerics import sums
from loadstone.numerics.arrays import Floats, Ints, Mask, ratio
from loadstone.numerics.gaps import PairMoments, filled_downdate
from loadstone.numerics.leading import positive_definite
from loadstone.numerics.moments import CANCELLED, Moments
from loadstone.numerics.resampling import BLOCK_ROWS, Draws
from loadstone.numerics.threads import spans, thread_map

_UNIT_BLOCK_CELLS = 2_500_000


class Stack(NamedTuple):
    """The moments of some resamples. Those that `cancelled` have lost their digits, and need the rows.

    Where gaps were filled, `paired` gives the moments with the pairwise correlations, and which of those are defined.
    Where single rows were left out, `lost` has for each the vector whose outer product the cross-products lost.
    """

    moments: Moments
    cancelled: Mask
    paired: Callable[[], tuple[Moments, Mask]] | None = None
    lost: Floats | None = None


def _by_pairs(pairs: PairMoments) -> Moments:
    matrices = PAIRWISE(pairs)
    for k in np.flatnonzero(~positive_definite(matrices)):  # far quicker than finding each least eigenvalue
        matrices[k] = REPAIR(matrices[k])[0]
    return pairs.with_correlations(matrices)


class Shortcut(NamedTuple):
    """Sums of a fit's prepared rows. With `gaps`, the cells that were missing are missing in them."""

    fit: Fit
    gaps: bool

    @property
    def width(self) -> int:
        return sums.width(len(self.fit.varying), self.gaps)

    def blocks(self, size: int = BLOCK_ROWS) -> Iterator[tuple[Floats, Floats]]:
        """The criteria that vary and the row weights, `size` rows at a time whatever the source's batches."""
        fit, screen, held = self.fit, self.fit.summary.sample.screen, []
        screen = screen._replace(filler=None) if self.gaps else screen
        columns = slice(None) if fit.core is fit.moments else fit.varying
        for block in fit.original.fitted_blocks():
            held.append((screen.treated(block).values[:, columns], block.masses))
            if sum(len(weights) for _, weights in held) >= size:
                rows, weights = map(np.concatenate, zip(*held, strict=True))
                whole = len(rows) // size * size
                yield from ((rows[span], weights[span]) for span in spans(whole, size))
                held = [(rows[whole:], weights[whole:])]
        rows, weights = map(np.concatenate, zip(*held, strict=True))
        if len(rows):
            yield rows, weights

    def drawn(self, plan: Draws, parts: list[slice], done: Callable[[float], None]) -> Callable[[slice], Floats]:
        """From one pass, what gives the sums of each of some `parts` of the draws of rows, once.

        The last block is added only then, so the sums of a table of one block are never all kept.
        """
        earlier = dict[int, Floats]()

        def summed(block: int, terms: sums.RowTerms, part: slice) -> Floats:
            own = steps.BOOTSTRAP(plan.counts(part, block), terms)
            return np.add(own, earlier.pop(part.start), out=own) if block else own

        for block, (rows, weights) in enumerate(self.blocks()):
            add = partial(summed, block, sums.RowTerms(self.fit.core.centre(rows), weights, self.gaps))
            if (block + 1) * BLOCK_ROWS < plan.m:
                earlier.update(zip((part.start for part in parts), thread_map(add, parts), strict=True))
                done((block + 1) * BLOCK_ROWS / plan.m)
        return add

    def _sums(self, rows: Floats, weights: Floats, codes: Ints, units: int) -> Floats:
        return sums.unit_sums(self.fit.core.centre(rows), weights, codes, units, self.gaps)

    def of_units(self, codes: Ints, units: int) -> Floats:
        """(units, width), from one pass."""
        size, totals = max(_UNIT_BLOCK_CELLS // len(self.fit.varying), 1), np.zeros((units, self.width))
        for span, (rows, weights) in zip(spans(len(codes), size), self.blocks(size), strict=True):
            totals += self._sums(rows, weights, codes[span], units)
        return totals

    def without(self, places: Ints) -> Callable[[slice], Stack]:
        """From one pass, what gives the moments without each of a run of cases. `places` numbers the rows' cases."""
        fit, total, kept = self.fit, np.zeros(self.width), []
        single = not fit.keeps_gaps and places.max() + 1 == np.count_nonzero(places >= 0)
        for span, (rows, weights) in zip(spans(len(places), BLOCK_ROWS), self.blocks(), strict=True):
            if self.gaps or not single:
                total += self._sums(rows, weights, np.zeros(len(weights), dtype=np.intp), 1)[0]
            chosen = places[span] >= 0
            kept.append((rows[chosen], weights[chosen], places[span][chosen]))
        order = np.argsort(np.concatenate([part[2] for part in kept]), kind="stable")
        rows, masses, codes = (np.concatenate(parts)[order] for parts in zip(*kept, strict=True))
        if single and self.gaps:
            pairs = PairMoments._make(own[0] for own in sums.summed_pairs(fit.core, total[None], 1.0)[0])
            return lambda run: Stack(*filled_downdate(fit.core, pairs, rows[run], masses[run]))

        def stack(run: slice) -> Stack:
            if single:
                moments, cancelled = steps.LEAVE_ONE_OUT(fit.core, rows[run], masses[run])
                gains = np.sqrt(ratio(masses[run] * fit.core.weight, moments.weight))
                return Stack(moments, cancelled, lost=fit.core.centre(rows[run]) * gains[:, None])
            own = slice(*np.searchsorted(codes, [run.start, run.stop]))
            left = self._sums(rows[own], masses[own], codes[own] - run.start, run.stop - run.start)
            return self.stack(np.subtract(total, left, out=left), least=1.0)

        return stack

    def stack(self, totals: Floats, least: float = CANCELLED) -> Stack:
        """The moments of some sums, which were computed from at `least` this share of the whole's squares."""
        whole = self.fit.core
        if not self.gaps:
            return Stack(*sums.summed_moments(whole, totals, least))
        pairs, cancelled = sums.summed_pairs(whole, totals, least)
        undefined = np.asarray(cancelled.any(axis=(1, 2)))
        flat = np.asarray(cancelled.diagonal(axis1=1, axis2=2).any(axis=1))
        if self.fit.keeps_gaps:
            return Stack(_by_pairs(pairs), undefined if self.fit.original.screen.needs_pairs else flat)
        return Stack(pairs.mean_filled(), flat, lambda: (_by_pairs(pairs), ~undefined))
