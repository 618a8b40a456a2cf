"""How likely each pair of names is to mean the same thing."""

from collections.abc import Mapping
from difflib import SequenceMatcher

import numpy as np

from tools.analysis.matching.names import Name
from tools.analysis.matching.shortlist import Floats, Pairs, Places

CERTAIN = 15.0

_SURE, _USUAL_LIKENESS = 0.8, 0.8
_ROUNDS = 30


def log_odds(one: Name, other: Name, likeness: float, rarity: Mapping[str, float]) -> float:
    """The same whichever name is first. `rarity` is by word.

    The weights began as a logistic regression, with an L2 penalty, of each shortlisted pair's label on
    these terms. Its chances were taken one to one, and each catalogue had an intercept of its own, for
    which `chances` stands in. They were then rounded and adjusted by hand. docs/analysis.md names the
    catalogues; `python -m benchmarks.matching quality` measures a change.
    """
    lacked = _lacked(one, other)
    shares, shared_code, own_codes = [], 0.0, 0
    for name, words in zip((one, other), lacked, strict=True):
        shares.append(sum(map(rarity.__getitem__, words)) / sum(map(rarity.__getitem__, name.words)))
        shared_code = max([shared_code, *(rarity[code] for code in name.codes if code not in words)])
        own_codes += any(code in words for code in name.codes)
    return (
        0.4
        + 4.3 * likeness
        + 0.6 * any(len(number) > 2 for number in one.numbers & other.numbers)
        + 0.8 * shared_code
        + 0.8 * min(len(one.words), len(other.words), 12) / 12
        + 1.0 * (not any(lacked))
        - 5.5 * min(shares)
        - 5.0 * (not shared_code and _is_swap(one, other, *lacked))
        - (0.6 if shared_code else 2.5) * (own_codes == 2)
        - 0.3 * (one.numbers != other.numbers)
        - 1.4 * bool(one.numbers - other.numbers and other.numbers - one.numbers)
    )


def chances(pairs: Pairs, odds: Floats, most: int) -> Floats:
    """From each pair's `log_odds`, in lists that could have `most` matches. The sure pairs set the bar.

    Where most names have one, a weak pair is likely right too. Where they are spelt almost alike, it is not.
    """
    sure = _one_to_one(pairs, odds) > _SURE
    count = sure.sum()
    # The added numbers keep a short list near the usual bar.
    plenty = np.log((count + 20) / (most - count + 20))
    tidiness = (pairs.likeness[sure] - _USUAL_LIKENESS).sum() / (count + 40)
    return _one_to_one(pairs, odds + (2.5 if plenty > 0 else 1.5) * plenty - min(21 * tidiness, 3))


def _one_to_one(pairs: Pairs, odds: Floats) -> Floats:
    """By belief propagation: each pair's odds are set against those of its two names' other pairs."""
    own, by_second = np.exp(odds), np.ones(len(odds))
    for _ in range(_ROUNDS):
        by_first = _unclaimed(pairs.first, own * by_second)
        by_second = _unclaimed(pairs.second, own * by_first)
    own *= by_first * by_second
    chance: Floats = own / (1 + own)
    return chance


def _unclaimed(names: Places, claims: Floats) -> Floats:
    """For each pair, the chance that no other pair takes its name."""
    free: Floats = 1 / (1 + np.bincount(names, claims)[names] - claims)
    return free


def _lacked(one: Name, other: Name) -> tuple[list[str], list[str]]:
    """The words of each that the other lacks, even misspelt."""
    own, others = ([word for word in a.words if not b.has(word)] for a, b in ((one, other), (other, one)))
    slips = {
        each
        for word in own
        if len(word) > 4 and word.isalpha()
        for rival in others
        if word[0] == rival[0] and abs(len(word) - len(rival)) < 2 and _is_slip(word, rival)
        for each in (word, rival)
    }
    return [word for word in own if word not in slips], [word for word in others if word not in slips]


def _is_slip(one: str, other: str) -> bool:
    return len({*one} ^ {*other}) < 3 and SequenceMatcher(None, one, other).ratio() >= 0.8


def _is_swap(one: Name, other: Name, own: list[str], others: list[str]) -> bool:
    """Whether two names are alike but for one word, such as the brand or the flavour."""
    words = own + others
    if not (own and others and len(words) < 7 and all(map(str.isalpha, words))):
        return False
    if not _neighbours(one, own) & _neighbours(other, others):
        return False
    if all(len(word) == 1 and not word.isascii() for word in words):
        return len(words) > 2  # one character for another is mostly a synonym: 电饭煲, 电饭锅
    # The same initial may be a short form: VW, Volkswagen.
    return len(words) == 2 and own[0].isascii() == others[0].isascii() and own[0][0] != others[0][0]


def _neighbours(name: Name, run: list[str]) -> set[tuple[str, str]]:
    """The words on each side of these, if they stand together."""
    padded = ["", *name.words, ""]
    start = padded.index(run[0])
    end = start + len(run)
    return {("before", padded[start - 1]), ("after", padded[end])} if padded[start:end] == run else set()
