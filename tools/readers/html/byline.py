"""A page's title, author and date, from the places where publishers state them."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from resiliparse.parse.html import DocumentNode

from tools.net.exact_json import encodable
from tools.readers.html.items import Item
from tools.readers.html.markup import one_line, select

_AUTHOR_TAGS = ("author", "article:author", "dc.creator", "citation_author", "parsely-author", "byl")
_DATE_TAGS = (
    *("article:published_time", "datepublished", "date", "pubdate", "publishdate", "publish_date"),
    *("dc.date", "dc.date.issued", "dcterms.date", "citation_publication_date", "parsely-pub-date"),
)
_AUTHOR_NODES = "[rel=author], [itemprop=author] [itemprop=name], .author-name, .byline, .author"
_DATE_NODES = "[itemprop=datePublished], time, .date, .pubtime, .post-date"
_SOMEONE_ELSES = (
    "aside, footer:not(article *), blockquote, .comment, .review, [itemprop=review], [class*=testimonial]"
)
_DAY = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)")
_LONGEST = 200


def read_byline(
    root: DocumentNode, tab_title: str, linked: list[Item]
) -> tuple[str | None, str | None, str | None]:
    """`tab_title` is the page's <title>, and `linked` its JSON-LD."""
    tags: dict[str, str] = {}
    for node in select(root, "meta[content]"):
        name = node.getattr("property") or node.getattr("name") or node.getattr("itemprop") or ""
        tags.setdefault(name.lower(), node["content"])
    heading = one_line(root.query_selector("h1"))
    title = tags.get("og:title") or tab_title or heading
    if len(heading) * 2 > len(title) and heading in title:  # the same, without the site's name
        title = heading
    authors = [
        *(_names(each.get("author")) for each in linked),
        *(tags.get(name, "") for name in _AUTHOR_TAGS),
        _stated_once(root, _AUTHOR_NODES),
    ]
    dates = [
        *(str(each.get("datePublished")) for each in linked),
        *(tags.get(name, "") for name in _DATE_TAGS),
        _stated_once(root, _DATE_NODES),
    ]
    author = next((each for each in authors if 0 < len(each) < _LONGEST / 2 and "://" not in each), None)
    author = author and re.sub(r"^(by|作者)[\s:：]+", "", author, flags=re.I)
    return " ".join(title.split())[:_LONGEST] or None, author, next(filter(None, map(_day, dates)), None)


def _stated_once(root: DocumentNode, selector: str) -> str:
    """Where there are many names or dates, they belong to posts, reviews or other articles."""
    nodes = [node for node in select(root, selector)[:20] if node.closest(_SOMEONE_ELSES) is None]
    stated = list(dict.fromkeys(node.getattr("datetime") or one_line(node) for node in nodes))
    return stated[0] if 0 < len(stated) <= 2 else ""


def _names(author: Any) -> str:
    people = author if isinstance(author, list) else [author]
    names = (each.get("name") if isinstance(each, dict) else each for each in people)
    return encodable(", ".join(name.strip() for name in names if isinstance(name, str)))


def _day(text: str) -> str | None:
    if found := _DAY.search(text):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    return None
