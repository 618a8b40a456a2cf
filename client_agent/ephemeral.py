"""Replaces results that the model has already read with short stubs."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolReturnPart,
    UserPromptPart,
)

from client_agent.server import ToolAnswer

# All that says what the rows are, and how far they can be trusted.
_KEPT = (
    "result",
    "source",
    "result_count",
    "complete",
    "estimate",
    "period",
    "before",
    "overall",
    "columns",
    "formats",
    "tables",
    "notes",
)
_OUTCOME = ("report", "status")


def stub(reply: ToolAnswer) -> str | None:
    """What stands in for a reply once read; None for an error, or if the reply is no longer."""
    if "result" in reply.data and "result_count" in reply.data:
        text = _brief(reply, _KEPT, "Rows already shown. Query the handle to see them again.")
    elif any(isinstance(reply.data.get(key), str) for key in _OUTCOME):
        # To call again would save or send again.
        text = _brief(reply, _OUTCOME, "The rest was already shown.")
    else:
        text = "Already shown. Call the tool again to see it."
    is_shorter = len(text) < len(reply.text) or bool(reply.images)
    return text if is_shorter and not reply.is_error else None


def _brief(reply: ToolAnswer, keys: Sequence[str], note: str) -> str:
    kept = {key: reply.data[key] for key in keys if key in reply.data}
    return json.dumps(kept | {"note": note}, ensure_ascii=False, separators=(",", ":"))


def without_read_results(messages: Sequence[ModelMessage], tools: Collection[str]) -> list[ModelMessage]:
    """A copy to send. The stored history keeps every result, and every call keeps its answer."""

    def shorten(part: ModelRequestPart) -> ModelRequestPart:
        if isinstance(part, ToolReturnPart) and part.tool_name in tools:
            short: Any = (part.metadata or {}).get("stub")
            return replace(part, content=short) if short else part
        return part

    read = max((i for i, m in enumerate(messages) if isinstance(m, ModelResponse)), default=0)
    return [
        replace(message, parts=[shorten(part) for part in message.parts])
        if index < read and isinstance(message, ModelRequest)
        else message
        for index, message in enumerate(messages)
    ]


def with_cache_point(messages: list[ModelMessage]) -> list[ModelMessage]:
    """Marks the end of what will not change again, for a provider that caches only up to marks.

    Its usual mark, at the very end, would never be hit: the end is what turns into a stub.
    """
    requests = [(i, m) for i, m in enumerate(messages[:-1]) if isinstance(m, ModelRequest)]
    if not requests:
        return messages
    index, settled = requests[-1]
    marked = replace(settled, parts=[*settled.parts, UserPromptPart([CachePoint()])])
    return [*messages[:index], marked, *messages[index + 1 :]]
