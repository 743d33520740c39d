"""Find the rows that `drop_row` and `keep_row` name."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from loadstone.errors import DataError
from loadstone.locale import Flag, quoted, say
from loadstone.tables.names import fold, resolve
from loadstone.tables.source import Batch, TableOptions, label_texts

MOST_COMMAS = 8
SUGGESTED_NAMES = 2000


class ExactNames(tuple[str, ...]):
    """Names as the table spells them, each of them whole."""

    __slots__ = ()


def _spellings(typed: Sequence[str]) -> set[str]:
    """Every name that some entries could mean, folded. A comma parts two names, or is part of one."""
    wanted = set()
    for pieces in (entry.split(",") for entry in typed):
        ends = range(len(pieces) + 1)
        wanted |= {fold(",".join(pieces[a:b])) for a in ends for b in ends[a + 1 : a + 2 + MOST_COMMAS]}
    return wanted - {""}


def _names(batch: Batch) -> list[list[str]]:
    """The whole name of each row, and then each of its labels if there are several."""
    whole = batch.names(np.arange(len(batch.values)))
    return [whole, *map(label_texts, batch.labels())] if len(batch.labels()) > 1 else [whole]


def rows_named(batch: Batch, typed: Sequence[str]) -> dict[int, str]:
    """The rows that an option may name, by their whole name or by one of their labels, and the name that matched."""
    if not typed:
        return {}
    exact = isinstance(typed, ExactNames)
    wanted = set(typed) if exact else _spellings(typed)
    whole, *parts = _names(batch)
    found = {i: name for i, name in enumerate(whole) if (name if exact else fold(name)) in wanted}
    wanted -= {name for i, name in found.items() if not any(names[i] for names in parts)}  # a nameless row's number
    hits = ((i, name) for names in reversed(parts) for i, name in enumerate(names))
    return {i: name for i, name in hits if (name if exact else fold(name)) in wanted} | found


def with_exact_names(options: TableOptions, batches: Iterable[Batch], naming: Sequence[int]) -> TableOptions:
    """The options with the rows' own spelling, in which an exact match has won over a likeness.

    Batches are read only until every entry has met its exact match.
    """
    typed = (*options.drop_row, *options.keep_row)
    if not typed:
        return options
    wanted = _spellings(typed)
    known = dict.fromkeys(name for name in wanted if name.isdigit())  # a row without a name goes by its number
    for batch in batches:
        for names in _names(replace(batch, naming=naming)):
            known |= dict.fromkeys(names[: max(0, SUGGESTED_NAMES - len(known))])
            known |= dict.fromkeys(name for name in set(names) if fold(name) in wanted)
        if known.keys() >= set(typed):
            break
    return options._replace(
        drop_row=ExactNames(resolve(options.drop_row, list(known), Flag("drop_row"), spans=False)),
        keep_row=ExactNames(resolve(options.keep_row, list(known), Flag("keep_row"), spans=False)),
    )


def check_matches(options: TableOptions, matched: Collection[str], others: Sequence[str]) -> None:
    """Refuse a name that no row has, and one that took other rows with it. `others` are names to suggest."""
    known, meant = list(dict.fromkeys([*others, *matched])), set()
    for option, typed in ((Flag("drop_row"), options.drop_row), (Flag("keep_row"), options.keep_row)):
        meant.update(resolve(typed, known, option, spans=False))
    if mistaken := [name for name in matched if name not in meant]:
        text = say(
            "On a cluster, {names} cannot be told from the rows that {--drop-row} or {--keep-row} names. Filter the "
            "table first, or read it on this machine.",
            names=quoted(mistaken),
        )
        raise DataError("needs-rows", text)
