"""The connection to an MCP server: ours or any other, over stdio or HTTP."""

import asyncio
import base64
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, TypeVar, cast
from urllib.parse import quote

from mcp import Client, ConnectionClosedError, MCPError, SessionNotFoundError, types
from pydantic_ai.messages import BinaryContent

from client_agent.callbacks import invoke
from client_agent.errors import AgentError
from client_agent.events import Report
from client_agent.server_timeout import ServerTimeout
from client_agent.session import Address, Remote, Session, Sourcebrief, every

START_S = 60
RESTARTED = "The server had stopped, so it is being started again."
INTERRUPTED = (
    "The server stopped during this call, which may or may not have taken effect. "
    "It will be started again for the next."
)

T = TypeVar("T")
Server = Sourcebrief | Address | str
Confirm = Callable[[str], bool | Awaitable[bool]]


@dataclass(frozen=True)
class ToolAnswer:
    """A tool's answer: `text` and `images` for the model, `data` for code."""

    text: str
    is_error: bool = False
    data: dict[str, Any] = field(default_factory=dict)
    images: tuple[BinaryContent, ...] = ()

    @property
    def results(self) -> list[dict[str, Any]]:
        """What it says of each stored result: its own, or those behind a report that was read."""
        listed = self.data.get("results")
        found = [self.data, *(listed if isinstance(listed, list) else ())]
        return [
            each for each in found if isinstance(each, dict) and {"result", "result_count"} <= each.keys()
        ]


class Connection:
    """Use with `async with`. A server that has stopped is started again at the next request."""

    def __init__(self, server: Server, confirm: Confirm | None, timeout_s: float) -> None:
        if isinstance(server, Sourcebrief):
            server = server.parameters()
        elif isinstance(server, str):
            server = Remote(server)
        self._timeout = ServerTimeout(timeout_s, "Ask for less, or raise server_timeout_s.")
        self._start = partial(
            Session, server, partial(_elicit, confirm, self._timeout), min(timeout_s, START_S)
        )
        self._restarting = asyncio.Lock()
        self.listeners: list[Callable[[str], None]] = []
        """Each is told of a restart."""

    async def __aenter__(self) -> Self:
        self._session = self._start()
        try:
            await self._session.opened()
        except BaseException:
            await self._session.close()
            raise
        self.instructions = self._session.client.instructions
        self._tools, self._prompts = self._session.tools, self._session.prompts
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._session.close()

    async def current_tools(self) -> list[types.Tool]:
        """A server's tools can change, as ours do with its config. The last list stands if it is down."""
        if self._tools:
            with suppress(MCPError, AgentError):
                self._tools = await self._request(lambda client: every(client.list_tools, "tools"))
        return self._tools

    async def config_problem(self) -> str | None:
        """Our server starts even with no usable config, and offers only the tool that says why."""
        if [tool.name for tool in self._tools] != ["list_tables"]:
            return None
        error = (await self.call("list_tables", {}, "start-up")).data.get("error")
        return f"{error['message']} {error.get('hint') or ''}".strip() if error else None

    async def call(self, name: str, arguments: dict[str, Any], thread: str) -> ToolAnswer:
        result = await self._request(lambda client: client.call_tool(name, arguments, meta=_meta(thread)))
        images = tuple(
            BinaryContent(base64.b64decode(block.data), media_type=block.mime_type)
            for block in result.content
            if isinstance(block, types.ImageContent)
        )
        text = "\n".join(filter(None, map(_text, result.content)))
        data = result.structured_content
        if not text and data is not None:
            text = json.dumps(data, ensure_ascii=False)
        return ToolAnswer(text, result.is_error, data if isinstance(data, dict) else {}, images)

    async def report_prompt(self, question: str, thread: str) -> str:
        """The `report` prompt as it now stands, or nothing if the server has none like ours."""
        offered = {prompt.name: [each.name for each in prompt.arguments or ()] for prompt in self._prompts}
        if offered.get("report") != ["question"]:
            return ""
        result = await self._request(
            lambda client: client.get_prompt("report", {"question": question}, meta=_meta(thread))
        )
        return "\n\n".join(_text(message.content) for message in result.messages)

    async def report(self, reply: ToolAnswer) -> Report | None:
        """The report that a call has just written. One that it only read comes without its findings."""
        name, files = reply.data.get("report"), reply.data.get("urls") or reply.data.get("files")
        if reply.is_error or not isinstance(name, str) or not isinstance(files, dict):
            return None
        if "untraced" not in reply.data:
            return None
        markdown = None
        with suppress(MCPError, AgentError):  # The report is saved all the same.
            uri = f"sourcebrief://reports/{quote(name)}/md"
            resource = await self._request(lambda client: client.read_resource(uri))
            markdown = "".join(c.text for c in resource.contents if isinstance(c, types.TextResourceContents))
        findings = ("missing", "incomplete", "untraced", "doubtful", "warnings")
        return Report(name, markdown, files, **{key: reply.data.get(key, []) for key in findings})

    async def _request(self, send: Callable[[Client], Awaitable[T]], *, may_repeat: bool = True) -> T:
        session = await self._running()
        try:
            async with self._timeout.limit():
                return await send(session.client)
        except SessionNotFoundError:  # A remote server was restarted, and has not run the request.
            session.is_over = True
            if not may_repeat:
                raise
            return await self._request(send, may_repeat=False)
        except ConnectionClosedError as error:
            if session.is_over:
                raise AgentError(INTERRUPTED) from error
            raise

    async def _running(self) -> Session:
        async with self._restarting:
            if self._session.is_over:
                for listener in self.listeners:
                    listener(RESTARTED)
                await self._session.close()
                self._session = self._start()
        return await self._session.opened()


async def _elicit(
    confirm: Confirm | None, server_timeout: ServerTimeout, context: object, params: types.ElicitRequestParams
) -> types.ElicitResult:
    """Put a yes-or-no form to the person. Any other form is declined, not guessed at."""
    if confirm and isinstance(params, types.ElicitRequestFormParams):
        fields = params.requested_schema.get("properties", {})
        is_yes_or_no = [f.get("type") for f in fields.values()] in ([], ["boolean"])
        with server_timeout.asking_a_person():
            if is_yes_or_no and await invoke(confirm, params.message) is True:
                return types.ElicitResult(action="accept", content=dict.fromkeys(fields, True))
    return types.ElicitResult(action="decline")


def _meta(thread: str) -> types.RequestParamsMeta:
    return cast(types.RequestParamsMeta, {"sourcebrief/thread": thread})


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(name=name, uri=uri):
            return f"{name}: {uri}"
        case types.ImageContent():
            return ""
    return f"[{block.type} content, not shown]"
