import json
import subprocess
import sys

import anyio
import pytest
from mcp import MCPError
from mcp_types import ElicitResult, PromptReference, ResourceTemplateReference

from mcp_server.toolset import described
from tests.support.stdio import call, stdio_client
from tests.support.tiny import counting_to, shop_source
from tools.handlers import TOOLS

both_generations = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.fixture
def config(write_config, tmp_path):
    return write_config(shop_source(tmp_path) + "timeout_s = 60")


async def tool_names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_schema_keeps_to_what_every_host_accepts(tool):
    listed = described(tool)
    assert listed.title
    assert set(listed.input_schema) <= {"type", "properties", "required"}
    for schema in listed.input_schema["properties"].values():
        assert schema in (
            {"type": "string"},
            {"type": "integer"},
            {"type": "array", "items": {"type": "string"}},
        )


def test_only_tools_that_write_or_send_do_not_claim_to_be_read_only():
    writers = [name for name, tool in TOOLS.items() if not described(tool).annotations.read_only_hint]
    assert writers == ["remember", "save_report", "run_recipe", "send_report", "schedule_report"]


@both_generations
async def test_a_reply_is_the_same_as_text_and_structured_whatever_the_console_encoding(config, mode):
    async with stdio_client("--config", config, mode=mode, env={"PYTHONIOENCODING": "cp1252"}) as client:
        good = await client.call_tool(
            "sql_query", {"sql": "SELECT amount, item FROM sales WHERE item = '绿茶🍵'"}
        )
        bad = await client.call_tool("sql_query", {"query": "SELECT amout FROM sales"})
        assert "http_api" not in await tool_names(client)
    assert json.loads(good.content[0].text) == good.structured_content
    assert good.structured_content["rows"] == [[12, "绿茶🍵"]]
    assert good.structured_content["notes"] == ["Read argument sql as query."]
    assert (good.is_error, bad.is_error) == (False, True)
    assert "amount" in bad.structured_content["error"]["hint"]


async def test_with_no_config_it_says_what_to_do_and_announces_the_tools_once_there_is_one(
    tmp_path, write_config
):
    changed = anyio.Event()

    async def on_message(message):
        if getattr(message, "method", "") == "notifications/tools/list_changed":
            changed.set()

    path = tmp_path / "sourcebrief.toml"
    async with stdio_client("--config", path, mode="legacy", message_handler=on_message) as client:
        assert await tool_names(client) == ["list_tables"]
        assert "sourcebrief add" in (await call(client, "list_tables"))["error"]["hint"]
        write_config(shop_source(tmp_path))
        with anyio.fail_after(20):
            await changed.wait()
        assert "sql_query" in await tool_names(client)
        assert (await call(client, "sql_query", query="SELECT sum(amount) FROM sales"))["rows"] == [[42]]


async def test_a_long_result_reports_its_progress(config):
    counts = []

    async def on_progress(rows, total, message):
        counts.append(rows)

    async with stdio_client("--config", config) as client:
        reply = await client.call_tool(
            "sql_query", {"query": counting_to(1_500_000)}, progress_callback=on_progress
        )
    assert reply.structured_content["result_count"] == 1_500_000
    assert counts
    assert counts == sorted(set(counts))


async def test_reports_and_results_are_resources_whose_names_complete(config):
    async with stdio_client("--config", config) as client:
        handle = (await call(client, "sql_query", query="SELECT sum(amount) AS total FROM sales"))["result"]
        report = (
            await call(client, "save_report", title="Tea sales", markdown=f"{{{{{handle}.total}}}} sold.")
        )["report"]
        uris = [str(each.uri) for each in (await client.list_resources()).resources]
        assert uris == [f"sourcebrief://reports/{report}/md", f"sourcebrief://results/{handle}"]
        text, result = [(await client.read_resource(uri)).contents[0].text for uri in uris]
        assert "42" in text
        assert json.loads(result)["rows"] == [[42]]
        template = ResourceTemplateReference(uri="sourcebrief://reports/{report}/{format}")
        for reference, name, typed, expected in [
            (template, "report", "tea", [report]),
            (template, "format", "ht", ["html"]),
            (PromptReference(name="report"), "question", "", ["Tea sales"]),
        ]:
            assert (
                await client.complete(reference, {"name": name, "value": typed})
            ).completion.values == expected
        with pytest.raises(MCPError, match="no stored result"):
            await client.read_resource("sourcebrief://results/r_7zzzzz")


async def test_the_thread_in_meta_keeps_outages_apart(write_config, tmp_path):
    config = write_config(
        shop_source(tmp_path) + '[sources.prices]\nkind = "api"\nurl = "http://127.0.0.1:1/"\ntimeout_s = 1'
    )
    async with stdio_client("--config", config) as client:
        await client.call_tool("http_api", {"url": "x"}, meta={"sourcebrief/thread": "a"})
        missing = {}
        for thread in "ab":
            saved = await client.call_tool(
                "save_report", {"title": "T", "markdown": "Text."}, meta={"sourcebrief/thread": thread}
            )
            missing[thread] = [each["source"] for each in saved.structured_content["missing"]]
    assert missing == {"a": ["prices"], "b": []}


@both_generations
@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (ElicitResult(action="accept", content={"confirm": True}), "sent"),
        (ElicitResult(action="accept", content={"confirm": False}), "declined"),
        (ElicitResult(action="cancel"), "declined"),
        (None, "needs_confirmation"),
    ],
)
async def test_only_a_persons_yes_sends_a_report(write_config, tmp_path, site, mode, answer, status):
    site.routes["/hook"] = {"ok": True}
    config = write_config(
        shop_source(tmp_path) + f'[channels.team]\nkind = "webhook"\nurl = "{site.url}/hook"'
    )
    asked = []

    async def person(context, params):
        asked.append(params.message)
        return answer

    async with stdio_client("--config", config, mode=mode, elicitation_callback=answer and person) as client:
        report = (await call(client, "save_report", title="Tea sales", markdown="Text."))["report"]
        reply = await call(client, "send_report", report=report, channel="team")
    assert reply["status"] == status
    assert len(site.requests) == (status == "sent")
    assert ["Tea sales" in question for question in asked] == ([True] if answer else [])


def test_only_the_protocol_reaches_stdout_and_a_host_that_reads_late_gets_every_reply(config):
    noisy = "import atexit; atexit.register(print, 'stray'); from mcp_server.cli import main; main()"
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    query = {"name": "sql_query", "arguments": {"query": counting_to(500) + " " * 2000}}
    messages = [{"id": 0, "method": "initialize", "params": hello}, {"method": "notifications/initialized"}]
    messages += [{"id": number, "method": "tools/call", "params": query} for number in range(1, 201)]
    command = [sys.executable, "-P", "-c", noisy, "serve", "--config", config]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages)
        server.stdin.flush()
        answered = {json.loads(server.stdout.readline())["id"] for _ in range(201)}
        rest, _ = server.communicate(timeout=20)
    assert (answered, rest, server.returncode) == (set(range(201)), "", 0)
