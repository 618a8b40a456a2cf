"""The report in the chat, under the MCP Apps project's own bridge. `.ci/run` shows how to install it."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from tests.support.environment import need, program
from tests.support.http import Response
from tests.support.serving import http_server
from tests.support.stdio import stdio_client
from tests.support.tiny import shop_source

CAPABLE = {"serverResources": {}, "serverTools": {}, "downloadFile": {}, "openLinks": {}}
# What the specification has a host enforce on a view that asks for nothing more.
HOST_POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; media-src 'self' data:; connect-src 'none'"
)


@pytest.fixture(scope="module")
def bridge(tmp_path_factory):
    packages, folder = Path(program("rolldown")).parents[1], tmp_path_factory.mktemp("host")
    need((packages / "@modelcontextprotocol/ext-apps").is_dir(), "@modelcontextprotocol/ext-apps")
    (folder / "node_modules").symlink_to(packages)
    (folder / "host.js").write_bytes(Path(__file__).with_name("host.js").read_bytes())
    subprocess.run(["rolldown", "host.js", "-f", "iife", "-o", "all.js"], cwd=folder, check=True)
    return folder / "all.js"


class Chat:
    """One user's connection, and a page that shows its tools' results as a host does."""

    def __init__(self, portal, client, page, site, bridge):
        self.portal, self.client, self.page, self.site, self.bridge = portal, client, page, site, bridge

    def server(self, method, *arguments):
        result = self.portal.call(getattr(self.client, method), *arguments)
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    def save(self):
        rows = self.server(
            "call_tool", "sql_query", {"query": "SELECT item, amount FROM sales ORDER BY amount"}
        )
        markdown = (
            "The most is {{@.amount[highest amount]}}.\n\n{{table @}}\n\n{{chart @ bar x=item y=amount}}"
        )
        markdown = markdown.replace("@", rows["structuredContent"]["result"])
        return self.server("call_tool", "save_report", {"title": "Sales", "markdown": markdown})

    def show(self, result, capabilities=CAPABLE, **context):
        tools = {tool["name"]: tool for tool in self.server("list_tools")["tools"]}
        (view,) = self.server("read_resource", tools["save_report"]["_meta"]["ui"]["resourceUri"])["contents"]
        assert view["mimeType"] == "text/html;profile=mcp-app"
        headers = {"Content-Type": "text/html", "Content-Security-Policy": HOST_POLICY}
        self.site.routes |= {"/": "<body></body>", "/view": Response(view["text"].encode(), 200, headers)}
        self.page.expose_function("server", self.server)
        self.page.goto(f"{self.site.url}/")
        self.page.add_script_tag(path=self.bridge)
        self.page.evaluate("given => mount(...given)", [capabilities, context, result])
        return self.page.frame_locator("iframe")


@pytest.fixture
def connect(page, site, bridge):
    with start_blocking_portal() as portal, ExitStack() as clients:
        yield lambda client: Chat(
            portal, clients.enter_context(portal.wrap_async_context_manager(client)), page, site, bridge
        )


@pytest.fixture
def chat(connect, write_config, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(
        f"#!{sys.executable}\nimport sys\nopen({str(tmp_path / 'opened')!r}, 'w').write(sys.argv[1])"
    )
    browser.chmod(0o755)
    return connect(
        stdio_client("--config", write_config(shop_source(tmp_path)), env={"BROWSER": str(browser)})
    )


def test_the_saved_page_works_in_the_chat_and_stays_out_of_the_models_reply(chat, page):
    result = chat.save()
    view = chat.show(result, theme="dark", availableDisplayModes=["inline", "fullscreen"])

    assert "<svg" not in str(result)
    expect(view.locator("h1")).to_have_text("Sales")
    expect(view.locator("#frame")).to_have_css("background-color", "rgb(18, 22, 28)")
    expect(page.locator("iframe")).not_to_have_css("height", "150px")
    view.locator(".figure").click()
    expect(view.locator(".panel pre")).to_be_in_viewport()
    page.keyboard.press("Escape")
    view.locator(".table .csv").click()
    view.get_by_text("Expand").click()
    expect(view.get_by_text("Shrink")).to_be_visible()
    download, mode = page.evaluate("asked")
    assert download["contents"][0]["resource"]["text"].endswith('"绿茶🍵","12"\r\n"tea","30"\r\n')
    assert mode == "fullscreen"
    page.evaluate("bridge.setHostContext({theme: 'light'})")
    expect(view.locator("#frame")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.skipif(os.name == "nt", reason="needs a script for a browser")
def test_a_host_that_cannot_fetch_the_page_shows_the_text_and_the_server_opens_the_page(chat, tmp_path):
    result = chat.save()
    view = chat.show(result, {"serverTools": {}})

    expect(view.locator(".text")).to_contain_text("The most is 30.")
    view.get_by_text("Open in browser").click()
    opened, ends = tmp_path / "opened", time.monotonic() + 30
    while not (opened.exists() and opened.read_text()) and time.monotonic() < ends:
        chat.page.wait_for_timeout(50)
    assert opened.read_text() == Path(result["structuredContent"]["files"]["html"]).as_uri()


def test_a_refused_save_takes_no_room(chat, page):
    chat.show(chat.server("call_tool", "save_report", {"title": "Sales", "markdown": "{{r_2zzzzz.n}}"}))

    expect(page.locator("iframe")).to_have_css("height", "0px")


def test_on_a_teams_server_each_user_sees_only_their_own_and_no_browser_opens(
    connect, write_config, tmp_path
):
    users = '[users.finance]\ntoken = "finance-token"\n[users.sales]\ntoken = "sales-token"\n'
    with http_server("--config", write_config(shop_source(tmp_path) + users)) as server:
        finance, sales = connect(server.client("finance-token")), connect(server.client("sales-token"))
        result = finance.save()
        report = result["structuredContent"]["report"]

        view = finance.show(result)
        expect(view.locator("h1")).to_have_text("Sales")
        expect(view.locator("#bar")).to_have_text("Download the page")
        with pytest.raises(Exception, match="No report"):
            sales.server("read_resource", f"sourcebrief://reports/{report}/html")
        reply = finance.server("call_tool", "read_report", {"report": report, "open": True})
        assert "cannot open their browser" in reply["structuredContent"]["notes"][-1]
