"""The schema.org items of a page, from JSON-LD or microdata, in one form: that of JSON-LD."""

import json
import re
from typing import Any

from resiliparse.parse.html import DocumentNode, ElementNode

from tools.readers.html.markup import one_line, select

Item = dict[str, Any]

_START = re.compile(r"\{|\[\s*\{")  # a comment or CDATA may be around it
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str)
_VALUE_IN = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value", "meter": "value"}
_LONGEST_TEXT = 5000


def json_ld(root: DocumentNode) -> tuple[list[Item], bool]:
    """The outermost items, and whether any script could not be read. Numbers stay as they are written."""
    items: list[Item] = []
    is_damaged = False
    for node in select(root, 'script[type^="application/ld+json" i]'):
        start = _START.search(text := node.text or "")
        try:
            found = _DECODER.raw_decode(text, start.start())[0] if start else None
        except (ValueError, RecursionError):
            is_damaged = True
        else:
            items += [inner for each in items_in(found) for inner in items_in(each.get("@graph", each))]
    return items, is_damaged


def items_in(value: Any) -> list[Item]:
    """A property may hold one item or several."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def microdata(root: DocumentNode) -> list[Item]:
    outermost: list[Item] = []
    scopes = select(root, "[itemscope]:not([itemscope] *)")
    waiting: list[tuple[ElementNode, Item]] = [(node, {}) for node in reversed(scopes)]
    while waiting:
        node, owner = waiting.pop()
        names = (node.getattr("itemprop") or "").split()
        inner = owner
        if node.hasattr("itemscope"):
            inner = {"@type": (node.getattr("itemtype") or "").split()}
            if not (names and owner):
                outermost.append(inner)
        for name in names if owner else ():
            owner.setdefault(name, []).append(_value(node) if inner is owner else inner)
        if node.query_selector("[itemprop], [itemscope]") is not None:
            waiting += [(child, inner) for child in reversed(node.children.values())]
    return outermost


def _value(node: ElementNode) -> str:
    stated = node.getattr("content") or node.getattr(_VALUE_IN.get(node.tag or "", "content"))
    is_named_link = node.tag == "a" and node.getattr("itemprop") in ("name", "brand", "author")
    return stated if stated and not is_named_link else one_line(node)[:_LONGEST_TEXT]
