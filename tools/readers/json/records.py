"""Finds the records in a JSON document."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from tools.core.names import suggest
from tools.core.problem import Problem

ABSENT: Any = object()
_SURELY_RECORDS = {"data", "results", "result", "records", "rows", "hits", "features"}
USUALLY_RECORDS = {
    *_SURELY_RECORDS,
    *("items", "value", "values", "list", "content", "entries", "edges", "nodes", "docs"),
}
_NEVER_RECORDS = {
    *("errors", "error", "warnings", "links", "_links"),
    *("meta", "metadata", "included", "facets", "columns"),
}
_ENVELOPE = re.compile(
    r"status|code|message|msg|error|success|^ok$|page|total|count|next|prev|cursor|limit|offset|skip|start|more"
    r"|size|request|query|took|version|^(object|kind|type|url|href|etag)$|^[@_]",
    re.I,
)
_DEEPEST = 4


def at(document: Any, path: str) -> Any:
    """The value at a dotted path, or ABSENT. A key may hold dots itself, as `@odata.nextLink` does."""
    if path in ("", "."):
        return document
    if isinstance(document, dict):
        if path in document:
            return document[path]
        keys = (path[: dot.start()] for dot in re.finditer(r"\.", path))
        found = (at(document[key], path[len(key) + 1 :]) for key in keys if key in document)
        return next((value for value in found if value is not ABSENT), ABSENT)
    step, _, rest = path.partition(".")
    if isinstance(document, list) and re.fullmatch(r"-?\d{1,9}", step):
        return at(document[int(step)], rest) if -len(document) <= int(step) < len(document) else ABSENT
    return ABSENT


def find_path(document: Any) -> str:
    """The dotted path of the record list; empty when the document is the list, or a single record."""
    if isinstance(document, list):
        # [about the page, its records], as the World Bank answers
        paired = len(document) == 2 and isinstance(document[0], dict)
        is_empty = paired and document[1] is None and "total" in document[0]
        return "1" if is_empty or (paired and isinstance(document[1], list)) else ""
    if not isinstance(document, dict):
        return ""
    ranked = []
    for path, parent, values in _lists(document):
        name = path.rpartition(".")[2].lower()
        of_objects = bool(values) and isinstance(values[0], dict)
        wraps = of_objects or name in USUALLY_RECORDS or not own_fields(parent)
        # An order has an id and items; it is one record, and not a wrapper.
        if name in _SURELY_RECORDS or (wraps and not has_id(parent)):
            ranked.append((name in USUALLY_RECORDS, of_objects, len(values), path))
    if ranked:
        return max(ranked, key=lambda each: each[:3])[3]
    wrapped = (key for key in ("data", "result") if isinstance(document.get(key, ABSENT), dict | None))
    return "" if has_id(document) else next(wrapped, "")


def own_fields(value: dict[str, Any]) -> list[str]:
    """Plain fields that are data, rather than about the reply."""
    return [
        key for key, each in value.items() if not isinstance(each, dict | list) and not _ENVELOPE.search(key)
    ]


def other_lists(document: Any, path: str, passed_over: Collection[str] = _NEVER_RECORDS) -> list[str]:
    """Lists of objects that are not the one read, nor under a key that describes a reply."""
    if not isinstance(document, dict):
        return []
    found = _lists(document, inside_records=True, passed_over=passed_over)
    return [each for each, _, values in found if each != path and values and isinstance(values[0], dict)]


def records_at(document: Any, path: str) -> list[Any]:
    value = at(document, path)
    if value is ABSENT:
        known = other_lists(document, path) or [find_path(document)]
        hint = suggest(path, filter(None, known)) or "Leave records out."
        raise Problem.bad_request(f"The reply has nothing at {path}.", hint)
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and _is_keyed(value):
        return [{"key": key} | each for key, each in value.items()]
    if path not in ("", ".") and isinstance(value, dict) and _is_columnar(value):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return [] if value is None or value == {} else [value]


def _lists(
    parent: dict[str, Any],
    prefix: str = "",
    depth: int = 1,
    inside_records: bool = False,
    passed_over: Collection[str] = _NEVER_RECORDS,
) -> Iterator[tuple[str, dict[str, Any], list[Any]]]:
    if depth > 1 and _is_columnar(parent) and not any(isinstance(each[0], dict) for each in parent.values()):
        yield prefix[:-1], {}, [{}] * len(next(iter(parent.values())))
        return
    for key, value in parent.items():
        if key.lower() in passed_over:
            continue
        if isinstance(value, list):
            yield prefix + key, parent, value
        elif (
            isinstance(value, dict)
            and depth < _DEEPEST
            and not _is_keyed(value)
            and (inside_records or key in _SURELY_RECORDS or not has_id(parent))
        ):
            yield from _lists(value, f"{prefix}{key}.", depth + 1, inside_records, passed_over)


def has_id(value: dict[str, Any]) -> bool:
    return "id" in value or "Id" in value or "_id" in value


def _is_columnar(value: dict[str, Any]) -> bool:
    lengths = {len(each) if isinstance(each, list) else 0 for each in value.values()}
    return len(value) > 1 and len(lengths) == 1 and 0 not in lengths


def _is_keyed(value: dict[str, Any]) -> bool:
    """Whether it maps keys, such as dates or symbols, to records of one shape."""
    first = next(iter(value.values()), None)
    if len(value) < 2 or not isinstance(first, dict) or not first or "key" in first:
        return False
    plain = not any(isinstance(each, list) for each in first.values())
    return plain and all(isinstance(each, dict) and each.keys() == first.keys() for each in value.values())
