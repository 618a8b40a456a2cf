import asyncio
import json
import sys
import tomllib
from pathlib import Path

import psutil
import pytest
import uvicorn

from tests.support import crm_server
from tests.support.environment import free_port
from tests.support.http import Response
from tests.support.stdio import sourcebrief

COMMAND = json.dumps(crm_server.COMMAND)
CRM = f'[sources.crm]\nkind = "mcp"\ntimeout_s = 30\ncommand = {COMMAND}\n'


async def ask(service, tool, **arguments):
    return await service.call("call_source", {"source": "crm", "tool": tool, "arguments": arguments})


async def test_only_tools_that_declare_themselves_read_only_are_shown_and_called(open_service, tmp_path):
    service = open_service(CRM)
    [listed] = (await service.call("list_tables", {"search": "deals by amount"}))["sources"]
    assert (
        listed["tools"][0]
        == "search_deals(least?: integer, count?: integer) - Finds the deals of at least an amount."
    )
    assert not any(line.startswith("close_deal") for line in listed["tools"])
    refusal = (await ask(service, "close_deal"))["error"]
    assert (refusal["kind"], 'tools = ["close_deal"]' in refusal["hint"]) == ("refused", True)
    assert not (tmp_path / "closed").exists()
    assert (await ask(service, "search_deal"))["error"]["hint"] == "Did you mean search_deals?"
    wrong = (await ask(service, "search_deals", least="many"))["error"]
    assert (wrong["kind"], wrong["hint"].startswith("search_deals takes:")) == ("bad_request", True)


async def test_a_list_in_the_config_replaces_what_tools_declare(open_service):
    service = open_service(CRM + 'tools = ["close_deal"]')
    assert (await ask(service, "close_deal"))["rows"] == [[1, None, "Closed."]]
    assert (await ask(service, "search_deals"))["error"]["kind"] == "refused"


async def test_it_gets_only_its_own_variables_and_its_secrets_are_masked(open_service, monkeypatch):
    monkeypatch.setenv("CRM_KEY", "k-1234567")
    monkeypatch.setenv("PAYROLL_PASSWORD", "hunter22")
    reply = await ask(open_service(CRM + 'env = { TOKEN = "${CRM_KEY}", REGION = "eu" }'), "variables")
    seen = dict(zip(reply["columns"], reply["rows"][0], strict=True))
    assert (seen["TOKEN"], seen["REGION"], {"CRM_KEY", "PAYROLL_PASSWORD"} & set(seen)) == (
        "***",
        "eu",
        set(),
    )


async def test_one_server_serves_calls_at_once_and_is_started_again_when_it_dies(open_service):
    service = open_service(CRM)

    async def pid():
        return (await ask(service, "variables"))["rows"][0][-1]

    [first] = set(await asyncio.gather(pid(), pid(), pid()))
    psutil.Process(first).kill()
    assert await pid() != first
    error = (await ask(service, "crash"))["error"]
    assert (error["kind"], "out of cheese" in error["message"]) == ("unavailable", True)
    last = await pid()
    await service.__aexit__()
    assert not psutil.pid_exists(last)


@pytest.mark.parametrize(
    ("command", "kind"),
    [(["no-such-server"], "unavailable"), ([sys.executable, "-c", "input(); input()"], "timeout")],
)
async def test_it_starts_at_first_use_and_fails_alone(open_service, site, command, kind):
    site.routes["/"] = [{"a": 1}]
    service = open_service(
        f'[sources.crm]\nkind = "mcp"\ntimeout_s = 0.5\ncommand = {json.dumps(command)}\n'
        f'[sources.shop]\nkind = "api"\nurl = "{site.url}"'
    )
    assert "call_source" in [tool.name for tool in service.tools()]
    assert (await service.call("http_api", {"url": "/"}))["rows"] == [[1]]
    assert service.setup.sources.get("crm")._connection is None
    crm, shop = (await service.call("list_tables", {}))["sources"]
    assert (crm["error"]["kind"], "error" in shop) == (kind, False)


