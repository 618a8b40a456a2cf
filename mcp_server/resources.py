"""Saved reports and stored results as MCP resources, and completion of their names."""

import base64
import json
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote, unquote

import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from mcp_server import view
from mcp_server.callers import caller_of
from tools.core.problem import Problem
from tools.service import Service, library

T = TypeVar("T")
Context = ServerRequestContext[Any]
Contents = types.TextResourceContents | types.BlobResourceContents

SCHEME = "sourcebrief://"
_MOST = 100  # the protocol's limit for completions, and plenty for a host's menu
TEMPLATES = [
    types.ResourceTemplate(
        name="report",
        title="A saved report",
        uri_template=f"{SCHEME}reports/{{report}}/{{format}}",
        description="One file of a saved report, such as its md, html or recipe.",
    ),
    types.ResourceTemplate(
        name="result",
        title="A stored result",
        uri_template=f"{SCHEME}results/{{result}}",
        description="A result's origin and first rows.",
        mime_type="application/json",
    ),
]


class Resources:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def listing(self, ctx: Context, _: object) -> types.ListResourcesResult:
        reports = [
            types.Resource(
                name=saved.id,
                title=saved.title,
                description=f"Report saved on {saved.created:%Y-%m-%d}",
                uri=f"{SCHEME}reports/{quote(saved.id)}/md",
                mime_type="text/markdown",
            )
            for saved in (await self._found(ctx, "reports", library.reports))[:_MOST]
        ]
        results = [
            types.Resource(
                name=handle,
                description="Stored result",
                uri=f"{SCHEME}results/{handle}",
                mime_type="application/json",
            )
            for handle in await self._handles(ctx)
        ]
        return types.ListResourcesResult(resources=[*reports, *results])

    async def templates(self, *_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=TEMPLATES)

    async def read(self, ctx: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        uri = str(params.uri)
        if uri == view.URI:
            return types.ReadResourceResult(contents=[await anyio.to_thread.run_sync(view.contents)])

        def contents(call: library.Call) -> Contents:
            match [unquote(part) for part in uri.removeprefix(SCHEME).split("/")]:
                case ["results", handle]:
                    text = json.dumps(library.result(call, handle), ensure_ascii=False)
                    return types.TextResourceContents(uri=uri, mime_type="application/json", text=text)
                case ["reports", report, format_name]:
                    return _file_contents(uri, library.report_file(call, report, format_name))
            raise Problem.bad_request(
                f"There is no resource {uri}.", f"Use {' or '.join(each.uri_template for each in TEMPLATES)}."
            )

        try:
            return types.ReadResourceResult(
                contents=[await self._service.read(uri, caller_of(ctx), contents)]
            )
        except Problem as problem:
            raise MCPError(types.INVALID_PARAMS, str(problem), {"uri": uri}) from None

    async def complete(self, ctx: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        choices: list[str] = []
        if params.argument.name == "result":
            choices = await self._handles(ctx)
        elif params.argument.name in ("report", "format", "question"):
            chosen = ((params.context and params.context.arguments) or {}).get("report")
            for saved in await self._found(ctx, "reports", library.reports):
                if params.argument.name != "format":
                    choices.append(saved.id if params.argument.name == "report" else saved.title)
                elif chosen in (None, saved.id):
                    choices += saved.files
        typed = params.argument.value.casefold()
        values = [each for each in dict.fromkeys(choices) if typed in each.casefold()]
        return types.CompleteResult(
            completion=types.Completion(
                values=values[:_MOST], total=len(values), has_more=len(values) > _MOST
            )
        )

    async def _handles(self, ctx: Context) -> list[str]:
        return await self._found(ctx, "results", lambda call: library.handles(call, _MOST))

    async def _found(self, ctx: Context, what: str, reader: Callable[[library.Call], list[T]]) -> list[T]:
        try:
            return await self._service.read(what, caller_of(ctx), reader)
        except Problem:  # with no usable config there is nothing to list, and list_tables says why
            return []


def _file_contents(uri: str, file: library.ReportFile) -> Contents:
    data = file.path.read_bytes()
    if file.media_type.startswith("text/"):
        return types.TextResourceContents(uri=uri, mime_type=file.media_type, text=data.decode())
    return types.BlobResourceContents(
        uri=uri, mime_type=file.media_type, blob=base64.b64encode(data).decode()
    )
