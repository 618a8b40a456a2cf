"""What a name says of its product, and whether two names contradict each other."""

import re
from collections import defaultdict
from itertools import pairwise

from tools.analysis.matching.spelling import UNITS, UNSPACED

WORD = re.compile(rf"[{UNSPACED}]|[^ {UNSPACED}]+")
"""Of a plain name. Each Chinese character is one."""

_SIZE = re.compile(rf"([\d.]+)({'|'.join(UNITS)})")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ATOM = re.compile(r"[\d.]+|[^\d.]+")
_DIGIT = re.compile(r"\d")
_EDITIONS = frozenset(["pro", "max", "plus", "mini", "ultra", "lite", "air", "se", "xl", "ti", "mark"])
_GIGABYTES = {f"{2**power}g" for power in range(3, 10)}  # as Chinese shops write them
# Each is one choice, under all its names.
_CHOICES = {
    "colour": "black 黑色, white 白色, red 红色, blue 蓝色, green 绿色, yellow 黄色, pink 粉色, purple 紫色, "
    "orange 橙色, brown 棕色, gold 金色, silver gray grey 银色 灰色",
    "wearer": "men mens 男士 男款 男装 男鞋, women womens ladies 女士 女款 女装 女鞋",
}
_CHOSEN = {
    word: (kind, names)
    for kind, each in _CHOICES.items()
    for names in each.split(",")
    for word in names.split()
}


_Mark = tuple[str, str]


class Name:
    def __init__(self, plain: str) -> None:
        self.words = words = WORD.findall(plain)
        self.letters = "".join(words)
        self.traits: dict[str, set[float | str]] = defaultdict(set)
        """Sizes by their unit, years, colours and wearers."""
        self.codes: list[str] = []
        """Words of over three characters that have a digit, sizes aside."""
        atoms: list[str] = []
        for word, following in pairwise([*words, ""]):
            if word.isalpha():
                atoms.append(word)
                if choice := _CHOSEN.get(word if word.isascii() else word + following):
                    self.traits[choice[0]].add(choice[1])
            elif (size := _SIZE.fullmatch(word)) and word.count(".") < 2:
                self.traits[size[2]].add(float(size[1]))
                if word in _GIGABYTES:
                    self.traits["gb"].add(float(size[1]))
            else:
                atoms += (atom.lstrip("0") or "0" if atom.isdigit() else atom for atom in _ATOM.findall(word))
                self.codes += [word] * (len(word) > 3)
                if _YEAR.fullmatch(word):
                    self.traits["year"].add(word)
        self.atoms = set(atoms)
        """Its runs of letters and of digits, sizes aside: `iphone15` has the same as `iphone 15`."""
        self.numbers = {atom for atom in atoms if atom[0].isdigit()}
        self.marks: list[_Mark] = [
            (before, atom)
            for before, atom in pairwise(atoms)
            if atom in self.numbers
            or (len(atom) == 1 and atom.isascii())
            or (atom in _EDITIONS and (len(atom) > 2 or atom in words))
        ]
        """What may tell one model from the next, each with what it follows: `model`, `3`."""

    def has(self, word: str) -> bool:
        """Even if spaced otherwise, cut short or with another ending."""
        if len(word) < 3 or word.isdigit():
            return word in self.atoms or word in self.words or (len(word) > 3 and word in self.letters)
        return (word[:5] if word.isalpha() else word) in self.letters


def contradict(one: Name, other: Name) -> bool:
    """Whether a size, a year, a colour or a model shows them to be different products."""
    for kind in one.traits.keys() & other.traits.keys():
        own, others = one.traits[kind], other.traits[kind]
        if _lacks(own, others, kind) and _lacks(others, own, kind):
            return True
    mine, theirs = ([mark for mark in a.marks if not b.has(mark[1])] for a, b in ((one, other), (other, one)))
    if any(len(code) > 5 and code in other.codes for code in one.codes):
        # With the same full code, a stray word or number counts only where it extends a model's number.
        mine, theirs = ([mark for mark in each if not mark[0].isalpha()] for each in (mine, theirs))
    return (
        any(_are_rivals(mark, rival) for mark in mine for rival in theirs)
        or any(_is_other_edition(mark, one, other) for mark in mine)
        or any(_is_other_edition(mark, other, one) for mark in theirs)
    )


def _are_rivals(one: _Mark, other: _Mark) -> bool:
    """`Model 3` and `Model Y`; `DSC W150` and `DSCW120`, which both have their number after a w."""
    (before, mark), (other_before, other_mark) = one, other
    is_same_place = before == other_before or (
        before.isalpha() and (before.endswith(other_before) or other_before.endswith(before))
    )
    return is_same_place and (abs(len(mark) - len(other_mark)) < 2 or {mark, other_mark} <= _EDITIONS)


def _is_other_edition(mark: _Mark, name: Name, rival: Name) -> bool:
    """Pro names a model after its number or its whole name, or where nothing else differs.

    Elsewhere it may be mere praise.
    """
    before, word = mark
    return word in _EDITIONS and (
        before in rival.numbers
        or before == rival.words[-1]
        or all(rival.has(each) or each in _EDITIONS for each in name.words)
    )


def _lacks(own: set[float | str], others: set[float | str], kind: str) -> bool:
    """A size may be rounded to a whole number, as 13 inches is for 13.3; and 1 TB is 1,024 GB."""

    def agree(one: float | str, other: float | str) -> bool:
        if isinstance(one, str) or isinstance(other, str):
            return one == other
        is_rounded = abs(one - other) < 1 and min(one, other) >= 10 and (one % 1 == 0 or other % 1 == 0)
        return is_rounded or abs(one - other) <= (0.025 if kind == "gb" else 0.003) * one

    return any(not any(agree(one, other) for other in others) for one in own - others)
