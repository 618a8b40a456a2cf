"""What the subcommands share. A Problem that escapes one is printed, with exit status 1."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from tools.core.caller import Caller

if TYPE_CHECKING:
    from tools.service import Service

T = TypeVar("T")

ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The config file.")]


def with_service(config: Path | None, work: Callable[[Service], Awaitable[T]], home: Path | None = None) -> T:
    import asyncio

    import anyio

    from mcp_server.demo import site_if_demo
    from mcp_server.logs import log_to_stderr
    from tools.service import Service

    async def run() -> T:
        async with Service(config, home) as service:
            loop = asyncio.get_running_loop()
            with (
                site_if_demo(service.path.parent),
                anyio.CancelScope() as working,
                # Dying at once would leave the query running in its database.
                _on_sigterm(lambda *_: loop.call_soon_threadsafe(working.cancel)),
            ):
                return await work(service)
        raise typer.Exit(128 + signal.SIGTERM)

    log_to_stderr()
    return anyio.run(run)


@contextmanager
def _on_sigterm(handler: Callable[..., object] | int) -> Iterator[None]:
    """Not the event loop's kind of handler, which would also fire while a server has put in its own."""
    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            restoring.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, handler))
        yield


async def ask_at_terminal(message: str) -> bool | None:
    with _on_sigterm(signal.SIG_DFL):  # the question blocks the event loop
        return typer.confirm(message, err=True) if sys.stdin.isatty() else None


def terminal_caller() -> Caller:
    return Caller(thread=os.environ.get("SOURCEBRIEF_THREAD") or None, confirm=ask_at_terminal)
