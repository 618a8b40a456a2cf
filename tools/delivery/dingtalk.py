"""A DingTalk group, through a custom bot."""

import base64
import hmac
import time

from tools.core.compact import clipped
from tools.delivery.bots import BotChannel
from tools.delivery.channel import Attempt, Parcel
from tools.delivery.plain import chat_lines, defused
from tools.delivery.posting import JSON, HookSettings, as_json
from tools.publish.saved import SavedReport

_TEXT_BYTES = 17_000  # a bot takes 20,000, with the title and the JSON around them
_TITLE_CHARACTERS = 300


class DingTalkSettings(HookSettings):
    secret: str = ""


class DingTalkChannel(BotChannel):
    Settings = DingTalkSettings
    settings: DingTalkSettings
    THROTTLED = ("410100", "130101")
    HINTS = {  # noqa: RUF012
        "310000": "Check the bot's security setting against secret, this machine's clock and its address. "
        "A bot with keywords takes only messages that hold one: use a signature instead.",
        "400102": "Ask the group's admin to turn the bot on.",
        **dict.fromkeys(
            ("300001", "300005", "400013", "400101", "400106"),
            "Add a custom bot to the group, and put its address in the config.",
        ),
        **dict.fromkeys(
            ("430101", "430102", "430104"), "DingTalk objects to a link or to some words. Revise the report."
        ),
    }

    def pack(self, saved: SavedReport) -> Parcel:
        lines, cut = chat_lines(saved, _TEXT_BYTES)
        return _parcel(saved.report.title, lines, cut)

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        return _parcel(title, [defused(line) for line in lines], False)

    async def send(self, parcel: Parcel, attempt: Attempt) -> None:
        # Not as Markdown, for which DingTalk documents no way to escape a source's text.
        message = {
            "msgtype": "text",
            "text": {"content": parcel.parts["text"].decode()},
            "msgUuid": attempt.key,
        }
        await self.post(
            self.settings.url, attempt, params=self._signature(), headers=JSON, content=as_json(message)
        )

    def _signature(self) -> dict[str, str]:
        if not (secret := self.settings.secret):
            return {}
        now = str(int(time.time() * 1000))
        signature = hmac.digest(secret.encode(), f"{now}\n{secret}".encode(), "sha256")
        return {"timestamp": now, "sign": base64.b64encode(signature).decode()}


def _parcel(title: str, lines: list[str], cut: bool) -> Parcel:
    title = clipped(defused(title), _TITLE_CHARACTERS)
    return Parcel(title, {"text": "\n".join([title, *lines]).encode()}, cut=cut)
