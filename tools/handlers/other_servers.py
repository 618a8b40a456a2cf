"""`call_source`."""

import json

from tools.core.caller import Reply
from tools.runtime.call import Call
from tools.runtime.tool import Json, json_object, tool
from tools.sources.mcp.source import McpSource


@tool(
    "Call source",
    "Call a tool that list_tables shows. arguments is JSON.",
    open_world=True,
    echoes=True,
    worded=lambda given: f"{given['tool']} {given.get('arguments', '')}".strip(),
)
async def call_source(
    call: Call, source: str, tool: str, arguments: Json | None = None, wait_s: int | None = None
) -> Reply:
    server = call.source(source, McpSource)
    given = json_object("arguments", arguments or "{}", 'Give text such as {"query": "x"}.')
    return await call.gather(
        server,
        lambda context: server.call(tool, given, context),
        target=f"{tool} {json.dumps(given, sort_keys=True)}",
    )
