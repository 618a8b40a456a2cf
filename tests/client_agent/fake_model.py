"""A model on loopback, which real provider SDKs talk to. A script decides each of its turns."""

import itertools
import json
import os
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest

from client_agent.names import CHINESE, PROVIDERS
from tests.client_agent import wire
from tests.support.http import Response, Site

MODEL = "openai:gpt-4o"
EVENT_STREAM = {"Content-Type": "text/event-stream"}
_ids = itertools.count(1)


@dataclass
class Turn:
    text: str = ""
    calls: list = field(default_factory=list)
    thinking: str = ""
    finish: str | None = None
    counted: bool = True


def calls(*pairs, text=""):
    """A turn that calls each `(tool, arguments)`."""
    return Turn(text, [(f"call{next(_ids):05}", name, arguments) for name, arguments in pairs])


def call(tool, /, **arguments):
    return calls((tool, arguments))


class Sent:
    """A request as the model sees it. All but `body` and `text` read Chat Completions."""

    def __init__(self, request):
        self.body = request.json()
        self.text = json.dumps(self.body, ensure_ascii=False)
        self.messages = self.body.get("messages", [])

    def said(self, *roles):
        return [message.get("content") for message in self.messages if message["role"] in roles]

    @property
    def instructions(self):
        return "\n".join(self.said("system", "developer"))

    @property
    def replies(self):
        return self.said("tool")

    @property
    def data(self):
        return [json.loads(reply) for reply in self.replies]

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", [])}


class FakeModel:
    def __init__(self, site):
        self.site, self._script = site, [""]
        site.routes["*"] = self._answer

    def script(self, *steps):
        """Each step is text, a Turn, a Response, or a function from Sent to one. The last one repeats."""
        self._script = list(steps)

    @property
    def sent(self):
        return [Sent(request) for request in self.site.requests]

    def _answer(self, request):
        step = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        turn = step(Sent(request)) if callable(step) else step
        if isinstance(turn, Response):
            return turn
        return Response(
            wire.encode(Turn(turn) if isinstance(turn, str) else turn, request), 200, EVENT_STREAM
        )


@contextmanager
def serving():
    """Points every provider at a FakeModel with a made-up key, after hiding the machine's own settings."""
    prefixes = (*(provider.upper() for provider in PROVIDERS), "GEMINI", "CLAUDE", "PYDANTIC_AI")
    prefixes += tuple(key for service in CHINESE.values() for key in service.keys)
    with Site() as site, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(prefixes) or name.upper().endswith("_PROXY"):
                patch.delenv(name)
        for provider in PROVIDERS:
            patch.setenv(f"{provider.upper()}_API_KEY", f"made-up-{provider}")
            patch.setenv(f"{provider.upper()}_BASE_URL", f"{site.url}/{provider}")
        yield FakeModel(site)
