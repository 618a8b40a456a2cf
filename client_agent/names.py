"""The providers that the agent knows by name. `--help` lists them, so this imports nothing heavy."""

from typing import NamedTuple


class ChineseService(NamedTuple):
    """It has an address inside mainland China and one outside, with separate accounts."""

    adapter: str | None
    """The provider in pydantic-ai that knows its habits."""
    keys: tuple[str, ...]
    mainland: str
    international: str


INTERNATIONAL = "-intl"
CHINESE = {
    "qwen": ChineseService(
        "alibaba",
        ("DASHSCOPE_API_KEY",),
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    ),
    "kimi": ChineseService(
        "moonshotai", ("MOONSHOT_API_KEY",), "https://api.moonshot.cn/v1", "https://api.moonshot.ai/v1"
    ),
    "zhipu": ChineseService(
        "zai",
        ("ZHIPUAI_API_KEY", "ZAI_API_KEY"),
        "https://open.bigmodel.cn/api/paas/v4",
        "https://api.z.ai/api/paas/v4",
    ),
    "doubao": ChineseService(
        None,
        ("ARK_API_KEY",),
        "https://ark.cn-beijing.volces.com/api/v3",
        "https://ark.ap-southeast.bytepluses.com/api/v3",
    ),
}
EXTRAS = ("anthropic", "google", "groq", "mistral")
PROVIDERS = ("openai", *EXTRAS, "deepseek", *CHINESE, "openrouter", "ollama", "vllm")
