"""Changes a few words of a report."""

import json
from difflib import SequenceMatcher

from tools.core.compact import clipped
from tools.core.problem import Problem
from tools.report.resolve import LONGEST_TEXT

MOST_EDITS = 200

_EXAMPLE = 'Write it as [{"old": "words that are there", "new": "words in their place"}].'
_LINES_COMPARED = 2000


def edited(title: str, markdown: str, edits: str) -> tuple[str, str]:
    """Each edit in turn, on the text or, if that lacks its words, on the title."""
    for number, (old, new, everywhere) in enumerate(_read(edits), 1):
        in_title = old not in markdown or everywhere
        count = markdown.count(old) + (title.count(old) if in_title else 0)
        if not count:
            raise Problem.bad_request(
                f"Nothing was saved. Edit {number}: the report's markdown has no {clipped(old, 80)!r}.",
                f"{_nearest(old, markdown)}Copy `old` from read_report's markdown, not from its text.",
            )
        if count > 1 and not everywhere:
            raise Problem.bad_request(
                f"Nothing was saved. Edit {number}: {clipped(old, 80)!r} is there {count} times.",
                'Add the words around the one that you mean, or "all": true.',
            )
        if len(markdown) + count * (len(new) - len(old)) > LONGEST_TEXT:
            raise Problem.refused(f"A report holds at most {LONGEST_TEXT:,} characters.", "Add less.")
        title, markdown = title.replace(old, new) if in_title else title, markdown.replace(old, new)
    return title, markdown


def _read(text: str) -> list[tuple[str, str, bool]]:
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = None
    edits = [given] if isinstance(given, dict) else given
    if not isinstance(edits, list) or not all(map(_is_an_edit, edits)):
        raise Problem.bad_request("edits is not a JSON list of old and new words.", _EXAMPLE)
    if len(edits) > MOST_EDITS:
        raise Problem.refused(f"There are more than {MOST_EDITS} edits.", "Give the whole markdown instead.")
    return [(each["old"], each["new"], each.get("all") is True) for each in edits]


def _is_an_edit(edit: object) -> bool:
    return (
        isinstance(edit, dict)
        and all(isinstance(edit.get(key), str) for key in ("old", "new"))
        and bool(edit["old"])
    )


def _nearest(old: str, markdown: str) -> str:
    matcher = SequenceMatcher(None, "", old[:200], autojunk=False)

    def shared(line: str) -> int:
        matcher.set_seq1(line)
        return matcher.find_longest_match().size

    line = max((each[:300] for each in markdown.splitlines()[:_LINES_COMPARED]), key=shared, default="")
    return f"The nearest line is {line!r}. " if shared(line) > 3 else ""
