"""Stops the HTTP server only once the calls in flight have been answered."""

import time
from collections.abc import Callable
from types import FrameType

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_DRAIN_S = 30
_FLUSH_S = 0.3  # for the last replies to leave


class DrainingServer(uvicorn.Server):
    """The SDK's event streams end as soon as uvicorn is told to exit, so it is told late."""

    def __init__(self, app: ASGIApp, idle_s: Callable[[], float], end_streams: Callable[[], None]) -> None:
        self._app, self._idle_s, self._end_streams = app, idle_s, end_streams
        self._signal: int | None = None
        self._signalled_at = 0.0
        super().__init__(
            uvicorn.Config(
                self._unless_stopping,
                interface="asgi3",
                log_config=None,
                access_log=False,
                ws="none",
                timeout_graceful_shutdown=5,
            )
        )

    @property
    def is_stopping(self) -> bool:
        return self._signal is not None

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._signal is None:
            self._signal, self._signalled_at = sig, time.monotonic()
        else:  # a second Ctrl-C
            super().handle_exit(sig, frame)

    async def on_tick(self, counter: int) -> bool:
        if self._signal and (self._idle_s() > _FLUSH_S or time.monotonic() - self._signalled_at > _DRAIN_S):
            self._end_streams()
            super().handle_exit(self._signal, None)
        return await super().on_tick(counter)

    async def _unless_stopping(self, scope: Scope, receive: Receive, send: Send) -> None:
        stopping = self.is_stopping and scope["type"] == "http"
        app = JSONResponse({"error": "This server is stopping."}, 503) if stopping else self._app
        await app(scope, receive, send)
