"""What DingTalk's and WeCom's group bots share: plain text, and answers that all have status 200."""

import json
from abc import abstractmethod
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, ClassVar

from tools.core.compact import clipped
from tools.delivery import chat
from tools.delivery.channel import Attempt, Parcel
from tools.delivery.plain import defused
from tools.delivery.posting import HookChannel, as_json, json_object, said_by
from tools.net.response import HttpResponse
from tools.publish.saved import SavedReport

_TITLE_CHARACTERS = 300


class BotChannel(HookChannel):
    THROTTLED: ClassVar[Collection[str]]
    HINTS: ClassVar[Mapping[str, str]]

    def pack(self, saved: SavedReport) -> Parcel:
        """As plain text: neither service documents a way to escape a source's words in Markdown."""
        title = clipped(defused(saved.report.title), _TITLE_CHARACTERS)
        build = partial(_text, title)
        parts, cut = chat.packed(saved, build, lambda parts: self.fits(build(parts)), pictures=False)
        return Parcel(title, parts, cut=cut)

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        title = clipped(defused(title), _TITLE_CHARACTERS)
        return Parcel(title, {"message": as_json(_text(title, [*map(defused, lines)]))})

    @abstractmethod
    def fits(self, text: str) -> bool: ...

    async def post(self, url: str, attempt: Attempt, **content: Any) -> dict[str, Any]:
        """The answer, if it is a success."""
        reply = await self.request(
            "POST", url, attempt=attempt, throttled=lambda each: _code(each) in self.THROTTLED, **content
        )
        if reply.status != 200 or _code(reply) != "0":
            attempt.in_doubt = reply.status == 200 and not _code(reply)
            raise self.failure(reply, self.reason(reply), self.HINTS.get(_code(reply), ""))
        return json_object(reply)

    def reason(self, reply: HttpResponse) -> str:
        code = _code(reply)
        return f"(code {code}) {json_object(reply).get('errmsg', '')}" if code else said_by(reply)


def text_of(parcel: Parcel) -> str:
    return str(json.loads(parcel.parts["message"]))


def _text(title: str, parts: list[chat.Part]) -> str:
    return "\n".join([title, *chat.as_lines(parts)])


def _code(reply: HttpResponse) -> str:
    """DingTalk's manual shows it both as a number and as text."""
    code = json_object(reply).get("errcode")
    return "" if code is None else str(code)
