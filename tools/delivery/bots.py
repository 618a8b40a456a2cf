"""What DingTalk's and WeCom's group bots share: every answer has status 200, and an `errcode`."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from tools.delivery.channel import Attempt
from tools.delivery.posting import HookChannel, json_object, said_by
from tools.net.response import HttpResponse


class BotChannel(HookChannel):
    THROTTLED: ClassVar[Collection[str]]
    HINTS: ClassVar[Mapping[str, str]]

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


def _code(reply: HttpResponse) -> str:
    """DingTalk's manual shows it both as a number and as text."""
    code = json_object(reply).get("errcode")
    return "" if code is None else str(code)
