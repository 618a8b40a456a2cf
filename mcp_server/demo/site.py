"""Serves the demo's price API, pages and search on loopback."""

from __future__ import annotations

import json
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from mcp_server.demo.company import price_checks
from mcp_server.demo.folder import Demo
from mcp_server.demo.language import Page, Words, words_in
from tools.core.problem import Problem

_PER_PAGE = 100


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def log_message(self, *_: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # a reader may drop a page that it asked for ahead of need
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        demo = self.server.demo
        words = words_in(demo.state.language)
        if url.path == "/api/prices":
            self._send(200, "application/json", json.dumps(_prices(query, demo.today(), words)))
        elif url.path == "/search":
            found = _search(query.get("q", ""), self.headers["Host"], words)
            self._send(200, "application/json", json.dumps(found))
        elif page := words.pages.get(url.path):
            self._send(200, "text/html", _html(page, demo.state.language, words.footer))
        else:
            self._send(404, "text/plain", "Not found")

    def _send(self, status: int, media_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _prices(query: dict[str, str], today: date, words: Words) -> dict[str, object]:
    checks = (
        {
            "checked_on": str(day),
            "competitor": words.name(rival),
            "category": words.name(product.category),
            "listing": words.name(product.listing),
            "price": price,
        }
        for day, rival, product, price in price_checks(today)
    )
    rows = [
        row
        for row in checks
        if all(str(row[key]).casefold() == value.casefold() for key, value in query.items() if key in row)
    ]
    page = max(1, int(query["page"])) if query.get("page", "").isdecimal() else 1
    return {"data": rows[(page - 1) * _PER_PAGE : page * _PER_PAGE], "page": page, "total": len(rows)}


def _search(query: str, host: str, words: Words) -> dict[str, object]:
    """In the shape of SearXNG's JSON."""
    # Chinese has no spaces, so it goes by pairs of characters.
    terms = re.findall(r"[a-z0-9]+", query.lower()) + re.findall(r"(?=([一-鿿]{2}))", query)
    scores = {
        path: sum(map(" ".join([page.title, *page.paragraphs]).lower().count, terms))
        for path, page in words.pages.items()
    }
    hits = [
        {"title": page.title, "url": f"http://{host}{path}", "content": page.paragraphs[0]}
        for path, page in sorted(words.pages.items(), key=lambda each: -scores[each[0]])
        if scores[path]
    ]
    return {"query": query, "results": hits}


def _html(page: Page, language: str, footer: str) -> str:
    header, *rows = page.table
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    text = "".join(f"<p>{paragraph}</p>" for paragraph in page.paragraphs)
    return (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8"><title>{page.title}</title>'
        f"<article><h1>{page.title}</h1>{text}<table><tr>{head}</tr>{body}</table></article>"
        f"<footer>{footer}</footer></html>"
    )


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    # Several commands may run on demos at once. Those of one language serve the same things on one port.
    allow_reuse_port = hasattr(socket, "SO_REUSEPORT")
    demo: Demo
    day: date | None

    def service_actions(self) -> None:
        """A host keeps its server running for days."""
        if self.day != (today := self.demo.today()):
            self.day = today
            with suppress(Problem):  # yesterday's data will do
                self.demo.update()


def usable_port(preferred: int) -> int:
    for port in (preferred, 0):
        try:
            with _Server(("127.0.0.1", port), _Handler) as server:
                return server.server_port
        except OSError:
            continue
    raise Problem.unavailable("The demo cannot listen on 127.0.0.1.", "Allow it in the firewall.")


@contextmanager
def serving(demo: Demo) -> Iterator[None]:
    port = demo.state.port
    try:
        server = _Server(("127.0.0.1", port), _Handler)
    except OSError as error:
        raise Problem.unavailable(
            f"The demo cannot listen on port {port}: {error.strerror}.",
            hint="Stop what is using that port, or build the demo in a new folder.",
        ) from None
    server.demo, server.day = demo, demo.state.built
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), name="demo site", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
