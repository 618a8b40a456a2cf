"""A Microsoft Teams chat or channel, through a workflow's webhook."""

import re
from functools import partial

from tools.core.compact import json_size
from tools.delivery import chat
from tools.delivery.adaptive_card import card_body
from tools.delivery.channel import Attempt, Parcel
from tools.delivery.plain import defused
from tools.delivery.posting import JSON, HookChannel, HookSettings, as_json, json_object, said_by
from tools.net.response import HttpResponse
from tools.publish.saved import SavedReport

# Teams takes about 28 KB with its own wrapping, and a workflow accepts a larger card only to drop it.
_MESSAGE_BYTES = 20_000
_CONNECTOR_ERROR = re.compile(r"returned HTTP error (\d+)")
_NEW_HOOK = (
    "Check in Teams that the workflow is on and that anyone may trigger it, and copy its address again."
)


class TeamsChannel(HookChannel):
    Settings = HookSettings

    def pack(self, saved: SavedReport) -> Parcel:
        title = defused(saved.report.title)
        build = partial(_message, title, saved.report.banner.tone)
        parts, cut = chat.packed(
            saved, build, lambda parts: json_size(build(parts)) <= _MESSAGE_BYTES, pictures=False, tiles=True
        )
        return Parcel(title, parts, cut=cut)

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        title = defused(title)
        return Parcel(title, {"message": as_json(_message(title, "missing", [*map(defused, lines)]))})

    async def send(self, parcel: Parcel, attempt: Attempt) -> None:
        reply = await self.request(
            "POST",
            self.settings.url,
            attempt=attempt,
            throttled=lambda each: _connector_error(each) == "429",
            headers=JSON,
            content=parcel.parts["message"],
        )
        # A workflow answers 202. The older connectors answer 200 always, with 1 for success.
        if reply.status == 202 or (reply.status == 200 and reply.text.strip() in ("", "1")):
            return
        attempt.in_doubt = reply.status == 200 and not _connector_error(reply)
        raise self.failure(
            reply, self.reason(reply), _NEW_HOOK if reply.status in (401, 403, 404, 410) else ""
        )

    def reason(self, reply: HttpResponse) -> str:
        error = json_object(reply).get("error")
        return f"({error.get('code')}) {error.get('message')}" if isinstance(error, dict) else said_by(reply)


def _connector_error(reply: HttpResponse) -> str:
    found = _CONNECTOR_ERROR.search(reply.text)
    return found[1] if found else ""


def _message(title: str, tone: str, parts: list[chat.Part]) -> object:
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",  # some workflows refuse a later one
        "msteams": {"width": "Full"},
        "body": card_body(title, tone, parts),
    }
    attachment = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
        "content": card,
    }
    return {"type": "message", "attachments": [attachment]}
