"""Someone else's MCP server, on the official SDK. As a script, it serves stdio."""

import os
from pathlib import Path
from typing import Annotated

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Image, Resolve
from pydantic import BaseModel


class Confirmation(BaseModel):
    confirm: bool


class Address(BaseModel):
    street: str


def _ask_to_confirm() -> Elicit[Confirmation]:
    return Elicit("Send it to team@example.com?", Confirmation)


def _ask_for_address() -> Elicit[Address]:
    return Elicit("Where do you live?", Address)


def build():
    server = MCPServer("other", instructions="Prices are in soles.", log_level="CRITICAL")

    @server.tool(name="math.add")
    def add(a: int, b: int) -> int:
        return a + b

    @server.tool()
    def which_thread(ctx: Context) -> str:
        return ctx.request_context.meta["sourcebrief/thread"]

    @server.tool()
    def variable(name: str) -> str:
        return os.environ.get(name, "unset")

    @server.tool()
    def picture() -> Image:
        return Image(data=b"a picture", format="png")

    @server.tool()
    def process() -> int:
        return os.getpid()

    @server.tool()
    def crash() -> str:
        os._exit(1)

    @server.tool()
    async def hang(folder: str) -> str:
        await anyio.Path(folder, "started").write_text(str(os.getpid()))
        try:
            await anyio.sleep(60)
        finally:
            Path(folder, "cancelled").touch()
        return "woke up"

    @server.tool()
    def send(answer: Annotated[ElicitationResult[Confirmation], Resolve(_ask_to_confirm)]) -> str:
        return "sent" if answer.action == "accept" and answer.data.confirm else "declined"

    @server.tool()
    def deliver(answer: Annotated[ElicitationResult[Address], Resolve(_ask_for_address)]) -> str:
        return answer.action

    return server


if __name__ == "__main__":
    build().run()
