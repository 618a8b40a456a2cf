"""Checks Host, Origin and the token of every request, and says who it is from."""

import logging
import socket
from contextlib import suppress
from datetime import UTC, date, datetime

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp_server.callers import CALLER_KEY
from mcp_server.http.access import Access
from mcp_server.http.oidc import RefusedToken
from tools.core.caller import Caller
from tools.core.problem import Problem
from tools.net.addresses import is_this_machine
from tools.service import Service
from tools.service.audit import Refusals
from tools.service.scheduling import last_sign_in

log = logging.getLogger(__name__)

_METADATA = "/.well-known/oauth-protected-resource"
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class Gate:
    def __init__(self, service: Service, host: str) -> None:
        self._service, self._host = service, host
        self._refusals = Refusals(service.home)
        self._seen: dict[str, date] = {}
        self._needs_token = not is_this_machine(host)
        if self._needs_token and service.setup.problem:
            raise service.setup.problem
        self._access = Access(service.setup.config)
        if self._needs_token and not self._access.needs_token:
            raise Problem.refused(
                f"Will not listen on {host} without authentication.",
                hint="Add [users.NAME] with a token, or [http.oidc], to the config; or listen on 127.0.0.1.",
            )
        # Once on, it stays on: an edit that breaks the config must not open the door.
        self._needs_token = self._access.needs_token

    async def guard(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None
        if scope["type"] == "http":
            try:
                answer = await self._turn_away(Request(scope))
            except Problem as problem:
                log.error("Cannot check access: %s", problem)
                answer = _error(503, "Access cannot be checked just now; the server's log says why.")
        await (answer or app)(scope, receive, send)

    async def _turn_away(self, request: Request) -> Response | None:
        if request.scope["path"] == "/health":  # a load balancer asks by address, with no token
            return JSONResponse({"status": "ok"})
        access = self.access()
        if refusal := await self._origin_check(request, access).validate_request(request):
            return refusal
        base = str(request.base_url).rstrip("/")
        if (oidc := access.settings.oidc) and request.scope["path"] in (_METADATA, f"{_METADATA}/mcp"):
            scopes = {"scopes_supported": oidc.scope.split()} if oidc.scope else {}
            return JSONResponse({"resource": f"{base}/mcp", "authorization_servers": [oidc.issuer]} | scopes)
        if request.scope["path"].split("/")[:2] == ["", "approvals"]:  # a browser signs in on the page
            return None
        caller: Caller | None = Caller()
        if self._needs_token:
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            caller = await self.signed_in(request, token.strip()) if scheme.lower() == "bearer" else None
        if caller is None:
            challenge = (
                f'Bearer resource_metadata="{base}{_METADATA}/mcp"' if oidc else 'Bearer realm="sourcebrief"'
            )
            challenge += f', scope="{oidc.scope}"' if oidc and oidc.scope else ""
            return _error(
                401, "Send a valid token as `Authorization: Bearer …`.", {"WWW-Authenticate": challenge}
            )
        request.scope[CALLER_KEY] = caller
        if caller.user:  # the SDK ties each session to this
            request.scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=caller.user, scopes=[]))
        return None

    async def signed_in(self, request: Request, token: str) -> Caller | None:
        try:
            caller = await self.access().caller(token)
        except RefusedToken as refusal:
            self._refusals.log(token, str(refusal), request.client.host if request.client else "")
            return None
        if caller.user and self._seen.get(caller.user) != (now := datetime.now(UTC)).date():
            with suppress(OSError):  # a full disk must not lock everybody out
                last_sign_in(self._service.home, caller.user).write(now)
                self._seen[caller.user] = now.date()
        return caller

    def access(self) -> Access:
        setup = self._service.setup
        if self._needs_token and setup.problem and not setup.config.users and not setup.config.http:
            raise setup.problem.with_traceback(None)
        if self._access.config is not setup.config:
            self._access = Access(setup.config)
            self._needs_token |= self._access.needs_token
        return self._access

    def _origin_check(self, request: Request, access: Access) -> TransportSecurityMiddleware:
        """Our own names and the address that was connected to, on any port, and what the config adds."""
        reached = (request.scope.get("server") or [self._host])[0]
        names = [*_LOOPBACK, socket.gethostname(), *access.settings.hosts]
        names += [f"[{each}]" if ":" in each else each for each in (self._host, reached)]
        own_origin = [f"{scheme}://{request.headers.get('host')}" for scheme in ("http", "https")]
        return TransportSecurityMiddleware(
            TransportSecuritySettings(
                allowed_hosts=[form for name in names for form in (name, f"{name}:*")],
                allowed_origins=[
                    *own_origin,
                    *(f"http://{each}:*" for each in _LOOPBACK),
                    *access.settings.origins,
                ],
            )
        )


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)
