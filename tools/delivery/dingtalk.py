"""A DingTalk group, through a custom bot."""

import base64
import hmac
import time

from tools.core.compact import json_size
from tools.delivery.bots import BotChannel, text_of
from tools.delivery.channel import Attempt, Parcel
from tools.delivery.posting import JSON, HookSettings, as_json

_TEXT_BYTES = 19_000  # a bot takes 20,000, with the JSON around it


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

    def fits(self, text: str) -> bool:
        return json_size(text) <= _TEXT_BYTES

    async def send(self, parcel: Parcel, attempt: Attempt) -> None:
        message = {
            "msgtype": "text",
            "text": {"content": text_of(parcel)},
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
