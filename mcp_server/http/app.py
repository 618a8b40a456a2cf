"""The web application, and running it."""

import asyncio
import socket
import sys
from functools import partial

from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from mcp_server.callers import CALLER_KEY
from mcp_server.http.approvals import TeamPages
from mcp_server.http.draining import DrainingServer
from mcp_server.http.gate import Gate
from mcp_server.http.ticking import tick_each_minute, ticker
from mcp_server.server import SourcebriefServer
from tools.core.problem import Problem
from tools.service import Service, library


async def serve_http(service: Service, address: str) -> None:
    """Runs until SIGINT or SIGTERM, then lets calls in flight finish."""
    host, port = _host_and_port(address)

    async def download(request: Request) -> Response:
        report, format_name = request.path_params["report"], request.path_params["format"]
        try:
            file = await service.read(
                request.url.path,
                request.scope[CALLER_KEY],
                lambda call: library.report_file(call, report, format_name),
            )
        except Problem as problem:
            return JSONResponse({"error": problem.as_json()}, 404)
        return FileResponse(file.path, media_type=file.media_type, filename=file.path.name)

    gate = Gate(service, host)
    server = SourcebriefServer(service)
    app = server.streamable_http_app(
        # The gate makes these checks, for every route and every bind.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        custom_starlette_routes=[
            Route("/reports/{report}/{format}", download, name="report"),
            *TeamPages(service, gate).routes,
        ],
    )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise Problem.unavailable(
            f"Cannot listen on {address}: {error.strerror}.", "Choose another address."
        ) from None
    # Accepted sockets inherit this. Without it each small reply waits 40 ms for the peer's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = f"[{host}]" if ":" in host else host
    print(f"Sourcebrief is at http://{shown}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
    serving = DrainingServer(partial(gate.guard, app), service.idle_s, server.changes.listen.close)
    ticks = ticker(service, partial(print, file=sys.stderr, flush=True))
    ticking = asyncio.create_task(tick_each_minute(ticks, lambda: serving.is_stopping))
    try:
        await serving.serve([listener])
    finally:
        ticking.cancel()


def _host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (port.isdecimal() and int(port) < 65536):
        raise Problem.bad_request(f"{address} is not HOST:PORT.", "Write it like --http 127.0.0.1:8000.")
    return host.strip("[]") or "127.0.0.1", int(port)
