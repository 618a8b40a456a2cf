"""The Agent: a model, a server, tools and context providers, behind `stream` and `run`."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Collection, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from typing import Any, Self, TypedDict, Unpack

from pydantic_ai import messages as m
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from client_agent.context.base import ContextProvider
from client_agent.context.pipeline import Pipeline
from client_agent.errors import AgentError, describe
from client_agent.events import Error, Event, FinalResponse
from client_agent.functions import ToolLike, as_tool
from client_agent.images import Image, load_image
from client_agent.loop import Loop, ToolChoice
from client_agent.models import default_settings
from client_agent.providers import load_model
from client_agent.run import Run
from client_agent.server import Confirm, Connection, Server
from client_agent.session import Sourcebrief
from client_agent.toolbox import Toolbox
from client_agent.usage import Usage


class RunOptions(TypedDict, total=False):
    thread: str | None
    metadata: Mapping[str, Any] | None
    images: Sequence[Image]
    deps: Any
    tool_choice: ToolChoice
    max_rounds: int


class Agent:
    """Use as `async with Agent(...) as agent`. One agent serves any number of runs at once."""

    def __init__(
        self,
        model: str | Model | None = None,
        *,
        server: Server | None = Sourcebrief(),  # noqa: B008 - it is frozen
        instructions: str = "",
        tools: Iterable[ToolLike] = (),
        context: Iterable[ContextProvider[Any]] = (),
        deps: Any = None,
        ephemeral: Collection[str] = (),
        tool_choice: ToolChoice = "auto",
        max_rounds: int = 12,
        confirm: Confirm | None = None,
        model_settings: ModelSettings | None = None,
        server_timeout_s: float = 120,
    ) -> None:
        self._model = load_model(model)
        self._settings = default_settings(self._model) | (model_settings or {})
        self._server, self._confirm, self._timeout_s = server, confirm, server_timeout_s
        self._instructions = instructions
        self._tools = [as_tool(tool) for tool in tools]
        self._context = Pipeline(context)
        self._ephemeral = frozenset(ephemeral)
        self._defaults = RunOptions(deps=deps, tool_choice=tool_choice, max_rounds=max_rounds)
        self._spent: dict[str, Usage] = {}
        self._running: set[asyncio.Task[None]] = set()
        self._stack: AsyncExitStack | None = None
        self._connection: Connection | None = None
        self.config_problem: str | None = None
        """Why our server has no sources. It is an error only when a config file was named."""

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._model)
            if self._server is not None:
                self._connection = await stack.enter_async_context(
                    Connection(self._server, self._confirm, self._timeout_s)
                )
            if self._connection and isinstance(self._server, Sourcebrief):
                self.config_problem = await self._connection.config_problem()
            self._stack = stack.pop_all()
        if self.config_problem and isinstance(self._server, Sourcebrief) and self._server.config:
            await self.__aexit__()
            raise AgentError(self.config_problem)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        stack, self._stack = self._stack, None
        try:
            await _cancel(*self._running)
        finally:
            if stack:
                await stack.aclose()

    def usage(self, thread: str) -> Usage:
        """What a thread has used so far."""
        return self._spent.get(thread, Usage())

    async def run(self, question: str, **options: Unpack[RunOptions]) -> FinalResponse:
        """`stream`, collected: its final response, or its fatal error raised as AgentError."""
        async with aclosing(self.stream(question, **options)) as events:
            last = [event async for event in events][-1]
        if isinstance(last, FinalResponse):
            return last
        raise AgentError(last.message if isinstance(last, Error) else "The run was cancelled.")

    async def stream(self, question: str, **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]:
        """Answer a question, event by event. Closing the stream cancels the calls in flight."""
        if unknown := options.keys() - RunOptions.__annotations__.keys():
            raise TypeError(f"Unknown option {min(unknown)}. Use: {', '.join(RunOptions.__annotations__)}.")
        if self._stack is None:
            raise AgentError("The agent is not open. Use it as `async with Agent(...) as agent`.")
        if not question.strip():
            raise AgentError("The question is empty.")
        options = self._defaults | options
        if options["max_rounds"] < 1:
            raise AgentError("max_rounds must be 1 or more.")
        images = [await load_image(image) for image in options.get("images", ())]
        queue: asyncio.Queue[Event | None] = asyncio.Queue()
        run = Run(
            question,
            thread=options.get("thread") or secrets.token_hex(4),
            metadata=dict(options.get("metadata") or {}),
            deps=options["deps"],
            server=self._connection,
            emit=queue.put_nowait,
            messages=[m.ModelRequest([m.UserPromptPart([question, *images] if images else question)])],
        )
        # The work is a task of its own: a generator must not yield from inside a cancel scope.
        task = asyncio.create_task(self._work(run, options))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: queue.put_nowait(None))
        listeners = self._connection.listeners if self._connection else []
        listeners.append(run.warn)
        try:
            while event := await queue.get():
                yield event
        finally:
            listeners.remove(run.warn)
            await _cancel(task)

    async def _work(self, run: Run, options: RunOptions) -> None:
        added = await self._context.invoking(run)
        self._spent.setdefault(run.thread, Usage.of(added.messages))
        served = run.server.instructions if run.server else None
        served_tools = await run.server.current_tools() if run.server else []
        loop = Loop(
            run,
            self._model,
            self._settings,
            Toolbox(run, served_tools, [*self._tools, *added.tools]),
            [self._instructions, served or "", *added.instructions],
            self._ephemeral,
            options["tool_choice"],
            options["max_rounds"],
        )
        text, failure = "", None
        try:
            text = await loop.answer()
        except asyncio.CancelledError:
            failure = "The run was cancelled."
        except Exception as error:
            failure = describe(error)
        self._spent[run.thread] += loop.usage
        if len(run.messages) > 1 and isinstance(run.messages[-1], m.ModelRequest):
            # Some providers refuse a question that directly follows tool results.
            run.messages.append(m.ModelResponse([m.TextPart(f"({failure or 'Report saved.'})")]))
        outcome: FinalResponse | Error
        if failure is None:
            spent = self.usage(run.thread)
            outcome = FinalResponse(text, loop.report, run.thread, loop.limit_reached, loop.usage, spent)
        else:
            saved = f" The report was saved: {', '.join(loop.report.files.values())}" if loop.report else ""
            outcome = Error(failure + saved, fatal=True, usage=loop.usage)
        await self._context.invoked(run, outcome)
        run.emit(outcome)


async def _cancel(*tasks: asyncio.Task[None]) -> None:
    for task in tasks:
        if not task.cancelling():
            task.cancel()
    for result in await asyncio.gather(*tasks, return_exceptions=True):
        if isinstance(result, Exception):
            raise result
