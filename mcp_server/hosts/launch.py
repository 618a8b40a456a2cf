"""The command that a host runs, and a trial of it under a host's worst conditions."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import anyio

from tools.core.problem import Problem

TRIAL_S = 60


@dataclass(frozen=True)
class Trial:
    tools: list[str]
    troubles: list[str]
    """What the server says is wrong with the config or with a source."""


def own_command(*words: str) -> list[str]:
    """Needs no PATH."""
    # Not resolved: a virtual environment's Python is a link to one that lacks our packages.
    return [str(Path(sys.executable).absolute()), "-P", "-m", "mcp_server", *words]


def server_command(config: Path | None) -> list[str]:
    """Serves `config` or, with None, the demo."""
    return own_command("serve", *(["--config", str(config)] if config else ["--demo"]))


async def try_out(command: list[str]) -> Trial:
    """Starts it from the root folder, with a bare PATH and none of this shell's other variables."""
    from mcp import Client, StdioServerParameters, stdio_client

    server = StdioServerParameters(
        command=command[0], args=command[1:], cwd=Path(command[0]).anchor, env={"PATH": os.defpath}
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            with anyio.fail_after(TRIAL_S):
                async with Client(stdio_client(server, log)) as client:
                    tools = [tool.name for tool in (await client.list_tools()).tools]
                    reply = (await client.call_tool("list_tables", {})).structured_content or {}
        except Exception as error:
            log.seek(0)
            said = log.read().strip()[-1000:] or type(error).__name__
            raise Problem.unavailable(
                f"The server did not start as a host would start it:\n{said}",
                hint="Give Sourcebrief an environment of its own (uv tool install .), then try again.",
            ) from None
    errors = [each["error"] for each in (reply, *reply.get("sources", [])) if "error" in each]
    return Trial(tools, [f"{error['message']} {error.get('hint', '')}".strip() for error in errors])
