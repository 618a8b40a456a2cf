"""The loop: ask the model, run the calls it asks for, and ask again."""

import asyncio
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pydantic_ai import messages as m
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from client_agent.briefing import Briefing
from client_agent.ephemeral import stub, with_cache_point, without_read_results
from client_agent.errors import AgentError
from client_agent.events import Report, StepComplete, StepStart, ToolCall, ToolResult
from client_agent.models import respond
from client_agent.run import Run
from client_agent.server import ToolAnswer
from client_agent.toolbox import Toolbox
from client_agent.usage import Usage

ToolChoice = str | Sequence[str]

SAVE = "save_report"
# One turn to write the report, and one to mend it if the server rejects a reference.
CLOSING_TURNS = 2
LAST_TURN = (
    "The limit on rounds is reached: gather nothing more. "
    "Write the report now from what you have, and say what you could not find out."
)
STALE = "Not saved: read the server's update, then save again."
UNSAVED = "Not run, as the report before it was not saved."
NO_CALL = (
    "The model was told to call a tool, and did not. On a local server, use a model and a chat template "
    "that support tools."
)


@dataclass
class Loop:
    run: Run
    model: Model
    settings: ModelSettings
    toolbox: Toolbox
    instructions: list[str]
    ephemeral: Collection[str]
    tool_choice: ToolChoice
    max_rounds: int
    usage: Usage = field(default_factory=Usage)
    report: Report | None = None
    limit_reached: bool = False

    async def answer(self) -> str:
        """Go round until the model stops calling tools, and return its last words."""
        run = self.run
        briefing = Briefing(run)
        self.instructions.append(await briefing.opening())
        for step in range(1, self.max_rounds + CLOSING_TURNS + 1):
            started, report_before = time.perf_counter(), self.report
            run.emit(StepStart(step))
            response = await self._ask(step)
            self.usage += (used := Usage.of([response]))
            text = response.text or ""
            if response.finish_reason in ("length", "content_filter"):
                run.warn(f"The model's reply was cut short ({response.finish_reason}).")
            if not response.tool_calls:
                if step == 1 and self.tool_choice not in ("auto", "none") and self.toolbox.definitions:
                    run.warn(NO_CALL)
                run.emit(StepComplete(step, _ms_since(started), used))
                if text.strip():
                    run.messages.append(response)
                elif self.report is None:
                    raise AgentError("The model's reply was empty. Ask again, or try another model.")
                return text
            parts = await self._round(response.tool_calls, briefing)
            await self.toolbox.add_new()
            is_saved = self.report is not report_before
            if step == self.max_rounds and not is_saved:
                self.limit_reached = True
                parts.append(m.UserPromptPart(LAST_TURN))
                run.warn(
                    f"Reached the limit of {step} rounds (--max-rounds). "
                    "The model now writes from what it has."
                )
            # Appended together, so that a cancelled run never leaves a call without its result.
            run.messages += [response, m.ModelRequest(parts)]
            run.emit(StepComplete(step, _ms_since(started), used))
            if step >= self.max_rounds and is_saved:
                return text
        if self.report is None:
            raise AgentError(f"The model wrote no report in {self.max_rounds} rounds. Raise --max-rounds.")
        return ""

    async def _ask(self, step: int) -> m.ModelResponse:
        tools = [tool for name, tool in self.toolbox.definitions.items() if self._offers(name)]
        settings = self.settings.copy()
        # A choice that forced a call on every step would never let the model answer.
        if tools and self.tool_choice != "auto" and (step == 1 or self.tool_choice == "none"):
            match self.tool_choice:
                case "none":
                    settings["tool_choice"] = "none"
                case "required":
                    settings["tool_choice"] = "required"
                case names:
                    settings["tool_choice"] = [names] if isinstance(names, str) else list(names)
        # Each part would be a system message, and chat templates such as Qwen's take only one.
        text = "\n\n".join(filter(None, self.instructions))
        instructions = [m.InstructionPart(text)] if text else []
        parameters = ModelRequestParameters(function_tools=tools, instruction_parts=instructions)
        messages = self.run.history
        if ephemeral := {*self.ephemeral, *self.toolbox.ephemeral}:
            messages = without_read_results(messages, ephemeral)
            if self.model.system == "anthropic" and settings.get("cache"):
                messages = with_cache_point(messages)
        return await respond(self.model, messages, settings, parameters, self.run.emit)

    def _offers(self, tool: str) -> bool:
        return tool == SAVE or not self.limit_reached

    async def _round(self, calls: list[m.ToolCallPart], briefing: Briefing) -> list[m.ModelRequestPart]:
        """Run the calls at once, but save a report only when its writer has seen all the news."""
        for call in calls:
            self.run.emit(ToolCall(call.tool_call_id, call.tool_name, call.args_as_dict()))
        # A call about a report may mean, by `latest`, the one that is saved before it.
        first_save = next((i for i, call in enumerate(calls) if call.tool_name == SAVE), len(calls))
        gathering = {
            i: call
            for i, call in enumerate(calls)
            if call.tool_name != SAVE and not (i > first_save and "report" in call.args_as_dict())
        }
        replies = dict(
            zip(gathering, await asyncio.gather(*map(self._call, gathering.values())), strict=True)
        )
        news = await briefing.news(replies.values()) if gathering else ""
        parts: list[m.ModelRequestPart] = []
        is_unsaved = False
        for index, call in enumerate(calls):
            if call.tool_name == SAVE:
                reply = await self._call(call, STALE if news else None)
                is_unsaved |= reply.is_error
            else:
                reply = replies.get(index) or await self._call(call, UNSAVED if is_unsaved else None)
            parts.append(
                m.ToolReturnPart(
                    call.tool_name,
                    [reply.text, *reply.images] if reply.images else reply.text,
                    call.tool_call_id,
                    metadata={"stub": stub(reply)},
                    # pydantic-ai would wrap our server's error object, as a string, in another.
                    outcome="failed" if reply.is_error and "error" not in reply.data else "success",
                )
            )
        return [*parts, m.UserPromptPart(news)] if news else parts

    async def _call(self, call: m.ToolCallPart, held_back: str | None = None) -> ToolAnswer:
        started = time.perf_counter()
        if self.tool_choice == "none":
            reply = ToolAnswer("Not run: tools are turned off. Answer in text.", is_error=True)
        elif not self._offers(call.tool_name):
            reply = ToolAnswer(f"Not run. {LAST_TURN}", is_error=True)
        elif held_back:
            reply = ToolAnswer(held_back, is_error=True)
        else:
            reply = await self.toolbox.call(call)
        elapsed_ms = _ms_since(started)
        self.run.emit(
            ToolResult(call.tool_call_id, call.tool_name, reply.text, reply.is_error, elapsed_ms, reply.data)
        )
        if self.run.server and (report := await self.run.server.report(reply)):
            self.report = report
        return reply


def _ms_since(started: float) -> int:
    return round((time.perf_counter() - started) * 1000)
