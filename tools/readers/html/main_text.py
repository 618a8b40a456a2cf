"""Cuts a page down to its main content. resiliparse then lays out what is left as text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import ElementNode, HTMLTree

from tools.readers.html import boilerplate
from tools.readers.html.markup import one_line, select
from tools.readers.passages import Block
from tools.readers.spans import PRICE

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_]+")
_WRAPPERS = {"div", "section", "main", "article", "header", "form", "center"}
_LINK_LISTS = {"ul", "ol", "dl", "div", "section", "p"}
_BLOCKS = _WRAPPERS | _LINK_LISTS | {"table", "td", "li", "pre", "blockquote", "dd", "h1", "h2", "h3", "h4"}
_HEADINGS = "h1, h2, h3, h4, h5"
_HEADING_MARK = "\ue000"
_PRICE_TAG, _BYLINE, _ARTICLE = 200, 400, 1000  # bytes
_SENTENCE = 60  # bytes; shorter runs of text are mostly labels


@dataclass(slots=True, eq=False)
class _Box:
    """An element, with how many bytes of text it holds."""

    node: ElementNode
    tag: str
    names: str = ""
    children: list["_Box"] = field(default_factory=list)
    own_text: int = 0
    own_links: int = 0
    text: int = 0
    links: int = 0
    prose: float = 0

    def add_up(self) -> None:
        plain = self.own_text - self.own_links
        self.prose = plain if plain >= _SENTENCE else plain / 2
        self.text, self.links = self.own_text, self.own_links
        for child in self.children:
            child.add_up()
            self.text += child.text
            self.links += child.links
            self.prose += child.prose

    def outermost(self, fits: Callable[["_Box"], object]) -> list[tuple["_Box", "_Box"]]:
        """The boxes below this one that fit, each with its parent."""
        found, waiting = [], [self]
        while waiting:
            parent = waiting.pop()
            for child in parent.children:
                if fits(child):
                    found.append((child, parent))
                else:
                    waiting.append(child)
        return found

    def drop(self, boxes: list[tuple["_Box", "_Box"]]) -> None:
        gone = {box for box, _ in boxes}
        for box in gone:
            box.node.remove()
        for parent in {parent for _, parent in boxes}:
            parent.children = [child for child in parent.children if child not in gone]
        self.add_up()


def main_blocks(tree: HTMLTree) -> Iterator[Block]:
    """Changes `tree`."""
    assert tree.body is not None
    for node in select(tree.body, boilerplate.SELECTOR):
        node.class_name = "nav"  # one query is far quicker than matching each element
    page = _Box(tree.body, "body")
    _measure(tree.body, page, in_link=False)
    page.add_up()
    _drop_boilerplate(page)
    _drop_comments(page)
    main = _main_box(page)
    _drop_suggestions(main)
    _drop_link_lists(main)
    assert tree.document is not None
    if tree.document.query_selector(f"{boilerplate.ARTICLE_BODY}, meta[property='og:type'][content=article]"):
        _keep_to_the_article(main)
    if main is not page:
        main.node.remove()
        tree.body.replace_children(main.node)
    return _blocks(tree)


def _measure(node: ElementNode, box: _Box, in_link: bool) -> None:
    for child in node.child_nodes.values():
        tag = child.tag or "#"
        if tag == "#text":
            size = len((child.text or "").strip().encode())
            box.own_text += size
            box.own_links += size * in_link
        elif isinstance(child, ElementNode):
            names = f"{child.class_name or ''} {child.id or ''}"
            names = _WORD_BREAK.sub(" ", names).lower() if len(names) > 1 else ""
            inner = box
            if tag in _BLOCKS or boilerplate.NAMES.search(names):
                inner = _Box(child, tag, names)
                box.children.append(inner)
            _measure(child, inner, in_link or tag == "a")


def _drop_boilerplate(page: _Box) -> None:
    def is_boilerplate(box: _Box) -> bool:
        is_sure = box.tag in boilerplate.SURE_TAGS or boilerplate.SURE_NAMES.search(box.names)
        linked = box.links > box.text * 0.15 and boilerplate.NAMES_IF_LINKED.search(box.names)
        if not (is_sure or linked or boilerplate.NAMES.search(box.names)):
            return False
        if box.text < _PRICE_TAG and not linked and PRICE.search(box.node.text or ""):
            return False  # a plan's card has its price in a header, a footer, a label or a button
        if is_sure and box.prose < page.prose * 0.98 and not box.node.query_selector("main, article, h1"):
            return True
        # Wrappers of the whole article carry names such as "has-sidebar".
        holds_title = box.tag != "header" and box.prose > page.prose / 10 and box.node.query_selector("h1")
        return box.prose <= page.prose * 0.4 and not holds_title

    page.drop(page.outermost(is_boilerplate))


def _drop_comments(page: _Box) -> None:
    has_article = page.node.query_selector(boilerplate.ARTICLE_BODY) is not None

    def is_comments(box: _Box) -> bool:
        if not boilerplate.COMMENT_NAMES.search(box.names):
            return False
        is_beside = has_article and not box.node.query_selector(f"h1, {boilerplate.ARTICLE_BODY}")
        return is_beside or box.prose < page.prose * 0.8

    comments = page.outermost(is_comments)
    enough = 500 if has_article or any("reviews" in box.names for box, _ in comments) else 1500
    if page.prose - sum(box.prose for box, _ in comments) >= enough:  # else the comments are the page
        page.drop(comments)


def _main_box(page: _Box) -> _Box:
    top = page
    for tag, share in (("main", 0.2), ("article", 0.5)):
        top = _dominant(top, tag, share) or top
    whole = top.prose
    while inner := [box for box in top.children if box.tag in _WRAPPERS and box.prose >= 0.9 * whole > 0]:
        if top.node.query_selector("h1") and not inner[0].node.query_selector("h1"):
            break  # the lead sits with the title, however long the rest is
        top = inner[0]
    return top


def _dominant(top: _Box, tag: str, share: float) -> _Box | None:
    """The largest box with that tag, if it holds `share` of the prose."""
    boxes = sorted((box for box, _ in top.outermost(lambda box: box.tag == tag)), key=lambda box: box.prose)
    if not boxes or not boxes[-1].prose >= share * top.prose > 0:
        return None
    # Several articles of like size are a thread or a listing, and all of them count.
    return None if len(boxes) > 1 and boxes[-2].prose * 2 > boxes[-1].prose else boxes[-1]


def _drop_suggestions(main: _Box) -> None:
    """Sections that open with a heading such as "You may also like"."""
    headings = [
        each for each in select(main.node, "h2, h3, h4, h5") if boilerplate.HEADINGS.match(one_line(each))
    ]

    def is_suggestion(box: _Box) -> bool:
        first = box.tag in _WRAPPERS and box.prose < main.prose / 2 and box.node.query_selector(_HEADINGS)
        return bool(first and first in headings[:20] and one_line(box.node).startswith(one_line(first)))

    if headings:
        main.drop(main.outermost(is_suggestion))


def _keep_to_the_article(main: _Box) -> None:
    """Where one run of paragraphs is most of the text, drops the boxes around it."""
    most, path = 0.0, [main]
    waiting = [path]
    while waiting:
        way = waiting.pop()
        children = way[-1].children
        if any(child.tag == "p" for child in children):
            run = sum(child.prose for child in children if child.tag not in _WRAPPERS)
            most, path = (run, way) if run > most else (most, path)
        waiting += [[*way, child] for child in children if child.children]
    if most < max(_ARTICLE, path[-1].prose / 2) or path[-1].prose < 0.55 * main.prose:
        return
    around = ((box, parent, kept) for parent, kept in pairwise(path) for box in parent.children)
    main.drop([(box, parent) for box, parent, kept in around if _is_aside(box, kept)])


def _is_aside(box: _Box, kept: _Box) -> bool:
    # A box like the kept one, or a long one with no links, holds another part of the article.
    if box.tag not in _WRAPPERS or (box.tag, box.names) == (kept.tag, kept.names):
        return False
    is_slight = box.text < _BYLINE or box.links > 0.03 * box.text
    return is_slight and not (box.node.query_selector("h1, table") or PRICE.search(box.node.text or ""))


def _drop_link_lists(main: _Box) -> None:
    def is_list(box: _Box) -> bool:
        is_links = box.tag in _LINK_LISTS and box.links > 0.8 * box.text and box.prose < 100
        return is_links and not box.node.query_selector("h1, h2, h3")  # a linked title is content

    lists = main.outermost(is_list)
    if sum(box.text for box, _ in lists) < main.text * 0.3:  # else the links are what the page offers
        main.drop(lists)


def _blocks(tree: HTMLTree) -> Iterator[Block]:
    assert tree.body is not None
    assert tree.document is not None
    for heading in select(tree.body, "h1, h2, h3, h4"):
        heading.text = _HEADING_MARK + one_line(heading)
    for node in reversed(select(tree.body, "summary, label, button")):  # resiliparse joins or skips these
        block = tree.document.create_element("div")
        block.text = one_line(node)
        node.replace_with(block)
    text = extract_plain_text(tree, list_bullets=False, alt_texts=False, noscript=True)
    seen, section, was_row = set(), "", False
    for line in text.splitlines():
        plain = " ".join(re.sub(r"\t+", " | ", line.replace(_HEADING_MARK, "").strip()).split())
        # Pages hold a copy of a paragraph for each screen size, and threads quote earlier posts.
        # Under another heading, such as another plan's, the same words say something new.
        is_heading = line.lstrip().startswith(_HEADING_MARK)
        section = plain if is_heading else section
        if plain and not (len(plain) >= _SENTENCE and "\t" not in line and (section, plain) in seen):
            seen.add((section, plain))
            is_row = "\t" in line.strip()
            yield Block(plain, is_heading, opens=is_row and not was_row)
            was_row = is_row
