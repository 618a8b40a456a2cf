"""The one way that a person approves what leaves or lasts: in the host's dialog, or later and elsewhere.

A request that waits is a call and the words that describe it. To approve it is to make that call again, with
a yes that holds for those very words. No tool reads or writes these files.
"""

import hashlib
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from tools.core.caller import Caller, Reply
from tools.core.commands import command_line, where_the_command_is
from tools.core.files import private_folder, write_atomically
from tools.runtime.call import Call

REQUEST_LASTS = timedelta(hours=24)
TICKET_LASTS = timedelta(minutes=15)


class _Expiring(BaseModel):
    format: Literal[1] = 1
    expires: datetime


class Request(_Expiring):
    expires: datetime = Field(default_factory=lambda: datetime.now(UTC) + REQUEST_LASTS)
    tool: str
    arguments: dict[str, Any]
    """With nothing left open that could mean something else later, as `latest` would."""
    config: Path
    language: str
    facts: list[str]
    """Exactly what would happen, a line each."""
    question: str
    content: str = ""
    """What would go out or be kept, for where there is room to show it."""

    sources: list[str] = Field(default_factory=list)
    """Those whose data the request shows."""
    subject: str = ""
    """A later request with the same one, such as for the report's revision, takes this one's place."""

    def is_open_to(self, caller: Caller) -> bool:
        return caller.sources is None or caller.sources.issuperset(self.sources)

    @property
    def message(self) -> str:
        return "\n".join([*self.facts, self.question])

    @property
    def id(self) -> str:
        return _digest(f"{self.config} {self.tool} {self.message}")


class Ticket(_Expiring):
    """Lets whoever holds its secret decide one request, once. Only the secret's digest is stored."""

    expires: datetime = Field(default_factory=lambda: datetime.now(UTC) + TICKET_LASTS)
    user: str | None
    request: str


Stored = TypeVar("Stored", bound=_Expiring)


async def ask(call: Call, request: Request) -> Reply | None:
    """None once the person has agreed. Otherwise the request waits, and this is the call's reply."""
    answer = await call.confirm(request.message)
    waiting = Waiting(call.workspace.folder)
    has_replaced = waiting.withdraw_earlier(request)
    if answer:
        waiting.take(request.id)
        return None
    waiting.add(request)
    reply: Reply = {"status": "needs_confirmation" if answer is None else "declined", "approval": request.id}
    # Some hosts decline without showing the question.
    note = "Nothing was done: " + ("it waits for the user." if answer is None else "the host answered no.")
    note += " It takes the place of the request that waited before." * has_replaced
    if call.caller.user is not None:  # the server's terminal is not this user's
        return reply | {"notes": [note]}
    how = "They" if answer is None else "If the user never saw the question, they"
    note += f" {how} can approve it by running `sourcebrief approve` in a terminal.{where_the_command_is()}"
    return reply | {"command": command_line("approve", "--config", str(call.config.path)), "notes": [note]}


class Waiting:
    """One user's requests."""

    def __init__(self, user_folder: Path) -> None:
        self._folder = user_folder / "approvals"

    def add(self, request: Request) -> None:
        _write(self._folder / f"{request.id}.json", request)

    def all(self) -> list[Request]:
        """Oldest first."""
        found = (_read(Request, path) for path in self._folder.glob("*.json"))
        return sorted(filter(None, found), key=lambda request: request.expires)

    def get(self, request_id: str) -> Request | None:
        return _read(Request, self._folder / f"{request_id}.json")

    def withdraw_earlier(self, request: Request) -> bool:
        """Whether there was any about the same subject."""
        alike = (each.id for each in self.all() if request.subject and each.subject == request.subject)
        return sum(self.take(each) for each in alike if each != request.id) > 0

    def take(self, request_id: str) -> bool:
        """Of several who decide at once, only one is told True."""
        return _removed(self._folder / f"{request_id}.json")


class Tickets:
    def __init__(self, home: Path) -> None:
        self._folder = home / "tickets"

    def issue(self, ticket: Ticket) -> str:
        """Gives its secret."""
        for path in self._folder.glob("*.json"):
            _read(Ticket, path)  # which removes it once expired
        secret = secrets.token_urlsafe(32)
        _write(self._path(secret), ticket)
        return secret

    def get(self, secret: str) -> Ticket | None:
        return _read(Ticket, self._path(secret))

    def spend(self, secret: str) -> bool:
        return _removed(self._path(secret))

    def _path(self, secret: str) -> Path:
        return self._folder / f"{_digest(secret)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _write(path: Path, stored: _Expiring) -> None:
    private_folder(path.parent)
    write_atomically(path, stored.model_dump_json(indent=1).encode())


def _read(model: type[Stored], path: Path) -> Stored | None:
    with suppress(FileNotFoundError, ValidationError):
        stored = model.model_validate_json(path.read_bytes())
        if datetime.now(UTC) < stored.expires:
            return stored
        path.unlink()
    return None


def _removed(path: Path) -> bool:
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    return True
