"""Hands a stored result's doubts on to the columns that are made from it, as SQL over it would."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from tools.core.doubt import Doubt
from tools.results.result import Result


def added_up(parent: Result, used: Collection[str], summed: Collection[str]) -> Iterator[Doubt]:
    """For rows that are sums of its rows, and are chosen by the columns `used`: a doubt bears on all."""
    for doubt in parent.origin.doubts:
        touched = used if doubt.until is None else summed if doubt.until in ("summed", "added") else ()
        if any(doubt.bears_on(name) for name in touched):
            yield replace(doubt, columns=None, row=(), until=None)


def copied(parent: Result, renamed: Mapping[str, str], deciding: str) -> Iterator[Doubt]:
    """For its rows under `renamed` columns, joined to others by the column `deciding`."""
    for doubt in parent.origin.doubts:
        row = tuple((renamed.get(name, name), label) for name, label in doubt.row)
        if doubt.columns is None or (deciding in doubt.columns and doubt.until is None):
            yield replace(doubt, columns=None, row=row)
        else:
            yield replace(doubt, columns=tuple(renamed.get(name, name) for name in doubt.columns), row=row)