@pytest.fixture
async def over_http():
    """`start()` serves the CRM, to holders of one token, at the URL that it gives; always the same."""
    port, running = free_port(), []

    async def start():
        app = crm_server.server.streamable_http_app()

        async def guarded(scope, receive, send):
            if scope["type"] == "http" and (b"authorization", b"Bearer right-one") not in scope["headers"]:
                await send({"type": "http.response.start", "status": 401})
                return await send({"type": "http.response.body"})
            return await app(scope, receive, send)

        server = uvicorn.Server(
            uvicorn.Config(guarded, port=port, log_level="critical", timeout_graceful_shutdown=0)
        )
        running.append((server, asyncio.create_task(server.serve())))
        while not server.started:
            await asyncio.sleep(0.01)
        return f'[sources.crm]\nkind = "mcp"\nurl = "http://127.0.0.1:{port}/mcp"\n'

    async def stop():
        while running:
            server, task = running.pop()
            server.should_exit = True
            await task

    yield start, stop
    await stop()


async def test_over_http_it_sends_its_headers_and_outlives_a_timeout_and_a_restart(open_service, over_http):
    start, stop = over_http
    source = await start()
    error = (await ask(open_service(source), "search_deals"))["error"]
    assert (error["kind"], "401" in error["message"]) == ("unavailable", True)
    service = open_service(source + 'timeout_s = 3\nheaders = { Authorization = "Bearer right-one" }')
    assert (await ask(service, "search_deals", count=20_000))["result_count"] == 20_000
    assert (await ask(service, "wait"))["error"]["kind"] == "timeout"
    await stop()
    assert (await ask(service, "search_deals"))["error"]["kind"] == "unavailable"
    await start()
    assert (await ask(service, "search_deals"))["result_count"] == 3


async def test_a_site_that_is_no_mcp_server_is_an_outage(open_service, site):
    site.routes["/mcp"] = Response("<p>Sign in</p>")
    service = open_service(f'[sources.crm]\nkind = "mcp"\nurl = "{site.url}/mcp"')
    assert (await ask(service, "search_deals"))["error"]["kind"] == "unavailable"


@pytest.mark.parametrize(
    "settings", ["", 'command = ["a"]\nurl = "http://a.test"', 'url = "http://a.test"\nenv = { A = "b" }']
)
async def test_settings_that_do_not_go_together_are_named(open_service, settings):
    reply = await open_service(f'[sources.crm]\nkind = "mcp"\n{settings}').call("list_tables", {})
    assert "sources.crm is wrong" in reply["error"]["message"]


async def test_its_rows_are_joined_cited_and_replayed(open_service, site, tmp_path):
    site.routes["/"] = [{"nation": "PERU", "rate": 2}]
    service = open_service(CRM + f'[sources.rates]\nkind = "api"\nurl = "{site.url}"')
    deals = (await ask(service, "search_deals", least=400))["result"]
    rates = (await service.call("http_api", {"url": "/"}))["result"]
    query = f"SELECT sum(amount * rate) AS worth FROM {deals} JOIN {rates} USING (nation)"
    worth = (await service.call("sql_query", {"query": query}))["result"]
    saved = await service.call("save_report", {"title": "T", "markdown": f"Worth {{{{{worth}.worth}}}}."})
    assert "search_deals" in Path(saved["files"]["md"]).read_text(encoding="utf-8")
    steps = tomllib.loads(Path(saved["files"]["recipe"]).read_text(encoding="utf-8"))["steps"]
    assert (steps[0]["tool"], steps[0]["with_tool"]) == ("call_source", "search_deals")
    site.routes["/"] = [{"nation": "PERU", "rate": 3}]
    replayed = await asyncio.to_thread(sourcebrief, "run", saved["files"]["recipe"], "--config", service.path)
    assert replayed.returncode == 0, replayed.stderr
    assert any("3,750" in each.read_text(encoding="utf-8") for each in (tmp_path / "reports").rglob("*.md"))


async def test_a_cell_that_repeats_a_number_from_the_arguments_is_not_evidence(open_service):
    service = open_service(CRM)
    deals = (await ask(service, "search_deals", least=500))["result"]
    copied = (await service.call("sql_query", {"query": f"SELECT * FROM {deals}"}))["result"]
    for text, untraced in (
        (f"It is {{{{{deals}.amount[deal=D1]}}}}.", 1),
        (f"It is {{{{{copied}.amount[deal=D1]}}}}.", 1),
        (f"It is {{{{{deals}.amount[deal=D2]}}}}.", 0),
    ):
        saved = await service.call("save_report", {"title": "T", "markdown": text})
        assert len(saved.get("untraced", [])) == untraced, text
