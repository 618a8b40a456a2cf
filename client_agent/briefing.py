"""Keeps the model up to date with the server's `report` prompt."""

from collections.abc import Iterable

from client_agent.errors import describe
from client_agent.run import Run
from client_agent.server import ToolAnswer


class Briefing:
    """The prompt is fetched afresh after every round, and what is news is appended.

    Rewriting the instructions instead would void the provider's prompt cache each round.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._told: set[str] = set()

    async def opening(self) -> str:
        prompt = await self._fetch()
        self._told = set(prompt.splitlines())
        return prompt

    async def news(self, replies: Iterable[ToolAnswer]) -> str:
        """The paragraphs with a new list item, other than a whole result that was just read."""
        read = tuple(
            f"- {result['result']}:"
            for reply in replies
            for result in reply.results
            if result["result_count"] and result.get("complete")
        )

        def is_news(line: str) -> bool:
            return line.startswith("- ") and line not in self._told and not line.startswith(read)

        prompt = await self._fetch()
        changed = [p for p in prompt.split("\n\n") if any(map(is_news, p.splitlines()))]
        if prompt:
            self._told = set(prompt.splitlines())
        return "\n\n".join(["Update from the server:", *changed]) if changed else ""

    async def _fetch(self) -> str:
        run = self._run
        try:
            return await run.server.report_prompt(run.question, run.thread) if run.server else ""
        except Exception as error:
            run.warn(f"The server's report prompt is unavailable. {describe(error)}")
            return ""
