"""Why a result lacks rows, in its reader's words."""

from collections.abc import Mapping

from tools.core.shortfall import Shortfall
from tools.report.gathered import BLANK
from tools.report.privacy import for_readers
from tools.report.wording import Wording
from tools.results.result import Origin


def own_gap(origin: Origin, origins: Mapping[str, Origin]) -> str:
    """The source's own sentence, where rows were really lost: a join only inherits its parents' gaps."""
    own = origin.gap or ""
    for inherited in sorted((origins[p].gap or "" for p in origin.parents), key=len, reverse=True):
        own = own.replace(inherited, "")
    return for_readers(own.strip())


def reason(origin: Origin, words: Wording) -> str:
    shortfall = origin.shortfall or Shortfall()
    read = words.rows_read_of if shortfall.total else words.rows_read
    return words.shortfalls[shortfall.cause].format(read=read.format(origin.count, shortfall.total))


def note(origin: Origin, origins: Mapping[str, Origin], words: Wording) -> str:
    """For the appendix. Sources speak English, and a failure quotes addresses and raw replies."""
    if BLANK in origin.fields:
        return words.left_blank
    if not (own := own_gap(origin, origins)):
        return words.is_incomplete
    if words.reads_english and (origin.shortfall or Shortfall()).cause != "failed":
        return f"{words.is_incomplete} {own}"
    return words.incomplete_because.format(reason(origin, words))
