"""Brings the replies of simple OpenAI-compatible servers into the form that pydantic-ai reads."""

import itertools
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import httpx2
from openai import DEFAULT_TIMEOUT

_DONE = b"[DONE]"


class LenientClient(httpx2.AsyncClient):
    def __init__(self) -> None:
        # A provider never closes a client that it was given, so this one keeps no connection open.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        super().__init__(timeout=DEFAULT_TIMEOUT, limits=limits)

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(_with_chosen_tool_alone(request), **options)
        if not response.is_success:
            return response
        headers = {"Content-Type": "text/event-stream"}
        return httpx2.Response(200, headers=headers, stream=_Mended(response), request=request)


def _with_chosen_tool_alone(request: httpx2.Request) -> httpx2.Request:
    """llama.cpp ignores a tool_choice that names a tool, and would let the model call any other."""
    body = json.loads(request.content or "{}")
    match body:
        case {"tool_choice": {"function": {"name": name}}, "tools": tools}:
            body["tools"] = [tool for tool in tools if tool["function"]["name"] == name]
            headers = {key: value for key, value in request.headers.items() if key != "content-length"}
            return httpx2.Request(
                "POST", request.url, headers=headers, json=body, extensions=request.extensions
            )
    return request


@dataclass
class _Call:
    """A tool call, as far as it has arrived."""

    number: int
    id: str | None
    name: str | None
    arguments: str = ""

    def goes_on_with(self, piece: "_Call") -> bool:
        """Some servers give every call the index 0. Some repeat the name in every piece, or send no id."""
        if piece.id and piece.id == self.id:
            return True
        if piece.name and self.name and piece.name != self.name:
            return False
        begins_a_call = piece.arguments.strip() or (piece.id and piece.name)
        return not (begins_a_call and _is_whole_object(self.arguments))


def _is_whole_object(text: str) -> bool:
    try:
        return text.rstrip().endswith("}") and isinstance(json.loads(text), dict)
    except ValueError:
        return False


class _Mended(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response) -> None:
        self._response = response
        self._has_finish_reason = False
        self._numbers = itertools.count()
        self._latest: dict[object, _Call] = {}

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in _data(self._response):
            if data == _DONE:
                # The SDK swallows this mark, which may be the only sign that the reply is whole.
                if not self._has_finish_reason:
                    yield b'data: {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}\n\n'
                return
            yield b"data: %s\n\n" % self._chunk(data)

    async def aclose(self) -> None:
        await self._response.aclose()

    def _chunk(self, data: bytes) -> bytes:
        try:
            chunk = json.loads(data)
            for choice in chunk.get("choices") or ():
                choice["delta"] = choice.get("delta") or choice.pop("message", None) or {}
                self._has_finish_reason |= bool(choice.get("finish_reason"))
                for call in choice["delta"].get("tool_calls") or ():
                    self._place(call)
        except (ValueError, AttributeError, TypeError):
            if data.startswith(b"{") and not data.endswith(b"}"):
                raise httpx2.ReadError("The reply broke off") from None
            said = data[:100].decode(errors="replace")
            chunk = {"error": {"message": f"Check the base URL, as this is no chat completion: {said}"}}
        return json.dumps(chunk).encode()

    def _place(self, sent: dict[str, Any]) -> None:
        """Gives each call its own index, and its name once: pydantic-ai joins all that share an index."""
        function = sent["function"] = sent.get("function") or {}
        if isinstance(function.get("arguments"), dict):
            function["arguments"] = json.dumps(function["arguments"])
        piece = _Call(
            next(self._numbers), sent.get("id"), function.get("name"), function.get("arguments") or ""
        )
        call = self._latest.get(sent.get("index"))
        if call and call.goes_on_with(piece):
            if piece.name == call.name:
                function.pop("name", None)
            call.name = call.name or piece.name
            call.arguments += piece.arguments
        else:
            if call and not piece.name:  # Its first piece looked like a repeat of the last call's name.
                piece.name = function["name"] = call.name
            call = self._latest[sent.get("index")] = piece
        sent["index"] = call.number


async def _data(response: httpx2.Response) -> AsyncIterator[bytes]:
    """Each event's data, whatever the content type claims. A reply that was not streamed is one event."""
    other, is_stream = bytearray(), False
    async for line in _lines(response):
        if line.startswith(b"data:"):
            is_stream = True
            if data := line.removeprefix(b"data:").strip():
                yield data
        elif not is_stream:
            other += line
    if not is_stream and other.strip().startswith((b"{", b"<")):
        yield bytes(other)
        yield _DONE


async def _lines(response: httpx2.Response) -> AsyncIterator[bytes]:
    """`aiter_lines` would also split at U+2028, which JSON text may hold."""
    rest = b""
    async for piece in response.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            yield line
    yield rest
