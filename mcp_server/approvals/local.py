"""Opens a request's page in the browser of the person at this machine."""

import asyncio
import socket
from contextlib import AbstractContextManager, nullcontext

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from mcp_server.approvals.page import ticket_route
from mcp_server.browser import open_in_browser
from tools.core.caller import Caller
from tools.service import Service
from tools.service.approving import Ticket, Tickets


class _Listener(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # they are the MCP server's


class LocalPages:
    """Listens on loopback, from the first request that needs a page."""

    def __init__(self, service: Service) -> None:
        self._tickets = Tickets(service.home)
        self._secrets: dict[str, str] = {}
        self._socket = socket.create_server(("127.0.0.1", 0))
        app = Starlette(
            routes=[ticket_route(service, lambda user: Caller() if user is None else None)],
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1"])],
        )
        config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
        self._serving = asyncio.create_task(_Listener(config).serve([self._socket]))

    def show(self, request: str) -> None:
        """A model that asks again opens no second page while the first is good."""
        if self._tickets.get(self._secrets.get(request, "")):
            return
        secret = self._secrets[request] = self._tickets.issue(Ticket(user=None, request=request))
        open_in_browser(f"http://127.0.0.1:{self._socket.getsockname()[1]}/approvals/{secret}")

    def close(self) -> None:
        self._serving.cancel()
        for secret in self._secrets.values():
            self._tickets.spend(secret)
