"""Runs a page's scripts in an installed Chrome or Chromium that has no network of its own."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio

from tools.core.deadline import Deadline
from tools.core.extras import needs_extra
from tools.core.problem import Problem
from tools.net.exact_json import encodable
from tools.sources.web.relay import Relay

with needs_extra("browser", "Rendering a page"):
    from playwright.async_api import Browser, Error, Page, Route, async_playwright

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# A request that the relay is not shown, such as a WebSocket's or the browser's own, goes to a proxy
# whose name cannot be resolved.
_NO_NETWORK = (
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
)
# Our own environment holds the sources' secrets.
_VARIABLES = ("PATH", "HOME", "LANG", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "LOCALAPPDATA", "USERPROFILE")
_QUIET_S = 0.3
_TIMERS_MS = 5000
_SPARE_S = 1
# Copies what only the style sheets know into the markup, where the page's reader looks for it.
_SNAPSHOT = """longest => {
    const all = [...document.querySelectorAll("body *")].map(node => [node, getComputedStyle(node)]);
    const struck = all.filter(([, style]) => style.textDecorationLine.includes("line-through"));
    const hidden = all.filter(([node, style]) => style.display == "none" && node.closest("td, th"));
    for (const [node] of struck) node.style.textDecoration = "line-through";
    for (const [node] of hidden) node.hidden = true;
    for (const [node] of all)
        for (const part of node.shadowRoot?.childNodes ?? []) node.append(part.cloneNode(true));
    return document.documentElement.outerHTML.slice(0, longest + 1);
}"""


async def render(relay: Relay, program: Path | None, deadline: Deadline) -> str:
    """The markup of the relay's page, once its scripts are done."""

    async def answer(route: Route) -> None:
        with suppress(Error):  # the page has moved on, or has been closed
            await relay.answer(route)

    async with _browser(program, deadline) as browser:
        try:
            with deadline.paused():
                context = await browser.new_context(service_workers="block", accept_downloads=False)
                page = await context.new_page()
            context.set_default_timeout(0)
            await context.route("**/*", answer)
            await context.clock.install()
            await page.goto(str(relay.page.url), wait_until="commit")
            with anyio.move_on_after(deadline.left - min(_SPARE_S, deadline.left / 4)) as waiting:
                await _settle(page, relay)
                await page.clock.run_for(_TIMERS_MS)  # so that nobody waits for a page's own delays
                await _settle(page, relay)
            if waiting.cancelled_caught:
                relay.gaps.append("The page was still loading when time ran out; raise timeout_s.")
            markup = str(await page.evaluate(_SNAPSHOT, relay.max_bytes))
        except Error as error:
            raise Problem.unavailable(
                f"The browser could not show the page: {error.message.splitlines()[0][:200]}",
                hint="Read it through a source that does not render.",
            ) from None
        finally:
            relay.stop()
    if len(markup) > relay.max_bytes:
        raise Problem.refused("The page's scripts made it too large.", hint="Raise this source's max_mb.")
    return encodable(markup)


async def check_browser(program: Path | None, deadline: Deadline) -> str:
    async with _browser(program, deadline) as browser:
        return browser.version


async def _settle(page: Page, relay: Relay) -> None:
    while True:
        await page.wait_for_load_state()
        asked = relay.asked
        await anyio.sleep(_QUIET_S)
        if relay.asked == asked and not relay.is_busy:
            return


@asynccontextmanager
async def _browser(program: Path | None, deadline: Deadline) -> AsyncIterator[Browser]:
    """A new process with an empty profile. Playwright removes the profile when it stops."""
    found = program or next(filter(None, map(shutil.which, _ON_PATH)), None)
    with deadline.paused(), anyio.CancelScope(shield=True):
        playwright = await async_playwright().start()
    try:
        try:
            with deadline.paused():
                browser = await playwright.chromium.launch(
                    executable_path=found,
                    channel=None if found else "chrome",  # where macOS and Windows install it
                    args=_NO_NETWORK,
                    env={name: os.environ[name] for name in _VARIABLES if name in os.environ},
                    # Chromium cannot use its sandbox as root.
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                    timeout=30_000,
                )
        except Error as error:
            raise Problem.unavailable(
                f"Cannot start Chrome or Chromium: {error.message.splitlines()[0][:200]}",
                hint="Install either, or set this source's browser to its program.",
            ) from None
        yield browser
    finally:
        with deadline.paused(), anyio.CancelScope(shield=True), suppress(Error):
            await playwright.stop()
