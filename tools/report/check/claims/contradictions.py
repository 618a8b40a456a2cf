"""Tests a sentence's words of direction, comparison and rank on the cells that they are said of."""

from collections.abc import Iterator

from tools.report.check.claims.direction import moved
from tools.report.check.claims.order import compared, ranked
from tools.report.check.figures.binding import Binder, Finding

_TESTS = {
    "move": ("direction", moved),
    "flat": ("direction", moved),
    "compare": ("comparison", compared),
    "rank": ("rank", ranked),
}
OF_WORDS = {fault for fault, _ in _TESTS.values()}


def contradictions(binder: Binder) -> Iterator[Finding]:
    """A claim stands if any fair reading of it holds, or if there is none to test."""
    sentence = binder.sentence
    proposes = any(each.kind == "proposed" and each not in binder.findings for each in sentence.figures)
    for cue in sentence.cues:
        commands = (
            not cue.start
            and cue.kind == "move"
            and cue.text.isalpha()
            and not (cue.is_past or cue.is_noun or cue.text in ("Up", "Down"))
        )
        is_a_wish = sentence.is_unreal(cue.start) or commands or (proposes and not cue.is_past)
        if cue.kind in _TESTS and not is_a_wish:
            fault, test = _TESTS[cue.kind]
            outcomes = list(test(binder, cue))
            if outcomes and not any(holds for holds, _ in outcomes):
                yield Finding(cue.start, cue.end, fault, f"“{cue.text}” does not hold: {outcomes[0][1]}")
