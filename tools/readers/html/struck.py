"""Marks text that has a line through it, so that an old price is not read as part of the new one."""

import re
from contextlib import suppress

from resiliparse.parse.html import DocumentNode, ElementNode

from tools.readers.document import struck
from tools.readers.html.markup import one_line, select

_SURELY = 'del, s, strike, [style*="line-through" i]'
# The rule itself is mostly in a style sheet, which is not fetched.
_NAMED = re.compile(
    r"line-?through|strike-?(through|out)|(old|was)[-_]*price|price[-_]+(\w+[-_]+)?(old|was)\b|compare[-_]?at",
    re.I,
)
_MAY_BE_NAMED = "[class*=through i], [class*=strike i], [class*=price i], [class*=compare i]"
_NUMBER = re.compile(r"\d+(?:[.,\s]\d+)*")
_LONGEST_PRICE = 40
_MOST_RULES = 20


def mark_struck_text(root: DocumentNode, body: ElementNode) -> None:
    likely = [node for node in select(body, _MAY_BE_NAMED) if _NAMED.search(node.class_name or "")]
    for selector in _striking_selectors(root)[:_MOST_RULES]:
        with suppress(ValueError):
            likely += select(body, selector)
    for node in filter(_is_one_figure, likely):
        node["style"] = f"{node.getattr('style') or ''};text-decoration:line-through"
    for node in select(body, f":is({_SURELY}):not(:is({_SURELY}) *)"):
        # A whole row may be struck out, and must keep its cells.
        for part in select(node, "td:not(td td), li:not(li li)") or [node]:
            if text := one_line(part):
                part.replace_children(root.create_text_node(f" {struck(text)} "))


def _is_one_figure(node: ElementNode) -> bool:
    """A box around both prices may have a like name."""
    text = one_line(node)
    return len(text) <= _LONGEST_PRICE and len(_NUMBER.findall(text)) == 1


def _striking_selectors(root: DocumentNode) -> list[str]:
    sheets = [text for node in select(root, "style") if "line-through" in (text := node.text or "")]
    rules = (rule.rsplit("{", 2) for sheet in sheets for rule in sheet.split("}") if "line-through" in rule)
    return [rule[-2].rpartition("*/")[2] for rule in rules if len(rule) > 1]
