import base64
from decimal import Decimal

import pytest

from client_agent import Agent, AgentError, Text, Thinking, ToolCall
from client_agent.names import CHINESE
from tests.client_agent import wire
from tests.client_agent.asking import ask, errors, get_weather, only
from tests.client_agent.fake_model import EVENT_STREAM, Turn, call
from tests.support.environment import free_port
from tests.support.http import Response

NAMES = {
    "openai": "openai:gpt-4o",
    "openai-responses": "openai-responses:gpt-4o",
    "anthropic": "anthropic:claude-haiku-4-5",
    "google": "google:gemini-3.5-flash",
    "groq": "groq:openai/gpt-oss-120b",
    "mistral": "mistral:mistral-large-latest",
    "deepseek": "deepseek:deepseek-chat",
    "ollama": "ollama:qwen3",
    "openrouter": "openrouter:openai/gpt-4o",
    "qwen": "qwen:qwen-plus",
    "kimi": "kimi:kimi-k2.6",
    "zhipu": "zhipu:glm-4.7",
    "doubao": "doubao:doubao-seed-1-8-251228",
    "vllm": "vllm:Qwen/Qwen3-8B",
}
each_provider = pytest.mark.parametrize("provider", NAMES)


def refusal(status, **headers):
    return Response({"error": {"message": "Not now", "code": status}}, status, headers)


@each_provider
async def test_each_provider_streams_a_tool_call_and_an_answer(model, provider):
    model.script(call("get_weather", city="Lima"), "晴天 in Lima.")
    events = await ask(NAMES[provider], tools=[get_weather], instructions="Be brief.")
    assert errors(events) == []
    assert [(c.name, c.arguments) for c in only(ToolCall, events)] == [("get_weather", {"city": "Lima"})]
    assert [piece.text for piece in only(Text, events)] == ["晴天 in", " Lima."]
    assert "Sunny in Lima" in model.sent[1].text
    assert "Be brief." in model.sent[1].text
    assert f"made-up-{provider.partition('-')[0]}" in str(model.site.requests[0].headers)
    total = events[-1].usage.total
    assert (total.requests, total.input_tokens, total.output_tokens) == (2, 2000, 200)
    if provider not in (*CHINESE, "vllm"):  # Their prices are known for some models only.
        assert (total.cost is None) == (provider == "ollama")


@each_provider
async def test_each_provider_retries_three_times_and_no_more(model, provider, waits):
    model.script(refusal(429), refusal(503), refusal(500), refusal(429), "Too late.")
    events = await ask(NAMES[provider])
    assert len(model.sent) == 4
    assert [int(seconds) for seconds in waits] == [1, 2, 4]
    assert events[-1].fatal
    assert "HTTP 429: Not now." in events[-1].message


@each_provider
async def test_each_provider_waits_as_long_as_retry_after_says(model, provider, waits):
    model.script(refusal(429, **{"Retry-After": "7"}), "Fine.")
    events = await ask(NAMES[provider])
    assert errors(events)[0].endswith("HTTP 429: Not now. Retry 1 of 3 in 7.0 s.")
    assert (waits, events[-1].text) == ([7], "Fine.")


@each_provider
async def test_each_provider_retries_a_refused_connection(provider, monkeypatch):
    monkeypatch.setenv(f"{provider.partition('-')[0].upper()}_BASE_URL", f"http://127.0.0.1:{free_port()}")
    messages = errors(await ask(NAMES[provider]))
    assert len(messages) == 4
    assert "at 127.0.0.1:" in messages[-1]


@each_provider
async def test_each_provider_retries_an_answer_that_breaks_off(model, provider):
    def broken(sent):
        events = list(wire.encode(Turn("Revenue was 12,345."), model.site.requests[-1]))
        upto = next(i for i, event in enumerate(events, 1) if b"Revenue" in event)
        return Response(iter(events[:upto]), 200, EVENT_STREAM)

    model.script(broken, "Revenue was 12,345.")
    assert (await ask(NAMES[provider]))[-1].text == "Revenue was 12,345."


@pytest.mark.parametrize("provider", [p for p in NAMES if p != "kimi"])
async def test_each_provider_is_sent_the_image_and_the_tool_choice(model, provider, tmp_path):
    (tmp_path / "chart.PNG").write_bytes(b"a chart")
    model.script(call("get_weather", city="Lima"), "Done.")
    await ask(NAMES[provider], tools=[get_weather], tool_choice="required", images=[tmp_path / "chart.PNG"])
    assert base64.b64encode(b"a chart").decode() in model.sent[0].text
    first, second = (str(s.body.get("tool_choice") or s.body.get("toolConfig")).lower() for s in model.sent)
    assert "required" in first or "any" in first
    assert "required" not in second
    assert "any" not in second


@pytest.mark.parametrize("provider", [p for p in NAMES if p not in ("openai-responses", *CHINESE)])
def test_a_missing_key_names_its_variable(provider, monkeypatch):
    monkeypatch.delenv(f"{provider.upper()}_API_KEY")
    monkeypatch.delenv(f"{provider.upper()}_BASE_URL")
    variable = provider.upper() + ("_BASE_URL" if provider in ("ollama", "vllm") else "_API_KEY")
    with pytest.raises(AgentError, match=f"^Set the {variable} environment variable to use"):
        Agent(NAMES[provider])


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (refusal(401), "HTTP 401: Not now. Check the provider's API key."),
        (refusal(400), "HTTP 400: Not now."),
        (refusal(429, **{"Retry-After": "3600"}), "It asks for a wait of 3600 s."),
    ],
)
async def test_what_will_not_pass_soon_is_not_retried(model, reply, ending):
    model.script(reply)
    [message] = errors(await ask())
    assert message.endswith(ending)


async def test_a_compatible_server_gets_chat_completions_and_needs_no_key(model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    model.script(Turn("Hello.", thinking="Hm, well"))
    events = await ask("openai:my-own:7b")
    assert model.site.requests[0].path == "/openai/chat/completions"
    assert model.sent[0].body["model"] == "my-own:7b"
    assert [piece.text for piece in only(Thinking, events)] == ["Hm, ", "well"]
    assert str(events[-1].usage) == "my-own:7b: 1,000 tokens in, 100 out, cost unknown"


async def test_anthropic_is_asked_to_cache_what_will_not_turn_into_a_stub(model):
    model.script(call("get_weather", city="Lima"), call("get_weather", city="Cusco"), "Hello.")
    await ask(NAMES["anthropic"], tools=[get_weather], ephemeral=["get_weather"])
    assert "cache_control" in model.sent[0].body
    marks = ["cache_control" in message["content"][-1] for message in model.sent[2].messages]
    assert marks == [False, False, True, False, False]


async def test_cost_adds_up_by_run_and_by_thread(model):
    model.script("Hello.")
    async with Agent(NAMES["openai"], server=None) as agent:
        answers = [await agent.run("Hi", thread=thread) for thread in ("a", "b", "a")]
    # gpt-4o: $2.50 a million tokens in, $10 out.
    assert [a.usage.total.cost for a in answers] == [Decimal("0.0035")] * 3
    assert [str(a.thread_usage.total.cost) for a in answers] == ["0.0035", "0.0035", "0.0070"]


async def test_a_reply_without_token_counts_makes_the_cost_unknown(model):
    model.script(call("get_weather", city="Lima"), Turn("Hello.", counted=False))
    assert (await ask(tools=[get_weather]))[-1].as_dict()["usage"]["cost"] == "unknown"
