"""The `mcp` kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tools.core.compact import clipped, compact
from tools.core.context import SourceContext
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.net.masks import Masks
from tools.sources.base import Source, SourceLookup
from tools.sources.mcp.settings import McpSettings

if TYPE_CHECKING:
    import mcp_types as types

    from tools.sources.mcp.connection import Connection

_DESCRIPTION_CHARS = 400
_MOST_CHOICES = 12


class McpSource(Source):
    Settings = McpSettings
    settings: McpSettings

    def __init__(self, name: str, settings: McpSettings, sources: SourceLookup) -> None:
        super().__init__(name, settings, sources)
        self._connection: Connection | None = None
        self._masks = Masks()
        self._masks.add_secret_ones([*settings.env.items(), *settings.headers.items()])

    async def call(self, name: str, arguments: dict[str, Any], context: SourceContext) -> Rows:
        from tools.sources.mcp.replies import as_rows

        connection, tools = await self._reached()
        allowed = {tool.name: tool for tool in tools if self._allows(tool)}
        if name not in allowed:
            raise self._not_allowed(name, [*allowed], exists=any(tool.name == name for tool in tools))
        try:
            answer = await connection.call(name, arguments)
            with context.deadline.paused():
                return await context.blocking(lambda: as_rows(answer, self._masks, self.settings.max_mb))
        except Problem as problem:
            if problem.kind != "bad_request" or problem.hint:
                raise
            raise Problem.bad_request(problem.message, _usage(allowed[name])) from None

    async def overview(self, context: SourceContext) -> dict[str, Any]:
        _, tools = await self._reached()
        lines = [_line(tool) for tool in tools if self._allows(tool)]
        return {"tools": lines} | ({} if lines else {"note": self._none_allowed(tools)})

    async def check(self, context: SourceContext) -> str:
        _, tools = await self._reached()
        names = [tool.name for tool in tools]
        if name := next((name for name in self.settings.tools or () if name not in names), None):
            raise Problem.bad_request(f"tools lists {name}, which {self.name} lacks.", suggest(name, names))
        if not (count := sum(map(self._allows, tools))):
            raise Problem.refused(f"No tool of {self.name} may be called.", self._none_allowed(tools))
        return f"{count} of its {len(tools)} tools may be called"

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _reached(self) -> tuple[Connection, list[types.Tool]]:
        """Its tools are listed for every call. What they declare may have changed, and a server that
        has gone meanwhile is found out, and started again, before a tool has run."""
        from tools.sources.mcp.connection import Connection

        if self._connection and self._connection.is_open:
            kept = self._connection
            try:
                return kept, await kept.tools()
            except Problem:
                if not kept.is_over:
                    raise
        if self._connection is None or self._connection.is_over:
            self._connection = Connection(self.name, self.settings, self.sources.config.folder)
        return self._connection, await self._connection.tools()

    def _allows(self, tool: types.Tool) -> bool:
        if self.settings.tools is not None:
            return tool.name in self.settings.tools
        return bool(tool.annotations and tool.annotations.read_only_hint)

    def _not_allowed(self, name: str, allowed: list[str], exists: bool) -> Problem:
        if not exists:
            hint = suggest(name, allowed) or "list_tables shows its tools."
            return Problem.bad_request(f"{self.name} has no tool {name}.", hint)
        why = "does not declare itself read-only" if self.settings.tools is None else "is not in its tools"
        return Problem.refused(
            f"{name} of {self.name} {why}.",
            f"If it only reads, the user can list it in [sources.{self.name}]: tools = {compact([name])}",
        )

    def _none_allowed(self, tools: list[types.Tool]) -> str:
        names = clipped(", ".join(tool.name for tool in tools), _DESCRIPTION_CHARS)
        return f"The user can list the tools that only read in sources.{self.name}.tools. It has: {names}."


def _line(tool: types.Tool) -> str:
    """Such as `search_deals(query, stage?: won|lost, limit?: integer) - Finds deals`."""
    required = tool.input_schema.get("required") or ()
    arguments = (
        name + "?" * (name not in required) + (f": {kind}" if (kind := _kind(schema)) != "string" else "")
        for name, schema in (tool.input_schema.get("properties") or {}).items()
    )
    description = clipped(" ".join((tool.description or tool.title or "").split()), _DESCRIPTION_CHARS)
    return f"{tool.name}({', '.join(arguments)})" + (f" - {description}" if description else "")


def _kind(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    if choices := schema.get("enum"):
        return "|".join(map(str, choices[:_MOST_CHOICES])) + "|…" * (len(choices) > _MOST_CHOICES)
    kind = schema.get("type") or list(map(_kind, schema.get("anyOf") or schema.get("oneOf") or ()))
    if kind == "array":
        return f"[{_kind(schema.get('items'))}]"
    return (kind if isinstance(kind, str) else "|".join(each for each in kind if each != "null")) or "any"


def _usage(tool: types.Tool) -> str:
    return f"{tool.name} takes: {clipped(compact(tool.input_schema.get('properties') or {}), 1500)}"
