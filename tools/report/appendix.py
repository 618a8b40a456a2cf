"""Lists the results behind a report, each under a name that says what it holds."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import tzinfo
from urllib.parse import urlsplit

from tools.core.secrets import scrub
from tools.report import shortfalls
from tools.report.doubts import worded
from tools.report.gathered import BLANK
from tools.report.model import Evidence
from tools.report.privacy import for_readers, without_secrets
from tools.report.wording import Wording
from tools.results.result import HANDLE, Origin, Result
from tools.runtime.tool import Tool

_TABLE = re.compile(r"\bfrom\s+(?:[\"`]?\w+[\"`]?\.)*[\"`]?(?!r_\d)(\w+)[\"`]?(?![\w)])", re.I)
_GROUP = re.compile(r"\bgroup\s+by\s+(?:\w+\.)?[\"`]?(?!all\b)([^\W\d]\w*)(?![\w(.])", re.I)
_ALIAS = re.compile(r"\)\s*as\s+[\"`]?(\w+)", re.I)
_LONGEST_NAME = 40


def origins_behind(results: Sequence[Result]) -> dict[str, Origin]:
    """The results, then those that they were computed from."""
    origins = {result.handle: result.origin for result in results}
    for result in results:
        for handle, origin in result.origin.ancestors.items():
            origins.setdefault(handle, origin)
    return origins


def name_results(origins: Mapping[str, Origin], given: Mapping[str, str]) -> dict[str, str]:
    # A name stands in for a handle in SQL, so it must differ from every word there.
    queries = " ".join(origin.sql or "" for origin in origins.values() if origin.parents)
    taken = {*re.findall(r"\w+", queries.lower()), *(name.lower() for name in given.values())}
    taken |= {origin.source.lower() for origin in origins.values() if origin.source}
    names = {}
    for handle, origin in origins.items():
        names[handle] = given.get(handle) or name_for(origin, taken)
        taken.add(names[handle].lower())
    return names


def name_for(origin: Origin, taken: Collection[str]) -> str:
    arguments = origin.arguments
    query = origin.sql or str(arguments.get("query", ""))
    if "url" in arguments:
        path = urlsplit(without_secrets(arguments["url"]).replace("[", "")).path
        last = path.rstrip("/").rpartition("/")[2].partition(".")[0]
        words = [last or "page", f"table_{origin.part}" if origin.part else ""]
    elif metrics := arguments.get("metrics") or arguments.get("metric"):
        by = [*arguments.get("by", ()), arguments.get("grain")][0]
        words = [f"why {metrics}"] if isinstance(metrics, str) else [metrics[0], f"by_{by}" if by else ""]
    elif origin.sql:
        table, group, alias = (pattern.search(query) for pattern in (_TABLE, _GROUP, _ALIAS))
        subject = (alias if origin.parents else table) or table or alias
        words = [subject[1] if subject else "rows", f"by_{group[1]}" if group else ""]
    else:
        words = [query or origin.tool.rpartition("_")[2]]
    lead = origin.source or ("joined" if len(origin.parents) > 1 else "derived")
    text = scrub(" ".join([lead, *words])).lower()
    stem = "_".join(dict.fromkeys(re.findall(r"[^\W_]+", text)))[:_LONGEST_NAME]
    stem = stem.rstrip("_") if stem[:1].isalpha() and not stem.startswith("r_") else f"step_{stem}"
    stem += "_rows" if stem == lead.lower() else ""
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name


def list_evidence(
    cited: Sequence[Result],
    given_names: Mapping[str, str],
    tools: Mapping[str, Tool],
    words: Wording,
    zone: tzinfo,
) -> list[Evidence]:
    origins = origins_behind(cited)
    names = name_results(origins, given_names)
    numbers = {handle: number for number, handle in enumerate(origins, 1)}
    sources = {
        h: words.comma.join(_sources(origin, origins)) or words.no_source for h, origin in origins.items()
    }
    labels = {handle: f"{sources[handle]} [{numbers[handle]}]" for handle in origins}
    return [
        Evidence(
            number=numbers[handle],
            result=handle,
            name=names[handle],
            cited=numbers[handle] <= len(cited),
            source=sources[handle],
            tool=origin.tool,
            query=without_secrets(_question(origin, tools.get(origin.tool), names, numbers, words)),
            is_sql=origin.sql is not None,
            time=origin.time.astimezone(zone),
            row_count=origin.count,
            complete=origin.complete,
            parents=[numbers[parent] for parent in origin.parents],
            notes=_notes(origin, origins, words, labels),
        )
        for handle, origin in origins.items()
    ]


def estimating_tools(origin: Origin, words: Wording) -> list[str]:
    tools = {each.tool for each in (origin, *origin.ancestors.values())}
    return [tool for tool in words.estimated_by if tool in tools]


def estimate_note(origin: Origin, words: Wording) -> str:
    """Says what was estimated: a matched price is exact, though its pairing may be wrong."""
    return " ".join(words.caveats[tool] for tool in estimating_tools(origin, words)) or words.is_estimate


def _sources(origin: Origin, origins: Mapping[str, Origin]) -> list[str]:
    # An ancestor's own ancestors are not stored with it.
    behind, seen = [origin], set()
    for each in behind:
        behind += [origins[parent] for parent in each.parents if parent not in seen]
        seen.update(each.parents)
    return list(dict.fromkeys(each.source for each in behind if each.source))


def _question(
    origin: Origin, tool: Tool | None, names: Mapping[str, str], numbers: Mapping[str, int], words: Wording
) -> str:
    """What was asked of the source, with the values that were bound, and names in place of handles."""
    if origin.sql or (tool and tool.worded):
        asked = tool.worded(origin.arguments).splitlines() if tool and tool.worded else []
        used = {n: value for n, value in origin.params.items() if re.search(rf":{n}\b", origin.sql or "")}
        lines = [f"-- {line}" for line in asked] if origin.sql else asked
        lines += [origin.sql or "", *(f"-- :{name} = {value!r}" for name, value in used.items())]
    else:
        arguments = {name: value for name, value in origin.arguments.items() if name != "source"}
        main = str(arguments.pop(next(iter(tool.required if tool else ()), ""), origin.tool))
        part = [words.page_table.format(number=origin.part)] if origin.part else []
        lines = [main, *part, *(f"{name}: {value}" for name, value in arguments.items())]
    text = "\n".join(filter(None, lines))
    key = [f"-- {names[handle]} = [{numbers[handle]}]" for handle in origin.parents if handle in text]
    return "\n".join([HANDLE.sub(lambda found: names.get(found[0], found[0]), text), *key])


def _notes(
    origin: Origin, origins: Mapping[str, Origin], words: Wording, labels: Mapping[str, str]
) -> list[str]:
    notes = [
        shortfalls.note(origin, origins, words) if origin.gap else "",
        words.is_empty if not origin.count and BLANK not in origin.fields else "",
        words.caveats.get(origin.tool, estimate_note(origin, words) if origin.estimate else ""),
        *dict.fromkeys(worded(doubt, words, labels) for doubt in origin.warnings),
    ]
    return [for_readers(note) for note in notes if note]
