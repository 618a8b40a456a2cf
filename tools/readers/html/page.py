"""An HTML page as a document."""

import re

from resiliparse.parse.html import DocumentNode, ElementNode

from tools.core.problem import Problem
from tools.readers.document import NEEDS_SCRIPTS, Document
from tools.readers.html.bot_checks import has_bot_check_parts, is_bot_check
from tools.readers.html.byline import read_byline
from tools.readers.html.items import json_ld, microdata
from tools.readers.html.listings import listings_of
from tools.readers.html.main_text import main_blocks
from tools.readers.html.markup import one_line, parse_html, remove, select
from tools.readers.html.struck import mark_struck_text
from tools.readers.html.tables import data_tables
from tools.readers.passages import split_passages
from tools.readers.spans import PRICE

_UNSEEN = (
    "script, style, template, svg, iframe, select, textarea, object, video, audio, canvas,"
    "sup.reference, .sortkey, .mw-editsection"
)
_PLACEHOLDER = re.compile(r"javascript|loading|please wait|just a moment|加载|请稍", re.I)
_APP_ROOT = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
_INLINE = ":is(span, a, b, strong, time, small, del, ins, s)"
_NEW_WORD = re.compile(r"[a-z:][A-Z\d$€£¥]|\d[$£¥]")
_TICK = re.compile(
    r"yes|no|(not )?(included|available|supported)|check(ed|.?mark)?|tick|cross|[是否]|不?(支持|包含)", re.I
)
_NEXT_TO_NOTHING = 200
_MORE_THAN_A_PLEA = 500


def read_html(text: str, *, is_rendered: bool = False) -> Document:
    """`is_rendered` says that the page's scripts have run."""
    # Raised out here: a traceback must not carry resiliparse's tree to another thread.
    if (document := _read(text, is_rendered)) is None:
        raise Problem.unavailable(
            "The site answered with a check for robots, not with the page.",
            hint="Use another page or source, or ask the site's owner to let Sourcebrief in.",
        )
    return document


def _read(text: str, is_rendered: bool) -> Document | None:
    """None for a check for robots."""
    tree = parse_html(text)
    root = tree.document
    assert root is not None
    linked, is_damaged = json_ld(root)
    title, author, date = read_byline(root, tree.title or "", linked)
    if tree.body is None:
        return Document([], title, gap="The page is made of frames; read a frame's own URL.")
    scripted, is_app = _scripting(root)
    has_check_parts = has_bot_check_parts(root)
    mark_struck_text(root, tree.body)
    listings = listings_of([*linked, *microdata(root)])
    _spell_ticks(root, tree.body)
    remove(tree.body, _UNSEEN)
    for node in select(tree.body, "noscript"):
        if is_rendered or len(one_line(node)) < _MORE_THAN_A_PLEA:  # some forums put the whole thread here
            node.remove()
    _set_apart_superscripts(tree.body)
    _set_apart_labels(root, tree.body)
    tables, notes = data_tables(tree.body)
    if is_damaged:
        notes.append("Some of the page's JSON-LD is not valid, and is left out.")
    passages = split_passages(main_blocks(tree))
    shown = "\n".join(passage.text for passage in passages[:20])
    if not (listings or PRICE.search(shown)) and is_bot_check(tree.title or "", shown, has_check_parts):
        return None
    gap = None
    if len(shown) < _NEXT_TO_NOTHING and not tables and (onward := _refresh_target(root)):
        gap = f"The page only sends its reader on to {onward[:300]}; read that instead."
    elif scripted and len(shown) < _NEXT_TO_NOTHING and (is_app or not shown or _PLACEHOLDER.search(shown)):
        empty = "The page is empty, though its scripts were run." if is_rendered else NEEDS_SCRIPTS
        gap = None if tables else empty
    elif not (passages or tables):
        gap = "The page has no text that can be read; it may need JavaScript or a sign-in."
    return Document(passages, title, author, date, tables, notes, gap, listings)


def _refresh_target(root: DocumentNode) -> str | None:
    tags = select(root, "meta[http-equiv=refresh i][content]:not(noscript *)")
    found = re.search(r"url\s*=\s*['\"]?([^'\"]+)", tags[0]["content"], re.I) if tags else None
    return found[1] if found else None


def _spell_ticks(root: DocumentNode, body: ElementNode) -> None:
    """A table of features says yes and no with icons, which would all be empty cells."""
    for icon in select(body, "td :is(img[alt], [aria-label], [title])"):
        label = (icon.getattr("alt") or icon.getattr("aria-label") or icon.getattr("title") or "").strip()
        if _TICK.fullmatch(label) and (cell := icon.closest("td")) is not None and not one_line(cell):
            cell.append(root.create_text_node(label))


def _set_apart_superscripts(body: ElementNode) -> None:
    """A footnote mark after 1,299 must not make it 1,2991."""
    for node in select(body, "sup"):
        text = one_line(node)
        if len(text) < 6 and node.query_selector('a[href*="#"]') is not None:
            node.remove()
        elif re.match(r"[-−]?\d", text):
            node.text = f"^{text}"


def _set_apart_labels(root: DocumentNode, body: ElementNode) -> None:
    """A style sheet puts space between <b>Price</b><span>$9</span>, and none in $<b>9</b><i>.99</i>."""
    for node in select(body, f":is(h1, h2, h3, h4) br, {_INLINE} + {_INLINE}:not(pre *, code *)"):
        before = node.previous_sibling
        seam = ""
        if before is not None and before.tag != "#text":
            seam = (before.text or "")[-1:] + (node.text or "")[:1]
        if node.tag == "br" or _NEW_WORD.fullmatch(seam):
            node.before(root.create_text_node(" "))


def _scripting(root: DocumentNode) -> tuple[bool, bool]:
    """Whether the page has scripts, and whether it shows that they are what fills it."""
    pleads = any("javascript" in (each.text or "").lower() for each in select(root, "noscript"))
    is_app = pleads or root.query_selector(_APP_ROOT) is not None
    return is_app or root.query_selector("script") is not None, is_app
