"""Pairs the names of two lists, one to one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tools.analysis.matching.names import WORD, Name, contradict
from tools.analysis.matching.odds import CERTAIN, chances, log_odds
from tools.analysis.matching.shortlist import Floats, Pairs, joined, rarity, shortlist
from tools.analysis.matching.spelling import plain_name

LEAST_CHANCE = 0.3
"""Under a half, as a missed pair is a loss too, and the least sure ones are shown."""
_NAMES_KEPT = 10_000


class Match(NamedTuple):
    left: int
    right: int
    chance: float


def matches(
    left: Sequence[str | None], right: Sequence[str | None], check: Callable[[], None]
) -> list[Match]:
    """Rows with the same name take those of its match in order. `check` may end the work."""
    if len(left) > len(right):
        return [Match(second, first, chance) for first, second, chance in matches(right, left, check)]
    first, second = _rows_by_name(left, check), _rows_by_name(right, check)
    if not first or not second:
        return []
    names, others = list(first), list(second)
    pairs, odds = _weighed(names, others, check)
    chance = chances(pairs, odds, min(len(names), len(others)))
    found = []
    for place in np.argsort(-chance, kind="stable")[: (chance >= LEAST_CHANCE).sum()]:
        name, other = names[pairs.first[place]], others[pairs.second[place]]
        if name in first and other in second:
            rows = zip(first.pop(name), second.pop(other), strict=False)
            found += [Match(*each, float(chance[place])) for each in rows]
    return found


def _rows_by_name(names: Sequence[str | None], check: Callable[[], None]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, name in enumerate(names):
        check()
        if plain := plain_name(name or ""):
            rows[plain].append(row)
    return rows


def _weighed(names: Sequence[str], others: Sequence[str], check: Callable[[], None]) -> tuple[Pairs, Floats]:
    """The pairs that may be right, and the log of the odds of each."""
    places = {name: place for place, name in enumerate(names)}
    equal = [(places[other], place) for place, other in enumerate(others) if other in places]
    sides = np.array(equal, np.intp).reshape(-1, 2)
    same = Pairs(sides[:, 0], sides[:, 1], np.ones(len(equal)))
    pairs = shortlist(names, others, check)
    pairs = pairs.where(~np.isin(pairs.first, same.first) & ~np.isin(pairs.second, same.second))
    pairs = pairs.where(np.argsort(pairs.second, kind="stable"))

    holders = Counter(word for name in (*names, *others) for word in set(WORD.findall(name)))
    rarities = rarity(np.array(list(holders.values())), len(names) + len(others))
    by_word = dict(zip(holders, rarities.tolist(), strict=True))
    read, read_other = lru_cache(_NAMES_KEPT)(Name), lru_cache(1)(Name)

    def odds() -> Iterator[float]:
        for first, second, likeness in zip(*(each.tolist() for each in vars(pairs).values()), strict=True):
            check()
            one, other = read(names[first]), read_other(others[second])
            yield -np.inf if contradict(one, other) else log_odds(one, other, likeness, by_word)

    return joined([pairs, same]), np.append(np.fromiter(odds(), float), [CERTAIN] * len(equal))
