"""A file at a URL, such as a shared Google Sheet."""

import re
import time
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

import anyio

from tools.core.context import SourceContext
from tools.core.files import file_name_for, private_folder, write_atomically
from tools.core.problem import Problem
from tools.readers.tabular.formats import is_data
from tools.sources.files.place import Parts, Place
from tools.sources.files.settings import FilesSettings

if TYPE_CHECKING:
    from tools.net.response import HttpResponse

GOOGLE_SHEET = re.compile(r"(https://docs\.google\.com/spreadsheets/(?:u/\d+/)?d/(e/)?[\w-]+)(/[^?#]*)?")
_PAGE = re.compile(rb"\s*<(?:!doctype|html)", re.IGNORECASE)
_FRESH_S = 5
"""One call makes several small queries of its own. They share a download."""


def export_url(url: str) -> str:
    """A Google Sheet's link opens its editor. Its export has the tab that the link names, or every tab."""
    sheet = GOOGLE_SHEET.match(url)
    if not sheet or sheet[3] not in (None, "/", "/edit", "/view", "/htmlview", "/pubhtml"):
        return url
    tab = re.search(r"[?&#]gid=(\d+)", url)
    export = "pub?output" if sheet[2] else "export?format"
    return f"{sheet[1]}/{export}=csv&gid={tab[1]}" if tab else f"{sheet[1]}/{export}=xlsx"


class Download(Place):
    """Kept with its source, to remember when each user's copy was fetched."""

    def __init__(self, settings: FilesSettings, source: str) -> None:
        self._settings, self._url = settings, export_url(str(settings.url))
        last = unquote(urlsplit(self._url).path.rpartition("/")[2])
        self.name, self.file = source, last if is_data(last) else source
        self._fetched: dict[Path, tuple[float, str | None]] = {}

    def expire(self, context: SourceContext) -> None:
        path = self._path(context)
        self._fetched[path] = float("-inf"), self._fetched.get(path, (0, None))[1]

    def entries(self, folder: Parts) -> dict[str, bool]:
        return {str(self.file): False}

    def local(self, file: Parts, context: SourceContext) -> Path:
        path = self._path(context)
        fetched, tag = (
            self._fetched.get(path, (float("-inf"), None)) if path.exists() else (float("-inf"), None)
        )
        if time.monotonic() - fetched > _FRESH_S:
            reply = anyio.run(self._get, tag, context.deadline.left)
            if reply.status != 304:
                tag = reply.headers.get("etag")
                # The same bytes keep their file, and so the tables that were read from it.
                if not path.exists() or path.read_bytes() != reply.body:
                    write_atomically(private_folder(path.parent) / path.name, reply.body)
            self._fetched[path] = time.monotonic(), tag
        return path

    def _path(self, context: SourceContext) -> Path:
        return (
            context.folder
            / "cache"
            / file_name_for(f"download of a file from {self._url} {self._settings.headers}")
        )

    async def _get(self, tag: str | None, seconds: float) -> "HttpResponse":
        import httpx

        from tools.net.client import HttpClient
        from tools.net.urls import same_origin, shown_url

        async def permit(method: str, url: httpx.URL) -> bool:
            """Downloads are often handed on to another host, which has to be a public one."""
            if url.scheme not in ("http", "https"):
                raise Problem.refused(
                    f"{shown_url(httpx.URL(self._url))} redirects to {url.scheme}:.", "Check url."
                )
            return same_origin(httpx.URL(self._url), url)

        settings = self._settings
        client = HttpClient(proxy=settings.proxy, ca_bundle=settings.ca_bundle, max_mb=settings.max_mb)
        try:
            headers = settings.headers | ({"If-None-Match": tag} if tag else {})
            reply = await client.request("GET", self._url, headers=headers, seconds=seconds, permit=permit)
        finally:
            await client.close()
        if reply.status == 304 and tag:
            return reply
        try:
            reply.checked()
        except Problem as problem:  # no query can mend a 404
            raise Problem.unavailable(problem.message, problem.hint) from None
        if _PAGE.match(reply.body):
            raise Problem.unavailable(
                f"{shown_url(reply.url)} answered with a web page, and not a file.",
                hint="It may want a sign-in. Share it with anyone who has the link, or link to the file.",
            )
        return reply
