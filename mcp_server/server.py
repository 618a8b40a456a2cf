"""Puts the MCP server together."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from mcp_server import view
from mcp_server.callers import caller_of
from mcp_server.changes import Changes
from mcp_server.pipes import open_pipes
from mcp_server.resources import Resources
from mcp_server.toolset import call_tool, described
from tools.service import INSTRUCTIONS, Service
from tools.service.warming import warm_up

if TYPE_CHECKING:
    from mcp_server.approvals.local import LocalPages

Context = ServerRequestContext[Any]

PROMPT = types.Prompt(
    name="report",
    title="Write a cited report",
    description="Gather from your sources and save a report whose figures lead back to their queries.",
    arguments=[
        types.PromptArgument(name="question", description="What the report should answer", required=False)
    ],
)


class SourcebriefServer(Server[None]):
    """On the SDK's low-level server: the tools depend on the config and the user, and their
    arguments must reach us unvalidated if we are to repair them."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._pages: LocalPages | None = None
        self._listed: list[str] | None = None
        self.changes = Changes(service)
        resources = Resources(service)
        problem = service.setup.problem
        super().__init__(
            "sourcebrief",
            title="Sourcebrief",
            version=version("sourcebrief"),
            instructions=INSTRUCTIONS
            + (f" At start-up it had no usable config: {problem}" if problem else ""),
            lifespan=self._chores,
            # No argument travels in a header, so the SDK need not list the tools on each call to check.
            get_tool_input_schema=lambda _: None,
            on_list_tools=self._list_tools,
            on_call_tool=lambda ctx, params: call_tool(
                service, self._show_request, self._listed, ctx, params
            ),
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
            on_list_resources=resources.listing,
            on_list_resource_templates=resources.templates,
            on_read_resource=resources.read,
            on_completion=resources.complete,
            on_subscriptions_listen=self.changes.listen,
        )
        self.extensions[view.EXTENSION] = {}
        self.middleware.clear()  # the SDK's tracing, which costs every call and which nothing here exports

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    async def run_stdio(self) -> None:
        pipes = await open_pipes(lambda: not self._service.idle_s())
        try:
            with anyio.CancelScope() as serving:
                if sys.platform != "win32":  # dying at once would leave queries running
                    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
                async with stdio_server(*pipes) as (incoming, outgoing):
                    await self.run(incoming, outgoing, self.create_initialization_options())
        except* ConnectionError:
            pass  # the host has gone
        os.dup2(2, 1)  # the SDK's own streams give stdout back, where a stray print would be flushed at exit

    @asynccontextmanager
    async def _chores(self, _: object) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self.changes.watch)
            tasks.start_soon(warm_up, self._service)
            try:
                yield
            finally:
                if self._pages:
                    self._pages.close()
            tasks.cancel_scope.cancel()

    def _show_request(self, request: str) -> None:
        from mcp_server.approvals.local import LocalPages

        self._pages = self._pages or LocalPages(self._service)
        self._pages.show(request)

    async def _list_tools(self, ctx: Context, _: object) -> types.ListToolsResult:
        self.changes.listed_to(ctx)
        tools = self._service.tools(caller_of(ctx))
        self._listed = [tool.name for tool in tools]
        return types.ListToolsResult(tools=[described(tool, is_local=ctx.request is None) for tool in tools])

    async def _list_prompts(self, *_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[PROMPT])

    async def _get_prompt(self, ctx: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name}. Use {PROMPT.name}.")
        text = await self._service.prompt((params.arguments or {}).get("question") or None, caller_of(ctx))
        return types.GetPromptResult(
            description=PROMPT.description,
            messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))],
        )
