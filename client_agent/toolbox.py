"""The tools on offer in one run, the server's and the user's alike."""

import difflib
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from mcp import types
from pydantic_ai import ToolDefinition
from pydantic_ai.messages import ToolCallPart

from client_agent.errors import describe
from client_agent.functions import Tool
from client_agent.run import Run
from client_agent.server import ToolAnswer

MAX_REPLY_CHARS = 100_000


class Toolbox:
    def __init__(self, run: Run, served_tools: Iterable[types.Tool], functions: Iterable[Tool]) -> None:
        self.definitions: dict[str, ToolDefinition] = {}
        self.ephemeral: set[str] = set()
        self._handlers: dict[str, Callable[[dict[str, Any]], Awaitable[ToolAnswer]]] = {}
        self._run = run
        self._add(served_tools)
        for function in functions:
            name = function.definition.name
            self.definitions[name] = function.definition
            self._handlers[name] = partial(function.call, run=run)
            if function.ephemeral:
                self.ephemeral.add(name)

    async def add_new(self) -> None:
        """A call can bring a tool, as the first metric that is remembered brings `query_metrics`."""
        if self._run.server:
            self._add(await self._run.server.current_tools())

    def _add(self, served_tools: Iterable[types.Tool]) -> None:
        for served in served_tools:
            # MCP allows dots and 128 characters in a name; the providers allow neither.
            name = re.sub(r"[^A-Za-z0-9_-]", "_", served.name)[:64]
            if name not in self.definitions:  # To reword one would void the prompt cache.
                self.definitions[name] = ToolDefinition(
                    name=name, description=served.description, parameters_json_schema=served.input_schema
                )
                self._handlers[name] = partial(self._run.call_tool, served.name)

    async def call(self, call: ToolCallPart) -> ToolAnswer:
        """Whatever goes wrong becomes a reply, so that the model can mend it."""
        handler = self._handlers.get(call.tool_name)
        if handler is None:
            near = difflib.get_close_matches(call.tool_name, self._handlers, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"Use: {', '.join(self._handlers)}."
            return ToolAnswer(f"No tool is named {call.tool_name}. {hint}", is_error=True)
        try:
            arguments = call.args_as_dict(raise_if_invalid=True)
        except (ValueError, AssertionError) as error:
            return ToolAnswer(f"The arguments must be one JSON object: {error}", is_error=True)
        try:
            reply = await handler(arguments)
        except Exception as error:
            reply = ToolAnswer(describe(error), is_error=True)
        if len(reply.text) > MAX_REPLY_CHARS:
            note = f"\n[Cut: {MAX_REPLY_CHARS} of {len(reply.text)} characters. Ask for less.]"
            return replace(reply, text=reply.text[:MAX_REPLY_CHARS] + note)
        return reply
