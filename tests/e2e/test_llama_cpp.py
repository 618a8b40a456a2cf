"""The agent against a server that we did not write. Run with `-m llama`; see docs/agent.md."""

import pytest
from mcp.server import MCPServer
from pydantic_ai import messages as m

from client_agent import Agent, AgentError, Context, ContextProvider, Text, ToolCall
from tests.client_agent.asking import errors, only
from tests.client_agent.fake_model import serving
from tests.support.environment import program
from tests.support.llama import TEMPLATE, llama_server, write_gguf

pytestmark = pytest.mark.llama


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program("llama-server")
    folder = tmp_path_factory.mktemp("llama")
    write_gguf(folder / "smol.gguf")
    with llama_server(folder / "smol.gguf", folder / "log", "--chat-template", TEMPLATE) as started:
        yield started


class Examples(ContextProvider[None]):
    """The model was not trained on tools. It calls one only when it has seen that done."""

    async def on_invoking(self, run, state):
        messages = []
        for city, weather in (("Oslo", "4 degrees and snowy"), ("Cairo", "35 degrees and sunny")):
            messages += [
                m.ModelRequest([m.UserPromptPart(f"What is the weather in {city}?")]),
                m.ModelResponse([m.ToolCallPart("get_weather", {"city": city}, city)]),
                m.ModelRequest([m.ToolReturnPart("get_weather", f"It is {weather} in {city}.", city)]),
                m.ModelResponse([m.TextPart(f"{city} is {weather}.")]),
            ]
        return Context(messages=messages)


@pytest.fixture
async def agent(url):
    server = MCPServer("weather", instructions="Answer in one sentence.", log_level="CRITICAL")

    @server.tool()
    def get_weather(city: str) -> str:
        """Get the weather in a city."""
        return f"It is 23 degrees and foggy in {city}."

    @server.tool()
    def get_time(city: str) -> str:
        """Get the time in a city."""
        return f"It is noon in {city}."

    with serving(), pytest.MonkeyPatch.context() as patch:  # which hides the machine's keys and proxies
        patch.setenv("OPENAI_BASE_URL", url)
        async with Agent(
            "openai:smol",
            server=server,
            instructions="You are a helpful assistant.",
            context=[Examples()],
            model_settings={"temperature": 0, "max_tokens": 60},
            max_rounds=2,
        ) as opened:
            yield opened


async def test_a_real_model_calls_a_tool_and_streams_an_answer_from_its_result(agent):
    events = [event async for event in agent.stream("What is the weather in Lima?")]
    assert errors(events) == []
    assert [(call.name, call.arguments) for call in only(ToolCall, events)] == [
        ("get_weather", {"city": "Lima"})
    ]
    pieces = [piece.text for piece in only(Text, events)]
    assert len(pieces) > 3
    assert "".join(pieces) == events[-1].text
    assert "23 degrees and foggy" in events[-1].text
    used = events[-1].usage.total
    assert used.requests == 2
    assert used.input_tokens > used.cached_tokens > 0


async def test_a_chosen_tool_is_the_one_that_is_called(agent):
    events = [event async for event in agent.stream("What is the weather in Lima?", tool_choice="get_time")]
    assert only(ToolCall, events)[0].name == "get_time"


async def test_a_context_that_is_too_small_is_told_in_the_servers_words(agent):
    with pytest.raises(AgentError, match="exceeds the available context size"):
        await agent.run("word " * 2000)
