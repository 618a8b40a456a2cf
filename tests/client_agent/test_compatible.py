"""Simple servers, which speak only as much of Chat Completions as their authors needed."""

import gzip
import itertools
import json
import random

import pytest
from pydantic_ai.messages import ModelRequest, SystemPromptPart

from client_agent import Context, ContextProvider, ToolCall
from tests.client_agent.asking import ask, errors, get_weather, only
from tests.client_agent.fake_model import EVENT_STREAM, call
from tests.support.http import Response

CALLS = [
    {
        "id": city,
        "type": "function",
        "function": {"name": "get_weather", "arguments": f'{{"city": "{city}"}}'},
    }
    for city in ("Lima", "Cusco")
]
ANSWER = "晴\u2028天"


def events(*choices, end="data: [DONE]\n\n"):
    data = (json.dumps({"choices": [choice]}, ensure_ascii=False) for choice in choices)
    return (": hello\n\n" + "".join(f"data: {each}\r\n\r\n" for each in data) + end).encode()


def pieces(message):
    calls = [{"tool_calls": [call | {"index": 0}]} for call in message.get("tool_calls", ())]
    return [{"delta": delta} for delta in calls or [{"content": letter} for letter in message["content"]]]


SERVERS = {
    "plain JSON": lambda message: {"choices": [{"message": message}]},
    "no finish reason": lambda message: Response(events(*pieces(message)), 200, EVENT_STREAM),
    "no end mark": lambda message: Response(events(*pieces(message), {"finish_reason": "stop"}, end="")),
    "no line end": lambda message: Response(events(*pieces(message), end="data: [DONE]")),
    "called HTML": lambda message: events(*pieces(message)).decode(),
    "compressed": lambda message: Response(
        gzip.compress(events(*pieces(message))), 200, EVENT_STREAM | {"Content-Encoding": "gzip"}
    ),
}


@pytest.mark.parametrize("server", SERVERS.values(), ids=SERVERS)
async def test_a_simple_server_calls_two_tools_and_answers(model, server):
    replies = server({"content": None, "tool_calls": CALLS}), server({"content": ANSWER})
    model.script(*(reply if isinstance(reply, Response) else Response(reply) for reply in replies))
    said = await ask("openai:own", tools=[get_weather])
    assert errors(said) == []
    assert (model.sent[1].replies, said[-1].text) == (["Sunny in Lima", "Sunny in Cusco"], ANSWER)
    assert str(said[-1].usage) == "own: tokens not counted, cost unknown"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"choices": [{"message": {"content": "Rev"}, "finish_reason": "length"}]}, "cut short (length)"),
        ({"error": {"message": "Load a model first"}}, "Load a model first."),
        (events({"delta": {"content": "Rev"}}, end='data: {"choi'), "Retry 1 of 3"),
        ("<html>Welcome", "Check the base URL"),
    ],
)
async def test_what_is_wrong_with_a_reply_of_status_200_is_told(model, body, words):
    model.script(Response(body))
    assert words in errors(await ask("openai:own"))[0]


def get_time(city: str) -> str:
    return f"Noon in {city}"


def in_pieces(wanted, chance, *, repeats_name, ids, numbered):
    for number, (name, arguments) in enumerate(wanted):
        text = json.dumps(arguments, ensure_ascii=False)
        cuts = [0, 0, *sorted(chance.sample(range(1, len(text)), 5)), len(text)]
        cuts += [len(text)] * (ids != "fresh")  # A last piece with nothing in it.
        for place, (start, end) in enumerate(itertools.pairwise(cuts)):
            own = f"c{number}"
            call_id = {"once": "" if place else own, "always": own, "fresh": f"{own}-{place}", "never": None}[
                ids
            ]
            function = {"name": name if repeats_name or not place else None, "arguments": text[start:end]}
            piece = {"index": number if numbered else 0, "id": call_id, "function": function}
            yield {"delta": {"tool_calls": [piece]}}


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("ids", ["once", "always", "fresh", "never"])
@pytest.mark.parametrize("repeats_name", [True, False])
async def test_calls_come_out_whole_however_their_pieces_are_marked(model, repeats_name, ids, numbered):
    wanted = [
        ("get_weather", {"city": "北京 {}"}),
        ("get_weather", {"city": '"}'}),
        ("get_time", {"city": "Lima"}),
    ]
    chance = random.Random(f"{repeats_name} {ids} {numbered}")
    stream = events(*in_pieces(wanted, chance, repeats_name=repeats_name, ids=ids, numbered=numbered))
    model.script(Response(stream, 200, EVENT_STREAM), "Done.")
    said = await ask("qwen:own", tools=[get_weather, get_time])
    assert [(each.name, each.arguments) for each in only(ToolCall, said)] == wanted
    assert len({each.id for each in only(ToolCall, said)}) == 3


@pytest.mark.parametrize(
    "name", ["openai:Qwen3", "openai-chat:Qwen3", "ollama:qwen3", "openrouter:qwen/qwen3", "qwen:any"]
)
async def test_all_instructions_are_one_system_message(model, name):
    class Currency(ContextProvider[None]):
        async def on_invoking(self, run, state):
            return Context(instructions="Use yuan.")

    model.script("Done.")
    await ask(name, instructions="Be brief.", context=[Currency()])
    assert [message["role"] for message in model.sent[0].messages] == ["system", "user"]
    assert r"Be brief.\n\nUse yuan." in model.sent[0].text


async def test_a_providers_own_system_message_joins_the_first(model):
    class Currency(ContextProvider[None]):
        async def on_invoking(self, run, state):
            return Context(messages=[ModelRequest([SystemPromptPart("Use yuan.")])])

    model.script("Done.")
    await ask("openai:Qwen3", instructions="Be brief.", context=[Currency()])
    assert model.sent[0].said("system") == ["Use yuan.\n\nBe brief."]


async def test_a_chosen_tool_is_the_only_one_on_offer_in_the_first_round(model):
    model.script(call("get_time", city="Lima"), "Noon.")
    await ask("openai:own", tools=[get_weather, get_time], tool_choice="get_time")
    assert [list(sent.tools) for sent in model.sent] == [["get_time"], ["get_weather", "get_time"]]


async def test_the_user_is_told_when_a_required_call_is_not_made(model):
    model.script("Sunny, I suppose.")
    [message] = errors(await ask("openai:own", tools=[get_weather], tool_choice="required"))
    assert message.startswith("The model was told to call a tool, and did not.")
