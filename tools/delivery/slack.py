"""A Slack channel, through an incoming webhook."""

import html

from tools.core.compact import clipped
from tools.delivery.channel import Attempt, Parcel
from tools.delivery.pieces import in_pieces
from tools.delivery.plain import chat_lines, defused
from tools.delivery.posting import JSON, HookChannel, HookSettings, as_json, json_object, said_by
from tools.publish.saved import SavedReport

# Slack counts UTF-16 units, of which an emoji takes two.
_HEADER_UNITS = 150
_SECTION_UNITS = 3000
_TEXT_BYTES = 12_000  # far within Slack's 50 blocks
_DEAD_HOOK = (
    "no_service",
    "no_service_id",
    "no_team",
    "invalid_token",
    "no_active_hooks",
    "channel_not_found",
)
_HINTS = dict.fromkeys(
    _DEAD_HOOK, "Make a new incoming webhook in Slack, and put its address in the config."
) | {
    "team_disabled": "The Slack workspace is no longer active. Make a webhook in another.",
    "channel_is_archived": "Unarchive the channel, or make a webhook for another.",
    "action_prohibited": "Ask a Slack admin to let this webhook post.",
    "posting_to_general_channel_denied": "Ask a Slack admin to let this webhook post.",
}


class SlackChannel(HookChannel):
    Settings = HookSettings

    def pack(self, saved: SavedReport) -> Parcel:
        return self._parcel(defused(saved.report.title), *chat_lines(saved, _TEXT_BYTES))

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        return self._parcel(defused(title), [defused(line) for line in lines], False)

    def _parcel(self, title: str, lines: list[str], cut: bool) -> Parcel:
        sections = in_pieces(lines, _SECTION_UNITS, _units)
        header = title if _units(title) <= _HEADER_UNITS else clipped(title, _HEADER_UNITS // 2 - 1)
        message = {
            "text": html.escape(header, quote=False),  # for notifications
            "mrkdwn": False,
            "unfurl_links": False,
            "unfurl_media": False,
            "blocks": [_block("header", header), *(_block("section", text) for text in sections)],
        }
        return Parcel(title, {"body": as_json(message)}, cut=cut)

    async def send(self, parcel: Parcel, attempt: Attempt) -> None:
        reply = await self.request(
            "POST", self.settings.url, attempt=attempt, headers=JSON, content=parcel.parts["body"]
        )
        said = said_by(reply).strip()
        if reply.status != 200 or not (said == "ok" or json_object(reply).get("ok") is True):
            attempt.in_doubt = reply.status == 200 and "error" not in json_object(reply)
            raise self.failure(reply, said, _HINTS.get(said, ""))


def _block(kind: str, text: str) -> dict[str, object]:
    return {"type": kind, "text": {"type": "plain_text", "text": text, "emoji": False}}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
