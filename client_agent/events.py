"""What a run tells its caller. It ends with one FinalResponse or one fatal Error."""

from dataclasses import dataclass, field
from typing import Any

from client_agent.usage import Usage


@dataclass(frozen=True)
class Report:
    """A saved report: the server's reply, and its Markdown where the agent can read it."""

    name: str
    markdown: str | None
    files: dict[str, str]
    missing: list[dict[str, str]]
    incomplete: list[dict[str, str]]
    untraced: list[str]
    doubtful: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Event:
    @property
    def type(self) -> str:
        return type(self).__name__

    def as_dict(self) -> dict[str, Any]:
        """The event as JSON values, with its `type`."""
        fields = {
            name: value.as_dict() if isinstance(value, Usage | Report) else value
            for name, value in vars(self).items()
        }
        return {"type": self.type, **fields}


@dataclass(frozen=True)
class StepStart(Event):
    """A step is one request to the model and the calls that it asks for."""

    step: int


@dataclass(frozen=True)
class Text(Event):
    text: str


@dataclass(frozen=True)
class Thinking(Event):
    text: str


@dataclass(frozen=True)
class ToolCall(Event):
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class ToolResult(Event):
    """`content` is what the model reads; `data` is the same as an object, where it is one."""

    id: str
    name: str
    content: str
    is_error: bool
    elapsed_ms: int
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class StepComplete(Event):
    step: int
    elapsed_ms: int
    usage: Usage


@dataclass(frozen=True)
class Error(Event):
    """Something went wrong. Unless it is `fatal`, the run goes on."""

    message: str
    fatal: bool = False
    usage: Usage | None = None


@dataclass(frozen=True)
class FinalResponse(Event):
    text: str
    report: Report | None
    thread: str
    limit_reached: bool
    usage: Usage
    thread_usage: Usage

    def __str__(self) -> str:
        return self.text
