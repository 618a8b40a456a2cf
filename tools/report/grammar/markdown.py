"""Reads Markdown into blocks. Each reference has already become one private character, a slot."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tools.core.problem import Problem
from tools.report.model import (
    Align,
    Block,
    Chart,
    Code,
    Heading,
    LineBreak,
    Link,
    ListBlock,
    Paragraph,
    Quote,
    Rule,
    Run,
    Table,
    Text,
    Tiles,
    plain,
    walk,
)

Exhibit = Table | Chart | Tiles
Filling = Run | Exhibit

MAX_NESTING = 40
_FIRST_SLOT = 0xF0000
_SLOT = re.compile("([\U000f0000-\U000ffffd])")
_PAD = "\U0010fffd"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\U000f0000-\U0010ffff]")
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
# CommonMark does not close the bold in **收入：**增长, which Chinese text is full of.
_BOLD = re.compile(r"(?<![*\\])\*\*(?=[^\s*])([^*\n]{1,200})(?<=[^\s\\])\*\*(?!\*)")
_BARE_URL = re.compile(r"(https?://[!#-&(-;=?-~]*[\w/=#&%+~-])", re.IGNORECASE | re.ASCII)


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        # An address is compared with those in results, and may hold a slot.
        return url


_PARSER = _Parser("commonmark", {"html": False, "maxNesting": MAX_NESTING + 2}).enable(
    ["table", "strikethrough"]
)


def slot(index: int) -> str:
    return chr(_FIRST_SLOT + index)


def printable(text: str) -> str:
    """Text in which nothing can pass for a slot."""
    return _UNPRINTABLE.sub("\ufffd", text)


def urls_in(text: str) -> list[str]:
    return _BARE_URL.findall(text)


def read_blocks(markdown: str, fillings: Sequence[Filling], title: str) -> list[Block]:
    tokens = _PARSER.parse(_BOLD.sub(rf"**{_PAD}\1{_PAD}**", markdown))
    if any(t.level >= MAX_NESTING for token in tokens for t in (token, *(token.children or ()))):
        raise Problem.bad_request(
            f"The Markdown nests more than {MAX_NESTING} levels deep.", hint="Flatten it."
        )
    blocks = _Reader(fillings).blocks(SyntaxTreeNode(tokens))
    first = blocks[0] if blocks else None
    if isinstance(first, Heading) and plain(first.runs).casefold() == title.casefold():
        del blocks[0]
    headings = [block for block in walk(blocks) if isinstance(block, Heading)]
    top = min((heading.level for heading in headings), default=2)
    for heading in headings:
        heading.level = min(6, heading.level - top + 2)
    return blocks


def run_lists(blocks: Sequence[Block]) -> Iterator[list[Run]]:
    """The runs of every heading, paragraph and cell that was written in the Markdown."""
    for block in walk(blocks):
        if isinstance(block, Heading | Paragraph):
            yield block.runs
        elif isinstance(block, Table) and block.evidence is None:
            yield from (cell for row in [block.header, *block.rows] for cell in row)


class _Reader:
    def __init__(self, fillings: Sequence[Filling]) -> None:
        self.fillings = {slot(index): filling for index, filling in enumerate(fillings)}

    def blocks(self, parent: SyntaxTreeNode) -> list[Block]:
        blocks: list[Block] = []
        for block in (block for node in parent.children for block in self.block(node)):
            if isinstance(block, Tiles) and blocks and isinstance(blocks[-1], Tiles):
                blocks[-1] = Tiles(tiles=[*blocks[-1].tiles, *block.tiles])
            else:
                blocks.append(block)
        return blocks

    def block(self, node: SyntaxTreeNode) -> Iterator[Block]:
        match node.type:
            case "paragraph":
                yield from _paragraphs(list(self.inline(node, {})))
            case "heading":
                runs, displaced = _runs_apart(list(self.inline(node, {})))
                yield Heading(level=int(node.tag[1]), runs=runs)
                yield from displaced
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                items = [self.blocks(item) for item in node.children]
                rows = [item[0] for item in items if len(item) == 1 and isinstance(item[0], Tiles)]
                yield from rows if len(rows) == len(items) else [ListBlock(start=start, items=items)]
            case "blockquote":
                yield Quote(blocks=self.blocks(node))
            case "table":
                yield from self.table(node)
            case "hr":
                yield Rule()
            case _:
                yield from self.code(node.content)

    def code(self, content: str) -> Iterator[Block]:
        parts = list(self.text(content.rstrip("\n"), {"code": True}))
        # A figure in a code block would lose its link or its mark.
        if any(type(part) is not Text for part in parts):
            yield from _paragraphs(parts)
        else:
            yield Code(text=plain(_runs_apart(parts)[0]))

    def table(self, node: SyntaxTreeNode) -> Iterator[Block]:
        lines = [line for part in node.children for line in part.children]
        cells = [[_runs_apart(list(self.inline(c, {}))) for c in line.children] for line in lines]
        header, *rows = [[runs for runs, _ in line] for line in cells]
        styles = [str(cell.attrs.get("style", ":left")) for cell in lines[0].children]
        align = [cast(Align, style.partition(":")[2]) for style in styles]
        if any(plain(cell).strip() for row in (header, *rows) for cell in row):  # or it only lays tiles out
            yield Table(header=header, align=align, rows=rows)
        yield from (block for line in cells for _, displaced in line for block in displaced)

    def inline(self, parent: SyntaxTreeNode, style: dict[str, Any]) -> Iterator[Filling]:
        for node in parent.children:
            if node.type in _STYLES:
                yield from self.inline(node, style | {_STYLES[node.type]: True})
            elif node.type == "inline":
                yield from self.inline(node, style)
            elif node.type in ("link", "image"):
                yield from self.link(node, style)
            elif node.type == "hardbreak":
                yield LineBreak()
            elif node.type == "softbreak":
                yield Text(text=" ", **style)
            elif node.type == "code_inline":
                yield from self.text(node.content, style | {"code": True})
            else:
                yield from self.text(node.content, style)

    def link(self, node: SyntaxTreeNode, style: dict[str, Any]) -> Iterator[Filling]:
        """An image becomes a link to it, so that opening a report fetches nothing."""
        target = str(node.attrs.get("href", node.attrs.get("src")))
        url = plain(_runs_apart(list(self.text(target, {"code": True})))[0])
        for part in list(self.inline(node, style)) or [Text(text=url, **style)]:
            if type(part) in (Text, Link):
                yield Link(**part.model_dump(exclude={"type", "url"}), url=url)
            else:
                yield part

    def text(self, content: str, style: dict[str, Any]) -> Iterator[Filling]:
        for piece in _SLOT.split(content.replace(_PAD, "")):
            if filling := self.fillings.get(piece):
                is_block = isinstance(filling, Exhibit)
                yield filling if is_block else filling.model_copy(update=style)
                continue
            for index, part in enumerate([piece] if style.get("code") else _BARE_URL.split(piece)):
                if index % 2:
                    yield Link(text=part, url=part, **style)
                elif part:
                    yield Text(text=printable(part), **style)


def _runs_apart(parts: list[Filling]) -> tuple[list[Run], list[Block]]:
    """A heading or cell cannot hold a table or chart, which goes after it."""
    runs = [part for part in parts if not isinstance(part, Exhibit)]
    return runs, [part for part in parts if isinstance(part, Exhibit)]


def _paragraphs(parts: list[Filling]) -> Iterator[Block]:
    runs: list[Run] = []
    for part in [*parts, None]:
        if part is not None and not isinstance(part, Exhibit):
            runs.append(part)
            continue
        if plain(runs).strip(" \n|·" if isinstance(part, Tiles) else None):
            yield Paragraph(runs=runs)
        runs = []
        if part is not None:
            yield part
