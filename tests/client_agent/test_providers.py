import os
import shlex
import sys
from importlib import metadata

import pytest

from client_agent import Agent, AgentError, providers
from client_agent.providers import key_advice, load_model
from tests.client_agent.asking import ask, errors, get_weather
from tests.client_agent.fake_model import Turn, call


@pytest.mark.parametrize(
    ("choice", "variable", "address"),
    [
        ("qwen", "DASHSCOPE_API_KEY", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
        ("qwen-intl", "DASHSCOPE_API_KEY", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        ("Kimi", "MOONSHOT_API_KEY", "https://api.moonshot.cn/v1"),
        ("kimi-intl", "MOONSHOT_API_KEY", "https://api.moonshot.ai/v1"),
        ("zhipu", "ZHIPUAI_API_KEY", "https://open.bigmodel.cn/api/paas/v4"),
        ("zhipu", "ZAI_API_KEY", "https://open.bigmodel.cn/api/paas/v4"),
        ("zhipu-intl", "ZAI_API_KEY", "https://api.z.ai/api/paas/v4"),
        ("doubao", "ARK_API_KEY", "https://ark.cn-beijing.volces.com/api/v3"),
        ("doubao-intl", "ARK_API_KEY", "https://ark.ap-southeast.bytepluses.com/api/v3"),
        ("alibaba", "DASHSCOPE_API_KEY", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        ("moonshotai", "MOONSHOTAI_API_KEY", "https://api.moonshot.ai/v1"),
        ("zai", "ZAI_API_KEY", "https://api.z.ai/api/paas/v4"),
    ],
)
def test_a_name_brings_its_address_and_its_usual_key(choice, variable, address, no_chinese_settings):
    no_chinese_settings.setenv(variable, "made-up")
    model = load_model(f"{choice}:any")
    assert (model.base_url.rstrip("/"), model.client.api_key) == (address, "made-up")


@pytest.fixture
def no_chinese_settings(model, monkeypatch):
    for provider in ("QWEN", "KIMI", "ZHIPU", "DOUBAO"):
        monkeypatch.delenv(f"{provider}_API_KEY")
        monkeypatch.delenv(f"{provider}_BASE_URL")
    return monkeypatch


def test_another_providers_key_is_never_used_in_place_of_a_missing_one(no_chinese_settings):
    with pytest.raises(AgentError, match=r"^Set the ARK_API_KEY environment variable to use doubao:ep-1"):
        load_model("doubao:ep-1")


@pytest.mark.parametrize(("choice", "other"), [("kimi", "kimi-intl"), ("kimi-intl", "kimi")])
def test_a_refused_key_points_to_the_other_region(choice, other, no_chinese_settings):
    no_chinese_settings.setenv("MOONSHOT_API_KEY", "made-up")
    assert key_advice(load_model(f"{choice}:kimi-k3")).endswith(f"other region, use {other}:kimi-k3.")


@pytest.mark.parametrize("name", ["qwen:qwen-plus", "kimi:kimi-k2.6", "zhipu:glm-4.7", "doubao:ep-1"])
async def test_reasoning_goes_back_with_the_call_that_it_led_to(model, name):
    model.script(Turn(calls=call("get_weather", city="Lima").calls, thinking="查天气"), "晴。")
    assert errors(await ask(name, tools=[get_weather])) == []
    assert model.sent[1].messages[1]["reasoning_content"] == "查天气"


async def test_a_provider_that_cannot_be_made_to_call_a_tool_says_so(model):
    [message] = errors(await ask("kimi:kimi-k2.6", tools=[get_weather], tool_choice="required"))
    assert "tool_choice" in message
    assert model.sent == []


@pytest.mark.parametrize("has_pip", [True, False])
def test_a_missing_extra_is_added_to_this_very_environment(monkeypatch, has_pip):
    monkeypatch.setitem(sys.modules, "groq", None)
    monkeypatch.delitem(sys.modules, "pydantic_ai.providers.groq", raising=False)
    monkeypatch.setattr(providers.util, "find_spec", lambda name: has_pip)
    with pytest.raises(AgentError, match="Run: ") as raised:
        Agent("groq:any")
    words = [
        word.strip('"')
        for word in shlex.split(str(raised.value).partition("Run: ")[2], posix=os.name != "nt")
    ]
    installer = ["-m", "pip", "install"] if has_pip else ["pip", "install", "--python", sys.executable]
    assert words[1:] == [*installer, f"pydantic-ai-slim[groq]=={metadata.version('pydantic-ai-slim')}"]


def test_openai_itself_gets_the_responses_api(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert type(load_model("openai:gpt-5")).__name__ == "OpenAIResponsesModel"


@pytest.mark.parametrize("name", ["gpt-4o", "opnai:gpt-4o", "openai:"])
def test_a_bad_model_name_lists_the_providers(name):
    with pytest.raises(AgentError, match="Write PROVIDER:NAME, with one of: openai, anthropic"):
        Agent(name)
