import asyncio
import base64
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest
import uvicorn
from mcp import Client, StdioServerParameters

from client_agent import Agent, AgentError, Remote, ToolResult
from tests.client_agent import other_server
from tests.client_agent.asking import ask, errors, only
from tests.client_agent.fake_model import MODEL, call, calls
from tests.support.environment import free_port


async def test_another_servers_tools_instructions_and_images_reach_the_model(model):
    model.script(calls(("math_add", {"a": 2, "b": 3}), ("picture", {})), "Five.")
    await ask(server=other_server.build())
    assert model.sent[0].instructions == "Prices are in soles."
    assert model.sent[1].replies[0] == "5"
    assert base64.b64encode(b"a picture").decode() in model.sent[1].text


@asynccontextmanager
async def listening(app, **options):
    http = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_level="critical", **options))
    serving = asyncio.create_task(http.serve())
    try:
        while not http.started:
            await asyncio.sleep(0.01)
        yield f"http://127.0.0.1:{http.config.port}/mcp"
    finally:
        http.should_exit = True
        await serving


async def test_over_http_the_thread_and_the_token_arrive_and_an_outage_fails_only_the_call(model):
    app, tokens = other_server.build().streamable_http_app(), set()

    async def watched(scope, receive, send):
        tokens.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await app(scope, receive, send)

    model.script(*[call("which_thread"), lambda sent: sent.replies[0]] * 2)
    async with AsyncExitStack() as server:
        url = await server.enter_async_context(listening(watched))
        async with Agent(MODEL, server=Remote(url, "made-up")) as agent:
            assert (await agent.run("Hi", thread="季度 1")).text == "季度 1"
            await server.aclose()
            assert "ConnectionClosedError" in (await agent.run("Hi")).text
    assert tokens == {b"Bearer made-up"}


@pytest.mark.parametrize(
    ("tool", "confirm", "outcome"),
    [
        ("send", lambda message: message == "Send it to team@example.com?", "sent"),
        ("send", lambda message: False, "declined"),
        ("send", lambda message: "no", "declined"),
        ("send", None, "declined"),
        ("deliver", lambda message: True, "decline"),
    ],
)
async def test_only_a_yes_to_a_yes_or_no_form_confirms(model, tool, confirm, outcome):
    model.script(call(tool), "Done.")
    await ask(server=other_server.build(), confirm=confirm)
    assert model.sent[1].replies == [outcome]


async def test_a_server_that_dies_in_a_call_is_started_again_and_the_call_is_not_repeated(model):
    model.script(call("crash"), calls(("process", {}), ("process", {})), "Done.")
    events = await ask(server=StdioServerParameters(command=sys.executable, args=[other_server.__file__]))
    crashed, first, second = only(ToolResult, events)
    assert "may or may not have taken effect" in crashed.content
    assert errors(events) == ["The server had stopped, so it is being started again."]
    assert first.content == second.content
    assert not psutil.pid_exists(int(first.content))


async def test_a_server_that_died_while_idle_loses_no_call_and_a_failed_restart_is_tried_again(
    model, tmp_path
):
    script = tmp_path / "server.py"
    script.write_text(source := Path(other_server.__file__).read_text(encoding="utf-8"), encoding="utf-8")

    def kill_it(sent):
        server = psutil.Process(int(sent.replies[-1]))
        server.kill()
        while server.is_running():
            time.sleep(0.01)
        return call("process")

    def break_it(sent):
        script.write_text("exit('The disk is full.')")
        return kill_it(sent)

    def mend_it(sent):
        script.write_text(source, encoding="utf-8")
        return call("math_add", a=1, b=1)

    model.script(call("process"), kill_it, break_it, mend_it, "Done.")
    events = await ask(server=StdioServerParameters(command=sys.executable, args=[str(script)]))
    first, second, failed, added = (result.content for result in only(ToolResult, events))
    assert int(first) != int(second)
    assert (failed, added) == ("The MCP server did not start. The disk is full.", "2")


async def test_a_remote_server_that_has_forgotten_the_session_gets_a_new_one(model, monkeypatch):
    apps = [other_server.build().streamable_http_app() for _ in range(2)]

    async def newest(scope, receive, send):
        await apps[-1](scope, receive, send)

    def restart(sent):
        apps.pop()
        return call("math_add", a=1, b=1)

    monkeypatch.setattr("client_agent.session.Client", partial(Client, mode="legacy"))
    model.script(restart, lambda sent: sent.replies[0])
    async with (
        apps[0].router.lifespan_context(apps[0]),
        apps[1].router.lifespan_context(apps[1]),
        listening(newest, lifespan="off") as url,
    ):
        assert (await ask(server=url))[-1].text == "2"


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        (StdioServerParameters(command=sys.executable, args=["-c", "exit('Bad config.')"]), "Bad config"),
        (StdioServerParameters(command="no-such-program"), "no-such-program"),
        (f"http://127.0.0.1:{free_port()}/mcp", "127.0.0.1"),
    ],
    ids=["exits", "absent", "unreachable"],
)
async def test_a_server_that_does_not_start_says_why(server, cause):
    with pytest.raises(AgentError, match=cause):
        await ask(server=server)


async def test_a_server_that_hangs_at_its_start_is_given_up_and_stopped(tmp_path):
    script = "import sys; print('Loading', file=sys.stderr); sys.stdin.read(); open('stopped', 'w')"
    server = StdioServerParameters(command=sys.executable, args=["-Sc", script], cwd=tmp_path)
    with pytest.raises(AgentError, match=r"did not start\. The server gave no answer in 0\.2 s\. Loading"):
        await ask(server=server, server_timeout_s=0.2)
    assert (tmp_path / "stopped").exists()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_call_that_hangs_is_cancelled_but_a_person_may_take_longer(
    model, tmp_path, mode, monkeypatch
):
    async def slowly(message):
        await asyncio.sleep(0.6)
        return True

    monkeypatch.setattr("client_agent.session.Client", partial(Client, mode=mode))
    model.script(call("hang", folder=str(tmp_path)), call("send"), "Done.")
    await ask(server=other_server.build(), confirm=slowly, server_timeout_s=0.5)
    hung, confirmed = model.sent[-1].replies
    assert "no answer in 0.5 s. Ask for less, or raise server_timeout_s." in hung
    assert (confirmed, (tmp_path / "cancelled").exists()) == ("sent", True)


async def test_an_error_inside_the_with_block_comes_out_as_itself():
    with pytest.raises(KeyError):
        async with Agent(MODEL, server=other_server.build()):
            raise KeyError
